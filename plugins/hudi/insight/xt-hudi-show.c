#include "xt-hudi-show.h"

#include "xt-hfile-reader.h"
#include "xt-json-typed.h"
#include "xt-number.h"
#include "xt-parquet-show.h"
#include "xt-roaring.h"

#define MAX_SHOWN_POSITIONS 1000000
#define FIRST_LOGICAL_VALUE_TYPE 10

/* clang-format off */
#define WRAPPER(name, type) \
    "{\"type\":\"record\",\"name\":\"" name "Wrapper\",\"fields\":[{\"name\":\"value\",\"type\":" type "}]}"

/* A delete block does not hold its schema. */
static const char deletes_schema[] =
    "{\"type\":\"array\",\"items\":{\"type\":\"record\",\"name\":\"HoodieDeleteRecord\",\"fields\":["
    "{\"name\":\"recordKey\",\"type\":[\"null\",\"string\"]},"
    "{\"name\":\"partitionPath\",\"type\":[\"null\",\"string\"]},"
    "{\"name\":\"orderingVal\",\"type\":[\"null\","
        WRAPPER("Boolean", "\"boolean\"") "," WRAPPER("Int", "\"int\"") "," WRAPPER("Long", "\"long\"") ","
        WRAPPER("Float", "\"float\"") "," WRAPPER("Double", "\"double\"") "," WRAPPER("Bytes", "\"bytes\"") ","
        WRAPPER("String", "\"string\"") "," WRAPPER("Date", "\"int\"") ","
        WRAPPER("Decimal", "{\"type\":\"bytes\",\"logicalType\":\"decimal\",\"precision\":30,\"scale\":15}") ","
        WRAPPER("TimeMicros", "{\"type\":\"long\",\"logicalType\":\"time-micros\"}") ","
        WRAPPER("TimestampMicros", "\"long\"") ","
        WRAPPER("Array", "[\"null\",{\"type\":\"array\",\"items\":[\"null\","
            "\"BooleanWrapper\",\"IntWrapper\",\"LongWrapper\",\"FloatWrapper\",\"DoubleWrapper\",\"BytesWrapper\","
            "\"StringWrapper\",\"DateWrapper\",\"DecimalWrapper\",\"TimeMicrosWrapper\",\"TimestampMicrosWrapper\","
            WRAPPER("LocalDate", "\"int\"") "]}]")
    "]}]}}";
/* clang-format on */

/* ---- Records ---- */

/* Since Hudi 1.1, a bound is a primitive, and the "valueType" beside it says what it stands for. */
static gboolean show_by_value_type(XtJsonWriter *json, const XtAvroValue *value, const XtAvroValue *type)
{
    static const char *const logical_types[] = {
        "decimal",
        "uuid",
        "date",
        "time-millis",
        "time-micros",
        "timestamp-millis",
        "timestamp-micros",
        "timestamp-nanos",
        "local-timestamp-millis",
        "local-timestamp-micros",
        "local-timestamp-nanos",
    };
    guint64 index = (guint64)xt_avro_as_long(xt_avro_get(type, "typeOrdinal"), 0) - FIRST_LOGICAL_VALUE_TYPE;
    g_autofree char *digits = xt_view_dup(xt_avro_as_view(xt_avro_get(type, "additionalInfo")));
    const char *comma = strchr(digits, ',');
    gint64 scale;

    if (!comma || !xt_number_parse_between(xt_view_of(comma + 1), 0, G_MAXINT32, &scale))
        scale = -1;
    return index < G_N_ELEMENTS(logical_types) && xt_avro_show_as(json, value, logical_types[index], (gint32)scale);
}

/* Bounds and ordering values are wrapped in a record, whose name is their type. */
static gboolean show_wrapped(XtJsonWriter *json, const XtAvroPlace *place, gpointer unused)
{
    const XtAvroType *type = place->value->type;
    const XtAvroValue *value = xt_avro_get(place->value, "value");
    const char *logical_type = NULL;

    if (type->kind != XT_AVRO_RECORD || type->count != 1 || !g_str_has_suffix(type->name, "Wrapper") || !value)
        return FALSE;
    if (g_str_has_suffix(type->name, "DateWrapper"))
        logical_type = "date";
    else if (g_str_equal(type->name, "TimestampMicrosWrapper"))
        logical_type = "timestamp-micros";
    if (!xt_avro_show_as(json, value, logical_type, 0) &&
        !(place->up && show_by_value_type(json, value, xt_avro_get(place->up->value, "valueType"))))
        xt_avro_show(json, value, show_wrapped, NULL);
    return TRUE;
}

/* Ends the open object with @value as its member @key. */
static gboolean give_member(XtJsonStream *out, const char *key, const XtAvroValue *value, GError **error)
{
    xt_json_write_key(&out->json, key);
    xt_avro_show(&out->json, value, show_wrapped, NULL);
    return xt_json_stream_end(out, error);
}

