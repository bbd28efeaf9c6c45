#include "report/sentences.h"

#include "bench/result.h"
#include "cost/words.h"
#include "figure/digits.h"
#include "run/stated.h"
#include "run/units.h"

#include <math.h>

static void append_figure(GString *text, JmFigure figure) {
    g_autofree char *digits = jm_figure_text(figure);
    g_string_append(text, digits);
}

/* Appends to a list with commas that starts at `from`, unless the list has the item already. */
static void append_once(GString *text, size_t from, const char *item) {
    if (!strstr(text->str + from, item))
        g_string_append_printf(text, "%s%s", text->len > from ? ", " : "", item);
}

static gboolean is_counted(const json_t *object) {
    return json_is_true(json_object_get(object, "counted"));
}

static void append_provenance(GString *text, const json_t *run, JmFigure energy) {
    g_autofree char *boundary = jm_boundary_text(energy.boundary);
    g_string_append_printf(text, "%s: %s (", jm_kind_name(energy.kind),
                           *boundary ? boundary : "boundary not stated");
    const json_t *sensors = json_object_get(run, "sensors");
    gboolean adds_estimate = is_counted(json_object_get(run, "estimate"));
    const char *device = NULL;
    int counted = 0;
    for (size_t i = 0; i < json_array_size(sensors); i++)
        if (is_counted(json_array_get(sensors, i)) && ++counted == 1)
            device = jm_json_get_text(json_array_get(sensors, i), "name", "");
    if (jm_run_is_stated(run))
        g_string_append_printf(text, "%s)", energy.source ? energy.source : "imported");
    else if (counted == 0)
        g_string_append(text, "no sensor)");
    else if (counted == 1)
        g_string_append_printf(text, "%s, %s)", device,
                               !adds_estimate && energy.source ? energy.source
                                                               : "plus the CPU estimate");
    else
        g_string_append_printf(text, "%d sensors%s)", counted,
                               adds_estimate ? ", plus the CPU estimate" : "");
}

static void append_status(GString *text, const json_t *run) {
    const char *status = jm_json_get_text(run, "status", "");
    const char *signal = jm_json_get_text(run, "signal", NULL);
    double exit_status = jm_json_get_number(run, "exit_status", 0);
    if (g_str_equal(status, "complete"))
        return;
    g_string_append(text, status);
    if (signal)
        g_string_append_printf(text, " (%s)", signal);
    else if (exit_status > 0)
        g_string_append_printf(text, " (exit status %.0f)", exit_status);
    g_string_append(text, "  ");
}

char *jm_sentence_heading(const json_t *run) {
    JmFigure energy = jm_figure_get(run, "energy");
    double duration_s = jm_json_get_number(run, "duration_s", NAN);
    g_autofree char *duration =
        isnan(duration_s) ? g_strdup("time not stated") : jm_duration_text(duration_s);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s  %s  ",
                    jm_json_get_text(run, "name", jm_json_get_text(run, "id", "")), duration);
    append_status(text, run);
    if (jm_figure_is_missing(energy))
        g_string_append_printf(text, "not measured: %s", energy.reason);
    else
        append_provenance(text, run, energy);
    return g_string_free(text, FALSE);
}

static void append_idle(GString *text, const json_t *run) {
    JmFigure idle = jm_figure_get(run, "idle"), share = jm_figure_get(run, "idle_share");
    JmFigure loaded = jm_figure_get(run, "idle_loaded");
    if (jm_figure_is_missing(idle))
        return;
    append_figure(g_string_append(text, " Idle "), idle);
    g_string_append_printf(text, " %s",
                           jm_json_get_text(json_object_get(run, "idle"), "state", ""));
    if (share.value <= 1.005)
        g_string_append_printf(text, " (%.0f%% of the total)", 100 * share.value);
    if (!jm_figure_is_missing(loaded)) {
        append_figure(g_string_append(text, ", "), loaded);
        g_string_append(text, " loaded");
    }
    g_string_append_c(text, '.');
}

char *jm_sentence_power(const json_t *run) {
    JmFigure energy = jm_figure_get(run, "energy");
    if (jm_figure_is_missing(energy))
        return NULL;
    GString *text = g_string_new("Mean ");
    append_figure(text, jm_figure_get(run, "mean_power"));
    append_figure(g_string_append(text, "; "), jm_figure_scale(energy, 1 / JM_J_PER_WH, "Wh"));
    g_string_append(text, " in all");
    JmFigure per_unit = jm_figure_get(run, "per_unit");
    if (!jm_figure_is_missing(per_unit)) {
        append_figure(g_string_append(text, ", "),
                      jm_figure_scale(per_unit, 1000 / JM_J_PER_WH, "Wh"));
        g_string_append_printf(text, " per 1,000 %s",
                               jm_words_units(1000, jm_json_get_text(run, "unit", "unit")));
        if (jm_units_source(run))
            g_string_append_printf(text, " in '%s'", jm_units_source(run));
    }
    append_idle(g_string_append_c(text, '.'), run);
    return g_string_free(text, FALSE);
}

