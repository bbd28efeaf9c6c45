#include "bench/stopping.h"

#include "stats/mean.h"

#include <math.h>

/* Scatter under this share of the resolution adds less than a tenth to the interval. */
static const double NEGLIGIBLE = 0.45;

/* A resolution that fell to this share since the last look is still averaging out. */
static const double FALLING = 0.85;

/* A handful of samples may lie close by luck. So to stop on five, their scatter must be well within
 * the precision; that caution fades with the square of the count. */
static const double CAUTION_AT_FIVE = 0.4;

/* Single batches differ by this much on a warm machine, whatever precision their mean is to have.
 */
static const double STEADY_SHARE = 0.02;

bool jm_samples_are_steady(JmSamples samples, double precision) {
    if (samples.count < 2)
        return false;
    const double *last = samples.values + samples.count - 1;
    double change = last[0] - last[-1];
    return fabs(change) <=
               fmax(fmax(precision, STEADY_SHARE) * fabs(last[0]), samples.resolution) ||
           (samples.count > 2 && change * (last[-1] - last[-2]) < 0);
}

JmAssessment jm_samples_assess(JmSamples samples, double precision, JmAssessment earlier) {
    JmMean mean = jm_mean(samples.values, samples.count);
    double size = fmax(fabs(mean.value), 1e-300);
    double scatter = jm_mean_margin(mean) / size, resolution = samples.resolution / size;
    double margin = hypot(scatter, resolution);
    scatter *= 1 + CAUTION_AT_FIVE * pow(5 / fmax((double)samples.count, 5), 2);
    double room = fmax(sqrt(fmax(precision * precision - resolution * resolution, 0)),
                       NEGLIGIBLE * resolution);
    JmAssessment now = {margin, resolution};
    now.is_precise = hypot(scatter, resolution) <= precision;
    now.is_floored = !now.is_precise && scatter <= room && earlier.resolution > 0 &&
                     resolution > FALLING * earlier.resolution;
    /* An interval narrows faster than by the root of the count, as freedom is gained and
     * correlation is ruled out. */
    now.growth = now.is_precise || now.is_floored ? 1
                 : scatter > room                 ? pow(scatter / room, 1.1)
                                                  : 2;
    return now;
}
