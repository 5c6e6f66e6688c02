/* xt-iceberg-source.h: reading Iceberg tables. */
#pragma once
#include "xt-iceberg-deletes.h"
#include "xt-iceberg-metrics.h"

extern const XtSourceOps xt_iceberg_source_ops;

/* Returns: (transfer none): that of an open source. */
const XtIcebergMetadata *xt_iceberg_source_metadata(const XtSource *source);
/* Returns: (transfer full): the token of one of its snapshots, under the schema that it was written with. That of the
 * current one is the source's own. */
char *xt_iceberg_source_token(const XtSource *source, const XtIcebergSnapshot *snapshot);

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
