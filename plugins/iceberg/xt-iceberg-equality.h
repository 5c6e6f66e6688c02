/* xt-iceberg-equality.h: equality deletes, held in sets that are loaded when a data file needs them and dropped when
 * too many keys are in memory. */
#pragma once
#include "xt-iceberg-reader.h"

/* One version of a table, as all its readers need it. It owns nothing. */
typedef struct {
    XtJob *job;
    XtAvroCache *cache;
    const XtIcebergMetadata *metadata;
    const XtTable *table;
    GPtrArray *specs; /* of XtIcebergSpec, in the order of the table's */
} XtIcebergView;

typedef struct XtIcebergEquality XtIcebergEquality;
/* Delete files of one partition that compare the same columns. */
typedef struct XtIcebergKeys XtIcebergKeys;

XtIcebergEquality *xt_iceberg_equality_new(const XtIcebergView *view);
void xt_iceberg_equality_free(XtIcebergEquality *equality);

/* One thread at a time. @entry and @file must outlive @equality. Returns: (transfer none): the set that it joined. */
XtIcebergKeys *xt_iceberg_equality_add(XtIcebergEquality *equality, XtView partition, const XtIcebergEntry *entry,
                                       const XtFile *file, GError **error);

/* These two are thread-safe once all is added. */
/* Returns: FALSE if the bounds show that the @deletes, which are in @keys, hit no row of @data. */
gboolean xt_iceberg_keys_may_hit(const XtIcebergKeys *keys, const XtIcebergEntry *deletes, const XtIcebergEntry *data);
/* Masks the rows of @file that a delete with a higher number than @sequence names. */
XT_CHECKED gboolean xt_iceberg_keys_mask(XtIcebergKeys *keys, gint64 sequence, XtFile *file, GError **error);
