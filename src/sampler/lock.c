#include "sampler/lock.h"

#include "sampler/pace.h"

#include <math.h>

/* Near marks every tick is read, unless they come faster than this. */
static const double densest_ns = 85e6;

/* Probes, as reads a second. They start with a full purse, as a young period needs many. */
static const double quiet_probes = 0.22, near_probes = 1.5, purse = 45;

/* Both sides of an edge are checked this often, since nothing else would show a jump in phase. */
static const double check_ns = 12e9;

static const double margin_ns = 1e6;

/* A look comes this long before a tick: time for a read after a late wake-up. */
static const double look_lead_ns = 10e6;

/* Most H100s and H200s are busy from 5 to 18 ms after each edge, and any call then spins until it
 * is free. So what can wait keeps this far behind an edge. */
static const double rest_ns = 30e6;

/* A call is surely on one side of an edge if it is this far from it. The moment within a call may
 * vary, which can put both this call and those that set the bounds off by half a call. */
static double reach(double usual_ns) {
    return usual_ns + margin_ns;
}

/* Bounds this far apart have a standard deviation of about 1% of the period. */
static double wanted_width(const JmLock *lock) {
    return MAX(jm_phase_period(&lock->phase) / 30, 2e6);
}

/* How far an edge may stray from its bounds through jitter alone. */
static double slack(const JmLock *lock, double usual_ns) {
    return MAX(wanted_width(lock), usual_ns);
}

static int64_t stride(const JmLock *lock, JmDemand demand) {
    double period_ns = jm_phase_period(&lock->phase);
    double quiet_ns = demand.is_covered ? JM_SPARSE_NS : JM_QUIET_NS;
    double ticks = demand.is_near ? ceil(densest_ns / period_ns) : 1.025 * quiet_ns / period_ns;
    return lock->is_unproven ? 1 : MAX((int64_t)ticks, 1);
}

/* Whether the latest call's tick is known, so that the next call shows if an edge lies between. */
static gboolean is_anchored(const JmLock *lock) {
    return lock->high_tick == lock->dated_tick;
}

JmLock jm_lock_from_phase(JmPhase phase) {
    JmEdge edge = phase.edge;
    return (JmLock){.phase = phase,
                    .low_tick = edge.tick,
                    .high_tick = edge.tick,
                    .dated_tick = edge.tick,
                    .overdue_ns = jm_phase_predict(&phase, edge.tick + 1).latest_ns,
                    .old_seen_ns = edge.latest_ns,
                    .new_seen_ns = edge.latest_ns,
                    .credit = purse,
                    .credited_ns = edge.latest_ns};
}

/* A change puts the next edge before the call, and no change puts it after. */
static gboolean learn(JmLock *lock, JmCall call) {
    double slack_ns = slack(lock, call.usual_ns), close_ns = 3 * slack_ns;
    JmEdge seen = call.changed ? (JmEdge){lock->low_tick + 1, -INFINITY, call.to_ns}
                               : (JmEdge){lock->high_tick + 1, call.from_ns, INFINITY};
    JmEdge expected = jm_phase_predict(&lock->phase, seen.tick);
    if (call.changed && call.to_ns < expected.latest_ns + close_ns)
        lock->new_seen_ns = call.to_ns;
    if (!call.changed && call.from_ns > expected.earliest_ns - close_ns)
        lock->old_seen_ns = call.to_ns;
    /* Without this, a stopped counter would drag the bounds along, one slack at a time. */
    if (!call.changed && is_anchored(lock) && call.from_ns > lock->overdue_ns + 2 * slack_ns)
        return FALSE;
    return jm_phase_narrow(&lock->phase, seen, slack_ns);
}

static void pay(JmLock *lock, JmCall call, JmDemand demand, gboolean is_probe) {
    double earned = (call.to_ns - lock->credited_ns) / JM_NS_PER_S *
                    (demand.is_near ? near_probes : quiet_probes);
    lock->credit = CLAMP(lock->credit + earned - is_probe, 0, purse);
    lock->credited_ns = call.to_ns;
}

JmLockResult jm_lock_observe(JmLock *lock, JmCall call, JmDemand demand, JmEdge *edge) {
    JmPhase *phase = &lock->phase;
    /* Calls that queue behind other cards' are long at first, and their middle lies elsewhere. */
    double shortened_ns = phase->jitter_ns - call.usual_ns;
    if (shortened_ns > 2 * margin_ns) {
        phase->jitter_ns = call.usual_ns;
        jm_phase_widen(phase, shortened_ns / 2);
    }
    if (!learn(lock, call))
        return JM_LOCK_LOST;

    double reach_ns = reach(call.usual_ns);
    int64_t low = jm_phase_surely_past(phase, call.from_ns - reach_ns);
    int64_t high = jm_phase_maybe_past(phase, call.to_ns + reach_ns);
    lock->low_tick = MAX(low, lock->low_tick + (call.changed ? 1 : 0));
    lock->high_tick = MAX(call.changed ? high : MIN(high, lock->high_tick), lock->low_tick);

    JmEdge next = jm_phase_predict(phase, lock->low_tick + 1);
    if (jm_edge_width(next) > 0.7 * jm_phase_period(phase))
        return JM_LOCK_LOST;
    gboolean is_news = lock->low_tick == lock->high_tick && lock->low_tick > lock->dated_tick;
    pay(lock, call, demand, !is_news || lock->low_tick < lock->dated_tick + stride(lock, demand));
    if (!is_news)
        return JM_LOCK_NO_NEWS;
    /* A counter that stopped during a long pause has changed too, but not at this tick. The next
     * tick tells, and is cheap to read so soon. */
    double pause_ns = (lock->low_tick - lock->dated_tick - 1) * jm_phase_period(phase);
    lock->is_unproven = demand.is_covered && pause_ns > JM_NEAR_NS;
    lock->dated_tick = lock->low_tick;
    lock->overdue_ns = next.latest_ns;
    *edge = jm_phase_predict(phase, lock->dated_tick);
    return JM_LOCK_DATED;
}

