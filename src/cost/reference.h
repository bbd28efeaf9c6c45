/* Finds what the user means by 316.8J, RUN or RUN/REGION. */
#pragma once

#include "cost/operand.h"
#include "run/run.h"

typedef struct {
    const char *root;                /* of the store */
    const JmAccounting *accounting;  /* for jm_store_load */
    const char *rests_on, *citation; /* for jm_operand_typed */
} JmLookup;

/* Paths, runs' names and regions' names may all hold slashes, so every way to cut the text is
 * tried. Fails if two of them lead somewhere. A NULL text is the latest run. */
JmOperand *jm_reference_resolve(const JmLookup *lookup, const char *text, GError **error);

/* Appends one operand for each of the texts, which may be NULL. */
gboolean jm_reference_resolve_all(const JmLookup *lookup, char **texts, GPtrArray *operands,
                                  GError **error);

/* A JSON array of runs, oldest first: each one that has such a name, id or path, or all if there
 * are no texts. Those that cannot be read go to `skipped`, as {"path", "reason"}. */
json_t *jm_reference_gather(const JmLookup *lookup, const char *const *texts, json_t *skipped,
                            GError **error);

/* The two sides of a break-even, as jm_reference_resolve reads them. Any may be NULL. */
typedef struct {
    char **once, **versus_once;
    char *each, *versus;
} JmRivals;
