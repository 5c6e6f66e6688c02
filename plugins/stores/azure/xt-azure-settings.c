/* A catalog, the storage options, Hadoop's keys and the environment are read in turn. The first that describes
 * credentials decides the method, so a key from the environment never overrides a SAS that a catalog handed out. */
#include "xt-azure-settings.h"

#include "xt-remote-settings.h"

#define EMULATOR_URL "http://127.0.0.1:10000"
/* Azurite's documented key, the same everywhere. */
#define EMULATOR_KEY "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="
#define EMULATOR_ACCOUNT "devstoreaccount1"
#define WORKLOAD_TOKEN_FILE "/var/run/secrets/azure/tokens/azure-identity-token"

typedef struct {
    XtArena *arena;
    const XtAzureAddress *address;
    GHashTable *properties;
} Reader;

static const char *keep(const Reader *reader, const char *text)
{
    return text ? xt_arena_copy(reader->arena, xt_view_of(text)).text : NULL;
}

static const char *plain(const Reader *reader, const char *key)
{
    return keep(reader, xt_properties_find(reader->properties, key, NULL));
}

/* Hadoop and Iceberg put the account after a key. */
static const char *of_account(const Reader *reader, const char *key)
{
    const XtAzureAddress *address = reader->address;
    const char *const names[] = { address->host, address->dfs_host, address->blob_host, address->account };
    const char *value = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(names) && !value; i++) {
        g_autofree char *own = g_strconcat(key, ".", names[i], NULL);

        value = plain(reader, own);
    }
    return value;
}

static const char *of_any_account(const Reader *reader, const char *key)
{
    return either(of_account(reader, key), plain(reader, key));
}

static const char *prefixed(GHashTable *properties, const char *name)
{
    g_autofree char *longest = g_strconcat("azure_storage_", name, NULL), *longer = g_strconcat("azure_", name, NULL);

    return xt_properties_find(properties, longest, longer, NULL);
}

static const char *option(const Reader *reader, const char *name)
{
    return either(keep(reader, prefixed(reader->properties, name)), plain(reader, name));
}

static const char *named_account(GHashTable *properties)
{
    return either(prefixed(properties, "account_name"),
                  xt_properties_find(properties, "account_name", "azure_storage_account", NULL));
}

/* Returns: (transfer full): its variables as properties, since they are spelt as the options are. */
static GHashTable *environment(void)
{
    GHashTable *variables = xt_properties_new();
    g_auto(GStrv) names = g_listenv();

    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "AZURE_"))
            xt_properties_set(variables, *name, g_getenv(*name));
    return variables;
}

const char *xt_azure_default_account(GHashTable *properties)
{
    const char *named = either(xt_properties_find(properties, "adls.account-name", NULL), named_account(properties));

    return either(
        either(named, from_environment("AZURE_STORAGE_ACCOUNT_NAME")),
        either(from_environment("AZURE_STORAGE_ACCOUNT"),
               is(either(prefixed(properties, "use_emulator"), xt_properties_find(properties, "use_emulator", NULL)),
                  "true")
                   ? EMULATOR_ACCOUNT
                   : NULL));
}

static void use_emulator(const Reader *reader, XtAzureSettings *found)
{
    g_autofree char *url = g_strconcat(either(from_environment("AZURITE_BLOB_STORAGE_URL"), EMULATOR_URL), "/",
                                       reader->address->account, NULL);

    found->endpoint = either(found->endpoint, keep(reader, url));
    if (!found->key && !found->sas && !found->token)
        found->key = EMULATOR_KEY;
}

