/* Stands in for the calls that make and use a socket. A reply is a struct in Thrift's binary protocol, which gets the
 * header of the call. Without one, the connection closes. */
#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>

#include "xt-cursor.h"
#include "xt-fuzz.h"
#include "xt-numeral.h"
#include "xt-sandbox.h"

#define KIND_AT 3
#define KIND_REPLY 2
#define NAME_AT 8

static guint8 header_room[128];
static XtView header, body;

XT_API int getaddrinfo(const char *name, const char *service, const struct addrinfo *req, struct addrinfo **pai)
{
    static struct addrinfo nowhere;

    *pai = &nowhere;
    return service ? 0 : EAI_NONAME;
}

XT_API void freeaddrinfo(struct addrinfo *ai)
{
}

/* What poll() always finds ready. */
XT_API int socket(int domain, int type, int protocol)
{
    return open("/dev/null", O_RDWR | O_CLOEXEC);
}

XT_API int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    return 0;
}

XT_API int getsockopt(int fd, int level, int optname, void *optval, socklen_t *optlen)
{
    memset(optval, 0, *optlen);
    return 0;
}

XT_API ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    XtView name = xt_view((const guint8 *)buf + NAME_AT, xt_load_be((const guint8 *)buf + NAME_AT - 4, 4));
    g_autofree char *method = xt_view_dup(name);

    header = xt_view(header_room, NAME_AT + name.len + 4);
    require(header.len <= MIN(n, sizeof header_room));
    memcpy(header_room, buf, header.len);
    header_room[KIND_AT] = KIND_REPLY;
    if (!xt_sandbox_take_reply(method, &body))
        header.len = body.len = 0;
    return (ssize_t)n;
}

XT_API ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    XtView *rest = header.len ? &header : &body;
    XtView taken = xt_take(rest, MIN(n, rest->len));

    if (taken.len)
        memcpy(buf, taken.data, taken.len);
    return (ssize_t)taken.len;
}
