#include "xt-avro-reader.h"

#include "xt-avro-decode.h"
#include "xt-escape.h"
#include "xt-limits.h"

#define MAX_META_PAIRS 65536
#define MAX_SHOWN_NAME 64
#define CRC_SIZE 4

struct XtAvroReader {
    XtCursor cursor;
    GArray *meta; /* of XtAvroMeta */
    XtAvroSchema *schema;
    XtCodec codec;
    XtView sync;
};

static const struct {
    const char *name;
    XtCodec codec;
} codecs[] = {
    { "null", XT_CODEC_NONE },      { "deflate", XT_CODEC_DEFLATE }, { "snappy", XT_CODEC_SNAPPY },
    { "zstandard", XT_CODEC_ZSTD }, { "bzip2", XT_CODEC_BZIP2 },
};

const char *xt_avro_codec_name(XtCodec codec)
{
    for (gsize i = 0; i < G_N_ELEMENTS(codecs); i++) {
        if (codecs[i].codec == codec)
            return codecs[i].name;
    }
    return NULL;
}

static gboolean find_codec(XtView name, XtCodec *codec, GError **error)
{
    g_auto(XtBuffer) shown = { 0 };

    for (gsize i = 0; i < G_N_ELEMENTS(codecs); i++) {
        if (xt_view_is(name, codecs[i].name)) {
            *codec = codecs[i].codec;
            return TRUE;
        }
    }
    xt_escape_terminal(&shown, xt_view_slice(name, 0, MIN(name.len, MAX_SHOWN_NAME)));
    return xt_fail(error, XT_ERROR_REFUSED,
                   "the Avro codec \"%s\" is not supported; write the file with deflate, snappy, zstandard or bzip2",
                   xt_buffer_text(&shown));
}

static gboolean read_meta(XtAvroReader *reader, GError **error)
{
    static const XtAvroType map = { .kind = XT_AVRO_MAP };

    for (gsize left = 0;;) {
        XtAvroMeta pair;

        if (!xt_avro_next_item(&reader->cursor, &map, &left, error))
            return FALSE;
        if (left == 0)
            return TRUE;
        if (reader->meta->len == MAX_META_PAIRS)
            return xt_fail(error, XT_ERROR_CORRUPT, "it has more than %d keys", MAX_META_PAIRS);
        if (!xt_avro_read_bytes(&reader->cursor, &pair.key, error) ||
            !xt_avro_read_bytes(&reader->cursor, &pair.value, error))
            return FALSE;
        g_array_append_val(reader->meta, pair);
    }
}

static gboolean read_header(XtAvroReader *reader, XtView file, XtAvroCache *cache, GError **error)
{
    XtView codec, schema;

    if (!xt_avro_is_container(file))
        return xt_fail(error, XT_ERROR_CORRUPT, "it does not start as an Avro file does");
    reader->cursor = xt_cursor(file);
    reader->cursor.pos = strlen(XT_AVRO_MAGIC);
    if (!read_meta(reader, error) || !xt_cursor_take(&reader->cursor, XT_AVRO_SYNC_SIZE, &reader->sync, error)) {
        g_prefix_error(error, "the Avro header is damaged or cut short: ");
        return FALSE;
    }
    codec = xt_avro_reader_meta(reader, "avro.codec");
    if (codec.data && !find_codec(codec, &reader->codec, error))
        return FALSE;
    schema = xt_avro_reader_meta(reader, "avro.schema");
    if (!schema.data)
        return xt_fail(error, XT_ERROR_CORRUPT, "the Avro header holds no schema");
    reader->schema = xt_avro_cache_parse(cache, schema, error);
    return reader->schema != NULL;
}

XtAvroReader *xt_avro_reader_new(XtView file, XtAvroCache *cache, GError **error)
{
    g_autoptr(XtAvroReader) reader = g_new0(XtAvroReader, 1);

    reader->meta = g_array_new(FALSE, FALSE, sizeof(XtAvroMeta));
    reader->codec = XT_CODEC_NONE;
    return read_header(reader, file, cache, error) ? g_steal_pointer(&reader) : NULL;
}

void xt_avro_reader_free(XtAvroReader *reader)
{
    if (reader->schema)
        xt_avro_schema_unref(reader->schema);
    g_array_unref(reader->meta);
    g_free(reader);
}

