/* xt-parquet-delta.h: private. Reads DELTA_BINARY_PACKED integers. Each call returns FALSE if the bytes are damaged or
 * hold no more. Sums wrap, so the low 32 bits are right for INT32. */
#pragma once
#include "xt-cursor.h"

typedef struct {
    XtCursor cursor;
    guint64 miniblocks_per_block, values_per_miniblock;
    guint64 left; /* values in the whole stream */
    guint64 last;
    gboolean is_first; /* `last` is the header's value, which has not been yielded */
    guint64 min_delta;
    XtCursor widths; /* of the block's miniblocks */
    XtView miniblock;
    guint width;
    guint64 miniblock_left, bit_pos;
} XtParquetDeltaReader;

XT_CHECKED gboolean xt_parquet_delta_open(XtParquetDeltaReader *reader, XtView bytes);
XT_CHECKED gboolean xt_parquet_delta_next(XtParquetDeltaReader *reader, guint64 *out);
/* Finds the bytes that follow the stream, without moving @reader, which has just been opened. */
XT_CHECKED gboolean xt_parquet_delta_find_rest(const XtParquetDeltaReader *reader, XtView *rest);
