/* Two sides: whether they compare, and what their contrasts show. */
#include "bench/compare.h"

#include "bench/result.h"
#include "figure/error.h"
#include "figure/per_unit.h"

#include <math.h>

static const char *unit_of(JmSide side) {
    return jm_json_get_number(side.result, "units", 0) > 0
               ? jm_json_get_text(side.result, "unit", "unit")
               : NULL;
}

static char *boundary_text(JmBoundary set) {
    GString *text = g_string_new(NULL);
    for (int bit = 0; bit < JM_BOUNDARY_COUNT; bit++)
        if (set & (1 << bit))
            g_string_append_printf(text, "%s%s", text->len ? "," : "", jm_boundary_name(1 << bit));
    return g_string_free(text, FALSE);
}

static char *why_unusable(JmSide side, JmFigure figure) {
    if (!jm_figure_is_missing(figure) && !jm_figure_is_lower_bound(figure))
        return NULL;
    return g_strdup_printf("the energy of '%s' is %s (%s)", side.name,
                           jm_figure_is_missing(figure) ? "missing" : "only a lower bound",
                           figure.reason ? figure.reason : "no reason is recorded");
}

static char *why_unlike(JmFigure a, JmFigure b) {
    if (a.kind != b.kind)
        return g_strdup_printf("their kinds differ: one is %s and the other %s",
                               jm_kind_name(a.kind), jm_kind_name(b.kind));
    if (a.boundary == b.boundary)
        return NULL;
    g_autofree char *first = boundary_text(a.boundary), *second = boundary_text(b.boundary);
    g_autofree char *both = boundary_text(a.boundary & b.boundary);
    return g_strdup_printf("their boundaries differ: %s against %s%s%s",
                           *first ? first : "unstated", *second ? second : "unstated",
                           *both ? "; both have --boundary " : "", both);
}

static gboolean settings_differ(JmSide a, JmSide b, const char *key) {
    const json_t *of_a = json_object_get(json_object_get(a.result, "configuration"), key);
    const json_t *of_b = json_object_get(json_object_get(b.result, "configuration"), key);
    return of_a && of_b && !json_equal(of_a, of_b);
}

const char *jm_compare_unlike_work(JmSide a, JmSide b) {
    const char *const KEYS[] = {"concurrency", "max_tokens", "input_tokens", "output_tokens",
                                "prompts"};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        if (settings_differ(a, b, KEYS[i]))
            return KEYS[i];
    return NULL;
}

static char *why_not(JmSide a, JmSide b, JmContrast total, gboolean per_run) {
    if (jm_compare_unlike_work(a, b))
        return g_strdup_printf("they differ in %s", jm_compare_unlike_work(a, b));
    char *why = why_unusable(a, total.a);
    why = why ? why : why_unusable(b, total.b);
    if (!why && !per_run && g_strcmp0(unit_of(a), unit_of(b)) != 0)
        return g_strdup_printf(
            "their units differ: %s against %s; --per-run compares whole executions",
            unit_of(a) ? unit_of(a) : "none", unit_of(b) ? unit_of(b) : "none");
    return why ? why : why_unlike(total.a, total.b);
}

/* From the difference, which is bounded even where the ratio is not. */
static const char *verdict_of(JmContrast contrast) {
    if (jm_figure_is_missing(contrast.difference))
        return NULL;
    double rounding = 1e-9 * fabs(contrast.a.value);
    return contrast.difference.low > rounding     ? "more"
           : contrast.difference.high < -rounding ? "less"
                                                  : "no difference shown";
}

static json_t *accounting_json(JmContrast contrast) {
    return json_pack("{so so so so ss?}", "a", jm_figure_to_json(contrast.a), "b",
                     jm_figure_to_json(contrast.b), "ratio", jm_figure_to_json(contrast.ratio),
                     "difference", jm_figure_to_json(contrast.difference), "verdict",
                     verdict_of(contrast));
}

