#include "xt-listener.h"

#include <errno.h>
#include <glib-unix.h>
#include <microhttpd.h>
#include <netdb.h>
#include <unistd.h>

#define TICK (200 * G_TIME_SPAN_MILLISECOND)
/* A client that is still sending may miss an early reply, so a body up to this size is read, if only to be dropped. */
#define MAX_DROPPED_BYTES ((guint64)8 << 20)

struct XtListener {
    const XtPolicy *policy;
    XtConsole *console;
    XtCallFunc on_call;
    gpointer data;
    char *url;
    struct MHD_Daemon *daemon;
    GMainContext *events;
    GSource *watch; /* of the daemon's descriptor */
    GQueue peers;
    gint64 next_sweep;
    gboolean is_closing;
    guint unsent; /* replies that were given before that */
    XtTraffic traffic;
};

/* One connection. libmicrohttpd's own timeout starts anew with every byte, so a client could drip for ever. */
typedef struct {
    GList link;
    int socket;
    gint64 deadline; /* 0 while it waits for us */
} Peer;

typedef struct {
    XtCall call;
    XtListener *listener;
    struct MHD_Connection *connection;
    GPtrArray *headers; /* of the reply: names and values in turn */
    XtReply reply;
    gboolean is_suspended, is_owed;
} Exchange;

static const char *const fixed_headers[] = {
    "Cache-Control",
    "no-store",
    "Content-Security-Policy",
    ("default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; "
     "form-action 'none'; frame-ancestors 'none'"),
    "Cross-Origin-Resource-Policy",
    "same-origin",
    "X-Content-Type-Options",
    "nosniff",
};

static Peer *peer_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void start_clock(const XtListener *listener, Peer *peer)
{
    peer->deadline = g_get_monotonic_time() + listener->policy->client_seconds * G_TIME_SPAN_SECOND;
}

static void on_connection(void *data, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode change)
{
    XtListener *listener = data;
    Peer *peer = *context;

    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        *context = peer = g_new0(Peer, 1);
        peer->link.data = peer;
        peer->socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        start_clock(listener, peer);
        g_queue_push_tail_link(&listener->peers, &peer->link);
    } else if (peer) {
        g_queue_unlink(&listener->peers, &peer->link);
        g_free(peer);
    }
    listener->traffic.connections = listener->peers.length;
}

static void cut_off_late_peers(XtListener *listener)
{
    gint64 now = g_get_monotonic_time();

    if (now < listener->next_sweep)
        return;
    listener->next_sweep = now + TICK;
    for (const GList *link = listener->peers.head; link; link = link->next) {
        const Peer *peer = link->data;

        if (peer->deadline && peer->deadline < now)
            shutdown(peer->socket, SHUT_RDWR);
    }
}

const char *xt_call_header(const XtCall *call, const char *name)
{
    return MHD_lookup_connection_value(((const Exchange *)call)->connection, MHD_HEADER_KIND, name);
}

void xt_call_add_header(XtCall *call, const char *name, const char *value)
{
    g_ptr_array_add(((Exchange *)call)->headers, g_strdup(name));
    g_ptr_array_add(((Exchange *)call)->headers, g_strdup(value));
}

void xt_call_answer(XtCall *call, XtReply reply)
{
    Exchange *exchange = (Exchange *)call;
    XtListener *listener = exchange->listener;

    exchange->reply = reply;
    exchange->is_owed = !listener->is_closing;
    listener->unsent += exchange->is_owed;
    listener->traffic.replies[reply.status]++;
    xt_console_say(listener->console, XT_LEVEL_DETAIL, NULL, "%.16s %.200s: %u", call->method, call->path,
                   reply.status);
    start_clock(listener, peer_of(exchange->connection));
    if (exchange->is_suspended)
        MHD_resume_connection(exchange->connection);
}

