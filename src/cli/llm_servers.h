/* The options by which `llm` and `score` name their servers, and the rig that comes of them. */
#pragma once

#include "cli/metering.h"
#include "llm/rig.h"

typedef struct {
    GOptionEntry entries[5]; /* with metering's two, the tables for jm_cli_parse */
    JmCliMetering metering;
    GStrv urls, commands, models;
    char *timeout;
    GArray *targets; /* JmTargetOptions; valid after jm_cli_servers_finish */
} JmCliServers;

/* The tables point into `servers`, which must stay where it is. */
void jm_cli_servers_init(JmCliServers *servers);
void jm_cli_servers_clear(JmCliServers *servers);

/* Call after parsing. Finishes the metering options too. */
gboolean jm_cli_servers_finish(JmCliServers *servers, GError **error);

/* Starts the meter and opens the rig. `argv` is the command's own, for the provenance. Free the rig
 * before `servers`, and then call jm_os_stop_release. */
JmRig *jm_cli_servers_open(JmCliServers *servers, char **argv, gboolean unload_first,
                           GError **error);
