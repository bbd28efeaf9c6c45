#include "cost/cost.h"

#include "cost/footing.h"
#include "cost/scenario.h"
#include "cost/tariff.h"
#include "cost/words.h"
#include "figure/error.h"

#include <math.h>

typedef struct {
    JmOperand *subject, *inference;
    GPtrArray *training;
    JmFooting footing;
    const json_t *scenario;
    const char *unit, *units;
    JmWorkings *workings;
    json_t *notes;
} Bill;

static gboolean has(const Bill *bill, const char *key) {
    return json_object_get(bill->scenario, key) != NULL;
}

static void take_training(Bill *bill, GPtrArray *owned) {
    jm_footing_find_training(owned, bill->inference);
    g_ptr_array_extend(bill->training, owned, NULL, NULL);
    for (guint i = 0; i < owned->len; i++)
        jm_words_note(bill->notes, "training-of",
                      "'%s' is taken for training, by its name; --training chooses otherwise.",
                      jm_json_get_text(((JmOperand *)owned->pdata[i])->part, "name", ""));
}

static gboolean counts_training(const Bill *bill) {
    return !jm_scenario_never_retrains(bill->scenario) &&
           (bill->training->len > 0 || has(bill, "retrain_every"));
}

static JmFigure give_baseline(const Bill *bill, const char *name, const char *key) {
    const json_t *run = bill->inference->run;
    JmFigure idle = run ? jm_figure_get(run, key)
                        : jm_figure_missing("W", 0, "a typed figure has no idle baseline");
    idle.boundary = bill->footing.boundary; /* the CPU estimate has no idle draw to add */
    const char *state = g_str_equal(key, "idle") ? jm_operand_baseline(bill->inference) : "loaded";
    g_autofree char *origin =
        g_strdup_printf("the %s baseline of '%s'", state ? state : "idle", bill->inference->label);
    return jm_workings_give(bill->workings, name, idle, origin);
}

/* A machine waits with its model loaded, so that baseline is used where there is one. */
static gboolean waits_loaded(const Bill *bill) {
    return json_object_get(bill->inference->run, "idle_loaded") != NULL;
}

static JmFigure give_busy_time(const Bill *bill) {
    double training_s = 0;
    for (guint i = 0; i < bill->training->len; i++) {
        const JmOperand *part = bill->training->pdata[i];
        if (part->run && g_strcmp0(jm_operand_host(part), jm_operand_host(bill->inference)) == 0)
            training_s += fmax(jm_side_time(jm_operand_side(part)).value, 0);
    }
    JmFigure time = jm_side_time(jm_operand_side(bill->inference));
    jm_workings_give(bill->workings, "use_time",
                     jm_figure_is_missing(time)
                         ? jm_figure_missing("s", 0, "the time of a use is unknown")
                         : jm_figure_scale(time, 1 / jm_operand_units(bill->inference), "s"),
                     "the time of inference over its units");
    if (training_s == 0 || jm_figure_is_missing(jm_workings_get(bill->workings, "retrain_every")))
        return jm_workings_compute(bill->workings, "busy", "s", "uses_per_day * use_time");
    jm_workings_give(bill->workings, "training_time",
                     jm_figure_new(JM_KIND_MEASURED, training_s, "s", "clock"),
                     "the time of a training on this machine");
    return jm_workings_compute(bill->workings, "busy", "s",
                               "uses_per_day * (use_time + training_time / retrain_every)");
}

static gboolean give_scenario(const Bill *bill, GError **error) {
    JmWorkings *workings = bill->workings;
    jm_workings_section(workings, "The scenario");
    jm_scenario_give(bill->scenario, "uses_per_day", bill->units, workings);
    jm_scenario_give_interval(bill->scenario, bill->units, workings);
    if (has(bill, "fleet"))
        jm_scenario_give(bill->scenario, "fleet", "machines", workings);
    jm_workings_compute(workings, "uses_per_year", bill->units,
                        has(bill, "fleet") ? "uses_per_day * 365 * fleet" : "uses_per_day * 365");
    jm_tariff_give(bill->scenario, workings);
    give_baseline(bill, "idle_power", "idle");
    if (waits_loaded(bill))
        give_baseline(bill, "loaded_power", "idle_loaded");
    double hours = jm_scenario_give(bill->scenario, "hours_per_day", "h", workings).value;
    double busy_h = give_busy_time(bill).value / 3600;
    if (busy_h > fmin(hours, 24) * (1 + 1e-9)) {
        g_set_error(
            error, JM_ERROR, JM_ERROR_USAGE,
            "at the measured pace a machine needs %.3g hours for a day's work, and it has %g; "
            "spread the uses over a larger --fleet",
            busy_h, fmin(hours, 24));
        return FALSE;
    }
    JmFigure waiting = jm_workings_compute(workings, "waiting", "s", "hours_per_day * 3600 - busy");
    if (waiting.low < 0) {
        waiting.low = 0;
        waiting.value = fmax(waiting.value, 0);
        jm_workings_replace(workings, "waiting", waiting);
    }
    return TRUE;
}

