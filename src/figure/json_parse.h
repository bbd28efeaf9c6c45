/* Long JSON from elsewhere. A parsed value can take 80 times its bytes, so a limit on the text's
 * size alone does not bound the memory. */
#pragma once

#include "figure/json.h"

#define JM_JSON_TOO_MANY "it is over the limit of a million values"

/* json_loadb, but over a million values are refused before any is made. */
json_t *jm_json_parse(const char *text, size_t size, size_t flags, json_error_t *cause);

/* Whether it has over a million values, and under this many bytes for each. An object or array
 * counts as three more, for the memory that it takes. */
gboolean jm_json_is_too_dense(const char *text, size_t size, size_t bytes_per_value);
