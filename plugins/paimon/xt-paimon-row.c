#include "xt-paimon-row.h"

#include "xt-calendar.h"
#include "xt-cursor.h"
#include "xt-decimal.h"
#include "xt-utf8.h"

#define COUNT_SIZE 4
#define SLOT_SIZE 8
#define KIND_BITS 8
#define INLINE_MARK 0x80
#define MAX_INLINE_DECIMAL_DIGITS 18

gboolean xt_paimon_row_open(XtView bytes, XtPaimonRow *row)
{
    guint64 count, slots;

    if (bytes.len < COUNT_SIZE)
        return FALSE;
    count = xt_load_be(bytes.data, COUNT_SIZE);
    slots = (count + KIND_BITS + 63) / 64 * SLOT_SIZE;
    *row = (XtPaimonRow){ xt_view_slice(bytes, COUNT_SIZE, bytes.len - COUNT_SIZE), (guint)count, slots };
    return count == 0 || slots + count * SLOT_SIZE <= row->bytes.len;
}

/* The @len bytes at the offset in the high half of @slot. */
static gboolean tail(const XtPaimonRow *row, guint64 slot, guint64 len, XtView *out)
{
    guint64 offset = slot >> 32;

    if (offset + len > row->bytes.len || (len && offset < row->slots + (gsize)row->count * SLOT_SIZE))
        return FALSE;
    *out = xt_view_slice(row->bytes, offset, len);
    return TRUE;
}

static gboolean get_bytes(const XtPaimonRow *row, const guint8 *slot, XtView *out)
{
    guint8 mark = slot[SLOT_SIZE - 1];

    if (mark < INLINE_MARK)
        return tail(row, xt_load_le(slot, SLOT_SIZE), xt_load_le(slot, 4), out);
    *out = xt_view(slot, mark - INLINE_MARK);
    return out->len < SLOT_SIZE;
}

static gboolean get_decimal(const XtPaimonRow *row, guint64 slot, const XtType *type, XtInt128 *out)
{
    XtView bytes;

    if (type->precision <= MAX_INLINE_DECIMAL_DIGITS)
        *out = (gint64)slot;
    else if (!tail(row, slot, (guint32)slot, &bytes) || !xt_int128_from_bytes(bytes, out))
        return FALSE;
    return xt_decimal_fits(*out, (guint)type->precision);
}

/* Beyond milliseconds, the slot holds the nanoseconds within one, and the offset of their count. */
static gboolean get_timestamp(const XtPaimonRow *row, guint64 slot, const XtType *type, gint64 *out)
{
    gint64 millis = (gint64)slot, micros = 0;
    XtInt128 total;
    XtView bytes;

    if (type->unit != XT_UNIT_MILLIS) {
        micros = (guint32)slot / XT_NANOS_PER_MICRO;
        if (micros >= XT_MICROS_PER_MILLI || !tail(row, slot, SLOT_SIZE, &bytes))
            return FALSE;
        millis = (gint64)xt_load_le(bytes.data, SLOT_SIZE);
    }
    total = (XtInt128)millis * XT_MICROS_PER_MILLI + micros;
    *out = (gint64)total;
    return *out == total;
}

static double get_real(guint64 slot, const XtType *type)
{
    guint32 low = (guint32)slot;
    float narrow;
    double wide;

    memcpy(&narrow, &low, sizeof narrow);
    memcpy(&wide, &slot, sizeof wide);
    return type->kind == XT_TYPE_FLOAT ? narrow : wide;
}

static gint64 sign_extend(guint64 slot, guint bits)
{
    return (gint64)(slot << (64 - bits)) >> (64 - bits);
}

static gboolean get_value(const XtPaimonRow *row, const guint8 *at, const XtType *type, XtValue *value)
{
    guint64 slot = xt_load_le(at, SLOT_SIZE);

    switch (type->kind) {
    case XT_TYPE_BOOLEAN:
        value->integer = at[0] != 0;
        return TRUE;
    case XT_TYPE_BYTE:
    case XT_TYPE_SHORT:
        value->integer = sign_extend(slot, type->kind == XT_TYPE_BYTE ? 8 : 16);
        return TRUE;
    case XT_TYPE_INT:
    case XT_TYPE_DATE:
    case XT_TYPE_LONG:
        value->integer = sign_extend(slot, type->kind == XT_TYPE_LONG ? 64 : 32);
        return TRUE;
    case XT_TYPE_TIME:
        value->integer = sign_extend(slot, 32) * XT_MICROS_PER_MILLI;
        return value->integer >= 0 && value->integer < XT_MICROS_PER_DAY;
    case XT_TYPE_FLOAT:
    case XT_TYPE_DOUBLE:
        value->real = get_real(slot, type);
        return TRUE;
    case XT_TYPE_DECIMAL:
        return get_decimal(row, slot, type, &value->decimal);
    case XT_TYPE_TIMESTAMP:
        return get_timestamp(row, slot, type, &value->integer);
    case XT_TYPE_STRING:
    case XT_TYPE_BINARY:
        return get_bytes(row, at, &value->bytes) && (type->kind == XT_TYPE_BINARY || xt_utf8_is_valid(value->bytes));
    default:
        return FALSE;
    }
}

gboolean xt_paimon_row_get(const XtPaimonRow *row, guint index, const XtPaimonType *type, XtNullable *out)
{
    gsize bit = (gsize)index + KIND_BITS;

    *out = (XtNullable){ .is_null = (row->bytes.data[bit / 8] >> (bit % 8)) & 1 };
    return out->is_null ||
           get_value(row, row->bytes.data + row->slots + (gsize)index * SLOT_SIZE, &type->type, &out->value);
}

gboolean xt_paimon_row_read(XtView bytes, const XtPaimonType *const *types, guint count, XtNullable *values)
{
    XtPaimonRow row;

    if (!xt_paimon_row_open(bytes, &row) || row.count != count)
        return FALSE;
    for (guint i = 0; i < count; i++) {
        if (!xt_paimon_row_get(&row, i, types[i], &values[i]))
            return FALSE;
    }
    return TRUE;
}
