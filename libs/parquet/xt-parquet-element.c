/* A schema as the footer holds it: a depth-first list of elements, each annotated in two ways. */
#include "xt-parquet-metadata.h"

#define KIND(name) XT_PARQUET_LOGICAL_##name

/* By the number of the converted type. */
static const XtParquetLogical converted_types[] = {
    { KIND(STRING) },
    { KIND(MAP) },
    { KIND(MAP_KEY_VALUE) },
    { KIND(LIST) },
    { KIND(ENUM) },
    { KIND(DECIMAL) },
    { KIND(DATE) },
    { KIND(TIME), XT_PARQUET_MILLIS, .is_utc = TRUE },
    { KIND(TIME), XT_PARQUET_MICROS, .is_utc = TRUE },
    { KIND(TIMESTAMP), XT_PARQUET_MILLIS, .is_utc = TRUE },
    { KIND(TIMESTAMP), XT_PARQUET_MICROS, .is_utc = TRUE },
    { KIND(INTEGER), .bit_width = 8 },
    { KIND(INTEGER), .bit_width = 16 },
    { KIND(INTEGER), .bit_width = 32 },
    { KIND(INTEGER), .bit_width = 64 },
    { KIND(INTEGER), .bit_width = 8, .is_signed = TRUE },
    { KIND(INTEGER), .bit_width = 16, .is_signed = TRUE },
    { KIND(INTEGER), .bit_width = 32, .is_signed = TRUE },
    { KIND(INTEGER), .bit_width = 64, .is_signed = TRUE },
    { KIND(JSON) },
    { KIND(BSON) },
    { KIND(OTHER) }, /* INTERVAL */
};

/* By the field id in the LogicalType union. */
static const XtParquetLogicalKind logical_types[] = {
    KIND(OTHER), KIND(STRING), KIND(MAP),       KIND(LIST),    KIND(ENUM),    KIND(DECIMAL),
    KIND(DATE),  KIND(TIME),   KIND(TIMESTAMP), KIND(OTHER),   KIND(INTEGER), KIND(NULL),
    KIND(JSON),  KIND(BSON),   KIND(UUID),      KIND(FLOAT16), KIND(VARIANT),
};

static gboolean decimal_fits(const XtParquetField *field)
{
    const double digits_per_bit = 0.30102999566398;
    const XtParquetLogical *decimal = &field->logical;
    gboolean is_bounded =
        field->type == XT_PARQUET_INT32 || field->type == XT_PARQUET_INT64 || field->type == XT_PARQUET_FIXED;

    if (decimal->precision < 1 || decimal->scale < 0 || decimal->scale > decimal->precision)
        return FALSE;
    if (is_bounded)
        return decimal->precision <= (8 * (double)xt_parquet_field_width(field) - 1) * digits_per_bit;
    return field->type == XT_PARQUET_BYTE_ARRAY;
}

gboolean xt_parquet_logical_fits(const XtParquetField *field)
{
    gint32 bits = field->logical.bit_width;

    switch (field->logical.kind) {
    case KIND(STRING):
    case KIND(ENUM):
    case KIND(JSON):
    case KIND(BSON):
        return field->type == XT_PARQUET_BYTE_ARRAY;
    case KIND(UUID):
        return field->type == XT_PARQUET_FIXED && field->type_length == 16;
    case KIND(FLOAT16):
        return field->type == XT_PARQUET_FIXED && field->type_length == 2;
    case KIND(DATE):
        return field->type == XT_PARQUET_INT32;
    case KIND(TIME):
        return field->type == (field->logical.unit == XT_PARQUET_MILLIS ? XT_PARQUET_INT32 : XT_PARQUET_INT64);
    case KIND(TIMESTAMP):
        return field->type == XT_PARQUET_INT64;
    case KIND(INTEGER):
        return field->type == XT_PARQUET_INT32 ? bits == 8 || bits == 16 || bits == 32
                                               : field->type == XT_PARQUET_INT64 && bits == 64;
    case KIND(DECIMAL):
        return decimal_fits(field);
    case KIND(LIST):
    case KIND(MAP):
    case KIND(MAP_KEY_VALUE):
    case KIND(VARIANT):
        return field->type == XT_PARQUET_GROUP;
    case KIND(NULL):
        return field->type != XT_PARQUET_GROUP;
    default:
        return TRUE;
    }
}

/* ---- Reading ---- */

