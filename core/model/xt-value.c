#include "xt-value.h"

#include <math.h>

#include "xt-calendar.h"
#include "xt-decimal.h"
#include "xt-encoding.h"
#include "xt-json-typed.h"
#include "xt-number.h"
#include "xt-utf8.h"

static const char *const kind_names[] = {
    "boolean", "byte",      "short",  "int",    "long",  "float", "double", "decimal", "date",
    "time",    "timestamp", "string", "binary", "fixed", "uuid",  "struct", "list",    "map",
};

gboolean xt_type_equal(const XtType *a, const XtType *b)
{
    return a->kind == b->kind && a->precision == b->precision && a->scale == b->scale && a->length == b->length &&
           a->unit == b->unit && !a->zoned == !b->zoned;
}

gboolean xt_type_widens(const XtType *from, const XtType *to)
{
    if (from->kind == XT_TYPE_DECIMAL)
        return to->kind == XT_TYPE_DECIMAL && to->scale == from->scale && to->precision > from->precision;
    if (from->kind == XT_TYPE_FLOAT)
        return to->kind == XT_TYPE_DOUBLE;
    return from->kind >= XT_TYPE_BYTE && from->kind < to->kind && to->kind <= XT_TYPE_LONG;
}

char *xt_type_describe(const XtType *type)
{
    static const char *const units[] = { "", "(ms)", "(ns)" };
    const char *name = kind_names[type->kind];

    if (type->kind == XT_TYPE_DECIMAL)
        return g_strdup_printf("%s(%d,%d)", name, type->precision, type->scale);
    if (type->kind == XT_TYPE_FIXED)
        return g_strdup_printf("%s(%d)", name, type->length);
    return g_strconcat(name, units[type->unit], type->kind == XT_TYPE_TIMESTAMP && !type->zoned ? " without zone" : "",
                       NULL);
}

static int compare_reals(double a, double b)
{
    if (isnan(a) || isnan(b))
        return (isnan(a) != 0) - (isnan(b) != 0);
    if (a == b)
        return (signbit(b) != 0) - (signbit(a) != 0);
    return a < b ? -1 : 1;
}

int xt_value_compare(const XtType *type, const XtValue *a, const XtValue *b)
{
    switch (xt_type_holds(type)) {
    case XT_HOLDS_REAL:
        return compare_reals(a->real, b->real);
    case XT_HOLDS_DECIMAL:
        return (a->decimal > b->decimal) - (a->decimal < b->decimal);
    case XT_HOLDS_BYTES:
        return xt_view_compare(a->bytes, b->bytes);
    default:
        return (a->integer > b->integer) - (a->integer < b->integer);
    }
}

XtValue xt_value_copy(const XtType *type, const XtValue *value, XtArena *arena)
{
    return xt_type_holds(type) == XT_HOLDS_BYTES ? (XtValue){ .bytes = xt_arena_copy(arena, value->bytes) } : *value;
}

static gboolean is_word(XtView text, const char *word)
{
    return text.len == strlen(word) && g_ascii_strncasecmp(text.text, word, text.len) == 0;
}

static gboolean parse_integer(XtTypeKind kind, XtView text, gint64 *out)
{
    gint64 largest = kind == XT_TYPE_BYTE    ? G_MAXINT8
                     : kind == XT_TYPE_SHORT ? G_MAXINT16
                     : kind == XT_TYPE_INT   ? G_MAXINT32
                                             : G_MAXINT64;

    return xt_number_parse_between(text, -largest - 1, largest, out);
}

static gboolean parse_temporal(XtTypeKind kind, XtView text, gint64 *out)
{
    XtTimestamp stamp = { 0 };
    gint32 days;

    if (kind != XT_TYPE_TIME && xt_calendar_parse_date(text, &days))
        return !__builtin_mul_overflow((gint64)days, kind == XT_TYPE_DATE ? 1 : XT_MICROS_PER_DAY, out);
    if (kind == XT_TYPE_DATE ||
        !(kind == XT_TYPE_TIME ? xt_calendar_parse_time(text, &stamp) : xt_calendar_parse_timestamp(text, &stamp)))
        return FALSE;
    *out = stamp.micros;
    return stamp.nanos == 0;
}

static gboolean parse_bytes(const XtType *type, XtView text, XtArena *arena, XtView *out)
{
    guint8 uuid[XT_UUID_BYTES];

    if (type->kind == XT_TYPE_UUID) {
        if (!xt_uuid_parse(text, uuid))
            return FALSE;
        text = xt_view(uuid, sizeof uuid);
    }
    *out = xt_arena_copy(arena, text);
    if (type->kind == XT_TYPE_STRING)
        return xt_utf8_is_valid(text);
    return type->kind != XT_TYPE_FIXED || text.len == (gsize)type->length;
}

