/* Signing, redirects and retries, around single transfers. */
#include "xt-http-private.h"

#include "xt-number.h"
#include "xt-random.h"

#define MAX_REDIRECTS 5
#define FIRST_PAUSE_US (50 * G_TIME_SPAN_MILLISECOND)
#define MAX_PAUSE_US (10 * G_TIME_SPAN_SECOND)
#define MAX_RETRY_AFTER_SECONDS 60
#define CHECK_EVERY_US (50 * G_TIME_SPAN_MILLISECOND)
/* A server that cannot be reached at all is more often misspelt than busy. */
#define MAX_UNSENT_ATTEMPTS 6

static gboolean pause_for(const XtHttpCaller *caller, gint64 micros, GError **error)
{
    const gint64 end = g_get_monotonic_time() + micros;

    for (gint64 left = micros; left > 0; left = end - g_get_monotonic_time()) {
        if (!xt_http_caller_check(caller, error))
            return FALSE;
        g_usleep((gulong)MIN(left, CHECK_EVERY_US));
    }
    return TRUE;
}

gboolean xt_http_back_off(const XtHttpCaller *caller, guint failures, GError **error)
{
    const gint64 most = MIN(FIRST_PAUSE_US << MIN(failures - 1, 16), MAX_PAUSE_US);

    return pause_for(caller, (gint64)((double)most * (1 + xt_random_fraction()) / 2), error);
}

static gint64 retry_after_us(const XtHttpReply *reply)
{
    const char *text = xt_http_reply_header(reply, "retry-after");
    gint64 seconds = 0;

    if (text && !xt_number_parse_between(xt_view_of(text), 0, G_MAXINT64, &seconds))
        seconds = xt_http_parse_date(text) - g_get_real_time() / G_USEC_PER_SEC;
    return CLAMP(seconds, 0, MAX_RETRY_AFTER_SECONDS) * G_USEC_PER_SEC;
}

static gboolean sign(const XtHttpCaller *caller, XtHttpRequest *request, XtHttpReply *reply, GError **error)
{
    const XtHttpService *service = request->service;

    if (service && service->credentials &&
        !(reply->credential = xt_credentials_get(service->credentials, caller, error)))
        return FALSE;
    if (service && service->sign) {
        service->sign(request, reply->credential, service->data);
    } else if (reply->credential && reply->credential->token) {
        g_autofree char *bearer = g_strconcat("Bearer ", reply->credential->token, NULL);

        xt_http_set_header(request, "authorization", bearer);
    }
    return TRUE;
}

static gboolean is_redirect(const XtHttpReply *reply)
{
    return (reply->status == 301 || reply->status == 302 || reply->status == 307 || reply->status == 308) &&
           xt_http_reply_header(reply, "location");
}

/* Points the unsigned @request to where the reply to @sent leads. */
static gboolean redirect(XtHttpRequest *request, XtHttpRequest *sent, const XtHttpReply *reply, GError **error)
{
    g_autofree char *base = g_strconcat(xt_buffer_text(&sent->origin), xt_buffer_text(&sent->path), NULL);
    g_autofree char *url =
        g_uri_resolve_relative(base, xt_http_reply_header(reply, "location"), G_URI_FLAGS_ENCODED, NULL);
    g_auto(XtHttpRequest) old = *request;
    XtHttpRequest place = xt_http_request(request->method, url ? url : "");
    gboolean is_same = xt_view_equal(xt_buffer_view(&place.origin), xt_buffer_view(&sent->origin));

    request->origin = place.origin;
    request->path = place.path;
    request->query = place.query;
    request->headers = place.headers;
    for (guint i = 0; i < old.headers->len; i++) {
        const XtHttpHeader *header = &g_array_index(old.headers, XtHttpHeader, i);

        if (is_same || strcmp(header->name, "range") == 0 || strcmp(header->name, "content-type") == 0)
            xt_http_set_header(request, header->name, header->value);
    }
    if (!is_same) {
        request->service = NULL;
        request->negotiate = FALSE;
    }
    return (url && (g_str_has_prefix(url, "https:") || g_str_has_prefix(base, "http:"))) ||
           xt_fail(error, XT_ERROR_IO, "%s redirects to no URL, or to one without TLS", sent->origin.text);
}

/* Empties @reply for the next one, but keeps the doubt. */
static void reset(XtHttpReply *reply)
{
    const gboolean in_doubt = reply->in_doubt;

    xt_http_reply_clear(reply);
    reply->in_doubt = in_doubt;
}

static void tell_failure(const XtHttpRequest *sent, const XtHttpReply *reply, const XtHttpProgress *progress)
{
    if (sent->service && sent->service->failed)
        sent->service->failed(sent, reply, progress->sent, sent->service->data);
}

