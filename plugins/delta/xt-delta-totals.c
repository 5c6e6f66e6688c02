#include "xt-delta-totals.h"

static guint64 hash_schema(XtView text)
{
    return xt_hash64(text, 0) | 1;
}

static void parse_metadata(XtJsonReader *json, XtDeltaTotals *totals)
{
    XtView key;

    xt_json_enter_object(json);
    while (xt_json_next_nonnull_key(json, &key)) {
        if (xt_view_is(key, "schemaString"))
            totals->schema = hash_schema(xt_json_read_string(json));
    }
}

static gboolean parse_totals(XtView text, XtDeltaTotals *totals)
{
    g_auto(XtJsonReader) json = { 0 };
    XtView key;

    xt_json_reader_start(&json, text, XT_JSON_STRICT);
    xt_json_enter_object(&json);
    while (xt_json_next_nonnull_key(&json, &key)) {
        if (xt_view_is(key, "numFiles"))
            totals->files = xt_json_read_int64(&json);
        else if (xt_view_is(key, "tableSizeBytes"))
            totals->bytes = xt_json_read_int64(&json);
        else if (xt_view_is(key, "numDeletedRecordsOpt"))
            totals->deleted_rows = xt_json_read_int64(&json);
        else if (xt_view_is(key, "metadata"))
            parse_metadata(&json, totals);
    }
    return xt_json_reader_finish(&json, NULL);
}

gboolean xt_delta_totals_read(const XtDeltaLog *log, gint64 version, XtDeltaTotals *totals, GError **error)
{
    const XtDeltaFile *commit = xt_delta_log_commit(log, version);
    g_autofree char *location = NULL;
    g_autoptr(GBytes) content = NULL;
    XtDeltaTotals parsed = *totals = (XtDeltaTotals){ version, -1, -1, -1 };

    if (!commit || !commit->has_totals)
        return TRUE;
    location = xt_location_join(log->folder, XT_DELTA_VERSION_FORMAT ".crc", version);
    if (!xt_io_read_hint(log->job, location, &content, error))
        return FALSE;
    if (content && parse_totals(xt_view_of_bytes(content), &parsed))
        *totals = parsed;
    return TRUE;
}

void xt_delta_sums_add(XtDeltaSums *sums, const XtDeltaActions *actions)
{
    guint64 files = 0, bytes = 0, deleted_rows = 0;

    for (guint i = 0; i < actions->items->len; i++) {
        const XtDeltaAction *action = xt_delta_actions_at(actions, i);
        const guint64 sign = action->is_remove ? G_MAXUINT64 : 1;

        files += sign;
        bytes += sign * (guint64)action->size;
        deleted_rows += action->vector.storage ? sign * (guint64)action->vector.cardinality : 0;
        if (action->size < 0)
            sums->lacks_sizes = TRUE;
    }
    sums->files += files;
    sums->bytes += bytes;
    sums->deleted_rows += deleted_rows;
}

static gboolean leads_to(gint64 before, guint64 change, gint64 after)
{
    return before < 0 || after < 0 || (guint64)before + change == (guint64)after;
}

gboolean xt_delta_totals_follow(const XtDeltaTotals *before, const XtDeltaSums *change, const XtDeltaTotals *after)
{
    return leads_to(before->files, change->files, after->files) &&
           (change->lacks_sizes || leads_to(before->bytes, change->bytes, after->bytes)) &&
           leads_to(before->deleted_rows, change->deleted_rows, after->deleted_rows);
}

static gboolean fail_mismatch(const XtDeltaLog *log, gint64 version, const char *what, GError **error)
{
    return xt_fail(error, XT_ERROR_CORRUPT,
                   "%s/" XT_DELTA_VERSION_FORMAT
                   ".json, or a file before it, is cut short or damaged: the log does not "
                   "have the %s that " XT_DELTA_VERSION_FORMAT ".crc states; restore the log, or delete that .crc "
                   "file if it is the wrong one",
                   log->folder, version, what, version);
}

gboolean xt_delta_totals_check(const XtDeltaLog *log, const XtDeltaTotals *totals, const XtDeltaSums *live,
                               GError **error)
{
    return xt_delta_totals_follow(&(XtDeltaTotals){ 0 }, live, totals) ||
           fail_mismatch(log, totals->version, "files", error);
}

gboolean xt_delta_totals_check_schema(const XtDeltaLog *log, const XtDeltaTotals *totals, const XtDeltaHead *head,
                                      GError **error)
{
    return !totals->schema ||
           totals->schema == hash_schema(xt_view_of(xt_json_get_string(head->metadata, "schemaString", ""))) ||
           fail_mismatch(log, totals->version, "schema", error);
}

static gint64 read_metrics(XtJsonReader *json)
{
    gint64 files = 0;
    XtView key;

    xt_json_enter_object(json);
    while (xt_json_next_nonnull_key(json, &key)) {
        if ((xt_view_is(key, "num_added_files") || xt_view_is(key, "num_removed_files")) &&
            xt_json_peek(json) == XT_JSON_NUMBER) {
            const gint64 count = xt_json_read_int64(json);

            files += CLAMP(count, 0, G_MAXINT32);
        }
    }
    return files;
}

/* Spark's counts go by other names, and include empty files that it leaves out of the commit. */
static gint64 count_stated(XtView text)
{
    g_auto(XtJsonReader) json = { 0 };
    XtView key;

    xt_json_reader_start(&json, text, XT_JSON_STRICT);
    xt_json_enter_object(&json);
    if (!xt_json_next_nonnull_key(&json, &key) || !xt_view_is(key, "commitInfo"))
        return 0;
    xt_json_enter_object(&json);
    while (xt_json_next_nonnull_key(&json, &key)) {
        if (xt_view_is(key, "operationMetrics"))
            return read_metrics(&json);
    }
    return 0;
}

gboolean xt_delta_totals_check_commit(XtJob *job, const XtDeltaFile *commit, XtView text, GError **error)
{
    const gint64 stated = count_stated(text);
    gint64 found = 0;

    for (const char *end; found < stated && (end = memchr(text.text, '\n', text.len));) {
        text = xt_view(end + 1, text.len - (gsize)(end + 1 - text.text));
        found += xt_view_has_prefix(text, "{\"add\"") || xt_view_has_prefix(text, "{\"remove\"") ||
                 xt_view_has_prefix(text, "{\"cdc\"");
    }
    /* No reader uses the count, so a writer may have got it wrong unnoticed. */
    return found == stated || xt_job_risk(job, "summary-mismatch", error,
                                          "%s seems cut short: it lists %" G_GINT64_FORMAT
                                          " files, and its commitInfo counts %" G_GINT64_FORMAT,
                                          commit->location, found, stated);
}
