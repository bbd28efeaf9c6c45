#include "meter/bench_host.h"

#include "bench/protocol.h"
#include "figure/error.h"
#include "run/batches.h"
#include "trace/redact.h"
#include "trace/trace.h"

#include <math.h>

/* A batch spans this many of the slowest sensor's ticks, taken as 0.1 s at least. Where contenders
 * take turns, the power changes at a batch's ends, and those must weigh less. */
static const double TICKS_ALONE = 2, TICKS_IN_TURNS = 3, SHORTEST_TICK_S = 0.1, LONGEST_TICK_S = 10;

#define ONLY_ONE "a meter holds one bench, and this one has begun"

/* In characters. All the contenders share one row of the trace. */
enum { LONGEST_TEXT = 1000 };

struct JmBenchHost {
    JmMeter *meter;
    JmPlan plan;
    json_t *fact;         /* "bench" */
    JmProtocol *protocol; /* from the first "next" on */
    int64_t reported_ns;
    gboolean has_marked[JM_MOST_CONTENDERS]; /* the plan's region */
};

JmBenchHost *jm_bench_host_new(JmMeter *meter) {
    JmBenchHost *host = g_new(JmBenchHost, 1);
    *host = (JmBenchHost){meter, .fact = json_pack("{s[]}", "contenders")};
    jm_plan_init(&host->plan);
    return host;
}

void jm_bench_host_free(JmBenchHost *host) {
    g_clear_pointer(&host->protocol, jm_protocol_free);
    jm_plan_clear(&host->plan);
    json_decref(host->fact);
    g_free(host);
}

G_GNUC_PRINTF(2, 3)
static char *refuse(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(JM_ERROR, JM_ERROR_USAGE, format, arguments));
    va_end(arguments);
    return NULL;
}

static json_t *contenders_of(const JmBenchHost *host) {
    return json_object_get(host->fact, "contenders");
}

static char *set_option(JmBenchHost *host, char **words, GError **error) {
    g_autofree char *value = g_uri_unescape_string(words[0] && words[1] ? words[1] : "", NULL);
    if (!words[0] || !value)
        return refuse(error, "plan takes a key and a percent-encoded value");
    if (g_str_equal(words[0], "shell-s"))
        json_object_set_new(host->fact, "shell_s", jm_json_number(g_ascii_strtod(value, NULL)));
    else if (g_str_equal(words[0], "by-unit"))
        json_object_set_new(host->fact, "by_unit", json_true());
    else
        jm_plan_set(&host->plan, words[0], value, error);
    return NULL;
}

/* Cut after redacting: half a key would no longer be recognised as one. */
static json_t *storable(const char *text, gboolean is_label) {
    g_autofree char *safe = is_label ? jm_redact_label(text) : jm_redact_text(text);
    if (g_utf8_strlen(safe, -1) <= LONGEST_TEXT)
        return json_string(safe);
    return json_sprintf("%.*s[cut]", (int)(g_utf8_offset_to_pointer(safe, LONGEST_TEXT) - safe),
                        safe);
}

/* A parameter's name may be all that shows its value to be a secret. */
static json_t *storable_parameters(json_t *given) {
    json_t *parameters = json_object(), *value;
    const char *key;
    json_object_foreach(given, key, value) {
        const char *text = json_is_string(value) ? json_string_value(value) : "";
        g_autofree char *both = g_strconcat(key, "=", text, NULL), *safe = jm_redact_text(both);
        json_object_set_new(parameters, key,
                            storable(g_str_equal(both, safe) ? text : JM_REDACTED, FALSE));
    }
    return parameters;
}

static char *add_contender(JmBenchHost *host, char **words, GError **error) {
    g_autofree char *name = g_uri_unescape_string(words[0], NULL);
    g_autoptr(json_t) more = json_loads(words[0] && words[1] ? words[1] : "{}", 0, NULL);
    if (!name || !*name || !json_is_object(more))
        return refuse(error, "a contender needs a name");
    if (json_array_size(contenders_of(host)) == JM_MOST_CONTENDERS)
        return refuse(error, "a bench takes at most %d contenders", JM_MOST_CONTENDERS);
    const char *command = jm_json_get_text(more, "command", NULL);
    gboolean is_label = !command || !g_str_has_prefix(name, command);
    json_array_append_new(contenders_of(host),
                          json_pack("{so so* so}", "name", storable(name, is_label), "command",
                                    command ? storable(command, FALSE) : NULL, "parameters",
                                    storable_parameters(json_object_get(more, "parameters"))));
    if (json_dumpb(host->fact, NULL, 0, JSON_COMPACT) > JM_TRACE_LONGEST_ROW / 5)
        return refuse(error, "the commands and their parameters are too long together");
    return NULL;
}

