/* xt-number.h: integers and floating point to and from text, the same in every locale.
 * A parser takes the whole view, with no white space around it, and leaves @out alone when it returns FALSE. */
#pragma once
#include "xt-buffer.h"

void xt_number_put_int64(XtBuffer *out, gint64 value);
/* With zeros in front, up to @width digits. */
void xt_number_put_padded(XtBuffer *out, guint64 value, guint width);

/* The fewest digits that read back as @value, laid out as Java does: "0.001", "100.0", "1.0E7", "-1.5E-9".
 * A finite value is always a valid JSON number. The others are "NaN", "Infinity" and "-Infinity". */
void xt_number_put_double(XtBuffer *out, double value);
void xt_number_put_float(XtBuffer *out, float value);

/* An optional sign, then digits. Returns: FALSE for anything else, and on overflow. */
XT_CHECKED gboolean xt_number_parse_int64(XtView text, gint64 *out);
XT_CHECKED gboolean xt_number_parse_between(XtView text, gint64 least, gint64 most, gint64 *out);
/* Digits alone, in a @base of at most 16. */
XT_CHECKED gboolean xt_number_parse_unsigned(XtView text, guint base, guint64 least, guint64 most, guint64 *out);

/* An optional sign, digits with an optional point, and an optional exponent; or "NaN", "Inf" or "Infinity" in any
 * case. Correctly rounded. Returns: FALSE for anything else, and for digits that would round to infinity. */
XT_CHECKED gboolean xt_number_parse_double(XtView text, double *out);
XT_CHECKED gboolean xt_number_parse_float(XtView text, float *out);
