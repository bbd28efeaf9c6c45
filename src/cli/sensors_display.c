#include "cli/sensors_display.h"

#include "cli/bench_progress.h"
#include "cli/options.h"
#include "client/live.h"
#include "figure/error.h"
#include "os/terminal.h"
#include "sensor/display.h"
#include "sensor/named.h"
#include "trace/display.h"

gboolean jm_cli_display_check(const JmSpec *spec, GError **error) {
    if (jm_spec_get(spec, "working") || jm_os_can_ask())
        return TRUE;
    g_set_error(error, JM_ERROR, JM_ERROR_USAGE,
                "--sensor display: there is no terminal to ask on, so give the readings, as in "
                "display,idle=42,working=180");
    return FALSE;
}

/* The facts that hold the answer; NULL if none is given. */
static json_t *ask(const char *key, const char *question) {
    jm_bench_progress_clear();
    for (;;) {
        g_autofree char *answer = jm_os_ask(question);
        if (!answer || !*g_strstrip(answer))
            return NULL;
        g_autoptr(GError) error = NULL;
        json_t *reading = jm_display_reading(answer, &error);
        if (reading)
            return json_pack("{so}", key, reading);
        jm_cli_fail(error);
    }
}

static json_t *ask_for_working(void) {
    return ask(JM_DISPLAY_WORKING,
               "Watts on the display during the work (180, or 170..190; Enter for none): ");
}

void jm_cli_display_attend(const JmSpec *spec, gboolean wants_idle, JmRemote *meter) {
    const char *warning = jm_named_battery_warning(jm_sensor_query(NULL, NULL).sysfs);
    if (warning)
        jm_cli_warn("%s", warning);
    if (jm_spec_get(spec, "working"))
        return;
    g_autoptr(json_t) facts =
        wants_idle && !jm_spec_get(spec, "idle")
            ? ask(JM_DISPLAY_IDLE,
                  "Watts on the display now, with the machine idle (Enter for none): ")
            : NULL;
    g_autofree char *line = facts ? jm_json_line(facts) : NULL;
    if (line)
        jm_remote_ask(meter, "facts", line, JM_METER_PATIENCE_NS, NULL);
    jm_cli_warn("watch the display during the work; its reading is asked for at the end");
    jm_remote_set_afterword(meter, ask_for_working);
}
