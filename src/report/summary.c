#include "report/summary.h"

#include "bench/result.h"
#include "cost/words.h"
#include "figure/digits.h"
#include "report/bench_tables.h"
#include "report/comparison.h"
#include "report/llm_tables.h"
#include "report/run_tables.h"
#include "run/stated.h"
#include "run/units.h"

#include <math.h>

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

static void write_rest(Page *page, size_t count, size_t most, const char *what) {
    if (page->full || count <= most)
        return;
    g_autofree char *text =
        g_strdup_printf("and %zu %s: see `joulemark show --all`", count - most, what);
    write_paragraph(page, JM_TONE_QUIET, INDENT, text);
}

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

static void write_heading(Page *page) {
    const json_t *run = page->run;
    JmFigure energy = jm_figure_get(run, "energy");
    double duration_s = jm_json_get_number(run, "duration_s", NAN);
    g_autofree char *duration =
        isnan(duration_s) ? g_strdup("time not stated") : jm_duration_text(duration_s);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s  %s  ",
                    jm_json_get_text(run, "name", jm_json_get_text(run, "id", "")), duration);
    append_status(text, run);
    if (jm_figure_is_missing(energy))
        g_string_append_printf(text, "not measured: %s", energy.reason);
    else
        append_provenance(text, run, energy);
    write_paragraph(page, JM_TONE_STRONG, 0, text->str);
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
    if (nodes <= most &&
        json_array_size(sensors) > (is_counted(json_array_get(sensors, 0)) ? 1 : 0))
        write_table(page, jm_sensors_table(page->run));
    if (metrics > 0)
        write_table(page, jm_metrics_table(page->run, most));
    write_rest(page, metrics, most, "more metrics");
    g_string_append_c(page->out, '\n');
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

static void write_power(Page *page) {
    JmFigure energy = jm_figure_get(page->run, "energy");
    if (jm_figure_is_missing(energy))
        return;
    g_autoptr(GString) text = g_string_new("Mean ");
    append_figure(text, jm_figure_get(page->run, "mean_power"));
    append_figure(g_string_append(text, "; "), jm_figure_scale(energy, 1 / JM_J_PER_WH, "Wh"));
    g_string_append(text, " in all");
    JmFigure per_unit = jm_figure_get(page->run, "per_unit");
    if (!jm_figure_is_missing(per_unit)) {
        append_figure(g_string_append(text, ", "),
                      jm_figure_scale(per_unit, 1000 / JM_J_PER_WH, "Wh"));
        g_string_append_printf(text, " per 1,000 %s",
                               jm_words_units(1000, jm_json_get_text(page->run, "unit", "unit")));
        if (jm_units_source(page->run))
            g_string_append_printf(text, " in '%s'", jm_units_source(page->run));
    }
    append_idle(g_string_append_c(text, '.'), page->run);
    write_paragraph(page, JM_TONE_PLAIN, INDENT, text->str);
}

/* Only where it says more than "above idle" does. */
static void write_share(Page *page) {
    const json_t *share = json_object_get(page->run, "share");
    JmFigure own = jm_figure_get(share, "energy"), idle = jm_figure_get(share, "idle");
    JmFigure rest = jm_figure_get(share, "rest");
    gboolean is_notable = rest.value > 0.02 * jm_figure_get(page->run, "energy").value;
    if (jm_figure_is_missing(own) || !(is_notable || page->full))
        return;
    g_autoptr(GString) text = g_string_new("This job's share, estimated: ");
    append_figure(text, own);
    g_string_append_printf(
        text, " (method: %s). Not attributed to it: ", jm_json_get_text(share, "method", ""));
    append_figure(text, rest);
    if (jm_figure_is_missing(idle))
        g_string_append_printf(text, ". Idle is not known: %s", idle.reason);
    else
        append_figure(g_string_append(text, ". Idle: "), idle);
    write_paragraph(page, JM_TONE_PLAIN, INDENT, g_string_append_c(text, '.')->str);
}

