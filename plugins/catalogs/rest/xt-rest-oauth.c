#include "xt-rest-oauth.h"

#include "xt-number.h"
#include "xt-properties.h"

#define LONGEST_LIFE_S ((gint64)365 * 24 * 3600)

struct XtRestOAuth {
    const XtService *service;
    GHashTable *properties;
    const char *token; /* the user's, until it is rejected and there is a credential to get another with */
    const char *credential;
    char *endpoint;
    XtCredentials *credentials;
};

static XtCredential *read_token(const char *text, GError **error)
{
    g_autoptr(JsonObject) reply = xt_json_parse_object(xt_view_of(text), NULL);
    const char *token = xt_json_get_string(reply, "access_token", "");
    gint64 life_s;
    XtCredential *credential;

    if (!*token) {
        xt_fail(error, XT_ERROR_IO, "the OAuth2 server's reply holds no token; check oauth2-server-uri");
        return NULL;
    }
    /* Some servers send the number as a string. */
    if (!xt_number_parse_int64(xt_view_of(xt_json_get_string(reply, "expires_in", "")), &life_s))
        life_s = xt_json_get_int64(reply, "expires_in", 0);
    credential = xt_credential_new("the OAuth2 server", NULL, NULL, token);
    if (life_s > 0)
        credential->expires_us = g_get_real_time() + MIN(life_s, LONGEST_LIFE_S) * G_TIME_SPAN_SECOND;
    return credential;
}

static XtCredential *ask_for_token(const XtRestOAuth *self, const XtHttpCaller *caller, GError **error)
{
    static const char *const optional[] = { "audience", "resource" };
    const char *colon = strchr(self->credential, ':');
    const char *scope = xt_properties_find(self->properties, "scope", NULL);
    g_auto(XtHttpRequest) request = xt_http_request("POST", self->endpoint);
    g_auto(XtBuffer) form = { 0 };
    g_autofree char *id = colon ? g_strndup(self->credential, (gsize)(colon - self->credential)) : NULL;
    g_autofree char *reply = NULL;

    request.secret = colon ? colon + 1 : self->credential;
    xt_http_add_field(&form, "grant_type", "client_credentials");
    xt_http_add_field(&form, "client_id", id);
    xt_http_add_field(&form, "client_secret", request.secret);
    xt_http_add_field(&form, "scope", scope ? scope : "catalog");
    for (gsize i = 0; i < G_N_ELEMENTS(optional); i++)
        xt_http_add_field(&form, optional[i], xt_properties_find(self->properties, optional[i], NULL));
    xt_http_set_header(&request, "content-type", "application/x-www-form-urlencoded");
    request.body = xt_buffer_view(&form);
    if ((reply = xt_http_fetch(self->service->http, caller, &request, error)))
        return read_token(reply, error);
    g_prefix_error(error, "cannot get an OAuth2 token: ");
    return NULL;
}

static XtCredential *fetch(gpointer data, const XtHttpCaller *caller, GError **error)
{
    XtRestOAuth *self = data;
    const char *token = self->credential ? g_steal_pointer(&self->token) : self->token;

    return token || !self->credential
               ? xt_credential_new("the catalog option token or XT_CATALOG_TOKEN", NULL, NULL, token)
               : ask_for_token(self, caller, error);
}

static const char *from_environment(const char *name)
{
    return g_strcmp0(g_getenv(name), "") != 0 ? g_getenv(name) : NULL;
}

gboolean xt_rest_oauth_new(const XtService *service, const char *uri, GHashTable *properties, XtRestOAuth **oauth,
                           GError **error)
{
    const char *server = xt_properties_find(properties, "oauth2-server-uri", NULL);
    XtRestOAuth settings = { service, properties, xt_properties_find(properties, "token", NULL),
                             xt_properties_find(properties, "credential", NULL) };

    /* A command line is there for every user of the machine to read. */
    if (!settings.token && !settings.credential) {
        settings.token = from_environment("XT_CATALOG_TOKEN");
        settings.credential = from_environment("XT_CATALOG_CREDENTIAL");
    }
    *oauth = NULL;
    if (!settings.token && !settings.credential)
        return TRUE;
    settings.endpoint = server ? xt_http_endpoint(server, NULL, "oauth2-server-uri", error)
                               : g_strconcat(uri, "/v1/oauth/tokens", NULL);
    if (!settings.endpoint)
        return FALSE;
    *oauth = g_memdup2(&settings, sizeof settings);
    (*oauth)->credentials = xt_credentials_new(fetch, *oauth);
    return TRUE;
}

XtCredentials *xt_rest_oauth_credentials(const XtRestOAuth *oauth)
{
    return oauth->credentials;
}

void xt_rest_oauth_free(XtRestOAuth *oauth)
{
    if (!oauth)
        return;
    xt_credentials_free(oauth->credentials);
    g_free(oauth->endpoint);
    g_free(oauth);
}
