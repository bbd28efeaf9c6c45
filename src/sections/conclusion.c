/* What the reader takes away, and what must be known before trusting it. */
#include "figure/digits.h"
#include "report/comparison.h"
#include "run/units.h"
#include "sections/sections.h"

#include <math.h>

enum { MOST_COMPARISONS = 3 };

static const char *say_parts(JmDraft *draft, const json_t *result) {
    const char *unit = jm_unit_counted(result);
    gboolean has_idle = !jm_figure_is_missing(jm_figure_get(result, "above_idle"));
    const char *above =
        has_idle ? jm_phrase(draft, " Above idle it was %s.", jm_say(draft, result, "above_idle"))
                 : "";
    if (!unit || jm_figure_is_missing(jm_figure_get(result, "per_unit")))
        return above;
    const char *per_unit = jm_say_joules(draft, result, "per_unit");
    if (jm_units_source(result))
        return jm_phrase(draft, "%s One %s took %s, in '%s'.", above, unit, per_unit,
                         jm_units_source(result));
    return jm_phrase(draft, " That is %s per %s.%s", per_unit, unit, above);
}

static void write_row(JmDraft *draft, const JmRow *row, const char *role) {
    JmFigure energy = jm_figure_get(row->result, "energy");
    if (jm_figure_is_missing(energy)) {
        jm_document_add(draft->document, JM_BLOCK_LEAD, "The energy of '%s' is not known: %s.",
                        row->label, energy.reason);
        return;
    }
    double duration_s = jm_json_get_number(row->result, "duration_s", NAN);
    const char *span =
        row->index >= 0 ? " a run"
        : isnan(duration_s)
            ? ""
            : jm_phrase(draft, " in %s", jm_keep(draft, jm_duration_text(duration_s)));
    jm_document_add(draft->document, JM_BLOCK_LEAD, "'%s'%s used %s%s (%s).%s", row->label, role,
                    jm_say(draft, row->result, "energy"), span, jm_say_basis(draft, energy),
                    say_parts(draft, row->result));
}

static void write_comparison(JmDraft *draft, const json_t *comparison) {
    const json_t *total = json_object_get(comparison, "total");
    const json_t *holds = json_object_get(comparison, "holds_above_idle");
    g_autofree char *headline = jm_comparison_headline(comparison);
    g_autofree char *ratio = jm_ratio_text(jm_figure_get(total, "ratio"), TRUE);
    jm_document_add(draft->document, JM_BLOCK_LEAD, "%.*s: %s against %s, a ratio of %s.%s",
                    (int)strlen(headline) - 1, headline, jm_say_joules(draft, total, "b"),
                    jm_say_joules(draft, total, "a"), ratio,
                    json_is_true(holds)    ? " That also holds above idle."
                    : json_is_false(holds) ? " That is in total; above idle it does not hold."
                                           : "");
}

static void write_overview(JmDraft *draft) {
    const JmFindings *findings = draft->findings;
    size_t compared = json_array_size(findings->comparisons);
    if (compared > 0 && compared <= MOST_COMPARISONS) {
        for (size_t i = 0; i < compared; i++)
            write_comparison(draft, json_array_get(findings->comparisons, i));
        return;
    }
    if (findings->rows->len == 0) {
        jm_document_add(draft->document, JM_BLOCK_LEAD,
                        "Nothing here measures what a model costs to use. 'joulemark run', "
                        "'bench' and 'llm' do.");
        return;
    }
    jm_conclude_spread(draft);
    write_row(draft, jm_row_at(draft, findings->rows->len - 1),
              findings->rows->len > 1
                  ? jm_phrase(draft, ", the last of %u results,", findings->rows->len)
                  : "");
}

static gboolean missed_the_work(const JmRow *row) {
    return jm_figure_get(row->result, "energy").work_unmeasured;
}

static gboolean is_estimated(const JmRow *row) {
    return jm_figure_get(row->result, "energy").kind == JM_KIND_ESTIMATED;
}

static gboolean is_unrepeatable(const JmRow *row) {
    return jm_figure_get(row->result, "energy").unrepeatable;
}

static gboolean is_incomplete(const JmRow *row) {
    return !g_str_equal(jm_json_get_text(row->entry->run, "status", "complete"), "complete");
}

void jm_write_cautions(JmDraft *draft) {
    static const struct {
        gboolean (*applies)(const JmRow *row);
        const char *before, *after;
        gboolean is_of_estimates;
    } CAUTIONS[] = {
        {missed_the_work, "The work of",
         "ran on a CPU that no sensor saw, so what was measured leaves it out.", TRUE},
        {is_estimated, "The energy of",
         "is estimated from a power model, not measured. Take it as a range, and any verdict as "
         "directional.",
         TRUE},
        {is_unrepeatable, "Repeatability failed for",
         "(runs differed by over 20%), so the range of the runs stands in place of a mean."},
        {is_incomplete, "The run of", "did not complete, so it may have done less work."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CAUTIONS); i++) {
        if (CAUTIONS[i].is_of_estimates && draft->explains_estimates)
            continue;
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint row = 0; row < draft->findings->rows->len; row++)
            if (CAUTIONS[i].applies(jm_row_at(draft, row)))
                jm_list_add(names, jm_phrase(draft, "'%s'", jm_row_at(draft, row)->label));
        if (names->len > 0)
            jm_document_add(draft->document, JM_BLOCK_WARNING, "%s %s %s", CAUTIONS[i].before,
                            jm_say_list(draft, names, 3), CAUTIONS[i].after);
    }
    size_t skipped = json_array_size(draft->findings->skipped);
    if (skipped > 0)
        jm_document_add(draft->document, JM_BLOCK_WARNING, "%s could not be read; see Limits.",
                        jm_say_count(draft, (double)skipped, "run"));
}

void jm_write_conclusion(JmDraft *draft) {
    jm_conclude_ladder(draft);
    jm_conclude_breakeven(draft);
    if (!draft->findings->breakeven && !draft->findings->ladder)
        write_overview(draft);
    jm_conclude_costs(draft);
    jm_write_cautions(draft);
}
