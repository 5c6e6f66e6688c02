/* Simple and resumable uploads. A resumable one states its checksum at the start, so that whatever happens to its
 * requests, the server publishes the right bytes or none. That takes the whole file, which is why it is spooled. */
#include "xt-gcs.h"
#include "xt-number.h"

#define RESUME_INCOMPLETE 308

static XtHttpRequest upload_request(const XtRemoteCall *call, const char *type, XtWriteMode mode)
{
    XtHttpRequest request = xt_gcs_request(call, "POST", "upload/storage/v1");

    xt_http_add_query(&request, "uploadType", type);
    xt_http_add_query(&request, "name", call->key);
    xt_http_add_query(&request, "ifGenerationMatch", mode == XT_WRITE_CREATE ? "0" : NULL);
    xt_gcs_add_encryption_key(call, &request);
    return request;
}

gboolean xt_gcs_put(const XtRemoteCall *call, XtView bytes, XtWriteMode mode, GError **error)
{
    g_auto(XtHttpRequest) request = upload_request(call, "media", mode);
    g_auto(XtHttpReply) reply = { 0 };

    xt_http_set_header(&request, "content-type", "application/octet-stream");
    request.body = bytes;
    request.once = TRUE;
    return xt_gcs_check_key(call, error) && xt_remote_send(call, &request, &reply, error);
}

/* Returns: (transfer full): the session's id. Its URL is not used, so the token goes only to our endpoint. */
static char *start_session(const XtRemoteCall *call, XtView bytes, XtWriteMode mode, GError **error)
{
    g_auto(XtHttpRequest) request = upload_request(call, "resumable", mode);
    g_autofree char *md5 = xt_remote_checksum(G_CHECKSUM_MD5, bytes);
    g_autofree char *metadata = g_strdup_printf("{\"md5Hash\":\"%s\"}", md5);
    g_auto(XtHttpReply) reply = { 0 };
    const char *url, *id;
    char *decoded;

    xt_http_set_header(&request, "content-type", "application/json");
    xt_http_set_header(&request, "x-upload-content-type", "application/octet-stream");
    request.body = xt_view_of(metadata);
    if (!xt_remote_send(call, &request, &reply, error))
        return NULL;
    url = xt_http_reply_header(&reply, "location");
    id = url ? g_strrstr(url, "upload_id=") : NULL;
    if (id && (decoded = g_uri_unescape_segment(id + strlen("upload_id="), id + strcspn(id, "&"), NULL)))
        return decoded;
    xt_remote_fail_reply(call, "names no upload", error);
    return NULL;
}

static XtHttpRequest session_request(const XtRemoteCall *call, const char *method, const char *id, XtWriteMode mode)
{
    XtHttpRequest request = upload_request(call, "resumable", mode);

    request.method = method;
    request.second_secret = id; /* it lets anyone write */
    xt_http_add_query(&request, "upload_id", id);
    return request;
}

/* Returns: how many bytes the server has, by a reply whose Range is "bytes=0-LAST" or absent. */
static gsize bytes_stored(const XtHttpReply *reply, gsize size)
{
    const char *range = xt_http_reply_header(reply, "range");
    guint64 last;

    return range && g_str_has_prefix(range, "bytes=0-") &&
                   xt_number_parse_unsigned(xt_view_of(range + strlen("bytes=0-")), 10, 0, size - 1, &last)
               ? last + 1
               : 0;
}

/* Sends the bytes from @start on. With none, it asks how far the upload is. */
static gboolean send_rest(const XtRemoteCall *call, XtHttpRequest *session, XtView bytes, gsize start,
                          XtHttpReply *reply, GError **error)
{
    g_autofree char *range = start < bytes.len ? g_strdup_printf("bytes %zu-%zu/%zu", start, bytes.len - 1, bytes.len)
                                               : g_strdup_printf("bytes */%zu", bytes.len);

    xt_http_set_header(session, "content-range", range);
    session->body = xt_view_slice(bytes, start, bytes.len - start);
    session->once = session->body.len > 0;
    return xt_remote_send(call, session, reply, error);
}

/* Resumes for as long as the upload advances. Otherwise the doubt stands, and the caller looks and starts anew. */
static gboolean send_all(const XtRemoteCall *call, XtHttpRequest *session, XtView bytes, GError **error)
{
    for (gsize start = 0;;) {
        g_auto(XtHttpReply) reply = { 0 };
        g_autoptr(GError) failure = NULL, ignored = NULL;

        if (send_rest(call, session, bytes, start, &reply, &failure) ||
            (xt_error_is(failure, XT_ERROR_OUTCOME_UNKNOWN) &&
             send_rest(call, session, bytes, bytes.len, &reply, &ignored)))
            return TRUE;
        if (reply.status != RESUME_INCOMPLETE || bytes_stored(&reply, bytes.len) <= start) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        start = bytes_stored(&reply, bytes.len);
    }
}

static void cancel(const XtRemoteCall *call, const char *id, XtWriteMode mode)
{
    g_auto(XtHttpRequest) request = session_request(call, "DELETE", id, mode);

    /* A session that is not cancelled costs nothing, and ends after a week. */
    xt_remote_try(call, &request);
}

gboolean xt_gcs_complete_upload(const XtRemoteCall *call, gpointer spool, XtWriteMode mode, GError **error)
{
    const XtView bytes = xt_remote_spooled(spool);
    g_autofree char *id = start_session(call, bytes, mode, error);
    g_auto(XtHttpRequest) session = session_request(call, "PUT", id, mode);

    if (!id)
        return FALSE;
    if (send_all(call, &session, bytes, error))
        return TRUE;
    cancel(call, id, mode);
    return FALSE;
}
