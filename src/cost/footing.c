#include "cost/footing.h"

#include "cost/words.h"
#include "figure/error.h"
#include "run/units.h"

#include <math.h>

/* What the operand's run says of itself, and where its figures fall short. */
static void note_operand(const JmOperand *operand, json_t *notes) {
    static const char *const GRAVE[] = {
        "throttled",        "other-process",  "shared-gpu",     "idle-unsteady",
        "methods-disagree", "work-elsewhere", "result-damaged", NULL};
    const char *status = jm_json_get_text(operand->run, "status", "complete");
    const char *name = jm_json_get_text(operand->run, "name", "");
    JmFigure energy = jm_operand_energy(operand);
    if (operand->narrowed_to)
        jm_words_note(notes, "per-unit-of",
                      "Energy per unit is that of '%s' alone, where the units are counted.",
                      operand->narrowed_to);
    if (!g_str_equal(status, "complete"))
        jm_words_note(notes, "incomplete", "The run '%s' did not complete: it is %s.", name,
                      status);
    if (jm_figure_is_lower_bound(energy))
        jm_words_note(notes, "lower-bound", "'%s' is a lower bound: %s.", operand->label,
                      energy.reason ? energy.reason : "some of it went uncounted");
    if (energy.unrepeatable)
        jm_words_note(notes, "unrepeatable",
                      "'%s' failed repeatability, so what rests on it is a range.", operand->label);
    const json_t *own = json_object_get(operand->run, "notes");
    for (size_t i = 0; i < json_array_size(own); i++) {
        const json_t *note = json_array_get(own, i);
        const char *code = jm_json_get_text(note, "code", "");
        if (g_strv_contains(GRAVE, code))
            jm_words_note(notes, code, "In '%s': %s", name, jm_json_get_text(note, "text", ""));
    }
}

static gboolean is_rated(const JmOperand *operand) {
    return json_is_true(json_object_get(json_object_get(operand->part, "estimate"), "counted"));
}

static JmFigure shared_rating(const GPtrArray *operands) {
    JmFigure none = jm_figure_missing("W", 0, "no rating is shared"), shared = none;
    for (guint i = 0; i < operands->len; i++) {
        JmFigure rating = jm_side_rating(jm_operand_side(operands->pdata[i]));
        if (!is_rated(operands->pdata[i]))
            continue;
        if (!jm_figure_is_missing(shared) &&
            (rating.low != shared.low || rating.high != shared.high))
            return none;
        shared = rating;
    }
    return shared;
}

static gboolean refuse_boundaries(const JmOperand *a, const JmOperand *b, GError **error) {
    g_autofree char *of_a = jm_boundary_text(jm_operand_energy(a).boundary);
    g_autofree char *of_b = jm_boundary_text(jm_operand_energy(b).boundary);
    g_set_error(error, JM_ERROR, JM_ERROR_USAGE,
                "'%s' covers %s, but '%s' covers %s; --boundary narrows both to what they share",
                a->label, *of_a ? of_a : "unstated hardware", b->label,
                *of_b ? of_b : "unstated hardware");
    return FALSE;
}

static gboolean differ(const char *a, const char *b) {
    return a && b && !g_str_equal(a, b);
}

static void take_boundary(JmOperand *typed, JmBoundary boundary, json_t *notes) {
    json_object_set_new(json_object_get(typed->part, "energy"), "boundary",
                        jm_boundary_to_json(boundary));
    json_object_set_new(json_object_get(typed->part, "above_idle"), "boundary",
                        jm_boundary_to_json(boundary));
    g_autofree char *hardware = jm_boundary_text(boundary);
    if (boundary)
        jm_words_note(notes, "typed-boundary",
                      "Typed figures are taken to cover the same hardware as the runs: %s.",
                      hardware);
}

gboolean jm_footing_find(const GPtrArray *operands, JmFooting *footing, json_t *notes,
                         GError **error) {
    *footing = (JmFooting){0};
    for (guint i = 0; i < operands->len; i++)
        footing->directional |= jm_operand_energy(operands->pdata[i]).work_unmeasured;
    if (footing->directional)
        jm_words_note(notes, "work-unmeasured",
                      "Work ran on a CPU that no sensor saw, so its estimate is included on every "
                      "side and the result is only directional. See `joulemark sensors`.");
    const JmOperand *first = NULL;
    const char *baseline = NULL;
    for (guint i = 0; i < operands->len; i++) {
        JmOperand *operand = operands->pdata[i];
        if (!operand->run)
            continue;
        if (footing->directional)
            jm_operand_add_estimate(operand);
        note_operand(operand, notes);
        if (jm_figure_is_missing(jm_operand_energy(operand)))
            continue;
        first = first ? first : operand;
        footing->boundary = jm_operand_energy(first).boundary;
        if (jm_operand_energy(operand).boundary != footing->boundary)
            return refuse_boundaries(first, operand, error);
        if (differ(jm_operand_host(first), jm_operand_host(operand)))
            jm_words_note(notes, "other-machine",
                          "The figures come from different machines: %s and %s.",
                          jm_operand_host(first), jm_operand_host(operand));
        footing->mixed_baselines |= differ(baseline, jm_operand_baseline(operand));
        baseline = baseline ? baseline : jm_operand_baseline(operand);
    }
    for (guint i = 0; i < operands->len; i++)
        if (!((JmOperand *)operands->pdata[i])->run)
            take_boundary(operands->pdata[i], footing->boundary, notes);
    footing->rating = shared_rating(operands);
    return TRUE;
}

