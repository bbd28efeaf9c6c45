/* AMD graphics. A card is a GPU board that overlaps nothing. An APU's figure is its whole socket,
 * which RAPL sees too, so only one of the two is counted. */
#include "os/sysfs.h"
#include "sensor/linux/hwmon.h"
#include "sensor/linux/rocm_choice.h"

/* The Instinct MI300A, which has its CPU, GPU and memory in one socket. */
#define MI300A "0x74a0"

/* The mean misses no energy, but since Linux 6.6 many chips have only the instant value. */
static JmSensor *gauge_of(const char *folder) {
    g_autofree char *mean = g_build_filename(folder, "power1_average", NULL);
    JmSensor *sensor = jm_hwmon_gauge_new();
    jm_hwmon_add_term(sensor, folder,
                      g_file_test(mean, G_FILE_TEST_EXISTS) ? "power1_average" : "power1_input",
                      NULL, 1e-6);
    return sensor;
}

static void offer_apu(JmSurvey *survey, const char *folder, JmBoundary boundary) {
    g_autofree char *address = jm_hwmon_device(folder);
    JmSensor *sensor = gauge_of(folder);
    gboolean rapl_counts =
        boundary == JM_BOUNDARY_CPU_PACKAGE && jm_survey_covers(survey, boundary);
    sensor->info = (JmSensorInfo){.id = g_strconcat("pci-", address, NULL),
                                  .name = g_strconcat("AMD APU ", address, NULL),
                                  .boundary = boundary,
                                  .role = rapl_counts ? JM_ROLE_WHOLE : JM_ROLE_PART};
    if (!jm_hwmon_offer(survey, sensor) || rapl_counts)
        return;
    JmBoundary within = jm_boundary_reach(boundary) & JM_BOUNDARY_ON_SOCKET;
    jm_survey_set_aside(survey, within & ~boundary);
    jm_survey_drop_blind_spots(survey, within);
}

gboolean jm_amdgpu_survey(JmSurvey *survey, const JmSensorQuery *query,
                          G_GNUC_UNUSED GError **error) {
    g_autoptr(GPtrArray) chips = jm_hwmon_list(query->sysfs, "amdgpu");
    for (guint i = 0; i < chips->len; i++) {
        const char *folder = chips->pdata[i];
        /* The driver gives a north bridge's voltage on APUs alone, but not on the MI300A. */
        g_autofree char *rail = jm_sysfs_text(folder, "in1_label");
        g_autofree char *model = jm_sysfs_text(folder, "device/device");
        g_autofree char *address = jm_hwmon_device(folder);
        if (g_strcmp0(model, MI300A) == 0)
            offer_apu(survey, folder, JM_BOUNDARY_MODULE);
        else if (g_strcmp0(rail, "vddnb") == 0)
            offer_apu(survey, folder, JM_BOUNDARY_CPU_PACKAGE);
        else
            jm_hwmon_offer_card(survey, query, gauge_of(folder), folder, "AMD",
                                jm_rocm_left_out_by(query, address));
    }
    return TRUE;
}
