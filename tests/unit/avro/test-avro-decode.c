#include "xt-avro-decode.h"
#include "xt-avro-test.h"
#include "xt-avro-value.h"
#include "xt-avro-writer.h"

#define BYTES(literal)                                                                                                 \
    {                                                                                                                  \
        .text = (literal), .len = sizeof(literal) - 1                                                                  \
    }
#define TWO_TO_THE_40 "\200\200\200\200\200\100"

typedef struct {
    const char *name, *schema;
    XtView input;
    const char *want; /* JSON, or part of the message */
} DatumCase;

static const DatumCase good_cases[] = {
    { "null", "'null'", BYTES(""), "null" },
    { "minus one", "'int'", BYTES("\1"), "-1" },
    { "two bytes", "'long'", BYTES("\200\1"), "64" },
    { "smallest long", "'long'", BYTES("\377\377\377\377\377\377\377\377\377\1"), "-9223372036854775808" },
    { "float", "'float'", BYTES("\315\314\314\75"), "0.1" },
    { "NaN", "'double'", BYTES("\0\0\0\0\0\0\370\177"), "\"NaN\"" },
    { "bytes", "'bytes'", BYTES("\4\0\351"), "\"\\u0000é\"" },
    { "null first", "['null','int']", BYTES("\2\6"), "3" },
    { "null last", "['int','null']", BYTES("\2"), "null" },
    { "no items", ARRAY("'int'"), BYTES("\0"), "[]" },
    { "three blocks", ARRAY("'int'"), BYTES("\2\2\4\4\6\2\10\0"), "[1,2,3,4]" },
    { "block with its size", ARRAY("'int'"), BYTES("\3\4\2\4\2\6\0"), "[1,2,3]" },
    { "block with a wrong size", ARRAY("'int'"), BYTES("\3\2\2\4\0"), "[1,2]" },
    { "more nulls than bytes", ARRAY("'null'"), BYTES("\6\0"), "[null,null,null]" },
    { "map of nulls", MAP("'null'"), BYTES("\2\2a\1\4\2b\0"), "{\"a\":null,\"b\":null}" },
    { "array of records", ARRAY(RECORD("r", FIELD("n", "'null'") "," FIELD("s", "'string'"))), BYTES("\4\2a\0\0"),
      "[{\"n\":null,\"s\":\"a\"},{\"n\":null,\"s\":\"\"}]" },
    { "map of records", MAP(RECORD("r", FIELD("b", "'boolean'"))), BYTES("\2\2k\1\0"), "{\"k\":{\"b\":true}}" },
};

static void test_good(void **state)
{
    const DatumCase *c = *state;
    g_autoptr(XtAvroSchema) schema = parse_schema(c->schema);
    const XtAvroType *type = xt_avro_schema_root(schema);

    for (gsize len = 0; len <= c->input.len; len++) {
        g_autofree guint8 *input = g_memdup2(c->input.data, len); /* the exact size, so that ASan sees an overread */
        XtCursor decoding = xt_cursor(xt_view(input, len)), skipping = decoding;
        g_auto(XtArena) arena = { 0 };
        g_auto(XtBuffer) json = { 0 };
        const XtAvroValue *value = xt_avro_decode(&decoding, type, &arena, NULL);

        assert_int_equal(value != NULL, len == c->input.len);
        assert_int_equal(xt_avro_skip(&skipping, type, NULL), len == c->input.len);
        if (!value)
            continue;
        xt_avro_put_json(&json, value);
        assert_view(xt_buffer_view(&json), c->want);
        assert_true(decoding.pos == len && skipping.pos == len);
    }
}

/* Skipping fails on these too. */
static const DatumCase bad_layouts[] = {
    { "endless number", "'long'", BYTES("\200\200\200\200\200\200\200\200\200\200\1"), "too long" },
    { "negative length", "'string'", BYTES("\1"), "length" },
    { "huge length", "'bytes'", BYTES(TWO_TO_THE_40), "only 0 follow" },
    { "branch past the last", "['null','int']", BYTES("\4"), "branch" },
    { "negative branch", "['null','int']", BYTES("\1"), "branch" },
    { "2^40 nulls", ARRAY("'null'"), BYTES(TWO_TO_THE_40 "\0"), "item count" },
    { "2^40 empty records", ARRAY(RECORD("r", "")), BYTES(TWO_TO_THE_40 "\0"), "item count" },
    { "2^40 pairs", MAP("'null'"), BYTES(TWO_TO_THE_40 "\0"), "item count" },
    { "block size past the end", ARRAY("'int'"), BYTES("\1\176\2\0"), "block size" },
    { "record that holds itself", RECORD("r", FIELD("a", "'r'")), BYTES(""), "nesting" },
};

