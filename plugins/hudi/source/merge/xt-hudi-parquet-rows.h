/* xt-hudi-parquet-rows.h: whole rows from a Parquet file or log block. The caller adds the file's name to errors. */
#pragma once
#include "xt-hudi-cell.h"
#include "xt-io.h"

typedef struct XtHudiParquetRows XtHudiParquetRows;

/* Opens the @size bytes from @offset of @input, to read rows of @schema; @written is as for xt_hudi_match_root().
 * Borrows all three. A type that differs is XT_ERROR_REFUSED. Returns: (transfer full) */
XtHudiParquetRows *xt_hudi_parquet_rows_open(XtInput *input, guint64 offset, guint64 size, const XtSchema *schema,
                                             const XtSchema *written, GError **error);
guint64 xt_hudi_parquet_rows_count(const XtHudiParquetRows *file);
/* Returns: the row at @position, which is past the one read last, with all of its bytes in @arena. */
XtHudiCell *xt_hudi_parquet_rows_read(XtHudiParquetRows *file, guint64 position, XtArena *arena, GError **error);
void xt_hudi_parquet_rows_free(XtHudiParquetRows *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiParquetRows, xt_hudi_parquet_rows_free)
