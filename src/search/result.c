#include "search/result.h"

#include "figure/note.h"
#include "run/extend.h"
#include "search/reading.h"
#include "store/store.h"

#include <math.h>

json_t *jm_search_plan_to_json(const JmSearchPlan *plan) {
    json_t *object = json_pack("{so si sI}", "parameters", jm_space_to_json(&plan->space),
                               "population", plan->population, "seed", (json_int_t)plan->seed);
    json_object_update_new(object, jm_goals_to_json(&plan->goals));
    return object;
}

static json_t *entry_of(const JmSearch *search, const json_t *reading, json_t *numbers) {
    int64_t levels[JM_MOST_PARAMETERS];
    jm_search_levels(search, reading, levels);
    return json_pack("{sO so so}", "trial", json_object_get(reading, "trial"), "params",
                     jm_space_values(&search->plan->space, levels), "metrics", numbers);
}

static json_t *member_json(const JmSearch *search, const JmStanding *it) {
    const JmGoals *goals = &search->plan->goals;
    gboolean estimates = search->with_estimates;
    json_t *entry =
        entry_of(search, it->first, jm_readings_numbers(it->readings, goals, estimates));
    json_t *figures = json_object();
    for (const JmGoal *goal = goals->all; goal < goals->all + goals->count; goal++)
        if (goal->quantity == JM_GOAL_ENERGY)
            jm_figure_set(figures, goal->name,
                          jm_readings_energy(it->readings, goal->region, estimates));
    json_object_update_new(entry,
                           json_pack("{so so si}", "figures", figures, "first_metrics",
                                     jm_reading_numbers(it->first, goals, estimates), "repeats",
                                     it->repeats ? (int)json_array_size(it->readings) : 0));
    return entry;
}

static int by_first_objective(const void *first, const void *second) {
    double a = (*(JmStanding *const *)first)->outcomes[0],
           b = (*(JmStanding *const *)second)->outcomes[0];
    return (a > b) - (a < b);
}

static json_t *front_json(const JmSearch *search) {
    g_autoptr(GPtrArray) front = g_ptr_array_new();
    for (guint i = 0; i < search->standings->len; i++)
        if (g_array_index(search->standings, JmStanding, i).is_on_front)
            g_ptr_array_add(front, &g_array_index(search->standings, JmStanding, i));
    g_ptr_array_sort(front, by_first_objective);
    json_t *list = json_array();
    for (guint i = 0; i < front->len; i++)
        json_array_append_new(list, member_json(search, front->pdata[i]));
    return list;
}

static json_t *trial_json(const JmSearch *search, const JmStanding *it) {
    json_t *entry =
        entry_of(search, it->first,
                 jm_reading_numbers(it->first, &search->plan->goals, search->with_estimates));
    const json_t *decisive = it->first;
    if (it->repeats > 0 && json_array_size(it->readings) == 0)
        decisive = jm_logbook_reading(search->logbook, jm_json_get_count(it->first, "trial", 0),
                                      it->repeats);
    json_object_update_new(entry, json_pack("{ss ss* sb so}", "status",
                                            jm_json_get_text(decisive, "status", "failed"),
                                            "reason", jm_json_get_text(decisive, "reason", NULL),
                                            "feasible", it->is_feasible, "duration_s",
                                            jm_json_number(jm_reading_duration_s(it->first, ""))));
    return entry;
}

typedef struct {
    int count;
    double duration_s;
    JmFigure energy;
} Bill;

static void charge(Bill *bill, double duration_s, JmFigure energy) {
    bill->duration_s += duration_s;
    bill->energy = bill->count++ ? jm_figure_add_spans(bill->energy, energy) : energy;
}

static json_t *bill_json(Bill bill) {
    return json_pack(
        "{si so so}", "count", bill.count, "duration_s", jm_json_number(bill.duration_s), "energy",
        jm_figure_to_json(bill.count ? bill.energy : jm_figure_missing("J", 0, "none was run")));
}

