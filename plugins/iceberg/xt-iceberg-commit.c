#include "xt-iceberg-commit.h"

#include "xt-iceberg-masks.h"
#include "xt-iceberg-metrics.h"
#include "xt-utf8.h"

gboolean xt_iceberg_commit_begin(XtCommit *commit, GError **error)
{
    XtIcebergCommit *self = commit->data = g_new0(XtIcebergCommit, 1);

    g_mutex_init(&self->lock);
    self->writers = g_ptr_array_new_with_free_func((GDestroyNotify)xt_iceberg_writer_free);
    self->clusters = xt_iceberg_clusters_new(commit->table);
    self->list = xt_iceberg_list_new();
    return TRUE;
}

void xt_iceberg_commit_end(XtCommit *commit)
{
    XtIcebergCommit *self = commit->data;

    if (!self)
        return;
    g_clear_pointer(&self->rewrite, xt_iceberg_rewrite_free);
    xt_iceberg_clusters_free(self->clusters);
    g_ptr_array_unref(self->writers);
    g_ptr_array_unref(self->list);
    xt_iceberg_plan_clear(&self->plan);
    g_mutex_clear(&self->lock);
    g_free(self->list_location);
    g_free(self->uuid);
    g_free(self->loose);
    g_clear_pointer(&commit->data, g_free);
}

/* Iceberg's paths have no escapes. A local one is written with no scheme, so that no reader takes it for a URI. */
static gboolean check_path(XtJob *job, XtView path, GError **error)
{
    if (!xt_utf8_is_valid(path))
        return xt_fail(error, XT_ERROR_REFUSED, "Iceberg cannot name %s, since it is not UTF-8; rename it", path.text);
    if (!xt_location_is_local(path) && strpbrk(path.text, "#?"))
        return xt_job_reader_limit(job, XT_READER_PYICEBERG, error,
                                   "it cannot open files on object stores whose paths hold # or ?");
    return TRUE;
}

gboolean xt_iceberg_commit_observe(XtCommit *commit, const XtFileList *files, GError **error)
{
    for (guint i = 0; i < files->count; i++)
        if (!check_path(commit->target->job, files->files[i]->path, error))
            return FALSE;
    xt_iceberg_clusters_observe(((XtIcebergCommit *)commit->data)->clusters, files);
    return TRUE;
}

/* ---- Planning ---- */

static XtIcebergSnapshot new_snapshot(const XtCommit *commit, const XtIcebergPlan *plan)
{
    const XtIcebergTarget *target = commit->target->data;
    const XtIcebergMetadata *metadata = target->metadata;

    return (XtIcebergSnapshot){
        .id = (gint64)(xt_hash64(xt_view_of(commit->id), 0) >> 1),
        .parent_id = metadata && metadata->current && !plan->starts_over ? metadata->current->id : -1,
        .sequence = metadata ? xt_json_get_int64(metadata->json, "last-sequence-number", 0) + 1 : 1,
        .schema_id = plan->schema_id,
    };
}

static gboolean check_history(const XtCommit *commit, const XtIcebergMetadata *metadata, GError **error)
{
    JsonObject *refs = xt_json_get_object(metadata->json, "refs");
    gboolean has_refs = refs && json_object_get_size(refs) > (xt_json_get(refs, "main") ? 1 : 0);

    if (has_refs && !commit->rebuild && !commit->force)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "the Iceberg table's tags and branches would not read as they did under the source's new "
                       "columns; drop them, or pass --force to have them dropped");
    if (has_refs || !commit->rebuild)
        xt_job_warn(commit->target->job, "the Iceberg table's earlier snapshots%s are dropped, since %s",
                    has_refs ? ", tags and branches" : "",
                    commit->rebuild ? "it is rebuilt" : "they would not read as they did under the new columns");
    return TRUE;
}

