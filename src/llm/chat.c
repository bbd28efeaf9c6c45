#include "llm/chat.h"

#include "figure/error.h"
#include "figure/json_parse.h"
#include "os/clock.h"

/* A token's event is some 300 bytes, and a candidate's 100. */
enum { MOST_BYTES_A_TOKEN = 8 << 10, MOST_OTHER_BYTES = 4 << 20 };
#define MOST_TOKENS 1e9

typedef struct {
    JmServer *server;
    JmChatListener listener;
    JmAnswer *answer;
    GString *unread; /* a stream's unfinished line, or all of any other body */
    enum { UNSEEN, EVENTS, WHOLE } shape;
    gboolean saw_done;
} Exchange;

void jm_answer_free(JmAnswer *answer) {
    g_clear_error(&answer->error);
    g_string_free(answer->text, TRUE);
    g_string_free(answer->reasoning, TRUE);
    g_free(answer->finish_reason);
    json_decref(answer->logprobs);
    g_free(answer);
}

static void add_members(json_t *body, gboolean is_wanted, const char *members) {
    g_autoptr(json_t) object = is_wanted && members ? json_loads(members, 0, NULL) : NULL;
    json_object_update(body, object);
}

static char *request_body(const JmServer *server, const JmChat *chat) {
    json_t *messages = json_array();
    if (chat->system)
        json_array_append_new(messages, json_pack("{ss so}", "role", "system", "content",
                                                  jm_json_text(chat->system)));
    json_array_append_new(
        messages, json_pack("{ss so}", "role", "user", "content", jm_json_text(chat->prompt)));
    g_autoptr(json_t) body =
        json_pack("{ss so si si sb}", "model", server->model, "messages", messages, "temperature",
                  0, "max_tokens", chat->max_tokens, "stream", chat->stream);
    add_members(body, chat->stream, "{\"stream_options\": {\"include_usage\": true}}");
    add_members(body, chat->ignore_end, server->dialect->ignore_end);
    add_members(body, chat->no_cache, server->dialect->no_cache);
    add_members(body, chat->no_thinking, server->dialect->no_thinking);
    if (chat->top_logprobs > 0 && !server->dialect->lacks_logprobs) {
        json_object_set_new(body, "logprobs", json_true());
        json_object_set_new(body, "top_logprobs", json_integer(chat->top_logprobs));
    }
    return jm_json_line(body);
}

static int64_t count_of(const json_t *object, const char *key) {
    double count = jm_json_get_number(object, key, -1);
    return count >= 0 && count <= MOST_TOKENS ? (int64_t)count : -1;
}

static void read_usage(JmAnswer *answer, const json_t *usage) {
    answer->prompt_tokens = count_of(usage, "prompt_tokens");
    answer->output_tokens = count_of(usage, "completion_tokens");
    answer->cached_tokens =
        count_of(json_object_get(usage, "prompt_tokens_details"), "cached_tokens");
}

static void read_choice(Exchange *exchange, const json_t *choice) {
    JmAnswer *answer = exchange->answer;
    const json_t *said = json_object_get(choice, exchange->shape == EVENTS ? "delta" : "message");
    const char *text = jm_json_get_text(said, "content", "");
    const char *reasoning =
        jm_json_get_text(said, "reasoning", jm_json_get_text(said, "reasoning_content", ""));
    const char *finish_reason = jm_json_get_text(choice, "finish_reason", NULL);
    if (finish_reason && *finish_reason && !answer->finish_reason)
        answer->finish_reason = g_strdup(finish_reason);
    json_array_extend(answer->logprobs,
                      json_object_get(json_object_get(choice, "logprobs"), "content"));
    if (!*text && !*reasoning)
        return;
    g_string_append(answer->text, text);
    g_string_append(answer->reasoning, reasoning);
    answer->last_ns = jm_os_now_ns();
    if (answer->pieces++ == 0)
        answer->first_ns = answer->last_ns;
    if (exchange->listener.on_piece)
        exchange->listener.on_piece(exchange->listener.context, answer);
}

static void read_object(Exchange *exchange, const char *text) {
    JmAnswer *answer = exchange->answer;
    json_error_t cause;
    g_autoptr(json_t) object = jm_json_parse(text, strlen(text), JSON_ALLOW_NUL, &cause);
    if (!object && g_str_equal(cause.text, JM_JSON_TOO_MANY)) {
        answer->error = g_error_new(JM_ERROR, JM_ERROR_FAILED, "cannot read a reply of %s: %s",
                                    exchange->server->shown_url, cause.text);
        return;
    }
    if (!object && !g_utf8_validate(text, -1, NULL)) { /* a token may end inside a character */
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        object = jm_json_parse(valid, strlen(valid), JSON_ALLOW_NUL, NULL);
    }
    if (!json_is_object(object) || jm_server_reply_is_error(object)) {
        answer->error = jm_server_error(exchange->server, 200, text);
        return;
    }
    read_choice(exchange, json_array_get(json_object_get(object, "choices"), 0));
    if (json_is_object(json_object_get(object, "usage")))
        read_usage(answer, json_object_get(object, "usage"));
}

