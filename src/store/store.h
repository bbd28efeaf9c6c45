/* Run folders. Each has one writer and needs no lock. */
#pragma once

#include "run/run.h"

#define JM_TRACE_FILE "trace.csv"
#define JM_RESULT_FILE "run.json"
/* A job's folder has one that starts like this for each node, and stands for all their runs. */
#define JM_NODE_PREFIX "node-"

/* Of every folder that joulemark makes in the store, whatever the umask allows: marks and command
 * lines are their user's own. */
enum { JM_STORE_MODE = 0700 };

/* JOULEMARK_DIR, or ./joulemark-runs; as an absolute path. */
char *jm_store_root(void);

/* Makes a new run's folder and returns its path. The folder's name is the run's id, which sorts by
 * time and is unique among machines that share the root or merge theirs by copying. */
char *jm_store_create(const char *root, GError **error);

/* Writes run.json, whole or not at all. Changes the run as jm_redact_json does. */
gboolean jm_store_save(const char *folder, json_t *run, GError **error);

/* The same file from a run that jm_run_builder_abridged gave. */
gboolean jm_store_save_abridged(const char *folder, json_t *run, const JmOmitted *omitted,
                                GError **error);

/* Stores a result that has no trace in a new folder, and sets its "id". It needs the keys "format",
 * "kind" and "status". */
gboolean jm_store_add(const char *root, json_t *result, GError **error);

/* The folder of the run with this id, name or path; of the latest if `reference` is NULL. */
char *jm_store_find(const char *root, const char *reference, GError **error);

/* The same for a command that wants an energy. A model's `llm`, `score` and `fit` share its name,
 * which then stands for a score only if nothing else of that name has an energy. */
char *jm_store_find_energy(const char *root, const char *reference, GError **error);

/* Reads run.json. Computes the run from its trace if there is no run.json, or if `accounting` is
 * not NULL. A trace with no STOP is "running" while its meter lives, and "recovered" after that. */
json_t *jm_store_load(const char *folder, const JmAccounting *accounting, GError **error);

/* The same for a summary: null may stand for regions, as in jm_run_builder_abridged. */
json_t *jm_store_load_abridged(const char *folder, const JmAccounting *accounting, GError **error);

/* The same of a single run, for a caller that has no use for what jm_json_prune would cut. */
json_t *jm_store_load_pruned(const char *folder, const JmAccounting *accounting,
                             const json_t *unwanted, GError **error);

/* Whether the figures can be computed again from traces. */
gboolean jm_store_has_trace(const char *folder);

/* As jm_store_load, but only the keys up to "energy", which is much quicker. */
json_t *jm_store_load_head(const char *folder, GError **error);

/* The paths of the run folders, oldest first. A root that does not exist has none. */
GPtrArray *jm_store_folders(const char *root, GError **error);

/* The fact "owner", by which a reader tells whether the calling process still lives. */
json_t *jm_store_owner_json(void);
