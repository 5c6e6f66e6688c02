#include <unistd.h>

#include "xt-job-private.h"
#include "xt-local-store.h"
#include "xt-test.h"

typedef struct {
    XtContext *context;
    XtJob *job;
    XtTestFolder *folder;
    char *file;
} Fixture;

static int set_up(void **state)
{
    Fixture *f = *state = g_new(Fixture, 1);

    f->context = xt_context_new(2);
    f->job = xt_job_new(f->context, NULL, NULL, NULL);
    f->folder = xt_test_folder_new();
    f->file = xt_location_join(f->folder, "a/b/file");
    return 0;
}

static int tear_down(void **state)
{
    g_autofree Fixture *f = *state;

    g_free(f->file);
    xt_test_folder_free(f->folder);
    xt_job_free(f->job);
    xt_context_free(f->context);
    return 0;
}

static void assert_content(const Fixture *f, const char *want)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) content = xt_io_read(f->job, f->file, &error);

    assert_ok(content, error);
    assert_view(xt_view_of_bytes(content), want);
}

static void assert_names(const Fixture *f, const char *path, const char *after, const char *want)
{
    g_autofree char *folder = xt_location_join(f->folder, "%s", path);
    g_autoptr(GError) error = NULL;
    g_autoptr(XtListing) listing = xt_io_list(f->job, folder, after, XT_LIST_NAMES, &error);
    g_auto(XtBuffer) names = { 0 };

    assert_ok(listing, error);
    for (gsize i = 0; i < listing->count; i++)
        xt_buffer_printf(&names, "%s%s ", listing->entries[i].name, listing->entries[i].is_folder ? "/" : "");
    assert_string_equal(xt_buffer_text(&names), want);
}

static void test_only_the_first_creator_wins(void **state)
{
    const Fixture *f = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(XtOutput) slow = xt_output_new(f->job, f->file, XT_WRITE_CREATE, &error);

    assert_ok(slow && xt_output_write(slow, xt_view_of("slow"), &error), error);
    assert_ok(xt_io_write(f->job, f->file, xt_view_of("fast"), XT_WRITE_CREATE, &error), error);
    assert_false(xt_output_finish(slow, &error));
    assert_error(error, XT_ERROR_CONFLICT, f->file);
    assert_content(f, "fast");
}

static void test_an_unfinished_file_leaves_nothing(void **state)
{
    const Fixture *f = *state;
    g_autofree char *large = g_strnfill(1 << 20, 'x');
    g_autoptr(GError) error = NULL;
    g_autoptr(XtOutput) output = xt_output_new(f->job, f->file, XT_WRITE_CREATE, &error);

    assert_ok(output && xt_output_write(output, xt_view_of(large), &error), error);
    g_clear_pointer(&output, xt_output_free);
    assert_names(f, "", NULL, "");
}

static void test_replacing_drops_the_stale_checksum(void **state)
{
    const Fixture *f = *state;
    g_autoptr(GError) error = NULL;

    xt_test_write(f->folder, "a/b/file", xt_view_of("old"));
    xt_test_write(f->folder, "a/b/.file.crc", xt_view_of("crc"));
    assert_ok(xt_io_write(f->job, f->file, xt_view_of("new"), XT_WRITE_REPLACE, &error), error);
    assert_content(f, "new");
    assert_names(f, "a/b", NULL, "file ");
}

static void test_listing_is_sorted_from_a_key_on(void **state)
{
    const Fixture *f = *state;

    xt_test_write(f->folder, "b/x", xt_view_of(""));
    xt_test_write(f->folder, "c", xt_view_of(""));
    xt_test_write(f->folder, "a", xt_view_of(""));
    assert_names(f, "", NULL, "a b/ c ");
    assert_names(f, "", "a", "b/ c ");
    assert_names(f, "missing", NULL, "");
}

