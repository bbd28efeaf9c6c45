#include "run/run.h"

#include "bench/compare.h"
#include "figure/note.h"
#include "run/bench_result.h"
#include "run/llm_result.h"
#include "run/result.h"
#include "run/score_result.h"

/* The intake bins spans of under 5 ms. */
static const double LONGEST_BINNED_S = 0.0051;

struct JmRunBuilder {
    JmLedger *ledger;
    JmJournal journal;
    JmBatches *batches; /* NULL unless it is a bench */
};

JmRunBuilder *jm_run_builder_new(void) {
    JmRunBuilder *builder = g_new0(JmRunBuilder, 1);
    builder->ledger = jm_ledger_new();
    jm_journal_init(&builder->journal);
    return builder;
}

void jm_run_builder_free(JmRunBuilder *builder) {
    g_clear_pointer(&builder->batches, jm_batches_free);
    jm_ledger_free(builder->ledger);
    jm_journal_clear(&builder->journal);
    g_free(builder);
}

void jm_run_builder_add(JmRunBuilder *builder, const JmRecord *record) {
    jm_ledger_add(builder->ledger, record);
    if (builder->batches)
        jm_batches_add(builder->batches, record);
    if (!builder->batches || !jm_batches_is_closing(builder->batches, record))
        jm_journal_add(&builder->journal, record);
    const json_t *bench =
        record->type == JM_RECORD_FACT ? jm_run_builder_fact(builder, "bench") : NULL;
    if (bench && !builder->batches)
        builder->batches = jm_batches_new(builder->ledger, &builder->journal,
                                          jm_json_get_text(bench, "region", NULL));
}

const json_t *jm_run_builder_fact(const JmRunBuilder *builder, const char *key) {
    return json_object_get(builder->journal.facts, key);
}

gboolean jm_run_builder_has_stopped(const JmRunBuilder *builder) {
    return builder->journal.stop != NULL;
}

void jm_run_builder_abandon(JmRunBuilder *builder) {
    builder->journal.abandoned = !builder->journal.stop;
}

static JmAccounting recorded_accounting(const JmRunBuilder *builder) {
    return jm_accounting_from_json(jm_run_builder_fact(builder, "accounting"));
}

static json_t *result_of(const JmRunBuilder *builder, const JmEvidence *evidence,
                         const JmAccounting *accounting, gboolean abridged) {
    json_t *run = jm_result_to_json(evidence, accounting, abridged);
    if (builder->batches)
        jm_result_add_bench(run, evidence, accounting, builder->batches);
    jm_result_add_llm(run);
    jm_result_add_score(run);
    return run;
}

static void add_comparisons(json_t *run, const JmRunBuilder *builder, const JmEvidence *evidence,
                            JmAccounting accounting) {
    accounting.with_estimates = TRUE;
    g_autoptr(json_t) runs = json_pack("[o]", jm_compare_needs_estimates(run)
                                                  ? result_of(builder, evidence, &accounting, FALSE)
                                                  : json_incref(run));
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) compared = jm_compare(runs, (JmCompareOptions){0}, &error);
    json_object_set(run, "comparisons", json_object_get(compared, "comparisons"));
    if (error && g_str_equal(jm_json_get_text(run, "status", ""), "complete"))
        jm_note_add(run, "not-compared", "Not compared: %s.", error->message);
}

json_t *jm_run_builder_result(JmRunBuilder *builder, const JmAccounting *accounting) {
    JmAccounting recorded = recorded_accounting(builder);
    g_autoptr(JmBalance) balance = jm_ledger_balance(builder->ledger);
    JmEvidence evidence = {builder->ledger, balance, &builder->journal};
    accounting = accounting ? accounting : &recorded;
    json_t *run = result_of(builder, &evidence, accounting, FALSE);
    gboolean is_sweep = json_array_size(json_object_get(run, "servers")) == 1;
    if (json_array_size(json_object_get(run, "results")) > 1 && !is_sweep)
        add_comparisons(run, builder, &evidence, *accounting);
    return run;
}

