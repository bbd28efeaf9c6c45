/* Where a live run's records go: into its folder, and into the figures. If the folder cannot be
 * written, the figures are still made, and a note and a warning say so. */
#pragma once

#include "run/run.h"

typedef struct JmRecorder JmRecorder;

/* `warn` tells the user at once of a run that is not being stored. */
JmRecorder *jm_recorder_new(void (*warn)(const char *message));
void jm_recorder_free(JmRecorder *recorder);

void jm_recorder_add(JmRecorder *recorder, const JmRecord *record);
void jm_recorder_add_json(JmRecorder *recorder, JmRecord record, const json_t *text);

/* Takes over the value. */
void jm_recorder_add_fact(JmRecorder *recorder, const char *key, json_t *value);
void jm_recorder_add_note(JmRecorder *recorder, int sensor, const char *code, const char *text);

/* Makes the run's folder. Until then nothing is on disk, so a run that never starts leaves none. */
void jm_recorder_open(JmRecorder *recorder);

/* NULL if there is none. */
const char *jm_recorder_folder(const JmRecorder *recorder);

void jm_recorder_flush(JmRecorder *recorder);

/* The run so far. */
json_t *jm_recorder_result(JmRecorder *recorder);

/* As jm_run_builder_totals. */
json_t *jm_recorder_totals(JmRecorder *recorder);

/* As jm_run_builder_region, with times of jm_os_now_ns(). */
json_t *jm_recorder_region(JmRecorder *recorder, const char *name, const JmWindow *window);

/* As jm_run_builder_costs. */
json_t *jm_recorder_costs(JmRecorder *recorder, gboolean timed);

/* The run, which is also written to its folder. */
json_t *jm_recorder_save(JmRecorder *recorder);

/* Has jm_recorder_save return the run as jm_run_builder_abridged does. The file stays whole. */
void jm_recorder_abridge(JmRecorder *recorder);

/* Ends the trace of a meter that died, with `stop` and the reason, and returns the run. `stop` is
 * dated from the run's START. */
json_t *jm_recorder_rescue(const char *folder, JmRecord stop, const char *reason, GError **error);
