#include "import/log_trace.h"

#include "import/series.h"
#include "run/run.h"
#include "sampler/pace.h"
#include "trace/redact.h"
#include "trace/trace.h"

#include <math.h>

/* Readings this many steps from a mark are kept, however slow the meter. */
enum { NEAR_STEPS = 4, RECORDS_A_FLUSH = 1024 };
/* One round of readings, a device after the other, takes less than this. */
#define ROUND_NS JM_NS_PER_S

typedef struct {
    JmLogSeries series;
    int64_t failed, repeated;
    gboolean failed_last;
    guint mark; /* the first that it has not left behind */
} Sensor;

struct JmLogTrace {
    JmRunBuilder *builder;
    JmTraceWriter *writer;
    GError *failure;
    int64_t records;
    int64_t first_ns, start_ns;
    int64_t stop_ns; /* JM_NEVER if the run ends with the log */
    int64_t marked_from_ns, marked_to_ns;
    GArray *marks; /* JmRecord in time order, with START, and with STOP if it is known */
    guint written; /* of those */
    GArray *sensors;
};

static void echo(void *builder, const JmRecord *record) {
    jm_run_builder_add(builder, record);
}

static void put(void *context, const JmRecord *record) {
    JmLogTrace *trace = context;
    jm_trace_writer_add(trace->writer, record);
    if (++trace->records % RECORDS_A_FLUSH == 0)
        jm_trace_writer_flush(trace->writer, trace->failure ? NULL : &trace->failure);
}

static JmRecord *mark_at(const JmLogTrace *trace, guint index) {
    return &g_array_index(trace->marks, JmRecord, index);
}

static void add_stop(JmLogTrace *trace, int64_t time_ns) {
    JmRecord stop = {JM_RECORD_STOP, .time_ns = time_ns, .name = "complete"};
    g_array_append_val(trace->marks, stop);
}

static void lay_out_marks(JmLogTrace *trace, const JmLogMarks *marks, int64_t shift_ns) {
    guint count = marks->records->len;
    g_array_append_vals(trace->marks, marks->records->data, count);
    for (guint i = 0; i < count; i++)
        mark_at(trace, i)->time_ns += shift_ns;
    if (marks->run_id) {
        trace->start_ns = trace->marked_from_ns = marks->start_ns;
        trace->stop_ns = trace->marked_to_ns = marks->stop_ns;
        add_stop(trace, marks->stop_ns);
    } else if (count) {
        trace->marked_from_ns = mark_at(trace, 0)->time_ns - mark_at(trace, 0)->span_ns;
        trace->marked_to_ns = mark_at(trace, count - 1)->time_ns;
        trace->start_ns = MIN(trace->first_ns, trace->marked_from_ns);
    }
    JmRecord start = {JM_RECORD_START, .time_ns = trace->start_ns};
    g_array_prepend_val(trace->marks, start);
}

JmLogTrace *jm_log_trace_open(const char *path, int64_t first_ns, const JmLogMarks *marks,
                              int64_t shift_ns, GError **error) {
    g_autoptr(JmLogTrace) trace = g_new(JmLogTrace, 1);
    *trace = (JmLogTrace){jm_run_builder_new(),
                          .first_ns = first_ns,
                          .start_ns = first_ns,
                          .stop_ns = JM_NEVER,
                          .marked_from_ns = INT64_MIN,
                          .marked_to_ns = JM_NEVER,
                          .marks = g_array_new(FALSE, FALSE, sizeof(JmRecord)),
                          .sensors = g_array_new(FALSE, FALSE, sizeof(Sensor))};
    lay_out_marks(trace, marks, shift_ns);
    trace->writer = jm_trace_writer_new(trace->start_ns, (JmSink){echo, trace->builder});
    return jm_trace_writer_open(trace->writer, path, error) ? g_steal_pointer(&trace) : NULL;
}

void jm_log_trace_free(JmLogTrace *trace) {
    jm_trace_writer_free(trace->writer);
    jm_run_builder_free(trace->builder);
    g_clear_error(&trace->failure);
    g_array_unref(trace->marks);
    g_array_unref(trace->sensors);
    g_free(trace);
}

void jm_log_trace_add_sensor(JmLogTrace *trace, const JmSensorInfo *info, gboolean is_counter) {
    Sensor sensor = {{{put, trace},
                      (int)trace->sensors->len,
                      is_counter,
                      llround((info->gauge_window_s + info->gauge_lag_s) * JM_NS_PER_S)}};
    g_array_append_val(trace->sensors, sensor);
    g_autoptr(json_t) object = jm_sensor_info_to_json(info);
    g_autofree char *text = jm_json_line(object);
    put(trace, &(JmRecord){JM_RECORD_SENSOR, sensor.series.sensor, .text = text});
}

