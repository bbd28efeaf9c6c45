/* A figure that is the mean of repeated measurements. */
#pragma once

#include "figure/figure.h"

/* Widens the mean by what its values scatter; if they are not repeatable, to their whole range. */
JmFigure jm_figure_scattered(JmFigure mean, const double *values, size_t count,
                             gboolean repeatable);

/* The half-width from repeatability and resolution, as a share of the value: what --precision is
 * about. It leaves out an estimate's range. NaN without repeats, and for a lower bound. */
double jm_figure_precision(JmFigure figure);
