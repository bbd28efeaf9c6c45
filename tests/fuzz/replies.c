/* Takes the input as the replies of a language-model server, its Prometheus page, `joulemark
 * serve`, a plug or a BMC, as the first byte says. Form feeds part the replies. The functions of
 * http/http.h are defined here, so the linker leaves out the real ones, and nothing is ever sent.
 */
#include "llm/chat.h"
#include "llm/residence.h"
#include "meter/recorder.h"
#include "os/clock.h"
#include "sensor/named.h"
#include "serve/tokens.h"

struct JmHttp {
    JmHttpReceiver receiver;
};

static GAsyncQueue *replies;

JmHttp *jm_http_new(G_GNUC_UNUSED GError **error) {
    return g_new0(JmHttp, 1);
}
void jm_http_free(JmHttp *http) {
    g_free(http);
}
void jm_http_abandon(G_GNUC_UNUSED JmHttp *http, G_GNUC_UNUSED const char *why) {
}

GString *jm_http_fetch(G_GNUC_UNUSED JmHttp *http, G_GNUC_UNUSED const JmHttpRequest *request,
                       int *status, G_GNUC_UNUSED GError **error) {
    const char *reply = g_async_queue_try_pop(replies);
    *status = !reply || !*reply ? 404 : *reply == '!' ? 500 : 200;
    return g_string_new(reply && *reply == '!' ? reply + 1 : reply);
}

GString *jm_http_fetch_until(JmHttp *http, const JmHttpRequest *request,
                             G_GNUC_UNUSED gboolean (*must_end)(void *),
                             G_GNUC_UNUSED void *context, int *status, GError **error) {
    return jm_http_fetch(http, request, status, error);
}

void jm_http_start(JmHttp *http, G_GNUC_UNUSED const JmHttpRequest *request,
                   JmHttpReceiver receiver) {
    http->receiver = receiver;
}

/* In pieces whose lengths the bytes themselves give. */
guint jm_http_turn(JmHttp *http) {
    int status;
    g_autoptr(GString) body = jm_http_fetch(http, NULL, &status, NULL);
    for (size_t at = 0, length; at < body->len; at += length) {
        length = MIN(1 + (size_t)(guint8)body->str[at] % 32, body->len - at);
        http->receiver.on_data(http->receiver.context, status, body->str + at, length);
    }
    http->receiver.on_end(http->receiver.context, status, NULL);
    return 0;
}

static void talk_to_model(void) {
    g_autoptr(JmHttp) http = jm_http_new(NULL);
    g_autoptr(JmServer) server = jm_server_new(http, "localhost", JM_NS_PER_S, NULL);
    g_autoptr(GError) error = NULL;
    if (!jm_server_recognise(server, &error) || !jm_server_choose_model(server, NULL, &error))
        return;
    g_autoptr(JmAnswer) answer =
        jm_chat_ask(server, &(JmChat){.prompt = "", .stream = TRUE}, &error);
    g_assert(!answer != !error);
    g_assert(!answer || g_utf8_validate(answer->text->str, -1, NULL));
    json_decref(jm_model_residence(&(JmTarget){.server = server}, NULL));
}

static void count_tokens(void) {
    g_autoptr(GUri) url = jm_url_parse("localhost", NULL);
    JmTokens *tokens = jm_tokens_new(url, NULL);
    while (g_async_queue_length(replies) > 0 && !jm_tokens_count(tokens).time_ns &&
           !jm_tokens_count(tokens).problem)
        g_usleep(100);
    JmTokenCount count = jm_tokens_count(tokens);
    jm_tokens_free(tokens);
    g_assert(count.total[JM_TOKENS_PROMPT] >= 0 && count.total[JM_TOKENS_GENERATED] >= 0);
}

static void open_meter(const char *text) {
    g_autoptr(JmSpec) spec = jm_named_parse(text, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(JmSensor) sensor = spec->kind->open(spec, &error);
    g_assert(!sensor != !error);
}

static void record(void *recorder, const JmRecord *record) {
    jm_recorder_add(recorder, record);
}

static void read_served(void) {
    g_autoptr(JmSurvey) survey =
        jm_survey_new(&(JmSensorQuery){"no-such-folder", .visible_devices = "",
                                       .named = (char *[]){"joulemark:localhost", NULL}},
                      NULL);
    if (!survey || !survey->sensors->len)
        return;
    JmSensor *sensor = survey->sensors->pdata[0];
    JmRecorder *recorder = jm_recorder_new(NULL);
    g_autoptr(json_t) info = jm_sensor_info_to_json(&sensor->info);
    jm_recorder_add_json(recorder, (JmRecord){JM_RECORD_SENSOR}, info);
    record(recorder, &(JmRecord){JM_RECORD_START, .time_ns = jm_os_now_ns()});
    while (sensor->read_records && g_async_queue_length(replies) > 0)
        sensor->read_records(sensor, (JmSink){record, recorder});
    json_decref(jm_recorder_result(recorder));
    jm_recorder_free(recorder);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    static const char *const METERS[] = {"shelly:localhost", "tasmota:localhost,channel=0",
                                         "redfish:localhost",
                                         "home-assistant:localhost,entity=a.b"};
    if (!size)
        return 0;
    g_autofree char *text = g_strndup((const char *)data + 1, size - 1);
    g_auto(GStrv) parts = g_strsplit(text, "\f", 0);
    replies = g_async_queue_new();
    for (char **part = parts; *part; part++)
        g_async_queue_push(replies, *part);
    if (*data == 'L')
        talk_to_model();
    else if (*data == 'S')
        read_served();
    else if (*data == 'P')
        count_tokens();
    else
        open_meter(METERS[*data % G_N_ELEMENTS(METERS)]);
    g_async_queue_unref(replies);
    return 0;
}
