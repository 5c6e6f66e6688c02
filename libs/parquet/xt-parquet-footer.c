#include "xt-parquet-metadata.h"

/* The footer's length and the magic. */
#define TRAILER_BYTES 8
#define SMALLEST_FILE (XT_PARQUET_MAGIC_BYTES + TRAILER_BYTES)
#define ENCRYPTED_MAGIC "PARE"

/* The fewest bytes that hold the required fields of each, which bounds what a claimed count can allocate. */
#define LEAST_CHUNK_BYTES 4
#define LEAST_ROW_GROUP_BYTES 7
#define LEAST_KEY_VALUE_BYTES 3

typedef struct {
    XtThriftReader reader;
    XtParquetFooter *footer;
    XtArena *arena;
    guint64 file_size;
    guint8 *orders; /* XtParquetOrder, per leaf */
    gsize n_orders;
    gsize n_entries; /* so far, against XT_MAX_FOOTER_ENTRIES */
    gboolean has_row_groups;
    gboolean stops_after_schema;
} Parser;

/* Starts a list of structs that are kept. Returns: their number, or 0 after a failure. */
static gsize read_entries(Parser *parser, gsize least_bytes)
{
    gsize count = xt_thrift_read_list(&parser->reader, XT_THRIFT_STRUCT, least_bytes);

    parser->n_entries += count;
    if (parser->n_entries <= XT_MAX_FOOTER_ENTRIES)
        return count;
    xt_thrift_fail(&parser->reader, "its number of entries " XT_PAST_FOOTER_ENTRIES);
    return 0;
}

static void decode_column_metadata(XtThriftReader *reader, XtParquetChunk *chunk)
{
    gint64 dictionary_offset = 0;

    /* The format requires these, so one that stays negative shows damage. */
    chunk->offset = chunk->compressed_size = chunk->uncompressed_size = -1;
    for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
        switch (field.key) {
        case XT_THRIFT_KEY(4, I32):
            chunk->codec = (XtParquetCodec)xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(5, I64):
            chunk->n_values = xt_thrift_read_i64(reader);
            break;
        case XT_THRIFT_KEY(6, I64):
            chunk->uncompressed_size = xt_thrift_read_i64(reader);
            break;
        case XT_THRIFT_KEY(7, I64):
            chunk->compressed_size = xt_thrift_read_i64(reader);
            break;
        case XT_THRIFT_KEY(9, I64):
            chunk->offset = xt_thrift_read_i64(reader);
            break;
        case XT_THRIFT_KEY(11, I64):
            dictionary_offset = xt_thrift_read_i64(reader);
            break;
        case XT_THRIFT_KEY(12, STRUCT):
            xt_parquet_statistics_decode(reader, &chunk->statistics);
            break;
        default:
            xt_thrift_skip_field(reader, &field);
        }
    }
    /* Writers use 0 for either page that is not there. */
    if (dictionary_offset > 0 && (dictionary_offset < chunk->offset || chunk->offset == 0))
        chunk->offset = dictionary_offset;
}

static void decode_chunk(Parser *parser, XtParquetChunk *chunk)
{
    static const XtParquetStatistics unknown = { XT_PARQUET_UNKNOWN, XT_PARQUET_UNKNOWN };
    XtThriftReader *reader = &parser->reader;

    *chunk = (XtParquetChunk){ .n_values = -1, .statistics = unknown };
    for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
        chunk->is_encrypted |= field.key == XT_THRIFT_KEY(8, STRUCT);
        if (field.key == XT_THRIFT_KEY(1, BINARY))
            chunk->is_external = xt_thrift_read_binary(reader).len > 0;
        else if (field.key == XT_THRIFT_KEY(3, STRUCT))
            decode_column_metadata(reader, chunk);
        else
            xt_thrift_skip_field(reader, &field);
    }
    if (chunk->is_encrypted) {
        chunk->n_values = MAX(chunk->n_values, 0);
        chunk->statistics = unknown;
    }
    if (chunk->n_values < 0 || chunk->offset < 0 || chunk->compressed_size < 0 || chunk->uncompressed_size < 0)
        xt_thrift_fail(reader, "a column chunk has a missing or negative size");
    else if (!chunk->is_external && (guint64)chunk->offset + (guint64)chunk->compressed_size > parser->file_size)
        xt_thrift_fail(reader, "a column chunk lies past the end of the file");
}

