/* xt-iceberg-list.h: the manifests of one snapshot. A list is a GPtrArray of XtIcebergManifest. */
#pragma once
#include "xt-avro-schema.h"
#include "xt-iceberg-spec.h"

typedef enum {
    XT_ICEBERG_EXISTING,
    XT_ICEBERG_ADDED,
    XT_ICEBERG_DELETED,
    XT_ICEBERG_STATUS_COUNT,
} XtIcebergStatus;

/* The values of one partition field in a manifest. */
typedef struct {
    gboolean has_null, has_nan;
    XtView lower, upper; /* `.data` is NULL if there is no other value */
} XtIcebergSummary;

/* What a list says of a manifest. Counted by reference, and not changed once it is shared. */
typedef struct {
    const char *path;     /* as the list spells it */
    const char *location; /* in normal form */
    gint64 length;        /* -1 if unknown, as are the spec and the counts in early tables */
    gint64 spec_id;
    gboolean holds_deletes;
    gint64 sequence, min_sequence;
    gint64 snapshot_id; /* that added it */
    gint64 files[XT_ICEBERG_STATUS_COUNT];
    gint64 rows[XT_ICEBERG_STATUS_COUNT];
    XtIcebergSummary *summaries;
    guint summary_count;
    gint64 first_row_id; /* -1 if it has none */
    XtArena arena;
} XtIcebergManifest;

/* Returns: (transfer full): a manifest at @location with no entries. */
XtIcebergManifest *xt_iceberg_manifest_new(const char *location);
XtIcebergManifest *xt_iceberg_manifest_ref(const XtIcebergManifest *manifest);
void xt_iceberg_manifest_unref(XtIcebergManifest *manifest);

/* Returns: the number of entries that are not deleted, or -1 if unknown. */
gint64 xt_iceberg_manifest_live_files(const XtIcebergManifest *manifest);
/* Returns: FALSE only if no entry can have the @partition. @spec is the manifest's. */
gboolean xt_iceberg_manifest_may_hold(const XtIcebergManifest *manifest, const XtIcebergSpec *spec,
                                      const XtNullable *partition);

GPtrArray *xt_iceberg_list_new(void);
/* @snapshot may be NULL, which has no manifests. Returns: (transfer full) */
GPtrArray *xt_iceberg_list_read(XtJob *job, XtAvroCache *cache, const XtIcebergSnapshot *snapshot, GError **error);
/* Fails with XT_ERROR_CORRUPT if @list has fewer files than the snapshot's summary counts. Nothing else shows that a
 * list was cut at the end of a block. */
XT_CHECKED gboolean xt_iceberg_list_check(const GPtrArray *list, const XtIcebergSnapshot *snapshot, GError **error);

typedef struct {
    gint64 files, rows; /* of live entries; files is -1 if unknown */
} XtIcebergTotals;

XtIcebergTotals xt_iceberg_list_totals(const GPtrArray *list, gboolean of_deletes);

/* Returns: (transfer full): the file. @next_row_id: (inout): format 3 gives row ids to the manifests that have none. */
GBytes *xt_iceberg_list_encode(const GPtrArray *list, gint32 format, const XtIcebergSnapshot *snapshot,
                               gint64 *next_row_id);
