/* What a bench adds to its run's JSON. docs/bench.md has the keys. */
#pragma once

#include "run/accounting.h"
#include "run/batches.h"
#include "run/evidence.h"

/* Sets "bench" and "results", and adds to the notes. */
void jm_result_add_bench(json_t *run, const JmEvidence *evidence, const JmAccounting *accounting,
                         const JmBatches *batches);

/* What a stopping rule goes by: for each contender a list of {"values", "resolution"}. Of the timed
 * rounds, that is the cost of one execution as compared and as shown, then the same of one unit;
 * null stands for one that does not apply. Of the other batches, it is only the first. */
json_t *jm_result_costs(const JmEvidence *evidence, const JmAccounting *accounting,
                        const JmBatches *batches, gboolean timed);
