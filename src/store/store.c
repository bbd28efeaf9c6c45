/* The root that holds the run folders: making one, listing them and finding one. */
#include "store/store.h"

#include "figure/error.h"
#include "store/job_folder.h"
#include "trace/redact.h"

#include <errno.h>
#include <glib/gstdio.h>

/* An id is the UTC date, time and microsecond, and 16 random bits. Here 0 stands for a digit. */
static const char ID_SHAPE[] = "00000000-000000-000000-0000";

char *jm_store_root(void) {
    const char *named = g_getenv("JOULEMARK_DIR");
    return g_canonicalize_filename(named && *named ? named : "joulemark-runs", NULL);
}

static char *new_id(void) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S-%f");
    return g_strdup_printf("%s-%04x", time, g_random_int() & 0xffff);
}

static gboolean is_id(const char *name) {
    for (const char *shape = ID_SHAPE; *shape; shape++, name++)
        if (*shape == '0' ? !g_ascii_isxdigit(*name) : *name != *shape)
            return FALSE;
    return *name == '\0';
}

char *jm_store_create(const char *root, GError **error) {
    g_autofree char *id = new_id();
    g_autofree char *folder = g_build_filename(root, id, NULL);
    if (g_mkdir_with_parents(root, JM_STORE_MODE) == 0 && g_mkdir(folder, JM_STORE_MODE) == 0)
        return g_steal_pointer(&folder);
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED,
                "cannot make a run folder in %s: %s; JOULEMARK_DIR names another place", root,
                g_strerror(errno));
    return NULL;
}

gboolean jm_store_add(const char *root, json_t *result, GError **error) {
    g_autofree char *folder = jm_store_create(root, error);
    if (!folder)
        return FALSE;
    g_autofree char *id = g_path_get_basename(folder);
    json_object_set_new(result, "id", json_string(id));
    if (jm_store_save(folder, result, error))
        return TRUE;
    g_rmdir(folder);
    return FALSE;
}

/* Another user's run is one too, so that an older run does not pass for the latest. */
static gboolean is_run_folder(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *first_id =
        jm_folder_is_run(path) ? g_strdup("") : jm_job_folder_first_id(path);
    return first_id || (is_id(name) && jm_folder_is_closed(path, NULL));
}

typedef struct {
    char *id, *folder;
} Entry;

static int oldest_first(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    int order = g_strcmp0(a->id, b->id);
    return order ? order : strcmp(a->folder, b->folder);
}

/* Only a folder that was renamed has to be opened for its id. One that cannot be sorts first. */
static char *id_of(const char *folder, const char *name) {
    if (is_id(name))
        return g_strdup(name);
    if (!jm_folder_is_run(folder))
        return jm_job_folder_first_id(folder);
    g_autoptr(json_t) head = jm_store_load_head(folder, NULL);
    return g_strdup(jm_json_get_text(head, "id", ""));
}

GPtrArray *jm_store_folders(const char *root, GError **error) {
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    if (!g_file_test(root, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&folders);
    g_autoptr(GDir) directory =
        jm_folder_is_closed(root, error) ? NULL : g_dir_open(root, 0, error);
    if (!directory)
        return NULL;
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *folder = g_build_filename(root, name, NULL);
        if (is_run_folder(folder)) {
            Entry entry = {.id = id_of(folder, name)};
            entry.folder = g_steal_pointer(&folder);
            g_array_append_val(entries, entry);
        }
    }
    g_array_sort(entries, oldest_first);
    for (guint i = 0; i < entries->len; i++) {
        g_ptr_array_add(folders, g_array_index(entries, Entry, i).folder);
        g_free(g_array_index(entries, Entry, i).id);
    }
    return g_steal_pointer(&folders);
}

/* A run's folder, or one of its two files. */
static char *folder_at(const char *reference, const char *relative_to) {
    g_autofree char *path = g_canonicalize_filename(reference, relative_to);
    g_autofree char *name = g_path_get_basename(path);
    gboolean is_file = g_str_equal(name, JM_RESULT_FILE) || g_str_equal(name, JM_TRACE_FILE);
    g_autofree char *folder = is_file ? g_path_get_dirname(path) : g_strdup(path);
    return is_run_folder(folder) ? g_steal_pointer(&folder) : NULL;
}

/* How well a run answers a reference; the latest of the best is taken. */
typedef enum { NOT_IT, LACKS_ENERGY, IS_SCORE, IS_IT } Match;

static Match match_of(const char *folder, const char *reference, gboolean for_energy) {
    if (!reference && !for_energy)
        return IS_IT;
    g_autoptr(json_t) head = jm_store_load_head(folder, NULL);
    if (reference && g_strcmp0(jm_json_get_text(head, "name", NULL), reference) != 0)
        return g_strcmp0(jm_json_get_text(head, "id", NULL), reference) == 0 ? IS_IT : NOT_IT;
    if (!for_energy || !head) /* a damaged run is to be named, not passed by */
        return IS_IT;
    if (!json_object_get(head, "energy"))
        return LACKS_ENERGY;
    return reference && g_str_equal(jm_json_get_text(head, "kind", ""), "score") ? IS_SCORE : IS_IT;
}

static char *find(const char *root, const char *reference, gboolean for_energy, GError **error) {
    if (reference && *reference) {
        g_autofree char *absolute_root = g_canonicalize_filename(root, NULL);
        char *folder = folder_at(reference, NULL);
        folder = folder ? folder : folder_at(reference, absolute_root);
        if (folder)
            return folder;
    }
    g_autoptr(GPtrArray) folders = jm_store_folders(root, error);
    if (!folders)
        return NULL;
    g_autofree char *stored_name = reference ? jm_redact_label(reference) : NULL;
    reference = stored_name;
    Match best = NOT_IT;
    const char *found = NULL;
    for (guint i = folders->len; i-- > 0 && best != IS_IT;) {
        Match match = match_of(folders->pdata[i], reference, for_energy);
        found = match > best ? folders->pdata[i] : found;
        best = MAX(best, match);
    }
    if (found)
        return g_strdup(found);
    if (reference)
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED,
                    "'%s' is no run's folder, nor an id or a name in %s; see 'joulemark list'",
                    reference, root);
    else
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED,
                    "there are no runs in %s; 'joulemark run -- COMMAND' makes one", root);
    return NULL;
}

char *jm_store_find(const char *root, const char *reference, GError **error) {
    return find(root, reference, FALSE, error);
}

char *jm_store_find_energy(const char *root, const char *reference, GError **error) {
    return find(root, reference, TRUE, error);
}
