/* From the settings to a credential. Microsoft Entra and managed identities hand out tokens. */
#include "xt-azure.h"
#include "xt-escape.h"
#include "xt-oauth.h"
#include "xt-remote-settings.h"

#define AUTHORITY "https://login.microsoftonline.com"
#define INSTANCE_SERVICE "http://169.254.169.254"
#define RESOURCE "https://storage.azure.com/"

static XtCredential *with_key(const char *key, const char *source, GError **error)
{
    if (strlen(key) % 4 == 0 && !key[strspn(key, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+/=")])
        return xt_credential_new(source, NULL, key, NULL);
    xt_fail(error, XT_ERROR_USAGE, "it is not in base64; copy it from the account's access keys");
    return NULL;
}

/* A SAS is a query. It may have lost its escapes on the way here, but a "+" in it is never a space. */
static XtCredential *with_sas(const char *sas, const char *source, GError **error)
{
    g_auto(XtBuffer) query = { 0 };
    g_autoptr(GHashTable) fields = NULL;

    xt_escape_uri_component(&query, xt_view_of(sas + (*sas == '?')), "%&=");
    fields = g_uri_parse_params(xt_buffer_text(&query), -1, "&", G_URI_PARAMS_NONE, NULL);
    if (fields && g_hash_table_contains(fields, "sig"))
        return xt_credential_new(source, NULL, g_hash_table_lookup(fields, "sig"), query.text);
    xt_fail(error, XT_ERROR_USAGE, "it is not a query such as sv=...&sig=...");
    return NULL;
}

static XtCredential *ask_entra(const XtAzureContainer *self, const XtHttpCaller *caller, const char *source,
                               GError **error)
{
    const XtAzureSettings *settings = &self->settings;
    const gboolean is_workload = settings->method == XT_AZURE_WORKLOAD;
    g_autofree char *server = NULL, *tenant = NULL, *url = NULL, *assertion = NULL;
    gboolean is_version_1;

    if (!settings->client_id || (!settings->tenant && !settings->token_url) ||
        (!is_workload && !settings->client_secret)) {
        xt_fail(error, XT_ERROR_USAGE, "the client's id, its tenant or its secret is not set");
        return NULL;
    }
    /* The file is read each time, since Kubernetes replaces it. */
    if (!(server = xt_http_endpoint(either(settings->token_url, either(settings->authority, AUTHORITY)), "https",
                                    "its token server", error)) ||
        (is_workload && !(assertion = xt_credential_read_file(settings->token_file, error))))
        return NULL;
    tenant = g_uri_escape_string(either(settings->tenant, ""), NULL, FALSE);
    url = settings->token_url ? g_strdup(server) : g_strconcat(server, "/", tenant, "/oauth2/v2.0/token", NULL);
    is_version_1 = !strstr(url, "/oauth2/v2.0/");
    return xt_oauth_post(
        self->http, caller, url,
        (const char *[]){ "grant_type", "client_credentials", "client_id", settings->client_id,
                          is_version_1 ? "resource" : "scope", is_version_1 ? RESOURCE : RESOURCE ".default",
                          "client_secret", settings->client_secret, "client_assertion", assertion,
                          "client_assertion_type",
                          assertion ? "urn:ietf:params:oauth:client-assertion-type:jwt-bearer" : NULL, NULL },
        source, error);
}

/* App Service, Functions and Container Apps have an agent. Virtual machines have the instance's metadata service. */
static XtCredential *ask_managed(const XtAzureContainer *self, const XtHttpCaller *caller, const char *source,
                                 GError **error)
{
    const XtAzureSettings *settings = &self->settings;
    const char *agent = from_environment("IDENTITY_ENDPOINT"), *secret = from_environment("IDENTITY_HEADER");
    const gboolean has_agent = agent && secret && is(either(settings->identity_url, agent), agent);
    const char *url = has_agent ? agent : settings->identity_url;
    g_auto(XtHttpRequest) request = xt_http_nearby_request(
        "GET", either(url, either(from_environment("AZURE_POD_IDENTITY_AUTHORITY_HOST"), INSTANCE_SERVICE)));

    if (!url)
        xt_http_add_path(&request, "metadata/identity/oauth2/token", "/");
    xt_http_add_query(&request, "api-version", has_agent ? "2019-08-01" : "2018-02-01");
    xt_http_add_query(&request, "resource", RESOURCE);
    if (settings->resource_id)
        xt_http_add_query(&request, has_agent ? "mi_res_id" : "msi_res_id", settings->resource_id);
    else if (settings->object_id)
        xt_http_add_query(&request, has_agent ? "principal_id" : "object_id", settings->object_id);
    else
        xt_http_add_query(&request, "client_id", settings->client_id);
    xt_http_set_header(&request, "metadata", "true");
    xt_http_set_header(&request, "x-identity-header", request.secret = has_agent ? secret : NULL);
    return xt_oauth_fetch(self->http, caller, &request, source, error);
}

static XtCredential *fetch(const XtAzureContainer *self, const XtHttpCaller *caller, const char *source, GError **error)
{
    switch (self->settings.method) {
    case XT_AZURE_SHARED_KEY:
        return with_key(self->settings.key, source, error);
    case XT_AZURE_SAS:
        return with_sas(self->settings.sas, source, error);
    case XT_AZURE_TOKEN:
        return xt_credential_new(source, NULL, NULL, self->settings.token);
    case XT_AZURE_CLIENT_SECRET:
    case XT_AZURE_WORKLOAD:
        return ask_entra(self, caller, source, error);
    case XT_AZURE_MANAGED:
        return ask_managed(self, caller, source, error);
    default:
        return xt_credential_new("none", NULL, NULL, NULL);
    }
}

XtCredential *xt_azure_fetch_credential(gpointer container, const XtHttpCaller *caller, GError **error)
{
    static const char *const names[] = {
        [XT_AZURE_ANONYMOUS] = "none",
        [XT_AZURE_SHARED_KEY] = "the shared key",
        [XT_AZURE_SAS] = "the SAS",
        [XT_AZURE_TOKEN] = "the token",
        [XT_AZURE_CLIENT_SECRET] = "the client secret",
        [XT_AZURE_WORKLOAD] = "the workload identity",
        [XT_AZURE_MANAGED] = "the managed identity",
    };
    const XtAzureContainer *self = container;
    const char *place = self->settings.place;
    g_autofree char *source = g_strconcat(names[self->settings.method], place ? " in " : "", place, NULL);
    XtCredential *credential = fetch(self, caller, source, error);

    if (!credential && place)
        g_prefix_error(error, "%s gives no credentials: ", source);
    else if (!credential)
        g_prefix_error(error,
                       "there are no credentials for the Azure account %s; set account_key, sas_token or "
                       "client_secret. There is no managed identity either: ",
                       self->address.account);
    return credential;
}
