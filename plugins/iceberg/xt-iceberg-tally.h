/* xt-iceberg-tally.h: what a manifest list says of some entries: their counts, and the range of their partitions. */
#pragma once
#include "xt-iceberg-entry.h"

typedef struct XtIcebergTally XtIcebergTally;

/* @spec must outlive it. */
XtIcebergTally *xt_iceberg_tally_new(const XtIcebergSpec *spec);
void xt_iceberg_tally_add(XtIcebergTally *tally, const XtIcebergEntry *entry);
void xt_iceberg_tally_merge(XtIcebergTally *tally, const XtIcebergTally *other);
/* Fills in @manifest, whose sequence number is set. */
void xt_iceberg_tally_describe(const XtIcebergTally *tally, XtIcebergManifest *manifest);
void xt_iceberg_tally_free(XtIcebergTally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtIcebergTally, xt_iceberg_tally_free)
