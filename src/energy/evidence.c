/* One equation for each reading: what it shows, against what the fit so far predicts. */
#include "energy/fit_state.h"
#include "energy/response.h"

#include <math.h>

/* A tick's own error in time: the hardware's jitter, and the part of its stated doubt that its
 * neighbours do not share. */
#define TICK_JITTER_S 0.0005
#define TICK_OWN_SHARE 0.4
/* A prompt counter is taken to be right to this much time. */
#define EXACT_S 1e-7
/* A sample's error in time where the back end states none, as a share of the step between samples.
 */
#define SAMPLE_JITTER 0.15
#define LONGEST_JITTERING_STEP_S 0.1
/* As shares of the mean power. Beside a counter a mean of samples tells little: it may alias. */
#define SAMPLE_FLOOR 0.006
#define MEAN_ERROR_ALONE 0.001
#define MEAN_ERROR_BESIDE_COUNTER 0.03
/* The first round's added error, which each round cuts to a fifth: in ticks' doubts at the power
 * of the contrast, and as a share of the contrast. */
#define TICK_LEEWAY 3
#define SAMPLE_LEEWAY 0.1
#define LEEWAY_KEPT 0.2
enum { FIRST_TOLERANT_ROUND = 3 };

/* Student's t with four degrees of freedom, as a variance: a wild reading loses its say. */
static double tolerant(double variance, double miss, int round) {
    return round < FIRST_TOLERANT_ROUND ? variance : (4 * variance + miss * miss) / 5;
}

static gboolean predict(const JmFit *fit, JmResponse response, const JmReading *reading,
                        JmEquation *row, JmPrediction *expected) {
    return jm_response_predict(response, jm_seconds(reading->time_ns - fit->window->from_ns),
                               fit->cells, fit->energy_j, row, expected);
}

static void add_counter(JmFit *fit, int round) {
    JmSeries counter = fit->window->counter;
    JmResponse response = {.is_counter = TRUE};
    if (!fit->window->is_exact)
        response =
            (JmResponse){jm_fit_trait(fit, JM_COUNTER_LAG), jm_fit_trait(fit, JM_COUNTER_RISE),
                         jm_fit_trait(fit, JM_TAIL), 0, TRUE};
    double leeway_w = TICK_LEEWAY * fit->contrast_w * pow(LEEWAY_KEPT, round);
    JmEquation row = {0};
    for (int i = 0; i < counter.count; i++) {
        const JmReading *reading = &counter.at[i];
        JmPrediction expected;
        if (!predict(fit, response, reading, &row, &expected))
            continue;
        double miss_j = reading->value - counter.at->value - expected.value;
        double variance = jm_square(fit->level_w * EXACT_S);
        if (!fit->window->is_exact) {
            row.border[JM_COUNTER_LAG] = -expected.by_time;
            row.border[JM_COUNTER_RISE] = expected.by_rise;
            row.border[JM_TAIL] = expected.by_tail;
            double doubt_s = hypot(TICK_OWN_SHARE * jm_seconds(reading->span_ns), TICK_JITTER_S);
            double power_w = hypot(fmax(expected.by_time, fit->level_w / 2), leeway_w);
            variance = tolerant(jm_square(doubt_s * power_w), miss_j, round);
        }
        jm_system_add(fit->system, &row, miss_j, variance);
    }
}

static JmResponse gauge_response(const JmFit *fit, const JmReading *reading) {
    double window_s = fit->window->gauge_window_s, span_s = jm_seconds(reading->span_ns);
    /* A mean of means passes for the wider of the two, delayed by the other. */
    return (JmResponse){jm_fit_trait(fit, JM_GAUGE_LAG) + fmin(window_s, span_s) / 2,
                        jm_fit_trait(fit, JM_GAUGE_RISE), jm_fit_trait(fit, JM_TAIL),
                        fmax(window_s, span_s), FALSE};
}

static double gauge_variance(const JmFit *fit, int index, double slope_w) {
    const JmWindow *window = fit->window;
    const JmReading *reading = &window->gauge.at[index];
    if (reading->span_ns)
        return jm_square(fit->level_w *
                         (window->counter.count ? MEAN_ERROR_BESIDE_COUNTER : MEAN_ERROR_ALONE));
    /* The fit may have put a nearby step on the wrong side of this sample; its neighbours know. */
    if (index > 0 && index + 1 < window->gauge.count)
        slope_w = fmax(slope_w, fabs(reading[1].value - reading[-1].value) / 3 /
                                    jm_seconds(reading[1].time_ns - reading[-1].time_ns));
    double jitter_s = fit->traits->gauge_jitter_s;
    if (!(jitter_s > 0))
        jitter_s = SAMPLE_JITTER * fmin(window->gauge_step_s, LONGEST_JITTERING_STEP_S);
    return jm_square(fit->traits->gauge_noise * reading->value) +
           jm_square(SAMPLE_FLOOR * fit->level_w) + jm_square(jitter_s * slope_w);
}

static void add_gauge(JmFit *fit, int round) {
    const JmWindow *window = fit->window;
    double gain = jm_fit_trait(fit, JM_GAUGE_GAIN);
    double leeway_w = SAMPLE_LEEWAY * fit->contrast_w * pow(LEEWAY_KEPT, round);
    JmEquation row = {0};
    for (int i = 0; i < window->gauge.count; i++) {
        const JmReading *reading = &window->gauge.at[i];
        JmPrediction expected;
        if (!predict(fit, gauge_response(fit, reading), reading, &row, &expected))
            continue;
        if (fit->trait_count) {
            row.border[JM_GAUGE_LAG] = -expected.by_time;
            row.border[JM_GAUGE_RISE] = expected.by_rise;
            row.border[JM_TAIL] = expected.by_tail;
            row.border[JM_GAUGE_GAIN] = window->counter.count ? expected.value / gain : 0;
        }
        double miss_w = reading->value / gain - expected.value;
        double variance = gauge_variance(fit, i, fabs(expected.by_time));
        variance += reading->span_ns ? 0 : jm_square(leeway_w);
        /* With no counter to keep the sum, a sample that lost its say would take energy with it. */
        if (window->counter.count)
            variance = tolerant(variance, miss_w, round);
        jm_system_add(fit->system, &row, miss_w, variance);
    }
}

void jm_fit_add_evidence(JmFit *fit, int round) {
    add_counter(fit, round);
    add_gauge(fit, round);
    /* A gauge says nothing of where the energy is counted from. */
    if (!fit->window->counter.count)
        jm_system_add(fit->system, &(JmEquation){.count = 1, .chain = {1}}, -fit->energy_j[0],
                      jm_square(fit->level_w * fit->cells.at->length_s));
}

double jm_fit_gauge_over_fit(const JmFit *fit) {
    JmSeries gauge = fit->window->gauge;
    double shown_j = 0, fitted_j = 0;
    JmEquation row;
    for (int i = 0; i < gauge.count; i++) {
        const JmReading *reading = &gauge.at[i];
        int64_t around_ns =
            gauge.at[MIN(i + 1, gauge.count - 1)].time_ns - gauge.at[MAX(i - 1, 0)].time_ns;
        double stands_for_s = jm_seconds(reading->span_ns ? reading->span_ns : around_ns / 2);
        JmPrediction expected;
        if (!predict(fit, gauge_response(fit, reading), reading, &row, &expected))
            continue;
        shown_j += stands_for_s * reading->value;
        fitted_j += stands_for_s * expected.value;
    }
    return fitted_j > 0 ? shown_j / fitted_j : 1;
}
