#include "store/job_folder.h"

#include "cluster/merge.h"
#include "figure/error.h"
#include "store/store.h"

/* A job's folder holds nodes, which hold runs. Copying one into another adds levels. */
enum { DEEPEST = 5, MOST_READERS = 4 };

static gboolean holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

gboolean jm_folder_is_run(const char *folder) {
    return holds(folder, JM_RESULT_FILE) || holds(folder, JM_TRACE_FILE);
}

gboolean jm_folder_is_closed(const char *folder, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) directory = g_dir_open(folder, 0, &cause);
    if (directory || !g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_ACCES))
        return FALSE;
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED,
                "%s is private to another user, who can share it with chmod -R go+rX", folder);
    return TRUE;
}

static void gather(GPtrArray *runs, const char *folder, int depth) {
    g_autoptr(GDir) directory = depth < DEEPEST ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (jm_folder_is_run(path))
            g_ptr_array_add(runs, g_steal_pointer(&path));
        else
            gather(runs, path, depth + 1);
    }
}

static gboolean is_node(const char *folder) {
    g_autofree char *name = g_path_get_basename(folder);
    return g_str_has_prefix(name, JM_NODE_PREFIX);
}

static gboolean has_node(const char *folder) {
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (g_str_has_prefix(name, JM_NODE_PREFIX))
            return TRUE;
    return FALSE;
}

static GPtrArray *runs_below(const char *folder) {
    GPtrArray *runs = g_ptr_array_new_with_free_func(g_free);
    if (is_node(folder) || has_node(folder))
        gather(runs, folder, 0);
    return runs;
}

char *jm_job_folder_first_id(const char *folder) {
    g_autoptr(GPtrArray) runs = runs_below(folder);
    char *first = NULL;
    for (guint i = 0; i < runs->len; i++) {
        g_autofree char *name = g_path_get_basename(runs->pdata[i]);
        if (!first || strcmp(name, first) < 0) {
            g_free(first);
            first = g_steal_pointer(&name);
        }
    }
    return first;
}

typedef struct {
    const char *folder;
    JmPart *part;
    GError *error;
} Loading;

static void load_one(void *data, void *accounting) {
    Loading *loading = data;
    g_autoptr(json_t) unwanted = jm_part_unwanted();
    g_autoptr(json_t) run =
        jm_store_load_pruned(loading->folder, accounting, unwanted, &loading->error);
    loading->part = jm_run_is_part(run) ? jm_part_new(run) : NULL;
}

/* Side by side: parsing is most of a merge, and a network file system answers slowly. */
static Loading *load_all(const GPtrArray *folders, const JmAccounting *accounting) {
    Loading *all = g_new0(Loading, folders->len);
    GThreadPool *pool = g_thread_pool_new(load_one, (void *)accounting, MOST_READERS, FALSE, NULL);
    for (guint i = 0; i < folders->len; i++) {
        all[i].folder = folders->pdata[i];
        g_thread_pool_push(pool, &all[i], NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    return all;
}

json_t *jm_job_folder_load(const char *folder, const JmAccounting *accounting, GError **error) {
    g_autoptr(GPtrArray) folders = runs_below(folder);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)jm_part_free);
    g_autoptr(json_t) unread = json_array();
    g_autofree Loading *all = load_all(folders, accounting);
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GError) cause = all[i].error;
        g_autofree char *stray = g_strconcat(all[i].folder, " is of no job", NULL);
        if (all[i].part)
            g_ptr_array_add(parts, all[i].part);
        else
            json_array_append_new(unread, jm_json_text(cause ? cause->message : stray));
    }
    if (parts->len > 0)
        return jm_cluster_merge((JmPart **)parts->pdata, parts->len, unread);
    const char *why = json_string_value(json_array_get(unread, 0));
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "%s holds no readable run%s%s", folder,
                why ? ": " : "", why ? why : "");
    return NULL;
}
