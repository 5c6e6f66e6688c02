#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "xt-decimal.h"
#include "xt-number.h"
#include "xt-numeral.h"
#include "xt-test.h"

typedef struct {
    const char *name, *text, *want; /* NULL: refused */
} TextCase;

static const TextCase integers[] = {
    { "zero", "0", "0" },
    { "minus zero", "-0", "0" },
    { "plus sign", "+70", "70" },
    { "many leading zeros", "0000000000000000000000100", "100" },
    { "largest", "9223372036854775807", "9223372036854775807" },
    { "smallest", "-9223372036854775808", "-9223372036854775808" },
    { "one too large", "9223372036854775808", NULL },
    { "one too small", "-9223372036854775809", NULL },
    { "would wrap to one", "18446744073709551617", NULL },
    { "empty", "", NULL },
    { "sign alone", "-", NULL },
    { "two signs", "+-1", NULL },
    { "space", " 1", NULL },
    { "fraction", "1.0", NULL },
};

typedef struct {
    const char *name, *text;
    guint base;
    guint64 least, most;
    guint64 want;
} UnsignedCase;

#define UNTOUCHED 12345

static const UnsignedCase unsigneds[] = {
    { "zero", "0", 10, 0, 9, 0 },
    { "octal", "022", 8, 0, 0777, 18 },
    { "hexadecimal in both cases", "00fF", 16, 0, G_MAXUINT64, 255 },
    { "largest hexadecimal", "ffffffffffffffff", 16, 0, G_MAXUINT64, G_MAXUINT64 },
    { "largest decimal", "18446744073709551615", 10, 0, G_MAXUINT64, G_MAXUINT64 },
    { "on both bounds", "7", 10, 7, 7, 7 },
    { "below the least", "6", 10, 7, 9, UNTOUCHED },
    { "above the most", "10", 10, 7, 9, UNTOUCHED },
    { "overflow in the last addition", "18446744073709551616", 10, 0, G_MAXUINT64, UNTOUCHED },
    { "overflow in a multiplication", "10000000000000000", 16, 0, G_MAXUINT64, UNTOUCHED },
    { "digit of a higher base", "8", 8, 0, 9, UNTOUCHED },
    { "no digits", "", 10, 0, 9, UNTOUCHED },
    { "signed", "+1", 10, 0, 9, UNTOUCHED },
    { "prefix", "0x1", 16, 0, G_MAXUINT64, UNTOUCHED },
    { "space after", "1 ", 10, 0, G_MAXUINT64, UNTOUCHED },
    { "not ASCII", "1\xff", 16, 0, G_MAXUINT64, UNTOUCHED },
};

static const TextCase doubles[] = {
    { "whole", "100", "100.0" },
    { "minus zero", "-0", "-0.0" },
    { "a tenth", ".1", "0.1" },
    { "seventeen digits", "0.30000000000000004", "0.30000000000000004" },
    { "smallest without an exponent", "1e-3", "0.001" },
    { "below that", "0.00099", "9.9E-4" },
    { "largest without an exponent", "9999999.5", "9999999.5" },
    { "above that", "10000000.", "1.0E7" },
    { "on the edge of its span", "1e23", "1.0E23" },
    { "largest", "1.7976931348623157e308", "1.7976931348623157E308" },
    { "smallest normal", "2.2250738585072014e-308", "2.2250738585072014E-308" },
    { "smallest", "4.9e-324", "5.0E-324" },
    { "tie goes down to even", "9007199254740993", "9.007199254740992E15" },
    { "tie goes up to even", "9007199254740995", "9.007199254740996E15" },
    { "far digit breaks a tie", "9007199254740993.00000000000000000001", "9.007199254740994E15" },
    { "underflow", "1e-99999999999999999999999", "0.0" },
    { "not a number", "nan", "NaN" },
    { "infinity", "-inf", "-Infinity" },
    { "overflow", "1.7976931348623159e308", NULL },
    { "huge exponent", "1e99999999999999999999999", NULL },
    { "hexadecimal", "0x10", NULL },
    { "point alone", ".", NULL },
    { "exponent without digits", "1e+", NULL },
    { "comma", "1,5", NULL },
};

