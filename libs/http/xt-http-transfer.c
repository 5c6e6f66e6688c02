/* All that knows libcurl's handles. Each holds its own connections, and serves one thread at a time. */
#include <curl/curl.h>

#include "xt-http-private.h"
#include "xt-limits.h"
#include "xt-properties.h"

#define DEFAULT_MAX_REPLY ((gsize)64 << 20)
#define MAX_ERROR_BODY ((gsize)64 << 10)
#define MAX_HEADER_BYTES ((gsize)256 << 10)
#define CHECK_EVERY_US (100 * G_TIME_SPAN_MILLISECOND)
/* Servers close idle connections, S3 after 20 s. A request that meets that moment is in doubt. */
#define MAX_IDLE_SECONDS 15L
#define MAX_IDLE_SECONDS_ONCE 2L

struct XtHttp {
    XtHttpSettings settings;
    GStringChunk *texts;
    CURLSH *shared; /* addresses and TLS sessions */
    GMutex shared_locks[CURL_LOCK_DATA_LAST];
    gint needs_bundle; /* atomic: see perform() */

    GMutex lock; /* of the rest */
    GCond returned;
    GQueue idle; /* the last used first */
    guint busy;
};

static void lock_shared(CURL *curl, curl_lock_data part, curl_lock_access access, void *http)
{
    g_mutex_lock(&((XtHttp *)http)->shared_locks[part]);
}

static void unlock_shared(CURL *curl, curl_lock_data part, void *http)
{
    g_mutex_unlock(&((XtHttp *)http)->shared_locks[part]);
}

static gpointer start_curl(gpointer unused)
{
    return GINT_TO_POINTER(curl_global_init(CURL_GLOBAL_DEFAULT));
}

static const char *keep(XtHttp *http, const char *text)
{
    return text && *text ? g_string_chunk_insert(http->texts, text) : NULL;
}

/* A libcurl that came in a wheel knows only the bundle of authorities of the system that it was built on.
 * Returns: this system's, if that one is not here. */
static const char *find_other_bundle(void)
{
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt", /* Debian, Ubuntu, Arch */
        "/etc/pki/tls/certs/ca-bundle.crt",   /* RHEL, Amazon Linux */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/ssl/ca-bundle.pem", /* SUSE */
        "/etc/ssl/cert.pem",
    };
    const char *own = curl_version_info(CURLVERSION_NOW)->cainfo;

    if (!own || g_file_test(own, G_FILE_TEST_EXISTS))
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(bundles); i++)
        if (g_file_test(bundles[i], G_FILE_TEST_EXISTS))
            return bundles[i];
    return NULL;
}

