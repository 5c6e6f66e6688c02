/* The metadata that follows a commit. What we do not manage, such as others' properties and refs, is carried over. */
#include "xt-iceberg-commit.h"

#include "xt-iceberg-schema.h"
#include "xt-json-build.h"

typedef struct {
    const XtCommit *commit;
    const XtIcebergCommit *self;
    const XtIcebergPlan *plan;
    const XtIcebergSnapshot *snapshot; /* the new one */
    const XtIcebergMetadata *old;      /* NULL for a new table */
    JsonObject *json;
} Update;

static JsonArray *old_array(const Update *update, const char *name)
{
    return update->old ? xt_json_get_array(update->old->json, name) : NULL;
}

/* ---- Schemas and specs ---- */

static gboolean set_schemas(const Update *update, GError **error)
{
    const XtIcebergPlan *plan = update->plan;
    JsonArray *old = plan->starts_over ? NULL : old_array(update, "schemas");
    JsonArray *schemas;
    JsonNode *schema;

    json_object_set_int_member(update->json, "last-column-id", plan->last_column_id);
    json_object_set_int_member(update->json, "current-schema-id", plan->schema_id);
    schemas = xt_json_set_array(update->json, "schemas");
    for (guint i = 0; i < xt_json_length(old); i++)
        json_array_add_element(schemas, json_array_dup_element(old, i));
    if (old && !plan->schema_is_new)
        return TRUE;
    if (!(schema = xt_json_parse(xt_view_of(plan->schema_json), error)))
        return FALSE;
    json_array_add_element(schemas, schema);
    return TRUE;
}

static gboolean set_specs(const Update *update, GError **error)
{
    const XtIcebergPlan *plan = update->plan;
    JsonArray *specs;

    json_object_set_int_member(update->json, "default-spec-id", plan->spec_id);
    specs = xt_json_set_array(update->json, "partition-specs");
    for (guint i = 0; i < plan->specs->len; i++) {
        const XtIcebergSpec *spec = plan->specs->pdata[i];
        g_autofree char *text = xt_iceberg_spec_print_fields(spec);
        JsonNode *fields = xt_json_parse(xt_view_of(text), error);
        JsonObject *json = xt_json_add_object(specs);

        if (!fields)
            return FALSE;
        json_object_set_int_member(json, "spec-id", spec->id);
        json_object_set_member(json, "fields", fields);
    }
    json_object_set_int_member(update->json, "last-partition-id", plan->last_partition_id);
    return TRUE;
}

/* Someone may have set a sort order, on a column that is now gone. */
static gboolean sort_orders_stand(const Update *update)
{
    JsonArray *orders = update->plan->starts_over ? NULL : old_array(update, "sort-orders");

    for (guint i = 0; i < xt_json_length(orders); i++) {
        JsonArray *fields = xt_json_get_array(xt_iceberg_object_at(orders, i), "fields");

        for (guint n = 0; n < xt_json_length(fields); n++)
            if (!xt_schema_find_id(update->plan->schema,
                                   (gint32)xt_json_get_int64(xt_iceberg_object_at(fields, n), "source-id", XT_NO_ID)))
                return FALSE;
    }
    return orders != NULL;
}

static void set_sort_orders(const Update *update)
{
    JsonObject *unsorted;

    if (sort_orders_stand(update))
        return;
    json_object_set_int_member(update->json, "default-sort-order-id", 0);
    unsorted = xt_json_add_object(xt_json_set_array(update->json, "sort-orders"));
    json_object_set_int_member(unsorted, "order-id", 0);
    xt_json_set_array(unsorted, "fields");
}

/* ---- Properties ---- */

static void mark_loose(JsonObject *properties, const char *path, gboolean loose)
{
    g_autofree char *key = g_strconcat(XT_ICEBERG_METRICS_KEY, path, NULL);

    xt_json_set_text(properties, key, loose ? "counts" : NULL);
}

