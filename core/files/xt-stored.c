#include "xt-stored.h"

#include "xt-calendar.h"
#include "xt-cursor.h"
#include "xt-limits.h"
#include "xt-utf8.h"

#define UINT64_DIGITS 20

static XtType integer_type(const XtParquetLogical *logical)
{
    static const XtTypeKind kinds[] = { XT_TYPE_BYTE, XT_TYPE_SHORT, XT_TYPE_INT, XT_TYPE_LONG };
    guint rank = (logical->bit_width > 8) + (logical->bit_width > 16) + (logical->bit_width > 32) + !logical->is_signed;

    if (rank == G_N_ELEMENTS(kinds))
        return (XtType){ .kind = XT_TYPE_DECIMAL, .precision = UINT64_DIGITS };
    return (XtType){ .kind = kinds[rank] };
}

static XtType physical_type(const XtParquetField *leaf)
{
    static const XtTypeKind kinds[] = {
        XT_TYPE_BOOLEAN, XT_TYPE_INT,    XT_TYPE_LONG,   XT_TYPE_TIMESTAMP,
        XT_TYPE_FLOAT,   XT_TYPE_DOUBLE, XT_TYPE_BINARY, XT_TYPE_FIXED,
    };

    return (XtType){ .kind = kinds[leaf->type],
                     .length = leaf->type == XT_PARQUET_FIXED ? leaf->type_length : 0,
                     .zoned = leaf->type == XT_PARQUET_INT96 };
}

static gboolean leaf_type(const XtParquetField *leaf, XtType *type)
{
    static const XtTimeUnit units[] = { XT_UNIT_MILLIS, XT_UNIT_MICROS, XT_UNIT_NANOS };
    const XtParquetLogical *logical = &leaf->logical;

    switch (logical->kind) {
    case XT_PARQUET_LOGICAL_NONE:
    case XT_PARQUET_LOGICAL_NULL:
    case XT_PARQUET_LOGICAL_BSON:
        *type = physical_type(leaf);
        return TRUE;
    case XT_PARQUET_LOGICAL_STRING:
    case XT_PARQUET_LOGICAL_ENUM:
    case XT_PARQUET_LOGICAL_JSON:
        *type = (XtType){ .kind = XT_TYPE_STRING };
        return TRUE;
    case XT_PARQUET_LOGICAL_UUID:
        *type = (XtType){ .kind = XT_TYPE_UUID };
        return TRUE;
    case XT_PARQUET_LOGICAL_DATE:
        *type = (XtType){ .kind = XT_TYPE_DATE };
        return TRUE;
    case XT_PARQUET_LOGICAL_TIME:
        *type = (XtType){ .kind = XT_TYPE_TIME, .unit = units[logical->unit] };
        return TRUE;
    case XT_PARQUET_LOGICAL_TIMESTAMP:
        *type = (XtType){ .kind = XT_TYPE_TIMESTAMP, .unit = units[logical->unit], .zoned = logical->is_utc };
        return TRUE;
    case XT_PARQUET_LOGICAL_INTEGER:
        *type = integer_type(logical);
        return TRUE;
    case XT_PARQUET_LOGICAL_DECIMAL:
        *type = (XtType){ .kind = XT_TYPE_DECIMAL, .precision = logical->precision, .scale = logical->scale };
        return logical->precision <= XT_MAX_DECIMAL_DIGITS;
    default:
        return FALSE;
    }
}

static guint32 leaf_traits(const XtParquetField *leaf, const XtType *type)
{
    return (leaf->type == XT_PARQUET_INT96 ? XT_STORED_INT96 : 0) |
           (type->unit == XT_UNIT_MILLIS ? XT_STORED_MILLIS : 0) | (type->unit == XT_UNIT_NANOS ? XT_STORED_NANOS : 0) |
           (leaf->logical.kind == XT_PARQUET_LOGICAL_INTEGER && !leaf->logical.is_signed ? XT_STORED_UNSIGNED : 0);
}

typedef struct {
    XtArena *arena;
    gboolean has_ids;
} Builder;

static gboolean build(Builder *builder, const XtParquetField *source, gboolean is_element, guint depth,
                      XtStoredField *out, GError **error);

static gboolean build_struct(Builder *builder, const XtParquetField *group, guint depth, XtStoredField *out,
                             GError **error)
{
    out->kind = XT_TYPE_STRUCT;
    out->children = xt_arena_new0(builder->arena, XtStoredField, group->n_children);
    for (const XtParquetField *child = group->first_child; child; child = child->next)
        if (!build(builder, child, FALSE, depth + 1, &out->children[out->child_count++], error))
            return FALSE;
    return TRUE;
}

