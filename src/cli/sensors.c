#include "cli/commands.h"
#include "cli/options.h"
#include "cli/sensors_watch.h"
#include "cli/style.h"
#include "os/cpu.h"
#include "os/stop.h"
#include "report/sensor_list.h"
#include "sensor/cpu_rating.h"
#include "sensor/present_power.h"

#include <math.h>

static json_t *survey_json(const JmSurvey *survey, const char *sysfs) {
    g_autofree double *power_w = jm_present_power_w(survey->sensors);
    json_t *sensors = json_array(), *warnings = json_array();
    gboolean cpu_is_read = FALSE;
    for (guint i = 0; i < survey->sensors->len; i++) {
        const JmSensor *sensor = survey->sensors->pdata[i];
        json_t *entry = jm_sensor_info_to_json(&sensor->info);
        json_object_set_new(entry, "power_w",
                            isnan(power_w[i]) ? json_null() : json_real(power_w[i]));
        json_array_append_new(sensors, entry);
        cpu_is_read |= !!(jm_boundary_reach(sensor->info.boundary) & JM_BOUNDARY_CPU_PACKAGE);
    }
    json_t *rating = cpu_is_read ? NULL
                     : survey->clocks->len
                         ? json_incref(json_object_get(
                               ((JmSensor *)survey->clocks->pdata[0])->info.facts, "cpu_rating"))
                         : jm_cpu_rating(sysfs, 0);
    for (guint i = 0; i < survey->warnings->len; i++)
        json_array_append_new(warnings, jm_json_text(survey->warnings->pdata[i]));
    return json_pack("{si so so so so so?}", "format", JM_FORMAT, "sensors", sensors, "blind_spots",
                     jm_survey_blind_spots_json(survey), "warnings", warnings, "cpu",
                     jm_os_cpu_json(), "cpu_rating", rating);
}

static int list(const JmSensorQuery *query, const char *json_path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(JmSurvey) survey = jm_survey_new(query, &error);
    if (!survey)
        return jm_cli_fail(error);
    g_autoptr(json_t) result = survey_json(survey, query->sysfs);
    if (!jm_cli_json_is_stdout(json_path)) {
        JmTextStyle style = jm_cli_style(stdout);
        g_autofree char *text = jm_sensor_list_text(result, style);
        fputs(text, stdout);
    }
    return jm_cli_write_json(json_path, result, &error) ? 0 : jm_cli_fail(error);
}

static int watch(const JmSensorQuery *query) {
    g_autoptr(GError) error = NULL;
    g_autoptr(JmSurvey) survey = jm_survey_new(query, &error);
    if (!survey)
        return jm_cli_fail(error);
    if (survey->sensors->len == 0) {
        jm_cli_warn("there is no sensor to watch; 'joulemark sensors' says why");
        return JM_EXIT_FAILED;
    }
    jm_cli_sensors_watch(survey);
    return 0;
}

int jm_cli_sensors(char **argv) {
    g_autofree char *json_path = NULL, *gpus = NULL;
    g_auto(GStrv) named = NULL;
    gboolean watches = FALSE;
    const GOptionEntry options[] = {
        {"gpu", 0, 0, G_OPTION_ARG_STRING, &gpus,
         "Indices or UUIDs with commas between them, or all, or none", "LIST"},
        JM_CLI_SENSOR_OPTION(&named),
        {"watch", 'w', 0, G_OPTION_ARG_NONE, &watches, "Show every sensor's power until Ctrl-C"},
        JM_CLI_JSON_OPTION(&json_path),
        {NULL},
    };
    JmCliSyntax syntax = {NULL,
                          "Lists what can be metered here, what cannot, and how to fix that."};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words =
        jm_cli_parse(argv, syntax, (const GOptionEntry *[]){options, NULL}, &error);
    if (!words)
        return jm_cli_fail(error);
    if (*words) {
        jm_cli_warn("unexpected argument '%s'; see 'joulemark sensors --help'", *words);
        return JM_EXIT_USAGE;
    }

    JmSensorQuery query = jm_sensor_query(gpus, named);
    if (!watches)
        return list(&query, json_path);
    if (json_path) {
        jm_cli_warn("--watch has no JSON; 'joulemark run' stores a trace of the readings");
        return JM_EXIT_USAGE;
    }
    jm_os_stop_hold();
    int status = watch(&query);
    jm_os_stop_release();
    return status;
}
