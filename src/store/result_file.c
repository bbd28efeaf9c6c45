#include "store/result_file.h"

#include "figure/error.h"
#include "figure/json_prune.h"
#include "run/result.h"
#include "store/stored_text.h"
#include "trace/redact.h"

#include <glib/gstdio.h>

static const char LAST_OF_HEAD[] = "\n  \"energy\": ";
static const char REGIONS[] = "\n  \"regions\": [\n";
static const char ENDING[] = "\n}\n";

static int append_bytes(const char *bytes, size_t size, void *text) {
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

static void append_value(GString *text, const json_t *value) {
    json_dump_callback(value, append_bytes, text, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
}

static void append_element(GString *text, const json_t *list, size_t index,
                           const JmOmitted *omitted) {
    const json_t *element = json_array_get(list, index);
    g_autoptr(json_t) made =
        omitted && json_is_null(element) ? jm_omitted_region(omitted, index) : NULL;
    jm_redact_json(made);
    append_value(g_string_append(text, index ? ",\n    " : "[\n    "), made ? made : element);
}

static void append_member(GString *text, const char *key, const json_t *value,
                          const JmOmitted *omitted) {
    g_autoptr(json_t) quoted = json_string(key);
    append_value(g_string_append(text, "\n  "), quoted);
    g_string_append(text, ": ");
    if (omitted ? json_array_size(value) == 0 : !json_is_object(json_array_get(value, 0))) {
        append_value(text, value);
        return;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        append_element(text, value, i, omitted);
    g_string_append(text, "\n  ]");
}

gboolean jm_result_file_write(const char *path, const json_t *run, const JmOmitted *omitted,
                              GError **error) {
    g_autoptr(GString) text = g_string_new("{");
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)run, key, value) {
        append_member(g_string_append(text, text->len > 1 ? "," : ""), key, value,
                      g_str_equal(key, "regions") ? omitted : NULL);
    }
    g_string_append(text, ENDING);
    if (text->len > JM_STORED_MOST_BYTES) {
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "%s would be " JM_STORED_TOO_LARGE, path);
        return FALSE;
    }
    return g_file_set_contents(path, text->str, (gssize)text->len, error);
}

/* A result that names its kind need not have been metered. */
static gboolean has_kind(const json_t *run) {
    return json_is_string(json_object_get(run, "kind"));
}

static gboolean has_head(const json_t *run) {
    gboolean metered = json_is_number(json_object_get(run, "duration_s")) &&
                       json_is_string(json_object_get(json_object_get(run, "energy"), "kind"));
    return jm_json_get_number(run, "format", 0) == JM_FORMAT &&
           json_is_string(json_object_get(run, "status")) && (metered || has_kind(run));
}

/* Counts the regions' lines with derived figures. If `blanks`, null takes the place of the rest. */
static size_t pass_regions(char *line, gboolean blanks) {
    size_t detailed = 0;
    for (char *end; strncmp(line, "    {", 5) == 0 && (end = strchr(line, '\n')); line = end + 1) {
        size_t length = end - line - (end[-1] == ',');
        *end = '\0';
        if (strstr(line, "\"mean_power\": "))
            detailed++;
        else if (blanks)
            memcpy(memset(line, ' ', length), "null", strlen("null"));
        *end = '\n';
    }
    return detailed;
}

/* A list that is not as a meter wrote it stays whole. */
static void abridge(char *text) {
    char *regions = strstr(text, REGIONS);
    if (regions && pass_regions(regions + strlen(REGIONS), FALSE) == JM_DETAILED_REGIONS)
        pass_regions(regions + strlen(REGIONS), TRUE);
}

json_t *jm_result_file_read(const char *path, JmSavings savings, gboolean *newer, GError **error) {
    gsize size;
    g_autofree char *text = jm_stored_text_read(path, JM_STORED_SPACED, &size, error);
    *newer = FALSE;
    if (!text)
        return NULL;
    if (savings.abridged)
        abridge(text);
    if (savings.unwanted)
        size = jm_json_prune(text, size, savings.unwanted);
    json_error_t cause;
    g_autoptr(json_t) run = json_loadb(text, size, 0, &cause);
    double format = jm_json_get_number(run, "format", 0);
    *newer = format > JM_FORMAT;
    if (has_head(run) && (has_kind(run) || json_is_array(json_object_get(run, "regions"))))
        return g_steal_pointer(&run);
    if (*newer)
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED,
                    "%s has format %g, and this joulemark reads format %d; use a newer joulemark",
                    path, format, JM_FORMAT);
    else
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "%s is damaged: %s", path,
                    run ? "it holds no run" : cause.text);
    return NULL;
}

static gboolean is_whole(FILE *file) {
    char tail[sizeof ENDING] = "";
    return fseek(file, -(long)strlen(ENDING), SEEK_END) == 0 &&
           fread(tail, strlen(ENDING), 1, file) == 1 && g_str_equal(tail, ENDING);
}

json_t *jm_result_file_read_head(const char *path) {
    FILE *file = jm_stored_text_check(path, NULL) ? g_fopen(path, "rb") : NULL;
    if (!file)
        return NULL;
    char text[4096];
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    gboolean whole = is_whole(file);
    fclose(file);
    char *last = strstr(text, LAST_OF_HEAD);
    char *end = last ? strchr(last + 1, '\n') : NULL;
    if (!whole || !end || end[-1] != ',')
        return NULL;
    end[-1] = '}';
    g_autoptr(json_t) head = json_loadb(text, end - text, 0, NULL);
    return has_head(head) ? g_steal_pointer(&head) : NULL;
}

json_t *jm_result_head(const json_t *run) {
    static const char *const KEYS[] = {
        "format",      "id",     "name",       "kind",  "parent", "started_at", "status",
        "exit_status", "signal", "duration_s", "units", "unit",   "energy"};
    json_t *head = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        json_object_set(head, KEYS[i], json_object_get(run, KEYS[i]));
    return head;
}