static void decode_parameters(XtThriftReader *reader, XtParquetLogical *logical)
{
    XtParquetLogicalKind kind = logical->kind;
    gboolean is_time = kind == KIND(TIME) || kind == KIND(TIMESTAMP);
    guint16 unit = 0;

    for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
        if (kind == KIND(DECIMAL) && field.key == XT_THRIFT_KEY(1, I32))
            logical->scale = xt_thrift_read_i32(reader);
        else if (kind == KIND(DECIMAL) && field.key == XT_THRIFT_KEY(2, I32))
            logical->precision = xt_thrift_read_i32(reader);
        else if (kind == KIND(INTEGER) && field.key == XT_THRIFT_KEY(1, I8))
            logical->bit_width = xt_thrift_read_byte(reader);
        else if (kind == KIND(INTEGER) && field.key == XT_THRIFT_KEY(2, BOOL))
            logical->is_signed = field.boolean;
        else if (is_time && field.key == XT_THRIFT_KEY(1, BOOL))
            logical->is_utc = field.boolean;
        else if (is_time && field.key == XT_THRIFT_KEY(2, STRUCT))
            unit = xt_thrift_read_choice(reader);
        else
            xt_thrift_skip_field(reader, &field);
    }
    if (unit >= 1 && unit <= 3)
        logical->unit = unit - 1;
    else if (is_time)
        *logical = (XtParquetLogical){ KIND(OTHER) };
}

static XtParquetLogical decode_logical(XtThriftReader *reader)
{
    XtParquetLogical logical = { KIND(NONE) };

    for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
        logical = (XtParquetLogical){ KIND(OTHER) };
        if (field.type == XT_THRIFT_STRUCT && field.id < G_N_ELEMENTS(logical_types)) {
            logical.kind = logical_types[field.id];
            decode_parameters(reader, &logical);
        } else {
            xt_thrift_skip_field(reader, &field);
        }
    }
    return logical;
}

/* The numbers of an element that need checking; -1 where absent. */
typedef struct {
    gint32 type, repetition, n_children, converted, scale, precision;
} Element;

static Element decode_element(XtThriftReader *reader, XtParquetField *out)
{
    Element element = { .type = -1, .repetition = -1, .converted = -1 };

    for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
        switch (field.key) {
        case XT_THRIFT_KEY(1, I32):
            element.type = xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(2, I32):
            out->type_length = xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(3, I32):
            element.repetition = xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(4, BINARY):
            out->name = xt_thrift_read_binary(reader);
            break;
        case XT_THRIFT_KEY(5, I32):
            element.n_children = xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(6, I32):
            element.converted = xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(7, I32):
            element.scale = xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(8, I32):
            element.precision = xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(9, I32):
            out->has_id = TRUE;
            out->id = xt_thrift_read_i32(reader);
            break;
        case XT_THRIFT_KEY(10, STRUCT):
            out->logical = decode_logical(reader);
            break;
        default:
            xt_thrift_skip_field(reader, &field);
        }
    }
    return element;
}

static void merge_annotations(XtParquetField *field, const Element *element, const XtParquetField *parent)
{
    XtParquetLogical *logical = &field->logical;
    gboolean is_known = element->converted >= 0 && element->converted < (gint32)G_N_ELEMENTS(converted_types);

    /* parquet-mr writes the null type beside converted types that have no logical one. */
    if (is_known && (logical->kind == KIND(NONE) || logical->kind == KIND(NULL)))
        *logical = converted_types[element->converted];
    else if (element->converted >= 0 && logical->kind == KIND(NONE))
        logical->kind = KIND(OTHER);
    if (logical->kind == KIND(DECIMAL) && logical->precision == 0) {
        logical->precision = element->precision;
        logical->scale = element->scale;
    }
    if (logical->kind == KIND(MAP) || logical->kind == KIND(MAP_KEY_VALUE))
        logical->kind = parent->logical.kind == KIND(MAP) ? KIND(MAP_KEY_VALUE) : KIND(MAP);
    if (!xt_parquet_logical_fits(field))
        *logical = (XtParquetLogical){ KIND(OTHER) };
}

/* Returns: what is wrong with the element, or NULL. */
static const char *interpret_element(XtParquetField *field, const Element *element, const XtParquetField *parent)
{
    field->type = XT_PARQUET_GROUP;
    if (element->n_children < 0)
        return "a group has a negative number of fields";
    if (!parent) {
        field->logical = (XtParquetLogical){ KIND(NONE) };
        return NULL;
    }
    if (!field->name.data || element->repetition < 0 || element->repetition > XT_PARQUET_REPEATED)
        return "a field lacks its name or its repetition";
    if (element->type < -1 || element->type > XT_PARQUET_FIXED)
        return "a field has an unknown physical type";
    field->repetition = (XtParquetRepetition)element->repetition;
    if (element->n_children == 0 && element->type >= 0)
        field->type = (XtParquetType)element->type;
    if (field->type != XT_PARQUET_FIXED)
        field->type_length = 0;
    else if (field->type_length <= 0)
        return "a fixed-length field has no length";
    merge_annotations(field, element, parent);
    return NULL;
}

typedef struct {
    XtThriftReader *reader;
    XtParquetSchema *schema;
    XtParquetField *fields;
    gsize n_fields;
} Decoder;

