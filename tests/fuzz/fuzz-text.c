/* Numbers, times, encodings and escapes, and the values of every type. */
#include <math.h>
#include <stdlib.h>

#include "xt-calendar.h"
#include "xt-decimal.h"
#include "xt-encoding.h"
#include "xt-escape.h"
#include "xt-fuzz.h"
#include "xt-json-reader.h"
#include "xt-number.h"
#include "xt-numeral.h"
#include "xt-truncate.h"
#include "xt-utf8.h"
#include "xt-value.h"

static void check_value(const XtType *type, XtView text)
{
    g_auto(XtBuffer) plain = { 0 }, json = { 0 };
    g_auto(XtArena) arena = { 0 };
    g_autoptr(GError) error = NULL;
    XtValue value, again;

    if (!passed(xt_value_parse(type, text, &arena, &value, &error), &error))
        return;
    xt_value_format(type, &value, &plain);
    require(xt_value_parse(type, xt_buffer_view(&plain), &arena, &again, NULL));
    require(xt_value_compare(type, &value, &again) == 0);
    xt_value_put_json(type, &value, &json);
    require(xt_json_validate(xt_buffer_view(&json), NULL));
}

static void check_against_libc(XtView text)
{
    g_autofree char *copy = xt_view_dup(text);
    gint64 integer, whole;
    guint64 natural;
    double real;
    float single;

    for (guint base = 8; base <= 16; base += 2)
        if (xt_number_parse_unsigned(text, base, 0, G_MAXUINT64, &natural))
            require(natural == strtoull(copy, NULL, (int)base));
    if (xt_number_parse_int64(text, &integer)) {
        require(integer == strtoll(copy, NULL, 10));
        require(xt_decimal_parse_whole(text, &whole) && whole == integer);
    }
    if (xt_number_parse_double(text, &real) && !isnan(real))
        require(real == strtod(copy, NULL));
    if (xt_number_parse_float(text, &single) && !isnan(single))
        require(single == strtof(copy, NULL));
    if (strlen(copy) == text.len)
        require(xt_utf8_is_valid(text) == g_utf8_validate(copy, -1, NULL));
}

static void check_rounding(XtView text)
{
    XtInt128 low, high;
    XtDecimalResult down = xt_decimal_parse(text, 20, 4, XT_ROUND_FLOOR, &low);
    XtDecimalResult up = xt_decimal_parse(text, 20, 4, XT_ROUND_CEILING, &high);

    if (down <= XT_DECIMAL_ROUNDED && up <= XT_DECIMAL_ROUNDED)
        require(down == up && high - low == (down == XT_DECIMAL_ROUNDED));
}

/* The input's first bytes, as the bits of a value. */
static void check_printing(XtView input)
{
    guint64 bits = xt_load_le(input.data, MIN(input.len, sizeof bits));
    g_auto(XtBuffer) text = { 0 };
    XtTimestamp time;
    double real;

    memcpy(&real, &bits, sizeof real);
    xt_number_put_double(&text, real);
    require(isnan(real) || real == strtod(xt_buffer_text(&text), NULL));
    text.len = 0;
    xt_calendar_put_timestamp(&text, (gint64)bits, 'T', XT_FRACTION_SHORTEST, TRUE);
    require(xt_calendar_parse_timestamp(xt_buffer_view(&text), &time) && time.micros == (gint64)bits);
}

static void check_encoding(XtView input, void (*put)(XtBuffer *, XtView), gboolean (*parse)(XtBuffer *, XtView))
{
    g_auto(XtBuffer) text = { 0 }, bytes = { 0 };

    require(parse(&bytes, input) || bytes.len == 0);
    bytes.len = 0;
    put(&text, input);
    require(parse(&bytes, xt_buffer_view(&text)));
    /* Z85 pads. */
    require(bytes.len - input.len < 4 && xt_view_equal(xt_view(bytes.data, input.len), input));
}

static void check_strings(XtView text)
{
    g_auto(XtBuffer) out = { 0 };

    xt_escape_terminal(&out, text);
    require(xt_utf8_is_valid(xt_buffer_view(&out)) && strcspn(xt_buffer_text(&out), "\n\r\033") == out.len);
    out.len = 0;
    if (xt_truncate_utf8_upper(&out, text, 3))
        require(xt_view_compare(xt_buffer_view(&out), text) >= 0 && xt_utf8_is_valid(xt_buffer_view(&out)));
    out.len = 0;
    if (xt_truncate_bytes_upper(&out, text, 3))
        require(xt_view_compare(xt_buffer_view(&out), text) >= 0);
}

void xt_fuzz_run(XtView input)
{
    for (XtTypeKind kind = XT_TYPE_BOOLEAN; kind <= XT_TYPE_UUID; kind++)
        check_value(&(XtType){ kind, .precision = 9, .scale = 2, .length = 4 }, input);
    check_value(&(XtType){ XT_TYPE_DECIMAL, .precision = 38, .scale = 38 }, input);
    check_value(&(XtType){ XT_TYPE_DECIMAL, .precision = 38 }, input);
    check_against_libc(input);
    check_rounding(input);
    check_printing(input);
    check_encoding(input, xt_hex_put, xt_hex_parse);
    check_encoding(input, xt_z85_put, xt_z85_parse);
    check_encoding(input, xt_escape_uri_path, xt_escape_decode);
    check_encoding(input, xt_escape_hive, xt_escape_decode);
    check_strings(input);
}
