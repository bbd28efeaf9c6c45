/* A cheap model of one outcome of the trials so far: a Gaussian process that learns how much each
 * parameter matters, and how much of the outcome is noise. Pure. */
#pragma once

#include "search/space.h"

/* Fitting is cubic in the number of points. */
enum { JM_SURROGATE_POINTS = 80 };

/* Each point is a place for every parameter. The values are finite. */
typedef struct {
    const double *points[JM_SURROGATE_POINTS];
    double values[JM_SURROGATE_POINTS];
    int count;
} JmObservations;

typedef struct JmSurrogate JmSurrogate;

/* Borrows the space. */
JmSurrogate *jm_surrogate_new(const JmSpace *space);
void jm_surrogate_free(JmSurrogate *surrogate);

/* Learns the weights and the noise afresh. It takes as long as some fifty fits. */
void jm_surrogate_tune(JmSurrogate *surrogate, const JmObservations *observations);

/* Borrows the points. */
void jm_surrogate_fit(JmSurrogate *surrogate, const JmObservations *observations);

/* The expected value without noise, less `optimism` standard deviations. */
double jm_surrogate_predict(const JmSurrogate *surrogate, const double *point, double optimism);
