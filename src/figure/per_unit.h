/* The regions that a result's energy per unit is that of, where it is not that of the whole. */
#pragma once

#include "figure/json.h"

/* The key under which a run or a benched result holds the figures of those regions. */
#define JM_PER_UNIT_OF "per_unit_of"

/* Their name; NULL if all of the result is divided, or none of it. */
static inline const char *jm_units_source(const json_t *result) {
    return jm_json_get_text(json_object_get(result, JM_PER_UNIT_OF), "name", NULL);
}
