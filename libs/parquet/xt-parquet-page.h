/* xt-parquet-page.h: private. The pages of one column chunk: their headers, checksums and compression. */
#pragma once
#include "xt-compress.h"
#include "xt-parquet-footer.h"

/* Both are the format's own numbers. */
typedef enum {
    XT_PARQUET_DATA_PAGE = 0,
    XT_PARQUET_DICTIONARY_PAGE = 2,
    XT_PARQUET_DATA_PAGE_V2 = 3,
} XtParquetPageType;

typedef enum {
    XT_PARQUET_PLAIN = 0,
    XT_PARQUET_PLAIN_DICTIONARY = 2,
    XT_PARQUET_RLE = 3,
    XT_PARQUET_BIT_PACKED = 4,
    XT_PARQUET_DELTA_BINARY_PACKED = 5,
    XT_PARQUET_DELTA_LENGTH_BYTE_ARRAY = 6,
    XT_PARQUET_DELTA_BYTE_ARRAY = 7,
    XT_PARQUET_RLE_DICTIONARY = 8,
    XT_PARQUET_BYTE_STREAM_SPLIT = 9,
} XtParquetEncoding;

typedef struct {
    gint32 type;
    gint32 size, stored_size; /* before and after compression */
    gboolean has_crc;
    guint32 crc;
    gint32 n_values;
    gint32 encoding;
    gint32 definition_encoding, repetition_encoding; /* version 1 */
    gint32 definition_bytes, repetition_bytes;       /* version 2: levels come first, and are never compressed */
    gboolean is_compressed;
} XtParquetPage;

/* Start from `{ input, codec, offset, end }`. */
typedef struct {
    XtParquetInput input;
    XtCodec codec;
    guint64 offset, end; /* what is left of the chunk */
    XtBuffer window;     /* from window_pos on, the file's bytes at offset */
    gsize window_pos;
} XtParquetPageReader;

/* Returns: FALSE with XT_ERROR_REFUSED, naming the codec, if it is not supported. */
XT_CHECKED gboolean xt_parquet_codec_resolve(XtParquetCodec codec, XtCodec *out, GError **error);

/* Reads the next header, whose sizes are then safe to use. Either of the two calls below follows. */
XT_CHECKED gboolean xt_parquet_page_next(XtParquetPageReader *reader, XtParquetPage *page, GError **error);
/* Replaces the content of @out with the page's, decompressed. */
XT_CHECKED gboolean xt_parquet_page_load(XtParquetPageReader *reader, const XtParquetPage *page, XtBuffer *out,
                                         GError **error);
void xt_parquet_page_skip(XtParquetPageReader *reader, const XtParquetPage *page);
void xt_parquet_page_reader_clear(XtParquetPageReader *reader);

/* Appends the header of a version 1 page with RLE levels and plain values, which is @stored once compressed. */
void xt_parquet_page_put_header(XtBuffer *out, gsize n_values, gsize size, XtView stored);
