#include "xt-verification.h"

#include "xt-findings.h"
#include "xt-request.h"
#include "xt-result.h"

static void check_free(gpointer data)
{
    XtFormatCheck *check = data;

    g_free(check->format);
    g_free(check->root);
    g_free(check->version);
    g_free(check->error);
    g_free(check->mirrors);
    g_free(check->remedy);
    g_ptr_array_unref(check->findings);
    g_free(check);
}

XtVerification *xt_verification_new(const XtRequest *request)
{
    XtVerification *verification = g_new0(XtVerification, 1);

    verification->base_path = g_strdup(xt_request_get(request, "basepath"));
    verification->deep = xt_request_is(request, "deep", "true");
    verification->formats = g_ptr_array_new_with_free_func(check_free);
    verification->warnings = g_ptr_array_new();
    return verification;
}

XtFormatCheck *xt_verification_add(XtVerification *verification, const char *format, const char *root)
{
    const XtTotals unknown = { -1, -1, -1, -1 };
    XtFormatCheck *check = g_new(XtFormatCheck, 1);

    *check = (XtFormatCheck){
        .format = g_strdup(format),
        .root = g_strdup(root),
        .totals = unknown,
        .behind = -1,
        .expected = unknown,
        .findings = g_ptr_array_new_with_free_func(xt_finding_free),
    };
    g_ptr_array_add(verification->formats, check);
    return check;
}

void xt_verification_free(XtVerification *verification)
{
    if (!verification)
        return;
    g_free(verification->base_path);
    g_free(verification->error);
    g_ptr_array_unref(verification->formats);
    g_ptr_array_unref(verification->warnings);
    g_free(verification);
}

const char *xt_verdict_name(XtVerdict verdict)
{
    static const char *const names[] = { "agrees", "behind", "unchecked", "differs", "invalid" };

    return names[verdict];
}

void xt_totals_write_amounts(XtJsonWriter *json, const XtTotals *totals)
{
    xt_json_member_count(json, "rows", totals->rows);
    xt_json_member_count(json, "deletedRows", totals->deleted_rows);
    xt_json_member_count(json, "bytes", totals->bytes);
}

void xt_totals_write(XtJsonWriter *json, const XtTotals *totals)
{
    xt_json_member_count(json, "files", totals->files);
    xt_totals_write_amounts(json, totals);
}

static void write_finding(XtJsonWriter *json, const XtFinding *finding)
{
    xt_json_begin_object(json);
    xt_json_member_string(json, "kind", finding->kind);
    xt_json_member_string(json, "file", finding->file);
    xt_json_member_string(json, "column", finding->column);
    xt_json_member_string(json, "text", finding->text);
    xt_json_end_object(json);
}

static void write_check(XtJsonWriter *json, const XtFormatCheck *check, gboolean is_source)
{
    xt_json_begin_object(json);
    xt_json_member_string(json, "format", check->format);
    xt_json_member_string(json, "role", is_source ? "source" : "target");
    xt_json_member_string(json, "path", check->root);
    xt_json_member_string(json, "version", check->version);
    xt_json_member_string(json, "verdict", xt_verdict_name(check->verdict));
    xt_json_member_string(json, "error", check->error);
    xt_totals_write(json, &check->totals);
    if (!is_source) {
        xt_json_member_string(json, "mirrors", check->mirrors);
        xt_json_member_count(json, "behind", check->behind);
        xt_json_member_object(json, "expected");
        xt_totals_write(json, &check->expected);
        xt_json_end_object(json);
    }
    xt_json_member_int64(json, "findingCount", (gint64)check->finding_count);
    xt_json_member_array(json, "findings");
    for (guint i = 0; i < check->findings->len; i++)
        write_finding(json, check->findings->pdata[i]);
    xt_json_end_array(json);
    xt_json_member_string(json, "remedy", check->remedy);
    xt_json_end_object(json);
}

void xt_verification_write(XtJsonWriter *json, const XtVerification *verification)
{
    xt_json_begin_object(json);
    xt_json_member_string(json, "basePath", verification->base_path);
    xt_json_member_string(json, "verdict", xt_verdict_name(verification->verdict));
    xt_json_member_string(json, "error", verification->error);
    xt_json_member_bool(json, "deep", verification->deep);
    xt_json_member_double(json, "seconds", verification->seconds);
    xt_result_write_texts(json, "warnings", verification->warnings);
    xt_json_member_array(json, "formats");
    for (guint i = 0; i < verification->formats->len; i++)
        write_check(json, verification->formats->pdata[i], i == 0);
    xt_json_end_array(json);
    xt_json_end_object(json);
}

char *xt_verification_to_json(const XtVerification *verification)
{
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    xt_verification_write(&json, verification);
    return xt_buffer_steal_text(&out);
}
