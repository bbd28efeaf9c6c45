/* Asks the cost model about a report's rows. */
#pragma once

#include "cost/reference.h"
#include "findings/findings.h"

/* Sets the scenario, the costs and the break-even. With `each` and `versus`, those two are priced.
 * Else every row is, with `once` as its training; and if of two models that count the same unit
 * just one was trained, their break-even is found. Fails only over what `rivals` names. */
gboolean jm_findings_price(JmFindings *findings, json_t *scenario, const JmLookup *lookup,
                           JmRivals rivals, GError **error);