/* The marks go by name, so they must follow their columns through renames and drops. */
static gboolean set_loose_columns(const Update *update, JsonObject *properties, GError **error)
{
    const XtSchema *schema = update->plan->schema;
    const XtIcebergMetadata *old = update->old;
    g_autoptr(GPtrArray) loose = g_ptr_array_new();

    if (old && (old->schema_id != update->plan->schema_id || update->commit->rewrite)) {
        g_autoptr(XtSchema) past =
            xt_iceberg_schema_parse(xt_iceberg_metadata_schema(old, old->schema_id), FALSE, error);

        if (!past || !xt_schema_seal(past, error))
            return FALSE;
        for (guint i = 0; i < past->column_count; i++) {
            XtField *column = xt_schema_find_id(schema, past->columns[i]->id);

            if (!xt_iceberg_metadata_is_loose(old, past->columns[i]->path))
                continue;
            mark_loose(properties, past->columns[i]->path, FALSE);
            if (column && !update->plan->starts_over)
                g_ptr_array_add(loose, column);
        }
    }
    for (guint i = 0; i < schema->column_count; i++)
        if (update->self->loose[i] || g_ptr_array_find(loose, schema->columns[i], NULL))
            mark_loose(properties, schema->columns[i]->path, TRUE);
    return TRUE;
}

/* XTable expires snapshots in every commit, which Iceberg does not allow with gc.enabled=false. So a table of XTable's
 * gets that only once XTable cannot continue it anyway. */
static void protect_files(const Update *update, JsonObject *properties)
{
    const XtIcebergTarget *target = update->commit->target->data;
    XtJob *job = update->commit->target->job;
    const char *closed = update->plan->format >= 3                                    ? "has format version 3"
                         : xt_iceberg_list_totals(update->self->list, TRUE).files > 0 ? "has delete files"
                                                                                      : NULL;

    if (xt_json_get(properties, "gc.enabled"))
        return;
    if (!update->old || closed)
        xt_json_set_text(properties, "gc.enabled", "false");
    if (update->old && closed)
        xt_job_warn(job, "XTable can no longer continue the Iceberg table, since it %s", closed);
    else if (target->inherited)
        xt_job_advise(job, "Iceberg's own clean-up of this table could delete the source's files; once you will not go "
                           "back to XTable, set the table property gc.enabled=false");
}

static gboolean set_properties(const Update *update, GError **error)
{
    const XtCommit *commit = update->commit;
    const XtIcebergPlan *plan = update->plan;
    JsonObject *properties = xt_json_open_object(update->json, "properties");
    g_autofree char *mark =
        xt_iceberg_target_mark(commit->watermark, update->snapshot->id, plan->schema_id, plan->spec_id);

    protect_files(update, properties);
    /* Where catalogs look for the data of a table. */
    if (!update->old || (commit->target->damage && xt_json_get(properties, "write.data.path")))
        xt_json_set_text(properties, "write.data.path", commit->target->root);
    if (plan->mapping)
        xt_json_set_text(properties, XT_ICEBERG_MAPPING_KEY, plan->mapping);
    /* A comment that someone gave the target stays, unless the source has one. */
    if (commit->table->comment || xt_json_get(properties, "xtkit.source-comment"))
        xt_json_set_text(properties, "comment", commit->table->comment);
    xt_json_set_text(properties, "xtkit.source-comment", commit->table->comment ? "true" : NULL);
    xt_json_set_text(properties, XT_ICEBERG_SOURCE_IDS_KEY, plan->has_source_ids ? "true" : NULL);
    xt_json_set_text(properties, XT_WATERMARK_KEY, commit->watermark);
    xt_json_set_text(properties, XT_STATE_KEY, commit->state);
    xt_json_set_text(properties, XT_ICEBERG_MARK_KEY, mark);
    return set_loose_columns(update, properties, error);
}

/* ---- The new snapshot ---- */

static void set_count(JsonObject *summary, const char *key, gint64 count)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, count);

    if (count > 0 || (count == 0 && g_str_has_prefix(key, "total-")))
        xt_json_set_text(summary, key, text);
}

static XtIcebergTotals count_changes(const Update *update, gboolean of_deletes, XtIcebergStatus status)
{
    XtIcebergTotals totals = { 0 };

    for (guint i = 0; i < update->self->list->len; i++) {
        const XtIcebergManifest *manifest = update->self->list->pdata[i];

        if (manifest->snapshot_id != update->snapshot->id || manifest->holds_deletes != of_deletes)
            continue;
        totals.files += manifest->files[status];
        totals.rows += MIN(manifest->rows[status], G_MAXINT64 - totals.rows);
    }
    return totals;
}

