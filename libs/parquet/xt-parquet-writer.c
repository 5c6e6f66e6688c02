#include "xt-parquet-batch.h"
#include "xt-parquet-metadata.h"
#include "xt-parquet-page.h"

/* parquet-mr ignores the bounds of text in files whose writer is not named in this form. */
#define CREATED_BY "xtkit version " XT_PARQUET_WRITER_VERSION " (build release)"

struct XtParquetWriter {
    const XtParquetSchema *schema;
    XtParquetWriteFunc write;
    gpointer data;
    guint64 size;
    gint64 n_rows;
    gboolean is_finished;
    XtBuffer row_groups; /* the footer's list, already encoded */
    gsize n_row_groups;
};

XtParquetWriter *xt_parquet_writer_new(const XtParquetSchema *schema, XtParquetWriteFunc write, gpointer data)
{
    XtParquetWriter *writer = g_new0(XtParquetWriter, 1);

    g_assert(schema->leaves);
    writer->schema = schema;
    writer->write = write;
    writer->data = data;
    return writer;
}

static gboolean write_to_buffer(gpointer data, XtView bytes, GError **error)
{
    xt_buffer_put_view(data, bytes);
    return TRUE;
}

XtParquetWriter *xt_parquet_writer_new_for_buffer(const XtParquetSchema *schema, XtBuffer *out)
{
    return xt_parquet_writer_new(schema, write_to_buffer, out);
}

static gboolean emit(XtParquetWriter *writer, XtView bytes, GError **error)
{
    writer->size += bytes.len;
    return writer->write(writer->data, bytes, error);
}

static gboolean prepare(XtParquetWriter *writer, GError **error)
{
    if (writer->is_finished)
        return xt_fail(error, XT_ERROR_USAGE, "the Parquet file is already finished");
    return writer->size > 0 || emit(writer, xt_view_of(XT_PARQUET_MAGIC), error);
}

/* The list's length is known once the recursion reaches the root. */
static void encode_path(XtThriftWriter *metadata, const XtParquetField *field, gsize depth)
{
    if (!field->parent) {
        xt_thrift_put_list(metadata, 3, XT_THRIFT_BINARY, depth);
        return;
    }
    encode_path(metadata, field->parent, depth + 1);
    xt_thrift_put_binary_element(metadata->out, field->name);
}

static void encode_chunk(XtBuffer *out, const XtParquetField *leaf, const XtParquetChunk *chunk)
{
    XtThriftWriter outer = { .out = out };
    XtThriftWriter metadata;

    xt_thrift_put_i64(&outer, 2, 0); /* file_offset: required, but deprecated */
    metadata = xt_thrift_put_struct(&outer, 3);
    xt_thrift_put_i32(&metadata, 1, (gint32)leaf->type);
    xt_thrift_put_list(&metadata, 2, XT_THRIFT_I32, 2);
    xt_buffer_put_zigzag(out, XT_PARQUET_PLAIN);
    xt_buffer_put_zigzag(out, XT_PARQUET_RLE);
    encode_path(&metadata, leaf, 0);
    xt_thrift_put_i32(&metadata, 4, (gint32)chunk->codec);
    xt_thrift_put_i64(&metadata, 5, chunk->n_values);
    xt_thrift_put_i64(&metadata, 6, chunk->uncompressed_size);
    xt_thrift_put_i64(&metadata, 7, chunk->compressed_size);
    xt_thrift_put_i64(&metadata, 9, chunk->offset);
    if (chunk->statistics.null_count != XT_PARQUET_UNKNOWN)
        xt_parquet_statistics_encode(&metadata, 12, leaf, &chunk->statistics);
    xt_thrift_end(&metadata);
    xt_thrift_end(&outer);
}

static gboolean write_row_group(XtParquetWriter *writer, const XtParquetBatch *batch, GError **error)
{
    XtThriftWriter group = { .out = &writer->row_groups };
    guint64 start = writer->size;
    gint64 uncompressed_size = 0;

    xt_thrift_put_list(&group, 1, XT_THRIFT_STRUCT, writer->schema->n_leaves);
    for (guint i = 0; i < writer->schema->n_leaves; i++) {
        XtParquetChunk chunk;
        XtView pages = xt_parquet_batch_chunk(batch, i, &chunk);

        chunk.offset = (gint64)writer->size;
        uncompressed_size += chunk.uncompressed_size;
        encode_chunk(group.out, writer->schema->leaves[i], &chunk);
        if (!emit(writer, pages, error))
            return FALSE;
    }
    xt_thrift_put_i64(&group, 2, uncompressed_size);
    xt_thrift_put_i64(&group, 3, xt_parquet_batch_n_rows(batch));
    xt_thrift_put_i64(&group, 5, (gint64)start);
    xt_thrift_put_i64(&group, 6, (gint64)(writer->size - start));
    xt_thrift_end(&group);
    writer->n_row_groups++;
    writer->n_rows += xt_parquet_batch_n_rows(batch);
    return TRUE;
}

gboolean xt_parquet_writer_append(XtParquetWriter *writer, XtParquetBatch *batch, GError **error)
{
    g_assert(xt_parquet_batch_schema(batch) == writer->schema);
    if (!xt_parquet_batch_finish(batch, error) || !prepare(writer, error))
        return FALSE;
    return xt_parquet_batch_n_rows(batch) == 0 || write_row_group(writer, batch, error);
}

static void encode_footer(const XtParquetWriter *writer, XtBuffer *out)
{
    XtThriftWriter footer = { .out = out };

    xt_thrift_put_i32(&footer, 1, 1); /* version */
    xt_parquet_schema_encode(&footer, 2, writer->schema);
    xt_thrift_put_i64(&footer, 3, writer->n_rows);
    xt_thrift_put_list(&footer, 4, XT_THRIFT_STRUCT, writer->n_row_groups);
    xt_buffer_put_view(out, xt_buffer_view(&writer->row_groups));
    xt_thrift_put_binary(&footer, 6, xt_view_of(CREATED_BY));
    xt_thrift_put_list(&footer, 7, XT_THRIFT_STRUCT, writer->schema->n_leaves);
    for (guint i = 0; i < writer->schema->n_leaves; i++) {
        XtThriftWriter order = { .out = out };

        xt_thrift_put_empty_struct(&order, XT_PARQUET_ORDER_TYPE);
        xt_thrift_end(&order);
    }
    xt_thrift_end(&footer);
}

gboolean xt_parquet_writer_finish(XtParquetWriter *writer, GError **error)
{
    g_auto(XtBuffer) tail = { 0 };

    if (!prepare(writer, error))
        return FALSE;
    writer->is_finished = TRUE;
    encode_footer(writer, &tail);
    if (tail.len > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_REFUSED, "the Parquet footer would take %zu bytes; write fewer row groups",
                       tail.len);
    xt_buffer_put_le(&tail, tail.len, 4);
    xt_buffer_put_text(&tail, XT_PARQUET_MAGIC);
    return emit(writer, xt_buffer_view(&tail), error);
}

void xt_parquet_writer_free(XtParquetWriter *writer)
{
    if (!writer)
        return;
    xt_buffer_clear(&writer->row_groups);
    g_free(writer);
}
