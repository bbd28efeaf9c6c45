/* One contender of a bench: its batches, gathered into samples, and their figures. */
#pragma once

#include "run/batches.h"
#include "run/scope.h"

/* One or more batches together. */
typedef struct {
    JmRegionBalance region; /* count is of executions; name and unit are borrowed */
    JmBatchPhase phase;
    int round;
} JmSample;

typedef struct {
    GArray *samples; /* JmSample */
    JmSample sum;
    JmScope scope; /* chosen as for a run that held nothing else; points into this struct */
    JmEvidence evidence;
    JmBalance balance;
} JmContender;

/* Of the timed batches, a sample for each round; else one for each of the other batches. */
JmContender *jm_contender_new(const JmEvidence *evidence, const JmAccounting *accounting,
                              const GArray *batches, int index, gboolean timed);

/* The same timed batches, narrowed to the region that counts their units; `timed` must outlive it.
 * Appends that region's name to `names`. NULL if the units are those of all that is benched. */
JmContender *jm_contender_counting(const JmContender *timed, const GArray *batches, int index,
                                   json_t *names);

void jm_contender_free(JmContender *contender);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmContender, jm_contender_free)

typedef JmFigure (*JmQuantity)(const JmScope *scope, const JmRegionBalance *region);

/* These are quantities, as are jm_scope_energy and jm_scope_above_idle. */
JmFigure jm_quantity_time(const JmScope *scope, const JmRegionBalance *region);
JmFigure jm_quantity_cpu_time(const JmScope *scope, const JmRegionBalance *region);

/* What a bench is judged by: the energy, with the estimate if no sensor saw the work; the time if
 * there is no energy at all. If the plan says "by_unit", as if each execution had made one unit. */
JmFigure jm_quantity_cost(const JmScope *scope, const JmRegionBalance *region);

/* The same of the energy as a result shows it, which may leave that estimate out. */
JmFigure jm_quantity_shown_cost(const JmScope *scope, const JmRegionBalance *region);

/* For one execution. */
JmFigure jm_sample_figure(const JmContender *contender, const JmSample *sample,
                          JmQuantity quantity);

/* That value for each sample. */
double *jm_contender_values(const JmContender *contender, JmQuantity quantity);
