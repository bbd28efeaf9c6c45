#include "run/explain.h"

#include "run/explain_model.h"
#include "run/units.h"

#include <math.h>

enum { MOST_NAMED = 32 };

static gboolean is_counted(const json_t *object) {
    return json_is_true(json_object_get(object, "counted"));
}

char *jm_explain_origin(const json_t *run, const json_t *part) {
    GString *text = g_string_new(NULL);
    g_string_printf(
        text, "run %s on %s", jm_json_get_text(run, "id", "without an id"),
        jm_json_get_text(json_object_get(run, "provenance"), "host", "an unnamed machine"));
    size_t plain = text->len;
    const json_t *sensors = json_object_get(run, "sensors");
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        const json_t *sensor = json_array_get(sensors, i);
        if (i == MOST_NAMED) {
            g_string_append_printf(text, "; %zu more sensors", json_array_size(sensors) - i);
            break;
        }
        if (is_counted(sensor))
            g_string_append_printf(text, "; %s, %s", jm_json_get_text(sensor, "label", "a sensor"),
                                   jm_json_get_text(sensor, "method", "method unknown"));
    }
    const json_t *estimate = json_object_get(part, "estimate");
    JmFigure rating = jm_figure_get(json_object_get(run, "estimate"), "rating");
    if (is_counted(estimate))
        g_string_append_printf(text, "; CPU estimated as %.6g s * %.6g W (%s)",
                               jm_figure_get(estimate, "cpu_time").value, rating.value,
                               rating.source ? rating.source : "no rating");
    const char *source = jm_figure_get(part, "energy").source;
    if (text->len == plain && source)
        g_string_append_printf(text, "; %s", source);
    return g_string_free(text, FALSE);
}

/* Enters each counted sensor's figure under this key. Returns their sum as a formula. */
static GString *give_sensors(JmWorkings *workings, const json_t *run, const char *key) {
    GString *formula = g_string_new(NULL);
    const json_t *sensors = json_object_get(run, "sensors");
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        const json_t *sensor = json_array_get(sensors, i);
        JmFigure figure = jm_figure_get(sensor, key);
        g_autofree char *name = g_strdup_printf("%s_%zu", key, i + 1);
        g_autoptr(GString) origin = g_string_new(NULL);
        g_string_printf(origin, "%s (%s), %s", jm_json_get_text(sensor, "label", "a sensor"),
                        jm_json_get_text(sensor, "id", "no id"),
                        figure.source ? figure.source : "no reading");
        if (g_str_equal(key, "energy"))
            g_string_append_printf(origin, " over %.6g s of the trace",
                                   jm_json_get_number(sensor, "seen_s", 0));
        else
            g_string_append(origin, ", at rest");
        if (!is_counted(sensor))
            g_string_append(origin, "; not counted");
        jm_workings_give(workings, name, figure, origin->str);
        if (is_counted(sensor) && !jm_figure_is_missing(figure))
            g_string_append_printf(formula, "%s%s", formula->len ? " + " : "", name);
    }
    return formula;
}

static void give_estimate(JmWorkings *workings, const json_t *run, const json_t *part) {
    const json_t *estimate = json_object_get(part, "estimate");
    if (!estimate)
        return;
    JmFigure time = jm_figure_get(estimate, "cpu_time");
    JmFigure rating = jm_figure_get(json_object_get(run, "estimate"), "rating");
    jm_workings_give(workings, "cpu_time", time, time.source ? time.source : "not recorded");
    jm_workings_give(workings, "rating", rating, rating.source ? rating.source : "none");
    jm_workings_state(workings, "estimate", jm_figure_get(estimate, "energy"), "cpu_time * rating");
}

static void state_per_unit(JmWorkings *workings, const json_t *part) {
    const json_t *source = jm_units_source(part) ? json_object_get(part, JM_PER_UNIT_OF) : NULL;
    if (source) {
        g_autofree char *origin = g_strdup_printf("of '%s' alone", jm_units_source(part));
        jm_workings_give(workings, "units_energy", jm_figure_get(source, "energy"), origin);
        jm_workings_give(workings, "units_above_idle", jm_figure_get(source, "above_idle"), origin);
    }
    jm_workings_give_number(workings, "units", jm_json_get_number(part, "units", NAN), "1",
                            "counted by the workload");
    jm_workings_state_stored(workings, part, "per_unit",
                             source ? "units_energy / units" : "energy / units");
    if (json_object_get(part, "above_idle"))
        jm_workings_state_stored(workings, part, "above_idle_per_unit",
                                 source ? "units_above_idle / units" : "above_idle / units");
}

