#include "serve/exporter.h"

#include "meter/provenance.h"
#include "meter/recorder.h"
#include "meter/station.h"
#include "sensor/cpu_clock.h"
#include "sensor/cpu_rating.h"
#include "serve/endpoint.h"
#include "serve/page.h"

#define TURN_NS (250 * JM_NS_PER_MS)

/* A sensor with its sampler. */
typedef struct {
    JmExporter *exporter;
    int index;
    JmStation *station;
    int64_t asked_ns;
} Post;

struct JmExporter {
    const JmExporterOptions *options;
    int port;
    JmSurvey *survey; /* its sensors, then the machine's clock if the CPU is estimated */
    JmOutlet *outlets;
    Post *posts;
    JmInbox *inbox;
    JmFeed *feed;
    JmPage *page;
    JmEndpoint *endpoint;
    JmTokens *tokens;     /* or NULL */
    JmRecorder *recorder; /* or NULL */
    const char *token_problem;
    int64_t started_ns, page_due_ns;
    gboolean has_begun; /* the trace has its START */
};

static int64_t now_ns(G_GNUC_UNUSED void *context) {
    return jm_os_now_ns();
}

static int64_t suspended_ns(G_GNUC_UNUSED void *context) {
    return jm_os_suspended_ns();
}

/* No client has any say in when a guarded sensor is read. */
static gboolean is_followed(const Post *post) {
    return !post->exporter->outlets[post->index].is_guarded &&
           jm_feed_is_followed(post->exporter->feed, post->index, jm_os_now_ns());
}

/* A follower's marks are not known here, so every moment may be near one. */
static int64_t latest_mark_ns(void *context) {
    return is_followed(context) ? jm_os_now_ns() : 0;
}

/* What is served is the whole machine's work. */
static JmOwner owner(G_GNUC_UNUSED void *context, G_GNUC_UNUSED int pid) {
    return JM_OWNER_WORKLOAD;
}

static void show(void *context, const JmRecord *record) {
    JmExporter *exporter = context;
    jm_feed_add(exporter->feed, record);
    if (exporter->recorder)
        jm_recorder_add(exporter->recorder, record);
    if (record->type == JM_RECORD_NOTE) {
        g_autofree char *text =
            g_strconcat(exporter->outlets[record->sensor].info->name, ": ", record->text, NULL);
        if (record->count <= 1)
            exporter->options->warn(text);
    }
}

static void take(void *context, const JmRecord *record) {
    JmExporter *exporter = context;
    jm_outlet_add(&exporter->outlets[record->sensor], record, (JmSink){show, exporter});
}

static gboolean cpu_is_a_part(const JmSurvey *survey) {
    for (guint i = 0; i < survey->sensors->len; i++) {
        const JmSensorInfo *info = &((JmSensor *)survey->sensors->pdata[i])->info;
        if (info->role == JM_ROLE_PART &&
            jm_boundary_reach(info->boundary) & JM_BOUNDARY_CPU_PACKAGE)
            return TRUE;
    }
    return FALSE;
}

static void open_outlets(JmExporter *exporter, json_t *rating) {
    GPtrArray *sensors = exporter->survey->sensors;
    if (!cpu_is_a_part(exporter->survey)) {
        JmSensor *clock = jm_machine_clock_new();
        json_object_set(clock->info.facts, "cpu_rating", rating);
        g_ptr_array_add(sensors, clock);
    }
    exporter->outlets = g_new(JmOutlet, sensors->len);
    exporter->posts = g_new0(Post, sensors->len);
    json_t *served = json_array();
    for (guint i = 0; i < sensors->len; i++) {
        jm_outlet_init(&exporter->outlets[i], sensors->pdata[i]);
        json_array_append_new(served, jm_outlet_describe(&exporter->outlets[i]));
    }
    exporter->feed = jm_feed_new(served, jm_survey_blind_spots_json(exporter->survey));
}

