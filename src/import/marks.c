#include "import/marks.h"

#include "figure/error.h"
#include "intake/pairer.h"
#include "store/store.h"
#include "trace/redact.h"
#include "trace/trace.h"

#include <math.h>

enum { NAME, BEGIN, END, UNITS, UNIT, COLUMNS };
static const char *const NAMES[COLUMNS] = {"name|region", "begin|start|from|start time|begin time",
                                           "end|stop|to|end time|stop time", "units", "unit"};

static const char *keep_text(GStringChunk *texts, const char *text) {
    g_autofree char *safe = text ? jm_redact_name(text) : NULL;
    return g_string_chunk_insert_const(texts, safe ? safe : text ? text : "");
}

static void keep(GArray *records, GStringChunk *texts, JmRecord record) {
    record.name = keep_text(texts, record.name);
    record.text = keep_text(texts, record.text);
    g_array_append_val(records, record);
}

static int by_time(const void *first, const void *second) {
    const JmRecord *a = first, *b = second;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void take(void *context, const JmRecord *record) {
    JmLogMarks *marks = context;
    if (record->type == JM_RECORD_START)
        marks->start_ns = record->time_ns;
    else if (record->type == JM_RECORD_STOP)
        marks->stop_ns = record->time_ns;
    /* A note that names a region is about its marks. */
    else if ((record->type >= JM_RECORD_BEGIN && record->type <= JM_RECORD_METRIC) ||
             (record->type == JM_RECORD_NOTE && strchr(record->name, ':')))
        keep(marks->records, marks->texts, *record);
}

static gboolean read_run(JmLogMarks *marks, const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, JM_TRACE_FILE, NULL);
    g_autoptr(json_t) head = jm_store_load_head(folder, error);
    if (!head || !jm_trace_read(path, (JmSink){take, marks}, error))
        return FALSE;
    g_autoptr(GDateTime) start =
        g_date_time_new_from_iso8601(jm_json_get_text(head, "started_at", ""), NULL);
    if (!start || g_date_time_get_year(start) / 100 != 20 || marks->stop_ns <= marks->start_ns) {
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "%s does not say when it started and ended",
                    folder);
        return FALSE;
    }
    int64_t shift_ns = g_date_time_to_unix(start) * JM_NS_PER_S +
                       g_date_time_get_microsecond(start) * INT64_C(1000) - marks->start_ns;
    for (guint i = 0; i < marks->records->len; i++)
        g_array_index(marks->records, JmRecord, i).time_ns += shift_ns;
    marks->start_ns += shift_ns;
    marks->stop_ns += shift_ns;
    marks->run_id = g_strdup(jm_json_get_text(head, "id", ""));
    marks->is_dated = TRUE;
    return TRUE;
}

static gboolean read_span(JmLogMarks *marks, JmSheet *sheet, const int *columns, JmStamps *stamps,
                          GArray *edges, GError **error) {
    JmRecord begin = {JM_RECORD_BEGIN, .name = jm_sheet_text(sheet, columns[NAME]),
                      .text = jm_sheet_text(sheet, columns[UNIT])};
    JmRecord end = {JM_RECORD_END, .name = begin.name};
    if (!jm_stamps_read(&stamps[0], sheet, &begin.time_ns, error) ||
        !jm_stamps_read(&stamps[1], sheet, &end.time_ns, error) ||
        !jm_sheet_number(sheet, columns[UNITS], NULL, &end.value, error))
        return FALSE;
    if (!*begin.name || end.value < 0)
        return jm_sheet_fail(sheet, error, "a span needs a name, and its units cannot be negative");
    if (end.time_ns < begin.time_ns || stamps[0].is_dated != stamps[1].is_dated)
        return jm_sheet_fail(sheet, error, "the span does not end after it begins");
    if (edges->len / 2 == JM_LOG_MOST_SPANS)
        return jm_sheet_fail(sheet, error, "a file may hold a million spans at most");
    end.value = isnan(end.value) ? 0 : end.value;
    keep(edges, marks->texts, begin);
    keep(edges, marks->texts, end);
    marks->is_dated = stamps[0].is_dated;
    return TRUE;
}

/* As the marks of a live run are: spans of one name are joined, and dense ones binned. */
static void pair(JmLogMarks *marks, GArray *edges) {
    g_array_sort(edges, by_time);
    JmSink sink = {take, marks};
    JmMarkNotes *notes = jm_mark_notes_new(sink);
    JmPairer *pairer = jm_pairer_new(sink, notes);
    const JmRecord *first = (JmRecord *)edges->data, *last = first + edges->len - 1;
    for (const JmRecord *edge = first; edge <= last; edge++) {
        if (*edge->text)
            jm_pairer_unit(pairer, edge->time_ns, edge->name, edge->text);
        if (edge->type == JM_RECORD_BEGIN)
            jm_pairer_begin(pairer, edge->time_ns, edge->name);
        else
            jm_pairer_end(pairer, edge->time_ns, edge->name, edge->value);
    }
    jm_pairer_flush(pairer);
    jm_mark_notes_flush(notes, last->time_ns);
    jm_pairer_free(pairer);
    jm_mark_notes_free(notes);
}

static gboolean read_table(JmLogMarks *marks, const JmImportOptions *options, GError **error) {
    JmLines *lines = jm_lines_open(options->marks, error);
    g_autoptr(JmSheet) sheet = lines ? jm_sheet_new(lines, error) : NULL;
    if (!sheet)
        return FALSE;
    g_autofree char *begin = jm_measure_name(NAMES[BEGIN], JM_MEASURE_TIME);
    g_autofree char *end = jm_measure_name(NAMES[END], JM_MEASURE_TIME);
    const char *names[COLUMNS] = {NAMES[NAME], begin, end, NAMES[UNITS], NAMES[UNIT]};
    if (!jm_sheet_find_header(sheet, (const char *[]){names[NAME], begin, end, NULL}))
        return jm_lines_fail(lines, 0, error, "marks need the columns 'name', 'begin' and 'end'");
    int columns[COLUMNS];
    JmStamps stamps[2];
    for (int i = 0; i < COLUMNS; i++)
        if (!jm_sheet_column(sheet, names[i], &columns[i], error) ||
            ((i == BEGIN || i == END) &&
             !jm_stamps_init(&stamps[i - BEGIN], sheet, columns[i], options->dates, error)))
            return FALSE;
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(JmRecord));
    while (jm_sheet_next(sheet, error))
        if (!read_span(marks, sheet, columns, stamps, edges, error))
            return FALSE;
    if (*error || !jm_sheet_is_whole(sheet, error))
        return FALSE;
    pair(marks, edges);
    return TRUE;
}

JmLogMarks *jm_log_marks_load(const JmImportOptions *options, GError **error) {
    g_autoptr(JmLogMarks) marks = g_new0(JmLogMarks, 1);
    marks->records = g_array_new(FALSE, FALSE, sizeof(JmRecord));
    marks->texts = g_string_chunk_new(1024);
    if ((options->during && !read_run(marks, options->during, error)) ||
        (options->marks && !read_table(marks, options, error)))
        return NULL;
    g_array_sort(marks->records, by_time);
    return g_steal_pointer(&marks);
}

void jm_log_marks_free(JmLogMarks *marks) {
    g_array_unref(marks->records);
    g_string_chunk_free(marks->texts);
    g_free(marks->run_id);
    g_free(marks);
}
