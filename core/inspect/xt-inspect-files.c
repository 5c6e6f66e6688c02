/* The subjects "files" and "partitions". */
#include "xt-ledger.h"
#include "xt-request.h"
#include "xt-selection.h"
#include "xt-verification.h"
#include "xt-wording.h"

static void write_stat(XtJsonWriter *json, const XtField *column, const XtStat *stat)
{
    xt_json_member_object(json, column->path);
    if (stat->known & XT_STAT_MIN) {
        xt_json_write_key(json, "min");
        xt_value_put_json(&column->type, &stat->min, xt_json_begin_number(json));
    }
    if (stat->known & XT_STAT_MAX) {
        xt_json_write_key(json, "max");
        xt_value_put_json(&column->type, &stat->max, xt_json_begin_number(json));
    }
    if (stat->known & XT_STAT_NULLS)
        xt_json_member_int64(json, "nulls", stat->nulls);
    if (stat->known & XT_STAT_NANS)
        xt_json_member_int64(json, "nans", stat->nans);
    if (stat->known & XT_STAT_BYTES)
        xt_json_member_int64(json, "bytes", stat->bytes);
    xt_json_end_object(json);
}

static void write_file(XtJsonWriter *json, const XtSchema *schema, const XtFile *file, gboolean with_stats)
{
    static const char *const formats[] = { "parquet", "orc", "avro" };
    XtTotals totals = { 0 };

    xt_totals_add_file(&totals, file);
    xt_json_begin_object(json);
    xt_json_member_view(json, "path", file->path);
    xt_json_member_string(json, "fileFormat", formats[file->format]);
    xt_totals_write_amounts(json, &totals);
    xt_enquiry_write_time(json, "modified", file->modified_ms);
    xt_selection_write_partition(json, file);
    if (with_stats) {
        xt_json_member_object(json, "stats");
        for (guint i = 0; file->stats && i < schema->column_count; i++)
            if (file->stats[i].known)
                write_stat(json, schema->columns[i], &file->stats[i]);
        xt_json_end_object(json);
    }
    xt_json_end_object(json);
    xt_json_end_line(json);
}

static gboolean send_files(const XtFileList *files, gpointer data, GError **error)
{
    XtEnquiry *enquiry = data;
    gboolean with_stats = xt_request_is(enquiry->request, "with-stats", "true");
    g_auto(XtBuffer) records = { 0 };
    XtJsonWriter json = xt_json_writer(&records);

    for (guint i = 0; i < files->count; i++)
        write_file(&json, files->table->schema, files->files[i], with_stats);
    return xt_enquiry_send(enquiry, &records, error);
}

gboolean xt_inspect_files(XtEnquiry *enquiry, GError **error)
{
    g_autoptr(XtSnapshot) snapshot = xt_enquiry_open(enquiry, error) ? xt_enquiry_load(enquiry, "at", error) : NULL;

    return snapshot && xt_selection_scan(enquiry, snapshot, send_files, enquiry, error);
}

/* The key is the start of the partition's record, so the spool sorts partitions and brings their files together. */
static gboolean spool_files(const XtFileList *files, gpointer spool, GError **error)
{
    g_auto(XtBuffer) key = { 0 };

    for (guint i = 0; i < files->count; i++) {
        XtJsonWriter json = xt_json_writer(&key);
        XtTotals totals = { 0 };

        key.len = 0;
        xt_json_begin_object(&json);
        xt_selection_write_partition(&json, files->files[i]);
        xt_totals_add_file(&totals, files->files[i]);
        if (!xt_spool_add(spool, xt_buffer_view(&key), xt_view(&totals, sizeof totals), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean send_partition(XtEnquiry *enquiry, XtBuffer *record, const XtTotals *totals, GError **error)
{
    XtJsonWriter json = xt_json_writer(record);

    xt_buffer_put_byte(record, ',');
    xt_totals_write(&json, totals);
    xt_json_end_object(&json);
    xt_json_end_line(&json);
    return xt_enquiry_send(enquiry, record, error);
}

gboolean xt_inspect_partitions(XtEnquiry *enquiry, GError **error)
{
    g_autoptr(XtSnapshot) snapshot = xt_enquiry_open(enquiry, error) ? xt_enquiry_load(enquiry, "at", error) : NULL;
    g_autoptr(XtSpool) spool = xt_spool_new(0);
    g_autoptr(XtSpoolReader) reader = NULL;
    g_auto(XtBuffer) record = { 0 };
    XtTotals totals = { 0 }, more;
    XtView key, value;

    if (!snapshot || !xt_selection_scan(enquiry, snapshot, spool_files, spool, error))
        return FALSE;
    reader = xt_spool_read(spool);
    while (xt_spool_reader_next(reader, &key, &value)) {
        if (!xt_view_equal(key, xt_buffer_view(&record))) {
            if (record.len > 0 && !send_partition(enquiry, &record, &totals, error))
                return FALSE;
            xt_buffer_put_view(&record, key);
            totals = (XtTotals){ 0 };
        }
        memcpy(&more, value.data, sizeof more);
        xt_totals_add(&totals, &more);
    }
    return xt_spool_reader_check(reader, error) &&
           (record.len == 0 || send_partition(enquiry, &record, &totals, error));
}
