/* The requests that read, list and delete. A hierarchical account shows a directory as an empty blob with a mark, and
 * Hadoop's wasb driver writes the same mark on other accounts. */
#include "xt-azure.h"
#include "xt-escape.h"
#include "xt-plugin.h"
#include "xt-remote-settings.h"
#include "xt-xml.h"

static XtError classify(const XtHttpReply *reply, XtError usual)
{
    if (is(reply->code, "BlobAlreadyExists") || is(reply->code, "PathAlreadyExists"))
        return XT_ERROR_CONFLICT;
    /* A 412 is also about leases, and a 404 about containers, or about what a stranger may not know of. */
    if ((reply->status == 412 && !is(reply->code, "ConditionNotMet")) ||
        (reply->status == 404 && !is(reply->code, "BlobNotFound") && !is(reply->code, "PathNotFound")))
        return XT_ERROR_IO;
    return usual;
}

static gboolean azure_stat(const XtRemoteCall *call, XtEntry *entry, GError **error)
{
    g_auto(XtHttpRequest) request = xt_azure_request(call, "HEAD", call->key);
    g_auto(XtHttpReply) reply = { 0 };

    if (!xt_azure_check_key(call, error) || !xt_remote_send(call, &request, &reply, error))
        return FALSE;
    entry->is_folder = is(xt_http_reply_header(&reply, "x-ms-meta-hdi_isfolder"), "true") ||
                       is(xt_http_reply_header(&reply, "x-ms-resource-type"), "directory");
    return xt_remote_describe(call, &reply, entry, error);
}

static gboolean azure_get(const XtRemoteCall *call, XtRemoteRange *range, GError **error)
{
    g_auto(XtHttpRequest) request = xt_azure_request(call, "GET", call->key);
    XtEntry entry = { 0 };

    if (!xt_azure_check_key(call, error) || !xt_remote_get_range(call, &request, range, error))
        return FALSE;
    return range->size != 0 || (azure_stat(call, &entry, error) &&
                                (!entry.is_folder || xt_fail(error, XT_ERROR_IO, "it is not a regular file")));
}

/* A listing spells the name as its writer did. */
static gboolean has_folder_mark(const XtXml *metadata)
{
    for (const XtXml *item = metadata ? metadata->first_child : NULL; item; item = item->next)
        if (is(item->name, "hdi_isfolder"))
            return is(item->text, "true");
    return FALSE;
}

static gboolean add_entry(XtRemotePage *page, const XtXml *element)
{
    const XtXml *name = xt_xml_find(element, "Name"), *properties = xt_xml_find(element, "Properties");
    XtEntry entry = {
        .is_folder = strcmp(element->name, "BlobPrefix") == 0 ||
                     is(xt_xml_text(properties, "ResourceType"), "directory") ||
                     has_folder_mark(xt_xml_find(element, "Metadata")),
    };
    g_auto(XtBuffer) key = { 0 };

    if (!name || (!entry.is_folder && !xt_remote_parse_entry(xt_xml_text(properties, "Content-Length"),
                                                             xt_xml_text(properties, "Last-Modified"),
                                                             xt_xml_text(properties, "Etag"), &entry)))
        return FALSE;
    if (!is(xt_xml_attribute(name, "Encoded"), "true"))
        xt_buffer_put_text(&key, name->text);
    else if (!xt_escape_decode(&key, xt_view_of(name->text)) || strlen(xt_buffer_text(&key)) != key.len)
        return FALSE;
    xt_remote_page_add(page, xt_buffer_text(&key), &entry);
    return TRUE;
}

static gboolean read_page(const XtXml *result, XtRemotePage *page)
{
    const XtXml *blobs = xt_xml_find(result, "Blobs");

    for (const XtXml *element = blobs ? blobs->first_child : NULL; element; element = element->next)
        if ((strcmp(element->name, "Blob") == 0 || strcmp(element->name, "BlobPrefix") == 0) &&
            !add_entry(page, element))
            return FALSE;
    page->next_token = g_strdup(xt_xml_text(result, "NextMarker"));
    return TRUE;
}

static gboolean azure_list(const XtRemoteCall *call, XtRemotePage *page, GError **error)
{
    g_auto(XtHttpRequest) request = xt_azure_request(call, "GET", "");
    g_autofree char *limit = page->limit ? g_strdup_printf("%u", page->limit) : NULL;
    g_auto(XtHttpReply) reply = { 0 };
    g_auto(XtArena) arena = { 0 };
    const XtXml *result;

    xt_http_add_query(&request, "restype", "container");
    xt_http_add_query(&request, "comp", "list");
    xt_http_add_query(&request, "prefix", *page->prefix ? page->prefix : NULL);
    xt_http_add_query(&request, "delimiter", page->deep ? NULL : "/");
    xt_http_add_query(&request, "include", "metadata");
    xt_http_add_query(&request, "maxresults", limit);
    xt_http_add_query(&request, "marker", page->token);
    if (!xt_remote_send(call, &request, &reply, error))
        return FALSE;
    result = xt_xml_parse(&arena, xt_buffer_view(&reply.body), NULL);
    return (result && strcmp(result->name, "EnumerationResults") == 0 && read_page(result, page)) ||
           xt_remote_fail_reply(call, "is no valid listing", error);
}

static gboolean azure_remove(const XtRemoteCall *call, GError **error)
{
    g_auto(XtHttpRequest) request = xt_azure_request(call, "DELETE", call->key);
    g_auto(XtHttpReply) reply = { 0 };

    return xt_azure_check_key(call, error) && xt_remote_send(call, &request, &reply, error);
}

static const XtRemoteOps service_ops = {
    .lists_deep = TRUE,
    .open = xt_azure_open,
    .close = xt_azure_close,
    .classify = classify,
    .stat = azure_stat,
    .list = azure_list,
    .get = azure_get,
    .remove = azure_remove,
    .put = xt_azure_put,
    .begin_upload = xt_remote_begin_spool,
    .upload_part = xt_remote_spool_part,
    .complete_upload = xt_azure_complete_upload,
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
    .name = "AZURE",
    .store = &store_ops,
};
