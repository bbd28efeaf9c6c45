#include "run/stated.h"

#include "run/units.h"

#include <math.h>

static JmFigure by_duration(JmFigure figure, double factor, const char *unit) {
    return isfinite(factor) || jm_figure_is_missing(figure)
               ? jm_figure_scale(figure, factor, unit)
               : jm_figure_missing(unit, figure.boundary, "no duration was stated");
}

static JmFigure no_idle(JmBoundary boundary) {
    return jm_figure_missing("W", boundary, "no idle power was stated");
}

/* For a run or a region that has its duration and units. */
static void set_figures(json_t *object, JmFigure energy, JmFigure idle) {
    double duration_s = jm_json_get_number(object, "duration_s", NAN);
    JmUnits units = {jm_json_get_number(object, "units", NAN),
                     jm_json_get_text(object, "unit", NULL)};
    units.refusal = units.count > 0 ? NULL : "no units were stated";
    JmFigure above_idle = jm_figure_subtract(energy, by_duration(idle, duration_s, "J"));
    JmFigure power = by_duration(energy, 1 / duration_s, "W");
    jm_figure_set(object, "energy", energy);
    jm_figure_set(object, "above_idle", above_idle);
    jm_units_set_figures(object, energy, above_idle, units);
    jm_figure_set(object, "mean_power", power);
    jm_figure_set(object, "idle_share", jm_figure_divide(idle, power, "1"));
    json_object_set_new(object, "energy_wh", jm_json_number(energy.value / JM_J_PER_WH));
}

json_t *jm_stated_new(const JmStated *stated) {
    json_t *run = json_pack("{si sn so ss sn ss? ss sn sn so so ss?}", "format", JM_FORMAT, "id",
                            "name", jm_json_text(stated->name), "kind", "import", "parent",
                            "started_at", stated->started_at, "status", "complete", "exit_status",
                            "signal", "duration_s", jm_json_number(stated->duration_s), "units",
                            jm_json_number(stated->units), "unit", stated->unit);
    if (stated->energy.unit) {
        JmFigure idle = stated->idle.unit ? stated->idle : no_idle(stated->energy.boundary);
        set_figures(run, stated->energy, idle);
        jm_figure_set(run, "idle", idle);
        if (!jm_figure_is_missing(idle))
            json_object_set_new(json_object_get(run, "idle"), "state", json_string("bare"));
    }
    json_object_update_new(run, json_pack("{s[] s[] s[] s[] s[] s{}}", "notes", "sensors",
                                          "blind_spots", "regions", "metrics", "provenance"));
    return run;
}

gboolean jm_run_is_stated(const json_t *run) {
    return g_str_equal(jm_json_get_text(run, "kind", ""), "import") &&
           !json_object_get(run, "estimator");
}

void jm_stated_add_part(json_t *run, const char *name, JmFigure energy) {
    double duration_s = jm_json_get_number(run, "duration_s", NAN);
    json_t *part = json_pack("{ss ss ss ss? ss ss s{} sb}", "id", name, "name", name, "label", name,
                             "method", energy.source, "boundary", jm_boundary_name(energy.boundary),
                             "role", "part", "facts", "counted", !jm_figure_is_missing(energy));
    jm_figure_set(part, "energy", energy);
    jm_figure_set(part, "mean_power", by_duration(energy, 1 / duration_s, "W"));
    json_array_append_new(json_object_get(run, "sensors"), part);
}

void jm_stated_add_region(json_t *run, const char *name, int64_t count, double duration_s,
                          JmFigure energy) {
    json_t *region = json_pack("{ss sI so sn sn}", "name", name, "count", (json_int_t)count,
                               "duration_s", jm_json_number(duration_s), "units", "unit");
    set_figures(region, energy, no_idle(energy.boundary));
    json_array_append_new(json_object_get(run, "regions"), region);
}

static gboolean is_allowed(JmFigure figure, const JmAccounting *accounting) {
    return !jm_figure_is_missing(figure) &&
           (!accounting->measured_only || figure.kind == JM_KIND_MEASURED);
}

void jm_stated_recount(json_t *run, const JmAccounting *accounting) {
    JmFigure whole = jm_figure_get(run, "energy"), sum = {0};
    JmBoundary wanted = accounting->boundary;
    if (jm_figure_is_missing(whole) ||
        (is_allowed(whole, accounting) && (!wanted || wanted == whole.boundary)))
        return;
    const json_t *parts = json_object_get(run, "sensors");
    for (size_t i = 0; i < json_array_size(parts); i++) {
        JmFigure part = jm_figure_get(json_array_get(parts, i), "energy");
        gboolean counted = is_allowed(part, accounting) && (!wanted || wanted & part.boundary);
        json_object_set_new(json_array_get(parts, i), "counted", json_boolean(counted));
        if (counted)
            sum = sum.unit ? jm_figure_add_parts(sum, part) : part;
    }
    if (!sum.unit || wanted & ~sum.boundary)
        sum = jm_figure_missing("J", wanted, "the imported file has no such figure");
    set_figures(run, sum, no_idle(sum.boundary));
    jm_figure_set(run, "idle", no_idle(sum.boundary));
    json_array_clear(json_object_get(run, "regions"));
}
