#include "meter/control.h"

#include "figure/error.h"
#include "meter/bench_host.h"
#include "meter/desk.h"
#include "sampler/baseline.h"

static char *refuse(const char *why, GError **error) {
    g_set_error_literal(error, JM_ERROR, JM_ERROR_FAILED, why);
    return NULL;
}

/* Within 70 years, so that a sum of a few still fits. */
static int64_t time_of(const char *word) {
    int64_t time_ns = g_ascii_strtoll(word, NULL, 10);
    return CLAMP(time_ns, 0, INT64_MAX / 4);
}

static char *add_facts(JmMeter *meter, const char *argument, GError **error) {
    g_autoptr(json_t) facts = json_loads(argument, 0, NULL);
    if (!json_is_object(facts))
        return refuse("facts must be a JSON object", error);
    jm_meter_add_facts(meter, facts);
    return g_strdup("");
}

static char *start(JmMeter *meter, G_GNUC_UNUSED const char *argument, GError **error) {
    if (!jm_meter_start(meter))
        return refuse("the meter's parent is gone", error);
    const char *path = jm_meter_marks_path(meter);
    return g_strdup(path ? path : "");
}

static char *name_folder(JmMeter *meter, G_GNUC_UNUSED const char *argument,
                         G_GNUC_UNUSED GError **error) {
    const char *folder = jm_meter_folder(meter);
    g_autofree char *slashed = g_strdelimit(g_strdup(folder ? folder : ""), G_DIR_SEPARATOR_S, '/');
    return g_uri_escape_string(slashed, "/", FALSE);
}

static char *list_sensors(JmMeter *meter, G_GNUC_UNUSED const char *argument,
                          G_GNUC_UNUSED GError **error) {
    g_autoptr(json_t) ids = jm_meter_sensor_ids(meter);
    return jm_json_line(ids);
}

static char *report_live(JmMeter *meter, G_GNUC_UNUSED const char *argument,
                         G_GNUC_UNUSED GError **error) {
    g_autoptr(json_t) live = jm_meter_totals(meter);
    return jm_json_line(live);
}

static char *add_note(JmMeter *meter, const char *argument, GError **error) {
    g_auto(GStrv) words = g_strsplit(argument, " ", 2);
    if (g_strv_length(words) < 2)
        return refuse("note takes a code and a text", error);
    jm_meter_add_note(meter, words[0], words[1]);
    return NULL;
}

static char *follow(JmMeter *meter, const char *argument, GError **error) {
    if (!jm_meter_follow(meter, (int)g_ascii_strtoll(argument, NULL, 10)))
        return refuse("there is no such process", error);
    return NULL;
}

static char *embed(JmMeter *meter, G_GNUC_UNUSED const char *argument, GError **error) {
    if (!jm_meter_marks_path(meter))
        return refuse("the marks file cannot be made; set TMPDIR to a folder with room", error);
    jm_meter_embed(meter);
    return NULL;
}

static char *abridge(JmMeter *meter, G_GNUC_UNUSED const char *argument,
                     G_GNUC_UNUSED GError **error) {
    jm_meter_abridge(meter);
    return NULL;
}

static char *settle(JmMeter *meter, G_GNUC_UNUSED const char *argument,
                    G_GNUC_UNUSED GError **error) {
    jm_meter_settle(meter, INT64_MAX);
    return NULL;
}

static char *report_horizon(JmMeter *meter, G_GNUC_UNUSED const char *argument,
                            G_GNUC_UNUSED GError **error) {
    return g_strdup_printf("%" G_GINT64_FORMAT, jm_meter_horizon_ns(meter));
}

static char *report_region(JmMeter *meter, const char *argument, GError **error) {
    g_auto(GStrv) words = g_strsplit(argument, " ", 0);
    g_autofree char *name = g_uri_unescape_string(words[0], NULL);
    gboolean has_window = g_strv_length(words) >= 5;
    if (!name || (words[1] && !has_window))
        return refuse("region takes a name, and then nothing or two times, a count and units",
                      error);
    JmWindow window = {0};
    if (has_window)
        window =
            (JmWindow){time_of(words[1]), time_of(words[2]), g_ascii_strtoll(words[3], NULL, 10),
                       g_ascii_strtod(words[4], NULL), words[5] != NULL};
    g_autoptr(json_t) region = jm_meter_region(meter, name, has_window ? &window : NULL);
    return jm_json_line(region);
}

