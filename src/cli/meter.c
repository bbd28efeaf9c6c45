/* `joulemark meter`: the meter's own process. Other commands and the library start it. */
#include "cli/commands.h"
#include "cli/metering.h"
#include "cli/options.h"
#include "figure/error.h"
#include "meter/control.h"
#include "meter/node.h"
#include "os/self.h"
#include "report/view.h"

static void keep_quiet(G_GNUC_UNUSED const char *message) {
}

/* Sets *door_name if the meter is to serve a node's ranks. */
static gboolean parse(char **argv, JmCliMetering *metering, char **door_name, GError **error) {
    gboolean quiet = FALSE;
    g_autofree char *folder = NULL;
    const GOptionEntry own[] = {
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, "Leave warnings to the run's notes"},
        {"door", 0, 0, G_OPTION_ARG_FILENAME, door_name, "Serve a node's ranks here", "NAME"},
        {"folder", 0, 0, G_OPTION_ARG_FILENAME, &folder, "In place of JOULEMARK_DIR", "PATH"},
        {0}};
    const GOptionEntry *tables[] = {metering->entries, metering->accounting.entries, own, NULL};
    g_auto(GStrv) words = jm_cli_parse(argv, (JmCliSyntax){0}, tables, error);
    if (words && *words)
        g_set_error(error, JM_ERROR, JM_ERROR_USAGE, "'%s' is not an option", *words);
    if (!words || *words || !jm_cli_metering_finish(metering, error))
        return FALSE;
    metering->options.view = jm_view;
    if (quiet)
        metering->options.warn = keep_quiet;
    if (folder)
        jm_os_set_variable("JOULEMARK_DIR", folder);
    return TRUE;
}

/* The door is the lock: if another meter has it, the ranks call there. */
static gboolean serve(JmLink *link, const JmMeterOptions *options, const char *door_name,
                      GError **error) {
    JmDoor *door = door_name ? jm_os_door_new(door_name) : NULL;
    if (door_name && !door) {
        jm_link_reply(link, JM_REPLY_OK, JM_VERSION);
        return TRUE;
    }
    if (door)
        jm_os_channel_detach();
    JmMeter *meter = jm_meter_new(options, error);
    if (meter) {
        jm_link_reply(link, JM_REPLY_OK, JM_VERSION);
        if (door)
            jm_node_serve(meter, door);
        else
            jm_control_serve(meter, link);
    }
    g_clear_pointer(&door, jm_os_door_free);
    if (meter && !jm_meter_close(meter))
        _Exit(JM_EXIT_FAILED);
    return meter != NULL;
}

int jm_cli_meter(char **argv) {
    JmLink *link = jm_link_new(jm_os_channel_adopt());
    if (!link) {
        jm_cli_warn("'meter' is started by joulemark itself; to meter a command, use 'run'");
        return JM_EXIT_USAGE;
    }
    g_auto(JmCliMetering) metering;
    jm_cli_metering_init(&metering);
    metering.takes_display = TRUE;
    g_autoptr(GError) error = NULL;
    g_autofree char *door_name = NULL;
    gboolean served = parse(argv, &metering, &door_name, &error) &&
                      serve(link, &metering.options, door_name, &error);
    if (!served)
        jm_control_refuse(link, error);
    jm_link_free(link);
    return served ? 0 : JM_EXIT_FAILED;
}
