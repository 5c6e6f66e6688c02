#include "xt-hfile-reader.h"
#include "xt-compress.h"
#include "xt-hfile-format.h"
#include "xt-limits.h"

#define FIRST_WINDOW ((gsize)32 << 10)
#define LARGEST_WINDOW ((gsize)2 << 20)

typedef struct {
    guint64 offset;
    XtView key; /* no key of the block is below it */
} IndexEntry;

struct XtHFile {
    XtInput *input;
    guint64 offset, size; /* of all but the trailer */
    guint64 trailer[XT_HFILE_FIELD_END];
    XtCodec codec;
    gboolean sequence_numbers; /* one follows each value */
    XtBuffer index_payload, info_payload;
    GArray *index; /* of IndexEntry; empty if the index has several levels */
    XtView schema;
};

/* A cursor that goes on reading where its window ends gets a larger one each time. */
static gboolean peek(XtHFileCursor *cursor, guint64 offset, guint64 len, XtView *out, GError **error)
{
    const XtHFile *file = cursor->file;
    gsize held = cursor->window ? g_bytes_get_size(cursor->window) : 0;
    gboolean onward = held && offset >= cursor->window_offset && offset <= cursor->window_offset + held;

    if (offset > file->size || len > file->size - offset || len > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "the block at byte %" G_GUINT64_FORMAT " runs past the HFile's end",
                       offset);
    if (!onward || offset + len > cursor->window_offset + held) {
        gsize wanted = MAX(len, onward ? MIN(2 * held, LARGEST_WINDOW) : FIRST_WINDOW);

        g_clear_pointer(&cursor->window, g_bytes_unref);
        cursor->window_offset = offset;
        cursor->window = xt_input_read(file->input, file->offset + offset, MIN(wanted, file->size - offset), error);
        if (!cursor->window)
            return FALSE;
    }
    *out = xt_view_slice(xt_view_of_bytes(cursor->window), offset - cursor->window_offset, len);
    return TRUE;
}

/* Steps over the block at `cursor->next_block`. Its payload goes to @out if it has this @magic. */
static gboolean read_block(XtHFileCursor *cursor, const char *magic, XtBuffer *out, gboolean *matches, GError **error)
{
    guint64 offset = cursor->next_block, stored, plain, checked;
    XtView bytes = { 0 };

    if (!peek(cursor, offset, XT_HFILE_HEADER_SIZE, &bytes, error))
        return FALSE;
    stored = xt_load_be(bytes.data + XT_HFILE_AT_STORED_SIZE, 4);
    plain = xt_load_be(bytes.data + XT_HFILE_AT_PLAIN_SIZE, 4);
    checked = xt_load_be(bytes.data + XT_HFILE_AT_CHECKED_SIZE, 4);
    cursor->next_block = offset + XT_HFILE_HEADER_SIZE + stored;
    *matches = xt_view_has_prefix(bytes, magic);
    if (!*matches)
        return TRUE;
    if (MAX(plain, stored) > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "the block at byte %" G_GUINT64_FORMAT " " XT_PAST_BLOCK, offset);
    if (checked < XT_HFILE_HEADER_SIZE || checked - XT_HFILE_HEADER_SIZE > stored)
        return xt_fail(error, XT_ERROR_CORRUPT, "the block at byte %" G_GUINT64_FORMAT " has impossible sizes", offset);
    if (cursor->file->codec == XT_CODEC_NONE)
        checked = XT_HFILE_HEADER_SIZE + MIN(plain, stored);
    /* The listing of one huge folder is not held longer than it is needed. */
    if (out->capacity > LARGEST_WINDOW)
        xt_buffer_clear(out);
    out->len = 0;
    if (!peek(cursor, offset + XT_HFILE_HEADER_SIZE, checked - XT_HFILE_HEADER_SIZE, &bytes, error) ||
        !xt_decompress(cursor->file->codec, bytes, plain, out, error))
        return FALSE;
    if (bytes.len > LARGEST_WINDOW)
        g_clear_pointer(&cursor->window, g_bytes_unref);
    if (out->len != plain)
        return xt_fail(error, XT_ERROR_CORRUPT, "the block at byte %" G_GUINT64_FORMAT " is cut short", offset);
    return TRUE;
}