static const XtAvroValue *decode_whole(XtView bytes, const XtAvroSchema *schema, XtArena *arena, GError **error)
{
    XtCursor cursor = xt_cursor(bytes);
    const XtAvroValue *value = xt_avro_decode(&cursor, xt_avro_schema_root(schema), arena, error);

    if (value && xt_cursor_left(&cursor) > 0) {
        xt_fail(error, XT_ERROR_CORRUPT, "a record is longer than its schema");
        return NULL;
    }
    return value;
}

/* ---- HFiles ---- */

static gboolean give_entries(const XtHFile *file, XtView schema_text, XtJsonStream *out, GError **error)
{
    g_auto(XtHFileCursor) cursor = { .file = file };
    g_autoptr(XtAvroSchema) schema = NULL;

    if (!xt_hfile_seek(&cursor, xt_view_of(""), error) ||
        (cursor.key.data && !(schema = xt_avro_schema_parse(schema_text, error))))
        return FALSE;
    while (cursor.key.data) {
        g_auto(XtArena) arena = { 0 };
        const XtAvroValue *record = decode_whole(cursor.value, schema, &arena, error);

        xt_json_write_key(xt_json_stream_begin(out), "key");
        xt_json_write_text(&out->json, cursor.key);
        if (!record || !give_member(out, "record", record, error) || !xt_hfile_next(&cursor, error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_hudi_show_hfile(XtInput *input, XtJsonStream *out, GError **error)
{
    g_autoptr(XtHFile) file = xt_hfile_open(input, 0, xt_input_size(input), error);

    if (!file)
        return FALSE;
    xt_json_write_key(xt_json_stream_begin_header(out, "hudi-hfile"), "schema");
    xt_json_write_embedded(&out->json, xt_hfile_schema(file));
    return xt_json_stream_end(out, error) && give_entries(file, xt_hfile_schema(file), out, error);
}

/* ---- Logs ---- */

/* A version, a count, and each record after its length. */
gboolean xt_hudi_block_for_each(XtHudiLog *log, const XtHudiBlock *block, XtAvroRecordFunc func, gpointer data,
                                GError **error)
{
    g_autoptr(XtAvroSchema) schema = xt_avro_schema_parse(block->header[XT_HUDI_HEADER_SCHEMA], error);
    g_autoptr(GBytes) content = schema ? xt_hudi_log_content(log, block, error) : NULL;
    guint64 count, size;
    XtCursor cursor;

    if (!content)
        return FALSE;
    cursor = xt_cursor(xt_view_of_bytes(content));
    if (!xt_cursor_skip(&cursor, 4, error) || !xt_cursor_read_be(&cursor, 4, &count, error))
        return FALSE;
    for (; count > 0; count--) {
        g_auto(XtArena) arena = { 0 };
        const XtAvroValue *record;
        XtView bytes;

        if (!xt_cursor_read_be(&cursor, 4, &size, error) || !xt_cursor_take(&cursor, size, &bytes, error) ||
            !(record = decode_whole(bytes, schema, &arena, error)) || !func(record, data, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean give_record(const XtAvroValue *record, gpointer out, GError **error)
{
    xt_json_stream_begin(out);
    return give_member(out, "record", record, error);
}

static gboolean give_deletes(XtView content, XtJsonStream *out, GError **error)
{
    g_autoptr(XtAvroSchema) schema = xt_avro_schema_parse(xt_view_of(deletes_schema), error);
    XtCursor cursor = xt_cursor(content);
    g_auto(XtArena) arena = { 0 };
    const XtAvroValue *deletes;
    guint64 version, size;
    XtView list;

    if (!schema || !xt_cursor_read_be(&cursor, 4, &version, error) || !xt_cursor_read_be(&cursor, 4, &size, error) ||
        !xt_cursor_take(&cursor, size, &list, error))
        return FALSE;
    if (version != XT_HUDI_AVRO_DELETES) {
        xt_json_member_string(xt_json_stream_begin(out), "undecoded", "Hudi before 0.14 serialized deletes with Kryo");
        return xt_json_stream_end(out, error);
    }
    if (!(deletes = decode_whole(list, schema, &arena, error)))
        return FALSE;
    for (gsize i = 0; i < xt_avro_count(deletes); i++) {
        xt_json_stream_begin(out);
        if (!give_member(out, "delete", xt_avro_at(deletes, i), error))
            return FALSE;
    }
    return TRUE;
}

typedef struct {
    XtJsonStream *out;
    gboolean has_header;
} RowWrapper;

/* Drops the header of the Parquet file in a block, and gives its rows the form of any other block's. */
static gboolean wrap_row(XtView row, gpointer data, GError **error)
{
    RowWrapper *wrapper = data;

    if (!wrapper->has_header)
        return wrapper->has_header = TRUE;
    xt_json_member_raw(xt_json_stream_begin(wrapper->out), "record", row);
    return xt_json_stream_end(wrapper->out, error);
}

static gboolean give_parquet_rows(GBytes *content, XtJsonStream *out, GError **error)
{
    XtParquetInput input = xt_parquet_input_of_bytes(content);
    RowWrapper wrapper = { out };
    g_auto(XtJsonStream) rows = { wrap_row, &wrapper };

    return xt_parquet_dump_rows(&rows, "", &input, NULL, error);
}

static gboolean give_content(XtHudiLog *log, const XtHudiBlock *block, XtJsonStream *out, GError **error)
{
    XtView schema = block->header[XT_HUDI_HEADER_SCHEMA];
    g_autoptr(GBytes) content = NULL;
    g_autoptr(XtHFile) file = NULL;

    switch (block->type) {
    case XT_HUDI_BLOCK_AVRO:
    case XT_HUDI_BLOCK_CDC:
        return xt_hudi_block_for_each(log, block, give_record, out, error);
    case XT_HUDI_BLOCK_HFILE:
        file = xt_hfile_open(xt_hudi_log_input(log), block->content_offset, block->content_size, error);
        return file && give_entries(file, schema.data ? schema : xt_hfile_schema(file), out, error);
    case XT_HUDI_BLOCK_DELETE:
        return (content = xt_hudi_log_content(log, block, error)) &&
               give_deletes(xt_view_of_bytes(content), out, error);
    case XT_HUDI_BLOCK_PARQUET:
        return (content = xt_hudi_log_content(log, block, error)) && give_parquet_rows(content, out, error);
    default:
        return TRUE;
    }
}

/* Returns: FALSE, with nothing written, unless @text is the base64 of a bitmap of a sensible size. */
static gboolean write_positions(XtJsonWriter *json, XtView text)
{
    gsize len;
    g_autofree guint8 *bytes = g_base64_decode(text.text, &len);
    g_autoptr(XtBitmap) bitmap = xt_roaring_read64(xt_view(bytes, len), NULL, NULL);
    guint64 position;

    if (!bitmap || xt_bitmap_cardinality(bitmap) > MAX_SHOWN_POSITIONS)
        return FALSE;
    xt_json_begin_array(json);
    for (XtBitmapIter iter = xt_bitmap_iter(bitmap); xt_bitmap_next(&iter, &position);)
        xt_json_write_int64(json, (gint64)position);
    xt_json_end_array(json);
    return TRUE;
}

static void write_block(XtJsonWriter *json, const XtHudiBlock *block)
{
    static const char *const types[XT_HUDI_BLOCK_END] = {
        "COMMAND_BLOCK",    "DELETE_BLOCK",       "CORRUPT_BLOCK",  "AVRO_DATA_BLOCK",
        "HFILE_DATA_BLOCK", "PARQUET_DATA_BLOCK", "CDC_DATA_BLOCK",
    };
    static const char *const headers[XT_HUDI_HEADER_COUNT] = {
        "INSTANT_TIME",
        "TARGET_INSTANT_TIME",
        "SCHEMA",
        "COMMAND_BLOCK_TYPE",
        "COMPACTED_BLOCK_TIMES",
        "RECORD_POSITIONS",
        "BLOCK_IDENTIFIER",
        "IS_PARTIAL",
        "BASE_FILE_INSTANT_TIME_OF_RECORD_POSITIONS",
    };

    xt_json_member_string(json, "block", types[block->type]);
    xt_json_member_int64(json, "offset", (gint64)block->offset);
    xt_json_member_int64(json, "content_bytes", (gint64)block->content_size);
    xt_json_member_object(json, "header");
    for (gsize i = 0; i < XT_HUDI_HEADER_COUNT; i++) {
        if (!block->header[i].data)
            continue;
        xt_json_write_key(json, headers[i]);
        if (i != XT_HUDI_HEADER_RECORD_POSITIONS || !write_positions(json, block->header[i]))
            xt_json_write_embedded(json, block->header[i]);
    }
    xt_json_end_object(json);
}

gboolean xt_hudi_show_log(XtHudiLog *log, XtJsonStream *out, GError **error)
{
    XtHudiBlock block;

    xt_json_stream_begin_header(out, "hudi-log");
    if (!xt_json_stream_end(out, error))
        return FALSE;
    while (xt_hudi_log_next(log, &block, error)) {
        if (block.type == XT_HUDI_BLOCK_END)
            return TRUE;
        write_block(xt_json_stream_begin(out), &block);
        if (xt_json_stream_end(out, error) && give_content(log, &block, out, error))
            continue;
        if (!out->stopped)
            g_prefix_error(error, "the block at byte %" G_GUINT64_FORMAT ": ", block.offset);
        break;
    }
    return FALSE;
}
