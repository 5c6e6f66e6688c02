#include "xt-parquet-page.h"
#include "xt-limits.h"
#include "xt-thrift.h"

#define READ_BYTES ((gsize)1 << 20)
/* A page that claims to grow more than this is given memory only as it proves to need it. */
#define TRUSTED_RATIO 64

gboolean xt_parquet_codec_resolve(XtParquetCodec codec, XtCodec *out, GError **error)
{
    static const XtCodec codecs[] = {
        [XT_PARQUET_UNCOMPRESSED] = XT_CODEC_NONE, [XT_PARQUET_SNAPPY] = XT_CODEC_SNAPPY,
        [XT_PARQUET_GZIP] = XT_CODEC_GZIP,         [XT_PARQUET_LZ4] = XT_CODEC_LZ4_HADOOP,
        [XT_PARQUET_ZSTD] = XT_CODEC_ZSTD,         [XT_PARQUET_LZ4_RAW] = XT_CODEC_LZ4_RAW,
    };
    const char *advice = "is not supported; rewrite the file with snappy, zstd, gzip or LZ4";

    if (codec == XT_PARQUET_LZO || codec == XT_PARQUET_BROTLI)
        return xt_fail(error, XT_ERROR_REFUSED, "%s compression %s", codec == XT_PARQUET_LZO ? "LZO" : "Brotli",
                       advice);
    if ((guint)codec >= G_N_ELEMENTS(codecs))
        return xt_fail(error, XT_ERROR_REFUSED, "compression codec %d %s", (int)codec, advice);
    *out = codecs[codec];
    return TRUE;
}

/* ---- The window ---- */

static XtView buffered(const XtParquetPageReader *reader)
{
    return xt_view_slice(xt_buffer_view(&reader->window), reader->window_pos, reader->window.len - reader->window_pos);
}

/* Buffers @wanted bytes, or all that is left of the chunk. No byte of the file is read twice. */
static gboolean fill(XtParquetPageReader *reader, gsize wanted, GError **error)
{
    XtView kept = buffered(reader);
    guint64 unread = reader->end - reader->offset - kept.len;
    g_autoptr(GBytes) more = NULL;

    if (kept.len >= wanted || unread == 0)
        return TRUE;
    more = xt_parquet_input_read(&reader->input, reader->offset + kept.len,
                                 (gsize)MIN(unread, MAX(wanted - kept.len, READ_BYTES)), error);
    if (!more)
        return FALSE;
    if (kept.len)
        memmove(reader->window.data, kept.data, kept.len);
    reader->window.len = kept.len;
    reader->window_pos = 0;
    xt_buffer_put_view(&reader->window, xt_view_of_bytes(more));
    return TRUE;
}

static void consume(XtParquetPageReader *reader, gsize len)
{
    reader->offset += len;
    reader->window_pos = MIN(reader->window_pos + len, reader->window.len);
}

void xt_parquet_page_reader_clear(XtParquetPageReader *reader)
{
    xt_buffer_clear(&reader->window);
}

/* ---- Headers ---- */

/* Returns: where the I32 field @id of the header for @type goes, or NULL. */
static gint32 *detail_slot(XtParquetPage *page, XtParquetPageType type, guint16 id)
{
    gint32 *v1[] = { NULL, &page->n_values, &page->encoding, &page->definition_encoding, &page->repetition_encoding };
    gint32 *v2[] = {
        NULL, &page->n_values, NULL, NULL, &page->encoding, &page->definition_bytes, &page->repetition_bytes
    };

    if (type == XT_PARQUET_DATA_PAGE_V2)
        return id < G_N_ELEMENTS(v2) ? v2[id] : NULL;
    /* A dictionary's header starts like that of a version 1 page. */
    return id < G_N_ELEMENTS(v1) ? v1[id] : NULL;
}

static void decode_details(XtThriftReader *reader, XtParquetPage *page, XtParquetPageType type)
{
    for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
        gint32 *slot = field.type == XT_THRIFT_I32 ? detail_slot(page, type, field.id) : NULL;

        if (slot)
            *slot = xt_thrift_read_i32(reader);
        else if (type == XT_PARQUET_DATA_PAGE_V2 && field.key == XT_THRIFT_KEY(7, BOOL))
            page->is_compressed = field.boolean;
        else
            xt_thrift_skip_field(reader, &field);
    }
}

static void decode_header(XtThriftReader *reader, XtParquetPage *page)
{
    *page = (XtParquetPage){ .type = -1, .size = -1, .stored_size = -1, .encoding = -1, .is_compressed = TRUE };
    for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
        switch (field.key) {
        case XT_THRIFT_KEY(1, I32):
            page->type = xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(2, I32):
            page->size = xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(3, I32):
            page->stored_size = xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(4, I32):
            page->has_crc = TRUE;
            page->crc = (guint32)xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(5, STRUCT):
        case XT_THRIFT_KEY(7, STRUCT):
            decode_details(reader, page, XT_PARQUET_DATA_PAGE);
            break;
        case XT_THRIFT_KEY(8, STRUCT):
            decode_details(reader, page, XT_PARQUET_DATA_PAGE_V2);
            break;
        default:
            xt_thrift_skip_field(reader, &field);
        }
    }
}