static gboolean build_collection(Builder *builder, const XtParquetCollection *parts, guint depth, XtStoredField *out,
                                 GError **error)
{
    static const guint32 layout_traits[] = {
        [XT_PARQUET_LIST_THREE_LEVEL] = XT_STORED_ODD_NAMES,
        [XT_PARQUET_LIST_TWO_LEVEL] = XT_STORED_TWO_LEVELS,
        [XT_PARQUET_LIST_BARE] = XT_STORED_TWO_LEVELS | XT_STORED_BARE_LIST,
        [XT_PARQUET_MAP_LEGACY] = XT_STORED_ODD_NAMES,
    };
    const XtParquetField *children[] = { parts->element ? parts->element : parts->key, parts->value };

    out->kind = parts->element ? XT_TYPE_LIST : XT_TYPE_MAP;
    out->traits |= layout_traits[parts->layout];
    out->repeated_name = xt_arena_copy(builder->arena, parts->repeated->name).text;
    out->child_count = parts->value ? 2 : 1;
    out->children = xt_arena_new0(builder->arena, XtStoredField, out->child_count);
    for (guint i = 0; i < out->child_count; i++)
        if (!build(builder, children[i], children[i] == parts->repeated, depth + 1, &out->children[i], error))
            return FALSE;
    /* A bare list's one id is the list's. */
    if (parts->layout == XT_PARQUET_LIST_BARE) {
        out->children[0].id = XT_NO_ID;
        out->children[0].traits = (out->children[0].traits & ~XT_STORED_WITH_ID) | XT_STORED_NO_ID;
    }
    return TRUE;
}

/* @is_element: @source repeats, but its list has been made already. */
static gboolean build(Builder *builder, const XtParquetField *source, gboolean is_element, guint depth,
                      XtStoredField *out, GError **error)
{
    XtStoredColumn *column = xt_arena_new0(builder->arena, XtStoredColumn, 1);
    XtParquetLogicalKind annotation = source->logical.kind;
    gboolean is_group = source->type == XT_PARQUET_GROUP;
    XtParquetCollection parts;

    if (depth > XT_MAX_SCHEMA_DEPTH)
        return xt_fail(error, XT_ERROR_CORRUPT, "its schema " XT_PAST_SCHEMA_DEPTH);
    *column = (XtStoredColumn){ .supported = TRUE,
                                .required = source->repetition != XT_PARQUET_OPTIONAL,
                                .physical = source->type,
                                .leaf = source->leaf };
    *out = (XtStoredField){ .name = xt_arena_copy(builder->arena, source->name).text,
                            .id = source->has_id ? source->id : XT_NO_ID,
                            .traits = source->has_id ? XT_STORED_WITH_ID : XT_STORED_NO_ID,
                            .column = column };
    builder->has_ids |= source->has_id;
    if ((source->repetition == XT_PARQUET_REPEATED && !is_element) ||
        (is_group && (annotation == XT_PARQUET_LOGICAL_LIST || annotation == XT_PARQUET_LOGICAL_MAP))) {
        if (!xt_parquet_field_collection(source, &parts, error) ||
            !build_collection(builder, &parts, depth, out, error))
            return FALSE;
        column->supported = out->kind == XT_TYPE_LIST || out->child_count == 2;
    } else if (is_group) {
        if (!build_struct(builder, source, depth, out, error))
            return FALSE;
        column->supported = annotation == XT_PARQUET_LOGICAL_NONE;
    } else {
        column->supported = leaf_type(source, &column->type);
        out->kind = column->supported ? column->type.kind : XT_TYPE_BINARY;
        out->traits |= leaf_traits(source, &column->type);
    }
    column->type.kind = out->kind;
    return TRUE;
}

gboolean xt_stored_tree(const XtParquetSchema *schema, XtArena *arena, XtStoredField *root, gboolean *has_ids,
                        GError **error)
{
    Builder builder = { arena };

    *root = (XtStoredField){ .name = "", .id = XT_NO_ID };
    if (!build_struct(&builder, schema->root, 0, root, error))
        return FALSE;
    *has_ids = builder.has_ids;
    return TRUE;
}

static gboolean add_fields(XtField *parent, const XtStoredField *stored, GError **error)
{
    static const char *const map_names[] = { "key", "value" };

    for (guint i = 0; i < stored->child_count; i++) {
        const XtStoredField *child = &stored->children[i];
        const char *name = stored->kind == XT_TYPE_STRUCT ? child->name
                           : stored->kind == XT_TYPE_LIST ? "element"
                                                          : map_names[i > 0];
        XtField *field;

        if (!child->column->supported || !xt_utf8_is_valid(xt_view_of(name)))
            return xt_fail(error, XT_ERROR_REFUSED,
                           "column %s has a type or a name that no table format holds; rewrite the file without it",
                           child->name);
        field = xt_field_add(parent, name, child->column->type);
        field->required = child->column->required || (stored->kind == XT_TYPE_MAP && i == 0);
        if (!add_fields(field, child, error))
            return FALSE;
    }
    return TRUE;
}

XtSchema *xt_stored_schema(const XtStoredField *root, GError **error)
{
    g_autoptr(XtSchema) schema = xt_schema_new();

    return add_fields(schema->root, root, error) && xt_schema_seal(schema, error) ? g_steal_pointer(&schema) : NULL;
}

