/* xt-iceberg-metrics.h: a manifest entry's counts and bounds, to and from the model's statistics. */
#pragma once
#include "xt-iceberg-entry.h"

/* Returns: the value for the field @id, which is -1 or has no `.data` if there is none. */
gint64 xt_iceberg_metrics_count(const XtIcebergEntry *entry, XtIcebergMetric metric, gint32 id);
XtView xt_iceberg_metrics_bound(const XtIcebergEntry *entry, XtIcebergMetric metric, gint32 id);
/* Returns: the one data file that a position delete file or vector is about; no `.data` if there may be several. */
XtView xt_iceberg_metrics_referenced(const XtIcebergEntry *entry);

/* The columns of a schema by their ids. Immutable. */
typedef struct XtIcebergColumns XtIcebergColumns;

XtIcebergColumns *xt_iceberg_columns_new(const XtSchema *schema, const XtIcebergMetadata *metadata);
void xt_iceberg_columns_free(XtIcebergColumns *columns);

/* Gives @file, which is in @batch, the statistics of @entry. */
void xt_iceberg_metrics_read(const XtIcebergColumns *columns, const XtIcebergEntry *entry, XtBatch *batch,
                             XtFile *file);

/* One thread's room for encoding. Start from `g_auto(XtIcebergMetrics) metrics = { 0 };`. */
typedef struct {
    XtBuffer maps[XT_ICEBERG_METRIC_COUNT];
    gsize counts[XT_ICEBERG_METRIC_COUNT];
    XtBuffer bound;
} XtIcebergMetrics;

void xt_iceberg_metrics_begin(XtIcebergMetrics *metrics);
void xt_iceberg_metrics_put_bound(XtIcebergMetrics *metrics, XtIcebergMetric metric, gint32 id, XtView bound);
/* @column is the target's. Returns: FALSE if a reader would wrongly take a bound for the lowest or highest value. */
gboolean xt_iceberg_metrics_put_stat(XtIcebergMetrics *metrics, const XtField *column, const XtStat *stat, gint64 rows);
/* Points @entry at the maps, which are valid until the next begin. */
void xt_iceberg_metrics_end(XtIcebergMetrics *metrics, XtIcebergEntry *entry);
void xt_iceberg_metrics_clear(XtIcebergMetrics *metrics);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtIcebergMetrics, xt_iceberg_metrics_clear)
