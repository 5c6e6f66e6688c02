#include "xt-fence.h"
#include "xt-test.h"

typedef struct {
    const char *name, *location;
    gboolean allowed;
} FenceCase;

static FenceCase cases[] = {
    { "in a folder", "s3://b/t/_log/1.json", TRUE },
    { "deep in it, by another scheme", "s3a://b/t/_log/a/b", TRUE },
    { "the folder itself", "s3://b/t/_log", FALSE },
    { "a folder whose name starts alike", "s3://b/t/_logs/1.json", FALSE },
    { "the root", "s3://b/t/1.parquet", FALSE },
    { "another bucket", "s3://c/t/_log/1.json", FALSE },
    { "the local disk", "/t/_log/1.json", FALSE },
    { "up and out", "s3://b/t/_log/../1.parquet", FALSE },
    { "up at the end", "s3://b/t/_log/..", FALSE },
    { "up by backslashes", "s3://b/t/_log/..\\1.parquet", FALSE },
    { "an empty segment", "s3://b/t/_log//1.json", FALSE },
    { "dots in a name", "s3://b/t/_log/..a.crc", TRUE },
    { "ours in a shared folder", "s3://b/t/shared/1.json", TRUE },
    { "someone else's there", "s3://b/t/shared/1.parquet", FALSE },
};

static gboolean is_json(const char *name)
{
    return g_str_has_suffix(name, ".json");
}

static void test_check(void **state)
{
    const FenceCase *c = *state;
    XtFence *fence = xt_fence_new();
    g_autoptr(GError) error = NULL;

    assert_false(xt_fence_check(fence, c->location, NULL));
    xt_fence_add(fence, "s3://b/t", "_log", NULL);
    xt_fence_add(fence, "s3://b/t", "shared", is_json);
    assert_int_equal(xt_fence_check(fence, c->location, &error), c->allowed);
    assert_true(c->allowed || xt_error_is(error, XT_ERROR_REFUSED));
    xt_fence_free(fence);
}

int main(void)
{
    return xt_test_run_cases(cases, test_check);
}
