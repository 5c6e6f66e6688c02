/* xt-parquet-values.h: private. The values of a chunk's data pages, in any encoding, each yielded as plain bytes. */
#pragma once
#include "xt-parquet-delta.h"
#include "xt-parquet-page.h"
#include "xt-parquet-rle.h"

typedef struct XtParquetValues XtParquetValues;

/* Start from `{ .type = TYPE, .width = xt_parquet_field_width(leaf) }`. */
struct XtParquetValues {
    XtParquetType type;
    gsize width;

    /* Yields the next value, a boolean as one byte. Returns: FALSE if the page is damaged or holds no more. */
    gboolean (*next)(XtParquetValues *values, XtView *out);
    /* The view ends with the next call; otherwise it points into the page or the dictionary. */
    gboolean is_transient;

    /* The rest is private. */
    XtCursor cursor;
    XtParquetRleReader runs;
    XtParquetDeltaReader numbers, prefixes;
    XtBuffer scratch;
    guint8 number[8];
    gboolean has_dictionary;
    gsize dictionary_count;
    XtBuffer dictionary;
    guint32 *dictionary_offsets; /* BYTE_ARRAY: where the length of each entry is, then the end */
};

/* Takes over @content, the page's bytes, and leaves it empty. */
XT_CHECKED gboolean xt_parquet_values_set_dictionary(XtParquetValues *values, const XtParquetPage *page,
                                                     XtBuffer *content, GError **error);
/* Borrows @bytes, the part of a data page after its levels. */
XT_CHECKED gboolean xt_parquet_values_start(XtParquetValues *values, gint32 encoding, XtView bytes, GError **error);
XT_CHECKED gboolean xt_parquet_values_skip(XtParquetValues *values, guint64 count);
void xt_parquet_values_clear(XtParquetValues *values);

/* Bytes after their length in four bytes: a plain BYTE_ARRAY, or runs of levels or booleans. */
static inline XT_CHECKED gboolean xt_parquet_take_sized(XtCursor *cursor, XtView *out)
{
    guint64 len;

    return xt_cursor_read_le(cursor, 4, &len, NULL) && xt_cursor_take(cursor, len, out, NULL);
}
