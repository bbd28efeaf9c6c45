#include "cost/breakeven.h"

#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/rivals.h"
#include "cli/scenario.h"
#include "report/cost_tables.h"

int jm_cli_breakeven(char **argv) {
    g_auto(JmCliRivals) given;
    jm_cli_rivals_init(&given);
    JmCliSyntax syntax = {"--once E --each E --versus E",
                          "Finds after how many uses A has repaid its one-time cost against B.\n"
                          "E is 316.8J, 0.2Wh, 300..330J, RUN or RUN/REGION."};
    g_auto(JmCliAnswer) answer = {0};
    g_auto(JmCliScenario) options = {0};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = jm_cli_scenario_parse(&options, JM_SCENARIO_BREAKEVEN_KEYS, &answer, argv,
                                                syntax, given.entries, &error);
    if (!words)
        return jm_cli_fail(error);
    JmRivals rivals = given.rivals;
    if (words[0] || !rivals.each || !rivals.versus || (!rivals.once && !rivals.versus_once)) {
        jm_cli_warn("breakeven takes %s, with quotes around an E that holds a space", syntax.usage);
        return JM_EXIT_USAGE;
    }

    g_autoptr(GPtrArray) of_a = jm_operands_new(), of_b = jm_operands_new(),
                         uses = jm_operands_new();
    if (!jm_reference_resolve_all(&options.lookup, rivals.once, of_a, &error) ||
        !jm_reference_resolve_all(&options.lookup, rivals.versus_once, of_b, &error) ||
        !jm_reference_resolve_all(&options.lookup, (char *[]){rivals.each, rivals.versus, NULL},
                                  uses, &error))
        return jm_cli_fail(error);
    g_autoptr(json_t) result =
        jm_breakeven((JmOption){of_a, uses->pdata[0]}, (JmOption){of_b, uses->pdata[1]},
                     options.scenario, &error);
    return result ? jm_cli_answer_give(&answer, result,
                                       (JmTable *[]){jm_breakeven_table(result), NULL})
                  : jm_cli_fail(error);
}
