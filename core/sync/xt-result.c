#include "xt-result.h"

#include "xt-json-writer.h"

static void target_free(gpointer data)
{
    XtTargetResult *target = data;

    g_free(target->format);
    g_free(target->error);
    g_free(target->root);
    g_free(target->reason);
    g_free(target);
}

XtResult *xt_result_new(void)
{
    XtResult *result = g_new0(XtResult, 1);

    result->status = XT_STATUS_UP_TO_DATE;
    result->targets = g_ptr_array_new_with_free_func(target_free);
    return result;
}

void xt_result_free(XtResult *result)
{
    if (!result)
        return;
    g_free(result->name);
    g_free(result->base_path);
    g_free(result->source_format);
    g_free(result->source_version);
    g_free(result->error);
    g_ptr_array_unref(result->targets);
    g_clear_pointer(&result->warnings, g_ptr_array_unref);
    g_free(result);
}

XtTargetResult *xt_result_add_target(XtResult *result, const char *format)
{
    XtTargetResult *target = g_new(XtTargetResult, 1);

    *target = (XtTargetResult){
        .format = g_strdup(format),
        .status = XT_STATUS_UP_TO_DATE,
        .mode = "none",
        .version_before = -1,
        .version_after = -1,
    };
    g_ptr_array_add(result->targets, target);
    return target;
}

static XtStatus status_of(const GError *error)
{
    if (xt_error_is(error, XT_ERROR_USAGE))
        return XT_STATUS_INVALID;
    return xt_error_is(error, XT_ERROR_REFUSED) ? XT_STATUS_REFUSED : XT_STATUS_FAILED;
}

void xt_result_fail_target(XtTargetResult *target, const GError *error)
{
    g_free(target->error);
    target->error = g_strdup(error->message);
    target->status = status_of(error);
}

void xt_result_fail(XtResult *result, const GError *error)
{
    result->error = g_strdup(error->message);
    result->status = status_of(error);
    for (guint i = 0; i < result->targets->len; i++)
        if (((XtTargetResult *)result->targets->pdata[i])->status != XT_STATUS_SKIPPED)
            xt_result_fail_target(result->targets->pdata[i], error);
}

/* One cause that stopped several targets, and spared none, is the table's. */
static void find_common_error(XtResult *result)
{
    const char *common = NULL;
    guint count = 0;

    for (guint i = 0; i < result->targets->len; i++) {
        const XtTargetResult *target = result->targets->pdata[i];

        if (target->status == XT_STATUS_SKIPPED)
            continue;
        if (!target->error || (common && strcmp(common, target->error) != 0))
            return;
        common = target->error;
        count++;
    }
    if (count > 1 && !result->error)
        result->error = g_strdup(common);
}

static int severity(XtStatus status)
{
    return status == XT_STATUS_UP_TO_DATE ? -1 : (int)status;
}

void xt_result_conclude(XtResult *result, gboolean strict)
{
    guint skipped = 0;

    for (guint i = 0; i < result->targets->len; i++) {
        XtStatus status = ((XtTargetResult *)result->targets->pdata[i])->status;

        if (status == XT_STATUS_SKIPPED)
            skipped++;
        else if (severity(status) > severity(result->status))
            result->status = status;
    }
    if (skipped > 0 && (strict || skipped == result->targets->len))
        result->status = MAX(result->status, XT_STATUS_FAILED);
    find_common_error(result);
}

const char *xt_status_name(XtStatus status)
{
    static const char *const names[] = { "synced", "up-to-date", "skipped", "refused", "failed", "invalid" };

    return names[status];
}

static void write_count(XtJsonWriter *json, const char *key, gint64 count)
{
    if (count < 0)
        xt_json_member_null(json, key);
    else
        xt_json_member_int64(json, key, count);
}

static void write_target(XtJsonWriter *json, const XtTargetResult *target)
{
    xt_json_begin_object(json);
    xt_json_member_string(json, "format", target->format);
    xt_json_member_string(json, "status", xt_status_name(target->status));
    xt_json_member_string(json, "error", target->error);
    xt_json_member_string(json, "path", target->root);
    xt_json_member_string(json, "mode", target->mode);
    xt_json_member_string(json, "reason", target->reason);
    write_count(json, "versionBefore", target->version_before);
    write_count(json, "versionAfter", target->version_after);
    write_count(json, "commits", target->commits);
    write_count(json, "filesAdded", target->files_added);
    write_count(json, "filesRemoved", target->files_removed);
    write_count(json, "rowsAdded", target->rows_added);
    write_count(json, "rowsRemoved", target->rows_removed);
    xt_json_member_double(json, "seconds", target->seconds);
    xt_json_end_object(json);
}

char *xt_result_to_json(const XtResult *result)
{
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    xt_json_begin_object(&json);
    xt_json_member_string(&json, "name", result->name);
    xt_json_member_string(&json, "basePath", result->base_path);
    xt_json_member_string(&json, "sourceFormat", result->source_format);
    xt_json_member_string(&json, "sourceVersion", result->source_version);
    xt_json_member_string(&json, "status", xt_status_name(result->status));
    xt_json_member_string(&json, "error", result->error);
    xt_json_member_bool(&json, "dryRun", result->dry_run);
    xt_json_member_double(&json, "seconds", result->seconds);
    xt_json_member_int64(&json, "requests", (gint64)result->requests);
    xt_json_member_int64(&json, "bytesSent", (gint64)result->bytes_sent);
    xt_json_member_int64(&json, "bytesReceived", (gint64)result->bytes_received);
    xt_json_member_array(&json, "warnings");
    for (guint i = 0; i < result->warnings->len; i++)
        xt_json_write_string(&json, result->warnings->pdata[i]);
    xt_json_end_array(&json);
    xt_json_member_array(&json, "targets");
    for (guint i = 0; i < result->targets->len; i++)
        write_target(&json, result->targets->pdata[i]);
    xt_json_end_array(&json);
    xt_json_end_object(&json);
    return xt_buffer_steal_text(&out);
}
