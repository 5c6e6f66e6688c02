#include "xt-hive-socket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define CANCEL_CHECK_MS 100
#define GRACE_US (3 * G_TIME_SPAN_SECOND)

struct XtHiveSocket {
    XtJob *job;
    int fd;
    gint64 timeout_ms;
    gint64 deadline_us, grace_end_us;
    gsize start, end; /* of the unread bytes */
    guint8 received[16 << 10];
};

static gboolean fail_errno(GError **error, const char *what, int code)
{
    return xt_fail(error, XT_ERROR_IO, "cannot %s: %s", what, g_strerror(code));
}

static void start_clock(XtHiveSocket *self, gboolean cancellable)
{
    self->deadline_us = g_get_monotonic_time() + self->timeout_ms * 1000;
    self->grace_end_us = cancellable ? 0 : g_get_monotonic_time() + GRACE_US;
}

static gboolean wait_for(const XtHiveSocket *self, short events, GError **error)
{
    for (;;) {
        gint64 now = g_get_monotonic_time();
        int ready;

        if (now >= self->grace_end_us && !xt_job_check(self->job, error))
            return FALSE;
        if (now >= self->deadline_us)
            return xt_fail(error, XT_ERROR_IO, "no answer within %" G_GINT64_FORMAT " s", self->timeout_ms / 1000);
        if ((ready = poll(&(struct pollfd){ self->fd, events }, 1, CANCEL_CHECK_MS)) > 0)
            return TRUE;
        if (ready < 0 && errno != EINTR)
            return fail_errno(error, "wait", errno);
    }
}

static gboolean connect_to(XtHiveSocket *self, const struct addrinfo *address, GError **error)
{
    int code = 0;

    if (self->fd >= 0)
        close(self->fd);
    self->fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (self->fd < 0 || (connect(self->fd, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS))
        return fail_errno(error, "connect", errno);
    if (!wait_for(self, POLLOUT, error))
        return FALSE;
    if (getsockopt(self->fd, SOL_SOCKET, SO_ERROR, &code, &(socklen_t){ sizeof code }) < 0 || code != 0)
        return fail_errno(error, "connect", code ? code : errno);
    setsockopt(self->fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    return TRUE;
}

XtHiveSocket *xt_hive_socket_connect(XtJob *job, const char *host, int port, gint64 timeout_ms, gboolean cancellable,
                                     GError **error)
{
    g_autoptr(XtHiveSocket) self = g_new0(XtHiveSocket, 1);
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *addresses = NULL;
    gboolean connected = FALSE;
    int code;

    self->job = job;
    self->fd = -1;
    self->timeout_ms = timeout_ms;
    if ((code = getaddrinfo(host, service, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &addresses)) != 0) {
        xt_fail(error, XT_ERROR_IO, "cannot find the host: %s", gai_strerror(code));
        return NULL;
    }
    for (const struct addrinfo *address = addresses; address && !connected; address = address->ai_next) {
        start_clock(self, cancellable);
        connected = connect_to(self, address, address->ai_next ? NULL : error);
    }
    freeaddrinfo(addresses);
    return connected ? g_steal_pointer(&self) : NULL;
}

void xt_hive_socket_free(XtHiveSocket *socket)
{
    if (socket && socket->fd >= 0)
        close(socket->fd);
    g_free(socket);
}

gboolean xt_hive_socket_send(XtHiveSocket *socket, XtView request, gboolean cancellable, GError **error)
{
    start_clock(socket, cancellable);
    for (gsize done = 0; done < request.len;) {
        ssize_t sent;

        if (!wait_for(socket, POLLOUT, error))
            return FALSE;
        sent = send(socket->fd, request.data + done, request.len - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            return fail_errno(error, "send", errno);
        done += (gsize)MAX(sent, 0);
    }
    return TRUE;
}

gboolean xt_hive_socket_peek(XtHiveSocket *socket, guint8 *first, GError **error)
{
    while (socket->start == socket->end) {
        ssize_t got;

        if (!wait_for(socket, POLLIN, error))
            return FALSE;
        got = recv(socket->fd, socket->received, sizeof socket->received, 0);
        if (got == 0)
            return xt_fail(error, XT_ERROR_IO, "the server closed the connection");
        if (got < 0 && errno != EAGAIN && errno != EINTR)
            return fail_errno(error, "receive", errno);
        socket->start = 0;
        socket->end = (gsize)MAX(got, 0);
    }
    *first = socket->received[socket->start];
    return TRUE;
}

gboolean xt_hive_socket_read(gpointer socket, guint8 *out, gsize len, GError **error)
{
    XtHiveSocket *self = socket;

    for (gsize done = 0, step; done < len; done += step) {
        if (!xt_hive_socket_peek(self, out + done, error))
            return FALSE;
        step = MIN(len - done, self->end - self->start);
        memcpy(out + done, self->received + self->start, step);
        self->start += step;
    }
    return TRUE;
}
