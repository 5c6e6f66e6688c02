#include "xt-avro-value.h"

#include "xt-avro-decode.h"
#include "xt-limits.h"

/* Nulls and records take no bytes, so a few bytes can stand for any number of values. Input earns its values. */
#define FREE_VALUES ((gsize)2 * XT_MAX_FIELDS)
#define VALUES_PER_BYTE 32

typedef struct {
    XtCursor *cursor;
    XtArena *arena;
    gsize allowance; /* values that may still be made */
    gsize room;      /* bytes that this tree may still take */
} Decoder;

static gboolean decode_value(Decoder *decoder, const XtAvroType *type, guint depth, XtAvroValue *out, GError **error);

static XtAvroValue *new_values(Decoder *decoder, gsize count, GError **error)
{
    if (count > decoder->allowance || count > decoder->room / sizeof(XtAvroValue)) {
        xt_fail(error, XT_ERROR_CORRUPT, "the Avro datum around byte %zu holds too many values", decoder->cursor->pos);
        return NULL;
    }
    decoder->allowance -= count;
    decoder->room -= count * sizeof(XtAvroValue);
    return xt_arena_alloc(decoder->arena, count * sizeof(XtAvroValue));
}

static gboolean decode_fields(Decoder *decoder, guint depth, XtAvroValue *record, GError **error)
{
    XtAvroValue *fields = new_values(decoder, record->type->count, error);

    record->children = fields;
    record->count = record->type->count;
    for (gsize i = 0; fields && i < record->count; i++) {
        if (!decode_value(decoder, record->type->fields[i].type, depth, &fields[i], error))
            return FALSE;
    }
    return fields != NULL;
}

static gboolean decode_items(Decoder *decoder, guint depth, XtAvroValue *out, GError **error)
{
    static const char *const no_aliases[] = { NULL };
    static const XtAvroType key_type = { .kind = XT_AVRO_STRING, .width = -1, .aliases = no_aliases };
    gsize stride = out->type->kind == XT_AVRO_MAP ? 2 : 1;
    gsize used = 0, capacity = 0;
    XtAvroValue *values = NULL;

    for (gsize left = 0;; out->count++) {
        if (!xt_avro_next_item(decoder->cursor, out->type, &left, error))
            return FALSE;
        if (left == 0)
            return TRUE;
        if (used + stride > capacity) {
            capacity = MAX(used + left * stride, capacity * 2);
            if (!(values = new_values(decoder, capacity, error)))
                return FALSE;
            if (used)
                memcpy(values, out->children, used * sizeof *values);
            out->children = values;
        }
        if (stride == 2 && !decode_value(decoder, &key_type, depth, &values[used++], error))
            return FALSE;
        if (!decode_value(decoder, out->type->items, depth, &values[used++], error))
            return FALSE;
    }
}

static gboolean decode_scalar(XtCursor *cursor, XtAvroValue *out, GError **error)
{
    gboolean ok, flag = FALSE;
    guint index = 0;
    float single = 0;

    switch (out->type->kind) {
    case XT_AVRO_BOOLEAN:
        ok = xt_avro_read_boolean(cursor, &flag, error);
        out->integer = flag;
        return ok;
    case XT_AVRO_ENUM:
        ok = xt_avro_read_index(cursor, out->type, &index, error);
        out->integer = index;
        return ok;
    case XT_AVRO_FLOAT:
        ok = xt_avro_read_float(cursor, &single, error);
        out->real = single;
        return ok;
    case XT_AVRO_DOUBLE:
        return xt_avro_read_double(cursor, &out->real, error);
    case XT_AVRO_INT:
    case XT_AVRO_LONG:
        return xt_avro_read_optional_long(cursor, out->type, &out->integer, error);
    default:
        return xt_avro_read_optional_bytes(cursor, out->type, &out->bytes, error);
    }
}

static gboolean has_children(const XtAvroType *type)
{
    return type->kind == XT_AVRO_RECORD || type->kind == XT_AVRO_ARRAY || type->kind == XT_AVRO_MAP;
}

static gboolean decode_value(Decoder *decoder, const XtAvroType *type, guint depth, XtAvroValue *out, GError **error)
{
    if (!xt_avro_read_branch(decoder->cursor, &type, error))
        return FALSE;
    *out = (XtAvroValue){ .type = type, .children = NULL, .count = 0 };
    if (!has_children(type))
        return decode_scalar(decoder->cursor, out, error);
    if (++depth > XT_MAX_NESTING) {
        xt_avro_report_range(decoder->cursor, "nesting", depth, error);
        return FALSE;
    }
    return (type->kind == XT_AVRO_RECORD ? decode_fields : decode_items)(decoder, depth, out, error);
}

