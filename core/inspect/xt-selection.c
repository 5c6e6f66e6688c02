#include "xt-selection.h"

#include "xt-audit.h"
#include "xt-job-private.h"
#include "xt-request.h"
#include "xt-wording.h"

/* Returns: the length of "NAME=" at the start of @filter, or 0. */
static gsize match_name(const char *filter, const XtPartitionField *field)
{
    g_auto(XtBuffer) name = { 0 };

    xt_wording_put_partition_name(&name, field);
    xt_buffer_put_byte(&name, '=');
    return g_str_has_prefix(filter, xt_buffer_text(&name)) ? name.len : 0;
}

gboolean xt_selection_check(const XtEnquiry *enquiry, const XtTable *const *tables, GError **error)
{
    const char *filter = xt_request_get(enquiry->request, "partition");
    const XtSpec *newest = tables[0]->spec;
    g_auto(XtBuffer) example = { 0 };

    for (; filter && *tables; tables++) {
        for (guint i = 0; i < (*tables)->specs->len; i++) {
            const XtSpec *spec = (*tables)->specs->pdata[i];

            for (guint f = 0; f < spec->count; f++)
                if (match_name(filter, &spec->fields[f]))
                    return TRUE;
        }
    }
    for (guint f = 0; f < newest->count; f++) {
        xt_wording_put_partition_name(&example, &newest->fields[f]);
        xt_buffer_printf(&example, "=VALUE%s", f + 1 < newest->count ? "/" : "");
    }
    return !filter || xt_fail(error, XT_ERROR_USAGE, "\"%s\" names no partition; %s%s", filter,
                              newest->count ? "write it as " : "the table has none", xt_buffer_text(&example));
}

/* Names and values may hold slashes themselves, so the filter is not split, but matched with what the file has. */
static gboolean matches(const char *filter, const XtFile *file)
{
    for (guint i = 0; i < file->spec->count; i++) {
        g_autofree char *text = xt_wording_partition_field(&file->spec->fields[i], &file->partition[i]);
        const char *rest = g_str_has_prefix(filter, text) ? filter + strlen(text) : NULL;

        if (rest && (*rest == '\0' || (*rest == '/' && (rest[1] == '\0' || matches(rest + 1, file)))))
            return TRUE;
    }
    return FALSE;
}

gboolean xt_selection_has(const XtEnquiry *enquiry, const XtFile *file)
{
    const char *filter = xt_request_get(enquiry->request, "partition");

    return !filter || matches(filter, file);
}

typedef struct {
    const XtEnquiry *enquiry;
    XtAudit *audit;
    XtFilesFunc func;
    gpointer data;
} Scan;

typedef struct {
    XtAudit *audit;
    GPtrArray *files;
} Uncounted;

static gboolean count_rows(gsize index, gpointer data, GError **error)
{
    const Uncounted *uncounted = data;

    return xt_audit_count_rows(uncounted->audit, uncounted->files->pdata[index], error);
}

static gboolean select_from(XtBatch *taken, gpointer data, GError **error)
{
    g_autoptr(XtBatch) batch = taken;
    const Scan *scan = data;
    g_autofree const XtFile **chosen = g_new(const XtFile *, batch->count);
    g_autoptr(GPtrArray) without_rows = g_ptr_array_new();
    Uncounted uncounted = { scan->audit, without_rows };
    XtFileList list = { batch->table, chosen };

    for (guint i = 0; i < batch->count; i++) {
        if (!xt_selection_has(scan->enquiry, batch->files[i]))
            continue;
        chosen[list.count++] = batch->files[i];
        if (batch->files[i]->rows < 0)
            g_ptr_array_add(without_rows, batch->files[i]);
    }
    return xt_tasks_for_each(scan->enquiry->job, XT_WORK_IO, without_rows->len, count_rows, &uncounted, error) &&
           scan->func(&list, scan->data, error);
}

gboolean xt_selection_scan(XtEnquiry *enquiry, XtSnapshot *snapshot, XtFilesFunc func, gpointer data, GError **error)
{
    Scan scan = { enquiry, xt_audit_new(enquiry->job, snapshot->table, NULL), func, data };
    gboolean done;

    xt_job_begin_stage(enquiry->job, "reading");
    done = xt_selection_check(enquiry, (const XtTable *[]){ snapshot->table, NULL }, error) &&
           xt_snapshot_scan(snapshot, FALSE, XT_SCAN_STATS | XT_SCAN_MASKS, select_from, &scan, error);
    xt_audit_free(scan.audit);
    return done;
}

void xt_selection_write_partition(XtJsonWriter *json, const XtFile *file)
{
    g_auto(XtBuffer) text = { 0 };

    xt_wording_put_partition(&text, file);
    xt_json_member_view(json, "partition", xt_buffer_view(&text));
    xt_json_member_object(json, "values");
    for (guint i = 0; i < file->spec->count; i++) {
        const XtPartitionField *field = &file->spec->fields[i];

        text.len = 0;
        xt_wording_put_partition_name(&text, field);
        xt_json_write_key_view(json, xt_buffer_view(&text));
        text.len = 0;
        if (file->partition[i].is_null) {
            xt_json_write_null(json);
        } else if (field->transform == XT_TRANSFORM_IDENTITY || field->transform > XT_TRANSFORM_HOUR) {
            xt_value_put_json(&field->type, &file->partition[i].value, xt_json_begin_number(json));
        } else {
            xt_wording_put_partition_value(&text, field, &file->partition[i].value);
            xt_json_write_view(json, xt_buffer_view(&text));
        }
    }
    xt_json_end_object(json);
}