static void open_trace(JmExporter *exporter, const char *sysfs, json_t *rating) {
    JmRecorder *recorder = exporter->recorder = jm_recorder_new(exporter->options->warn);
    g_autoptr(json_t) facts = jm_provenance_of_machine(sysfs);
    json_object_update_new(facts, json_pack("{ss so sO}", "name", "serve", "blind_spots",
                                            jm_survey_blind_spots_json(exporter->survey),
                                            "cpu_rating", rating));
    const char *key;
    json_t *value;
    json_object_foreach(facts, key, value) {
        jm_recorder_add_fact(recorder, key, json_incref(value));
    }
    for (guint i = 0; i < exporter->survey->sensors->len; i++) {
        g_autoptr(json_t) info = jm_outlet_describe(&exporter->outlets[i]);
        jm_recorder_add_json(recorder, (JmRecord){JM_RECORD_SENSOR, (int)i}, info);
    }
    jm_recorder_open(recorder);
}

static void warn_of_survey(const JmExporter *exporter) {
    const JmSurvey *survey = exporter->survey;
    for (guint i = 0; i < survey->warnings->len; i++)
        exporter->options->warn(survey->warnings->pdata[i]);
    for (guint i = 0; i < survey->blind_spots->len; i++) {
        const JmBlindSpot *spot = survey->blind_spots->pdata[i];
        g_autofree char *text = g_strconcat(spot->name, " is not measured: ", spot->reason, NULL);
        if (!spot->left_out)
            exporter->options->warn(text);
    }
}

JmExporter *jm_exporter_new(const JmExporterOptions *options, GError **error) {
    JmSensorQuery query = jm_sensor_query(options->gpus, options->sensors);
    JmSurvey *survey = jm_survey_new(&query, error);
    if (!survey)
        return NULL;
    JmExporter *exporter = g_new(JmExporter, 1);
    *exporter = (JmExporter){options, options->port, survey, .inbox = jm_inbox_new(),
                             .started_ns = jm_os_now_ns()};
    g_autoptr(json_t) rating = jm_cpu_rating(query.sysfs, options->tdp_w);
    open_outlets(exporter, rating);
    exporter->page =
        jm_page_new(exporter->outlets, survey->sensors->len, rating, exporter->started_ns);
    exporter->endpoint = jm_endpoint_new(options->host, &exporter->port, exporter->feed, error);
    if (!exporter->endpoint ||
        (options->llm && !(exporter->tokens = jm_tokens_new(options->llm, error)))) {
        jm_exporter_close(exporter);
        return NULL;
    }
    warn_of_survey(exporter);
    if (options->keeps_trace)
        open_trace(exporter, query.sysfs, rating);
    for (guint i = 0; i < survey->sensors->len; i++) {
        Post *post = &exporter->posts[i];
        *post = (Post){exporter, (int)i};
        JmWorld world = {now_ns, suspended_ns, latest_mark_ns, owner, post};
        post->station = jm_station_new(survey->sensors->pdata[i], (int)i, world, exporter->inbox);
    }
    jm_endpoint_publish(exporter->endpoint, jm_page_render(exporter->page, NULL, jm_os_now_ns()));
    return exporter;
}

int jm_exporter_port(const JmExporter *exporter) {
    return exporter->port;
}

/* Has a guarded sensor read when its next value is due, and a followed one's buffer drained. */
static int64_t turn_post(Post *post) {
    int64_t time_ns = jm_os_now_ns(), due_ns = INT64_MAX;
    gboolean is_guarded = post->exporter->outlets[post->index].is_guarded;
    if (is_guarded || is_followed(post)) {
        int64_t interval_ns = is_guarded ? JM_GUARD_INTERVAL_NS : TURN_NS;
        if (time_ns >= post->asked_ns + interval_ns)
            jm_station_request(post->station, post->asked_ns = time_ns);
        due_ns = post->asked_ns + interval_ns;
    }
    int64_t station_due_ns = jm_station_turn(post->station, time_ns);
    return MIN(due_ns, station_due_ns);
}

/* The earliest time that the totals of the sensors that are up reach; INT64_MAX if none is. */
static int64_t reach_ns(const JmExporter *exporter, guint *up) {
    int64_t time_ns = INT64_MAX;
    *up = 0;
    for (guint i = 0; i < exporter->survey->sensors->len; i++) {
        if (!jm_outlet_is_up(&exporter->outlets[i], jm_os_now_ns()))
            continue;
        time_ns = MIN(time_ns, exporter->outlets[i].shown.time_ns);
        ++*up;
    }
    return time_ns;
}

