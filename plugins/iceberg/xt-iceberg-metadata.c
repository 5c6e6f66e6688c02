#include "xt-iceberg-metadata.h"

#include "xt-compress.h"
#include "xt-number.h"

#define NEWEST_FORMAT 3
/* Far above real times and sequence numbers, and low enough to add to. */
#define MAX_COUNTER (G_MAXINT64 / 2)

static void set_list_of_one(JsonObject *json, const char *name, JsonObject *element)
{
    JsonArray *list = json_array_new();

    json_array_add_object_element(list, element);
    json_object_set_array_member(json, name, list);
}

/* Format 1 may hold one schema and one spec where later formats have lists. */
static gboolean add_lists(JsonObject *json, GError **error)
{
    if (!xt_json_get(json, "schemas")) {
        JsonObject *schema = xt_json_require_object(json, "schema", error);

        if (!schema)
            return FALSE;
        json_object_set_int_member(schema, "schema-id", xt_json_get_int64(schema, "schema-id", 0));
        json_object_set_int_member(json, "current-schema-id", xt_json_get_int64(schema, "schema-id", 0));
        set_list_of_one(json, "schemas", json_object_ref(schema));
    }
    if (!xt_json_get(json, "partition-specs")) {
        JsonArray *fields = xt_json_require_array(json, "partition-spec", error);
        JsonObject *spec;

        if (!fields)
            return FALSE;
        spec = json_object_new();
        json_object_set_int_member(spec, "spec-id", 0);
        json_object_set_array_member(spec, "fields", json_array_ref(fields));
        json_object_set_int_member(json, "default-spec-id", 0);
        set_list_of_one(json, "partition-specs", spec);
    }
    return TRUE;
}

static gboolean read_counter(JsonObject *json, const char *name, gint64 *out, GError **error)
{
    *out = 0;
    if (xt_json_get(json, name) && !xt_json_require_int64(json, name, out, error))
        return FALSE;
    return (*out >= 0 && *out <= MAX_COUNTER) || xt_fail(error, XT_ERROR_CORRUPT, "\"%s\" is out of range", name);
}

static gboolean parse_snapshot(JsonObject *json, XtIcebergSnapshot *snapshot, GError **error)
{
    snapshot->json = json;
    snapshot->parent_id = xt_json_get_int64(json, "parent-snapshot-id", XT_ICEBERG_NO_SNAPSHOT);
    snapshot->schema_id = xt_json_get_int64(json, "schema-id", -1);
    snapshot->summary = xt_json_get_object(json, "summary");
    return xt_json_require_int64(json, "snapshot-id", &snapshot->id, error) &&
           read_counter(json, "timestamp-ms", &snapshot->time_ms, error) &&
           read_counter(json, "sequence-number", &snapshot->sequence, error);
}

static gboolean parse_snapshots(XtIcebergMetadata *metadata, GError **error)
{
    JsonObject *json = metadata->json;
    JsonArray *snapshots = xt_json_get_array(json, "snapshots");
    JsonObject *main_branch = xt_json_get_object(xt_json_get_object(json, "refs"), "main");
    gint64 current = xt_json_get_int64(main_branch, "snapshot-id", XT_ICEBERG_NO_SNAPSHOT);

    metadata->snapshot_count = xt_json_length(snapshots);
    metadata->snapshots = g_new0(XtIcebergSnapshot, metadata->snapshot_count);
    for (guint i = 0; i < metadata->snapshot_count; i++) {
        JsonObject *snapshot = xt_json_object_at(snapshots, i, error);

        if (!snapshot || !parse_snapshot(snapshot, &metadata->snapshots[i], error))
            return FALSE;
        g_hash_table_insert(metadata->by_id, &metadata->snapshots[i].id, &metadata->snapshots[i]);
    }
    if (xt_json_get(json, "current-snapshot-id") &&
        !xt_json_require_int64(json, "current-snapshot-id", &current, error))
        return FALSE;
    metadata->current = xt_iceberg_metadata_snapshot(metadata, current);
    if (!metadata->current && current != XT_ICEBERG_NO_SNAPSHOT)
        return xt_fail(error, XT_ERROR_CORRUPT, "the current snapshot, %" G_GINT64_FORMAT ", is not listed", current);
    return TRUE;
}

