/* Every row's energy, and the comparisons. */

#include "report/comparison.h"
#include "report/text.h"
#include "run/units.h"
#include "sections/sections.h"

enum { BARS_AT_EACH_END = 8, MOST_CHARTS = 3 };

static JmFigure charted(const JmRow *row, gboolean above_idle) {
    if (jm_unit_counted(row->result))
        return jm_figure_get(row->result, above_idle ? "above_idle_per_unit" : "per_unit");
    return jm_figure_get(row->result, above_idle ? "above_idle" : "energy");
}

/* Only like figures share an axis. */
static gboolean are_alike(const JmRow *a, const JmRow *b) {
    JmFigure of_a = charted(a, FALSE), of_b = charted(b, FALSE);
    return !jm_figure_is_missing(of_a) && !jm_figure_is_missing(of_b) && of_a.boundary &&
           !jm_figure_mismatch(of_a, of_b);
}

static int least_first(const void *first, const void *second) {
    double a = charted(*(JmRow *const *)first, FALSE).value,
           b = charted(*(JmRow *const *)second, FALSE).value;
    return (a > b) - (a < b);
}

static int longest_first(const void *first, const void *second) {
    return (int)(*(GPtrArray *const *)second)->len - (int)(*(GPtrArray *const *)first)->len;
}

/* Arrays of two or more like rows, each in the order of its energies. */
static GPtrArray *groups_of(const JmDraft *draft) {
    guint count = draft->findings->rows->len;
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autofree gboolean *is_placed = g_new0(gboolean, count);
    for (guint first = 0; first < count; first++) {
        g_autoptr(GPtrArray) rows = g_ptr_array_new();
        for (guint i = first; i < count && (i > first || !is_placed[first]); i++) {
            const JmRow *row = jm_row_at(draft, i);
            if (is_placed[i] || !are_alike(jm_row_at(draft, first), row))
                continue;
            is_placed[i] = TRUE;
            g_ptr_array_add(rows, (JmRow *)row);
        }
        g_ptr_array_sort(rows, least_first);
        if (rows->len > 1)
            g_ptr_array_add(groups, g_steal_pointer(&rows));
    }
    g_ptr_array_sort(groups, longest_first);
    return groups;
}

static const char *say_measure(JmDraft *draft, const JmRow *row) {
    const char *unit = jm_unit_counted(row->result);
    return jm_phrase(draft, "Energy per %s", unit ? unit : "run");
}

void jm_conclude_spread(JmDraft *draft) {
    g_autoptr(GPtrArray) groups = groups_of(draft);
    if (groups->len == 0)
        return;
    const GPtrArray *rows = groups->pdata[0];
    const JmRow *least = rows->pdata[0], *most = rows->pdata[rows->len - 1];
    const char *key = jm_unit_counted(least->result) ? "per_unit" : "energy";
    jm_document_add(draft->document, JM_BLOCK_LEAD,
                    "%s goes from %s for '%s' up to %s for '%s', over %u results at the %s.",
                    say_measure(draft, least), jm_say_joules(draft, least->result, key),
                    least->label, jm_say_joules(draft, most->result, key), most->label, rows->len,
                    jm_keep(draft, jm_boundary_text(charted(least, FALSE).boundary)));
}

static void write_chart(JmDraft *draft, const GPtrArray *rows) {
    const JmRow *first = rows->pdata[0];
    JmChart *chart = jm_chart_new((JmAxis){say_measure(draft, first), "J"}, (JmAxis){0});
    for (guint i = 0; i < rows->len; i++) {
        const JmRow *row = rows->pdata[i];
        if (i < BARS_AT_EACH_END || i + BARS_AT_EACH_END >= rows->len)
            jm_chart_add(chart, (JmLayer){JM_SHAPE_BAR, row->label, .x = charted(row, FALSE),
                                          .part = charted(row, TRUE)});
    }
    const char *cut = rows->len > chart->layers->len
                          ? jm_phrase(draft, ": the %d least and the %d greatest of %u",
                                      BARS_AT_EACH_END, BARS_AT_EACH_END, rows->len)
                          : "";
    jm_document_take_chart(draft->document, chart, "%s at the %s%s. %s", say_measure(draft, first),
                           jm_keep(draft, jm_boundary_text(charted(first, FALSE).boundary)), cut,
                           jm_say_bar_key(draft, chart));
}