static gboolean parse(const XtType *type, XtView text, XtArena *arena, XtValue *value)
{
    float narrow;

    switch (type->kind) {
    case XT_TYPE_BOOLEAN:
        value->integer = is_word(text, "true");
        return value->integer || is_word(text, "false");
    case XT_TYPE_FLOAT:
        if (!xt_number_parse_float(text, &narrow))
            return FALSE;
        value->real = narrow;
        return TRUE;
    case XT_TYPE_DOUBLE:
        return xt_number_parse_double(text, &value->real);
    case XT_TYPE_DECIMAL:
        return xt_decimal_parse(text, type->precision, type->scale, XT_ROUND_FLOOR, &value->decimal) ==
               XT_DECIMAL_EXACT;
    case XT_TYPE_DATE:
    case XT_TYPE_TIME:
    case XT_TYPE_TIMESTAMP:
        return parse_temporal(type->kind, text, &value->integer);
    default:
        if (xt_type_holds(type) == XT_HOLDS_INTEGER)
            return parse_integer(type->kind, text, &value->integer);
        return xt_type_holds(type) == XT_HOLDS_BYTES && parse_bytes(type, text, arena, &value->bytes);
    }
}

gboolean xt_value_parse(const XtType *type, XtView text, XtArena *arena, XtValue *value, GError **error)
{
    g_autofree char *name = NULL;

    if (parse(type, text, arena, value))
        return TRUE;
    name = xt_type_describe(type);
    return xt_fail(error, XT_ERROR_CORRUPT, "\"%.*s\" is not a value of type %s", XT_VIEW_ARGS(text), name);
}

void xt_value_format(const XtType *type, const XtValue *value, XtBuffer *out)
{
    gboolean has_fraction = FALSE;

    if (type->kind == XT_TYPE_TIME || type->kind == XT_TYPE_TIMESTAMP)
        has_fraction = value->integer % XT_MICROS_PER_SECOND != 0;
    switch (type->kind) {
    case XT_TYPE_BOOLEAN:
        xt_buffer_put_text(out, value->integer ? "true" : "false");
        break;
    case XT_TYPE_FLOAT:
        xt_number_put_float(out, (float)value->real);
        break;
    case XT_TYPE_DOUBLE:
        xt_number_put_double(out, value->real);
        break;
    case XT_TYPE_DECIMAL:
        xt_decimal_put(out, value->decimal, type->scale);
        break;
    case XT_TYPE_DATE:
        xt_calendar_put_date(out, (gint32)value->integer);
        break;
    case XT_TYPE_TIME:
        xt_calendar_put_time(out, xt_floor_mod(value->integer, XT_MICROS_PER_DAY), has_fraction ? 6 : 0);
        break;
    case XT_TYPE_TIMESTAMP:
        xt_calendar_put_timestamp(out, value->integer, ' ', has_fraction ? 6 : 0, FALSE);
        break;
    default:
        if (type->kind == XT_TYPE_UUID && value->bytes.len == XT_UUID_BYTES)
            xt_uuid_put(out, value->bytes.data);
        else if (xt_type_holds(type) == XT_HOLDS_BYTES)
            xt_buffer_put_view(out, value->bytes);
        else
            xt_number_put_int64(out, value->integer);
    }
}

void xt_value_put_json(const XtType *type, const XtValue *value, XtBuffer *out)
{
    XtJsonWriter json = xt_json_writer(out);

    if (type->kind == XT_TYPE_FLOAT)
        xt_json_write_float(&json, (float)value->real);
    else if (type->kind == XT_TYPE_DOUBLE)
        xt_json_write_double(&json, value->real);
    else if (type->kind == XT_TYPE_DECIMAL)
        xt_json_write_decimal(&json, value->decimal, type->scale);
    else if (type->kind == XT_TYPE_DATE)
        xt_json_write_date(&json, value->integer);
    else if (type->kind == XT_TYPE_TIME)
        xt_json_write_time(&json, value->integer, XT_TICKS_MICROS);
    else if (type->kind == XT_TYPE_TIMESTAMP)
        xt_json_write_timestamp(&json, value->integer, XT_TICKS_MICROS, type->zoned);
    else if (type->kind == XT_TYPE_STRING)
        xt_json_write_text(&json, value->bytes);
    else if (xt_type_holds(type) == XT_HOLDS_BYTES)
        (type->kind == XT_TYPE_UUID ? xt_json_write_uuid : xt_json_write_bytes)(&json, value->bytes);
    else
        xt_value_format(type, value, out);
}

void xt_value_put_key(const XtType *type, const XtNullable *value, XtBuffer *key)
{
    double real;

    xt_buffer_put_byte(key, !value->is_null);
    if (value->is_null)
        return;
    switch (xt_type_holds(type)) {
    case XT_HOLDS_REAL:
        real = isnan(value->value.real) ? NAN : value->value.real;
        xt_buffer_put(key, &real, sizeof real);
        break;
    case XT_HOLDS_DECIMAL:
        xt_buffer_put(key, &value->value.decimal, sizeof value->value.decimal);
        break;
    case XT_HOLDS_BYTES:
        xt_buffer_put_varint(key, value->value.bytes.len);
        xt_buffer_put_view(key, value->value.bytes);
        break;
    default:
        xt_buffer_put_zigzag(key, value->value.integer);
    }
}
