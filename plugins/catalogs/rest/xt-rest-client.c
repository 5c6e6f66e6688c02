#include "xt-rest-client.h"

#include "xt-escape.h"
#include "xt-properties.h"

#define HEADER_PREFIX "header."
#define STATUS_TOKEN_EXPIRED 419

static XtError classify(const XtHttpReply *reply)
{
    switch (reply->status) {
    case 404:
        return XT_ERROR_NOT_FOUND;
    case 409:
        return XT_ERROR_CONFLICT;
    case 400:
    case 405:
    case 406:
    case 422:
    case 501:
        return XT_ERROR_REFUSED;
    default:
        return XT_ERROR_IO;
    }
}

static XtHttpVerdict judge(const XtHttpReply *reply, gpointer unused)
{
    return reply->status == STATUS_TOKEN_EXPIRED ? XT_HTTP_RENEW : xt_aws_judge(reply, NULL);
}

/* An empty value takes a header away. */
static void set_header(gpointer key, gpointer value, gpointer request)
{
    if (g_ascii_strncasecmp(key, HEADER_PREFIX, strlen(HEADER_PREFIX)) == 0)
        xt_http_set_header(request, (const char *)key + strlen(HEADER_PREFIX), *(const char *)value ? value : NULL);
}

/* A signature takes the Authorization header, so a token goes where Iceberg's own client then puts it. */
static gboolean add_token_beside_signature(XtRestClient *client, XtHttpRequest *request, GError **error)
{
    g_autoptr(XtCredential) credential =
        xt_credentials_get(xt_rest_oauth_credentials(client->oauth), &client->service.caller, error);
    g_autofree char *header = credential ? g_strconcat("Bearer ", credential->token, NULL) : NULL;

    xt_http_set_header(request, "original-authorization", header);
    request->secret = credential ? strchr(xt_http_header(request, "original-authorization"), ' ') + 1 : NULL;
    return credential != NULL;
}

JsonObject *xt_rest_call(XtRestClient *client, XtHttpRequest *request, JsonObject *body, guint *status, GError **error)
{
    xt_http_set_header(request, "accept", "application/json");
    g_hash_table_foreach(client->properties, set_header, request);
    if (client->oauth && client->service.aws && !add_token_beside_signature(client, request, error))
        return NULL;
    return xt_service_call(&client->service, request, body, status, error);
}

static void add_namespace(XtHttpRequest *request, GHashTable *properties, const char *const *levels)
{
    const char *escaped = xt_properties_find(properties, "namespace-separator", NULL);
    g_auto(XtBuffer) separator = { 0 };
    g_autofree char *joined = NULL;

    xt_escape_decode_lenient(&separator, xt_view_of(escaped ? escaped : "%1F"));
    joined = g_strjoinv(xt_buffer_text(&separator), (GStrv)levels);
    xt_http_add_path(request, joined, "");
}

XtHttpRequest xt_rest_request(const XtRestClient *client, const char *method, const char *const *levels,
                              const char *resource, const char *table)
{
    XtHttpRequest request = xt_http_request(method, client->uri);
    const char *prefix = xt_properties_find(client->properties, "prefix", NULL);

    xt_http_add_path(&request, "v1", "");
    /* It is part of a URL already. */
    if (prefix)
        xt_http_add_path(&request, prefix, "/%:");
    xt_http_add_path(&request, "namespaces", "");
    if (levels)
        add_namespace(&request, client->properties, levels);
    if (resource)
        xt_http_add_path(&request, resource, "");
    if (table)
        xt_http_add_path(&request, table, "");
    return request;
}

/* ---- Setting up ---- */

static gboolean is_set_to(GHashTable *properties, const char *key, const char *value)
{
    const char *text = xt_properties_find(properties, key, NULL);

    return text && g_ascii_strcasecmp(text, value) == 0;
}

