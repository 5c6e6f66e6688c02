/* xt-iceberg-deletes.h: the delete files of a snapshot, and the masks that they give its data files. Thread-safe. */
#pragma once
#include "xt-iceberg-equality.h"

typedef struct XtIcebergDeletes XtIcebergDeletes;

/* Reads the delete manifests of @list, but no delete file yet. With @changed_by it takes the entries that this
 * snapshot added or removed, and otherwise the live ones. @view must outlive it. Returns: (transfer full) */
XtIcebergDeletes *xt_iceberg_deletes_read(const XtIcebergView *view, const GPtrArray *list,
                                          const XtIcebergSnapshot *changed_by, GError **error);
void xt_iceberg_deletes_free(XtIcebergDeletes *deletes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtIcebergDeletes, xt_iceberg_deletes_free)

/* Returns: FALSE if none of them applies to any file of the data @manifest. */
gboolean xt_iceberg_deletes_may_touch(const XtIcebergDeletes *deletes, const XtIcebergManifest *manifest);

/* The deletes that apply to one data file. */
typedef struct XtIcebergMatch XtIcebergMatch;

/* Returns: (transfer full): NULL if none applies. */
XtIcebergMatch *xt_iceberg_deletes_match(XtIcebergDeletes *deletes, const XtIcebergReader *reader,
                                         const XtIcebergEntry *entry);
/* Reads the delete files, and gives @file its mask. */
XT_CHECKED gboolean xt_iceberg_match_apply(const XtIcebergMatch *match, XtFile *file, GError **error);
void xt_iceberg_match_free(XtIcebergMatch *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtIcebergMatch, xt_iceberg_match_free)
