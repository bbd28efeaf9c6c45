#include "support/mock_bench.h"

#include "stats/mean.h"
#include "support/tape.h"

#include <math.h>

/* A drift moves the level by one deviation in this many batches. */
enum { DRIFT_BATCHES = 20 };

typedef struct {
    MockBench bench;
    GRand *random;
    double lingering[MOCK_CONTENDERS];
    int batches, own_batches[MOCK_CONTENDERS];
    GArray *warmups[MOCK_CONTENDERS];
} Machine;

/* With mean 0 and deviation 1. The skewed kind is exponential, and the dipping kind its mirror
 * image. */
static double draw_noise(Machine *machine, int who) {
    double r = machine->bench.correlation;
    if (machine->bench.noise == NOISE_SKEWED)
        return -log(1 - g_rand_double(machine->random)) - 1;
    if (machine->bench.noise == NOISE_DIPPING)
        return log(1 - g_rand_double(machine->random)) + 1;
    if (machine->bench.noise < NOISE_CORRELATED)
        return draw_normal(machine->random);
    double *lingering = &machine->lingering[machine->bench.noise == NOISE_CORRELATED ? 0 : who];
    *lingering = r * *lingering + sqrt(1 - r * r) * draw_normal(machine->random);
    return *lingering;
}

static void execute(Machine *machine, JmStep step, MockOutcome *outcome) {
    const MockBench *bench = &machine->bench;
    int who = step.contender;
    double drift = bench->noise == NOISE_DRIFTING ? (double)machine->batches++ / DRIFT_BATCHES : 0;
    double level = bench->cost[who] * (1 + bench->deviation * drift +
                                       ldexp(bench->cold_excess, -machine->own_batches[who]++));
    double value = level + bench->cost[who] * bench->deviation * draw_noise(machine, who);
    GArray *samples = outcome->samples[who];
    if (bench->recording && step.phase == JM_BATCH_TIMED)
        value = bench->recording[(bench->seed + step.round) % bench->recorded];
    outcome->runs[who][step.phase] += step.runs;
    if (step.phase != JM_BATCH_TIMED) {
        g_array_append_val(machine->warmups[who], value);
    } else if ((int)samples->len == step.round) {
        g_array_append_val(samples, value);
        outcome->truth[who] += (level - outcome->truth[who]) / samples->len;
    }
}

/* A glance finds the latest round still unread. */
static void look(const Machine *machine, JmProtocol *protocol, GArray *const *series) {
    JmCosts each[MOCK_CONTENDERS] = {0};
    guint unread = jm_protocol_step(protocol).action == JM_STEP_GLANCE;
    for (int i = 0; i < MOCK_CONTENDERS; i++)
        each[i].figures[0] =
            (JmSamples){(double *)series[i]->data, series[i]->len - MIN(unread, series[i]->len),
                        machine->bench.resolution};
    size_t count = machine->bench.unit_swing > 0 ? each[0].figures[0].count : 0;
    g_autofree double *per_unit = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        per_unit[i] = 1 + (i % 2 ? -1 : 1) * machine->bench.unit_swing;
    each[0].figures[1] = (JmSamples){per_unit, count, machine->bench.unit_resolution};
    jm_protocol_look(protocol, each);
}

MockOutcome mock_bench_run(MockBench bench, const JmPlan *plan) {
    Machine machine = {bench, g_rand_new_with_seed(bench.seed)};
    MockOutcome outcome = {g_array_new(FALSE, FALSE, sizeof(JmStep))};
    for (int i = 0; i < MOCK_CONTENDERS; i++) {
        machine.lingering[i] = draw_normal(machine.random);
        machine.warmups[i] = g_array_new(FALSE, FALSE, sizeof(double));
        outcome.samples[i] = g_array_new(FALSE, FALSE, sizeof(double));
    }
    g_autoptr(JmProtocol) protocol =
        jm_protocol_new(plan, bench.count, bench.count > 1 ? 0.3 : 0.2);
    for (JmStep step; (step = jm_protocol_step(protocol)).action != JM_STEP_DONE;) {
        g_array_append_val(outcome.steps, step);
        if (step.action != JM_STEP_RUN) {
            outcome.elapsed_s += step.action == JM_STEP_LOOK ? bench.look_s : 0;
            look(&machine, protocol,
                 step.phase == JM_BATCH_TIMED ? outcome.samples : machine.warmups);
            continue;
        }
        double work_s = step.runs * bench.run_s[step.contender];
        execute(&machine, step, &outcome);
        outcome.elapsed_s += work_s;
        jm_protocol_ran(protocol, work_s, work_s);
    }
    outcome.stop_reason = jm_protocol_stop_reason(protocol);
    for (int i = 0; i < MOCK_CONTENDERS; i++)
        g_array_unref(machine.warmups[i]);
    g_rand_free(machine.random);
    return outcome;
}

void mock_outcome_clear(MockOutcome *outcome) {
    g_array_unref(outcome->steps);
    for (int i = 0; i < MOCK_CONTENDERS; i++)
        g_array_unref(outcome->samples[i]);
}

MockRates mock_bench_rates(MockBench bench, int trials) {
    MockRates rates = {0};
    g_auto(JmPlan) plan;
    jm_plan_init(&plan);
    for (int trial = 0; trial < trials; trial++) {
        plan.seed = ~++bench.seed;
        g_auto(MockOutcome) outcome = mock_bench_run(bench, &plan);
        const double *a = (double *)outcome.samples[0]->data;
        const double *b = (double *)outcome.samples[bench.count - 1]->data;
        JmMean mean = jm_mean(a, outcome.samples[0]->len);
        rates.covered += fabs(mean.value - outcome.truth[0]) <= jm_mean_margin(mean);
        if (bench.count > 1) {
            JmInterval ratio = jm_pair_ratio(jm_pair_by_round(a, b, outcome.samples[0]->len));
            rates.separated += ratio.low > 1 || ratio.high < 1;
        }
        rates.rounds += outcome.samples[0]->len;
    }
    return (MockRates){rates.covered / trials, rates.separated / trials, rates.rounds / trials};
}
