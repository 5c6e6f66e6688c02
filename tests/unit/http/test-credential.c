#include "xt-credential.h"
#include "xt-test.h"

typedef struct {
    gint fetches; /* atomic */
    gint64 life_us;
    gboolean fails;
} Issuer;

static XtCredential *issue(gpointer data, const XtHttpCaller *caller, GError **error)
{
    Issuer *issuer = data;
    g_autofree char *token = g_strdup_printf("%d", g_atomic_int_add(&issuer->fetches, 1));
    XtCredential *credential;

    g_usleep(20000);
    if (issuer->fails) {
        xt_fail(error, XT_ERROR_NOT_FOUND, "the issuer is away");
        return NULL;
    }
    credential = xt_credential_new("a test", NULL, NULL, token);
    credential->expires_us = issuer->life_us ? g_get_real_time() + issuer->life_us : 0;
    return credential;
}

static gpointer get(gpointer credentials)
{
    return xt_credentials_get(credentials, NULL, NULL);
}

static void assert_token(gpointer taken, const char *want)
{
    g_autoptr(XtCredential) credential = taken;

    assert_non_null(credential);
    assert_string_equal(credential->token, want);
}

static void test_many_threads_share_one_fetch(void **state)
{
    Issuer issuer = { 0 };
    g_autoptr(XtCredentials) credentials = xt_credentials_new(issue, &issuer);
    GThread *threads[16];

    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("caller", get, credentials);
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        assert_token(g_thread_join(threads[i]), "0");
}

static void test_a_rejection_counts_once(void **state)
{
    Issuer issuer = { .life_us = G_TIME_SPAN_HOUR };
    g_autoptr(XtCredentials) credentials = xt_credentials_new(issue, &issuer);
    g_autoptr(XtCredential) first = get(credentials);

    assert_token(get(credentials), "0");
    for (guint i = 0; i < 2; i++) {
        xt_credentials_reject(credentials, first);
        assert_token(get(credentials), "1");
    }
}

static void test_a_failed_renewal_matters_only_at_the_end(void **state)
{
    Issuer issuer = { .life_us = 1000 };
    g_autoptr(XtCredentials) credentials = xt_credentials_new(issue, &issuer);
    g_autoptr(XtCredential) first = get(credentials);
    g_autoptr(GError) error = NULL;

    /* Its renewal is due, and yet it is valid. */
    g_usleep(2000);
    first->expires_us += G_TIME_SPAN_HOUR;
    issuer.fails = TRUE;
    assert_token(get(credentials), "0");
    assert_int_equal(issuer.fetches, 2);

    first->expires_us = 1;
    assert_null(xt_credentials_get(credentials, NULL, &error));
    assert_error(error, XT_ERROR_IO, "the issuer is away");
    issuer.fails = FALSE;
    assert_token(get(credentials), "3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_many_threads_share_one_fetch),
        cmocka_unit_test(test_a_rejection_counts_once),
        cmocka_unit_test(test_a_failed_renewal_matters_only_at_the_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
