#include "bench/contrast.h"

#include "bench/result.h"
#include "figure/per_unit.h"
#include "stats/mean.h"

#include <math.h>

static const struct {
    const char *figure, *figure_per_unit, *sample;
} KEYS[] = {
    [JM_QUANTITY_ENERGY] = {"energy", "per_unit", "energy_j"},
    [JM_QUANTITY_ABOVE_IDLE] = {"above_idle", "above_idle_per_unit", "above_idle_j"},
    [JM_QUANTITY_TIME] = {"time", NULL, "time_s"},
    [JM_QUANTITY_POWER] = {"mean_power", "mean_power", "energy_j"},
};

/* A side's figure, and what it is the mean of. */
typedef struct {
    JmFigure figure;
    double cpu_s;     /* how the value grows with each watt of the rating; 0 if that is not in it */
    GArray *values;   /* one for each round; or empty */
    GArray *cpu_each; /* the same as cpu_s for each value; or empty */
} Sample;

static void clear_sample(Sample *sample) {
    g_array_unref(sample->values);
    g_array_unref(sample->cpu_each);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, clear_sample)

/* The part of the side whose energy is divided by its units: itself, or the regions that count. */
static JmSide counting_part(JmSide side) {
    if (jm_units_source(side.result))
        side.result = json_object_get(side.result, JM_PER_UNIT_OF);
    return side;
}

gboolean jm_side_is_repeated(JmSide side) {
    return json_array_size(json_object_get(side.result, "samples")) > 1;
}

JmFigure jm_side_time(JmSide side) {
    double duration_s = jm_json_get_number(side.result, "duration_s", NAN);
    return json_object_get(side.result, "time")
               ? jm_figure_get(side.result, "time")
               : jm_figure_new(JM_KIND_MEASURED, duration_s, "s", "clock");
}

JmFigure jm_side_rating(JmSide side) {
    const json_t *own = json_object_get(side.result, "estimate");
    return jm_figure_get(
        json_object_get(own, "rating") ? own : json_object_get(side.run, "estimate"), "rating");
}

gboolean jm_side_counts_machine(JmSide side) {
    const json_t *estimate = json_object_get(side.result, "estimate");
    return json_is_true(json_object_get(estimate, "counted")) &&
           json_is_true(json_object_get(estimate, "elsewhere"));
}

/* The series, with each value over that of the other key in its round. */
static GArray *series_of(JmSide side, const char *key, const char *over) {
    GArray *series = jm_result_series(side.result, key);
    g_autoptr(GArray) divisors = over ? jm_result_series(side.result, over) : NULL;
    for (guint i = 0; divisors && i < series->len; i++) {
        if (i >= divisors->len || !(g_array_index(divisors, double, i) > 0))
            return g_array_set_size(series, 0);
        g_array_index(series, double, i) /= g_array_index(divisors, double, i);
    }
    return series;
}

static Sample sample_of(JmSide side, JmQuantity quantity, gboolean per_unit) {
    side = per_unit ? counting_part(side) : side;
    gboolean is_power = quantity == JM_QUANTITY_POWER;
    double divisor = is_power   ? jm_side_time(side).value
                     : per_unit ? jm_json_get_number(side.result, "units", NAN)
                                : 1;
    const char *over = is_power ? "time_s" : per_unit ? "units" : NULL;
    Sample sample = {.values = series_of(side, KEYS[quantity].sample, over),
                     .cpu_each = series_of(side, "cpu_s", over)};
    if (quantity == JM_QUANTITY_TIME) {
        sample.figure = jm_figure_scale(jm_side_time(side), 1 / divisor, "s");
        return sample;
    }
    sample.figure = jm_figure_get(side.result, per_unit ? KEYS[quantity].figure_per_unit
                                                        : KEYS[quantity].figure);
    const json_t *estimate = json_object_get(side.result, "estimate");
    if (json_is_true(json_object_get(estimate, "counted")))
        sample.cpu_s = jm_figure_get(estimate, "cpu_time").value / divisor;
    return sample;
}

/* The first `count` values, had the rating been `more_w` higher. */
static double *values_at(const Sample *sample, guint count, double more_w) {
    double *values = g_memdup2(sample->values->data, count * sizeof(double));
    for (guint i = 0; sample->cpu_s > 0 && i < MIN(count, sample->cpu_each->len); i++)
        values[i] += more_w * g_array_index(sample->cpu_each, double, i);
    return values;
}

/* The samples give the spread, and the figure gives the value that the user has seen. */
static void centre(JmMean *mean, const Sample *sample, double more_w) {
    double value = sample->figure.value, resolution = sample->figure.uncertainty.resolution;
    mean->value = value + more_w * sample->cpu_s;
    mean->resolution = isnan(resolution) ? 0 : resolution * (value ? fabs(mean->value / value) : 1);
}

static JmMean mean_of(const double *values, guint count) {
    return count > 1 ? jm_mean(values, count) : (JmMean){.freedom = INFINITY};
}