struct JmOmitted {
    JmBalance *balance;
    JmEvidence evidence;
    JmScope scope;
};

json_t *jm_run_builder_abridged(JmRunBuilder *builder, const JmAccounting *accounting,
                                JmOmitted **omitted) {
    if (builder->batches)
        return jm_run_builder_result(builder, accounting);
    JmAccounting chosen = accounting ? *accounting : recorded_accounting(builder);
    g_autoptr(JmOmitted) rest = g_new(JmOmitted, 1);
    rest->balance = jm_ledger_balance(builder->ledger);
    rest->evidence = (JmEvidence){builder->ledger, rest->balance, &builder->journal};
    rest->scope = jm_scope_choose(&rest->evidence, &chosen);
    json_t *run = result_of(builder, &rest->evidence, &chosen, TRUE);
    if (omitted)
        *omitted = g_steal_pointer(&rest);
    return run;
}

json_t *jm_omitted_region(const JmOmitted *omitted, size_t index) {
    return jm_result_brief_region(&omitted->scope, index);
}

void jm_omitted_free(JmOmitted *omitted) {
    jm_balance_free(omitted->balance);
    g_free(omitted);
}

json_t *jm_run_builder_totals(JmRunBuilder *builder) {
    JmAccounting accounting = recorded_accounting(builder);
    g_autoptr(JmBalance) balance = jm_ledger_balance(builder->ledger);
    return jm_result_totals(&(JmEvidence){builder->ledger, balance, &builder->journal},
                            &accounting);
}

json_t *jm_run_builder_costs(JmRunBuilder *builder, gboolean timed) {
    JmAccounting accounting = recorded_accounting(builder);
    g_autoptr(JmBalance) balance = jm_ledger_balance(builder->ledger);
    JmEvidence evidence = {builder->ledger, balance, &builder->journal};
    return builder->batches ? jm_result_costs(&evidence, &accounting, builder->batches, timed)
                            : NULL;
}

static JmRegionBalance *find_region(const JmBalance *balance, const char *name) {
    for (guint i = 0; i < balance->regions->len; i++)
        if (g_str_equal(g_array_index(balance->regions, JmRegionBalance, i).name, name))
            return &g_array_index(balance->regions, JmRegionBalance, i);
    return NULL;
}

/* A bin spreads its short spans over their pauses too, so it gives a window on one of them only a
 * share of the time. */
static void fill_window(JmRegionBalance *region, int sensor_count, const JmWindow *window) {
    double length_s = (double)(window->to_ns - window->from_ns) / JM_NS_PER_S;
    if (!window->is_exact || length_s > LONGEST_BINNED_S || !(region->open_s > 0))
        return;
    double k = length_s / region->open_s;
    region->open_s = length_s;
    for (JmTotal *t = region->totals; t < region->totals + sensor_count; t++)
        *t = (JmTotal){k * t->value,  k * t->low,      k * t->high,
                       k * t->seen_s, k * t->unseen_s, k * t->gauge_s};
}

json_t *jm_run_builder_region(JmRunBuilder *builder, const char *name, const JmWindow *window) {
    JmAccounting accounting = recorded_accounting(builder);
    g_autoptr(JmBalance) balance =
        window ? jm_ledger_balance_between(builder->ledger, name, window->from_ns, window->to_ns)
               : jm_ledger_balance(builder->ledger);
    if (!balance)
        return jm_result_absent_region(name, "only the latest few thousand spans can be read one "
                                             "by one; the region's total still counts this one");
    JmRegionBalance *region = find_region(balance, name);
    if (!region)
        return jm_result_absent_region(name, "the run has no region of that name");
    if (window) {
        region->count = window->count;
        region->units = window->units;
        fill_window(region, balance->sensor_count, window);
    }
    return jm_result_region(&(JmEvidence){builder->ledger, balance, &builder->journal}, &accounting,
                            region);
}