char *jm_sentence_share(const json_t *run, gboolean always) {
    const json_t *share = json_object_get(run, "share");
    JmFigure own = jm_figure_get(share, "energy"), idle = jm_figure_get(share, "idle");
    JmFigure rest = jm_figure_get(share, "rest");
    gboolean is_notable = rest.value > 0.02 * jm_figure_get(run, "energy").value;
    if (jm_figure_is_missing(own) || !(is_notable || always))
        return NULL;
    GString *text = g_string_new("This job's share, estimated: ");
    append_figure(text, own);
    g_string_append_printf(
        text, " (method: %s). Not attributed to it: ", jm_json_get_text(share, "method", ""));
    append_figure(text, rest);
    if (jm_figure_is_missing(idle))
        g_string_append_printf(text, ". Idle is not known: %s", idle.reason);
    else
        append_figure(g_string_append(text, ". Idle: "), idle);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

char *jm_sentence_uncertainty(const json_t *run) {
    JmFigure energy = jm_figure_get(run, "energy");
    if (energy.kind != JM_KIND_MEASURED)
        return NULL;
    GString *text = g_string_new(
        jm_run_is_bench(run) ? ""
                             : "One run, so repeatability is unknown: see `joulemark bench`. ");
    if (energy.uncertainty.bias > 0)
        g_string_append_printf(text, "Sensor bias, about %.2g%%, comes on top of any interval.",
                               100 * energy.uncertainty.bias / energy.value);
    else
        g_string_append(text, "The sensor's bias is not known.");
    return g_string_free(text, FALSE);
}

char *jm_sentence_estimate(const json_t *run) {
    const json_t *estimate = json_object_get(run, "estimate");
    JmFigure energy = jm_figure_get(estimate, "energy"), time = jm_figure_get(estimate, "cpu_time");
    JmFigure rating = jm_figure_get(estimate, "rating");
    if (!is_counted(estimate) || jm_figure_is_missing(energy) || !time.source || !rating.source)
        return NULL;
    g_autofree char *busy = jm_duration_text(time.value);
    GString *text = g_string_new("CPU estimate: ");
    append_figure(text, energy);
    g_string_append_printf(text, ", from %s%s of %s at ",
                           time.kind == JM_KIND_MEASURED ? "" : "about ", busy, time.source);
    append_figure(text, rating);
    g_string_append_printf(text, " a thread. Rating: %s.", rating.source);
    return g_string_free(text, FALSE);
}

static JmBoundary boundary_seen(const json_t *run) {
    const json_t *sensors = json_object_get(run, "sensors");
    JmBoundary seen = 0;
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        JmFigure energy = jm_figure_get(json_array_get(sensors, i), "energy");
        seen |= jm_figure_is_missing(energy) ? 0 : energy.boundary;
    }
    return jm_boundary_reach(seen);
}

static void append_unmeasured_cpu(GString *text, const json_t *run) {
    const json_t *estimate = json_object_get(run, "estimate");
    JmFigure energy = jm_figure_get(estimate, "energy");
    gboolean unwanted =
        json_is_true(json_object_get(json_object_get(run, "accounting"), "measured_only"));
    g_string_append(text, "CPU");
    if (jm_figure_is_missing(energy) || is_counted(estimate) || unwanted || jm_run_is_bench(run))
        return;
    append_figure(g_string_append(text, " (estimated "), energy);
    g_string_append_c(text, ')');
}

char *jm_sentence_unmeasured(const json_t *run) {
    JmBoundary seen = boundary_seen(run);
    JmFigure energy = jm_figure_get(run, "energy");
    gboolean is_unstated = !energy.boundary && !jm_figure_is_missing(energy);
    if (seen & JM_BOUNDARY_WALL || is_unstated || jm_run_is_stated(run))
        return NULL;
    GString *text = g_string_new("Not measured: ");
    size_t list = text->len;
    if (!(seen & JM_BOUNDARY_CPU_PACKAGE))
        append_unmeasured_cpu(text, run);
    const json_t *spots = json_object_get(run, "blind_spots");
    for (size_t i = 0; i < json_array_size(spots) && !(seen & JM_BOUNDARY_SYSTEM); i++) {
        const json_t *spot = json_array_get(spots, i);
        if (g_str_equal(jm_json_get_text(spot, "boundary", ""), "gpu-board") &&
            !json_is_true(json_object_get(spot, "left_out")))
            append_once(text, list, jm_json_get_text(spot, "name", "GPU"));
    }
    if (!(seen & JM_BOUNDARY_DRAM))
        append_once(text, list, "memory");
    if (!(seen & JM_BOUNDARY_SYSTEM))
        append_once(text, list, "fans");
    append_once(text, list, "supply losses");
    g_string_append(text, ". See `joulemark sensors`.");
    return g_string_free(text, FALSE);
}

char *jm_sentence_parent(const json_t *run) {
    const char *parent = jm_json_get_text(run, "parent", NULL);
    if (!parent)
        return NULL;
    return g_strdup_printf("This ran inside run %s, which counts the same energy.", parent);
}

char *jm_sentence_origin(const json_t *run) {
    const json_t *provenance = json_object_get(run, "provenance");
    const char *file = jm_json_get_text(json_object_get(provenance, "import"), "file", NULL);
    JmFigure accuracy = jm_figure_get(run, "accuracy");
    if (!file)
        return NULL;
    GString *text = g_string_new(NULL);
    if (!jm_figure_is_missing(accuracy))
        g_string_printf(text, "Accuracy %.3g%%. ", 100 * accuracy.value);
    g_string_append_printf(text, "Imported from %s. Machine: %s.", file,
                           jm_json_get_text(provenance, "host", "not stated"));
    return g_string_free(text, FALSE);
}
