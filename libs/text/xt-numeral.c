#include "xt-numeral.h"

/* Larger exponents count as this one: no type comes near it, and no text has enough digits to make up for it. */
#define HUGE_EXPONENT G_GINT64_CONSTANT(1000000000000000)

static gboolean take_exponent(XtView *rest, gint64 *exponent)
{
    gboolean negative = xt_take_sign(rest);
    XtView digits = xt_take_digits(rest);
    gint64 value = 0;

    for (gsize i = 0; i < digits.len; i++)
        value = MIN(value * 10 + (digits.data[i] - '0'), HUGE_EXPONENT);
    *exponent = negative ? -value : value;
    return digits.len > 0;
}

static void drop_leading_zeros(XtView *digits)
{
    while (xt_take_char(digits, '0'))
        continue;
}

static void drop_trailing_zeros(XtView *digits, gint64 *exponent)
{
    for (; digits->len && digits->text[digits->len - 1] == '0'; digits->len--)
        ++*exponent;
}

gboolean xt_numeral_parse(XtView text, XtNumeral *out)
{
    XtNumeral numeral = { .negative = xt_take_sign(&text) };

    numeral.head = xt_take_digits(&text);
    if (xt_take_char(&text, '.'))
        numeral.tail = xt_take_digits(&text);
    if ((xt_take_char(&text, 'e') || xt_take_char(&text, 'E')) && !take_exponent(&text, &numeral.exponent))
        return FALSE;
    if (text.len || xt_numeral_length(&numeral) == 0)
        return FALSE;

    numeral.exponent -= (gint64)numeral.tail.len;
    drop_trailing_zeros(&numeral.tail, &numeral.exponent);
    if (numeral.tail.len == 0)
        drop_trailing_zeros(&numeral.head, &numeral.exponent);
    drop_leading_zeros(&numeral.head);
    if (numeral.head.len == 0)
        drop_leading_zeros(&numeral.tail);
    if (xt_numeral_length(&numeral) == 0)
        numeral.exponent = 0;
    *out = numeral;
    return TRUE;
}

gboolean xt_numeral_equal(XtView a, XtView b)
{
    XtNumeral left, right;

    if (!xt_numeral_parse(a, &left) || !xt_numeral_parse(b, &right) || left.negative != right.negative ||
        left.exponent != right.exponent || xt_numeral_length(&left) != xt_numeral_length(&right))
        return FALSE;
    for (gsize i = 0; i < xt_numeral_length(&left); i++) {
        if (xt_numeral_digit(&left, i) != xt_numeral_digit(&right, i))
            return FALSE;
    }
    return TRUE;
}
