#include "xt-hudi-block.h"

#include "xt-avro-decode.h"
#include "xt-decimal.h"
#include "xt-hudi-avro-rows.h"
#include "xt-hudi-parquet-rows.h"

#define WRAPPED_DECIMAL_SCALE 15

/* ---- Rows ---- */

static gboolean check_complete(const XtHudiRules *rules, const XtHudiCell *row, GError **error)
{
    for (guint i = 0; i < rules->defaulted->len; i++) {
        const XtField *column = rules->defaulted->pdata[i];

        if (xt_hudi_cell_find(row, column)->state == XT_HUDI_CELL_ABSENT)
            return xt_fail(error, XT_ERROR_REFUSED, "its rows are older than column \"%s\", which has a default",
                           column->name);
    }
    return TRUE;
}

static gboolean give_row(const XtHudiBlockReader *reader, const XtHudiBlock *block, XtHudiCell *row, XtBuffer *scratch,
                         GError **error)
{
    const XtHudiRules *rules = reader->rules;
    const XtHudiCell *key = xt_hudi_cell_find(row, rules->columns->pdata[0]);
    const XtHudiCell *flag = rules->delete_flag ? xt_hudi_cell_find(row, rules->delete_flag) : NULL;
    XtHudiCell *ordering = xt_arena_new0(reader->arena, XtHudiCell, xt_hudi_rules_ordering_count(rules));
    XtHudiRecord record = {
        .cells = row,
        .ordering = ordering,
        .deleted = flag && flag->state == XT_HUDI_CELL_SET && flag->value.integer,
        .partial = xt_view_is(block->header[XT_HUDI_HEADER_IS_PARTIAL], "true"),
    };

    if (key->state != XT_HUDI_CELL_SET)
        return xt_fail(error, XT_ERROR_CORRUPT, "a row has no key");
    if (!record.partial && !check_complete(rules, row, error))
        return FALSE;
    for (guint i = 0; i < xt_hudi_rules_ordering_count(rules); i++)
        ordering[i] = *xt_hudi_cell_find(row, rules->columns->pdata[i + 1]);
    return reader->func(xt_hudi_rules_key(rules, &key->value, scratch), &record, reader->data, error);
}

/* A version, a count, and each record after its length. */
static gboolean read_avro_rows(const XtHudiBlockReader *reader, const XtHudiBlock *block, const XtAvroType *stored,
                               XtCursor *content, GError **error)
{
    g_auto(XtBuffer) scratch = { 0 };
    g_auto(XtArena) planning = { 0 };
    const XtHudiAvroRows *plan =
        xt_hudi_avro_rows_plan(stored, reader->rules->schema, reader->written, &planning, error);
    guint64 count, size;

    if (!plan || !xt_cursor_skip(content, 4, error) || !xt_cursor_read_be(content, 4, &count, error))
        return FALSE;
    for (; count > 0; count--) {
        XtHudiCell *row;
        XtCursor cursor;
        XtView bytes;

        if (!xt_cursor_read_be(content, 4, &size, error) || !xt_cursor_take(content, size, &bytes, error))
            return FALSE;
        cursor = xt_cursor(bytes);
        if (!(row = xt_hudi_avro_rows_read(plan, &cursor, reader->arena, error)))
            return FALSE;
        if (xt_cursor_left(&cursor) > 0)
            return xt_fail(error, XT_ERROR_CORRUPT, "a record is longer than its schema");
        if (!give_row(reader, block, row, &scratch, error))
            return FALSE;
    }
    return xt_cursor_left(content) == 0 || xt_fail(error, XT_ERROR_CORRUPT, "bytes follow the last record");
}

static gboolean read_parquet_rows(const XtHudiBlockReader *reader, XtHudiLog *log, const XtHudiBlock *block,
                                  GError **error)
{
    g_autoptr(XtHudiParquetRows) file =
        xt_hudi_parquet_rows_open(xt_hudi_log_input(log), block->content_offset, block->content_size,
                                  reader->rules->schema, reader->written, error);
    g_auto(XtBuffer) scratch = { 0 };

    for (guint64 position = 0; file && position < xt_hudi_parquet_rows_count(file); position++) {
        XtHudiCell *row = xt_hudi_parquet_rows_read(file, position, reader->arena, error);

        if (!row || !give_row(reader, block, row, &scratch, error))
            return FALSE;
    }
    return file != NULL;
}

