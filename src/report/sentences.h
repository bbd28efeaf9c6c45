/* What a run's summary says in words, a paragraph each. The caller frees it; NULL if there is
 * nothing to say of that. */
#pragma once

#include "figure/json.h"

/* The name, length and status, and how the energy was got. */
char *jm_sentence_heading(const json_t *run);

/* Mean power, watt-hours and idle. */
char *jm_sentence_power(const json_t *run);

/* The job's share of a device. Unless `always`, only where it says more than "above idle" does. */
char *jm_sentence_share(const json_t *run, gboolean always);

char *jm_sentence_estimate(const json_t *run);
char *jm_sentence_unmeasured(const json_t *run);
char *jm_sentence_uncertainty(const json_t *run);

/* The file that it was imported from; the run that it lies within. */
char *jm_sentence_origin(const json_t *run);
char *jm_sentence_parent(const json_t *run);
