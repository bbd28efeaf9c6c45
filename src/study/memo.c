#include "study/memo.h"

#include "figure/error.h"
#include "model/locate.h"
#include "os/log_file.h"
#include "store/store.h"
#include "store/stored_text.h"

#include <errno.h>
#include <glib/gstdio.h>

/* A larger file counts by its size and the time of its last change. */
enum { LARGEST_READ = 16 << 20 };

static void add_text(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static char *path_of(const char *root, const JmStep *step, const char *suffix) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *here = g_get_current_dir(), *above = g_path_get_dirname(root);
    /* A folder that holds its own store can be moved. */
    add_text(sum, g_str_equal(here, above) ? "" : here);
    add_text(sum, jm_step_command(step));
    add_text(sum, step->digest ? step->digest : "");
    char rest[G_ASCII_DTOSTR_BUF_SIZE];
    add_text(sum, g_ascii_dtostr(rest, sizeof rest, step->rest_s));
    for (guint i = 0; i < step->arguments->len; i++)
        add_text(sum, step->arguments->pdata[i]);
    g_autofree char *name = g_strdup_printf("%.32s%s", g_checksum_get_string(sum), suffix);
    return g_build_filename(root, ".studies", name, NULL);
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_content(GChecksum *sum, const char *path, const char *root) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (*name != '.' && !g_str_equal(name, "__pycache__"))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, by_name);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *inner = g_canonicalize_filename(names->pdata[i], path);
        gboolean may_loop =
            g_file_test(inner, G_FILE_TEST_IS_SYMLINK) && g_file_test(inner, G_FILE_TEST_IS_DIR);
        if (may_loop || g_str_equal(inner, root))
            continue;
        add_text(sum, names->pdata[i]);
        add_content(sum, inner, root);
    }
    GStatBuf status;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || g_stat(path, &status) != 0)
        return;
    g_autofree char *bytes = NULL;
    gsize length = 0;
    gint64 stamp[] = {status.st_size, status.st_mtime};
    if (status.st_size <= LARGEST_READ && g_file_get_contents(path, &bytes, &length, NULL))
        g_checksum_update(sum, (const guchar *)bytes, (gssize)length);
    else
        g_checksum_update(sum, (const guchar *)stamp, sizeof stamp);
}

/* `known` maps paths to their checksums, since many steps read the same files. */
typedef struct {
    const char *root;
    json_t *known;
} Files;

/* Under a checksum of the path, which may be any word of a command, and so a secret. */
static void add_file(json_t *sums, const char *path, Files files) {
    if (!*path || !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
        return;
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    if (!json_object_get(files.known, key)) {
        g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
        g_autofree char *whole = g_canonicalize_filename(path, NULL);
        add_content(sum, whole, files.root);
        json_object_set_new(files.known, key, json_string(g_checksum_get_string(sum)));
    }
    json_object_set(sums, key, json_object_get(files.known, key));
}

static json_t *sums_of(const GPtrArray *paths, Files files) {
    json_t *sums = json_object();
    for (guint i = 0; i < paths->len; i++)
        add_file(sums, paths->pdata[i], files);
    return sums;
}

/* "inputs" must all stay as they are. Of the "mentions", only those that the memo keeps. */
static json_t *memo_now(const JmStep *step, Files files) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    g_free(step->weights ? jm_model_locate(step->weights, parts, NULL) : NULL);
    json_t *mentions = sums_of(step->mentions, files);
    json_object_update_new(mentions, sums_of(parts, files));
    return json_pack("{si so so}", "format", JM_FORMAT, "inputs", sums_of(step->inputs, files),
                     "mentions", mentions);
}

/* Removes the mentions that are no longer as they were, and tells whether there were any. */
static gboolean drop_changed(json_t *memo, const json_t *now) {
    json_t *mentions = json_object_get(memo, "mentions"), *sum;
    size_t before = json_object_size(mentions);
    const char *key;
    void *next;
    json_object_foreach_safe(mentions, next, key, sum) {
        if (!json_equal(sum, json_object_get(json_object_get(now, "mentions"), key)))
            json_object_del(mentions, key);
    }
    return json_object_size(mentions) < before;
}

static json_t *read_file(const char *root, const JmStep *step, const char *suffix) {
    g_autofree char *path = path_of(root, step, suffix);
    gsize size;
    g_autofree char *text = jm_stored_text_read(path, JM_STORED_SPACED, &size, NULL);
    return text ? json_loadb(text, size, 0, NULL) : NULL;
}

