/* xt-iceberg-source.h: reading Iceberg tables. */
#pragma once
#include "xt-iceberg-deletes.h"
#include "xt-iceberg-metrics.h"

extern const XtSourceOps xt_iceberg_source_ops;

/* XtSnapshot.data. */
typedef struct {
    XtIcebergView view;
    const XtIcebergSnapshot *snapshot; /* NULL if nothing was ever written */
    XtIcebergColumns *columns;
    /* Read when first needed: */
    GPtrArray *list;
    XtIcebergDeletes *deletes;
} XtIcebergVersion;

/* Both return (transfer none), or NULL with @error set. */
const GPtrArray *xt_iceberg_version_list(XtIcebergVersion *version, GError **error);
XtIcebergDeletes *xt_iceberg_version_deletes(XtIcebergVersion *version, GError **error);

/* XtFile.native. */
typedef struct {
    guint64 manifest; /* xt_iceberg_native_manifest() */
    guint64 position;
} XtIcebergNative;

static inline guint64 xt_iceberg_native_manifest(const XtIcebergManifest *manifest)
{
    return xt_hash64(xt_view_of(manifest->location), 0);
}
