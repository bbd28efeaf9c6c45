/* Takes the input as a study's memo of a step, as that step's result, and as the Ollama manifest of
 * its weights. */
#include "study/memo.h"
#include "model/locate.h"
#include "spoil.h"
#include "tree.h"

static const char RUN[] = "{\"format\": 1, \"id\": \"a\", \"status\": \"complete\"}";

static void locate(void) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_autofree char *name = jm_model_locate("m", files, &error);
    g_assert(!name != !error);
    for (guint i = 0; i < files->len; i++)
        g_assert(g_str_has_prefix(files->pdata[i], "ollama/blobs") &&
                 !strpbrk((char *)files->pdata[i] + MIN(strlen(files->pdata[i]), 13), "/\\"));
}

size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t most, unsigned seed) {
    return spoil_within(data, size, most, seed);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    /* A result's id is a path from the store, and is to stay within this tree. */
    if (size && g_strstr_len((const char *)data, (gssize)size, "../"))
        return -1;
    G_GNUC_UNUSED g_auto(Tree) tree = enter_tree();
    g_assert(g_setenv("OLLAMA_MODELS", "ollama", TRUE) && g_setenv("HF_HUB_CACHE", "hub", TRUE));
    g_assert(put_file("ollama/manifests/host/library/m/latest", data, size) &&
             put_file("ollama/blobs/sha256-1", "", 0) &&
             put_file("runs/a/run.json", RUN, strlen(RUN)));
    locate();

    g_autoptr(GPtrArray) none = g_ptr_array_new(), steps = g_ptr_array_new();
    JmStep step = {JM_STEP_FIT, "a", none, none, none, .weights = "m"};
    g_ptr_array_add(steps, &step);
    g_autofree char *result = jm_memo_begin("runs", &step, NULL);
    g_autoptr(GPtrArray) memos = jm_sysfs_list("runs/.studies", "*");
    g_assert(put_file(memos->pdata[0], data, size) && put_file(result, data, size));
    jm_memo_recall("runs", &(JmStudy){.steps = steps});
    g_assert(!step.folder || !step.failure);
    jm_memo_forget("runs", &step);

    /* Whatever they hold when the step ends, it has either finished or failed. */
    g_assert(put_file(memos->pdata[0], data, size) && put_file(result, data, size));
    g_assert(jm_memo_end("runs", &step, "failed", NULL) && !step.folder != !step.failure);
    jm_memo_forget("runs", &step);
    return 0;
}
