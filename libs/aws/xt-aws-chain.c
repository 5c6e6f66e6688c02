/* Which source of credentials applies. The files are read anew each time, since other tools renew what is in them. */
#include "xt-aws-private.h"

#define MAX_SOURCE_PROFILES 8

typedef struct {
    XtAws *aws;
    const XtHttpCaller *caller;
    GHashTable *profiles;
} Search;

static XtCredential *from_environment(GError **error)
{
    const char *id = xt_aws_env("AWS_ACCESS_KEY_ID"), *secret = xt_aws_env("AWS_SECRET_ACCESS_KEY");

    if (id && secret)
        return xt_credential_new("the environment", id, secret, xt_aws_env("AWS_SESSION_TOKEN"));
    xt_fail(error, XT_ERROR_USAGE, "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
    return NULL;
}

static const char *setting(const Search *search, const char *profile, const char *key)
{
    return xt_aws_profiles_get(search->profiles, "profile", profile, key);
}

static XtCredential *from_profile(const Search *search, const char *name, guint depth, GError **error);

static XtCredential *source_of_role(const Search *search, const char *name, guint depth, GError **error)
{
    const char *profile = setting(search, name, "source_profile"), *kind = setting(search, name, "credential_source");

    if (setting(search, name, "mfa_serial"))
        xt_fail(error, XT_ERROR_USAGE, "the AWS profile \"%s\" asks for an MFA code; use a credential_process", name);
    else if (profile && depth == MAX_SOURCE_PROFILES)
        xt_fail(error, XT_ERROR_USAGE, "the source_profile of the AWS profile \"%s\" leads in a circle", name);
    else if (profile)
        return from_profile(search, profile, depth + 1, error);
    else if (g_strcmp0(kind, "Environment") == 0)
        return from_environment(error);
    else if (g_strcmp0(kind, "EcsContainer") == 0)
        return xt_aws_container_role(search->aws, search->caller, error);
    else if (g_strcmp0(kind, "Ec2InstanceMetadata") == 0)
        return xt_aws_instance_role(search->aws, search->caller, error);
    else
        xt_fail(error, XT_ERROR_USAGE,
                "the AWS profile \"%s\" has a role_arn, but no source_profile, "
                "web_identity_token_file or known credential_source",
                name);
    return NULL;
}

static XtCredential *from_profile(const Search *search, const char *name, guint depth, GError **error)
{
    const XtAwsRole role = { setting(search, name, "role_arn"), setting(search, name, "role_session_name"),
                             setting(search, name, "external_id"), setting(search, name, "duration_seconds") };
    const char *id = setting(search, name, "aws_access_key_id"),
               *secret = setting(search, name, "aws_secret_access_key");
    const char *token_file = setting(search, name, "web_identity_token_file");
    const char *command = setting(search, name, "credential_process");
    g_autofree char *source = g_strdup_printf("the profile \"%s\"", name);
    g_autoptr(XtCredential) with = NULL;

    /* A profile that is some role's source gives its keys, even if it has a role too. */
    if (id && secret && (!role.arn || depth > 0))
        return xt_credential_new(source, id, secret, setting(search, name, "aws_session_token"));
    if (role.arn && token_file)
        return xt_aws_web_identity(search->aws, search->caller, &role, token_file, error);
    if (role.arn)
        return (with = source_of_role(search, name, depth, error))
                   ? xt_aws_assume_role(search->aws, search->caller, &role, with, error)
                   : NULL;
    if (command)
        return xt_aws_run_process(search->caller, name, command, error);
    if (setting(search, name, "sso_account_id"))
        xt_fail(error, XT_ERROR_USAGE,
                "the AWS profile \"%s\" uses single sign-on; name another that has "
                "\"credential_process = aws configure export-credentials --profile %s\"",
                name, name);
    else
        xt_fail(error, XT_ERROR_USAGE, "the AWS profile \"%s\" %s", name,
                setting(search, name, "") ? "has no complete credentials"
                                          : "is in neither the config nor the credentials file");
    return NULL;
}

static gboolean has_credentials(const Search *search, const char *profile)
{
    return setting(search, profile, "aws_access_key_id") || setting(search, profile, "role_arn") ||
           setting(search, profile, "credential_process") || setting(search, profile, "sso_account_id");
}

static XtCredential *from_machine(const Search *search, GError **error)
{
    g_autoptr(GError) failure = NULL;
    XtCredential *credential;

    if (xt_aws_has_container_role())
        return xt_aws_container_role(search->aws, search->caller, error);
    if (!(credential = xt_aws_instance_role(search->aws, search->caller, &failure)))
        xt_fail(error, failure->code,
                "no AWS credentials are in the options, the environment or the profile, and %s; "
                "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE",
                failure->message);
    return credential;
}

static XtCredential *find_own(XtAws *aws, const XtHttpCaller *caller, GError **error)
{
    const XtAwsOptions *options = &aws->options;
    const XtAwsRole role = { xt_aws_env("AWS_ROLE_ARN"), xt_aws_env("AWS_ROLE_SESSION_NAME") };
    const char *token_file = xt_aws_env("AWS_WEB_IDENTITY_TOKEN_FILE"), *named = xt_aws_named_profile(aws);
    const char *profile = named ? named : "default";
    g_autoptr(GHashTable) profiles = NULL;
    Search search = { aws, caller };

    if (options->access_key)
        return xt_credential_new("the keys in the options", options->access_key, options->secret_key,
                                 options->session_token);
    if (!options->profile && (xt_aws_env("AWS_ACCESS_KEY_ID") || xt_aws_env("AWS_SECRET_ACCESS_KEY")))
        return from_environment(error);
    if (!(profiles = xt_aws_profiles_load(error)))
        return NULL;
    search.profiles = profiles;
    if (!options->profile && role.arn && token_file && !(named && setting(&search, named, "role_arn")))
        return xt_aws_web_identity(aws, caller, &role, token_file, error);
    if (has_credentials(&search, profile) || (named && !setting(&search, named, "")))
        return from_profile(&search, profile, 0, error);
    return from_machine(&search, error);
}

XtCredential *xt_aws_chain(gpointer aws, const XtHttpCaller *caller, GError **error)
{
    const XtAwsOptions *options = &((XtAws *)aws)->options;
    const XtAwsRole role = { options->role_arn, options->role_session_name, options->external_id };
    g_autoptr(XtCredential) own = NULL;

    if (options->anonymous)
        return xt_credential_new("none, as the options ask", NULL, NULL, NULL);
    if (role.arn && options->web_identity_token_file)
        return xt_aws_web_identity(aws, caller, &role, options->web_identity_token_file, error);
    if (!(own = find_own(aws, caller, error)))
        return NULL;
    return role.arn ? xt_aws_assume_role(aws, caller, &role, own, error) : g_steal_pointer(&own);
}
