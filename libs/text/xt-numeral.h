/* xt-numeral.h: the text of a number taken apart, before anyone decides what type it has. */
#pragma once
#include "xt-cursor.h"

/* Its value is the digits of @head and then @tail, as one integer, times 10^@exponent. Those digits neither start nor
 * end with 0, so zero has none. Both views borrow from the text, where a point may lie between them. */
typedef struct {
    gboolean negative;
    XtView head, tail;
    gint64 exponent;
} XtNumeral;

/* An optional sign, digits with an optional point, and an optional exponent. Returns: FALSE for anything else. */
XT_CHECKED gboolean xt_numeral_parse(XtView text, XtNumeral *out);
/* Whether both are numerals with one value and one sign, such as "1.50" and "15e-1". */
gboolean xt_numeral_equal(XtView a, XtView b);

static inline gsize xt_numeral_length(const XtNumeral *numeral)
{
    return numeral->head.len + numeral->tail.len;
}

static inline guint xt_numeral_digit(const XtNumeral *numeral, gsize index)
{
    return (index < numeral->head.len ? numeral->head.data[index] : numeral->tail.data[index - numeral->head.len]) -
           '0';
}

/* Unlike g_ascii_isdigit(), needs no table from another library. */
static inline gboolean xt_is_digit(guint8 byte)
{
    return byte >= '0' && byte <= '9';
}

/* The steps of a parser, each of which removes what it reads from the front of @rest. */
static inline XtView xt_take(XtView *rest, gsize len)
{
    XtView taken = xt_view_slice(*rest, 0, len);

    *rest = xt_view_slice(*rest, len, rest->len - len);
    return taken;
}

static inline gboolean xt_take_char(XtView *rest, char wanted)
{
    if (rest->len == 0 || rest->text[0] != wanted)
        return FALSE;
    xt_take(rest, 1);
    return TRUE;
}

/* Returns: whether it was a minus. */
static inline gboolean xt_take_sign(XtView *rest)
{
    return !xt_take_char(rest, '+') && xt_take_char(rest, '-');
}

#define XT_EACH_BYTE(byte) (G_GUINT64_CONSTANT(0x0101010101010101) * (byte))

static inline XtView xt_take_digits(XtView *rest)
{
    gsize len = 0;

    for (; rest->len - len >= 8; len += 8) {
        guint64 values = xt_load_le(rest->data + len, 8) ^ XT_EACH_BYTE('0');
        /* The top bit is set where a value is above 9. A carry may set later ones too, but never an earlier one. */
        guint64 stops = (values | (values + XT_EACH_BYTE(0x80 - 10))) & XT_EACH_BYTE(0x80);

        if (stops)
            return xt_take(rest, len + (gsize)__builtin_ctzll(stops) / 8);
    }
    while (len < rest->len && xt_is_digit(rest->data[len]))
        len++;
    return xt_take(rest, len);
}

/* Appends @digits to the digits of @value. The caller has ruled out overflow. */
static inline guint64 xt_digits_value(guint64 value, XtView digits)
{
    while (digits.len >= 8) {
        /* Neighbours are joined three times: into pairs, fours and all eight. */
        guint64 word = xt_load_le(xt_take(&digits, 8).data, 8) ^ XT_EACH_BYTE('0');

        word = (word * 10 + (word >> 8)) & G_GUINT64_CONSTANT(0x00ff00ff00ff00ff);
        word = (word * 100 + (word >> 16)) & G_GUINT64_CONSTANT(0x0000ffff0000ffff);
        value = value * 100000000 + (guint32)(word * 10000 + (word >> 32));
    }
    for (gsize i = 0; i < digits.len; i++)
        value = value * 10 + (digits.data[i] - '0');
    return value;
}
