/* A run: one metered execution, with its figures and provenance. */
#pragma once

#include "run/accounting.h"
#include "trace/record.h"

/* Gathers a trace's records, live or from a file. */
typedef struct JmRunBuilder JmRunBuilder;

JmRunBuilder *jm_run_builder_new(void);
void jm_run_builder_free(JmRunBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmRunBuilder, jm_run_builder_free)

void jm_run_builder_add(JmRunBuilder *builder, const JmRecord *record);

/* The run so far, as run.json holds it; with no STOP yet, its status is "running". A NULL
 * accounting means the one that the trace names. More records may follow. */
json_t *jm_run_builder_result(JmRunBuilder *builder, const JmAccounting *accounting);

/* The same for a summary, in a fraction of the memory: null stands for each region without derived
 * figures. Unless `omitted` is NULL, it is set to what makes those one at a time, until the next
 * record. A bench is never abridged, as its results draw on its regions. */
typedef struct JmOmitted JmOmitted;
json_t *jm_run_builder_abridged(JmRunBuilder *builder, const JmAccounting *accounting,
                                JmOmitted **omitted);
json_t *jm_omitted_region(const JmOmitted *omitted, size_t index);
void jm_omitted_free(JmOmitted *omitted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmOmitted, jm_omitted_free)

/* As jm_result_totals. */
json_t *jm_run_builder_totals(JmRunBuilder *builder);

/* As jm_result_costs; NULL unless the run is a bench. */
json_t *jm_run_builder_costs(JmRunBuilder *builder, gboolean timed);

/* The spans of one region between two times, and what the caller knows them to have delivered. */
typedef struct {
    int64_t from_ns, to_ns;
    int64_t count;
    double units;
    gboolean is_exact; /* the two times are the ends of one span */
} JmWindow;

/* One entry of the result's "regions", without the cost of the others: the whole region, or its
 * part within `window`. The figures are missing, and say why, if the region has no marks or the
 * window lies further back than the latest few thousand spans. "baseline" is added: the kind
 * that above-idle figures rest on. */
json_t *jm_run_builder_region(JmRunBuilder *builder, const char *name, const JmWindow *window);

/* The value of a FACT record so far, borrowed; NULL if there was none. */
const json_t *jm_run_builder_fact(const JmRunBuilder *builder, const char *key);

gboolean jm_run_builder_has_stopped(const JmRunBuilder *builder);

/* Says that no STOP will come. The run is then "recovered", and what was open is a lower bound. */
void jm_run_builder_abandon(JmRunBuilder *builder);
