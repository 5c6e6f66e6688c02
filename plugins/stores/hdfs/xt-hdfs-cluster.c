/* Leads requests to the active namenode. */
#include "xt-hdfs-site.h"
#include "xt-hdfs.h"
#include "xt-number.h"
#include "xt-remote-settings.h"

/* Well within the time that the default retries take. */
#define LOYALTY_US (5 * G_TIME_SPAN_SECOND)

XtHttpRequest xt_hdfs_request(const char *method, const char *key, const char *operation)
{
    XtHttpRequest request = xt_http_request(method, XT_HDFS_API_PATH);

    xt_http_add_path(&request, key, "/");
    xt_http_add_query(&request, "op", operation);
    xt_http_set_header(&request, "x-xsrf-header", "xtkit"); /* dfs.webhdfs.rest-csrf.enabled asks for it */
    return request;
}

static void sign(XtHttpRequest *request, const XtCredential *credential, gpointer data)
{
    XtHdfs *hdfs = data;

    /* One with an address has been redirected by a gateway to itself. */
    if (request->origin.len == 0) {
        g_auto(XtHttpRequest) server = xt_http_request("GET", hdfs->namenodes[g_atomic_int_get(&hdfs->active)]);
        const XtBuffer path = request->path;

        server.path.len -= server.path.len == 1;
        xt_buffer_put_view(&server.path, xt_buffer_view(&path));
        xt_buffer_put_view(&request->origin, xt_buffer_view(&server.origin));
        request->path = server.path;
        server.path = path;
    }
    xt_hdfs_identify(hdfs, request, credential);
}

/* A standby cannot check a token either, and then says so in the words of another exception. */
static gboolean is_standby(const XtHttpReply *reply)
{
    return is(reply->code, "StandbyException") || is(reply->code, "ObserverRetryOnActiveException") ||
           (is(reply->code, "SecurityException") && g_str_has_suffix(reply->reason, "StandbyException"));
}

/* Of the threads that meet one failure, only the first moves on. A mere hiccup does not send them all back to a
 * namenode that has just said that it is the standby. */
static void fail_over(const XtHttpRequest *sent, const XtHttpReply *reply, gboolean connected, gpointer data)
{
    XtHdfs *hdfs = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hdfs->lock);
    const gint active = g_atomic_int_get(&hdfs->active);
    const gint64 now = g_get_monotonic_time();
    const gboolean is_hiccup = reply->status == 0 || reply->status >= 500;
    g_auto(XtHttpRequest) server = xt_http_request("GET", hdfs->namenodes[active]);

    if (!xt_view_equal(xt_buffer_view(&sent->origin), xt_buffer_view(&server.origin)))
        return;
    if (is_standby(reply))
        hdfs->loyal_until_us = now + LOYALTY_US;
    if (is_standby(reply) || !connected || (is_hiccup && now > hdfs->loyal_until_us))
        g_atomic_int_set(&hdfs->active, hdfs->namenodes[active + 1] ? active + 1 : 0);
}

static XtHttpVerdict judge(const XtHttpReply *reply, gpointer data)
{
    XtHdfs *hdfs = data;
    const char *challenge = either(xt_http_reply_header(reply, "www-authenticate"), "");

    if (is_standby(reply) || is(reply->code, "RetriableException"))
        return XT_HTTP_AGAIN_LATER;
    if (reply->status == 401 && g_ascii_strncasecmp(challenge, "Negotiate", strlen("Negotiate")) == 0)
        g_atomic_int_set(&hdfs->needs_kerberos, TRUE);
    if (is(reply->code, "InvalidToken") ||
        (is(reply->code, "SecurityException") && strstr(reply->reason, "InvalidToken")))
        return XT_HTTP_RENEW;
    return XT_HTTP_USUAL;
}

XtHttpService xt_hdfs_service(XtHdfs *hdfs, XtCredentials *credentials)
{
    return (XtHttpService){ credentials, sign, judge, hdfs, fail_over };
}

void xt_hdfs_close(gpointer service)
{
    g_autofree XtHdfs *hdfs = service;

    xt_hdfs_cancel_token(hdfs);
    xt_credentials_free(hdfs->credentials);
    xt_http_free(hdfs->http);
    g_clear_pointer(&hdfs->site, g_hash_table_unref);
    g_hash_table_unref(hdfs->swept);
    xt_buffer_clear(&hdfs->datanode);
    g_mutex_clear(&hdfs->lock);
    g_strfreev(hdfs->namenodes);
    g_free(hdfs->authority);
}

static gboolean read_permission(XtHdfs *hdfs, GError **error)
{
    const char *text = either(xt_properties_find(hdfs->site, "fs.permissions.umask-mode", NULL), "022");
    guint64 mask;

    if (!xt_number_parse_unsigned(xt_view_of(text), 8, 0, 0777, &mask))
        return xt_fail(error, XT_ERROR_USAGE, "give fs.permissions.umask-mode in octal, such as 022");
    g_snprintf(hdfs->permission, sizeof hdfs->permission, "%o", 0666 & ~(guint)mask);
    return TRUE;
}

gpointer xt_hdfs_open(const char *origin, GHashTable *properties, XtRemoteSetup *setup, GError **error)
{
    XtHdfs *hdfs = g_new0(XtHdfs, 1);

    g_mutex_init(&hdfs->lock);
    hdfs->swept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!(hdfs->site = xt_hdfs_read_site(properties, error)) ||
        !(hdfs->authority = xt_hdfs_authority(hdfs->site, origin, error)) ||
        !(hdfs->namenodes = xt_hdfs_find_namenodes(hdfs->site, origin, hdfs->authority, error)) ||
        !read_permission(hdfs, error)) {
        xt_hdfs_close(hdfs);
        return NULL;
    }
    hdfs->needs_kerberos = is(xt_properties_find(hdfs->site, "hadoop.security.authentication", NULL), "kerberos");
    hdfs->http = xt_http_new(&setup->settings);
    hdfs->credentials = xt_credentials_new(xt_hdfs_fetch_credential, hdfs);
    setup->service = xt_hdfs_service(hdfs, hdfs->credentials);
    /* Any other address may be a gateway to a file system whose rename overwrites. */
    setup->honours_condition =
        g_str_has_prefix(origin, "hdfs:") && !xt_properties_find(hdfs->site, "webhdfs_url", NULL);
    return hdfs;
}
