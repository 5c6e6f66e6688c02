#include "xt-reply.h"

G_DEFINE_QUARK(xt_fault, xt_fault)

static const struct {
    guint status;
    const char *name;
} faults[] = {
    [XT_FAULT_BAD_REQUEST] = { 400, "BadRequest" },      [XT_FAULT_UNAUTHORIZED] = { 401, "Unauthorized" },
    [XT_FAULT_FORBIDDEN] = { 403, "Forbidden" },         [XT_FAULT_NOT_FOUND] = { 404, "NotFound" },
    [XT_FAULT_NO_SUCH_TABLE] = { 422, "NoSuchTable" },   [XT_FAULT_METHOD] = { 405, "MethodNotAllowed" },
    [XT_FAULT_TOO_LARGE] = { 413, "ContentTooLarge" },   [XT_FAULT_MEDIA_TYPE] = { 415, "UnsupportedMediaType" },
    [XT_FAULT_INVALID] = { 422, "InvalidValue" },        [XT_FAULT_REFUSED] = { 422, "SyncRefused" },
    [XT_FAULT_BUSY] = { 429, "TooManyRequests" },        [XT_FAULT_FAILED] = { 500, "SyncFailed" },
    [XT_FAULT_DRAINING] = { 503, "ServiceUnavailable" },
};

XtReply xt_reply_new(guint status, const char *media_type, XtBuffer *body)
{
    return (XtReply){ status, media_type, xt_buffer_steal_bytes(body) };
}

XtReply xt_reply_new_json(guint status, XtBuffer *body)
{
    xt_buffer_put_byte(body, '\n');
    return xt_reply_new(status, "application/json", body);
}

void xt_reply_write_result(XtJsonWriter *json, const XtResult *result)
{
    g_autofree char *text = xt_result_to_json(result);

    xt_json_member_raw(json, "sync", xt_view_of(text));
}

XtReply xt_reply_new_fault(XtFault fault, const char *message, const XtResult *result)
{
    g_auto(XtBuffer) body = { 0 };
    XtJsonWriter json = xt_json_writer(&body);

    xt_json_begin_object(&json);
    xt_json_member_string(&json, "message", message);
    xt_json_member_string(&json, "type", faults[fault].name);
    xt_json_member_int64(&json, "code", faults[fault].status);
    if (result)
        xt_reply_write_result(&json, result);
    xt_json_end_object(&json);
    return xt_reply_new_json(faults[fault].status, &body);
}

XtReply xt_reply_new_error(const GError *error)
{
    XtFault of_request = xt_error_is(error, XT_ERROR_FORBIDDEN) ? XT_FAULT_FORBIDDEN : XT_FAULT_INVALID;

    return xt_reply_new_fault(error->domain == XT_FAULT ? (XtFault)error->code : of_request, error->message, NULL);
}

XtReply xt_reply_copy(const XtReply *reply)
{
    return (XtReply){ reply->status, reply->media_type, g_bytes_ref(reply->body) };
}

void xt_reply_clear(XtReply *reply)
{
    g_clear_pointer(&reply->body, g_bytes_unref);
}