/* Adds what "AccountName=...;AccountKey=..." says, unless it is about another account. */
static void read_connection_string(const Reader *reader, const char *text, XtAzureSettings *found)
{
    g_autoptr(GHashTable) parts = xt_properties_new();
    const Reader of_parts = { reader->arena, reader->address, parts };
    g_auto(GStrv) pairs = g_strsplit(text, ";", -1);

    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);

        if (sides[0] && sides[1])
            xt_properties_set(parts, g_strstrip(sides[0]), g_strstrip(sides[1]));
    }
    if (!is(either(plain(&of_parts, "AccountName"), reader->address->account), reader->address->account))
        return;
    found->key = either(found->key, plain(&of_parts, "AccountKey"));
    found->sas = either(found->sas, plain(&of_parts, "SharedAccessSignature"));
    found->endpoint = either(found->endpoint, plain(&of_parts, "BlobEndpoint"));
    if (is(plain(&of_parts, "UseDevelopmentStorage"), "true"))
        use_emulator(reader, found);
}

static XtAzureMethod method_of(const XtAzureSettings *found)
{
    return found->token                                                    ? XT_AZURE_TOKEN
           : found->key                                                    ? XT_AZURE_SHARED_KEY
           : found->sas                                                    ? XT_AZURE_SAS
           : found->client_secret                                          ? XT_AZURE_CLIENT_SECRET
           : found->token_file                                             ? XT_AZURE_WORKLOAD
           : found->object_id || found->resource_id || found->identity_url ? XT_AZURE_MANAGED
                                                                           : XT_AZURE_UNSET;
}

static XtAzureSettings read_catalog(const Reader *reader)
{
    const char *connection = of_any_account(reader, "adls.connection-string");
    const char *owner = either(plain(reader, "adls.auth.shared-key.account.name"), plain(reader, "adls.account-name"));
    XtAzureSettings found = {
        .place = "the catalog's properties",
        .sas = of_any_account(reader, "adls.sas-token"),
        .token = plain(reader, "adls.token"),
        .client_id = plain(reader, "adls.client-id"),
        .client_secret = plain(reader, "adls.client-secret"),
        .tenant = plain(reader, "adls.tenant-id"),
    };

    if (!found.sas && (!owner || is(owner, reader->address->account)))
        found.key = either(plain(reader, "adls.auth.shared-key.account.key"), plain(reader, "adls.account-key"));
    /* For Iceberg's Java library it is a URL. */
    if (connection && g_str_has_prefix(connection, "http"))
        found.endpoint = connection;
    else if (connection)
        read_connection_string(reader, connection, &found);
    found.method = method_of(&found);
    return found;
}

/* Without a prefix, "endpoint" and "token" are not ours: they may be meant for S3 or a catalog in the same run. */
static XtAzureSettings read_options(const Reader *reader, const char *place)
{
    const char *owner = named_account(reader->properties), *connection = option(reader, "connection_string");
    XtAzureSettings found = {
        .place = place,
        .token = either(keep(reader, prefixed(reader->properties, "token")), plain(reader, "bearer_token")),
        .client_id = option(reader, "client_id"),
        .client_secret = option(reader, "client_secret"),
        .token_file = option(reader, "federated_token_file"),
        .tenant = either(option(reader, "tenant_id"), option(reader, "authority_id")),
        .authority = option(reader, "authority_host"),
        .object_id = option(reader, "object_id"),
        .resource_id = option(reader, "msi_resource_id"),
        .identity_url = either(option(reader, "msi_endpoint"), option(reader, "identity_endpoint")),
    };

    if (!owner || is(owner, reader->address->account)) {
        found.endpoint = keep(reader, prefixed(reader->properties, "endpoint"));
        found.key = either(either(option(reader, "account_key"), option(reader, "access_key")),
                           either(option(reader, "master_key"), plain(reader, "azure_storage_key")));
        found.sas = either(option(reader, "sas_token"), option(reader, "sas_key"));
    }
    if (connection)
        read_connection_string(reader, connection, &found);
    if (is(option(reader, "use_emulator"), "true"))
        use_emulator(reader, &found);
    found.method = is(option(reader, "skip_signature"), "true") ? XT_AZURE_ANONYMOUS : method_of(&found);
    return found;
}

static const char *oauth2(const Reader *reader, const char *name)
{
    g_autofree char *key = g_strconcat("fs.azure.account.oauth2.", name, NULL);

    return of_any_account(reader, key);
}

