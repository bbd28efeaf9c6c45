/* The power in each step of a series whose dates may be in doubt. Pure. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    int64_t from_ns, span_ns;
    int64_t from_sd_ns, to_sd_ns; /* of the dates at its ends; 0 if they are exact */
    double energy_j;
} JmPowerStep;

/* The watts of each step; the caller frees them. A latched counter's ticks are dated loosely but
 * evenly spaced, so steps of a whole number of ticks are timed by one period that is fitted to all
 * their dates. Their watts share its error: `shared_doubt` is the 95% margin of that, as a share.
 */
double *jm_power_steps_watts(const JmPowerStep *steps, size_t count, double *shared_doubt);
