#include "cost/cost.h"

#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/scenario.h"
#include "report/cost_tables.h"

int jm_cli_cost(char **argv) {
    g_auto(GStrv) training_texts = NULL;
    const GOptionEntry entries[] = {{"training", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &training_texts,
                                     "What a training costs; several add up", "E"},
                                    {NULL}};
    JmCliSyntax syntax = {
        "[E]", "Gives energy, money and carbon per 1,000 units and per year.\n"
               "E is RUN, RUN/REGION or an energy such as 0.11J; the latest run by default."};
    g_auto(JmCliAnswer) answer = {0};
    g_auto(JmCliScenario) options = {0};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words =
        jm_cli_scenario_parse(&options, JM_SCENARIO_KEYS, &answer, argv, syntax, entries, &error);
    if (!words)
        return jm_cli_fail(error);
    if (g_strv_length(words) > 1) {
        jm_cli_warn("cost takes one run or energy, so not '%s' too", words[1]);
        return JM_EXIT_USAGE;
    }

    g_autoptr(GPtrArray) training = jm_operands_new();
    g_autoptr(JmOperand) subject = jm_reference_resolve(&options.lookup, words[0], &error);
    if (!subject || !jm_reference_resolve_all(&options.lookup, training_texts, training, &error))
        return jm_cli_fail(error);
    g_autoptr(json_t) result = jm_cost(subject, training, options.scenario, &error);
    if (!result)
        return jm_cli_fail(error);
    return jm_cli_answer_give(&answer, result,
                              (JmTable *[]){jm_cost_table(result),
                                            jm_scenario_table(options.scenario),
                                            jm_blanks_table(result), NULL});
}