typedef enum { APART, INTERLEAVED, OVERLAPPING } Overlap;

/* Whether b's first or last mark lies within a, which is one unbroken span. */
static gboolean holds_a_mark(const json_t *a, const json_t *b) {
    double from = jm_json_get_number(a, "from_s", NAN),
           until = jm_json_get_number(a, "until_s", INFINITY);
    double first = jm_json_get_number(b, "from_s", NAN),
           last = jm_json_get_number(b, "until_s", INFINITY);
    return jm_json_get_number(a, "count", 0) <= 1 &&
           ((first >= from && first < until) || (last > from && last <= until));
}

static gboolean encloses(const JmOperand *a, const JmOperand *b) {
    const char *id = jm_json_get_text(a->run, "id", NULL);
    return a->whole && id &&
           (g_strcmp0(id, jm_json_get_text(b->run, "id", NULL)) == 0 ||
            g_strcmp0(id, jm_json_get_text(b->run, "parent", NULL)) == 0);
}

static Overlap overlap(const JmOperand *a, const JmOperand *b) {
    if (encloses(a, b) || encloses(b, a))
        return OVERLAPPING;
    if (!json_equal(json_object_get(a->run, "id"), json_object_get(b->run, "id")))
        return APART;
    if (g_str_equal(a->label, b->label) || holds_a_mark(a->part, b->part) ||
        holds_a_mark(b->part, a->part))
        return OVERLAPPING;
    if (!json_object_get(a->part, "from_s") || !json_object_get(b->part, "from_s"))
        return APART; /* benched results take turns, after any loading */
    double from = fmax(jm_json_get_number(a->part, "from_s", NAN),
                       jm_json_get_number(b->part, "from_s", NAN));
    double until = fmin(jm_json_get_number(a->part, "until_s", INFINITY),
                        jm_json_get_number(b->part, "until_s", INFINITY));
    return from < until ? INTERLEAVED : APART;
}

gboolean jm_footing_check_apart(const GPtrArray *operands, json_t *notes, GError **error) {
    for (guint i = 0; i < operands->len; i++) {
        for (guint k = 0; k < i; k++) {
            const JmOperand *a = operands->pdata[k], *b = operands->pdata[i];
            Overlap found = overlap(a, b);
            if (found == OVERLAPPING) {
                g_set_error(
                    error, JM_ERROR, JM_ERROR_USAGE,
                    "'%s' and '%s' overlap in time, so their sum would count the same joules "
                    "twice; name regions that lie apart",
                    a->label, b->label);
                return FALSE;
            }
            if (found == INTERLEAVED)
                jm_words_note(notes, "interleaved",
                              "'%s' and '%s' are taken to alternate. Any time in which both were "
                              "open is counted twice.",
                              a->label, b->label);
        }
    }
    return TRUE;
}

void jm_footing_find_training(GPtrArray *training, const JmOperand *use) {
    const json_t *regions = json_object_get(use->run, "regions");
    for (size_t i = 0; i < json_array_size(regions); i++) {
        if (!jm_region_is_training(jm_json_get_text(json_array_get(regions, i), "name", "")))
            continue;
        g_autoptr(JmOperand) region = jm_operand_new(use->run, json_array_get(regions, i));
        gboolean lies_apart = overlap(region, use) != OVERLAPPING;
        for (guint k = 0; k < training->len; k++)
            lies_apart &= overlap(region, training->pdata[k]) != OVERLAPPING;
        if (lies_apart)
            g_ptr_array_add(training, g_steal_pointer(&region));
    }
}

gboolean jm_footing_check_once(const GPtrArray *operands, json_t *notes, GError **error) {
    for (guint i = 0; i < operands->len; i++) {
        const JmOperand *operand = operands->pdata[i];
        double spans = jm_json_get_number(operand->part, "count", 1);
        if (!operand->run && jm_operand_unit(operand)) {
            g_set_error(error, JM_ERROR, JM_ERROR_USAGE,
                        "'%s' is per unit, so it is no one-time cost", operand->label);
            return FALSE;
        }
        if (spans > 1)
            jm_words_note(notes, "several-spans",
                          "All %.0f spans of '%s' together are taken as one one-time cost.", spans,
                          operand->label);
    }
    return TRUE;
}

JmFigure jm_footing_give_sum(const JmFooting *footing, const GPtrArray *operands, JmBasis basis,
                             const char *name, JmWorkings *workings) {
    basis.per = NULL;
    if (operands->len == 1)
        return jm_operand_give(operands->pdata[0], basis, name, workings);
    if (operands->len == 0) {
        JmFigure zero = jm_figure_new(JM_KIND_MEASURED, 0, "J", NULL);
        zero.boundary = footing->boundary;
        return jm_workings_give(workings, name, zero, "none was given");
    }
    g_autoptr(GString) formula = g_string_new(NULL);
    for (guint i = 0; i < operands->len; i++) {
        g_autofree char *term = g_strdup_printf("%s_%u", name, i + 1);
        jm_operand_give(operands->pdata[i], basis, term, workings);
        g_string_append_printf(formula, "%s%s", i ? " + " : "", term);
    }
    return jm_workings_compute(workings, name, "J", "%s", formula->str);
}

json_t *jm_operands_to_json(const GPtrArray *operands) {
    json_t *list = json_array();
    for (guint i = 0; i < operands->len; i++)
        json_array_append_new(list, jm_operand_to_json(operands->pdata[i]));
    return list;
}
