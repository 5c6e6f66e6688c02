/* The core's cache needs some store's plugin to open. Opening sends nothing. */
#include "xt-properties.h"
#include "xt-store-cache.h"
#include "xt-test.h"

static const XtStore *lend(XtStoreCache *cache, const char *origin, const char *region, GError **error)
{
    g_autoptr(GHashTable) properties = xt_properties_new();

    xt_properties_set(properties, "endpoint_url", "http://127.0.0.1:1");
    xt_properties_set(properties, "region", region);
    return xt_store_cache_lend(cache, origin, properties, error);
}

static void test_equal_settings_share_a_store(void **state)
{
    XtStoreCache *cache = xt_store_cache_new();
    const XtStore *stores[] = { lend(cache, "s3://a", "r", NULL), lend(cache, "s3://a", "r", NULL),
                                lend(cache, "s3://a", "other", NULL), lend(cache, "s3n://b", "r", NULL) };

    for (gsize i = 0; i < G_N_ELEMENTS(stores); i++) {
        assert_non_null(stores[i]);
        assert_int_equal(stores[i] == stores[0], i < 2);
        xt_store_cache_return(cache, stores[i]);
    }
    xt_store_cache_free(cache);
}

static void test_only_idle_stores_are_closed(void **state)
{
    XtStoreCache *cache = xt_store_cache_new();
    const XtStore *held = lend(cache, "s3://a", "held", NULL), *again;
    g_autoptr(GError) error = NULL;

    xt_store_cache_return(cache, lend(cache, "s3://a", "idle", NULL));
    for (guint i = 0; i < 40; i++) {
        g_autofree char *region = g_strdup_printf("r%u", i);

        xt_store_cache_return(cache, lend(cache, "s3://a", region, NULL));
    }
    /* From now on opening fails, which shows what is still open. */
    g_setenv("AWS_CONFIG_FILE", "/", TRUE);
    assert_null(lend(cache, "s3://a", "idle", &error));
    assert_error(error, XT_ERROR_IO, "cannot read it");
    assert_non_null(again = lend(cache, "s3://a", "r39", NULL));
    xt_store_cache_return(cache, again);
    assert_ptr_equal(again = lend(cache, "s3://a", "held", NULL), held);
    g_unsetenv("AWS_CONFIG_FILE");
    xt_store_cache_return(cache, again);
    xt_store_cache_return(cache, held);
    xt_store_cache_free(cache);
}

static void test_an_unknown_scheme(void **state)
{
    XtStoreCache *cache = xt_store_cache_new();
    g_autoptr(GError) error = NULL;

    assert_null(lend(cache, "ftp://a", "r", &error));
    assert_error(error, XT_ERROR_NO_PLUGIN, "\"ftp\"");
    xt_store_cache_free(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_equal_settings_share_a_store),
        cmocka_unit_test(test_only_idle_stores_are_closed),
        cmocka_unit_test(test_an_unknown_scheme),
    };

    g_setenv("AWS_SHARED_CREDENTIALS_FILE", "/nonexistent", TRUE);
    g_setenv("HOME", "/nonexistent", TRUE);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
