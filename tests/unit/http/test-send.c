/* Against servers on loopback that follow a script. */
#include <netinet/in.h>
#include <unistd.h>

#include "xt-http.h"
#include "xt-test.h"

#define REPLY(status) "HTTP/1.1 " status "\r\nContent-Length: 0\r\n\r\n"
#define OK REPLY("200 -")
#define HANG_UP ""

typedef struct {
    const char *const *script; /* a reply for each request */
    int listener;
    char *url;
    GThread *thread;
    GPtrArray *requests;
} Server;

static char *read_request(int connection)
{
    GString *text = g_string_new(NULL);
    char byte;

    while (!g_str_has_suffix(text->str, "\r\n\r\n") && read(connection, &byte, 1) == 1)
        g_string_append_c(text, byte);
    return g_string_free(text, text->len == 0);
}

static gpointer serve(gpointer data)
{
    Server *server = data;

    for (int connection; (connection = accept(server->listener, NULL, NULL)) >= 0; close(connection)) {
        for (char *request; (request = read_request(connection));) {
            const char *reply = *server->script ? *server->script++ : HANG_UP;

            g_ptr_array_add(server->requests, request);
            if (send(connection, reply, strlen(reply), MSG_NOSIGNAL) <= 0)
                break;
        }
    }
    return NULL;
}

/* Without a script, it has a port but does not listen. */
static void start(Server *server, const char *const *script)
{
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    socklen_t len = sizeof address;

    *server = (Server){ script, socket(AF_INET, SOCK_STREAM, 0), .requests = g_ptr_array_new_with_free_func(g_free) };
    assert_int_equal(bind(server->listener, (struct sockaddr *)&address, len), 0);
    assert_int_equal(getsockname(server->listener, (struct sockaddr *)&address, &len), 0);
    assert_true(!script || listen(server->listener, 8) == 0);
    server->url = g_strdup_printf("http://127.0.0.1:%u", ntohs(address.sin_port));
    server->thread = g_thread_new("server", serve, server);
}

static void stop(Server *server)
{
    shutdown(server->listener, SHUT_RDWR);
    if (server->thread)
        g_thread_join(g_steal_pointer(&server->thread));
}

static void server_clear(Server *server)
{
    stop(server);
    close(server->listener);
    g_ptr_array_unref(server->requests);
    g_free(server->url);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Server, server_clear)

typedef struct {
    const char *name;
    const char *script[5];
    gboolean once;
    guint requests, status; /* 0: it fails */
    gboolean in_doubt;
    XtError code;
    gboolean reuses; /* the first of the requests only opens the connection */
} Case;

static Case cases[] = {
    { "a server's error is retried", { REPLY("500 -"), HANG_UP, OK }, FALSE, 3, 200, TRUE },
    { "the last reply is given", { REPLY("429 -"), REPLY("429 -"), REPLY("429 -") }, FALSE, 3, 429 },
    { "a refusal is final", { REPLY("403 -"), OK }, FALSE, 1, 403 },
    { "no reply at all", { HANG_UP }, FALSE, 3, 0, TRUE, XT_ERROR_IO },
    { "once: throttled", { REPLY("429 -"), OK }, TRUE, 2, 200 },
    { "once: a server's error", { REPLY("502 -"), OK }, TRUE, 1, 502, TRUE },
    { "once: no reply", { HANG_UP, OK }, TRUE, 1, 0, TRUE, XT_ERROR_OUTCOME_UNKNOWN },
    { "once: none on a reused connection", { OK, HANG_UP, OK }, TRUE, 2, 0, TRUE, XT_ERROR_OUTCOME_UNKNOWN, TRUE },
    { "once: never sent", { NULL }, TRUE, 0, 0, FALSE, XT_ERROR_IO },
    { "too long", { "HTTP/1.1 200 -\r\nContent-Length: 5\r\n\r\n12345" }, FALSE, 1, 0, TRUE, XT_ERROR_CORRUPT },
};

static void test_retries(void **state)
{
    const Case *c = *state;
    g_auto(Server) server = { 0 };
    g_autoptr(XtHttp) http = xt_http_new(&(XtHttpSettings){ .attempts = 3 });
    g_auto(XtHttpRequest) request = { 0 };
    g_auto(XtHttpReply) reply = { 0 };
    g_autoptr(GError) error = NULL;

    start(&server, c->script[0] ? c->script : NULL);
    request = xt_http_request("PUT", server.url);
    request.direct = TRUE;
    request.once = c->once;
    request.max_reply = 4;
    xt_http_add_query(&request, "sig", "hidden");
    if (c->reuses)
        assert_ok(xt_http_send(http, NULL, &request, &reply, &error), error);
    if (!xt_http_send(http, NULL, &request, &reply, &error)) {
        assert_error(error, c->code, "");
        assert_null(strstr(error->message, "hidden"));
    }
    g_clear_pointer(&http, xt_http_free);
    stop(&server);
    assert_int_equal(reply.status, c->status);
    assert_int_equal(reply.in_doubt, c->in_doubt);
    assert_int_equal(server.requests->len, c->requests);
}

static XtCredential *issue(gpointer data, const XtHttpCaller *caller, GError **error)
{
    return xt_credential_new("a test", NULL, NULL, "hidden-token");
}

static void test_a_redirect_keeps_secrets_on_their_host(void **state)
{
    g_auto(Server) home = { 0 }, other = { 0 };
    g_autoptr(XtHttp) http = xt_http_new(&(XtHttpSettings){ 0 });
    g_autoptr(XtCredentials) credentials = xt_credentials_new(issue, NULL);
    const XtHttpService service = { credentials };
    const char *at_other[] = { OK, NULL }, *at_home[] = { REPLY("307 -\r\nLocation: /second"), NULL, NULL };
    g_auto(XtHttpRequest) request = { 0 };
    g_autoptr(GError) error = NULL;
    g_autofree char *away = NULL, *body = NULL;

    start(&other, at_other);
    away = g_strdup_printf(REPLY("302 -\r\nLocation: %s/third?a=%%2B"), other.url);
    at_home[1] = away;
    start(&home, at_home);
    request = xt_http_request("GET", home.url);
    request.direct = request.follow_redirects = TRUE;
    request.service = &service;
    xt_http_add_query(&request, "sig", "hidden");
    xt_http_set_header(&request, "X-Key", "hidden-key");
    xt_http_set_header(&request, "Range", "bytes=0-1");
    assert_ok(body = xt_http_fetch(http, NULL, &request, &error), error);
    g_clear_pointer(&http, xt_http_free);
    stop(&home);
    stop(&other);
    assert_true(g_pattern_match_simple("GET /second *Bearer hidden-token*hidden-key*", home.requests->pdata[1]));
    assert_true(g_pattern_match_simple("GET /third?a=%2B *bytes=0-1*", other.requests->pdata[0]));
    assert_null(strstr(other.requests->pdata[0], "hidden"));
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_a_redirect_keeps_secrets_on_their_host) };

    return xt_test_run_cases(cases, test_retries) + cmocka_run_group_tests(tests, NULL, NULL);
}
