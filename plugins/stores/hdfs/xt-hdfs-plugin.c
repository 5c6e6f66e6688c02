/* The requests that look up, list and delete. */
#include "xt-hdfs.h"
#include "xt-json-tree.h"
#include "xt-plugin.h"
#include "xt-remote-settings.h"

#define NANOS_PER_MILLI 1000000

static XtError classify(const XtHttpReply *reply, XtError usual)
{
    if (is(reply->code, "FileNotFoundException"))
        return XT_ERROR_NOT_FOUND;
    if (is(reply->code, "FileAlreadyExistsException"))
        return XT_ERROR_CONFLICT;
    /* A 404 without Hadoop's words comes from some other server. */
    return is(reply->code, "EOFException") ? XT_ERROR_CORRUPT : XT_ERROR_IO;
}

static gboolean describe(JsonObject *status, XtEntry *entry)
{
    const gint64 millis = xt_json_get_int64(status, "modificationTime", -1);

    entry->is_folder = is(xt_json_get_string(status, "type", NULL), "DIRECTORY");
    entry->size = xt_json_get_int64(status, "length", -1);
    if (entry->size < 0 || millis < 0 || millis > G_MAXINT64 / NANOS_PER_MILLI)
        return FALSE;
    entry->modified_ns = millis * NANOS_PER_MILLI;
    entry->revision = (guint64)entry->modified_ns + (guint64)xt_json_get_int64(status, "fileId", 0);
    return TRUE;
}

static gboolean hdfs_stat(const XtRemoteCall *call, XtEntry *entry, GError **error)
{
    g_auto(XtHttpRequest) request = xt_hdfs_request("GET", call->key, "GETFILESTATUS");
    g_auto(XtHttpReply) reply = { 0 };
    g_autoptr(JsonObject) root = NULL;

    if (!xt_remote_send(call, &request, &reply, error))
        return FALSE;
    root = xt_json_parse_object(xt_buffer_view(&reply.body), NULL);
    return describe(xt_json_get_object(root, "FileStatus"), entry) ||
           xt_remote_fail_reply(call, "describes no file", error);
}

static gboolean read_page(JsonObject *listing, XtHdfsEntryFunc func, gpointer data, char **last)
{
    JsonObject *part = xt_json_get_object(xt_json_get_object(listing, "partialListing"), "FileStatuses");
    JsonArray *statuses = xt_json_get_array(part, "FileStatus");
    const gint64 remaining = xt_json_get_int64(listing, "remainingEntries", -1);
    XtEntry entry = { 0 };

    for (guint i = 0; i < xt_json_length(statuses); i++) {
        JsonObject *status = xt_json_node_object(xt_json_element(statuses, i));

        if (!(entry.name = xt_json_get_string(status, "pathSuffix", NULL)) || !describe(status, &entry))
            return FALSE;
        if (entry.is_folder)
            entry.size = xt_json_get_int64(status, "childrenNum", -1);
        func(&entry, data);
    }
    if (last && remaining > 0)
        *last = g_strdup(entry.name);
    return statuses && (remaining == 0 || (remaining > 0 && entry.name && *entry.name));
}

gboolean xt_hdfs_list_page(const XtRemoteCall *call, const char *key, const char *after, XtHdfsEntryFunc func,
                           gpointer data, char **last, GError **error)
{
    g_auto(XtHttpRequest) request = xt_hdfs_request("GET", key, "LISTSTATUS_BATCH");
    g_auto(XtHttpReply) reply = { 0 };
    g_autoptr(JsonObject) root = NULL;

    xt_http_add_query(&request, "startAfter", after);
    if (!xt_remote_send(call, &request, &reply, error))
        return FALSE;
    root = xt_json_parse_object(xt_buffer_view(&reply.body), NULL);
    return read_page(xt_json_get_object(root, "DirectoryListing"), func, data, last) ||
           xt_remote_fail_reply(call, "is no valid listing", error);
}

gboolean xt_hdfs_is_temporary(const char *name)
{
    return g_str_has_prefix(name, XT_HDFS_TEMPORARY_PREFIX) && g_str_has_suffix(name, XT_HDFS_TEMPORARY_SUFFIX);
}

static void add_to_page(const XtEntry *entry, gpointer data)
{
    XtRemotePage *page = data;
    g_autofree char *key = g_strconcat(page->prefix, entry->name, NULL);

    if (!xt_hdfs_is_temporary(entry->name) && !(page->omits_empty && entry->is_folder && entry->size == 0))
        xt_remote_page_add(page, key, entry);
}

static gboolean hdfs_list(const XtRemoteCall *call, XtRemotePage *page, GError **error)
{
    const char *after = either(page->token, page->start_after ? page->start_after + strlen(page->prefix) : NULL);

    return xt_hdfs_list_page(call, call->key, after, add_to_page, page, &page->next_token, error);
}

static gboolean hdfs_remove(const XtRemoteCall *call, GError **error)
{
    g_auto(XtHttpRequest) request = xt_hdfs_request("DELETE", call->key, "DELETE");
    g_auto(XtHttpReply) reply = { 0 };

    return xt_remote_send(call, &request, &reply, error);
}

static const XtRemoteOps service_ops = {
    .has_folders = TRUE,
    .open = xt_hdfs_open,
    .close = xt_hdfs_close,
    .classify = classify,
    .stat = hdfs_stat,
    .list = hdfs_list,
    .get = xt_hdfs_get,
    .remove = hdfs_remove,
    .put = xt_hdfs_put,
    .begin_upload = xt_remote_begin_spool,
    .upload_part = xt_remote_spool_part,
    .complete_upload = xt_hdfs_complete_upload,
    .end_upload = xt_remote_end_spool,
};

static gpointer open_store(const char *origin, GHashTable *properties, GError **error)
{
    return xt_remote_open(&service_ops, origin, properties, error);
}

static const XtStoreOps store_ops = XT_REMOTE_STORE_OPS(open_store);

XT_API const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "HDFS",
    .store = &store_ops,
};
