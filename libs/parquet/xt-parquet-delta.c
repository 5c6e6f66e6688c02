#include "xt-parquet-delta.h"
#include "xt-parquet-rle.h"

gboolean xt_parquet_delta_open(XtParquetDeltaReader *reader, XtView bytes)
{
    XtCursor *cursor = &reader->cursor;
    guint64 block_size;
    gint64 first;

    *reader = (XtParquetDeltaReader){ .cursor = xt_cursor(bytes), .is_first = TRUE };
    if (!xt_cursor_read_varint(cursor, &block_size, NULL) ||
        !xt_cursor_read_varint(cursor, &reader->miniblocks_per_block, NULL) ||
        !xt_cursor_read_varint(cursor, &reader->left, NULL) || !xt_cursor_read_zigzag(cursor, &first, NULL))
        return FALSE;
    if (block_size == 0 || block_size > G_MAXINT32 || reader->miniblocks_per_block == 0 ||
        block_size % reader->miniblocks_per_block != 0)
        return FALSE;
    reader->last = (guint64)first;
    reader->values_per_miniblock = block_size / reader->miniblocks_per_block;
    return reader->values_per_miniblock % 8 == 0;
}

static gboolean start_block(XtParquetDeltaReader *reader)
{
    gint64 min_delta;
    XtView widths;

    if (!xt_cursor_read_zigzag(&reader->cursor, &min_delta, NULL) ||
        !xt_cursor_take(&reader->cursor, reader->miniblocks_per_block, &widths, NULL))
        return FALSE;
    reader->min_delta = (guint64)min_delta;
    reader->widths = xt_cursor(widths);
    return TRUE;
}

static gboolean start_miniblock(XtParquetDeltaReader *reader)
{
    guint64 width, padded_bytes;

    if (xt_cursor_left(&reader->widths) == 0 && !start_block(reader))
        return FALSE;
    if (!xt_cursor_read_le(&reader->widths, 1, &width, NULL) || width > 64)
        return FALSE;
    reader->width = (guint)width;
    reader->miniblock_left = MIN(reader->values_per_miniblock, reader->left);
    reader->bit_pos = 0;
    /* The padding of the last miniblock may be missing, but not its values. */
    padded_bytes = reader->values_per_miniblock / 8 * width;
    return xt_cursor_take(&reader->cursor, MIN(padded_bytes, xt_cursor_left(&reader->cursor)), &reader->miniblock,
                          NULL) &&
           reader->miniblock_left * width <= (guint64)reader->miniblock.len * 8;
}

gboolean xt_parquet_delta_next(XtParquetDeltaReader *reader, guint64 *out)
{
    if (reader->left == 0)
        return FALSE;
    if (reader->is_first) {
        reader->is_first = FALSE;
    } else {
        if (reader->miniblock_left == 0 && !start_miniblock(reader))
            return FALSE;
        reader->last += reader->min_delta + xt_parquet_unpack(reader->miniblock, reader->bit_pos, reader->width);
        reader->bit_pos += reader->width;
        reader->miniblock_left--;
    }
    reader->left--;
    *out = reader->last;
    return TRUE;
}

gboolean xt_parquet_delta_find_rest(const XtParquetDeltaReader *reader, XtView *rest)
{
    XtParquetDeltaReader scout = *reader;

    for (scout.left -= scout.left > 0; scout.left > 0; scout.left -= scout.miniblock_left) {
        if (!start_miniblock(&scout))
            return FALSE;
    }
    return xt_cursor_take(&scout.cursor, xt_cursor_left(&scout.cursor), rest, NULL);
}
