#include "xt-limits.h"
#include "xt-test.h"
#include "xt-thrift.h"

#define BYTES(text) text, sizeof text - 1

typedef struct {
    const char *name, *input;
    gsize len;
    const char *problem; /* NULL: one whole struct */
} SkipCase;

static const SkipCase skip_cases[] = {
    { "empty struct", BYTES("\0") },
    { "booleans have no body", BYTES("\x11\x12\0") },
    { "byte and integers", BYTES("\x13\xff\x14\x02\x15\x80\x01\x16\x03\0") },
    { "double", BYTES("\27abcdefgh\0") },
    { "uuid", BYTES("\35abcdefghijklmnop\0") },
    { "binary", BYTES("\x18\2xy\0") },
    { "long field id", BYTES("\x05\xd0\x0f\x02\0") },
    { "booleans in a list have a body", BYTES("\x19\x21\x01\x02\0") },
    { "set of fifteen", BYTES("\x1a\xf3\17abcdefghijklmno\0") },
    { "empty map has no types", BYTES("\x1b\0\0") },
    { "map to structs", BYTES("\x1b\1\x8c\1k\x15\2\0\0") },
    { "no input", BYTES(""), "past the end" },
    { "no stop", BYTES("\x15\2"), "past the end" },
    { "binary one byte short", BYTES("\x18\3xy"), "past the end" },
    { "list longer than the input", BYTES("\x19\xf5\xff\xff\xff\xff\x07\0"), "past the end" },
    { "map size that wraps", BYTES("\x1b\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01\x55\0"), "past the end" },
    { "list of stops", BYTES("\x19\x10\0\0"), "unknown type" },
    { "unknown type", BYTES("\x1e\0"), "unknown type" },
    { "endless number", BYTES("\x16\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01\0"), "too long" },
    { "field id over 32 bits", BYTES("\x05\x80\x80\x80\x80\x20\x02\0"), "32 bits" },
};

static void test_skip(void **state)
{
    const SkipCase *c = *state;
    g_autofree guint8 *input = g_memdup2(c->input, c->len);
    g_autoptr(GError) error = NULL;
    XtThriftReader reader = { .cursor = xt_cursor(xt_view(input, c->len)) };

    xt_thrift_skip(&reader, XT_THRIFT_STRUCT);
    assert_int_equal(xt_thrift_check(&reader, "the message", &error), c->problem == NULL);
    assert_int_equal(reader.cursor.pos, c->len);
    if (c->problem) {
        assert_error(error, XT_ERROR_CORRUPT, c->problem);
        assert_int_equal(reader.is_short, strcmp(c->problem, "past the end") == 0);
    }
}

static void test_depth_is_limited(void **state)
{
    for (gsize depth = XT_MAX_NESTING; depth <= XT_MAX_NESTING + 1; depth++) {
        g_autofree guint8 *input = g_malloc0(2 * depth);
        XtThriftReader reader = { .cursor = xt_cursor(xt_view(input, 2 * depth)) };

        memset(input, 0x1c, depth - 1);
        xt_thrift_skip(&reader, XT_THRIFT_STRUCT);
        assert_int_equal(reader.problem != NULL, depth > XT_MAX_NESTING);
    }
}

/* Worked out from the protocol's specification. */
static const char message[] = "\x12"
                              "\x13\xfe"
                              "\x15\xff\xff\xff\xff\x0f"
                              "\x06\x28\xd8\x04"
                              "\x1c\x2c\0\0"
                              "\x09\x08\x18\2hi"
                              "\0";

static void test_write(void **state)
{
    g_auto(XtBuffer) out = { 0 };
    XtThriftWriter writer = { .out = &out };
    XtThriftWriter inner;

    xt_thrift_put_bool(&writer, 1, FALSE);
    xt_thrift_put_i8(&writer, 2, -2);
    xt_thrift_put_i32(&writer, 3, G_MININT32);
    xt_thrift_put_i64(&writer, 20, 300);
    inner = xt_thrift_put_struct(&writer, 21);
    xt_thrift_put_empty_struct(&inner, 2);
    xt_thrift_end(&inner);
    xt_thrift_put_list(&writer, 4, XT_THRIFT_BINARY, 1);
    xt_thrift_put_binary_element(&out, xt_view_of("hi"));
    xt_thrift_end(&writer);
    assert_true(xt_view_equal(xt_buffer_view(&out), xt_view(BYTES(message))));
}

static void expect_field(XtThriftReader *reader, XtThriftField *field, guint key)
{
    assert_true(xt_thrift_next_field(reader, field));
    assert_int_equal(field->key, key);
}

static void test_read(void **state)
{
    XtThriftReader reader = { .cursor = xt_cursor(xt_view(BYTES(message))) };
    XtThriftField field = { 0 };

    expect_field(&reader, &field, XT_THRIFT_KEY(1, BOOL));
    assert_false(field.boolean);
    expect_field(&reader, &field, XT_THRIFT_KEY(2, I8));
    assert_int_equal(xt_thrift_read_byte(&reader), 0xfe);
    expect_field(&reader, &field, XT_THRIFT_KEY(3, I32));
    assert_int_equal(xt_thrift_read_i32(&reader), G_MININT32);
    expect_field(&reader, &field, XT_THRIFT_KEY(20, I64));
    assert_int_equal(xt_thrift_read_i64(&reader), 300);
    expect_field(&reader, &field, XT_THRIFT_KEY(21, STRUCT));
    assert_int_equal(xt_thrift_read_choice(&reader), 2);
    expect_field(&reader, &field, XT_THRIFT_KEY(4, LIST));
    assert_int_equal(xt_thrift_read_list(&reader, XT_THRIFT_BINARY, 1), 1);
    assert_view(xt_thrift_read_binary(&reader), "hi");
    assert_false(xt_thrift_next_field(&reader, &field));
    assert_null(reader.problem);
}

static void test_first_failure_sticks(void **state)
{
    XtThriftReader reader = { .cursor = xt_cursor(xt_view(BYTES("\x15\2\2\2"))) };

    assert_int_equal(xt_thrift_read_list(&reader, XT_THRIFT_STRUCT, 1), 0);
    assert_int_equal(xt_thrift_read_i64(&reader), 0);
    assert_string_equal(reader.problem, "a list holds the wrong type");
    assert_int_equal(reader.problem_pos, 1);
    assert_false(reader.is_short);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_depth_is_limited),
        cmocka_unit_test(test_write),
        cmocka_unit_test(test_read),
        cmocka_unit_test(test_first_failure_sticks),
    };

    return xt_test_run_cases(skip_cases, test_skip) + cmocka_run_group_tests(tests, NULL, NULL);
}