static gboolean read_hadoop_oauth(const Reader *reader, XtAzureSettings *found, GError **error)
{
    const char *provider = either(of_any_account(reader, "fs.azure.account.oauth.provider.type"), "");

    found->client_id = oauth2(reader, "client.id");
    found->tenant = oauth2(reader, "msi.tenant");
    found->authority = oauth2(reader, "msi.authority");
    if (g_str_has_suffix(provider, ".ClientCredsTokenProvider")) {
        found->method = XT_AZURE_CLIENT_SECRET;
        found->client_secret = oauth2(reader, "client.secret");
        found->token_url = oauth2(reader, "client.endpoint");
    } else if (g_str_has_suffix(provider, ".WorkloadIdentityTokenProvider")) {
        found->method = XT_AZURE_WORKLOAD;
        found->token_file = either(oauth2(reader, "token.file"), WORKLOAD_TOKEN_FILE);
    } else if (g_str_has_suffix(provider, ".MsiTokenProvider")) {
        found->method = XT_AZURE_MANAGED;
        found->identity_url = oauth2(reader, "msi.endpoint");
    } else {
        return xt_fail(error, XT_ERROR_USAGE,
                       "fs.azure.account.oauth.provider.type must be ClientCredsTokenProvider, "
                       "WorkloadIdentityTokenProvider or MsiTokenProvider, with its package");
    }
    return TRUE;
}

static gboolean read_hadoop(const Reader *reader, XtAzureSettings *found, GError **error)
{
    const char *type = of_any_account(reader, "fs.azure.account.auth.type");
    g_autofree char *of_wasb = g_strconcat("fs.azure.sas.", reader->address->container, NULL);
    g_autofree char *of_abfs = g_strconcat("fs.azure.sas.fixed.token.", reader->address->container, NULL);

    *found = (XtAzureSettings){ .place = "the Hadoop configuration" };
    if (is(type, "OAuth"))
        return read_hadoop_oauth(reader, found, error);
    if (!type || is(type, "SAS"))
        found->sas = either(either(of_account(reader, of_wasb), of_account(reader, of_abfs)),
                            of_any_account(reader, "fs.azure.sas.fixed.token"));
    if (type ? is(type, "SharedKey") : !found->sas)
        found->key = of_any_account(reader, "fs.azure.account.key");
    found->method = method_of(found);
    return found->method || !type || is(type, "SharedKey") ||
           xt_fail(error, XT_ERROR_USAGE,
                   "fs.azure.account.auth.type needs a Java class; use SharedKey, OAuth, or SAS with "
                   "fs.azure.sas.fixed.token");
}

/* Secrets come from one place only. What merely names something may come from a later one. */
static void merge(XtAzureSettings *settings, XtAzureSettings later)
{
    const XtAzureSettings earlier = *settings;

    if (!earlier.method)
        *settings = later;
    settings->endpoint = either(earlier.endpoint, later.endpoint);
    settings->client_id = either(earlier.client_id, later.client_id);
    settings->tenant = either(earlier.tenant, later.tenant);
    settings->authority = either(earlier.authority, later.authority);
}

gboolean xt_azure_settings_read(XtAzureSettings *settings, XtArena *arena, const XtAzureAddress *address,
                                GHashTable *properties, GError **error)
{
    g_autoptr(GHashTable) variables = environment();
    const Reader reader = { arena, address, properties };
    XtAzureSettings of_hadoop = { 0 };

    *settings = read_catalog(&reader);
    merge(settings, read_options(&reader, "the storage options"));
    if (!settings->method && !read_hadoop(&reader, &of_hadoop, error))
        return FALSE;
    merge(settings, of_hadoop);
    merge(settings, read_options(&(Reader){ arena, address, variables }, "the environment"));
    if (!settings->method) {
        settings->method = XT_AZURE_MANAGED;
        settings->place = NULL;
    }
    return TRUE;
}
