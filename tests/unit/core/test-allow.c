#include <unistd.h>

#include "xt-job-private.h"
#include "xt-test.h"

typedef struct {
    const char *name, *path;
    const char *real; /* NULL: forbidden */
} Case;

/* Paths that are not URLs start at the test's folder, of which "in" is allowed. */
static const Case cases[] = {
    { "the prefix itself", "in", "in" },
    { "a file", "in/file", "in/file" },
    { "a missing file", "in/a/b/c", "in/a/b/c" },
    { "a detour", "out/../in/file", "in/file" },
    { "a link within", "in/self/self/new", "in/new" },
    { "a link to the prefix", "out/door", "in" },
    { "through that link", "out/door/file", "in/file" },
    { "another scheme of the store", "s3a://bucket/lake/t", "s3://bucket/lake/t" },
    { "the parent", "." },
    { "a longer name", "inner" },
    { "dots", "in/../out/file" },
    { "a link out", "in/exit/file" },
    { "a missing file behind it", "in/exit/a/b" },
    { "a dangling link", "in/dangling" },
    { "below a dangling link", "in/dangling/a" },
    { "a loop", "in/loop/a" },
    { "a link to a file, from outside", "out/handle" },
    { "a longer key", "s3://bucket/lakes" },
    { "a longer bucket", "s3://bucket2/lake/t" },
    { "dots in a key", "s3://bucket/lake/../t" },
    { "another store", "gs://bucket/lake/t" },
};

static char *place(const char *folder, const char *path)
{
    return strstr(path, "://") ? g_strdup(path) : g_build_filename(folder, path, NULL);
}

static XtContext *confined_context(const char *folder)
{
    static const char *const links[][2] = {
        { "in/self", "." },    { "in/exit", "../out" }, { "in/dangling", "../out/new" },
        { "in/loop", "loop" }, { "out/door", "../in" }, { "out/handle", "../in/file" },
    };
    g_autofree char *door = place(folder, "out/door/");
    g_autoptr(GError) error = NULL;
    XtContext *context = xt_context_new(1);

    xt_test_write(folder, "in/file", xt_view_of("inside"));
    xt_test_write(folder, "out/file", xt_view_of("outside"));
    for (gsize i = 0; i < G_N_ELEMENTS(links); i++) {
        g_autofree char *link = place(folder, links[i][0]);

        assert_int_equal(symlink(links[i][1], link), 0);
    }
    assert_ok(xt_context_allow(context, door, &error) && xt_context_allow(context, "s3://bucket/lake/", &error), error);
    return context;
}

static void test_resolving(void **state)
{
    const Case *c = *state;
    g_autoptr(XtTestFolder) folder = xt_test_folder_new();
    g_autoptr(XtContext) context = confined_context(folder);
    g_autoptr(GError) error = NULL;
    g_autofree char *path = place(folder, c->path), *real = xt_context_resolve(context, path, &error);

    if (c->real) {
        g_autofree char *real_folder = realpath(folder, NULL), *want = place(real_folder, c->real);

        assert_ok(real, error);
        assert_string_equal(real, want);
    } else {
        assert_null(real);
        assert_error(error, XT_ERROR_FORBIDDEN, "outside");
    }
}

/* A caller that overlooks the failure, as for an optional file, must not go on to commit. */
static void test_one_step_outside_ends_the_job(void **state)
{
    g_autoptr(XtTestFolder) folder = xt_test_folder_new();
    g_autoptr(XtContext) context = confined_context(folder);
    g_autoptr(XtJob) job = xt_job_new(context, NULL, NULL, NULL);
    g_autofree char *inside = place(folder, "in/new"), *outside = place(folder, "in/exit/../out/file");
    g_autoptr(GError) error = NULL;

    assert_ok(xt_io_write(job, inside, xt_view_of("a"), XT_WRITE_CREATE, &error), error);
    assert_false(xt_io_delete(job, outside, NULL));
    assert_int_equal(access(outside, F_OK), 0);
    assert_false(xt_io_write(job, inside, xt_view_of("b"), XT_WRITE_REPLACE, &error));
    assert_error(error, XT_ERROR_FORBIDDEN, outside);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_one_step_outside_ends_the_job) };

    return xt_test_run_cases(cases, test_resolving) + cmocka_run_group_tests(tests, NULL, NULL);
}
