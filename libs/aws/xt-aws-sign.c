#include <stdlib.h>

#include "xt-aws-private.h"
#include "xt-encoding.h"
#include "xt-escape.h"

#define SHA256_BYTES 32

static void hmac(XtView key, const char *text, guint8 out[SHA256_BYTES])
{
    g_autoptr(GHmac) state = g_hmac_new(G_CHECKSUM_SHA256, key.data, key.len);
    gsize len = SHA256_BYTES;

    g_hmac_update(state, (const guchar *)text, -1);
    g_hmac_get_digest(state, out, &len);
}

static char *sha256(XtView bytes)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes.data, bytes.len);
}

/* By name, and then by value: the "=" must sort before anything that a name may go on with. */
static int compare_parameters(const void *a, const void *b)
{
    const char *x = *(char *const *)a, *y = *(char *const *)b;
    int order = xt_view_compare(xt_view(x, strcspn(x, "=")), xt_view(y, strcspn(y, "=")));

    return order ? order : strcmp(x, y);
}

static void put_query(XtBuffer *out, const char *query)
{
    g_auto(GStrv) parameters = g_strsplit(query, "&", -1);

    qsort(parameters, g_strv_length(parameters), sizeof *parameters, compare_parameters);
    for (gsize i = 0; parameters[i]; i++)
        xt_buffer_printf(out, "%s%s%s", i ? "&" : "", parameters[i], strchr(parameters[i], '=') ? "" : "=");
}

static void put_headers(XtBuffer *out, XtBuffer *names, const GArray *headers)
{
    for (guint i = 0; i < headers->len; i++) {
        const XtHttpHeader *header = &g_array_index(headers, XtHttpHeader, i);

        xt_buffer_printf(names, "%s%s", i ? ";" : "", header->name);
        xt_buffer_printf(out, "%s:", header->name);
        /* Spaces at the ends go, and a run of them counts as one. */
        for (const char *c = header->value + strspn(header->value, " "); *c; c++)
            if (*c != ' ' || (c[1] != ' ' && c[1]))
                xt_buffer_put_byte(out, (guint8)*c);
        xt_buffer_put_byte(out, '\n');
    }
}

void xt_aws_sign_at(XtHttpRequest *request, const XtCredential *credential, const char *service, const char *region,
                    gint64 seconds)
{
    g_autoptr(GDateTime) now = g_date_time_new_from_unix_utc(seconds);
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%dT%H%M%SZ"), *day = g_strndup(stamp, 8);
    g_autofree char *scope = g_strdup_printf("%s/%s/%s/aws4_request", day, region, service);
    g_autofree char *host = xt_view_dup(xt_http_host(request)), *payload = sha256(request->body);
    g_autofree char *secret = g_strconcat("AWS4", credential->secret, NULL), *hash = NULL, *to_sign = NULL;
    g_auto(XtBuffer) canonical = { 0 }, names = { 0 }, authorization = { 0 };
    const gboolean is_s3 = strcmp(service, "s3") == 0;
    guint8 key[SHA256_BYTES];

    xt_http_set_header(request, "host", host);
    xt_http_set_header(request, "x-amz-date", stamp);
    xt_http_set_header(request, "x-amz-security-token", credential->token);
    if (is_s3)
        xt_http_set_header(request, "x-amz-content-sha256", payload);

    xt_buffer_printf(&canonical, "%s\n", request->method);
    if (is_s3)
        xt_buffer_put_view(&canonical, xt_buffer_view(&request->path));
    else /* every other service escapes the path a second time */
        xt_escape_uri_component(&canonical, xt_buffer_view(&request->path), "/");
    xt_buffer_put_byte(&canonical, '\n');
    put_query(&canonical, xt_buffer_text(&request->query));
    xt_buffer_put_byte(&canonical, '\n');
    put_headers(&canonical, &names, request->headers);
    xt_buffer_printf(&canonical, "\n%s\n%s", xt_buffer_text(&names), payload);
    hash = sha256(xt_buffer_view(&canonical));
    to_sign = g_strjoin("\n", "AWS4-HMAC-SHA256", stamp, scope, hash, NULL);

    hmac(xt_view_of(secret), day, key);
    hmac(xt_view(key, sizeof key), region, key);
    hmac(xt_view(key, sizeof key), service, key);
    hmac(xt_view(key, sizeof key), "aws4_request", key);
    hmac(xt_view(key, sizeof key), to_sign, key);
    xt_buffer_printf(&authorization, "AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=", credential->id,
                     scope, xt_buffer_text(&names));
    xt_hex_put(&authorization, xt_view(key, sizeof key));
    xt_http_set_header(request, "authorization", xt_buffer_text(&authorization));
}

void xt_aws_sign(XtHttpRequest *request, const XtCredential *credential, const char *service, const char *region)
{
    if (credential && credential->id)
        xt_aws_sign_at(request, credential, service, region, g_get_real_time() / G_USEC_PER_SEC);
}
