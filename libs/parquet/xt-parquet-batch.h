/* xt-parquet-batch.h: private. What the file's writer takes from a finished batch. */
#pragma once
#include "xt-parquet-writer.h"

const XtParquetSchema *xt_parquet_batch_schema(const XtParquetBatch *batch);
gint64 xt_parquet_batch_n_rows(const XtParquetBatch *batch);
/* Fills all of @chunk but its offset. With no statistics the null count is XT_PARQUET_UNKNOWN.
 * Returns: the pages. Like the bounds, they borrow from the batch. */
XtView xt_parquet_batch_chunk(const XtParquetBatch *batch, guint leaf, XtParquetChunk *chunk);