static gboolean check_header(const XtParquetPageReader *reader, const XtParquetPage *page, GError **error)
{
    if (page->type < 0 || page->size < 0 || page->stored_size < 0 || page->n_values < 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "a page header has a missing or negative size");
    if ((gsize)MAX(page->size, page->stored_size) > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "a page of %d bytes " XT_PAST_BLOCK,
                       MAX(page->size, page->stored_size));
    if ((guint64)page->stored_size > reader->end - reader->offset)
        return xt_fail(error, XT_ERROR_CORRUPT, "a page runs past the end of its column chunk");
    if (page->definition_bytes < 0 || page->repetition_bytes < 0 ||
        (gint64)page->definition_bytes + page->repetition_bytes > MIN(page->size, page->stored_size))
        return xt_fail(error, XT_ERROR_CORRUPT, "the levels of a page are longer than the page");
    return TRUE;
}

gboolean xt_parquet_page_next(XtParquetPageReader *reader, XtParquetPage *page, GError **error)
{
    XtThriftReader thrift = { 0 };

    if (reader->offset == reader->end)
        return xt_fail(error, XT_ERROR_CORRUPT, "the pages hold fewer values than the footer says");
    /* A header does not state its length, and its statistics can make it long. */
    do {
        if (!fill(reader, 2 * thrift.cursor.len + 1, error))
            return FALSE;
        thrift = (XtThriftReader){ .cursor = xt_cursor(buffered(reader)) };
        decode_header(&thrift, page);
    } while (thrift.is_short && thrift.cursor.len < MIN(reader->end - reader->offset, XT_MAX_BLOCK_BYTES / 16));
    if (!xt_thrift_check(&thrift, "a page header", error))
        return FALSE;
    consume(reader, thrift.cursor.pos);
    return check_header(reader, page, error);
}

void xt_parquet_page_put_header(XtBuffer *out, gsize n_values, gsize size, XtView stored)
{
    XtThriftWriter header = { .out = out };
    XtThriftWriter details;

    xt_thrift_put_i32(&header, 1, XT_PARQUET_DATA_PAGE);
    xt_thrift_put_i32(&header, 2, (gint32)size);
    xt_thrift_put_i32(&header, 3, (gint32)stored.len);
    xt_thrift_put_i32(&header, 4, (gint32)xt_crc32(0, stored));
    details = xt_thrift_put_struct(&header, 5);
    xt_thrift_put_i32(&details, 1, (gint32)n_values);
    xt_thrift_put_i32(&details, 2, XT_PARQUET_PLAIN);
    xt_thrift_put_i32(&details, 3, XT_PARQUET_RLE);
    xt_thrift_put_i32(&details, 4, XT_PARQUET_RLE);
    xt_thrift_end(&details);
    xt_thrift_end(&header);
}

/* ---- Content ---- */

static gboolean decompress(XtCodec codec, XtView stored, gsize size, XtBuffer *out, GError **error)
{
    gsize start = out->len;

    /* A page of nulls has no values, and writers differ on whether they compress that nothing. */
    if (size == 0)
        return TRUE;
    if (size <= MAX(stored.len * TRUSTED_RATIO, 2 * READ_BYTES)) {
        if (!xt_decompress_exact(codec, stored, xt_buffer_reserve(out, size), size, error))
            return FALSE;
        out->len += size;
    } else if (!xt_decompress(codec, stored, size, out, error)) {
        return FALSE;
    }
    if (out->len - start != size)
        return xt_fail(error, XT_ERROR_CORRUPT, "a page holds %zu bytes, but claims %zu", out->len - start, size);
    return TRUE;
}

gboolean xt_parquet_page_load(XtParquetPageReader *reader, const XtParquetPage *page, XtBuffer *out, GError **error)
{
    gsize level_bytes = (gsize)page->definition_bytes + (gsize)page->repetition_bytes;
    XtView stored;

    if (!fill(reader, (gsize)page->stored_size, error))
        return FALSE;
    stored = xt_view_slice(buffered(reader), 0, (gsize)page->stored_size);
    consume(reader, stored.len);
    if (page->has_crc && xt_crc32(0, stored) != page->crc)
        return xt_fail(error, XT_ERROR_CORRUPT, "a page fails its checksum");
    out->len = 0;
    xt_buffer_put(out, stored.data, level_bytes);
    return decompress(page->is_compressed ? reader->codec : XT_CODEC_NONE,
                      xt_view_slice(stored, level_bytes, stored.len - level_bytes), (gsize)page->size - level_bytes,
                      out, error);
}

void xt_parquet_page_skip(XtParquetPageReader *reader, const XtParquetPage *page)
{
    consume(reader, (gsize)page->stored_size);
}
