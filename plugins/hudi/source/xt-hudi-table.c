#include "xt-hudi-table.h"

#include "xt-target.h"

static gboolean check_supported(const XtHudiConfig *config, GError **error)
{
    const char *format = xt_hudi_config_get(config, "hoodie.table.format", "native");
    const char *base_format = xt_hudi_config_get(config, "hoodie.table.base.file.format", "PARQUET");

    if (xt_hudi_config_get(config, "hoodie.bootstrap.base.path", NULL))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "the table was bootstrapped, so its files may hold only Hudi's meta columns; copy its rows into "
                       "a new table");
    if (g_ascii_strcasecmp(format, "native") != 0)
        return xt_fail(error, XT_ERROR_REFUSED, "hoodie.table.format is %s; use that format as the source", format);
    if (g_ascii_strcasecmp(base_format, "PARQUET") != 0 && g_ascii_strcasecmp(base_format, "ORC") != 0)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "no other format reads %s files; copy the rows into a table with Parquet files", base_format);
    return TRUE;
}

XtHudiTable *xt_hudi_table_open(const XtSource *source, GError **error)
{
    g_autoptr(XtHudiTable) table = g_new0(XtHudiTable, 1);

    table->job = source->job;
    table->source = source;
    table->root = source->location;
    if (!(table->config = xt_hudi_config_read(table->job, table->root, error)) ||
        !check_supported(table->config, error) ||
        !(table->timeline = xt_hudi_timeline_read(table->job, table->root, table->config, XT_LIST_NAMES, error)))
        return NULL;
    table->newest =
        xt_hudi_revision_newest(table->timeline, xt_hudi_config_get(table->config, "hoodie.table.create.schema", ""));
    table->archive = xt_hudi_archive_new(table->job, table->config, table->timeline);
    table->steps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    table->commits = g_new0(XtHudiCommit *, table->timeline->count + 1);
    return g_steal_pointer(&table);
}

void xt_hudi_table_free(XtHudiTable *table)
{
    if (!table)
        return;
    for (gsize i = 0; table->commits && i < table->timeline->count; i++)
        xt_hudi_commit_free(table->commits[i]);
    g_free(table->commits);
    g_clear_pointer(&table->metadata, xt_hudi_metadata_free);
    g_clear_pointer(&table->steps, g_hash_table_unref);
    xt_hudi_archive_free(table->archive);
    xt_hudi_revision_free(table->newest);
    xt_hudi_timeline_free(table->timeline);
    xt_hudi_config_free(table->config);
    g_free(table);
}

const XtHudiCommit *xt_hudi_table_commit(XtHudiTable *table, const XtHudiInstant *instant, GError **error)
{
    XtHudiCommit **commit = &table->commits[instant - table->timeline->instants];

    if (!*commit)
        *commit = xt_hudi_commit_read(table->job, table->timeline, instant, XT_HUDI_COMMIT_WHOLE, error);
    if (*commit && (*commit)->is_blank && instant->action == XT_HUDI_REPLACE_COMMIT) {
        xt_fail(error, XT_ERROR_CORRUPT, "%s/%s is empty, so the files that it replaced are unknown; roll it back",
                table->timeline->folder, instant->file->name);
        return NULL;
    }
    return *commit;
}

typedef struct {
    XtHudiTable *table;
    const GPtrArray *instants;
} Reading;

static gboolean read_commit(gsize index, gpointer data, GError **error)
{
    const Reading *reading = data;

    return xt_hudi_table_commit(reading->table, reading->instants->pdata[index], error) != NULL;
}

gboolean xt_hudi_table_read_commits(XtHudiTable *table, const GPtrArray *instants, GError **error)
{
    Reading reading = { table, instants };

    return xt_tasks_for_each(table->job, XT_WORK_IO, instants->len, read_commit, &reading, error);
}

GPtrArray *xt_hudi_table_list_commits(const XtHudiTable *table, const XtHudiRevision *version)
{
    GPtrArray *instants = g_ptr_array_new();

    for (gsize i = 0; i < table->timeline->count; i++) {
        if (xt_hudi_revision_has(version, &table->timeline->instants[i]))
            g_ptr_array_add(instants, &table->timeline->instants[i]);
    }
    return instants;
}

gboolean xt_hudi_table_is_external(XtHudiTable *table, gboolean *external, GError **error)
{
    g_autoptr(GPtrArray) instants = xt_hudi_table_list_commits(table, table->newest);

    *external = FALSE;
    for (guint i = instants->len; !table->config->meta_fields && !*external && i-- > 0;) {
        const XtHudiCommit *commit = xt_hudi_table_commit(table, instants->pdata[i], error);

        if (!commit)
            return FALSE;
        *external = xt_hudi_commit_extra(commit, XT_WATERMARK_KEY) != NULL;
    }
    return TRUE;
}

gboolean xt_hudi_table_metadata(XtHudiTable *table, gboolean needed, XtHudiMetadata **metadata, GError **error)
{
    g_autoptr(GError) failure = NULL;

    if (!table->metadata_tried &&
        !xt_hudi_metadata_open(table->job, table->root, table->config, table->timeline, &table->metadata, &failure)) {
        if (needed || !(xt_error_is(failure, XT_ERROR_CORRUPT) || xt_error_is(failure, XT_ERROR_REFUSED) ||
                        xt_error_is(failure, XT_ERROR_NOT_FOUND))) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        xt_job_warn(table->job, "listing folders, because the metadata table cannot be read: %s", failure->message);
    }
    table->metadata_tried = TRUE;
    *metadata = table->metadata;
    return TRUE;
}
