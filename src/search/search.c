#include "search/search.h"

#include "search/optimiser.h"
#include "search/reading.h"
#include "stats/pareto.h"

/* A lucky reading that falls uncovers the trials that it hid, which then need repeats of their own.
 * Under pure noise that would go on through most of them. */
enum { MOST_WAVES = 3 };

static void clear_standing(void *standing) {
    json_decref(((JmStanding *)standing)->readings);
}

JmSearch *jm_search_new(const JmSearchPlan *plan, JmLogbook *logbook) {
    JmSearch *search = g_new(JmSearch, 1);
    *search = (JmSearch){plan, logbook, g_array_new(FALSE, FALSE, sizeof(JmStanding))};
    g_array_set_clear_func(search->standings, clear_standing);
    return search;
}

void jm_search_free(JmSearch *search) {
    g_array_unref(search->standings);
    g_free(search);
}

gboolean jm_search_was_futile(const JmSearch *search) {
    int count = (int)json_array_size(search->logbook->trials);
    for (int trial = 1; trial <= count; trial++)
        if (jm_reading_is_complete(jm_logbook_reading(search->logbook, trial, 0)))
            return FALSE;
    return count >= MIN(search->plan->trials, jm_space_size(&search->plan->space));
}

void jm_search_levels(const JmSearch *search, const json_t *reading, int64_t *levels) {
    const JmSpace *space = &search->plan->space;
    for (int k = 0; k < space->count; k++) {
        int64_t level = json_integer_value(json_array_get(json_object_get(reading, "levels"), k));
        levels[k] = CLAMP(level, 0, space->parameters[k].levels - 1);
    }
}

static JmStanding *standing_of(const JmSearch *search, int trial) {
    return &g_array_index(search->standings, JmStanding, trial - 1);
}

static int trial_count(const JmSearch *search) {
    return (int)search->standings->len;
}

static void judge(const JmSearch *search, JmStanding *standing) {
    const JmGoals *goals = &search->plan->goals;
    standing->is_feasible = json_array_size(standing->readings) > 0;
    if (!standing->is_feasible)
        return;
    g_autoptr(json_t) means =
        jm_readings_numbers(standing->readings, goals, search->with_estimates);
    for (int k = 0; k < goals->count; k++) {
        double value = jm_json_get_number(means, goals->all[k].name, 0);
        standing->outcomes[k] = jm_goals_outcome(goals, k, value);
        standing->is_feasible &= k < goals->objectives || standing->outcomes[k] <= 0;
    }
}

static const json_t *take_reading(JmSearch *search, JmTrialRunner runner, int trial, int repeat,
                                  const int64_t *levels, GError **error) {
    const JmSpace *space = &search->plan->space;
    g_autoptr(json_t) words = jm_space_words(space, levels);
    g_autoptr(json_t) given = runner.run(runner.context, trial, repeat, words, error);
    if (!given)
        return NULL;
    json_t *list = json_array();
    for (int k = 0; k < space->count; k++)
        json_array_append_new(list, json_integer(levels[k]));
    g_autoptr(json_t) reading =
        json_pack("{si si so}", "trial", trial, "repeat", repeat, "levels", list);
    json_object_update(reading, given);
    g_autofree char *lack =
        jm_reading_is_complete(reading) ? jm_reading_lack(reading, &search->plan->goals) : NULL;
    if (lack)
        json_object_update_new(reading, json_pack("{ss ss}", "status", "failed", "reason", lack));
    runner.witness(runner.context, reading);
    return jm_logbook_add_reading(search->logbook, reading, error)
               ? jm_logbook_reading(search->logbook, trial, repeat)
               : NULL;
}

static void tell(const JmSearch *search, JmOptimiser *optimiser, JmStanding *standing) {
    int64_t levels[JM_MOST_PARAMETERS];
    jm_search_levels(search, standing->first, levels);
    judge(search, standing);
    jm_optimiser_tell(optimiser, levels,
                      json_array_size(standing->readings) ? standing->outcomes : NULL);
}

