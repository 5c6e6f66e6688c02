/* An entry names one metadata file. A target decides its versions in its own folder, and the entry follows them. */
#include "xt-iceberg-cataloging.h"

#include "xt-describe.h"
#include "xt-iceberg-source.h"
#include "xt-iceberg-target.h"
#include "xt-properties.h"

#define LOCATION_KEY "metadata_location"
#define PREVIOUS_KEY "previous_metadata_location"

static gboolean locate(const XtCatalogEntry *entry, XtCatalogPlace *place)
{
    const char *file = g_hash_table_lookup(entry->parameters, LOCATION_KEY);

    if (!xt_catalog_entry_is_format(entry, "iceberg") || !(file || entry->location))
        return FALSE;
    place->start = g_strdup(file);
    place->root = entry->location && *entry->location
                      ? g_strdup(entry->location)
                      : xt_view_dup(xt_location_folder(xt_location_folder(xt_view_of(file ? file : ""))));
    return TRUE;
}

/* ---- Commits that were made through the catalog ---- */

static gboolean is_same_file(const char *spelled, XtView location)
{
    g_autofree char *normal = xt_location_new(NULL, spelled, NULL);
    XtView rest;

    return normal && xt_location_below(xt_view_of(normal), xt_location_folder(location), &rest) &&
           xt_view_equal(rest, xt_location_name(location));
}

/* Whether the folder itself has had @file as a version, so that nothing in it is news to @ours. */
static gboolean is_own_version(const XtIcebergMetadata *ours, const char *file)
{
    JsonArray *log = xt_json_get_array(ours->json, "metadata-log");
    XtView name = xt_location_name(xt_view_of(file));

    for (guint i = 0; i < xt_json_length(log); i++)
        if (is_same_file(xt_json_get_string(xt_iceberg_object_at(log, i), "metadata-file", ""), xt_view_of(file)))
            return TRUE;
    return is_same_file(ours->location, xt_view_of(file)) ||
           (xt_view_has_prefix(name, "v") && xt_iceberg_head_version_of(name.text) >= 0);
}

/* For a source that is published itself: whether @snapshot is one of its own, or so old that it may have expired. */
static gboolean was_in_source(const XtIcebergMetadata *source, const XtIcebergSnapshot *snapshot)
{
    return !snapshot || xt_iceberg_metadata_snapshot(source, snapshot->id) ||
           (source->snapshot_count > 0 && snapshot->time_ms < source->snapshots[0].time_ms);
}

static gboolean check_commits(const XtIcebergMetadata *ours, XtIcebergMetadata *theirs, GError **error)
{
    g_autofree char *change = xt_iceberg_target_foreign_change(theirs);
    const XtIcebergSnapshot *current = theirs->current;

    if (!xt_iceberg_metadata_is_synced(ours) && was_in_source(ours, current))
        return TRUE;
    /* In the folder, a sync goes on from a rewrite of manifests. Here it would undo it. */
    if (!change && current && !xt_json_get(current->summary, XT_WATERMARK_KEY) &&
        xt_iceberg_metadata_property(theirs, XT_ICEBERG_MARK_KEY))
        change = g_strdup(xt_iceberg_snapshot_operation(current));
    return !change || xt_fail(error, XT_ERROR_REFUSED, "someone else has committed through the catalog: %s, in %s",
                              change, theirs->location);
}

static gboolean check_refs(const XtIcebergMetadata *ours, const XtIcebergMetadata *theirs, GError **error)
{
    JsonObject *refs = xt_json_get_object(theirs->json, "refs");
    g_autoptr(GList) names = refs ? json_object_get_members(refs) : NULL;

    for (const GList *name = names; name; name = name->next)
        if (strcmp(name->data, "main") != 0 && !xt_json_get(xt_json_get_object(ours->json, "refs"), name->data))
            return xt_fail(error, XT_ERROR_REFUSED,
                           "the tag or branch \"%s\" exists only in the catalog, so upkeep would delete its files; "
                           "drop it, and make it on the table's folder",
                           (const char *)name->data);
    return TRUE;
}

/* A catalog that has our keys among the table's properties takes our commits one by one, and keeps others' changes. */
static void warn_of_properties(XtJob *job, const XtIcebergMetadata *ours, const XtIcebergMetadata *theirs)
{
    g_autoptr(GList) keys = theirs->properties ? json_object_get_members(theirs->properties) : NULL;
    g_autoptr(GString) lost = g_string_new(NULL);

    for (const GList *key = keys; key; key = key->next) {
        if (g_str_has_prefix(key->data, XT_CATALOG_KEY_PREFIX))
            return;
        if (!xt_json_get(ours->properties, key->data))
            g_string_append_printf(lost, "%s%s", lost->len ? ", " : "", (const char *)key->data);
    }
    if (lost->len > 0)
        xt_job_warn(job, "Iceberg properties that were set through the catalog do not last; set them on %s: %s",
                    xt_json_get_string(ours->json, "location", "the table's folder"), lost->str);
}

