/* Puts operands on one footing before they are added or set against each other. */
#pragma once

#include "cost/operand.h"

typedef struct {
    JmBoundary boundary;
    gboolean directional;     /* work ran on a part that no sensor saw */
    gboolean mixed_baselines; /* so their energies above idle do not compare */
    JmFigure rating; /* of the CPU, if all estimates in the figures share it; else missing */
} JmFooting;

/* Changes the operands: if any ran unmeasured, each gets its estimate, and typed figures take the
 * runs' boundary. Fails if the runs' boundaries differ. Appends what the reader must know. */
gboolean jm_footing_find(const GPtrArray *operands, JmFooting *footing, json_t *notes,
                         GError **error);

/* Fails if two of the operands, which are about to be added, hold the same joules. */
gboolean jm_footing_check_apart(const GPtrArray *operands, json_t *notes, GError **error);

/* Appends the regions of the use's run that are a training by their names, but none that holds the
 * same joules as the use or as an earlier one. */
void jm_footing_find_training(GPtrArray *training, const JmOperand *use);

/* Fails if a one-time energy was typed per unit. */
gboolean jm_footing_check_once(const GPtrArray *operands, json_t *notes, GError **error);

/* Enters the sum of one-time energies under `name`: a measured zero if there are none. */
JmFigure jm_footing_give_sum(const JmFooting *footing, const GPtrArray *operands, JmBasis basis,
                             const char *name, JmWorkings *workings);

/* An array of jm_operand_to_json. */
json_t *jm_operands_to_json(const GPtrArray *operands);
