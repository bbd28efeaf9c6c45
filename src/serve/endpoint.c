#include "serve/endpoint.h"

#include "figure/error.h"
#include "os/library.h"
#include "os/socket.h"
#include "sensor/served_wire.h"

#include <microhttpd.h>

/* A meter that follows this machine holds a connection for each sensor. */
enum { MOST_CONNECTIONS = 512, MOST_FROM_ONE_ADDRESS = 256, IDLE_S = 10, REQUEST_BYTES = 16384 };

/* Loaded on first use: it brings GnuTLS, which would slow every command's start. */
#define FUNCTIONS(X)                                                                               \
    X(is_feature_supported)                                                                        \
    X(start_daemon)                                                                                \
    X(stop_daemon)                                                                                 \
    X(lookup_connection_value)                                                                     \
    X(create_response_from_buffer)                                                                 \
    X(add_response_header)                                                                         \
    X(queue_response)                                                                              \
    X(destroy_response)

typedef struct {
#define MEMBER(name) __typeof__(MHD_##name) *(name);
    FUNCTIONS(MEMBER)
} Library;

struct JmEndpoint {
    Library mhd;
    struct MHD_Daemon *daemon;
    JmFeed *feed;
    GMutex lock;
    char *metrics;
};

typedef struct {
    unsigned status;
    const char *type;
    char *body;
} Reply;

static gboolean load(Library *mhd, GError **error) {
#define SYMBOL(name) {offsetof(Library, name), "MHD_" #name},
    static const JmSymbol SYMBOLS[] = {FUNCTIONS(SYMBOL)};
    if (jm_library_fill(jm_os_library_microhttpd(), mhd, SYMBOLS, G_N_ELEMENTS(SYMBOLS)))
        return TRUE;
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED,
                "serving needs libmicrohttpd, which cannot be loaded; install it (Debian and "
                "Ubuntu: libmicrohttpd12, Fedora: libmicrohttpd)");
    return FALSE;
}

static Reply plain(unsigned status, const char *text) {
    return (Reply){status, "text/plain; charset=utf-8", g_strdup(text)};
}

static Reply metrics(JmEndpoint *endpoint) {
    g_mutex_lock(&endpoint->lock);
    char *text = g_strdup(endpoint->metrics);
    g_mutex_unlock(&endpoint->lock);
    return text ? (Reply){MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", text}
                : plain(MHD_HTTP_SERVICE_UNAVAILABLE, "Starting.\n");
}

static Reply readings(JmEndpoint *endpoint, struct MHD_Connection *connection) {
    const Library *mhd = &endpoint->mhd;
    const char *id = mhd->lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "sensor");
    const char *from = mhd->lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "from");
    char *text = jm_feed_read(endpoint->feed, id, from ? g_ascii_strtoll(from, NULL, 10) : -1);
    return text ? (Reply){MHD_HTTP_OK, "application/json", text}
                : plain(MHD_HTTP_NOT_FOUND, "No such sensor; see " JM_WIRE_SENSORS ".\n");
}

static Reply route(JmEndpoint *endpoint, struct MHD_Connection *connection, const char *path) {
    if (g_str_equal(path, "/metrics"))
        return metrics(endpoint);
    if (g_str_equal(path, JM_WIRE_READINGS))
        return readings(endpoint, connection);
    if (g_str_equal(path, JM_WIRE_SENSORS))
        return (Reply){MHD_HTTP_OK, "application/json",
                       g_strdup(jm_feed_description(endpoint->feed))};
    return plain(g_str_equal(path, "/") ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND,
                 "This is joulemark. Its metrics are at /metrics.\n");
}

/* Called for the headers, for each piece of a body, and at the end. An answer before the end closes
 * the connection. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, G_GNUC_UNUSED const char *version,
                              G_GNUC_UNUSED const char *body,
                              size_t *body_bytes, // NOLINT(readability-non-const-parameter)
                              void **state) {
    JmEndpoint *endpoint = context;
    gboolean reads = g_str_equal(method, "GET") || g_str_equal(method, "HEAD");
    if (*body_bytes)
        return MHD_NO;
    if (reads && !*state) {
        *state = endpoint;
        return MHD_YES;
    }
    Reply reply = reads ? route(endpoint, connection, path)
                        : plain(MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET and HEAD are served.\n");
    const Library *mhd = &endpoint->mhd;
    struct MHD_Response *response =
        mhd->create_response_from_buffer(strlen(reply.body), reply.body, MHD_RESPMEM_MUST_COPY);
    g_free(reply.body);
    if (!response)
        return MHD_NO;
    mhd->add_response_header(response, "Content-Type", reply.type);
    mhd->add_response_header(response, "Cache-Control", "no-store");
    if (!reads)
        mhd->add_response_header(response, "Allow", "GET, HEAD");
    enum MHD_Result result = mhd->queue_response(connection, reply.status, response);
    mhd->destroy_response(response);
    return result;
}

/* Never epoll: when exactly 128 sockets are ready, or a multiple, libmicrohttpd 0.9.75 waits for
 * more before it serves them, until they time out. */
static unsigned way_to_wait(const Library *mhd) {
    return mhd->is_feature_supported(MHD_FEATURE_POLL) == MHD_YES ? MHD_USE_POLL_INTERNAL_THREAD
                                                                  : MHD_USE_INTERNAL_POLLING_THREAD;
}

JmEndpoint *jm_endpoint_new(const char *host, int *port, JmFeed *feed, GError **error) {
    Library mhd;
    intptr_t listener = load(&mhd, error) ? jm_os_socket_listen(host, port, error) : -1;
    if (listener == -1)
        return NULL;
    JmEndpoint *endpoint = g_new(JmEndpoint, 1);
    *endpoint = (JmEndpoint){mhd, .feed = feed};
    g_mutex_init(&endpoint->lock);
    endpoint->daemon = mhd.start_daemon(
        way_to_wait(&mhd) | MHD_USE_ITC, 0, NULL, NULL, answer, endpoint, MHD_OPTION_LISTEN_SOCKET,
        (MHD_socket)listener, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
        MHD_OPTION_PER_IP_CONNECTION_LIMIT, (unsigned)MOST_FROM_ONE_ADDRESS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_S, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)REQUEST_BYTES, MHD_OPTION_END);
    if (endpoint->daemon)
        return endpoint;
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "libmicrohttpd could not start its server");
    jm_endpoint_free(endpoint);
    return NULL;
}

void jm_endpoint_free(JmEndpoint *endpoint) {
    if (endpoint->daemon)
        endpoint->mhd.stop_daemon(endpoint->daemon);
    g_mutex_clear(&endpoint->lock);
    g_free(endpoint->metrics);
    g_free(endpoint);
}

void jm_endpoint_publish(JmEndpoint *endpoint, char *metrics) {
    g_mutex_lock(&endpoint->lock);
    g_free(endpoint->metrics);
    endpoint->metrics = metrics;
    g_mutex_unlock(&endpoint->lock);
}
