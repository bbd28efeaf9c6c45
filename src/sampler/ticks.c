#include "sampler/ticks.h"

#include "sampler/pace.h"

#include <math.h>

/* Between reads near marks, when there are no ticks to follow. */
static const double free_near_ns = 100e6;

/* Between looks for a mark then: the sooner the first read comes after one, the better. */
static const int64_t free_look_ns = 25 * JM_NS_PER_MS;

/* Slower ticks are seen soon enough by the reads that come anyway. */
static const double longest_followed_ns = 1.5e9;

enum { MOST_EDGES = 8, CHANGES_WITHOUT_TICKS = 4 };

static double shortest_wait(const JmTicks *ticks) {
    return ticks->usual_ns + 1.5e6;
}

/* A hunt is dear, so each one that leads to no lasting lock makes the next wait longer. */
static void start_hunt(JmTicks *ticks, double now_ns) {
    *ticks = (JmTicks){.usual_ns = ticks->usual_ns,
                       .period_ns = ticks->period_ns,
                       .next_hunt_ns = now_ns + ticks->rest_ns,
                       .rest_ns = MIN(4 * ticks->rest_ns + 250e6, 600e9),
                       .hunt = {.still_since_ns = now_ns}};
}

static void run_free(JmTicks *ticks, double now_ns, double period_ns) {
    ticks->mode = JM_TICKS_FREE;
    ticks->period_ns = period_ns;
    ticks->next_hunt_ns = MAX(ticks->next_hunt_ns, now_ns + JM_NS_PER_S);
}

static void set_first_edge(JmTicks *ticks, JmEdge edge) {
    ticks->hunt.first = edge;
    ticks->hunt.first_usual_ns = ticks->usual_ns;
}

static void add_edge(JmTicks *ticks, JmEdge edge) {
    JmEdge first = ticks->hunt.first;
    edge.tick = ticks->hunt.edges++;
    if (edge.tick == 0) {
        set_first_edge(ticks, edge);
        return;
    }
    JmPhase phase =
        jm_phase_from_edges(first, edge, MAX(ticks->usual_ns, ticks->hunt.first_usual_ns));
    double period_ns = jm_phase_period(&phase);
    ticks->period_ns = phase.longest_ns;
    if (period_ns > longest_followed_ns) {
        run_free(ticks, edge.latest_ns, phase.longest_ns);
    } else if (MAX(jm_edge_width(first), jm_edge_width(edge)) > period_ns / 3) {
        set_first_edge(ticks, edge); /* a stall may have hidden a tick */
    } else if (period_ns > 3 * ticks->usual_ns + 6e6 &&
               jm_edge_width(jm_phase_predict(&phase, edge.tick + 1)) < period_ns / 2) {
        ticks->mode = JM_TICKS_LOCKED;
        ticks->since_ns = edge.latest_ns;
        ticks->lock = jm_lock_from_phase(phase);
        return;
    }
    if (ticks->hunt.edges == MOST_EDGES)
        run_free(ticks, edge.latest_ns, phase.longest_ns);
}

static gboolean observe_hunting(JmTicks *ticks, JmCall call, JmEdge *edge) {
    if (!call.changed) {
        ticks->hunt.changes_in_a_row = 0;
        return FALSE;
    }
    *edge = (JmEdge){0, ticks->last.from_ns, call.to_ns};
    ticks->hunt.still_since_ns = call.to_ns;
    if (ticks->hunt.changes_in_a_row++ == 0)
        ticks->hunt.changing_since_ns = edge->earliest_ns;
    if (ticks->hunt.changes_in_a_row < CHANGES_WITHOUT_TICKS) {
        add_edge(ticks, *edge);
        return TRUE;
    }
    /* Calls that were held up prove little; a counter that outruns quick ones is all but current.
     */
    double spacing_ns = (call.to_ns - ticks->hunt.changing_since_ns) / CHANGES_WITHOUT_TICKS;
    run_free(ticks, call.to_ns, spacing_ns * (spacing_ns < 2 * shortest_wait(ticks) ? 0.5 : 1.5));
    return TRUE;
}

