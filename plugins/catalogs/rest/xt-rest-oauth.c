#include "xt-rest-oauth.h"

#include "xt-oauth.h"
#include "xt-properties.h"

struct XtRestOAuth {
    const XtService *service;
    GHashTable *properties;
    const char *token; /* the user's, until it is rejected and there is a credential to get another with */
    const char *credential;
    char *endpoint;
    XtCredentials *credentials;
};

static XtCredential *ask_for_token(const XtRestOAuth *self, const XtHttpCaller *caller, GError **error)
{
    const char *colon = strchr(self->credential, ':');
    const char *scope = xt_properties_find(self->properties, "scope", NULL);
    g_autofree char *id = colon ? g_strndup(self->credential, (gsize)(colon - self->credential)) : NULL;
    const char *const fields[][2] = {
        { "grant_type", "client_credentials" },
        { "client_id", id },
        { "client_secret", colon ? colon + 1 : self->credential },
        { "scope", scope ? scope : "catalog" },
        { "audience", xt_properties_find(self->properties, "audience", NULL) },
        { "resource", xt_properties_find(self->properties, "resource", NULL) },
        { NULL },
    };
    XtCredential *credential = xt_oauth_post(self->service->http, caller, self->endpoint, (const char *const *)fields,
                                             "the OAuth2 server", error);

    if (!credential)
        g_prefix_error(error, "cannot get an OAuth2 token: ");
    return credential;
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
