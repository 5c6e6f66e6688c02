/* xt-decimal.h: decimals, held as an unscaled integer and a scale, to and from text. */
#pragma once
#include "xt-buffer.h"
#include "xt-int128.h"

typedef enum {
    XT_ROUND_FLOOR,   /* toward minus infinity: keeps a lower bound true */
    XT_ROUND_CEILING, /* toward plus infinity: keeps an upper bound true */
} XtRounding;

typedef enum {
    XT_DECIMAL_EXACT,
    XT_DECIMAL_ROUNDED,  /* digits other than zero lay beyond the scale */
    XT_DECIMAL_OVERFLOW, /* the result needs more digits than the precision */
    XT_DECIMAL_INVALID,  /* not a number */
} XtDecimalResult;

/* @exponent: 0 to XT_MAX_DECIMAL_DIGITS. */
XtInt128 xt_decimal_pow10(guint exponent);
/* Whether @unscaled has at most @precision digits. */
gboolean xt_decimal_fits(XtInt128 unscaled, guint precision);
/* The fewest bytes that hold every value of @precision, as in a fixed of Avro or Parquet. */
guint xt_decimal_size(guint precision);

/* Never with an exponent, and with exactly @scale digits after the point: "-0.050", "12". */
void xt_decimal_put(XtBuffer *out, XtInt128 unscaled, guint scale);

/* Reads "12", "-.5", "0E-18" or "1.5e+3", of any length, as a count of 10^-@scale.
 * @precision: at most XT_MAX_DECIMAL_DIGITS. @unscaled is set only if the result is exact or rounded. */
XT_CHECKED XtDecimalResult xt_decimal_parse(XtView text, guint precision, guint scale, XtRounding rounding,
                                            XtInt128 *unscaled);
/* Returns: whether the number is exactly a 64-bit integer, however it is spelled: "12", "12.0" or "1.2e1". */
XT_CHECKED gboolean xt_decimal_parse_whole(XtView text, gint64 *out);
