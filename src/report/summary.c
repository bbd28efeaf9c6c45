#include "report/summary.h"

#include "bench/result.h"
#include "report/bench_tables.h"
#include "report/comparison.h"
#include "report/llm_tables.h"
#include "report/run_tables.h"
#include "report/sentences.h"

enum { MOST_ROWS = 12, MOST_NOTES = 12, INDENT = 2, PROSE_WIDTH = 100 };

typedef struct {
    const json_t *run;
    GString *out;
    JmTextStyle style;
    gboolean full, html;
} Page;

static void write_paragraph(Page *page, JmTone tone, int indent, const char *text) {
    if (page->html) {
        jm_paragraph_append_html(page->out, text, tone);
        return;
    }
    JmTextStyle style = page->style;
    style.indent = indent;
    /* A log keeps each paragraph on one line, where it can be searched. */
    style.width = MIN(style.width, PROSE_WIDTH);
    jm_paragraph_append_text(page->out, text, tone, style);
}

/* Takes the text, which may be NULL. */
static void write_sentence(Page *page, JmTone tone, char *text) {
    if (text)
        write_paragraph(page, tone, INDENT, text);
    g_free(text);
}

static void write_rest(Page *page, size_t count, size_t most, const char *what) {
    if (page->full || count <= most)
        return;
    g_autofree char *text =
        g_strdup_printf("and %zu %s: see `joulemark show --all`", count - most, what);
    write_paragraph(page, JM_TONE_QUIET, INDENT, text);
}

static void write_table(Page *page, JmTable *table) {
    if (page->html)
        jm_table_append_html(page->out, table);
    else
        jm_table_append_text(g_string_append_c(page->out, '\n'), table, page->style);
    jm_table_free(table);
}

static void write_tables(Page *page) {
    size_t most = page->full ? G_MAXSIZE : MOST_ROWS;
    size_t metrics = json_array_size(json_object_get(page->run, "metrics"));
    const json_t *sensors = json_object_get(page->run, "sensors");
    write_table(page, jm_regions_table(page->run, most));
    write_rest(page, json_array_size(json_object_get(page->run, "regions")), most,
               "smaller regions");
    size_t nodes = json_array_size(json_object_get(page->run, "nodes"));
    if (nodes > 0)
        write_table(page, jm_nodes_table(page->run, most));
    write_rest(page, nodes, most, "more nodes, and each one's sensors");
    size_t in_heading = json_is_true(json_object_get(json_array_get(sensors, 0), "counted"));
    if (nodes <= most && json_array_size(sensors) > in_heading)
        write_table(page, jm_sensors_table(page->run));
    if (metrics > 0)
        write_table(page, jm_metrics_table(page->run, most));
    write_rest(page, metrics, most, "more metrics");
    g_string_append_c(page->out, '\n');
}

static gboolean leads(const json_t *note) {
    return g_str_equal(jm_json_get_text(note, "code", ""), "work-unmeasured") ||
           json_is_true(json_object_get(note, "leads"));
}

static void write_note(Page *page, const json_t *note) {
    const json_t *about = json_object_get(note, "about");
    g_autoptr(GString) text = g_string_new(NULL);
    size_t all = json_array_size(about), named = page->full ? all : MIN(all, MOST_ROWS);
    for (size_t i = 0; i < named; i++) {
        const char *label = json_string_value(json_array_get(about, i));
        g_string_append_printf(text, "%s%s", label ? label : "", i + 1 < all ? ", " : ": ");
    }
    if (named < all)
        g_string_append_printf(text, "and %zu more: ", all - named);
    g_string_append(text, jm_json_get_text(note, "text", ""));
    if (jm_json_get_number(note, "count", 0) > 1)
        g_string_append_printf(text, " (%.0f times)", jm_json_get_number(note, "count", 0));
    write_paragraph(page, JM_TONE_WARNING, leads(note) ? 0 : INDENT, text->str);
}

static void write_notes(Page *page, gboolean leading) {
    const json_t *notes = json_object_get(page->run, "notes");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const json_t *note = json_array_get(notes, i);
        if (leads(note) != leading || (++count > MOST_NOTES && !page->full))
            continue;
        g_string_append(page->out, count == 1 && !leading ? "\n" : "");
        write_note(page, note);
        g_string_append(page->out, leading ? "\n" : "");
    }
    write_rest(page, count, MOST_NOTES, "more notes");
}

static void write_bench(Page *page) {
    g_autofree char *method = jm_bench_method_text(page->run);
    write_table(page, jm_bench_table(page->run, TRUE));
    g_string_append_c(page->out, '\n');
    write_paragraph(page, JM_TONE_PLAIN, INDENT, method);
}

/* Takes the paragraphs. */
static void write_paragraphs(Page *page, GStrv paragraphs) {
    for (char **each = paragraphs; *each; each++)
        write_paragraph(page, JM_TONE_PLAIN, INDENT, *each);
    g_strfreev(paragraphs);
}

static void write_llm(Page *page) {
    write_paragraphs(page, jm_llm_servers_text(page->run));
    write_table(page, jm_llm_table(page->run));
    if (!jm_figure_is_missing(jm_figure_get(page->run, "tokens_per_s")))
        write_table(page, jm_llm_phases_table(page->run));
    g_string_append_c(page->out, '\n');
    write_paragraphs(page, jm_llm_method_text(page->run));
    write_sentence(page, JM_TONE_PLAIN, jm_sentence_estimate(page->run));
}

static void write_comparisons(Page *page) {
    if (!json_object_get(page->run, "comparisons"))
        return;
    if (page->html)
        write_table(page, jm_comparisons_table(page->run));
    else
        jm_comparisons_append_text(g_string_append_c(page->out, '\n'), page->run,
                                   (JmTextStyle){page->style.colour, page->style.width});
}

static char *summary(Page page) {
    page.out = g_string_new(NULL);
    write_notes(&page, TRUE);
    g_autofree char *heading = jm_sentence_heading(page.run);
    write_paragraph(&page, JM_TONE_STRONG, 0, heading);
    if (g_str_equal(jm_json_get_text(page.run, "kind", ""), "llm")) {
        write_llm(&page);
    } else if (jm_run_is_bench(page.run)) {
        write_bench(&page);
    } else {
        write_tables(&page);
        write_sentence(&page, JM_TONE_PLAIN, jm_sentence_power(page.run));
        write_sentence(&page, JM_TONE_PLAIN, jm_sentence_share(page.run, page.full));
        write_sentence(&page, JM_TONE_PLAIN, jm_sentence_estimate(page.run));
    }
    write_sentence(&page, JM_TONE_PLAIN, jm_sentence_unmeasured(page.run));
    write_sentence(&page, JM_TONE_PLAIN, jm_sentence_origin(page.run));
    write_sentence(&page, JM_TONE_PLAIN, jm_sentence_parent(page.run));
    write_sentence(&page, JM_TONE_QUIET, jm_sentence_uncertainty(page.run));
    write_notes(&page, FALSE);
    write_comparisons(&page);
    return g_string_free(page.out, FALSE);
}

char *jm_summary_text(const json_t *run, JmTextStyle terminal) {
    return summary((Page){run, .style = {terminal.colour, terminal.width, INDENT}});
}

char *jm_summary_full_text(const json_t *run, JmTextStyle terminal) {
    return summary((Page){run, .style = {terminal.colour, terminal.width, INDENT}, .full = TRUE});
}

char *jm_summary_html(const json_t *run) {
    return summary((Page){run, .html = TRUE});
}
