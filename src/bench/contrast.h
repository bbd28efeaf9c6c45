/* One quantity of two results, as a ratio and a difference with their 95% intervals. */
#pragma once

#include "figure/figure.h"

/* One of the things compared: an entry of a bench's results, a region, or a whole run. */
typedef struct {
    const json_t *run, *result;
    const char *name;
} JmSide;

typedef enum {
    JM_QUANTITY_ENERGY,
    JM_QUANTITY_ABOVE_IDLE,
    JM_QUANTITY_TIME,
    JM_QUANTITY_POWER,
} JmQuantity;

typedef struct {
    JmFigure a, b;
    JmFigure ratio, difference; /* b / a and b - a */
} JmContrast;

/* Results of one bench are paired by round. A power rating that both sides share is varied on both
 * at once, so it drops out of a ratio of two estimates from the same kind of CPU time. */
JmContrast jm_contrast(JmSide a, JmSide b, JmQuantity quantity, gboolean per_unit);

/* Whether the side was measured more than once. */
gboolean jm_side_is_repeated(JmSide side);

JmFigure jm_side_time(JmSide side);

/* The watts per busy thread behind the CPU estimate; missing if the CPU was measured. */
JmFigure jm_side_rating(JmSide side);

/* Whether its energy holds an estimate from the whole machine's CPU time, not the workload's. */
gboolean jm_side_counts_machine(JmSide side);

/* The host and the counted sensors' ids. On the same devices their bias cancels in a ratio. */
const char *jm_side_devices(JmSide side);
