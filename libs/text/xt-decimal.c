#include "xt-decimal.h"

#include "xt-number.h"
#include "xt-numeral.h"

#define HALF_DIGITS 19 /* what 64 bits always hold */

XtInt128 xt_decimal_pow10(guint exponent)
{
    XtUInt128 power = 1;

    for (XtUInt128 square = 10; exponent; exponent >>= 1, square *= square) {
        if (exponent & 1)
            power *= square;
    }
    return (XtInt128)power;
}

gboolean xt_decimal_fits(XtInt128 unscaled, guint precision)
{
    XtInt128 limit;

    if (precision > XT_MAX_DECIMAL_DIGITS)
        return TRUE;
    limit = xt_decimal_pow10(precision);
    return unscaled > -limit && unscaled < limit;
}

guint xt_decimal_size(guint precision)
{
    guint8 room[sizeof(XtInt128)];

    return (guint)xt_int128_to_bytes(xt_decimal_pow10(precision) - 1, room).len;
}

/* @value is at most 2^127. */
static void put_digits(XtBuffer *out, XtUInt128 value, guint width)
{
    if (value > G_MAXUINT64) {
        XtUInt128 half = (XtUInt128)xt_decimal_pow10(HALF_DIGITS);

        xt_number_put_padded(out, (guint64)(value / half), width > HALF_DIGITS ? width - HALF_DIGITS : 0);
        value %= half;
        width = HALF_DIGITS;
    }
    xt_number_put_padded(out, (guint64)value, width);
}

void xt_decimal_put(XtBuffer *out, XtInt128 unscaled, guint scale)
{
    guint8 *point;

    if (unscaled < 0)
        xt_buffer_put_byte(out, '-');
    put_digits(out, unscaled < 0 ? 0 - (XtUInt128)unscaled : (XtUInt128)unscaled, scale + 1);
    if (scale == 0)
        return;
    point = xt_buffer_reserve(out, 1) - scale;
    memmove(point + 1, point, scale);
    *point = '.';
    out->len++;
}

XtDecimalResult xt_decimal_parse(XtView text, guint precision, guint scale, XtRounding rounding, XtInt128 *unscaled)
{
    XtNumeral numeral;
    XtInt128 value = 0;
    gint64 length, whole;

    if (!xt_numeral_parse(text, &numeral))
        return XT_DECIMAL_INVALID;
    precision = MIN(precision, XT_MAX_DECIMAL_DIGITS);
    length = (gint64)xt_numeral_length(&numeral);
    whole = length ? length + numeral.exponent + scale : 0;
    if (whole > precision)
        return XT_DECIMAL_OVERFLOW;
    for (gint64 i = 0; i < whole; i++)
        value = value * 10 + (i < length ? xt_numeral_digit(&numeral, (gsize)i) : 0);

    /* The last digit of a numeral is not zero, so to drop any is to round. */
    if (whole < length && numeral.negative == (rounding == XT_ROUND_FLOOR) && !xt_decimal_fits(++value, precision))
        return XT_DECIMAL_OVERFLOW;
    *unscaled = numeral.negative ? -value : value;
    return whole < length ? XT_DECIMAL_ROUNDED : XT_DECIMAL_EXACT;
}

gboolean xt_decimal_parse_whole(XtView text, gint64 *out)
{
    XtInt128 value;

    if (xt_decimal_parse(text, XT_MAX_DECIMAL_DIGITS, 0, XT_ROUND_FLOOR, &value) != XT_DECIMAL_EXACT ||
        value < G_MININT64 || value > G_MAXINT64)
        return FALSE;
    *out = (gint64)value;
    return TRUE;
}
