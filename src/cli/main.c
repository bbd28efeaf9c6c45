#include "cli/commands.h"
#include "cli/options.h"
#include "os/program.h"

typedef struct {
    const char *name;
    int (*run)(char **argv);
    const char *summary; /* NULL keeps a command out of the help */
} Command;

static int print_version(G_GNUC_UNUSED char **argv) {
    puts("joulemark " JM_VERSION);
    return 0;
}

static const Command COMMANDS[] = {
    {"run", jm_cli_run, "Measure a command and its regions"},
    {"sensors", jm_cli_sensors, "List what can be metered here, and how to fix what cannot"},
    {"mark", jm_cli_mark, "Mark a region or report a metric from a script"},
    {"list", jm_cli_list, "List the stored runs"},
    {"show", jm_cli_show, "Show a stored run, even a live or killed one"},
    {"bench", jm_cli_bench, "Repeat commands until their energy is known, and compare them"},
    {"compare", jm_cli_compare, "Compare stored runs or benches"},
    {"report", jm_cli_report, "Write a report: one page of HTML, Markdown or LaTeX"},
    {"llm", jm_cli_llm, "Measure a language model's joules per token"},
    {"score", jm_cli_score, "Score a language model on multiple-choice questions"},
    {"fit", jm_cli_fit, "Size a model's weights and KV cache against a memory"},
    {"ladder", jm_cli_ladder, "Say whether a dearer model's accuracy is worth its energy"},
    {"breakeven", jm_cli_breakeven, "Find after how many uses a training pays off"},
    {"cost", jm_cli_cost, "Price a run in energy, money and carbon, up to a fleet's year"},
    {"study", jm_cli_study, "Measure, score and report a whole comparison from one file"},
    {"search", jm_cli_search, "Search a command's parameters for the best trade-offs"},
    {"import", jm_cli_import, "Store figures and logs that other meters made"},
    {"export", jm_cli_emissions, "Write stored runs in CodeCarbon's layout"},
    {"serve", jm_cli_serve, "Serve energy to Prometheus, and as a sensor to other machines"},
    {"meter", jm_cli_meter, NULL},
    {"complete", jm_cli_complete, NULL},
    {"--version", print_version, NULL},
};

static int print_help(FILE *stream, int status) {
    fputs("Usage: joulemark COMMAND [OPTION...]\n\n"
          "Measures the energy of a model or of any command.\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (COMMANDS[i].summary)
            fprintf(stream, "  %-10s %s\n", COMMANDS[i].name, COMMANDS[i].summary);
    fputs("\nStart with 'joulemark run -- python train.py'. Each command has a --help.\n", stream);
    return status;
}

static int dispatch(char **argv) {
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (g_str_equal(argv[0], COMMANDS[i].name))
            return COMMANDS[i].run(argv);
    jm_cli_warn("'%s' is not a command; see 'joulemark --help'", argv[0]);
    return JM_EXIT_USAGE;
}

int main(int argc, char **argv) {
    argv = jm_os_program_begin(argv);
    if (argc < 2)
        return print_help(stderr, JM_EXIT_USAGE);
    if (argc == 3 && g_str_equal(argv[1], "help"))
        return dispatch((char *[]){argv[2], "--help", NULL});
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]))
        return print_help(stdout, 0);
    return dispatch(argv + 1);
}
