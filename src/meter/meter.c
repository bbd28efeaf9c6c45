#include "meter/meter.h"

#include "intake/intake.h"
#include "meter/provenance.h"
#include "meter/recorder.h"
#include "meter/station.h"
#include "meter/workload.h"
#include "os/host.h"
#include "os/process_identity.h"
#include "sampler/baseline.h"
#include "sensor/cpu_clock.h"
#include "sensor/cpu_rating.h"
#include "trace/redact.h"

#include <stdatomic.h>

#define USUAL_TURN_NS (50 * JM_NS_PER_MS)
/* How long a sensor may keep the work, or its result, waiting. */
#define SENSOR_PATIENCE_NS (3 * JM_NS_PER_S)
/* An end that is this fresh is dated now, together with the prompt sensors' last readings. */
#define FRESH_NS (10 * JM_NS_PER_MS)

struct JmMeter {
    const JmMeterOptions *options;
    JmWorkload workload;
    JmSurvey *survey; /* its sensors, then the CPU clocks */
    guint power_sensor_count;
    GPtrArray *stations; /* one for each sensor, from the start on */
    JmInbox *inbox;
    JmIntake *intake; /* NULL if there is no place for its file */
    JmRecorder *recorder;
    JmBaseline *baseline; /* while one is being taken */
    json_t *lap_metrics;  /* NULL before the first lap */
    JmMeterPhase phase;
    gboolean is_saved;
    /* The latest START, STOP or settling; INT64_MAX while every reading is wanted. */
    _Atomic int64_t own_mark_ns;
    atomic_bool is_hurried;
};

JmRecord jm_outcome_record(const JmOutcome *outcome) {
    return (JmRecord){JM_RECORD_STOP, .time_ns = outcome->time_ns, .name = outcome->status,
                      .count = (uint32_t)outcome->exit_status, .text = outcome->signal_name};
}

static int64_t now_ns(G_GNUC_UNUSED void *context) {
    return jm_os_now_ns();
}

static int64_t suspended_ns(G_GNUC_UNUSED void *context) {
    return jm_os_suspended_ns();
}

static int64_t latest_mark_ns(void *context) {
    const JmMeter *meter = context;
    int64_t own_ns = meter->own_mark_ns;
    if (own_ns == INT64_MAX)
        return jm_os_now_ns();
    int64_t theirs_ns = meter->intake ? jm_intake_latest_mark_ns(meter->intake) : 0;
    return MAX(own_ns, theirs_ns);
}

static JmOwner owner(void *context, int pid) {
    JmMeter *meter = context;
    return jm_workload_owner(&meter->workload, pid);
}

static void add_to_lap(json_t *metrics, const JmRecord *record) {
    if (record->type == JM_RECORD_METRIC) {
        g_autofree char *key =
            g_strconcat(record->name, *record->text ? "[" : NULL, record->text, "]", NULL);
        if (!json_is_null(json_object_get(metrics, key)))
            json_object_set_new(metrics, key, json_real(record->value));
    } else if (record->type == JM_RECORD_NOTE &&
               (g_str_has_prefix(record->name, "bad-metric:") ||
                g_str_has_prefix(record->name, "metric-flood:"))) {
        json_object_set_new(metrics, strchr(record->name, ':') + 1, json_null());
    }
}

static void record(void *context, const JmRecord *record) {
    JmMeter *meter = context;
    if (meter->is_saved) /* a later reading would make the trace give other figures */
        return;
    jm_recorder_add(meter->recorder, record);
    if (meter->lap_metrics)
        add_to_lap(meter->lap_metrics, record);
    if (meter->baseline && record->sensor < (int)meter->power_sensor_count)
        jm_baseline_add(meter->baseline, record);
}

static void record_reading(void *context, const JmRecord *reading) {
    JmMeter *meter = context;
    jm_station_witness(meter->stations->pdata[reading->sensor], reading);
    record(meter, reading);
}

