#include "cli/accounting.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/style.h"
#include "figure/error.h"
#include "report/result.h"
#include "report/workings_text.h"
#include "run/explain.h"
#include "store/store.h"

static json_t *load(GStrv words, const JmAccounting *accounting, gboolean abridged,
                    GError **error) {
    if (g_strv_length(words) > 1) {
        g_set_error(error, JM_ERROR, JM_ERROR_USAGE, "show takes one run, so not '%s' too",
                    words[1]);
        return NULL;
    }
    g_autofree char *root = jm_store_root();
    g_autofree char *folder = jm_store_find(root, words[0], error);
    if (!folder)
        return NULL;
    return (abridged ? jm_store_load_abridged : jm_store_load)(folder, accounting, error);
}

int jm_cli_show(char **argv) {
    g_autofree char *json_path = NULL;
    gboolean all = FALSE, explain = FALSE;
    const GOptionEntry entries[] = {
        {"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show every region, metric and note", NULL},
        JM_CLI_EXPLAIN_OPTION(&explain),
        JM_CLI_JSON_OPTION(&json_path),
        {NULL}};
    g_auto(JmCliAccounting) options;
    jm_cli_accounting_init(&options);
    JmCliSyntax syntax = {"[RUN]", "Shows a run by its id, name or path; the latest by default."};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = jm_cli_parse(
        argv, syntax, (const GOptionEntry *[]){entries, options.entries, NULL}, &error);
    if (!words || !jm_cli_accounting_finish(&options, &error))
        return jm_cli_fail(error);

    gboolean only_summary = !all && !explain && !json_path;
    g_autoptr(json_t) run = load(words, jm_cli_accounting_given(&options), only_summary, &error);
    if (!run)
        return jm_cli_fail(error);
    if (explain)
        json_object_set_new(run, "workings", jm_explain_run(run));
    if (!jm_cli_json_is_stdout(json_path)) {
        g_autofree char *text = jm_result_text(run, all, jm_cli_style(stdout));
        g_autoptr(GString) whole = g_string_new(text);
        jm_workings_append_text(whole, json_object_get(run, "workings"), jm_cli_style(stdout));
        fputs(whole->str, stdout);
    }
    return jm_cli_write_json(json_path, run, &error) ? 0 : jm_cli_fail(error);
}