static JmPair pair_at(const Sample *a, const Sample *b, gboolean paired, double more_w) {
    guint rounds = MIN(a->values->len, b->values->len);
    paired = paired && rounds > 1;
    guint count_a = paired ? rounds : a->values->len, count_b = paired ? rounds : b->values->len;
    g_autofree double *values_a = values_at(a, count_a, more_w);
    g_autofree double *values_b = values_at(b, count_b, more_w);
    JmPair pair = paired ? jm_pair_by_round(values_a, values_b, rounds)
                         : jm_pair_apart(mean_of(values_a, count_a), mean_of(values_b, count_b));
    centre(&pair.a, a, more_w);
    centre(&pair.b, b, more_w);
    return pair;
}

static void widen(JmFigure *figure, JmInterval interval) {
    if (jm_figure_is_missing(*figure))
        return;
    figure->low = fmin(figure->low, interval.low);
    figure->high = fmax(figure->high, interval.high);
}

/* A figure that failed repeatability is its least to its greatest sample, so only ranges that do
 * not meet show a difference. */
static JmInterval range_at(const Sample *sample, JmMean mean, double more_w) {
    if (!sample->figure.unrepeatable || sample->values->len == 0)
        return (JmInterval){mean.value, mean.value - jm_mean_margin(mean),
                            mean.value + jm_mean_margin(mean)};
    g_autofree double *values = values_at(sample, sample->values->len, more_w);
    JmInterval range = {mean.value, mean.value, mean.value};
    for (guint i = 0; i < sample->values->len; i++)
        range = (JmInterval){mean.value, fmin(range.low, values[i]), fmax(range.high, values[i])};
    return range;
}

static void cover(JmContrast *contrast, const Sample *a, const Sample *b, gboolean paired,
                  double more_w) {
    JmPair pair = pair_at(a, b, paired, more_w);
    widen(&contrast->ratio, jm_pair_ratio(pair));
    widen(&contrast->difference, jm_pair_difference(pair));
    if (!a->figure.unrepeatable && !b->figure.unrepeatable)
        return;
    JmInterval of_a = range_at(a, pair.a, more_w), of_b = range_at(b, pair.b, more_w);
    widen(&contrast->ratio,
          (JmInterval){0, of_b.low / of_a.high, of_a.low > 0 ? of_b.high / of_a.low : INFINITY});
    widen(&contrast->difference, (JmInterval){0, of_b.low - of_a.high, of_b.high - of_a.low});
}

const char *jm_side_devices(JmSide side) {
    g_autoptr(GString) ids =
        g_string_new(jm_json_get_text(json_object_get(side.run, "provenance"), "host", ""));
    const json_t *sensors = json_object_get(side.run, "sensors");
    for (size_t i = 0; i < json_array_size(sensors); i++)
        if (json_is_true(json_object_get(json_array_get(sensors, i), "counted")))
            g_string_append_printf(ids, " %s",
                                   jm_json_get_text(json_array_get(sensors, i), "id", ""));
    return g_intern_string(ids->str);
}

JmContrast jm_contrast(JmSide side_a, JmSide side_b, JmQuantity quantity, gboolean per_unit) {
    g_auto(Sample) a = sample_of(side_a, quantity, per_unit);
    g_auto(Sample) b = sample_of(side_b, quantity, per_unit);
    a.figure.devices = jm_side_devices(side_a);
    b.figure.devices = jm_side_devices(side_b);
    JmContrast contrast = {a.figure, b.figure, jm_figure_divide(b.figure, a.figure, "1"),
                           jm_figure_subtract(b.figure, a.figure)};
    JmFigure rating = jm_side_rating(side_a), other = jm_side_rating(side_b);
    gboolean is_rated = a.cpu_s > 0 || b.cpu_s > 0;
    gboolean is_shared = rating.value == other.value && rating.high == other.high &&
                         jm_side_counts_machine(side_a) == jm_side_counts_machine(side_b);
    if (jm_figure_mismatch(a.figure, b.figure) || (is_rated && !is_shared))
        return contrast; /* nothing is shared, so the figures' own ranges stand */

    contrast.ratio.low = contrast.ratio.high = contrast.ratio.value;
    contrast.difference.low = contrast.difference.high = contrast.difference.value;
    gboolean paired = side_a.run == side_b.run;
    cover(&contrast, &a, &b, paired, 0);
    if (is_rated) {
        cover(&contrast, &a, &b, paired, rating.low - rating.value);
        cover(&contrast, &a, &b, paired, rating.high - rating.value);
    }
    if (quantity != JM_QUANTITY_ABOVE_IDLE && contrast.ratio.low < 0)
        contrast.ratio.low = 0;
    if (!jm_figure_is_missing(contrast.ratio) && isinf(contrast.ratio.high))
        contrast.ratio.reason = "the reference cannot be told from zero";
    return contrast;
}
