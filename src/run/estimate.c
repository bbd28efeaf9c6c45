#include "run/estimate.h"

#include "run/focus.h"
#include "run/served.h"

#include <math.h>

/* A kernel may count CPU time in ticks this long, so a reading of 0 means less than one. */
static const double CLOCK_TICK_S = 0.01;

/* Loads in busy threads. Below the first a command is waiting; the second is more than a
 * desktop's background. */
static const double WAITING_LOAD = 0.2, WORKING_LOAD = 0.5;

/* On a machine with no thread to spare, a working command may get little time too. Only under this
 * share of the others' is it taken to be waiting. */
static const double FULL_SHARE = 0.85, STARVED_SHARE = 0.025;

/* In a shorter run the ticks of the machine's clock are too few to judge by. */
static const double SHORTEST_JUDGED_S = 0.3;

static gboolean ran_elsewhere(const JmEvidence *evidence, int tree, int machine) {
    const JmTotal *totals = evidence->balance->whole.totals;
    const JmIdle *before = jm_evidence_baseline(evidence, machine, FALSE);
    double own = totals[tree].value / totals[tree].seen_s;
    double others = totals[machine].value / totals[machine].seen_s - own;
    const json_t *cpu = json_object_get(evidence->journal->facts, "cpu");
    gboolean is_full = own + others > FULL_SHARE * jm_json_get_number(cpu, "threads", INFINITY);
    gboolean waited = own < WAITING_LOAD && (!is_full || own < STARVED_SHARE * others);
    return totals[machine].seen_s >= SHORTEST_JUDGED_S && waited &&
           others - (before ? before->power_w : 0) > WORKING_LOAD;
}

static JmFigure rating(const json_t *fact) {
    double thread_w = jm_json_get_number(fact, "thread_w", 0);
    if (thread_w <= 0)
        return jm_figure_missing("W", JM_BOUNDARY_CPU_PACKAGE,
                                 "the CPU has no sensor and no power rating; --tdp gives one");
    JmFigure figure = jm_figure_new(JM_KIND_ESTIMATED, thread_w, "W",
                                    jm_json_get_text(fact, "source", "power rating"));
    figure.boundary = JM_BOUNDARY_CPU_PACKAGE;
    return jm_figure_within(figure, jm_json_get_number(fact, "low_w", thread_w),
                            jm_json_get_number(fact, "high_w", thread_w));
}

static gboolean follows_cgroup(const JmEvidence *evidence) {
    return json_object_get(evidence->journal->facts, "cgroup") != NULL;
}

static const json_t *rating_fact(const JmEvidence *evidence) {
    int served = jm_served_clock(evidence);
    return json_object_get(served == JM_NO_SENSOR ? evidence->journal->facts
                                                  : jm_evidence_sensor(evidence, served)->facts,
                           "cpu_rating");
}

JmEstimate jm_estimate_choose(const JmEvidence *evidence) {
    if (jm_served_is_remote(evidence))
        return (JmEstimate){jm_served_clock(evidence), FALSE, NAN, rating(rating_fact(evidence))};
    int tree = jm_evidence_clock(evidence, JM_ROLE_TREE_CLOCK);
    int machine = jm_evidence_clock(evidence, JM_ROLE_MACHINE_CLOCK);
    const char *known = jm_json_get_text(jm_focus(evidence), "cpu", NULL);
    gboolean elsewhere =
        tree != JM_NO_SENSOR && machine != JM_NO_SENSOR && !follows_cgroup(evidence) &&
        (known ? g_str_equal(known, "machine") : ran_elsewhere(evidence, tree, machine));
    return (JmEstimate){.clock = elsewhere || tree == JM_NO_SENSOR ? machine : tree,
                        .elsewhere = elsewhere,
                        .own_cpu_s = elsewhere ? evidence->balance->whole.totals[tree].value : NAN,
                        .rating = rating(rating_fact(evidence)),
                        .is_guessed = elsewhere && !known};
}