static gboolean check_plan(const XtCommit *commit, const XtIcebergPlan *plan, GError **error)
{
    const XtIcebergMetadata *metadata = ((const XtIcebergTarget *)commit->target->data)->metadata;
    XtJob *job = commit->target->job;

    if (plan->drops_history && metadata && metadata->snapshot_count > 0 && !check_history(commit, metadata, error))
        return FALSE;
    return plan->format < 3 || (metadata && metadata->format >= 3 && !xt_job_readers(job)) ||
           xt_job_reader_limit(job, XT_READER_SPARK_3_4, error, "Iceberg 1.5 cannot read format version 3");
}

gboolean xt_iceberg_commit_plan(XtCommit *commit, GError **error)
{
    const XtTarget *base = commit->target;
    const XtIcebergTarget *target = base->data;
    XtIcebergCommit *self = commit->data;
    const XtIcebergPlan *plan = &self->plan;

    if (!check_path(base->job, xt_view_of(base->root), error) || !xt_iceberg_plan_make(&self->plan, commit, error) ||
        !check_plan(commit, plan, error))
        return FALSE;
    self->stage = (XtIcebergStage){
        .job = base->job,
        /* Delta's VACUUM deletes whatever is old in folders that do not start with an underscore. */
        .folder = strcmp(base->source_format, "DELTA") == 0 ? base->side_folder : target->metadata_folder,
        .side_folder = base->side_folder,
        .id = commit->id,
        .version = MAX(base->version, 0) + 1,
        .format = plan->format,
        .schema = plan->schema_json,
        .schema_id = plan->schema_id,
        .snapshot = new_snapshot(commit, plan),
        .framing = xt_avro_framing(XT_CODEC_DEFLATE),
    };
    self->loose = g_new0(gboolean, plan->schema->column_count);
    /* XTable copies Delta's timestamp bounds, which are cut, and an entry is kept as long as its bounds are safe. */
    for (guint i = 0; target->inherited && !commit->rewrite && i < plan->schema->column_count; i++)
        self->loose[i] = plan->schema->columns[i]->type.kind == XT_TYPE_TIMESTAMP;
    self->rewrite = xt_iceberg_rewrite_new(&self->stage, plan, target->list, target->cache, commit->rewrite);
    for (guint i = 0; i < 2 * plan->specs->len; i++)
        g_ptr_array_add(self->writers, xt_iceberg_writer_new(&self->stage, plan->specs->pdata[i / 2], i % 2 == 1,
                                                             XT_ICEBERG_MANIFEST_BYTES));
    for (guint i = 0; i < plan->route_count; i++)
        if (plan->routes[i].spec)
            xt_iceberg_clusters_route(self->clusters, commit->table->specs->pdata[i], plan->routes[i].spec,
                                      self->writers->pdata[2 * (gsize)plan->routes[i].spec_index]);
    return TRUE;
}

/* ---- Files ---- */

gboolean xt_iceberg_commit_remove(XtCommit *commit, const XtFileList *files, GError **error)
{
    return xt_iceberg_rewrite_remove(((XtIcebergCommit *)commit->data)->rewrite, files, error);
}

/* One call of add. */
typedef struct {
    XtIcebergCommit *commit;
    guint64 additions; /* of the whole commit */
    XtArena arena;
    XtIcebergMetrics metrics;
    XtIcebergChunk **chunks; /* by the plan's spec */
    gboolean *loose;
    GArray *masked; /* of XtIcebergMasked */
    gint64 bytes;
} Adding;

static void put_stats(Adding *adding, const XtFile *file, XtIcebergEntry *entry)
{
    const XtSchema *schema = adding->commit->plan.schema;

    xt_iceberg_metrics_begin(&adding->metrics);
    for (guint i = 0; i < schema->column_count; i++)
        if (file->stats[i].known &&
            !xt_iceberg_metrics_put_stat(&adding->metrics, schema->columns[i], &file->stats[i], file->rows))
            adding->loose[i] = TRUE;
    xt_iceberg_metrics_end(&adding->metrics, entry);
}