static gboolean make_room(const char *path, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, JM_STORE_MODE) == 0)
        return TRUE;
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "cannot make %s: %s", folder, g_strerror(errno));
    return FALSE;
}

static gboolean write_memo(const char *root, const JmStep *step, const json_t *memo,
                           GError **error) {
    g_autofree char *path = path_of(root, step, ".json"), *text = jm_json_line(memo);
    return make_room(path, error) && g_file_set_contents(path, text, -1, error);
}

FILE *jm_memo_claim(const char *root, const JmStudy *study, GError **error) {
    g_autofree char *path = path_of(root, study->steps->pdata[0], ".lock");
    gboolean is_held = FALSE;
    FILE *claim = make_room(path, error) ? jm_os_log_file_open(path, &is_held, error) : NULL;
    if (is_held) {
        g_clear_error(error);
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "another process is running this study");
    }
    return claim;
}

static gboolean has_status(const char *folder, const char *status) {
    g_autoptr(json_t) head = jm_store_load_head(folder, NULL);
    return g_str_equal(jm_json_get_text(head, "status", ""), status);
}

/* NULL unless the step's run is complete and still in the store. */
static char *finished_folder(const char *root, const JmStep *step) {
    g_autoptr(json_t) result = read_file(root, step, ".result.json");
    const char *id = jm_json_get_text(result, "id", NULL);
    g_autofree char *folder = id ? g_build_filename(root, id, NULL) : NULL;
    return folder && has_status(folder, "complete") ? g_steal_pointer(&folder) : NULL;
}

static void reset(JmStep *step) {
    g_clear_pointer(&step->folder, g_free);
    g_clear_pointer(&step->failure, g_free);
}

void jm_memo_recall(const char *root, const JmStudy *study) {
    g_autoptr(json_t) known = json_object();
    for (guint i = 0; i < study->steps->len; i++) {
        JmStep *step = study->steps->pdata[i];
        reset(step);
        g_autoptr(json_t) memo = read_file(root, step, ".json");
        g_autoptr(json_t) now = memo ? memo_now(step, (Files){root, known}) : NULL;
        if (!json_equal(json_object_get(memo, "inputs"), json_object_get(now, "inputs")) ||
            drop_changed(memo, now))
            continue;
        step->failure = g_strdup(jm_json_get_text(memo, "failure", NULL));
        step->folder = step->failure ? NULL : finished_folder(root, step);
    }
}

void jm_memo_forget(const char *root, JmStep *step) {
    g_autofree char *result = path_of(root, step, ".result.json");
    g_autofree char *memo = path_of(root, step, ".json");
    g_remove(result);
    g_remove(memo);
    reset(step);
}

char *jm_memo_begin(const char *root, JmStep *step, GError **error) {
    jm_memo_forget(root, step);
    g_autoptr(json_t) known = json_object();
    g_autoptr(json_t) memo = memo_now(step, (Files){root, known});
    return write_memo(root, step, memo, error) ? path_of(root, step, ".result.json") : NULL;
}

gboolean jm_memo_end(const char *root, JmStep *step, const char *failure, GError **error) {
    g_autoptr(json_t) known = json_object(), memo = read_file(root, step, ".json");
    g_autoptr(json_t) now = memo_now(step, (Files){root, known});
    /* What changed meanwhile is the step's output. */
    drop_changed(memo, now);
    step->folder = finished_folder(root, step);
    if (!step->folder && failure) {
        step->failure = g_strdup(failure);
        json_object_set_new(memo, "failure", jm_json_text(failure));
    }
    return !memo || write_memo(root, step, memo, error);
}

const char *jm_memo_find_live(const char *root, const JmStudy *study) {
    g_autoptr(GPtrArray) folders = jm_store_folders(root, NULL);
    for (guint i = 0; folders && i < folders->len; i++) {
        g_autofree char *result = g_build_filename(folders->pdata[i], JM_RESULT_FILE, NULL);
        g_autoptr(json_t) head = g_file_test(result, G_FILE_TEST_EXISTS)
                                     ? NULL
                                     : jm_store_load_head(folders->pdata[i], NULL);
        if (!g_str_equal(jm_json_get_text(head, "status", ""), "running"))
            continue;
        for (guint s = 0; s < study->steps->len; s++) {
            const JmStep *step = study->steps->pdata[s];
            if (g_str_equal(step->name, jm_json_get_text(head, "name", "")))
                return step->name;
        }
    }
    return NULL;
}
