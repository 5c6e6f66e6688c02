/* A file is written under a hidden name beside its own, and renamed. It is written in one request, since an append
 * cannot be repeated safely and fails on erasure-coded files. */
#include "xt-hdfs.h"
#include "xt-json-tree.h"
#include "xt-random.h"
#include "xt-remote-settings.h"

/* Deleting the file of a writer that is still alive would only make its rename fail. */
#define FORGOTTEN_AFTER_US G_TIME_SPAN_HOUR

static void discard(const XtRemoteCall *call, const char *key)
{
    g_auto(XtHttpRequest) request = xt_hdfs_request("DELETE", key, "DELETE");

    xt_remote_try(call, &request); /* or else a later sweep does it */
}

typedef struct {
    const XtRemoteCall *call;
    const char *prefix;
} Sweep;

static void discard_if_forgotten(const XtEntry *entry, gpointer data)
{
    const Sweep *sweep = data;
    g_autofree char *key = g_strconcat(sweep->prefix, entry->name, NULL);

    if (xt_hdfs_is_temporary(entry->name) && !entry->is_folder &&
        g_get_real_time() - entry->modified_ns / 1000 > FORGOTTEN_AFTER_US)
        discard(sweep->call, key);
}

static gboolean is_due_for_sweep(XtHdfs *hdfs, const char *prefix)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hdfs->lock);

    if (g_get_real_time() - hdfs->swept_us > FORGOTTEN_AFTER_US) {
        g_hash_table_remove_all(hdfs->swept);
        hdfs->swept_us = g_get_real_time();
    }
    return g_hash_table_add(hdfs->swept, g_strdup(prefix));
}

/* Deletes what killed processes left in a folder that we write to. Their names sort together, so one page has them. */
static void sweep(const XtRemoteCall *call, const char *prefix)
{
    g_autofree char *folder = g_strndup(prefix, strlen(prefix) - (*prefix != '\0'));
    g_autoptr(GError) ignored = NULL;

    if (is_due_for_sweep(call->service, prefix))
        xt_hdfs_list_page(call, folder, XT_HDFS_TEMPORARY_PREFIX, discard_if_forgotten, &(Sweep){ call, prefix }, NULL,
                          &ignored);
}

