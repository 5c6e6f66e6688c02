#include "xt-aws-private.h"
#include "xt-properties.h"

static void fill(const char **slot, GHashTable *properties, const char *name, const char *iceberg_key)
{
    g_autofree char *prefixed = g_strconcat("aws_", name, NULL);

    if (!*slot)
        *slot = xt_properties_find(properties, prefixed, name, iceberg_key, NULL);
}

void xt_aws_options_read(XtAwsOptions *options, GHashTable *properties)
{
    const char *skip = xt_properties_find(properties, "aws_skip_signature", "skip_signature", NULL);

    /* The three belong together: a token of other keys would spoil these. */
    if (!options->access_key && !options->secret_key) {
        fill(&options->access_key, properties, "access_key_id", "client.access-key-id");
        fill(&options->secret_key, properties, "secret_access_key", "client.secret-access-key");
        fill(&options->session_token, properties, "session_token", "client.session-token");
    }
    fill(&options->profile, properties, "profile", "client.profile-name");
    fill(&options->region, properties, "region", "client.region");
    fill(&options->region, properties, "default_region", "client.assume-role.region");
    fill(&options->role_arn, properties, "role_arn", "client.assume-role.arn");
    fill(&options->role_arn, properties, "iam_role_arn", "client.role-arn");
    fill(&options->role_session_name, properties, "role_session_name", "client.assume-role.session-name");
    fill(&options->external_id, properties, "external_id", "client.assume-role.external-id");
    fill(&options->web_identity_token_file, properties, "web_identity_token_file", NULL);
    fill(&options->sts_endpoint, properties, "endpoint_url_sts", NULL);
    options->anonymous |= skip && g_ascii_strcasecmp(skip, "true") == 0;
}

const char *xt_aws_named_profile(const XtAws *aws)
{
    const char *name = aws->options.profile ? aws->options.profile : xt_aws_env("AWS_PROFILE");

    return name ? name : xt_aws_env("AWS_DEFAULT_PROFILE");
}

const char *xt_aws_profile_setting(const XtAws *aws, const char *key)
{
    const char *name = xt_aws_named_profile(aws);

    return xt_aws_profiles_get(aws->profiles, "profile", name ? name : "default", key);
}

gboolean xt_aws_is_region(const char *text)
{
    gsize len = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");

    return len > 0 && len < 64 && !text[len];
}

XtAws *xt_aws_new(const XtAwsOptions *options, XtHttpSettings *settings, GError **error)
{
    g_autoptr(XtAws) aws = g_new0(XtAws, 1);
    XtAwsOptions *own = &aws->options;
    const char **texts[] = {
        &own->access_key, &own->secret_key,        &own->session_token,           &own->profile,     &own->region,
        &own->role_arn,   &own->role_session_name, &own->web_identity_token_file, &own->external_id, &own->sts_endpoint
    };

    *own = *options;
    aws->texts = g_string_chunk_new(256);
    if (!(aws->profiles = xt_aws_profiles_load(error)))
        return NULL;
    if (!own->region && !(own->region = xt_aws_env("AWS_REGION")) && !(own->region = xt_aws_env("AWS_DEFAULT_REGION")))
        own->region = xt_aws_profile_setting(aws, "region");
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i])
            *texts[i] = g_string_chunk_insert(aws->texts, *texts[i]);
    if (own->region && !xt_aws_is_region(own->region)) {
        xt_fail(error, XT_ERROR_USAGE, "the AWS region must be a name such as eu-west-1");
        return NULL;
    }
    if (!own->access_key != !own->secret_key) {
        xt_fail(error, XT_ERROR_USAGE, "the options give only one of the AWS access key and its secret; give both");
        return NULL;
    }
    if (!settings->ca_file && !(settings->ca_file = xt_aws_env("AWS_CA_BUNDLE")))
        settings->ca_file = xt_aws_profile_setting(aws, "ca_bundle");
    aws->http = xt_http_new(settings);
    aws->credentials = xt_credentials_new(xt_aws_chain, aws);
    return g_steal_pointer(&aws);
}

void xt_aws_free(XtAws *aws)
{
    if (!aws)
        return;
    xt_credentials_free(aws->credentials);
    xt_http_free(aws->http);
    g_clear_pointer(&aws->profiles, g_hash_table_unref);
    g_string_chunk_free(aws->texts);
    g_free(aws);
}

const char *xt_aws_region(const XtAws *aws)
{
    return aws->options.region;
}

XtCredentials *xt_aws_credentials(XtAws *aws)
{
    return aws->credentials;
}

const char *xt_aws_custom_endpoint(const XtAws *aws, const char *service)
{
    g_autofree char *capitals = g_ascii_strup(service, -1);
    g_autofree char *variable = g_strconcat("AWS_ENDPOINT_URL_", capitals, NULL);
    g_autofree char *key = g_strconcat(service, ".endpoint_url", NULL);
    const char *services = xt_aws_profile_setting(aws, "services");
    const char *ignore = xt_aws_env("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS");
    const char *const found[] = {
        xt_aws_env(variable),
        xt_aws_env("AWS_ENDPOINT_URL"),
        services ? xt_aws_profiles_get(aws->profiles, "services", services, key) : NULL,
        xt_aws_profile_setting(aws, key),
        xt_aws_profile_setting(aws, "endpoint_url"),
    };

    for (gsize i = 0; i < G_N_ELEMENTS(found) && !(ignore && g_ascii_strcasecmp(ignore, "true") == 0); i++)
        if (found[i])
            return found[i];
    return NULL;
}

char *xt_aws_public_endpoint(const char *service, const char *region)
{
    static const char *const domains[][2] = {
        { "cn-", "amazonaws.com.cn" },   { "eusc-", "amazonaws.eu" }, { "us-iso-", "c2s.ic.gov" },
        { "us-isob-", "sc2s.sgov.gov" }, { "", "amazonaws.com" },
    };
    gsize i = 0;

    while (!g_str_has_prefix(region, domains[i][0]))
        i++;
    return g_strdup_printf("https://%s.%s.%s", service, region, domains[i][1]);
}

XtHttpVerdict xt_aws_judge(const XtHttpReply *reply, gpointer unused)
{
    static const char *const later[] = { "SlowDown",
                                         "Throttling",
                                         "ThrottlingException",
                                         "RequestLimitExceeded",
                                         "RequestTimeout",
                                         "TooManyRequestsException",
                                         "IDPCommunicationError",
                                         NULL };
    static const char *const expired[] = { "ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired",
                                           "InvalidToken", "InvalidAccessKeyId",    NULL };

    if (g_strv_contains(later, reply->code))
        return XT_HTTP_AGAIN_LATER;
    return g_strv_contains(expired, reply->code) ? XT_HTTP_RENEW : XT_HTTP_USUAL;
}
