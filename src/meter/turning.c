/* The meter's loop: steps the stations, drains the marks and passes both on as records. */
#include "meter/meter_state.h"

#define USUAL_TURN_NS (50 * JM_NS_PER_MS)
/* How long a sensor may keep the work, or its result, waiting. */
#define SENSOR_PATIENCE_NS (3 * JM_NS_PER_S)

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

void jm_meter_open_stations(JmMeter *meter) {
    JmWorld world = {now_ns, suspended_ns, latest_mark_ns, owner, meter};
    for (guint i = 0; i < meter->survey->sensors->len; i++) {
        JmSensor *sensor = jm_meter_sensor(meter, i);
        g_autoptr(json_t) info = jm_sensor_info_to_json(&sensor->info);
        jm_recorder_add_json(meter->recorder, (JmRecord){JM_RECORD_SENSOR, (int)i}, info);
        g_ptr_array_add(meter->stations, jm_station_new(sensor, (int)i, world, meter->inbox));
    }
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

void jm_meter_record(void *context, const JmRecord *record) {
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
    jm_meter_record(meter, reading);
}

int64_t jm_meter_work(JmMeter *meter) {
    int64_t time_ns = jm_os_now_ns();
    int64_t turn_ns = USUAL_TURN_NS;
    /* Marks first: after a stall, readings must not run ahead of the marks among them. */
    if (meter->intake && meter->phase == JM_METER_RUNNING) {
        turn_ns = jm_intake_drain(meter->intake, time_ns);
        jm_intake_stand_by(meter->intake);
    }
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
    jm_inbox_wait(meter->inbox, jm_meter_work(meter));
    return jm_workload_has_parent(&meter->workload);
}

void jm_meter_wake(JmMeter *meter) {
    jm_inbox_wake(meter->inbox);
}

void jm_meter_await(JmMeter *meter, gboolean (*is_done)(JmStation *)) {
    int64_t deadline_ns = jm_os_now_ns() + SENSOR_PATIENCE_NS;
    for (guint i = 0; i < meter->stations->len; i++) {
        JmStation *station = meter->stations->pdata[i];
        int64_t due_ns = jm_meter_work(meter);
        for (; !is_done(station) && jm_os_now_ns() < deadline_ns; due_ns = jm_meter_work(meter))
            jm_inbox_wait(meter->inbox, due_ns);
        if (!is_done(station))
            jm_recorder_add_note(meter->recorder, (int)i, "sensor-hung",
                                 "A sensor stopped answering, and was not waited for.");
    }
    jm_inbox_deliver(meter->inbox, (JmSink){record_reading, meter});
}

int64_t jm_meter_mark_now(JmMeter *meter) {
    /* Rounded up to keep rows short: it must not precede a reading that is already written. */
    int64_t time_ns = (jm_os_now_ns() / 1000 + 1) * 1000;
    meter->own_mark_ns = time_ns;
    for (guint i = 0; i < meter->stations->len; i++)
        jm_station_request(meter->stations->pdata[i], time_ns);
    return time_ns;
}

int64_t jm_meter_horizon_ns(const JmMeter *meter) {
    int64_t horizon_ns = jm_os_now_ns();
    for (guint i = 0; i < meter->stations->len; i++) {
        int64_t reach_ns = jm_station_reach_ns(meter->stations->pdata[i]);
        if (!jm_meter_sensor(meter, i)->prompt)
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
        if (jm_meter_sensor(meter, i)->prompt)
            jm_station_request(station, jm_os_now_ns());
        else if (must_wait)
            jm_station_request(station, MAX(time_ns, present_ns - JM_METER_FRESH_NS));
    }
    if (must_wait)
        jm_meter_await(meter, jm_station_is_settled);
    else
        jm_meter_work(meter);
}

void jm_meter_add_record(JmMeter *meter, JmRecord added) {
    added.time_ns = jm_os_now_ns();
    if (meter->intake)
        jm_intake_flush(meter->intake, added.time_ns);
    jm_meter_record(meter, &added);
    for (guint i = 0; i < meter->stations->len; i++)
        if (jm_meter_sensor(meter, i)->prompt)
            jm_station_request(meter->stations->pdata[i], added.time_ns);
    jm_meter_work(meter);
}
