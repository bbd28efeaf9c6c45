#include "figure/scatter.h"

#include "stats/mean.h"

#include <math.h>

JmFigure jm_figure_scattered(JmFigure mean, const double *values, size_t count,
                             gboolean repeatable) {
    double least = INFINITY, greatest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, values[i]);
        greatest = fmax(greatest, values[i]);
    }
    JmFigure figure = jm_figure_repeated(mean, jm_mean_margin(jm_mean(values, count)));
    if (!repeatable) {
        /* From the plain mean: an estimate's range is stretched, and must be so only once. */
        JmUncertainty uncertainty = figure.uncertainty;
        figure = jm_figure_unrepeatable(mean, least, greatest);
        figure.uncertainty = uncertainty;
    }
    return figure;
}

double jm_figure_precision(JmFigure figure) {
    JmUncertainty parts = figure.uncertainty;
    return jm_figure_is_lower_bound(figure)
               ? NAN
               : hypot(parts.repeatability, fmax(parts.resolution, 0)) / figure.value;
}
