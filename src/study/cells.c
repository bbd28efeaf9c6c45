#include "study/cells.h"

#include "bench/compare.h"
#include "cost/breakeven.h"
#include "cost/cost.h"
#include "cost/footing.h"
#include "run/units.h"
#include "store/store.h"

#include <math.h>

typedef struct {
    const JmStudyCell *cell;
    json_t *runs[JM_STEP_KINDS]; /* NULL where the step is not finished */
    json_t *json;
} Loaded;

typedef struct {
    const JmStudy *study;
    json_t *costs, *refusals;
} Gathering;

static void clear_loaded(void *data) {
    Loaded *it = data;
    for (int kind = 0; kind < JM_STEP_KINDS; kind++)
        json_decref(it->runs[kind]);
    json_decref(it->json);
}

static void refuse(Gathering all, const Loaded *it, const char *why) {
    g_autofree char *text = g_strdup_printf("'%s': %s", it->cell->name, why);
    json_array_append_new(all.refusals, jm_json_text(text));
}

static void load(Gathering all, Loaded *it, const JmAccounting *accounting) {
    for (int kind = 0; kind < JM_STEP_KINDS; kind++) {
        const JmStep *step = it->cell->steps[kind];
        g_autoptr(GError) error = NULL;
        json_decref(it->runs[kind]);
        it->runs[kind] =
            step && step->folder
                ? jm_store_load(step->folder, kind == JM_STEP_FIT ? NULL : accounting, &error)
                : NULL;
        if (error)
            refuse(all, it, error->message);
    }
}

/* What the cell's energy is read from: its repeats if it has them. NULL if there is nothing. */
static JmOperand *subject_of(Gathering all, const Loaded *it, GError **error) {
    json_t *repeated = it->runs[it->runs[JM_STEP_LLM] ? JM_STEP_LLM : JM_STEP_BENCH];
    json_t *run = repeated ? repeated : it->runs[JM_STEP_RUN];
    return run ? jm_operand_of_run(run, repeated ? NULL : all.study->region, error) : NULL;
}

static const char *energy_key(const Loaded *it) {
    return it->cell->steps[JM_STEP_LLM] ? "per_unit" : "energy";
}

static json_t *place_json(const Loaded *it) {
    const JmStudyCell *cell = it->cell;
    json_t *runs = json_object(), *failures = json_array();
    gboolean is_whole = TRUE;
    for (int kind = 0; kind < JM_STEP_KINDS; kind++) {
        const JmStep *step = cell->steps[kind];
        if (!step)
            continue;
        is_whole &= it->runs[kind] != NULL;
        json_object_set(runs, jm_step_command(step), json_object_get(it->runs[kind], "id"));
        if (step->failure)
            json_array_append_new(failures, json_pack("{ss so}", "step", jm_step_command(step),
                                                      "reason", jm_json_text(step->failure)));
    }
    const char *status = json_array_size(failures) ? "failed"
                         : is_whole                ? "complete"
                                                   : "unfinished";
    return json_pack("{ss ss ss? ss? ss so so}", "name", cell->name, "contender", cell->contender,
                     "data", cell->data, "device", cell->device, "status", status, "runs", runs,
                     "failures", failures);
}

/* A value without an item speaks for the run. Otherwise the items weigh alike. */
static double metric_of(const Loaded *it, const char *name) {
    if (it->runs[JM_STEP_SCORE])
        return jm_figure_get(it->runs[JM_STEP_SCORE], "accuracy").value;
    const json_t *metrics = json_object_get(it->runs[JM_STEP_RUN], "metrics");
    double sum = 0, count = 0;
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        const json_t *metric = json_array_get(metrics, i);
        if (g_strcmp0(jm_json_get_text(metric, "name", ""), name) != 0)
            continue;
        if (!*jm_json_get_text(metric, "item", ""))
            return jm_json_get_number(metric, "value", NAN);
        sum += jm_json_get_number(metric, "value", NAN);
        count++;
    }
    return count > 0 ? sum / count : NAN;
}

