#include "xt-hudi-archived.h"

#include "xt-hudi-parquet-rows.h"
#include "xt-hudi-show.h"
#include "xt-location.h"

typedef struct {
    XtJob *job;
    gboolean with_commits;
    XtHudiArchivedFunc func;
    gpointer data;
} Reading;

static void give(const Reading *reading, XtView time, XtView action, XtView metadata)
{
    g_autoptr(XtHudiCommit) commit = NULL;

    if (metadata.len && xt_view_has_suffix(action, "commit"))
        commit = xt_hudi_commit_parse(metadata, XT_HUDI_COMMIT_WHOLE, NULL);
    if (time.len && action.len)
        reading->func(time, action, commit, reading->data);
}

/* ---- Before table version 8: log files, with a record for each state of an instant ---- */

static gboolean take_record(const XtAvroValue *record, gpointer data, GError **error)
{
    const Reading *reading = data;
    const XtAvroValue *state = xt_avro_get(record, "actionState");
    const XtAvroValue *metadata = xt_avro_get(record, "hoodieReplaceCommitMetadata");
    g_auto(XtBuffer) json = { 0 };

    if (state && !xt_view_is(xt_avro_as_view(state), "COMPLETED"))
        return TRUE;
    if (reading->with_commits && (metadata || (metadata = xt_avro_get(record, "hoodieCommitMetadata"))))
        xt_avro_put_json(&json, metadata);
    give(reading, xt_avro_as_view(xt_avro_get(record, "commitTime")),
         xt_avro_as_view(xt_avro_get(record, "actionType")), xt_buffer_view(&json));
    return TRUE;
}

static gboolean read_log(Reading *reading, const char *location, GError **error)
{
    g_autoptr(XtHudiLog) log = xt_hudi_log_open(reading->job, location, -1, error);
    XtHudiBlock block;

    while (log && xt_hudi_log_next(log, &block, error)) {
        if (block.type == XT_HUDI_BLOCK_END)
            return TRUE;
        if (block.type == XT_HUDI_BLOCK_CORRUPT)
            xt_job_warn(reading->job, "the history leaves out a torn block of %s", location);
        if (block.type == XT_HUDI_BLOCK_AVRO && !xt_hudi_block_for_each(log, &block, take_record, reading, error))
            break;
    }
    return FALSE;
}

/* ---- Since then: Parquet files, with a row for each instant ---- */

static XtView bytes_of(const XtHudiCell *cell)
{
    return cell->state == XT_HUDI_CELL_SET ? cell->value.bytes : (XtView){ 0 };
}

static gboolean read_parquet(Reading *reading, const char *location, GError **error)
{
    g_autoptr(XtInput) input = xt_input_open(reading->job, location, -1, error);
    g_autoptr(XtSchema) schema = xt_schema_new();
    g_autoptr(XtHudiParquetRows) file = NULL;

    xt_field_add(schema->root, "instantTime", (XtType){ .kind = XT_TYPE_STRING });
    xt_field_add(schema->root, "action", (XtType){ .kind = XT_TYPE_STRING });
    if (reading->with_commits)
        xt_field_add(schema->root, "metadata", (XtType){ .kind = XT_TYPE_BINARY });
    if (!input || !(file = xt_hudi_parquet_rows_open(input, 0, xt_input_size(input), schema, NULL, error)))
        return FALSE;
    for (guint64 row = 0; row < xt_hudi_parquet_rows_count(file); row++) {
        g_auto(XtArena) arena = { 0 };
        const XtHudiCell *cells = xt_hudi_parquet_rows_read(file, row, &arena, error);

        if (!cells)
            return FALSE;
        give(reading, bytes_of(&cells[0]), bytes_of(&cells[1]),
             reading->with_commits ? bytes_of(&cells[2]) : (XtView){ 0 });
    }
    return TRUE;
}

static gboolean read_folder(Reading *reading, const char *base, const char *path, GError **error)
{
    g_autofree char *folder = xt_location_new(base, path, error);
    g_autoptr(XtListing) listing = folder ? xt_io_list(reading->job, folder, NULL, XT_LIST_NAMES, error) : NULL;

    for (gsize i = 0; listing && i < listing->count; i++) {
        const char *name = listing->entries[i].name;
        gboolean is_log = g_str_has_prefix(name, ".commits_.archive.");
        g_autofree char *location = xt_location_join(folder, "%s", name);
        g_autoptr(GError) failure = NULL;

        if (!(is_log || g_str_has_suffix(name, ".parquet")) ||
            (is_log ? read_log : read_parquet)(reading, location, &failure))
            continue;
        if (xt_error_is(failure, XT_ERROR_IO) || xt_error_is(failure, XT_ERROR_CANCELLED)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        xt_job_warn(reading->job, "the history leaves out instants of %s: %s", location, failure->message);
    }
    return listing != NULL;
}

gboolean xt_hudi_archived_for_each(const XtHudiTable *table, gboolean with_commits, XtHudiArchivedFunc func,
                                   gpointer data, GError **error)
{
    Reading reading = { table->job, with_commits, func, data };

    /* An upgrade moves the old archive into the history. */
    if (table->config->layout < 2)
        return read_folder(&reading, table->timeline->folder,
                           xt_hudi_config_get(table->config, "hoodie.archivelog.folder", "archived"), error);
    return read_folder(&reading, table->timeline->folder,
                       xt_hudi_config_get(table->config, "hoodie.timeline.history.path", "history"), error);
}
