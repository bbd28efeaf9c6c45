#include "support/tape.h"

#include "sensor/nvml_ring.h"

#include <math.h>

#define NEAR_S 0.3
#define SUMMARY_S 0.9
/* Beside a gauge: between the counter's readings, and between the gauge's means. */
#define SPARSE_S 5.5
#define MEAN_S 0.64
/* A mark that comes this close to a tick is seen too late to read the one before. */
#define LOOK_LEAD_S 0.012

const int score_lengths_ms[SCORE_LENGTHS] = {5, 10, 20, 50, 100, 200, 500, 1000};

double draw_normal(GRand *random) {
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

Tape *tape_new(void) {
    Tape *tape = g_new0(Tape, 1);
    tape->counter = g_array_new(FALSE, FALSE, sizeof(TapeReading));
    tape->gauge = g_array_new(FALSE, FALSE, sizeof(TapeReading));
    tape->spans = g_array_new(FALSE, FALSE, sizeof(TapeSpan));
    return tape;
}

void tape_free(Tape *tape) {
    g_array_unref(tape->counter);
    g_array_unref(tape->gauge);
    g_array_unref(tape->spans);
    g_free(tape);
}

/* The recordings' files hold plain numbers. The header is line 0. */
static GStrv read_lines(const char *recording, const char *file) {
    g_autofree char *path = g_build_filename(JM_TESTS_DIR, "recordings", recording, file, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        g_error("cannot read %s", path);
    return g_strsplit(g_strchomp(text), "\n", -1);
}

static void read_series(GArray *series, const char *recording, const char *file, double clock,
                        double scale) {
    g_auto(GStrv) lines = read_lines(recording, file);
    for (char **line = lines + 1; *line; line++) {
        char *rest = NULL;
        TapeReading reading = {.time_s = g_ascii_strtod(*line, &rest) * clock};
        reading.value = g_ascii_strtod(rest + 1, NULL) * scale;
        g_array_append_val(series, reading);
    }
}

static void read_spans(Tape *tape, const char *recording, int group, double clock, double watts) {
    g_auto(GStrv) lines = read_lines(recording, "load.csv");
    int known = 0;
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(g_strchomp(*line), ",", -1);
        if (!*fields[3])
            continue;
        TapeSpan span = {g_ascii_strtod(fields[1], NULL) * clock, .region = known / group};
        if (known++ % group == 0)
            g_array_append_val(tape->spans, span);
        TapeSpan *last = &g_array_index(tape->spans, TapeSpan, span.region);
        last->end_s = tape->stop_s = g_ascii_strtod(fields[2], NULL) * clock;
        last->reference_j += g_ascii_strtod(fields[3], NULL) * clock * watts;
    }
}

static int64_t to_ns(double time_s) {
    return llround(time_s * JM_NS_PER_S);
}

/* As the NVML back end does. */
static void date_samples(GArray *gauge, double period_s) {
    JmBeat beat = {to_ns(period_s)};
    for (guint i = 0; i < gauge->len; i++) {
        double *time_s = &g_array_index(gauge, TapeReading, i).time_s;
        *time_s = (double)jm_beat_date(&beat, to_ns(*time_s)) / JM_NS_PER_S;
    }
}

static Tape *read_recording(const char *name, int group, guint32 seed, gboolean is_hopper) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    double watts = g_rand_double_range(random, 0.3, 0.9);
    double clock = g_rand_double_range(random, 0.95, 1.02);
    double gain = g_rand_double_range(random, 0.03, 0.06);
    gain = g_rand_boolean(random) ? 1 + gain : 1 - gain;
    Tape *tape = tape_new();
    read_series(tape->counter, name, "counter.csv", clock, watts * clock / 1e3);
    read_series(tape->gauge, name, "ring.csv", clock, watts * gain / 1e3);
    if (is_hopper)
        date_samples(tape->gauge, 0.02 * clock);
    read_spans(tape, name, group, clock, watts);
    tape->start_s = g_array_index(tape->spans, TapeSpan, 0).start_s - 1.8;
    tape->stop_s += 0.4;
    jm_nvml_ring_describe(&tape->stated, is_hopper);
    tape->reference_doubt_j = watts;
    return tape;
}