static void add_headers(struct MHD_Response *response, const char *const *words, gsize count)
{
    for (gsize i = 0; i < count; i += 2)
        MHD_add_response_header(response, words[i], words[i + 1]);
}

/* The exchange keeps the body until the reply is out. */
static enum MHD_Result send_reply(Exchange *exchange)
{
    XtView body = xt_view_of_bytes(exchange->reply.body);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.len, (void *)body.data, MHD_RESPMEM_PERSISTENT);
    enum MHD_Result queued;

    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", exchange->reply.media_type);
    add_headers(response, fixed_headers, G_N_ELEMENTS(fixed_headers));
    add_headers(response, (const char *const *)exchange->headers->pdata, exchange->headers->len);
    queued = MHD_queue_response(exchange->connection, exchange->reply.status, response);
    MHD_destroy_response(response);
    return queued;
}

static Exchange *begin_exchange(XtListener *listener, struct MHD_Connection *connection, XtCall call)
{
    Exchange *exchange = g_new(Exchange, 1);
    const char *length;
    guint64 declared;

    *exchange = (Exchange){ call, listener, connection, g_ptr_array_new_with_free_func(g_free) };
    start_clock(listener, peer_of(connection));
    length = xt_call_header(&exchange->call, "Content-Length");
    declared = length ? g_ascii_strtoull(length, NULL, 10) : 0;
    exchange->call.is_too_large =
        declared > (xt_call_header(&exchange->call, "Expect") ? XT_MAX_BODY_BYTES : MAX_DROPPED_BYTES);
    return exchange;
}

static void take_part(XtCall *call, const char *part, gsize len)
{
    call->is_too_large |= len > XT_MAX_BODY_BYTES - call->body.len;
    if (call->is_too_large)
        xt_buffer_clear(&call->body);
    else
        xt_buffer_put(&call->body, part, len);
}

/* Called for the headers, for each part of the body, for its end, and once more after a suspension. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path, const char *method,
                                  const char *version, const char *part, size_t *len, void **context)
{
    XtListener *listener = data;
    Exchange *exchange = *context;

    if (!exchange) {
        *context = exchange = begin_exchange(listener, connection, (XtCall){ method, path });
        if (!exchange->call.is_too_large)
            return MHD_YES;
    } else if (*len) {
        take_part(&exchange->call, part, *len);
        *len = 0;
        return MHD_YES;
    }
    if (!exchange->reply.body && listener->is_closing)
        return MHD_NO;
    if (!exchange->reply.body)
        listener->on_call(&exchange->call, listener->data);
    if (exchange->reply.body)
        return send_reply(exchange);
    exchange->is_suspended = TRUE;
    peer_of(connection)->deadline = 0;
    MHD_suspend_connection(connection);
    return MHD_YES;
}

static void on_completed(void *data, struct MHD_Connection *connection, void **context,
                         enum MHD_RequestTerminationCode reason)
{
    XtListener *listener = data;
    g_autofree Exchange *exchange = g_steal_pointer(context);

    if (!exchange)
        return;
    start_clock(listener, peer_of(connection));
    listener->unsent -= exchange->is_owed;
    xt_buffer_clear(&exchange->call.body);
    xt_reply_clear(&exchange->reply);
    g_ptr_array_unref(exchange->headers);
}

static char *print_url(const XtPolicy *policy, const XtAddress *address)
{
    const char *scheme = policy->tls_cert ? "https" : "http";
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";

    getnameinfo(&address->any, sizeof *address, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    return address->any.sa_family == AF_INET6 ? g_strdup_printf("%s://[%s]:%s", scheme, host, port)
                                              : g_strdup_printf("%s://%s:%s", scheme, host, port);
}

/* Returns: the socket, or -1. */
static int open_socket(XtListener *listener, GError **error)
{
    XtAddress address = listener->policy->address;
    socklen_t len = sizeof address;
    int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    gboolean listens = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) == 0 &&
                       bind(fd, &address.any, len) == 0 && listen(fd, SOMAXCONN) == 0 &&
                       getsockname(fd, &address.any, &len) == 0;
    int cause = errno;

    listener->url = print_url(listener->policy, &address);
    if (listens)
        return fd;
    xt_fail(error, XT_ERROR_IO, "cannot listen on %s: %s; see --bind and --port", listener->url, g_strerror(cause));
    if (fd >= 0)
        close(fd);
    return -1;
}