static gboolean observe_locked(JmTicks *ticks, JmCall call, JmDemand demand, JmEdge *edge) {
    JmLockResult result = jm_lock_observe(&ticks->lock, call, demand, edge);
    if (result == JM_LOCK_LOST) {
        if (call.to_ns - ticks->since_ns > 60e9)
            ticks->rest_ns = 0;
        ticks->mode = JM_TICKS_FREE;
    }
    return result == JM_LOCK_DATED;
}

static gboolean observe_free(const JmTicks *ticks, JmCall call, JmEdge *edge) {
    *edge = (JmEdge){0, MAX(ticks->last.from_ns, call.from_ns - ticks->period_ns), call.to_ns};
    return call.changed;
}

/* Both the edge within its bounds and the moment within a call are taken as uniform. */
static JmDate date_of(JmEdge edge, double usual_ns) {
    double sd_ns = MAX(hypot(jm_edge_width(edge), usual_ns) / sqrt(12), 1e5);
    double digit_ns = pow(10, floor(log10(sd_ns)));
    return (JmDate){llround(jm_edge_middle(edge)), llround(round(sd_ns / digit_ns) * digit_ns)};
}

gboolean jm_ticks_observe(JmTicks *ticks, int64_t before_ns, int64_t after_ns, gboolean changed,
                          JmDemand demand, JmDate *date) {
    ticks->usual_ns = jm_pace_usual(ticks->usual_ns, after_ns - before_ns);
    double half_ns = MIN(ticks->usual_ns, after_ns - before_ns) / 2;
    JmCall call = {before_ns + half_ns, after_ns - half_ns, ticks->usual_ns, changed};

    JmEdge edge = {0};
    gboolean is_dated = FALSE;
    if (ticks->last.from_ns == 0)
        start_hunt(ticks, call.to_ns);
    else if (ticks->mode == JM_TICKS_HUNTING)
        is_dated = observe_hunting(ticks, call, &edge);
    else if (ticks->mode == JM_TICKS_LOCKED)
        is_dated = observe_locked(ticks, call, demand, &edge);
    else
        is_dated = observe_free(ticks, call, &edge);

    if (ticks->mode == JM_TICKS_FREE && call.to_ns >= ticks->next_hunt_ns)
        start_hunt(ticks, call.to_ns);
    ticks->last = call;
    if (is_dated)
        *date = date_of(edge, ticks->usual_ns);
    return is_dated;
}

int64_t jm_ticks_next_read(const JmTicks *ticks, int64_t now_ns, JmDemand demand) {
    if (ticks->last.from_ns == 0)
        return now_ns;
    if (ticks->mode == JM_TICKS_LOCKED)
        return (int64_t)ceil(jm_lock_next_read(&ticks->lock, now_ns, ticks->usual_ns, demand));

    double last_ns = ticks->last.to_ns - ticks->usual_ns / 2;
    double wait_ns = demand.is_near ? free_near_ns : JM_QUIET_NS;
    /* Polling slows as a value stands, so an edge is found to a fixed share of any period. */
    if (ticks->mode == JM_TICKS_HUNTING)
        wait_ns = MIN(wait_ns, (last_ns - ticks->hunt.still_since_ns) / 16);
    else if (demand.request_ns)
        wait_ns = CLAMP(demand.request_ns + ticks->period_ns - last_ns,
                        MIN(ticks->period_ns / 2, wait_ns), wait_ns);
    return llround(last_ns + MAX(wait_ns, shortest_wait(ticks)));
}

int64_t jm_ticks_free_from(const JmTicks *ticks, int64_t now_ns) {
    if (ticks->mode != JM_TICKS_LOCKED)
        return now_ns;
    int64_t free_ns = (int64_t)ceil(jm_lock_free_from(&ticks->lock, now_ns));
    return MAX(now_ns, free_ns);
}

int64_t jm_ticks_next_look(const JmTicks *ticks, int64_t now_ns) {
    if (ticks->mode != JM_TICKS_LOCKED)
        return jm_pace_next(now_ns, free_look_ns);
    return llround(jm_lock_next_look(&ticks->lock, now_ns, ticks->usual_ns));
}

void jm_ticks_restart(JmTicks *ticks) {
    *ticks = (JmTicks){.usual_ns = ticks->usual_ns, .period_ns = ticks->period_ns};
}
