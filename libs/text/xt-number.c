#include "xt-number.h"

#include <math.h>
#include <stdlib.h>

#include "xt-float.h"
#include "xt-numeral.h"

#define MAX_UINT64_DIGITS 20
#define SAFE_UINT64_DIGITS 19

static inline guint count_digits(guint64 value)
{
    /* clang-format off */
    static const guint64 powers[MAX_UINT64_DIGITS] = {
        1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000, 100000000000,
        1000000000000, 10000000000000, 100000000000000, 1000000000000000, 10000000000000000, 100000000000000000,
        1000000000000000000, 10000000000000000000U,
    };
    /* clang-format on */
    guint guess = (guint)(64 - __builtin_clzll(value | 1)) * 1233 >> 12; /* the bits times log10(2) */

    return guess + ((value | 1) >= powers[guess]);
}

/* Writes the last @count digits of @value. */
static inline void spell(guint64 value, char *out, guint count)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";

    for (; count >= 2; count -= 2, value /= 100)
        memcpy(out + count - 2, pairs + 2 * (value % 100), 2);
    if (count)
        *out = (char)('0' + value % 10);
}

static void put_zeros(XtBuffer *out, gint64 count)
{
    for (; count > 0; count--)
        xt_buffer_put_byte(out, '0');
}

void xt_number_put_padded(XtBuffer *out, guint64 value, guint width)
{
    guint count = MAX(count_digits(value), width);

    spell(value, (char *)xt_buffer_reserve(out, count), count);
    out->len += count;
}

void xt_number_put_int64(XtBuffer *out, gint64 value)
{
    if (value < 0)
        xt_buffer_put_byte(out, '-');
    xt_number_put_padded(out, value < 0 ? 0 - (guint64)value : (guint64)value, 0);
}

gboolean xt_number_parse_int64(XtView text, gint64 *out)
{
    gboolean negative = xt_take_sign(&text);
    XtView digits = xt_take_digits(&text);
    guint64 value;

    if (text.len || digits.len == 0)
        return FALSE;
    while (digits.len > SAFE_UINT64_DIGITS) {
        if (!xt_take_char(&digits, '0'))
            return FALSE;
    }
    value = xt_digits_value(0, digits);
    if (value > (guint64)G_MAXINT64 + (guint64)negative)
        return FALSE;
    *out = (gint64)(negative ? 0 - value : value);
    return TRUE;
}

gboolean xt_number_parse_between(XtView text, gint64 least, gint64 most, gint64 *out)
{
    gint64 value;

    if (!xt_number_parse_int64(text, &value) || value < least || value > most)
        return FALSE;
    *out = value;
    return TRUE;
}

gboolean xt_number_parse_unsigned(XtView text, guint base, guint64 least, guint64 most, guint64 *out)
{
    guint64 value = 0;

    for (gsize i = 0; i < text.len; i++) {
        guint digit = (guint)g_ascii_xdigit_value(text.text[i]);

        if (digit >= base || !g_uint64_checked_mul(&value, value, base) || !g_uint64_checked_add(&value, value, digit))
            return FALSE;
    }
    if (text.len == 0 || value < least || value > most)
        return FALSE;
    *out = value;
    return TRUE;
}

/* Puts the point after @whole of the digits, with at least one digit on either side. */
static void put_with_point(XtBuffer *out, XtView digits, gint64 whole)
{
    gsize taken = (gsize)CLAMP(whole, 0, (gint64)digits.len);

    xt_buffer_put_view(out, xt_take(&digits, taken));
    put_zeros(out, whole > 0 ? whole - (gint64)taken : 1);
    xt_buffer_put_byte(out, '.');
    put_zeros(out, digits.len ? -whole : 1);
    xt_buffer_put_view(out, digits);
}

static void put_decimal(XtBuffer *out, XtFloatDecimal decimal)
{
    char room[MAX_UINT64_DIGITS];
    XtView digits = xt_view(room, count_digits(decimal.digits));
    gint64 magnitude = decimal.exponent + (gint64)digits.len - 1;

    spell(decimal.digits, room, (guint)digits.len);
    while (digits.len > 1 && digits.text[digits.len - 1] == '0')
        digits.len--;
    if (magnitude >= -3 && magnitude < 7) {
        put_with_point(out, digits, magnitude + 1);
        return;
    }
    put_with_point(out, digits, 1);
    xt_buffer_put_byte(out, 'E');
    xt_number_put_int64(out, magnitude);
}