static gboolean is_too_wide(const JmLock *lock, int64_t tick, double wanted_ns) {
    double width_ns = jm_edge_width(jm_phase_predict(&lock->phase, tick));
    return width_ns > (lock->credit >= 1 ? wanted_ns : jm_phase_period(&lock->phase) / 4);
}

/* A read aimed at the coming edge: at its middle, which halves the bounds, or at either side. */
static double next_probe(const JmLock *lock, double now_ns, double usual_ns) {
    JmEdge edge = jm_phase_predict(&lock->phase, lock->dated_tick + 1);
    double moment_ns = now_ns + usual_ns / 2, slack_ns = slack(lock, usual_ns);
    if (!is_anchored(lock) || moment_ns > edge.latest_ns + 2 * slack_ns)
        return INFINITY;
    if (is_too_wide(lock, edge.tick, wanted_width(lock)) && moment_ns < edge.latest_ns)
        return jm_edge_middle(edge) - usual_ns / 2;
    if (lock->credit < 1)
        return INFINITY;
    if (edge.earliest_ns - lock->old_seen_ns > check_ns && moment_ns < edge.earliest_ns)
        return edge.earliest_ns - 1.5 * slack_ns - usual_ns / 2;
    return edge.earliest_ns - lock->new_seen_ns > check_ns ? edge.latest_ns : INFINITY;
}

static int64_t wanted_tick(const JmLock *lock, JmDemand demand) {
    int64_t first = lock->dated_tick + 1, tick = lock->dated_tick + stride(lock, demand);
    if (demand.request_ns)
        tick = CLAMP(jm_phase_maybe_past(&lock->phase, demand.request_ns) + 1, first, tick);
    /* A probe needs a reading of the tick before it. */
    while (tick > first && is_too_wide(lock, tick + 1, 2 * wanted_width(lock)))
        tick--;
    return tick;
}

static double rested(const JmLock *lock, int64_t tick) {
    return jm_edge_middle(jm_phase_predict(&lock->phase, tick)) +
           MIN(rest_ns, jm_phase_period(&lock->phase) / 3);
}

/* A read that comes too early shows as such only if the tick before was read. Any other keeps
 * clear of the edge's jitter, or it could be dated a whole tick late. */
static double earliest_read(const JmLock *lock, int64_t tick, double usual_ns) {
    gboolean would_show = is_anchored(lock) && tick == lock->dated_tick + 1;
    return jm_phase_predict(&lock->phase, tick).latest_ns +
           (would_show ? 0 : slack(lock, usual_ns) + margin_ns);
}

double jm_lock_next_read(const JmLock *lock, double now_ns, double usual_ns, JmDemand demand) {
    /* If the wanted tick is gone, or would be before the call is over, take the next one. */
    int64_t current = jm_phase_maybe_past(&lock->phase, now_ns + usual_ns / 2 + reach(usual_ns));
    int64_t tick = MAX(wanted_tick(lock, demand), current);
    double read_ns = earliest_read(lock, tick, usual_ns);
    if (!demand.request_ns)
        read_ns = MAX(read_ns, rested(lock, tick));
    /* Bounds that have grown together leave no safe moment: read, and find the lock lost. */
    if (read_ns > now_ns + jm_phase_period(&lock->phase) && current > lock->dated_tick &&
        is_too_wide(lock, current, jm_phase_period(&lock->phase) / 2))
        return now_ns;
    return fmin(read_ns, next_probe(lock, now_ns, usual_ns));
}

double jm_lock_free_from(const JmLock *lock, double now_ns) {
    return rested(lock, jm_phase_maybe_past(&lock->phase, now_ns));
}

double jm_lock_next_look(const JmLock *lock, double now_ns, double usual_ns) {
    double lead_ns = MAX(usual_ns / 2 + reach(usual_ns) + margin_ns,
                         MIN(jm_phase_period(&lock->phase) / 5, look_lead_ns));
    int64_t tick = jm_phase_maybe_past(&lock->phase, now_ns + lead_ns + 1e3) + 1;
    return jm_phase_predict(&lock->phase, tick).earliest_ns - lead_ns;
}
