/* libcurl is told which sockets are ready. Left to look for itself, it would visit every stream for
 * each token that arrives. */
#include "http/http.h"

#include "figure/error.h"
#include "http/curl_library.h"
#include "os/clock.h"
#include "os/poll.h"
#include "os/stop.h"

enum { LONGEST_WAIT_MS = 100, CONNECT_PATIENCE_MS = 10000 };

struct JmHttp {
    JmCurl curl;
    CURLM *multi;
    GHashTable *transfers; /* by their easy handles */
    GArray *sockets;       /* GPollFD */
    int64_t next_check_ns;
};

typedef struct {
    JmHttp *http;
    CURL *easy;
    struct curl_slist *headers;
    JmHttpReceiver receiver;
    char *shown_url;
    int64_t silence_ns, heard_ns;
    size_t most_bytes, bytes;
    gboolean is_device;
    char detail[CURL_ERROR_SIZE];
} Transfer;

static int watch_socket(G_GNUC_UNUSED CURL *easy, curl_socket_t socket, int what, void *context,
                        G_GNUC_UNUSED void *unused) {
    GArray *sockets = ((JmHttp *)context)->sockets;
    for (guint i = 0; i < sockets->len; i++)
        if ((curl_socket_t)g_array_index(sockets, GPollFD, i).fd == socket)
            g_array_remove_index_fast(sockets, i);
    GPollFD watched = {socket,
                       (what & CURL_POLL_IN ? G_IO_IN : 0) | (what & CURL_POLL_OUT ? G_IO_OUT : 0)};
    if (what != CURL_POLL_REMOVE)
        g_array_append_val(sockets, watched);
    return 0;
}

JmHttp *jm_http_new(GError **error) {
    JmCurl curl;
    if (!jm_curl_open(&curl, error))
        return NULL;
    JmHttp *http = g_new(JmHttp, 1);
    *http = (JmHttp){curl, curl.multi_init(), g_hash_table_new(NULL, NULL),
                     g_array_new(FALSE, FALSE, sizeof(GPollFD))};
    curl.multi_setopt(http->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl.multi_setopt(http->multi, CURLMOPT_SOCKETDATA, http);
    return http;
}

void jm_http_free(JmHttp *http) {
    jm_http_abandon(http, "the request was given up");
    http->curl.multi_cleanup(http->multi);
    http->curl.global_cleanup();
    g_hash_table_unref(http->transfers);
    g_array_unref(http->sockets);
    g_free(http);
}

static int status_of(const Transfer *transfer) {
    long status = 0;
    transfer->http->curl.easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t receive(char *bytes, G_GNUC_UNUSED size_t one, size_t length, void *context) {
    Transfer *transfer = context;
    transfer->bytes += length;
    if (transfer->bytes > transfer->most_bytes)
        return 0;
    if (transfer->receiver.on_data(transfer->receiver.context, status_of(transfer), bytes, length))
        transfer->heard_ns = jm_os_now_ns();
    return length;
}

static void set_device(const Transfer *transfer, const JmHttpDevice *device) {
    const JmCurl *curl = &transfer->http->curl;
    CURL *easy = transfer->easy;
    curl->easy_setopt(easy, CURLOPT_REFERER, transfer->shown_url);
    curl->easy_setopt(easy, CURLOPT_USERNAME, device->user);
    curl->easy_setopt(easy, CURLOPT_PASSWORD, device->password);
    curl->easy_setopt(easy, CURLOPT_HTTPAUTH,
                      device->login == JM_HTTP_DIGEST ? CURLAUTH_DIGEST : CURLAUTH_BASIC);
    /* Schannel would refuse a certificate that names no revocation list, as a BMC's seldom does. */
    curl->easy_setopt(easy, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
    if (device->ca_file) {
        curl->easy_setopt(easy, CURLOPT_CAINFO, device->ca_file);
        curl->easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
    /* Only a libcurl that will check the key may skip the checks that the key replaces. */
    if (device->pin && curl->easy_setopt(easy, CURLOPT_PINNEDPUBLICKEY, device->pin) == CURLE_OK &&
        !device->ca_file) {
        curl->easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
        curl->easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
    }
}

static void set_request(Transfer *transfer, const JmHttpRequest *request) {
    const JmCurl *curl = &transfer->http->curl;
    CURL *easy = transfer->easy;
    g_autofree char *url = g_uri_to_string(request->url);
    curl->easy_setopt(easy, CURLOPT_URL, url);
    curl->easy_setopt(easy, CURLOPT_USERAGENT, "joulemark/" JM_VERSION);
    if (request->device || jm_url_is_loopback(request->url))
        curl->easy_setopt(easy, CURLOPT_PROXY, "");
    if (request->device)
        set_device(transfer, request->device);
    if (request->json) {
        curl->easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request->json);
        transfer->headers = curl->slist_append(NULL, "Content-Type: application/json");
        /* Waiting for "100 Continue" would count as the server's latency. */
        transfer->headers = curl->slist_append(transfer->headers, "Expect:");
    }
    if (request->key) {
        g_autofree char *header = g_strconcat("Authorization: Bearer ", request->key, NULL);
        transfer->headers =
            curl->slist_append(transfer->headers, g_strdelimit(header, "\r\n", ' '));
    }
    curl->easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl->easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)(request->total_ns / JM_NS_PER_MS));
}

void jm_http_start(JmHttp *http, const JmHttpRequest *request, JmHttpReceiver receiver) {
    const JmCurl *curl = &http->curl;
    CURL *easy = curl->easy_init();
    Transfer *transfer = g_new(Transfer, 1);
    *transfer = (Transfer){http,
                           easy,
                           .receiver = receiver,
                           .shown_url = jm_url_shown(request->url),
                           .silence_ns = request->silence_ns,
                           .heard_ns = jm_os_now_ns(),
                           .most_bytes = request->most_bytes,
                           .is_device = request->device != NULL};
    set_request(transfer, request);
    curl->easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_PATIENCE_MS);
    curl->easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl->easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    curl->easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl->easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    g_hash_table_insert(http->transfers, easy, transfer);
    curl->multi_add_handle(http->multi, easy);
}

