#include "bench/protocol.h"

#include <math.h>
#include <string.h>

enum {
    FEWEST_ROUNDS = 5,
    PILOT_ROUNDS = 10,      /* if they are quick */
    MOST_WARMUPS = 8,       /* batches that are long enough to judge by */
    ROUNDS_IF_UNTIMED = 200 /* for --runs, when no execution has been timed */
};
/* For each contender. The time allowed by default is that of a dozen rounds, within these ends. */
static const double QUICK_PILOT_S = 4, LEAST_DEFAULT_S = 30, MOST_DEFAULT_S = 120;
static const double DEFAULT_ROUNDS = 12;
static const double WARMUP_SHARE = 0.25;                    /* of the time allowed */
static const double FULL_BATCH = 0.6;                       /* of the length aimed at */
static const double LEAST_GROWTH = 1.12, MOST_GROWTH = 1.5; /* of the rounds, from look to look */
static const double NEARLY = 1.1; /* times the precision: the unread round may make up the rest */
static const double MOST_LOOPS = 1e12, MOST_LOOPS_WITH_PAUSES = 100;

typedef struct {
    double run_s;        /* of one execution in its latest batch; 0 before the first */
    size_t full_batches; /* the latest in a row, while warming up */
    gboolean is_warm;
    int64_t loops; /* its executions in a round, as the first round found them */
    double first_round_s;
    JmAssessment assessments[JM_MOST_COSTS];
} Contender;

struct JmProtocol {
    const JmPlan *plan;
    int count;
    Contender *contenders;
    double batch_s, max_s;
    GRand *random;
    GArray *steps;        /* JmStep; the present one first */
    int previous;         /* the contender of the latest step queued; -1 after a pause */
    int rounds;           /* queued so far */
    int look_at;          /* after this many rounds */
    gboolean is_quick;    /* the rounds are short enough for a wait on the sensor to matter */
    int exact_rounds;     /* for --runs */
    double wanted_rounds; /* by the latest look */
    double elapsed_s;     /* since the cold runs */
    double pass_began_s, pass_s, margin;
    const char *stop_reason;
};

static void queue_run(JmProtocol *p, JmBatchPhase phase, int contender, int64_t runs) {
    JmStep step = {JM_STEP_RUN, phase, contender, p->rounds, runs};
    g_array_append_val(p->steps, step);
    p->previous = contender;
}

static void queue_look(JmProtocol *p, JmBatchPhase phase) {
    JmStep step = {JM_STEP_LOOK, phase};
    g_array_append_val(p->steps, step);
    p->previous = -1;
}

static int64_t loops_for(const JmProtocol *p, double run_s, double length_s) {
    double most = p->plan->pauses ? MOST_LOOPS_WITH_PAUSES : MOST_LOOPS;
    return run_s > 0 ? (int64_t)CLAMP(round(length_s / run_s), 1, most) : 1;
}

static gboolean is_full(const JmProtocol *p, int64_t runs, double length_s) {
    return length_s >= FULL_BATCH * p->batch_s || loops_for(p, length_s / runs, p->batch_s) <= runs;
}

/* Leaves room under --max-runs for a pilot, and for as many rounds as --min-runs may need. */
static int64_t most_loops(const JmProtocol *p) {
    int64_t rounds = MAX(PILOT_ROUNDS, p->plan->min_runs);
    int64_t most = loops_for(p, 1, INFINITY);
    return p->plan->max_runs ? CLAMP(p->plan->max_runs / rounds, 1, most) : most;
}

static int64_t runs_in_round(const JmProtocol *p, const Contender *contender) {
    int64_t all = p->plan->runs;
    if (all)
        return all * (p->rounds + 1) / p->exact_rounds - all * p->rounds / p->exact_rounds;
    return p->rounds ? contender->loops
                     : MIN(loops_for(p, contender->run_s, p->batch_s), most_loops(p));
}

/* A looped contender first runs uncounted for a moment, which takes up the tail of what came
 * before: another contender's power and heat, or a pause. */
