#include "sensor/linux/hwmon.h"

#include "os/clock.h"
#include "os/sysfs.h"

/* Firmware says "unknown" with 2^32 - 1 milliwatts. */
static const double MOST_W = 1e6;

typedef struct {
    char *folder, *file, *factor_file;
    double scale;
} Term;

typedef struct {
    JmSensor sensor;
    GArray *terms;
    char *card; /* the folder of a chip that may sleep, or NULL */
} Hwmon;

GPtrArray *jm_hwmon_list(const char *sysfs, const char *name) {
    g_autofree char *class = g_build_filename(sysfs, "class/hwmon", NULL);
    g_autoptr(GPtrArray) chips = jm_sysfs_list(class, "hwmon*");
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < chips->len; i++) {
        /* Older drivers keep their files on the device. */
        g_autofree char *own = jm_sysfs_text(chips->pdata[i], "name");
        g_autofree char *folder = g_build_filename(chips->pdata[i], own ? NULL : "device", NULL);
        g_autofree char *found = own ? g_steal_pointer(&own) : jm_sysfs_text(folder, "name");
        if (g_strcmp0(found, name) == 0)
            g_ptr_array_add(folders, g_steal_pointer(&folder));
    }
    return folders;
}

char *jm_hwmon_device(const char *folder) {
    g_autofree char *link =
        g_build_filename(folder, g_str_has_suffix(folder, "/device") ? NULL : "device", NULL);
    g_autofree char *target = g_file_read_link(link, NULL);
    g_autofree char *chip = g_path_get_dirname(link);
    return g_path_get_basename(target ? target : chip);
}

static gboolean is_asleep(const Hwmon *hwmon) {
    g_autofree char *status =
        hwmon->card ? jm_sysfs_text(hwmon->card, "device/power/runtime_status") : NULL;
    return status && g_str_has_prefix(status, "suspend");
}

static JmRead read_sum(JmSensor *sensor, double *sum) {
    Hwmon *hwmon = (Hwmon *)sensor;
    if (is_asleep(hwmon))
        return jm_sensor_fail(sensor, JM_READ_SKIPPED, "the card was asleep, and was not woken");
    *sum = 0;
    for (guint i = 0; i < hwmon->terms->len; i++) {
        const Term *term = &g_array_index(hwmon->terms, Term, i);
        g_autoptr(GError) error = NULL;
        guint64 count, factor = 1;
        if (!jm_sysfs_count(term->folder, term->file, &count, &error) ||
            (term->factor_file &&
             !jm_sysfs_count(term->folder, term->factor_file, &factor, &error)))
            return jm_sensor_fail(sensor, JM_READ_SKIPPED, "%s", error->message);
        *sum += (double)count * (double)factor * term->scale;
    }
    if (sensor->read_gauge && *sum > MOST_W)
        return jm_sensor_fail(sensor, JM_READ_SKIPPED, "the firmware does not know the power");
    return JM_READ_OK;
}

static JmRead read_gauge(JmSensor *sensor, GArray *samples) {
    JmSample sample;
    JmRead outcome = read_sum(sensor, &sample.power_w);
    sample.time_ns = jm_os_now_ns();
    if (outcome == JM_READ_OK)
        g_array_append_val(samples, sample);
    return outcome;
}

static void clear_term(void *data) {
    Term *term = data;
    g_free(term->folder);
    g_free(term->file);
    g_free(term->factor_file);
}

static void close_hwmon(JmSensor *sensor) {
    g_array_unref(((Hwmon *)sensor)->terms);
    g_free(((Hwmon *)sensor)->card);
}

static JmSensor *sensor_new(JmSensor sensor) {
    Hwmon *hwmon = g_new(Hwmon, 1);
    *hwmon = (Hwmon){sensor, g_array_new(FALSE, FALSE, sizeof(Term))};
    hwmon->sensor.close = close_hwmon;
    g_array_set_clear_func(hwmon->terms, clear_term);
    return &hwmon->sensor;
}

/* Not prompt: a read goes to firmware or over I2C. */
JmSensor *jm_hwmon_gauge_new(void) {
    return sensor_new((JmSensor){.read_gauge = read_gauge});
}

JmSensor *jm_hwmon_counter_new(void) {
    return sensor_new((JmSensor){.read_counter = read_sum, .prompt = TRUE});
}

void jm_hwmon_add_term(JmSensor *sensor, const char *folder, const char *file,
                       const char *factor_file, double scale) {
    Term term = {g_strdup(folder), g_strdup(file), g_strdup(factor_file), scale};
    g_array_append_val(((Hwmon *)sensor)->terms, term);
}

gboolean jm_hwmon_offer(JmSurvey *survey, JmSensor *sensor) {
    JmSensorInfo *info = &sensor->info;
    info->method = g_strdup(sensor->read_gauge ? "integrated power" : "energy counter");
    info->facts = json_object();
    double value;
    if (is_asleep((Hwmon *)sensor) || read_sum(sensor, &value) == JM_READ_OK) {
        g_ptr_array_add(survey->sensors, sensor);
        return TRUE;
    }
    if (info->role == JM_ROLE_PART)
        jm_survey_add_blind_spot(survey, info->name, info->boundary, "its sensor fails: %s",
                                 sensor->problem);
    jm_sensor_free(sensor);
    return FALSE;
}

void jm_hwmon_offer_card(JmSurvey *survey, const JmSensorQuery *query, JmSensor *sensor,
                         const char *folder, const char *maker, const char *left_out_by) {
    g_autofree char *address = jm_hwmon_device(folder);
    ((Hwmon *)sensor)->card = g_strdup(folder);
    sensor->info.id = g_strconcat("pci-", address, NULL);
    sensor->info.name = g_strdup_printf("%s GPU %s", maker, address);
    sensor->info.boundary = JM_BOUNDARY_GPU_BOARD;
    if (query->gpus)
        left_out_by = g_str_equal(query->gpus, "all") ? NULL : "--gpu";
    if (!left_out_by) {
        jm_hwmon_offer(survey, sensor);
        return;
    }
    JmBlindSpot *spot = jm_survey_add_blind_spot(survey, sensor->info.name, JM_BOUNDARY_GPU_BOARD,
                                                 "left out by %s", left_out_by);
    spot->left_out = TRUE;
    spot->fix = g_strdup("Meter every GPU: --gpu all.");
    jm_sensor_free(sensor);
}