/* Takes the error. */
static void finish(Transfer *transfer, GError *error) {
    JmHttp *http = transfer->http;
    int status = status_of(transfer);
    g_hash_table_remove(http->transfers, transfer->easy);
    http->curl.multi_remove_handle(http->multi, transfer->easy);
    http->curl.easy_cleanup(transfer->easy);
    http->curl.slist_free_all(transfer->headers);
    transfer->receiver.on_end(transfer->receiver.context, status, error);
    g_clear_error(&error);
    g_free(transfer->shown_url);
    g_free(transfer);
}

static GError *explain(const Transfer *transfer, CURLcode code) {
    const char *url = transfer->shown_url;
    g_autofree char *detail = g_utf8_make_valid(
        *transfer->detail ? transfer->detail : transfer->http->curl.easy_strerror(code), -1);
    switch (code) {
    case CURLE_OK:
        return NULL;
    case CURLE_COULDNT_CONNECT:
        return g_error_new(JM_ERROR, JM_ERROR_UNAVAILABLE,
                           "the connection to %s was refused or found no route; is the server "
                           "running, and on that port?",
                           url);
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
        return g_error_new(JM_ERROR, JM_ERROR_FAILED, "the reply from %s was cut off (%s)", url,
                           detail);
    case CURLE_WRITE_ERROR:
        return g_error_new(JM_ERROR, JM_ERROR_FAILED,
                           "the reply from %s is longer than the limit of %zu bytes", url,
                           transfer->most_bytes);
    default:
        return g_error_new(JM_ERROR, JM_ERROR_FAILED, "the request to %s failed: %s%s", url, detail,
                           transfer->is_device && code == CURLE_PEER_FAILED_VERIFICATION
                               ? "; to trust its own certificate, add ca=FILE or pin=sha256//KEY"
                               : "");
    }
}

void jm_http_abandon(JmHttp *http, const char *why) {
    g_autoptr(GList) open = g_hash_table_get_values(http->transfers);
    for (GList *each = open; each; each = each->next)
        finish(each->data, g_error_new_literal(JM_ERROR, JM_ERROR_FAILED, why));
}

