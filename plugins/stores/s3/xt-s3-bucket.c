/* A bucket's settings, address and signature. Each setting has up to three spellings: what a catalog hands out wins
 * over a storage option, and that over a Hadoop key. */
#include "xt-remote-settings.h"
#include "xt-s3.h"
#include "xt-xml.h"

#define CUSTOMER_KEY "x-amz-server-side-encryption-customer-key"
#define CUSTOMER_KEY_BYTES 32

typedef struct {
    GHashTable *properties;
    const char *bucket;
} Settings;

static const char *hadoop(const Settings *settings, const char *key)
{
    g_autofree char *own = g_strconcat("fs.s3a.bucket.", settings->bucket, ".", key, NULL);
    g_autofree char *general = g_strconcat("fs.s3a.", key, NULL);

    return xt_properties_find(settings->properties, own, general, NULL);
}

/* All three are nullable. An option may have "aws_" before it. */
static const char *find(const Settings *settings, const char *catalog_key, const char *option, const char *hadoop_key)
{
    g_autofree char *prefixed = option ? g_strconcat("aws_", option, NULL) : NULL;
    const char *value = xt_properties_find(settings->properties, catalog_key, NULL);

    if (!value)
        value = xt_properties_find(settings->properties, prefixed, option, NULL);
    return value || !hadoop_key ? value : hadoop(settings, hadoop_key);
}

static XtAwsOptions read_identity(const Settings *settings)
{
    const char *providers = either(hadoop(settings, "aws.credentials.provider"), "");
    XtAwsOptions options = {
        .access_key = find(settings, "s3.access-key-id", NULL, NULL),
        .secret_key = find(settings, "s3.secret-access-key", NULL, NULL),
        .session_token = find(settings, "s3.session-token", NULL, NULL),
        .profile = find(settings, "s3.profile-name", NULL, NULL),
        .region = find(settings, "s3.region", NULL, NULL),
        .role_arn = find(settings, "s3.role-arn", NULL, NULL),
        .anonymous = is(find(settings, "s3.anonymous", NULL, NULL), "true"),
    };
    const gboolean handed_out = options.access_key != NULL;

    xt_aws_options_read(&options, settings->properties);
    options.region = either(options.region, hadoop(settings, "endpoint.region"));
    if (handed_out) /* they are for this very table, and need no role */
        options.role_arn = find(settings, "s3.role-arn", NULL, NULL);
    if (options.access_key || options.secret_key || options.profile || options.role_arn)
        return options;
    options.access_key =
        either(hadoop(settings, "access.key"),
               xt_properties_find(settings->properties, "fs.s3.awsAccessKeyId", "fs.s3n.awsAccessKeyId", NULL));
    options.secret_key =
        either(hadoop(settings, "secret.key"),
               xt_properties_find(settings->properties, "fs.s3.awsSecretAccessKey", "fs.s3n.awsSecretAccessKey", NULL));
    options.session_token = hadoop(settings, "session.token");
    options.anonymous |= g_str_has_suffix(providers, "AnonymousAWSCredentialsProvider") && !strchr(providers, ',');
    if (strstr(providers, "AssumedRoleCredentialProvider")) {
        options.role_arn = hadoop(settings, "assumed.role.arn");
        options.role_session_name = hadoop(settings, "assumed.role.session.name");
        options.external_id = hadoop(settings, "assumed.role.external.id");
        options.sts_endpoint = either(options.sts_endpoint, hadoop(settings, "assumed.role.sts.endpoint"));
    }
    return options;
}

static void read_proxy(const Settings *settings, XtHttpSettings *http)
{
    const char *host = hadoop(settings, "proxy.host"), *port = hadoop(settings, "proxy.port");
    const gboolean has_tls = is(hadoop(settings, "proxy.ssl.enabled"), "true");
    g_autofree char *url = NULL;

    if (http->proxy || !host)
        return;
    url = g_strdup_printf("%s://%s:%s", has_tls ? "https" : "http", host, either(port, has_tls ? "443" : "80"));
    http->proxy = g_intern_string(url);
    http->proxy_user = hadoop(settings, "proxy.username");
    http->proxy_password = hadoop(settings, "proxy.password");
}

static gboolean is_host_label(const char *name)
{
    return !name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "-")];
}