XtHttp *xt_http_new(const XtHttpSettings *settings)
{
    static GOnce started = G_ONCE_INIT;
    XtHttp *http = g_new0(XtHttp, 1);
    const char *const ca_files[] = { settings->ca_file, g_getenv("SSL_CERT_FILE"), g_getenv("CURL_CA_BUNDLE") };

    g_once(&started, start_curl, NULL);
    http->texts = g_string_chunk_new(256);
    http->settings = (XtHttpSettings){
        .proxy = keep(http, settings->proxy),
        .proxy_user = keep(http, settings->proxy_user),
        .proxy_password = keep(http, settings->proxy_password),
        .connect_timeout_ms = settings->connect_timeout_ms ? settings->connect_timeout_ms : 10000,
        .stall_timeout_ms = settings->stall_timeout_ms ? settings->stall_timeout_ms : 60000,
        .attempts = settings->attempts ? settings->attempts : 10,
        .parallel_requests = settings->parallel_requests ? settings->parallel_requests : 64,
    };
    for (gsize i = 0; i < G_N_ELEMENTS(ca_files) && !http->settings.ca_file; i++)
        http->settings.ca_file = keep(http, ca_files[i]);
    if (!http->settings.ca_file)
        http->settings.ca_file = find_other_bundle();
    for (gsize i = 0; i < G_N_ELEMENTS(http->shared_locks); i++)
        g_mutex_init(&http->shared_locks[i]);
    g_mutex_init(&http->lock);
    g_cond_init(&http->returned);
    http->shared = curl_share_init();
    curl_share_setopt(http->shared, CURLSHOPT_LOCKFUNC, lock_shared);
    curl_share_setopt(http->shared, CURLSHOPT_UNLOCKFUNC, unlock_shared);
    curl_share_setopt(http->shared, CURLSHOPT_USERDATA, http);
    curl_share_setopt(http->shared, CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);
    curl_share_setopt(http->shared, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    return http;
}

guint xt_http_attempts(const XtHttp *http)
{
    return http->settings.attempts;
}

void xt_http_free(XtHttp *http)
{
    if (!http)
        return;
    while (http->idle.head)
        curl_easy_cleanup(g_queue_pop_head(&http->idle));
    curl_share_cleanup(http->shared);
    for (gsize i = 0; i < G_N_ELEMENTS(http->shared_locks); i++)
        g_mutex_clear(&http->shared_locks[i]);
    g_cond_clear(&http->returned);
    g_mutex_clear(&http->lock);
    g_string_chunk_free(http->texts);
    g_free(http);
}

static CURL *borrow_handle(XtHttp *http, const XtHttpCaller *caller, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&http->lock);
    CURL *curl;

    while (xt_http_caller_check(caller, error)) {
        if (http->busy >= http->settings.parallel_requests) {
            g_cond_wait_until(&http->returned, &http->lock, g_get_monotonic_time() + CHECK_EVERY_US);
        } else if ((curl = http->idle.head ? g_queue_pop_head(&http->idle) : curl_easy_init())) {
            http->busy++;
            return curl;
        } else {
            xt_fail(error, XT_ERROR_IO, "libcurl does not start");
            break;
        }
    }
    return NULL;
}

static void return_handle(XtHttp *http, CURL *curl)
{
    curl_easy_reset(curl);
    g_mutex_lock(&http->lock);
    g_queue_push_head(&http->idle, curl);
    http->busy--;
    g_cond_signal(&http->returned);
    g_mutex_unlock(&http->lock);
}

typedef struct {
    CURL *curl;
    const XtHttpCaller *caller;
    const XtHttpRequest *request;
    XtHttpReply *reply;
    guint sendings;
    gsize header_bytes;
    curl_off_t moved;
    gint64 moved_us, stall_us;
    GError *failure; /* why a callback stopped the transfer */
    gboolean stalled;
    char detail[CURL_ERROR_SIZE];
} Transfer;

/* When a reused connection dies before it answers, libcurl sends the request again by itself. */
static int before_sending(void *data, char *address, char *own_address, int port, int own_port)
{
    Transfer *transfer = data;

    if (transfer->sendings > 0 && !transfer->request->negotiate) {
        transfer->reply->in_doubt = TRUE;
        if (transfer->request->once)
            return CURL_PREREQFUNC_ABORT;
    }
    transfer->sendings++;
    transfer->moved_us = g_get_monotonic_time();
    return CURL_PREREQFUNC_OK;
}

static size_t take_header(char *line, size_t one, size_t len, void *data)
{
    Transfer *transfer = data;
    const char *colon = memchr(line, ':', len);

    if ((transfer->header_bytes += len) > MAX_HEADER_BYTES)
        return xt_fail(&transfer->failure, XT_ERROR_IO, "the reply has too many headers");
    if (xt_view_has_prefix(xt_view(line, len), "HTTP/")) {
        g_hash_table_remove_all(transfer->reply->headers);
        transfer->reply->body.len = 0;
    } else if (colon) {
        g_hash_table_insert(transfer->reply->headers, g_strndup(line, (gsize)(colon - line)),
                            g_strstrip(g_strndup(colon + 1, len - (gsize)(colon + 1 - line))));
    }
    return len;
}

static size_t take_body(char *bytes, size_t one, size_t len, void *data)
{
    Transfer *transfer = data;
    XtBuffer *body = &transfer->reply->body;
    gsize limit = transfer->request->max_reply ? transfer->request->max_reply : DEFAULT_MAX_REPLY;
    curl_off_t announced = 0;
    long status = 0;

    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transfer->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    if (status / 100 != 2)
        limit = MAX_ERROR_BODY;
    if (len > limit - body->len || announced > (curl_off_t)limit)
        return status / 100 == 2 && (limit == XT_MAX_DOCUMENT_BYTES
                                         ? xt_fail(&transfer->failure, XT_ERROR_CORRUPT, "the reply " XT_PAST_DOCUMENT)
                                         : xt_fail(&transfer->failure, XT_ERROR_CORRUPT,
                                                   "the reply is larger than the limit of %zu bytes", limit));
    if (body->len == 0 && announced > 0)
        xt_buffer_reserve(body, (gsize)announced);
    xt_buffer_put(body, bytes, len);
    return len;
}