/* The run starts once every sensor has readings, or has had its time. */
static void keep_trace(JmExporter *exporter, int64_t time_ns) {
    guint up;
    reach_ns(exporter, &up);
    if (!exporter->has_begun && (up == exporter->survey->sensors->len ||
                                 time_ns - exporter->started_ns > JM_RECORD_DISORDER_NS)) {
        jm_recorder_add_fact(exporter->recorder, "started_at", jm_provenance_now());
        jm_recorder_add(exporter->recorder, &(JmRecord){JM_RECORD_START, .time_ns = time_ns});
        exporter->has_begun = TRUE;
    }
    jm_recorder_flush(exporter->recorder);
}

static void publish(JmExporter *exporter, int64_t time_ns) {
    JmTokenCount count = exporter->tokens ? jm_tokens_count(exporter->tokens) : (JmTokenCount){0};
    if (count.problem && count.problem != exporter->token_problem) {
        g_autofree char *url = jm_url_shown(exporter->options->llm);
        g_autofree char *text = g_strconcat(url, " ", count.problem, NULL);
        exporter->options->warn(text);
    }
    exporter->token_problem = count.problem;
    jm_endpoint_publish(exporter->endpoint,
                        jm_page_render(exporter->page, exporter->tokens ? &count : NULL, time_ns));
}

void jm_exporter_turn(JmExporter *exporter) {
    int64_t due_ns = INT64_MAX;
    for (guint i = 0; i < exporter->survey->sensors->len; i++) {
        int64_t post_due_ns = turn_post(&exporter->posts[i]);
        due_ns = MIN(due_ns, post_due_ns);
    }
    jm_inbox_deliver(exporter->inbox, (JmSink){take, exporter});
    int64_t time_ns = jm_os_now_ns();
    if (time_ns >= exporter->page_due_ns) {
        publish(exporter, time_ns);
        if (exporter->recorder)
            keep_trace(exporter, time_ns);
        exporter->page_due_ns = time_ns + TURN_NS;
    }
    jm_inbox_wait(exporter->inbox, MIN(due_ns, exporter->page_due_ns));
}

/* Turns until the readings reach past the end. */
static void close_trace(JmExporter *exporter) {
    int64_t end_ns = jm_os_now_ns();
    if (!exporter->has_begun)
        jm_recorder_add(exporter->recorder, &(JmRecord){JM_RECORD_START, .time_ns = end_ns});
    exporter->has_begun = TRUE;
    jm_recorder_add(exporter->recorder,
                    &(JmRecord){JM_RECORD_STOP, .time_ns = end_ns, .name = "complete"});
    guint up;
    while (reach_ns(exporter, &up) < end_ns && jm_os_now_ns() < end_ns + JM_RECORD_DISORDER_NS)
        jm_exporter_turn(exporter);
    json_decref(jm_recorder_save(exporter->recorder));
    g_clear_pointer(&exporter->recorder, jm_recorder_free);
}

gboolean jm_exporter_close(JmExporter *exporter) {
    if (exporter->recorder)
        close_trace(exporter);
    g_clear_pointer(&exporter->endpoint, jm_endpoint_free);
    g_clear_pointer(&exporter->tokens, jm_tokens_free);
    int64_t deadline_ns = jm_os_now_ns() + JM_NS_PER_S;
    guint count = exporter->survey->sensors->len;
    for (guint i = 0; i < count; i++)
        if (exporter->posts[i].station &&
            !jm_station_close(exporter->posts[i].station, deadline_ns))
            return FALSE;
    for (guint i = 0; i < count; i++)
        jm_outlet_clear(&exporter->outlets[i]);
    jm_page_free(exporter->page);
    jm_feed_free(exporter->feed);
    jm_inbox_free(exporter->inbox);
    jm_survey_free(exporter->survey);
    g_free(exporter->outlets);
    g_free(exporter->posts);
    g_free(exporter);
    return TRUE;
}