static const TextCase floats[] = {
    { "a tenth", "0.1", "0.1" },
    { "widened tenth", "0.10000000149011612", "0.1" },
    { "largest", "3.4028235e38", "3.4028235E38" },
    { "smallest", "1.4e-45", "1.0E-45" },
    { "a double would make it a tie", "1.000000059604644776", "1.0000001" },
    { "the same with more digits", "1.0000000596046447753906250001", "1.0000001" },
    { "infinity", "Infinity", "Infinity" },
    { "overflow", "3.5e38", NULL },
};

static void test_integer(void **state)
{
    const TextCase *c = *state;
    g_auto(XtBuffer) out = { 0 };
    gint64 value = 42;

    assert_int_equal(xt_number_parse_int64(xt_view_of(c->text), &value), c->want != NULL);
    xt_number_put_int64(&out, value);
    assert_view(xt_buffer_view(&out), c->want ? c->want : "42");
}

static void test_double(void **state)
{
    const TextCase *c = *state;
    g_auto(XtBuffer) out = { 0 };
    double value = 42;

    assert_int_equal(xt_number_parse_double(xt_view_of(c->text), &value), c->want != NULL);
    xt_number_put_double(&out, value);
    assert_view(xt_buffer_view(&out), c->want ? c->want : "42.0");
}

static void test_float(void **state)
{
    const TextCase *c = *state;
    g_auto(XtBuffer) out = { 0 };
    float value = 42;

    assert_int_equal(xt_number_parse_float(xt_view_of(c->text), &value), c->want != NULL);
    xt_number_put_float(&out, value);
    assert_view(xt_buffer_view(&out), c->want ? c->want : "42.0");
}

static double parse_with_libc(const char *text, gboolean single)
{
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

/* The C library reads our text back as @value, and cannot do with a digit less. */
static void assert_shortest(double value, gboolean single)
{
    g_auto(XtBuffer) out = { 0 };
    XtNumeral numeral;
    char shorter[40];

    if (!isfinite(value))
        return;
    if (single)
        xt_number_put_float(&out, (float)value);
    else
        xt_number_put_double(&out, value);
    assert_true(parse_with_libc(xt_buffer_text(&out), single) == value);
    assert_true(xt_numeral_parse(xt_buffer_view(&out), &numeral));
    if (xt_numeral_length(&numeral) > 1) {
        g_snprintf(shorter, sizeof shorter, "%.*e", (int)xt_numeral_length(&numeral) - 2, value);
        assert_true(parse_with_libc(shorter, single) != value);
    }
}

static void test_powers_of_two(void **state)
{
    for (int exponent = DBL_MIN_EXP - DBL_MANT_DIG; exponent < DBL_MAX_EXP; exponent++) {
        assert_shortest(ldexp(1, exponent), FALSE);
        assert_shortest(nextafter(ldexp(1, exponent), 0), FALSE);
        assert_shortest(ldexpf(1, exponent), TRUE);
    }
}

static void test_against_libc(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < 30000; i++) {
        guint64 digits = ((guint64)g_rand_int(random) << 32 | g_rand_int(random)) >> i % 64;
        int exponent = i % 3 ? g_rand_int_range(random, -345, 310) : g_rand_int_range(random, -50, 30);
        g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT "e%d", digits, exponent);
        double wide = INFINITY;
        float narrow = INFINITY;

        assert_int_equal(xt_number_parse_double(xt_view_of(text), &wide), !isinf(strtod(text, NULL)));
        assert_int_equal(xt_number_parse_float(xt_view_of(text), &narrow), !isinf(strtof(text, NULL)));
        assert_true(wide == strtod(text, NULL) && narrow == strtof(text, NULL));
        assert_shortest(wide, FALSE);
        assert_shortest(narrow, TRUE);
    }
}

typedef struct {
    const char *name, *text;
    guint precision, scale;
    const char *floor, *ceiling; /* the same if exact */
} DecimalCase;

#define NINES "99999999999999999999999999999999999999"

