/* From a location to the URL of its container. */
#include "xt-azure.h"
#include "xt-remote-settings.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_."

static gboolean is_of_azure(const char *host)
{
    static const char *const domains[] = { ".core.windows.net", ".core.chinacloudapi.cn", ".core.usgovcloudapi.net",
                                           ".storage.azure.net", ".fabric.microsoft.com" };

    for (gsize i = 0; i < G_N_ELEMENTS(domains); i++)
        if (g_str_has_suffix(host, domains[i]))
            return TRUE;
    return FALSE;
}

static const char *replaced(XtArena *texts, const char *host, const char *api, const char *other_api)
{
    g_autoptr(GString) text = g_string_new(host);

    g_string_replace(text, api, other_api, 1);
    return xt_arena_copy(texts, xt_view_of(text->str)).text;
}

static gboolean read_address(XtAzureContainer *self, const char *authority, GHashTable *properties, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(authority, "@", 2);
    const char *named = sides[0] && sides[1] ? sides[1] : xt_azure_default_account(properties);
    g_autofree char *lower = g_ascii_strdown(either(named, ""), -1);
    g_autofree char *host = g_strconcat(lower, strchr(lower, '.') ? "" : ".blob.core.windows.net", NULL);
    g_autofree char *account = g_strndup(host, strcspn(host, "."));

    if (!sides[0] || !*sides[0] || sides[0][strspn(sides[0], NAME_CHARACTERS "$")] || !*account ||
        host[strspn(host, NAME_CHARACTERS)])
        return xt_fail(
            error, XT_ERROR_USAGE,
            "it names no container or no account; write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH");
    self->address = (XtAzureAddress){
        .container = xt_arena_copy(&self->texts, xt_view_of(sides[0])).text,
        .account = xt_arena_copy(&self->texts, xt_view_of(account)).text,
        .host = xt_arena_copy(&self->texts, xt_view_of(host)).text,
        .blob_host = replaced(&self->texts, host, ".dfs.", ".blob."),
        .dfs_host = replaced(&self->texts, host, ".blob.", ".dfs."),
    };
    return TRUE;
}

static gboolean find_url(XtAzureContainer *self, XtRemoteSetup *setup, GError **error)
{
    g_autofree char *endpoint = NULL;
    g_autoptr(GUri) uri = NULL;

    /* A table's metadata may name any host, and a token is good for every account. */
    if (!self->settings.endpoint && !is_of_azure(self->address.blob_host))
        return xt_fail(error, XT_ERROR_USAGE,
                       "%s is not a host of Azure Storage; to send it your credentials, set the option azure_endpoint",
                       self->address.host);
    if (!(endpoint = xt_http_endpoint(either(self->settings.endpoint, self->address.blob_host), "https",
                                      "the endpoint of Azure Storage", error)))
        return FALSE;
    uri = g_uri_parse(endpoint, G_URI_FLAGS_ENCODED, NULL);
    if (g_uri_get_query(uri))
        return xt_fail(error, XT_ERROR_USAGE, "the endpoint of Azure Storage has a query; give a SAS as sas_token");
    setup->honours_condition = is_of_azure(g_uri_get_host(uri));
    self->url = g_strconcat(setup->honours_condition ? replaced(&self->texts, endpoint, ".dfs.", ".blob.") : endpoint,
                            "/", self->address.container, NULL);
    return TRUE;
}

XtHttpRequest xt_azure_request(const XtRemoteCall *call, const char *method, const char *key)
{
    XtHttpRequest request = xt_http_request(method, ((const XtAzureContainer *)call->service)->url);

    if (*key)
        xt_http_add_path(&request, key, "/");
    return request;
}

gboolean xt_azure_check_key(const XtRemoteCall *call, GError **error)
{
    return *call->key || xt_fail(error, XT_ERROR_IO, "it is a container, not a file");
}

void xt_azure_close(gpointer service)
{
    g_autofree XtAzureContainer *self = service;

    xt_credentials_free(self->credentials);
    xt_http_free(self->http);
    xt_arena_clear(&self->texts);
    g_free(self->url);
}

gpointer xt_azure_open(const char *origin, GHashTable *properties, XtRemoteSetup *setup, GError **error)
{
    XtAzureContainer *self = g_new0(XtAzureContainer, 1);

    if (!read_address(self, strrchr(origin, '/') + 1, properties, error) ||
        !xt_azure_settings_read(&self->settings, &self->texts, &self->address, properties, error) ||
        !find_url(self, setup, error)) {
        xt_azure_close(self);
        return NULL;
    }
    self->http = xt_http_new(&setup->settings);
    self->credentials = xt_credentials_new(xt_azure_fetch_credential, self);
    setup->service = (XtHttpService){ self->credentials, xt_azure_sign, NULL, self };
    return self;
}
