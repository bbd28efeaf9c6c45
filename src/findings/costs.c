#include "findings/costs.h"

#include "cost/breakeven.h"
#include "cost/cost.h"
#include "cost/footing.h"

#include <math.h>

typedef struct {
    GPtrArray *once, *each; /* JmOperand; `each` has one */
    char *name;
} Side;

static Side new_side(void) {
    return (Side){jm_operands_new(), jm_operands_new()};
}

static void clear_side(Side *side) {
    g_ptr_array_unref(side->once);
    g_ptr_array_unref(side->each);
    g_free(side->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, clear_side)

static void refuse(JmFindings *findings, const GError *error) {
    json_array_append_new(findings->refusals, jm_json_text(error->message));
}

/* Fills in the side's training if the cost model found one among the run's regions. */
static gboolean price(JmFindings *findings, Side *side, json_t *scenario) {
    JmOperand *subject = side->each->pdata[0];
    g_autoptr(GError) error = NULL;
    json_t *cost = jm_cost(subject, side->once, scenario, &error);
    if (!cost) {
        g_prefix_error(&error, "no cost is given for '%s': ", side->name);
        refuse(findings, error);
        return FALSE;
    }
    if (side->once->len == 0 && subject->whole) {
        jm_operand_narrow(subject);
        jm_footing_find_training(side->once, subject);
    }
    double training_s = side->once->len ? 0 : NAN;
    for (guint i = 0; i < side->once->len; i++)
        training_s += jm_side_time(jm_operand_side(side->once->pdata[i])).value;
    json_object_set_new(cost, "name", jm_json_text(side->name));
    json_object_set_new(cost, "training_s", jm_json_number(training_s));
    json_object_del(cost, "workings");
    json_array_append_new(findings->costs, cost);
    return TRUE;
}

static gboolean find_breakeven(JmFindings *findings, const Side *a, const Side *b, GError **error) {
    findings->breakeven =
        jm_breakeven((JmOption){a->once, a->each->pdata[0]}, (JmOption){b->once, b->each->pdata[0]},
                     findings->scenario, error);
    if (!findings->breakeven)
        return FALSE;
    json_object_del(findings->breakeven, "workings");
    json_object_set_new(json_object_get(findings->breakeven, "a"), "name", jm_json_text(a->name));
    json_object_set_new(json_object_get(findings->breakeven, "b"), "name", jm_json_text(b->name));
    return TRUE;
}

/* A rival with no one-time cost is never trained, whatever the scenario says of the other. */
static void price_rivals(JmFindings *findings, Side *a, Side *b) {
    g_autoptr(json_t) untrained = json_copy(findings->scenario);
    json_object_set_new(untrained, "retrain_every", json_string("never"));
    json_array_clear(findings->costs);
    price(findings, a, a->once->len ? findings->scenario : untrained);
    price(findings, b, b->once->len ? findings->scenario : untrained);
}

/* By its run's name if that tells it from the other. A typed figure has only its letter. */
static char *name_of(const JmOperand *operand, const JmOperand *other, const char *letter) {
    const char *name = jm_json_get_text(operand->run, "name", operand->label);
    gboolean is_shared = g_str_equal(name, jm_json_get_text(other->run, "name", ""));
    return g_strdup(!operand->run ? letter : is_shared ? operand->label : name);
}

static gboolean set_against(JmFindings *findings, const JmLookup *lookup, JmRivals rivals,
                            GError **error) {
    g_auto(Side) a = new_side(), b = new_side();
    if (!jm_reference_resolve_all(lookup, rivals.once, a.once, error) ||
        !jm_reference_resolve_all(lookup, rivals.versus_once, b.once, error) ||
        !jm_reference_resolve_all(lookup, (char *[]){rivals.each, NULL}, a.each, error) ||
        !jm_reference_resolve_all(lookup, (char *[]){rivals.versus, NULL}, b.each, error))
        return FALSE;
    a.name = name_of(a.each->pdata[0], b.each->pdata[0], "A");
    b.name = name_of(b.each->pdata[0], a.each->pdata[0], "B");
    if (!find_breakeven(findings, &a, &b, error))
        return FALSE;
    price_rivals(findings, &a, &b);
    return TRUE;
}

static void find_unasked_breakeven(JmFindings *findings, Side *a, Side *b) {
    g_autoptr(GError) error = NULL;
    if (!find_breakeven(findings, a, b, &error)) {
        refuse(findings, error);
        return;
    }
    json_object_set_new(findings->breakeven, "inferred", json_true());
    price_rivals(findings, a, b);
}

static gboolean is_same_work(const json_t *costs) {
    return json_equal(json_object_get(json_array_get(costs, 0), "unit"),
                      json_object_get(json_array_get(costs, 1), "unit"));
}

static gboolean price_rows(JmFindings *findings, const JmLookup *lookup, char **once,
                           GError **error) {
    g_autoptr(GArray) sides = g_array_new(FALSE, FALSE, sizeof(Side));
    g_array_set_clear_func(sides, (GDestroyNotify)clear_side);
    gboolean wants_all = json_object_size(findings->scenario) > 0 || once;
    for (guint i = 0; i < findings->rows->len; i++) {
        const JmRow *row = &g_array_index(findings->rows, JmRow, i);
        if (!wants_all && findings->rows->len > 1 && !jm_unit_counted(row->result))
            continue;
        g_auto(Side) side = new_side();
        side.name = g_strdup(row->label);
        g_ptr_array_add(side.each, jm_operand_new(row->entry->run, (json_t *)row->result));
        if (!jm_reference_resolve_all(lookup, once, side.once, error))
            return FALSE;
        if (!price(findings, &side, findings->scenario))
            continue;
        g_array_append_val(sides, side);
        side = new_side();
    }
    Side *pair = (Side *)(void *)sides->data;
    if (sides->len == 2 && !pair[0].once->len != !pair[1].once->len &&
        is_same_work(findings->costs))
        find_unasked_breakeven(findings, &pair[!pair[0].once->len], &pair[!pair[1].once->len]);
    return TRUE;
}

gboolean jm_findings_price(JmFindings *findings, json_t *scenario, const JmLookup *lookup,
                           JmRivals rivals, GError **error) {
    json_object_update(findings->scenario, scenario);
    return rivals.each && rivals.versus ? set_against(findings, lookup, rivals, error)
                                        : price_rows(findings, lookup, rivals.once, error);
}