static gboolean attempt(XtHttp *http, const XtHttpCaller *caller, const XtHttpRequest *request, XtHttpReply *reply,
                        XtHttpProgress *progress, GError **error)
{
    g_auto(XtHttpRequest) redirected = { 0 };

    for (guint redirects = 0;; redirects++) {
        g_auto(XtHttpRequest) sent = xt_http_request_copy(redirects ? &redirected : request);
        /* Still named in messages after a redirect to where it is not sent. */
        g_autoptr(XtCredential) earlier = redirects ? g_steal_pointer(&reply->credential) : NULL;

        *progress = (XtHttpProgress){ 0 };
        reset(reply);
        if (!sign(caller, &sent, reply, error))
            return FALSE;
        if (!reply->credential)
            reply->credential = g_steal_pointer(&earlier);
        if (!xt_http_transfer(http, caller, &sent, reply, progress, error)) {
            if (progress->transient || (xt_error_is(*error, XT_ERROR_IO) && !strchr(sent.origin.text, '@')))
                g_prefix_error(error, "%s: ", sent.origin.text);
            tell_failure(&sent, reply, progress);
            return FALSE;
        }
        if (!request->follow_redirects || !is_redirect(reply) || redirects == MAX_REDIRECTS) {
            if (!xt_http_succeeded(reply)) {
                xt_http_explain(&sent, reply);
                tell_failure(&sent, reply, progress);
            } else if (redirects == 1) {
                reply->redirected_to = g_strconcat(xt_buffer_text(&redirected.origin), xt_buffer_text(&redirected.path),
                                                   "?", xt_buffer_text(&redirected.query), NULL);
            }
            return TRUE;
        }
        *progress = (XtHttpProgress){ 0 };
        if (redirects == 0)
            redirected = xt_http_request_copy(request);
        if (!redirect(&redirected, &sent, reply, error))
            return FALSE;
    }
}

static XtHttpVerdict judge(const XtHttpRequest *request, XtHttpReply *reply)
{
    const XtHttpService *service = request->service;
    XtHttpVerdict verdict;

    if (xt_http_succeeded(reply))
        return XT_HTTP_FINAL;
    if (service && service->judge && (verdict = service->judge(reply, service->data)) != XT_HTTP_USUAL)
        return verdict;
    if (reply->status == 408 || reply->status == 429)
        return XT_HTTP_AGAIN_LATER;
    if (reply->status == 500 || (reply->status >= 502 && reply->status <= 504)) {
        reply->in_doubt = TRUE;
        return XT_HTTP_AGAIN_LATER;
    }
    return reply->status == 401 ? XT_HTTP_RENEW : XT_HTTP_FINAL;
}

static gboolean give_up(const XtHttpRequest *request, const XtHttpReply *reply, GError *failure, GError **error)
{
    if (request->once && reply->in_doubt)
        failure->code = XT_ERROR_OUTCOME_UNKNOWN;
    g_propagate_error(error, failure);
    return FALSE;
}

gboolean xt_http_send(XtHttp *http, const XtHttpCaller *caller, const XtHttpRequest *request, XtHttpReply *reply,
                      GError **error)
{
    const guint attempts = request->attempts ? request->attempts : xt_http_attempts(http);
    guint failures = 0, unsent = 0, corrections = 0;
    gboolean renewed = FALSE;

    xt_http_reply_clear(reply);
    for (;;) {
        GError *failure = NULL;
        XtHttpProgress progress;
        gboolean answered = attempt(http, caller, request, reply, &progress, &failure);
        XtHttpVerdict verdict = answered             ? judge(request, reply)
                                : progress.transient ? XT_HTTP_AGAIN_LATER
                                                     : XT_HTTP_FINAL;

        reply->in_doubt |= !answered && progress.sent;
        unsent = progress.sent ? 0 : unsent + 1;
        if (request->once && reply->in_doubt)
            verdict = XT_HTTP_FINAL;
        if (verdict == XT_HTTP_RENEW && !renewed && reply->credential) {
            xt_credentials_reject(request->service->credentials, reply->credential);
            renewed = TRUE;
            continue;
        }
        if (verdict == XT_HTTP_AGAIN_NOW && ++corrections <= MAX_REDIRECTS)
            continue;
        if (verdict != XT_HTTP_AGAIN_LATER || ++failures >= attempts || unsent >= MAX_UNSENT_ATTEMPTS)
            return answered || give_up(request, reply, failure, error);
        g_clear_error(&failure);
        if (!pause_for(caller, retry_after_us(reply), error) || !xt_http_back_off(caller, failures, error))
            return FALSE;
    }
}

char *xt_http_fetch(XtHttp *http, const XtHttpCaller *caller, const XtHttpRequest *request, GError **error)
{
    g_auto(XtHttpReply) reply = { 0 };

    if (!xt_http_send(http, caller, request, &reply, error))
        return NULL;
    if (xt_http_succeeded(&reply))
        return xt_buffer_steal_text(&reply.body);
    xt_fail(error, XT_ERROR_IO, "%.*s answered %s", XT_VIEW_ARGS(xt_buffer_view(&request->origin)), reply.reason);
    return NULL;
}