static void read_line(Exchange *exchange, char *line) {
    if (exchange->answer->error)
        return;
    if (g_str_has_prefix(line, "error:")) /* older llama.cpp */
        exchange->answer->error = jm_server_error(exchange->server, 200, line + strlen("error:"));
    if (!g_str_has_prefix(line, "data:"))
        return;
    char *data = g_strchomp(line + strlen("data:"));
    data += strspn(data, " ");
    if (g_str_equal(data, "[DONE]"))
        exchange->saw_done = TRUE;
    else if (*data)
        read_object(exchange, data);
}

static gboolean take_data(void *context, int status, const char *bytes, size_t length) {
    Exchange *exchange = context;
    GString *unread = exchange->unread;
    size_t line = 0, searched = unread->len;
    g_string_append_len(unread, bytes, (gssize)length);
    /* By the body and not the request: some servers answer a streaming request with one object. */
    char first = unread->str[exchange->shape == UNSEEN ? strspn(unread->str, " \r\n") : 0];
    if (exchange->shape == UNSEEN && first)
        exchange->shape =
            status == 200 && (g_ascii_islower(first) || first == ':') ? EVENTS : WHOLE;
    if (exchange->shape != EVENTS)
        return exchange->shape == WHOLE;
    gboolean has_news = FALSE;
    for (char *end; (end = memchr(unread->str + searched, '\n', unread->len - searched));) {
        *end = '\0';
        has_news |= g_ascii_isalpha(unread->str[line]); /* a comment starts with a colon */
        read_line(exchange, unread->str + line);
        line = searched = (size_t)(end - unread->str) + 1;
    }
    g_string_erase(unread, 0, (gssize)line);
    return has_news;
}

static void read_rest(Exchange *exchange, int status) {
    JmAnswer *answer = exchange->answer;
    if (status != 200)
        answer->error = jm_server_error(exchange->server, status, exchange->unread->str);
    else if (exchange->shape == WHOLE)
        read_object(exchange, exchange->unread->str);
    else if (g_str_has_suffix(g_strchomp(exchange->unread->str), "}"))
        read_line(exchange, exchange->unread->str);
    if (answer->error)
        return;
    const char *url = exchange->server->shown_url;
    if (exchange->shape != WHOLE && !exchange->saw_done && !answer->finish_reason)
        g_set_error(&answer->error, JM_ERROR, JM_ERROR_FAILED,
                    "the stream from %s was cut off before its end", url);
    else if (answer->finish_reason &&
             g_strv_contains((const char *[]){"abort", "error", NULL}, answer->finish_reason))
        g_set_error(&answer->error, JM_ERROR, JM_ERROR_FAILED,
                    "%s gave up on the request (its finish_reason is '%s')", url,
                    answer->finish_reason);
}

static void take_end(void *context, int status, const GError *error) {
    g_autofree Exchange *exchange = context;
    JmAnswer *answer = exchange->answer;
    answer->end_ns = jm_os_now_ns();
    if (!answer->error && error)
        answer->error = g_error_copy(error);
    if (!answer->error)
        read_rest(exchange, status);
    g_string_free(exchange->unread, TRUE);
    exchange->listener.on_answer(exchange->listener.context, answer);
}

void jm_chat_start(JmServer *server, const JmChat *chat, JmChatListener listener) {
    g_autofree char *body = request_body(server, chat);
    g_autoptr(GUri) url = jm_server_url(server, server->api, "/chat/completions");
    JmAnswer *answer = g_new(JmAnswer, 1);
    *answer = (JmAnswer){.text = g_string_new(NULL),
                         .reasoning = g_string_new(NULL),
                         .logprobs = json_array(),
                         .sent_ns = jm_os_now_ns()};
    read_usage(answer, NULL);
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){server, listener, answer, g_string_new(NULL)};
    JmHttpRequest request = {url, body, server->key, server->patience_ns,
                             .most_bytes =
                                 MOST_OTHER_BYTES + (size_t)chat->max_tokens * MOST_BYTES_A_TOKEN};
    jm_http_start(server->http, &request, (JmHttpReceiver){take_data, take_end, exchange});
}

static void keep_answer(void *slot, JmAnswer *answer) {
    *(JmAnswer **)slot = answer;
}

JmAnswer *jm_chat_ask(JmServer *server, const JmChat *chat, GError **error) {
    g_autoptr(JmAnswer) answer = NULL;
    jm_chat_start(server, chat, (JmChatListener){NULL, keep_answer, (void *)&answer});
    while (!answer)
        jm_http_turn(server->http);
    if (!answer->error)
        return g_steal_pointer(&answer);
    g_propagate_error(error, g_steal_pointer(&answer->error));
    return NULL;
}
