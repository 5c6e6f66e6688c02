#include "xt-iceberg-value.h"

#include <math.h>

#include "xt-avro-writer.h"
#include "xt-calendar.h"
#include "xt-decimal.h"
#include "xt-encoding.h"

static gboolean is_narrow(const XtType *type)
{
    return type->kind == XT_TYPE_INT || type->kind == XT_TYPE_DATE;
}

XtView xt_iceberg_value_encode(const XtType *type, const XtValue *value, guint8 room[XT_ICEBERG_VALUE_ROOM])
{
    guint64 bits = (guint64)value->integer; /* for a double too */
    gsize width = is_narrow(type) ? 4 : 8;

    if (xt_type_holds(type) == XT_HOLDS_BYTES)
        return value->bytes;
    if (type->kind == XT_TYPE_DECIMAL)
        return xt_int128_to_bytes(value->decimal, room);
    if (type->kind == XT_TYPE_FLOAT) {
        float narrow = (float)value->real;
        guint32 narrow_bits;

        memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
        bits = narrow_bits;
        width = sizeof narrow_bits;
    }
    bits = GUINT64_TO_LE(bits);
    memcpy(room, &bits, sizeof bits);
    return xt_view(room, type->kind == XT_TYPE_BOOLEAN ? 1 : width);
}

static gboolean decode_real(XtView bytes, XtValue *value)
{
    XtCursor cursor = xt_cursor(bytes);
    float narrow;

    if (bytes.len == sizeof(double))
        return xt_avro_read_double(&cursor, &value->real, NULL);
    if (bytes.len != sizeof narrow || !xt_avro_read_float(&cursor, &narrow, NULL))
        return FALSE;
    value->real = narrow;
    return TRUE;
}

static gboolean decode_integer(const XtType *type, XtView bytes, XtValue *value)
{
    if (type->kind == XT_TYPE_BOOLEAN) {
        value->integer = bytes.len == 1 && bytes.data[0] != 0;
        return bytes.len == 1;
    }
    if (bytes.len == 4 && (is_narrow(type) || type->kind == XT_TYPE_LONG)) {
        value->integer = (gint32)xt_load_le(bytes.data, 4);
        return TRUE;
    }
    if (bytes.len != 8)
        return FALSE;
    value->integer = (gint64)xt_load_le(bytes.data, 8);
    return !is_narrow(type) || (value->integer >= G_MININT32 && value->integer <= G_MAXINT32);
}

gboolean xt_iceberg_value_decode(const XtType *type, XtView bytes, XtValue *value)
{
    switch (xt_type_holds(type)) {
    case XT_HOLDS_INTEGER:
        return decode_integer(type, bytes, value);
    case XT_HOLDS_REAL:
        return decode_real(bytes, value);
    case XT_HOLDS_DECIMAL:
        return xt_int128_from_bytes(bytes, &value->decimal) && xt_decimal_fits(value->decimal, (guint)type->precision);
    default:
        value->bytes = bytes;
        return type->kind != XT_TYPE_UUID || bytes.len == XT_UUID_BYTES;
    }
}

gboolean xt_iceberg_value_is_nan(const XtType *type, const XtValue *value)
{
    return xt_type_holds(type) == XT_HOLDS_REAL && isnan(value->real);
}

void xt_iceberg_value_put_avro(XtBuffer *out, const XtType *type, const XtNullable *value)
{
    guint8 room[XT_ICEBERG_VALUE_ROOM];
    guint size;

    if (!xt_avro_put_present(out, !value->is_null))
        return;
    switch (type->kind) {
    case XT_TYPE_BOOLEAN:
    case XT_TYPE_FLOAT:
    case XT_TYPE_DOUBLE:
    case XT_TYPE_FIXED:
    case XT_TYPE_UUID:
        xt_buffer_put_view(out, xt_iceberg_value_encode(type, &value->value, room));
        break;
    case XT_TYPE_DECIMAL:
        size = xt_decimal_size((guint)type->precision);
        xt_int128_to_bytes(value->value.decimal, room);
        xt_buffer_put(out, room + sizeof room - size, size);
        break;
    case XT_TYPE_STRING:
    case XT_TYPE_BINARY:
        xt_avro_put_bytes(out, value->value.bytes);
        break;
    default:
        xt_avro_put_long(out, value->value.integer);
    }
}

