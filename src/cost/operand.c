#include "cost/operand.h"

#include "cost/words.h"
#include "figure/error.h"
#include "run/explain.h"
#include "run/units.h"
#include "sheet/typed.h"

#include <math.h>

static const char *key_of(const char *accounting, gboolean per_unit) {
    if (g_str_equal(accounting, "total"))
        return per_unit ? "per_unit" : "energy";
    return per_unit ? "above_idle_per_unit" : "above_idle";
}

JmOperand *jm_operand_typed(const char *text, const char *accounting, const char *citation,
                            GError **error) {
    JmFigure energy;
    if (!jm_typed_energy(text, &energy, error))
        return NULL;
    if (citation) {
        g_autofree char *valid = g_utf8_make_valid(citation, -1);
        energy.kind = JM_KIND_BORROWED;
        energy.source = g_intern_string(valid);
    }
    const char *per = strchr(energy.unit, '/');
    JmOperand *operand = g_new0(JmOperand, 1);
    operand->label = g_strdup(text);
    operand->part = json_pack("{ss?}", "unit", per ? per + 1 : NULL);
    JmFigure other = jm_figure_missing("J", 0, "a typed figure has no idle baseline");
    jm_figure_set(operand->part, "energy", other);
    jm_figure_set(operand->part, "above_idle", other);
    jm_figure_set(operand->part, key_of(accounting, FALSE), energy);
    return operand;
}

static const char *name_of(const json_t *run) {
    return jm_json_get_text(run, "name", jm_json_get_text(run, "id", "run"));
}

JmOperand *jm_operand_new(json_t *run, json_t *part) {
    JmOperand *operand = g_new(JmOperand, 1);
    gboolean one_name = g_str_equal(name_of(run), name_of(part));
    *operand = (JmOperand){json_incref(run), json_copy(part), .whole = part == run};
    operand->label = g_strconcat(name_of(run), one_name ? NULL : "/", name_of(part), NULL);
    return operand;
}

JmOperand *jm_operand_of_run(json_t *run, const char *name, GError **error) {
    enum { MOST_LISTED = 20 };
    const json_t *results = json_object_get(run, "results");
    const json_t *parts = results ? results : json_object_get(run, "regions");
    if (!name && (!results || json_array_size(results) == 1))
        return jm_operand_new(run, results ? json_array_get(results, 0) : run);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        if (g_strcmp0(name_of(json_array_get(parts, i)), name) == 0)
            return jm_operand_new(run, json_array_get(parts, i));
        if (i < MOST_LISTED)
            g_string_append_printf(names, "%s'%s'", i ? ", " : "",
                                   name_of(json_array_get(parts, i)));
    }
    if (g_strcmp0(name, "load") == 0 && json_is_object(json_object_get(run, "load"))) /* of `llm` */
        return jm_operand_new(run, json_object_get(run, "load"));
    const char *known = names->len ? names->str : "none";
    if (name)
        g_set_error(error, JM_ERROR, JM_ERROR_USAGE, "'%s' has no %s '%s'; it has %s", name_of(run),
                    results ? "result" : "region", name, known);
    else
        g_set_error(error, JM_ERROR, JM_ERROR_USAGE, "name a result of '%s' as RUN/NAME; it has %s",
                    name_of(run), known);
    return NULL;
}

JmOperand *jm_operand_copy(const JmOperand *operand) {
    JmOperand copy = {json_incref(operand->run), json_copy(operand->part), g_strdup(operand->label),
                      operand->whole, operand->narrowed_to};
    return g_memdup2(&copy, sizeof copy);
}

void jm_operand_narrow(JmOperand *operand) {
    if (!jm_units_source(operand->part))
        return;
    operand->narrowed_to = g_intern_string(jm_units_source(operand->part));
    g_autoptr(json_t) source = json_incref(json_object_get(operand->part, JM_PER_UNIT_OF));
    json_object_del(operand->part, JM_PER_UNIT_OF);
    json_object_del(operand->part, "regions");
    json_object_update(operand->part, source);
    if (!operand->whole)
        return;
    g_autofree char *label = operand->label;
    operand->label = g_strconcat(label, "/", operand->narrowed_to, NULL);
    operand->whole = FALSE;
}

void jm_operand_free(JmOperand *operand) {
    json_decref(operand->run);
    json_decref(operand->part);
    g_free(operand->label);
    g_free(operand);
}

GPtrArray *jm_operands_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)jm_operand_free);
}

JmSide jm_operand_side(const JmOperand *operand) {
    return (JmSide){operand->run, operand->part, operand->label};
}

JmFigure jm_operand_energy(const JmOperand *operand) {
    JmFigure energy = jm_figure_get(operand->part, "energy");
    JmFigure per_unit = jm_figure_get(operand->part, "per_unit");
    return jm_figure_is_missing(energy) && !jm_figure_is_missing(per_unit) ? per_unit : energy;
}

const char *jm_operand_host(const JmOperand *operand) {
    return jm_json_get_text(json_object_get(operand->run, "provenance"), "host", NULL);
}

const char *jm_operand_baseline(const JmOperand *operand) {
    return jm_json_get_text(json_object_get(operand->run, "idle"), "state", NULL);
}

/* A whole run whose regions count units that do not add has counted some, but has no number. */
static gboolean counts_units(const JmOperand *operand) {
    const json_t *regions = json_object_get(operand->part, "regions");
    for (size_t i = 0; i < json_array_size(regions); i++)
        if (jm_json_get_number(json_array_get(regions, i), "units", 0) > 0)
            return TRUE;
    return jm_json_get_number(operand->part, "units", 0) > 0 ||
           !jm_figure_is_missing(jm_figure_get(operand->part, "per_unit"));
}

