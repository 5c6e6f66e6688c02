/* The contracts of xt-io.h, which every store must keep.
 * Usage: xt-store-conformance [EMPTY_FOLDER [KEY=VALUE]...], with the store's options. Without them: the local disk.
 * XT_CONFORMANCE_ONLY picks tests by a pattern. */
#include "xt-job-private.h"
#include "xt-location.h"
#include "xt-test.h"

#define LARGE_BYTES (((gsize)16 << 20) + 12345) /* three parts */
#define MANY_FILES 1005                         /* more than a page of most services */
#define RACERS 8

static XtContext *context;
static XtRequest *request;
static const char *root;

typedef struct {
    XtJob *job;
    char *folder, *file;
} Fixture;

static int set_up(void **state)
{
    static guint tests;
    Fixture *f = *state = g_new(Fixture, 1);

    f->job = xt_job_new(context, request, NULL, NULL);
    f->folder = xt_location_join(root, "test-%u", ++tests);
    f->file = xt_location_join(f->folder, "a/b/file");
    xt_fence_add(xt_job_fence(f->job), root, "", NULL);
    return 0;
}

static int tear_down(void **state)
{
    g_autofree Fixture *f = *state;

    g_free(f->file);
    g_free(f->folder);
    xt_job_free(f->job);
    return 0;
}

static void put(const Fixture *f, const char *path, const char *content)
{
    g_autofree char *location = xt_location_join(f->folder, "%s", path);
    g_autoptr(GError) error = NULL;

    assert_ok(xt_io_write(f->job, location, xt_view_of(content), XT_WRITE_CREATE, &error), error);
}

static void assert_content(const Fixture *f, const char *location, XtView want)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) content = xt_io_read(f->job, location, &error);

    assert_ok(content, error);
    assert_true(xt_view_equal(xt_view_of_bytes(content), want));
}

static XtListing *list(const Fixture *f, const char *path, const char *after)
{
    g_autofree char *folder = xt_location_join(f->folder, "%s", path);
    g_autoptr(GError) error = NULL;
    XtListing *listing = xt_io_list(f->job, folder, after, XT_LIST_DETAILS, &error);

    assert_ok(listing, error);
    return listing;
}

static void assert_names(const Fixture *f, const char *path, const char *after, const char *want)
{
    g_autoptr(XtListing) listing = list(f, path, after);
    g_auto(XtBuffer) names = { 0 };

    for (gsize i = 0; i < listing->count; i++)
        xt_buffer_printf(&names, "%s%s ", listing->entries[i].name, listing->entries[i].is_folder ? "/" : "");
    assert_string_equal(xt_buffer_text(&names), want);
}

static XtEntry stat_of(const Fixture *f, const char *location)
{
    g_autoptr(GError) error = NULL;
    XtEntry entry;

    assert_ok(xt_io_stat(f->job, location, &entry, &error), error);
    return entry;
}

static void assert_missing(const Fixture *f, const char *location)
{
    g_autoptr(GError) error = NULL;
    XtEntry entry;

    assert_false(xt_io_stat(f->job, location, &entry, &error));
    assert_error(error, XT_ERROR_NOT_FOUND, location);
}

/* No two parts of it are alike. */
static GBytes *noise(gsize len, guint32 seed)
{
    guint8 *bytes = g_malloc(len);

    for (gsize i = 0; i < len; i++)
        bytes[i] = (guint8)((seed = seed * 1664525 + 1013904223) >> 24);
    return g_bytes_new_take(bytes, len);
}

static void assert_range(XtInput *input, XtView whole, gsize offset, gsize len)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) got = xt_input_read(input, offset, len, &error);

    assert_ok(got, error);
    assert_true(xt_view_equal(xt_view_of_bytes(got), xt_view_slice(whole, offset, len)));
}

static void test_a_missing_file_is_not_found(void **state)
{
    const Fixture *f = *state;
    g_autoptr(GError) whole = NULL, ranged = NULL, error = NULL;

    assert_missing(f, f->file);
    assert_null(xt_io_read(f->job, f->file, &whole));
    assert_error(whole, XT_ERROR_NOT_FOUND, f->file);
    assert_null(xt_input_open(f->job, f->file, -1, &ranged));
    assert_error(ranged, XT_ERROR_NOT_FOUND, f->file);
    assert_ok(xt_io_delete(f->job, f->file, &error), error);
    assert_names(f, "a/b", NULL, "");
}