static void add_per_unit(JmDraft *draft, JmTable *table, const json_t *result, const char *key) {
    gboolean known = !jm_figure_is_missing(jm_figure_get(result, key));
    jm_table_add(table, JM_TONE_PLAIN, known ? jm_say(draft, result, key) : NULL);
}

static void write_table(JmDraft *draft) {
    const JmAlign right = JM_ALIGN_RIGHT;
    const JmColumn columns[] = {{"Result"},
                                {"Energy", right},
                                {"Above idle", right},
                                {"Per unit", right},
                                {"Per unit above idle", right},
                                {"Per unit of"},
                                {"Basis"}};
    JmTable *table = jm_table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < draft->findings->rows->len; i++) {
        const JmRow *row = jm_row_at(draft, i);
        const char *status = jm_json_get_text(row->entry->run, "status", "complete");
        double runs = jm_json_get_number(row->result, "runs", 1);
        jm_table_add(table, JM_TONE_PLAIN,
                     g_str_equal(status, "complete")
                         ? row->label
                         : jm_phrase(draft, "%s (%s)", row->label, status));
        jm_add_cell(table, row->result, "energy", TRUE);
        jm_add_cell(table, row->result, "above_idle", FALSE);
        add_per_unit(draft, table, row->result, "per_unit");
        add_per_unit(draft, table, row->result, "above_idle_per_unit");
        jm_table_take(table, JM_TONE_PLAIN,
                      jm_units_source(row->result) ? jm_name_shortened(jm_units_source(row->result))
                                                   : NULL);
        jm_table_add(table, JM_TONE_QUIET,
                     jm_phrase(draft, "%s; %s on %s",
                               jm_say_basis(draft, jm_figure_get(row->result, "energy")),
                               jm_say_count(draft, runs, "run"), jm_say_machine(row->entry->run)));
    }
    jm_document_take_table(draft->document, table,
                           "The energy of one execution, with its loading and any training; per "
                           "unit, that of the region that counts the units. The total suits a "
                           "machine that is switched on for this job; "
                           "above idle suits one that is on anyway.");
}

static void write_comparisons(JmDraft *draft) {
    const JmAlign right = JM_ALIGN_RIGHT;
    const JmColumn columns[] = {{"Result"},         {"Against"},
                                {"Ratio", right},   {"Difference", right},
                                {"In total, uses"}, {"Above idle, uses"}};
    JmTable *table = jm_table_new(columns, G_N_ELEMENTS(columns));
    const json_t *comparisons = draft->findings->comparisons;
    for (size_t i = 0; i < json_array_size(comparisons); i++) {
        const json_t *comparison = json_array_get(comparisons, i);
        const json_t *total = json_object_get(comparison, "total");
        gboolean directional = json_is_true(json_object_get(comparison, "directional"));
        for (const char **side = (const char *[]){"b", "a", NULL}; *side; side++)
            jm_table_add(table, JM_TONE_PLAIN,
                         jm_json_get_text(json_object_get(comparison, *side), "name", ""));
        jm_table_take(table, JM_TONE_PLAIN, jm_ratio_text(jm_figure_get(total, "ratio"), TRUE));
        jm_table_add(table, JM_TONE_PLAIN, jm_say(draft, total, "difference"));
        jm_table_add(table, JM_TONE_STRONG,
                     jm_phrase(draft, "%s%s", jm_json_get_text(total, "verdict", ""),
                               directional ? " (directional)" : ""));
        jm_table_add(table, JM_TONE_PLAIN,
                     jm_json_get_text(json_object_get(comparison, "above_idle"), "verdict", NULL));
    }
    jm_document_take_table(draft->document, table, "Comparisons of the %s, with 95%% intervals.",
                           jm_keep(draft, jm_comparisons_measures(comparisons)));
}

void jm_write_results(JmDraft *draft) {
    if (draft->findings->rows->len > 0)
        jm_document_add(draft->document, JM_BLOCK_HEADING, "Energy");
    g_autoptr(GPtrArray) groups = groups_of(draft);
    for (guint i = 0; i < MIN(groups->len, MOST_CHARTS); i++)
        write_chart(draft, groups->pdata[i]);
    write_table(draft);
    write_comparisons(draft);
}
