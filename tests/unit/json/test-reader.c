#include "xt-json-reader.h"
#include "xt-json-scan.h"
#include "xt-json-unquote.h"
#include "xt-test.h"

typedef struct {
    const char *name, *json;
    const char *problem; /* NULL: valid */
} GrammarCase;

static const GrammarCase documents[] = {
    { "every kind", " {\"a\" : [1, -0.5e+3, true, false, null, \"\\u00e9\\n\", {}, []],\r\n\t\"\":0} ", NULL },
    { "a number alone", "0", NULL },
    { "nothing", " ", "cut short at byte 1" },
    { "two documents", "{} {}", "byte 3: text follows" },
    { "comma at the end of an array", "[1,]", "byte 3: expected a value" },
    { "comma at the start", "[,1]", "byte 1: expected a value" },
    { "comma at the end of an object", "{\"a\":1,}", "byte 7: expected a key" },
    { "no comma", "[1 2]", "byte 3: expected ','" },
    { "no comma after an empty array", "[[]1]", "byte 3: expected ','" },
    { "no colon", "{\"a\" 1}", "byte 5: expected ':'" },
    { "no value", "{\"a\":}", "byte 5: expected a value" },
    { "wrong bracket", "{\"a\":1]", "byte 6: expected ',' or '}'" },
    { "single quotes", "'a'", "byte 0" },
    { "comment", "/*c*/1", "byte 0" },
    { "leading zero", "010", "malformed" },
    { "hexadecimal", "0x10", "byte 1" },
    { "plus sign", "+1", "byte 0" },
    { "no digit after the point", "1.", "malformed" },
    { "no digit before the point", "-.5", "malformed" },
    { "no digit in the exponent", "[1e+]", "malformed" },
    { "NaN", "NaN", "byte 0" },
    { "minus infinity", "-Infinity", "malformed" },
    { "misspelt true", "tru", "true or false" },
    { "misspelt null", "nil", "expected null" },
    { "unknown escape", "\"\\q\"", "byte 1: a string holds a bad escape" },
    { "short escape", "\"\\u12\"", "bad escape" },
    { "bad escape after a surrogate", "\"\\ud83d\\uzzzz\"", "byte 7" },
    { "raw tab", "\"a\tb\"", "byte 2: a string holds a control" },
    { "overlong UTF-8", "\"\xc0\x80\"", "not UTF-8" },
    { "surrogate in UTF-8", "{\"\xed\xa0\x80\":1}", "not UTF-8" },
};

static void read_everything(XtJsonReader *json)
{
    XtView key;

    switch (xt_json_peek(json)) {
    case XT_JSON_OBJECT:
        for (xt_json_enter_object(json); xt_json_next_key(json, &key);)
            read_everything(json);
        break;
    case XT_JSON_ARRAY:
        for (xt_json_enter_array(json); xt_json_next_element(json);)
            read_everything(json);
        break;
    case XT_JSON_STRING:
        xt_json_read_string(json);
        break;
    default:
        xt_json_skip(json);
    }
}

/* Reads and skips a copy of the exact size, so that ASan sees an overread. Both ways must give one verdict. */
static gboolean check(XtView text, GError **error)
{
    g_autofree guint8 *copy = g_memdup2(text.data, text.len);
    g_auto(XtJsonReader) json = { 0 };
    gboolean valid;

    xt_json_reader_start(&json, xt_view(copy, text.len), XT_JSON_STRICT);
    read_everything(&json);
    valid = xt_json_reader_finish(&json, error);
    assert_int_equal(xt_json_validate(xt_view(copy, text.len), NULL), valid);
    return valid;
}

static void test_grammar(void **state)
{
    const GrammarCase *c = *state;
    g_autoptr(GError) error = NULL;

    assert_int_equal(check(xt_view_of(c->json), &error), c->problem == NULL);
    if (c->problem)
        assert_error(error, XT_ERROR_CORRUPT, c->problem);
}

static void test_cut_anywhere(void **state)
{
    const char *text = "{\"é\\\"\":[-1.5e3,true,null,\"0123456789abcdef\\ud83d\\ude00😀\"]}";

    for (gsize len = 0; len <= strlen(text); len++)
        assert_int_equal(check(xt_view(text, len), NULL), len == strlen(text));
}

static void test_depth(void **state)
{
    for (gsize depth = XT_MAX_NESTING; depth <= XT_MAX_NESTING + 1; depth++) {
        g_autofree char *text = g_strnfill(2 * depth, ']');

        memset(text, '[', depth);
        assert_int_equal(check(xt_view_of(text), NULL), depth == XT_MAX_NESTING);
    }
}

typedef struct {
    const char *name, *json, *want;
    gsize len;
    gboolean lone_surrogate;
} StringCase;

