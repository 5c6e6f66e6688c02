#include "xt-cursor.h"
#include "xt-limits.h"
#include "xt-test.h"
#include "xt-thrift-binary.h"

#define BYTES(text) text, sizeof(text) - 1
/* A reply to call 7 of "m". */
#define HEADER "\x80\x01\x00\x02\0\0\0\1m\0\0\0\7"

static gboolean read_cursor(gpointer cursor, guint8 *out, gsize len, GError **error)
{
    XtView bytes;

    if (!xt_cursor_take(cursor, len, &bytes, error))
        return FALSE;
    memcpy(out, bytes.data, len);
    return TRUE;
}

static XtWire *parse(XtView bytes, GError **error)
{
    XtCursor cursor = xt_cursor(bytes);
    XtWireHeader header;
    XtWire *body = xt_wire_read_message(read_cursor, &cursor, &header, error);

    assert_true(!body || (header.kind == XT_WIRE_REPLY && header.sequence == 7 && xt_cursor_left(&cursor) == 0));
    return body;
}

static void assert_prints_as(const XtWire *body, XtView want)
{
    g_auto(XtBuffer) out = { 0 };

    xt_wire_write_message(&out, (XtWireHeader){ XT_WIRE_REPLY, 7 }, "m", body);
    assert_int_equal(out.len, want.len);
    assert_memory_equal(out.data, want.data, want.len);
}

typedef struct {
    const char *name, *input;
    gsize len;
    const char *problem; /* NULL: it is read, and written again as it came */
} MessageCase;

static const MessageCase messages[] = {
    { "no fields", BYTES(HEADER "\0") },
    { "every number", BYTES(HEADER "\2\0\1\1"
                                   "\3\0\2\xff"
                                   "\6\0\3\x80\0"
                                   "\x08\0\4\xff\xff\xff\xfe"
                                   "\x0a\0\5\x80\0\0\0\0\0\0\0"
                                   "\4\xff\xff\x3f\xf0\0\0\0\0\0\0\0") },
    { "a string with a NUL, and an empty one", BYTES(HEADER "\x0b\0\1\0\0\0\3a\0b\x0b\0\2\0\0\0\0\0") },
    { "a UUID", BYTES(HEADER "\x10\0\1"
                             "0123456789abcdef\0") },
    { "a map from integers to sets", BYTES(HEADER "\x0d\0\1\6\x0e\0\0\0\1\0\5\2\0\0\0\2\1\0\0") },
    { "an empty list of no type", BYTES(HEADER "\x0f\0\1\0\0\0\0\0\0") },
    { "another protocol", BYTES("HTTP/1.1 400"), "not in Thrift's binary protocol" },
    { "an unknown type", BYTES(HEADER "\5\0\1\0"), "no type 5" },
    { "elements that take no bytes", BYTES(HEADER "\x0f\0\1\1\0\1\0\0\0"), "no type 1" },
    { "a negative length", BYTES(HEADER "\x0b\0\1\xff\xff\xff\xff"), "claims more than" },
    { "a negative count", BYTES(HEADER "\x0f\0\1\2\x80\0\0\0"), "claims 2147483648 elements" },
    { "a long name", BYTES("\x80\x01\x00\x02\x7f\0\0\0"), "claims more than" },
};

static void test_message(void **state)
{
    const MessageCase *c = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(XtWire) body = parse(xt_view(c->input, c->len), &error);

    if (c->problem) {
        assert_error(error, XT_ERROR_CORRUPT, c->problem);
        return;
    }
    assert_ok(body, error);
    assert_prints_as(body, xt_view(c->input, c->len));
    for (gsize len = 0; len < c->len; len++)
        assert_null(parse(xt_view(c->input, len), NULL));
}

static void test_numbers_keep_their_sign(void **state)
{
    g_autoptr(XtWire) body = parse(xt_view(messages[1].input, messages[1].len), NULL);

    assert_int_equal(xt_wire_get_integer(body, 1, XT_WIRE_BOOL), 1);
    assert_int_equal(xt_wire_get_integer(body, 2, XT_WIRE_I8), -1);
    assert_int_equal(xt_wire_get_integer(body, 3, XT_WIRE_I16), G_MININT16);
    assert_int_equal(xt_wire_get_integer(body, 4, XT_WIRE_I32), -2);
    assert_int_equal(xt_wire_get_integer(body, 5, XT_WIRE_I64), G_MININT64);
    assert_null(xt_wire_get(body, 4, XT_WIRE_I64));
    assert_null(xt_wire_get_text(xt_wire_get(body, 9, XT_WIRE_STRUCT), 1));
}

static void test_changes_leave_the_rest(void **state)
{
    g_autoptr(XtWire) body = parse(xt_view(BYTES(HEADER "\x0b\0\1\0\0\0\1a"
                                                        "\3\0\x63\x2a"
                                                        "\x0b\0\2\0\0\0\1b\0")),
                                   NULL);
    XtWire *map = xt_wire_put_map(body, 3);

    xt_wire_put_text(body, 2, NULL);
    xt_wire_put_text(body, 1, "z");
    xt_wire_map_set(map, "k", "gone");
    xt_wire_map_set(map, "gone", "x");
    xt_wire_map_set(map, "gone", NULL);
    xt_wire_map_set(map, "k", "v");
    assert_prints_as(body, xt_view(BYTES(HEADER "\3\0\x63\x2a"
                                                "\x0d\0\3\x0b\x0b\0\0\0\1\0\0\0\1k\0\0\0\1v"
                                                "\x0b\0\1\0\0\0\1z\0")));
}

static void test_long_string(void **state)
{
    g_autofree char *text = g_strnfill(300000, 'x');
    g_autoptr(XtWire) body = xt_wire_new();
    g_autoptr(XtWire) copy = NULL;
    g_auto(XtBuffer) out = { 0 };

    xt_wire_put_text(body, 1, text);
    xt_wire_write_message(&out, (XtWireHeader){ XT_WIRE_REPLY, 7 }, "m", body);
    copy = parse(xt_buffer_view(&out), NULL);
    assert_string_equal(xt_wire_get_text(copy, 1), text);
}

static void test_depth_is_bounded(void **state)
{
    g_auto(XtBuffer) input = { 0 };
    g_autoptr(GError) error = NULL;

    xt_buffer_put(&input, BYTES(HEADER));
    for (guint i = 0; i < XT_MAX_NESTING; i++)
        xt_buffer_put(&input, BYTES("\x0c\0\1"));
    assert_null(parse(xt_buffer_view(&input), &error));
    assert_error(error, XT_ERROR_CORRUPT, "levels deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers_keep_their_sign),
        cmocka_unit_test(test_changes_leave_the_rest),
        cmocka_unit_test(test_long_string),
        cmocka_unit_test(test_depth_is_bounded),
    };

    return xt_test_run_cases(messages, test_message) + cmocka_run_group_tests(tests, NULL, NULL);
}
