/* run.json. It has a line for each key and for each element of a list, so it is small, diffs well,
 * and a listing can stop after its first lines. */
#pragma once

#include "run/run.h"

/* `omitted` is NULL, or makes the regions that an abridged run lacks. */
gboolean jm_result_file_write(const char *path, const json_t *run, const JmOmitted *omitted,
                              GError **error);

/* What a reader can do without. */
typedef struct {
    const json_t *unwanted; /* NULL, or as for jm_json_prune */
    gboolean abridged;      /* as by jm_run_builder_abridged */
} JmSavings;

/* Sets *newer where the failure is a format of a later joulemark rather than damage. */
json_t *jm_result_file_read(const char *path, JmSavings savings, gboolean *newer, GError **error);

/* The keys up to "energy". NULL if the file is not as it was written: then read all of it. */
json_t *jm_result_file_read_head(const char *path);

/* Those keys of a whole run. */
json_t *jm_result_head(const json_t *run);
