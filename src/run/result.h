/* A run as JSON. docs/store.md has the keys. */
#pragma once

#include "run/accounting.h"
#include "run/scope.h"

/* Only the regions with the most energy carry the derived figures, which are five sixths of a
 * region's size. */
enum { JM_DETAILED_REGIONS = 1000 };

/* Where `abridged`, null stands for each of the other regions. */
json_t *jm_result_to_json(const JmEvidence *evidence, const JmAccounting *accounting,
                          gboolean abridged);

/* The entry that such a null stands for. */
json_t *jm_result_brief_region(const JmScope *scope, size_t index);

/* Only "duration_s" and "energy". */
json_t *jm_result_totals(const JmEvidence *evidence, const JmAccounting *accounting);

/* One entry of "regions", and one whose figures are all missing for this reason. */
json_t *jm_result_region(const JmEvidence *evidence, const JmAccounting *accounting,
                         const JmRegionBalance *region);
json_t *jm_result_absent_region(const char *name, const char *reason);