static JmSensor *sensor_at(const JmMeter *meter, guint index) {
    return meter->survey->sensors->pdata[index];
}

void jm_meter_add_facts(JmMeter *meter, json_t *facts) {
    const char *key;
    json_t *value;
    json_object_foreach(facts, key, value) {
        if (!meter->options->name || !g_str_equal(key, "name"))
            jm_recorder_add_fact(meter->recorder, key, json_incref(value));
    }
}

void jm_meter_add_note(JmMeter *meter, const char *code, const char *text) {
    jm_recorder_add_note(meter->recorder, JM_NO_SENSOR, code, text);
}

static void describe_machine(JmMeter *meter, const char *sysfs) {
    const JmMeterOptions *options = meter->options;
    g_autofree char *name = options->name ? jm_redact_label(options->name) : NULL;
    if (name)
        jm_recorder_add_fact(meter->recorder, "name", json_string(name));
    g_autoptr(json_t) facts = jm_provenance_of_machine(sysfs);
    json_object_set_new(facts, "accounting", jm_accounting_to_json(&options->accounting));
    json_object_set_new(facts, "blind_spots", jm_survey_blind_spots_json(meter->survey));
    json_object_set_new(facts, "cpu_rating", jm_cpu_rating(sysfs, options->tdp_w));
    if (options->cgroup)
        json_object_set_new(facts, "cgroup", jm_json_text(options->cgroup));
    jm_meter_add_facts(meter, facts);
    for (guint i = 0; i < meter->survey->warnings->len; i++) {
        g_autofree char *code = g_strdup_printf("sensors-%u", i + 1);
        jm_meter_add_note(meter, code, meter->survey->warnings->pdata[i]);
    }
}

static void add_cpu_clocks(JmMeter *meter) {
    jm_workload_open_clock(&meter->workload);
    g_ptr_array_add(meter->survey->sensors, meter->workload.tree_clock);
    g_ptr_array_add(meter->survey->sensors, jm_machine_clock_new());
    while (meter->survey->clocks->len)
        g_ptr_array_add(meter->survey->sensors, g_ptr_array_steal_index(meter->survey->clocks, 0));
}

gboolean jm_meter_follow(JmMeter *meter, int pid) {
    return jm_workload_follow(&meter->workload, pid);
}

void jm_meter_embed(JmMeter *meter) {
    jm_meter_follow(meter, meter->workload.parent_pid);
    g_auto(GStrv) command = jm_os_process_command(meter->workload.parent_pid);
    g_autoptr(json_t) facts = command ? jm_provenance_of_command((const char **)command) : NULL;
    jm_meter_add_facts(meter, facts);
}

void jm_meter_disown(JmMeter *meter) {
    jm_workload_disown(&meter->workload);
}

int jm_meter_add_rank(JmMeter *meter, int pid) {
    return jm_tree_clock_add_rank(meter->workload.tree_clock, pid);
}

void jm_meter_settle_rank(JmMeter *meter, int index, double cpu_s) {
    jm_tree_clock_settle_rank(meter->workload.tree_clock, index, cpu_s);
}

json_t *jm_meter_sensor_ids(const JmMeter *meter) {
    json_t *ids = json_array();
    for (guint i = 0; i < meter->power_sensor_count; i++)
        json_array_append_new(ids, jm_json_text(sensor_at(meter, i)->info.id));
    return ids;
}

static void open_intake(JmMeter *meter) {
    g_autoptr(GError) error = NULL;
    meter->intake = jm_intake_new((JmSink){record, meter}, &error);
    if (meter->intake)
        return;
    g_autofree char *text = g_strdup_printf("Regions are not recorded (%s).", error->message);
    jm_meter_add_note(meter, "no-marks", text);
    meter->options->warn(text);
}

