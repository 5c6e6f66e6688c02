/* The requests that read, list and delete. */
#include "xt-calendar.h"
#include "xt-escape.h"
#include "xt-number.h"
#include "xt-plugin.h"
#include "xt-s3.h"
#include "xt-xml.h"

static XtError classify(const XtHttpReply *reply, XtError usual)
{
    return strcmp(reply->code, "NoSuchBucket") == 0 ? XT_ERROR_IO : usual;
}

static XtHttpRequest content_request(const XtRemoteCall *call, const char *method)
{
    XtHttpRequest request = xt_s3_request(method, call->key);

    xt_s3_add_headers(&request, ((const XtS3Bucket *)call->service)->with_content);
    return request;
}

static gboolean s3_get(const XtRemoteCall *call, XtRemoteRange *range, GError **error)
{
    g_auto(XtHttpRequest) request = content_request(call, "GET");

    /* That request would list the bucket. */
    return *call->key ? xt_remote_get_range(call, &request, range, error)
                      : xt_fail(error, XT_ERROR_IO, "it is a bucket, not a file");
}

static gboolean s3_stat(const XtRemoteCall *call, XtEntry *entry, GError **error)
{
    g_auto(XtHttpRequest) request = content_request(call, "HEAD");
    g_auto(XtHttpReply) reply = { 0 };
    g_autoptr(GError) failure = NULL;
    XtRemoteRange last_byte = { XT_REMOTE_TAIL, 1 };
    gboolean readable;

    if (xt_remote_send(call, &request, &reply, &failure))
        return xt_remote_describe(call, &reply, entry, error);
    if (reply.status != 400 && reply.status != 403) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    /* The reply to HEAD has no room for a reason. That to GET has, and it also shows a token to have expired. */
    readable = s3_get(call, &last_byte, error);
    xt_buffer_clear(&last_byte.bytes);
    return readable && xt_remote_send(call, &request, &reply, error) && xt_remote_describe(call, &reply, entry, error);
}

/* Returns: the key in @text (nullable), in @out. Listings spell a space as "+", as forms do. */
static const char *decode_key(XtBuffer *out, const char *text, gboolean is_encoded)
{
    g_autofree char *spaced = text && is_encoded ? g_strdelimit(g_strdup(text), "+", ' ') : NULL;

    out->len = 0;
    if (!spaced)
        return text;
    return xt_escape_decode(out, xt_view_of(spaced)) && strlen(xt_buffer_text(out)) == out->len ? out->text : NULL;
}

static gboolean describe_object(const XtXml *object, XtEntry *entry)
{
    const char *size = xt_xml_text(object, "Size"), *modified = xt_xml_text(object, "LastModified");
    XtTimestamp time;

    if (!size || !xt_number_parse_between(xt_view_of(size), 0, G_MAXINT64, &entry->size) || !modified ||
        !xt_calendar_parse_timestamp(xt_view_of(modified), &time) ||
        __builtin_mul_overflow(time.micros, 1000, &entry->modified_ns))
        return FALSE;
    /* In whole seconds, as HEAD gives it. */
    entry->modified_ns -= entry->modified_ns % 1000000000;
    entry->revision = xt_remote_revision(xt_xml_text(object, "ETag"));
    return TRUE;
}

static gboolean read_page(const XtXml *result, XtRemotePage *page)
{
    const gboolean is_encoded = g_strcmp0(xt_xml_text(result, "EncodingType"), "url") == 0;
    const char *token = xt_xml_text(result, "NextContinuationToken"), *key;
    g_auto(XtBuffer) decoded = { 0 };

    for (const XtXml *object = xt_xml_find(result, "Contents"); object; object = xt_xml_next(object)) {
        XtEntry entry = { 0 };

        if (!(key = decode_key(&decoded, xt_xml_text(object, "Key"), is_encoded)) || !describe_object(object, &entry))
            return FALSE;
        if (entry.size > 0 || !g_str_has_suffix(key, "_$folder$")) /* how EMR marks a folder */
            xt_remote_page_add(page, key, &entry);
    }
    for (const XtXml *folder = xt_xml_find(result, "CommonPrefixes"); folder; folder = xt_xml_next(folder)) {
        if (!(key = decode_key(&decoded, xt_xml_text(folder, "Prefix"), is_encoded)))
            return FALSE;
        xt_remote_page_add(page, key, &(XtEntry){ .is_folder = TRUE });
    }
    if (g_strcmp0(xt_xml_text(result, "IsTruncated"), "true") != 0)
        return TRUE;
    page->next_token = g_strdup(token);
    return token && *token;
}

static gboolean s3_list(const XtRemoteCall *call, XtRemotePage *page, GError **error)
{
    g_auto(XtHttpRequest) request = xt_s3_request("GET", "");
    g_autofree char *limit = page->limit ? g_strdup_printf("%u", page->limit) : NULL;
    g_auto(XtHttpReply) reply = { 0 };
    g_auto(XtArena) arena = { 0 };
    const XtXml *result;

    xt_http_add_query(&request, "list-type", "2");
    xt_http_add_query(&request, "prefix", page->prefix);
    xt_http_add_query(&request, "delimiter", page->deep ? NULL : "/");
    xt_http_add_query(&request, "encoding-type", "url");
    xt_http_add_query(&request, "max-keys", limit);
    xt_http_add_query(&request, "continuation-token", page->token);
    xt_http_add_query(&request, "start-after", page->token ? NULL : page->start_after);
    if (!xt_remote_send(call, &request, &reply, error)) {
        /* An empty prefix is no 404, so this is the bucket or the endpoint. */
        if (xt_error_is(*error, XT_ERROR_NOT_FOUND) && strcmp(reply.code, "NoSuchKey") != 0)
            (*error)->code = XT_ERROR_IO;
        return FALSE;
    }
    result = xt_xml_parse(&arena, xt_buffer_view(&reply.body), NULL);
    return (result && strcmp(result->name, "ListBucketResult") == 0 && read_page(result, page)) ||
           xt_remote_fail_reply(call, "is no valid listing", error);
}

static gboolean s3_remove(const XtRemoteCall *call, GError **error)
{
    g_auto(XtHttpRequest) request = xt_s3_request("DELETE", call->key);
    g_auto(XtHttpReply) reply = { 0 };

    return *call->key ? xt_remote_send(call, &request, &reply, error)
                      : xt_fail(error, XT_ERROR_IO, "it is a bucket, not a file");
}

static const XtRemoteOps service_ops = {
    .lists_deep = TRUE,
    .has_tails = TRUE,
    .open = xt_s3_open,
    .close = xt_s3_close,
    .classify = classify,
    .stat = s3_stat,
    .list = s3_list,
    .get = s3_get,
    .remove = s3_remove,
    .put = xt_s3_put,
    .begin_upload = xt_s3_begin_upload,
    .upload_part = xt_s3_upload_part,
    .complete_upload = xt_s3_complete_upload,
    .end_upload = xt_s3_end_upload,
};

static gpointer open_store(const char *origin, GHashTable *properties, GError **error)
{
    return xt_remote_open(&service_ops, origin, properties, error);
}

static const XtStoreOps store_ops = XT_REMOTE_STORE_OPS(open_store);

XT_API const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "S3",
    .store = &store_ops,
};