static const DatumCase bad_values[] = {
    { "int past 32 bits", "'int'", BYTES("\200\200\200\200\20"), "cannot be 2147483648" },
    { "boolean 2", "'boolean'", BYTES("\2"), "boolean" },
    { "symbol past the last", "{'type':'enum','name':'e','symbols':['a']}", BYTES("\2"), "symbol" },
    { "block after block of nulls", ARRAY("'null'"),
      BYTES("\200\200\10\200\200\10\200\200\10\200\200\10\200\200\10\200\200\10\200\200\10\0"), "too many values" },
};

static void test_decode_fails(void **state)
{
    const DatumCase *c = *state;
    g_autoptr(XtAvroSchema) schema = parse_schema(c->schema);
    g_autoptr(GError) error = NULL;
    g_auto(XtArena) arena = { 0 };
    XtCursor cursor = xt_cursor(c->input);

    assert_null(xt_avro_decode(&cursor, xt_avro_schema_root(schema), &arena, &error));
    assert_error(error, XT_ERROR_CORRUPT, c->want);
}

static void test_skip_fails(void **state)
{
    const DatumCase *c = *state;
    g_autoptr(XtAvroSchema) schema = parse_schema(c->schema);
    XtCursor cursor = xt_cursor(c->input);

    assert_false(xt_avro_skip(&cursor, xt_avro_schema_root(schema), NULL));
}

/* Each record holds the one before it twice, so the last stands for 2^60 values in no bytes. */
static void test_doubling_records(void **state)
{
    g_autoptr(XtAvroSchema) schema = NULL;
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) text = { 0 };
    g_auto(XtArena) arena = { 0 };
    XtCursor cursor = xt_cursor(xt_view_of(""));
    const XtAvroType *last;

    xt_buffer_put_text(&text, "[" RECORD("r0", ""));
    for (guint i = 0; i < 60; i++)
        xt_buffer_printf(&text, "," RECORD("r%u", FIELD("a", "'r%u'") "," FIELD("b", "'r%u'")), i + 1, i, i);
    xt_buffer_put_byte(&text, ']');
    schema = parse_schema(xt_buffer_text(&text));
    last = xt_avro_schema_root(schema)->branches[60];
    assert_true(xt_avro_skip(&cursor, last, NULL));
    assert_null(xt_avro_decode(&cursor, last, &arena, &error));
    assert_error(error, XT_ERROR_CORRUPT, "too many values");
}

static void test_optional_values(void **state)
{
    g_autoptr(XtAvroSchema) schema = parse_schema("['int','null','string']");
    const XtAvroType *type = xt_avro_schema_root(schema);
    XtCursor cursor = xt_cursor(xt_view("\2\0\6\2\4\0\4\0", 8));
    g_autoptr(GError) error = NULL;
    gint64 number = -1;
    XtView bytes = { 0 };

    assert_true(xt_avro_read_optional_long(&cursor, type, &number, NULL) && number == -1);
    assert_true(xt_avro_read_optional_long(&cursor, type, &number, NULL) && number == 3);
    assert_true(xt_avro_read_optional_bytes(&cursor, type, &bytes, NULL) && !bytes.data);
    assert_true(xt_avro_read_optional_bytes(&cursor, type, &bytes, NULL) && bytes.data && bytes.len == 0);
    assert_false(xt_avro_read_optional_long(&cursor, type, &number, &error));
    assert_error(error, XT_ERROR_CORRUPT, "of type string, not long");
}

static void test_encoding(void **state)
{
    static const XtView want = BYTES("\200\1\1\315\314\314\75\0\0\0\0\0\0\370\77\0\2\2\4hi\0\0");
    g_auto(XtBuffer) out = { 0 };

    xt_avro_put_long(&out, 64);
    xt_avro_put_boolean(&out, 4);
    xt_avro_put_float(&out, 0.1F);
    xt_avro_put_double(&out, 1.5);
    assert_false(xt_avro_put_present(&out, FALSE));
    assert_true(xt_avro_put_present(&out, TRUE));
    xt_avro_begin_items(&out, 1);
    xt_avro_put_text(&out, "hi");
    xt_avro_end_items(&out);
    xt_avro_begin_items(&out, 0);
    xt_avro_end_items(&out);
    assert_true(xt_view_equal(xt_buffer_view(&out), want));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_doubling_records),
        cmocka_unit_test(test_optional_values),
        cmocka_unit_test(test_encoding),
    };

    return xt_test_run_cases(good_cases, test_good) + xt_test_run_cases(bad_layouts, test_decode_fails) +
           xt_test_run_cases(bad_layouts, test_skip_fails) + xt_test_run_cases(bad_values, test_decode_fails) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
