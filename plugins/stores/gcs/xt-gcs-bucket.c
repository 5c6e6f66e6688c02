/* A bucket's settings and address. What a catalog hands out wins over a storage option, and that over a Hadoop key. */
#include "xt-gcs.h"
#include "xt-remote-settings.h"

#define PUBLIC_ENDPOINT "https://storage.googleapis.com"
#define ENCRYPTION_KEY_BYTES 32

static const char *option(GHashTable *properties, const char *name)
{
    g_autofree char *prefixed = g_strconcat("google_", name, NULL);

    return xt_properties_find(properties, prefixed, name, NULL);
}

static const char *hadoop(GHashTable *properties, const char *key)
{
    g_autofree char *own = g_strconcat("fs.gs.", key, NULL), *general = g_strconcat("google.cloud.", key, NULL);

    return xt_properties_find(properties, own, general, NULL);
}

/* Returns: (transfer full): what a credentials file would hold. @members: its name, the Hadoop key, ..., NULL. */
static JsonObject *document_of(GHashTable *properties, const char *type, const char *const *members)
{
    JsonObject *document = json_object_new();

    json_object_set_string_member(document, "type", type);
    for (; members[0]; members += 2) {
        g_autoptr(GString) value = g_string_new(hadoop(properties, members[1]));

        g_string_replace(value, "\\n", "\n", 0); /* a private key is pasted from JSON */
        if (value->len > 0)
            json_object_set_string_member(document, members[0], value->str);
    }
    return document;
}

/* Version 3 of Hadoop's connector has auth.type. Version 2 goes by the keys that are set. */
static gboolean read_hadoop_identity(XtGcsIdentity *identity, GHashTable *properties, GError **error)
{
    const char *type = hadoop(properties, "auth.type");
    const char *key_file = hadoop(properties, "auth.service.account.json.keyfile");
    const char *pool_file = hadoop(properties, "auth.workload.identity.federation.credential.config.file");

    identity->impersonated = g_strdup(hadoop(properties, "auth.impersonation.service.account"));
    if (type ? is(type, "UNAUTHENTICATED")
             : is(hadoop(properties, "auth.null.enable"), "true") &&
                   is(hadoop(properties, "auth.service.account.enable"), "false"))
        identity->anonymous = TRUE;
    else if (key_file && (!type || is(type, "SERVICE_ACCOUNT_JSON_KEYFILE")))
        identity->file = g_strdup(key_file);
    else if (pool_file && is(type, "WORKLOAD_IDENTITY_FEDERATION_CREDENTIAL_CONFIG_FILE"))
        identity->file = g_strdup(pool_file);
    else if (is(type, "USER_CREDENTIALS"))
        identity->document =
            document_of(properties, "authorized_user",
                        (const char *[]){ "client_id", "auth.client.id", "client_secret", "auth.client.secret",
                                          "refresh_token", "auth.refresh.token", NULL });
    else if (!type && hadoop(properties, "auth.service.account.private.key"))
        identity->document = document_of(properties, "service_account",
                                         (const char *[]){ "client_email", "auth.service.account.email", "private_key",
                                                           "auth.service.account.private.key", "private_key_id",
                                                           "auth.service.account.private.key.id", NULL });
    else if (is(type, "COMPUTE_ENGINE"))
        identity->only_metadata = TRUE;
    else if (type && !is(type, "APPLICATION_DEFAULT"))
        return xt_fail(error, XT_ERROR_USAGE,
                       "fs.gs.auth.type needs a Java class, or a file that is not named; set it to "
                       "APPLICATION_DEFAULT, or give the option service_account");
    else if (!type && hadoop(properties, "auth.service.account.keyfile"))
        return xt_fail(error, XT_ERROR_USAGE, "P12 keys are not read; set fs.gs.auth.service.account.json.keyfile");
    return TRUE;
}

static gboolean read_identity(XtGcsIdentity *identity, GHashTable *properties, GError **error)
{
    const char *token =
        either(xt_properties_find(properties, "gcs.oauth2.token", NULL), option(properties, "bearer_token"));
    const char *key = option(properties, "service_account_key");
    const char *file = either(either(option(properties, "service_account"), option(properties, "service_account_path")),
                              option(properties, "application_credentials"));

    identity->token_url = g_strdup(hadoop(properties, "token.server.url"));
    if (token)
        identity->token = g_strdup(token);
    else if (is(either(xt_properties_find(properties, "gcs.no-auth", NULL), option(properties, "skip_signature")),
                "true"))
        identity->anonymous = TRUE;
    else if (key)
        return (identity->document = xt_json_parse_object(xt_view_of(key), NULL)) ||
               xt_fail(error, XT_ERROR_USAGE, "the option service_account_key must be the JSON of a key");
    else if (file)
        identity->file = g_strdup(file);
    else
        return read_hadoop_identity(identity, properties, error);
    return TRUE;
}

