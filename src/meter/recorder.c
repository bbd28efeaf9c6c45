#include "meter/recorder.h"

#include "store/store.h"
#include "trace/redact.h"
#include "trace/trace.h"

#include <glib/gstdio.h>

struct JmRecorder {
    JmRunBuilder *builder;
    JmTraceWriter *writer;
    int64_t origin_ns;
    char *folder;
    gboolean abridges;
    void (*warn)(const char *message);
};

static void build(void *builder, const JmRecord *record) {
    jm_run_builder_add(builder, record);
}

static JmRecorder *new_recorder(int64_t origin_ns) {
    JmRecorder *recorder = g_new0(JmRecorder, 1);
    recorder->origin_ns = origin_ns;
    recorder->builder = jm_run_builder_new();
    recorder->writer = jm_trace_writer_new(origin_ns, (JmSink){build, recorder->builder});
    return recorder;
}

JmRecorder *jm_recorder_new(void (*warn)(const char *message)) {
    /* A round origin keeps the times that samplers rounded short. */
    JmRecorder *recorder = new_recorder(jm_os_now_ns() / JM_NS_PER_MS * JM_NS_PER_MS);
    recorder->warn = warn;
    return recorder;
}

void jm_recorder_free(JmRecorder *recorder) {
    jm_trace_writer_free(recorder->writer);
    jm_run_builder_free(recorder->builder);
    g_free(recorder->folder);
    g_free(recorder);
}

void jm_recorder_add(JmRecorder *recorder, const JmRecord *record) {
    jm_trace_writer_add(recorder->writer, record);
}

void jm_recorder_add_json(JmRecorder *recorder, JmRecord record, const json_t *text) {
    g_autoptr(json_t) safe = json_deep_copy(text);
    jm_redact_json(safe);
    g_autofree char *line = jm_json_line(safe);
    record.text = line;
    jm_recorder_add(recorder, &record);
}

void jm_recorder_add_fact(JmRecorder *recorder, const char *key, json_t *value) {
    if (value)
        jm_recorder_add_json(recorder, (JmRecord){JM_RECORD_FACT, .name = key}, value);
    json_decref(value);
}

void jm_recorder_add_note(JmRecorder *recorder, int sensor, const char *code, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1), *safe = jm_redact_name(valid);
    jm_recorder_add(recorder, &(JmRecord){JM_RECORD_NOTE, sensor, jm_os_now_ns(), .name = code,
                                          .text = safe ? safe : valid});
}

static void report_unstored(JmRecorder *recorder, const char *what, const GError *cause) {
    g_autofree char *text = g_strdup_printf("%s (%s). JOULEMARK_DIR names another place for runs.",
                                            what, cause->message);
    jm_recorder_add_note(recorder, JM_NO_SENSOR, "not-stored", text);
    if (recorder->warn)
        recorder->warn(text);
}

static gboolean open_trace(JmRecorder *recorder, GError **error) {
    g_autofree char *path = g_build_filename(recorder->folder, JM_TRACE_FILE, NULL);
    return jm_trace_writer_open(recorder->writer, path, error);
}

void jm_recorder_open(JmRecorder *recorder) {
    g_autoptr(GError) error = NULL;
    g_autofree char *root = jm_store_root();
    recorder->folder = jm_store_create(root, &error);
    if (recorder->folder && open_trace(recorder, &error)) {
        g_autofree char *id = g_path_get_basename(recorder->folder);
        jm_recorder_add_fact(recorder, "id", jm_json_text(id));
    } else {
        if (recorder->folder)
            g_rmdir(recorder->folder);
        g_clear_pointer(&recorder->folder, g_free);
        report_unstored(recorder, "This run is measured but not stored", error);
    }
}

const char *jm_recorder_folder(const JmRecorder *recorder) {
    return recorder->folder;
}

void jm_recorder_flush(JmRecorder *recorder) {
    g_autoptr(GError) error = NULL;
    if (!jm_trace_writer_flush(recorder->writer, &error))
        report_unstored(recorder, "Measuring goes on, but the stored trace ends early", error);
}

json_t *jm_recorder_result(JmRecorder *recorder) {
    return jm_run_builder_result(recorder->builder, NULL);
}

json_t *jm_recorder_totals(JmRecorder *recorder) {
    return jm_run_builder_totals(recorder->builder);
}

json_t *jm_recorder_region(JmRecorder *recorder, const char *name, const JmWindow *window) {
    g_autofree char *redacted = jm_redact_name(name);
    name = redacted ? redacted : name;
    if (!window)
        return jm_run_builder_region(recorder->builder, name, NULL);
    JmWindow stored = *window;
    stored.from_ns = MAX(window->from_ns, 0) - recorder->origin_ns;
    stored.to_ns = MAX(window->to_ns, 0) - recorder->origin_ns;
    return jm_run_builder_region(recorder->builder, name, &stored);
}

json_t *jm_recorder_costs(JmRecorder *recorder, gboolean timed) {
    return jm_run_builder_costs(recorder->builder, timed);
}

void jm_recorder_abridge(JmRecorder *recorder) {
    recorder->abridges = TRUE;
}

static json_t *result_to_save(JmRecorder *recorder, JmOmitted **omitted) {
    return recorder->abridges ? jm_run_builder_abridged(recorder->builder, NULL, omitted)
                              : jm_recorder_result(recorder);
}

json_t *jm_recorder_save(JmRecorder *recorder) {
    jm_recorder_flush(recorder);
    g_autoptr(JmOmitted) omitted = NULL;
    json_t *run = result_to_save(recorder, &omitted);
    g_autoptr(GError) error = NULL;
    if (!recorder->folder || jm_store_save_abridged(recorder->folder, run, omitted, &error))
        return run;
    json_decref(run);
    report_unstored(recorder, "The result is not stored", error);
    return result_to_save(recorder, NULL);
}

typedef struct {
    JmRunBuilder *builder;
    int64_t start_ns;
    gboolean stopped;
} Replay;

static void replay_record(void *context, const JmRecord *record) {
    Replay *replay = context;
    if (record->type == JM_RECORD_START)
        replay->start_ns = record->time_ns;
    replay->stopped |= record->type == JM_RECORD_STOP;
    jm_run_builder_add(replay->builder, record);
}

json_t *jm_recorder_rescue(const char *folder, JmRecord stop, const char *reason, GError **error) {
    JmRecorder *recorder = new_recorder(0);
    recorder->folder = g_strdup(folder);
    Replay replay = {recorder->builder};
    g_autofree char *path = g_build_filename(folder, JM_TRACE_FILE, NULL);
    json_t *run = NULL;
    if (jm_trace_read(path, (JmSink){replay_record, &replay}, error)) {
        open_trace(recorder, NULL); /* if this fails, so does the saving, which says so */
        stop.time_ns += replay.start_ns;
        jm_recorder_add(recorder, &(JmRecord){JM_RECORD_NOTE, JM_NO_SENSOR, stop.time_ns,
                                              .name = "meter-died", .text = reason});
        if (!replay.stopped)
            jm_recorder_add(recorder, &stop);
        run = jm_recorder_save(recorder);
    }
    jm_recorder_free(recorder);
    return run;
}