static void write_fact(JmBenchHost *host) {
    g_autoptr(json_t) facts = json_pack("{sO}", "bench", host->fact);
    jm_meter_add_facts(host->meter, facts);
}

static double slowest_tick_s(JmMeter *meter) {
    g_autoptr(json_t) run = jm_meter_result(meter);
    const json_t *sensors = json_object_get(run, "sensors");
    double parts_s = NAN, wholes_s = NAN;
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        const json_t *sensor = json_array_get(sensors, i);
        gboolean counts = g_str_equal(jm_json_get_text(sensor, "role", ""), "part") ||
                          json_is_true(json_object_get(json_object_get(sensor, "facts"), "named"));
        double *slowest_s = counts ? &parts_s : &wholes_s;
        *slowest_s = fmax(*slowest_s, jm_json_get_number(sensor, "period_s", 0));
    }
    return fmin(fmax(isnan(parts_s) ? wholes_s : parts_s, SHORTEST_TICK_S), LONGEST_TICK_S);
}

static void begin(JmBenchHost *host) {
    const JmPlan *plan = &host->plan;
    int count = (int)json_array_size(contenders_of(host));
    double batch_s = (count > 1 ? TICKS_IN_TURNS : TICKS_ALONE) * slowest_tick_s(host->meter);
    json_object_update_new(host->fact,
                           json_pack("{sI sf ss? so ss? sf}", "seed", (json_int_t)plan->seed,
                                     "precision", plan->precision, "region", plan->region, "units",
                                     jm_json_number(plan->units > 0 ? plan->units : NAN), "unit",
                                     plan->unit, "batch_s", batch_s));
    write_fact(host);
    host->protocol = jm_protocol_new(plan, count, batch_s);
}

static void take_report(JmBenchHost *host, char **words) {
    JmStep step = jm_protocol_step(host->protocol);
    g_autoptr(json_t) text =
        json_pack("{si si so*}", "contender", step.contender, "round", step.round, "cpu_s",
                  words[1] ? json_real(g_ascii_strtod(words[1], NULL) / JM_NS_PER_S) : NULL);
    g_autofree char *line = jm_json_line(text);
    jm_meter_add_record(host->meter,
                        (JmRecord){JM_RECORD_BATCH, .count = step.runs,
                                   .name = jm_batch_phase_name(step.phase), .text = line});
    jm_protocol_ran(host->protocol, g_ascii_strtod(words[0], NULL) / JM_NS_PER_S,
                    (double)(jm_os_now_ns() - host->reported_ns) / JM_NS_PER_S);
}

/* A sample that no sensor saw is left out. `arrays` keeps the values. */
static JmSamples samples_of(const json_t *cost, GPtrArray *arrays) {
    const json_t *list = json_object_get(cost, "values");
    if (!list)
        return (JmSamples){0};
    GArray *values = g_array_sized_new(FALSE, FALSE, sizeof(double), 1);
    g_ptr_array_add(arrays, values);
    for (size_t i = 0; i < json_array_size(list); i++) {
        double value = json_number_value(json_array_get(list, i));
        if (json_is_number(json_array_get(list, i)))
            g_array_append_val(values, value);
    }
    return (JmSamples){(double *)values->data, values->len,
                       jm_json_get_number(cost, "resolution", 0)};
}

static void look(JmBenchHost *host, JmStep step) {
    if (step.action == JM_STEP_LOOK)
        jm_meter_settle(host->meter, INT64_MAX);
    g_autoptr(json_t) costs = jm_meter_costs(host->meter, step.phase == JM_BATCH_TIMED);
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    JmCosts each[JM_MOST_CONTENDERS];
    for (size_t i = 0; i < json_array_size(contenders_of(host)); i++)
        for (size_t k = 0; k < JM_MOST_COSTS; k++)
            each[i].figures[k] = samples_of(json_array_get(json_array_get(costs, i), k), arrays);
    (step.action == JM_STEP_DONE ? jm_protocol_confirm : jm_protocol_look)(host->protocol, each);
}