/* ---- Deletes ---- */

/* The branches of an ordering value. The block does not hold their schema. */
typedef enum {
    WRAPS_NULL,
    WRAPS_BOOLEAN,
    WRAPS_INT,
    WRAPS_LONG,
    WRAPS_FLOAT,
    WRAPS_DOUBLE,
    WRAPS_BYTES,
    WRAPS_STRING,
    WRAPS_DATE,
    WRAPS_DECIMAL,
    WRAPS_TIME,
    WRAPS_TIMESTAMP,
    WRAPS_ARRAY, /* inside one, this is another kind of date */
} Wrapper;

typedef struct {
    Wrapper wrapper;
    XtHolds holds;
    XtValue value;
} Wrapped;

static gboolean read_wrapped(XtCursor *cursor, Wrapper wrapper, Wrapped *out, GError **error)
{
    gboolean truth;
    float real;

    *out = (Wrapped){ .wrapper = wrapper, .holds = XT_HOLDS_INTEGER };
    switch (wrapper) {
    case WRAPS_NULL:
        return TRUE;
    case WRAPS_BOOLEAN:
        if (!xt_avro_read_boolean(cursor, &truth, error))
            return FALSE;
        out->value.integer = truth;
        return TRUE;
    case WRAPS_FLOAT:
        if (!xt_avro_read_float(cursor, &real, error))
            return FALSE;
        out->holds = XT_HOLDS_REAL;
        out->value.real = real;
        return TRUE;
    case WRAPS_DOUBLE:
        out->holds = XT_HOLDS_REAL;
        return xt_avro_read_double(cursor, &out->value.real, error);
    case WRAPS_BYTES:
    case WRAPS_STRING:
    case WRAPS_DECIMAL:
        out->holds = wrapper == WRAPS_DECIMAL ? XT_HOLDS_DECIMAL : XT_HOLDS_BYTES;
        return xt_avro_read_bytes(cursor, &out->value.bytes, error);
    default:
        return xt_avro_read_long(cursor, &out->value.integer, error);
    }
}

static gboolean unwrap(const Wrapped *wrapped, const XtField *column, XtHudiCell *cell, XtArena *arena, GError **error)
{
    const XtType *type = &column->type;

    if (wrapped->wrapper == WRAPS_NULL)
        return TRUE;
    if (wrapped->holds != xt_type_holds(type) || type->scale > WRAPPED_DECIMAL_SCALE)
        return xt_fail(error, XT_ERROR_REFUSED, "the ordering value of a delete is no value of \"%s\"", column->path);
    if (wrapped->holds == XT_HOLDS_INTEGER)
        return xt_hudi_cell_set_integer(cell, wrapped->value.integer,
                                        wrapped->wrapper == WRAPS_LONG ? type->unit : XT_UNIT_MICROS, error);
    *cell = (XtHudiCell){ .state = XT_HUDI_CELL_SET, .value = wrapped->value };
    if (wrapped->holds != XT_HOLDS_REAL && !xt_hudi_cell_set_bytes(cell, type, wrapped->value.bytes, arena, error))
        return FALSE;
    if (wrapped->holds == XT_HOLDS_DECIMAL)
        cell->value.decimal /= xt_decimal_pow10((guint)(WRAPPED_DECIMAL_SCALE - type->scale));
    return TRUE;
}

/* Steps through an array whose items take at least a byte. */
static gboolean next_item(XtCursor *cursor, gsize *left, GError **error)
{
    static const XtAvroType item = { .kind = XT_AVRO_RECORD, .width = -1 };
    static const XtAvroType array = { .kind = XT_AVRO_ARRAY, .items = &item };

    return xt_avro_next_item(cursor, &array, left, error);
}

static gboolean read_ordering_array(const XtHudiBlockReader *reader, XtCursor *cursor, XtHudiCell *cells,
                                    GError **error)
{
    gint64 branch;

    if (!xt_avro_read_between(cursor, 0, 1, "branch", &branch, error))
        return FALSE;
    for (gsize left = 0, index = 0; branch || index > 0; index++) {
        Wrapped wrapped;

        if (!next_item(cursor, &left, error))
            return FALSE;
        if (left == 0)
            break;
        if (!xt_avro_read_between(cursor, 0, WRAPS_ARRAY, "branch", &branch, error) ||
            !read_wrapped(cursor, (Wrapper)branch, &wrapped, error))
            return FALSE;
        if (index < xt_hudi_rules_ordering_count(reader->rules) &&
            !unwrap(&wrapped, reader->rules->columns->pdata[index + 1], &cells[index], reader->arena, error))
            return FALSE;
    }
    return TRUE;
}