JmMeter *jm_meter_new(const JmMeterOptions *options, GError **error) {
    int parent_pid = jm_os_parent_pid();
    JmSensorQuery query = jm_sensor_query(options->gpus, options->sensors);
    JmSurvey *survey = jm_survey_new(&query, error);
    if (!survey)
        return NULL;
    JmMeter *meter = g_new(JmMeter, 1);
    *meter = (JmMeter){options,
                       {options->cgroup, parent_pid},
                       survey,
                       survey->sensors->len,
                       g_ptr_array_new(),
                       jm_inbox_new(),
                       .recorder = jm_recorder_new(options->warn)};
    describe_machine(meter, query.sysfs);
    add_cpu_clocks(meter);
    open_intake(meter);
    return meter;
}

gboolean jm_meter_close(JmMeter *meter) {
    int64_t deadline_ns = jm_os_now_ns() + 200 * JM_NS_PER_MS;
    gboolean stuck = FALSE;
    for (guint i = 0; i < meter->stations->len; i++)
        stuck |= !jm_station_close(meter->stations->pdata[i], deadline_ns);
    if (stuck)
        meter->own_mark_ns = INT64_MAX; /* so that a thread that wakes leaves the intake alone */
    g_clear_pointer(&meter->intake, jm_intake_free);
    jm_recorder_free(meter->recorder);
    json_decref(meter->lap_metrics);
    if (stuck)
        return FALSE;
    g_ptr_array_unref(meter->stations);
    jm_inbox_free(meter->inbox);
    jm_survey_free(meter->survey);
    g_free(meter);
    return TRUE;
}

/* Returns when there will be more to do. */
static int64_t work(JmMeter *meter) {
    int64_t time_ns = jm_os_now_ns();
    int64_t turn_ns = USUAL_TURN_NS;
    /* Marks first: after a stall, readings must not run ahead of the marks among them. */
    if (meter->intake && meter->phase == JM_METER_RUNNING)
        turn_ns = jm_intake_drain(meter->intake, time_ns);
    int64_t due_ns = (time_ns / turn_ns + 1) * turn_ns;
    for (guint i = 0; i < meter->stations->len; i++) {
        int64_t station_due_ns = jm_station_turn(meter->stations->pdata[i], time_ns);
        due_ns = MIN(due_ns, station_due_ns);
    }
    jm_inbox_deliver(meter->inbox, (JmSink){record_reading, meter});
    if (meter->phase != JM_METER_NEW)
        jm_recorder_flush(meter->recorder);
    return due_ns;
}

gboolean jm_meter_turn(JmMeter *meter) {
    jm_inbox_wait(meter->inbox, work(meter));
    return jm_workload_has_parent(&meter->workload);
}

void jm_meter_wake(JmMeter *meter) {
    jm_inbox_wake(meter->inbox);
}

/* Turns until every station says yes, and notes those that keep it waiting too long. */
static void await_stations(JmMeter *meter, gboolean (*is_done)(JmStation *)) {
    int64_t deadline_ns = jm_os_now_ns() + SENSOR_PATIENCE_NS;
    for (guint i = 0; i < meter->stations->len; i++) {
        JmStation *station = meter->stations->pdata[i];
        int64_t due_ns = work(meter);
        for (; !is_done(station) && jm_os_now_ns() < deadline_ns; due_ns = work(meter))
            jm_inbox_wait(meter->inbox, due_ns);
        if (!is_done(station))
            jm_recorder_add_note(meter->recorder, (int)i, "sensor-hung",
                                 "A sensor stopped answering, and was not waited for.");
    }
    jm_inbox_deliver(meter->inbox, (JmSink){record_reading, meter});
}

static void open_stations(JmMeter *meter) {
    JmWorld world = {now_ns, suspended_ns, latest_mark_ns, owner, meter};
    for (guint i = 0; i < meter->survey->sensors->len; i++) {
        JmSensor *sensor = sensor_at(meter, i);
        g_autoptr(json_t) info = jm_sensor_info_to_json(&sensor->info);
        jm_recorder_add_json(meter->recorder, (JmRecord){JM_RECORD_SENSOR, (int)i}, info);
        g_ptr_array_add(meter->stations, jm_station_new(sensor, (int)i, world, meter->inbox));
    }
}