static gboolean read_block_at(XtHFileCursor *cursor, guint64 offset, const char *magic, XtBuffer *out, GError **error)
{
    gboolean matches;

    cursor->next_block = offset;
    if (!read_block(cursor, magic, out, &matches, error))
        return FALSE;
    return matches ||
           xt_fail(error, XT_ERROR_CORRUPT, "there is no %s block at byte %" G_GUINT64_FORMAT, magic, offset);
}

/* Hadoop's variable-length integer: itself, or a byte that counts those which follow. */
static gboolean read_vint(XtCursor *cursor, guint64 *out, GError **error)
{
    if (!xt_cursor_read_be(cursor, 1, out, error))
        return FALSE;
    if (*out < 0x80)
        return TRUE;
    if (*out < 0x88 || *out > 0x8f)
        return xt_fail(error, XT_ERROR_CORRUPT, "a length or sequence number is negative");
    return xt_cursor_read_be(cursor, 0x90 - *out, out, error);
}

/* Hudi's key is the row of HBase's, which the rest of a cell's coordinates follow. */
static gboolean read_row(XtCursor *cursor, guint64 key_len, XtView *row, GError **error)
{
    XtCursor key;
    XtView bytes;
    guint64 len;

    if (!xt_cursor_take(cursor, key_len, &bytes, error))
        return FALSE;
    key = xt_cursor(bytes);
    return xt_cursor_read_be(&key, 2, &len, error) && xt_cursor_take(&key, len, row, error);
}

typedef struct {
    guint64 number;
    guint64 value;
    XtView bytes;
} ProtobufField;

static gboolean read_sized(XtCursor *cursor, XtView *out, GError **error)
{
    guint64 len;

    return xt_cursor_read_varint(cursor, &len, error) && xt_cursor_take(cursor, len, out, error);
}

static gboolean read_field(XtCursor *message, ProtobufField *field, GError **error)
{
    guint64 tag;

    if (!xt_cursor_read_varint(message, &tag, error))
        return FALSE;
    *field = (ProtobufField){ .number = tag >> 3 };
    if ((tag & 7) == XT_PROTOBUF_VARINT)
        return xt_cursor_read_varint(message, &field->value, error);
    if ((tag & 7) == XT_PROTOBUF_BYTES)
        return read_sized(message, &field->bytes, error);
    return xt_fail(error, XT_ERROR_CORRUPT, "a protobuf field has the unexpected wire type %u", (guint)(tag & 7));
}

static gboolean open_message(XtView bytes, const char *magic, XtCursor *message, GError **error)
{
    XtCursor cursor = xt_cursor(bytes);

    if (!xt_view_has_prefix(bytes, magic))
        return xt_fail(error, XT_ERROR_CORRUPT, "the HFile lacks the mark %s, so it is cut short or damaged", magic);
    cursor.pos = strlen(magic);
    if (!read_sized(&cursor, &bytes, error))
        return FALSE;
    *message = xt_cursor(bytes);
    return TRUE;
}

static gboolean read_trailer(XtHFile *file, GError **error)
{
    g_autoptr(GBytes) trailer = xt_input_read(file->input, file->offset + file->size, XT_HFILE_TRAILER_SIZE, error);
    XtCursor message = { 0 };
    ProtobufField field;

    if (!trailer || !open_message(xt_view_of_bytes(trailer), XT_HFILE_MAGIC_TRAILER, &message, error))
        return FALSE;
    file->trailer[XT_HFILE_CODEC] = XT_HFILE_CODEC_NONE;
    while (xt_cursor_left(&message)) {
        if (!read_field(&message, &field, error))
            return FALSE;
        if (field.number < XT_HFILE_FIELD_END)
            file->trailer[field.number] = field.value;
    }
    if (file->trailer[XT_HFILE_CODEC] == XT_HFILE_CODEC_GZIP)
        file->codec = XT_CODEC_GZIP;
    else if (file->trailer[XT_HFILE_CODEC] != XT_HFILE_CODEC_NONE)
        return xt_fail(error, XT_ERROR_REFUSED, "the HFile is compressed with another codec than gzip");
    return TRUE;
}