/* Leaves @ordering NULL for null and the int 0, which stand for none, and where it counts for nothing. */
static gboolean read_ordering(const XtHudiBlockReader *reader, XtCursor *cursor, const XtHudiCell **ordering,
                              GError **error)
{
    guint count = xt_hudi_rules_ordering_count(reader->rules);
    XtHudiCell *cells = xt_arena_new0(reader->arena, XtHudiCell, count);
    Wrapped wrapped;
    gint64 branch;

    if (!xt_avro_read_between(cursor, 0, WRAPS_ARRAY, "branch", &branch, error))
        return FALSE;
    if (branch == WRAPS_ARRAY) {
        *ordering = cells;
        return read_ordering_array(reader, cursor, cells, error);
    }
    if (!read_wrapped(cursor, (Wrapper)branch, &wrapped, error))
        return FALSE;
    if (count == 0 || reader->rules->delete_order == XT_HUDI_DELETE_HAS_NO_ORDER || branch == WRAPS_NULL ||
        (branch == WRAPS_INT && wrapped.value.integer == 0))
        return TRUE;
    *ordering = cells;
    return unwrap(&wrapped, reader->rules->columns->pdata[1], cells, reader->arena, error);
}

static gboolean read_optional_text(XtCursor *cursor, XtView *text, GError **error)
{
    gint64 present;

    return xt_avro_read_between(cursor, 0, 1, "branch", &present, error) &&
           (!present || xt_avro_read_bytes(cursor, text, error));
}

/* A version, a length, and an Avro array of key, partition and ordering value. */
static gboolean read_deletes(const XtHudiBlockReader *reader, XtCursor *content, GError **error)
{
    guint64 version;

    if (!xt_cursor_read_be(content, 4, &version, error) || !xt_cursor_skip(content, 4, error))
        return FALSE;
    if (version != XT_HUDI_AVRO_DELETES)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "delete blocks of version %" G_GUINT64_FORMAT " are not supported; Hudi 0.14 to 1.1 write %d",
                       version, XT_HUDI_AVRO_DELETES);
    for (gsize left = 0;;) {
        XtHudiRecord record = { .deleted = TRUE };
        XtView key = { 0 }, partition;

        if (!next_item(content, &left, error))
            return FALSE;
        if (left == 0)
            return xt_cursor_left(content) == 0 || xt_fail(error, XT_ERROR_CORRUPT, "bytes follow the last delete");
        if (!read_optional_text(content, &key, error) || !read_optional_text(content, &partition, error) ||
            !read_ordering(reader, content, &record.ordering, error) ||
            !reader->func(key, &record, reader->data, error))
            return FALSE;
    }
}

gboolean xt_hudi_block_read(const XtHudiBlockReader *reader, XtHudiLog *log, const XtHudiBlock *block, GError **error)
{
    g_autoptr(XtAvroSchema) schema = NULL;
    g_autoptr(GBytes) content = NULL;
    XtCursor cursor;

    if (block->type == XT_HUDI_BLOCK_HFILE)
        return xt_fail(error, XT_ERROR_REFUSED, "HFile blocks in a data table's log are not supported");
    if (block->type != XT_HUDI_BLOCK_DELETE) {
        if (!(schema = xt_avro_cache_parse(reader->schemas, block->header[XT_HUDI_HEADER_SCHEMA], error)))
            return FALSE;
        if (xt_avro_find_field(xt_avro_schema_root(schema), "_hoodie_operation"))
            return xt_fail(error, XT_ERROR_REFUSED, "logs in Flink's changelog mode are not supported");
    }
    if (block->type == XT_HUDI_BLOCK_PARQUET)
        return read_parquet_rows(reader, log, block, error);
    if (!(content = xt_hudi_log_content(log, block, error)))
        return FALSE;
    cursor = xt_cursor(xt_view_of_bytes(content));
    return schema ? read_avro_rows(reader, block, xt_avro_schema_root(schema), &cursor, error)
                  : read_deletes(reader, &cursor, error);
}
