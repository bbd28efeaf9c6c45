/* The two decisions of a bench, each from one contender's samples: is it warm, and is it known well
 * enough? Pure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The cost of one execution or one unit, batch by batch. */
typedef struct {
    const double *values;
    size_t count;
    double resolution; /* a 95% half-width of their mean that their scatter does not show */
} JmSamples;

/* Whether the last two agree, or the trend has turned, so that what is left is noise. */
bool jm_samples_are_steady(JmSamples samples, double precision);

typedef struct {
    double margin, resolution; /* as shares of the mean */
    bool is_precise;           /* enough to stop, which asks more of a few samples than of many */
    bool is_floored; /* the sensor's resolution stands in the way, and more runs do not lower it */
    double growth;   /* how many times as many samples are needed */
} JmAssessment;

/* `earlier` is the assessment of fewer of the same samples, or all zero. */
JmAssessment jm_samples_assess(JmSamples samples, double precision, JmAssessment earlier);