static char *end_lap(JmMeter *meter, const char *argument, G_GNUC_UNUSED GError **error) {
    char *rest;
    double cpu_s = g_ascii_strtod(argument, &rest) / 1e6;
    g_autoptr(json_t) lap = jm_meter_lap(meter, cpu_s, *rest ? rest + 1 : NULL);
    return jm_json_line(lap);
}

static char *take_idle(JmMeter *meter, const char *argument, G_GNUC_UNUSED GError **error) {
    int64_t length_ns = time_of(argument);
    jm_meter_idle(meter, length_ns > 0 ? length_ns : JM_BASELINE_AUTO);
    g_autoptr(json_t) run = jm_meter_result(meter);
    g_autoptr(json_t) both = json_pack("{sO sO*}", "idle", json_object_get(run, "idle"),
                                       "idle_loaded", json_object_get(run, "idle_loaded"));
    return jm_json_line(both);
}

static char *report_result(JmMeter *meter, G_GNUC_UNUSED const char *argument,
                           G_GNUC_UNUSED GError **error) {
    jm_meter_settle(meter, INT64_MAX);
    g_autoptr(json_t) run = jm_meter_result(meter);
    return jm_json_line(run);
}

static char *stop(JmMeter *meter, const char *argument, GError **error) {
    g_auto(GStrv) words = g_strsplit(argument, " ", 5);
    if (g_strv_length(words) < 4)
        return refuse("stop takes a time, a status, an exit status and a CPU time", error);
    JmOutcome outcome = {time_of(words[0]), words[1], (int)g_ascii_strtoll(words[2], NULL, 10),
                         g_ascii_strtod(words[3], NULL) / 1e6, words[4]};
    g_autoptr(json_t) run = jm_meter_stop(meter, &outcome);
    return jm_json_line(run);
}

static char *amend(JmMeter *meter, const char *argument, GError **error) {
    g_autofree char *added = add_facts(meter, argument, error);
    g_autoptr(json_t) run = added ? jm_meter_save(meter) : NULL;
    return run ? jm_json_line(run) : NULL;
}

#define IN(phase) (1 << (phase))
#define WORKLOAD_TOO IN(JM_METER_STOPPED + 1)
#define ALWAYS (IN(JM_METER_NEW) | IN(JM_METER_RUNNING) | IN(JM_METER_STOPPED))

static const struct {
    const char *verb;
    int phases;
    char *(*answer)(JmMeter *meter, const char *argument, GError **error);
} REQUESTS[] = {
    {"facts", IN(JM_METER_NEW) | IN(JM_METER_RUNNING), add_facts},
    {"note", IN(JM_METER_NEW) | IN(JM_METER_RUNNING), add_note},
    {"follow", IN(JM_METER_NEW) | IN(JM_METER_RUNNING), follow},
    {"embed", IN(JM_METER_NEW), embed},
    {"abridge", IN(JM_METER_NEW), abridge},
    {"start", IN(JM_METER_NEW), start},
    {"folder", ALWAYS, name_folder},
    {"sensors", ALWAYS, list_sensors},
    {"live", IN(JM_METER_RUNNING), report_live},
    {"settle", IN(JM_METER_RUNNING), settle},
    {"horizon", IN(JM_METER_RUNNING) | IN(JM_METER_STOPPED) | WORKLOAD_TOO, report_horizon},
    {"region", IN(JM_METER_RUNNING) | IN(JM_METER_STOPPED) | WORKLOAD_TOO, report_region},
    {"idle", IN(JM_METER_RUNNING) | WORKLOAD_TOO, take_idle},
    {"result", IN(JM_METER_RUNNING) | IN(JM_METER_STOPPED) | WORKLOAD_TOO, report_result},
    {"benched", IN(JM_METER_RUNNING) | IN(JM_METER_STOPPED) | WORKLOAD_TOO, jm_bench_host_result},
    {"lap", IN(JM_METER_RUNNING), end_lap},
    {"stop", IN(JM_METER_RUNNING), stop},
    {"amend", IN(JM_METER_STOPPED), amend},
};

