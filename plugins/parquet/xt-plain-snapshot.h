/* xt-plain-snapshot.h: a listing made into a table, by its footers and its folder names. */
#pragma once
#include "xt-plain-memo.h"
#include "xt-plain-partitions.h"

typedef struct {
    XtJob *job;       /* borrowed */
    const char *root; /* borrowed */
    XtPlainMemo *memo;
    XtPlainPartitions *partitions;
} XtPlainSnapshot;

/* Reads the footers of the @files that @previous (nullable) lacks. With no files, the table is that of @previous.
 * @table: (out) (transfer full). Returns: (transfer full) */
XtPlainSnapshot *xt_plain_snapshot_new(XtJob *job, const char *root, const XtPlainListing *files,
                                       const XtPlainMemo *previous, const char *partition_spec, XtTable **table,
                                       GError **error);
/* Emits what has changed since the listing @before, which is every file if that is NULL. */
XT_CHECKED gboolean xt_plain_snapshot_emit(const XtPlainSnapshot *snapshot, const XtTable *table,
                                           const XtPlainListing *before, XtScan *scan, GError **error);
void xt_plain_snapshot_free(XtPlainSnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPlainSnapshot, xt_plain_snapshot_free)
