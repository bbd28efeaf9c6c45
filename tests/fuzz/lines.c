/* Takes the input as a file of prompts, and as a search's logbook. */
#include "llm/prompts.h"
#include "search/logbook.h"

#include <glib/gstdio.h>

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    g_autofree char *root = g_dir_make_tmp("joulemark-fuzz-XXXXXX", NULL);
    g_autoptr(json_t) identity = json_object();
    JmLogbook *empty = jm_logbook_open(root, identity, NULL);
    g_autofree char *path = g_strdup(empty->path);
    g_assert(fwrite(data, 1, size, empty->file) == size);
    jm_logbook_free(empty);

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) prompts = jm_prompts_read(path, &error);
    g_assert(!prompts != !error);
    g_autofree char *prompt = prompts ? jm_prompts_pick(prompts, size, 0) : NULL;
    g_assert(!prompt || g_utf8_validate(prompt, -1, NULL));

    /* Whatever it holds, the next trial can be added. */
    g_autoptr(JmLogbook) logbook = jm_logbook_open(root, identity, NULL);
    int next = (int)json_array_size(logbook->trials) + 1;
    g_autoptr(json_t) reading = json_pack("{si}", "trial", next);
    g_assert(jm_logbook_add_reading(logbook, reading, NULL));
    g_assert(json_equal(jm_logbook_reading(logbook, next, 0), reading));
    g_assert(g_remove(path) == 0 && g_rmdir(root) == 0);
    return 0;
}
