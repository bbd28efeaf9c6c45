#include "sampler/steps.h"

#include "os/clock.h"
#include "stats/median.h"

#include <math.h>

/* More than a normal's 1.96: each date is foretold from those before it, so they err together. */
static const double deviations_for_95 = 3;

static gboolean may_last(const JmPowerStep *step, double span_ns) {
    return fabs(step->span_ns - span_ns) < 3.0 * (step->from_sd_ns + step->to_sd_ns);
}

/* The ticks in each step, or 0 if no whole number fits. A late reader misses ticks, and its dates
 * may be too loose to say how many; the energy then does. */
static double *count_ticks(const JmPowerStep *steps, size_t count) {
    double *ticks = g_new0(double, count), least_j = INFINITY;
    g_autofree double *periods_ns = g_new0(double, count);
    for (size_t i = 0; i < count; i++)
        least_j = fmin(least_j, steps[i].energy_j);
    for (size_t i = 0; i < count; i++) {
        ticks[i] = least_j > 0 ? round(steps[i].energy_j / least_j) : 1;
        periods_ns[i] = steps[i].span_ns / ticks[i];
    }
    double usual_ns = jm_median(periods_ns, count);
    for (size_t i = 0; i < count; i++) {
        if (!may_last(&steps[i], ticks[i] * usual_ns))
            ticks[i] = round(steps[i].span_ns / usual_ns);
        if (!may_last(&steps[i], ticks[i] * usual_ns))
            ticks[i] = 0;
    }
    return ticks;
}

/* Weighted least squares of date on tick, by Welford's updates. Each unbroken stretch of ticks has
 * its own mean, and all share the slope. */
typedef struct {
    double weight, mean_tick, mean_ns;
    double tick_squares, products;
} Line;

static void add_date(Line *line, double tick, int64_t time_ns, int64_t sd_ns) {
    double weight = 1 / pow(fmax(sd_ns, 1e5), 2), off = tick - line->mean_tick;
    line->weight += weight;
    line->mean_tick += off * weight / line->weight;
    line->mean_ns += (time_ns - line->mean_ns) * weight / line->weight;
    line->tick_squares += weight * off * (tick - line->mean_tick);
    line->products += weight * off * (time_ns - line->mean_ns);
}

static Line fit_dates(const JmPowerStep *steps, const double *ticks, size_t count) {
    Line line = {0};
    double tick = 0;
    int64_t origin_ns = 0, reached_ns = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        if (!ticks[i])
            continue;
        if (steps[i].from_ns != reached_ns) {
            origin_ns = steps[i].from_ns;
            line.weight = line.mean_tick = line.mean_ns = tick = 0;
            add_date(&line, 0, 0, steps[i].from_sd_ns);
        }
        tick += ticks[i];
        reached_ns = steps[i].from_ns + steps[i].span_ns;
        add_date(&line, tick, reached_ns - origin_ns, steps[i].to_sd_ns);
    }
    return line;
}

double *jm_power_steps_watts(const JmPowerStep *steps, size_t count, double *shared_doubt) {
    g_autofree double *ticks = count_ticks(steps, count);
    Line line = fit_dates(steps, ticks, count);
    double period_ns = line.tick_squares > 0 ? line.products / line.tick_squares : 0;
    *shared_doubt = period_ns > 0 ? deviations_for_95 / sqrt(line.tick_squares) / period_ns : 0;
    double *power_w = g_new0(double, count);
    for (size_t i = 0; i < count; i++)
        power_w[i] = steps[i].energy_j * JM_NS_PER_S /
                     (ticks[i] ? ticks[i] * period_ns : (double)steps[i].span_ns);
    return power_w;
}