static gboolean read_index(XtHFile *file, XtHFileCursor *blocks, GError **error)
{
    XtCursor cursor;

    if (file->trailer[XT_HFILE_INDEX_LEVELS] > 1)
        return TRUE;
    if (!read_block_at(blocks, file->trailer[XT_HFILE_INDEX_OFFSET], XT_HFILE_MAGIC_INDEX, &file->index_payload, error))
        return FALSE;
    cursor = xt_cursor(xt_buffer_view(&file->index_payload));
    for (guint64 i = 0; i < file->trailer[XT_HFILE_INDEX_COUNT]; i++) {
        IndexEntry entry;
        guint64 key_len;

        if (!xt_cursor_read_be(&cursor, 8, &entry.offset, error) || !xt_cursor_skip(&cursor, 4, error) ||
            !read_vint(&cursor, &key_len, error) || !read_row(&cursor, key_len, &entry.key, error))
            return FALSE;
        g_array_append_val(file->index, entry);
    }
    return TRUE;
}

static gboolean read_info(XtHFile *file, XtHFileCursor *blocks, GError **error)
{
    XtCursor message = { 0 };

    if (!read_block_at(blocks, file->trailer[XT_HFILE_INFO_OFFSET], XT_HFILE_MAGIC_INFO, &file->info_payload, error) ||
        !open_message(xt_buffer_view(&file->info_payload), XT_HFILE_MAGIC_PROTOBUF, &message, error))
        return FALSE;
    while (xt_cursor_left(&message)) {
        ProtobufField entry, name, value;
        XtCursor pair;

        if (!read_field(&message, &entry, error))
            return FALSE;
        pair = xt_cursor(entry.bytes);
        if (!read_field(&pair, &name, error) || !read_field(&pair, &value, error))
            return FALSE;
        if (xt_view_is(name.bytes, XT_HFILE_INFO_SCHEMA))
            file->schema = value.bytes;
        if (xt_view_is(name.bytes, XT_HFILE_INFO_KEY_VALUE_VERSION))
            file->sequence_numbers = value.bytes.len == 4 && xt_load_be(value.bytes.data, 4) == 1;
    }
    return TRUE;
}

XtHFile *xt_hfile_open(XtInput *input, guint64 offset, guint64 size, GError **error)
{
    g_autoptr(XtHFile) file = g_new0(XtHFile, 1);
    g_auto(XtHFileCursor) blocks = { .file = file };

    file->index = g_array_new(FALSE, FALSE, sizeof(IndexEntry));
    if (size < XT_HFILE_TRAILER_SIZE) {
        xt_fail(error, XT_ERROR_CORRUPT, "the HFile is cut short");
        return NULL;
    }
    file->input = input;
    file->offset = offset;
    file->size = size - XT_HFILE_TRAILER_SIZE;
    if (!read_trailer(file, error) || !read_index(file, &blocks, error) || !read_info(file, &blocks, error))
        return NULL;
    return g_steal_pointer(&file);
}

XtView xt_hfile_schema(const XtHFile *file)
{
    return file->schema;
}

guint64 xt_hfile_entry_count(const XtHFile *file)
{
    return file->trailer[XT_HFILE_ENTRY_COUNT];
}

guint xt_hfile_block_count(const XtHFile *file)
{
    gboolean is_like_ours =
        file->codec == XT_CODEC_GZIP && file->sequence_numbers && file->trailer[XT_HFILE_META_COUNT] == 0;

    return is_like_ours ? file->index->len : 0;
}

