#include "xt-location.h"
#include "xt-test.h"

typedef struct {
    const char *name, *base, *text, *want; /* NULL: an error, or not below */
} Case;

static const Case resolve_cases[] = {
    { "plain", NULL, "/a/b", "/a/b" },
    { "one slash", NULL, "file:/a", "/a" },
    { "three slashes", NULL, "FILE:///a", "/a" },
    { "localhost", NULL, "file://localhost/a", "/a" },
    { "dots and slashes", NULL, "/a//./b/../c/", "/a/c" },
    { "never above the root", NULL, "/a/../../b", "/b" },
    { "the root", NULL, "file:///", "/" },
    { "escapes stay", NULL, "/a%20b/c d", "/a%20b/c d" },
    { "bucket", NULL, "S3A://Bucket/k/", "s3a://Bucket/k" },
    { "never above the bucket", "s3://b/k", "../../x", "s3://b/x" },
    { "relative", "/t", "p=1/f", "/t/p=1/f" },
    { "relative to the root", "/", "f", "/f" },
    { "a colon is no scheme", "/t", "ts=10:00/f", "/t/ts=10:00/f" },
    { "absolute stays in its store", "s3://b/t", "/u/f", "s3://b/u/f" },
    { "a scheme leaves the store", "s3://b/t", "file:/u", "/u" },
    { "relative without a base", NULL, "a/b", NULL },
    { "empty", "/t", "", NULL },
};

static void test_resolve(void **state)
{
    const Case *c = *state;
    g_autoptr(GError) error = NULL;
    g_autofree char *got = xt_location_new(c->base, c->text, &error);

    if (c->want)
        assert_string_equal(got, c->want);
    else
        assert_error(error, XT_ERROR_CORRUPT, "the path");
}

static const Case below_cases[] = {
    { "child", "/t", "/t/a/f", "a/f" },
    { "itself", "/t", "/t", NULL },
    { "a longer name", "/t", "/t2/f", NULL },
    { "below the root", "/", "/f", "f" },
    { "another scheme of one store", "s3a://b/t", "s3://b/t/f", "f" },
    { "another store", "gs://b/t", "s3://b/t/f", NULL },
    { "another bucket", "s3://b", "s3://bb/f", NULL },
};

static void test_below(void **state)
{
    const Case *c = *state;
    XtView rest = { 0 };

    assert_int_equal(xt_location_below(xt_view_of(c->text), xt_view_of(c->base), &rest), c->want != NULL);
    if (c->want)
        assert_view(rest, c->want);
}

static void test_parts(void **state)
{
    assert_view(xt_location_origin(xt_view_of("s3://b/k")), "s3://b");
    assert_view(xt_location_origin(xt_view_of("/k")), "");
    assert_view(xt_location_name(xt_view_of("/a/f")), "f");
    assert_view(xt_location_folder(xt_view_of("/a/f")), "/a");
    assert_view(xt_location_folder(xt_view_of("/f")), "/");
    assert_view(xt_location_folder(xt_view_of("f")), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_parts) };

    return xt_test_run_cases(resolve_cases, test_resolve) + xt_test_run_cases(below_cases, test_below) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
