/* xt-parquet-rle.h: private. Small integers in runs that either repeat one value or pack bits: levels, dictionary
 * indexes and booleans. Readers return FALSE when the bytes run out, and the caller words the error. */
#pragma once
#include "xt-buffer.h"
#include "xt-cursor.h"

static inline guint xt_parquet_bit_width(guint max)
{
    return max ? g_bit_storage(max) : 0;
}

/* The @width bits, up to 64, at bit @pos, lowest first. The caller has checked that they lie within @bytes. */
static inline guint64 xt_parquet_unpack(XtView bytes, guint64 pos, guint width)
{
    gsize start = (gsize)(pos / 8);
    guint shift = pos % 8;
    const guint8 *data = bytes.data + start;
    guint64 bits =
        (G_LIKELY(bytes.len - start >= 8) ? xt_load_le(data, 8) : xt_load_le(data, bytes.len - start)) >> shift;

    if (G_UNLIKELY(shift + width > 64))
        bits |= (guint64)data[8] << (64 - shift);
    return width == 64 ? bits : bits & (((guint64)1 << width) - 1);
}

typedef enum {
    XT_PARQUET_RUN_REPEATED,
    XT_PARQUET_RUN_PACKED,
    XT_PARQUET_RUN_PACKED_HIGH_FIRST, /* the deprecated BIT_PACKED encoding of levels */
} XtParquetRunKind;

typedef struct {
    XtCursor cursor; /* at the next run */
    guint width;     /* up to 32 */
    XtParquetRunKind kind;
    guint64 left;  /* values in this run */
    guint32 value; /* of a repeated run */
    XtView packed; /* of a packed run */
    guint64 bit_pos;
} XtParquetRleReader;

static inline XtParquetRleReader xt_parquet_rle_reader(XtView runs, guint width)
{
    return (XtParquetRleReader){ .cursor = xt_cursor(runs), .width = width };
}

/* One packed run with no header. @width is not 0. */
static inline XtParquetRleReader xt_parquet_rle_reader_packed(XtView bits, guint width, XtParquetRunKind kind)
{
    return (XtParquetRleReader){ .width = width, .kind = kind, .left = (guint64)bits.len * 8 / width, .packed = bits };
}

/* Zeroes without end, for levels that are not stored. */
static inline XtParquetRleReader xt_parquet_rle_reader_zeroes(void)
{
    return (XtParquetRleReader){ .left = G_MAXUINT64 };
}

gboolean xt_parquet_rle_start_run(XtParquetRleReader *reader);
guint32 xt_parquet_rle_unpack_high_first(const XtParquetRleReader *reader);

static inline XT_CHECKED gboolean xt_parquet_rle_next(XtParquetRleReader *reader, guint32 *out)
{
    if (G_UNLIKELY(reader->left == 0) && !xt_parquet_rle_start_run(reader))
        return FALSE;
    reader->left--;
    if (reader->kind == XT_PARQUET_RUN_REPEATED) {
        *out = reader->value;
        return TRUE;
    }
    *out = G_LIKELY(reader->kind == XT_PARQUET_RUN_PACKED)
               ? (guint32)xt_parquet_unpack(reader->packed, reader->bit_pos, reader->width)
               : xt_parquet_rle_unpack_high_first(reader);
    reader->bit_pos += reader->width;
    return TRUE;
}

/* How many more times the last value is known to come. The caller may take that many off `left`. */
static inline guint64 xt_parquet_rle_repeats(const XtParquetRleReader *reader)
{
    return reader->kind == XT_PARQUET_RUN_REPEATED ? reader->left : 0;
}

/* Encodes levels. Start from `{ .width = WIDTH }`, up to 8; a width of 0 writes nothing. */
typedef struct {
    guint width;
    guint8 value;      /* of the open run */
    gsize count;       /* of the open run */
    XtBuffer literals; /* a byte each: values before the open run that wait to be packed */
    XtBuffer runs;
} XtParquetRleWriter;

void xt_parquet_rle_close_run(XtParquetRleWriter *writer);
/* Appends the length of the runs and the runs, as a version 1 page holds them, and starts afresh. */
void xt_parquet_rle_flush(XtParquetRleWriter *writer, XtBuffer *out);
void xt_parquet_rle_writer_clear(XtParquetRleWriter *writer);

static inline void xt_parquet_rle_put(XtParquetRleWriter *writer, guint value, gsize count)
{
    if (value != writer->value) {
        xt_parquet_rle_close_run(writer);
        writer->value = (guint8)value;
    }
    writer->count += count;
}

/* About what a flush would append. */
static inline gsize xt_parquet_rle_size(const XtParquetRleWriter *writer)
{
    return writer->runs.len + writer->literals.len * writer->width / 8;
}