double jm_operand_units(const JmOperand *operand) {
    return counts_units(operand) ? jm_json_get_number(operand->part, "units", NAN)
                                 : fmax(jm_json_get_number(operand->part, "count", 1), 1);
}

const char *jm_operand_unit(const JmOperand *operand) {
    if (operand->run && !counts_units(operand))
        return "execution";
    return jm_json_get_text(operand->part, "unit", operand->run ? "unit" : NULL);
}

static void add_to_samples(json_t *part, double rating_w) {
    json_t *samples = json_deep_copy(json_object_get(part, "samples"));
    for (size_t i = 0; i < json_array_size(samples); i++) {
        json_t *sample = json_array_get(samples, i);
        double more_j = rating_w * jm_json_get_number(sample, "cpu_s", NAN);
        for (const char *const *key = (const char *[]){"energy_j", "above_idle_j", NULL}; *key;
             key++)
            json_object_set_new(sample, *key,
                                jm_json_number(jm_json_get_number(sample, *key, NAN) + more_j));
    }
    if (samples)
        json_object_set_new(part, "samples", samples);
}

void jm_operand_add_estimate(JmOperand *operand) {
    json_t *part = operand->part, *estimate = json_object_get(part, "estimate");
    if (!json_is_false(json_object_get(estimate, "counted")))
        return;
    for (int i = 0; i < 4; i++) {
        gboolean per_unit = i % 2;
        const char *key = key_of(i < 2 ? "total" : "above_idle", per_unit);
        JmFigure measured = jm_figure_get(part, key);
        JmFigure more =
            jm_figure_scale(jm_figure_get(estimate, "energy"),
                            per_unit ? 1 / jm_operand_units(operand) : 1, measured.unit);
        jm_figure_set(part, key, jm_figure_add_parts(measured, more));
    }
    add_to_samples(part, jm_side_rating(jm_operand_side(operand)).value);
    estimate = json_copy(estimate);
    json_object_set_new(estimate, "counted", json_true());
    json_object_set_new(part, "estimate", estimate);
}

/* Takes the estimate and its range out of the figure, and puts the CPU's time at one rating in. */
static JmFigure at_rating(JmFigure figure, const json_t *estimate, double watts, double units) {
    JmFigure was = jm_figure_scale(jm_figure_get(estimate, "energy"), 1 / units, "J");
    JmFigure now = jm_figure_scale(jm_figure_get(estimate, "cpu_time"), watts / units, "J");
    if (jm_figure_is_missing(figure) || jm_figure_is_missing(was) || jm_figure_is_missing(now))
        return figure;
    double rest = figure.value - was.value;
    figure.value = rest + now.value;
    figure.low = fmin(figure.low - was.low, rest) + now.low;
    figure.high = isinf(figure.high) ? INFINITY : fmax(figure.high - was.high, rest) + now.high;
    return figure;
}

JmFigure jm_operand_figure(const JmOperand *operand, JmBasis basis) {
    gboolean is_stored = basis.per && counts_units(operand);
    double units = basis.per ? jm_operand_units(operand) : 1;
    g_autofree char *unit = g_strconcat("J", basis.per ? "/" : NULL, basis.per, NULL);
    JmFigure figure = jm_figure_get(operand->part, key_of(basis.accounting, is_stored));
    figure = jm_figure_scale(figure, is_stored ? 1 : 1 / units, unit);
    const json_t *estimate = json_object_get(operand->part, "estimate");
    if (basis.rating_w > 0 && json_is_true(json_object_get(estimate, "counted")))
        figure = at_rating(figure, estimate, basis.rating_w, units);
    if (operand->run)
        figure.devices = jm_side_devices(jm_operand_side(operand));
    if (!(figure.value < 0))
        return figure;
    g_autofree char *reason = g_strdup_printf(
        "the %s of '%s' is negative, which is an error of measurement; measure it again",
        jm_words_accounting(basis.accounting), operand->label);
    return jm_figure_missing(unit, figure.boundary, reason);
}

JmFigure jm_operand_give(const JmOperand *operand, JmBasis basis, const char *name,
                         JmWorkings *workings) {
    JmFigure figure = jm_operand_figure(operand, basis);
    g_autoptr(GString) origin = g_string_new(NULL);
    if (!operand->run) {
        g_string_printf(origin, "typed as %s", operand->label);
        if (figure.kind == JM_KIND_BORROWED)
            g_string_append_printf(origin, ", from %s", figure.source);
        return jm_workings_give(workings, name, figure, origin->str);
    }
    g_string_printf(origin, "'%s'", operand->label);
    JmFigure all = jm_figure_get(operand->part, key_of(basis.accounting, FALSE));
    if (basis.per && !jm_figure_is_missing(all))
        g_string_append_printf(origin, ", %.6g J / %.6g %s", all.value, jm_operand_units(operand),
                               jm_words_plural(basis.per));
    if (!g_str_equal(basis.accounting, "total") && jm_operand_baseline(operand))
        g_string_append_printf(origin, ", above a %s idle of %.6g W", jm_operand_baseline(operand),
                               jm_figure_get(operand->run, "idle").value);
    g_autofree char *meter = jm_explain_origin(operand->run, operand->part);
    g_string_append_printf(origin, "; %s", meter);
    return jm_workings_give(workings, name, figure, origin->str);
}

json_t *jm_operand_to_json(const JmOperand *operand) {
    return json_pack("{so ss? ss? ss? ss?}", "label", jm_json_text(operand->label), JM_PER_UNIT_OF,
                     operand->narrowed_to, "run", jm_json_get_text(operand->run, "id", NULL),
                     "host", jm_operand_host(operand), "baseline", jm_operand_baseline(operand));
}
