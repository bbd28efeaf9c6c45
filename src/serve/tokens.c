#include "serve/tokens.h"

#include "http/http.h"
#include "meter/inbox.h"

#include <math.h>
#include <stdatomic.h>

#define PATIENCE_NS (3 * JM_NS_PER_S)
enum { MOST_PAGE_BYTES = 8 << 20 };

static const char *const NAMES[][JM_TOKEN_KINDS] = {
    {"llamacpp:prompt_tokens_total", "llamacpp:tokens_predicted_total"},
    {"vllm:prompt_tokens_total", "vllm:generation_tokens_total"},
    {"sglang:prompt_tokens_total", "sglang:generation_tokens_total"},
};

struct JmTokens {
    JmHttp *http;
    GUri *url;
    GThread *thread;
    JmInbox *bell;
    atomic_bool is_closing;
    GHashTable *series; /* each one's name and labels to its latest value; NULL at first */
    GMutex lock;
    JmTokenCount count;
};

/* JM_TOKEN_KINDS for any other line. */
static int kind_of(const char *line) {
    size_t length = strcspn(line, "{ \t");
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        for (int kind = 0; kind < JM_TOKEN_KINDS; kind++)
            if (strlen(NAMES[i][kind]) == length && g_str_has_prefix(line, NAMES[i][kind]))
                return kind;
    return JM_TOKEN_KINDS;
}

/* A label's value may hold anything, but no brace follows the last. */
static GHashTable *read_series(char *page) {
    GHashTable *series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (char *line = page, *next; line; line = next) {
        if ((next = strchr(line, '\n')))
            *next++ = '\0';
        if (kind_of(line) == JM_TOKEN_KINDS)
            continue;
        char *brace = strrchr(line, '}'), *end;
        char *number = brace ? brace + 1 : line + strcspn(line, " \t");
        double value = g_ascii_strtod(number, &end);
        if (end > number && isfinite(value) && value >= 0)
            g_hash_table_insert(series, g_strndup(line, (size_t)(number - line)),
                                g_memdup2(&value, sizeof value));
    }
    return series;
}

/* A series that is new, or has fallen, started from 0. Returns whether any has fallen or gone. */
static gboolean add_gains(JmTokenCount *count, GHashTable *before, GHashTable *after) {
    guint continued = 0;
    GHashTableIter series;
    void *key, *value;
    for (g_hash_table_iter_init(&series, after); g_hash_table_iter_next(&series, &key, &value);) {
        const double *was = g_hash_table_lookup(before, key), *is = value;
        gboolean continues = was && *was <= *is;
        int kind = kind_of(key);
        if (kind < JM_TOKEN_KINDS)
            count->total[kind] += continues ? *is - *was : *is;
        continued += continues;
    }
    return continued < g_hash_table_size(before);
}

static gboolean must_end(void *context) {
    return ((JmTokens *)context)->is_closing;
}

static JmTokenCount look(JmTokens *tokens, JmTokenCount count) {
    JmHttpRequest request = {tokens->url, .silence_ns = PATIENCE_NS, .total_ns = PATIENCE_NS,
                             .most_bytes = MOST_PAGE_BYTES, .device = &(JmHttpDevice){0}};
    int status = 0;
    g_autoptr(GString) page =
        jm_http_fetch_until(tokens->http, &request, must_end, tokens, &status, NULL);
    g_autoptr(GHashTable) series = page && status == 200 ? read_series(page->str) : NULL;
    count.problem = !page     ? "gave no whole answer within 3 s and 8 MiB"
                    : !series ? "answered with an error; llama.cpp needs --metrics, and SGLang "
                                "--enable-metrics"
                    : g_hash_table_size(series) == 0
                        ? "has no token counter of llama.cpp, vLLM or SGLang"
                        : NULL;
    int64_t now_ns = jm_os_now_ns();
    gboolean was_up = count.time_ns != 0;
    count.time_ns = count.problem ? 0 : now_ns;
    if (count.problem)
        return count;
    if (!tokens->series || add_gains(&count, tokens->series, series) || !was_up)
        count.unbroken_ns = now_ns;
    g_clear_pointer(&tokens->series, g_hash_table_unref);
    tokens->series = g_steal_pointer(&series);
    return count;
}

static void *keep_looking(void *context) {
    JmTokens *tokens = context;
    while (!tokens->is_closing) {
        JmTokenCount count = look(tokens, tokens->count);
        g_mutex_lock(&tokens->lock);
        tokens->count = count;
        g_mutex_unlock(&tokens->lock);
        jm_inbox_wait(tokens->bell, jm_os_now_ns() + JM_NS_PER_S);
    }
    return NULL;
}

JmTokens *jm_tokens_new(GUri *url, GError **error) {
    JmHttp *http = jm_http_new(error);
    if (!http)
        return NULL;
    JmTokens *tokens = g_new(JmTokens, 1);
    *tokens = (JmTokens){http, g_uri_ref(url), .bell = jm_inbox_new()};
    g_mutex_init(&tokens->lock);
    tokens->thread = g_thread_new("tokens", keep_looking, tokens);
    return tokens;
}

void jm_tokens_free(JmTokens *tokens) {
    tokens->is_closing = TRUE;
    jm_inbox_wake(tokens->bell);
    g_thread_join(tokens->thread);
    jm_inbox_free(tokens->bell);
    jm_http_free(tokens->http);
    g_uri_unref(tokens->url);
    g_clear_pointer(&tokens->series, g_hash_table_unref);
    g_mutex_clear(&tokens->lock);
    g_free(tokens);
}

JmTokenCount jm_tokens_count(JmTokens *tokens) {
    g_mutex_lock(&tokens->lock);
    JmTokenCount count = tokens->count;
    g_mutex_unlock(&tokens->lock);
    return count;
}