/* One that knows the trials so far, by the present accounting. */
static JmOptimiser *new_optimiser(const JmSearch *search) {
    const JmSearchPlan *plan = search->plan;
    JmOptimiserSettings settings = {plan->goals.objectives,
                                    plan->goals.count - plan->goals.objectives, plan->population,
                                    plan->seed};
    JmOptimiser *optimiser = jm_optimiser_new(&plan->space, settings);
    for (int trial = 1; trial <= trial_count(search); trial++)
        tell(search, optimiser, standing_of(search, trial));
    return optimiser;
}

static gboolean explore(JmSearch *search, JmTrialRunner runner, GError **error) {
    g_autoptr(JmOptimiser) optimiser = new_optimiser(search);
    for (int trial = 1; trial <= search->plan->trials; trial++) {
        const json_t *reading = jm_logbook_reading(search->logbook, trial, 0);
        int64_t levels[JM_MOST_PARAMETERS];
        if (!reading && !jm_optimiser_ask(optimiser, levels)) {
            search->is_exhausted = TRUE;
            break;
        }
        if (!reading && !(reading = take_reading(search, runner, trial, 0, levels, error)))
            return FALSE;
        JmStanding standing = {reading, json_array(), .is_confirmed = search->plan->repeats == 0};
        if (jm_reading_is_complete(reading))
            json_array_append(standing.readings, (json_t *)reading);
        g_array_append_val(search->standings, standing);
        if (search->with_estimates || search->plan->keeps_boundary ||
            !jm_reading_energy(reading, "", FALSE).work_unmeasured) {
            tell(search, optimiser, standing_of(search, trial));
            continue;
        }
        search->with_estimates = TRUE;
        jm_optimiser_free(optimiser);
        optimiser = new_optimiser(search);
    }
    return TRUE;
}

static void find_front(JmSearch *search, gboolean only_confirmed) {
    size_t objectives = search->plan->goals.objectives;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, (guint)(objectives * sizeof(double)));
    for (int trial = 1; trial <= trial_count(search); trial++) {
        JmStanding *it = standing_of(search, trial);
        it->is_on_front = it->is_feasible && (it->is_confirmed || !only_confirmed);
        if (it->is_on_front)
            g_array_append_vals(rows, it->outcomes, 1);
    }
    g_autofree bool *flags = g_new0(bool, rows->len + 1);
    jm_pareto_front((double *)rows->data, rows->len, objectives, flags);
    for (int trial = 1, row = 0; trial <= trial_count(search); trial++)
        if (standing_of(search, trial)->is_on_front)
            standing_of(search, trial)->is_on_front = flags[row++];
}

static gboolean repeat_once(JmSearch *search, JmTrialRunner runner, int trial, GError **error) {
    JmStanding *it = standing_of(search, trial);
    int64_t levels[JM_MOST_PARAMETERS];
    jm_search_levels(search, it->first, levels);
    const json_t *reading = jm_logbook_reading(search->logbook, trial, it->repeats + 1);
    if (!reading &&
        !(reading = take_reading(search, runner, trial, it->repeats + 1, levels, error)))
        return FALSE;
    if (it->repeats++ == 0)
        json_array_clear(it->readings);
    if (jm_reading_is_complete(reading))
        json_array_append(it->readings, (json_t *)reading);
    JmStanding before = *it;
    judge(search, it);
    /* What comes out the same to the last digit owes nothing to luck. */
    gboolean is_exact = it->repeats == 1 && it->is_feasible;
    for (int k = 0; k < search->plan->goals.count; k++)
        is_exact &= it->outcomes[k] == before.outcomes[k];
    it->is_confirmed = is_exact || it->repeats == search->plan->repeats;
    return TRUE;
}

/* The front takes turns, so that a machine that warms up favours none of it. */
static gboolean confirm(JmSearch *search, JmTrialRunner runner, GError **error) {
    for (int wave = 0; wave < MOST_WAVES; wave++) {
        find_front(search, FALSE);
        for (int round = 0; round < search->plan->repeats; round++) {
            for (int trial = 1; trial <= trial_count(search); trial++) {
                const JmStanding *it = standing_of(search, trial);
                if (it->is_on_front && !it->is_confirmed &&
                    !repeat_once(search, runner, trial, error))
                    return FALSE;
            }
        }
    }
    return TRUE;
}

gboolean jm_search_run(JmSearch *search, JmTrialRunner runner, GError **error) {
    gboolean is_complete = explore(search, runner, error) && confirm(search, runner, error);
    find_front(search, is_complete);
    return is_complete;
}
