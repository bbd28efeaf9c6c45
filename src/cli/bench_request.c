#include "cli/bench_request.h"

#include "cli/bench_parameters.h"
#include "cli/options.h"
#include "figure/error.h"
#include "os/shell.h"
#include "trace/redact.h"

enum { LONGEST_COOLDOWN_S = 3600 };

/* What is typed, before the parameters go in. */
typedef struct {
    GStrv commands, names, prepare;
    char *setup, *cleanup, *shell, *cooldown, *unused;
    gboolean no_shell;
} Typed;

static void clear_typed(Typed *typed) {
    g_strfreev(typed->commands);
    g_strfreev(typed->names);
    g_strfreev(typed->prepare);
    char *texts[] = {typed->setup, typed->cleanup, typed->shell, typed->cooldown, typed->unused};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, clear_typed)

static void clear_line(JmShellLine *line) {
    g_free(line->text);
    g_strfreev(line->argv);
}

static void clear_command(void *data) {
    JmBenchCommand *command = data;
    g_free(command->name);
    json_decref(command->parameters);
    clear_line(&command->command);
    clear_line(&command->setup);
    clear_line(&command->prepare);
    clear_line(&command->cleanup);
}

void jm_bench_request_clear(JmBenchRequest *request) {
    jm_cli_metering_clear(&request->metering);
    jm_cli_export_clear(&request->export);
    for (int i = 0; i < JM_PLAN_OPTION_COUNT; i++)
        g_free(request->plan[i]);
    g_clear_pointer(&request->commands, g_array_unref);
    clear_line(&request->empty_shell);
}

static guint length_of(GStrv words) {
    return words ? g_strv_length(words) : 0;
}

/* A name that leaves a parameter out would not tell two commands apart. */
static char *name_for(const Typed *typed, guint index, const char *command, json_t *parameters) {
    guint count = length_of(typed->names);
    gboolean is_template = count == 1 && json_object_size(parameters) > 0;
    const char *named = is_template ? typed->names[0] : index < count ? typed->names[index] : NULL;
    const char *pattern = named ? named : command;
    g_autofree char *filled = jm_cli_substitute(pattern, parameters);
    GString *name = g_string_new(filled);
    const char *key;
    json_t *value;
    json_object_foreach(parameters, key, value) {
        g_autofree char *place = g_strconcat("{", key, "}", NULL);
        if (!strstr(pattern, place) && (!named || is_template))
            g_string_append_printf(name, " (%s=%s)", key, json_string_value(value));
    }
    return g_string_free(name, FALSE);
}

static void make_distinct(JmBenchCommand *commands, guint count) {
    for (guint i = count; i-- > 0;) {
        guint twin = 0;
        while (!g_str_equal(commands[twin].name, commands[i].name))
            twin++;
        if (twin == i)
            continue;
        g_autofree char *name = commands[i].name;
        commands[i].name = g_strdup_printf("%s #%u", name, i + 1);
    }
}

static gboolean expand(JmBenchRequest *request, const Typed *typed, const json_t *combinations,
                       GError **error) {
    guint given = length_of(typed->commands), count = given * json_array_size(combinations);
    guint prepares = length_of(typed->prepare);
    if (count == 0)
        return jm_refuse(error, "there is no command; for instance: joulemark bench 'python a.py'");
    if (count > JM_MOST_CONTENDERS)
        return jm_refuse(error, "that makes more than 200 commands; bench them in parts");
    if (length_of(typed->names) > count)
        return jm_refuse(error, "there are more --command-name than commands");
    if (prepares > 1 && prepares != given && prepares != count)
        return jm_refuse(error, "give --prepare once, or once for each command");
    for (guint i = 0; i < count; i++) {
        json_t *parameters = json_array_get(combinations, i / given);
        const char *text = typed->commands[i % given];
        if (!text[strspn(text, " \t\n")])
            return jm_refuse(error, "a command is empty");
        JmBenchCommand command = {
            name_for(typed, i, text, parameters),
            json_incref(parameters),
            {jm_cli_substitute(text, parameters)},
            {jm_cli_substitute(typed->setup, parameters)},
            {jm_cli_substitute(prepares ? typed->prepare[i % prepares] : NULL, parameters)},
            {jm_cli_substitute(typed->cleanup, parameters)}};
        g_array_append_val(request->commands, command);
    }
    make_distinct((JmBenchCommand *)request->commands->data, count);
    return TRUE;
}

/* With no shell, the line is only split into words. */
static gboolean set_argv(JmShellLine *line, const char *shell, GError **error) {
    if (!line->text)
        return TRUE;
    line->argv = !shell
                     ? jm_os_split_line(line->text)
                     : jm_os_shell_argv(g_str_equal(shell, "default") ? NULL : shell, line->text);
    if (line->argv)
        return TRUE;
    g_autofree char *shown = jm_redact_text(shell ? shell : line->text);
    g_set_error(error, JM_ERROR, JM_ERROR_USAGE, "cannot split '%s' into words; check its quotes",
                shown);
    return FALSE;
}

