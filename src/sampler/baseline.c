#include "sampler/baseline.h"

#include "sampler/steady.h"
#include "sampler/steps.h"
#include "stats/median.h"
#include "trace/cadence.h"

#include <math.h>

static const int64_t shortest_ns = JM_NS_PER_S, longest_ns = 5 * JM_NS_PER_S;

/* A level counts as steady once it has held this long: a second, less the ticks cut at its ends. */
static const int64_t steady_ns = 750 * JM_NS_PER_MS;

/* Readings are pooled into steps of about 100 ms; shorter ones are mostly noise. */
static const int64_t step_ns = 90 * JM_NS_PER_MS;

/* A sensor that has given no power by now is not waited for. */
static const int64_t silence_ns = 2200 * JM_NS_PER_MS;

/* A counter is watched until the dates of its ticks give its power to this share. */
static const double wanted_doubt = 0.01;

enum { FEWEST_STEPS = 2 };

typedef struct {
    GArray *all;
    int64_t open_ns; /* the last step's end, where the next begins; or 0 */
    int64_t open_sd_ns, newest_ns;
    double sum; /* a counter's value at open_ns; a gauge's joules since */
} Steps;

typedef struct {
    Steps counter, gauge;
    gboolean is_loaded, is_ignored, is_heard;
    int64_t held_ns;   /* how long a slow meter must be watched; 0 for any other sensor */
    gboolean is_awake; /* free, but with its clocks up */
} Sensor;

struct JmBaseline {
    int64_t asked_ns, start_ns, length_ns;
    Sensor *sensors[JM_MAX_SENSORS];
};

JmBaseline *jm_baseline_new(int64_t start_ns, int64_t length_ns) {
    JmBaseline *baseline = g_new0(JmBaseline, 1);
    baseline->asked_ns = baseline->start_ns = start_ns;
    baseline->length_ns = length_ns;
    return baseline;
}

void jm_baseline_free(JmBaseline *baseline) {
    for (int i = 0; baseline && i < JM_MAX_SENSORS; i++) {
        if (!baseline->sensors[i])
            continue;
        g_array_unref(baseline->sensors[i]->counter.all);
        g_array_unref(baseline->sensors[i]->gauge.all);
        g_free(baseline->sensors[i]);
    }
    g_free(baseline);
}

static void open_step(Steps *steps, int64_t time_ns, double sum) {
    steps->open_ns = steps->newest_ns = time_ns;
    steps->sum = sum;
}

static void add_counter(Steps *steps, const JmRecord *record) {
    JmPowerStep step = {.from_ns = steps->open_ns,
                        .span_ns = record->time_ns - steps->open_ns,
                        .from_sd_ns = steps->open_sd_ns,
                        .to_sd_ns = record->span_ns,
                        .energy_j = record->value - steps->sum};
    if (steps->open_ns && step.span_ns < step_ns)
        return;
    if (steps->open_ns)
        g_array_append_val(steps->all, step);
    open_step(steps, record->time_ns, record->value);
    steps->open_sd_ns = record->span_ns;
}

static void add_gauge(Steps *steps, const JmRecord *record) {
    if (steps->open_ns) {
        steps->sum += record->value * (record->time_ns - steps->newest_ns) / JM_NS_PER_S;
        steps->newest_ns = record->time_ns;
        JmPowerStep step = {steps->open_ns, record->time_ns - steps->open_ns,
                            .energy_j = steps->sum};
        if (step.span_ns < step_ns)
            return;
        g_array_append_val(steps->all, step);
    }
    open_step(steps, record->time_ns, 0);
}

static double *powers_of(const Steps *steps, double *shared_doubt) {
    return jm_power_steps_watts((const JmPowerStep *)steps->all->data, steps->all->len,
                                shared_doubt);
}