static gboolean reads_as_bytes(const XtStoredColumn *column, const XtType *type, guint32 *traits)
{
    const XtType *own = &column->type;

    if (xt_type_holds(own) != XT_HOLDS_BYTES)
        return FALSE;
    if (own->kind != type->kind && (type->kind == XT_TYPE_STRING || type->kind == XT_TYPE_UUID))
        *traits |= XT_STORED_UNANNOTATED;
    if (type->kind == XT_TYPE_STRING || type->kind == XT_TYPE_BINARY)
        return type->kind == XT_TYPE_BINARY || column->physical == XT_PARQUET_BYTE_ARRAY;
    return column->physical == XT_PARQUET_FIXED &&
           (own->kind == XT_TYPE_UUID ? 16 : own->length) == (type->kind == XT_TYPE_UUID ? 16 : type->length);
}

static gboolean reads_as_temporal(const XtStoredColumn *column, const XtType *type, guint32 *traits)
{
    const XtType *own = &column->type;
    gboolean is_narrow = type->kind == XT_TYPE_DATE || (type->kind == XT_TYPE_TIME && type->unit == XT_UNIT_MILLIS);

    if (own->kind == type->kind) {
        *traits |= !own->zoned != !type->zoned ? XT_STORED_OTHER_ZONE : 0;
        return TRUE;
    }
    *traits |= XT_STORED_UNANNOTATED | (type->unit == XT_UNIT_MILLIS ? XT_STORED_MILLIS : 0) |
               (type->unit == XT_UNIT_NANOS ? XT_STORED_NANOS : 0);
    return own->kind == (is_narrow ? XT_TYPE_INT : XT_TYPE_LONG);
}

gboolean xt_stored_reads_as(const XtStoredField *stored, const XtType *type, guint32 *traits)
{
    const XtStoredColumn *column = stored->column;
    const XtType *own = &column->type;
    gboolean is_int32 = column->physical == XT_PARQUET_INT32;

    if (!column->supported)
        return FALSE;
    if (xt_type_holds(type) == XT_HOLDS_BYTES)
        return reads_as_bytes(column, type, traits);
    if (type->kind == XT_TYPE_DATE || type->kind == XT_TYPE_TIME || type->kind == XT_TYPE_TIMESTAMP)
        return reads_as_temporal(column, type, traits);
    if (xt_type_widens(own, type)) {
        /* Bytes and shorts are stored as ints anyway. */
        *traits |= type->kind >= XT_TYPE_LONG ? XT_STORED_NARROWER : 0;
        return TRUE;
    }
    return xt_type_equal(own, type) ||
           (is_int32 && own->kind == XT_TYPE_INT && !(stored->traits & XT_STORED_UNSIGNED) &&
            (type->kind == XT_TYPE_BYTE || type->kind == XT_TYPE_SHORT));
}

XtParquetValue xt_stored_decode(const XtStoredField *stored, XtView plain)
{
    XtParquetValue raw = { 0 };
    guint32 bits;

    switch (stored->column->physical) {
    case XT_PARQUET_BOOLEAN:
        raw.boolean = plain.data[0] != 0;
        break;
    case XT_PARQUET_INT32:
    case XT_PARQUET_FLOAT:
        bits = (guint32)xt_load_le(plain.data, 4);
        memcpy(&raw.int32, &bits, sizeof bits);
        break;
    case XT_PARQUET_INT64:
    case XT_PARQUET_DOUBLE:
        raw.int64 = (gint64)xt_load_le(plain.data, 8);
        break;
    default:
        raw.bytes = plain;
    }
    return raw;
}

static gboolean convert_integer(const XtStoredField *stored, gint64 number, gboolean round_up, XtValue *value)
{
    if (stored->field->type.kind == XT_TYPE_DECIMAL) {
        value->decimal = stored->traits & XT_STORED_UNSIGNED ? (XtInt128)(guint64)number : (XtInt128)number;
        return TRUE;
    }
    if (stored->traits & XT_STORED_MILLIS)
        return !__builtin_mul_overflow(number, XT_MICROS_PER_MILLI, &value->integer);
    if (stored->traits & XT_STORED_NANOS)
        number = round_up ? xt_ceil_div(number, 1000) : xt_floor_div(number, 1000);
    value->integer = number;
    return TRUE;
}

gboolean xt_stored_value(const XtStoredField *stored, const XtParquetValue *raw, gboolean round_up, XtValue *value)
{
    switch (stored->column->physical) {
    case XT_PARQUET_BOOLEAN:
        value->integer = raw->boolean != 0;
        return TRUE;
    case XT_PARQUET_INT32:
        return convert_integer(stored, stored->traits & XT_STORED_UNSIGNED ? (gint64)(guint32)raw->int32 : raw->int32,
                               round_up, value);
    case XT_PARQUET_INT64:
        return convert_integer(stored, raw->int64, round_up, value);
    case XT_PARQUET_INT96:
        return xt_parquet_int96_micros(raw->bytes, &value->integer);
    case XT_PARQUET_FLOAT:
        value->real = raw->float32;
        return TRUE;
    case XT_PARQUET_DOUBLE:
        value->real = raw->float64;
        return TRUE;
    default:
        if (stored->field->type.kind == XT_TYPE_DECIMAL)
            return xt_int128_from_bytes(raw->bytes, &value->decimal);
        value->bytes = raw->bytes;
        return TRUE;
    }
}