static void test_a_file_is_written_read_and_deleted(void **state)
{
    const Fixture *f = *state;
    g_autoptr(GError) error = NULL;

    put(f, "a/b/file", "content");
    assert_content(f, f->file, xt_view_of("content"));
    assert_names(f, "a/b", NULL, "file ");
    assert_ok(xt_io_delete(f->job, f->file, &error), error);
    assert_missing(f, f->file);
    assert_names(f, "a/b", NULL, "");
}

static void test_an_empty_file_is_a_file(void **state)
{
    const Fixture *f = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(XtInput) input = NULL;

    put(f, "a/b/file", "");
    assert_content(f, f->file, xt_view_of(""));
    assert_false(stat_of(f, f->file).is_folder);
    assert_names(f, "a/b", NULL, "file ");
    assert_ok(input = xt_input_open(f->job, f->file, -1, &error), error);
    assert_int_equal(xt_input_size(input), 0);
}

static void test_a_folder_is_more_than_a_prefix(void **state)
{
    const Fixture *f = *state;
    g_autofree char *folder = xt_location_join(f->folder, "a"), *prefix = xt_location_join(f->folder, "a/b/fi");

    put(f, "a/b/file", "x");
    assert_true(stat_of(f, folder).is_folder);
    assert_missing(f, prefix);
    assert_names(f, "a/b/fi", NULL, "");
    assert_names(f, "a/b/file", NULL, "");
}

static void test_stat_and_listing_agree(void **state)
{
    const Fixture *f = *state;
    g_autoptr(XtListing) listing = NULL;
    g_autoptr(GError) error = NULL;
    XtEntry entry;

    put(f, "a/b/file", "12345");
    entry = stat_of(f, f->file);
    listing = list(f, "a/b", NULL);
    assert_int_equal(entry.size, 5);
    assert_true(ABS(entry.modified_ns / 1000 - g_get_real_time()) < 10 * G_TIME_SPAN_MINUTE);
    assert_int_equal(listing->entries[0].size, entry.size);
    assert_int_equal(listing->entries[0].modified_ns, entry.modified_ns);
    assert_int_equal(listing->entries[0].revision, entry.revision);

    g_usleep(20000); /* past a tick of the disk's clock */
    assert_ok(xt_io_write(f->job, f->file, xt_view_of("54321"), XT_WRITE_REPLACE, &error), error);
    assert_content(f, f->file, xt_view_of("54321"));
    assert_int_not_equal(stat_of(f, f->file).revision, entry.revision);
}

static void test_listing_is_sorted_from_a_name_on(void **state)
{
    const Fixture *f = *state;

    /* As keys, "b-1" and "b.2" come before "b/x". */
    put(f, "b/x", "1");
    put(f, "b/y/z", "1");
    put(f, "b-1", "1");
    put(f, "b.2", "");
    put(f, "c/x", "1");
    put(f, "a", "1");
    assert_names(f, "", NULL, "a b/ b-1 b.2 c/ ");
    assert_names(f, "", "a", "b/ b-1 b.2 c/ ");
    assert_names(f, "", "b", "b-1 b.2 c/ ");
    assert_names(f, "", "b-1", "b.2 c/ ");
    assert_names(f, "", "c", "");
}

static void test_a_deep_listing_has_all_files_or_the_subfolder(void **state)
{
    const Fixture *f = *state;
    g_autoptr(XtListing) listing = NULL;
    g_autoptr(GError) error = NULL;

    put(f, "a/b/c d", "12");
    put(f, "a/e", "");
    put(f, "f", "1");
    assert_ok(listing = xt_io_list(f->job, f->folder, NULL, XT_LIST_DETAILS | XT_LIST_DEEP, &error), error);
    assert_non_null(xt_listing_find(listing, "f"));
    if (listing->entries[0].is_folder) {
        assert_string_equal(listing->entries[0].name, "a");
        assert_int_equal(listing->count, 2);
    } else {
        assert_string_equal(listing->entries[0].name, "a/b/c d");
        assert_int_equal(listing->entries[0].size, 2);
        assert_int_equal(listing->count, 3);
    }
}

