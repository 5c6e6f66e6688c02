/* Settings, requests and replies as data. */
#include <curl/curl.h>

#include "xt-escape.h"
#include "xt-http-private.h"
#include "xt-number.h"
#include "xt-properties.h"

#define MAX_TIMEOUT_MS (24 * 3600 * 1000)

static gboolean read_count(GHashTable *properties, const char *key, guint least, guint *out, GError **error)
{
    const char *text = xt_properties_find(properties, key, NULL);
    guint64 value;

    if (!text)
        return TRUE;
    if (!xt_number_parse_unsigned(xt_view_of(text), 10, least, 1024, &value))
        return xt_fail(error, XT_ERROR_USAGE, "the option %s must be a whole number from %u to 1024", key, least);
    *out = (guint)value;
    return TRUE;
}

static gboolean read_duration(GHashTable *properties, const char *key, guint *ms, GError **error)
{
    const char *text = xt_properties_find(properties, key, NULL);
    char *unit;
    double value;

    if (!text)
        return TRUE;
    value = g_ascii_strtod(text, &unit);
    unit += strspn(unit, " ");
    value *= strcmp(unit, "ms") == 0 ? 1 : !*unit || strcmp(unit, "s") == 0 ? 1000 : strcmp(unit, "m") == 0 ? 60000 : 0;
    if (!(value >= 1 && value <= MAX_TIMEOUT_MS))
        return xt_fail(error, XT_ERROR_USAGE, "the option %s must be a time such as 500ms, 30s or 2m", key);
    *ms = (guint)value;
    return TRUE;
}

gboolean xt_http_settings_read(XtHttpSettings *settings, GHashTable *properties, GError **error)
{
    const char *ca_file = xt_properties_find(properties, "ca_file", NULL);
    const char *proxy = xt_properties_find(properties, "proxy_url", NULL);
    guint retries = G_MAXUINT;

    if (ca_file)
        settings->ca_file = ca_file;
    if (proxy)
        settings->proxy = proxy;
    if (!read_duration(properties, "connect_timeout", &settings->connect_timeout_ms, error) ||
        !read_duration(properties, "timeout", &settings->stall_timeout_ms, error) ||
        !read_count(properties, "max_retries", 0, &retries, error) ||
        !read_count(properties, "parallel_requests", 1, &settings->parallel_requests, error))
        return FALSE;
    if (retries != G_MAXUINT)
        settings->attempts = retries + 1;
    return TRUE;
}

const char *xt_http_reply_header(const XtHttpReply *reply, const char *name)
{
    return reply->headers ? g_hash_table_lookup(reply->headers, name) : NULL;
}

void xt_http_reply_clear(XtHttpReply *reply)
{
    g_clear_pointer(&reply->headers, g_hash_table_unref);
    xt_buffer_clear(&reply->body);
    g_free(reply->code);
    g_free(reply->reason);
    g_free(reply->redirected_to);
    xt_credential_unref(reply->credential);
    *reply = (XtHttpReply){ 0 };
}

static void header_clear(gpointer data)
{
    XtHttpHeader *header = data;

    g_free(header->name);
    g_free(header->value);
}

static GArray *headers_new(void)
{
    GArray *headers = g_array_new(FALSE, FALSE, sizeof(XtHttpHeader));

    g_array_set_clear_func(headers, header_clear);
    return headers;
}

XtHttpRequest xt_http_request(const char *method, const char *url)
{
    XtHttpRequest request = { method, .headers = headers_new() };
    const char *separator = strstr(url, "://"), *host = separator ? separator + 3 : url;
    const char *path = host + strcspn(host, "/?#"), *query = path + strcspn(path, "?#");
    const char *usual_port = g_str_has_prefix(url, "https:") ? ":443" : ":80";

    xt_buffer_put(&request.origin, url, (gsize)(path - url));
    if (xt_view_has_suffix(xt_buffer_view(&request.origin), usual_port))
        request.origin.len -= strlen(usual_port);
    xt_buffer_put(&request.path, path, (gsize)(query - path));
    if (request.path.len == 0)
        xt_buffer_put_byte(&request.path, '/');
    if (*query == '?')
        xt_buffer_put(&request.query, query + 1, strcspn(query + 1, "#"));
    return request;
}

XtHttpRequest xt_http_nearby_request(const char *method, const char *url)
{
    XtHttpRequest request = xt_http_request(method, url);

    request.direct = TRUE;
    request.attempts = 3;
    request.timeout_ms = 5000;
    request.max_reply = (gsize)1 << 20;
    return request;
}

