/* xt-hudi-partitioning.h: partition values from a table's folders, where these prove them for every row. */
#pragma once
#include "xt-hudi-config.h"
#include "xt-source.h"

/* Read-only use is thread-safe. */
typedef struct XtHudiPartitioning XtHudiPartitioning;

/* Returns: (transfer full): the names of the table's partition fields, without the types of a custom key generator. */
GStrv xt_hudi_partition_fields(const XtHudiConfig *config);

/* Adds the specs to @table, from --partitionspec or else from @config. @external: the table lists files of another
 * format, which need not hold the partition columns. Returns: (transfer full) */
XtHudiPartitioning *xt_hudi_partitioning_new(const XtSource *source, const XtHudiConfig *config, gboolean external,
                                             XtTable *table, GError **error);
/* Gives @file, which is in @batch and lies in @folder, its spec and values. Where the folder leaves a doubt, this reads
 * its footer. @lenient: a folder that does not fit is no error. */
XT_CHECKED gboolean xt_hudi_partitioning_apply(const XtHudiPartitioning *partitioning, XtView folder, gboolean lenient,
                                               XtBatch *batch, XtFile *file, GError **error);
void xt_hudi_partitioning_free(XtHudiPartitioning *partitioning);
