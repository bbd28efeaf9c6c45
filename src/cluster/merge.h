/* The runs of a job's nodes as one run. docs/cluster.md has the keys. */
#pragma once

#include "figure/json.h"

/* Whether a node's meter made it for a job. */
gboolean jm_run_is_part(const json_t *run);

/* Such a run, with its regions in a compact form, since a merge holds all nodes' at once. */
typedef struct JmPart JmPart;

/* What a part does not take from its run, as for jm_json_prune. */
json_t *jm_part_unwanted(void);

JmPart *jm_part_new(const json_t *run);
void jm_part_free(JmPart *part);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmPart, jm_part_free)

/* `parts` has one or more, whose runs' lists may be changed. `unread` says for each further one why
 * it could not be read, or is NULL. */
json_t *jm_cluster_merge(JmPart *const *parts, guint count, const json_t *unread);
