/* run.json. It has a line for each key and for each element of a list, so it is small, diffs well,
 * and a listing can stop after its first lines. */
#pragma once

#include "figure/json.h"

gboolean jm_result_file_write(const char *path, const json_t *run, GError **error);

/* Sets *newer where the failure is a format of a later joulemark rather than damage. `unwanted`
 * is NULL, or as for jm_json_prune. */
json_t *jm_result_file_read(const char *path, const json_t *unwanted, gboolean *newer,
                            GError **error);

/* The keys up to "energy". NULL if the file is not as it was written: then read all of it. */
json_t *jm_result_file_read_head(const char *path);

/* Those keys of a whole run. */
json_t *jm_result_head(const json_t *run);
