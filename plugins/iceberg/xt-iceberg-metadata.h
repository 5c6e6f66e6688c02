/* xt-iceberg-metadata.h: one table metadata file. Read-only use is thread-safe. */
#pragma once
#include "xt-json-tree.h"
#include "xt-plugin.h"

#define XT_ICEBERG_NO_SNAPSHOT (-1)
#define XT_ICEBERG_MAPPING_KEY "schema.name-mapping.default"
/* Followed by a column's path. With the value "counts", Spark does not take its bounds for the answer to min(). */
#define XT_ICEBERG_METRICS_KEY "write.metadata.metrics.column."

/* Borrows from its metadata. */
typedef struct {
    gint64 id;
    gint64 parent_id; /* or XT_ICEBERG_NO_SNAPSHOT */
    gint64 sequence;
    gint64 time_ms;
    gint64 schema_id; /* -1 if not recorded */
    JsonObject *json;
    JsonObject *summary; /* may be NULL */
} XtIcebergSnapshot;

typedef struct {
    char *location; /* of the file */
    JsonObject *json;
    gint32 format;
    gint64 updated_ms;
    JsonObject *properties; /* may be NULL */
    JsonArray *schemas;     /* these two are also there for format 1, which may have a single one instead */
    JsonArray *specs;
    gint32 schema_id, spec_id;
    XtIcebergSnapshot *snapshots;
    guint snapshot_count;
    const XtIcebergSnapshot *current; /* NULL in a table that was never written to */
    GHashTable *by_id;
} XtIcebergMetadata;

/* Both take gzip too, and name the file in errors. Returns: (transfer full) */
XtIcebergMetadata *xt_iceberg_metadata_read(XtJob *job, const char *location, GError **error);
XtIcebergMetadata *xt_iceberg_metadata_parse(const char *location, XtView content, GError **error);
void xt_iceberg_metadata_free(XtIcebergMetadata *metadata);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtIcebergMetadata, xt_iceberg_metadata_free)

/* Look-ups give NULL if there is no such thing. */
const XtIcebergSnapshot *xt_iceberg_metadata_snapshot(const XtIcebergMetadata *metadata, gint64 id);
JsonObject *xt_iceberg_metadata_schema(const XtIcebergMetadata *metadata, gint64 id);
/* @metadata may be NULL. */
const char *xt_iceberg_metadata_property(const XtIcebergMetadata *metadata, const char *key);
gboolean xt_iceberg_metadata_has_spec(const XtIcebergMetadata *metadata, gint64 id);
/* Whether we or XTable wrote this table. */
gboolean xt_iceberg_metadata_is_synced(const XtIcebergMetadata *metadata);
/* Whether the bounds of the column at @path are marked as inexact. */
gboolean xt_iceberg_metadata_is_loose(const XtIcebergMetadata *metadata, const char *path);

/* Returns: a number of the snapshot's summary, or -1. */
gint64 xt_iceberg_snapshot_count(const XtIcebergSnapshot *snapshot, const char *key);
/* Returns: "append", "replace", "overwrite" or "delete"; "" if not recorded. */
const char *xt_iceberg_snapshot_operation(const XtIcebergSnapshot *snapshot);

/* Returns: the element of @array at @index, or NULL if that is no object. */
static inline JsonObject *xt_iceberg_object_at(JsonArray *array, guint index)
{
    return xt_json_node_object(xt_json_element(array, index));
}
