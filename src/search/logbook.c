#include "search/logbook.h"

#include "figure/error.h"
#include "os/log_file.h"
#include "store/stored_text.h"

#include <errno.h>

void jm_logbook_free(JmLogbook *logbook) {
    g_clear_pointer(&logbook->file, fclose);
    json_decref(logbook->trials);
    json_decref(logbook->sittings);
    g_free(logbook->path);
    g_free(logbook);
}

/* A reading that is not the next one follows a damaged line. It is left out, and so run again. */
static void take_reading(JmLogbook *logbook, json_t *reading) {
    size_t trial = json_integer_value(json_object_get(reading, "trial"));
    size_t repeat = json_integer_value(json_object_get(reading, "repeat"));
    json_t *readings = json_array_get(logbook->trials, trial - 1);
    const json_t *levels = json_object_get(json_array_get(readings, 0), "levels");
    if (repeat == 0 && trial == json_array_size(logbook->trials) + 1)
        json_array_append_new(logbook->trials, json_pack("[O]", reading));
    else if (repeat == json_array_size(readings) &&
             json_equal(levels, json_object_get(reading, "levels")))
        json_array_append(readings, reading);
}

static void take_line(JmLogbook *logbook, const char *line, size_t length) {
    g_autoptr(json_t) entry = json_loadb(line, length, 0, NULL);
    if (json_object_get(entry, "restart")) {
        json_array_clear(logbook->trials);
        json_array_clear(logbook->sittings);
    } else if (json_is_string(json_object_get(entry, "sitting"))) {
        json_array_append(logbook->sittings, json_object_get(entry, "sitting"));
    } else {
        take_reading(logbook, entry);
    }
}

static gboolean read_lines(JmLogbook *logbook, GError **error) {
    g_autofree char *text =
        jm_stored_text_read(logbook->path, JM_STORED_COMPACT, &logbook->size, error);
    if (!text)
        return FALSE;
    gsize size = logbook->size;
    for (const char *line = text, *end; line < text + size; line = end + 1) {
        if (!(end = memchr(line, '\n', text + size - line))) {
            end = text + size;
            fputc('\n', logbook->file);
            logbook->size++;
        }
        take_line(logbook, line, end - line);
    }
    return TRUE;
}

JmLogbook *jm_logbook_open(const char *root, const json_t *identity, GError **error) {
    g_autofree char *text = json_dumps(identity, JSON_SORT_KEYS);
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *name = g_strdup_printf("search-%.16s.jsonl", sum);
    g_autoptr(JmLogbook) logbook = g_new(JmLogbook, 1);
    *logbook = (JmLogbook){json_array(), json_array(), g_build_filename(root, name, NULL)};
    if (g_file_test(logbook->path, G_FILE_TEST_EXISTS) &&
        !jm_stored_text_check(logbook->path, error))
        return NULL;
    gboolean is_held;
    logbook->file = jm_os_log_file_open(logbook->path, &is_held, error);
    if (is_held)
        g_prefix_error(error, "this search is running already: ");
    return logbook->file && read_lines(logbook, error) ? g_steal_pointer(&logbook) : NULL;
}

/* Takes the entry as it was written, so that a resumed search sees the very same numbers. */
static gboolean add(JmLogbook *logbook, const json_t *entry, GError **error) {
    g_autofree char *line = jm_json_line(entry);
    logbook->size += strlen(line) + 1;
    gboolean has_room = logbook->size <= JM_STORED_MOST_BYTES;
    take_line(logbook, line, strlen(line));
    if (has_room && fprintf(logbook->file, "%s\n", line) > 0 && fflush(logbook->file) == 0)
        return TRUE;
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "cannot write %s: %s", logbook->path,
                has_room ? g_strerror(errno) : "it would be " JM_STORED_TOO_LARGE);
    return FALSE;
}

gboolean jm_logbook_restart(JmLogbook *logbook, GError **error) {
    g_autoptr(json_t) entry = json_pack("{sb}", "restart", TRUE);
    return add(logbook, entry, error);
}

gboolean jm_logbook_add_sitting(JmLogbook *logbook, const char *run_id, GError **error) {
    g_autoptr(json_t) entry = json_pack("{ss}", "sitting", run_id);
    return add(logbook, entry, error);
}

gboolean jm_logbook_add_reading(JmLogbook *logbook, const json_t *reading, GError **error) {
    return add(logbook, reading, error);
}

const json_t *jm_logbook_reading(const JmLogbook *logbook, int trial, int repeat) {
    return json_array_get(json_array_get(logbook->trials, trial - 1), repeat);
}
