/* How the OpenAI-compatible servers differ. A server gets only the fields that it is known to take,
 * since some refuse any other. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name;
    const char *owner;          /* its "owned_by" in /v1/models, if that gives it away */
    const char *probe_path;     /* or else a page of its own */
    const char *probe_texts[5]; /* all of which are in that page; ended by NULL */
    /* JSON objects whose members are added to a request; NULL if the server has no such thing. */
    const char *ignore_end; /* generates up to the budget */
    const char *no_cache;   /* reuses nothing of an earlier prompt */
    const char *no_thinking;
    gboolean lacks_logprobs;
    gboolean lists_other_models; /* the model that it serves need not be in its list */
} JmDialect;

/* In the order in which they are tried. The last has neither owner nor probe, and fits any server.
 */
const JmDialect *jm_dialects(void);

static inline gboolean jm_dialect_is(const JmDialect *dialect, const char *name) {
    return g_str_equal(dialect->name, name);
}
