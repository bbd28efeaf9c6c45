#include "import/shelf.h"

#include "figure/error.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

typedef struct {
    json_t *run;
    char *folder;      /* NULL until it is stored */
    const char *trace; /* waiting to be moved there */
    gboolean is_new, is_changed, is_listed;
} Item;

struct JmShelf {
    char *root;
    json_t *by_key;      /* of arrays of runs */
    GHashTable *items;   /* by their runs */
    GHashTable *folders; /* of all stored runs, by id */
    GPtrArray *listed;   /* Item */
    GPtrArray *traces;
};

static void free_item(void *data) {
    Item *item = data;
    json_decref(item->run);
    g_free(item->folder);
    g_free(item);
}

static void drop_trace(void *path) {
    g_remove(path);
    g_free(path);
}

static Item *keep(JmShelf *shelf, json_t *run, const char *folder) {
    Item *item = g_new(Item, 1);
    *item = (Item){json_incref(run), g_strdup(folder), .is_new = !folder};
    g_hash_table_insert(shelf->items, run, item);
    const char *key = jm_json_get_text(jm_run_origin(run), "key", "");
    if (!json_object_get(shelf->by_key, key))
        json_object_set_new(shelf->by_key, key, json_array());
    json_array_append(json_object_get(shelf->by_key, key), run);
    return item;
}

static void survey(JmShelf *shelf, const char *folder) {
    g_autoptr(json_t) head = jm_store_load_head(folder, NULL);
    g_hash_table_insert(shelf->folders, g_strdup(jm_json_get_text(head, "id", "")),
                        g_strdup(folder));
    if (!g_str_equal(jm_json_get_text(head, "kind", ""), "import"))
        return;
    g_autoptr(json_t) run = jm_store_load(folder, NULL, NULL);
    if (run)
        keep(shelf, run, folder);
}

JmShelf *jm_shelf_open(const char *root, GError **error) {
    g_autoptr(GPtrArray) folders = jm_store_folders(root, error);
    if (!folders)
        return NULL;
    JmShelf *shelf = g_new(JmShelf, 1);
    *shelf = (JmShelf){g_strdup(root),
                       json_object(),
                       g_hash_table_new_full(NULL, NULL, NULL, free_item),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       g_ptr_array_new(),
                       g_ptr_array_new_with_free_func(drop_trace)};
    for (guint i = 0; i < folders->len; i++)
        survey(shelf, folders->pdata[i]);
    return shelf;
}

void jm_shelf_free(JmShelf *shelf) {
    g_ptr_array_unref(shelf->traces);
    g_ptr_array_unref(shelf->listed);
    g_hash_table_unref(shelf->folders);
    g_hash_table_unref(shelf->items);
    json_decref(shelf->by_key);
    g_free(shelf->root);
    g_free(shelf);
}

const json_t *jm_shelf_with_key(const JmShelf *shelf, const char *key) {
    return json_object_get(shelf->by_key, key);
}

static void list(JmShelf *shelf, Item *item) {
    if (!item->is_listed)
        g_ptr_array_add(shelf->listed, item);
    item->is_listed = TRUE;
}

gboolean jm_shelf_recall(JmShelf *shelf, const char *id) {
    const char *folder = *id ? g_hash_table_lookup(shelf->folders, id) : NULL;
    g_autoptr(json_t) run = folder ? jm_store_load(folder, NULL, NULL) : NULL;
    if (run)
        list(shelf, keep(shelf, run, folder));
    return run != NULL;
}

static gboolean fail(const char *path, GError **error) {
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED,
                "cannot write in %s: %s; JOULEMARK_DIR names another place", path,
                g_strerror(errno));
    return FALSE;
}

const char *jm_shelf_new_trace(JmShelf *shelf, GError **error) {
    char *path = g_build_filename(shelf->root, ".import-XXXXXX", NULL);
    int file = g_mkdir_with_parents(shelf->root, JM_STORE_MODE) == 0 ? g_mkstemp(path) : -1;
    if (file < 0) {
        fail(shelf->root, error);
        g_free(path);
        return NULL;
    }
    g_close(file, NULL);
    g_ptr_array_add(shelf->traces, path);
    return path;
}

/* As it would be stored, whatever its file was called. */
static char *content_of(const json_t *run) {
    g_autoptr(json_t) copy = json_deep_copy(run);
    json_object_del(copy, "id");
    json_object_del(jm_run_origin(copy), "file");
    return jm_json_line(copy);
}

static gboolean adds_nothing(const json_t *run, const json_t *earlier) {
    if (jm_json_get_number(jm_run_origin(run), "reach", 0) <
        (1 - 1e-9) * jm_json_get_number(jm_run_origin(earlier), "reach", 0))
        return TRUE;
    g_autofree char *now = content_of(run), *before = content_of(earlier);
    return g_strcmp0(now, before) == 0;
}

void jm_shelf_add(JmShelf *shelf, json_t *run, json_t *earlier, const char *trace) {
    Item *item = earlier ? g_hash_table_lookup(shelf->items, earlier) : keep(shelf, run, NULL);
    list(shelf, item);
    if (earlier && adds_nothing(run, earlier))
        return;
    if (earlier) {
        json_object_set(run, "id", json_object_get(earlier, "id"));
        json_object_clear(earlier);
        json_object_update(earlier, run);
    }
    item->trace = trace;
    item->is_changed = TRUE;
}

static gboolean store(const JmShelf *shelf, Item *item, GError **error) {
    if (item->is_new) {
        if (!(item->folder = jm_store_create(shelf->root, error)))
            return FALSE;
        g_autofree char *id = g_path_get_basename(item->folder);
        json_object_set_new(item->run, "id", json_string(id));
    }
    g_autofree char *trace = g_build_filename(item->folder, JM_TRACE_FILE, NULL);
    return jm_store_save(item->folder, item->run, error) &&
           (!item->trace || g_rename(item->trace, trace) == 0 || fail(item->folder, error));
}

static void take_back(void *data, G_GNUC_UNUSED void *unused) {
    const Item *item = data;
    if (!item->is_new || !item->folder)
        return;
    g_autofree char *result = g_build_filename(item->folder, JM_RESULT_FILE, NULL);
    g_autofree char *trace = g_build_filename(item->folder, JM_TRACE_FILE, NULL);
    g_remove(result);
    g_remove(trace);
    g_rmdir(item->folder);
}

json_t *jm_shelf_store(JmShelf *shelf, GError **error) {
    /* New runs first: they can be taken back, and they are what fills a disk. */
    for (int is_new = TRUE; is_new >= FALSE; is_new--)
        for (guint i = 0; i < shelf->listed->len; i++) {
            Item *item = shelf->listed->pdata[i];
            if (item->is_changed && item->is_new == is_new && !store(shelf, item, error)) {
                g_ptr_array_foreach(shelf->listed, take_back, NULL);
                return NULL;
            }
        }
    json_t *runs = json_array();
    for (guint i = 0; i < shelf->listed->len; i++) {
        const Item *item = shelf->listed->pdata[i];
        const char *outcome = item->is_new ? "new" : item->is_changed ? "updated" : "known";
        json_object_set_new(item->run, "imported", json_string(outcome));
        json_array_append(runs, item->run);
    }
    return runs;
}