static const StringCase strings[] = {
    { "plain", "\"é😀\x7f\"", "é😀\x7f", 7 },
    { "short escapes", "\"\\\"\\\\\\/\\b\\f\\n\\r\\t\"", "\"\\/\b\f\n\r\t", 8 },
    { "NUL", "\"a\\u0000b\"", "a\0b", 3 },
    { "UTF-8 around an escape", "\"é\\u20ACé\"", "é€é", 7 },
    { "surrogate pair", "\"\\ud83d\\uDE00\"", "😀", 4 },
    { "pair cut in two", "\"a\\ud83d\"", "a\uFFFD", 4, TRUE },
    { "first half before a pair", "\"\\ud83d\\ud83d\\ude00\"", "\uFFFD😀", 7, TRUE },
    { "second half alone", "\"\\ude00x\"", "\uFFFDx", 4, TRUE },
    { "replacement character itself", "\"\\ufffd\"", "\uFFFD", 3 },
};

static void test_string(void **state)
{
    const StringCase *c = *state;
    g_auto(XtJsonReader) json = { 0 };

    xt_json_reader_start(&json, xt_view_of(c->json), XT_JSON_STRICT);
    assert_true(xt_view_equal(xt_json_read_string(&json), xt_view(c->want, c->len)));
    assert_int_equal(json.lone_surrogate, c->lone_surrogate);
    assert_true(xt_json_reader_finish(&json, NULL));
}

typedef struct {
    const char *name, *json;
    gint64 want;
    const char *problem;
} IntegerCase;

static const IntegerCase integers[] = {
    { "smallest", "-9223372036854775808", G_MININT64 },
    { "with a point", "9007199254740993.0", 9007199254740993 },
    { "with an exponent", "1.5e3", 1500 },
    { "too large", "9223372036854775808", 0, "expected a 64-bit integer, found 9223372036854775808" },
    { "fraction", "1.5", 0, "64-bit integer" },
    { "string", "\"1\"", 0, "expected a number, found a string" },
    { "null", "null", 0, "found null" },
};

static void test_integer(void **state)
{
    const IntegerCase *c = *state;
    g_auto(XtJsonReader) json = { 0 };
    g_autoptr(GError) error = NULL;

    xt_json_reader_start(&json, xt_view_of(c->json), XT_JSON_STRICT);
    assert_int_equal(xt_json_read_int64(&json), c->want);
    assert_int_equal(xt_json_reader_finish(&json, &error), c->problem == NULL);
    if (c->problem)
        assert_error(error, XT_ERROR_CORRUPT, c->problem);
}

static void test_picking_members(void **state)
{
    g_auto(XtJsonReader) json = { 0 };
    XtView key;

    xt_json_reader_start(
        &json, xt_view_of("{\"a\":{\"x\":[1]},\"b\":null,\"c\": [1, {}] ,\"d\":[true,[2]],\"e\":1.50,\"f\":3}"),
        XT_JSON_STRICT);
    xt_json_enter_object(&json);
    assert_true(xt_json_next_key(&json, &key) && !xt_json_take_null(&json));
    assert_true(xt_json_next_nonnull_key(&json, &key) && xt_view_is(key, "c"));
    assert_view(xt_json_read_raw(&json), "[1, {}]");
    assert_true(xt_json_next_key(&json, &key));
    xt_json_enter_array(&json);
    assert_true(xt_json_next_element(&json) && xt_json_read_bool(&json));
    xt_json_leave(&json);
    assert_true(xt_json_next_key(&json, &key));
    assert_view(xt_json_read_number(&json), "1.50");
    assert_true(xt_json_reader_finish(&json, NULL));
}

static void test_first_error_sticks(void **state)
{
    g_auto(XtJsonReader) json = { 0 };
    g_autoptr(GError) error = NULL;
    XtView key;

    xt_json_reader_start(&json, xt_view_of("{\"size\":true,\"path\":\"a\"}"), XT_JSON_STRICT);
    xt_json_enter_object(&json);
    assert_true(xt_json_next_key(&json, &key));
    xt_json_enter_array(&json);
    assert_false(xt_json_next_element(&json) || xt_json_next_key(&json, &key) || xt_json_read_bool(&json));
    assert_view(xt_json_read_string(&json), "");
    assert_int_equal(xt_json_peek(&json), XT_JSON_NONE);
    xt_json_reader_fail(&json, XT_ERROR_REFUSED, "later");
    assert_false(xt_json_reader_finish(&json, &error));
    assert_error(error, XT_ERROR_CORRUPT, "byte 8, after \"size\": expected an array, found a boolean");

    xt_json_reader_start(&json, xt_view_of("1"), XT_JSON_STRICT);
    assert_true(xt_json_reader_finish(&json, NULL));
}