XtAvroSchema *xt_avro_reader_schema(const XtAvroReader *reader)
{
    return reader->schema;
}

XtView xt_avro_reader_meta(const XtAvroReader *reader, const char *key)
{
    /* The last of two wins, as in Java. */
    for (guint i = reader->meta->len; i > 0; i--) {
        const XtAvroMeta *pair = &g_array_index(reader->meta, XtAvroMeta, i - 1);

        if (xt_view_is(pair->key, key))
            return pair->value;
    }
    return xt_view(NULL, 0);
}

const XtAvroMeta *xt_avro_reader_all_meta(const XtAvroReader *reader, gsize *count)
{
    *count = reader->meta->len;
    return &g_array_index(reader->meta, XtAvroMeta, 0);
}

static gboolean blame_block(const XtAvroBlock *block, GError **error)
{
    g_prefix_error(error, "the Avro block at byte %zu is damaged or cut short: ", block->offset);
    return FALSE;
}

static gboolean read_block(XtAvroReader *reader, XtAvroBlock *block, GError **error)
{
    gint64 count, max = block->empty_records ? XT_AVRO_MAX_EMPTY_ITEMS : (gint64)XT_MAX_BLOCK_BYTES;
    XtView sync;

    if (!xt_avro_read_between(&reader->cursor, 0, max, "record count", &count, error) ||
        !xt_avro_read_bytes(&reader->cursor, &block->stored, error) ||
        !xt_cursor_take(&reader->cursor, XT_AVRO_SYNC_SIZE, &sync, error))
        return FALSE;
    if (block->stored.len > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "its size " XT_PAST_BLOCK);
    if (!xt_view_equal(sync, reader->sync))
        return xt_fail(error, XT_ERROR_CORRUPT, "its sync marker is not the header's");
    block->count = (gsize)count;
    return TRUE;
}

/* No checksum covers a count, so one that was damaged to 0 would otherwise drop its records in silence. */
static gboolean check_empty(const XtAvroBlock *block, GError **error)
{
    g_auto(XtBuffer) scratch = { 0 };
    XtCursor records;

    return block->stored.len == 0 ||
           (xt_avro_block_open(block, &scratch, &records, error) && xt_avro_block_finish(block, &records, error));
}

gboolean xt_avro_reader_next(XtAvroReader *reader, XtAvroBlock *block, GError **error)
{
    *block = (XtAvroBlock){ .codec = reader->codec, .empty_records = xt_avro_schema_root(reader->schema)->width == 0 };
    while (block->count == 0 && xt_cursor_left(&reader->cursor)) {
        block->offset = reader->cursor.pos;
        if (!read_block(reader, block, error))
            return blame_block(block, error);
        if (block->count == 0 && !check_empty(block, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean decompress(const XtAvroBlock *block, XtBuffer *out, GError **error)
{
    XtView stored = block->stored;
    gboolean has_crc = block->codec == XT_CODEC_SNAPPY;

    if (has_crc)
        stored.len -= MIN(stored.len, CRC_SIZE);
    if (!xt_decompress(block->codec, stored, XT_MAX_BLOCK_BYTES, out, error))
        return FALSE;
    if (has_crc && xt_load_be(stored.data + stored.len, CRC_SIZE) != xt_crc32(0, xt_buffer_view(out)))
        return xt_fail(error, XT_ERROR_CORRUPT, "its checksum is wrong");
    return TRUE;
}

gboolean xt_avro_block_open(const XtAvroBlock *block, XtBuffer *scratch, XtCursor *records, GError **error)
{
    scratch->len = 0;
    if (block->codec != XT_CODEC_NONE && !decompress(block, scratch, error))
        return blame_block(block, error);
    *records = xt_cursor(block->codec == XT_CODEC_NONE ? block->stored : xt_buffer_view(scratch));
    if (block->count <= records->len || block->empty_records)
        return TRUE;
    xt_fail(error, XT_ERROR_CORRUPT, "it claims %zu records in %zu bytes", block->count, records->len);
    return blame_block(block, error);
}

gboolean xt_avro_block_finish(const XtAvroBlock *block, const XtCursor *records, GError **error)
{
    if (xt_cursor_left(records) == 0)
        return TRUE;
    xt_fail(error, XT_ERROR_CORRUPT, "%zu bytes are left after its %zu records", xt_cursor_left(records), block->count);
    return blame_block(block, error);
}