static gboolean check_current(XtJob *job, const XtIcebergMetadata *ours, const char *spelled, GError **error)
{
    g_autofree char *file = xt_location_new(NULL, spelled, NULL);
    g_autoptr(GBytes) content = NULL;
    g_autoptr(XtIcebergMetadata) theirs = NULL;

    if (!file || is_own_version(ours, file))
        return TRUE;
    if (!xt_io_read_optional(job, file, &content, error))
        return FALSE;
    /* The entry is broken, and nothing is lost by mending it. */
    if (!content)
        return TRUE;
    if (!(theirs = xt_iceberg_metadata_parse(file, xt_view_of_bytes(content), error)) ||
        !check_commits(ours, theirs, error) || !check_refs(ours, theirs, error))
        return FALSE;
    warn_of_properties(job, ours, theirs);
    return TRUE;
}

/* ---- The entry ---- */

static void add_columns(XtCatalogEntry *entry, const XtField *root)
{
    for (guint i = 0; i < root->child_count; i++) {
        const XtField *field = root->children[i];
        XtCatalogColumn *column = xt_catalog_add_field(entry->columns, field);

        if (!column)
            continue;
        column->parameters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_hash_table_insert(column->parameters, g_strdup("iceberg.field.id"), g_strdup_printf("%d", field->id));
        xt_properties_set(column->parameters, "iceberg.field.optional", field->required ? "false" : "true");
        xt_properties_set(column->parameters, "iceberg.field.current", "true");
    }
}

static void set_statistics(GHashTable *parameters, const XtIcebergSnapshot *current)
{
    JsonObject *summary = current ? current->summary : NULL;

    g_hash_table_insert(parameters, g_strdup("current-snapshot-id"),
                        current ? g_strdup_printf("%" G_GINT64_FORMAT, current->id) : NULL);
    xt_properties_set(parameters, "numFiles", xt_json_get_string(summary, "total-data-files", NULL));
    xt_properties_set(parameters, "numRows", xt_json_get_string(summary, "total-records", NULL));
    xt_properties_set(parameters, "totalSize", xt_json_get_string(summary, "total-files-size", NULL));
}

/* Iceberg names its own classes only where Hive is to read the table, since a metastore may lack them. */
static void set_classes(XtCatalogEntry *entry, const XtCatalogEntry *current)
{
    gboolean keeps = current && g_hash_table_lookup(current->parameters, "storage_handler");

    entry->input_format = g_strdup(keeps ? current->input_format : "org.apache.hadoop.mapred.FileInputFormat");
    entry->output_format = g_strdup(keeps ? current->output_format : "org.apache.hadoop.mapred.FileOutputFormat");
    entry->serde = g_strdup(keeps ? current->serde : "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe");
}

static gboolean describe(XtSnapshot *snapshot, const XtTableName *name, const XtCatalogEntry *current,
                         XtCatalogEntry *entry, GError **error)
{
    const XtIcebergMetadata *metadata = ((const XtIcebergVersion *)snapshot->data)->view.metadata;
    const char *previous = current ? g_hash_table_lookup(current->parameters, LOCATION_KEY) : NULL;
    gboolean stays = previous && is_same_file(previous, xt_view_of(metadata->location));

    if (previous && !check_current(snapshot->source->job, metadata, previous, error))
        return FALSE;
    entry->location = xt_catalog_location(snapshot->source->root);
    xt_properties_set(entry->parameters, XT_CATALOG_TYPE_KEY, "ICEBERG");
    xt_properties_set(entry->parameters, LOCATION_KEY, stays ? previous : metadata->location);
    if (previous && !stays)
        xt_properties_set(entry->parameters, PREVIOUS_KEY, previous);
    xt_properties_set(entry->parameters, "uuid", xt_json_get_string(metadata->json, "table-uuid", NULL));
    /* Hive's name for gc.enabled. With it, DROP TABLE would delete the source's files. */
    xt_properties_set(entry->parameters, "external.table.purge", "false");
    set_statistics(entry->parameters, metadata->current);
    add_columns(entry, snapshot->table->schema->root);
    set_classes(entry, current);
    return TRUE;
}

const XtCatalogingOps xt_iceberg_cataloging_ops = {
    .struct_size = sizeof(XtCatalogingOps),
    .locate = locate,
    .describe = describe,
    .pins_version = TRUE,
};