static void queue_round(JmProtocol *p) {
    int order[JM_MOST_CONTENDERS] = {0};
    for (int i = 0; i < p->count; i++) {
        int other = g_rand_int_range(p->random, 0, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    gboolean may_lead_in = p->plan->warmup == JM_WARMUP_AUTO && !p->plan->pauses;
    for (int i = 0; i < p->count; i++) {
        int64_t runs = runs_in_round(p, &p->contenders[order[i]]);
        if (may_lead_in && runs > 1 && order[i] != p->previous)
            queue_run(p, JM_BATCH_WARMUP, order[i], (runs + 3) / 4);
        queue_run(p, JM_BATCH_TIMED, order[i], runs);
    }
    p->rounds++;
    p->pass_began_s = p->elapsed_s;
}

static void start_rounds(JmProtocol *p) {
    double slowest_s = 0;
    for (int i = 0; i < p->count; i++)
        slowest_s = fmax(slowest_s, p->contenders[i].run_s);
    int64_t all = p->plan->runs;
    int64_t wanted = slowest_s > 0 ? all / loops_for(p, slowest_s, p->batch_s) : ROUNDS_IF_UNTIMED;
    p->exact_rounds = (int)MIN(MAX(wanted, PILOT_ROUNDS), all);
    queue_round(p);
}

static void warm_up_further(JmProtocol *p) {
    double pass_s = 0;
    gboolean can_judge = FALSE;
    for (const Contender *c = p->contenders; c < p->contenders + p->count; c++)
        pass_s += c->is_warm ? 0 : fmax(c->run_s, p->batch_s);
    if (pass_s == 0 || p->elapsed_s + pass_s > WARMUP_SHARE * p->max_s) {
        start_rounds(p);
        return;
    }
    for (int i = 0; i < p->count; i++) {
        const Contender *c = &p->contenders[i];
        if (c->is_warm)
            continue;
        queue_run(p, JM_BATCH_WARMUP, i, loops_for(p, c->run_s, p->batch_s));
        can_judge |= c->full_batches > 0;
    }
    if (can_judge)
        queue_look(p, JM_BATCH_WARMUP);
}

static int fewest_rounds(const JmProtocol *p) {
    int64_t runs = p->plan->min_runs, rounds = runs ? MIN(runs, FEWEST_ROUNDS) : FEWEST_ROUNDS;
    for (int i = 0; i < p->count; i++)
        rounds = MAX(rounds, (runs - 1) / MAX(p->contenders[i].loops, 1) + 1);
    return (int)rounds;
}

static int most_rounds(const JmProtocol *p) {
    int64_t rounds = p->plan->runs ? p->exact_rounds : G_MAXINT;
    for (int i = 0; p->plan->max_runs && i < p->count; i++)
        rounds = MIN(rounds, p->plan->max_runs / MAX(p->contenders[i].loops, 1));
    return (int)rounds;
}

static gboolean is_out_of_time(const JmProtocol *p) {
    return p->rounds >= fewest_rounds(p) && p->elapsed_s + p->pass_s > p->max_s;
}

static void end_round(JmProtocol *p) {
    p->pass_s = p->elapsed_s - p->pass_began_s;
    if (p->rounds == 1) {
        p->is_quick = PILOT_ROUNDS * p->pass_s <= QUICK_PILOT_S * p->count;
        p->look_at = MAX(fewest_rounds(p), p->is_quick ? PILOT_ROUNDS : FEWEST_ROUNDS);
        if (p->plan->max_s == 0)
            p->max_s = CLAMP(DEFAULT_ROUNDS * p->pass_s, p->max_s, MOST_DEFAULT_S * p->count);
    }
    gboolean is_last = p->rounds >= most_rounds(p);
    gboolean must_stop = is_last || is_out_of_time(p);
    if (p->plan->runs && is_last)
        p->stop_reason = "runs";
    else if (p->plan->runs || (!must_stop && p->rounds < p->look_at))
        queue_round(p);
    else if (p->is_quick && !must_stop)
        g_array_append_val(p->steps, ((JmStep){JM_STEP_GLANCE, JM_BATCH_TIMED}));
    else
        queue_look(p, JM_BATCH_TIMED);
}

JmProtocol *jm_protocol_new(const JmPlan *plan, int contenders, double batch_s) {
    JmProtocol *p = g_new(JmProtocol, 1);
    *p = (JmProtocol){plan,
                      contenders,
                      g_new0(Contender, contenders),
                      batch_s,
                      plan->max_s > 0 ? plan->max_s : LEAST_DEFAULT_S * contenders,
                      g_rand_new_with_seed(plan->seed),
                      g_array_new(FALSE, FALSE, sizeof(JmStep)),
                      .previous = -1,
                      .pass_s = NAN,
                      .margin = NAN};
    for (int i = 0; i < contenders; i++) {
        p->contenders[i].is_warm = plan->warmup != JM_WARMUP_AUTO;
        if (plan->warmup != 0)
            queue_run(p, JM_BATCH_COLD, i, 1);
        if (plan->warmup > 1)
            queue_run(p, JM_BATCH_WARMUP, i, plan->warmup - 1);
    }
    if (plan->warmup == 0)
        start_rounds(p);
    return p;
}

void jm_protocol_free(JmProtocol *p) {
    g_array_unref(p->steps);
    g_rand_free(p->random);
    g_free(p->contenders);
    g_free(p);
}

JmStep jm_protocol_step(const JmProtocol *p) {
    return p->steps->len ? g_array_index(p->steps, JmStep, 0) : (JmStep){JM_STEP_DONE};
}

/* The first round goes on until it is long enough, and the others copy its size. */
static void size_rounds(JmProtocol *p, Contender *c, JmStep step, double work_s) {
    c->loops += step.runs;
    c->first_round_s += work_s;
    int64_t room = most_loops(p) - c->loops;
    if (p->plan->runs || room <= 0 || is_full(p, c->loops, c->first_round_s))
        return;
    step.runs = MIN(loops_for(p, c->run_s, p->batch_s - c->first_round_s), room);
    g_array_prepend_val(p->steps, step);
}

void jm_protocol_ran(JmProtocol *p, double work_s, double wall_s) {
    JmStep step = jm_protocol_step(p);
    Contender *c = &p->contenders[step.contender];
    g_array_remove_index(p->steps, 0);
    /* No clock is trusted below a microsecond. */
    work_s = fmax(work_s, 1e-6);
    c->run_s = work_s / step.runs;
    c->full_batches = is_full(p, step.runs, work_s) ? c->full_batches + 1 : 0;
    p->elapsed_s += step.phase == JM_BATCH_COLD ? 0 : wall_s;
    if (step.phase == JM_BATCH_TIMED && step.round == 0)
        size_rounds(p, c, step, work_s);
    if (p->steps->len == 0)
        (p->rounds ? end_round : warm_up_further)(p);
}

static void judge_warmth(JmProtocol *p, const JmCosts *each) {
    for (int i = 0; i < p->count; i++) {
        Contender *c = &p->contenders[i];
        JmSamples all = each[i].figures[0];
        size_t count = MIN(c->full_batches, all.count);
        JmSamples full = {all.values + all.count - count, count, all.resolution};
        c->is_warm |=
            c->full_batches >= MOST_WARMUPS || jm_samples_are_steady(full, p->plan->precision);
    }
    warm_up_further(p);
}

/* A figure that does not apply asks for nothing. */
static JmAssessment assess(const JmProtocol *p, JmSamples samples, JmAssessment earlier) {
    return samples.values ? jm_samples_assess(samples, p->plan->precision, earlier)
                          : (JmAssessment){.margin = NAN, .is_precise = true};
}

/* Every look is a chance to stop on a lucky interval, so each plans the rounds to the next. A
 * glance does not stop the bench: it asks for a look. */
static void judge_precision(JmProtocol *p, const JmCosts *each, gboolean is_glance) {
    JmAssessment found[JM_MOST_CONTENDERS][JM_MOST_COSTS];
    gboolean all_precise = TRUE, all_done = TRUE;
    double growth = 1;
    p->margin = NAN;
    for (int i = 0; i < p->count; i++) {
        for (int k = 0; k < JM_MOST_COSTS; k++) {
            JmAssessment *it = &found[i][k];
            *it = assess(p, each[i].figures[k], p->contenders[i].assessments[k]);
            all_precise &= it->is_precise;
            all_done &= it->is_precise || it->is_floored;
            growth = fmax(growth, it->growth);
            p->margin = fmax(p->margin, it->margin);
        }
    }
    if (is_glance && (all_done || p->margin <= NEARLY * p->plan->precision)) {
        queue_look(p, JM_BATCH_TIMED);
        return;
    }
    for (int i = 0; i < p->count; i++)
        memcpy(p->contenders[i].assessments, found[i], sizeof found[i]);
    p->stop_reason = all_precise                   ? "precision"
                     : all_done                    ? "resolution"
                     : p->rounds >= most_rounds(p) ? "runs"
                     : is_out_of_time(p)           ? "time"
                                                   : NULL;
    p->look_at = (int)fmin(ceil(p->rounds * CLAMP(growth, LEAST_GROWTH, MOST_GROWTH)), G_MAXINT);
    p->wanted_rounds = fmax(p->look_at, p->rounds * growth);
    if (!p->stop_reason)
        queue_round(p);
}

void jm_protocol_look(JmProtocol *p, const JmCosts *each) {
    gboolean is_glance = jm_protocol_step(p).action == JM_STEP_GLANCE;
    g_array_remove_index(p->steps, 0);
    if (p->rounds)
        judge_precision(p, each, is_glance);
    else
        judge_warmth(p, each);
}

void jm_protocol_confirm(JmProtocol *p, const JmCosts *each) {
    gboolean holds = TRUE;
    for (int i = 0; i < p->count; i++) {
        for (int k = 0; k < JM_MOST_COSTS; k++) {
            JmAssessment it = assess(p, each[i].figures[k], (JmAssessment){0});
            holds &= it.is_precise || it.margin <= p->plan->precision;
        }
    }
    if (!holds && g_strcmp0(p->stop_reason, "precision") == 0)
        judge_precision(p, each, FALSE);
}

const char *jm_protocol_stop_reason(const JmProtocol *p) {
    return p->stop_reason;
}

JmProgress jm_protocol_progress(const JmProtocol *p) {
    double rounds = p->plan->runs ? INFINITY : fmax(p->wanted_rounds, p->look_at);
    double done = p->rounds - 1;
    double left_s = (fmin(rounds, most_rounds(p)) - done) * p->pass_s;
    double allowed_s = fmax(p->max_s - p->pass_began_s, (fewest_rounds(p) - done) * p->pass_s);
    if (!p->plan->runs && left_s > allowed_s)
        left_s = allowed_s;
    left_s -= p->elapsed_s - p->pass_began_s;
    return (JmProgress){left_s < 0 ? 0 : left_s, p->margin};
}