static int watch(void *data, curl_off_t to_receive, curl_off_t received, curl_off_t to_send, curl_off_t sent)
{
    Transfer *transfer = data;
    gint64 now = g_get_monotonic_time();

    if (received + sent != transfer->moved) {
        transfer->moved = received + sent;
        transfer->moved_us = now;
    }
    if (transfer->sendings > 0 && now - transfer->moved_us > transfer->stall_us)
        transfer->stalled = TRUE;
    return transfer->stalled || transfer->failure || !xt_http_caller_check(transfer->caller, &transfer->failure);
}

static void set_connection(CURL *curl, const XtHttp *http, const XtHttpRequest *request)
{
    const XtHttpSettings *settings = &http->settings;

    curl_easy_setopt(curl, CURLOPT_SHARE, http->shared);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXAGE_CONN, request->once ? MAX_IDLE_SECONDS_ONCE : MAX_IDLE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)settings->connect_timeout_ms);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)request->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_PROXY, request->direct ? "" : settings->proxy);
    curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (settings->proxy_user) {
        curl_easy_setopt(curl, CURLOPT_PROXYUSERNAME, settings->proxy_user);
        curl_easy_setopt(curl, CURLOPT_PROXYPASSWORD, settings->proxy_password);
    }
    if (settings->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, settings->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
        curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, settings->ca_file);
    }
    if (request->negotiate) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, (long)CURLAUTH_NEGOTIATE);
        curl_easy_setopt(curl, CURLOPT_USERPWD, ":");
    }
}

static void set_message(Transfer *transfer, const char *url, struct curl_slist *headers)
{
    const XtHttpRequest *request = transfer->request;
    CURL *curl = transfer->curl;

    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "xtkit");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (request->body.len > 0 || request->method[0] == 'P') { /* PUT, POST and PATCH always state a length */
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.len ? request->body.text : "");
    }
    if (strcmp(request->method, "HEAD") == 0)
        curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, before_sending);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

static gboolean has_control(const char *text)
{
    for (; *text; text++)
        if (g_ascii_iscntrl(*text))
            return TRUE;
    return FALSE;
}

static gboolean check_request(XtHttpRequest *request, GError **error)
{
    const char *origin = xt_buffer_text(&request->origin);

    if ((!g_str_has_prefix(origin, "http://") && !g_str_has_prefix(origin, "https://")) || strchr(origin, '@') ||
        has_control(origin))
        return xt_fail(error, XT_ERROR_IO, "the server's address is not an http or https URL without a password");
    for (guint i = 0; i < request->headers->len; i++) {
        const XtHttpHeader *header = &g_array_index(request->headers, XtHttpHeader, i);

        if (!*header->name || strpbrk(header->name, ": ") || has_control(header->name))
            return xt_fail(error, XT_ERROR_USAGE, "the name of a header is empty, or holds a colon or white space");
        if (has_control(header->value))
            return xt_fail(error, XT_ERROR_USAGE,
                           "the value for the header %s holds a line break or another control "
                           "character; correct the setting that it comes from",
                           header->name);
    }
    return TRUE;
}

static struct curl_slist *list_headers(const XtHttpRequest *request)
{
    /* A name with no value keeps libcurl from adding its own. */
    struct curl_slist *list = curl_slist_append(NULL, "Expect:");

    if (!xt_http_header(request, "content-type"))
        list = curl_slist_append(list, "Content-Type:");
    for (guint i = 0; i < request->headers->len; i++) {
        const XtHttpHeader *header = &g_array_index(request->headers, XtHttpHeader, i);
        g_autofree char *line = g_strconcat(header->name, *header->value ? ": " : ";", header->value, NULL);

        list = curl_slist_append(list, line);
    }
    return list;
}