static void write_uncertainty(Page *page) {
    JmFigure energy = jm_figure_get(page->run, "energy");
    if (energy.kind != JM_KIND_MEASURED)
        return;
    g_autoptr(GString) text =
        g_string_new(jm_run_is_bench(page->run)
                         ? ""
                         : "One run, so repeatability is unknown: see `joulemark bench`. ");
    if (energy.uncertainty.bias > 0)
        g_string_append_printf(text, "Sensor bias, about %.2g%%, comes on top of any interval.",
                               100 * energy.uncertainty.bias / energy.value);
    else
        g_string_append(text, "The sensor's bias is not known.");
    write_paragraph(page, JM_TONE_QUIET, INDENT, text->str);
}

static void write_estimate(Page *page) {
    const json_t *estimate = json_object_get(page->run, "estimate");
    JmFigure energy = jm_figure_get(estimate, "energy"), time = jm_figure_get(estimate, "cpu_time");
    JmFigure rating = jm_figure_get(estimate, "rating");
    if (!is_counted(estimate) || jm_figure_is_missing(energy) || !time.source || !rating.source)
        return;
    g_autofree char *busy = jm_duration_text(time.value);
    g_autoptr(GString) text = g_string_new("CPU estimate: ");
    append_figure(text, energy);
    g_string_append_printf(text, ", from %s%s of %s at ",
                           time.kind == JM_KIND_MEASURED ? "" : "about ", busy, time.source);
    append_figure(text, rating);
    g_string_append_printf(text, " a thread. Rating: %s.", rating.source);
    write_paragraph(page, JM_TONE_PLAIN, INDENT, text->str);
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

static void write_unmeasured(Page *page) {
    JmBoundary seen = boundary_seen(page->run);
    JmFigure energy = jm_figure_get(page->run, "energy");
    gboolean is_unstated = !energy.boundary && !jm_figure_is_missing(energy);
    if (seen & JM_BOUNDARY_WALL || is_unstated || jm_run_is_stated(page->run))
        return;
    g_autoptr(GString) text = g_string_new("Not measured: ");
    size_t list = text->len;
    if (!(seen & JM_BOUNDARY_CPU_PACKAGE))
        append_unmeasured_cpu(text, page->run);
    const json_t *spots = json_object_get(page->run, "blind_spots");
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
    write_paragraph(page, JM_TONE_PLAIN, INDENT, text->str);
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

static void write_parent(Page *page) {
    const char *parent = jm_json_get_text(page->run, "parent", NULL);
    if (!parent)
        return;
    g_autofree char *text =
        g_strdup_printf("This ran inside run %s, which counts the same energy.", parent);
    write_paragraph(page, JM_TONE_PLAIN, INDENT, text);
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
    write_estimate(page);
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

static void write_origin(Page *page) {
    const json_t *provenance = json_object_get(page->run, "provenance");
    const char *file = jm_json_get_text(json_object_get(provenance, "import"), "file", NULL);
    JmFigure accuracy = jm_figure_get(page->run, "accuracy");
    if (!file)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!jm_figure_is_missing(accuracy))
        g_string_printf(text, "Accuracy %.3g%%. ", 100 * accuracy.value);
    g_string_append_printf(text, "Imported from %s. Machine: %s.", file,
                           jm_json_get_text(provenance, "host", "not stated"));
    write_paragraph(page, JM_TONE_PLAIN, INDENT, text->str);
}

static char *summary(Page page) {
    page.out = g_string_new(NULL);
    write_notes(&page, TRUE);
    write_heading(&page);
    if (g_str_equal(jm_json_get_text(page.run, "kind", ""), "llm")) {
        write_llm(&page);
    } else if (jm_run_is_bench(page.run)) {
        write_bench(&page);
    } else {
        write_tables(&page);
        write_power(&page);
        write_share(&page);
        write_estimate(&page);
    }
    write_unmeasured(&page);
    write_origin(&page);
    write_parent(&page);
    write_uncertainty(&page);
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