static void set_counts(const Update *update, JsonObject *summary)
{
    static const char *const keys[2][3][2] = {
        { { "added-data-files", "added-records" },
          { "deleted-data-files", "deleted-records" },
          { "total-data-files", "total-records" } },
        { { "added-delete-files", "added-position-deletes" },
          { "removed-delete-files", "removed-position-deletes" },
          { "total-delete-files", "total-position-deletes" } },
    };
    const XtIcebergCommit *self = update->self;
    gboolean has_parent = update->old && update->snapshot->parent_id != XT_ICEBERG_NO_SNAPSHOT;
    gint64 bytes = has_parent ? xt_iceberg_snapshot_count(update->old->current, "total-files-size") : 0;

    for (gboolean deletes = FALSE; deletes <= TRUE; deletes++) {
        const XtIcebergTotals counts[] = { count_changes(update, deletes, XT_ICEBERG_ADDED),
                                           count_changes(update, deletes, XT_ICEBERG_DELETED),
                                           xt_iceberg_list_totals(self->list, deletes) };

        for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
            set_count(summary, keys[deletes][i][0], counts[i].files);
            set_count(summary, keys[deletes][i][1], counts[i].rows);
        }
    }
    set_count(summary, "total-equality-deletes", 0);
    set_count(summary, "added-files-size", self->added_bytes);
    set_count(summary, "removed-files-size", self->removed_bytes);
    set_count(summary, "total-files-size", bytes < 0 ? -1 : bytes + self->added_bytes - self->removed_bytes);
}

/* Incremental readers take the files of an append as new rows, and pass over a replace. */
static const char *name_operation(const Update *update)
{
    gboolean adds = count_changes(update, FALSE, XT_ICEBERG_ADDED).files > 0;
    gboolean removes = count_changes(update, FALSE, XT_ICEBERG_DELETED).files > 0;

    if (update->plan->starts_over)
        return "overwrite";
    if (update->commit->operation == XT_OPERATION_COMPACT && (adds || removes))
        return "replace";
    if (removes || count_changes(update, TRUE, XT_ICEBERG_ADDED).files > 0)
        return adds ? "overwrite" : "delete";
    return "append";
}

static void add_snapshot(const Update *update, JsonArray *snapshots)
{
    const XtIcebergSnapshot *snapshot = update->snapshot;
    JsonObject *json = xt_json_add_object(snapshots);
    JsonObject *summary;

    json_object_set_int_member(json, "sequence-number", snapshot->sequence);
    json_object_set_int_member(json, "snapshot-id", snapshot->id);
    if (snapshot->parent_id != XT_ICEBERG_NO_SNAPSHOT)
        json_object_set_int_member(json, "parent-snapshot-id", snapshot->parent_id);
    json_object_set_int_member(json, "timestamp-ms", snapshot->time_ms);
    summary = xt_json_open_object(json, "summary");
    xt_json_set_text(summary, "operation", name_operation(update));
    xt_json_set_text(summary, XT_WATERMARK_KEY, update->commit->watermark);
    xt_json_set_text(summary, XT_ICEBERG_ENGINE_KEY, XT_ICEBERG_ENGINE);
    set_counts(update, summary);
    xt_json_set_text(json, "manifest-list", update->self->list_location);
    json_object_set_int_member(json, "schema-id", snapshot->schema_id);
    if (update->plan->format < 3)
        return;
    json_object_set_int_member(json, "first-row-id", update->self->first_row_id);
    json_object_set_int_member(json, "added-rows", update->self->next_row_id - update->self->first_row_id);
    json_object_set_int_member(update->json, "next-row-id", update->self->next_row_id);
}

/* ---- History ---- */

static gboolean is_retained(const Update *update, guint newer, gint64 superseded_ms)
{
    const XtTarget *target = update->commit->target;

    return newer < target->max_versions && update->snapshot->time_ms - superseded_ms < target->retention_ms;
}

static void keep(GHashTable *kept, const XtIcebergSnapshot *snapshot)
{
    if (snapshot)
        g_hash_table_add(kept, (gpointer)&snapshot->id);
}

/* Returns: (transfer full): the ids of the earlier snapshots that stay. */
static GHashTable *choose_snapshots(const Update *update, JsonObject *refs)
{
    GHashTable *kept = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GList) names = json_object_get_members(refs);
    gint64 superseded_ms = update->snapshot->time_ms;
    const XtIcebergMetadata *old = update->old;

    for (guint i = old && !update->plan->drops_history ? old->snapshot_count : 0; i-- > 0;) {
        if (!is_retained(update, old->snapshot_count - i, superseded_ms))
            break;
        keep(kept, &old->snapshots[i]);
        superseded_ms = old->snapshots[i].time_ms;
    }
    for (const GList *name = names; old && name; name = name->next)
        if (strcmp(name->data, "main") != 0)
            keep(kept, xt_iceberg_metadata_snapshot(
                           old, xt_json_get_int64(xt_json_get_object(refs, name->data), "snapshot-id", -1)));
    return kept;
}

