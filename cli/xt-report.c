#include "xt-report.h"

#include "xt-json-lines.h"
#include "xt-verdicts.h"

struct XtReport {
    XtConsole *console;
    GPtrArray *tables;           /* of JSON text, with NULL for a table that did not run. NULL without --json */
    GHashTable *missing_plugins; /* warnings that hold for every table, and were given */
    XtStatus status;
    char *error;
};

XtReport *xt_report_new(XtConsole *console, gboolean json)
{
    XtReport *report = g_new0(XtReport, 1);

    report->console = console;
    report->tables = json ? g_ptr_array_new_with_free_func(g_free) : NULL;
    report->missing_plugins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    report->status = XT_STATUS_UP_TO_DATE;
    return report;
}

/* A run is up to date only if all its tables are. */
static void add_status(XtReport *report, XtStatus status)
{
    if (report->status == XT_STATUS_UP_TO_DATE || (status != XT_STATUS_UP_TO_DATE && status > report->status))
        report->status = status;
}

static const XtTargetResult *target_at(const XtResult *result, guint index)
{
    return g_ptr_array_index(result->targets, index);
}

/* Whether the table failed only for want of plugins, so that no other error explains it. */
static gboolean skips_are_errors(const XtResult *result)
{
    for (guint i = 0; i < result->targets->len; i++) {
        if (target_at(result, i)->status == result->status)
            return FALSE;
    }
    for (guint i = 0; i < result->registrations->len; i++) {
        if (((const XtRegistration *)result->registrations->pdata[i])->status == result->status)
            return FALSE;
    }
    return result->status == XT_STATUS_FAILED &&
           !(result->verification && result->verification->verdict > XT_VERDICT_BEHIND);
}

static gboolean tells_of_skip(const XtResult *result, const char *warning)
{
    for (guint i = 0; i < result->targets->len; i++) {
        const XtTargetResult *target = target_at(result, i);

        if (target->status == XT_STATUS_SKIPPED && target->error && strstr(warning, target->error))
            return TRUE;
    }
    return FALSE;
}

static void say_warnings(XtReport *report, const char *label, const XtResult *result)
{
    for (guint i = 0; i < result->warnings->len; i++) {
        const char *warning = g_ptr_array_index(result->warnings, i);

        if (!tells_of_skip(result, warning))
            xt_console_say(report->console, XT_LEVEL_WARNING, label, "%s", warning);
        else if (!skips_are_errors(result) && g_hash_table_add(report->missing_plugins, g_strdup(warning)))
            xt_console_say(report->console, XT_LEVEL_WARNING, NULL, "%s", warning);
    }
}

/* Targets that one cause stopped share a line. */
static void say_target_error(XtReport *report, const char *label, const XtResult *result, guint index)
{
    const XtTargetResult *target = target_at(result, index);
    g_auto(XtBuffer) formats = { 0 };

    for (guint i = 0; i < result->targets->len; i++) {
        if (g_strcmp0(target_at(result, i)->error, target->error) != 0)
            continue;
        if (i < index)
            return;
        xt_buffer_printf(&formats, "%s%s", formats.len ? "," : "", target_at(result, i)->format);
    }
    xt_console_say(report->console, XT_LEVEL_ERROR, label, "%s %s: %s", xt_buffer_text(&formats),
                   xt_status_name(target->status), target->error);
}

static void say_errors(XtReport *report, const char *label, const XtResult *result)
{
    if (result->error)
        xt_console_say(report->console, XT_LEVEL_ERROR, label, "%s", result->error);
    for (guint i = 0; i < result->targets->len; i++) {
        const XtTargetResult *target = target_at(result, i);
        gboolean failed = target->status == XT_STATUS_SKIPPED ? !result->error && skips_are_errors(result)
                                                              : !xt_status_is_success(target->status);

        if (failed && g_strcmp0(target->error, result->error) != 0)
            say_target_error(report, label, result, i);
    }
}

static void put_count(XtBuffer *out, gint64 count, const char *noun)
{
    xt_buffer_printf(out, "%" G_GINT64_FORMAT " %s%s", count, noun, count == 1 ? "" : "s");
}

static void put_files(XtBuffer *out, const char *verb, gint64 files, gint64 rows)
{
    xt_buffer_put_text(out, verb);
    put_count(out, files, "file");
    if (files && rows >= 0) {
        xt_buffer_put_text(out, " (");
        put_count(out, rows, "row");
        xt_buffer_put_byte(out, ')');
    }
}

