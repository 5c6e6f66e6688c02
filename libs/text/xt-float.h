/* xt-float.h: IEEE 754 bits to and from decimal digits, for xt-number.c. One routine serves both widths. */
#pragma once
#include "xt-error.h"

typedef struct {
    int fraction_bits;
    int bias;
} XtFloatFormat;

#define XT_BINARY32 ((XtFloatFormat){ .fraction_bits = 23, .bias = 127 })
#define XT_BINARY64 ((XtFloatFormat){ .fraction_bits = 52, .bias = 1023 })

/* @digits times 10^@exponent. */
typedef struct {
    guint64 digits;
    gint64 exponent;
} XtFloatDecimal;

/* The decimal with the fewest digits that reads back as @bits, and the closest of those. Its digits may end in zeros.
 * @bits: a finite value above zero. */
XtFloatDecimal xt_float_shortest(XtFloatFormat format, guint64 bits);

/* The bits of the value nearest to @decimal, which is above zero.
 * Returns: FALSE if it is too close to a tie to tell, or the result is not a normal number. */
XT_CHECKED gboolean xt_float_nearest(XtFloatFormat format, XtFloatDecimal decimal, guint64 *bits);