/* libcurl's detailed text may quote a proxy's URL with its password, so only that of TLS is shown. */
static gboolean fail_transfer(Transfer *transfer, CURLcode result, XtHttpProgress *progress, GError **error)
{
    long proxy_status = 0;

    if (transfer->failure) {
        g_propagate_error(error, transfer->failure);
        return FALSE;
    }
    curl_easy_getinfo(transfer->curl, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
    if (proxy_status >= 400) {
        progress->transient = proxy_status >= 500;
        return xt_fail(error, XT_ERROR_IO, "the proxy answered %ld", proxy_status);
    }
    if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE)
        return xt_fail(error, XT_ERROR_IO, "%s; name the certificate of its authority in the option ca_file",
                       transfer->detail);
    progress->transient = result != CURLE_URL_MALFORMAT && result != CURLE_UNSUPPORTED_PROTOCOL &&
                          result != CURLE_NOT_BUILT_IN && result != CURLE_AUTH_ERROR;
    if (transfer->stalled)
        return xt_fail(error, XT_ERROR_IO, "no answer for %g s", (double)transfer->stall_us / G_USEC_PER_SEC);
    return xt_fail(error, XT_ERROR_IO, "%s",
                   result == CURLE_ABORTED_BY_CALLBACK                      ? "the connection closed without an answer"
                   : result == CURLE_SSL_CONNECT_ERROR && *transfer->detail ? transfer->detail
                                                                            : curl_easy_strerror(result));
}

/* Each handle would spend 50 ms on parsing the system's bundle of authorities, while OpenSSL takes from the system's
 * folder only the one that it needs. So the bundle is read only once the folder has proved not to be enough. */
static CURLcode perform(XtHttp *http, CURL *curl)
{
    const curl_version_info_data *build = curl_version_info(CURLVERSION_NOW);
    CURLcode result;

    if (http->settings.ca_file || g_atomic_int_get(&http->needs_bundle) || !build->capath || !build->ssl_version ||
        !g_str_has_prefix(build->ssl_version, "OpenSSL"))
        return curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_CAINFO, NULL);
    if ((result = curl_easy_perform(curl)) != CURLE_PEER_FAILED_VERIFICATION)
        return result;
    g_atomic_int_set(&http->needs_bundle, TRUE);
    curl_easy_setopt(curl, CURLOPT_CAINFO, build->cainfo);
    return curl_easy_perform(curl);
}

gboolean xt_http_transfer(XtHttp *http, const XtHttpCaller *caller, XtHttpRequest *request, XtHttpReply *reply,
                          XtHttpProgress *progress, GError **error)
{
    g_autofree char *url = g_strconcat(xt_buffer_text(&request->origin), xt_buffer_text(&request->path),
                                       request->query.len ? "?" : "", xt_buffer_text(&request->query), NULL);
    Transfer transfer = { .caller = caller, .request = request, .reply = reply };
    struct curl_slist *headers;
    gboolean answered;
    CURLcode result;
    long status = 0;

    *progress = (XtHttpProgress){ 0 };
    if (!check_request(request, error) || !(transfer.curl = borrow_handle(http, caller, error)))
        return FALSE;
    transfer.stall_us = http->settings.stall_timeout_ms * G_TIME_SPAN_MILLISECOND;
    reply->headers = xt_properties_new();
    headers = list_headers(request);
    set_connection(transfer.curl, http, request);
    set_message(&transfer, url, headers);
    result = perform(http, transfer.curl);
    curl_easy_getinfo(transfer.curl, CURLINFO_RESPONSE_CODE, &status);
    progress->sent = transfer.sendings > 0;
    for (guint i = 0; caller && caller->count && i < transfer.sendings; i++)
        caller->count(caller->data, request->body.len, i == 0 ? reply->body.len : 0);
    /* An error's status stands even if its body was too long to read. */
    answered = result == CURLE_OK || (result == CURLE_WRITE_ERROR && !transfer.failure);
    if (answered) {
        reply->status = (guint)status;
        g_clear_error(&transfer.failure);
    } else {
        fail_transfer(&transfer, result, progress, error);
    }
    return_handle(http, transfer.curl);
    curl_slist_free_all(headers);
    return answered;
}