static const XtAvroValue *decode_datum(Decoder *decoder, const XtAvroType *type, GError **error)
{
    XtAvroValue *root;

    decoder->room = XT_MAX_DOCUMENT_BYTES;
    root = new_values(decoder, 1, error);
    return root && decode_value(decoder, type, 0, root, error) ? root : NULL;
}

const XtAvroValue *xt_avro_decode(XtCursor *cursor, const XtAvroType *type, XtArena *arena, GError **error)
{
    Decoder decoder = { cursor, arena, .allowance = FREE_VALUES + xt_cursor_left(cursor) * VALUES_PER_BYTE };

    return decode_datum(&decoder, type, error);
}

gboolean xt_avro_for_each(XtAvroReader *reader, XtAvroRecordFunc func, gpointer data, GError **error)
{
    const XtAvroType *type = xt_avro_schema_root(xt_avro_reader_schema(reader));
    g_auto(XtBuffer) scratch = { 0 };
    g_auto(XtArena) arena = { 0 };
    XtCursor records;
    Decoder decoder = { &records, &arena, .allowance = FREE_VALUES };
    XtAvroBlock block;

    while (xt_avro_reader_next(reader, &block, error)) {
        if (block.count == 0)
            return TRUE;
        if (!xt_avro_block_open(&block, &scratch, &records, error))
            return FALSE;
        decoder.allowance += records.len * VALUES_PER_BYTE;
        for (gsize i = 0; i < block.count; i++) {
            const XtAvroValue *record = decode_datum(&decoder, type, error);

            if (!record)
                g_prefix_error(error, "record %zu of the Avro block at byte %zu: ", i + 1, block.offset);
            if (!record || !func(record, data, error))
                return FALSE;
            xt_arena_clear(&arena);
        }
        if (!xt_avro_block_finish(&block, &records, error))
            return FALSE;
    }
    return FALSE;
}

static XtAvroKind kind_of(const XtAvroValue *value)
{
    return value ? value->type->kind : XT_AVRO_NULL;
}

gsize xt_avro_count(const XtAvroValue *value)
{
    return value && has_children(value->type) ? value->count : 0;
}

const XtAvroValue *xt_avro_at(const XtAvroValue *value, gsize index)
{
    const XtAvroValue *child;

    if (index >= xt_avro_count(value))
        return NULL;
    child = &value->children[kind_of(value) == XT_AVRO_MAP ? 2 * index + 1 : index];
    return kind_of(child) == XT_AVRO_NULL ? NULL : child;
}

XtView xt_avro_key_at(const XtAvroValue *value, gsize index)
{
    if (index >= xt_avro_count(value) || kind_of(value) == XT_AVRO_ARRAY)
        return xt_view(NULL, 0);
    return kind_of(value) == XT_AVRO_MAP ? value->children[2 * index].bytes
                                         : xt_view_of(value->type->fields[index].name);
}

const XtAvroValue *xt_avro_get(const XtAvroValue *value, const char *name)
{
    const XtAvroField *field = value ? xt_avro_find_field(value->type, name) : NULL;

    if (field)
        return xt_avro_at(value, (gsize)(field - value->type->fields));
    for (gsize i = kind_of(value) == XT_AVRO_MAP ? value->count : 0; i > 0; i--) {
        if (xt_view_is(xt_avro_key_at(value, i - 1), name))
            return xt_avro_at(value, i - 1);
    }
    return NULL;
}

gint64 xt_avro_as_long(const XtAvroValue *value, gint64 fallback)
{
    return kind_of(value) == XT_AVRO_INT || kind_of(value) == XT_AVRO_LONG ? value->integer : fallback;
}

gboolean xt_avro_as_boolean(const XtAvroValue *value, gboolean fallback)
{
    return kind_of(value) == XT_AVRO_BOOLEAN ? value->integer != 0 : fallback;
}

XtView xt_avro_as_view(const XtAvroValue *value)
{
    XtAvroKind kind = kind_of(value);

    if (kind == XT_AVRO_ENUM)
        return xt_view_of(value->type->symbols[value->integer]);
    return kind == XT_AVRO_STRING || kind == XT_AVRO_BYTES || kind == XT_AVRO_FIXED ? value->bytes : xt_view(NULL, 0);
}
