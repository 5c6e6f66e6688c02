#include "xt-hfile-reader.h"
#include "xt-hfile-writer.h"
#include "xt-hudi-record.h"
#include "xt-hudi-storage-test.h"

#define REAL_FILE FIXTURES "xtable/.hoodie/metadata/files/files-0000-0_0-0-0_00000000000000010.hfile"

/* Returns: (transfer full): "key=value " for at most @limit entries from the key @from on, or NULL. */
static char *read_entries(const Bench *bench, XtView content, const char *from, guint limit, GError **error)
{
    g_autofree char *location = bench_write(bench, content);
    g_autoptr(XtInput) input = xt_input_open(bench->job, location, -1, error);
    g_autoptr(XtHFile) file = xt_hfile_open(input, 0, content.len, error);
    g_auto(XtHFileCursor) cursor = { .file = file };
    g_auto(XtBuffer) out = { 0 };

    if (!file || !xt_hfile_seek(&cursor, xt_view_of(from), error))
        return NULL;
    for (guint i = 0; cursor.key.data && i < limit; i++) {
        xt_buffer_printf(&out, "%.*s=%.*s ", XT_VIEW_ARGS(cursor.key), XT_VIEW_ARGS(cursor.value));
        if (!xt_hfile_next(&cursor, error))
            return NULL;
    }
    return xt_buffer_steal_text(&out);
}

static gboolean collect(XtView bytes, gpointer out, GError **error)
{
    xt_buffer_put_view(out, bytes);
    return TRUE;
}

/* The keys a000 to a499 and b000 to b499, from two runs that take turns, in blocks of a few entries. */
static GBytes *write_file(const Bench *bench, const char *suffix)
{
    g_autoptr(XtHFileWriter) writer = xt_hfile_writer_new(bench->job, "\"string\"");
    g_auto(XtHFileRun) a = { .writer = writer, .block_size = 100 };
    g_auto(XtHFileRun) b = { .writer = writer, .block_size = 1000 };
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) out = { 0 };
    guint64 size = 0;

    for (guint i = 0; i < 1000; i++) {
        XtHFileRun *run = i % 2 ? &a : &b;
        g_autofree char *key = g_strdup_printf("%c%03u%s", i % 2 ? 'a' : 'b', i / 2, suffix);

        xt_buffer_printf(xt_hfile_run_begin(run, xt_view_of(key)), "%u", i / 2);
        assert_ok(xt_hfile_run_end(run, &error), error);
    }
    assert_ok(xt_hfile_run_flush(&b, &error) && xt_hfile_run_flush(&a, &error) &&
                  xt_hfile_writer_finish(writer, &size, &error) && xt_hfile_writer_emit(writer, collect, &out, &error),
              error);
    assert_int_equal(out.len, size);
    return xt_buffer_steal_bytes(&out);
}

typedef struct {
    const char *name, *from, *want;
} SeekCase;

static const SeekCase seek_cases[] = {
    { "before the first key", "", "a000=0 a001=1 " },
    { "a key that starts a block", "a004", "a004=4 a005=5 " },
    { "between two keys", "a1234", "a124=124 a125=125 " },
    { "from one run into the other", "a499", "a499=499 b000=0 " },
    { "the last key", "b499", "b499=499 " },
    { "past the end", "c", "" },
};

static void test_seek(void **state)
{
    const SeekCase *c = *state;
    g_auto(Bench) bench = bench_new();
    g_autoptr(GBytes) content = write_file(&bench, "");
    g_autoptr(GError) error = NULL;
    g_autofree char *got = read_entries(&bench, xt_view_of_bytes(content), c->from, 2, &error);

    assert_ok(got, error);
    assert_string_equal(got, c->want);
}

/* The index gives a key's length in one, two or three bytes. */
static void test_long_keys(void **state)
{
    g_auto(Bench) bench = bench_new();

    for (gsize len = 100; len < 400; len += 100) {
        g_autofree char *suffix = g_strnfill(len, 'x');
        g_autofree char *want = g_strdup_printf("b250%s=250 ", suffix);
        g_autoptr(GBytes) content = write_file(&bench, suffix);
        g_autoptr(GError) error = NULL;
        g_autofree char *got = read_entries(&bench, xt_view_of_bytes(content), "b250", 1, &error);

        assert_ok(got, error);
        assert_string_equal(got, want);
    }
}

static void test_file_of_hbase(void **state)
{
    g_auto(Bench) bench = bench_new();
    g_autoptr(GBytes) content = xt_test_read(REAL_FILE);
    g_autoptr(GError) error = NULL;
    g_autofree char *got = read_entries(&bench, xt_view_of_bytes(content), "", 9, &error);

    assert_ok(got, error);
    assert_string_equal(got, XT_HUDI_PARTITIONS_KEY "= "); /* the value starts with NUL */
}

static void test_cut_short(void **state)
{
    g_auto(Bench) bench = bench_new();
    g_autoptr(GBytes) content = xt_test_read(REAL_FILE);

    for (gsize len = 0; len < g_bytes_get_size(content); len += 37) {
        g_autoptr(GError) error = NULL;

        assert_null(read_entries(&bench, xt_view_slice(xt_view_of_bytes(content), 0, len), "", 9, &error));
        assert_error(error, XT_ERROR_CORRUPT, "cut short");
    }
}

/* Outside its padding and checksums, a changed byte is noticed or changes nothing. */
static void test_changed_bytes(void **state)
{
    g_auto(Bench) bench = bench_new();
    g_autoptr(GBytes) content = xt_test_read(REAL_FILE);
    gsize size = g_bytes_get_size(content), noticed = 0;
    g_autofree guint8 *copy = g_memdup2(g_bytes_get_data(content, NULL), size);

    for (gsize at = 0; at < size - 3900; at += at < 600 || at > size - 4100 ? 1 : 29) {
        g_autoptr(GError) error = NULL;
        g_autofree char *got = NULL;

        copy[at] ^= 0xa5;
        got = read_entries(&bench, xt_view(copy, size), "", 9, &error);
        copy[at] ^= 0xa5;
        assert_true(got ? g_str_equal(got, XT_HUDI_PARTITIONS_KEY "= ") : error != NULL);
        noticed += !got;
    }
    assert_true(noticed > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_long_keys),
        cmocka_unit_test(test_file_of_hbase),
        cmocka_unit_test(test_cut_short),
        cmocka_unit_test(test_changed_bytes),
    };

    return xt_test_run_cases(seek_cases, test_seek) + cmocka_run_group_tests(tests, NULL, NULL);
}