static gboolean read_address(XtS3Bucket *bucket, const Settings *settings, XtRemoteSetup *setup, GError **error)
{
    const char *option =
        either(find(settings, "s3.endpoint", "endpoint_url_s3", NULL),
               either(find(settings, NULL, "endpoint_url", NULL), find(settings, NULL, "endpoint", NULL)));
    const char *of_hadoop = option ? NULL : hadoop(settings, "endpoint");
    const char *endpoint = either(either(option, of_hadoop), xt_aws_custom_endpoint(bucket->aws, "s3"));
    const char *hosted = find(settings, "s3.force-virtual-addressing", "virtual_hosted_style_request", NULL);
    const char *by_path = find(settings, "s3.path-style-access", NULL, hosted ? NULL : "path.style.access");
    const char *style = xt_aws_profile_setting(bucket->aws, "s3.addressing_style");
    const char *scheme = is(hadoop(settings, "connection.ssl.enabled"), "false") ? "http" : "https", *host = NULL;
    g_autoptr(GUri) uri = NULL;

    /* Hadoop's default names AWS, and no region. */
    if (endpoint && !is(endpoint, "s3.amazonaws.com") && !is(endpoint, "https://s3.amazonaws.com")) {
        if (!(bucket->endpoint = xt_http_endpoint(endpoint, scheme, "the endpoint of S3", error)))
            return FALSE;
        if (g_str_has_prefix(bucket->endpoint, "http:") && is(find(settings, NULL, "allow_http", NULL), "false"))
            return xt_fail(error, XT_ERROR_USAGE, "the endpoint of S3 has no TLS, but allow_http is false");
        uri = g_uri_parse(bucket->endpoint, G_URI_FLAGS_ENCODED, NULL);
        host = g_uri_get_host(uri);
    }
    setup->honours_condition = !host || g_str_has_suffix(host, ".amazonaws.com");
    if (host && g_hostname_is_ip_address(host))
        bucket->path_style = TRUE;
    else if (by_path || hosted)
        bucket->path_style = by_path ? is(by_path, "true") : !is(hosted, "true");
    else if (is(style, "path") || is(style, "virtual"))
        bucket->path_style = is(style, "path");
    else /* a dot in the name would not match the certificate */
        bucket->path_style = !is_host_label(bucket->name) || (host && !of_hadoop);
    return TRUE;
}

static gboolean use_customer_key(XtS3Bucket *bucket, const char *key, GError **error)
{
    gsize len = 0;
    g_autofree guint8 *bytes = g_base64_decode(either(key, ""), &len);
    g_autofree char *md5 = xt_remote_checksum(G_CHECKSUM_MD5, xt_view(bytes, len));

    if (len != CUSTOMER_KEY_BYTES)
        return xt_fail(error, XT_ERROR_USAGE, "SSE-C needs a key of %d bytes, in base64", CUSTOMER_KEY_BYTES);
    xt_properties_set(bucket->with_content, "x-amz-server-side-encryption-customer-algorithm", "AES256");
    xt_properties_set(bucket->with_content, CUSTOMER_KEY, key);
    xt_properties_set(bucket->with_content, CUSTOMER_KEY "-md5", md5);
    return TRUE;
}

static gboolean read_encryption(XtS3Bucket *bucket, const Settings *settings, GError **error)
{
    static const char *const spellings[][3] = {
        { "AES256", "AES256", "s3" },
        { "aws:kms", "SSE-KMS", "kms" },
        { "aws:kms:dsse", "DSSE-KMS", "dsse-kms" },
    };
    const char *kind = either(find(settings, "s3.sse.type", "server_side_encryption", "encryption.algorithm"),
                              hadoop(settings, "server-side-encryption-algorithm"));
    const gboolean is_customers = is(kind, "SSE-C") || is(kind, "custom");
    const char *key = either(
        find(settings, "s3.sse.key", is_customers ? "sse_customer_key_base64" : "sse_kms_key_id", "encryption.key"),
        hadoop(settings, "server-side-encryption.key"));

    if (!kind || is(kind, "none"))
        return TRUE;
    if (is_customers)
        return use_customer_key(bucket, key, error);
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (!is(kind, spellings[i][0]) && !is(kind, spellings[i][1]) && !is(kind, spellings[i][2]))
            continue;
        xt_properties_set(bucket->with_creation, "x-amz-server-side-encryption", spellings[i][0]);
        if (key && i > 0)
            xt_properties_set(bucket->with_creation, "x-amz-server-side-encryption-aws-kms-key-id", key);
        return TRUE;
    }
    return xt_fail(error, XT_ERROR_USAGE, "the encryption of S3 must be AES256, SSE-KMS, DSSE-KMS or SSE-C");
}

XtHttpRequest xt_s3_request(const char *method, const char *key)
{
    XtHttpRequest request = xt_http_request(method, "");

    xt_http_add_path(&request, key, "/");
    return request;
}

void xt_s3_add_headers(XtHttpRequest *request, GHashTable *headers)
{
    GHashTableIter iter;
    gpointer name, value;

    g_hash_table_iter_init(&iter, headers);
    while (g_hash_table_iter_next(&iter, &name, &value))
        xt_http_set_header(request, name, value);
}

