#include "run/result.h"

#include "figure/largest.h"
#include "run/coarse.h"
#include "run/notes.h"
#include "run/share.h"
#include "run/units.h"

#include <math.h>

static void set_number(json_t *object, const char *key, double value) {
    json_object_set_new(object, key, jm_json_number(value));
}

static void set_essentials(json_t *object, const JmRegionBalance *region, JmUnits units,
                           JmFigure energy) {
    gboolean whole_number = units.count == floor(units.count) && fabs(units.count) < 1e15;
    set_number(object, "duration_s", region->open_s);
    json_object_set_new(object, "units",
                        whole_number ? json_integer((json_int_t)units.count)
                                     : jm_json_number(units.count));
    json_object_set_new(object, "unit", units.name ? jm_json_text(units.name) : json_null());
    jm_figure_set(object, "energy", energy);
}

static void set_derived(json_t *object, const JmScope *scope, const JmRegionBalance *region,
                        JmUnits units, JmFigure energy) {
    JmFigure above_idle = jm_scope_above_idle(scope, region);
    JmFigure power = jm_scope_power(scope, region);
    jm_figure_set(object, "above_idle", above_idle);
    jm_units_set_figures(object, energy, above_idle, units);
    jm_figure_set(object, "mean_power", power);
    jm_figure_set(object, "idle_share", jm_figure_divide(jm_scope_idle(scope, FALSE), power, "1"));
    set_number(object, "energy_wh", energy.value / JM_J_PER_WH);
    if (!scope->cpu_unmeasured)
        return;
    json_t *estimate = json_pack("{sb sb}", "counted", scope->adds_estimate, "elsewhere",
                                 scope->estimate.elsewhere);
    jm_figure_set(estimate, "energy",
                  jm_estimate_energy(&scope->estimate, scope->evidence, region));
    jm_figure_set(estimate, "cpu_time",
                  jm_estimate_cpu_time(&scope->estimate, scope->evidence, region));
    if (!region->name)
        jm_figure_set(estimate, "rating", scope->estimate.rating);
    json_object_set_new(object, "estimate", estimate);
}

static void set_extent(json_t *object, JmExtent extent) {
    set_number(object, "from_s", extent.from_ns == INT64_MIN ? NAN : extent.from_ns / 1e9);
    set_number(object, "until_s", extent.until_ns == INT64_MAX ? NAN : extent.until_ns / 1e9);
}

static json_t *region_json(const JmScope *scope, const JmRegionBalance *region, gboolean detailed) {
    JmFigure energy = jm_scope_energy(scope, region);
    JmUnits units = jm_units_of_region(scope->evidence->journal, region);
    json_t *object =
        json_pack("{so sI so*}", "name", jm_json_text(region->name), "count",
                  (json_int_t)region->count, "open", region->is_open ? json_true() : NULL);
    set_extent(object, jm_region_extent(scope->evidence->journal, region));
    set_essentials(object, region, units, energy);
    if (detailed)
        set_derived(object, scope, region, units, energy);
    return object;
}

/* Regions that follow each other, as if they were one. */
static json_t *joined_json(const JmScope *scope, const GPtrArray *regions, JmUnits units) {
    int sensors = scope->evidence->balance->sensor_count;
    g_autofree JmTotal *totals = g_new0(JmTotal, sensors);
    JmRegionBalance all = {.name = "", .totals = totals};
    JmExtent extent = {INT64_MAX, INT64_MIN};
    json_t *names = json_array();
    for (guint i = 0; i < regions->len; i++) {
        const JmRegionBalance *region = regions->pdata[i];
        JmExtent own = jm_region_extent(scope->evidence->journal, region);
        extent = (JmExtent){MIN(extent.from_ns, own.from_ns), MAX(extent.until_ns, own.until_ns)};
        all.count += region->count;
        all.open_s += region->open_s;
        all.is_open |= region->is_open;
        for (int sensor = 0; sensor < sensors; sensor++)
            jm_total_add(&totals[sensor], region->totals[sensor]);
        json_array_append_new(names, jm_json_text(region->name));
    }
    json_t *object = jm_units_source_json(names);
    JmFigure energy = jm_scope_energy(scope, &all);
    json_object_set_new(object, "count", json_integer(all.count));
    set_extent(object, extent);
    set_essentials(object, &all, units, energy);
    set_derived(object, scope, &all, units, energy);
    return object;
}