static const DecimalCase decimals[] = {
    { "padded to the scale", "-.05", 5, 3, "-0.050", "-0.050" },
    { "negative exponent", "-1E-9", 10, 9, "-0.000000001", "-0.000000001" },
    { "zero with an exponent", "0E-18", 3, 2, "0.00", "0.00" },
    { "zero with a huge exponent", "0e999999999999999999999", 1, 0, "0", "0" },
    { "positive exponent", "1.5e+3", 6, 2, "1500.00", "1500.00" },
    { "zeros beyond the scale", "1.500000000000000000000000000000000000000000000", 2, 1, "1.5", "1.5" },
    { "rounded", "1.234", 5, 2, "1.23", "1.24" },
    { "negative and rounded", "-1.234", 5, 2, "-1.24", "-1.23" },
    { "far below the scale", "-1e-400", 5, 2, "-0.01", "0.00" },
    { "38 digits", "-" NINES, 38, 0, "-" NINES, "-" NINES },
    { "38 digits after the point", "0." NINES, 38, 38, "0." NINES, "0." NINES },
    { "zeros across the 64-bit halves", "100000000000000000000.01", 38, 2, "100000000000000000000.01",
      "100000000000000000000.01" },
    { "rounding up overflows", NINES ".1", 38, 0, NINES, "overflow" },
    { "too many digits", "100", 4, 2, "overflow", "overflow" },
    { "huge exponent", "1e999999999999999999999", 38, 0, "overflow", "overflow" },
    { "not a number", "NaN", 5, 2, "invalid", "invalid" },
};

static void assert_decimal(const DecimalCase *c, XtRounding rounding, const char *want)
{
    g_auto(XtBuffer) out = { 0 };
    XtInt128 value = 0;
    XtDecimalResult result = xt_decimal_parse(xt_view_of(c->text), c->precision, c->scale, rounding, &value);

    if (result == XT_DECIMAL_OVERFLOW || result == XT_DECIMAL_INVALID) {
        assert_string_equal(result == XT_DECIMAL_OVERFLOW ? "overflow" : "invalid", want);
        return;
    }
    xt_decimal_put(&out, value, c->scale);
    assert_view(xt_buffer_view(&out), want);
    assert_int_equal(result, g_str_equal(c->floor, c->ceiling) ? XT_DECIMAL_EXACT : XT_DECIMAL_ROUNDED);
}

static void test_decimal(void **state)
{
    const DecimalCase *c = *state;

    assert_decimal(c, XT_ROUND_FLOOR, c->floor);
    assert_decimal(c, XT_ROUND_CEILING, c->ceiling);
}

static void test_unsigned(void **state)
{
    const UnsignedCase *test = *state;
    guint64 value = UNTOUCHED;

    assert_int_equal(xt_number_parse_unsigned(xt_view_of(test->text), test->base, test->least, test->most, &value),
                     test->want != UNTOUCHED);
    assert_int_equal(value, test->want);
}

static void test_between(void **state)
{
    gint64 value = UNTOUCHED;

    assert_false(xt_number_parse_between(xt_view_of("-3"), -2, 5, &value));
    assert_false(xt_number_parse_between(xt_view_of("6"), -2, 5, &value));
    assert_false(xt_number_parse_between(xt_view_of("1x"), -2, 5, &value));
    assert_int_equal(value, UNTOUCHED);
    assert_true(xt_number_parse_between(xt_view_of("-2"), -2, 5, &value));
    assert_int_equal(value, -2);
    assert_true(xt_number_parse_between(xt_view_of("5"), -2, 5, &value));
    assert_int_equal(value, 5);
}

static void test_smallest_int128(void **state)
{
    g_auto(XtBuffer) out = { 0 };

    xt_decimal_put(&out, (XtInt128)((XtUInt128)1 << 127), 1);
    assert_view(xt_buffer_view(&out), "-17014118346046923173168730371588410572.8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_powers_of_two),
        cmocka_unit_test(test_against_libc),
        cmocka_unit_test(test_between),
        cmocka_unit_test(test_smallest_int128),
    };

    return xt_test_run_cases(integers, test_integer) + xt_test_run_cases(unsigneds, test_unsigned) +
           xt_test_run_cases(doubles, test_double) + xt_test_run_cases(floats, test_float) +
           xt_test_run_cases(decimals, test_decimal) + cmocka_run_group_tests(tests, NULL, NULL);
}
