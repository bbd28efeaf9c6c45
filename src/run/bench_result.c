#include "run/bench_result.h"

#include "figure/scatter.h"
#include "run/bench_notes.h"
#include "run/contender.h"
#include "run/extend.h"
#include "run/units.h"
#include "stats/mean.h"
#include "stats/outliers.h"

#include <math.h>

/* However even the rest, a sample this close to them is no outlier. */
static const double LEAST_OUTLYING = 0.05;

typedef struct {
    const JmContender *contender;
    guint count;
    gboolean repeatable;
} Series;

/* For what cannot be negative, however wide its scatter. */
static void set_amount(json_t *object, const char *key, JmFigure figure) {
    if (figure.low < 0 && figure.value >= 0)
        figure.low = 0;
    jm_figure_set(object, key, figure);
}

static const JmSample *sample_at(const JmContender *contender, guint index) {
    return &g_array_index(contender->samples, JmSample, index);
}

static Series series_of(const JmContender *it) {
    g_autofree double *costs = jm_contender_values(it, jm_quantity_cost);
    guint count = it->samples->len;
    return (Series){it, count, !(jm_variation(costs, count) > JM_MOST_VARIATION)};
}

static JmFigure with_scatter(Series series, JmFigure figure, const double *values) {
    return jm_figure_scattered(figure, values, series.count, series.repeatable);
}

static JmFigure mean_of(Series series, JmQuantity quantity) {
    const JmContender *it = series.contender;
    g_autofree double *values = jm_contender_values(it, quantity);
    return with_scatter(series, jm_sample_figure(it, &it->sum, quantity), values);
}

static JmFigure mean_power(Series series) {
    const JmContender *it = series.contender;
    g_autofree double *values = g_new(double, series.count);
    for (guint i = 0; i < series.count; i++)
        values[i] = jm_scope_power(&it->scope, &sample_at(it, i)->region).value;
    return with_scatter(series, jm_scope_power(&it->scope, &it->sum.region), values);
}

static JmUnits units_of(const JmContender *contender) {
    const JmRegionBalance *sum = &contender->sum.region;
    const json_t *plan = json_object_get(contender->evidence.journal->facts, "bench");
    const GArray *regions = contender->balance.regions;
    const char *only = jm_json_get_text(plan, "region", NULL);
    JmUnits units = {sum->units, sum->unit};
    if (!(sum->units > 0))
        units.refusal = "no one region counted the units of every run; give --units or --region";
    for (guint i = 0; i < regions->len && !json_is_number(json_object_get(plan, "units")); i++) {
        const char *name = g_array_index(regions, JmRegionBalance, i).name;
        if ((!only || g_str_equal(only, name)) &&
            jm_journal_has_bad_units(contender->evidence.journal, name))
            units.refusal = "the count of units is incomplete or mixes kinds; see the notes";
    }
    return units;
}

static JmFigure plain_per_unit(const JmContender *it, JmQuantity quantity) {
    return jm_units_divide(quantity(&it->scope, &it->sum.region), units_of(it));
}

/* Runs may deliver different numbers of units, so each sample counts by how far it lies from the
 * common ratio. */
static double *values_per_unit(Series series, JmQuantity quantity) {
    const JmContender *it = series.contender;
    double common = plain_per_unit(it, quantity).value, *values = g_new(double, series.count);
    for (guint i = 0; i < series.count; i++) {
        const JmRegionBalance *region = &sample_at(it, i)->region;
        double weight = series.repeatable ? region->units * series.count / it->sum.region.units : 1;
        double own = quantity(&it->scope, region).value / region->units;
        values[i] = common + weight * (own - common);
    }
    return values;
}

static JmFigure per_unit(Series series, JmQuantity quantity) {
    g_autofree double *values = values_per_unit(series, quantity);
    return with_scatter(series, plain_per_unit(series.contender, quantity), values);
}

static JmFigure estimated_energy(const JmScope *scope, const JmRegionBalance *region) {
    return jm_estimate_energy(&scope->estimate, scope->evidence, region);
}

static json_t *estimate_json(Series series) {
    const JmScope *scope = &series.contender->scope;
    json_t *estimate = json_pack("{sb sb}", "counted", scope->adds_estimate, "elsewhere",
                                 scope->estimate.elsewhere);
    set_amount(estimate, "energy", mean_of(series, estimated_energy));
    set_amount(estimate, "cpu_time", mean_of(series, jm_quantity_cpu_time));
    jm_figure_set(estimate, "rating", scope->estimate.rating);
    return estimate;
}

