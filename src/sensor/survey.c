#include "sensor/backend.h"

/* In this order: a GPU module may cover the CPU, which then needs no sensor of its own. */
static JmBackend *const BACKENDS[] = {
    jm_nvml_survey,
    jm_system_survey,
    jm_named_survey,
};

JmSensorQuery jm_sensor_query(const char *gpus, char **named) {
    const char *sysfs = g_getenv("JOULEMARK_SYSFS");
    return (JmSensorQuery){
        .sysfs = sysfs && *sysfs ? sysfs : "/sys",
        .gpus = gpus,
        .named = named,
        .visible_devices = g_getenv("CUDA_VISIBLE_DEVICES"),
        .device_order = g_getenv("CUDA_DEVICE_ORDER"),
        .rocr_devices = g_getenv("ROCR_VISIBLE_DEVICES"),
        .hip_devices = g_getenv("HIP_VISIBLE_DEVICES"),
    };
}

static void free_blind_spot(void *data) {
    JmBlindSpot *spot = data;
    g_free(spot->name);
    g_free(spot->reason);
    g_free(spot->fix);
    g_free(spot);
}

JmSurvey *jm_survey_new(const JmSensorQuery *query, GError **error) {
    g_autoptr(JmSurvey) survey = g_new(JmSurvey, 1);
    survey->sensors = g_ptr_array_new_with_free_func((GDestroyNotify)jm_sensor_free);
    survey->clocks = g_ptr_array_new_with_free_func((GDestroyNotify)jm_sensor_free);
    survey->blind_spots = g_ptr_array_new_with_free_func(free_blind_spot);
    survey->warnings = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(BACKENDS); i++)
        if (!BACKENDS[i](survey, query, error))
            return NULL;
    return g_steal_pointer(&survey);
}

void jm_survey_free(JmSurvey *survey) {
    if (!survey)
        return;
    g_ptr_array_unref(survey->sensors);
    g_ptr_array_unref(survey->clocks);
    g_ptr_array_unref(survey->blind_spots);
    g_ptr_array_unref(survey->warnings);
    g_free(survey);
}

JmBlindSpot *jm_survey_add_blind_spot(JmSurvey *survey, const char *name, JmBoundary boundary,
                                      const char *reason_format, ...) {
    JmBlindSpot *spot = g_new(JmBlindSpot, 1);
    va_list arguments;
    va_start(arguments, reason_format);
    *spot = (JmBlindSpot){g_strdup(name), boundary, g_strdup_vprintf(reason_format, arguments)};
    va_end(arguments);
    g_ptr_array_add(survey->blind_spots, spot);
    return spot;
}

void jm_survey_set_aside(JmSurvey *survey, JmBoundary set) {
    for (guint i = 0; i < survey->sensors->len; i++) {
        JmSensor *sensor = survey->sensors->pdata[i];
        if (sensor->info.boundary & set)
            sensor->info.role = JM_ROLE_WHOLE;
    }
}

void jm_survey_drop_blind_spots(JmSurvey *survey, JmBoundary set) {
    for (guint i = survey->blind_spots->len; i-- > 0;)
        if (((JmBlindSpot *)survey->blind_spots->pdata[i])->boundary & set)
            g_ptr_array_remove_index(survey->blind_spots, i);
}

JmSensor *jm_survey_find(const JmSurvey *survey, const char *id) {
    for (guint i = 0; i < survey->sensors->len; i++) {
        JmSensor *sensor = survey->sensors->pdata[i];
        if (g_str_equal(sensor->info.id, id))
            return sensor;
    }
    return NULL;
}

gboolean jm_survey_covers(const JmSurvey *survey, JmBoundary set) {
    for (guint i = 0; i < survey->sensors->len; i++) {
        const JmSensor *sensor = survey->sensors->pdata[i];
        if (sensor->info.boundary & set)
            return TRUE;
    }
    return FALSE;
}

json_t *jm_survey_blind_spots_json(const JmSurvey *survey) {
    json_t *spots = json_array();
    for (guint i = 0; i < survey->blind_spots->len; i++) {
        const JmBlindSpot *spot = survey->blind_spots->pdata[i];
        json_array_append_new(
            spots,
            json_pack("{so ss so so? sb}", "name", jm_json_text(spot->name), "boundary",
                      jm_boundary_name(spot->boundary), "reason", jm_json_text(spot->reason), "fix",
                      spot->fix ? jm_json_text(spot->fix) : NULL, "left_out", spot->left_out));
    }
    return spots;
}