/* The time of a mark of the meter's own, made now. Prompt sensors are read for that very instant.
 */
static int64_t mark_now(JmMeter *meter) {
    /* Rounded up to keep rows short: it must not precede a reading that is already written. */
    int64_t time_ns = (jm_os_now_ns() / 1000 + 1) * 1000;
    meter->own_mark_ns = time_ns;
    for (guint i = 0; i < meter->stations->len; i++)
        jm_station_request(meter->stations->pdata[i], time_ns);
    return time_ns;
}

/* A slow meter is waited for only if its figure is wanted: it was named, or all else is slow too.
 */
static void begin_baseline(JmMeter *meter, int64_t length_ns) {
    meter->baseline = jm_baseline_new(jm_os_now_ns(), length_ns);
    gboolean all_are_slow = TRUE;
    for (guint i = 0; i < meter->power_sensor_count; i++)
        all_are_slow &= sensor_at(meter, i)->read_cadence != NULL;
    for (guint i = 0; i < meter->power_sensor_count; i++) {
        JmSensor *sensor = sensor_at(meter, i);
        if (sensor->read_cadence)
            jm_baseline_hold(meter->baseline, (int)i, sensor->read_cadence(sensor).refresh_s,
                             all_are_slow || json_object_get(sensor->info.facts, "kind"));
    }
}

static void take_baseline(JmMeter *meter) {
    gboolean is_done;
    while (!(is_done = jm_baseline_is_done(meter->baseline, jm_os_now_ns())) &&
           !meter->is_hurried && jm_meter_turn(meter))
        continue;
    g_autoptr(JmBaseline) baseline = g_steal_pointer(&meter->baseline);
    if (is_done)
        jm_baseline_finish(baseline, jm_os_now_ns(), (JmSink){record, meter});
}

gboolean jm_meter_start(JmMeter *meter) {
    meter->own_mark_ns = INT64_MAX;
    if (meter->options->idle_ns != 0 && meter->power_sensor_count > 0)
        begin_baseline(meter, meter->options->idle_ns);
    open_stations(meter);
    await_stations(meter, jm_station_is_ready);
    if (meter->baseline)
        take_baseline(meter);
    if (!jm_workload_has_parent(&meter->workload) || meter->is_hurried)
        return FALSE;
    jm_recorder_open(meter->recorder);
    jm_recorder_add_fact(meter->recorder, "started_at", jm_provenance_now());
    jm_recorder_flush(meter->recorder);
    record(meter, &(JmRecord){JM_RECORD_START, .time_ns = mark_now(meter)});
    meter->phase = JM_METER_RUNNING;
    work(meter);
    return TRUE;
}

char *jm_meter_view(const JmMeter *meter, json_t *result, const char *format) {
    return meter->options->view ? meter->options->view(result, format) : NULL;
}

JmMeterPhase jm_meter_phase(const JmMeter *meter) {
    return meter->phase;
}

const char *jm_meter_marks_path(const JmMeter *meter) {
    return meter->intake ? jm_intake_path(meter->intake) : NULL;
}

const char *jm_meter_folder(const JmMeter *meter) {
    return jm_recorder_folder(meter->recorder);
}

int64_t jm_meter_horizon_ns(const JmMeter *meter) {
    int64_t horizon_ns = jm_os_now_ns();
    for (guint i = 0; i < meter->stations->len; i++) {
        int64_t reach_ns = jm_station_reach_ns(meter->stations->pdata[i]);
        if (!sensor_at(meter, i)->prompt)
            horizon_ns = MIN(horizon_ns, reach_ns);
    }
    /* A sensor that has been silent for this long would not be waited for either. */
    int64_t oldest_ns = jm_os_now_ns() - SENSOR_PATIENCE_NS;
    return MAX(horizon_ns, oldest_ns);
}

