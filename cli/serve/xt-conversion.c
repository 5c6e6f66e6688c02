#include "xt-conversion.h"

#include "xt-json-tree.h"
#include "xt-report.h"

static void put_trouble(XtBuffer *out, const char *subject, const char *trouble)
{
    if (trouble)
        xt_buffer_printf(out, "%s%s: %s", out->len ? "; " : "", subject, trouble);
}

static void put_faults(XtBuffer *out, const XtVerification *verification)
{
    put_trouble(out, "cannot verify", verification->error);
    for (guint i = 0; i < verification->formats->len; i++) {
        const XtFormatCheck *check = verification->formats->pdata[i];

        put_trouble(out, check->format, check->error);
        if (check->findings->len)
            put_trouble(out, check->format, ((const XtFinding *)check->findings->pdata[0])->text);
    }
}

char *xt_conversion_trouble(const XtResult *result)
{
    g_auto(XtBuffer) text = { 0 };

    if (result->error)
        return g_strdup(result->error);
    for (guint i = 0; i < result->targets->len; i++) {
        const XtTargetResult *target = result->targets->pdata[i];

        put_trouble(&text, target->format, target->error);
    }
    for (guint i = 0; i < result->registrations->len; i++) {
        const XtRegistration *registration = result->registrations->pdata[i];

        put_trouble(&text, registration->name, registration->error);
    }
    if (result->verification && result->verification->verdict > XT_VERDICT_BEHIND)
        put_faults(&text, result->verification);
    return g_strdup(xt_buffer_text(&text));
}

static XtFault fault_of(const XtResult *result, XtFault of_failure)
{
    if (result->forbidden)
        return XT_FAULT_FORBIDDEN;
    if (result->absent)
        return XT_FAULT_NO_SUCH_TABLE;
    if (result->status == XT_STATUS_FAILED)
        return of_failure;
    return result->status == XT_STATUS_REFUSED ? XT_FAULT_REFUSED : XT_FAULT_INVALID;
}

/* A client may name the source's own format among the targets, and gets an entry for it too. */
static const char *root_of(const XtResult *result, const char *format)
{
    for (guint i = 0; i < result->targets->len; i++) {
        const XtTargetResult *target = result->targets->pdata[i];

        if (g_str_equal(target->format, format))
            return target->root;
    }
    return result->base_path;
}

static gboolean write_native(const char *text, gpointer data)
{
    g_autoptr(JsonObject) record = xt_json_parse_object(xt_view_of(text), NULL);
    const char *schema = xt_json_get_string(record, "schema", NULL);

    xt_json_member_string(data, "target-metadata-path", xt_json_get_string(record, "path", ""));
    if (schema)
        xt_json_member_string(data, "target-schema", schema);
    return TRUE;
}

static gboolean put_targets(XtBuffer *out, XtContext *context, const XtOrder *order, const XtResult *result,
                            GError **error)
{
    g_autoptr(XtRequest) request = xt_request_copy(order->stores);
    XtJsonWriter json = xt_json_writer(out);

    xt_json_begin_array(&json);
    for (char **format = order->formats; *format; format++) {
        xt_json_begin_object(&json);
        xt_json_member_string(&json, "target-format", *format);
        if (!xt_request_set(request, "basepath", root_of(result, *format), error) ||
            !xt_request_set(request, "format", *format, error) ||
            !xt_inspect(context, request, "native", write_native, NULL, &json, error)) {
            g_prefix_error(error, "%s was synced, but cannot be read back: ", *format);
            return FALSE;
        }
        xt_json_end_object(&json);
    }
    xt_json_end_array(&json);
    return TRUE;
}

static XtReply succeed(XtView targets, const XtOrder *order, const XtResult *result)
{
    g_auto(XtBuffer) body = { 0 };
    XtJsonWriter json = xt_json_writer(&body);

    xt_json_begin_object(&json);
    xt_json_member_raw(&json, "conversions", targets);     /* as XTable's specification has it */
    xt_json_member_raw(&json, "convertedTables", targets); /* and as its server does */
    if (order->ignored->len) {
        xt_json_member_array(&json, "ignored-configurations");
        for (guint i = 0; i < order->ignored->len; i++)
            xt_json_write_string(&json, order->ignored->pdata[i]);
        xt_json_end_array(&json);
    }
    xt_reply_write_result(&json, result);
    xt_json_end_object(&json);
    return xt_reply_new_json(200, &body);
}

XtReply xt_conversion_reply(XtContext *context, const XtOrder *order, const XtResult *result, gboolean was_cut_short)
{
    g_autofree char *trouble = xt_conversion_trouble(result);
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) targets = { 0 };

    if (!xt_status_is_success(result->status))
        return xt_reply_new_fault(fault_of(result, was_cut_short ? XT_FAULT_DRAINING : XT_FAULT_FAILED), trouble,
                                  result);
    if (put_targets(&targets, context, order, result, &error))
        return succeed(xt_buffer_view(&targets), order, result);
    return xt_reply_new_fault(xt_error_is(error, XT_ERROR_CANCELLED) ? XT_FAULT_DRAINING : XT_FAULT_FAILED,
                              error->message, result);
}
