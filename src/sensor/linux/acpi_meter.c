/* The ACPI power meter. On most servers it is the whole system, which overlaps every part. Grace
 * has several, which nest: a module holds Grace and the GPU, and Grace its CPU and SysIO rails. */
#include "os/sysfs.h"
#include "sensor/linux/hwmon.h"
#include "sensor/polled.h"

#define MODULE_LABEL "Module Power Socket"
#define GRACE_LABEL "Grace Power Socket"

/* A BMC stands behind it, whatever interval it states. */
static const double ASSUMED_REFRESH_S = 10;

static double interval_s(const char *folder) {
    guint64 interval_ms = 0;
    jm_sysfs_count(folder, "power1_average_interval", &interval_ms, NULL);
    return (double)interval_ms / 1000;
}

typedef struct {
    JmProbe probe;
    char *folder;
} Meter;

static gboolean ask(JmProbe *probe, JmReadout *readout, GError **error) {
    guint64 power_uw;
    if (!jm_sysfs_count(((Meter *)probe)->folder, "power1_average", &power_uw, error))
        return FALSE;
    readout->power_w = (double)power_uw / 1e6;
    return TRUE;
}

static void close_meter(JmProbe *probe) {
    g_free(((Meter *)probe)->folder);
}

static void offer_system(JmSurvey *survey, const char *folder) {
    Meter *meter = g_new(Meter, 1);
    *meter = (Meter){{ask, close_meter, 0.5, MAX(ASSUMED_REFRESH_S, interval_s(folder))},
                     g_strdup(folder)};
    JmSensor *sensor = jm_polled_sensor_new(&meter->probe, 0, NULL);
    if (!sensor)
        return;
    sensor->info.id = jm_hwmon_device(folder);
    sensor->info.name = g_strdup("ACPI power meter");
    sensor->info.boundary = JM_BOUNDARY_SYSTEM;
    sensor->info.role = JM_ROLE_WHOLE;
    g_ptr_array_add(survey->sensors, sensor);
}

static void offer_sockets(JmSurvey *survey, const GPtrArray *chips, const char *prefix,
                          JmBoundary boundary, gboolean counts) {
    for (guint i = 0; i < chips->len; i++) {
        g_autofree char *label = jm_sysfs_text(chips->pdata[i], "power1_oem_info");
        if (!label || !g_str_has_prefix(label, prefix))
            continue;
        JmSensor *sensor = jm_hwmon_gauge_new();
        jm_hwmon_add_term(sensor, chips->pdata[i], "power1_average", NULL, 1e-6);
        sensor->info = (JmSensorInfo){.id = g_strdup(label),
                                      .name = g_strdup(label),
                                      .boundary = boundary,
                                      .role = counts ? JM_ROLE_PART : JM_ROLE_WHOLE,
                                      .gauge_window_s = MIN(interval_s(chips->pdata[i]), 1)};
        jm_hwmon_offer(survey, sensor);
    }
}

gboolean jm_acpi_meter_survey(JmSurvey *survey, const JmSensorQuery *query,
                              G_GNUC_UNUSED GError **error) {
    g_autoptr(GPtrArray) chips = jm_hwmon_list(query->sysfs, "power_meter");
    /* Modules count only where no GPU is read by its own driver, or left out. */
    gboolean nvml_has_module = jm_survey_covers(survey, JM_BOUNDARY_MODULE);
    gboolean modules_count = !nvml_has_module && !jm_survey_covers(survey, JM_BOUNDARY_GPU_BOARD) &&
                             !query->gpus && !query->visible_devices;
    offer_sockets(survey, chips, MODULE_LABEL, JM_BOUNDARY_MODULE, modules_count);
    modules_count &= jm_survey_covers(survey, JM_BOUNDARY_MODULE);
    if (modules_count)
        jm_survey_drop_blind_spots(survey, JM_BOUNDARY_GPU_BOARD);
    offer_sockets(survey, chips, GRACE_LABEL, JM_BOUNDARY_CPU_PACKAGE,
                  !nvml_has_module && !modules_count);
    for (guint i = 0; i < chips->len; i++) {
        g_autofree char *label = jm_sysfs_text(chips->pdata[i], "power1_oem_info");
        if (!label || !strstr(label, "Socket"))
            offer_system(survey, chips->pdata[i]);
    }
    return TRUE;
}
