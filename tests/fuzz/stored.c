/* Takes the input as a run's trace.csv or run.json. Its last byte picks a command that reads runs.
 * In a job it is three runs: as it is, with "r1" changed to "r2", and with "n1" changed to "n2"
 * too. */
#include "spoil.h"
#include "trace/row.h"
#include "tree.h"

int joulemark_main(int argc, char **argv);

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
    "report --html out --model-card out --json -",
    "show job --all --explain --json -",
    "report job --html out"};

size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t most, unsigned seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    guint8 command = size && seed % 3 ? data[size - 1] : (guint8)g_rand_int(random);
    size -= size > 0;
    g_autoptr(json_t) run = seed % 8 ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    spoil(run, 1U << seed % 8 / 2, random);
    size = run ? json_dumpb(run, (char *)data, most, JSON_COMPACT)
               : LLVMFuzzerMutate(data, size, most);
    size = MIN(size, most - 1);
    data[size] = command;
    return size + 1;
}

static void put_run(const char *folder, const GString *run) {
    gboolean is_trace = run->len > strlen(JM_ROW_HEADER) && *run->str != '{';
    g_autofree char *path = g_build_filename(folder, is_trace ? "trace.csv" : "run.json", NULL);
    g_assert(put_file(path, run->str, run->len));
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    if (!size--)
        return 0;
    G_GNUC_UNUSED g_auto(Tree) tree = enter_tree();
    g_assert(g_setenv("JOULEMARK_DIR", ".", TRUE));
    g_autofree char *line =
        g_strconcat("joulemark ", COMMANDS[data[size] % G_N_ELEMENTS(COMMANDS)], NULL);
    g_autoptr(GString) run = g_string_new_len((const char *)data, (gssize)size);
    if (strstr(line, " job ")) {
        put_run("job/node-n1/a", run);
        g_string_replace(run, "r1", "r2", 0);
        put_run("job/node-n1/b", run);
        g_string_replace(run, "n1", "n2", 0);
        put_run("job/node-n2/c", run);
    } else {
        put_run("a", run);
    }
    if (strstr(line, " a b "))
        put_run("b", run);
    g_auto(GStrv) words = g_strsplit(line, " ", 0);
    int status = joulemark_main((int)g_strv_length(words), words);
    g_assert(status >= 0 && status <= 2);
    return 0;
}