static gboolean add_file(Adding *adding, const XtFile *file, GError **error)
{
    XtIcebergCommit *self = adding->commit;
    const XtIcebergRoute *route = &self->plan.routes[file->spec->index];
    XtIcebergEntry entry = xt_iceberg_entry();
    XtIcebergChunk **chunk = &adding->chunks[route->spec_index];
    XtNullable *partition;

    if (!route->spec)
        return xt_fail(error, XT_ERROR_REPLAN, "a new file is partitioned in a way that the Iceberg table lacks");
    if (!check_path(self->stage.job, file->path, error))
        return FALSE;
    partition = xt_arena_alloc(&adding->arena, route->spec->count * sizeof *partition);
    for (guint i = 0; i < route->spec->count; i++)
        partition[i] = file->partition[route->from[i]];
    entry.status = XT_ICEBERG_ADDED;
    entry.snapshot_id = self->stage.snapshot.id;
    entry.path = file->path;
    entry.format = xt_view_of(xt_iceberg_format_name(file->format));
    entry.partition = partition;
    entry.rows = file->rows;
    entry.size = file->size;
    entry.sort_order = 0;
    if (file->stats)
        put_stats(adding, file, &entry);
    if (file->mask) {
        XtIcebergMasked masked = { file, partition, self->writers->pdata[2 * route->spec_index + 1] };

        g_array_append_val(adding->masked, masked);
    }
    adding->bytes += MIN(file->size, G_MAXINT64 >> 24);
    if (xt_iceberg_clusters_want(self->clusters, file, adding->additions))
        return xt_iceberg_clusters_add(self->clusters, &self->stage, file, &entry, error);
    if (!*chunk)
        *chunk = xt_iceberg_chunk_new(self->writers->pdata[2 * (gsize)route->spec_index]);
    return xt_iceberg_chunk_add(*chunk, &entry, error);
}

static gboolean add_files(Adding *adding, const XtFileList *files, GError **error)
{
    XtIcebergCommit *self = adding->commit;

    for (guint i = 0; i < files->count; i++)
        if (!add_file(adding, files->files[i], error))
            return FALSE;
    for (guint i = 0; i < self->plan.specs->len; i++)
        if (adding->chunks[i] && !xt_iceberg_chunk_flush(adding->chunks[i], error))
            return FALSE;
    if (adding->masked->len && !xt_iceberg_masks_write(&self->stage, &g_array_index(adding->masked, XtIcebergMasked, 0),
                                                       adding->masked->len, &adding->bytes, error))
        return FALSE;
    g_mutex_lock(&self->lock);
    self->added_bytes += adding->bytes;
    for (guint i = 0; i < self->plan.schema->column_count; i++)
        self->loose[i] |= adding->loose[i];
    g_mutex_unlock(&self->lock);
    return TRUE;
}

gboolean xt_iceberg_commit_add(XtCommit *commit, const XtFileList *files, GError **error)
{
    XtIcebergCommit *self = commit->data;
    g_autoptr(GArray) masked = g_array_new(FALSE, FALSE, sizeof(XtIcebergMasked));
    Adding adding = { .commit = self, .additions = commit->additions, .masked = masked };
    gboolean done;

    adding.chunks = xt_arena_new0(&adding.arena, XtIcebergChunk *, self->plan.specs->len + 1);
    adding.loose = xt_arena_new0(&adding.arena, gboolean, self->plan.schema->column_count);
    done = add_files(&adding, files, error);
    for (guint i = 0; i < self->plan.specs->len; i++)
        xt_iceberg_chunk_free(adding.chunks[i]);
    xt_iceberg_metrics_clear(&adding.metrics);
    xt_arena_clear(&adding.arena);
    return done;
}

/* ---- Publishing ---- */

