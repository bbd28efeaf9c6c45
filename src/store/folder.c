/* One run's folder: saving its result, and reading that or its trace. */
#include "store/store.h"

#include "figure/error.h"
#include "figure/note.h"
#include "run/stated.h"
#include "store/job_folder.h"
#include "store/owner.h"
#include "store/result_file.h"
#include "trace/redact.h"
#include "trace/trace.h"

#include <glib/gstdio.h>

gboolean jm_store_save(const char *folder, json_t *run, GError **error) {
    return jm_store_save_abridged(folder, run, NULL, error);
}

gboolean jm_store_save_abridged(const char *folder, json_t *run, const JmOmitted *omitted,
                                GError **error) {
    jm_redact_json(run);
    g_autofree char *path = g_build_filename(folder, JM_RESULT_FILE, NULL);
    return jm_result_file_write(path, run, omitted, error);
}

static void take(void *builder, const JmRecord *record) {
    jm_run_builder_add(builder, record);
}

static JmRunBuilder *read_trace(const char *path, GError **error) {
    g_autoptr(JmRunBuilder) builder = jm_run_builder_new();
    return jm_trace_read(path, (JmSink){take, builder}, error) ? g_steal_pointer(&builder) : NULL;
}

static gint64 file_size(const char *path) {
    GStatBuf status;
    return g_stat(path, &status) == 0 ? status.st_size : -1;
}

/* A run with no trace can be counted another way only if it was stated, part by part. */
static json_t *recount(const char *folder, const JmAccounting *accounting, GError **error) {
    g_autofree char *path = g_build_filename(folder, JM_RESULT_FILE, NULL);
    g_autoptr(json_t) run = jm_result_file_read(path, (JmSavings){0}, &(gboolean){FALSE}, NULL);
    if (!jm_run_is_stated(run)) {
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED,
                    "%s has no " JM_TRACE_FILE ", so its figures cannot be computed again", folder);
        return NULL;
    }
    jm_stated_recount(run, accounting);
    return g_steal_pointer(&run);
}

static json_t *compute(const char *folder, const JmAccounting *accounting, gboolean abridged,
                       GError **error) {
    g_autofree char *path = g_build_filename(folder, JM_TRACE_FILE, NULL);
    gint64 size = file_size(path);
    if (accounting && size < 0)
        return recount(folder, accounting, error);
    g_autoptr(JmRunBuilder) builder = read_trace(path, error);
    if (builder && !jm_run_builder_has_stopped(builder) &&
        !jm_owner_is_alive(jm_run_builder_fact(builder, "owner"), path)) {
        if (file_size(path) != size) { /* the meter ended while its trace was being read */
            jm_run_builder_free(builder);
            builder = read_trace(path, error);
        }
        if (builder)
            jm_run_builder_abandon(builder);
    }
    if (!builder)
        return NULL;
    return abridged ? jm_run_builder_abridged(builder, accounting, NULL)
                    : jm_run_builder_result(builder, accounting);
}

static gboolean is_final(const json_t *run) {
    return !g_str_equal(jm_json_get_text(run, "status", ""), "running");
}

static json_t *compute_in_place_of(const char *folder, const GError *damage, GError **error) {
    json_t *run = compute(folder, NULL, FALSE, error);
    if (!run) {
        g_prefix_error(error, "%s; and ", damage->message);
        return NULL;
    }
    jm_note_add(run, "result-damaged",
                "The run's " JM_RESULT_FILE
                " is damaged, so the figures were computed from its trace.");
    return run;
}

static json_t *load(const char *folder, const JmAccounting *accounting, JmSavings savings,
                    GError **error) {
    g_autofree char *path = g_build_filename(folder, JM_RESULT_FILE, NULL);
    if (accounting || !g_file_test(path, G_FILE_TEST_EXISTS))
        return compute(folder, accounting, savings.abridged, error);
    gboolean newer;
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) run = jm_result_file_read(path, savings, &newer, &cause);
    if (run)
        return is_final(run) ? g_steal_pointer(&run)
                             : compute(folder, NULL, savings.abridged, error);
    if (!newer)
        return compute_in_place_of(folder, cause, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

/* A trace that states no id goes by its folder's name. */
static json_t *with_id(json_t *run, const char *folder) {
    if (run && !json_is_string(json_object_get(run, "id"))) {
        g_autofree char *name = g_path_get_basename(folder);
        json_object_set_new(run, "id", jm_json_text(name));
    }
    return run;
}

json_t *jm_store_load(const char *folder, const JmAccounting *accounting, GError **error) {
    if (jm_folder_is_run(folder))
        return jm_store_load_pruned(folder, accounting, NULL, error);
    return jm_folder_is_closed(folder, error) ? NULL
                                              : jm_job_folder_load(folder, accounting, error);
}

json_t *jm_store_load_abridged(const char *folder, const JmAccounting *accounting, GError **error) {
    if (!jm_folder_is_run(folder))
        return jm_store_load(folder, accounting, error);
    return with_id(load(folder, accounting, (JmSavings){.abridged = TRUE}, error), folder);
}

json_t *jm_store_load_pruned(const char *folder, const JmAccounting *accounting,
                             const json_t *unwanted, GError **error) {
    return with_id(load(folder, accounting, (JmSavings){unwanted}, error), folder);
}

gboolean jm_store_has_trace(const char *folder) {
    g_autofree char *path = g_build_filename(folder, JM_TRACE_FILE, NULL);
    return file_size(path) >= 0 || !jm_folder_is_run(folder);
}

json_t *jm_store_load_head(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, JM_RESULT_FILE, NULL);
    g_autoptr(json_t) head = jm_result_file_read_head(path);
    if (head && is_final(head))
        return with_id(g_steal_pointer(&head), folder);
    g_autoptr(json_t) run = jm_store_load(folder, NULL, error);
    return run ? jm_result_head(run) : NULL;
}
