/* What a search has run so far, kept as a line of JSON for each entry. An entry is written before
 * the next command starts, and a line that was cut short is passed over, so a kill loses only the
 * command that was running. */
#pragma once

#include "figure/json.h"

/* A reading is what one execution gave:
 *
 *   "trial", "repeat"   the trial's number from 1; 0 for its first reading
 *   "levels"            its configuration
 *   "status", "reason"  "complete", or "failed" or "timeout" with why
 *   "metrics"           by their names as goals
 *   "spans"             {"duration_s", "energy", "estimate"} by region; "" is the whole. The
 *                       estimate is of a CPU that is no part of the energy. */
typedef struct {
    json_t *trials;   /* for each trial, the array of its readings */
    json_t *sittings; /* the ids of the runs that worked on it */
    char *path;
    FILE *file;
    gsize size;
} JmLogbook;

/* Opens the logbook of the search that `identity` describes, under the store's root. Fails if that
 * search is running. */
JmLogbook *jm_logbook_open(const char *root, const json_t *identity, GError **error);
void jm_logbook_free(JmLogbook *logbook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmLogbook, jm_logbook_free)

/* Puts what it holds aside. The file keeps it. */
gboolean jm_logbook_restart(JmLogbook *logbook, GError **error);

gboolean jm_logbook_add_sitting(JmLogbook *logbook, const char *run_id, GError **error);

/* It must be the next trial, or the next repeat of one. */
gboolean jm_logbook_add_reading(JmLogbook *logbook, const json_t *reading, GError **error);

/* NULL if there is none yet. */
const json_t *jm_logbook_reading(const JmLogbook *logbook, int trial, int repeat);