static void test_bad_reads_name_the_file(void **state)
{
    const Fixture *f = *state;
    g_autoptr(GError) missing = NULL, past_end = NULL;
    g_autoptr(XtInput) input = NULL;

    assert_null(xt_io_read(f->job, f->file, &missing));
    assert_error(missing, XT_ERROR_NOT_FOUND, f->file);
    xt_test_write(f->folder, "a/b/file", xt_view_of("12345"));
    input = xt_input_open(f->job, f->file, -1, NULL);
    assert_non_null(input);
    assert_null(xt_input_read(input, 3, 3, &past_end));
    assert_error(past_end, XT_ERROR_CORRUPT, f->file);
}

static gboolean descend_into_all(const char *path, const XtListing *listing, GPtrArray *descend, gpointer data,
                                 GError **error)
{
    for (gsize i = 0; i < listing->count; i++)
        if (listing->entries[i].is_folder)
            g_ptr_array_add(descend, &listing->entries[i]);
    return TRUE;
}

static void test_a_loop_of_links_ends(void **state)
{
    const Fixture *f = *state;
    g_autofree char *link = xt_location_join(f->folder, "loop");
    g_autoptr(GError) error = NULL;

    assert_int_equal(symlink(".", link), 0);
    assert_false(xt_io_walk(f->job, f->folder, XT_LIST_NAMES, descend_into_all, NULL, &error));
    assert_error(error, XT_ERROR_CORRUPT, "loop");
}

static gboolean finish_and_lose_the_answer(gpointer output, GError **error)
{
    xt_local_store_ops.finish_output(output, NULL);
    return xt_fail(error, XT_ERROR_OUTCOME_UNKNOWN, "no answer");
}

static void test_a_lost_answer_is_looked_up(void **state)
{
    const Fixture *f = *state;
    XtStoreOps ops = xt_local_store_ops;
    g_autoptr(GError) error = NULL;

    ops.finish_output = finish_and_lose_the_answer;
    xt_context_set_store(f->context, "file", (XtStore){ &ops });
    assert_ok(xt_io_write(f->job, f->file, xt_view_of("ours"), XT_WRITE_CREATE, &error), error);
    assert_false(xt_io_write(f->job, f->file, xt_view_of("late"), XT_WRITE_CREATE, &error));
    assert_error(error, XT_ERROR_CONFLICT, f->file);
}

/* The sizes end before, at and after the first chunk that is written directly. */
static void test_a_file_that_bypasses_the_cache_is_whole(void **state)
{
    static const gsize sizes[] = { 0, 5, (16 << 20) + 1, 20 << 20, (25 << 20) + 511 };
    const gsize most = sizes[G_N_ELEMENTS(sizes) - 1], piece = 300007;
    const Fixture *f = *state;
    g_autofree guint32 *words = g_new(guint32, most / 4 + 1);

    for (guint32 i = 0; i <= most / 4; i++)
        words[i] = i;
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        const XtView want = xt_view(words, sizes[i]);
        g_autoptr(GError) error = NULL;
        g_autoptr(XtOutput) output = xt_output_new(f->job, f->file, XT_WRITE_REPLACE, &error);
        g_autoptr(GBytes) content = NULL;

        assert_ok(output, error);
        xt_output_bypass_cache(output);
        for (gsize at = 0; at < want.len; at += piece)
            assert_ok(xt_output_write(output, xt_view_slice(want, at, MIN(piece, want.len - at)), &error), error);
        assert_ok(xt_output_finish(output, &error), error);
        content = xt_io_read(f->job, f->file, &error);
        assert_ok(content, error);
        assert_true(xt_view_equal(xt_view_of_bytes(content), want));
    }
}

#define STORE_TEST(func) cmocka_unit_test_setup_teardown(func, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(test_only_the_first_creator_wins),
        STORE_TEST(test_an_unfinished_file_leaves_nothing),
        STORE_TEST(test_replacing_drops_the_stale_checksum),
        STORE_TEST(test_listing_is_sorted_from_a_key_on),
        STORE_TEST(test_bad_reads_name_the_file),
        STORE_TEST(test_a_loop_of_links_ends),
        STORE_TEST(test_a_lost_answer_is_looked_up),
        STORE_TEST(test_a_file_that_bypasses_the_cache_is_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