static void test_names_stay_as_they_are(void **state)
{
    static const char *const names[] = { "a b",     "a+b",      "a%20b",           "100%",  "day=1",   "a&b<c>",
                                         "a?b#c",   "\"it's\"", "é日本語🙂", " lead", "a;b,c@d", "~$(x)*!",
                                         "[a]{b}|^" };
    const Fixture *f = *state;
    g_autoptr(XtListing) top = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_strdup_printf("%s/%s", names[i], names[i]),
                        *listed = g_strconcat(names[i], " ", NULL);
        g_autofree char *location = xt_location_join(f->folder, "%s", path);

        put(f, path, names[i]);
        assert_content(f, location, xt_view_of(names[i]));
        assert_int_equal(stat_of(f, location).size, strlen(names[i]));
        assert_names(f, names[i], NULL, listed);
        assert_names(f, names[i], names[i], "");
    }
    top = list(f, "", NULL);
    assert_int_equal(top->count, G_N_ELEMENTS(names));
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        assert_non_null(xt_listing_find(top, names[i]));
}

static gboolean put_numbered(gsize index, gpointer data, GError **error)
{
    const Fixture *f = data;
    g_autofree char *location = xt_location_join(f->folder, index % 100 ? "%04zu +" : "%04zu +/x", index);

    return xt_io_write(f->job, location, xt_view_of("x"), XT_WRITE_CREATE, error);
}

static void test_a_listing_of_many_pages_is_whole(void **state)
{
    const Fixture *f = *state;
    g_autoptr(XtListing) all = NULL, rest = NULL;
    g_autoptr(GError) error = NULL;

    assert_names(f, "", NULL, "");
    assert_ok(xt_tasks_for_each(f->job, XT_WORK_IO, MANY_FILES, put_numbered, *state, &error), error);
    all = list(f, "", NULL);
    assert_int_equal(all->count, MANY_FILES);
    for (gsize i = 0; i < all->count; i++) {
        assert_int_equal(g_ascii_strtoull(all->entries[i].name, NULL, 10), i);
        assert_int_equal(all->entries[i].is_folder, i % 100 == 0);
    }
    rest = list(f, "", "0001 +");
    assert_int_equal(rest->count, MANY_FILES - 2);
}

static void test_ranges_with_and_without_a_known_size(void **state)
{
    const Fixture *f = *state;
    g_autoptr(GBytes) bytes = noise(200000, 1);
    const XtView whole = xt_view_of_bytes(bytes);
    const gint64 sizes[] = { -1, (gint64)whole.len };
    g_autoptr(GError) error = NULL;

    assert_ok(xt_io_write(f->job, f->file, whole, XT_WRITE_CREATE, &error), error);
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(XtInput) input = xt_input_open(f->job, f->file, sizes[i], &error);
        g_autoptr(GError) past_end = NULL;

        assert_ok(input, error);
        assert_int_equal(xt_input_size(input), whole.len);
        assert_range(input, whole, whole.len - 1000, 1000);
        assert_range(input, whole, whole.len - 8, 4);
        assert_range(input, whole, 100000, 99500);
        assert_range(input, whole, 0, 1);
        assert_range(input, whole, 0, whole.len);
        assert_range(input, whole, whole.len, 0);
        assert_null(xt_input_read(input, whole.len - 1, 2, &past_end));
        assert_error(past_end, XT_ERROR_CORRUPT, f->file);
    }
}

static XtOutput *begin(const Fixture *f, XtWriteMode mode, XtView content)
{
    const gsize step = 1000003;
    g_autoptr(GError) error = NULL;
    XtOutput *output = xt_output_new(f->job, f->file, mode, &error);

    assert_ok(output, error);
    for (gsize done = 0; done < content.len; done += step)
        assert_ok(xt_output_write(output, xt_view_slice(content, done, MIN(step, content.len - done)), &error), error);
    return output;
}

static void test_a_large_file_appears_at_once(void **state)
{
    const Fixture *f = *state;
    g_autoptr(GBytes) first = noise(LARGE_BYTES, 1), second = noise((gsize)16 << 20, 2);
    g_autoptr(XtOutput) created = begin(f, XT_WRITE_CREATE, xt_view_of_bytes(first)), replaced = NULL;
    g_autoptr(GError) error = NULL;

    assert_missing(f, f->file);
    assert_ok(xt_output_finish(created, &error), error);
    replaced = begin(f, XT_WRITE_REPLACE, xt_view_of_bytes(second));
    assert_content(f, f->file, xt_view_of_bytes(first));
    assert_ok(xt_output_finish(replaced, &error), error);
    assert_content(f, f->file, xt_view_of_bytes(second));
    assert_names(f, "a/b", NULL, "file ");
}