static void add_regions(const Loaded *it) {
    const json_t *marked = json_object_get(it->runs[JM_STEP_RUN], "regions");
    json_t *regions = json_array();
    for (size_t i = 0; i < json_array_size(marked); i++) {
        json_t *region = json_object();
        jm_json_copy_keys(
            region, json_array_get(marked, i),
            (const char *[]){"name", "units", "energy", "above_idle", "duration_s", NULL});
        json_array_append_new(regions, region);
    }
    json_object_set_new(it->json, "regions", regions);
}

static void add_figures(Gathering all, const Loaded *it) {
    g_autoptr(GError) error = NULL;
    g_autoptr(JmOperand) subject = subject_of(all, it, &error);
    if (error)
        refuse(all, it, error->message);
    const json_t *part = subject ? subject->part : NULL;
    json_object_set(it->json, "energy", json_object_get(part, energy_key(it)));
    json_object_set(
        it->json, "above_idle",
        json_object_get(part, it->runs[JM_STEP_LLM] ? "above_idle_per_unit" : "above_idle"));
    json_t *repeats = json_object_get(part, "samples") ? json_object() : json_null();
    jm_json_copy_keys(repeats, part, (const char *[]){"runs", "variation", "repeatable", NULL});
    json_object_set_new(it->json, "repeats", repeats);
    double metric = metric_of(it, all.study->metric);
    json_object_set_new(it->json, "metric", jm_json_number(metric));
    if (all.study->metric && it->runs[JM_STEP_RUN] && isnan(metric)) {
        g_autofree char *why = g_strdup_printf("it reported no metric '%s'", all.study->metric);
        refuse(all, it, why);
    }
    add_regions(it);
}

/* NULL if the run marks no inference. */
static JmOperand *use_of(const JmStudy *study, json_t *run) {
    if (study->inference || !jm_units_source(run))
        return jm_operand_of_run(run, study->inference ? study->inference : "predict", NULL);
    JmOperand *use = jm_operand_new(run, run);
    jm_operand_narrow(use);
    return use;
}

/* The cell's training and its use. */
static JmOption option_of(Gathering all, const Loaded *it) {
    json_t *run = it->runs[JM_STEP_RUN];
    JmOption option = {jm_operands_new(), run ? use_of(all.study, run) : NULL};
    if (option.each && !all.study->names_training)
        jm_footing_find_training(option.once, option.each);
    for (guint i = 0; run && i < all.study->training->len; i++) {
        JmOperand *region = jm_operand_of_run(run, all.study->training->pdata[i], NULL);
        if (region)
            g_ptr_array_add(option.once, region);
    }
    return option;
}

static gboolean marks_training(const json_t *run) {
    const json_t *regions = json_object_get(run, "regions");
    for (size_t i = 0; i < json_array_size(regions); i++)
        if (jm_region_is_training(jm_json_get_text(json_array_get(regions, i), "name", "")))
            return TRUE;
    return FALSE;
}