/* Enters training, inference, idle and their sum for one unit. Returns the names of those that the
 * scenario has. */
static GPtrArray *give_parts(const Bill *bill, JmBasis basis) {
    JmWorkings *workings = bill->workings;
    GPtrArray *parts = g_ptr_array_new();
    const char *unit = jm_operand_give(bill->inference, basis, "inference", workings).unit;
    g_ptr_array_add(parts, "inference");
    gboolean is_total = g_str_equal(basis.accounting, "total");
    if (bill->training->len == 0 || (bill->footing.mixed_baselines && !is_total))
        jm_workings_give(workings, "one_training",
                         jm_figure_missing("J", bill->footing.boundary,
                                           bill->training->len
                                               ? "one idle baseline is bare and another loaded"
                                               : "--training names the energy of a training"),
                         "unknown");
    else
        jm_footing_give_sum(&bill->footing, bill->training, basis, "one_training", workings);
    if (counts_training(bill)) {
        jm_workings_compute(workings, "training", unit, "one_training / retrain_every");
        g_ptr_array_insert(parts, 0, "training");
    }
    if (has(bill, "hours_per_day")) {
        const char *power = waits_loaded(bill)
                                ? is_total ? "loaded_power" : "(loaded_power - idle_power)"
                            : is_total ? "idle_power"
                                       : "idle_power * 0";
        jm_workings_compute(workings, "idle", unit, "%s * waiting / uses_per_day", power);
        g_ptr_array_add(parts, "idle");
    }
    g_autoptr(GString) formula = g_string_new("inference");
    const char *gap = NULL;
    for (guint i = 0; i < parts->len; i++) {
        JmFigure part = jm_workings_get(workings, parts->pdata[i]);
        if (jm_figure_is_missing(part))
            gap = part.reason;
        else if (!g_str_equal(parts->pdata[i], "inference"))
            g_string_append_printf(formula, " + %s", (char *)parts->pdata[i]);
    }
    JmFigure sum = jm_workings_compute(workings, "sum", unit, "%s", formula->str);
    if (gap)
        jm_workings_replace(workings, "sum", jm_figure_at_least(sum, gap));
    g_ptr_array_add(parts, "sum");
    return parts;
}

static json_t *over_span(const Bill *bill, const GPtrArray *parts, const char *span,
                         const char *factor) {
    json_t *object = json_pack("{sn sn sn}", "training", "inference", "idle");
    for (guint i = 0; i < parts->len; i++) {
        const char *part = parts->pdata[i];
        g_autofree char *name = g_strconcat(part, "_", span, NULL);
        jm_workings_compute(bill->workings, name, "J", "%s * %s", part, factor);
        json_object_set_new(object, part, jm_tariff_apply(bill->scenario, name, bill->workings));
    }
    return object;
}

static json_t *under(const Bill *bill, const char *accounting) {
    JmWorkings *workings = bill->workings;
    jm_workings_section(workings, "By %s", jm_words_accounting(accounting));
    jm_operand_give(bill->subject, (JmBasis){accounting}, "subject", workings);
    json_t *object =
        json_pack("{so}", "subject", jm_tariff_apply(bill->scenario, "subject", workings));
    g_autoptr(GPtrArray) parts = give_parts(bill, (JmBasis){accounting, bill->unit});
    json_object_set_new(object, "one_training",
                        bill->training->len
                            ? jm_tariff_apply(bill->scenario, "one_training", workings)
                            : json_null());
    jm_figure_set(object, "per_unit", jm_workings_get(workings, "sum"));
    json_object_set_new(object, "per_1000", over_span(bill, parts, "per_1000", "1000"));
    json_object_set_new(object, "per_year", over_span(bill, parts, "per_year", "uses_per_year"));
    return object;
}

static json_t *idle_hour(const Bill *bill) {
    return jm_figure_to_json(jm_workings_compute(bill->workings, "idle_hour", bill->units,
                                                 "idle_power * 3600 / inference"));
}

static void append_amounts(GString *text, const json_t *amounts, gboolean in_wh) {
    JmFigure energy = jm_figure_get(amounts, "energy");
    g_string_append(
        text, jm_words_figure(in_wh ? jm_figure_scale(energy, 1 / JM_J_PER_WH, "Wh") : energy));
    for (const char *const *key = (const char *[]){"money", "carbon", NULL}; *key; key++)
        if (!jm_figure_is_missing(jm_figure_get(amounts, *key)))
            g_string_append_printf(text, ", %s", jm_words_figure(jm_figure_get(amounts, *key)));
}