static JmContrast above_idle(JmSide a, JmSide b, gboolean per_unit) {
    JmContrast contrast = jm_contrast(a, b, JM_QUANTITY_ABOVE_IDLE, per_unit);
    const char *state_a = jm_json_get_text(json_object_get(a.run, "idle"), "state", NULL);
    const char *state_b = jm_json_get_text(json_object_get(b.run, "idle"), "state", NULL);
    if (state_a && state_b && !g_str_equal(state_a, state_b)) {
        const char *why = "one baseline is bare and the other loaded";
        contrast.ratio = jm_figure_missing("1", contrast.a.boundary, why);
        contrast.difference = jm_figure_missing(contrast.a.unit, contrast.a.boundary, why);
    }
    return contrast;
}

static json_t *device_facts(JmSide side, const char *key) {
    json_t *facts = json_array();
    const json_t *sensors = json_object_get(side.run, "sensors");
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        const json_t *sensor = json_array_get(sensors, i);
        json_t *fact = json_object_get(sensor, key);
        if (json_is_true(json_object_get(sensor, "counted")))
            json_array_append(facts,
                              fact ? fact : json_object_get(json_object_get(sensor, "facts"), key));
    }
    return facts;
}

static gboolean differ_in(JmSide a, JmSide b, const char *fact, const char *device_fact) {
    const json_t *of_a = json_object_get(json_object_get(a.run, "provenance"), fact);
    const json_t *of_b = json_object_get(json_object_get(b.run, "provenance"), fact);
    g_autoptr(json_t) devices_a = device_facts(a, device_fact);
    g_autoptr(json_t) devices_b = device_facts(b, device_fact);
    return (of_a != of_b && !json_equal(of_a, of_b)) || !json_equal(devices_a, devices_b);
}

static gboolean is_complete(JmSide side) {
    return g_str_equal(jm_json_get_text(side.run, "status", "complete"), "complete");
}

static gboolean is_bare(JmSide side, JmFigure figure) {
    return !jm_side_is_repeated(side) && !jm_figure_has_interval(figure);
}

/* What of the side is compared; NULL for whole executions. */
static const char *region_of(JmSide side, gboolean per_unit) {
    if (per_unit && jm_units_source(side.result))
        return jm_units_source(side.result);
    if (jm_run_is_bench(side.run))
        return json_object_get(side.run, "servers")
                   ? NULL /* its region is the protocol's own */
                   : jm_json_get_text(json_object_get(side.run, "bench"), "region", NULL);
    return json_object_get(side.result, "regions") ? NULL
                                                   : jm_json_get_text(side.result, "name", NULL);
}

/* Whether its regions count units that make no one count. */
static gboolean has_unlike_units(JmSide side) {
    const json_t *regions = json_object_get(side.result, "regions");
    for (size_t i = 0; !unit_of(side) && i < json_array_size(regions); i++)
        if (jm_json_get_number(json_array_get(regions, i), "units", 0) > 0)
            return TRUE;
    return FALSE;
}

static gboolean goes_by_unit(JmSide a, JmSide b, gboolean per_run) {
    return !per_run && unit_of(a) && unit_of(b);
}

