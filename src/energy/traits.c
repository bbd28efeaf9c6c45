#include "energy/traits.h"

#include <math.h>

/* How long a mark's step goes on showing in a gauge's samples, beyond its window. */
#define RINGING_NS (80 * JM_NS_PER_MS)
enum { LEAST_CALM_STEPS = 12 };
/* More than this is the load moving, not the sensor. */
#define MOST_NOISE 0.015

static JmBelief belief(double mean, double deviation, double least, double most) {
    return (JmBelief){mean, deviation * deviation, least, most, deviation * deviation};
}

JmTraits jm_traits_new(const JmSensorInfo *info) {
    double lag_s = info->gauge_lag_s;
    double lag_doubt_s = info->gauge_lag_doubt_s > 0 ? info->gauge_lag_doubt_s : 0.014;
    return (JmTraits){
        .of = {[JM_COUNTER_LAG] = belief(0.008, 0.010, -0.01, 0.1),
               [JM_COUNTER_RISE] = belief(0.008, 0.006, 0.001, 0.06),
               [JM_GAUGE_LAG] = belief(lag_s + 0.005, lag_doubt_s, lag_s - 0.04, lag_s + 0.1),
               [JM_GAUGE_RISE] = belief(0.012, 0.004, 0.002, 0.06),
               [JM_GAUGE_GAIN] = belief(1, 0.1, 0.2, 5),
               [JM_TAIL] = belief(0.025, 0.02, 0, 0.15)},
        .gauge_noise = 0.005,
        .gauge_jitter_s = info->gauge_jitter_s,
        .limit_w = info->limit_w,
    };
}

static int compare_doubles(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

/* From the steps between samples that no mark has disturbed. Their lower quartile, 0.45 of the
 * deviation of normal noise, stays put when the load changes now and then. */
static void learn_noise(JmTraits *traits, const JmWindow *window) {
    JmSeries gauge = window->gauge;
    int64_t ringing_ns = RINGING_NS + llround(window->gauge_window_s * JM_NS_PER_S);
    g_autofree double *steps = g_new(double, gauge.count + 1);
    int count = 0;
    for (int i = 1; i < gauge.count; i++) {
        const JmReading *a = &gauge.at[i - 1], *b = a + 1;
        if (!a->span_ns && !b->span_ns && b->value > 0 &&
            jm_marks_from(window->marks, a->time_ns - ringing_ns) ==
                jm_marks_from(window->marks, b->time_ns))
            steps[count++] = fabs(1 - a->value / b->value);
    }
    if (count < LEAST_CALM_STEPS)
        return;
    qsort(steps, count, sizeof *steps, compare_doubles);
    traits->gauge_noise = fmin(steps[count / 4] / 0.45, MOST_NOISE);
}

void jm_traits_prepare(JmTraits *traits, const JmWindow *window) {
    learn_noise(traits, window);
    for (JmBelief *trait = traits->of; trait < traits->of + JM_TRAIT_COUNT; trait++)
        trait->variance =
            fmin(trait->variance + trait->first_variance / 400, trait->first_variance);
    if (window->counter.count) {
        double doubt_s = jm_seconds(window->counter.at[window->counter.count / 2].span_ns);
        JmBelief *lag = &traits->of[JM_COUNTER_LAG];
        lag->variance = fmin(lag->variance, lag->first_variance) + doubt_s * doubt_s;
    }
}