static Sensor *sensor_at(JmBaseline *baseline, int index) {
    Sensor *sensor = baseline->sensors[index];
    if (!sensor) {
        sensor = baseline->sensors[index] = g_new0(Sensor, 1);
        sensor->counter.all = g_array_new(FALSE, FALSE, sizeof(JmPowerStep));
        sensor->gauge.all = g_array_new(FALSE, FALSE, sizeof(JmPowerStep));
    }
    return sensor;
}

void jm_baseline_hold(JmBaseline *baseline, int sensor, double refresh_s, gboolean is_awaited) {
    sensor_at(baseline, sensor)->held_ns =
        llround(JM_CADENCE_IDLE_REFRESHES * refresh_s * JM_NS_PER_S);
    sensor_at(baseline, sensor)->is_ignored = !is_awaited;
}

/* Between its steps, a slow meter's total says nothing of the power. */
static gboolean is_between_steps(const Sensor *sensor, const JmRecord *record) {
    return sensor->held_ns && sensor->counter.open_ns && record->value == sensor->counter.sum;
}

static void forget(Steps *steps) {
    *steps = (Steps){g_array_set_size(steps->all, 0)};
}

/* If a device comes to rest soon after the start, the baseline starts again. */
static void add_state(JmBaseline *baseline, Sensor *sensor, const JmRecord *record) {
    gboolean was_busy = sensor->is_loaded || sensor->is_awake;
    gboolean is_held = record->count > 0 || record->extra > 0;
    gboolean is_early = record->time_ns - baseline->asked_ns < longest_ns;
    sensor->is_awake = g_strcmp0(record->name, JM_STATE_AWAKE) == 0;
    sensor->is_loaded = is_held || (!is_early && sensor->is_loaded);
    if (!is_early || !was_busy || is_held || sensor->is_awake)
        return;
    baseline->start_ns = MAX(baseline->start_ns, record->time_ns);
    forget(&sensor->counter);
    forget(&sensor->gauge);
}

void jm_baseline_add(JmBaseline *baseline, const JmRecord *record) {
    JmRecordType type = record->type;
    if (type < JM_RECORD_SENSOR || type > JM_RECORD_STATE || record->sensor < 0 ||
        record->sensor >= JM_MAX_SENSORS)
        return;
    Sensor *sensor = sensor_at(baseline, record->sensor);
    gboolean is_within = record->time_ns >= baseline->start_ns;
    sensor->is_heard |= type == JM_RECORD_COUNTER || type == JM_RECORD_GAUGE;
    if (type == JM_RECORD_STATE)
        add_state(baseline, sensor, record);
    else if (type == JM_RECORD_GAP)
        (g_strcmp0(record->name, "gauge") == 0 ? &sensor->gauge : &sensor->counter)->open_ns = 0;
    else if (type == JM_RECORD_COUNTER && is_within && !is_between_steps(sensor, record))
        add_counter(&sensor->counter, record);
    else if (type == JM_RECORD_GAUGE && is_within)
        add_gauge(&sensor->gauge, record);
}

/* The counter's steps, unless they are few and the gauge has more. */
static const Steps *best_steps(const Sensor *sensor) {
    guint count = sensor->counter.all->len;
    return count >= 6 || count >= sensor->gauge.all->len ? &sensor->counter : &sensor->gauge;
}

static int64_t start_of(const Steps *steps, guint step) {
    return g_array_index(steps->all, JmPowerStep, step).from_ns;
}

/* The first step of the longest steady tail, or -1. */
static int steady_tail(const Sensor *sensor, const double *power_w) {
    const Steps *steps = best_steps(sensor);
    guint count = steps->all->len;
    for (guint first = 0; first < count; first++) {
        if (steps->newest_ns - start_of(steps, first) < MAX(steady_ns, sensor->held_ns))
            break;
        if (jm_power_is_steady(power_w + first, count - first))
            return (int)first;
    }
    return -1;
}

