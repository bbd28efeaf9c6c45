#include "cli/scenario.h"

#include "store/store.h"

void jm_cli_scenario_init(JmCliScenario *options, size_t keys) {
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    *options = (JmCliScenario){{
        {"cite", 0, 0, text, &options->citation,
         "Where typed energies come from, which makes them borrowed", "TEXT"},
        {"scenario", 0, 0, text, &options->path, "Read the options below from YAML; flags win",
         "FILE"},
    }};
    for (size_t i = 0; i < keys; i++) {
        const JmScenarioKey *key = &JM_SCENARIO[i];
        g_autofree char *flag = g_strdelimit(g_strdup(key->name), "_", '-');
        options->entries[2 + i] = (GOptionEntry){g_intern_string(flag), 0,         0,         text,
                                                 &options->flags[i],    key->help, key->value};
    }
}

void jm_cli_scenario_clear(JmCliScenario *options) {
    for (size_t i = 0; i < JM_SCENARIO_KEYS; i++)
        g_free(options->flags[i]);
    g_free(options->path);
    g_free(options->citation);
    g_free(options->root);
    json_decref(options->scenario);
}

gboolean jm_cli_scenario_finish(JmCliScenario *options, const JmCliAccounting *accounting,
                                GError **error) {
    g_autoptr(JmYamlDocument) file = options->path ? jm_yaml_read(options->path, error) : NULL;
    if (options->path && !file)
        return FALSE;
    options->scenario = jm_scenario_read(file ? jm_yaml_root(file) : NULL, options->flags, error);
    options->root = jm_store_root();
    options->lookup = (JmLookup){options->root, jm_cli_accounting_given(accounting),
                                 jm_scenario_accounting(options->scenario), options->citation};
    return options->scenario != NULL;
}

GStrv jm_cli_scenario_parse(JmCliScenario *options, size_t keys, JmCliAnswer *answer, char **argv,
                            JmCliSyntax syntax, const GOptionEntry *own, GError **error) {
    jm_cli_scenario_init(options, keys);
    g_auto(GStrv) words = jm_cli_answer_parse(answer, argv, syntax, own, options->entries, error);
    return words && jm_cli_scenario_finish(options, &answer->accounting, error)
               ? g_steal_pointer(&words)
               : NULL;
}