static gboolean read_address(XtGcsBucket *bucket, GHashTable *properties, XtRemoteSetup *setup, GError **error)
{
    const char *custom =
        either(either(xt_properties_find(properties, "gcs.service.host", NULL), option(properties, "base_url")),
               hadoop(properties, "storage.root.url"));
    const char *emulator = custom ? NULL : from_environment("STORAGE_EMULATOR_HOST");
    const char *proxy = hadoop(properties, "proxy.address");
    XtGcsIdentity *identity = &bucket->identity;

    if (proxy && !setup->settings.proxy) {
        setup->settings.proxy = proxy;
        setup->settings.proxy_user = hadoop(properties, "proxy.username");
        setup->settings.proxy_password = hadoop(properties, "proxy.password");
    }
    /* An emulator gets no credentials that were only found. */
    if (emulator && !identity->token && !identity->document && !identity->file)
        identity->anonymous = TRUE;
    bucket->endpoint = xt_http_endpoint(either(either(custom, emulator), PUBLIC_ENDPOINT), emulator ? "http" : "https",
                                        "the endpoint of Google Cloud Storage", error);
    setup->honours_condition = bucket->endpoint && g_str_has_suffix(bucket->endpoint, ".googleapis.com");
    return bucket->endpoint != NULL;
}

static gboolean read_encryption(XtGcsBucket *bucket, GHashTable *properties, GError **error)
{
    const char *key =
        either(xt_properties_find(properties, "gcs.encryption-key", NULL), hadoop(properties, "encryption.key"));
    gsize len = 0;
    g_autofree guint8 *bytes = key ? g_base64_decode(key, &len) : NULL;

    if (!key)
        return TRUE;
    bucket->encryption_key = g_strdup(key);
    bucket->key_sum = xt_remote_checksum(G_CHECKSUM_SHA256, xt_view(bytes, len));
    return len == ENCRYPTION_KEY_BYTES ||
           xt_fail(error, XT_ERROR_USAGE, "Google's encryption key must be %d bytes, in base64", ENCRYPTION_KEY_BYTES);
}

XtHttpRequest xt_gcs_request(const XtRemoteCall *call, const char *method, const char *api)
{
    const XtGcsBucket *bucket = call->service;
    g_autofree char *url = g_strdup_printf("%s/%s/b/%s/o", bucket->endpoint, api, bucket->name);
    XtHttpRequest request = xt_http_request(method, url);

    xt_http_add_query(&request, "userProject", bucket->payer);
    return request;
}

void xt_gcs_add_encryption_key(const XtRemoteCall *call, XtHttpRequest *request)
{
    const XtGcsBucket *bucket = call->service;

    xt_http_set_header(request, "x-goog-encryption-algorithm", bucket->encryption_key ? "AES256" : NULL);
    xt_http_set_header(request, "x-goog-encryption-key", bucket->encryption_key);
    xt_http_set_header(request, "x-goog-encryption-key-sha256", bucket->key_sum);
    request->secret = bucket->encryption_key;
}

gboolean xt_gcs_check_key(const XtRemoteCall *call, GError **error)
{
    return *call->key || xt_fail(error, XT_ERROR_IO, "it is a bucket, not a file");
}

static void sign(XtHttpRequest *request, const XtCredential *credential, gpointer data)
{
    g_autofree char *bearer = credential->token ? g_strconcat("Bearer ", credential->token, NULL) : NULL;

    xt_http_set_header(request, "authorization", bearer);
    xt_http_set_header(request, "x-goog-user-project", credential->id);
}

void xt_gcs_close(gpointer service)
{
    g_autofree XtGcsBucket *bucket = service;

    xt_credentials_free(bucket->credentials);
    xt_gcs_identity_clear(&bucket->identity);
    g_free(bucket->name);
    g_free(bucket->endpoint);
    g_free(bucket->payer);
    g_free(bucket->encryption_key);
    g_free(bucket->key_sum);
}

static gboolean configure(XtGcsBucket *bucket, GHashTable *properties, XtRemoteSetup *setup, GError **error)
{
    const char *payer = is(hadoop(properties, "requester.pays.mode"), "DISABLED")
                            ? NULL
                            : hadoop(properties, "requester.pays.project.id");

    if (!*bucket->name || bucket->name[strspn(bucket->name, G_CSET_a_2_z G_CSET_DIGITS "-_.")])
        return xt_fail(error, XT_ERROR_USAGE, "it names no valid bucket; write gs://BUCKET/PATH");
    if (!read_identity(&bucket->identity, properties, error) || !read_address(bucket, properties, setup, error))
        return FALSE;
    bucket->payer = g_strdup(either(
        either(xt_properties_find(properties, "gcs.user-project", NULL), option(properties, "user_project")), payer));
    bucket->identity.http = xt_http_new(&setup->settings);
    bucket->credentials = xt_credentials_new(xt_gcs_fetch_credential, &bucket->identity);
    setup->service = (XtHttpService){ bucket->credentials, sign };
    return read_encryption(bucket, properties, error);
}

gpointer xt_gcs_open(const char *origin, GHashTable *properties, XtRemoteSetup *setup, GError **error)
{
    XtGcsBucket *bucket = g_new0(XtGcsBucket, 1);

    bucket->name = g_strdup(strrchr(origin, '/') + 1);
    if (configure(bucket, properties, setup, error))
        return bucket;
    xt_gcs_close(bucket);
    return NULL;
}