static JmFigure time_by(int clock, const JmEvidence *evidence, const JmRegionBalance *region) {
    if (clock == JM_NO_SENSOR || !(region->totals[clock].seen_s > 0))
        return jm_figure_missing("s", JM_BOUNDARY_CPU_PACKAGE,
                                 "the CPU has no sensor, and its busy time was not recorded");
    gboolean is_tree = jm_evidence_sensor(evidence, clock)->role == JM_ROLE_TREE_CLOCK;
    const char *source = !is_tree                   ? "CPU time of the machine"
                         : follows_cgroup(evidence) ? "CPU time of the cgroup"
                                                    : "CPU time of the process tree";
    JmTotal total = region->totals[clock];
    JmKind kind = JM_KIND_MEASURED;
    if (total.value <= 0) {
        /* A region may have slept throughout, but a command at least had to be started. */
        total.high = fmax(total.high, fmin(CLOCK_TICK_S, total.seen_s));
        total.value = total.high / 2;
        total.low = region->name ? 0 : total.high / 100;
        kind = JM_KIND_ESTIMATED;
    }
    JmFigure figure = jm_figure_new(kind, total.value, "s", source);
    figure.boundary = JM_BOUNDARY_CPU_PACKAGE;
    return jm_figure_within(figure, total.low, total.high);
}

/* A command that sleeps beside someone else's job looks like one that waits for a server. So the
 * range reaches down to the command's own time. */
static JmFigure cpu_time_seen(const JmEstimate *estimate, const JmEvidence *evidence,
                              const JmRegionBalance *region) {
    JmFigure figure = time_by(estimate->clock, evidence, region);
    if (!estimate->is_guessed || jm_figure_is_missing(figure))
        return figure;
    JmFigure own = time_by(jm_evidence_clock(evidence, JM_ROLE_TREE_CLOCK), evidence, region);
    figure.kind = JM_KIND_ESTIMATED;
    return jm_figure_within(figure, fmin(own.low, figure.low), figure.high);
}

JmFigure jm_estimate_cpu_time(const JmEstimate *estimate, const JmEvidence *evidence,
                              const JmRegionBalance *region) {
    JmFigure figure = cpu_time_seen(estimate, evidence, region);
    if (jm_figure_is_missing(figure))
        return figure;
    gboolean cut_off = evidence->journal->abandoned && (!region->name || region->is_open);
    if (cut_off || region->totals[estimate->clock].unseen_s > CLOCK_TICK_S)
        return jm_figure_at_least(figure, "the meter did not see all of this time");
    return figure;
}

/* The rating's high end is for a lone busy thread; all threads together cannot each draw that. */
static JmFigure joules(JmFigure cpu_time, const JmEstimate *estimate, const JmEvidence *evidence,
                       const JmRegionBalance *region) {
    JmFigure energy = jm_figure_multiply(cpu_time, estimate->rating, "J");
    if (jm_figure_is_missing(energy) || jm_figure_is_lower_bound(energy))
        return energy;
    const json_t *fact = rating_fact(evidence);
    double most_j = jm_json_get_number(fact, "machine_high_w", INFINITY) *
                    region->totals[estimate->clock].seen_s;
    energy.high = fmin(energy.high, fmax(most_j, energy.value));
    return energy;
}

JmFigure jm_estimate_energy(const JmEstimate *estimate, const JmEvidence *evidence,
                            const JmRegionBalance *region) {
    return joules(jm_estimate_cpu_time(estimate, evidence, region), estimate, evidence, region);
}

JmFigure jm_estimate_power(const JmEstimate *estimate, const JmEvidence *evidence,
                           const JmRegionBalance *region) {
    JmFigure energy = joules(cpu_time_seen(estimate, evidence, region), estimate, evidence, region);
    if (jm_figure_is_missing(energy))
        return energy;
    return jm_figure_scale(energy, 1 / region->totals[estimate->clock].seen_s, "W");
}
