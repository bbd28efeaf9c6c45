#include "import/power_log.h"

#include "import/lineage.h"
#include "import/log_trace.h"
#include "sensor/nvml_facts.h"

#include <math.h>

/* A clock that is set back by less than this loses a few rows; by more, the rows are out of order.
 */
#define MOST_SETBACK_NS (2 * JM_NS_PER_S)
#define LONGEST_LOG_NS (JM_NS_PER_S * 86400 * 3650)
/* The estimator's own limits. */
static const double MOST_W = 1e9, MOST_J = 3e15;

typedef struct {
    JmImport *import;
    const JmLogLayout *layout;
    JmStamps stamps;
    JmLogMarks *marks;
    JmLogTrace *trace; /* from the first row on */
    const char *trace_path;
    JmLineage lineage;
    GPtrArray *devices; /* their cells; each has a sensor for each column */
    guint device;       /* of the latest row */
    GStrv wanted;       /* --gpu */
    int64_t rows, readings, first_ns, last_ns, cut_line;
    size_t whole_digits; /* in the last cell of the latest row */
    int last_column;
} Log;

static void clear_log(Log *log) {
    g_clear_pointer(&log->trace, jm_log_trace_free);
    g_clear_pointer(&log->marks, jm_log_marks_free);
    jm_lineage_clear(&log->lineage);
    g_ptr_array_unref(log->devices);
    g_strfreev(log->wanted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Log, clear_log)

JmLogColumn jm_log_column_of_gpu(JmMeasure measure, const char *name, double window_s) {
    return (JmLogColumn){measure,      name,     JM_BOUNDARY_GPU_BOARD,
                         JM_NVML_BIAS, window_s, window_s > 0 ? JM_NVML_POLLED_LAG_S : 0};
}

static void add_sensor(Log *log, const JmLogColumn *column, const char *device) {
    const JmSheet *sheet = log->import->sheet;
    const char *id = jm_sheet_text(sheet, log->layout->device_id);
    const char *name = jm_sheet_text(sheet, log->layout->device_name);
    const char *heading = jm_sheet_headings(sheet)[column->measure.column];
    gboolean is_counter = column->measure.dimension == JM_MEASURE_ENERGY;
    double window_s = log->import->options->window_s;
    g_auto(JmSensorInfo) info = {
        .id = *id ? g_strdup(id) : g_strchomp(g_strjoin(" ", column->name, device, NULL)),
        .name = g_strdup(*name ? name : column->name),
        .method = g_strdup_printf("%s '%s'", is_counter ? "logged counter" : "integrated", heading),
        .boundary = column->boundary,
        .role = column->boundary >= JM_BOUNDARY_MODULE ? JM_ROLE_WHOLE : JM_ROLE_PART,
        .bias = column->bias,
        .gauge_window_s = is_counter        ? 0
                          : isnan(window_s) ? column->window_s
                                            : window_s,
        .gauge_lag_s = isnan(window_s) ? column->lag_s : 0,
        .facts = json_pack("{ss}", "column", heading)};
    guint64 index;
    if (g_ascii_string_to_unsigned(device, 10, 0, G_MAXINT, &index, NULL))
        json_object_set_new(info.facts, "index", json_integer((json_int_t)index));
    if (info.role == JM_ROLE_WHOLE && *device)
        json_object_set_new(info.facts, "adds", json_true());
    jm_log_trace_add_sensor(log->trace, &info, is_counter);
}

/* Sets log->device to the row's. They mostly come in turn. */
static gboolean find_device(Log *log, const char *device, GError **error) {
    for (guint tried = 0; tried < log->devices->len; tried++) {
        log->device = log->device + 1 < log->devices->len ? log->device + 1 : 0;
        if (g_str_equal(log->devices->pdata[log->device], device))
            return TRUE;
    }
    if ((log->devices->len + 1) * log->layout->count > JM_MAX_SENSORS)
        return jm_sheet_fail(log->import->sheet, error, "a log may have %d sensors at most",
                             JM_MAX_SENSORS);
    log->device = log->devices->len;
    g_ptr_array_add(log->devices, g_strdup(device));
    for (int i = 0; i < log->layout->count; i++)
        add_sensor(log, &log->layout->columns[i], device);
    return TRUE;
}

static gboolean begin(Log *log, int64_t time_ns, double witness, GError **error) {
    const JmImportOptions *options = log->import->options;
    gboolean is_dated = log->stamps.is_dated;
    log->first_ns = log->last_ns = time_ns;
    if (log->marks->is_dated && !is_dated)
        return jm_import_fail(
            log->import, error,
            "its times have no date, so they cannot be matched with dated marks or a run");
    /* By the clock as it was written, so that another TZ makes no other log of it. */
    g_autofree char *start = g_strdup_printf(
        "log %" G_GINT64_FORMAT " %.2f %s %s", (time_ns + log->stamps.offset_ns) / JM_NS_PER_MS,
        witness, log->marks->run_id ? log->marks->run_id : "", options->gpu ? options->gpu : "");
    jm_lineage_init(&log->lineage, log->import, start);
    log->trace_path = jm_shelf_new_trace(log->import->shelf, error);
    int64_t shift_ns = is_dated && !log->marks->is_dated ? time_ns : 0;
    log->trace = log->trace_path
                     ? jm_log_trace_open(log->trace_path, time_ns, log->marks, shift_ns, error)
                     : NULL;
    return log->trace != NULL;
}

static gboolean check_time(Log *log, int64_t time_ns, GError **error) {
    JmSheet *sheet = log->import->sheet;
    if (time_ns < log->last_ns - MOST_SETBACK_NS || time_ns < log->first_ns)
        return jm_sheet_fail(sheet, error,
                             "the time goes back. Sort the rows oldest first; if the "
                             "clocks were changed, set TZ to the zone in which the log was taken");
    if (time_ns - log->first_ns > LONGEST_LOG_NS)
        return jm_sheet_fail(sheet, error, "the time is over ten years after the first row's");
    /* A spreadsheet counts days from 1900. */
    double first = (double)log->first_ns / JM_NS_PER_S;
    if (log->rows == 1 && log->stamps.is_bare && first > 36526 && first < 73050 &&
        time_ns - log->first_ns < 50 * JM_NS_PER_MS)
        return jm_sheet_fail(sheet, error,
                             "the times may be a spreadsheet's days; format them as "
                             "dates, or head the column 'time (s)' if they are seconds");
    return TRUE;
}

static gboolean read_values(Log *log, double *values, double *witness, GError **error) {
    JmSheet *sheet = log->import->sheet;
    const JmLogLayout *layout = log->layout;
    for (int i = 0; i < layout->count; i++) {
        const JmMeasure *measure = &layout->columns[i].measure;
        if (!jm_measure_read(sheet, measure, &values[i], error))
            return FALSE;
        if (values[i] < 0 || values[i] > (measure->dimension == JM_MEASURE_POWER ? MOST_W : MOST_J))
            return jm_sheet_fail(sheet, error, "'%s' is no possible reading",
                                 jm_sheet_text(sheet, measure->column));
    }
    *witness = values[0];
    if (layout->witness.column >= 0 && layout->witness.column != layout->columns[0].measure.column)
        jm_measure_read(sheet, &layout->witness, witness, NULL);
    return TRUE;
}

/* A last row with no line end is whole unless it is unreadable or its last number has shrunk: "12"
 * after "126.9". Lost decimals do no harm. */
static gboolean is_cut(Log *log, gboolean is_readable) {
    const char *text = jm_sheet_text(log->import->sheet, log->last_column);
    size_t digits = 0, before = log->whole_digits;
    while (g_ascii_isdigit(text[digits]))
        digits++;
    log->whole_digits = digits;
    return jm_sheet_row_is_unended(log->import->sheet) && log->rows &&
           (!is_readable || (!text[digits] && digits < before));
}

static gboolean hand_over(Log *log, int64_t time_ns, const double *values, GError **error) {
    const JmLogLayout *layout = log->layout;
    const JmSheet *sheet = log->import->sheet;
    const char *device = jm_sheet_text(sheet, layout->device);
    char turn[16];
    if (layout->turns > 1 && g_snprintf(turn, sizeof turn, "%d", (int)(log->rows % layout->turns)))
        device = turn;
    if (log->wanted && !g_strv_contains((const char **)log->wanted, device) &&
        !g_strv_contains((const char **)log->wanted, jm_sheet_text(sheet, layout->device_id)))
        return TRUE;
    if (!find_device(log, device, error))
        return FALSE;
    for (int i = 0; i < layout->count; i++) {
        jm_log_trace_add_reading(log->trace, (int)log->device * layout->count + i, time_ns,
                                 values[i]);
        log->readings += !isnan(values[i]);
    }
    return TRUE;
}

static gboolean read_row(Log *log, GError **error) {
    JmSheet *sheet = log->import->sheet;
    int64_t time_ns = 0;
    double values[JM_LOG_MOST_COLUMNS] = {0}, witness = NAN;
    gboolean is_readable = jm_stamps_read(&log->stamps, sheet, &time_ns, error) &&
                           read_values(log, values, &witness, error) &&
                           (!log->rows || check_time(log, time_ns, error));
    if (is_cut(log, is_readable)) {
        g_clear_error(error);
        log->cut_line = jm_sheet_line(sheet);
        return TRUE;
    }
    if (!is_readable || (!log->rows && !begin(log, time_ns, witness, error)) ||
        !hand_over(log, time_ns, values, error))
        return FALSE;
    jm_lineage_add(&log->lineage, time_ns - log->first_ns, witness);
    log->last_ns = MAX(log->last_ns, time_ns);
    log->rows++;
    return TRUE;
}

static gboolean check_whole(const Log *log, GError **error) {
    const JmImport *import = log->import;
    if (log->wanted && log->rows && log->devices->len < g_strv_length(log->wanted))
        return jm_import_fail(import, error, "it does not have all of --gpu %s",
                              import->options->gpu);
    if (log->readings < 2 || log->last_ns == log->first_ns)
        return jm_import_fail(import, error,
                              "it takes readings at two times or more to give an energy");
    if (!isnan(import->options->idle_w) && log->devices->len * log->layout->count > 1)
        return jm_import_fail(import, error, "--idle-watts is for one sensor, and it has several");
    return jm_log_trace_meets_marks(log->trace, log->first_ns, log->last_ns) ||
           jm_import_fail(import, error,
                          "none of the marked time lies within the log. If it was "
                          "taken in another zone, set TZ to that");
}

static void describe(Log *log, const json_t *earlier) {
    const JmImportOptions *options = log->import->options;
    JmLogTrace *trace = log->trace;
    jm_log_trace_add_fact(trace, "kind", json_string("import"));
    jm_log_trace_add_fact(trace, "name", jm_import_name(log->import, earlier, log->import->file));
    jm_log_trace_add_fact(trace, "import", json_incref(log->lineage.origin));
    if (options->machine)
        jm_log_trace_add_fact(trace, "host", jm_json_text(options->machine));
    if (log->marks->run_id)
        jm_log_trace_add_fact(trace, "parent", json_string(log->marks->run_id));
    if (log->stamps.is_dated) {
        g_autofree char *start = jm_stamp_text(jm_log_trace_start(trace));
        jm_log_trace_add_fact(trace, "started_at", json_string(start));
    }
    if (log->layout->note)
        jm_log_trace_add_note(trace, "assumed", "%s", log->layout->note);
    if (log->stamps.is_bare)
        jm_log_trace_add_note(trace, "bare-times",
                              "The times name no unit and were taken as "
                              "seconds. A heading such as 'time (ms)' says otherwise.");
    if (log->cut_line)
        jm_log_trace_add_note(trace, "cut-line", JM_IMPORT_CUT_LINE, log->cut_line);
}

gboolean jm_power_log_read(JmImport *import, const JmLogLayout *layout, GError **error) {
    if (layout->count > JM_LOG_MOST_COLUMNS)
        return jm_import_fail(import, error, "a log may have %d columns of power or energy at most",
                              JM_LOG_MOST_COLUMNS);
    const JmImportOptions *options = import->options;
    g_auto(Log) log = {import, layout, .devices = g_ptr_array_new_with_free_func(g_free),
                       .wanted = options->gpu ? g_strsplit(options->gpu, ",", -1) : NULL,
                       .last_column = -1};
    int last_column = (int)g_strv_length((GStrv)jm_sheet_headings(import->sheet)) - 1;
    for (int i = 0; i < layout->count; i++)
        log.last_column =
            layout->columns[i].measure.column == last_column ? last_column : log.last_column;
    if (!jm_stamps_init(&log.stamps, import->sheet, layout->time, options->dates, error) ||
        !(log.marks = jm_log_marks_load(options, error)))
        return FALSE;
    while (jm_sheet_next(import->sheet, error))
        if (!read_row(&log, error))
            return FALSE;
    if (*error || !check_whole(&log, error))
        return FALSE;
    log.cut_line = MAX(log.cut_line, jm_sheet_cut_line(import->sheet));
    json_t *earlier = jm_lineage_finish(&log.lineage, log.stamps.is_dated);
    describe(&log, earlier);
    g_autoptr(json_t) run = jm_log_trace_close(log.trace, log.last_ns, options->idle_w, error);
    if (run)
        jm_shelf_add(import->shelf, run, earlier, log.trace_path);
    return run != NULL;
}
