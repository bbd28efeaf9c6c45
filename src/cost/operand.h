/* An energy that the cost model works on: a run, one of its regions or benched results, or a figure
 * that the user typed. */
#pragma once

#include "bench/contrast.h"
#include "figure/workings.h"

typedef struct {
    json_t *run;             /* NULL if it was typed */
    json_t *part;            /* its own copy of what holds "energy", "per_unit" and so on */
    char *label;             /* "forecast/train", "316.8J" */
    gboolean whole;          /* all of a run, with its regions */
    const char *narrowed_to; /* the name that jm_operand_narrow found; else NULL */
} JmOperand;

/* A typed figure counts under `accounting` ("total" or "above_idle"), and is missing under the
 * other. With a citation it is borrowed. */
JmOperand *jm_operand_typed(const char *text, const char *accounting, const char *citation,
                            GError **error);

/* `name` is a region or a benched result. NULL is the whole run, or a bench's only result. */
JmOperand *jm_operand_of_run(json_t *run, const char *name, GError **error);

/* One of the run's "regions" or "results", or the run itself. */
JmOperand *jm_operand_new(json_t *run, json_t *part);

JmOperand *jm_operand_copy(const JmOperand *operand);

/* Makes a run or a benched result the regions of it that count its units, if there are such. That
 * is what a use of it costs. */
void jm_operand_narrow(JmOperand *operand);

void jm_operand_free(JmOperand *operand);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmOperand, jm_operand_free)

/* An empty array that owns its operands. */
GPtrArray *jm_operands_new(void);

JmSide jm_operand_side(const JmOperand *operand);
JmFigure jm_operand_energy(const JmOperand *operand);
const char *jm_operand_host(const JmOperand *operand);

/* "bare", "loaded", or NULL if it has no baseline. */
const char *jm_operand_baseline(const JmOperand *operand);

/* How many units it delivered. One that counts none delivered its executions or spans. */
double jm_operand_units(const JmOperand *operand);

/* What it calls those units: "forecast"; "unit" if it gave them no name; "execution" if it counts
 * none. NULL for a typed figure that names none. */
const char *jm_operand_unit(const JmOperand *operand);

/* Adds the CPU estimate to its figures, if it has one that they leave out. */
void jm_operand_add_estimate(JmOperand *operand);

typedef struct {
    const char *accounting; /* "total" or "above_idle" */
    const char *per;        /* the name of one unit; NULL for all of the operand's energy */
    double rating_w;        /* holds the CPU's rating at this value; 0 leaves it its range */
} JmBasis;

/* Missing, with the reason, if it is negative. */
JmFigure jm_operand_figure(const JmOperand *operand, JmBasis basis);

/* Enters that figure with its run, sensors and method. */
JmFigure jm_operand_give(const JmOperand *operand, JmBasis basis, const char *name,
                         JmWorkings *workings);

/* {"label", "per_unit_of", "run", "host", "baseline"}. */
json_t *jm_operand_to_json(const JmOperand *operand);
