#include "cli/accounting.h"
#include "cli/commands.h"
#include "cli/ladder_options.h"
#include "cli/options.h"
#include "cli/report_files.h"
#include "cli/rivals.h"
#include "cli/scenario.h"
#include "figure/error.h"
#include "findings/costs.h"
#include "findings/ladder.h"
#include "sections/model_card.h"
#include "sections/sections.h"

enum { HTML, MARKDOWN, LATEX, CARD, JSON, OUTPUTS };

typedef struct {
    char *paths[OUTPUTS];
    char *title;
} Request;

static void clear_request(Request *request) {
    for (int i = 0; i < OUTPUTS; i++)
        g_free(request->paths[i]);
    g_free(request->title);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, clear_request)

/* The page is what is written if nothing is asked for. */
static gboolean settle_paths(char **paths, GError **error) {
    gboolean has_any = FALSE;
    for (int i = 0; i < OUTPUTS; i++)
        has_any |= paths[i] != NULL;
    if (!has_any)
        paths[HTML] = jm_cli_report_default_path();
    return jm_cli_check_outputs((const char *const *)paths, OUTPUTS, error);
}

static gboolean check_rivals(JmRivals rivals, GError **error) {
    gboolean wants_breakeven = rivals.each || rivals.versus || rivals.versus_once;
    if (!wants_breakeven || (rivals.each && rivals.versus && (rivals.once || rivals.versus_once)))
        return TRUE;
    g_set_error(error, JM_ERROR, JM_ERROR_USAGE, "a break-even takes --once E --each E --versus E");
    return FALSE;
}

static gboolean write_all(const JmFindings *findings, const Request *request, GError **error) {
    char *const *paths = request->paths;
    for (size_t i = 0; i < json_array_size(findings->skipped); i++)
        jm_cli_warn("skipped a run: %s",
                    jm_json_get_text(json_array_get(findings->skipped, i), "reason", ""));
    g_autoptr(JmDocument) document = jm_report_begin(findings, request->title);
    jm_report_finish(document, findings);
    g_autoptr(json_t) result = jm_findings_to_json(findings);
    g_autofree char *card = paths[CARD] ? jm_model_card(findings, error) : NULL;
    JmReportPaths files = {paths[HTML], paths[MARKDOWN], paths[LATEX], paths[CARD]};
    if ((paths[CARD] && !card) || !jm_cli_report_write(document, card, files, error) ||
        !jm_cli_write_json(paths[JSON], result, error))
        return FALSE;
    jm_cli_report_print(document, paths, OUTPUTS);
    return TRUE;
}

int jm_cli_report(char **argv) {
    g_auto(Request) request = {0};
    g_auto(JmCliRivals) given;
    jm_cli_rivals_init(&given);
    const GOptionArg file = G_OPTION_ARG_FILENAME, files = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[] = {
        {"html", 0, 0, file, &request.paths[HTML],
         "Write one page; with no other output, joulemark-report.html", "FILE"},
        {"markdown", 0, 0, file, &request.paths[MARKDOWN],
         "Write Markdown, with SVG figures beside it", "FILE"},
        {"latex", 0, 0, file, &request.paths[LATEX], "Write LaTeX, with SVG figures beside it",
         "FILE"},
        {"model-card", 0, 0, file, &request.paths[CARD],
         "Write the energy part of a Hugging Face model card", "FILE"},
        JM_CLI_JSON_OPTION(&request.paths[JSON]),
        {"title", 0, 0, file, &request.title, "The report's title", "TEXT"},
        {"training", 0, G_OPTION_FLAG_HIDDEN, files, &given.rivals.once},
        {0}};
    g_auto(JmCliAccounting) accounting;
    jm_cli_accounting_init(&accounting);
    g_auto(JmCliScenario) scenario;
    jm_cli_scenario_init(&scenario, JM_SCENARIO_KEYS);
    g_auto(JmCliLadder) ladder;
    jm_cli_ladder_init(&ladder, FALSE);
    const GOptionEntry *tables[] = {entries,        given.entries,      scenario.entries,
                                    ladder.entries, accounting.entries, NULL};
    JmCliSyntax syntax = {"[RUN...]", "Writes a report of these runs, or of all that are stored."};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = jm_cli_parse(argv, syntax, tables, &error);
    JmLadderQuery query;
    if (!words || !jm_cli_ladder_finish(&ladder, &query, &error) ||
        !jm_cli_accounting_finish(&accounting, &error) ||
        !jm_cli_scenario_finish(&scenario, &accounting, &error) ||
        !check_rivals(given.rivals, &error) || !settle_paths(request.paths, &error))
        return jm_cli_fail(error);

    query.accounting = jm_scenario_accounting(scenario.scenario);
    g_autoptr(JmFindings) findings = jm_findings_load(scenario.root, (const char *const *)words,
                                                      scenario.lookup.accounting, &error);
    if (!findings || !jm_findings_climb(findings, query, &error) ||
        !jm_findings_price(findings, scenario.scenario, &scenario.lookup, given.rivals, &error) ||
        !write_all(findings, &request, &error))
        return jm_cli_fail(error);
    return 0;
}
