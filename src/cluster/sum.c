#include "cluster/sum.h"

#include "run/units.h"

#include <math.h>

void jm_figure_sum_add(JmFigureSum *sum, JmFigure part) {
    if (jm_figure_is_missing(part)) {
        sum->absent = part;
        return;
    }
    /* The roster has seen to it that no device counts twice. */
    sum->sum.devices = "the earlier runs";
    part.devices = "this run";
    sum->sum = sum->sum.unit ? jm_figure_add_parts(sum->sum, part) : part;
    sum->sum.devices = NULL;
}

JmFigure jm_figure_sum_total(const JmFigureSum *sum, const char *shortfall) {
    if (!sum->sum.unit)
        return sum->absent.unit ? sum->absent : jm_figure_missing("J", 0, "no node counted it");
    if (!shortfall && sum->absent.unit)
        shortfall = "a node has no such figure";
    JmFigure total = sum->sum;
    if (shortfall && jm_figure_is_lower_bound(total))
        total.reason = g_intern_string(shortfall);
    return shortfall ? jm_figure_at_least(total, shortfall) : total;
}

static gboolean has_units(const json_t *regions) {
    for (size_t i = 0; i < json_array_size(regions); i++)
        if (jm_json_get_number(json_array_get(regions, i), "units", 0) > 0)
            return TRUE;
    return FALSE;
}

JmTerm jm_term_from_json(const json_t *region) {
    const json_t *per_unit = json_object_get(region, "per_unit");
    const json_t *estimate = json_object_get(region, "estimate");
    double units = jm_json_get_number(region, "units", 0);
    const char *refusal =
        json_is_number(json_object_get(per_unit, "value"))
            ? NULL
            : jm_json_get_text(per_unit, "reason", "a node has no figure per unit");
    return (JmTerm){
        .name = g_intern_string(jm_json_get_text(region, "name", "")),
        .unit = g_intern_string(jm_json_get_text(region, "unit", NULL)),
        .refusal = g_intern_string(refusal),
        .energy = jm_figure_get(region, "energy"),
        .above_idle = jm_figure_get(region, "above_idle"),
        .estimate = jm_figure_get(estimate, "energy"),
        .cpu_time = jm_figure_get(estimate, "cpu_time"),
        .has_estimate = estimate != NULL,
        .counts_estimate = json_is_true(json_object_get(estimate, "counted")),
        .is_open = json_is_true(json_object_get(region, "open")),
        .has_work = units > 0 || has_units(json_object_get(region, "regions")),
        .count = jm_json_get_number(region, "count", 0),
        .units = units,
        .duration_s = jm_json_get_number(region, "duration_s", 0),
    };
}

void jm_sum_add_work(JmSum *sum, const JmTerm *term) {
    sum->count += term->count;
    sum->is_open |= term->is_open;
    if (!term->has_work)
        return;
    if (term->refusal)
        sum->refusal = term->refusal;
    else if (sum->units > 0 && g_strcmp0(term->unit, sum->unit) != 0)
        sum->refusal = "the nodes count different units";
    sum->units += term->units > 0 ? term->units : NAN;
    sum->unit = term->unit;
}

void jm_sum_add_figures(JmSum *sum, const JmTerm *term) {
    jm_figure_sum_add(&sum->energy, term->energy);
    jm_figure_sum_add(&sum->above_idle, term->above_idle);
    if (!term->has_estimate)
        return;
    sum->has_estimate = TRUE;
    sum->counts_estimate |= term->counts_estimate;
    jm_figure_sum_add(&sum->estimate, term->estimate);
    jm_figure_sum_add(&sum->cpu_time, term->cpu_time);
}

static JmFigure total(const JmFigureSum *sum, const char *shortfall, const char *refusal) {
    JmFigure figure = jm_figure_sum_total(sum, shortfall);
    return refusal ? jm_figure_missing(figure.unit, figure.boundary, refusal) : figure;
}

/* What is missing took its units with it, so their quotient is not even a bound. */
static JmUnits units_of(const JmSum *sum, const char *shortfall) {
    if (sum->units == 0)
        return (JmUnits){sum->count > 0 ? 0 : NAN, .refusal = "no units were counted"};
    const char *refusal = shortfall ? shortfall : sum->refusal;
    return (JmUnits){refusal ? NAN : sum->units, sum->unit, refusal};
}

void jm_sum_write(const JmSum *sum, const char *shortfall, const char *refusal, json_t *object) {
    JmUnits units = units_of(sum, shortfall);
    JmFigure energy = total(&sum->energy, shortfall, refusal);
    JmFigure above_idle = total(&sum->above_idle, shortfall, refusal);
    gboolean is_whole = units.count == floor(units.count) && units.count < 1e15;
    json_object_update_new(object, json_pack("{sf so ss?}", "duration_s", sum->duration_s, "units",
                                             is_whole ? json_integer((json_int_t)units.count)
                                                      : jm_json_number(units.count),
                                             "unit", units.name));
    jm_figure_set(object, "energy", energy);
    jm_figure_set(object, "above_idle", above_idle);
    jm_units_set_figures(object, energy, above_idle, units);
    jm_figure_set(object, "mean_power", jm_figure_scale(energy, 1 / sum->duration_s, "W"));
    jm_figure_set(object, "idle_share",
                  jm_figure_is_lower_bound(above_idle)
                      ? jm_figure_missing("1", energy.boundary, above_idle.reason)
                      : jm_figure_divide(jm_figure_subtract(energy, above_idle), energy, "1"));
    json_object_set_new(object, "energy_wh", jm_json_number(energy.value / JM_J_PER_WH));
    if (!sum->has_estimate)
        return;
    json_t *estimate = json_pack("{sb}", "counted", sum->counts_estimate);
    jm_figure_set(estimate, "energy", total(&sum->estimate, shortfall, refusal));
    jm_figure_set(estimate, "cpu_time", total(&sum->cpu_time, shortfall, refusal));
    json_object_set_new(object, "estimate", estimate);
}
