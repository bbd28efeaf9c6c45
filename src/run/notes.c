#include "run/notes.h"

#include "figure/digits.h"
#include "run/coarse.h"
#include "trace/display.h"

#include <math.h>

/* A region's figure is of little use once its interval passes this share of it. */
static const double VAGUE_MARGIN = 0.25;

enum { NAMES_SHOWN = 3 };

typedef struct {
    const JmScope *scope;
    const JmEvidence *evidence;
    json_t *list;
    json_t *by_wording; /* the same notes, so that eight cards with one trouble make one note */
} Notes;

G_GNUC_PRINTF(4, 5)
static json_t *add(Notes *notes, const char *code, int sensor, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *wording = g_strconcat(code, " ", text, NULL);
    json_t *note = json_object_get(notes->by_wording, wording);
    if (!note) {
        note = json_pack("{ss ss}", "code", code, "text", text);
        json_array_append_new(notes->list, note);
        json_object_set(notes->by_wording, wording, note);
    }
    if (sensor >= 0 && sensor < notes->evidence->balance->sensor_count) {
        g_autofree char *label = jm_evidence_label(notes->evidence, sensor);
        if (!json_object_get(note, "about"))
            json_object_set_new(note, "about", json_array());
        json_array_append_new(json_object_get(note, "about"), json_string(label));
    }
    return note;
}

static void note_where_work_ran(Notes *notes) {
    const JmScope *scope = notes->scope;
    if (scope->work_unmeasured && !scope->refusal)
        add(notes, "work-unmeasured", JM_NO_SENSOR,
            "The work %s on the CPU, which no sensor saw, while the GPU stayed idle. %s",
            scope->estimate.elsewhere ? "may have run" : "ran",
            scope->adds_estimate ? "Its cost is known only as an estimate."
                                 : "The measured energy is not the cost of the work: "
                                   "--with-estimates adds the CPU.");
    if (scope->cpu_unmeasured && scope->estimate.elsewhere) {
        g_autofree char *own = jm_duration_text(scope->estimate.own_cpu_s);
        add(notes, "work-elsewhere", JM_NO_SENSOR,
            "The command mostly waited while the machine was busy, as when the work ran elsewhere, "
            "in a container or a server. So the CPU estimate %s every process of the machine, "
            "yours or not; the command itself took %s of CPU time.",
            scope->estimate.is_guessed ? "ranges from the command alone to" : "counts", own);
    }
    if (notes->evidence->journal->abandoned)
        add(notes, "recovered", JM_NO_SENSOR,
            "The meter died before the run ended. The figures cover what it had recorded by then.");
}

static void note_unseen_time(Notes *notes, int sensor) {
    const JmTotal *total = &notes->evidence->balance->whole.totals[sensor];
    gboolean only_behind = /* before STOP, the latest readings may still be on their way */
        !notes->evidence->journal->stop && total->unseen_s * JM_NS_PER_S <= JM_RECORD_DISORDER_NS;
    if (!jm_total_has_gap(total) || only_behind)
        return;
    g_autofree char *unseen = jm_duration_text(total->unseen_s);
    if (total->seen_s > 0)
        add(notes, "unseen-time", sensor,
            "No readings for %s of the run. The energy of that time is left out, so the figure is "
            "a lower bound, and mean power is over the time seen.",
            unseen);
    else
        add(notes, "no-readings", sensor,
            "No readings during the run, so its energy is missing. See `joulemark sensors`.");
}

/* The two methods differ harmlessly by their gains (6% has been seen), by aliasing, which grows
 * with the swing of the load, and by what the gauge's lag moves across the ends of the run. */
static gboolean methods_disagree(const JmSensorInfo *info, const JmSensorBalance *seen) {
    double swing_w = fmax(seen->peak_w - seen->lowest_w, 0);
    double aliasing = seen->peak_w > 0 ? 0.3 * swing_w / seen->peak_w : 0;
    double edge_s = info->gauge_window_s + info->gauge_lag_s + fmin(seen->period_s, 0.1);
    return seen->compared_s >= 2 && fabs(seen->gauge_j - seen->counter_j) >
                                        (0.15 + aliasing) * seen->counter_j + swing_w * edge_s;
}

