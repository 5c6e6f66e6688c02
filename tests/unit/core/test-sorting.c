#include "xt-buffer.h"
#include "xt-cursor.h"
#include "xt-digest-set.h"
#include "xt-spool.h"
#include "xt-test.h"

typedef struct {
    const char *name;
    gsize memory;
    guint records, padding;
} SpoolCase;

static const SpoolCase spool_cases[] = {
    { "empty", 0, 0, 0 },
    { "in memory", 0, 5000, 3 },
    { "many runs", 4096, 5000, 3 },
    { "records larger than a read", 300000, 40, 100000 },
};

static void check_order(XtSpool *spool, const SpoolCase *c)
{
    g_autoptr(XtSpoolReader) reader = xt_spool_read(spool);
    g_autoptr(GError) error = NULL;
    guint64 count = 0, last = 0;
    XtView key, value;

    while (xt_spool_reader_next(reader, &key, &value)) {
        guint64 number = xt_load_be(value.data, 4), rank = xt_load_be(key.data, 2) << 32 | number;

        assert_int_equal(value.len, 4 + c->padding);
        assert_int_equal(xt_load_be(key.data, 2), number * 7919 % 101);
        assert_true(count++ == 0 || rank > last); /* equal keys keep their order */
        last = rank;
    }
    assert_ok(xt_spool_reader_check(reader, &error), error);
    assert_int_equal(count, c->records);
}

static void test_spool(void **state)
{
    const SpoolCase *c = *state;
    g_autoptr(XtSpool) spool = xt_spool_new(c->memory);
    g_autofree char *padding = g_strnfill(c->padding, 'x');
    g_autoptr(GError) error = NULL;

    for (guint i = 0; i < c->records; i++) {
        g_auto(XtBuffer) key = { 0 }, value = { 0 };

        xt_buffer_put_be(&key, i * 7919 % 101, 2);
        xt_buffer_put_be(&value, i, 4);
        xt_buffer_put_text(&value, padding);
        assert_ok(xt_spool_add(spool, xt_buffer_view(&key), xt_buffer_view(&value), &error), error);
    }
    assert_int_equal(xt_spool_count(spool), c->records);
    check_order(spool, c);
    check_order(spool, c);
}

static XtDigest digest_of(guint number)
{
    return xt_digest(xt_view(&number, sizeof number));
}

static void test_digest_set_keeps_marks_as_it_grows(void **state)
{
    g_autoptr(XtDigestSet) set = xt_digest_set_new();
    const guint count = 50000;

    for (guint i = 0; i < count; i += 2)
        assert_int_equal(xt_digest_set_add(set, digest_of(i), 1), 0);
    for (guint i = 0; i < count; i++)
        assert_int_equal(xt_digest_set_mark(set, digest_of(i), 0x80), i % 2 ? 0 : 1);
    for (guint i = 0; i < count; i++)
        assert_int_equal(xt_digest_set_add(set, digest_of(i), 2), i % 2 ? 0 : 0x81);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_digest_set_keeps_marks_as_it_grows) };

    return xt_test_run_cases(spool_cases, test_spool) + cmocka_run_group_tests(tests, NULL, NULL);
}