static gboolean set_up_authentication(XtRestClient *client, const XtCatalog *catalog, GError **error)
{
    GHashTable *properties = catalog->properties;
    const char *type = xt_properties_find(properties, "rest.auth.type", NULL);
    const char *name = xt_properties_find(properties, "rest.signing-name", NULL);
    gboolean signs =
        is_set_to(properties, "rest.sigv4-enabled", "true") || is_set_to(properties, "rest.auth.type", "sigv4");
    XtAwsOptions aws = {
        .access_key = xt_properties_find(properties, "rest.access-key-id", NULL),
        .secret_key = xt_properties_find(properties, "rest.secret-access-key", NULL),
        .session_token = xt_properties_find(properties, "rest.session-token", NULL),
        .region = xt_properties_find(properties, "rest.signing-region", NULL),
    };

    if (type && !signs && g_ascii_strcasecmp(type, "oauth2") != 0 && g_ascii_strcasecmp(type, "none") != 0)
        return xt_fail(error, XT_ERROR_USAGE,
                       "rest.auth.type is %s, but only none, oauth2 and sigv4 are known; header.Authorization can "
                       "carry any other",
                       type);
    if (!xt_service_init(&client->service, catalog, signs ? &aws : NULL, name ? name : "execute-api", error) ||
        !xt_rest_oauth_new(&client->service, client->uri, properties, &client->oauth, error))
        return FALSE;
    if (client->oauth && !signs)
        client->service.policy.credentials = xt_rest_oauth_credentials(client->oauth);
    client->service.policy.judge = judge;
    client->service.classify = classify;
    return TRUE;
}

static gboolean follow_override(XtRestClient *client, const char *uri, GError **error)
{
    g_autofree char *old = g_steal_pointer(&client->uri);

    if (!(client->uri = xt_http_endpoint(uri, NULL, "the uri in the catalog's configuration", error)))
        return FALSE;
    return !g_str_has_prefix(old, "https:") || g_str_has_prefix(client->uri, "https:") ||
           xt_fail(error, XT_ERROR_REFUSED, "its configuration leads from https to %s; correct it there", client->uri);
}

static gboolean read_configuration(XtRestClient *client, const XtCatalog *catalog, GError **error)
{
    g_auto(XtHttpRequest) request = xt_http_request("GET", client->uri);
    g_autoptr(JsonObject) reply = NULL;
    g_autoptr(GError) failure = NULL;
    JsonObject *overrides;

    xt_properties_set_all(client->properties, catalog->properties);
    xt_http_add_path(&request, "v1/config", "/");
    xt_http_add_query(&request, "warehouse", xt_properties_find(catalog->properties, "warehouse", NULL));
    if (!(reply = xt_rest_call(client, &request, NULL, NULL, &failure))) {
        gboolean is_wrong = xt_error_is(failure, XT_ERROR_NOT_FOUND) || xt_error_is(failure, XT_ERROR_REFUSED);

        return xt_fail(error, is_wrong ? XT_ERROR_IO : failure->code, "%s%s", failure->message,
                       is_wrong ? "; check the URI, which ends before /v1, and the catalog option warehouse" : "");
    }
    overrides = xt_json_get_object(reply, "overrides");
    xt_service_read_texts(client->properties, xt_json_get_object(reply, "defaults"));
    xt_properties_set_all(client->properties, catalog->properties);
    xt_service_read_texts(client->properties, overrides);
    return !xt_json_get(overrides, "uri") || follow_override(client, xt_json_get_string(overrides, "uri", ""), error);
}

XtRestClient *xt_rest_client_new(const XtCatalog *catalog, GError **error)
{
    XtRestClient *client = g_new0(XtRestClient, 1);

    client->properties = xt_properties_new();
    if ((client->uri = xt_http_endpoint(catalog->uri, NULL, "a REST catalog's URI", error)) &&
        set_up_authentication(client, catalog, error) && read_configuration(client, catalog, error))
        return client;
    xt_rest_client_free(client);
    return NULL;
}

void xt_rest_client_free(XtRestClient *client)
{
    if (!client)
        return;
    xt_rest_oauth_free(client->oauth);
    xt_service_clear(&client->service);
    g_hash_table_unref(client->properties);
    g_free(client->uri);
    g_free(client);
}