/* Returns: (transfer full): what the sync did to @target, or would do. */
static char *describe(const XtTargetResult *target, gboolean dry_run)
{
    g_auto(XtBuffer) out = { 0 };

    if (target->status == XT_STATUS_UP_TO_DATE)
        return g_strdup_printf("%s is up to date, at version %" G_GINT64_FORMAT, target->format, target->version_after);
    xt_buffer_printf(&out, "%s: ", target->format);
    put_files(&out, dry_run ? "would add " : "added ", target->files_added, target->rows_added);
    put_files(&out, dry_run ? " and remove " : " and removed ", target->files_removed, target->rows_removed);
    if (!dry_run) {
        xt_buffer_put_text(&out, " in ");
        put_count(&out, target->commits, "commit");
        xt_buffer_printf(&out, ", up to version %" G_GINT64_FORMAT ", in %.3f s", target->version_after,
                         target->seconds);
    }
    if (target->reason)
        xt_buffer_printf(&out, "; full sync: %s", target->reason);
    return xt_buffer_steal_text(&out);
}

static void print_successes(XtReport *report, const char *label, const XtResult *result)
{
    g_auto(XtBuffer) formats = { 0 };
    gboolean prints = !report->tables;

    for (guint i = 0; i < result->targets->len; i++) {
        const XtTargetResult *target = target_at(result, i);
        g_autofree char *summary = NULL;

        if (target->status > XT_STATUS_UP_TO_DATE)
            continue;
        if (prints && label && !formats.len)
            xt_console_print(report->console, "%s:", label);
        xt_buffer_printf(&formats, "%s%s", formats.len ? "," : "", target->format);
        summary = describe(target, result->dry_run);
        if (prints && result->dry_run)
            xt_console_print(report->console, "%s", summary);
        else
            xt_console_say(report->console, XT_LEVEL_DETAIL, label, "%s", summary);
    }
    if (prints && formats.len && !result->dry_run)
        xt_console_print(report->console, "Sync is successful for the following formats %s", xt_buffer_text(&formats));
}

static void tell_of_registration(XtReport *report, const char *label, const XtRegistration *entry, gboolean dry_run)
{
    if (entry->error)
        xt_console_say(report->console, XT_LEVEL_ERROR, label, "%s as %s in %s %s: %s", entry->format, entry->name,
                       entry->catalog, xt_status_name(entry->status), entry->error);
    else if (!report->tables)
        xt_console_print(report->console, "%s %s published as %s in %s", entry->format,
                         dry_run && entry->status == XT_STATUS_SYNCED ? "would be" : "is", entry->name, entry->catalog);
}

static void tell_of_verification(XtReport *report, const char *label, const XtVerification *verification)
{
    if (verification->error)
        xt_console_say(report->console, XT_LEVEL_ERROR, label, "cannot verify: %s", verification->error);
    if (report->tables || xt_console_is_quiet(report->console))
        xt_verdicts_say_faults(report->console, label, verification);
    else
        xt_verdicts_print(report->console, verification);
}

void xt_report_add_table(XtReport *report, guint position, const char *label, const XtResult *result)
{
    add_status(report, result->status);
    say_warnings(report, label, result);
    say_errors(report, label, result);
    print_successes(report, label, result);
    for (guint i = 0; i < result->registrations->len; i++)
        tell_of_registration(report, label, result->registrations->pdata[i], result->dry_run);
    if (result->verification)
        tell_of_verification(report, label, result->verification);
    if (!report->tables)
        return;
    if (position >= report->tables->len)
        g_ptr_array_set_size(report->tables, (gint)position + 1);
    report->tables->pdata[position] = xt_result_to_json(result);
}

gboolean xt_report_is_news(const XtResult *result)
{
    gboolean is_news = !xt_status_is_success(result->status);

    for (guint i = 0; i < result->targets->len; i++)
        is_news |= target_at(result, i)->status == XT_STATUS_SYNCED;
    for (guint i = 0; i < result->registrations->len; i++)
        is_news |= ((const XtRegistration *)result->registrations->pdata[i])->status == XT_STATUS_SYNCED;
    return is_news;
}

void xt_report_add_error(XtReport *report, XtStatus status, const char *message)
{
    add_status(report, status);
    g_free(report->error);
    report->error = g_strdup(message);
    xt_console_say(report->console, XT_LEVEL_ERROR, NULL, "%s", message);
}

XtExit xt_report_finish(XtReport *report)
{
    XtStatus status = report->status;

    if (report->tables) {
        xt_json_lines_print_run(report->console, "status", xt_status_name(status), report->error, report->tables);
        g_ptr_array_set_size(report->tables, 0);
    }
    report->status = XT_STATUS_UP_TO_DATE;
    g_clear_pointer(&report->error, g_free);
    if (status == XT_STATUS_INVALID)
        return XT_EXIT_USAGE;
    if (status == XT_STATUS_FAILED || xt_console_output_failed(report->console))
        return XT_EXIT_FAILED;
    return status == XT_STATUS_REFUSED ? XT_EXIT_REFUSED : XT_EXIT_DONE;
}

void xt_report_free(XtReport *report)
{
    g_clear_pointer(&report->tables, g_ptr_array_unref);
    g_hash_table_unref(report->missing_plugins);
    g_free(report->error);
    g_free(report);
}