static void note_device(Notes *notes, int sensor) {
    const JmSensorInfo *info = jm_evidence_sensor(notes->evidence, sensor);
    const JmSensorBalance *seen = &notes->evidence->balance->sensors[sensor];
    const JmDeviceUse *use = &notes->evidence->journal->sensors[sensor].use;
    if (methods_disagree(info, seen)) {
        g_autofree char *gauge = jm_quantity_text(seen->gauge_j, "J");
        g_autofree char *counter = jm_quantity_text(seen->counter_j, "J");
        add(notes, "methods-disagree", sensor,
            "Integrated power gives %s against %s from the energy counter, which the figures use. "
            "One of the two is wrong on this device: check it with a wall meter.",
            gauge, counter);
    }
    if (use->throttled)
        add(notes, "throttled", sensor,
            "Throttled during the run (%s). Compare only with runs at the same power limit and "
            "cooling.",
            use->throttled);
    if (use->others > 0)
        add(notes, "other-process", sensor,
            "Another process used the device, and its energy is in the figure. If it is not part "
            "of this work, measure again on a free device.");
    const json_t *shared = json_object_get(info->facts, "shared");
    if (json_is_true(shared) || json_is_string(shared))
        add(notes, "shared-gpu", sensor,
            "The figure is for the whole GPU, shared with its other MIG slices, which have no "
            "sensors of their own. Keep them idle while you measure.");
}

static void note_cadence(Notes *notes, int sensor) {
    const JmRegionBalance *whole = &notes->evidence->balance->whole;
    JmCadence cadence = jm_coarse_cadence(notes->evidence, sensor);
    if (!cadence.refresh_s)
        return;
    g_autofree char *refresh = jm_duration_text(cadence.refresh_s);
    g_autofree char *enough = jm_duration_text(jm_coarse_enough_s(&cadence));
    JmFigure energy = jm_evidence_energy(notes->evidence, sensor, whole);
    if (whole->open_s < jm_coarse_enough_s(&cadence) &&
        !(jm_figure_margin(energy) <= JM_COARSE_GOOD_SHARE * energy.value))
        add(notes, "coarse-meter", sensor,
            "The meter %s every %s, which is coarse for this run. A run of %s would do.%s",
            cadence.is_assumed ? "is taken to refresh" : "refreshes", refresh, enough,
            cadence.is_assumed ? " If you know its refresh, add ,refresh=SECONDS to --sensor."
                               : "");
    else if (cadence.is_assumed && !cadence.scatter_w && !cadence.step_j)
        add(notes, "meter-still", sensor,
            "The meter showed one value throughout. Check that it is live, and on this machine.");
    double gain = jm_coarse_gain(&cadence);
    if (!isnan(gain) && !jm_coarse_gain_is_used(gain))
        add(notes, "methods-disagree", sensor,
            "The meter's total grew by %.2f times its integrated power, which the figures use. "
            "One of the two is wrong on this device.",
            gain);
}

static void note_display(Notes *notes, int sensor) {
    if (!jm_sensor_info_is_display(jm_evidence_sensor(notes->evidence, sensor)))
        return;
    if (jm_evidence_is_readable(notes->evidence, sensor))
        add(notes, "typed-reading", sensor,
            "One typed reading is taken to hold for the whole run, so every region has that "
            "power.");
    else if (notes->evidence->journal->stop)
        add(notes, "no-readings", sensor, "No working reading was typed, so it is not counted.");
}

