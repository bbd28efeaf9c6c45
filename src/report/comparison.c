#include "report/comparison.h"

#include "figure/digits.h"
#include "figure/note.h"

#include <math.h>

char *jm_ratio_text(JmFigure ratio, gboolean with_interval) {
    if (!jm_figure_is_missing(ratio) && !isfinite(ratio.high - ratio.low))
        return g_strdup_printf("%.2f (unbounded)", ratio.value);
    if (jm_figure_is_missing(ratio) || fabs(ratio.value) < 0.01)
        return jm_figure_text(ratio);
    double width = ratio.high - ratio.low;
    gboolean is_bare = width < 5e-4, is_narrow = !is_bare && width < 0.04;
    int decimals = fabs(ratio.value) >= 10 || width > 2 ? 1 : is_narrow ? 3 : 2;
    if (ratio.unrepeatable)
        return g_strdup_printf("%.*f to %.*f", decimals, ratio.low, decimals, ratio.high);
    if (!with_interval || is_bare)
        return g_strdup_printf("%.*f", decimals, ratio.value);
    return g_strdup_printf("%.*f (%.*f to %.*f)", decimals, ratio.value, decimals, ratio.low,
                           decimals, ratio.high);
}

/* Two runs of one script have one name, and then their ids tell them apart. */
static char *side_name(const json_t *comparison, const char *key) {
    const json_t *a = json_object_get(comparison, "a"), *b = json_object_get(comparison, "b");
    const json_t *side = json_object_get(comparison, key);
    const char *name = jm_json_get_text(side, "name", "");
    if (!json_equal(json_object_get(a, "name"), json_object_get(b, "name")) || json_equal(a, b))
        return g_strdup(name);
    return g_strdup_printf("%s (%s)", name, jm_json_get_text(side, "run", "?"));
}

static void append_accounting(GString *text, const json_t *accounting) {
    g_autofree char *ratio = jm_ratio_text(jm_figure_get(accounting, "ratio"), TRUE);
    g_autofree char *difference = jm_figure_text(jm_figure_get(accounting, "difference"));
    if (!jm_figure_is_missing(jm_figure_get(accounting, "ratio")))
        g_string_append_printf(text, "ratio %s, ", ratio);
    g_string_append_printf(text, "difference %s.", difference);
}

static const char *region_of(const json_t *comparison, const char *key) {
    return jm_json_get_text(json_object_get(comparison, key), "region", NULL);
}

static char *measure_of(const json_t *comparison) {
    const char *unit = jm_json_get_text(comparison, "unit", NULL);
    const char *a = region_of(comparison, "a"), *b = region_of(comparison, "b");
    GString *text = g_string_new("energy");
    if (unit)
        g_string_append_printf(text, " per %s", unit);
    if (a && g_strcmp0(a, b) == 0)
        g_string_append_printf(text, " in '%s'", a);
    else if (a && b)
        g_string_append_printf(text, " (in '%s', against '%s')", b, a);
    else if (b)
        g_string_append_printf(text, " (in '%s', against a whole run)", b);
    else if (a)
        g_string_append_printf(text, " (in a whole run, against '%s')", a);
    return g_string_free(text, FALSE);
}

char *jm_comparisons_measures(const json_t *comparisons) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(comparisons); i++) {
        g_autofree char *text = measure_of(json_array_get(comparisons, i));
        if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
            g_ptr_array_add(texts, g_steal_pointer(&text));
    }
    g_ptr_array_add(texts, NULL);
    return g_strjoinv(", or the ", (char **)texts->pdata);
}

char *jm_comparison_headline(const json_t *comparison) {
    g_autofree char *a = side_name(comparison, "a"), *b = side_name(comparison, "b");
    const char *verdict = jm_json_get_text(comparison, "verdict", "");
    g_autofree char *energy = measure_of(comparison);
    gboolean is_directional = json_is_true(json_object_get(comparison, "directional"));
    g_autofree char *caveat = g_strconcat(is_directional ? " (directional)" : "",
                                          jm_note_text(comparison, "single-run")
                                              ? ", in a single run, which another may reverse"
                                              : "",
                                          NULL);
    if (g_str_has_prefix(verdict, "no"))
        return g_strdup_printf("No difference shown in %s between '%s' and '%s'%s.", energy, b, a,
                               caveat);
    return g_strdup_printf("'%s' used %s %s than '%s'%s.", b, verdict, energy, a, caveat);
}

static void append_factors(GString *text, const json_t *comparison) {
    JmFigure power = jm_figure_get(comparison, "power_factor"),
             time = jm_figure_get(comparison, "time_factor");
    if (jm_figure_is_missing(power) || jm_figure_is_missing(time) || isinf(power.high + time.high))
        return;
    g_autofree char *of_power = jm_ratio_text(power, FALSE), *of_time = jm_ratio_text(time, FALSE);
    g_string_append_printf(text, " That is %s times the power for %s times as long.", of_power,
                           of_time);
}

/* What the regions leave out, such as a training, may turn the verdict for a whole run. */
static void append_wholes(GString *text, const json_t *comparison) {
    const json_t *a = json_object_get(comparison, "a"), *b = json_object_get(comparison, "b");
    if (!json_object_get(a, "whole") && !json_object_get(b, "whole"))
        return;
    g_autofree char *of_a = jm_figure_text(jm_figure_get(a, "whole"));
    g_autofree char *of_b = jm_figure_text(jm_figure_get(b, "whole"));
    g_string_append_printf(text, " The whole runs used %s against %s.", of_b, of_a);
}

