/* What the figures cannot bear, and blanks for what nobody measured. */
#include "sections/sections.h"

#include <string.h>

enum { MOST_ITEMS = 20 };

/* `remarks` maps each sentence to the labels that it is about. */
static void remark(json_t *remarks, const char *text, const char *label) {
    if (!json_object_get(remarks, text))
        json_object_set_new(remarks, text, json_array());
    if (label)
        json_array_append_new(json_object_get(remarks, text), json_string(label));
}

/* A ladder, a break-even and a cost repeat their runs' grave notes, as "In 'NAME': ...". */
static gboolean repeats_a_remark(json_t *remarks, const char *text) {
    const char *quoted = g_str_has_prefix(text, "In '") ? strstr(text, "': ") : NULL;
    if (!quoted)
        return FALSE;
    const char *known;
    json_t *labels;
    json_object_foreach(remarks, known, labels) {
        if (g_str_has_suffix(known, quoted + strlen("': ")))
            return TRUE;
    }
    return FALSE;
}

static void gather_notes(JmDraft *draft, json_t *remarks, const json_t *holder, const char *label) {
    const json_t *notes = json_object_get(holder, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const json_t *note = json_array_get(notes, i);
        const char *about = json_string_value(json_array_get(json_object_get(note, "about"), 0));
        const char *text = jm_json_get_text(note, "text", "");
        if (!g_str_equal(jm_json_get_text(note, "code", ""), "single-run") &&
            !repeats_a_remark(remarks, text))
            remark(remarks, about ? jm_phrase(draft, "%s: %s", about, text) : text, label);
    }
}

static json_t *gather(JmDraft *draft) {
    const JmFindings *findings = draft->findings;
    json_t *remarks = json_object();
    for (guint i = 0; i < findings->rows->len; i++)
        if (jm_row_at(draft, i)->index < 0)
            remark(remarks,
                   "A single run has no repeatability, so another may differ by more than its "
                   "interval. 'joulemark bench' repeats it.",
                   jm_row_at(draft, i)->label);
    for (guint i = 0; i < findings->entries->len; i++) {
        const JmEntry *entry = jm_entry_at(draft, i);
        const char *parent = jm_json_get_text(entry->run, "parent", NULL);
        gather_notes(draft, remarks, entry->run, entry->label);
        if (parent)
            remark(remarks,
                   jm_phrase(draft, "Run %s encloses this and counts the same energy.", parent),
                   entry->label);
    }
    for (size_t i = 0; i < json_array_size(findings->comparisons); i++)
        gather_notes(draft, remarks, json_array_get(findings->comparisons, i), NULL);
    gather_notes(draft, remarks, findings->ladder, NULL);
    gather_notes(draft, remarks, findings->breakeven, NULL);
    for (size_t i = 0;
         json_object_size(findings->scenario) > 0 && i < json_array_size(findings->costs); i++) {
        const json_t *cost = json_array_get(findings->costs, i);
        gather_notes(draft, remarks, cost, jm_json_get_text(cost, "name", NULL));
    }
    for (size_t i = 0; i < json_array_size(findings->refusals); i++) {
        const char *refusal = json_string_value(json_array_get(findings->refusals, i));
        remark(remarks, jm_phrase(draft, "%c%s.", g_ascii_toupper(*refusal), refusal + 1), NULL);
    }
    return remarks;
}

static void write_remarks(JmDraft *draft) {
    g_autoptr(json_t) remarks = gather(draft);
    const char *text;
    json_t *labels;
    size_t written = 0;
    json_object_foreach(remarks, text, labels) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (size_t i = 0; draft->findings->entries->len > 1 && i < json_array_size(labels); i++)
            jm_list_add(names, json_string_value(json_array_get(labels, i)));
        if (++written <= MOST_ITEMS)
            jm_document_add(draft->document, JM_BLOCK_ITEM, "%s%s",
                            jm_keep(draft, g_strdelimit(g_strdup(text), "`", '\'')),
                            names->len ? jm_phrase(draft, " (%s)", jm_say_list(draft, names, 3))
                                       : "");
    }
    if (written > MOST_ITEMS)
        jm_document_add(draft->document, JM_BLOCK_ITEM, "There are %zu more notes; --json has all.",
                        written - MOST_ITEMS);
}