/* Sets @name to the elements of the old list whose snapshot is @kept. With @unbroken, only those after the last gap. */
static JsonArray *filter_by_snapshot(const Update *update, const char *name, GHashTable *kept, gboolean unbroken)
{
    JsonArray *old = old_array(update, name), *array = xt_json_set_array(update->json, name);

    for (guint i = 0; i < xt_json_length(old); i++) {
        gint64 id = xt_json_get_int64(xt_iceberg_object_at(old, i), "snapshot-id", -1);

        if (g_hash_table_contains(kept, &id))
            json_array_add_element(array, json_array_dup_element(old, i));
        else if (unbroken && xt_json_length(array) > 0)
            array = xt_json_set_array(update->json, name);
    }
    return array;
}

static void set_snapshots(const Update *update)
{
    g_autoptr(GHashTable) kept = NULL;
    JsonObject *refs, *branch, *entry;

    json_object_set_int_member(update->json, "current-snapshot-id", update->snapshot->id);
    if (update->plan->drops_history)
        xt_json_remove(update->json, "refs");
    refs = xt_json_open_object(update->json, "refs");
    kept = choose_snapshots(update, refs);
    branch = xt_json_open_object(refs, "main");
    json_object_set_int_member(branch, "snapshot-id", update->snapshot->id);
    xt_json_set_text(branch, "type", "branch");
    add_snapshot(update, filter_by_snapshot(update, "snapshots", kept, FALSE));
    filter_by_snapshot(update, "statistics", kept, FALSE);
    filter_by_snapshot(update, "partition-statistics", kept, FALSE);
    entry = xt_json_add_object(filter_by_snapshot(update, "snapshot-log", kept, TRUE));
    json_object_set_int_member(entry, "timestamp-ms", update->snapshot->time_ms);
    json_object_set_int_member(entry, "snapshot-id", update->snapshot->id);
}

static void set_metadata_log(const Update *update)
{
    JsonArray *old = old_array(update, "metadata-log"), *log = xt_json_set_array(update->json, "metadata-log");
    guint count = xt_json_length(old);
    JsonObject *entry;

    if (!update->old || update->plan->drops_history || !is_retained(update, 1, update->snapshot->time_ms))
        return;
    for (guint i = 0; i < count; i++) {
        gint64 next_ms = xt_json_get_int64(xt_iceberg_object_at(old, i + 1), "timestamp-ms", update->old->updated_ms);

        if (is_retained(update, count - i + 1, CLAMP(next_ms, 0, update->snapshot->time_ms)))
            json_array_add_element(log, json_array_dup_element(old, i));
    }
    entry = xt_json_add_object(log);
    json_object_set_int_member(entry, "timestamp-ms", update->old->updated_ms);
    xt_json_set_text(entry, "metadata-file", update->old->location);
}

JsonObject *xt_iceberg_update_metadata(const XtCommit *commit, GError **error)
{
    const XtIcebergCommit *self = commit->data;
    const XtIcebergMetadata *old = ((const XtIcebergTarget *)commit->target->data)->metadata;
    g_autoptr(JsonObject) json = xt_json_copy_object(old ? old->json : NULL);
    const Update update = { commit, self, &self->plan, &self->stage.snapshot, old, json };

    json_object_set_int_member(json, "format-version", self->plan.format);
    xt_json_remove(json, "schema"); /* these two are format 1's */
    xt_json_remove(json, "partition-spec");
    xt_json_set_text(json, "table-uuid", self->uuid);
    if (!old || self->plan.starts_over)
        xt_json_set_text(json, "location", commit->target->root);
    json_object_set_int_member(json, "last-sequence-number", update.snapshot->sequence);
    json_object_set_int_member(json, "last-updated-ms", update.snapshot->time_ms);
    if (!set_schemas(&update, error) || !set_specs(&update, error))
        return NULL;
    set_sort_orders(&update);
    if (!set_properties(&update, error))
        return NULL;
    set_snapshots(&update);
    set_metadata_log(&update);
    return g_steal_pointer(&json);
}
