#include "xt-parquet-rle.h"

/* Values are packed eight at a time. */
#define GROUP 8

static gboolean read_run_header(XtParquetRleReader *reader)
{
    XtCursor *cursor = &reader->cursor;
    guint64 header, value;

    if (!xt_cursor_read_varint(cursor, &header, NULL) || header > G_MAXUINT32)
        return FALSE;
    if (!(header & 1) || reader->width == 0) {
        if (!xt_cursor_read_le(cursor, (reader->width + 7) / 8, &value, NULL))
            return FALSE;
        reader->kind = XT_PARQUET_RUN_REPEATED;
        reader->value = (guint32)value;
        reader->left = header & 1 ? (header >> 1) * GROUP : header >> 1;
        return TRUE;
    }
    /* Some writers leave out the padding of the last group. */
    if (!xt_cursor_take(cursor, MIN((header >> 1) * reader->width, xt_cursor_left(cursor)), &reader->packed, NULL))
        return FALSE;
    reader->kind = XT_PARQUET_RUN_PACKED;
    reader->bit_pos = 0;
    reader->left = (guint64)reader->packed.len * 8 / reader->width;
    return TRUE;
}

gboolean xt_parquet_rle_start_run(XtParquetRleReader *reader)
{
    while (reader->left == 0) {
        if (!read_run_header(reader))
            return FALSE;
    }
    return TRUE;
}

guint32 xt_parquet_rle_unpack_high_first(const XtParquetRleReader *reader)
{
    guint32 value = 0;

    for (guint64 pos = reader->bit_pos; pos < reader->bit_pos + reader->width; pos++)
        value = value << 1 | (reader->packed.data[pos / 8] >> (7 - pos % 8) & 1);
    return value;
}

static void add_literals(XtParquetRleWriter *writer, guint8 value, gsize count)
{
    memset(xt_buffer_reserve(&writer->literals, count), value, count);
    writer->literals.len += count;
}

static gsize missing_from_group(const XtParquetRleWriter *writer)
{
    return (GROUP - writer->literals.len % GROUP) % GROUP;
}

/* Fills the last group with the open run's value. */
static void pack_literals(XtParquetRleWriter *writer)
{
    if (writer->literals.len == 0)
        return;
    add_literals(writer, writer->value, missing_from_group(writer));
    xt_buffer_put_varint(&writer->runs, writer->literals.len / GROUP << 1 | 1);
    for (gsize start = 0; start < writer->literals.len; start += GROUP) {
        guint64 bits = 0;

        for (guint i = 0; i < GROUP; i++)
            bits |= (guint64)writer->literals.data[start + i] << (i * writer->width);
        xt_buffer_put_le(&writer->runs, bits, writer->width);
    }
    writer->literals.len = 0;
}

void xt_parquet_rle_close_run(XtParquetRleWriter *writer)
{
    gsize missing = missing_from_group(writer);

    if (writer->count < missing + GROUP) {
        add_literals(writer, writer->value, writer->count);
    } else {
        pack_literals(writer);
        xt_buffer_put_varint(&writer->runs, (guint64)(writer->count - missing) << 1);
        xt_buffer_put_byte(&writer->runs, writer->value);
    }
    writer->count = 0;
}

void xt_parquet_rle_flush(XtParquetRleWriter *writer, XtBuffer *out)
{
    if (writer->width == 0)
        return;
    xt_parquet_rle_close_run(writer);
    pack_literals(writer);
    xt_buffer_put_le(out, writer->runs.len, 4);
    xt_buffer_put_view(out, xt_buffer_view(&writer->runs));
    writer->runs.len = 0;
}

void xt_parquet_rle_writer_clear(XtParquetRleWriter *writer)
{
    xt_buffer_clear(&writer->literals);
    xt_buffer_clear(&writer->runs);
}
