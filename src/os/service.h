/* A server that is started from a shell line, and never outlives this process. */
#pragma once

#include <glib.h>

typedef struct JmService JmService;

/* It has no terminal, so Ctrl-C does not reach it, and its output is kept aside. */
JmService *jm_os_service_start(const char *line, GError **error);

/* Asks all its processes to end, and after ten seconds makes them. */
void jm_os_service_stop(JmService *service);

/* All its processes are descendants of this one. */
int jm_os_service_pid(const JmService *service);

/* TRUE once the line has ended, with its status as a shell gives it. */
gboolean jm_os_service_has_ended(JmService *service, int *status);

/* The last whole lines that it printed, as they are. */
char *jm_os_service_last_words(const JmService *service, size_t most_bytes);