Tape *tape_from_recording(const char *name, int group, guint32 seed) {
    return read_recording(name, group, seed, TRUE);
}

Tape *tape_of_unknown_card(const char *name, int group, guint32 seed) {
    return read_recording(name, group, seed, FALSE);
}

void tape_keep_one(Tape *tape, int span, double lead_s) {
    TapeSpan kept = g_array_index(tape->spans, TapeSpan, span);
    kept.region = 0;
    g_array_set_size(tape->spans, 0);
    g_array_append_val(tape->spans, kept);
    tape->start_s = kept.start_s - lead_s;
    tape->stop_s = kept.end_s + lead_s;
}

static JmRecord sensor_record(int sensor, JmSensorInfo info) {
    info.id = "simulated";
    info.name = "simulated card";
    info.method = "simulation";
    info.boundary = JM_BOUNDARY_GPU_BOARD;
    g_autoptr(json_t) object = jm_sensor_info_to_json(&info);
    char *text = json_dumps(object, 0);
    JmRecord record = {JM_RECORD_SENSOR, sensor, .text = g_intern_string(text)};
    free(text);
    return record;
}

JmRecord simulated_sensor(int sensor, double gauge_window_s, double gauge_lag_s) {
    return sensor_record(
        sensor, (JmSensorInfo){.gauge_window_s = gauge_window_s, .gauge_lag_s = gauge_lag_s});
}

static void put(GArray *records, JmRecord record) {
    g_array_append_val(records, record);
}

static int compare_times(const void *left, const void *right) {
    const JmRecord *a = left, *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void put_marks(GArray *records, const Tape *tape) {
    put(records, (JmRecord){JM_RECORD_START, .time_ns = to_ns(tape->start_s)});
    for (guint i = 0; i < tape->spans->len; i++) {
        const TapeSpan *span = &g_array_index(tape->spans, TapeSpan, i);
        char text[16];
        g_snprintf(text, sizeof text, "w%d", span->region);
        const char *name = g_intern_string(text);
        put(records, (JmRecord){JM_RECORD_BEGIN, .time_ns = to_ns(span->start_s), .name = name});
        put(records, (JmRecord){JM_RECORD_END, .time_ns = to_ns(span->end_s), .name = name});
    }
    put(records, (JmRecord){JM_RECORD_STOP, .time_ns = to_ns(tape->stop_s), .name = "complete"});
    g_array_sort(records, compare_times);
}

/* Walks the marks, the first `count` records, alongside a series. */
static gboolean is_near(const GArray *records, guint count, guint *next, double time_s,
                        double before_s, double after_s) {
    const JmRecord *marks = (const JmRecord *)records->data;
    while (*next < count && marks[*next].time_ns < to_ns(time_s - after_s))
        ++*next;
    return *next < count && marks[*next].time_ns <= to_ns(time_s + before_s);
}

static void put_counter(GArray *records, guint marks, const Tape *tape, GRand *random) {
    const TapeReading *ticks = (const TapeReading *)tape->counter->data;
    double doubt_s = g_rand_double_range(random, 0.001, 0.003), error = draw_normal(random);
    double spacing_s = tape->gauge->len ? SPARSE_S : SUMMARY_S;
    double kept_s = -INFINITY, first_j = NAN;
    guint next = 0;
    for (guint i = 1; i < tape->counter->len; i++) {
        double time_s = ticks[i].time_s, period_s = time_s - ticks[i - 1].time_s;
        if (time_s < tape->start_s - period_s || time_s > tape->stop_s + NEAR_S)
            continue;
        gboolean is_wanted = is_near(records, marks, &next, time_s, period_s - LOOK_LEAD_S, NEAR_S);
        gboolean is_missed = g_rand_double(random) < 0.02;
        if (time_s - kept_s < spacing_s - period_s / 2 && (!is_wanted || is_missed))
            continue;
        error = 0.97 * error + sqrt(1 - 0.97 * 0.97) * draw_normal(random);
        first_j = isnan(first_j) ? ticks[i].value : first_j;
        kept_s = time_s;
        put(records, (JmRecord){JM_RECORD_COUNTER, .time_ns = to_ns(time_s + error * doubt_s),
                                .span_ns = to_ns(doubt_s), .value = ticks[i].value - first_j});
    }
}

static void put_gauge(GArray *records, guint marks, const Tape *tape) {
    const TapeReading *samples = (const TapeReading *)tape->gauge->data;
    double near_s = NEAR_S + tape->stated.gauge_window_s + tape->stated.gauge_lag_s;
    JmRecord mean = {JM_RECORD_GAUGE};
    guint next = 0;
    for (guint i = 1; i < tape->gauge->len; i++) {
        TapeReading sample = samples[i];
        double step_s = sample.time_s - samples[i - 1].time_s;
        if (sample.time_s < tape->start_s - fmax(near_s, step_s) ||
            sample.time_s > tape->stop_s + fmax(near_s, step_s))
            continue;
        gboolean is_kept =
            step_s > SUMMARY_S || is_near(records, marks, &next, sample.time_s, near_s, near_s);
        if (!is_kept) {
            mean.time_ns = to_ns(sample.time_s);
            mean.span_ns += mean.time_ns - to_ns(samples[i - 1].time_s);
            mean.value += (sample.value - mean.value) / ++mean.count;
            mean.extra = fmax(mean.extra, sample.value);
        }
        if (mean.count && (is_kept || mean.span_ns >= to_ns(MEAN_S))) {
            put(records, mean);
            mean = (JmRecord){JM_RECORD_GAUGE};
        }
        if (is_kept)
            put(records,
                (JmRecord){JM_RECORD_GAUGE, 0, to_ns(sample.time_s), .value = sample.value});
    }
}

GArray *tape_records(const Tape *tape, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed + 1000003);
    GArray *records = g_array_new(FALSE, FALSE, sizeof(JmRecord));
    put_marks(records, tape);
    guint marks = records->len;
    put_counter(records, marks, tape, random);
    put_gauge(records, marks, tape);
    g_array_sort(records, compare_times);
    JmRecord sensor = sensor_record(0, tape->stated);
    return g_array_prepend_val(records, sensor);
}

