/* xt-iceberg-scan.h: turns the entries of data manifests into batches of files. */
#pragma once
#include "xt-iceberg-source.h"

XT_CHECKED gboolean xt_iceberg_scan_live(XtIcebergVersion *version, XtScan *scan, GError **error);
XT_CHECKED gboolean xt_iceberg_scan_changes(XtIcebergVersion *version, XtScan *scan, GError **error);

/* One task's batch. */
typedef struct XtIcebergEmitter XtIcebergEmitter;

/* @deletes: those that give the file its mask, or NULL. @flags: XtFileFlags. */
XT_CHECKED gboolean xt_iceberg_emit(XtIcebergEmitter *emitter, const XtIcebergEntry *entry, XtIcebergDeletes *deletes,
                                    guint32 flags, GError **error);
/* Emits a removal and an addition, unless the file has the same mask @before and @after. */
XT_CHECKED gboolean xt_iceberg_emit_new_mask(XtIcebergEmitter *emitter, const XtIcebergEntry *entry,
                                             XtIcebergDeletes *before, XtIcebergDeletes *after, GError **error);

typedef gboolean (*XtIcebergVisitFunc)(XtIcebergEmitter *emitter, const XtIcebergReader *reader,
                                       const XtIcebergEntry *entry, gpointer data, GError **error);

/* Calls @visit for each entry of @manifests, on all threads. */
XT_CHECKED gboolean xt_iceberg_scan_manifests(const XtIcebergVersion *version, XtScan *scan, const GPtrArray *manifests,
                                              XtIcebergVisitFunc visit, gpointer data, GError **error);