XtHFileBlock xt_hfile_block(const XtHFile *file, guint index)
{
    const IndexEntry *entry = &g_array_index(file->index, IndexEntry, index);
    guint64 end = index + 1 < file->index->len ? entry[1].offset : file->trailer[XT_HFILE_INDEX_OFFSET];

    return (XtHFileBlock){ file, entry->offset, end - entry->offset, entry->key };
}

gboolean xt_hfile_read_stored(XtHFileCursor *cursor, const XtHFileBlock *block, XtView *bytes, GError **error)
{
    if (!peek(cursor, block->offset, block->size, bytes, error))
        return FALSE;
    if (bytes->len < XT_HFILE_HEADER_SIZE || !xt_view_has_prefix(*bytes, XT_HFILE_MAGIC_DATA) ||
        xt_load_be(bytes->data + XT_HFILE_AT_STORED_SIZE, 4) != bytes->len - XT_HFILE_HEADER_SIZE)
        return xt_fail(error, XT_ERROR_CORRUPT, "there is no data block at byte %" G_GUINT64_FORMAT, block->offset);
    return TRUE;
}

void xt_hfile_free(XtHFile *file)
{
    if (!file)
        return;
    g_array_unref(file->index);
    xt_buffer_clear(&file->index_payload);
    xt_buffer_clear(&file->info_payload);
    g_free(file);
}

gboolean xt_hfile_next(XtHFileCursor *cursor, GError **error)
{
    const XtHFile *file = cursor->file;
    XtCursor *entries = &cursor->entries;
    guint64 key_len, value_len, sequence;

    cursor->key = (XtView){ 0 };
    while (xt_cursor_left(entries) == 0) {
        gboolean is_data;

        if (file->trailer[XT_HFILE_ENTRY_COUNT] == 0 || cursor->next_block > file->trailer[XT_HFILE_LAST_BLOCK] ||
            cursor->next_block == file->trailer[XT_HFILE_INDEX_OFFSET])
            return TRUE;
        cursor->block = cursor->next_block;
        *entries = (XtCursor){ 0 };
        if (!read_block(cursor, XT_HFILE_MAGIC_DATA, &cursor->payload, &is_data, error))
            return FALSE;
        if (is_data)
            *entries = xt_cursor(xt_buffer_view(&cursor->payload));
        else if (file->trailer[XT_HFILE_INDEX_LEVELS] <= 1)
            return xt_fail(error, XT_ERROR_CORRUPT, "there is no data block at byte %" G_GUINT64_FORMAT, cursor->block);
    }
    return xt_cursor_read_be(entries, 4, &key_len, error) && xt_cursor_read_be(entries, 4, &value_len, error) &&
           read_row(entries, key_len, &cursor->key, error) &&
           xt_cursor_take(entries, value_len, &cursor->value, error) &&
           (!file->sequence_numbers || read_vint(entries, &sequence, error));
}

/* Returns: the offset of the last block that starts below @key, or else of the first. */
static guint64 find_block(const XtHFile *file, XtView key)
{
    guint low = 0, high = file->index->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (xt_view_compare(g_array_index(file->index, IndexEntry, middle).key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? g_array_index(file->index, IndexEntry, low - 1).offset : file->trailer[XT_HFILE_FIRST_BLOCK];
}

gboolean xt_hfile_seek(XtHFileCursor *cursor, XtView key, GError **error)
{
    guint64 block = find_block(cursor->file, key);

    if (!cursor->started || (cursor->key.data && cursor->block < block)) {
        cursor->started = TRUE;
        cursor->entries = (XtCursor){ 0 };
        cursor->next_block = block;
        if (!xt_hfile_next(cursor, error))
            return FALSE;
    }
    while (cursor->key.data && xt_view_compare(cursor->key, key) < 0) {
        if (!xt_hfile_next(cursor, error))
            return FALSE;
    }
    return TRUE;
}

void xt_hfile_cursor_clear(XtHFileCursor *cursor)
{
    g_clear_pointer(&cursor->window, g_bytes_unref);
    xt_buffer_clear(&cursor->payload);
}