/* The closing baseline brings the readings that settle the last samples, so a look follows it. */
static JmStep next_order(JmBenchHost *host) {
    JmStep step;
    while ((step = jm_protocol_step(host->protocol)).action == JM_STEP_LOOK ||
           step.action == JM_STEP_GLANCE)
        look(host, step);
    if (step.action == JM_STEP_DONE) {
        jm_meter_idle_again(host->meter);
        look(host, (JmStep){JM_STEP_DONE, JM_BATCH_TIMED});
    }
    return jm_protocol_step(host->protocol);
}

static char *describe(const JmBenchHost *host, JmStep step) {
    JmProgress progress = jm_protocol_progress(host->protocol);
    g_autofree char *region = jm_batch_region(step.phase, step.contender);
    return g_strdup_printf("%d %" G_GINT64_FORMAT " %.0f %.0f %s", step.contender, step.runs,
                           isfinite(progress.left_s) ? 1e3 * progress.left_s : -1,
                           progress.margin < 1e6 ? 1e6 * progress.margin : -1, region);
}

/* Better said after a contender's first batch than after all of them. */
static gboolean check_region(JmBenchHost *host, GError **error) {
    int contender = jm_protocol_step(host->protocol).contender;
    if (!host->plan.region || host->has_marked[contender])
        return TRUE;
    JmWindow window = {host->reported_ns, jm_os_now_ns()};
    g_autoptr(json_t) region = jm_meter_region(host->meter, host->plan.region, &window);
    host->has_marked[contender] = jm_json_get_number(region, "duration_s", 1) > 0;
    if (!host->has_marked[contender])
        refuse(error, "'%s' marked no region '%s'",
               jm_json_get_text(json_array_get(contenders_of(host), contender), "name", ""),
               host->plan.region);
    return host->has_marked[contender];
}

static char *next(JmBenchHost *host, char **words, GError **error) {
    if (jm_meter_phase(host->meter) != JM_METER_RUNNING || !json_array_size(contenders_of(host)))
        return refuse(error, "a bench needs a running meter and a contender");
    if (host->protocol && (!words[0] || jm_protocol_stop_reason(host->protocol)))
        return refuse(error, ONLY_ONE);
    if (!host->protocol)
        begin(host);
    else if (check_region(host, error))
        take_report(host, words);
    else
        return NULL;
    host->reported_ns = jm_os_now_ns();
    JmStep step = next_order(host);
    if (step.action == JM_STEP_RUN)
        return describe(host, step);
    json_object_set_new(host->fact, "stopped",
                        json_string(jm_protocol_stop_reason(host->protocol)));
    write_fact(host);
    return g_strdup("done");
}

static const struct {
    const char *verb;
    char *(*answer)(JmBenchHost *host, char **words, GError **error);
} REQUESTS[] = {{"plan", set_option}, {"contender", add_contender}, {"next", next}};

static size_t find_request(const char *request) {
    g_autofree char *verb = g_strndup(request, strcspn(request, " "));
    size_t i = 0;
    while (i < G_N_ELEMENTS(REQUESTS) && !g_str_equal(verb, REQUESTS[i].verb))
        i++;
    return i;
}

gboolean jm_bench_host_knows(const char *request) {
    return find_request(request) < G_N_ELEMENTS(REQUESTS);
}

char *jm_bench_host_answer(JmBenchHost *host, const char *request, GError **error) {
    size_t i = find_request(request);
    const char *argument = request + strlen(REQUESTS[i].verb);
    g_auto(GStrv) words = g_strsplit(argument + (*argument == ' '), " ", 2);
    if (host->protocol && REQUESTS[i].answer != next)
        return refuse(error, ONLY_ONE);
    return REQUESTS[i].answer(host, words, error);
}

char *jm_bench_host_result(JmMeter *meter, const char *argument, GError **error) {
    g_autoptr(json_t) run = jm_meter_result(meter);
    json_t *result =
        json_array_get(json_object_get(run, "results"), g_ascii_strtoull(argument, NULL, 10));
    if (!result)
        return refuse(error, "the run has benched no such contender");
    json_object_set(result, "count", json_object_get(result, "runs"));
    json_object_set(result, "duration_s",
                    json_object_get(json_object_get(result, "time"), "value"));
    json_object_set(result, "idle", json_object_get(run, "idle"));
    return jm_json_line(result);
}
