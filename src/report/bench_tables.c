#include "report/bench_tables.h"

#include "figure/digits.h"
#include "figure/scatter.h"
#include "run/units.h"

#include <math.h>

static const JmColumn COLUMNS[] = {{"name", JM_ALIGN_LEFT, .shrinks = TRUE},
                                   {"runs", JM_ALIGN_RIGHT},
                                   {"energy", JM_ALIGN_RIGHT},
                                   {"95%", JM_ALIGN_RIGHT},
                                   {"above idle", JM_ALIGN_RIGHT},
                                   {"per unit", JM_ALIGN_RIGHT},
                                   {"95%/unit", JM_ALIGN_RIGHT},
                                   {"above idle/unit", JM_ALIGN_RIGHT},
                                   {"CPU estimate", JM_ALIGN_RIGHT},
                                   {"time", JM_ALIGN_RIGHT},
                                   {"power", JM_ALIGN_RIGHT}};

static void add_figure(JmTable *table, JmTone tone, const json_t *object, const char *key) {
    jm_table_add_if_known(table, tone, jm_figure_get(object, key), NULL);
}

static void add_time(JmTable *table, JmTone tone, const json_t *object) {
    JmFigure time = jm_figure_get(object, "time");
    gboolean is_short = time.value < 1e-3;
    JmFigure shown = time.value >= 1
                         ? time
                         : jm_figure_scale(time, is_short ? 1e6 : 1e3, is_short ? "µs" : "ms");
    g_autofree char *text = jm_figure_text(shown);
    jm_table_add_if_known(table, tone, time, text);
}

static char *margin_text(JmFigure energy) {
    double percent = 100 * jm_figure_precision(energy);
    if (energy.unrepeatable)
        return g_strdup("range");
    if (!isfinite(percent))
        return NULL;
    return g_strdup_printf("±%.*f%%", percent < 0.095 ? 2 : percent < 9.95, fmax(percent, 0.01));
}

static void add_margin(JmTable *table, JmTone tone, const json_t *object, const char *key) {
    JmFigure energy = jm_figure_get(object, key);
    jm_table_take(table, energy.unrepeatable ? JM_TONE_WARNING : tone, margin_text(energy));
}

static void add_row(JmTable *table, const json_t *result, gboolean is_cold) {
    JmTone tone = is_cold ? JM_TONE_QUIET : JM_TONE_PLAIN;
    JmFigure energy = jm_figure_get(result, "energy");
    const json_t *estimate = json_object_get(result, "estimate");
    jm_table_add(table, tone, is_cold ? "  cold run" : jm_json_get_text(result, "name", ""));
    jm_table_take(table, tone, g_strdup_printf("%.0f", jm_json_get_number(result, "runs", 1)));
    jm_table_add_figure(table, is_cold ? tone : JM_TONE_STRONG, energy);
    add_margin(table, tone, result, "energy");
    add_figure(table, tone, result, "above_idle");
    add_figure(table, tone, result, "per_unit");
    add_margin(table, tone, jm_units_source(result) ? result : NULL, "per_unit");
    add_figure(table, tone, result, "above_idle_per_unit");
    add_figure(table, tone, energy.work_unmeasured ? estimate : NULL, "energy");
    add_time(table, tone, result);
    add_figure(table, tone, result, "mean_power");
}

static void append_idle(GString *text, const char *lead, const json_t *idle) {
    if (jm_figure_is_missing(jm_figure_from_json(idle)))
        return;
    g_autofree char *watts = jm_figure_text(jm_figure_from_json(idle));
    g_string_append_printf(text, " %s: %s %s.", lead, watts, jm_json_get_text(idle, "state", ""));
}

static void append_sources(GString *text, const json_t *results) {
    size_t from = text->len;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const char *source = jm_units_source(json_array_get(results, i));
        g_autofree char *quoted = g_strconcat("'", source, "'", NULL);
        if (source && !strstr(text->str + from, quoted))
            g_string_append_printf(text, "%s%s",
                                   text->len > from ? " or " : ", those per unit for ", quoted);
    }
}

char *jm_bench_method_text(const json_t *run) {
    const json_t *bench = json_object_get(run, "bench");
    const json_t *estimate = json_object_get(run, "estimate");
    const char *region = jm_json_get_text(bench, "region", NULL);
    GString *text = g_string_new("Figures are for ");
    if (region)
        g_string_append_printf(text, "the region '%s' of ", region);
    append_sources(g_string_append(text, "one run"), json_object_get(run, "results"));
    g_string_append_printf(text, ". Seed %.0f.", jm_json_get_number(bench, "seed", NAN));
    append_idle(text, "Idle", json_object_get(run, "idle"));
    append_idle(text, "Afterwards", json_object_get(bench, "idle_after"));
    JmFigure rating = jm_figure_get(estimate, "rating");
    if (json_is_true(json_object_get(estimate, "counted")) && !jm_figure_is_missing(rating)) {
        g_autofree char *watts = jm_figure_text(rating);
        g_string_append_printf(text,
                               " The CPU is estimated, at %s for each busy thread; the 95%% "
                               "interval leaves that range out.",
                               watts);
    }
    return g_string_free(text, FALSE);
}

static char *caption(const json_t *run) {
    JmFigure energy = jm_figure_get(run, "energy");
    g_autofree char *boundary = jm_boundary_text(energy.boundary);
    g_autofree char *method = jm_bench_method_text(run);
    const char *status = jm_json_get_text(run, "status", "");
    return g_strdup_printf("Energy, %s: %s. %s%s", jm_kind_name(energy.kind), boundary, method,
                           g_str_equal(status, "complete") ? "" : " The bench was cut short.");
}

JmTable *jm_bench_table(const json_t *run, gboolean with_cold) {
    JmTable *table = jm_table_new(COLUMNS, G_N_ELEMENTS(COLUMNS));
    const json_t *results = json_object_get(run, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i), *cold = json_object_get(result, "cold");
        add_row(table, result, FALSE);
        if (with_cold && json_is_object(cold))
            add_row(table, cold, TRUE);
    }
    table->caption = with_cold ? NULL : caption(run);
    return table;
}