static char *details(const json_t *comparison) {
    GString *text = g_string_new("In total: ");
    append_accounting(text, json_object_get(comparison, "total"));
    append_factors(text, comparison);

    const json_t *above = json_object_get(comparison, "above_idle");
    const json_t *holds = json_object_get(comparison, "holds_above_idle");
    if (json_is_true(holds))
        g_string_append(text, " The verdict holds above idle: ");
    else if (json_is_false(holds))
        g_string_append_printf(text, " The verdict does not hold above idle, where it is \"%s\": ",
                               jm_json_get_text(above, "verdict", ""));
    else
        g_string_append_printf(
            text, " Above idle they do not compare: %s.",
            jm_json_get_text(json_object_get(above, "difference"), "reason", "?"));
    if (json_is_boolean(holds))
        append_accounting(text, above);
    append_wholes(text, comparison);
    return g_string_free(text, FALSE);
}

/* The texts of all the comparisons' notes, each once. They point into the result. */
static GPtrArray *notes_of(const json_t *comparisons) {
    GPtrArray *texts = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(comparisons); i++) {
        const json_t *notes = json_object_get(json_array_get(comparisons, i), "notes");
        for (size_t j = 0; j < json_array_size(notes); j++) {
            const char *text = jm_json_get_text(json_array_get(notes, j), "text", "");
            if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
                g_ptr_array_add(texts, (char *)text);
        }
    }
    return texts;
}

void jm_comparisons_append_text(GString *out, const json_t *result, JmTextStyle style) {
    const json_t *comparisons = json_object_get(result, "comparisons");
    JmTextStyle inset = style;
    inset.indent += 2;
    for (size_t i = 0; i < json_array_size(comparisons); i++) {
        g_autofree char *first = jm_comparison_headline(json_array_get(comparisons, i));
        g_autofree char *rest = details(json_array_get(comparisons, i));
        jm_paragraph_append_text(out, first, JM_TONE_STRONG, style);
        jm_paragraph_append_text(out, rest, JM_TONE_PLAIN, inset);
    }
    g_autoptr(GPtrArray) notes = notes_of(comparisons);
    g_string_append(out, notes->len > 0 ? "\n" : "");
    for (guint i = 0; i < notes->len; i++)
        jm_paragraph_append_text(out, notes->pdata[i], JM_TONE_WARNING, style);
}

static void add_ratio(JmTable *table, const json_t *object, const char *key) {
    JmFigure ratio = jm_figure_get(object, key);
    jm_table_take_figure(table, JM_TONE_PLAIN, jm_ratio_text(ratio, TRUE), ratio);
}

static void add_row(JmTable *table, const json_t *comparison, gboolean is_total) {
    const json_t *accounting = json_object_get(comparison, is_total ? "total" : "above_idle");
    if (!jm_json_get_text(accounting, "verdict", NULL))
        return;
    jm_table_take(table, JM_TONE_PLAIN, side_name(comparison, "a"));
    jm_table_take(table, JM_TONE_PLAIN, side_name(comparison, "b"));
    jm_table_add(table, JM_TONE_PLAIN, is_total ? "total" : "above idle");
    jm_table_add_figure(table, JM_TONE_PLAIN, jm_figure_get(accounting, "a"));
    jm_table_add_figure(table, JM_TONE_PLAIN, jm_figure_get(accounting, "b"));
    add_ratio(table, accounting, "ratio");
    jm_table_add_figure(table, JM_TONE_PLAIN, jm_figure_get(accounting, "difference"));
    for (const char **key = (const char *[]){"power_factor", "time_factor", NULL}; *key; key++) {
        if (is_total)
            add_ratio(table, comparison, *key);
        else
            jm_table_add(table, JM_TONE_PLAIN, NULL);
    }
    gboolean directional = json_is_true(json_object_get(comparison, "directional"));
    jm_table_take(table, JM_TONE_STRONG,
                  g_strconcat(jm_json_get_text(accounting, "verdict", ""),
                              directional ? " (directional)" : "", NULL));
}

JmTable *jm_comparisons_table(const json_t *result) {
    const JmAlign right = JM_ALIGN_RIGHT;
    const JmColumn columns[] = {{"A"},
                                {"B"},
                                {"accounting"},
                                {"energy of A", right},
                                {"energy of B", right},
                                {"B / A", right},
                                {"B - A", right},
                                {"power factor", right},
                                {"time factor", right},
                                {"B uses"}};
    JmTable *table = jm_table_new(columns, G_N_ELEMENTS(columns));
    const json_t *comparisons = json_object_get(result, "comparisons");
    for (size_t i = 0; i < json_array_size(comparisons); i++) {
        add_row(table, json_array_get(comparisons, i), TRUE);
        add_row(table, json_array_get(comparisons, i), FALSE);
    }
    g_autoptr(GPtrArray) notes = notes_of(comparisons);
    g_autofree char *measures = jm_comparisons_measures(comparisons);
    g_autofree char *lead = g_strdup_printf("Compared is the %s. Intervals are at 95%%.", measures);
    g_ptr_array_insert(notes, 0, lead);
    g_ptr_array_add(notes, NULL);
    table->caption = g_strjoinv(" ", (char **)notes->pdata);
    return table;
}