/* Leaves the namenode's redirect in @reply. The file does not exist yet. */
static gboolean find_datanode(const XtRemoteCall *call, XtHttpRequest *request, XtHttpReply *reply, GError **error)
{
    const XtHdfs *hdfs = call->service;
    g_autoptr(GError) failure = NULL;

    xt_http_add_query(request, "overwrite", "false");
    xt_http_add_query(request, "permission", hdfs->permission);
    xt_http_add_query(request, "unmaskedpermission", "666"); /* for folders with a default ACL */
    xt_http_add_query(request, "replication", xt_properties_find(hdfs->site, "dfs.replication", NULL));
    if (xt_remote_send(call, request, reply, &failure))
        return xt_remote_fail_reply(call, "names no datanode", error);
    if (reply->status == 307 && xt_http_reply_header(reply, "location"))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

/* Only a gateway that redirects to itself is told again who we are. A datanode gets no more than its URL holds. */
static gboolean send_bytes(const XtRemoteCall *call, const XtHttpReply *redirect, XtView bytes, XtHttpReply *reply,
                           GError **error)
{
    static const XtHttpService stranger = { 0 };
    XtHdfs *hdfs = call->service;
    g_auto(XtHttpRequest) request = xt_http_request("PUT", xt_http_reply_header(redirect, "location"));
    g_auto(XtHttpRequest) namenode = xt_http_request("PUT", hdfs->namenodes[g_atomic_int_get(&hdfs->active)]);

    if (g_str_has_prefix(xt_buffer_text(&namenode.origin), "https:") &&
        !g_str_has_prefix(xt_buffer_text(&request.origin), "https:")) {
        reply->status = redirect->status;
        return xt_fail(error, XT_ERROR_IO, "cannot %s: %s redirects to no URL, or to one without TLS", call->action,
                       namenode.origin.text);
    }
    if (!xt_view_equal(xt_buffer_view(&request.origin), xt_buffer_view(&namenode.origin)))
        request.service = &stranger;
    xt_http_set_header(&request, "content-type", "application/octet-stream");
    xt_http_set_header(&request, "x-xsrf-header", "xtkit");
    request.secret = redirect->credential->token;
    request.body = bytes;
    request.once = TRUE;
    request.attempts = 1;
    return xt_remote_send(call, &request, reply, error);
}

/* Each attempt has a new name, which a late predecessor cannot touch, and may get another datanode.
 * Returns: (transfer full): the key of the whole file. */
static char *write_temporary(const XtRemoteCall *call, const char *prefix, XtView bytes, GError **error)
{
    for (guint failures = 1;; failures++) {
        g_autofree char *id = xt_random_uuid();
        g_autofree char *key = g_strconcat(prefix, XT_HDFS_TEMPORARY_PREFIX, id, XT_HDFS_TEMPORARY_SUFFIX, NULL);
        g_auto(XtHttpRequest) request = xt_hdfs_request("PUT", key, "CREATE");
        g_auto(XtHttpReply) redirect = { 0 }, reply = { 0 };
        g_autoptr(GError) failure = NULL;
        gboolean may_pass;

        if (!find_datanode(call, &request, &redirect, error))
            return NULL;
        if (send_bytes(call, &redirect, bytes, &reply, &failure))
            return g_steal_pointer(&key);
        discard(call, key);
        may_pass = reply.status == 0 || reply.status == 408 || reply.status == 429 || reply.status >= 500 ||
                   is(reply.code, "RetriableException") || is(reply.code, "StandbyException");
        if (!may_pass || failures >= xt_http_attempts(((XtHdfs *)call->service)->http)) {
            xt_fail(error, XT_ERROR_IO, "%s%s%s%s", failure->message,
                    reply.credential ? "" : " (credentials: ", reply.credential ? "" : redirect.credential->source,
                    reply.credential ? "" : ")");
            return NULL;
        }
        if (!xt_job_check(call->job, error) || !xt_http_back_off(&call->caller, failures, error))
            return NULL;
    }
}

static gboolean rename_to_key(const XtRemoteCall *call, const char *temporary, XtWriteMode mode, GError **error)
{
    g_auto(XtHttpRequest) request = xt_hdfs_request("PUT", temporary, "RENAME");
    g_autofree char *destination = g_strconcat("/", call->key, NULL);
    g_auto(XtHttpReply) reply = { 0 };
    g_autoptr(JsonObject) result = NULL;

    xt_http_add_query(&request, "destination", destination);
    xt_http_add_query(&request, "renameoptions", mode == XT_WRITE_CREATE ? "NONE" : "OVERWRITE");
    request.once = TRUE;
    if (!xt_remote_send(call, &request, &reply, error))
        return FALSE;
    /* HttpFS knows no options. It never overwrites, and answers true or false. */
    result = xt_json_parse_object(xt_buffer_view(&reply.body), NULL);
    if (reply.body.len == 0 || xt_json_get_bool(result, "boolean", FALSE))
        return TRUE;
    if (!xt_json_get(result, "boolean"))
        return xt_fail(error, XT_ERROR_OUTCOME_UNKNOWN, "cannot %s: the reply to its rename is not valid",
                       call->action);
    if (mode == XT_WRITE_REPLACE)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "cannot %s: the server cannot replace a file in one step; use a namenode, not HttpFS",
                       call->action);
    return xt_remote_check_absent(call, error) &&
           xt_fail(error, XT_ERROR_IO, "cannot %s: the server did not rename it, and gave no reason", call->action);
}

gboolean xt_hdfs_put(const XtRemoteCall *call, XtView bytes, XtWriteMode mode, GError **error)
{
    const char *slash = strrchr(call->key, '/');
    g_autofree char *prefix = g_strndup(call->key, slash ? (gsize)(slash + 1 - call->key) : 0);
    g_autofree char *temporary = write_temporary(call, prefix, bytes, error);

    if (!temporary)
        return FALSE;
    sweep(call, prefix);
    if (rename_to_key(call, temporary, mode, error))
        return TRUE;
    discard(call, temporary); /* after which a rename that is still on its way finds nothing */
    return FALSE;
}

gboolean xt_hdfs_complete_upload(const XtRemoteCall *call, gpointer spool, XtWriteMode mode, GError **error)
{
    return xt_hdfs_put(call, xt_remote_spooled(spool), mode, error);
}