static gboolean is_known(const Sensor *sensor) {
    double shared_doubt;
    g_autofree double *power_w = powers_of(best_steps(sensor), &shared_doubt);
    return shared_doubt <= wanted_doubt && steady_tail(sensor, power_w) >= 0;
}

/* After its last process has gone, a card keeps its clocks up for a while: an H100 then holds 120 W
 * as steadily as it holds its idle 70 W. Clocks that are locked high are waited for in vain. */
static gboolean is_winding_down(const JmBaseline *baseline, int64_t now_ns) {
    for (int i = 0; i < JM_MAX_SENSORS && now_ns - baseline->asked_ns < longest_ns; i++)
        if (baseline->sensors[i] && !baseline->sensors[i]->is_ignored &&
            baseline->sensors[i]->is_awake)
            return TRUE;
    return FALSE;
}

/* A length may end before a sensor has ticked often enough to give any: served RAPL ticks once a
 * second. The less one has given, the shorter it is waited for. */
static gboolean awaits_median(const JmBaseline *baseline, int64_t elapsed_ns) {
    for (int i = 0; i < JM_MAX_SENSORS; i++) {
        const Sensor *sensor = baseline->sensors[i];
        if (!sensor || sensor->is_ignored)
            continue;
        guint steps = best_steps(sensor)->all->len;
        if (steps < FEWEST_STEPS && elapsed_ns < (steps              ? longest_ns
                                                  : sensor->is_heard ? silence_ns
                                                                     : shortest_ns))
            return TRUE;
    }
    return FALSE;
}

gboolean jm_baseline_is_done(JmBaseline *baseline, int64_t now_ns) {
    int64_t elapsed_ns = now_ns - baseline->start_ns;
    if (is_winding_down(baseline, now_ns) || awaits_median(baseline, elapsed_ns))
        return FALSE;
    if (baseline->length_ns != JM_BASELINE_AUTO)
        return elapsed_ns >= baseline->length_ns;
    if (elapsed_ns < shortest_ns || elapsed_ns >= longest_ns)
        return elapsed_ns >= longest_ns;
    for (int i = 0; i < JM_MAX_SENSORS; i++) {
        if (!baseline->sensors[i] || baseline->sensors[i]->is_ignored)
            continue;
        const Steps *steps = best_steps(baseline->sensors[i]);
        if (steps->all->len ? !is_known(baseline->sensors[i]) : elapsed_ns < silence_ns)
            return FALSE;
    }
    return TRUE;
}

static void write_idle(const JmBaseline *baseline, int index, int64_t now_ns, JmSink sink) {
    const Sensor *sensor = baseline->sensors[index];
    const Steps *steps = best_steps(sensor);
    if (steps->all->len < FEWEST_STEPS)
        return;
    double shared_doubt;
    g_autofree double *all_w = powers_of(steps, &shared_doubt);
    /* A length that the user set is used whole. */
    int tail = baseline->length_ns == JM_BASELINE_AUTO      ? steady_tail(sensor, all_w)
               : jm_power_is_steady(all_w, steps->all->len) ? 0
                                                            : -1;
    guint first = MAX(tail, 0), count = steps->all->len - first;
    const double *power_w = all_w + first;
    double level_w = jm_median(power_w, count);
    double margin_w = hypot(jm_median_half_width(power_w, count), shared_doubt * level_w);
    jm_sink_put(sink, &(JmRecord){.type = JM_RECORD_IDLE,
                                  .sensor = index,
                                  .time_ns = now_ns,
                                  .span_ns = now_ns - start_of(steps, first),
                                  .value = level_w,
                                  .extra = margin_w,
                                  .name = sensor->is_loaded ? "loaded" : "bare",
                                  .count = tail >= 0});
}

void jm_baseline_finish(JmBaseline *baseline, int64_t now_ns, JmSink sink) {
    for (int i = 0; i < JM_MAX_SENSORS; i++)
        if (baseline->sensors[i])
            write_idle(baseline, i, now_ns, sink);
}