static void test_an_unfinished_file_leaves_nothing(void **state)
{
    const Fixture *f = *state;
    g_autoptr(GBytes) large = noise(LARGE_BYTES, 1);

    xt_output_free(begin(f, XT_WRITE_CREATE, xt_view_of("small")));
    xt_output_free(begin(f, XT_WRITE_CREATE, xt_view_of_bytes(large)));
    assert_names(f, "a/b", NULL, "");
}

static void test_only_the_first_to_finish_creates(void **state)
{
    const Fixture *f = *state;
    g_autoptr(GBytes) large = noise(LARGE_BYTES, 1);
    XtOutput *slow[] = { begin(f, XT_WRITE_CREATE, xt_view_of("slow")),
                         begin(f, XT_WRITE_CREATE, xt_view_of_bytes(large)) };

    put(f, "a/b/file", "fast");
    for (gsize i = 0; i < G_N_ELEMENTS(slow); i++) {
        g_autoptr(GError) error = NULL;

        assert_false(xt_output_finish(slow[i], &error));
        assert_error(error, XT_ERROR_CONFLICT, f->file);
        xt_output_free(slow[i]);
    }
    assert_content(f, f->file, xt_view_of("fast"));
    assert_names(f, "a/b", NULL, "file ");
}

typedef struct {
    XtJob *job;
    const char *location;
    char content[2];
} Racer;

static gpointer race(gpointer data)
{
    const Racer *racer = data;
    GError *error = NULL;

    return xt_io_write(racer->job, racer->location, xt_view_of(racer->content), XT_WRITE_CREATE, &error) ? NULL : error;
}

static void test_a_race_has_one_winner(void **state)
{
    const Fixture *f = *state;

    for (guint round = 0; round < 10; round++) {
        g_autofree char *location = xt_location_join(f->folder, "%u", round);
        Racer racers[RACERS];
        GThread *threads[RACERS];
        GError *errors[RACERS];
        guint winners = 0;

        for (guint i = 0; i < RACERS; i++) {
            racers[i] = (Racer){ f->job, location, { (char)('a' + i) } };
            threads[i] = g_thread_new("racer", race, &racers[i]);
        }
        for (guint i = 0; i < RACERS; i++)
            errors[i] = g_thread_join(threads[i]);
        for (guint i = 0; i < RACERS; i++) {
            g_autoptr(GError) error = errors[i];

            winners += !error;
            if (error)
                assert_error(error, XT_ERROR_CONFLICT, location);
            else
                assert_content(f, location, xt_view_of(racers[i].content));
        }
        assert_int_equal(winners, 1);
    }
}

static gboolean set_option(const char *argument)
{
    g_auto(GStrv) sides = g_strsplit(argument, "=", 2);
    g_autofree char *option = g_strconcat("storage.", sides[0], NULL);

    return sides[0] && sides[1] && xt_request_set(request, option, sides[1], NULL);
}

#define STORE_TEST(func) cmocka_unit_test_setup_teardown(func, set_up, tear_down)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(test_a_missing_file_is_not_found),
        STORE_TEST(test_a_file_is_written_read_and_deleted),
        STORE_TEST(test_an_empty_file_is_a_file),
        STORE_TEST(test_a_folder_is_more_than_a_prefix),
        STORE_TEST(test_stat_and_listing_agree),
        STORE_TEST(test_listing_is_sorted_from_a_name_on),
        STORE_TEST(test_a_deep_listing_has_all_files_or_the_subfolder),
        STORE_TEST(test_names_stay_as_they_are),
        STORE_TEST(test_a_listing_of_many_pages_is_whole),
        STORE_TEST(test_ranges_with_and_without_a_known_size),
        STORE_TEST(test_a_large_file_appears_at_once),
        STORE_TEST(test_an_unfinished_file_leaves_nothing),
        STORE_TEST(test_only_the_first_to_finish_creates),
        STORE_TEST(test_a_race_has_one_winner),
    };
    g_autoptr(XtTestFolder) local = argc > 1 ? NULL : xt_test_folder_new();
    g_autoptr(XtContext) own_context = context = xt_context_new(2);
    g_autoptr(XtRequest) own_request = request = xt_request_new();

    root = local ? local : argv[1];
    for (int i = 2; i < argc; i++)
        if (!set_option(argv[i]))
            return 2;
    cmocka_set_test_filter(g_getenv("XT_CONFORMANCE_ONLY"));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
