#include "cost/breakeven.h"

#include "cost/footing.h"
#include "cost/scenario.h"
#include "cost/words.h"
#include "figure/error.h"

#include <math.h>

typedef struct {
    JmOption a, b;
    JmFooting footing;
    const json_t *scenario;
    const char *unit, *units; /* "forecast", "forecasts" */
} Question;

/* When A is the cheaper. */
typedef enum { AFTER, UNTIL, ALWAYS, NEVER, UNKNOWN } Outcome;
static const char *const OUTCOMES[] = {"after", "until", "always", "never", "unknown"};

typedef struct {
    JmFigure extra, saving; /* what A costs more once, and less at each use */
    JmFigure uses;
    Outcome outcome;
    gboolean shown; /* the intervals allow no other outcome */
} Answer;

static Outcome outcome_of(double extra, double saving) {
    if (isnan(extra) || isnan(saving))
        return UNKNOWN;
    if (extra >= 0 && saving <= 0)
        return NEVER;
    return extra <= 0 && saving >= 0 ? ALWAYS : saving > 0 ? AFTER : UNTIL;
}

static JmFigure crossing(const Question *question, Answer answer, JmWorkings *workings) {
    JmFigure uses = jm_figure_missing(question->units, question->footing.boundary,
                                      "never: A costs no less at each use, and no less once");
    if (answer.outcome == NEVER)
        return jm_workings_state(workings, "breakeven", uses, "extra / saving");
    if (answer.outcome == ALWAYS) {
        uses = jm_figure_new(MAX(answer.extra.kind, answer.saving.kind), 0, question->units,
                             answer.saving.source);
        uses.boundary = question->footing.boundary;
        uses.high = answer.saving.low < 0   ? INFINITY
                    : answer.extra.high > 0 ? answer.extra.high / answer.saving.low
                                            : 0;
        return jm_workings_give(workings, "breakeven", uses, "A has nothing to repay");
    }
    uses = jm_workings_compute(workings, "breakeven", question->units,
                               answer.outcome == UNTIL ? "(versus_once - once) / (each - versus)"
                                                       : "extra / saving");
    uses.low = uses.low < 0 ? 0 : uses.low;
    return uses;
}

static Answer solve(const Question *question, JmBasis basis, JmWorkings *workings) {
    jm_footing_give_sum(&question->footing, question->a.once, basis, "once", workings);
    jm_footing_give_sum(&question->footing, question->b.once, basis, "versus_once", workings);
    JmFigure each = jm_operand_give(question->a.each, basis, "each", workings);
    jm_operand_give(question->b.each, basis, "versus", workings);
    Answer answer = {
        .extra = jm_workings_compute(workings, "extra", "J",
                                     question->b.once->len ? "once - versus_once" : "once")};
    answer.saving = jm_workings_compute(workings, "saving", each.unit, "versus - each");
    answer.outcome = outcome_of(answer.extra.value, answer.saving.value);
    answer.uses = crossing(question, answer, workings);
    answer.shown = answer.outcome != UNKNOWN &&
                   outcome_of(answer.extra.low, answer.saving.high) == answer.outcome &&
                   outcome_of(answer.extra.high, answer.saving.low) == answer.outcome;
    return answer;
}

static JmFigure spanning(JmFigure figure, JmFigure other) {
    figure.low = fmin(figure.low, other.low);
    figure.high = fmax(figure.high, other.high);
    return figure;
}

/* The break-even moves one way with the rating, so the two ends of that rating bound it. Where the
 * estimates are all there is, the rating divides out and both ends agree. */
static void cancel_rating(const Question *question, JmBasis basis, Answer *answer,
                          JmWorkings *workings) {
    JmFigure rating = question->footing.rating, *uses = &answer->uses;
    uses->low = uses->high = uses->value;
    answer->shown = TRUE;
    JmFigure extra = answer->extra, saving = answer->saving;
    extra.low = extra.high = extra.value;
    saving.low = saving.high = saving.value;
    for (int end = 0; end < 2; end++) {
        g_autoptr(JmWorkings) scratch = jm_workings_new();
        basis.rating_w = end ? rating.high : rating.low;
        Answer at_end = solve(question, basis, scratch);
        gboolean agrees = at_end.outcome == answer->outcome;
        answer->shown &= agrees && at_end.shown;
        extra = spanning(extra, at_end.extra);
        saving = spanning(saving, at_end.saving);
        uses->low = fmin(uses->low, at_end.uses.low);
        uses->high =
            agrees || at_end.outcome == ALWAYS ? fmax(uses->high, at_end.uses.high) : INFINITY;
    }
    jm_workings_replace(workings, "extra", extra);
    jm_workings_replace(workings, "saving", saving);
    if (!jm_figure_is_lower_bound(*uses))
        uses->reason = NULL;
    g_autofree char *origin = g_strdup_printf(
        "the same, with the CPU rating that the sides share (%s) moved on both at once",
        jm_words_figure(rating));
    jm_workings_give(workings, "breakeven", *uses, origin);
}