static void decode_field(Decoder *decoder, const XtParquetField *parent, guint depth)
{
    XtThriftReader *reader = decoder->reader;
    XtParquetField *field = decoder->fields + decoder->schema->n_fields;
    const char *problem;
    Element element;

    if (decoder->schema->n_fields == decoder->n_fields || depth > XT_PARQUET_MAX_DEPTH) {
        xt_thrift_fail(reader, depth > XT_PARQUET_MAX_DEPTH ? "the schema " XT_PAST_SCHEMA_DEPTH
                                                            : "the schema has fewer fields than its groups claim");
        return;
    }
    element = decode_element(reader, field);
    if ((problem = interpret_element(field, &element, parent)))
        xt_thrift_fail(reader, problem);
    xt_parquet_schema_link(decoder->schema, parent, field);
    for (gint32 i = 0; i < element.n_children && !reader->problem; i++)
        decode_field(decoder, field, depth + 1);
}

void xt_parquet_schema_decode(XtThriftReader *reader, XtParquetSchema *schema)
{
    Decoder decoder = { reader, schema, .n_fields = xt_thrift_read_list(reader, XT_THRIFT_STRUCT, 3) };

    if (decoder.n_fields > XT_MAX_FIELDS || schema->root) {
        xt_thrift_fail(reader, schema->root ? "there are two schemas" : "the schema " XT_PAST_FIELDS);
        return;
    }
    decoder.fields = xt_arena_new0(&schema->arena, XtParquetField, decoder.n_fields);
    decode_field(&decoder, NULL, 0);
    if (schema->n_fields != decoder.n_fields)
        xt_thrift_fail(reader, "the schema has fields outside its root");
    if (!reader->problem)
        xt_parquet_schema_number_leaves(schema);
}

/* ---- Writing ---- */

static gboolean is_converted_to(const XtParquetLogical *logical, const XtParquetLogical *converted)
{
    if (logical->kind != converted->kind)
        return FALSE;
    /* The format asks for the converted type on local times too, for the sake of old readers. */
    if (logical->kind == KIND(TIME) || logical->kind == KIND(TIMESTAMP))
        return logical->unit == converted->unit;
    if (logical->kind == KIND(INTEGER))
        return logical->bit_width == converted->bit_width && !logical->is_signed == !converted->is_signed;
    return TRUE;
}

static void encode_converted(XtThriftWriter *element, const XtParquetLogical *logical)
{
    for (gint32 i = 0; i < (gint32)G_N_ELEMENTS(converted_types); i++) {
        if (is_converted_to(logical, &converted_types[i]))
            xt_thrift_put_i32(element, 6, i);
    }
    if (logical->kind == KIND(DECIMAL)) {
        xt_thrift_put_i32(element, 7, logical->scale);
        xt_thrift_put_i32(element, 8, logical->precision);
    }
}

static void encode_parameters(XtThriftWriter *parameters, const XtParquetLogical *logical)
{
    if (logical->kind == KIND(DECIMAL)) {
        xt_thrift_put_i32(parameters, 1, logical->scale);
        xt_thrift_put_i32(parameters, 2, logical->precision);
    } else if (logical->kind == KIND(INTEGER)) {
        xt_thrift_put_i8(parameters, 1, (gint8)logical->bit_width);
        xt_thrift_put_bool(parameters, 2, logical->is_signed);
    } else if (logical->kind == KIND(TIME) || logical->kind == KIND(TIMESTAMP)) {
        XtThriftWriter unit;

        xt_thrift_put_bool(parameters, 1, logical->is_utc);
        unit = xt_thrift_put_struct(parameters, 2);
        xt_thrift_put_empty_struct(&unit, (guint16)(logical->unit + 1));
        xt_thrift_end(&unit);
    }
    xt_thrift_end(parameters);
}

static void encode_logical(XtThriftWriter *element, const XtParquetLogical *logical)
{
    for (guint16 id = 1; id < (guint16)G_N_ELEMENTS(logical_types); id++) {
        if (logical_types[id] == logical->kind) {
            XtThriftWriter choice = xt_thrift_put_struct(element, 10);
            XtThriftWriter parameters = xt_thrift_put_struct(&choice, id);

            encode_parameters(&parameters, logical);
            xt_thrift_end(&choice);
        }
    }
}

void xt_parquet_schema_encode(XtThriftWriter *writer, guint16 id, const XtParquetSchema *schema)
{
    xt_thrift_put_list(writer, id, XT_THRIFT_STRUCT, schema->n_fields);
    for (const XtParquetField *field = schema->root; field; field = xt_parquet_field_following(field)) {
        XtThriftWriter element = { .out = writer->out };

        if (field->type != XT_PARQUET_GROUP)
            xt_thrift_put_i32(&element, 1, (gint32)field->type);
        if (field->type == XT_PARQUET_FIXED)
            xt_thrift_put_i32(&element, 2, field->type_length);
        if (field->parent)
            xt_thrift_put_i32(&element, 3, (gint32)field->repetition);
        xt_thrift_put_binary(&element, 4, field->name);
        if (field->type == XT_PARQUET_GROUP)
            xt_thrift_put_i32(&element, 5, (gint32)field->n_children);
        encode_converted(&element, &field->logical);
        if (field->has_id)
            xt_thrift_put_i32(&element, 9, field->id);
        encode_logical(&element, &field->logical);
        xt_thrift_end(&element);
    }
}
