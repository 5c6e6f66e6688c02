/* PutObject and multipart uploads. */
#include "xt-s3.h"
#include "xt-xml.h"

typedef struct {
    char *id;
    XtBuffer parts; /* as the request that completes it lists them */
} Upload;

/* A bucket with Object Lock takes no bytes without their sum. */
static void set_content(const XtRemoteCall *call, XtHttpRequest *request, XtView bytes)
{
    g_autofree char *md5 = xt_remote_checksum(G_CHECKSUM_MD5, bytes);

    request->body = bytes;
    xt_http_set_header(request, "content-md5", md5);
    xt_s3_add_headers(request, ((const XtS3Bucket *)call->service)->with_content);
}

static void set_creation(const XtRemoteCall *call, XtHttpRequest *request)
{
    xt_http_set_header(request, "content-type", "application/octet-stream");
    xt_s3_add_headers(request, ((const XtS3Bucket *)call->service)->with_creation);
}

static gboolean publish(const XtRemoteCall *call, XtHttpRequest *request, XtWriteMode mode, XtHttpReply *reply,
                        GError **error)
{
    request->once = TRUE;
    xt_http_set_header(request, "if-none-match", mode == XT_WRITE_CREATE ? "*" : NULL);
    return xt_remote_send(call, request, reply, error);
}

gboolean xt_s3_put(const XtRemoteCall *call, XtView bytes, XtWriteMode mode, GError **error)
{
    g_auto(XtHttpRequest) request = xt_s3_request("PUT", call->key);
    g_auto(XtHttpReply) reply = { 0 };

    if (!*call->key)
        return xt_fail(error, XT_ERROR_IO, "it is a bucket, not a file");
    set_content(call, &request, bytes);
    set_creation(call, &request);
    return publish(call, &request, mode, &reply, error);
}

gpointer xt_s3_begin_upload(const XtRemoteCall *call, XtWriteMode mode, GError **error)
{
    g_auto(XtHttpRequest) request = xt_s3_request("POST", call->key);
    g_auto(XtHttpReply) reply = { 0 };
    g_auto(XtArena) arena = { 0 };
    const char *id;

    xt_http_add_query(&request, "uploads", "");
    set_content(call, &request, xt_view_of(""));
    set_creation(call, &request);
    if (!xt_remote_send(call, &request, &reply, error))
        return NULL;
    if ((id = xt_xml_text(xt_xml_parse(&arena, xt_buffer_view(&reply.body), NULL), "UploadId")) && *id)
        return g_memdup2(&(Upload){ g_strdup(id) }, sizeof(Upload));
    xt_remote_fail_reply(call, "names no upload", error);
    return NULL;
}

gboolean xt_s3_upload_part(const XtRemoteCall *call, gpointer data, const XtRemotePart *part, GError **error)
{
    Upload *upload = data;
    g_auto(XtHttpRequest) request = xt_s3_request("PUT", call->key);
    g_autofree char *number = g_strdup_printf("%u", part->index + 1), *element = NULL;
    g_auto(XtHttpReply) reply = { 0 };
    const char *etag;

    xt_http_add_query(&request, "partNumber", number);
    xt_http_add_query(&request, "uploadId", upload->id);
    set_content(call, &request, part->bytes);
    if (!xt_remote_send(call, &request, &reply, error))
        return FALSE;
    if (!(etag = xt_http_reply_header(&reply, "etag")) || !g_str_is_ascii(etag))
        return xt_remote_fail_reply(call, "gives no ETag for a part", error);
    element = g_markup_printf_escaped("<Part><PartNumber>%s</PartNumber><ETag>%s</ETag></Part>", number, etag);
    xt_buffer_put_text(&upload->parts, element);
    return TRUE;
}

gboolean xt_s3_complete_upload(const XtRemoteCall *call, gpointer data, XtWriteMode mode, GError **error)
{
    Upload *upload = data;
    g_auto(XtHttpRequest) request = xt_s3_request("POST", call->key);
    g_autofree char *document =
        g_strconcat("<CompleteMultipartUpload xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">",
                    xt_buffer_text(&upload->parts), "</CompleteMultipartUpload>", NULL);
    g_auto(XtHttpReply) reply = { 0 };
    g_auto(XtArena) arena = { 0 };
    const XtXml *result;
    const char *code;

    xt_http_add_query(&request, "uploadId", upload->id);
    xt_http_set_header(&request, "content-type", "application/xml");
    set_content(call, &request, xt_view_of(document));
    if (!publish(call, &request, mode, &reply, error))
        return FALSE;
    /* The status is sent before the work is done, so a failure can follow a 200. */
    result = xt_xml_parse(&arena, xt_buffer_view(&reply.body), NULL);
    code = xt_xml_text(result, "Code");
    return (result && strcmp(result->name, "CompleteMultipartUploadResult") == 0) ||
           xt_fail(error, XT_ERROR_OUTCOME_UNKNOWN, "cannot %s: the server did not complete the upload: %.60s",
                   call->action, code ? code : "its reply is cut short");
}

void xt_s3_end_upload(const XtRemoteCall *call, gpointer data, gboolean completed)
{
    g_autofree Upload *upload = data;
    g_auto(XtHttpRequest) request = xt_s3_request("DELETE", call->key);
    g_auto(XtHttpReply) reply = { 0 };
    g_autoptr(GError) failure = NULL;

    xt_http_add_query(&request, "uploadId", upload->id);
    if (!completed && !xt_remote_send(call, &request, &reply, &failure) && reply.status != 404)
        xt_job_warn(call->job, "the parts of an upload to %s remain in the bucket %s; a lifecycle rule can remove them",
                    call->key, ((const XtS3Bucket *)call->service)->name);
    xt_buffer_clear(&upload->parts);
    g_free(upload->id);
}