static void set_worked(json_t *object, const JmWorkings *workings, const char *const *names) {
    for (; *names; names++)
        jm_figure_set(object, *names, jm_workings_get(workings, *names));
}

/* What each side costs at the scenario's interval: e + T / N. */
static json_t *amortised(const Question *question, JmWorkings *workings) {
    if (!json_is_object(json_object_get(question->scenario, "retrain_every")))
        return json_null();
    jm_scenario_give_interval(question->scenario, question->units, workings);
    jm_workings_compute(workings, "a_per_1000", "J", "each * 1000 + once * 1000 / retrain_every");
    jm_workings_compute(workings, "b_per_1000", "J",
                        question->b.once->len ? "versus * 1000 + versus_once * 1000 / retrain_every"
                                              : "versus * 1000");
    json_t *object = json_object();
    set_worked(object, workings,
               (const char *[]){"retrain_every", "a_per_1000", "b_per_1000", NULL});
    return object;
}

static json_t *under(const Question *question, const char *accounting, JmWorkings *workings) {
    jm_workings_section(workings, "By %s", jm_words_accounting(accounting));
    JmBasis basis = {accounting, question->unit};
    Answer answer = solve(question, basis, workings);
    if (question->footing.mixed_baselines && !g_str_equal(accounting, "total")) {
        answer = (Answer){.outcome = UNKNOWN};
        answer.uses = jm_figure_missing(question->units, question->footing.boundary,
                                        "one idle baseline is bare and another loaded");
        jm_workings_give(workings, "extra", jm_figure_scale(answer.uses, 1, "J"), "withdrawn");
        jm_workings_give(workings, "saving", jm_figure_scale(answer.uses, 1, "J"), "withdrawn");
        jm_workings_give(workings, "breakeven", answer.uses, "withdrawn");
    }
    if (!jm_figure_is_missing(question->footing.rating) && !jm_figure_is_missing(answer.uses))
        cancel_rating(question, basis, &answer, workings);
    jm_workings_replace(workings, "breakeven", answer.uses);
    jm_scenario_give(question->scenario, "uses_per_day", question->units, workings);
    jm_workings_compute(workings, "days", "days", "breakeven / uses_per_day");
    json_t *object = json_pack("{ss sb so}", "outcome", OUTCOMES[answer.outcome], "shown",
                               answer.shown, "amortised", amortised(question, workings));
    set_worked(object, workings,
               (const char *[]){"once", "each", "versus_once", "versus", "extra", "saving",
                                "breakeven", "days", NULL});
    return object;
}

static void append_crossing(GString *text, const Question *question, const json_t *result,
                            gboolean after) {
    JmFigure uses = jm_figure_get(result, "breakeven"), days = jm_figure_get(result, "days");
    gboolean has_days = !jm_figure_is_missing(days);
    g_string_append_printf(text, "A is cheaper %s %s %s", after ? "after" : "only for the first",
                           jm_words_crossing(result, uses), question->units);
    if (has_days)
        g_string_append_printf(text, ", or %s days", jm_words_crossing(result, days));
    if (after)
        g_string_append_printf(text, ": it wins if retrained less often than every %s %s%s",
                               jm_words_crossing_value(result, has_days ? days : uses),
                               has_days ? "days" : question->units,
                               question->b.once->len ? ", with B's one-time cost paid as often"
                                                     : "");
    g_string_append_c(text, '.');
}

