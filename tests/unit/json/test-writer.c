#include <math.h>

#include "xt-calendar.h"
#include "xt-decimal.h"
#include "xt-json-writer.h"
#include "xt-test.h"

typedef struct {
    const char *name, *text, *want;
    gboolean lossy;
} StringCase;

static const StringCase strings[] = {
    { "empty", "", "\"\"" },
    { "kept as it is", "a/é😀\x7f", "\"a/é😀\x7f\"" },
    { "quote and backslash", "0123456789abcdef\"\\", "\"0123456789abcdef\\\"\\\\\"" },
    { "controls", "\b\f\n\r\t\x01\x1f", "\"\\b\\f\\n\\r\\t\\u0001\\u001f\"" },
    { "NUL from a tree", "a" XT_JSON_NUL, "\"a\\u0000\"" },
    { "not UTF-8", "a\xffz", "\"a\uFFFDz\"", TRUE },
    { "character cut short", "\xe2\x82", "\"\uFFFD\uFFFD\"", TRUE },
    { "no string", NULL, "null" },
};

static void test_string(void **state)
{
    const StringCase *c = *state;
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    xt_json_write_string(&json, c->text);
    assert_view(xt_buffer_view(&out), c->want);
    assert_int_equal(json.lossy, c->lossy);
}

static void write_sample(XtJsonWriter *json)
{
    xt_json_begin_object(json);
    xt_json_member_view(json, "k\"", xt_view("\\\n\0\"é", 6));
    xt_json_member_int64(json, "i", G_MININT64);
    xt_json_member_double(json, "d", 1e22);
    xt_json_member_bool(json, "b", FALSE);
    xt_json_member_null(json, "n");
    xt_json_member_raw(json, "r", xt_view_of("[\"\\\\\",\n1]"));
    xt_json_member_object(json, "o");
    xt_json_end_object(json);
    xt_json_member_array(json, "a");
    xt_json_write_float(json, 0.1F);
    xt_json_write_float(json, -INFINITY);
    xt_json_write_double(json, NAN);
    xt_decimal_put(xt_json_begin_number(json), 150, 2);
    xt_calendar_put_date(xt_json_begin_plain_string(json), 0);
    xt_json_end_plain_string(json);
    xt_json_end_array(json);
    xt_json_member_string(json, "s", "x");
    xt_json_end_object(json);
}

#define SAMPLE                                                                                                         \
    "{\"k\\\"\":\"\\\\\\n\\u0000\\\"é\",\"i\":-9223372036854775808,\"d\":1.0E22,\"b\":false,\"n\":null,"              \
    "\"r\":[\"\\\\\",\n1],\"o\":{},\"a\":[0.1,\"-Infinity\",\"NaN\",1.50,\"1970-01-01\"],\"s\":\"x\"}"

static void test_lines(void **state)
{
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    write_sample(&json);
    xt_json_end_line(&json);
    write_sample(&json);
    assert_view(xt_buffer_view(&out), SAMPLE "\n" SAMPLE);
}

static void test_embedded_equals_quoted(void **state)
{
    g_auto(XtBuffer) out = { 0 };
    g_auto(XtBuffer) want = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    xt_json_begin_array(&json);
    xt_json_write_bool(&json, TRUE);
    xt_json_begin_embedded(&json);
    write_sample(&json);
    xt_json_end_embedded(&json);
    xt_json_write_string(&json, "z");
    xt_json_end_array(&json);

    xt_buffer_put_text(&want, "[true,");
    xt_json_quote(&want, xt_view_of(SAMPLE));
    xt_buffer_put_text(&want, ",\"z\"]");
    assert_view(xt_buffer_view(&out), xt_buffer_text(&want));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lines),
        cmocka_unit_test(test_embedded_equals_quoted),
    };

    return xt_test_run_cases(strings, test_string) + cmocka_run_group_tests(tests, NULL, NULL);
}
