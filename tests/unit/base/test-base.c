#include "xt-arena.h"
#include "xt-buffer.h"
#include "xt-cursor.h"
#include "xt-hash.h"
#include "xt-int128.h"
#include "xt-test.h"

typedef struct {
    const char *name, *bytes;
    gsize len;
    gint64 value;
    gboolean valid;
} NumberCase;

static const NumberCase zigzag_cases[] = {
    { "zero", "\0", 1, 0, TRUE },
    { "minus one", "\1", 1, -1, TRUE },
    { "two bytes", "\200\1", 2, 64, TRUE },
    { "lowest", "\377\377\377\377\377\377\377\377\377\1", 10, G_MININT64, TRUE },
    { "cut short", "\200", 1, 0, FALSE },
    { "eleven bytes", "\200\200\200\200\200\200\200\200\200\200\1", 11, 0, FALSE },
};

static void test_zigzag(void **state)
{
    const NumberCase *c = *state;
    g_autofree guint8 *input = g_memdup2(c->bytes, c->len);
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) out = { 0 };
    XtCursor cursor = xt_cursor(xt_view(input, c->len));
    gint64 value = 0;

    assert_int_equal(xt_cursor_read_zigzag(&cursor, &value, &error), c->valid);
    assert_int_equal(cursor.pos, c->valid ? c->len : 0);
    if (!c->valid) {
        assert_error(error, XT_ERROR_CORRUPT, "at byte 0");
        return;
    }
    assert_int_equal(value, c->value);
    xt_buffer_put_zigzag(&out, value);
    assert_true(xt_view_equal(xt_buffer_view(&out), xt_view(input, c->len)));
}

static const NumberCase int128_cases[] = {
    { "zero", "\0", 1, 0, TRUE },          { "needs a sign byte", "\0\200", 2, 128, TRUE },
    { "negative", "\200", 1, -128, TRUE }, { "negative with a sign byte", "\377\177", 2, -129, TRUE },
    { "empty", "", 0, 0, FALSE },          { "129 bits", "\0\200\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 17, 0, FALSE },
};

static void test_int128(void **state)
{
    const NumberCase *c = *state;
    XtInt128 value = 0;
    guint8 room[16];

    assert_int_equal(xt_int128_from_bytes(xt_view(c->bytes, c->len), &value), c->valid);
    if (c->valid)
        assert_true(value == c->value && xt_view_equal(xt_int128_to_bytes(value, room), xt_view(c->bytes, c->len)));
}

static void test_fixed_widths(void **state)
{
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) out = { 0 };
    guint64 big = 0, little = 0;
    XtCursor cursor;

    xt_buffer_put_be(&out, 0x414243, 3);
    xt_buffer_put_le(&out, 0x4445, 2);
    assert_view(xt_buffer_view(&out), "ABCED");
    cursor = xt_cursor(xt_buffer_view(&out));
    assert_ok(xt_cursor_read_be(&cursor, 3, &big, &error) && xt_cursor_read_le(&cursor, 2, &little, &error), error);
    assert_true(big == 0x414243 && little == 0x4445);
    assert_false(xt_cursor_skip(&cursor, (guint64)-1, &error));
    assert_error(error, XT_ERROR_CORRUPT, "only 0 follow");
}

static void test_hash_is_xxh64(void **state)
{
    assert_int_equal(xt_hash64(xt_view_of(""), 0), 0xef46db3751d8e999);
    assert_int_equal(xt_hash64(xt_view_of("fare"), 0xffffffffdabadaba), 0x93a03410821b29b5);
    assert_int_equal(xt_hash64(xt_view_of("Nobody inspects the spammish repetition"), 0), 0xfbcea83c8a378bf1);
}

static void test_arena_keeps_every_copy(void **state)
{
    g_auto(XtArena) arena = { 0 };
    XtView copies[300];

    for (gsize i = 0; i < G_N_ELEMENTS(copies); i++) {
        g_autofree char *text = g_strnfill(i * i, (char)('a' + i % 26));

        copies[i] = xt_arena_copy(&arena, xt_view_of(text));
    }
    for (gsize i = 0; i < G_N_ELEMENTS(copies); i++) {
        g_autofree char *text = g_strnfill(i * i, (char)('a' + i % 26));

        assert_string_equal(copies[i].text, text);
        assert_int_equal((gsize)copies[i].data % 8, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_fixed_widths),
        cmocka_unit_test(test_hash_is_xxh64),
        cmocka_unit_test(test_arena_keeps_every_copy),
    };

    return xt_test_run_cases(zigzag_cases, test_zigzag) + xt_test_run_cases(int128_cases, test_int128) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
