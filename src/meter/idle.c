/* The meter's idle baselines: the one before a run, and those within it. */
#include "meter/meter_state.h"

/* A slow meter is waited for only if its figure is wanted: it was named, or all else is slow too.
 */
void jm_meter_begin_baseline(JmMeter *meter, int64_t length_ns) {
    meter->baseline = jm_baseline_new(jm_os_now_ns(), length_ns);
    gboolean all_are_slow = TRUE;
    for (guint i = 0; i < meter->power_sensor_count; i++)
        all_are_slow &= jm_meter_sensor(meter, i)->read_cadence != NULL;
    for (guint i = 0; i < meter->power_sensor_count; i++) {
        JmSensor *sensor = jm_meter_sensor(meter, i);
        if (sensor->read_cadence)
            jm_baseline_hold(meter->baseline, (int)i, sensor->read_cadence(sensor).refresh_s,
                             all_are_slow || json_object_get(sensor->info.facts, "kind"));
    }
}

void jm_meter_take_baseline(JmMeter *meter) {
    gboolean is_done;
    while (!(is_done = jm_baseline_is_done(meter->baseline, jm_os_now_ns())) &&
           !meter->is_hurried && jm_meter_turn(meter))
        continue;
    g_autoptr(JmBaseline) baseline = g_steal_pointer(&meter->baseline);
    if (is_done)
        jm_baseline_finish(baseline, jm_os_now_ns(), (JmSink){jm_meter_record, meter});
}

void jm_meter_idle(JmMeter *meter, int64_t length_ns) {
    if (meter->power_sensor_count == 0)
        return;
    jm_meter_begin_baseline(meter, length_ns);
    for (guint i = 0; i < meter->power_sensor_count; i++)
        jm_baseline_add(meter->baseline, jm_station_state(meter->stations->pdata[i]));
    jm_meter_mark_now(meter); /* has the devices' processes read again */
    meter->own_mark_ns = INT64_MAX;
    jm_meter_take_baseline(meter);
    meter->own_mark_ns = jm_os_now_ns();
}

void jm_meter_idle_again(JmMeter *meter) {
    if (meter->options->idle_ns != 0)
        jm_meter_idle(meter, meter->options->idle_ns);
}

void jm_meter_hurry(JmMeter *meter) {
    meter->is_hurried = TRUE;
    jm_meter_wake(meter);
}