XtHttpRequest xt_http_request_copy(const XtHttpRequest *request)
{
    XtHttpRequest copy = *request;

    copy.origin = copy.path = copy.query = (XtBuffer){ 0 };
    xt_buffer_put_view(&copy.origin, xt_buffer_view(&request->origin));
    xt_buffer_put_view(&copy.path, xt_buffer_view(&request->path));
    xt_buffer_put_view(&copy.query, xt_buffer_view(&request->query));
    copy.headers = headers_new();
    for (guint i = 0; i < request->headers->len; i++) {
        const XtHttpHeader *header = &g_array_index(request->headers, XtHttpHeader, i);

        xt_http_set_header(&copy, header->name, header->value);
    }
    return copy;
}

void xt_http_request_clear(XtHttpRequest *request)
{
    xt_buffer_clear(&request->origin);
    xt_buffer_clear(&request->path);
    xt_buffer_clear(&request->query);
    g_clear_pointer(&request->headers, g_array_unref);
}

void xt_http_add_path(XtHttpRequest *request, const char *text, const char *keep)
{
    if (!xt_view_has_suffix(xt_buffer_view(&request->path), "/"))
        xt_buffer_put_byte(&request->path, '/');
    xt_escape_uri_component(&request->path, xt_view_of(text), keep);
}

void xt_http_add_field(XtBuffer *form, const char *name, const char *value)
{
    if (!value)
        return;
    if (form->len > 0)
        xt_buffer_put_byte(form, '&');
    xt_escape_uri_component(form, xt_view_of(name), "");
    xt_buffer_put_byte(form, '=');
    xt_escape_uri_component(form, xt_view_of(value), "");
}

void xt_http_add_query(XtHttpRequest *request, const char *name, const char *value)
{
    xt_http_add_field(&request->query, name, value);
}

/* Returns: whether there is such a header; @at is where it is or belongs. */
static gboolean find_header(const GArray *headers, const char *name, guint *at)
{
    int order = -1;

    for (*at = 0; *at < headers->len; ++*at)
        if ((order = g_ascii_strcasecmp(g_array_index(headers, XtHttpHeader, *at).name, name)) >= 0)
            break;
    return order == 0;
}

void xt_http_set_header(XtHttpRequest *request, const char *name, const char *value)
{
    XtHttpHeader header = { value ? g_ascii_strdown(name, -1) : NULL, g_strdup(value) };
    guint at;

    if (find_header(request->headers, name, &at))
        g_array_remove_index(request->headers, at);
    if (value)
        g_array_insert_val(request->headers, at, header);
}

const char *xt_http_header(const XtHttpRequest *request, const char *name)
{
    guint at;

    return find_header(request->headers, name, &at) ? g_array_index(request->headers, XtHttpHeader, at).value : NULL;
}

XtView xt_http_host(const XtHttpRequest *request)
{
    XtView origin = xt_buffer_view(&request->origin);
    const char *slash = origin.len ? memrchr(origin.text, '/', origin.len) : NULL;
    gsize start = slash ? (gsize)(slash - origin.text) + 1 : 0;

    return xt_view_slice(origin, start, origin.len - start);
}

char *xt_http_endpoint(const char *text, const char *scheme, const char *what, GError **error)
{
    g_autofree char *url = scheme && !strstr(text, "://") ? g_strconcat(scheme, "://", text, NULL) : g_strdup(text);
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);

    if (!uri || (!g_str_has_prefix(url, "http://") && !g_str_has_prefix(url, "https://")) || !g_uri_get_host(uri) ||
        !*g_uri_get_host(uri) || g_uri_get_userinfo(uri) || strpbrk(url, " \t\r\n")) {
        xt_fail(error, XT_ERROR_USAGE, "%s must be a URL such as https://host:9000, without a user or password", what);
        return NULL;
    }
    for (gsize len = strlen(url); url[len - 1] == '/';)
        url[--len] = '\0';
    return g_steal_pointer(&url);
}

gint64 xt_http_parse_date(const char *text)
{
    return text ? (gint64)curl_getdate(text, NULL) : -1;
}

void xt_http_put_date(XtBuffer *out, gint64 seconds)
{
    const time_t time = (time_t)seconds;
    struct tm utc = { 0 };

    gmtime_r(&time, &utc);
    xt_buffer_printf(out, "%.3s, %02d %.3s %d %02d:%02d:%02d GMT", &"SunMonTueWedThuFriSat"[3 * utc.tm_wday],
                     utc.tm_mday, &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * utc.tm_mon], 1900 + utc.tm_year,
                     utc.tm_hour, utc.tm_min, utc.tm_sec);
}

void xt_http_put_base64url(XtBuffer *out, XtView bytes)
{
    g_autofree char *text = g_base64_encode(bytes.data, bytes.len);

    xt_buffer_put(out, g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_'), strcspn(text, "="));
}
