#include "sensor/linux/rapl.h"

#include "os/cpu.h"
#include "os/sysfs.h"

#include <string.h>

#define EXPOSURE                                                                                   \
    "Fine-grained power readings can leak secrets such as keys (CVE-2020-8694), so allow this "    \
    "only to users whom you trust."

JmRaplDies jm_rapl_dies(const char *sysfs) {
    g_autofree char *cpu = jm_sysfs_text(sysfs, "devices/system/cpu/modalias");
    if (!cpu)
        return JM_RAPL_DIES_UNKNOWN;
    /* The kernel's numbers for AMD and Hygon. */
    return strstr(cpu, "ven0002") || strstr(cpu, "ven0009") ? JM_RAPL_DIES_MIRRORED
                                                            : JM_RAPL_DIES_APART;
}

static gboolean is_reported(const JmSurvey *survey, const char *name) {
    for (guint i = 0; i < survey->blind_spots->len; i++)
        if (g_str_equal(((JmBlindSpot *)survey->blind_spots->pdata[i])->name, name))
            return TRUE;
    return FALSE;
}

/* Where no domain of its kind is readable, one blind spot speaks for them all. */
static void report_failure(JmSurvey *survey, const JmRaplFailure *failure) {
    JmBoundary boundary = failure->domain.boundary;
    if (boundary == JM_BOUNDARY_SYSTEM || jm_rapl_find(survey, failure->domain))
        return;
    g_autofree char *name = jm_survey_covers(survey, boundary)
                                ? jm_rapl_name(failure->domain)
                                : g_strdup(boundary == JM_BOUNDARY_DRAM ? "DRAM" : "CPU");
    if (is_reported(survey, name))
        return;
    if (g_error_matches(failure->error, G_FILE_ERROR, G_FILE_ERROR_ACCES) ||
        g_error_matches(failure->error, G_FILE_ERROR, G_FILE_ERROR_PERM))
        jm_survey_add_blind_spot(survey, name, boundary, "no permission to read its RAPL counter")
            ->fix = g_strconcat(failure->fix, "\n" EXPOSURE, NULL);
    else
        jm_survey_add_blind_spot(survey, name, boundary, "its RAPL counter fails: %s",
                                 failure->error->message);
}

static gboolean is_virtual(void) {
    g_autoptr(json_t) cpu = jm_os_cpu_json();
    return json_is_true(json_object_get(cpu, "virtual"));
}

static void report_absence(JmSurvey *survey) {
    const char *reason = "the kernel offers no RAPL counter";
    const char *fix = "On an Intel or AMD CPU, load the driver:\n  sudo modprobe intel_rapl_msr";
    if (is_virtual()) {
        reason = "this is a virtual machine, and its host passes on no RAPL counter";
        fix = NULL;
    } else if (jm_os_in_container()) {
        reason = "this container hides the RAPL counters";
        fix = "Mount the host's /sys, and run as a user who may read the counters:\n"
              "  docker run -v /sys:/host-sys:ro -e JOULEMARK_SYSFS=/host-sys ...\n" EXPOSURE;
    }
    jm_survey_add_blind_spot(survey, "CPU", JM_BOUNDARY_CPU_PACKAGE, "%s", reason)->fix =
        g_strdup(fix);
}

static void clear_failure(void *failure) {
    g_error_free(((JmRaplFailure *)failure)->error);
}

gboolean jm_rapl_survey(JmSurvey *survey, const JmSensorQuery *query,
                        G_GNUC_UNUSED GError **error) {
    if (jm_survey_covers(survey, JM_BOUNDARY_MODULE))
        return TRUE;
    g_autoptr(GArray) failures = g_array_new(FALSE, FALSE, sizeof(JmRaplFailure));
    g_array_set_clear_func(failures, clear_failure);
    jm_rapl_powercap_survey(survey, query->sysfs, failures);
    guint powercap_failures = failures->len;
    /* Never both routes: they could number the packages differently. */
    if (!jm_survey_covers(survey, JM_BOUNDARY_CPU_PACKAGE))
        jm_rapl_perf_survey(survey, query->sysfs, failures);
    /* A guest may be shown a PMU that no permission of its own would open. */
    if (failures->len > powercap_failures && (jm_os_in_container() || is_virtual()))
        g_array_set_size(failures, powercap_failures);
    for (guint i = 0; i < failures->len; i++)
        report_failure(survey, &g_array_index(failures, JmRaplFailure, i));
    if (!jm_survey_covers(survey, JM_BOUNDARY_CPU_PACKAGE) && !is_reported(survey, "CPU"))
        report_absence(survey);
    return TRUE;
}
