/* Which regions count a job's units. As for one run, a training's units are the job's only if no
 * node delivered anything else. */
#pragma once

#include "cluster/part.h"

/* An object with their names as keys and as values. */
json_t *jm_counting_names(JmPart *const *parts, guint count);

/* Whether the run's own units are those of a training that is not among those names. */
gboolean jm_counting_passes_over(const json_t *names, const json_t *run);
