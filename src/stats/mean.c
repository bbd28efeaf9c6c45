/* The variance of a mean is the series' spectrum at frequency zero, over the count. The slowest
 * few terms of a cosine transform estimate it as batch means would, but without their edges, and
 * each is one degree of freedom. A short series has no terms that are slow enough, so each is
 * raised by what it would lack if neighbours were as correlated as the series leaves possible. */
#include "stats/mean.h"

#include "stats/student.h"

#include <glib.h>
#include <math.h>

/* The correlation allowed for is this many standard errors above that of the series, within these
 * ends. Intervals are to hold up to 0.5, which a short series cannot rule out. Much more than that
 * is allowed for only where the series shows it. */
static const double STANDARD_ERRORS = 3, LEAST_CORRELATION = 0.3, MOST_CORRELATION = 0.65;
static const double MOST_UNSEEN = 0.55;

/* Intervals are this much wider, because a bench stops when they look narrow. It judges each mean,
 * so the contrast of a pair needs less. docs/bench.md has the coverage that results. */
static const double STOPPING_ALLOWANCE = 1.15, PAIR_ALLOWANCE = 1.1;

enum { FEWEST_TERMS = 4, MOST_TERMS = 60 };

static double average(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return count ? sum / count : NAN;
}

static size_t term_count(size_t count) {
    size_t terms = (size_t)(0.9 * cbrt((double)count * count));
    return MIN(CLAMP(terms, FEWEST_TERMS, MOST_TERMS), count - 1);
}

/* The sum of the products of deviations that are `lag` apart. */
static double lagged_products(const double *values, size_t count, size_t lag) {
    double mean = average(values, count), sum = 0;
    for (size_t i = lag; i < count; i++)
        sum += (values[i] - mean) * (values[i - lag] - mean);
    return sum;
}

static double sample_variance(const double *values, size_t count) {
    return count < 2 ? NAN : lagged_products(values, count, 0) / (count - 1);
}

static double possible_correlation(const double *values, size_t count) {
    double seen = lagged_products(values, count, 1) / lagged_products(values, count, 0);
    double possible = fmax(seen, fmin(seen + STANDARD_ERRORS / sqrt((double)count), MOST_UNSEEN));
    return fmax(fmin(possible, MOST_CORRELATION), LEAST_CORRELATION);
}

static double cosine_term(const double *values, size_t count, double mean, double frequency) {
    double sum = 0, before = cos(frequency / 2), now = before, twice = 2 * cos(frequency);
    for (size_t i = 0; i < count; i++) {
        sum += (values[i] - mean) * now;
        double next = twice * now - before;
        before = now;
        now = next;
    }
    return sum * sqrt(2.0 / count);
}

/* The variance of the mean of an AR(1) series over that of this term. The second factor is what a
 * finite series falls short of the spectrum at zero. */
static double shortfall(double frequency, size_t count, double r) {
    return (1 + r * r - 2 * r * cos(frequency)) / ((1 - r) * (1 - r)) *
           (1 - 2 * r * (1 - pow(r, count)) / (count * (1 - r * r)));
}

static double covariance_of_means(const double *a, const double *b, size_t count, double r) {
    if (count < 2)
        return NAN;
    double mean_a = average(a, count), mean_b = average(b, count), sum = 0;
    size_t terms = term_count(count);
    for (size_t j = 1; j <= terms; j++) {
        double frequency = G_PI * j / count, term = cosine_term(a, count, mean_a, frequency);
        sum += shortfall(frequency, count, r) * term *
               (a == b ? term : cosine_term(b, count, mean_b, frequency));
    }
    return sum / terms / count;
}

static JmMean mean_at(const double *values, size_t count, double correlation) {
    return (JmMean){average(values, count), covariance_of_means(values, values, count, correlation),
                    count < 2 ? NAN : (double)term_count(count)};
}

JmMean jm_mean(const double *values, size_t count) {
    JmMean mean = mean_at(values, count, possible_correlation(values, count));
    /* A few terms can all be small by luck, and a skewed series then misses the truth. So with the
     * fewest, a mean gets at least the variance that independent values would give it. That floor
     * sinks as terms are gained, so that a quick oscillation, which averages out, stops counting.
     */
    double least = fmin(FEWEST_TERMS / mean.freedom, 1) * sample_variance(values, count) / count;
    mean.variance = STOPPING_ALLOWANCE * STOPPING_ALLOWANCE * fmax(mean.variance, least);
    return mean;
}

static double critical(double freedom) {
    return jm_student_critical(0.05, freedom);
}

double jm_mean_margin(JmMean mean) {
    return hypot(critical(mean.freedom) * sqrt(mean.variance), mean.resolution);
}

double jm_variation(const double *values, size_t count) {
    return sqrt(sample_variance(values, count)) / fabs(average(values, count));
}

JmPair jm_pair_by_round(const double *a, const double *b, size_t count) {
    double ratio = average(b, count) / average(a, count);
    g_autofree double *contrasts = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        contrasts[i] = b[i] - ratio * a[i];
    double r = possible_correlation(contrasts, count);
    JmPair pair = {mean_at(a, count, r), mean_at(b, count, r), covariance_of_means(a, b, count, r),
                   true};
    const double factor = PAIR_ALLOWANCE * PAIR_ALLOWANCE;
    pair.a.variance *= factor;
    pair.b.variance *= factor;
    pair.covariance *= factor;
    return pair;
}

JmPair jm_pair_apart(JmMean a, JmMean b) {
    return (JmPair){a, b, 0, false};
}

/* The t factor for b - weight * a. */
static double pair_critical(JmPair pair, double weight) {
    double from_a = weight * weight * pair.a.variance, from_b = pair.b.variance;
    if (pair.is_paired || !(from_a + from_b > 0))
        return critical(pair.a.freedom);
    return critical((from_a + from_b) * (from_a + from_b) /
                    (from_a * from_a / pair.a.freedom + from_b * from_b / pair.b.freedom));
}

/* The squares and the product of the two half-widths. */
typedef struct {
    double aa, ab, bb;
} Reach;

static Reach reach_of(JmPair pair, double weight) {
    double t = pair_critical(pair, weight);
    return (Reach){t * t * pair.a.variance + pair.a.resolution * pair.a.resolution,
                   t * t * pair.covariance,
                   t * t * pair.b.variance + pair.b.resolution * pair.b.resolution};
}

/* Rounding can take a square just under zero. NaN passes. */
static double root(double square) {
    return square < 0 ? 0 : sqrt(square);
}

JmInterval jm_pair_difference(JmPair pair) {
    Reach reach = reach_of(pair, 1);
    double value = pair.b.value - pair.a.value, margin = root(reach.aa - 2 * reach.ab + reach.bb);
    return (JmInterval){value, value - margin, value + margin};
}

/* The ratios r for which b - r * a cannot be told from zero, as steps from b / a. */
JmInterval jm_pair_ratio(JmPair pair) {
    double a = pair.a.value, value = pair.b.value / a;
    Reach reach = reach_of(pair, isfinite(value) ? value : 1);
    double firmness = a * a - reach.aa;
    if (firmness <= 0)
        return (JmInterval){value, -INFINITY, INFINITY};
    double lean = value * reach.aa - reach.ab;
    double square = reach.bb - 2 * value * reach.ab + value * value * reach.aa;
    double half = root(lean * lean + firmness * square);
    return (JmInterval){value, value + (lean - half) / firmness, value + (lean + half) / firmness};
}