static json_t *region_at(const JmScope *scope, size_t index, gboolean detailed) {
    const GArray *regions = scope->evidence->balance->regions;
    return region_json(scope, &g_array_index(regions, JmRegionBalance, index), detailed);
}

json_t *jm_result_brief_region(const JmScope *scope, size_t index) {
    return region_at(scope, index, FALSE);
}

static json_t *regions_json(const JmScope *scope, gboolean abridged) {
    const GArray *regions = scope->evidence->balance->regions;
    double *sizes = g_new(double, regions->len);
    for (guint i = 0; i < regions->len; i++)
        sizes[i] = jm_scope_energy(scope, &g_array_index(regions, JmRegionBalance, i)).value;
    g_autofree gboolean *detailed = jm_pick_largest(sizes, regions->len, JM_DETAILED_REGIONS);
    g_free(sizes);
    json_t *list = json_array();
    for (guint i = 0; i < regions->len; i++)
        json_array_append_new(list, abridged && !detailed[i] ? json_null()
                                                             : region_at(scope, i, detailed[i]));
    return list;
}

json_t *jm_result_totals(const JmEvidence *evidence, const JmAccounting *accounting) {
    const JmRegionBalance *whole = &evidence->balance->whole;
    JmScope scope = jm_scope_choose(evidence, accounting);
    return json_pack("{so so}", "duration_s", jm_json_number(whole->open_s), "energy",
                     jm_figure_to_json(jm_scope_energy(&scope, whole)));
}

json_t *jm_result_region(const JmEvidence *evidence, const JmAccounting *accounting,
                         const JmRegionBalance *region) {
    JmScope scope = jm_scope_choose(evidence, accounting);
    json_t *object = region_json(&scope, region, TRUE);
    if (!jm_figure_is_missing(jm_scope_idle(&scope, FALSE)))
        json_object_set_new(object, "baseline",
                            json_string(jm_scope_idle_state(&scope).loaded ? "loaded" : "bare"));
    return object;
}

json_t *jm_result_absent_region(const char *name, const char *reason) {
    static const char *const FIGURES[][2] = {
        {"energy", "J"},     {"above_idle", "J"}, {"per_unit", "J/unit"},
        {"mean_power", "W"}, {"idle_share", "1"}, {"above_idle_per_unit", "J/unit"}};
    json_t *object = json_pack("{so sn sn sn sn}", "name", jm_json_text(name), "count",
                               "duration_s", "units", "unit");
    for (size_t i = 0; i < G_N_ELEMENTS(FIGURES); i++)
        jm_figure_set(object, FIGURES[i][0], jm_figure_missing(FIGURES[i][1], 0, reason));
    return object;
}

static json_t *sensor_json(const JmScope *scope, int sensor) {
    const JmEvidence *evidence = scope->evidence;
    const JmRegionBalance *whole = &evidence->balance->whole;
    const JmSensorBalance *seen = &evidence->balance->sensors[sensor];
    g_autofree char *label = jm_evidence_label(evidence, sensor);
    json_t *object = jm_sensor_info_to_json(jm_evidence_sensor(evidence, sensor));
    json_object_set_new(object, "label", json_string(label));
    json_object_set_new(object, "counted", json_boolean(scope->counted[sensor] && !scope->refusal));
    jm_figure_set(object, "energy", jm_evidence_energy(evidence, sensor, whole));
    jm_figure_set(object, "mean_power", jm_evidence_power(evidence, sensor, whole));
    jm_figure_set(object, "idle", jm_evidence_idle(evidence, sensor, FALSE));
    set_number(object, "seen_s", whole->totals[sensor].seen_s);
    set_number(object, "unseen_s", whole->totals[sensor].unseen_s);
    double refresh_s = jm_coarse_cadence(evidence, sensor).refresh_s;
    set_number(object, "period_s", refresh_s ? refresh_s : seen->period_s);
    set_number(object, "peak_w", seen->peak_w);
    json_object_set_new(object, "check",
                        seen->compared_s > 0
                            ? json_pack("{so so sf}", "counter_j", jm_json_number(seen->counter_j),
                                        "integrated_j", jm_json_number(seen->gauge_j), "over_s",
                                        seen->compared_s)
                            : json_null());
    return object;
}