static gboolean write_list(XtIcebergCommit *self, const XtIcebergMetadata *metadata, GError **error)
{
    XtIcebergStage *stage = &self->stage;
    g_autofree char *prefix = g_strdup_printf("snap-%" G_GINT64_FORMAT "-1-", stage->snapshot.id);
    g_autoptr(GBytes) content = NULL;

    if (!xt_iceberg_clusters_finish(self->clusters, stage, error))
        return FALSE;
    for (guint i = 0; i < self->writers->len; i++)
        if (!xt_iceberg_writer_finish(self->writers->pdata[i], self->list, error))
            return FALSE;
    if (!xt_iceberg_rewrite_finish(self->rewrite, self->list, &self->removed_bytes, error))
        return FALSE;
    self->first_row_id = self->next_row_id = metadata ? xt_json_get_int64(metadata->json, "next-row-id", 0) : 0;
    content = xt_iceberg_list_encode(self->list, stage->format, &stage->snapshot, &self->next_row_id);
    self->list_location = xt_iceberg_stage_name(stage, stage->folder, prefix, 'l', "avro");
    return xt_io_write(stage->job, self->list_location, xt_view_of_bytes(content), XT_WRITE_CREATE, error);
}

/* VACUUM deletes the metadata files of a table that has rested long enough. A note in the side folder lets the next
 * sync make it again under the same id. */
static gboolean choose_uuid(const XtCommit *commit, const XtIcebergMetadata *metadata, GError **error)
{
    XtIcebergCommit *self = commit->data;
    const XtIcebergStage *stage = &self->stage;
    const char *known = metadata ? xt_json_get_string(metadata->json, "table-uuid", NULL) : NULL;
    g_autofree char *location = xt_location_join(stage->side_folder, "table-uuid");
    g_autoptr(GBytes) note = NULL;

    self->uuid = g_strdup(known ? known : commit->id);
    if (stage->folder != stage->side_folder || (known && !((const XtIcebergTarget *)commit->target->data)->inherited))
        return TRUE;
    if (!known && !xt_io_read_optional(stage->job, location, &note, error))
        return FALSE;
    if (note) {
        g_autofree char *noted = xt_view_dup(xt_view_of_bytes(note));

        if (g_uuid_string_is_valid(noted)) {
            g_free(self->uuid);
            self->uuid = g_steal_pointer(&noted);
            return TRUE;
        }
    }
    return xt_io_write(stage->job, location, xt_view_of(self->uuid), XT_WRITE_REPLACE, error);
}

/* A manifest that is gone was perhaps expired by a sync that got ahead of us. */
static gboolean explain(const XtCommit *commit, GError **failure, GError **error)
{
    const XtIcebergStage *stage = &((const XtIcebergCommit *)commit->data)->stage;
    g_autofree char *winner = NULL;

    if (xt_error_is(*failure, XT_ERROR_NOT_FOUND) &&
        xt_iceberg_head_look(stage->job, commit->target->root, stage->version, &winner, NULL) && winner)
        return xt_fail(error, XT_ERROR_CONFLICT, "%s was written meanwhile", winner);
    g_propagate_error(error, g_steal_pointer(failure));
    return FALSE;
}

gboolean xt_iceberg_commit_publish(XtCommit *commit, GError **error)
{
    const XtIcebergMetadata *previous = ((const XtIcebergTarget *)commit->target->data)->metadata;
    XtIcebergCommit *self = commit->data;
    g_autoptr(JsonObject) metadata = NULL;
    g_autoptr(GError) failure = NULL;

    if (!write_list(self, previous, &failure))
        return explain(commit, &failure, error);
    if (!choose_uuid(commit, previous, error))
        return FALSE;
    /* Readers need the times in order, and travel to a time only if no two are equal. */
    self->stage.snapshot.time_ms = MAX(g_get_real_time() / 1000, previous ? previous->updated_ms + 1 : 0);
    metadata = xt_iceberg_update_metadata(commit, error);
    return metadata &&
           xt_iceberg_head_publish(self->stage.job, commit->target->root, self->stage.version, metadata, error);
}
