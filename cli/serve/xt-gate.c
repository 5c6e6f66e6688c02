#include "xt-gate.h"

#define DIGEST_BYTES 32

static void digest(const char *text, guint8 out[DIGEST_BYTES])
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, out, &(gsize){ DIGEST_BYTES });
}

/* By their digests, so that the time taken does not tell how much of @offered is right, nor how long the token is. */
static gboolean is_token(const char *offered, const char *token)
{
    guint8 a[DIGEST_BYTES], b[DIGEST_BYTES];
    volatile guint8 difference = 0;

    digest(offered, a);
    digest(token, b);
    for (gsize i = 0; i < DIGEST_BYTES; i++)
        difference |= a[i] ^ b[i];
    return difference == 0;
}

/* Returns: what follows @scheme in the header, or NULL. */
static const char *after_scheme(const char *header, const char *scheme)
{
    gsize len = strlen(scheme);

    if (!header || g_ascii_strncasecmp(header, scheme, len) != 0 || header[len] != ' ')
        return NULL;
    return header + len + strspn(header + len, " ");
}

static char *read_password(const char *encoded)
{
    gsize len = 0;
    g_autofree char *pair = (char *)g_base64_decode(encoded, &len);
    const char *colon = pair ? memchr(pair, ':', len) : NULL;

    return colon ? g_strndup(colon + 1, (gsize)(pair + len - colon - 1)) : NULL;
}

static gboolean check_token(const char *token, XtCall *call, gboolean for_people, GError **error)
{
    const char *header = xt_call_header(call, "Authorization");
    const char *basic = for_people ? after_scheme(header, "Basic") : NULL;
    g_autofree char *offered = basic ? read_password(basic) : g_strdup(after_scheme(header, "Bearer"));

    if (offered && is_token(offered, token))
        return TRUE;
    xt_call_add_header(call, "WWW-Authenticate", for_people ? "Basic realm=\"xt-serve\"" : "Bearer");
    return xt_reject(error, XT_FAULT_UNAUTHORIZED, "send the server's token, as in \"Authorization: Bearer TOKEN\"");
}

static gboolean is_loopback(const char *host)
{
    const char *colon = strrchr(host, ':');
    g_autofree char *name = colon && !strchr(colon, ']') ? g_strndup(host, (gsize)(colon - host)) : g_strdup(host);
    XtAddress address;

    return xt_address_parse(name, &address) && xt_address_is_loopback(&address);
}

gboolean xt_gate_check_caller(const XtPolicy *policy, XtCall *call, gboolean for_people, GError **error)
{
    const char *host = xt_call_header(call, "Host"), *origin = xt_call_header(call, "Origin");
    const char *site = origin ? strstr(origin, "://") : NULL;

    if (policy->token)
        return check_token(policy->token, call, for_people, error);
    if (host && !is_loopback(host))
        return xt_reject(error, XT_FAULT_FORBIDDEN,
                         "a server without a token answers only as localhost or by a loopback address");
    if (origin && (!site || g_strcmp0(site + strlen("://"), host) != 0))
        return xt_reject(error, XT_FAULT_FORBIDDEN, "a server without a token answers no other site's page");
    return TRUE;
}

gboolean xt_gate_check_body(const XtCall *call, GError **error)
{
    const char *header = xt_call_header(call, "Content-Type");
    g_autofree char *type = header ? g_strstrip(g_strndup(header, strcspn(header, ";"))) : NULL;

    if (call->is_too_large)
        return xt_reject(error, XT_FAULT_TOO_LARGE, "the body has more than %zu bytes", XT_MAX_BODY_BYTES);
    if (!type || g_ascii_strcasecmp(type, "application/json") != 0)
        return xt_reject(error, XT_FAULT_MEDIA_TYPE, "send JSON, with \"Content-Type: application/json\"");
    return TRUE;
}
