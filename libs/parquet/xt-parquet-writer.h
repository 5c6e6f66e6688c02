/* xt-parquet-writer.h: writes files of any schema, with plain values in version 1 pages.
 *
 * Rows go into a batch, which becomes one row group. A batch knows nothing of the file and compresses its pages as they
 * fill, so several threads can each fill and finish one, and then take turns to append them. Each object here is for
 * one thread at a time. */
#pragma once
#include "xt-buffer.h"
#include "xt-parquet-footer.h"

typedef struct {
    XtParquetCodec codec; /* UNCOMPRESSED, SNAPPY, GZIP or ZSTD */
    gboolean statistics;  /* null counts and bounds; a chunk with a NaN or a bound over 4 KB gets no bounds */
    gsize page_size;      /* bytes before compression after which the next row starts a page; 0 for 1 MB */
} XtParquetOptions;

/* ---- Row groups ---- */

typedef struct XtParquetBatch XtParquetBatch;
typedef struct XtParquetSink XtParquetSink; /* one leaf of a batch */

/* @schema is finished, and outlives the batch. @options is copied. Returns: (transfer full) */
XtParquetBatch *xt_parquet_batch_new(const XtParquetSchema *schema, const XtParquetOptions *options);
/* Returns: (transfer none): where the entries of the leaf with this index go. */
XtParquetSink *xt_parquet_batch_sink(XtParquetBatch *batch, guint leaf);
/* Returns: about the bytes that it holds: compressed pages, and open pages as they are. Visits every leaf. */
gsize xt_parquet_batch_size(const XtParquetBatch *batch);
/* Compresses the open pages. No entry may follow.
 * Returns: FALSE with XT_ERROR_USAGE if the leaves differ in their number of rows or an entry did not fit its leaf,
 *   or with XT_ERROR_REFUSED if one row of a leaf is too large for a page. */
XT_CHECKED gboolean xt_parquet_batch_finish(XtParquetBatch *batch, GError **error);
void xt_parquet_batch_free(XtParquetBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtParquetBatch, xt_parquet_batch_free)

/* Every row needs at least one entry in every leaf; leaves may be filled in any order. A @repetition of 0 starts a row.
 * Values are copied. Mistakes are reported by xt_parquet_batch_finish(). */

/* An entry with no value. @definition is the max_definition of the deepest field that is present, or 0. */
void xt_parquet_put_null(XtParquetSink *sink, guint repetition, guint definition);
/* @n_rows rows of one such entry each, at almost no cost per row. */
void xt_parquet_put_null_rows(XtParquetSink *sink, guint definition, guint64 n_rows);
void xt_parquet_put_boolean(XtParquetSink *sink, guint repetition, gboolean value);
void xt_parquet_put_int32(XtParquetSink *sink, guint repetition, gint32 value);
void xt_parquet_put_int64(XtParquetSink *sink, guint repetition, gint64 value);
void xt_parquet_put_float(XtParquetSink *sink, guint repetition, float value);
void xt_parquet_put_double(XtParquetSink *sink, guint repetition, double value);
/* BYTE_ARRAY, or FIXED and INT96 at their exact length. */
void xt_parquet_put_bytes(XtParquetSink *sink, guint repetition, XtView value);

/* ---- Files ---- */

/* Takes the file's next bytes, which are valid only during the call. */
typedef gboolean (*XtParquetWriteFunc)(gpointer data, XtView bytes, GError **error);

typedef struct XtParquetWriter XtParquetWriter;

/* @schema is finished, and outlives the writer. After any failure the writer can only be freed.
 * Returns: (transfer full) */
XtParquetWriter *xt_parquet_writer_new(const XtParquetSchema *schema, XtParquetWriteFunc write, gpointer data);
/* The same, appending to @out, which outlives the writer. */
XtParquetWriter *xt_parquet_writer_new_for_buffer(const XtParquetSchema *schema, XtBuffer *out);
/* Writes @batch, which has the writer's schema, and finishes it first if need be. An empty batch adds no row group.
 * The caller still owns the batch, and may free it at once. */
XT_CHECKED gboolean xt_parquet_writer_append(XtParquetWriter *writer, XtParquetBatch *batch, GError **error);
/* Writes the footer. Nothing may be appended afterwards. */
XT_CHECKED gboolean xt_parquet_writer_finish(XtParquetWriter *writer, GError **error);
void xt_parquet_writer_free(XtParquetWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtParquetWriter, xt_parquet_writer_free)
