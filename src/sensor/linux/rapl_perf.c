/* RAPL through the perf PMU named "power". The kernel widens the counters, so they never wrap. */
#include "os/perf.h"
#include "os/sysfs.h"
#include "sensor/linux/rapl.h"

#include <stdio.h>

#define FIX                                                                                        \
    "Let every user read the machine's performance counters, until the next boot:\n"               \
    "  sudo sysctl kernel.perf_event_paranoid=0"

enum { MAX_CPUS = 8192, PROBES = 4 };

static const struct {
    const char *file;
    JmBoundary boundary;
} EVENTS[] = {
    {"events/energy-pkg", JM_BOUNDARY_CPU_PACKAGE},
    {"events/energy-ram", JM_BOUNDARY_DRAM},
    {"events/energy-psys", JM_BOUNDARY_SYSTEM},
};

typedef struct {
    JmSensor sensor;
    int handle;
    double unit_j;
} Event;

static JmRead read_counter(JmSensor *sensor, double *energy_j) {
    const Event *event = (Event *)sensor;
    guint64 count;
    if (!jm_os_perf_read(event->handle, &count))
        return jm_sensor_fail(sensor, JM_READ_SKIPPED, "the perf counter gave no value");
    *energy_j = (double)count * event->unit_j;
    return JM_READ_OK;
}

static void close_event(JmSensor *sensor) {
    jm_os_perf_close(((Event *)sensor)->handle);
}

/* A virtual machine may offer events that stay at zero. A real one moves every millisecond. */
static gboolean advances(JmSensor *sensor) {
    for (int i = 0; i < PROBES; i++) {
        double energy_j = 0;
        if (read_counter(sensor, &energy_j) == JM_READ_OK && energy_j > 0)
            return TRUE;
        g_usleep(500);
    }
    return FALSE;
}

static void add_event(JmSurvey *survey, const char *pmu, const char *file, int cpu,
                      JmRaplDomain domain, GArray *failures) {
    g_autofree char *scale_file = g_strconcat(file, ".scale", NULL);
    g_autofree char *terms = jm_sysfs_text(pmu, file), *scale = jm_sysfs_text(pmu, scale_file);
    guint64 type;
    unsigned config;
    double unit_j = scale ? g_ascii_strtod(scale, NULL) : 0;
    if (!terms || !(unit_j > 0 && unit_j <= 1) || sscanf(terms, "event=%x", &config) != 1 ||
        !jm_sysfs_count(pmu, "type", &type, NULL) || jm_rapl_find(survey, domain))
        return;
    JmRaplFailure failure = {domain, NULL, FIX};
    int handle = jm_os_perf_open((guint32)type, config, cpu, &failure.error);
    if (handle < 0) {
        g_array_append_val(failures, failure);
        return;
    }
    Event *event = g_new(Event, 1);
    *event = (Event){{.read_counter = read_counter, .close = close_event}, handle, unit_j};
    if (advances(&event->sensor))
        jm_rapl_add(survey, &event->sensor, domain, "RAPL (perf)");
    else
        jm_sensor_free(&event->sensor);
}

static int topology(const char *sysfs, int cpu, const char *file, int otherwise) {
    g_autofree char *folder = g_strdup_printf("%s/devices/system/cpu/cpu%d/topology", sysfs, cpu);
    guint64 number;
    return jm_sysfs_count(folder, file, &number, NULL) ? (int)number : otherwise;
}

void jm_rapl_perf_survey(JmSurvey *survey, const char *sysfs, GArray *failures) {
    g_autofree char *pmu = g_build_filename(sysfs, "bus/event_source/devices/power", NULL);
    /* One CPU for each package or die, as in "0,28" or "0-1". Any other would count it again. */
    g_autofree char *mask = jm_sysfs_text(pmu, "cpumask");
    g_auto(GStrv) ranges = g_strsplit(mask ? mask : "", ",", -1);
    gboolean mirrored = mask && jm_rapl_dies(sysfs) == JM_RAPL_DIES_MIRRORED;
    for (char **range = ranges; *range; range++) {
        int first = 0, last = -1;
        if (sscanf(*range, "%d-%d", &first, &last) == 1)
            last = first;
        for (int cpu = MAX(first, 0); cpu <= MIN(last, MAX_CPUS); cpu++) {
            int package = topology(sysfs, cpu, "physical_package_id", cpu);
            int die = mirrored ? 0 : topology(sysfs, cpu, "die_id", 0);
            for (size_t i = 0; i < G_N_ELEMENTS(EVENTS); i++) {
                JmRaplDomain domain = {EVENTS[i].boundary, package, die};
                if (domain.boundary == JM_BOUNDARY_SYSTEM)
                    domain.package = domain.die = 0;
                add_event(survey, pmu, EVENTS[i].file, cpu, domain, failures);
            }
        }
    }
}