static json_t *conclusion(const Question *question, const json_t *result, const char *rests_on) {
    const json_t *answer = json_object_get(result, rests_on);
    const char *outcome = jm_json_get_text(answer, "outcome", "");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "By %s%s, ", jm_words_accounting(rests_on),
                    question->footing.directional ? ", and only as a direction" : "");
    if (g_str_equal(outcome, "never"))
        g_string_append(text, "A never breaks even: it costs no less than B at each use.");
    else if (g_str_equal(outcome, "always"))
        g_string_append(text, "A is cheaper from the first use: it has nothing to repay.");
    else
        append_crossing(text, question, result, g_str_equal(outcome, "after"));
    if (!json_is_true(json_object_get(answer, "shown")))
        g_string_append_printf(text, " That is not shown: within the intervals, %s.",
                               g_str_equal(outcome, "never") ? "A may yet pay off"
                               : jm_figure_is_lower_bound(jm_figure_get(answer, "breakeven"))
                                   ? "the break-even may never come"
                                   : "either side may cost more at the start");
    if (json_is_true(json_object_get(result, "single_runs")))
        g_string_append(text,
                        " That rests on work that ran once, so its repeatability is unknown.");
    const char *other_key = g_str_equal(rests_on, "total") ? "above_idle" : "total";
    const char *other = jm_json_get_text(json_object_get(result, other_key), "outcome", "");
    if (!g_str_equal(other, "unknown") && !g_str_equal(other, outcome))
        g_string_append_printf(text, " By %s the answer is another.",
                               jm_words_accounting(other_key));
    return jm_json_text(text->str);
}

static gboolean find_unit(Question *question, GError **error) {
    const char *a = jm_operand_unit(question->a.each), *b = jm_operand_unit(question->b.each);
    gboolean a_is_open = !a || (g_str_equal(a, "unit") && g_strcmp0(b, "execution") != 0);
    gboolean b_is_open = !b || (g_str_equal(b, "unit") && g_strcmp0(a, "execution") != 0);
    if (!a_is_open && !b_is_open && jm_words_plural(a) != jm_words_plural(b)) {
        g_set_error(error, JM_ERROR, JM_ERROR_USAGE,
                    "'%s' counts %s, but '%s' counts %s; both sides must count the same work",
                    question->a.each->label, jm_words_plural(a), question->b.each->label,
                    jm_words_plural(b));
        return FALSE;
    }
    question->unit = !a_is_open ? a : b ? b : a ? a : "use";
    question->units = jm_words_plural(question->unit);
    return TRUE;
}

static gboolean gather(GPtrArray *all, JmOption option, json_t *notes, GError **error) {
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_ptr_array_extend(own, option.once, NULL, NULL);
    jm_operand_narrow(option.each);
    g_ptr_array_add(own, option.each);
    g_ptr_array_extend(all, own, NULL, NULL);
    return jm_footing_check_once(option.once, notes, error) &&
           jm_footing_check_apart(own, notes, error);
}

static gboolean has_single_run(const GPtrArray *operands) {
    for (guint i = 0; i < operands->len; i++) {
        const JmOperand *operand = operands->pdata[i];
        JmFigure energy = jm_operand_energy(operand);
        if (operand->run && energy.kind != JM_KIND_BORROWED && !energy.unrepeatable &&
            isnan(energy.uncertainty.repeatability))
            return TRUE;
    }
    return FALSE;
}

static json_t *option_json(JmOption option) {
    return json_pack("{so so}", "once", jm_operands_to_json(option.once), "each",
                     jm_operand_to_json(option.each));
}

json_t *jm_breakeven(JmOption a, JmOption b, json_t *scenario, GError **error) {
    Question question = {a, b, .scenario = scenario};
    g_autoptr(json_t) notes = json_array();
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    if (!gather(all, a, notes, error) || !gather(all, b, notes, error) ||
        !jm_footing_find(all, &question.footing, notes, error) || !find_unit(&question, error))
        return NULL;
    const char *rests_on = jm_scenario_accounting(scenario);
    g_autoptr(JmWorkings) workings = jm_workings_new();
    g_autoptr(json_t) result =
        json_pack("{si ss ss ss sb so so sO}", "format", JM_FORMAT, "kind", "breakeven", "unit",
                  question.unit, "rests_on", rests_on, "directional", question.footing.directional,
                  "a", option_json(a), "b", option_json(b), "scenario", scenario);
    json_object_set_new(result, "single_runs", json_boolean(has_single_run(all)));
    json_object_set_new(result, "total", under(&question, "total", workings));
    json_object_set_new(result, "above_idle", under(&question, "above_idle", workings));
    const json_t *answer = json_object_get(result, rests_on);
    if (g_str_equal(jm_json_get_text(answer, "outcome", ""), "unknown")) {
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "there is no break-even by %s: %s",
                    jm_words_accounting(rests_on), jm_figure_get(answer, "breakeven").reason);
        return NULL;
    }
    for (const char *const *key = (const char *[]){"breakeven", "days", "outcome", "shown", NULL};
         *key; key++)
        json_object_set(result, *key, json_object_get(answer, *key));
    json_object_set_new(result, "conclusion", conclusion(&question, result, rests_on));
    json_object_set(result, "notes", notes);
    json_object_set(result, "workings", jm_workings_lines(workings));
    return g_steal_pointer(&result);
}