static json_t *cold_json(const JmContender *others) {
    if (others->samples->len == 0 || sample_at(others, 0)->phase != JM_BATCH_COLD)
        return json_null();
    json_t *cold = json_object();
    const JmSample *first = sample_at(others, 0);
    jm_figure_set(cold, "energy", jm_sample_figure(others, first, jm_scope_energy));
    jm_figure_set(cold, "above_idle", jm_sample_figure(others, first, jm_scope_above_idle));
    jm_figure_set(cold, "time", jm_sample_figure(others, first, jm_quantity_time));
    return cold;
}

static json_t *value_json(const JmContender *it, const JmSample *sample, JmQuantity quantity) {
    JmFigure figure = jm_sample_figure(it, sample, quantity);
    return jm_json_number(jm_figure_is_lower_bound(figure) ? NAN : figure.value);
}

static json_t *samples_json(const JmContender *it, const bool *outliers) {
    json_t *list = json_array();
    for (guint i = 0; i < it->samples->len; i++) {
        const JmSample *sample = sample_at(it, i);
        json_array_append_new(list,
                              json_pack("{si sI so so so so so sb}", "round", sample->round, "runs",
                                        (json_int_t)sample->region.count, "energy_j",
                                        value_json(it, sample, jm_scope_energy), "above_idle_j",
                                        value_json(it, sample, jm_scope_above_idle), "time_s",
                                        value_json(it, sample, jm_quantity_time), "cpu_s",
                                        value_json(it, sample, jm_quantity_cpu_time), "units",
                                        jm_json_number(sample->region.units / sample->region.count),
                                        "outlier", outliers[i]));
    }
    return list;
}

static void set_figures(json_t *result, Series series) {
    const JmContender *it = series.contender;
    JmUnits units = units_of(it);
    json_object_set_new(result, "units",
                        jm_json_number(units.refusal ? NAN : units.count / it->sum.region.count));
    json_object_set_new(result, "unit", units.name ? jm_json_text(units.name) : json_null());
    set_amount(result, "energy", mean_of(series, jm_scope_energy));
    jm_figure_set(result, "above_idle", mean_of(series, jm_scope_above_idle));
    set_amount(result, "per_unit", per_unit(series, jm_scope_energy));
    jm_figure_set(result, "above_idle_per_unit", per_unit(series, jm_scope_above_idle));
    set_amount(result, "time", mean_of(series, jm_quantity_time));
    set_amount(result, "mean_power", mean_power(series));
    if (it->scope.cpu_unmeasured)
        json_object_set_new(result, "estimate", estimate_json(series));
}

/* Sets the figures from "units" to "samples". */
static void set_measured(json_t *result, const JmContender *it) {
    guint count = it->samples->len;
    g_autofree double *costs = jm_contender_values(it, jm_quantity_cost);
    g_autofree bool *flags = g_new0(bool, count);
    double variation = jm_variation(costs, count);
    double mean = jm_sample_figure(it, &it->sum, jm_quantity_cost).value;
    size_t outliers =
        isnan(variation) ? 0 : jm_outliers(costs, count, LEAST_OUTLYING * mean, flags);
    Series series = series_of(it);
    set_figures(result, series);
    json_object_update_new(
        result, json_pack("{so so sI so}", "variation", jm_json_number(variation), "repeatable",
                          isnan(variation) ? json_null() : json_boolean(series.repeatable),
                          "outliers", (json_int_t)outliers, "samples", samples_json(it, flags)));
}

static void narrow_per_unit(json_t *result, const JmContender *timed, const GArray *batches,
                            int index) {
    g_autoptr(json_t) names = json_array();
    g_autoptr(JmContender) counting = jm_contender_counting(timed, batches, index, names);
    if (!counting)
        return;
    json_t *source = jm_units_source_json(json_incref(names));
    set_measured(source, counting);
    jm_units_adopt(result, source);
}

static json_t *result_json(const json_t *named, const JmContender *timed, int64_t warmups,
                           json_t *cold) {
    json_t *result =
        json_pack("{ss ss? so sI sI}", "name", jm_json_get_text(named, "name", ""), "command",
                  jm_json_get_text(named, "command", NULL), "parameters", json_object(), "runs",
                  (json_int_t)timed->sum.region.count, "warmups", (json_int_t)warmups);
    json_object_update(json_object_get(result, "parameters"), json_object_get(named, "parameters"));
    set_measured(result, timed);
    json_object_set_new(result, "cold", cold);
    return result;
}

static json_t *temperatures_json(const GArray *batches) {
    double first_c = NAN, last_c = NAN;
    for (guint i = 0; i < batches->len; i++) {
        const JmBatch *batch = &g_array_index(batches, JmBatch, i);
        last_c = batch->phase == JM_BATCH_TIMED ? batch->temperature_c : last_c;
        first_c = isnan(first_c) ? last_c : first_c;
    }
    return json_pack("{so so}", "first", jm_json_number(first_c), "last", jm_json_number(last_c));
}

