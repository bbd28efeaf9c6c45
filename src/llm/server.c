#include "llm/server.h"

#include "figure/error.h"
#include "figure/json_parse.h"
#include "trace/redact.h"

enum { MOST_REPLY_BYTES = 16 << 20, MOST_QUOTED_CHARACTERS = 300, MOST_MODELS_NAMED = 12 };

static gboolean cut_suffix(char *text, const char *suffix) {
    gboolean has_it = g_str_has_suffix(text, suffix);
    if (has_it)
        text[strlen(text) - strlen(suffix)] = '\0';
    return has_it;
}

static void split_path(JmServer *server) {
    char *root = server->root = g_strdup(g_uri_get_path(server->url));
    while (cut_suffix(root, "/"))
        continue;
    gboolean is_endpoint = cut_suffix(root, "/chat/completions") ||
                           cut_suffix(root, "/completions") || cut_suffix(root, "/models");
    gboolean is_api = !cut_suffix(root, "/v1") && (is_endpoint || strstr(root, "/v1"));
    server->api = g_strconcat(root, is_api ? "" : "/v1", NULL);
}

static char *find_key(GUri *url) {
    const char *value = g_getenv(JM_KEY_VARIABLE);
    /* That one is often a paid account's, and was not set with this host in mind. */
    if (!value && jm_url_is_loopback(url))
        value = g_getenv("OPENAI_API_KEY");
    g_autofree char *key = g_strstrip(g_strdup(value ? value : ""));
    return *key ? g_steal_pointer(&key) : NULL;
}

JmServer *jm_server_new(JmHttp *http, const char *url, int64_t patience_ns, GError **error) {
    GUri *parsed = jm_url_parse(url, error);
    if (!parsed)
        return NULL;
    JmServer *server = g_new(JmServer, 1);
    *server = (JmServer){http, parsed, jm_url_shown(parsed), .key = find_key(parsed),
                         .patience_ns = patience_ns};
    split_path(server);
    return server;
}

void jm_server_free(JmServer *server) {
    g_uri_unref(server->url);
    g_free(server->shown_url);
    g_free(server->root);
    g_free(server->api);
    g_free(server->key);
    json_decref(server->models);
    g_free(server->model);
    g_free(server);
}

GUri *jm_server_url(const JmServer *server, const char *base, const char *path) {
    GUri *url = server->url;
    g_autofree char *whole = g_strconcat(base, path, NULL);
    return g_uri_build(G_URI_FLAGS_ENCODED, g_uri_get_scheme(url), g_uri_get_userinfo(url),
                       g_uri_get_host(url), g_uri_get_port(url), whole, g_uri_get_query(url), NULL);
}

gboolean jm_server_reply_is_error(const json_t *reply) {
    const json_t *error = json_object_get(reply, "error");
    return (error && !json_is_null(error)) ||
           g_str_equal(jm_json_get_text(reply, "object", ""), "error");
}

/* {"error": {"message"}}, {"error": TEXT}, SGLang's flat {"message"}, FastAPI's {"detail"}. */
static const char *find_message(const json_t *reply, const char *otherwise) {
    const char *text = jm_json_get_text(reply, "detail", otherwise);
    text = jm_json_get_text(reply, "message", text);
    text = jm_json_get_text(reply, "error", text);
    return jm_json_get_text(json_object_get(reply, "error"), "message", text);
}

static char *quote(const JmServer *server, const char *body) {
    g_autoptr(json_t) reply = jm_json_parse(body, strlen(body), 0, NULL);
    g_autoptr(GString) words = g_string_new(find_message(reply, body));
    if (server->key)
        g_string_replace(words, server->key, JM_REDACTED, 0);
    g_string_truncate(words, MIN(words->len, (gsize)16 * MOST_QUOTED_CHARACTERS));
    g_autofree char *safe = jm_redact_text(g_strstrip(g_strdelimit(words->str, "\r\n\t", ' ')));
    return g_utf8_substring(safe, 0, MIN(g_utf8_strlen(safe, -1), MOST_QUOTED_CHARACTERS));
}

static const char *meaning(const JmServer *server, int status) {
    if (status == 401 || status == 403)
        return server->key ? "refused the API key; set " JM_KEY_VARIABLE " to the right one"
                           : "wants an API key; put it in " JM_KEY_VARIABLE;
    if (status == 429)
        return "is limiting the rate of requests";
    if (status == 503)
        return "is not ready: it is still loading the model, or overloaded";
    if (status == 404)
        return "has no such model or page";
    if (status >= 500)
        return "failed";
    if (status >= 400)
        return "refused the request";
    if (status >= 300)
        return "redirects, which is not followed; give the final address";
    return "reported an error inside its reply";
}

GError *jm_server_error(const JmServer *server, int status, const char *body) {
    g_autofree char *words = quote(server, body);
    return g_error_new(JM_ERROR,
                       status == 429 || status == 503 ? JM_ERROR_UNAVAILABLE : JM_ERROR_FAILED,
                       "%s %s (HTTP %d%s%s)", server->shown_url, meaning(server, status), status,
                       *words ? ": " : "", words);
}

