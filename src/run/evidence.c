#include "run/evidence.h"

#include "run/coarse.h"
#include "run/display.h"
#include "run/focus.h"
#include "run/served.h"

#include <math.h>

const JmSensorInfo *jm_evidence_sensor(const JmEvidence *evidence, int sensor) {
    return jm_ledger_sensor(evidence->ledger, sensor);
}

gboolean jm_evidence_is_readable(const JmEvidence *evidence, int sensor) {
    if (jm_sensor_info_is_display(jm_evidence_sensor(evidence, sensor)) &&
        jm_figure_is_missing(jm_display_power(evidence, sensor, JM_DISPLAY_WORKING)))
        return FALSE;
    return !jm_sensor_info_is_clock(jm_evidence_sensor(evidence, sensor)) &&
           evidence->balance->whole.totals[sensor].seen_s > 0 &&
           !jm_focus_leaves_out(evidence, sensor);
}

int jm_evidence_clock(const JmEvidence *evidence, JmRole role) {
    for (int i = 0; i < evidence->balance->sensor_count; i++)
        if (jm_evidence_sensor(evidence, i)->role == role &&
            evidence->balance->whole.totals[i].seen_s > 0)
            return i;
    return JM_NO_SENSOR;
}

char *jm_evidence_label(const JmEvidence *evidence, int sensor) {
    const JmSensorInfo *info = jm_evidence_sensor(evidence, sensor);
    gboolean has_twin = FALSE;
    for (int i = 0; i < evidence->balance->sensor_count; i++)
        has_twin |= i != sensor && g_str_equal(jm_evidence_sensor(evidence, i)->name, info->name);
    if (!has_twin)
        return g_strdup(info->name);
    double index = jm_json_get_number(info->facts, "index", NAN);
    return isnan(index) ? g_strdup_printf("%s (%s)", info->name, info->id)
                        : g_strdup_printf("%s #%.0f", info->name, index);
}

void jm_total_add(JmTotal *sum, JmTotal part) {
    *sum = (JmTotal){sum->value + part.value,       sum->low + part.low,
                     sum->high + part.high,         sum->seen_s + part.seen_s,
                     sum->unseen_s + part.unseen_s, sum->gauge_s + part.gauge_s};
}

/* Anything less is the rounding of a trace's times. */
gboolean jm_total_has_gap(const JmTotal *total) {
    return total->unseen_s > 2e-6;
}

static JmFigure reading(const JmSensorInfo *info, JmFigure figure) {
    figure.boundary = info->boundary;
    figure.devices = g_intern_string(info->id);
    figure.uncertainty.bias = info->bias > 0 ? info->bias * fabs(figure.value) : NAN;
    return figure;
}

static const char *method(const JmEvidence *evidence, int sensor, const JmTotal *total) {
    const char *stated = jm_evidence_sensor(evidence, sensor)->method;
    if (!evidence->journal->sensors[sensor].has_counter || total->gauge_s < 0.01 * total->seen_s)
        return stated;
    if (total->gauge_s > 0.99 * total->seen_s)
        return "integrated power";
    g_autofree char *both = g_strconcat(stated, " + integrated power", NULL);
    return g_intern_string(both);
}

/* A part may be switched off, but a whole machine at work draws something. */
static gboolean stood_at_zero(const JmEvidence *evidence, int sensor) {
    return jm_evidence_sensor(evidence, sensor)->role == JM_ROLE_WHOLE &&
           !evidence->journal->sensors[sensor].has_counter &&
           evidence->balance->whole.totals[sensor].value <= 0;
}

static JmFigure energy_seen(const JmEvidence *evidence, int sensor, const JmRegionBalance *region) {
    const JmSensorInfo *info = jm_evidence_sensor(evidence, sensor);
    const JmTotal *total = &region->totals[sensor];
    if (!(total->seen_s > 0))
        return jm_figure_missing("J", info->boundary,
                                 region->open_s > 0 ? "the sensor gave no reading in this time"
                                                    : "no time has passed in it");
    if (jm_sensor_info_is_display(info))
        return reading(info, jm_figure_scale(jm_display_power(evidence, sensor, JM_DISPLAY_WORKING),
                                             total->seen_s, "J"));
    if (stood_at_zero(evidence, sensor))
        return jm_figure_missing(
            "J", info->boundary,
            "the meter read 0 W throughout, so the machine does not draw through it");
    JmFigure figure =
        jm_figure_new(JM_KIND_MEASURED, total->value, "J", method(evidence, sensor, total));
    figure = jm_figure_within(figure, total->low, total->high);
    figure = jm_served_energy(evidence, sensor, region, figure);
    return reading(info, jm_coarse_energy(evidence, sensor, region, figure));
}

JmFigure jm_evidence_energy(const JmEvidence *evidence, int sensor, const JmRegionBalance *region) {
    JmFigure figure = energy_seen(evidence, sensor, region);
    if (jm_total_has_gap(&region->totals[sensor]))
        return jm_figure_at_least(figure, "a sensor did not see all of this time");
    if (evidence->journal->abandoned && (!region->name || region->is_open))
        return jm_figure_at_least(figure, "the meter died before the end");
    return figure;
}

JmFigure jm_evidence_power(const JmEvidence *evidence, int sensor, const JmRegionBalance *region) {
    return jm_figure_scale(energy_seen(evidence, sensor, region), 1 / region->totals[sensor].seen_s,
                           "W");
}

const JmIdle *jm_evidence_baseline(const JmEvidence *evidence, int sensor, gboolean loaded) {
    const JmSensorJournal *journal = &evidence->journal->sensors[sensor];
    if (journal->loaded.taken && (loaded || !journal->bare.taken))
        return &journal->loaded;
    return journal->bare.taken ? &journal->bare : NULL;
}

JmFigure jm_evidence_idle(const JmEvidence *evidence, int sensor, gboolean loaded) {
    const JmSensorInfo *info = jm_evidence_sensor(evidence, sensor);
    const JmIdle *idle = jm_evidence_baseline(evidence, sensor, loaded);
    if (jm_sensor_info_is_display(info))
        return reading(info, jm_display_power(evidence, sensor, JM_DISPLAY_IDLE));
    if (!idle)
        return jm_figure_missing(
            "W", info->boundary,
            "there is no idle baseline: --idle was 0, or a sensor gave too few readings");
    JmFigure figure = jm_figure_new(JM_KIND_MEASURED, idle->power_w, "W", info->method);
    figure =
        jm_figure_within(figure, idle->power_w - idle->margin_w, idle->power_w + idle->margin_w);
    return jm_coarse_idle(evidence, sensor, idle, reading(info, figure));
}

JmFigure jm_evidence_above_idle(const JmEvidence *evidence, int sensor,
                                const JmRegionBalance *region) {
    JmFigure idle = jm_evidence_idle(evidence, sensor, FALSE);
    return jm_figure_subtract(jm_evidence_energy(evidence, sensor, region),
                              jm_figure_scale(idle, region->totals[sensor].seen_s, "J"));
}
