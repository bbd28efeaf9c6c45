/* What a bench does next: the cold run, warm-up until steady, then rounds of one batch for each
 * contender, in a seeded order, until the intervals are narrow enough. Pure: it knows no clock and
 * no sensor, only what it is told. docs/bench.md has the rules. */
#pragma once

#include "bench/plan.h"
#include "bench/stopping.h"
#include "trace/record.h"

typedef enum {
    JM_STEP_RUN,    /* make these executions back to back, then call jm_protocol_ran */
    JM_STEP_LOOK,   /* call jm_protocol_look with the samples of this phase */
    JM_STEP_GLANCE, /* the same, with the samples that are in: wait for no sensor */
    JM_STEP_DONE,
} JmStepAction;

typedef struct {
    JmStepAction action;
    JmBatchPhase phase;
    int contender;
    int round;    /* timed batches of one contender and round make one sample */
    int64_t runs; /* at least 1 */
} JmStep;

typedef struct JmProtocol JmProtocol;

/* Borrows the plan. Shorter work is looped until a batch lasts batch_s. */
JmProtocol *jm_protocol_new(const JmPlan *plan, int contenders, double batch_s);
void jm_protocol_free(JmProtocol *protocol);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmProtocol, jm_protocol_free)

/* The same step until it is answered. */
JmStep jm_protocol_step(const JmProtocol *protocol);

/* The executions took work_s, and wall_s passed since the last answer. */
void jm_protocol_ran(JmProtocol *protocol, double work_s, double wall_s);

enum { JM_MOST_COSTS = 4 };

/* The figures that one contender is judged by, such as the energy of an execution and that of a
 * unit. Each keeps its place from look to look; one with NULL `values` does not apply. Warmth goes
 * by the first. */
typedef struct {
    JmSamples figures[JM_MOST_COSTS];
} JmCosts;

/* Takes each contender's samples: while warming up, one for each batch from the cold run on; after
 * that, one for each round. */
void jm_protocol_look(JmProtocol *protocol, const JmCosts *each);

/* Later readings revise the samples. Once it is done, this takes them again, and the bench goes on
 * if it stopped for a precision that they no longer have. */
void jm_protocol_confirm(JmProtocol *protocol, const JmCosts *each);

/* "precision", "resolution", "runs" or "time"; NULL until it is done. */
const char *jm_protocol_stop_reason(const JmProtocol *protocol);

typedef struct {
    double left_s; /* by the latest look; NaN while warming up */
    double margin; /* the widest interval then, as a share; NaN before the first */
} JmProgress;

JmProgress jm_protocol_progress(const JmProtocol *protocol);
