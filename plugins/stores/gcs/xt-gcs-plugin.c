/* The requests that read, list and delete. */
#include "xt-calendar.h"
#include "xt-gcs.h"
#include "xt-number.h"
#include "xt-plugin.h"

#define OBJECT_FIELDS "name,size,updated,generation"

/* Only the words tell a missing bucket from a missing object, and those for an object quote its name. */
static XtError classify(const XtHttpReply *reply, XtError usual)
{
    return g_str_has_suffix(reply->reason, ": The specified bucket does not exist") ? XT_ERROR_IO : usual;
}

static XtHttpRequest object_request(const XtRemoteCall *call, const char *method)
{
    XtHttpRequest request = xt_gcs_request(call, method, "storage/v1");

    xt_http_add_path(&request, call->key, "");
    return request;
}

static gboolean gcs_get(const XtRemoteCall *call, XtRemoteRange *range, GError **error)
{
    g_auto(XtHttpRequest) request = object_request(call, "GET");

    xt_http_add_query(&request, "alt", "media");
    xt_gcs_add_encryption_key(call, &request);
    return xt_gcs_check_key(call, error) && xt_remote_get_range(call, &request, range, error);
}

static gboolean describe_object(JsonObject *object, XtEntry *entry)
{
    XtTimestamp time;

    /* An emulator leaves out a size of zero. */
    if (!xt_number_parse_between(xt_view_of(xt_json_get_string(object, "size", "0")), 0, G_MAXINT64, &entry->size) ||
        !xt_calendar_parse_timestamp(xt_view_of(xt_json_get_string(object, "updated", "")), &time) ||
        __builtin_mul_overflow(time.micros, 1000, &entry->modified_ns))
        return FALSE;
    entry->revision = xt_remote_revision(xt_json_get_string(object, "generation", NULL));
    return TRUE;
}

static gboolean gcs_stat(const XtRemoteCall *call, XtEntry *entry, GError **error)
{
    g_auto(XtHttpRequest) request = object_request(call, "GET");
    g_auto(XtHttpReply) reply = { 0 };
    g_autoptr(JsonObject) object = NULL;

    xt_http_add_query(&request, "fields", OBJECT_FIELDS);
    if (!xt_gcs_check_key(call, error) || !xt_remote_send(call, &request, &reply, error))
        return FALSE;
    object = xt_json_parse_object(xt_buffer_view(&reply.body), NULL);
    return describe_object(object, entry) || xt_remote_fail_reply(call, "describes no object", error);
}

static gboolean read_page(JsonObject *result, XtRemotePage *page)
{
    JsonArray *objects = xt_json_get_array(result, "items"), *folders = xt_json_get_array(result, "prefixes");
    const char *key;

    for (guint i = 0; i < xt_json_length(objects); i++) {
        JsonObject *object = xt_json_node_object(xt_json_element(objects, i));
        XtEntry entry = { 0 };

        if (!(key = xt_json_get_string(object, "name", NULL)) || !describe_object(object, &entry))
            return FALSE;
        xt_remote_page_add(page, key, &entry);
    }
    for (guint i = 0; i < xt_json_length(folders); i++) {
        if (!(key = xt_json_node_string(xt_json_element(folders, i))))
            return FALSE;
        xt_remote_page_add(page, key, &(XtEntry){ .is_folder = TRUE });
    }
    page->next_token = g_strdup(xt_json_get_string(result, "nextPageToken", NULL));
    return TRUE;
}

static gboolean gcs_list(const XtRemoteCall *call, XtRemotePage *page, GError **error)
{
    g_auto(XtHttpRequest) request = xt_gcs_request(call, "GET", "storage/v1");
    g_autofree char *limit = g_strdup_printf("%u", page->limit ? page->limit : 1000);
    g_auto(XtHttpReply) reply = { 0 };
    g_autoptr(JsonObject) result = NULL;

    xt_http_add_query(&request, "prefix", page->prefix);
    xt_http_add_query(&request, "delimiter", page->deep ? NULL : "/");
    xt_http_add_query(&request, "maxResults", limit);
    xt_http_add_query(&request, "startOffset", page->start_after);
    xt_http_add_query(&request, "pageToken", page->token);
    xt_http_add_query(&request, "fields", "kind,nextPageToken,prefixes,items(" OBJECT_FIELDS ")");
    xt_http_add_query(&request, "prettyPrint", "false");
    if (!xt_remote_send(call, &request, &reply, error)) {
        /* An empty prefix is no 404, so this is the bucket or the endpoint. */
        if (xt_error_is(*error, XT_ERROR_NOT_FOUND))
            (*error)->code = XT_ERROR_IO;
        return FALSE;
    }
    result = xt_json_parse_object(xt_buffer_view(&reply.body), NULL);
    return (strcmp(xt_json_get_string(result, "kind", ""), "storage#objects") == 0 && read_page(result, page)) ||
           xt_remote_fail_reply(call, "is no valid listing", error);
}

static gboolean gcs_remove(const XtRemoteCall *call, GError **error)
{
    g_auto(XtHttpRequest) request = object_request(call, "DELETE");
    g_auto(XtHttpReply) reply = { 0 };

    return xt_gcs_check_key(call, error) && xt_remote_send(call, &request, &reply, error);
}

static const XtRemoteOps service_ops = {
    .lists_deep = TRUE,
    .has_tails = TRUE,
    .open = xt_gcs_open,
    .close = xt_gcs_close,
    .classify = classify,
    .stat = gcs_stat,
    .list = gcs_list,
    .get = gcs_get,
    .remove = gcs_remove,
    .put = xt_gcs_put,
    .begin_upload = xt_remote_begin_spool,
    .upload_part = xt_remote_spool_part,
    .complete_upload = xt_gcs_complete_upload,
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
    .name = "GCS",
    .store = &store_ops,
};