static JmFigure energy_of_run(const json_t *run, gboolean with_estimates) {
    const json_t *estimate = json_object_get(run, "estimate");
    JmFigure energy = jm_figure_get(run, "energy");
    return with_estimates && json_is_false(json_object_get(estimate, "counted"))
               ? jm_figure_add_parts(energy, jm_figure_get(estimate, "energy"))
               : energy;
}

/* The sittings also hold what the readings do not: the optimiser, and commands that were cut off.
 */
static Bill bill_of_sittings(const JmSearch *search, const json_t *latest, const char *root) {
    Bill bill = {0};
    charge(&bill, jm_json_get_number(latest, "duration_s", NAN),
           energy_of_run(latest, search->with_estimates));
    const json_t *ids = search->logbook->sittings;
    for (size_t i = 0; i + 1 < json_array_size(ids); i++) {
        g_autofree char *folder =
            g_build_filename(root, json_string_value(json_array_get(ids, i)), NULL);
        g_autoptr(json_t) run = jm_store_load(folder, NULL, NULL);
        charge(&bill, jm_json_get_number(run, "duration_s", NAN),
               run ? energy_of_run(run, search->with_estimates)
                   : jm_figure_missing("J", bill.energy.boundary,
                                       "the run of an earlier sitting is gone"));
    }
    return bill;
}

static json_t *cost_json(const JmSearch *search, const json_t *run, const char *root) {
    Bill bills[2] = {0};
    for (int trial = 1; jm_logbook_reading(search->logbook, trial, 0); trial++) {
        const json_t *reading;
        for (int repeat = 0; (reading = jm_logbook_reading(search->logbook, trial, repeat));
             repeat++)
            charge(&bills[repeat > 0], jm_reading_duration_s(reading, ""),
                   jm_reading_energy(reading, "", search->with_estimates));
    }
    return json_pack("{so so so}", "trials", bill_json(bills[0]), "repeats", bill_json(bills[1]),
                     "sittings", bill_json(bill_of_sittings(search, run, root)));
}

static gboolean was_reported(const JmSearch *search, const char *name) {
    for (guint i = 0; i < search->standings->len; i++) {
        const json_t *first = g_array_index(search->standings, JmStanding, i).first;
        if (json_object_get(json_object_get(first, "metrics"), name))
            return TRUE;
    }
    return FALSE;
}

static void add_notes(json_t *run, const JmSearch *search) {
    const JmGoals *goals = &search->plan->goals;
    for (const JmGoal *goal = goals->all; goal < goals->all + goals->count; goal++) {
        g_autofree char *namesake = jm_goal_name_of_metric(goal->name);
        if (goal->quantity != JM_GOAL_METRIC && was_reported(search, namesake))
            jm_note_add(run, "namesake",
                        "'%s' is the meter's figure here. The command's metric of that "
                        "name goes by '%s'.",
                        goal->name, namesake);
    }
    if (search->with_estimates)
        jm_note_add(run, "directional",
                    "Work ran on a CPU that no sensor saw, so every trial's energy "
                    "includes an estimate of it, and their order is directional.");
    if (search->is_exhausted)
        jm_note_add(run, "exhausted", "Every configuration was tried.");
}

void jm_result_add_search(json_t *run, const JmSearch *search, const char *root) {
    jm_result_set_kind(run, "search");
    json_t *plan = jm_search_plan_to_json(search->plan), *trials = json_array();
    json_object_update_new(plan, json_pack("{si si}", "trials", search->plan->trials, "repeats",
                                           search->plan->repeats));
    for (guint i = 0; i < search->standings->len; i++)
        json_array_append_new(trials,
                              trial_json(search, &g_array_index(search->standings, JmStanding, i)));
    /* The run's own metrics would be those of whichever trial came last. */
    json_object_update_new(run, json_pack("{s[] so so so so}", "metrics", "search", plan, "front",
                                          front_json(search), "cost", cost_json(search, run, root),
                                          "trials", trials));
    add_notes(run, search);
}
