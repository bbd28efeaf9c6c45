/* Takes the input as a run's trace.csv or run.json. Its last byte picks a command that reads runs.
 */
#include "figure/json.h"
#include "os/sysfs.h"
#include "trace/row.h"

#include <glib/gstdio.h>

int joulemark_main(int argc, char **argv);
size_t LLVMFuzzerMutate(guint8 *data, size_t size, size_t most);

static const char *const COMMANDS[] = {
    "show a --all --explain --json -",
    "show --all --explain",
    "show --with-estimates",
    "list",
    "compare a b --csv -",
    "cost a --uses-per-day 9 --price 1USD --grid 9 --explain --latex out",
    "breakeven --once a --each a --versus 1J --uses-per-day 9",
    "ladder a b --explain",
    "export --codecarbon out --grid 9",
    "report a b --markdown out.md --latex out.tex",
    "report --html out --model-card out --json -"};

static void gather(json_t *node, GPtrArray *containers) {
    if (json_array_size(node) || json_object_size(node))
        g_ptr_array_add(containers, node);
    for (size_t i = 0; i < json_array_size(node); i++)
        gather(json_array_get(node, i), containers);
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at))
        gather(json_object_iter_value(at), containers);
}

static void spoil(json_t *node, GRand *random) {
    static const char *const ODD[] = {"null",   "0",    "-1",    "1e300",     "-1e300",
                                      "1e-300", "\"\"", "[]",    "{}",        "[null]",
                                      "[{}]",   "true", "\"x\"", "4294967296"};
    size_t place = g_rand_int(random) % (json_array_size(node) + json_object_size(node));
    json_t *odd = json_loads(ODD[g_rand_int(random) % G_N_ELEMENTS(ODD)], JSON_DECODE_ANY, NULL);
    void *at = json_object_iter(node);
    for (size_t i = 0; at && i < place; i++)
        at = json_object_iter_next(node, at);
    if (!at) {
        json_array_set_new(node, place, odd);
    } else if (g_rand_int(random) % 4) {
        json_object_iter_set_new(node, at, odd);
    } else {
        json_object_del(node, json_object_iter_key(at));
        json_decref(odd);
    }
}

/* Changed bytes seldom leave JSON whole, so its values are changed instead. */
size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t most, unsigned seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    guint8 command = size && seed % 3 ? data[size - 1] : (guint8)g_rand_int(random);
    size -= size > 0;
    g_autoptr(json_t) run = seed % 8 ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    for (unsigned i = 0; i < 1U << seed % 8 / 2 && json_object_size(run); i++) {
        g_autoptr(GPtrArray) containers = g_ptr_array_new();
        gather(run, containers);
        spoil(containers->pdata[g_rand_int(random) % containers->len], random);
    }
    size = run ? json_dumpb(run, (char *)data, most, JSON_COMPACT)
               : LLVMFuzzerMutate(data, size, most);
    size = MIN(size, most - 1);
    data[size] = command;
    return size + 1;
}

static void remove_tree(const char *path) {
    g_autoptr(GPtrArray) entries = jm_sysfs_list(path, "*");
    for (guint i = 0; i < entries->len; i++)
        remove_tree(entries->pdata[i]);
    g_assert(g_remove(path) == 0);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    if (!size--)
        return 0;
    const char *text = (const char *)data;
    gboolean is_trace = size > strlen(JM_ROW_HEADER) && *text != '{';
    g_autofree char *home = g_get_current_dir();
    g_autofree char *root = g_dir_make_tmp("joulemark-fuzz-XXXXXX", NULL);
    g_assert(g_chdir(root) == 0 && g_setenv("JOULEMARK_DIR", ".", TRUE));
    g_autofree char *line =
        g_strconcat("joulemark ", COMMANDS[data[size] % G_N_ELEMENTS(COMMANDS)], NULL);
    g_autofree char *path = g_build_filename("a", is_trace ? "trace.csv" : "run.json", NULL);
    for (; *path <= (strstr(line, " a b ") ? 'b' : 'a'); ++*path)
        g_assert(g_mkdir((char[]){*path, 0}, 0700) == 0 &&
                 g_file_set_contents_full(path, text, (gssize)size, 0, 0600, NULL));
    g_auto(GStrv) words = g_strsplit(line, " ", 0);
    int status = joulemark_main((int)g_strv_length(words), words);
    g_assert(status >= 0 && status <= 2);
    g_assert(g_chdir(home) == 0);
    remove_tree(root);
    return 0;
}