static void address(const XtS3Bucket *bucket, const char *region, XtHttpRequest *request)
{
    g_autofree char *of_aws = bucket->endpoint ? NULL : xt_aws_public_endpoint("s3", region);
    g_autofree char *label = g_strconcat(bucket->name, ".", NULL);
    g_auto(XtHttpRequest) server = xt_http_request("GET", either(bucket->endpoint, of_aws));
    const XtView host = xt_http_host(&server);
    const XtBuffer key = request->path;
    /* object_store's users put the bucket in the endpoint themselves. */
    const gboolean needs_label = !bucket->path_style && !(bucket->endpoint && xt_view_has_prefix(host, label));

    xt_buffer_printf(&request->origin, "%.*s%s%.*s", (int)(server.origin.len - host.len), server.origin.text,
                     needs_label ? label : "", XT_VIEW_ARGS(host));
    if (bucket->path_style)
        xt_http_add_path(&server, bucket->name, "");
    if (server.path.len == 1)
        server.path.len = 0;
    if (key.len > 1 || server.path.len == 0)
        xt_buffer_put_view(&server.path, xt_buffer_view(&key));
    request->path = server.path;
    server.path = key;
}

static void sign(XtHttpRequest *request, const XtCredential *credential, gpointer data)
{
    XtS3Bucket *bucket = data;
    const char *region = g_atomic_pointer_get(&bucket->region);

    address(bucket, region, request);
    xt_s3_add_headers(request, bucket->always);
    request->secret = g_hash_table_lookup(bucket->with_content, CUSTOMER_KEY);
    xt_aws_sign(request, credential, "s3", region);
}

static gboolean learn_region(XtS3Bucket *bucket, const XtHttpReply *reply)
{
    g_auto(XtArena) arena = { 0 };
    const char *region = xt_http_reply_header(reply, "x-amz-bucket-region");
    const gboolean is_elsewhere =
        reply->status == 301 || reply->status == 307 ||
        (reply->status == 400 && (!*reply->code || is(reply->code, "AuthorizationHeaderMalformed") ||
                                  is(reply->code, "IllegalLocationConstraintException")));

    if (is_elsewhere && !region)
        region = xt_xml_text(xt_xml_parse(&arena, xt_buffer_view(&reply->body), NULL), "Region");
    if (!is_elsewhere || !region || !xt_aws_is_region(region))
        return FALSE;
    g_atomic_pointer_set(&bucket->region, g_intern_string(region));
    return TRUE;
}

static XtHttpVerdict judge(const XtHttpReply *reply, gpointer bucket)
{
    if (learn_region(bucket, reply))
        return XT_HTTP_AGAIN_NOW;
    /* Another write to this key is under way, and may yet fail. */
    if (is(reply->code, "ConditionalRequestConflict") || is(reply->code, "OperationAborted"))
        return XT_HTTP_AGAIN_LATER;
    return xt_aws_judge(reply, NULL);
}

void xt_s3_close(gpointer service)
{
    XtS3Bucket *bucket = service;

    g_hash_table_unref(bucket->always);
    g_hash_table_unref(bucket->with_content);
    g_hash_table_unref(bucket->with_creation);
    xt_aws_free(bucket->aws);
    g_free(bucket->endpoint);
    g_free(bucket->name);
    g_free(bucket);
}

static gboolean configure(XtS3Bucket *bucket, const Settings *settings, XtRemoteSetup *setup, GError **error)
{
    const XtAwsOptions options = read_identity(settings);
    const char *acl = find(settings, "s3.acl", "acl", NULL);

    if (!*bucket->name || bucket->name[strspn(bucket->name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.")])
        return xt_fail(error, XT_ERROR_USAGE, "it names no valid bucket; write s3://BUCKET/PATH");
    read_proxy(settings, &setup->settings);
    if (!(bucket->aws = xt_aws_new(&options, &setup->settings, error)))
        return FALSE;
    bucket->region = g_intern_string(either(xt_aws_region(bucket->aws), "us-east-1"));
    if (is(find(settings, NULL, "request_payer", "requester.pays.enabled"), "true"))
        xt_properties_set(bucket->always, "x-amz-request-payer", "requester");
    if (acl || is(hadoop(settings, "acl.default"), "BucketOwnerFullControl"))
        xt_properties_set(bucket->with_creation, "x-amz-acl", either(acl, "bucket-owner-full-control"));
    setup->service = (XtHttpService){ xt_aws_credentials(bucket->aws), sign, judge, bucket };
    return read_address(bucket, settings, setup, error) && read_encryption(bucket, settings, error);
}

gpointer xt_s3_open(const char *origin, GHashTable *properties, XtRemoteSetup *setup, GError **error)
{
    XtS3Bucket *bucket = g_new0(XtS3Bucket, 1);

    bucket->name = g_strdup(strrchr(origin, '/') + 1);
    bucket->always = xt_properties_new();
    bucket->with_content = xt_properties_new();
    bucket->with_creation = xt_properties_new();
    if (configure(bucket, &(Settings){ properties, bucket->name }, setup, error))
        return bucket;
    xt_s3_close(bucket);
    return NULL;
}
