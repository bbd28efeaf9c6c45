/* Drives the bench's protocol with made-up executions, whose true cost is known. */
#pragma once

#include "bench/protocol.h"

typedef enum {
    NOISE_NORMAL,
    NOISE_SKEWED,
    NOISE_DIPPING,
    NOISE_DRIFTING,
    NOISE_CORRELATED,
    NOISE_EACH_CORRELATED,
    NOISE_KINDS
} Noise;

enum { MOCK_CONTENDERS = 3 };

typedef struct {
    int count;
    double run_s[MOCK_CONTENDERS], cost[MOCK_CONTENDERS];
    /* Of each batch, as a share of its cost. Drift and correlation are the machine's, so they run
     * on from one batch to the next, whoever's it is. With NOISE_EACH_CORRELATED every contender
     * has its own. */
    Noise noise;
    double deviation, correlation;
    double cold_excess; /* the share that a contender's first batch costs more; it halves in each */
    double resolution;
    guint32 seed;
    const double *recording; /* if given, the rounds' costs: played in a loop, from the seed on */
    size_t recorded;
    double look_s; /* the wait for the sensor */
    /* If given, the first contender has a cost for each unit too, which is 1 plus this in even
     * rounds and 1 less this in odd ones. */
    double unit_swing, unit_resolution;
} MockBench;

typedef struct {
    GArray *steps;                    /* JmStep, all that were taken */
    GArray *samples[MOCK_CONTENDERS]; /* double, of the rounds */
    double truth[MOCK_CONTENDERS];    /* the mean of those rounds without their noise */
    int64_t runs[MOCK_CONTENDERS][3]; /* by JmBatchPhase */
    double elapsed_s;
    const char *stop_reason;
} MockOutcome;

/* Batches last 0.2 s, or 0.3 s for several contenders. */
MockOutcome mock_bench_run(MockBench bench, const JmPlan *plan);
void mock_outcome_clear(MockOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MockOutcome, mock_outcome_clear)

/* Shares of `trials` benches of a workload against itself, or of it alone. */
typedef struct {
    double covered;   /* the first one's interval held the truth */
    double separated; /* the ratio's interval left out 1 */
    double rounds;    /* the mean */
} MockRates;

MockRates mock_bench_rates(MockBench bench, int trials);