static void state_derived(JmWorkings *workings, const json_t *run, const json_t *part) {
    gboolean is_job = json_object_get(run, "nodes") != NULL;
    JmFigure energy = jm_figure_get(part, "energy"), power = jm_figure_get(part, "mean_power");
    if (json_object_get(part, "time"))
        jm_workings_give(workings, "time", jm_figure_get(part, "time"),
                         "the mean of the executions");
    else if (jm_figure_is_lower_bound(energy) && power.value > 0)
        jm_workings_give_number(workings, "time", energy.value / power.value, "s",
                                "the time that the sensors saw");
    else
        jm_workings_give_number(workings, "time", jm_json_get_number(part, "duration_s", NAN), "s",
                                "the clock");
    if (is_job)
        jm_workings_give(workings, "above_idle", jm_figure_get(part, "above_idle"),
                         "the sum over the nodes, each for its own time");
    else
        jm_workings_state_stored(workings, part, "above_idle", "energy - idle * time");
    if (g_str_equal(jm_json_get_text(part, "kind", ""), "llm")) /* the rest is its first result's */
        return;
    jm_workings_state_stored(workings, part, "mean_power", "energy / time");
    if (json_object_get(part, "mean_power"))
        jm_workings_state_stored(workings, part, "idle_share",
                                 is_job ? "(energy - above_idle) / energy" : "idle / mean_power");
    if (jm_json_get_number(part, "units", 0) > 0)
        state_per_unit(workings, part);
}

static void state_sum(JmWorkings *workings, const json_t *run, const char *key,
                      const GString *formula) {
    g_autofree char *origin = jm_explain_origin(run, run);
    if (formula->len)
        jm_workings_state(workings, key, jm_figure_get(run, key), formula->str);
    else
        jm_workings_give(workings, key, jm_figure_get(run, key), origin);
}

static void explain_parts(JmWorkings *workings, const json_t *run, gboolean benched) {
    const json_t *parts = json_object_get(run, benched ? "results" : "regions");
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        jm_workings_section(workings, "%s '%s'", benched ? "Result" : "Region",
                            jm_json_get_text(part, "name", ""));
        give_estimate(workings, run, part);
        g_autofree char *meter = jm_explain_origin(run, part);
        g_autofree char *origin =
            g_strdup_printf(benched ? "the mean of %.0f executions; %s"
                                    : "the readings within the union of its spans (%.0f); %s",
                            jm_json_get_number(part, benched ? "runs" : "count", 0), meter);
        jm_workings_give(workings, "energy", jm_figure_get(part, "energy"), origin);
        state_derived(workings, run, part);
        if (json_object_get(part, "latency"))
            jm_explain_served(workings, run, part, (int)i);
    }
}

static void explain_energy(JmWorkings *workings, const json_t *run) {
    jm_workings_section(workings, "The whole run");
    g_autoptr(GString) idle = give_sensors(workings, run, "idle");
    state_sum(workings, run, "idle", idle);
    g_autoptr(GString) energy = give_sensors(workings, run, "energy");
    give_estimate(workings, run, run);
    if (is_counted(json_object_get(run, "estimate")))
        g_string_append(energy, energy->len ? " + estimate" : "estimate");
    state_sum(workings, run, "energy", energy);
    state_derived(workings, run, run);
    explain_parts(workings, run, TRUE);
    explain_parts(workings, run, FALSE);
}

json_t *jm_explain_run(const json_t *run) {
    g_autoptr(JmWorkings) workings = jm_workings_new();
    if (json_object_get(run, "energy"))
        explain_energy(workings, run);
    jm_explain_model(workings, run);
    return json_incref(jm_workings_lines(workings));
}
