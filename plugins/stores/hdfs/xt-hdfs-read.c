/* The namenode redirects a read to a datanode, with a URL that holds all that the datanode needs. A datanode serves any
 * file, so most later reads go straight to it, and save a request each. */
#include "xt-hdfs.h"

/* One read in so many has the namenode choose again, which spreads the load. */
#define READS_PER_REDIRECT 16

static gboolean is_of_one_read(const char *parameter)
{
    return g_str_has_prefix(parameter, "offset=") || g_str_has_prefix(parameter, "length=");
}

/* A gateway's URL may be good for one file only. That of a datanode names the namenode to ask for the blocks. */
static void remember_datanode(XtHdfs *hdfs, const char *url)
{
    g_auto(XtHttpRequest) place = xt_http_request("GET", url);
    g_auto(GStrv) parameters = g_strsplit(xt_buffer_text(&place.query), "&", -1);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hdfs->lock);
    XtBuffer shared = { 0 };

    if (!g_str_has_prefix(xt_buffer_text(&place.path), XT_HDFS_API_PATH "/") ||
        !strstr(xt_buffer_text(&place.query), "&namenoderpcaddress="))
        return;
    xt_buffer_printf(&shared, "%s" XT_HDFS_API_PATH, xt_buffer_text(&place.origin));
    for (guint i = 0, kept = 0; parameters[i]; i++)
        if (!is_of_one_read(parameters[i]))
            xt_buffer_printf(&shared, "%c%s", kept++ ? '&' : '?', parameters[i]);
    xt_buffer_clear(&hdfs->datanode);
    hdfs->datanode = shared;
}

/* Returns: (transfer full): its URL, or NULL if the namenode is to be asked. */
static char *take_datanode(XtHdfs *hdfs, const char *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hdfs->lock);

    /* Releases of Hadoop differ in how often a datanode decodes these two, and only its namenode is sure to agree. */
    if (hdfs->datanode.len == 0 || strpbrk(key, "%+") || ++hdfs->reads % READS_PER_REDIRECT == 0)
        return NULL;
    return g_strdup(xt_buffer_text(&hdfs->datanode));
}

static void forget_datanode(XtHdfs *hdfs)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hdfs->lock);

    hdfs->datanode.len = 0;
}

static gboolean fetch(const XtRemoteCall *call, XtHttpRequest *request, XtRemoteRange *range, GError **error)
{
    g_auto(XtHttpReply) reply = { 0 };

    if (range->offset >= 0)
        xt_buffer_printf(&request->query, "&offset=%" G_GINT64_FORMAT "&length=%zu", range->offset, range->len);
    request->max_reply = range->len;
    if (!xt_remote_send(call, request, &reply, error))
        return FALSE;
    if (reply.redirected_to)
        remember_datanode(call->service, reply.redirected_to);
    range->bytes = reply.body;
    reply.body = (XtBuffer){ 0 };
    return TRUE;
}

static gboolean fetch_directly(const XtRemoteCall *call, const char *datanode, XtRemoteRange *range, GError **error)
{
    static const XtHttpService stranger = { 0 };
    g_auto(XtHttpRequest) request = xt_http_request("GET", datanode);

    xt_http_add_path(&request, call->key, "/");
    request.service = &stranger;
    request.attempts = 1;
    return fetch(call, &request, range, error);
}

gboolean xt_hdfs_get(const XtRemoteCall *call, XtRemoteRange *range, GError **error)
{
    g_auto(XtHttpRequest) request = xt_hdfs_request("GET", call->key, "OPEN");
    g_autofree char *datanode = take_datanode(call->service, call->key);
    g_autoptr(GError) failure = NULL;

    if (datanode) {
        if (fetch_directly(call, datanode, range, &failure))
            return TRUE;
        /* The datanode's own words may repeat the token in its URL. */
        if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
            return xt_fail(error, XT_ERROR_NOT_FOUND, "cannot %s: it does not exist", call->action);
        forget_datanode(call->service);
    }
    request.follow_redirects = TRUE;
    return fetch(call, &request, range, error);
}