static gboolean parse_uuid(XtView text, XtValue *value, guint8 room[XT_ICEBERG_VALUE_ROOM])
{
    g_auto(XtArena) arena = { 0 };

    if (!xt_value_parse(&(XtType){ .kind = XT_TYPE_UUID }, text, &arena, value, NULL))
        return FALSE;
    value->bytes = xt_view(memcpy(room, value->bytes.data, XT_UUID_BYTES), XT_UUID_BYTES);
    return TRUE;
}

static gboolean convert_bytes(XtView bytes, const XtType *type, XtValue *value, guint8 room[XT_ICEBERG_VALUE_ROOM])
{
    if (type->kind == XT_TYPE_UUID && bytes.len != XT_UUID_BYTES)
        return parse_uuid(bytes, value, room);
    if (type->kind == XT_TYPE_FIXED && bytes.len != (gsize)type->length)
        return FALSE;
    return xt_type_holds(type) >= XT_HOLDS_DECIMAL && xt_iceberg_value_decode(type, bytes, value);
}

static gboolean convert_integer(const XtAvroType *stored, const XtType *type, XtValue *value)
{
    if (type->kind == XT_TYPE_TIMESTAMP && stored->kind == XT_AVRO_INT) /* promoted from a date */
        return !__builtin_mul_overflow(value->integer, XT_MICROS_PER_DAY, &value->integer);
    return xt_type_holds(type) == XT_HOLDS_INTEGER && type->kind != XT_TYPE_BOOLEAN &&
           (!is_narrow(type) || (value->integer >= G_MININT32 && value->integer <= G_MAXINT32));
}

gboolean xt_iceberg_value_read_avro(XtCursor *cursor, const XtAvroType *stored, const XtType *type, XtNullable *value,
                                    guint8 room[XT_ICEBERG_VALUE_ROOM], GError **error)
{
    XtView bytes = { 0 };
    gboolean fits;

    if (!xt_avro_read_branch(cursor, &stored, error))
        return FALSE;
    *value = (XtNullable){ .is_null = stored->kind == XT_AVRO_NULL };
    switch (stored->kind) {
    case XT_AVRO_NULL:
        return TRUE;
    case XT_AVRO_INT:
    case XT_AVRO_LONG:
        if (!xt_avro_read_long(cursor, &value->value.integer, error))
            return FALSE;
        fits = convert_integer(stored, type, &value->value);
        break;
    case XT_AVRO_BOOLEAN:
    case XT_AVRO_FLOAT:
    case XT_AVRO_DOUBLE:
        if (!xt_avro_read_fixed(cursor, stored, &bytes, error))
            return FALSE;
        fits =
            (stored->kind == XT_AVRO_BOOLEAN ? type->kind == XT_TYPE_BOOLEAN : xt_type_holds(type) == XT_HOLDS_REAL) &&
            xt_iceberg_value_decode(type, bytes, &value->value);
        break;
    default:
        if (!xt_avro_read_optional_bytes(cursor, stored, &bytes, error))
            return FALSE;
        fits = convert_bytes(bytes, type, &value->value, room);
    }
    return fits || xt_fail(error, XT_ERROR_CORRUPT, "a partition value, stored as %s, does not fit its field's type",
                           xt_avro_kind_name(stored->kind));
}

XtType xt_iceberg_type_of_avro(const XtAvroType *stored)
{
    stored = xt_avro_non_null(stored);
    if (g_strcmp0(stored->logical_type, "decimal") == 0)
        return (XtType){ .kind = XT_TYPE_DECIMAL, .precision = XT_MAX_DECIMAL_DIGITS };
    if (stored->kind == XT_AVRO_INT || stored->kind == XT_AVRO_LONG)
        return (XtType){ .kind = XT_TYPE_LONG };
    if (stored->kind == XT_AVRO_FLOAT || stored->kind == XT_AVRO_DOUBLE)
        return (XtType){ .kind = XT_TYPE_DOUBLE };
    return (XtType){ .kind = stored->kind == XT_AVRO_BOOLEAN ? XT_TYPE_BOOLEAN : XT_TYPE_BINARY };
}