static json_t *sensors_json(const JmScope *scope) {
    json_t *list = json_array();
    for (int i = 0; i < scope->evidence->balance->sensor_count; i++)
        if (!jm_sensor_info_is_clock(jm_evidence_sensor(scope->evidence, i)))
            json_array_append_new(list, sensor_json(scope, i));
    return list;
}

static void set_idle(json_t *run, const JmScope *scope) {
    JmFigure idle = jm_scope_idle(scope, FALSE);
    jm_figure_set(run, "idle", idle);
    if (jm_figure_is_missing(idle))
        return;
    JmIdleState state = jm_scope_idle_state(scope);
    json_object_update_new(
        json_object_get(run, "idle"),
        json_pack("{ss sb}", "state", state.loaded ? "loaded" : "bare", "steady", state.steady));
    if (state.has_second)
        jm_figure_set(run, "idle_loaded", jm_scope_idle(scope, TRUE));
}

static json_t *values_of(json_t *object) {
    json_t *list = json_array(), *value;
    const char *key;
    json_object_foreach(object, key, value) json_array_append(list, value);
    return list;
}

static void move_fact(json_t *run, json_t *facts, const char *key, json_t *otherwise) {
    json_t *fact = json_object_get(facts, key);
    json_object_set(run, key, fact ? fact : otherwise);
    json_object_del(facts, key);
    json_decref(otherwise);
}

static void set_status(json_t *run, const JmJournal *journal) {
    json_object_update_new(run, journal->stop
                                    ? json_incref(journal->stop)
                                    : json_pack("{ss sn sn}", "status",
                                                journal->abandoned ? "recovered" : "running",
                                                "exit_status", "signal"));
}

json_t *jm_result_to_json(const JmEvidence *evidence, const JmAccounting *accounting,
                          gboolean abridged) {
    const JmRegionBalance *whole = &evidence->balance->whole;
    JmScope scope = jm_scope_choose(evidence, accounting);
    g_autoptr(GPtrArray) counting = g_ptr_array_new();
    JmUnits units = jm_units_choose(evidence->journal, evidence->balance->regions, counting);
    JmFigure energy = jm_scope_energy(&scope, whole);
    json_t *facts = json_copy(evidence->journal->facts);
    json_object_del(facts, "accounting");

    /* A listing reads no further than "energy". */
    json_t *run = json_pack("{si}", "format", JM_FORMAT);
    move_fact(run, facts, "id", json_null());
    move_fact(run, facts, "name", json_null());
    move_fact(run, facts, "kind", NULL);
    move_fact(run, facts, "parent", json_null());
    move_fact(run, facts, "started_at", json_null());
    set_status(run, evidence->journal);
    set_essentials(run, whole, units, energy);

    set_derived(run, &scope, whole, units, energy);
    if (!units.refusal)
        jm_units_adopt(run, joined_json(&scope, counting, units));
    set_idle(run, &scope);
    json_object_set_new(run, "share", jm_share_to_json(&scope));
    json_object_set_new(run, "notes", jm_notes_to_json(&scope));
    json_object_set_new(run, "sensors", sensors_json(&scope));
    move_fact(run, facts, "blind_spots", json_array());
    json_object_set_new(run, "regions", regions_json(&scope, abridged));
    json_object_set_new(run, "metrics", values_of(evidence->journal->metrics));
    move_fact(run, facts, "command", json_null());
    json_object_set_new(run, "accounting", jm_accounting_to_json(accounting));
    json_object_set_new(run, "estimator", json_integer(JM_ESTIMATOR_VERSION));
    json_object_set_new(run, "provenance", facts);
    return run;
}