static void put_bits(XtBuffer *out, XtFloatFormat format, guint64 bits)
{
    guint64 infinity = (guint64)(2 * format.bias + 1) << format.fraction_bits;
    guint64 sign = infinity + ((guint64)1 << format.fraction_bits), magnitude = bits & (sign - 1);

    if (magnitude > infinity) {
        xt_buffer_put_text(out, "NaN");
        return;
    }
    if (bits & sign)
        xt_buffer_put_byte(out, '-');
    if (magnitude == infinity)
        xt_buffer_put_text(out, "Infinity");
    else if (magnitude == 0)
        xt_buffer_put_text(out, "0.0");
    else
        put_decimal(out, xt_float_shortest(format, magnitude));
}

typedef union {
    double value;
    guint64 bits;
} DoubleBits;

typedef union {
    float value;
    guint32 bits;
} FloatBits;

void xt_number_put_double(XtBuffer *out, double value)
{
    put_bits(out, XT_BINARY64, (DoubleBits){ .value = value }.bits);
}

void xt_number_put_float(XtBuffer *out, float value)
{
    put_bits(out, XT_BINARY32, (FloatBits){ .value = value }.bits);
}

static gboolean is_word(XtView text, const char *word)
{
    return text.len == strlen(word) && g_ascii_strncasecmp(text.text, word, text.len) == 0;
}

static gboolean parse_non_finite(XtView text, double *out)
{
    gboolean negative = xt_take_sign(&text);

    if (is_word(text, "nan"))
        *out = NAN;
    else if (is_word(text, "inf") || is_word(text, "infinity"))
        *out = negative ? -INFINITY : INFINITY;
    else
        return FALSE;
    return TRUE;
}

/* The C library settles the rare hard cases. It gets no decimal point, which is all that a locale changes. */
static double magnitude_slowly(const XtNumeral *numeral, gboolean single)
{
    g_auto(XtBuffer) text = { 0 };

    xt_buffer_put_view(&text, numeral->head);
    xt_buffer_put_view(&text, numeral->tail);
    xt_buffer_put_byte(&text, 'e');
    xt_number_put_int64(&text, numeral->exponent);
    return single ? strtof(xt_buffer_text(&text), NULL) : strtod(xt_buffer_text(&text), NULL);
}

static double magnitude_of(const XtNumeral *numeral, gboolean single)
{
    XtFloatDecimal decimal = { .exponent = numeral->exponent };
    guint64 bits;

    if (xt_numeral_length(numeral) > SAFE_UINT64_DIGITS)
        return magnitude_slowly(numeral, single);
    decimal.digits = xt_digits_value(xt_digits_value(0, numeral->head), numeral->tail);
    if (decimal.digits == 0)
        return 0;
    if (!xt_float_nearest(single ? XT_BINARY32 : XT_BINARY64, decimal, &bits))
        return magnitude_slowly(numeral, single);
    return single ? (FloatBits){ .bits = (guint32)bits }.value : (DoubleBits){ .bits = bits }.value;
}

/* With @single, rounds once, to a float, which a double then holds exactly. */
static gboolean parse_real(XtView text, gboolean single, double *out)
{
    XtNumeral numeral;
    double magnitude;

    if (!xt_numeral_parse(text, &numeral))
        return parse_non_finite(text, out);
    magnitude = magnitude_of(&numeral, single);
    if (isinf(magnitude))
        return FALSE;
    *out = numeral.negative ? -magnitude : magnitude;
    return TRUE;
}

gboolean xt_number_parse_double(XtView text, double *out)
{
    return parse_real(text, FALSE, out);
}

gboolean xt_number_parse_float(XtView text, float *out)
{
    double value;

    if (!parse_real(text, TRUE, &value))
        return FALSE;
    *out = (float)value;
    return TRUE;
}
