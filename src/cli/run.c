/* `joulemark run`: supervises a command, with the meter beside it. Once the options are accepted,
 * nothing that goes wrong with metering keeps the command from running or changes its status. */
#include "cli/commands.h"
#include "cli/metering.h"
#include "cli/options.h"
#include "cli/run_rank.h"
#include "cli/style.h"
#include "cli/title.h"
#include "figure/error.h"
#include "meter/provenance.h"
#include "os/job.h"
#include "report/summary.h"

typedef struct {
    JmCliMetering metering;
    gboolean quiet;
    char *json_path;
    GStrv command;
} Request;

static void clear_request(Request *request) {
    jm_cli_metering_clear(&request->metering);
    g_free(request->json_path);
    g_strfreev(request->command);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, clear_request)

static gboolean parse(char **argv, Request *request, GError **error) {
    jm_cli_metering_init(&request->metering);
    request->metering.takes_display = TRUE;
    const GOptionEntry own[] = {
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &request->quiet, "Print no summary and no live power"},
        JM_CLI_JSON_OPTION(&request->json_path),
        {0},
    };
    const GOptionEntry *tables[] = {request->metering.entries, request->metering.accounting.entries,
                                    own, NULL};
    JmCliSyntax syntax = {"-- COMMAND...", "Runs a command and measures its energy.", TRUE};
    request->command = jm_cli_parse(argv, syntax, tables, error);
    if (request->command && !*request->command) {
        g_set_error(error, JM_ERROR, JM_ERROR_USAGE,
                    "there is no command to run; for instance: joulemark run -- python train.py");
        return FALSE;
    }
    return request->command && jm_cli_metering_finish(&request->metering, error) &&
           jm_cli_check_output(request->json_path, error);
}

static JmRemote *start_meter(const Request *request, GError **error) {
    g_autoptr(JmRemote) meter = jm_cli_metering_spawn(&request->metering, error);
    if (meter && !request->json_path)
        jm_remote_ask(meter, "abridge", NULL, JM_METER_PATIENCE_NS, NULL);
    g_autoptr(json_t) facts = jm_provenance_of_command((const char **)request->command);
    if (!meter || !jm_remote_start(meter, facts, request->metering.options.idle_ns, error))
        return NULL;
    if (jm_is_launcher(request->command[0]))
        jm_remote_ask(meter, "note",
                      "launcher Only this machine was metered, and marks from others do not "
                      "arrive. To meter every node, put `joulemark run` after the launcher.",
                      JM_METER_PATIENCE_NS, NULL);
    return g_steal_pointer(&meter);
}

static JmRank *join_node(const Request *request, const JmLaunch *launch, GError **error) {
    g_autoptr(GPtrArray) options = jm_cli_metering_arguments(&request->metering);
    g_autoptr(json_t) facts = jm_provenance_of_command((const char **)request->command);
    return jm_rank_join(launch, options, facts, request->metering.options.idle_ns, error);
}

static JmJobEnd supervise(const Request *request, JmRemote *meter, const JmRank *rank) {
    g_auto(GStrv) environment = meter  ? jm_remote_environment(meter)
                                : rank ? jm_rank_environment(rank)
                                       : NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(JmJob) job = jm_os_job_start(request->command, environment, &error);
    if (!job) {
        jm_cli_fail(error);
        return (JmJobEnd){JM_EXIT_CANNOT_EXECUTE, .time_ns = jm_os_now_ns()};
    }
    JmJobEnd end;
    JmTitle title = {0};
    while (!jm_os_job_wait(job, JM_NS_PER_S, &end))
        if (meter && !request->quiet)
            jm_title_update(&title, meter);
    jm_title_restore(&title);
    return end;
}

static JmOutcome outcome_of(const JmJobEnd *end) {
    const char *status = end->interrupted ? "interrupted" : end->status ? "failed" : "complete";
    return (JmOutcome){end->time_ns, status, end->status, end->cpu_s, end->signal_name};
}

static void report(const Request *request, JmRemote *meter, const JmOutcome *outcome) {
    g_autoptr(GError) error = NULL;
    gboolean rescued;
    g_autoptr(json_t) run = jm_remote_stop(meter, outcome, &rescued, &error);
    if (run && !request->quiet) {
        g_autofree char *summary = jm_summary_text(run, jm_cli_style(stderr));
        fprintf(stderr, "\n%s", summary);
    } else if (run && rescued) {
        jm_cli_warn("the meter died before the command ended, so the figures are a lower bound");
    }
    if (!run || !jm_cli_write_json(request->json_path, run, &error))
        jm_cli_fail(error);
}

static int meter_command(char **argv, JmJobEnd *end) {
    g_auto(Request) request = {0};
    g_autoptr(GError) error = NULL;
    if (!parse(argv, &request, &error))
        return jm_cli_fail(error);
    int status = jm_os_job_check(request.command[0], &error);
    if (status != 0) {
        jm_cli_fail(error);
        return status;
    }
    g_autoptr(JmLaunch) launch = jm_launch_detect(request.metering.name);
    g_autoptr(JmRank) rank = launch ? join_node(&request, launch, &error) : NULL;
    g_autoptr(JmRemote) meter = launch ? NULL : start_meter(&request, &error);
    if (g_error_matches(error, JM_ERROR, JM_ERROR_USAGE))
        return jm_cli_fail(error);
    if (!meter && !rank)
        jm_cli_warn("%s, so the command runs unmetered", error->message);
    *end = supervise(&request, meter, rank);
    JmOutcome outcome = outcome_of(end);
    if (meter)
        report(&request, meter, &outcome);
    if (rank)
        jm_cli_rank_report(rank, &outcome, request.quiet, request.json_path);
    return 0;
}

int jm_cli_run(char **argv) {
    JmJobEnd end = {0};
    int refusal = meter_command(argv, &end);
    return refusal ? refusal : jm_os_job_pass_on(&end);
}
