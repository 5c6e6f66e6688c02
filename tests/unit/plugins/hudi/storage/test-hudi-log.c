#include "xt-hudi-log.h"
#include "xt-hudi-storage-test.h"

#define REAL_LOG(number) FIXTURES "xtable/.hoodie/metadata/files/.files-0000-0_00000000000000010.log." number "_0-0-0"

/* Returns: (transfer full): a letter for each block: Delete, Corrupt, HFile and so on. Or NULL. */
static char *read_types(const Bench *bench, XtView content, GError **error)
{
    g_autofree char *location = bench_write(bench, content);
    g_autoptr(XtHudiLog) log = xt_hudi_log_open(bench->job, location, -1, error);
    g_auto(XtBuffer) types = { 0 };
    XtHudiBlock block;

    while (xt_hudi_log_next(log, &block, error)) {
        if (block.type == XT_HUDI_BLOCK_END)
            return xt_buffer_steal_text(&types);
        xt_buffer_put_byte(&types, (guint8) "RDCAHPX"[block.type]);
    }
    return NULL;
}

/* Framing a real block's header and content gives its bytes again. */
static void test_real_block(void **state)
{
    g_auto(Bench) bench = bench_new();
    g_autoptr(GBytes) real = xt_test_read(REAL_LOG("2"));
    g_autofree char *location = bench_write(&bench, xt_view_of_bytes(real));
    g_autoptr(GError) error = NULL;
    g_autoptr(XtHudiLog) log = xt_hudi_log_open(bench.job, location, -1, &error);
    g_autoptr(GBytes) content = NULL;
    g_auto(XtBuffer) again = { 0 };
    XtHudiBlock block = { 0 };

    assert_ok(xt_hudi_log_next(log, &block, &error) && (content = xt_hudi_log_content(log, &block, &error)), error);
    assert_int_equal(block.type, XT_HUDI_BLOCK_HFILE);
    assert_view(block.header[XT_HUDI_HEADER_INSTANT], "20261225082652754");
    assert_null(block.header[XT_HUDI_HEADER_TARGET_INSTANT].data);
    xt_hudi_log_put_head(&again, &block, block.content_size);
    xt_buffer_put_view(&again, xt_view_of_bytes(content));
    xt_hudi_log_put_tail(&again, &block, block.content_size);
    assert_int_equal(again.len, g_bytes_get_size(real));
    assert_memory_equal(again.data + block.content_offset - 8, xt_view_of_bytes(real).data + block.content_offset - 8,
                        again.len - block.content_offset + 8);
    assert_memory_equal(again.data, xt_view_of_bytes(real).data, 26); /* Java orders the header's entries by hash */
}

/* A writer that died leaves part of a block, and the next one appends after it. */
static void test_torn_block(void **state)
{
    g_auto(Bench) bench = bench_new();
    g_autoptr(GBytes) real = xt_test_read(REAL_LOG("1"));
    XtView block = xt_view_of_bytes(real);

    for (gsize len = 1; len < block.len; len++) {
        g_auto(XtBuffer) content = { 0 };
        g_autoptr(GError) error = NULL;
        g_autofree char *at_end = NULL, *in_middle = NULL;

        xt_buffer_put_view(&content, block);
        xt_buffer_put(&content, block.data, len);
        assert_ok(at_end = read_types(&bench, xt_buffer_view(&content), &error), error);
        assert_string_equal(at_end, "DC");
        xt_buffer_put_view(&content, block);
        assert_ok(in_middle = read_types(&bench, xt_buffer_view(&content), &error), error);
        assert_string_equal(in_middle, len < strlen("#HUDI") ? "CD" : "DCD"); /* a magic must follow a block */
    }
}

typedef struct {
    const char *name;
    gsize at;
    XtError code;
    const char *message;
} BadCase;

static const BadCase bad_cases[] = {
    { "version", 17, XT_ERROR_REFUSED, "unknown version" },
    { "type", 21, XT_ERROR_REFUSED, "unknown version" },
    { "count of header entries", 22, XT_ERROR_CORRUPT, "runs past its block" },
    { "length of a header entry", 30, XT_ERROR_CORRUPT, "runs past its block" },
    { "length of the content", 51, XT_ERROR_CORRUPT, "runs past its block" },
};

static void test_bad_block(void **state)
{
    const BadCase *c = *state;
    g_auto(Bench) bench = bench_new();
    g_autoptr(GBytes) real = xt_test_read(REAL_LOG("1"));
    g_autofree guint8 *copy = g_memdup2(g_bytes_get_data(real, NULL), g_bytes_get_size(real));
    g_autoptr(GError) error = NULL;

    copy[c->at] = 0x7f;
    assert_null(read_types(&bench, xt_view(copy, g_bytes_get_size(real)), &error));
    assert_error(error, c->code, c->message);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_real_block), cmocka_unit_test(test_torn_block) };

    return xt_test_run_cases(bad_cases, test_bad_block) + cmocka_run_group_tests(tests, NULL, NULL);
}