static gboolean start_daemon(XtListener *listener, int fd, GError **error)
{
    const XtPolicy *policy = listener->policy;
    struct MHD_OptionItem tls[] = {
        { policy->tls_cert ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, policy->tls_cert },
        { MHD_OPTION_HTTPS_MEM_KEY, 0, policy->tls_key },
        { MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1" },
        { MHD_OPTION_END },
    };

    listener->daemon =
        MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (policy->tls_cert ? MHD_USE_TLS : 0), 0, NULL, NULL,
                         on_request, listener, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
                         policy->max_connections, MHD_OPTION_NOTIFY_CONNECTION, on_connection, listener,
                         MHD_OPTION_NOTIFY_COMPLETED, on_completed, listener, MHD_OPTION_ARRAY, tls, MHD_OPTION_END);
    if (listener->daemon)
        return TRUE;
    return policy->tls_cert
               ? xt_fail(error, XT_ERROR_USAGE, "--tls-cert and --tls-key are not a certificate and its key in PEM")
               : xt_fail(error, XT_ERROR_IO, "libmicrohttpd cannot start");
}

static gboolean only_wake(int fd, GIOCondition condition, gpointer data)
{
    return G_SOURCE_CONTINUE;
}

XtListener *xt_listener_new(const XtPolicy *policy, XtConsole *console, XtCallFunc on_call, gpointer data,
                            GError **error)
{
    XtListener *listener = g_new(XtListener, 1);
    int fd;

    *listener = (XtListener){ policy, console, on_call, data };
    if ((fd = open_socket(listener, error)) < 0 || !start_daemon(listener, fd, error)) {
        g_free(listener->url);
        g_free(listener);
        return NULL;
    }
    listener->events = g_main_context_new();
    listener->watch =
        g_unix_fd_source_new(MHD_get_daemon_info(listener->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, G_IO_IN);
    g_source_set_callback(listener->watch, G_SOURCE_FUNC(only_wake), NULL, NULL);
    g_source_attach(listener->watch, listener->events);
    return listener;
}

const char *xt_listener_url(const XtListener *listener)
{
    return listener->url;
}

const XtTraffic *xt_listener_traffic(const XtListener *listener)
{
    return &listener->traffic;
}

void xt_listener_post(XtListener *listener, GSourceFunc func, gpointer data)
{
    g_autoptr(GSource) source = g_idle_source_new();

    g_source_set_priority(source, G_PRIORITY_DEFAULT); /* or busy clients would starve it */
    g_source_set_callback(source, func, data, NULL);
    g_source_attach(source, listener->events);
}

void xt_listener_step(XtListener *listener)
{
    MHD_UNSIGNED_LONG_LONG ms = 1;
    gboolean has_work = MHD_get_timeout(listener->daemon, &ms) == MHD_YES && ms == 0;

    g_source_set_ready_time(listener->watch, has_work ? 0 : g_get_monotonic_time() + TICK);
    g_main_context_iteration(listener->events, TRUE);
    MHD_run(listener->daemon);
    cut_off_late_peers(listener);
}

void xt_listener_free(XtListener *listener)
{
    listener->is_closing = TRUE;
    while (listener->unsent)
        xt_listener_step(listener);
    g_source_destroy(listener->watch);
    g_source_unref(listener->watch);
    MHD_stop_daemon(listener->daemon);
    g_main_context_unref(listener->events);
    g_free(listener->url);
    g_free(listener);
}