JmLedger *ledger_of_records(const JmRecord *records, guint count) {
    JmLedger *ledger = jm_ledger_new();
    for (guint i = 0; i < count; i++)
        jm_ledger_add(ledger, &records[i]);
    return ledger;
}

static int compare_doubles(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static double median(double *values, guint count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

static int nearest_length(double length_s) {
    int i = 0;
    while (i + 1 < SCORE_LENGTHS && length_s * 2e3 > score_lengths_ms[i] + score_lengths_ms[i + 1])
        i++;
    return i;
}

Score tape_score(const Tape *tape, guint32 seed) {
    g_autoptr(GArray) records = tape_records(tape, seed);
    g_autoptr(JmLedger) ledger = ledger_of_records((JmRecord *)records->data, records->len);
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    guint count = balance->regions->len;
    g_autofree double *reference_j = g_new0(double, 4 * (size_t)count);
    double *length_s = reference_j + count, *errors = length_s + count, *reaches = errors + count;
    for (guint i = 0; i < tape->spans->len; i++) {
        const TapeSpan *span = &g_array_index(tape->spans, TapeSpan, i);
        reference_j[span->region] += span->reference_j;
        length_s[span->region] = span->end_s - span->start_s;
    }
    Score score = {0};
    double sum_j = 0, reference_sum_j = 0;
    for (guint i = 0; i < count; i++) {
        JmTotal total = g_array_index(balance->regions, JmRegionBalance, i).totals[0];
        int length = nearest_length(length_s[i]);
        errors[i] = fabs(total.value - reference_j[i]);
        reaches[i] = (total.high - total.low) / 2;
        score.error_percent[length] +=
            (100 * errors[i] / reference_j[i] - score.error_percent[length]) /
            ++score.counts[length];
        score.covered += reference_j[i] >= total.low - tape->reference_doubt_j &&
                         reference_j[i] <= total.high + tape->reference_doubt_j;
        sum_j += total.value;
        reference_sum_j += reference_j[i];
    }
    score.covered /= count;
    score.width = median(reaches, count) / median(errors, count);
    score.sum_ratio = sum_j / reference_sum_j;
    return score;
}