static void add_size(XtThriftReader *reader, gint64 *total, gint64 size)
{
    if (size < 0 || size > G_MAXINT64 - *total)
        xt_thrift_fail(reader, "a size or a row count is missing or out of range");
    else
        *total += size;
}

static void decode_chunks(Parser *parser, XtParquetRowGroup *group)
{
    XtThriftReader *reader = &parser->reader;
    gsize count = read_entries(parser, LEAST_CHUNK_BYTES);
    XtParquetChunk *chunks;

    if (count > XT_MAX_FIELDS) {
        xt_thrift_fail(reader, "a row group " XT_PAST_FIELDS);
        return;
    }
    group->chunks = chunks = xt_arena_alloc(parser->arena, count * sizeof *chunks);
    group->n_chunks = (guint)count;
    /* The row group's own offset is not used: some releases of parquet-mr wrote it wrongly. */
    for (gsize i = 0; i < count && !reader->problem; i++) {
        decode_chunk(parser, &chunks[i]);
        if (group->offset == 0 || (chunks[i].offset > 0 && chunks[i].offset < group->offset))
            group->offset = chunks[i].offset;
        add_size(reader, &group->compressed_size, chunks[i].compressed_size);
        add_size(reader, &group->uncompressed_size, chunks[i].uncompressed_size);
    }
}

static void decode_row_groups(Parser *parser)
{
    XtThriftReader *reader = &parser->reader;
    XtParquetFooter *footer = parser->footer;
    gsize count = read_entries(parser, LEAST_ROW_GROUP_BYTES);
    XtParquetRowGroup *groups = xt_arena_alloc(parser->arena, count * sizeof *groups);

    parser->has_row_groups = TRUE;
    footer->row_groups = groups;
    footer->n_row_groups = (guint)count;
    footer->n_rows = 0;
    for (gsize i = 0; i < count && !reader->problem; i++) {
        groups[i] = (XtParquetRowGroup){ .n_rows = -1 };
        for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
            if (field.key == XT_THRIFT_KEY(1, LIST))
                decode_chunks(parser, &groups[i]);
            else if (field.key == XT_THRIFT_KEY(3, I64))
                groups[i].n_rows = xt_thrift_read_i64(reader);
            else
                xt_thrift_skip_field(reader, &field);
        }
        add_size(reader, &footer->n_rows, groups[i].n_rows);
    }
}

static void decode_key_values(Parser *parser)
{
    XtThriftReader *reader = &parser->reader;
    gsize count = read_entries(parser, LEAST_KEY_VALUE_BYTES);
    XtParquetKeyValue *pairs = xt_arena_alloc(parser->arena, count * sizeof *pairs);

    parser->footer->key_values = pairs;
    parser->footer->n_key_values = (guint)count;
    for (gsize i = 0; i < count && !reader->problem; i++) {
        pairs[i] = (XtParquetKeyValue){ 0 };
        for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
            if (field.key == XT_THRIFT_KEY(1, BINARY))
                pairs[i].key = xt_thrift_read_binary(reader);
            else if (field.key == XT_THRIFT_KEY(2, BINARY))
                pairs[i].value = xt_thrift_read_binary(reader);
            else
                xt_thrift_skip_field(reader, &field);
        }
        if (!pairs[i].key.data)
            xt_thrift_fail(reader, "an entry of the metadata has no key");
    }
}

