/* A node's run, as a merge holds it. */
#pragma once

#include "cluster/sum.h"

/* Whether a node's meter made it for a job. */
gboolean jm_run_is_part(const json_t *run);

/* Such a run, with its regions in a compact form, since a merge holds all nodes' at once. */
typedef struct {
    json_t *run; /* without "regions" */
    JmTerm whole;
    GArray *regions; /* JmTerm */
} JmPart;

/* What a part does not take from its run, as for jm_json_prune. */
json_t *jm_part_unwanted(void);

JmPart *jm_part_new(const json_t *run);
void jm_part_free(JmPart *part);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmPart, jm_part_free)
