/* The runs of a job's nodes as one run. docs/cluster.md has the keys. */
#pragma once

#include "cluster/part.h"

/* `parts` has one or more, whose runs' lists may be changed. `unread` says for each further one why
 * it could not be read, or is NULL. */
json_t *jm_cluster_merge(JmPart *const *parts, guint count, const json_t *unread);