static json_t *notes_of(JmSide a, JmSide b, JmContrast total, gboolean per_run) {
    gboolean per_unit = goes_by_unit(a, b, per_run);
    gboolean lacks_interval = is_bare(a, total.a) || is_bare(b, total.b);
    gboolean is_single = !jm_side_is_repeated(a) || !jm_side_is_repeated(b);
    const struct {
        gboolean applies;
        const char *code, *text;
    } notes[] = {
        {!is_complete(a) || !is_complete(b), "incomplete",
         "A run did not complete, so it may have done less work."},
        {total.difference.kind != JM_KIND_MEASURED, "directional",
         "A power model went into the figures, so the verdict is directional: it says which way, "
         "and only roughly by how much."},
        {jm_side_counts_machine(a) != jm_side_counts_machine(b), "different-clocks",
         "One CPU estimate goes up to every process of the machine, the other counts only the "
         "command's. So their whole ranges are compared."},
        {lacks_interval, "no-interval",
         "A figure came with no interval and is taken as exact, so a small difference may mean "
         "nothing."},
        {is_single && !lacks_interval, "single-run",
         "A single run has no repeatability, so an interval is only the sensor's resolution and "
         "another run may differ. `joulemark bench` repeats a command."},
        {total.difference.unrepeatable, "unrepeatable",
         "A result failed repeatability, so its whole range is compared, not its mean."},
        {g_strcmp0(region_of(a, per_unit), region_of(b, per_unit)) != 0, "different-regions",
         "The results count different parts of their runs."},
        {!per_run && (has_unlike_units(a) || has_unlike_units(b)), "whole-runs",
         "Whole runs are compared, because their regions' units make no one count. "
         "`joulemark compare --region` takes one region's."},
        {differ_in(a, b, "host", "id"), "different-machines",
         "The results come from different machines or devices, each sensor with a bias of its "
         "own."},
        {differ_in(a, b, "power_mode", "power_limit_w"), "different-power-modes",
         "The power modes differ: mains or battery, profile, governor or power limit."},
        {settings_differ(a, b, "precision") || settings_differ(a, b, "gpu_share"),
         "different-loading",
         "The models were loaded differently: in precision, or in how much is on the GPU."},
        {a.run != b.run && !is_single, "not-interleaved",
         "These were measured at different times, and the interval leaves out what changed in "
         "between. One bench with both commands is stronger."},
    };
    json_t *list = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        if (notes[i].applies)
            json_array_append_new(
                list, json_pack("{ss ss}", "code", notes[i].code, "text", notes[i].text));
    return list;
}

static json_t *side_json(JmSide side, gboolean per_unit, gboolean with_whole) {
    return json_pack("{so ss? ss? sO*}", "name", jm_json_text(side.name), "run",
                     jm_json_get_text(side.run, "id", NULL), "region", region_of(side, per_unit),
                     "whole", with_whole ? json_object_get(side.result, "energy") : NULL);
}

json_t *jm_compare_sides(JmSide a, JmSide b, gboolean per_run, GError **error) {
    gboolean per_unit = goes_by_unit(a, b, per_run);
    JmContrast total = jm_contrast(a, b, JM_QUANTITY_ENERGY, per_unit);
    g_autofree char *why = why_not(a, b, total, per_run);
    if (why) {
        g_set_error(error, JM_ERROR, JM_ERROR_USAGE, "cannot compare '%s' with '%s': %s", a.name,
                    b.name, why);
        return NULL;
    }
    JmContrast above = above_idle(a, b, per_unit);
    JmFigure power = jm_contrast(a, b, JM_QUANTITY_POWER, per_unit).ratio;
    JmFigure time = jm_contrast(a, b, JM_QUANTITY_TIME, per_unit).ratio;
    gboolean is_narrowed = per_unit && (jm_units_source(a.result) || jm_units_source(b.result));
    const char *verdict = verdict_of(total), *other = verdict_of(above);
    return json_pack("{so so ss? ss? so sb sb so so so so so}", "a",
                     side_json(a, per_unit, is_narrowed), "b", side_json(b, per_unit, is_narrowed),
                     "unit", per_unit ? unit_of(a) : NULL, "verdict", verdict, "holds_above_idle",
                     other ? json_boolean(g_strcmp0(verdict, other) == 0) : json_null(),
                     "directional", total.a.kind != JM_KIND_MEASURED, "complete",
                     is_complete(a) && is_complete(b), "total", accounting_json(total),
                     "above_idle", accounting_json(above), "power_factor", jm_figure_to_json(power),
                     "time_factor", jm_figure_to_json(time), "notes",
                     notes_of(a, b, total, per_run));
}

gboolean jm_comparison_exceeds(const json_t *comparison, double share) {
    const json_t *total = json_object_get(comparison, "total");
    return g_str_equal(jm_json_get_text(total, "verdict", ""), "more") &&
           jm_figure_get(total, "difference").value > share * jm_figure_get(total, "a").value;
}