static gboolean parse_members(XtIcebergMetadata *metadata, GError **error)
{
    JsonObject *json = metadata->json;
    gint64 sequence;

    if (!xt_json_require_int32(json, "format-version", &metadata->format, error))
        return FALSE;
    if (metadata->format < 1 || metadata->format > NEWEST_FORMAT)
        return xt_fail(error, XT_ERROR_REFUSED, "Iceberg format version %d is not supported, only 1 to %d",
                       metadata->format, NEWEST_FORMAT);
    if (metadata->format == 1 && !add_lists(json, error))
        return FALSE;
    metadata->properties = xt_json_get_object(json, "properties");
    if (!(metadata->schemas = xt_json_require_array(json, "schemas", error)) ||
        !(metadata->specs = xt_json_require_array(json, "partition-specs", error)) ||
        !xt_json_require_int32(json, "current-schema-id", &metadata->schema_id, error) ||
        !xt_json_require_int32(json, "default-spec-id", &metadata->spec_id, error) ||
        !read_counter(json, "last-updated-ms", &metadata->updated_ms, error) ||
        !read_counter(json, "last-sequence-number", &sequence, error) ||
        !read_counter(json, "next-row-id", &sequence, error))
        return FALSE;
    if (!xt_iceberg_metadata_schema(metadata, metadata->schema_id))
        return xt_fail(error, XT_ERROR_CORRUPT, "the current schema, %d, is not listed", metadata->schema_id);
    return parse_snapshots(metadata, error);
}

static gboolean parse_content(XtIcebergMetadata *metadata, XtView content, GError **error)
{
    g_auto(XtBuffer) plain = { 0 };

    if (xt_view_has_prefix(content, "\x1f\x8b")) {
        if (!xt_decompress(XT_CODEC_GZIP, content, XT_MAX_DOCUMENT_BYTES, &plain, error))
            return FALSE;
        content = xt_buffer_view(&plain);
    }
    metadata->json = xt_json_parse_object(content, error);
    return metadata->json && parse_members(metadata, error);
}

XtIcebergMetadata *xt_iceberg_metadata_parse(const char *location, XtView content, GError **error)
{
    g_autoptr(XtIcebergMetadata) metadata = g_new0(XtIcebergMetadata, 1);

    metadata->location = g_strdup(location);
    metadata->by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    if (parse_content(metadata, content, error))
        return g_steal_pointer(&metadata);
    g_prefix_error(error, "%s: ", location);
    return NULL;
}

XtIcebergMetadata *xt_iceberg_metadata_read(XtJob *job, const char *location, GError **error)
{
    g_autoptr(GBytes) content = xt_io_read(job, location, error);

    return content ? xt_iceberg_metadata_parse(location, xt_view_of_bytes(content), error) : NULL;
}

void xt_iceberg_metadata_free(XtIcebergMetadata *metadata)
{
    if (!metadata)
        return;
    g_clear_pointer(&metadata->json, json_object_unref);
    g_hash_table_unref(metadata->by_id);
    g_free(metadata->snapshots);
    g_free(metadata->location);
    g_free(metadata);
}

const XtIcebergSnapshot *xt_iceberg_metadata_snapshot(const XtIcebergMetadata *metadata, gint64 id)
{
    return id == XT_ICEBERG_NO_SNAPSHOT ? NULL : g_hash_table_lookup(metadata->by_id, &id);
}

JsonObject *xt_iceberg_metadata_schema(const XtIcebergMetadata *metadata, gint64 id)
{
    for (guint i = xt_json_length(metadata->schemas); i-- > 0;) {
        JsonObject *schema = xt_iceberg_object_at(metadata->schemas, i);

        if (schema && xt_json_get_int64(schema, "schema-id", 0) == id)
            return schema;
    }
    return NULL;
}

gboolean xt_iceberg_metadata_has_spec(const XtIcebergMetadata *metadata, gint64 id)
{
    for (guint i = 0; i < xt_json_length(metadata->specs); i++)
        if (xt_json_get_int64(xt_iceberg_object_at(metadata->specs, i), "spec-id", -1) == id)
            return TRUE;
    return FALSE;
}

const char *xt_iceberg_metadata_property(const XtIcebergMetadata *metadata, const char *key)
{
    return metadata ? xt_json_get_string(metadata->properties, key, NULL) : NULL;
}

gboolean xt_iceberg_metadata_is_synced(const XtIcebergMetadata *metadata)
{
    /* XTable removes the property when it rolls a table back. */
    return xt_iceberg_metadata_property(metadata, XT_WATERMARK_KEY) ||
           (metadata->current && xt_json_get(metadata->current->summary, XT_WATERMARK_KEY));
}

gboolean xt_iceberg_metadata_is_loose(const XtIcebergMetadata *metadata, const char *path)
{
    g_autofree char *key = g_strconcat(XT_ICEBERG_METRICS_KEY, path, NULL);

    return g_strcmp0(xt_iceberg_metadata_property(metadata, key), "counts") == 0;
}

gint64 xt_iceberg_snapshot_count(const XtIcebergSnapshot *snapshot, const char *key)
{
    XtView text = xt_view_of(xt_json_get_string(snapshot->summary, key, ""));
    gint64 count;

    return xt_number_parse_between(text, 0, MAX_COUNTER, &count) ? count : -1;
}

const char *xt_iceberg_snapshot_operation(const XtIcebergSnapshot *snapshot)
{
    return xt_json_get_string(snapshot->summary, "operation", "");
}
