/* After how many uses one way of working has repaid its one-time cost against another.
 * docs/cost.md has the rules and the keys. */
#pragma once

#include "cost/operand.h"

typedef struct {
    GPtrArray *once; /* JmOperand: training, loading; may be empty */
    JmOperand *each;
} JmOption;

/* Changes the operands as jm_footing_find does, and narrows each option's `each`. */
json_t *jm_breakeven(JmOption a, JmOption b, json_t *scenario, GError **error);