void jm_meter_settle(JmMeter *meter, int64_t time_ns) {
    if (meter->phase != JM_METER_RUNNING)
        return;
    int64_t present_ns = jm_os_now_ns();
    time_ns = MIN(time_ns, present_ns);
    if (meter->intake)
        jm_intake_flush(meter->intake, time_ns);
    gboolean must_wait = time_ns > jm_meter_horizon_ns(meter);
    meter->own_mark_ns = present_ns;
    for (guint i = 0; i < meter->stations->len; i++) {
        JmStation *station = meter->stations->pdata[i];
        if (jm_station_reach_ns(station) >= time_ns)
            continue;
        if (sensor_at(meter, i)->prompt)
            jm_station_request(station, jm_os_now_ns());
        else if (must_wait)
            jm_station_request(station, MAX(time_ns, present_ns - FRESH_NS));
    }
    if (must_wait)
        await_stations(meter, jm_station_is_settled);
    else
        work(meter);
}

json_t *jm_meter_region(JmMeter *meter, const char *name, const JmWindow *window) {
    jm_meter_settle(meter, window ? window->to_ns : INT64_MAX);
    return jm_recorder_region(meter->recorder, name, window);
}

void jm_meter_idle(JmMeter *meter, int64_t length_ns) {
    if (meter->power_sensor_count == 0)
        return;
    begin_baseline(meter, length_ns);
    for (guint i = 0; i < meter->power_sensor_count; i++)
        jm_baseline_add(meter->baseline, jm_station_state(meter->stations->pdata[i]));
    mark_now(meter); /* has the devices' processes read again */
    meter->own_mark_ns = INT64_MAX;
    take_baseline(meter);
    meter->own_mark_ns = jm_os_now_ns();
}

void jm_meter_idle_again(JmMeter *meter) {
    if (meter->options->idle_ns != 0)
        jm_meter_idle(meter, meter->options->idle_ns);
}

void jm_meter_add_record(JmMeter *meter, JmRecord added) {
    added.time_ns = jm_os_now_ns();
    if (meter->intake)
        jm_intake_flush(meter->intake, added.time_ns);
    record(meter, &added);
    for (guint i = 0; i < meter->stations->len; i++)
        if (sensor_at(meter, i)->prompt)
            jm_station_request(meter->stations->pdata[i], added.time_ns);
    work(meter);
}

json_t *jm_meter_lap(JmMeter *meter, double cpu_s, const char *region) {
    jm_tree_clock_settle(meter->workload.tree_clock, cpu_s);
    int64_t time_ns = mark_now(meter);
    if (meter->intake)
        jm_intake_turn_over(meter->intake, time_ns, region);
    json_t *lap =
        json_pack("{sI so*}", "time_ns", (json_int_t)time_ns, "metrics", meter->lap_metrics);
    meter->lap_metrics = json_object();
    return lap;
}

json_t *jm_meter_costs(JmMeter *meter, gboolean timed) {
    return jm_recorder_costs(meter->recorder, timed);
}

void jm_meter_hurry(JmMeter *meter) {
    meter->is_hurried = TRUE;
    jm_meter_wake(meter);
}

json_t *jm_meter_result(JmMeter *meter) {
    return jm_recorder_result(meter->recorder);
}

json_t *jm_meter_save(JmMeter *meter) {
    meter->is_saved = TRUE;
    return jm_recorder_save(meter->recorder);
}

json_t *jm_meter_stop(JmMeter *meter, const JmOutcome *outcome) {
    JmRecord stop = jm_outcome_record(outcome);
    jm_tree_clock_settle(meter->workload.tree_clock, outcome->cpu_s);
    int64_t time_ns = mark_now(meter);
    if (time_ns - stop.time_ns < FRESH_NS)
        stop.time_ns = time_ns;
    if (meter->intake)
        jm_intake_flush(meter->intake, stop.time_ns);
    record(meter, &stop);
    meter->phase = JM_METER_STOPPED;
    await_stations(meter, jm_station_is_settled);
    meter->is_saved = TRUE;
    return jm_recorder_save(meter->recorder);
}