static json_t *conclusion(const Bill *bill, const json_t *answer, const char *rests_on) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "By %s%s, 1,000 %s cost ", jm_words_accounting(rests_on),
                    bill->footing.directional ? ", and only as a direction" : "", bill->units);
    append_amounts(text, json_object_get(json_object_get(answer, "per_1000"), "sum"), FALSE);
    if (has(bill, "uses_per_day")) {
        g_string_append_printf(text, ". A year of %s %s costs ",
                               jm_words_count(jm_workings_get(bill->workings, "uses_per_year")),
                               bill->units);
        append_amounts(text, json_object_get(json_object_get(answer, "per_year"), "sum"), TRUE);
    }
    JmFigure hour = jm_workings_get(bill->workings, "idle_hour");
    if (!jm_figure_is_missing(hour))
        g_string_append_printf(text, ". One idle hour takes as much as %s %s", jm_words_count(hour),
                               bill->units);
    return jm_json_text(g_string_append_c(text, '.')->str);
}

static void note_limits(const Bill *bill) {
    const char *baseline = jm_operand_baseline(bill->inference);
    if (!has(bill, "hours_per_day"))
        jm_words_note(bill->notes, "no-idle",
                      "Waiting between uses is not counted; --hours-per-day adds it.");
    else if (baseline && !waits_loaded(bill) && g_str_equal(baseline, "bare"))
        jm_words_note(bill->notes, "bare-idle",
                      "Waiting is charged at the bare baseline. A GPU that waits with its model "
                      "loaded draws more.");
    if (g_strcmp0(baseline, "loaded") == 0)
        jm_words_note(bill->notes, "idle-loaded",
                      "The only baseline is a loaded one, so above idle leaves out what holding "
                      "the model costs.");
    g_autofree char *hardware = jm_boundary_text(bill->footing.boundary);
    if (bill->footing.boundary && !(bill->footing.boundary & JM_BOUNDARY_WALL))
        jm_words_note(bill->notes, "boundary",
                      "The figures cover only: %s. The bill at the wall is higher.", hardware);
}

static gboolean prepare(Bill *bill, GError **error) {
    g_autoptr(GPtrArray) all = g_ptr_array_copy(bill->training, NULL, NULL);
    g_ptr_array_add(all, bill->inference);
    if (!jm_footing_check_once(bill->training, bill->notes, error) ||
        !jm_footing_check_apart(all, bill->notes, error))
        return FALSE;
    g_ptr_array_add(all, bill->subject);
    if (!jm_footing_find(all, &bill->footing, bill->notes, error))
        return FALSE;
    bill->unit = jm_operand_unit(bill->inference) ? jm_operand_unit(bill->inference) : "use";
    bill->units = jm_words_plural(bill->unit);
    const char *rests_on = jm_scenario_accounting(bill->scenario);
    JmFigure use = jm_operand_figure(bill->inference, (JmBasis){rests_on, bill->unit});
    if (jm_figure_is_missing(use)) {
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "'%s' has no %s for a use: %s",
                    bill->inference->label, jm_words_accounting(rests_on), use.reason);
        return FALSE;
    }
    note_limits(bill);
    return give_scenario(bill, error);
}

json_t *jm_cost(JmOperand *subject, const GPtrArray *training, json_t *scenario, GError **error) {
    g_autoptr(GPtrArray) owned = jm_operands_new(), trainings = g_ptr_array_new();
    g_autoptr(JmWorkings) workings = jm_workings_new();
    g_autoptr(json_t) notes = json_array();
    g_ptr_array_extend(trainings, (GPtrArray *)training, NULL, NULL);
    g_autoptr(JmOperand) use = jm_operand_copy(subject);
    jm_operand_narrow(use);
    Bill bill = {subject,       use, trainings, .scenario = scenario, .workings = workings,
                 .notes = notes};
    if (subject->whole && trainings->len == 0)
        take_training(&bill, owned);
    if (!prepare(&bill, error))
        return NULL;
    const char *rests_on = jm_scenario_accounting(scenario);
    json_t *result = json_pack("{si ss ss ss sb so so so sO}", "format", JM_FORMAT, "kind", "cost",
                               "unit", bill.unit, "rests_on", rests_on, "directional",
                               bill.footing.directional, "subject", jm_operand_to_json(subject),
                               "inference", jm_operand_to_json(bill.inference), "training",
                               jm_operands_to_json(trainings), "scenario", scenario);
    json_object_set_new(result, "total", under(&bill, "total"));
    json_object_set_new(result, "idle_hour", idle_hour(&bill));
    json_object_set_new(result, "above_idle", under(&bill, "above_idle"));
    json_object_set_new(result, "embodied", jm_tariff_embodied(scenario, workings));
    json_object_set_new(result, "borrowed", jm_tariff_borrowed(scenario));
    json_object_set_new(result, "blanks", jm_tariff_blanks(scenario));
    json_object_set_new(result, "conclusion",
                        conclusion(&bill, json_object_get(result, rests_on), rests_on));
    json_object_set(result, "notes", notes);
    json_object_set(result, "workings", jm_workings_lines(workings));
    return result;
}
