#include "report/view.h"

#include "figure/digits.h"
#include "report/summary.h"

#include <joulemark.h>
#include <math.h>

G_STATIC_ASSERT((int)JM_LIVE_ESTIMATED == JM_KIND_ESTIMATED &&
                (int)JM_LIVE_MISSING == JM_KIND_MISSING);

/* A figure that is printed alone has no heading or note to qualify it. */
static char *text_alone(const json_t *object) {
    JmFigure figure = jm_figure_from_json(object);
    const char *remarks[] = {jm_figure_is_missing(figure)      ? figure.reason
                             : figure.kind != JM_KIND_MEASURED ? jm_kind_name(figure.kind)
                                                               : NULL,
                             jm_json_get_text(object, "state", NULL),
                             figure.work_unmeasured ? "the work ran on a part that no sensor saw"
                                                    : NULL};
    g_autofree char *digits = jm_figure_text(figure);
    GString *text = g_string_new(digits);
    for (size_t i = 0; i < G_N_ELEMENTS(remarks); i++)
        if (remarks[i])
            g_string_append_printf(text, " (%s)", remarks[i]);
    return g_string_free(text, FALSE);
}

static void add_texts(json_t *value) {
    const char *key;
    size_t index;
    json_t *member;
    if (json_object_get(value, "uncertainty")) {
        g_autofree char *text = text_alone(value);
        json_object_set_new(value, "text", jm_json_text(text));
        return;
    }
    json_object_foreach(value, key, member) add_texts(member);
    json_array_foreach(value, index, member) add_texts(member);
}

static void fill(JmLiveFigure *out, const json_t *result, const char *key) {
    JmFigure figure = jm_figure_get(result, key);
    out->value = figure.value;
    out->low = figure.low;
    out->high = figure.high;
    out->kind = (JmLiveKind)figure.kind;
    out->work_unmeasured = figure.work_unmeasured;
    g_autofree char *text = text_alone(json_object_get(result, key));
    const char *end;
    g_utf8_validate_len(text, MIN(strlen(text), sizeof out->text - 1), &end);
    memcpy(out->text, text, (size_t)(end - text));
}

static char *as_struct(const json_t *result) {
    g_autofree JmLiveResult *out = g_new0(JmLiveResult, 1);
    fill(&out->energy, result, "energy");
    fill(&out->above_idle, result, "above_idle");
    fill(&out->per_unit, result, "per_unit");
    fill(&out->mean_power, result, "mean_power");
    fill(&out->idle, result, "idle");
    fill(&out->idle_loaded, result, "idle_loaded");
    out->duration_s = jm_json_get_number(result, "duration_s", NAN);
    out->count = jm_json_get_number(result, "count", NAN);
    out->units = jm_json_get_number(result, "units", NAN);
    const char *of_run = jm_json_get_text(json_object_get(result, "idle"), "state", "");
    out->above_loaded_idle = g_str_equal(jm_json_get_text(result, "baseline", of_run), "loaded");
    GString *digits = g_string_new(NULL);
    for (size_t i = 0; i < sizeof *out; i++)
        g_string_append_printf(digits, "%02x", ((const guint8 *)out)[i]);
    return g_string_free(digits, FALSE);
}

char *jm_view(json_t *result, const char *format) {
    json_object_set_new(json_object_get(result, "idle_loaded"), "state", json_string("loaded"));
    if (g_str_equal(format, "json")) {
        add_texts(result);
        return jm_json_line(result);
    }
    if (g_str_equal(format, "struct"))
        return as_struct(result);
    if (g_str_equal(format, "text"))
        return g_strdelimit(jm_summary_text(result, (JmTextStyle){0}), "\n", '\r');
    if (g_str_equal(format, "html"))
        return g_strdelimit(jm_summary_html(result), "\n", '\r');
    return NULL;
}
