/* Takes the input as a file to import, twice. Its first byte picks the options, and what follows a
 * form feed is the file of --marks. Nothing is stored. */
#include "import/import.h"

#include <glib/gstdio.h>
#include <math.h>

static JmImportOptions options_of(guint8 letter) {
    return (JmImportOptions){.header = letter == 'H' ? "timestamp,index,power.draw" : NULL,
                             .gpu = letter == 'G' ? "0" : NULL,
                             .column = letter == 'C' ? "power" : NULL,
                             .task = letter == 'T' ? "t" : NULL,
                             .metric = letter == 'T' ? "acc" : NULL,
                             .boundary = letter == 'B' ? JM_BOUNDARY_GPU_BOARD : 0,
                             .dates = letter == 'D' ? JM_DATES_DAY_FIRST : 0,
                             .window_s = letter == 'W' ? 1 : NAN,
                             .idle_w = letter == 'I' ? 5 : NAN,
                             .turns = letter == 'N' ? 2 : NAN,
                             .pue = letter == 'P' ? 1.5 : NAN};
}

static gboolean take(const char *text, size_t size, const JmImportOptions *options,
                     JmShelf *shelf) {
    g_autoptr(GError) error = NULL;
    gboolean taken =
        jm_import(jm_lines_of_text("fuzzed", text, size), "fuzzed", options, shelf, &error);
    g_assert(taken == !error);
    return taken;
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    if (!size)
        return 0;
    const char *text = (const char *)data + 1, *end = (const char *)data + size;
    const char *feed = memchr(text, '\f', size - 1);
    g_autofree char *root = g_dir_make_tmp("joulemark-fuzz-XXXXXX", NULL);
    g_autofree char *marks = g_build_filename(root, "marks.csv", NULL);
    JmImportOptions options = options_of(*data);
    if (feed) {
        g_assert(g_file_set_contents_full(marks, feed + 1, end - feed - 1, 0, 0600, NULL));
        options.marks = marks;
    }
    JmShelf *shelf = jm_shelf_open(root, NULL);
    size = (size_t)((feed ? feed : end) - text);
    g_assert(!take(text, size, &options, shelf) || take(text, size, &options, shelf));
    jm_shelf_free(shelf);
    g_remove(marks);
    g_assert(g_rmdir(root) == 0);
    return 0;
}