static void test_strings_outlive_later_ones(void **state)
{
    g_auto(XtJsonReader) json = { 0 };
    g_auto(XtBuffer) text = { 0 };
    XtView values[1000];

    for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
        xt_buffer_printf(&text, "%c\"\\t%0100zu\"", i ? ',' : '[', i);
    xt_json_reader_start(&json, xt_buffer_view(&text), XT_JSON_STRICT);
    xt_json_enter_array(&json);
    for (gsize i = 0; i < G_N_ELEMENTS(values); i++) {
        assert_true(xt_json_next_element(&json));
        values[i] = xt_json_read_string(&json);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(values); i++) {
        g_autofree char *want = g_strdup_printf("\t%0100zu", i);

        assert_view(values[i], want);
    }
}

static void test_non_finite(void **state)
{
    static const char *const want[] = { "NaN", "Infinity", "-Infinity", "" };
    g_auto(XtJsonReader) json = { 0 };

    xt_json_reader_start(&json, xt_view_of("[NaN,Infinity,-Infinity,Inf]"), XT_JSON_ALLOW_NON_FINITE);
    xt_json_enter_array(&json);
    for (gsize i = 0; i < G_N_ELEMENTS(want); i++) {
        assert_true(xt_json_next_element(&json));
        assert_view(xt_json_read_number(&json), want[i]);
    }
    assert_false(xt_json_reader_finish(&json, NULL));
}

/* Every byte at every place of the wide, the word and the byte loop. */
static void test_scanners_agree(void **state)
{
    enum {
        LEN = 16 + 16 + 8 + 7
    };

    for (guint i = 0; i < 256 * LEN; i++) {
        guint8 byte = (guint8)(i / LEN), text[LEN], copy[LEN], portable_copy[LEN];
        gsize want = byte < 0x20 || byte >= 0x80 || byte == '"' || byte == '\\' ? i % LEN : LEN;

        memset(text, " !#[]\x7f"[i % 6], LEN);
        text[i % LEN] = byte;
        assert_int_equal(xt_json_scan(text, LEN, copy), want);
        assert_int_equal(xt_json_scan_portable(text, LEN, portable_copy), want);
        assert_memory_equal(copy, text, want);
        assert_memory_equal(portable_copy, text, want);
    }
}

/* Random strings of letters and escaped quotes, of any length, with a piece now and then that stops both loops. */
static void test_unquoters_agree(void **state)
{
    static const char *const rare[] = { "\"", "\\\\", "\\n", "\\", "\x1f", "\xc3\xa9" };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (guint round = 0; round < 20000; round++) {
        g_auto(XtBuffer) text = { 0 };
        g_autofree guint8 *bytes = NULL, *fast = NULL, *slow = NULL; /* of the exact size, so ASan sees an overrun */
        gsize fast_read, fast_len, slow_read, slow_len, len;

        while (text.len <= round % 100) {
            gint32 pick = g_rand_int_range(random, 0, 300);

            if (pick < (gint32)G_N_ELEMENTS(rare))
                xt_buffer_put_text(&text, rare[pick]);
            else if (pick < 100)
                xt_buffer_put_text(&text, "\\\"");
            else
                xt_buffer_put_byte(&text, (guint8)('a' + pick % 26));
        }
        bytes = g_memdup2(text.data, text.len);
        fast = g_malloc(text.len);
        slow = g_malloc(text.len);
        fast_read = xt_json_unquote(bytes, text.len, fast, &fast_len);
        slow_read = xt_json_unquote_portable(bytes, text.len, slow, &slow_len);
        assert_in_range(slow_read - fast_read, 0, 16);
        assert_int_equal(xt_json_unquote(bytes, text.len, NULL, &len), fast_read);
        assert_int_equal(len, fast_len);
        xt_json_unquote_portable(bytes + fast_read, text.len - fast_read, fast + fast_len, &len);
        assert_int_equal(fast_len + len, slow_len);
        assert_memory_equal(fast, slow, slow_len);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cut_anywhere),
        cmocka_unit_test(test_depth),
        cmocka_unit_test(test_picking_members),
        cmocka_unit_test(test_first_error_sticks),
        cmocka_unit_test(test_strings_outlive_later_ones),
        cmocka_unit_test(test_non_finite),
        cmocka_unit_test(test_scanners_agree),
        cmocka_unit_test(test_unquoters_agree),
    };

    return xt_test_run_cases(documents, test_grammar) + xt_test_run_cases(strings, test_string) +
           xt_test_run_cases(integers, test_integer) + cmocka_run_group_tests(tests, NULL, NULL);
}