static char *dispatch(JmMeter *meter, const char *request, gboolean from_parent, GError **error) {
    g_auto(GStrv) parts = g_strsplit(request, " ", 2);
    for (size_t i = 0; i < G_N_ELEMENTS(REQUESTS); i++) {
        if (g_strcmp0(parts[0], REQUESTS[i].verb) != 0)
            continue;
        if (!from_parent && !(REQUESTS[i].phases & WORKLOAD_TOO))
            return refuse("only the meter's parent may ask that", error);
        if (!(REQUESTS[i].phases & IN(jm_meter_phase(meter))))
            return refuse("the meter cannot do that at this point of its run", error);
        return REQUESTS[i].answer(meter, parts[1] ? parts[1] : "", error);
    }
    return refuse("the meter does not know that request", error);
}

static char *answer(JmMeter *meter, const char *request, gboolean from_parent, GError **error) {
    g_auto(GStrv) parts = g_strsplit(request, " ", 3);
    if (g_strv_length(parts) < 3 || !g_str_equal(parts[0], "as"))
        return dispatch(meter, request, from_parent, error);
    g_autofree char *line = dispatch(meter, parts[2], from_parent, error);
    if (*error)
        return NULL;
    g_autoptr(json_t) result = json_loads(line, 0, NULL);
    char *view = result ? jm_meter_view(meter, result, parts[1]) : NULL;
    return view ? view : refuse("the meter cannot answer in that format", error);
}

void jm_control_refuse(JmLink *link, const GError *error) {
    gboolean usage = g_error_matches(error, JM_ERROR, JM_ERROR_USAGE);
    jm_link_reply(link, usage ? JM_REPLY_USAGE : JM_REPLY_ERROR, error->message);
}

typedef struct {
    JmMeter *meter;
    JmLink *link;
    GAsyncQueue *requests;
    JmBenchHost *bench;
    int hung_up;
} Listener;

static void *listen_for_requests(void *context) {
    Listener *listener = context;
    for (const char *request; (request = jm_link_next_request(listener->link, INT64_MAX));) {
        if (g_str_has_prefix(request, "stop "))
            jm_meter_hurry(listener->meter);
        g_async_queue_push(listener->requests, g_strdup(request));
        jm_meter_wake(listener->meter);
    }
    g_atomic_int_set(&listener->hung_up, TRUE);
    jm_meter_hurry(listener->meter);
    return NULL;
}

static gboolean answer_next(Listener *listener) {
    g_autofree char *request = g_async_queue_try_pop(listener->requests);
    if (!request)
        return FALSE;
    g_autoptr(GError) error = NULL;
    g_autofree char *text = jm_bench_host_knows(request)
                                ? jm_bench_host_answer(listener->bench, request, &error)
                                : answer(listener->meter, request, TRUE, &error);
    if (error)
        jm_control_refuse(listener->link, error);
    else
        jm_link_reply(listener->link, JM_REPLY_OK, text ? text : "");
    return TRUE;
}

void jm_control_answer_workload(JmMeter *meter, JmDesk *desk) {
    g_autofree char *question = desk ? jm_desk_take(desk) : NULL;
    if (!question)
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *text = answer(meter, question, FALSE, &error);
    if (error)
        jm_desk_reply(desk, JM_REPLY_ERROR, error->message);
    else
        jm_desk_reply(desk, JM_REPLY_OK, text ? text : "");
}

static void save_abandoned_run(JmMeter *meter) {
    jm_meter_add_note(meter, "abandoned",
                      "The process that started the meter was killed, so the run ends there; the "
                      "work itself may have gone on.");
    json_decref(jm_meter_stop(meter, &(JmOutcome){jm_os_now_ns(), "interrupted"}));
}

void jm_control_serve(JmMeter *meter, JmLink *link) {
    g_autoptr(GAsyncQueue) requests = g_async_queue_new_full(g_free);
    g_autoptr(JmBenchHost) bench = jm_bench_host_new(meter);
    Listener listener = {meter, link, requests, bench};
    GThread *thread = g_thread_new("control", listen_for_requests, &listener);
    JmDesk *desk = jm_desk_new(meter);
    while (answer_next(&listener) || (!g_atomic_int_get(&listener.hung_up) && jm_meter_turn(meter)))
        jm_control_answer_workload(meter, desk);
    jm_link_hang_up(link);
    g_thread_join(thread);
    if (jm_meter_phase(meter) == JM_METER_RUNNING)
        save_abandoned_run(meter);
    g_clear_pointer(&desk, jm_desk_free);
}
