#include "xt-oauth.h"

#include "xt-json-tree.h"
#include "xt-number.h"

#define MAX_REPLY_BYTES ((gsize)1 << 20)
#define LONGEST_LIFE_SECONDS ((gint64)365 * 24 * 3600)

/* Some servers send a number as a string. */
static gint64 seconds_of(JsonObject *reply, const char *name)
{
    gint64 seconds;

    return xt_number_parse_int64(xt_view_of(xt_json_get_string(reply, name, "")), &seconds)
               ? seconds
               : xt_json_get_int64(reply, name, 0);
}

XtCredential *xt_oauth_fetch(XtHttp *http, const XtHttpCaller *caller, const XtHttpRequest *request, const char *source,
                             GError **error)
{
    g_autofree char *text = xt_http_fetch(http, caller, request, error);
    g_autoptr(JsonObject) reply = text ? xt_json_parse_object(xt_view_of(text), NULL) : NULL;
    const char *token = xt_json_get_string(reply, "access_token", "");
    gint64 life = seconds_of(reply, "expires_in"), end = seconds_of(reply, "expires_on");
    const gint64 now = g_get_real_time();
    XtCredential *credential;

    if (!*token) {
        if (text)
            xt_fail(error, XT_ERROR_IO, "the reply of %.*s holds no token",
                    XT_VIEW_ARGS(xt_buffer_view(&request->origin)));
        return NULL;
    }
    credential = xt_credential_new(source, NULL, NULL, token);
    if (life > 0)
        credential->expires_us = now + MIN(life, LONGEST_LIFE_SECONDS) * G_USEC_PER_SEC;
    else if (end > 0)
        credential->expires_us =
            MAX(MIN(end, now / G_USEC_PER_SEC + LONGEST_LIFE_SECONDS) * G_USEC_PER_SEC, now + G_USEC_PER_SEC);
    return credential;
}

XtCredential *xt_oauth_post(XtHttp *http, const XtHttpCaller *caller, const char *url, const char *const *fields,
                            const char *source, GError **error)
{
    static const char *const grants[] = { "assertion", "client_assertion", "refresh_token", "subject_token", NULL };
    g_auto(XtHttpRequest) request = xt_http_request("POST", url);
    g_auto(XtBuffer) form = { 0 };

    for (; fields[0]; fields += 2) {
        xt_http_add_field(&form, fields[0], fields[1]);
        if (fields[1] && strcmp(fields[0], "client_secret") == 0)
            request.secret = fields[1];
        else if (fields[1] && g_strv_contains(grants, fields[0]))
            request.second_secret = fields[1];
    }
    xt_http_set_header(&request, "content-type", "application/x-www-form-urlencoded");
    request.body = xt_buffer_view(&form);
    request.max_reply = MAX_REPLY_BYTES;
    return xt_oauth_fetch(http, caller, &request, source, error);
}