void jm_log_trace_add_fact(JmLogTrace *trace, const char *key, json_t *value) {
    jm_redact_json(value);
    g_autofree char *text = jm_json_line(value);
    put(trace, &(JmRecord){JM_RECORD_FACT, .name = key, .text = text});
    json_decref(value);
}

static void put_note(JmLogTrace *trace, int sensor, const char *code, int64_t count,
                     const char *text) {
    if (count)
        put(trace, &(JmRecord){JM_RECORD_NOTE, sensor, trace->start_ns, .count = count,
                               .name = code, .text = text});
}

void jm_log_trace_add_note(JmLogTrace *trace, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    put_note(trace, JM_NO_SENSOR, code, 1, text);
}

static void write_marks(JmLogTrace *trace, int64_t until_ns) {
    while (trace->written < trace->marks->len &&
           mark_at(trace, trace->written)->time_ns <= until_ns)
        put(trace, mark_at(trace, trace->written++));
}

static gboolean is_near_mark(const JmLogTrace *trace, Sensor *sensor, int64_t time_ns) {
    int64_t reach_ns = JM_NEAR_NS + sensor->series.delay_ns + NEAR_STEPS * sensor->series.step_ns;
    while (sensor->mark < trace->marks->len &&
           mark_at(trace, sensor->mark)->time_ns < time_ns - reach_ns)
        sensor->mark++;
    return sensor->mark < trace->marks->len &&
           mark_at(trace, sensor->mark)->time_ns <= time_ns + reach_ns;
}

void jm_log_trace_add_reading(JmLogTrace *trace, int index, int64_t time_ns, double value) {
    Sensor *sensor = &g_array_index(trace->sensors, Sensor, index);
    JmLogSeries *series = &sensor->series;
    gboolean is_near = is_near_mark(trace, sensor, time_ns);
    if (series->count && series->latest_ns >= trace->stop_ns && !is_near)
        return;
    if ((sensor->failed_last = isnan(value))) {
        sensor->failed += time_ns >= trace->start_ns;
        return;
    }
    if (series->count && time_ns <= series->latest_ns) {
        sensor->repeated++;
        return;
    }
    write_marks(trace, time_ns);
    if (!series->count && !series->is_counter && !sensor->failed && time_ns > trace->first_ns &&
        time_ns < trace->first_ns + ROUND_NS)
        jm_log_series_add(series, trace->first_ns, value, TRUE);
    jm_log_series_add(series, time_ns, value, is_near);
}

gboolean jm_log_trace_meets_marks(const JmLogTrace *trace, int64_t from_ns, int64_t to_ns) {
    return from_ns < trace->marked_to_ns && to_ns > trace->marked_from_ns;
}

int64_t jm_log_trace_start(const JmLogTrace *trace) {
    return trace->start_ns;
}

/* The devices of the first and last round have slightly different times, and a log may be cut
 * within a round. Each reading stands for its round. */
static void close_sensor(JmLogTrace *trace, Sensor *sensor, int64_t last_ns) {
    JmLogSeries *series = &sensor->series;
    int64_t early_ns = last_ns - series->latest_ns;
    if (series->count && !series->is_counter && !sensor->failed_last && early_ns > 0 &&
        early_ns <= series->step_ns * 3 / 2)
        jm_log_series_add(series, last_ns, series->latest, TRUE);
    jm_log_series_flush(series);
    put_note(trace, series->sensor, "readings-missing", sensor->failed,
             "The log has rows with no reading. They are not zero: a short hole is bridged, and a "
             "long one is left out.");
    put_note(trace, series->sensor, "times-repeated", sensor->repeated,
             "Rows were passed over because their time was no later than that of the row before.");
}

json_t *jm_log_trace_close(JmLogTrace *trace, int64_t last_ns, double idle_w, GError **error) {
    for (guint i = 0; i < trace->sensors->len; i++)
        close_sensor(trace, &g_array_index(trace->sensors, Sensor, i), last_ns);
    if (trace->stop_ns == JM_NEVER)
        add_stop(trace, MAX(last_ns, mark_at(trace, trace->marks->len - 1)->time_ns));
    write_marks(trace, JM_NEVER);
    if (!isnan(idle_w))
        put(trace, &(JmRecord){JM_RECORD_IDLE, 0, trace->start_ns, .count = 1, .value = idle_w,
                               .name = "bare"});
    if (trace->failure)
        g_propagate_error(error, g_steal_pointer(&trace->failure));
    else if (jm_trace_writer_flush(trace->writer, error))
        return jm_run_builder_result(trace->builder, NULL);
    return NULL;
}
