#include "meter/meter.h"

#include "meter/meter_state.h"
#include "meter/provenance.h"
#include "os/host.h"
#include "os/process_identity.h"
#include "sensor/cpu_clock.h"
#include "sensor/cpu_rating.h"
#include "trace/redact.h"

JmRecord jm_outcome_record(const JmOutcome *outcome) {
    return (JmRecord){JM_RECORD_STOP, .time_ns = outcome->time_ns, .name = outcome->status,
                      .count = (uint32_t)outcome->exit_status, .text = outcome->signal_name};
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
        json_array_append_new(ids, jm_json_text(jm_meter_sensor(meter, i)->info.id));
    return ids;
}

static void open_intake(JmMeter *meter) {
    g_autoptr(GError) error = NULL;
    meter->intake = jm_intake_new((JmSink){jm_meter_record, meter}, &error);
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

gboolean jm_meter_start(JmMeter *meter) {
    meter->own_mark_ns = INT64_MAX;
    if (meter->options->idle_ns != 0 && meter->power_sensor_count > 0)
        jm_meter_begin_baseline(meter, meter->options->idle_ns);
    jm_meter_open_stations(meter);
    jm_meter_await(meter, jm_station_is_ready);
    if (meter->baseline)
        jm_meter_take_baseline(meter);
    if (!jm_workload_has_parent(&meter->workload) || meter->is_hurried)
        return FALSE;
    jm_recorder_open(meter->recorder);
    jm_recorder_add_fact(meter->recorder, "started_at", jm_provenance_now());
    jm_recorder_flush(meter->recorder);
    jm_meter_record(meter, &(JmRecord){JM_RECORD_START, .time_ns = jm_meter_mark_now(meter)});
    meter->phase = JM_METER_RUNNING;
    jm_meter_work(meter);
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

json_t *jm_meter_region(JmMeter *meter, const char *name, const JmWindow *window) {
    jm_meter_settle(meter, window ? window->to_ns : INT64_MAX);
    return jm_recorder_region(meter->recorder, name, window);
}

json_t *jm_meter_lap(JmMeter *meter, double cpu_s, const char *region) {
    jm_tree_clock_settle(meter->workload.tree_clock, cpu_s);
    int64_t time_ns = jm_meter_mark_now(meter);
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

json_t *jm_meter_result(JmMeter *meter) {
    return jm_recorder_result(meter->recorder);
}

json_t *jm_meter_totals(JmMeter *meter) {
    return jm_recorder_totals(meter->recorder);
}

void jm_meter_abridge(JmMeter *meter) {
    jm_recorder_abridge(meter->recorder);
}

json_t *jm_meter_save(JmMeter *meter) {
    meter->is_saved = TRUE;
    return jm_recorder_save(meter->recorder);
}

json_t *jm_meter_stop(JmMeter *meter, const JmOutcome *outcome) {
    JmRecord stop = jm_outcome_record(outcome);
    jm_tree_clock_settle(meter->workload.tree_clock, outcome->cpu_s);
    int64_t time_ns = jm_meter_mark_now(meter);
    if (time_ns - stop.time_ns < JM_METER_FRESH_NS)
        stop.time_ns = time_ns;
    if (meter->intake)
        jm_intake_flush(meter->intake, stop.time_ns);
    jm_meter_record(meter, &stop);
    meter->phase = JM_METER_STOPPED;
    jm_meter_await(meter, jm_station_is_settled);
    meter->is_saved = TRUE;
    return jm_recorder_save(meter->recorder);
}