static void decode_orders(Parser *parser)
{
    parser->n_orders = xt_thrift_read_list(&parser->reader, XT_THRIFT_STRUCT, 1);
    parser->orders = xt_arena_alloc(parser->arena, parser->n_orders);
    for (gsize i = 0; i < parser->n_orders && !parser->reader.problem; i++) {
        guint16 order = xt_thrift_read_choice(&parser->reader);

        parser->orders[i] = order == 0 || order >= XT_PARQUET_ORDER_UNKNOWN ? XT_PARQUET_ORDER_UNKNOWN : (guint8)order;
    }
}

static void decode_file_metadata(Parser *parser)
{
    XtThriftReader *reader = &parser->reader;
    XtParquetFooter *footer = parser->footer;

    for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
        gsize start = reader->cursor.pos;

        switch (field.key) {
        case XT_THRIFT_KEY(2, LIST):
            xt_parquet_schema_decode(reader, &footer->schema);
            footer->schema_bytes = xt_view(reader->cursor.data + start, reader->cursor.pos - start);
            if (parser->stops_after_schema)
                return;
            break;
        case XT_THRIFT_KEY(4, LIST):
            decode_row_groups(parser);
            break;
        case XT_THRIFT_KEY(5, LIST):
            decode_key_values(parser);
            break;
        case XT_THRIFT_KEY(6, BINARY):
            footer->created_by = xt_thrift_read_binary(reader);
            break;
        case XT_THRIFT_KEY(7, LIST):
            decode_orders(parser);
            break;
        default:
            footer->is_encrypted |= field.key == XT_THRIFT_KEY(8, STRUCT);
            xt_thrift_skip_field(reader, &field);
        }
    }
    if (!footer->schema.root || !parser->has_row_groups)
        xt_thrift_fail(reader, "the schema or the list of row groups is missing");
}

static XtParquetOrder order_of(const Parser *parser, guint leaf)
{
    if (parser->n_orders == 0)
        return XT_PARQUET_ORDER_UNSTATED;
    return parser->n_orders == parser->footer->schema.n_leaves ? parser->orders[leaf] : XT_PARQUET_ORDER_UNKNOWN;
}

/* A second pass, because the writer's name and the column orders come after the row groups. */
static gboolean vet_row_groups(const Parser *parser, GError **error)
{
    const XtParquetFooter *footer = parser->footer;
    XtParquetQuirks quirks = xt_parquet_quirks_of(footer->created_by);

    for (guint i = 0; i < footer->n_row_groups; i++) {
        const XtParquetRowGroup *group = &footer->row_groups[i];

        if (group->n_chunks != footer->schema.n_leaves)
            return xt_fail(error, XT_ERROR_CORRUPT,
                           "the Parquet footer is damaged: row group %u has %u columns, but the schema has %u", i,
                           group->n_chunks, footer->schema.n_leaves);
        for (guint leaf = 0; leaf < group->n_chunks; leaf++)
            xt_parquet_statistics_vet((XtParquetChunk *)&group->chunks[leaf], footer->schema.leaves[leaf],
                                      order_of(parser, leaf), &quirks);
    }
    return TRUE;
}

/* The file does not end like Parquet. Its start tells whether it ever was. */
static void explain_bad_end(const XtParquetInput *input, GError **error)
{
    g_autoptr(GBytes) head = NULL;

    if (input->size == 0) {
        xt_fail(error, XT_ERROR_CORRUPT, "not a Parquet file: it is empty");
        return;
    }
    if (!(head = xt_parquet_input_read(input, 0, (gsize)MIN(input->size, XT_PARQUET_MAGIC_BYTES), error)))
        return;
    if (xt_view_is(xt_view_of_bytes(head), XT_PARQUET_MAGIC) || xt_view_is(xt_view_of_bytes(head), ENCRYPTED_MAGIC))
        xt_fail(error, XT_ERROR_CORRUPT,
                "the Parquet file is cut short or still being written: no footer ends at byte %" G_GUINT64_FORMAT,
                input->size);
    else
        xt_fail(error, XT_ERROR_CORRUPT,
                "not a Parquet file: it neither starts nor ends with \"" XT_PARQUET_MAGIC "\"");
}