static void note_baseline(Notes *notes) {
    JmFigure above = jm_scope_above_idle(notes->scope, &notes->evidence->balance->whole);
    JmIdleState idle = jm_scope_idle_state(notes->scope);
    if (jm_figure_is_missing(above))
        return;
    if (!idle.steady)
        add(notes, "idle-unsteady", JM_NO_SENSOR,
            "The idle draw had not settled, so the above-idle figures are less sure than they "
            "look. Let the machine rest, or give a longer --idle.");
    if (idle.loaded)
        add(notes, "idle-loaded", JM_NO_SENSOR,
            "A process already held the device during the baseline, so above idle means above "
            "loaded idle. For a bare baseline, start with the device free.");
    if (above.high < 0)
        add(notes, "below-idle", JM_NO_SENSOR,
            "The run drew less than its baseline, so the machine was not at rest when that was "
            "taken. Rely on the total, or measure again.");
    else if (above.low <= 0 && !jm_figure_is_lower_bound(above) && !notes->scope->work_unmeasured)
        add(notes, "within-idle", JM_NO_SENSOR,
            "The energy above idle cannot be told from zero. Give the run more work.");
}

static gboolean is_unclosed(const JmScope *scope, const JmRegionBalance *region) {
    const JmJournal *journal = scope->evidence->journal;
    return region->is_open && (journal->stop || journal->abandoned);
}

static gboolean is_too_short(const JmScope *scope, const JmRegionBalance *region) {
    if (!scope->measured)
        return FALSE;
    JmFigure energy = jm_scope_energy(scope, region);
    return energy.uncertainty.resolution > VAGUE_MARGIN * energy.value;
}

/* "'a', 'b', 'c' and 12 more"; NULL if no region passes the test. */
static char *regions_that(const JmScope *scope,
                          gboolean (*test)(const JmScope *, const JmRegionBalance *)) {
    const GArray *regions = scope->evidence->balance->regions;
    GString *names = g_string_new(NULL);
    guint found = 0;
    for (guint i = 0; i < regions->len; i++) {
        const JmRegionBalance *region = &g_array_index(regions, JmRegionBalance, i);
        if (test(scope, region) && ++found <= NAMES_SHOWN)
            g_string_append_printf(names, "%s'%s'", found > 1 ? ", " : "", region->name);
    }
    if (found > NAMES_SHOWN)
        g_string_append_printf(names, " and %u more", found - NAMES_SHOWN);
    return g_string_free(names, found == 0);
}

static void note_regions(Notes *notes) {
    g_autofree char *unclosed = regions_that(notes->scope, is_unclosed);
    if (unclosed)
        add(notes, "unclosed-region", JM_NO_SENSOR,
            "Unclosed, and counted to the end of the run: %s. End each region that you begin.",
            unclosed);
    g_autofree char *vague = regions_that(notes->scope, is_too_short);
    if (vague)
        add(notes, "short-region", JM_NO_SENSOR,
            "Too short for the sensor to resolve: %s. Repeat the work under one name, or mark a "
            "longer span.",
            vague);
    else if (is_too_short(notes->scope, &notes->evidence->balance->whole))
        add(notes, "short-run", JM_NO_SENSOR,
            "The run is too short for the sensor to resolve. Repeat the work within one run.");
}

static void note_recorded(Notes *notes) {
    const char *key;
    json_t *recorded;
    json_object_foreach(notes->evidence->journal->notes, key, recorded) {
        json_t *note = add(notes, jm_json_get_text(recorded, "code", ""),
                           jm_json_get_count(recorded, "sensor", JM_NO_SENSOR), "%s",
                           jm_json_get_text(recorded, "text", ""));
        if (jm_json_get_number(recorded, "count", 0) > 0)
            json_object_set(note, "count", json_object_get(recorded, "count"));
    }
}

json_t *jm_notes_to_json(const JmScope *scope) {
    g_autoptr(json_t) by_wording = json_object();
    Notes notes = {scope, scope->evidence, json_array(), by_wording};
    note_where_work_ran(&notes);
    for (int i = 0; i < scope->evidence->balance->sensor_count; i++) {
        gboolean is_clock = jm_sensor_info_is_clock(jm_evidence_sensor(scope->evidence, i));
        if (scope->counted[i] || (!is_clock && !jm_evidence_is_readable(scope->evidence, i)))
            note_unseen_time(&notes, i);
        note_display(&notes, i);
        if (scope->counted[i]) {
            note_device(&notes, i);
            note_cadence(&notes, i);
        }
    }
    note_baseline(&notes);
    note_regions(&notes);
    note_recorded(&notes);
    return notes.list;
}
