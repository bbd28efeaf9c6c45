/* A job's folder. It has no files of its own: below it lie the runs of its nodes. */
#pragma once

#include "run/run.h"

/* Whether the folder has a trace or a result of its own. */
gboolean jm_folder_is_run(const char *folder);

/* Whether this user may not look into it. Then the error says how its owner can share it. */
gboolean jm_folder_is_closed(const char *folder, GError **error);

/* The name of the oldest of the job's runs; NULL if the folder is not a job's. */
char *jm_job_folder_first_id(const char *folder);

json_t *jm_job_folder_load(const char *folder, const JmAccounting *accounting, GError **error);
