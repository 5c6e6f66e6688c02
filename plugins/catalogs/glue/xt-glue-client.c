#include "xt-glue-client.h"

#include "xt-describe.h"
#include "xt-properties.h"

#define XTABLE "externalCatalog.glue."
#define PROVIDER XTABLE "credentials.provider."

static XtError classify(const XtHttpReply *reply)
{
    static const char *const conflicts[] = { "AlreadyExistsException", "ConcurrentModificationException",
                                             "VersionMismatchException", NULL };
    static const char *const refusals[] = { "InvalidInputException", "ValidationException", NULL };

    if (strcmp(reply->code, "EntityNotFoundException") == 0)
        return XT_ERROR_NOT_FOUND;
    if (g_strv_contains(conflicts, reply->code))
        return XT_ERROR_CONFLICT;
    return g_strv_contains(refusals, reply->code) ? XT_ERROR_REFUSED : XT_ERROR_IO;
}

/* The usual chain covers the providers of the AWS SDK that take no arguments. */
static gboolean check_provider(GHashTable *properties, GError **error)
{
    static const char *const known[] = { "Default",         "EnvironmentVariable", "Profile",
                                         "InstanceProfile", "Container",           "WebIdentityTokenFile" };
    const char *class =
        xt_properties_find(properties, XTABLE "credentialsProviderClass", "client.credentials-provider", NULL);

    for (gsize i = 0; class && i < G_N_ELEMENTS(known); i++) {
        g_autofree char *name =
            g_strconcat("software.amazon.awssdk.auth.credentials.", known[i], "CredentialsProvider", NULL);

        if (strcmp(class, name) == 0)
            return TRUE;
    }
    return !class || xt_fail(error, XT_ERROR_USAGE,
                             "the Java class %s cannot give us credentials; leave it out, and use keys, a role, or a "
                             "profile's credential_process",
                             class);
}

static XtAwsOptions read_aws_options(GHashTable *properties)
{
    return (XtAwsOptions){
        .access_key = xt_properties_find(properties, "glue.access-key-id", PROVIDER "accessKeyId", NULL),
        .secret_key = xt_properties_find(properties, "glue.secret-access-key", PROVIDER "secretAccessKey", NULL),
        .session_token = xt_properties_find(properties, "glue.session-token", PROVIDER "sessionToken", NULL),
        .profile = xt_properties_find(properties, "glue.profile-name", NULL),
        .region = xt_properties_find(properties, "glue.region", XTABLE "region", NULL),
    };
}

static gboolean set_up(XtGlueClient *client, const XtCatalog *catalog, GError **error)
{
    GHashTable *properties = catalog->properties;
    const char *id = strstr(catalog->uri, "://") + strlen("://");
    const char *endpoint = xt_properties_find(properties, "glue.endpoint", "endpoint", NULL);
    const char *skips = xt_properties_find(properties, "glue.skip-archive", NULL);
    XtAwsOptions options = read_aws_options(properties);

    client->service.classify = classify;
    client->catalog_id = *id ? id : xt_properties_find(properties, "glue.id", XTABLE "catalogId", NULL);
    client->archives = skips && g_ascii_strcasecmp(skips, "false") == 0;
    client->batch = G_MAXINT;
    if (!check_provider(properties, error) ||
        !xt_catalog_read_count(catalog, XTABLE "max_partitions_per_request", &client->batch, error) ||
        !xt_service_init(&client->service, catalog, &options, "glue", error))
        return FALSE;
    if (!endpoint)
        endpoint = xt_aws_custom_endpoint(client->service.aws, "glue");
    client->endpoint = endpoint ? xt_http_endpoint(endpoint, "https", "Glue's endpoint", error)
                                : xt_aws_public_endpoint("glue", client->service.region);
    return client->endpoint != NULL;
}

XtGlueClient *xt_glue_client_new(const XtCatalog *catalog, GError **error)
{
    XtGlueClient *client = g_new0(XtGlueClient, 1);

    if (set_up(client, catalog, error))
        return client;
    xt_glue_client_free(client);
    return NULL;
}

void xt_glue_client_free(XtGlueClient *client)
{
    if (!client)
        return;
    xt_service_clear(&client->service);
    g_free(client->endpoint);
    g_free(client);
}

void xt_glue_set_name(JsonObject *json, const char *key, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *lower = g_utf8_strdown(valid, -1);

    xt_json_set_text(json, key, lower);
}

JsonObject *xt_glue_request(const XtTableName *name, const char *table_key)
{
    JsonObject *request = json_object_new();

    xt_glue_set_name(request, "DatabaseName", name->levels[0]);
    if (table_key)
        xt_glue_set_name(request, table_key, name->table);
    return request;
}

JsonObject *xt_glue_call(XtGlueClient *client, const char *action, JsonObject *request, GError **error)
{
    static const char *const changes[] = { "CreateTable", "UpdateTable", "DeleteTable", NULL };
    g_auto(XtHttpRequest) post = xt_http_request("POST", client->endpoint);
    g_autofree char *target = g_strconcat("AWSGlue.", action, NULL);
    JsonObject *reply;

    xt_json_set_text(request, "CatalogId", client->catalog_id);
    xt_http_add_path(&post, "", "");
    xt_http_set_header(&post, "content-type", "application/x-amz-json-1.1");
    xt_http_set_header(&post, "x-amz-target", target);
    post.once = g_strv_contains(changes, action);
    if (!(reply = xt_service_call(&client->service, &post, request, NULL, error)))
        g_prefix_error(error, "%s: ", action);
    return reply;
}

gboolean xt_glue_run(XtGlueClient *client, const char *action, JsonObject *request, GError **error)
{
    g_autoptr(JsonObject) reply = xt_glue_call(client, action, request, error);

    return reply != NULL;
}

gboolean xt_glue_for_each(XtGlueClient *client, const char *action, JsonObject *request, const char *member,
                          XtGlueItemFunc func, gpointer data, GError **error)
{
    g_auto(XtPages) pages = { 0 };

    do {
        g_autoptr(JsonObject) page = NULL;
        JsonArray *items;

        xt_json_set_text(request, "NextToken", pages.token);
        if (!(page = xt_glue_call(client, action, request, error)) || !xt_pages_turn(&pages, page, "NextToken", error))
            return FALSE;
        items = xt_json_get_array(page, member);
        for (guint i = 0; i < xt_json_length(items); i++) {
            JsonObject *item = xt_json_object_at(items, i, error);

            if (!item || !func(item, data, error))
                return FALSE;
        }
    } while (pages.token);
    return TRUE;
}
