/* Hadoop's token file: "HDTS", a version, and a count of pairs of an alias and a token. A token is four byte strings:
 * identifier, password, kind and service. In a URL it is the same bytes. */
#include <netdb.h>

#include "xt-cursor.h"
#include "xt-hdfs-site.h"
#include "xt-http.h"

/* Hadoop's VInt: itself up to 127, else -112 minus the number of bytes that follow. */
static gboolean read_length(XtCursor *cursor, guint64 *length)
{
    return xt_cursor_read_be(cursor, 1, length, NULL) &&
           (*length < 0x80 ||
            (*length >= 0x8c && *length <= 0x8f && xt_cursor_read_be(cursor, 0x90 - *length, length, NULL)));
}

static gboolean read_bytes(XtCursor *cursor, XtView *bytes)
{
    guint64 length;

    return read_length(cursor, &length) && xt_cursor_take(cursor, length, bytes, NULL);
}

static gboolean has_address(const char *host, const char *address)
{
    struct addrinfo *found = NULL;
    gboolean has = FALSE;
    char text[NI_MAXHOST];

    if (getaddrinfo(host, NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found) != 0)
        return FALSE;
    for (const struct addrinfo *info = found; info && !has; info = info->ai_next)
        has = getnameinfo(info->ai_addr, info->ai_addrlen, text, sizeof text, NULL, 0, NI_NUMERICHOST) == 0 &&
              strcmp(text, address) == 0;
    freeaddrinfo(found);
    return has;
}

/* A service is "ha-hdfs:NAME" or "HOST:PORT", usually with an IP address. RPC and WebHDFS take each other's tokens. */
static gboolean serves(XtView kind, XtView service, const char *authority)
{
    g_autofree char *text = xt_view_dup(service), *host = xt_hdfs_host_of(text), *ours = xt_hdfs_host_of(authority);

    if (!xt_view_is(kind, "HDFS_DELEGATION_TOKEN") && !xt_view_has_suffix(kind, "WEBHDFS delegation"))
        return FALSE;
    if (g_str_has_prefix(host, "ha-") && g_str_has_suffix(host, "hdfs"))
        return strcmp(text + strlen(host) + (strcmp(text, host) != 0), ours) == 0;
    return g_ascii_strcasecmp(host, ours) == 0 || (g_hostname_is_ip_address(host) && has_address(ours, host));
}

static gboolean search(XtView file, const char *authority, char **token)
{
    XtCursor cursor = xt_cursor(file);
    XtView head, alias, identifier, password, kind, service;
    g_auto(XtBuffer) text = { 0 };
    guint64 count;

    if (!xt_cursor_take(&cursor, 5, &head, NULL) || !xt_view_equal(head, xt_view("HDTS", 5)) ||
        !read_length(&cursor, &count))
        return FALSE;
    for (; count > 0 && !*token; count--) {
        gsize start;

        if (!read_bytes(&cursor, &alias))
            return FALSE;
        start = cursor.pos;
        if (!read_bytes(&cursor, &identifier) || !read_bytes(&cursor, &password) || !read_bytes(&cursor, &kind) ||
            !read_bytes(&cursor, &service))
            return FALSE;
        if (serves(kind, service, authority)) {
            xt_http_put_base64url(&text, xt_view_slice(file, start, cursor.pos - start));
            *token = xt_buffer_steal_text(&text);
        }
    }
    return TRUE;
}

gboolean xt_hdfs_find_token(const char *path, const char *authority, char **token, GError **error)
{
    g_autofree char *bytes = NULL;
    gsize len;

    *token = NULL;
    return g_file_get_contents(path, &bytes, &len, error) &&
           (search(xt_view(bytes, len), authority, token) ||
            xt_fail(error, XT_ERROR_USAGE,
                    "%s is not a token file as \"hdfs fetchdt\" or \"hadoop dtutil -format java\" writes it", path));
}