static void write_omissions(JmDraft *draft) {
    const json_t *skipped = draft->findings->skipped;
    for (size_t i = 0; i < json_array_size(skipped); i++) {
        const json_t *run = json_array_get(skipped, i);
        jm_document_add(draft->document, JM_BLOCK_ITEM, "Run %s was skipped: %s.",
                        jm_keep(draft, g_path_get_basename(jm_json_get_text(run, "path", ""))),
                        jm_json_get_text(run, "reason", ""));
    }
    if (draft->findings->older > 0)
        jm_document_add(
            draft->document, JM_BLOCK_ITEM, "Only the latest %d runs are reported. Left out: %s.",
            JM_MOST_REPORTED_RUNS, jm_say_count(draft, draft->findings->older, "older run"));
}

static void add_blank(JmTable *table, gboolean applies, const char *what, const char *remedy) {
    if (!applies)
        return;
    jm_table_add(table, JM_TONE_PLAIN, what);
    jm_table_add(table, JM_TONE_QUIET, JM_BLANK);
    jm_table_add(table, JM_TONE_PLAIN, remedy);
}

static gboolean knows_a_size(const JmDraft *draft) {
    for (guint i = 0; i < draft->findings->entries->len; i++) {
        const json_t *run = jm_entry_at(draft, i)->run;
        if (jm_json_find(json_object_get(run, "metrics"), "name", "parameters") ||
            !jm_figure_is_missing(jm_figure_get(run, "parameters")))
            return TRUE;
    }
    return FALSE;
}

static void write_blanks(JmDraft *draft) {
    static const char *const FACTORS[][3] = {
        {"uses_per_day", "A year's use", "The daily load: --uses-per-day."},
        {"price", "Money", "The price of a kWh: --price."},
        {"grid", "Carbon", "The grid's intensity: --country or --grid."},
        {"water", "Cooling water", "The site's litres per kWh: --water and --water-source."},
        {"embodied", "Embodied carbon",
         "The hardware's footprint: --embodied and --embodied-source."},
    };
    const JmColumn columns[] = {{"Part"}, {"Figure", JM_ALIGN_RIGHT}, {"What would fill it"}};
    JmTable *table = jm_table_new(columns, G_N_ELEMENTS(columns));
    gboolean lacks_wall = FALSE, lacks_idle = FALSE;
    for (guint i = 0; i < draft->findings->rows->len; i++) {
        const json_t *run = jm_row_at(draft, i)->entry->run;
        lacks_wall |= !(jm_figure_get(run, "energy").boundary & JM_BOUNDARY_WALL);
        lacks_idle |= jm_figure_is_missing(jm_figure_get(run, "idle"));
    }
    add_blank(table, lacks_wall, "Hardware outside the boundary", "A meter at the wall.");
    add_blank(table, lacks_idle, "The idle baseline",
              "A readable sensor ('joulemark sensors'), and --idle above 0.");
    add_blank(table, !knows_a_size(draft), "Parameter count",
              "'joulemark fit MODEL', or a metric named 'parameters'.");
    add_blank(table, !draft->findings->breakeven, "Break-even",
              "A training and a rival: --once, --each and --versus.");
    add_blank(table, TRUE, "Training the base model, if there is one",
              "Its makers' published figure, through 'joulemark import'.");
    for (size_t i = 0; i < G_N_ELEMENTS(FACTORS); i++)
        add_blank(table, !json_object_get(draft->findings->scenario, FACTORS[i][0]), FACTORS[i][1],
                  FACTORS[i][2]);
    jm_document_take_table(draft->document, table, "What nobody measured. A blank is not zero.");
}

void jm_write_limits(JmDraft *draft) {
    jm_document_add(draft->document, JM_BLOCK_HEADING, "Limits");
    write_omissions(draft);
    write_remarks(draft);
    write_blanks(draft);
}