static json_t *closing_idle_json(const JmEvidence *evidence, const JmAccounting *accounting,
                                 const JmJournal *closing) {
    g_autofree JmJournal *journal = g_memdup2(closing, sizeof *closing);
    journal->facts = evidence->journal->facts; /* they say which sensors count */
    JmEvidence later = {evidence->ledger, evidence->balance, journal};
    JmScope scope = jm_scope_choose(&later, accounting);
    JmFigure idle = jm_scope_idle(&scope, FALSE);
    json_t *object = jm_figure_to_json(idle);
    if (!jm_figure_is_missing(idle))
        json_object_set_new(object, "state",
                            json_string(jm_scope_idle_state(&scope).loaded ? "loaded" : "bare"));
    return object;
}

static const json_t *contenders_of(const JmEvidence *evidence) {
    return json_object_get(json_object_get(evidence->journal->facts, "bench"), "contenders");
}

void jm_result_add_bench(json_t *run, const JmEvidence *evidence, const JmAccounting *accounting,
                         const JmBatches *batches) {
    g_autoptr(GArray) list = jm_batches_list(batches, TRUE);
    const json_t *contenders = contenders_of(evidence);
    json_t *results = json_array();
    for (int i = 0; i < (int)json_array_size(contenders); i++) {
        g_autoptr(JmContender) timed = jm_contender_new(evidence, accounting, list, i, TRUE);
        g_autoptr(JmContender) others = jm_contender_new(evidence, accounting, list, i, FALSE);
        json_array_append_new(results, result_json(json_array_get(contenders, i), timed,
                                                   others->sum.region.count, cold_json(others)));
        narrow_per_unit(json_array_get(results, i), timed, list, i);
    }
    json_t *bench = json_pack("{sn}", "stopped");
    json_object_update_new(bench, jm_result_take_fact(run, "bench"));
    json_object_del(bench, "contenders");
    json_object_set_new(bench, "idle_after",
                        closing_idle_json(evidence, accounting, jm_batches_closing(batches)));
    json_object_set_new(bench, "temperature_c", temperatures_json(list));
    json_object_set_new(run, "bench", bench);
    json_object_set_new(run, "results", results);
    jm_bench_add_notes(run);
}

/* Takes the values. */
static json_t *cost_json(double *values, guint count, JmFigure judged) {
    json_t *list = json_array();
    for (guint i = 0; i < count; i++)
        json_array_append_new(list, jm_json_number(values[i]));
    g_free(values);
    return json_pack("{so so}", "values", list, "resolution",
                     jm_json_number(judged.uncertainty.resolution));
}

static json_t *execution_cost(const JmContender *it, const JmSample *judged, JmQuantity cost) {
    return cost_json(jm_contender_values(it, cost), it->samples->len,
                     jm_sample_figure(it, judged, cost));
}

static json_t *unit_cost(const JmContender *it, JmQuantity cost) {
    const json_t *plan = json_object_get(it->evidence.journal->facts, "bench");
    if (json_is_true(json_object_get(plan, "by_unit")) ||
        jm_figure_is_missing(plain_per_unit(it, jm_scope_energy)))
        return json_null();
    return cost_json(values_per_unit(series_of(it), cost), it->samples->len,
                     plain_per_unit(it, cost));
}

/* A warm-up is judged by single batches, the latest of which stands for the others. */
static json_t *warmup_costs(const JmContender *it) {
    guint count = it->samples->len;
    return json_pack(
        "[o]", execution_cost(it, count ? sample_at(it, count - 1) : &it->sum, jm_quantity_cost));
}

static json_t *timed_costs(const JmContender *it, const GArray *batches, int index) {
    g_autoptr(json_t) names = json_array();
    g_autoptr(JmContender) narrowed = jm_contender_counting(it, batches, index, names);
    const JmContender *counting = narrowed ? narrowed : it;
    gboolean shows_less = it->scope.work_unmeasured;
    return json_pack("[oooo]", execution_cost(it, &it->sum, jm_quantity_cost),
                     shows_less ? execution_cost(it, &it->sum, jm_quantity_shown_cost)
                                : json_null(),
                     unit_cost(counting, jm_quantity_cost),
                     shows_less ? unit_cost(counting, jm_quantity_shown_cost) : json_null());
}

json_t *jm_result_costs(const JmEvidence *evidence, const JmAccounting *accounting,
                        const JmBatches *batches, gboolean timed) {
    g_autoptr(GArray) list = jm_batches_list(batches, timed);
    json_t *each = json_array();
    for (int i = 0; i < (int)json_array_size(contenders_of(evidence)); i++) {
        g_autoptr(JmContender) it = jm_contender_new(evidence, accounting, list, i, timed);
        json_array_append_new(each, timed ? timed_costs(it, list, i) : warmup_costs(it));
    }
    return each;
}