static GString *fetch(JmServer *server, const char *base, const char *path, const json_t *body,
                      GError **error) {
    g_autoptr(GUri) url = jm_server_url(server, base, path);
    g_autofree char *json = body ? jm_json_line(body) : NULL;
    JmHttpRequest request = {
        url, json, server->key, server->patience_ns, 2 * server->patience_ns, MOST_REPLY_BYTES};
    g_autoptr(GString) reply = jm_http_fetch(server->http, &request, &server->status, error);
    if (!reply || server->status == 200)
        return g_steal_pointer(&reply);
    g_propagate_error(error, jm_server_error(server, server->status, reply->str));
    return NULL;
}

/* Jansson ends its messages with a piece of the text, which could be the key. */
static const char *without_excerpt(char *message) {
    char *excerpt = strstr(message, " near ");
    if (excerpt)
        *excerpt = '\0';
    return message;
}

static json_t *call(JmServer *server, const char *base, const char *path, const json_t *body,
                    GError **error) {
    g_autoptr(GString) text = fetch(server, base, path, body, error);
    if (!text)
        return NULL;
    json_error_t cause;
    g_autoptr(json_t) reply = jm_json_parse(text->str, text->len, 0, &cause);
    if (!reply)
        g_set_error(
            error, JM_ERROR, JM_ERROR_FAILED,
            "%s is not an OpenAI-compatible server: its %s%s is not JSON that can be read: %s",
            server->shown_url, base, path, without_excerpt(cause.text));
    else if (jm_server_reply_is_error(reply))
        g_propagate_error(error, jm_server_error(server, 200, text->str));
    else
        return g_steal_pointer(&reply);
    return NULL;
}

json_t *jm_server_call(JmServer *server, const char *path, const json_t *body, GError **error) {
    return call(server, server->root, path, body, error);
}

static gboolean speaks(JmServer *server, const JmDialect *dialect) {
    if (dialect->owner)
        return g_str_equal(jm_json_get_text(json_array_get(server->models, 0), "owned_by", ""),
                           dialect->owner);
    if (!dialect->probe_path)
        return TRUE;
    g_autoptr(GString) page = fetch(server, server->root, dialect->probe_path, NULL, NULL);
    const char *const *text = dialect->probe_texts;
    while (page && *text && strstr(page->str, *text))
        text++;
    return !*text;
}

gboolean jm_server_recognise(JmServer *server, GError **error) {
    g_autoptr(json_t) list = call(server, server->api, "/models", NULL, error);
    if (!list)
        return FALSE;
    json_t *models = json_object_get(list, "data");
    json_decref(server->models);
    server->models = json_is_array(models) ? json_incref(models) : json_array();
    for (server->dialect = jm_dialects(); !speaks(server, server->dialect);)
        server->dialect++;
    return TRUE;
}

static const char *model_id(const JmServer *server, size_t index) {
    return jm_json_get_text(json_array_get(server->models, index), "id", "");
}

static json_t *find_model(const JmServer *server, const char *name) {
    g_autofree char *tagged = g_strconcat(name, ":latest", NULL); /* as Ollama lists it */
    for (size_t i = 0; i < json_array_size(server->models); i++)
        if (g_str_equal(model_id(server, i), name) || g_str_equal(model_id(server, i), tagged))
            return json_array_get(server->models, i);
    return NULL;
}

json_t *jm_server_model_entry(const JmServer *server) {
    return find_model(server, server->model);
}

static char *name_models(const JmServer *server) {
    size_t count = json_array_size(server->models);
    GString *names = g_string_new(count ? "" : "none");
    for (size_t i = 0; i < MIN(count, MOST_MODELS_NAMED); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", model_id(server, i));
    if (count > MOST_MODELS_NAMED)
        g_string_append_printf(names, " and %zu more", count - MOST_MODELS_NAMED);
    return g_string_free(names, FALSE);
}

gboolean jm_server_choose_model(JmServer *server, const char *wanted, GError **error) {
    size_t count = json_array_size(server->models);
    const char *id = wanted ? jm_json_get_text(find_model(server, wanted), "id", "")
                            : model_id(server, count == 1 ? 0 : count);
    /* llama.cpp answers to any name, so a name that is not listed could label the wrong model. */
    if (!*id && wanted && (count == 0 || server->dialect->lists_other_models))
        id = wanted;
    if (*id) {
        g_free(server->model);
        server->model = g_utf8_make_valid(id, -1);
        return TRUE;
    }
    g_autofree char *names = name_models(server);
    if (wanted)
        g_set_error(error, JM_ERROR, JM_ERROR_USAGE, "%s has no model '%s'; it lists: %s",
                    server->shown_url, wanted, names);
    else
        g_set_error(error, JM_ERROR, JM_ERROR_USAGE, "name the model with --model; %s lists: %s",
                    server->shown_url, names);
    return FALSE;
}