static void clear_option(JmOption *option) {
    g_ptr_array_unref(option->once);
    g_clear_pointer(&option->each, jm_operand_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JmOption, clear_option)

static void add_cost(Gathering all, const Loaded *it) {
    g_auto(JmOption) option = option_of(all, it);
    g_autoptr(json_t) scenario = json_copy(all.study->scenario);
    if (!option.each && (option.once->len > 0 ||
                         (!all.study->names_training && marks_training(it->runs[JM_STEP_RUN])))) {
        refuse(all, it,
               "it marks a training but no inference, so it is not priced; count the units of a "
               "region, or name it under 'inference'");
        return;
    }
    if (!option.each && !(option.each = subject_of(all, it, NULL)))
        return;
    if (option.once->len == 0 && !option.each->whole)
        json_object_set_new(scenario, "retrain_every", json_string("never"));
    g_autoptr(GError) error = NULL;
    json_t *cost = jm_cost(option.each, option.once, scenario, &error);
    if (!cost) {
        refuse(all, it, error->message);
        return;
    }
    const json_t *answer = json_object_get(cost, jm_json_get_text(cost, "rests_on", ""));
    json_object_set(it->json, "unit", json_object_get(cost, "unit"));
    json_object_set(it->json, "per_1000",
                    json_object_get(json_object_get(answer, "per_1000"), "sum"));
    json_object_set_new(cost, "name", json_string(it->cell->name));
    json_object_del(cost, "workings");
    json_array_append_new(all.costs, cost);
}

/* Side A is the one that trains; if both do, the later. */
static void add_breakeven(Gathering all, const Loaded *first, const Loaded *it) {
    g_auto(JmOption) own = option_of(all, it), other = option_of(all, first);
    if (!own.each || !other.each || own.once->len + other.once->len == 0)
        return;
    gboolean trains = own.once->len > 0;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) found =
        jm_breakeven(trains ? own : other, trains ? other : own, all.study->scenario, &error);
    if (!found) {
        refuse(all, it, error->message);
        return;
    }
    json_t *breakeven = json_pack("{ss ss}", "a", (trains ? it : first)->cell->contender, "b",
                                  (trains ? first : it)->cell->contender);
    jm_json_copy_keys(
        breakeven, found,
        (const char *[]){"breakeven", "outcome", "shown", "unit", "directional", NULL});
    json_object_set_new(it->json, "breakeven", breakeven);
}

static void set_against(Gathering all, const Loaded *first, const Loaded *it) {
    g_autoptr(JmOperand) a = subject_of(all, first, NULL), b = subject_of(all, it, NULL);
    json_object_set_new(it->json, "versus", json_string(first->cell->contender));
    if (!a || !b)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) comparison =
        jm_compare_sides(jm_operand_side(a), jm_operand_side(b), !it->runs[JM_STEP_LLM], &error);
    if (comparison)
        json_object_set(it->json, "ratio",
                        json_object_get(json_object_get(comparison, "total"), "ratio"));
    else
        refuse(all, it, error->message);
    add_breakeven(all, first, it);
}

/* As `compare` does: if any work ran unseen, every side gets its estimate. */
static void level(Gathering all, GArray *cells) {
    gboolean needs_estimates = FALSE;
    for (guint i = 0; i < cells->len; i++) {
        g_autoptr(JmOperand) subject = subject_of(all, &g_array_index(cells, Loaded, i), NULL);
        needs_estimates |= subject && jm_compare_needs_estimates(subject->run);
    }
    for (guint i = 0; needs_estimates && i < cells->len; i++) {
        Loaded *it = &g_array_index(cells, Loaded, i);
        g_autoptr(JmOperand) seen = subject_of(all, it, NULL);
        if (seen)
            json_object_set(it->json, "measured", json_object_get(seen->part, energy_key(it)));
        load(all, it, &(JmAccounting){.with_estimates = TRUE});
    }
}

json_t *jm_study_cells(const JmStudy *study, const JmAccounting *accounting, json_t *costs,
                       json_t *refusals) {
    Gathering all = {study, costs, refusals};
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(Loaded));
    g_array_set_clear_func(cells, clear_loaded);
    for (guint i = 0; i < study->cells->len; i++) {
        Loaded it = {study->cells->pdata[i]};
        load(all, &it, accounting);
        it.json = place_json(&it);
        g_array_append_val(cells, it);
    }
    if (!accounting)
        level(all, cells);
    json_t *list = json_array();
    const Loaded *first = NULL;
    for (guint i = 0; i < cells->len; i++) {
        const Loaded *it = &g_array_index(cells, Loaded, i);
        add_figures(all, it);
        add_cost(all, it);
        if (first && first->cell->data == it->cell->data && first->cell->device == it->cell->device)
            set_against(all, first, it);
        else
            first = it;
        json_array_append(list, it->json);
    }
    return list;
}
