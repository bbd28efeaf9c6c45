#include "llm/gpus.h"

#include "os/process_identity.h"
#include "os/process_tree.h"
#include "sensor/sensor.h"

/* Adds to *bytes what the tree holds. */
static json_t *is_held(JmSensor *sensor, int root_pid, uint64_t *bytes) {
    JmDeviceState state = {0};
    if (!root_pid || !sensor->read_state || sensor->read_state(sensor, &state) != JM_READ_OK)
        return json_null();
    int ours = 0, others = 0;
    for (int i = 0; i < MIN(state.process_count, JM_MAX_DEVICE_PROCESSES); i++) {
        g_autofree char *birth = jm_os_process_birth(state.pids[i]);
        gboolean is_ours = birth && !jm_os_process_is_foreign(state.pids[i], root_pid);
        ours += is_ours;
        others += birth && !is_ours;
        *bytes += is_ours ? state.memory_bytes[i] : 0;
    }
    if (ours > 0)
        return json_true();
    return others > 0 && others == state.process_count ? json_false() : json_null();
}

json_t *jm_gpus_held_by(int root_pid) {
    JmSensorQuery query = jm_sensor_query("all", NULL);
    g_autoptr(JmSurvey) survey = jm_survey_new(&query, NULL);
    json_t *gpus = json_array();
    for (guint i = 0; survey && i < survey->sensors->len; i++) {
        JmSensor *sensor = survey->sensors->pdata[i];
        if (!(sensor->info.boundary & (JM_BOUNDARY_GPU_BOARD | JM_BOUNDARY_MODULE)))
            continue;
        uint64_t bytes = 0;
        json_t *held = is_held(sensor, root_pid, &bytes);
        json_array_append_new(
            gpus, json_pack("{ss so sO? so so}", "id", sensor->info.id, "name",
                            jm_json_text(sensor->info.name), "index",
                            json_object_get(sensor->info.facts, "index"), "held", held,
                            "held_bytes", bytes ? json_integer((json_int_t)bytes) : json_null()));
    }
    return gpus;
}
