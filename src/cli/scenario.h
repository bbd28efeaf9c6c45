/* The options that make a scenario, and that say how typed energies and runs are read. */
#pragma once

#include "cli/answer.h"
#include "cost/reference.h"
#include "cost/scenario.h"

typedef struct {
    GOptionEntry entries[JM_SCENARIO_KEYS + 3]; /* a table for jm_cli_parse */
    char *flags[JM_SCENARIO_KEYS], *path, *citation, *root;
    json_t *scenario; /* this and the lookup are valid after jm_cli_scenario_finish */
    JmLookup lookup;
} JmCliScenario;

/* Offers the first `keys` of JM_SCENARIO as flags. `options` must stay where it is. */
void jm_cli_scenario_init(JmCliScenario *options, size_t keys);
void jm_cli_scenario_clear(JmCliScenario *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JmCliScenario, jm_cli_scenario_clear)

gboolean jm_cli_scenario_finish(JmCliScenario *options, const JmCliAccounting *accounting,
                                GError **error);

/* jm_cli_answer_parse for a command that takes a scenario, which it initialises and finishes. */
GStrv jm_cli_scenario_parse(JmCliScenario *options, size_t keys, JmCliAnswer *answer, char **argv,
                            JmCliSyntax syntax, const GOptionEntry *own, GError **error);