/* A request that waits in the server's queue hears nothing while those before it are served. */
static void share_hearing(const GList *open, Transfer *transfer) {
    for (; open; open = open->next) {
        const Transfer *other = open->data;
        if (other->bytes > 0 && g_str_equal(other->shown_url, transfer->shown_url))
            transfer->heard_ns = MAX(transfer->heard_ns, other->heard_ns);
    }
}

static void end_stalled(JmHttp *http, int64_t now_ns) {
    g_autoptr(GList) open = g_hash_table_get_values(http->transfers);
    for (GList *each = open; each; each = each->next) {
        Transfer *transfer = each->data;
        if (now_ns - transfer->heard_ns > transfer->silence_ns / 2)
            share_hearing(open, transfer);
    }
    for (GList *each = open; each; each = each->next) {
        Transfer *transfer = each->data;
        if (now_ns - transfer->heard_ns > transfer->silence_ns)
            finish(transfer,
                   g_error_new(JM_ERROR, JM_ERROR_FAILED, "%s stalled: it sent nothing for %g s",
                               transfer->shown_url, (double)transfer->silence_ns / JM_NS_PER_S));
    }
}

static void exchange(JmHttp *http) {
    const JmCurl *curl = &http->curl;
    long due_ms = -1;
    curl->multi_timeout(http->multi, &due_ms);
    /* A copy, since acting on one socket changes the list. */
    g_autoptr(GArray) sockets = g_array_copy(http->sockets);
    jm_os_poll_sockets((GPollFD *)(void *)sockets->data, sockets->len,
                       due_ms < 0 ? LONGEST_WAIT_MS : (int)MIN(due_ms, LONGEST_WAIT_MS));
    int running;
    for (guint i = 0; i < sockets->len; i++) {
        GPollFD socket = g_array_index(sockets, GPollFD, i);
        int events = (socket.revents & ~G_IO_OUT ? CURL_CSELECT_IN : 0) |
                     (socket.revents & G_IO_OUT ? CURL_CSELECT_OUT : 0);
        if (events)
            curl->multi_socket_action(http->multi, socket.fd, events, &running);
    }
    curl->multi_socket_action(http->multi, CURL_SOCKET_TIMEOUT, 0, &running);
}

guint jm_http_turn(JmHttp *http) {
    exchange(http);
    int queued;
    for (CURLMsg *done; (done = http->curl.multi_info_read(http->multi, &queued));) {
        Transfer *transfer = g_hash_table_lookup(http->transfers, done->easy_handle);
        finish(transfer, explain(transfer, done->data.result));
    }
    int64_t now_ns = jm_os_now_ns();
    if (now_ns >= http->next_check_ns) {
        http->next_check_ns = now_ns + LONGEST_WAIT_MS * JM_NS_PER_MS;
        end_stalled(http, now_ns);
        if (jm_os_stop_is_asked())
            jm_http_abandon(http, "interrupted");
    }
    return g_hash_table_size(http->transfers);
}

typedef struct {
    GString *body;
    int status;
    GError *error;
    gboolean has_ended;
} Fetch;

static gboolean keep_data(void *context, G_GNUC_UNUSED int status, const char *bytes,
                          size_t length) {
    g_string_append_len(((Fetch *)context)->body, bytes, (gssize)length);
    return TRUE;
}

static void keep_end(void *context, int status, const GError *error) {
    Fetch *fetch = context;
    *fetch = (Fetch){fetch->body, status, error ? g_error_copy(error) : NULL, TRUE};
}

GString *jm_http_fetch(JmHttp *http, const JmHttpRequest *request, int *status, GError **error) {
    return jm_http_fetch_until(http, request, NULL, NULL, status, error);
}

GString *jm_http_fetch_until(JmHttp *http, const JmHttpRequest *request,
                             gboolean (*must_end)(void *context), void *context, int *status,
                             GError **error) {
    g_autoptr(GString) body = g_string_new(NULL);
    Fetch fetch = {body};
    jm_http_start(http, request, (JmHttpReceiver){keep_data, keep_end, &fetch});
    while (!fetch.has_ended) {
        jm_http_turn(http);
        if (must_end && must_end(context))
            jm_http_abandon(http, "the time for an answer ran out");
    }
    *status = fetch.status;
    if (!fetch.error)
        return g_steal_pointer(&body);
    g_propagate_error(error, fetch.error);
    return NULL;
}
