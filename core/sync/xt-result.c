#include "xt-result.h"

#include "xt-verification.h"

static void target_free(gpointer data)
{
    XtTargetResult *target = data;

    g_free(target->format);
    g_free(target->error);
    g_free(target->root);
    g_free(target->reason);
    g_free(target);
}

static void registration_free(gpointer data)
{
    XtRegistration *registration = data;

    g_free(registration->catalog);
    g_free(registration->name);
    g_free(registration->format);
    g_free(registration->error);
    g_free(registration);
}

XtResult *xt_result_new(void)
{
    XtResult *result = g_new0(XtResult, 1);

    result->status = XT_STATUS_UP_TO_DATE;
    result->targets = g_ptr_array_new_with_free_func(target_free);
    result->registrations = g_ptr_array_new_with_free_func(registration_free);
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
    g_ptr_array_unref(result->registrations);
    xt_verification_free(result->verification);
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

XtRegistration *xt_result_add_registration(XtResult *result, const char *catalog, const char *name, const char *format)
{
    XtRegistration *registration = g_new(XtRegistration, 1);

    *registration = (XtRegistration){ g_strdup(catalog), g_strdup(name), g_strdup(format), XT_STATUS_UP_TO_DATE };
    g_ptr_array_add(result->registrations, registration);
    return registration;
}

XtStatus xt_status_of(const GError *error)
{
    if (xt_error_is(error, XT_ERROR_USAGE))
        return XT_STATUS_INVALID;
    return xt_error_is(error, XT_ERROR_REFUSED) ? XT_STATUS_REFUSED : XT_STATUS_FAILED;
}

void xt_result_fail_target(XtTargetResult *target, const GError *error)
{
    g_free(target->error);
    target->error = g_strdup(error->message);
    target->status = xt_status_of(error);
}

void xt_result_fail(XtResult *result, const GError *error)
{
    result->error = g_strdup(error->message);
    result->status = xt_status_of(error);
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
    for (guint i = 0; i < result->registrations->len; i++) {
        XtStatus status = ((XtRegistration *)result->registrations->pdata[i])->status;

        if (severity(status) > severity(result->status))
            result->status = status;
    }
    /* A target that is only behind shows that the source has gone on meanwhile. */
    if ((skipped > 0 && (strict || skipped == result->targets->len)) ||
        (result->verification && result->verification->verdict > XT_VERDICT_BEHIND))
        result->status = MAX(result->status, XT_STATUS_FAILED);
    find_common_error(result);
}

const char *xt_status_name(XtStatus status)
{
    static const char *const names[] = { "synced", "up-to-date", "skipped", "refused", "failed", "invalid" };

    return names[status];
}

void xt_result_write_texts(XtJsonWriter *json, const char *key, const GPtrArray *texts)
{
    xt_json_member_array(json, key);
    for (guint i = 0; i < texts->len; i++)
        xt_json_write_string(json, texts->pdata[i]);
    xt_json_end_array(json);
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
    xt_json_member_count(json, "versionBefore", target->version_before);
    xt_json_member_count(json, "versionAfter", target->version_after);
    xt_json_member_count(json, "commits", target->commits);
    xt_json_member_count(json, "filesAdded", target->files_added);
    xt_json_member_count(json, "filesRemoved", target->files_removed);
    xt_json_member_count(json, "rowsAdded", target->rows_added);
    xt_json_member_count(json, "rowsRemoved", target->rows_removed);
    xt_json_member_count(json, "sourceTimeMs", target->source_time_ms ? target->source_time_ms : -1);
    xt_json_member_double(json, "seconds", target->seconds);
    xt_json_end_object(json);
}

static void write_registration(XtJsonWriter *json, const XtRegistration *registration)
{
    xt_json_begin_object(json);
    xt_json_member_string(json, "catalog", registration->catalog);
    xt_json_member_string(json, "name", registration->name);
    xt_json_member_string(json, "format", registration->format);
    xt_json_member_string(json, "status", xt_status_name(registration->status));
    xt_json_member_string(json, "error", registration->error);
    xt_json_member_int64(json, "partitionsAdded", (gint64)registration->partitions_added);
    xt_json_member_int64(json, "partitionsDropped", (gint64)registration->partitions_dropped);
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
    xt_result_write_texts(&json, "warnings", result->warnings);
    xt_json_member_array(&json, "targets");
    for (guint i = 0; i < result->targets->len; i++)
        write_target(&json, result->targets->pdata[i]);
    xt_json_end_array(&json);
    xt_json_member_array(&json, "registrations");
    for (guint i = 0; i < result->registrations->len; i++)
        write_registration(&json, result->registrations->pdata[i]);
    xt_json_end_array(&json);
    xt_json_write_key(&json, "verification");
    if (result->verification)
        xt_verification_write(&json, result->verification);
    else
        xt_json_write_null(&json);
    xt_json_end_object(&json);
    return xt_buffer_steal_text(&out);
}
