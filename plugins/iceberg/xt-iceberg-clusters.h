/* xt-iceberg-clusters.h: puts the entries of a large commit in order of partition, whatever order they come in, so that
 * a query or a removal of one partition opens one manifest. */
#pragma once
#include "xt-iceberg-plan.h"
#include "xt-iceberg-writer.h"

typedef struct XtIcebergClusters XtIcebergClusters;

/* @table is the source's, and must outlive it. */
XtIcebergClusters *xt_iceberg_clusters_new(const XtTable *table);
/* Learns how the table's files are spread over partitions. Thread-safe. */
void xt_iceberg_clusters_observe(XtIcebergClusters *clusters, const XtFileList *files);
/* Ends the observing of one of the source's specs. Its entries will go to @writer, which has the spec @written. */
void xt_iceberg_clusters_route(XtIcebergClusters *clusters, const XtSpec *spec, const XtIcebergSpec *written,
                               XtIcebergWriter *writer);
/* Whether to add @file here. It is not worth it if all the @additions fit one manifest, or lie in one partition. */
gboolean xt_iceberg_clusters_want(const XtIcebergClusters *clusters, const XtFile *file, guint64 additions);
/* Thread-safe. */
XT_CHECKED gboolean xt_iceberg_clusters_add(XtIcebergClusters *clusters, const XtIcebergStage *stage,
                                            const XtFile *file, const XtIcebergEntry *entry, GError **error);
/* Writes the manifests. */
XT_CHECKED gboolean xt_iceberg_clusters_finish(XtIcebergClusters *clusters, const XtIcebergStage *stage,
                                               GError **error);
void xt_iceberg_clusters_free(XtIcebergClusters *clusters);