/* Sets the footer's bytes, which end with the trailer, and its tail_length. */
static gboolean fetch_tail(XtParquetFooter *footer, const XtParquetInput *input, GError **error)
{
    gsize wanted = input->tail_length ? MAX(input->tail_length, TRAILER_BYTES) : XT_PARQUET_TAIL_LENGTH;
    gsize first = (gsize)MIN(input->size, wanted);
    XtView tail = { 0 };
    guint64 length;

    if (input->size >= SMALLEST_FILE) {
        if (!(footer->bytes = xt_parquet_input_read(input, input->size - first, first, error)))
            return FALSE;
        tail = xt_view_of_bytes(footer->bytes);
    }
    if (xt_view_has_suffix(tail, ENCRYPTED_MAGIC))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "the Parquet footer is encrypted; rewrite the file with a plain-text footer or no encryption");
    if (!xt_view_has_suffix(tail, XT_PARQUET_MAGIC)) {
        explain_bad_end(input, error);
        return FALSE;
    }
    length = xt_load_le(tail.data + tail.len - TRAILER_BYTES, 4);
    if (length <= input->size - SMALLEST_FILE && length > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "its footer " XT_PAST_BLOCK);
    if (length > input->size - SMALLEST_FILE)
        return xt_fail(error, XT_ERROR_CORRUPT,
                       "the Parquet file is cut short or damaged: its footer claims %" G_GUINT64_FORMAT
                       " of its %" G_GUINT64_FORMAT " bytes",
                       length, input->size);
    footer->tail_length = (gsize)length + TRAILER_BYTES;
    if (footer->tail_length <= first)
        return TRUE;
    g_bytes_unref(footer->bytes);
    footer->bytes = xt_parquet_input_read(input, input->size - footer->tail_length, footer->tail_length, error);
    return footer->bytes != NULL;
}

static XtParquetFooter *read_footer(const XtParquetInput *input, gboolean stops_after_schema, GError **error)
{
    g_autoptr(XtParquetFooter) footer = g_new0(XtParquetFooter, 1);
    Parser parser = { .footer = footer, .arena = &footer->schema.arena, .file_size = input->size };
    XtView tail;

    parser.stops_after_schema = stops_after_schema;
    if (!fetch_tail(footer, input, error))
        return NULL;
    tail = xt_view_of_bytes(footer->bytes);
    parser.reader.cursor =
        xt_cursor(xt_view_slice(tail, tail.len - footer->tail_length, footer->tail_length - TRAILER_BYTES));
    decode_file_metadata(&parser);
    if (!xt_thrift_check(&parser.reader, "the Parquet footer", error) || !vet_row_groups(&parser, error))
        return NULL;
    return g_steal_pointer(&footer);
}

XtParquetFooter *xt_parquet_footer_read(const XtParquetInput *input, GError **error)
{
    return read_footer(input, FALSE, error);
}

XtParquetFooter *xt_parquet_footer_read_schema(const XtParquetInput *input, GError **error)
{
    return read_footer(input, TRUE, error);
}

gboolean xt_parquet_footer_lookup(const XtParquetFooter *footer, const char *key, XtView *value)
{
    for (guint i = 0; i < footer->n_key_values; i++) {
        if (xt_view_is(footer->key_values[i].key, key)) {
            *value = footer->key_values[i].value;
            return TRUE;
        }
    }
    return FALSE;
}

void xt_parquet_footer_free(XtParquetFooter *footer)
{
    if (!footer)
        return;
    xt_arena_clear(&footer->schema.arena);
    g_bytes_unref(footer->bytes);
    g_free(footer);
}
