/* NVIDIA Jetson. Its rails nest, so only those that make up the module once are read. The module
 * holds the CPU, the GPU and the memory, but not the carrier board. */
#include "os/sysfs.h"
#include "sensor/linux/hwmon.h"

enum { CHANNELS = 3 };

/* A board is known by one rail and all those to be summed; the first that fits is taken. */
static const struct {
    const char *mark, *summed[7];
} BOARDS[] = {
    {"POM_5V_GPU", {"POM_5V_IN"}},  /* Nano */
    {"VDD_SYS_GPU", {"VDD_IN"}},    /* TX2 */
    {"VDD_CPU_GPU_CV", {"VDD_IN"}}, /* Xavier NX, Orin NX and Nano */
    {"VDD_CPU_SOC_MSS", {"VIN"}},   /* AGX Thor */
    {"VDD_GPU_SOC",
     {"VDD_GPU_SOC", "VDD_CPU_CV", "VIN_SYS_5V0"}},           /* AGX Orin: VDDQ is in the last */
    {"SYS5V", {"GPU", "CPU", "SOC", "CV", "VDDRQ", "SYS5V"}}, /* AGX Xavier */
};

typedef struct {
    char *folder;
    char file[32], factor_file[32];
    double scale;
} Rail;

static void free_rail(void *rail) {
    g_free(((Rail *)rail)->folder);
    g_free(rail);
}

/* Takes over the label, which may be NULL. */
static void add_rail(GHashTable *rails, char *label, Rail rail) {
    if (!label)
        return;
    rail.folder = g_strdup(rail.folder);
    g_hash_table_replace(rails, label, g_memdup2(&rail, sizeof rail));
}

/* These give millivolts and milliamperes. Channels past the third are shunts and sums. */
static void find_ina3221(GHashTable *rails, const char *sysfs) {
    g_autoptr(GPtrArray) chips = jm_hwmon_list(sysfs, "ina3221");
    for (guint i = 0; i < chips->len; i++)
        for (int n = 1; n <= CHANNELS; n++) {
            Rail rail = {chips->pdata[i], .scale = 1e-6};
            g_autofree char *label = g_strdup_printf("in%d_label", n);
            g_snprintf(rail.file, sizeof rail.file, "in%d_input", n);
            g_snprintf(rail.factor_file, sizeof rail.factor_file, "curr%d_input", n);
            add_rail(rails, jm_sysfs_text(rail.folder, label), rail);
        }
}

/* JetPack 4 has a driver of its own, which gives milliwatts. */
static void find_iio(GHashTable *rails, const char *chip) {
    g_autoptr(GPtrArray) devices = jm_sysfs_list(chip, "iio:device*");
    for (guint i = 0; i < devices->len; i++)
        for (int n = 0; n < CHANNELS; n++) {
            Rail rail = {devices->pdata[i], .scale = 1e-3};
            g_autofree char *label = g_strdup_printf("rail_name_%d", n);
            g_snprintf(rail.file, sizeof rail.file, "in_power%d_input", n);
            add_rail(rails, jm_sysfs_text(rail.folder, label), rail);
        }
}

static GHashTable *find_rails(const char *sysfs) {
    GHashTable *rails = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_rail);
    find_ina3221(rails, sysfs);
    g_autofree char *driver = g_build_filename(sysfs, "bus/i2c/drivers/ina3221x", NULL);
    g_autoptr(GPtrArray) old_chips = jm_sysfs_list(driver, "*-*");
    for (guint i = 0; i < old_chips->len; i++)
        find_iio(rails, old_chips->pdata[i]);
    g_autoptr(GPtrArray) inputs = g_hash_table_size(rails) ? jm_hwmon_list(sysfs, "ina238") : NULL;
    if (inputs && inputs->len == 1)
        add_rail(rails, g_strdup("VIN"), (Rail){inputs->pdata[0], "power1_input", .scale = 1e-6});
    return rails;
}

static JmSensor *sum_of(GHashTable *rails, const char *const *labels) {
    g_autoptr(JmSensor) sensor = jm_hwmon_gauge_new();
    for (const char *const *label = labels; *label; label++) {
        const Rail *rail = g_hash_table_lookup(rails, *label);
        if (!rail)
            return NULL;
        jm_hwmon_add_term(sensor, rail->folder, rail->file,
                          *rail->factor_file ? rail->factor_file : NULL, rail->scale);
    }
    g_autofree char *sum = g_strjoinv(" + ", (char **)labels);
    sensor->info = (JmSensorInfo){.id = g_strdup("jetson"),
                                  .name = g_strdup_printf("Jetson module (%s)", sum),
                                  .boundary = JM_BOUNDARY_MODULE};
    return g_steal_pointer(&sensor);
}

gboolean jm_jetson_survey(JmSurvey *survey, const JmSensorQuery *query,
                          G_GNUC_UNUSED GError **error) {
    g_autoptr(GHashTable) rails = find_rails(query->sysfs);
    for (size_t i = 0; i < G_N_ELEMENTS(BOARDS); i++) {
        if (!g_hash_table_contains(rails, BOARDS[i].mark))
            continue;
        JmSensor *sensor = sum_of(rails, BOARDS[i].summed);
        if (!sensor) {
            jm_survey_add_blind_spot(survey, "Jetson module", JM_BOUNDARY_MODULE,
                                     "a rail that its total needs is missing");
        } else if (jm_hwmon_offer(survey, sensor)) {
            /* Recent JetPacks show the module's own GPU to NVML. */
            jm_survey_set_aside(survey, JM_BOUNDARY_GPU_BOARD);
            jm_survey_drop_blind_spots(survey, JM_BOUNDARY_GPU_BOARD);
        }
        break;
    }
    return TRUE;
}
