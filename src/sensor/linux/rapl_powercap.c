/* RAPL through /sys/class/powercap. Zones are told apart by name, never by position. */
#include "os/sysfs.h"
#include "sensor/linux/rapl.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define FIX                                                                                        \
    "Let your group read the counters, until the next boot:\n"                                     \
    "  sudo chgrp $(id -gn) /sys/class/powercap/intel-rapl:*/energy_uj\n"                          \
    "  sudo chmod g+r /sys/class/powercap/intel-rapl:*/energy_uj\n"                                \
    "To keep that, put this in /etc/udev/rules.d/70-rapl.rules, with your group for GROUP:\n"      \
    "  ACTION==\"add\", SUBSYSTEM==\"powercap\", KERNEL==\"intel-rapl:*\", "                       \
    "RUN+=\"/bin/chgrp GROUP /sys%p/energy_uj\", RUN+=\"/bin/chmod g+r /sys%p/energy_uj\""

/* Two reads of one counter differ by less; two counters, spread over tens of kJ, by far more. */
#define SAME_COUNTER_J 2.0

typedef struct {
    JmSensor sensor;
    char *folder;
} Zone;

/* FALSE for core and uncore, which lie inside the package, and for names that are not known. */
static gboolean classify(const char *folder, JmRaplDomain *domain) {
    g_autofree char *name = jm_sysfs_text(folder, "name");
    *domain = (JmRaplDomain){JM_BOUNDARY_CPU_PACKAGE};
    if (g_strcmp0(name, "dram") == 0) {
        g_autofree char *parent = g_strndup(folder, strrchr(folder, ':') - folder);
        g_free(name);
        name = jm_sysfs_text(parent, "name");
        domain->boundary = JM_BOUNDARY_DRAM;
    } else if (name && g_str_has_prefix(name, "psys")) {
        domain->boundary = JM_BOUNDARY_SYSTEM; /* one for the machine, whichever package shows it */
        return TRUE;
    }
    return name && sscanf(name, "package-%d-die-%d", &domain->package, &domain->die) >= 1;
}

/* The MMIO zones repeat the others, so they come last and fill only what is missing. */
static GPtrArray *list_zones(const char *sysfs) {
    g_autofree char *class = g_build_filename(sysfs, "class/powercap", NULL);
    GPtrArray *zones = jm_sysfs_list(class, "intel-rapl:*");
    g_ptr_array_extend_and_steal(zones, jm_sysfs_list(class, "intel-rapl-mmio:*"));
    return zones;
}

static JmRead read_counter(JmSensor *sensor, double *energy_j) {
    g_autoptr(GError) error = NULL;
    guint64 energy_uj;
    if (!jm_sysfs_count(((Zone *)sensor)->folder, "energy_uj", &energy_uj, &error))
        return jm_sensor_fail(sensor, JM_READ_SKIPPED, "%s", error->message);
    *energy_j = (double)energy_uj / 1e6;
    if (sensor->wrap_j > 0 && *energy_j > sensor->wrap_j)
        return jm_sensor_fail(sensor, JM_READ_SKIPPED, "energy_uj is beyond its range");
    return JM_READ_OK;
}

static void close_zone(JmSensor *sensor) {
    g_free(((Zone *)sensor)->folder);
}

/* One bad read must not cost the whole run its sensor. */
static gboolean probe(const char *folder, guint64 *energy_uj, GError **error) {
    for (int attempt = 1;; attempt++) {
        if (jm_sysfs_count(folder, "energy_uj", energy_uj, error))
            return TRUE;
        if (attempt == 3 || g_error_matches(*error, G_FILE_ERROR, G_FILE_ERROR_ACCES))
            return FALSE;
        g_clear_error(error);
        g_usleep(1000);
    }
}

static gboolean mirrors_first_die(const JmSurvey *survey, const char *sysfs, JmRaplDomain domain,
                                  double energy_j) {
    JmSensor *first = jm_rapl_find(survey, (JmRaplDomain){domain.boundary, domain.package});
    if (!first)
        return FALSE;
    JmRaplDies dies = jm_rapl_dies(sysfs);
    if (dies != JM_RAPL_DIES_UNKNOWN)
        return dies == JM_RAPL_DIES_MIRRORED;
    double first_j;
    return first->read_counter(first, &first_j) == JM_READ_OK &&
           fabs(first_j - energy_j) < SAME_COUNTER_J;
}

static void add_zone(JmSurvey *survey, const char *sysfs, const char *folder, JmRaplDomain domain,
                     GArray *failures) {
    guint64 energy_uj, range_uj;
    JmRaplFailure failure = {domain, NULL, FIX};
    if (!probe(folder, &energy_uj, &failure.error)) {
        g_array_append_val(failures, failure);
        return;
    }
    if (mirrors_first_die(survey, sysfs, domain, (double)energy_uj / 1e6))
        return;
    Zone *zone = g_new(Zone, 1);
    *zone = (Zone){{.read_counter = read_counter, .close = close_zone}, g_strdup(folder)};
    if (jm_sysfs_count(folder, "max_energy_range_uj", &range_uj, NULL))
        zone->sensor.wrap_j = (double)range_uj / 1e6;
    jm_rapl_add(survey, &zone->sensor, domain, "RAPL (powercap)");
}

void jm_rapl_powercap_survey(JmSurvey *survey, const char *sysfs, GArray *failures) {
    g_autoptr(GPtrArray) zones = list_zones(sysfs);
    /* Folders are numbered in no particular order, and a first die must come before its mirrors. */
    for (int later_dies = FALSE; later_dies <= TRUE; later_dies++)
        for (guint i = 0; i < zones->len; i++) {
            JmRaplDomain domain;
            if (classify(zones->pdata[i], &domain) && (domain.die > 0) == later_dies &&
                !jm_rapl_find(survey, domain))
                add_zone(survey, sysfs, zones->pdata[i], domain, failures);
        }
}

/* The rated power, else the limit in force, which firmware sets to kilowatts to mean none. */
static double stated_w(const char *folder) {
    static const char *const FILES[] = {"constraint_0_max_power_uw", "constraint_0_power_limit_uw"};
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        guint64 power_uw;
        if (jm_sysfs_count(folder, FILES[i], &power_uw, NULL) && power_uw > 0 && power_uw < 1e9)
            return (double)power_uw / 1e6;
    }
    return 0;
}

double jm_system_cpu_limit_w(const char *sysfs) {
    g_autoptr(GPtrArray) zones = list_zones(sysfs);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    double total_w = 0;
    for (guint i = 0; i < zones->len; i++) {
        JmRaplDomain domain;
        if (!classify(zones->pdata[i], &domain) || domain.boundary != JM_BOUNDARY_CPU_PACKAGE ||
            (domain.die > 0 && jm_rapl_dies(sysfs) != JM_RAPL_DIES_APART))
            continue;
        double power_w = stated_w(zones->pdata[i]);
        if (power_w > 0 && g_hash_table_add(seen, jm_rapl_id(domain)))
            total_w += power_w;
    }
    return total_w;
}
