/* Stands in for libcurl's transfers. A reply is its status, its headers, an empty line and its body. The status 0 is a
 * connection that is lost after the request has been sent. */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include "xt-fuzz.h"
#include "xt-number.h"
#include "xt-numeral.h"
#include "xt-sandbox.h"

#undef curl_easy_setopt
#undef curl_easy_getinfo

typedef struct {
    const char *method, *url;
    const struct curl_slist *headers;
    curl_prereq_callback before_sending;
    curl_write_callback take_header, take_body;
    void *data;
    long status;
} Handle;

XT_API CURL *curl_easy_init(void)
{
    return g_new0(Handle, 1);
}

XT_API void curl_easy_reset(CURL *curl)
{
    *(Handle *)curl = (Handle){ 0 };
}

XT_API void curl_easy_cleanup(CURL *curl)
{
    g_free(curl);
}

XT_API CURLcode curl_easy_setopt(CURL *curl, CURLoption option, ...)
{
    Handle *handle = curl;
    va_list args;

    va_start(args, option);
    if (option == CURLOPT_CUSTOMREQUEST)
        handle->method = va_arg(args, const char *);
    else if (option == CURLOPT_URL)
        handle->url = va_arg(args, const char *);
    else if (option == CURLOPT_HTTPHEADER)
        handle->headers = va_arg(args, const struct curl_slist *);
    else if (option == CURLOPT_PREREQFUNCTION)
        handle->before_sending = va_arg(args, curl_prereq_callback);
    else if (option == CURLOPT_HEADERFUNCTION)
        handle->take_header = va_arg(args, curl_write_callback);
    else if (option == CURLOPT_WRITEFUNCTION)
        handle->take_body = va_arg(args, curl_write_callback);
    else if (option == CURLOPT_WRITEDATA)
        handle->data = va_arg(args, void *);
    va_end(args);
    return CURLE_OK;
}

XT_API CURLcode curl_easy_getinfo(CURL *curl, CURLINFO info, ...)
{
    va_list args;

    va_start(args, info);
    if (info == CURLINFO_RESPONSE_CODE)
        *va_arg(args, long *) = ((Handle *)curl)->status;
    va_end(args);
    return CURLE_OK;
}

/* With its line break. */
static XtView take_line(XtView *rest)
{
    const guint8 *end = rest->len ? memchr(rest->data, '\n', rest->len) : NULL;

    return xt_take(rest, end ? (gsize)(end + 1 - rest->data) : rest->len);
}

static gboolean give(const Handle *handle, curl_write_callback take, XtView bytes)
{
    g_autofree char *exact = g_memdup2(bytes.data, bytes.len);

    return bytes.len == 0 || take(exact, 1, bytes.len, handle->data) == bytes.len;
}

XT_API CURLcode curl_easy_perform(CURL *curl)
{
    Handle *handle = curl;
    g_auto(XtBuffer) request = { 0 };
    XtView reply, line;
    gint64 status;

    xt_buffer_printf(&request, "%s %s", handle->method, handle->url);
    for (const struct curl_slist *header = handle->headers; header; header = header->next) {
        require(!strpbrk(header->data, "\r\n"));
        xt_buffer_printf(&request, " %s;", header->data);
    }
    if (!xt_sandbox_take_reply(xt_buffer_text(&request), &reply))
        return CURLE_COULDNT_CONNECT;
    handle->before_sending(handle->data, NULL, NULL, 0, 0);
    line = take_line(&reply);
    if (!xt_number_parse_int64(xt_take_digits(&line), &status) || status < 100 || status > 999)
        return CURLE_RECV_ERROR;
    handle->status = (long)status;
    while ((line = take_line(&reply)).len > 1)
        if (!give(handle, handle->take_header, line))
            return CURLE_WRITE_ERROR;
    return give(handle, handle->take_body, reply) ? CURLE_OK : CURLE_WRITE_ERROR;
}
