/* Takes the input as a machine: its sysfs, /proc, a cgroup and the environment. Form feeds part the
 * entries, each a path or a $VARIABLE on one line and then its content. CMakeLists.txt has the
 * linker send the calls that would reach the real machine to the wrappers here. */
#include "cluster/launcher.h"
#include "os/cgroup.h"
#include "os/clock_id.h"
#include "os/cpu.h"
#include "os/host.h"
#include "os/listener.h"
#include "os/perf.h"
#include "os/process_identity.h"
#include "os/process_tree.h"
#include "os/processes.h"
#include "sensor/backend.h"
#include "sensor/cpu_rating.h"
#include "tree.h"

#include <math.h>
#include <time.h>

enum { PARENT_PID = 2, CHILD_PID = 3, LONGEST_PATH = 200 };

static const char *own(const char *path) {
    return path + (g_str_has_prefix(path, "/proc") || g_str_has_prefix(path, "/sys/"));
}

#define WRAP(type, name, parameters, ...)                                                          \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrap_##name parameters __asm__("__wrap_" #name);                                          \
    type wrap_##name parameters {                                                                  \
        return real_##name(__VA_ARGS__);                                                           \
    }

WRAP(FILE *, fopen, (const char *path, const char *mode), own(path), mode)
WRAP(int, open, (const char *path, int flags, int mode), own(path), flags, mode)
WRAP(int, stat, (const char *path, struct stat *status), own(path), status)
WRAP(GDir *, g_dir_open, (const char *path, guint flags, GError **error), own(path), flags, error)
WRAP(gboolean, g_file_get_contents, (const char *path, char **text, gsize *size, GError **error),
     own(path), text, size, error)
WRAP(int, clock_getcpuclockid, (G_GNUC_UNUSED pid_t pid, clockid_t *clock), 0, clock)

/* A file's content stands for a link's target. */
char *wrap_read_link(const char *path, GError **error) __asm__("__wrap_g_file_read_link");
char *wrap_read_link(const char *path, G_GNUC_UNUSED GError **error) {
    return jm_sysfs_text(".", path);
}

pid_t wrap_getppid(void) __asm__("__wrap_getppid");
pid_t wrap_getppid(void) {
    return PARENT_PID;
}

gboolean jm_nvml_survey(G_GNUC_UNUSED JmSurvey *survey, G_GNUC_UNUSED const JmSensorQuery *query,
                        G_GNUC_UNUSED GError **error) {
    return TRUE;
}

int jm_os_perf_open(guint32 type, G_GNUC_UNUSED guint64 config, G_GNUC_UNUSED int cpu,
                    GError **error) {
    if (type == 0)
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_ACCES, "denied");
    return type == 0 ? -1 : 0;
}
gboolean jm_os_perf_read(G_GNUC_UNUSED int handle, guint64 *count) {
    *count = G_MAXUINT64;
    return TRUE;
}
void jm_os_perf_close(G_GNUC_UNUSED int handle) {
}

static void put_entry(char *entry, GPtrArray *variables) {
    char *content = strchr(entry, '\n');
    if (!content || content - entry > LONGEST_PATH)
        return;
    *content++ = '\0';
    if (*entry != '$')
        put_file(entry, content, strlen(content));
    else if (entry[1] && !strchr(entry, '=') && !g_getenv(entry + 1) &&
             g_setenv(entry + 1, content, FALSE))
        g_ptr_array_add(variables, entry + 1);
}

static void read_sensors(void) {
    JmSensorQuery query = jm_sensor_query(NULL, NULL);
    query.sysfs = "sys";
    g_autoptr(JmSurvey) survey = jm_survey_new(&query, NULL);
    for (guint i = 0; i < survey->sensors->len; i++) {
        JmSensor *sensor = survey->sensors->pdata[i];
        double energy_j;
        if (sensor->read_counter && sensor->read_counter(sensor, &energy_j) == JM_READ_OK)
            g_assert(isfinite(energy_j) && energy_j >= 0);
        g_autoptr(json_t) info = jm_sensor_info_to_json(&sensor->info);
        g_assert(info);
    }
    g_autoptr(json_t) spots = jm_survey_blind_spots_json(survey);
    g_assert(json_array_size(spots) == survey->blind_spots->len);
    g_autoptr(json_t) rating = jm_cpu_rating(query.sysfs, 0);
    g_assert(jm_json_get_number(rating, "low_w", 0) > 0);
    g_autoptr(json_t) mode = jm_os_power_mode_json(query.sysfs);
    g_assert(mode);
}

static void read_processes(void) {
    JmProcessTree *tree = jm_os_process_tree_new(PARENT_PID, TRUE);
    g_assert(jm_os_process_tree_cpu_ns(tree) >= 0);
    jm_os_process_tree_free(tree);
    g_free(jm_os_process_space());
    g_free(jm_os_process_name(CHILD_PID));
    jm_os_process_uses_cuda(CHILD_PID);
    jm_os_listener_pid(80);
    g_array_unref(jm_os_listening_ports(PARENT_PID));
    jm_os_clock_id();
    double busy_s;
    jm_os_machine_busy_s(&busy_s);
    g_free(jm_os_cgroup_find("job", NULL));
    jm_os_cgroup_cpu_s("/sys/fs/cgroup/job");
    jm_os_cgroup_holds("/sys/fs/cgroup/job", CHILD_PID);
}

/* The job's id names a folder of the store. */
static void detect_launch(void) {
    g_autoptr(JmLaunch) launch = jm_launch_detect(NULL);
    if (!launch)
        return;
    const char *id = jm_json_get_text(launch->job, "id", NULL);
    g_assert(id && !strpbrk(id, "/\n") && strlen(id) < LONGEST_PATH);
    g_assert(launch->rank < jm_json_get_number(launch->job, "size", 0) && launch->local_size > 0);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    G_GNUC_UNUSED g_auto(Tree) tree = enter_tree();
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_auto(GStrv) entries = g_strsplit(text, "\f", 0);
    g_autoptr(GPtrArray) variables = g_ptr_array_new_with_free_func((GDestroyNotify)g_unsetenv);
    for (char **entry = entries; *entry; entry++)
        put_entry(*entry, variables);
    read_sensors();
    read_processes();
    detect_launch();
    return 0;
}