/* Starting a shell costs energy too. It is left out if no command needs it, and otherwise all pay
 * for it alike. */
static gboolean choose_shell(JmBenchRequest *request, const Typed *typed, GError **error) {
    JmBenchCommand *first = (JmBenchCommand *)request->commands->data;
    JmBenchCommand *end = first + request->commands->len;
    const char *named = typed->shell ? typed->shell : "default";
    const char *shell = typed->no_shell || g_str_equal(named, "none") ? NULL : named;
    gboolean needs_shell = typed->shell != NULL;
    for (const JmBenchCommand *it = first; it < end; it++)
        needs_shell |= !jm_os_line_is_plain(it->command.text);
    for (JmBenchCommand *it = first; it < end; it++)
        if (!set_argv(&it->command, needs_shell ? shell : NULL, error) ||
            !set_argv(&it->setup, shell, error) || !set_argv(&it->prepare, shell, error) ||
            !set_argv(&it->cleanup, shell, error))
            return FALSE;
    request->empty_shell.text = needs_shell && shell ? g_strdup("") : NULL;
    return set_argv(&request->empty_shell, shell, error);
}

static gboolean check_plan(const JmBenchRequest *request, GError **error) {
    g_auto(JmPlan) plan;
    jm_plan_init(&plan);
    for (int i = 0; i < JM_PLAN_OPTION_COUNT; i++)
        if (request->plan[i] &&
            !jm_plan_set(&plan, jm_plan_option(i)->key, request->plan[i], error))
            return FALSE;
    return TRUE;
}

static json_t *read_words(JmBenchRequest *r, Typed *t, char **argv, GError **error) {
    const GOptionArg text = G_OPTION_ARG_FILENAME, texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    GOptionEntry plan[JM_PLAN_OPTION_COUNT + 1] = {0};
    for (int i = 0; i < JM_PLAN_OPTION_COUNT; i++) {
        const JmPlanOption *it = jm_plan_option(i);
        plan[i] = (GOptionEntry){it->key, it->letter, 0, text, &r->plan[i], it->help, it->argument};
    }
    const GOptionEntry own[] = {
        {"setup", 's', 0, text, &t->setup, "Run this before a command's runs", "COMMAND"},
        {"prepare", 'p', 0, texts, &t->prepare, "Run this before each run, uncounted", "COMMAND"},
        {"cleanup", 'c', 0, text, &t->cleanup, "Run this after a command's runs", "COMMAND"},
        {"cooldown", 0, 0, text, &t->cooldown, "Rest this long before each run", "SECONDS"},
        {"parameter-list", 'L', 0, text, &t->unused, "Put each value for {NAME}", "NAME A,B,..."},
        {"parameter-scan", 'P', 0, text, &t->unused, "Put each number for {NAME}", "NAME FROM TO"},
        {"parameter-step-size", 'D', 0, text, &t->unused, "The step of that scan", "STEP"},
        {"command-name", 'n', 0, texts, &t->names, "Name the commands, in their order", "NAME"},
        {"shell", 'S', 0, text, &t->shell, "This shell, or none (default: sh or cmd, if needed)",
         "SHELL"},
        {"no-shell", 'N', 0, flag, &t->no_shell, "The same as --shell=none"},
        {"ignore-failure", 'i', 0, flag, &r->ignore_failure, "Count runs that fail, and go on"},
        {"show-output", 0, 0, flag, &r->show_output, "Let the commands print"},
        {"quiet", 'q', 0, flag, &r->quiet, "Print no summary and no progress"},
        {0},
    };
    const GOptionEntry *tables[] = {
        plan, own, r->metering.entries, r->metering.accounting.entries, r->export.entries, NULL};
    JmCliSyntax syntax = {"'COMMAND'...",
                          "Runs commands in turn until the energy of each is known, and compares "
                          "them with the first."};
    g_auto(GStrv) rest = NULL;
    g_autoptr(json_t) combinations = jm_cli_take_parameters(argv, tables, &rest, error);
    if (!combinations || !(t->commands = jm_cli_parse(rest, syntax, tables, error)))
        return NULL;
    if (t->unused) {
        jm_refuse(error, "a parameter's name and values follow -L or -P as separate words");
        return NULL;
    }
    return g_steal_pointer(&combinations);
}

gboolean jm_bench_request_parse(JmBenchRequest *request, char **argv, GError **error) {
    jm_cli_metering_init(&request->metering);
    jm_cli_export_init(&request->export);
    request->commands = g_array_new(FALSE, FALSE, sizeof(JmBenchCommand));
    g_array_set_clear_func(request->commands, clear_command);
    g_auto(Typed) typed = {0};
    g_autoptr(json_t) combinations = read_words(request, &typed, argv, error);
    return combinations && expand(request, &typed, combinations, error) &&
           choose_shell(request, &typed, error) && check_plan(request, error) &&
           jm_cli_number("--cooldown", typed.cooldown, "s", 0, LONGEST_COOLDOWN_S,
                         &request->cooldown_s, error) &&
           jm_cli_metering_finish(&request->metering, error) &&
           jm_cli_export_check(&request->export, error);
}
