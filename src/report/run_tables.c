#include "report/run_tables.h"

#include "cost/words.h"
#include "figure/digits.h"
#include "figure/largest.h"
#include "run/units.h"

#include <math.h>

/* An empty cell if the figure is missing. */
static void add_figure(JmTable *table, const json_t *object, const char *key, const char *unit) {
    JmFigure figure = jm_figure_get(object, key);
    figure.unit = unit; /* the heading says per what */
    jm_table_take(table, JM_TONE_PLAIN,
                  jm_figure_is_missing(figure) ? NULL : jm_figure_text(figure));
}

static char *units_text(const json_t *region) {
    double units = jm_json_get_number(region, "units", 0);
    const char *unit = jm_json_get_text(region, "unit", "");
    if (units <= 0)
        return NULL;
    return g_strdup_printf("%.12g%s%s", units, *unit ? " " : "", jm_words_units(units, unit));
}

static void add_region(JmTable *table, const json_t *region, gboolean is_whole) {
    JmTone tone = is_whole ? JM_TONE_STRONG : JM_TONE_PLAIN;
    double count = jm_json_get_number(region, "count", 0);
    gboolean open = json_is_true(json_object_get(region, "open"));
    jm_table_add(table, tone, is_whole ? "whole run" : jm_json_get_text(region, "name", ""));
    jm_table_take(table, JM_TONE_PLAIN,
                  is_whole || (count == 0 && !open)
                      ? NULL
                      : g_strdup_printf("%.0f%s", count, open ? " + 1 open" : ""));
    const json_t *counted = jm_units_source(region) ? NULL : region; /* else in a row below */
    jm_table_take(table, JM_TONE_PLAIN, units_text(counted));
    jm_table_take(table, tone, jm_figure_text(jm_figure_get(region, "energy")));
    add_figure(table, region, "above_idle", "J");
    add_figure(table, counted, "per_unit", "J");
    add_figure(table, counted, "above_idle_per_unit", "J");
}

gboolean *jm_pick_most_energy(const json_t *list, size_t wanted) {
    size_t count = json_array_size(list);
    double *sizes = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++)
        sizes[i] = jm_figure_get(json_array_get(list, i), "energy").value;
    gboolean *picked = jm_pick_largest(sizes, count, wanted);
    g_free(sizes);
    return picked;
}

JmTable *jm_regions_table(const json_t *run, size_t most) {
    static const JmColumn COLUMNS[] = {{"region", JM_ALIGN_LEFT, .shrinks = TRUE},
                                       {"count", JM_ALIGN_RIGHT},
                                       {"units", JM_ALIGN_LEFT},
                                       {"energy", JM_ALIGN_RIGHT},
                                       {"above idle", JM_ALIGN_RIGHT},
                                       {"per unit", JM_ALIGN_RIGHT},
                                       {"above idle/unit", JM_ALIGN_RIGHT}};
    const json_t *regions = json_object_get(run, "regions");
    size_t count = json_array_size(regions);
    g_autofree gboolean *shown = jm_pick_most_energy(regions, most);

    JmTable *table = jm_table_new(COLUMNS, G_N_ELEMENTS(COLUMNS));
    add_region(table, run, TRUE);
    const char *source = jm_units_source(run);
    for (size_t i = 0; i < count; i++) {
        if (!shown[i])
            continue;
        add_region(table, json_array_get(regions, i), FALSE);
        if (g_strcmp0(source, jm_json_get_text(json_array_get(regions, i), "name", "")) == 0)
            source = NULL;
    }
    if (source)
        add_region(table, json_object_get(run, JM_PER_UNIT_OF), FALSE);
    return table;
}

JmTable *jm_sensors_table(const json_t *run) {
    static const JmColumn COLUMNS[] = {{"sensor", JM_ALIGN_LEFT, .shrinks = TRUE},
                                       {"boundary"},
                                       {"energy", JM_ALIGN_RIGHT},
                                       {"mean", JM_ALIGN_RIGHT},
                                       {""}};
    JmTable *table = jm_table_new(COLUMNS, G_N_ELEMENTS(COLUMNS));
    const json_t *sensors = json_object_get(run, "sensors");
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        const json_t *sensor = json_array_get(sensors, i);
        JmFigure energy = jm_figure_get(sensor, "energy");
        jm_table_add(table, JM_TONE_PLAIN, jm_json_get_text(sensor, "label", ""));
        jm_table_take(table, JM_TONE_PLAIN, jm_boundary_text(energy.boundary));
        jm_table_take(table, JM_TONE_PLAIN, jm_figure_text(energy));
        add_figure(table, sensor, "mean_power", "W");
        jm_table_add(table, JM_TONE_QUIET,
                     json_is_true(json_object_get(sensor, "counted")) ? NULL : "not in the total");
    }
    return table;
}

JmTable *jm_metrics_table(const json_t *run, size_t most) {
    static const JmColumn COLUMNS[] = {{"metric", JM_ALIGN_LEFT, .shrinks = TRUE},
                                       {"item", JM_ALIGN_LEFT, .shrinks = TRUE},
                                       {"value", JM_ALIGN_RIGHT},
                                       {""}};
    JmTable *table = jm_table_new(COLUMNS, G_N_ELEMENTS(COLUMNS));
    const json_t *metrics = json_object_get(run, "metrics");
    for (size_t i = 0; i < MIN(json_array_size(metrics), most); i++) {
        const json_t *metric = json_array_get(metrics, i);
        double count = jm_json_get_number(metric, "count", 1);
        jm_table_add(table, JM_TONE_PLAIN, jm_json_get_text(metric, "name", ""));
        jm_table_add(table, JM_TONE_PLAIN, jm_json_get_text(metric, "item", ""));
        jm_table_take(table, JM_TONE_PLAIN,
                      g_strdup_printf("%g", jm_json_get_number(metric, "value", NAN)));
        jm_table_take(table, JM_TONE_QUIET,
                      count > 1 ? g_strdup_printf("last of %.0f", count) : NULL);
    }
    return table;
}

JmTable *jm_nodes_table(const json_t *run, size_t most) {
    static const JmColumn COLUMNS[] = {{"node", JM_ALIGN_LEFT, .shrinks = TRUE},
                                       {"ranks", JM_ALIGN_RIGHT},
                                       {"time", JM_ALIGN_RIGHT},
                                       {"energy", JM_ALIGN_RIGHT},
                                       {"above idle", JM_ALIGN_RIGHT},
                                       {""}};
    JmTable *table = jm_table_new(COLUMNS, G_N_ELEMENTS(COLUMNS));
    const json_t *nodes = json_object_get(run, "nodes");
    for (size_t i = 0; i < MIN(json_array_size(nodes), most); i++) {
        const json_t *node = json_array_get(nodes, i);
        const char *status = jm_json_get_text(node, "status", "");
        jm_table_add(table, JM_TONE_PLAIN, jm_json_get_text(node, "name", ""));
        jm_table_take(table, JM_TONE_PLAIN,
                      g_strdup_printf("%zu", json_array_size(json_object_get(node, "ranks"))));
        jm_table_take(table, JM_TONE_PLAIN,
                      jm_duration_text(jm_json_get_number(node, "duration_s", 0)));
        jm_table_take(table, JM_TONE_PLAIN, jm_figure_text(jm_figure_get(node, "energy")));
        add_figure(table, node, "above_idle", "J");
        jm_table_add(table, JM_TONE_WARNING, g_str_equal(status, "complete") ? NULL : status);
    }
    return table;
}
