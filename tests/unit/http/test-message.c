#include "xt-http-private.h"
#include "xt-properties.h"
#include "xt-test.h"

typedef struct {
    const char *name, *input, *want;
} Case;

static Case reasons[] = {
    { "S3", "<Error><Code>NoSuchKey</Code><Message>Gone.</Message></Error>", "403 NoSuchKey: Gone" },
    { "STS", "<ErrorResponse><Error><Code>C</Code><Message>m</Message></Error></ErrorResponse>", "403 C: m" },
    { "Azure's second line", "<Error><Code>C</Code><Message>m\nRequestId:1</Message></Error>", "403 C: m" },
    { "Glue", "{\"__type\":\"com.amazon#C\",\"Message\":\"m\"}", "403 C: m" },
    { "Google", "{\"error\":{\"code\":403,\"message\":\"m\",\"errors\":[{\"reason\":\"C\"}]}}", "403 C: m" },
    { "Iceberg", "{\"error\":{\"message\":\"m\",\"type\":\"C\",\"code\":403}}", "403 C: m" },
    { "Hadoop", "{\"RemoteException\":{\"exception\":\"C\",\"message\":\"m\"}}", "403 C: m" },
    { "OAuth", "{\"error\":\"C\",\"error_description\":\"m\"}", "403 C: m" },
    { "a page", "<html><body>hidden/1</body></html>", "403" },
    { "secrets", "{\"message\":\"hidden/1 hidden%2F1 bearer-1\"}", "403: *** *** ***" },
};

static void test_reason(void **state)
{
    const Case *c = *state;
    g_auto(XtHttpRequest) request = xt_http_request("GET", "https://host.test");
    g_auto(XtHttpReply) reply = { 403 };

    request.secret = "hidden/1";
    xt_http_set_header(&request, "Authorization", "Bearer bearer-1");
    xt_buffer_put_text(&reply.body, c->input);
    xt_http_explain(&request, &reply);
    assert_string_equal(reply.reason, c->want);
}

static Case endpoints[] = {
    { "a host", "host.test:9000", "https://host.test:9000" },
    { "a final slash", "http://host.test/base/", "http://host.test/base" },
    { "a password", "https://me:hidden@host.test" },
    { "another scheme", "file:///etc" },
    { "no host", "https://" },
    { "a line break", "host.test/\r\nx" },
};

static void test_endpoint(void **state)
{
    const Case *c = *state;
    g_autoptr(GError) error = NULL;
    g_autofree char *url = xt_http_endpoint(c->input, "https", "the endpoint", &error);

    assert_true(g_strcmp0(url, c->want) == 0);
    if (!c->want)
        assert_error(error, XT_ERROR_USAGE, "the endpoint must be");
}

typedef struct {
    const char *name, *key, *value;
    guint timeout_ms, attempts; /* both 0: refused */
} Setting;

static Setting settings[] = {
    { "seconds", "timeout", "30s", 30000 },      { "a bare number", "TIMEOUT", "1.5", 1500 },
    { "milliseconds", "timeout", "20 ms", 20 },  { "an unknown unit", "timeout", "3 weeks" },
    { "no number", "timeout", "nan" },           { "no retries", "max_retries", "0", 0, 1 },
    { "no requests", "parallel_requests", "0" }, { "below zero", "max_retries", "-1" },
};

static void test_setting(void **state)
{
    const Setting *c = *state;
    g_autoptr(GHashTable) properties = xt_properties_new();
    g_autoptr(GError) error = NULL;
    XtHttpSettings read = { 0 };

    xt_properties_set(properties, c->key, c->value);
    if (!xt_http_settings_read(&read, properties, &error))
        assert_error(error, XT_ERROR_USAGE, c->key);
    assert_int_equal(!error, c->timeout_ms || c->attempts);
    assert_int_equal(read.stall_timeout_ms, c->timeout_ms);
    assert_int_equal(read.attempts, c->attempts);
}

static void test_text_stays_text_in_a_url(void **state)
{
    g_auto(XtHttpRequest) request = xt_http_request("GET", "https://host.test:443/base?k=v");

    xt_http_add_path(&request, "a b/c+d?%", "/");
    xt_http_add_path(&request, "e/f", "");
    xt_http_add_query(&request, "p", "a&b=é");
    xt_http_add_query(&request, "absent", NULL);
    assert_view(xt_http_host(&request), "host.test");
    assert_view(xt_buffer_view(&request.path), "/base/a%20b/c%2Bd%3F%25/e%2Ff");
    assert_view(xt_buffer_view(&request.query), "k=v&p=a%26b%3D%C3%A9");
}

static void test_dates(void **state)
{
    g_auto(XtBuffer) text = { 0 };

    xt_http_put_date(&text, 1700000000);
    assert_string_equal(xt_buffer_text(&text), "Tue, 14 Nov 2023 22:13:20 GMT");
    assert_int_equal(xt_http_parse_date(text.text), 1700000000);
    assert_int_equal(xt_http_parse_date("soon"), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_text_stays_text_in_a_url), cmocka_unit_test(test_dates) };

    return xt_test_run_cases(reasons, test_reason) + xt_test_run_cases(endpoints, test_endpoint) +
           xt_test_run_cases(settings, test_setting) + cmocka_run_group_tests(tests, NULL, NULL);
}
