/* Energy, money, carbon and water of a model in a scenario, per 1,000 units and per year.
 * docs/cost.md has the rules and the keys. */
#pragma once

#include "cost/operand.h"

/* `subject` gives the energy of a use; `training` holds JmOperand and may be empty. Of a whole run,
 * a use is the regions that count its units, and any training is found by its name. Changes the
 * operands as jm_footing_find does. */
json_t *jm_cost(JmOperand *subject, const GPtrArray *training, json_t *scenario, GError **error);
