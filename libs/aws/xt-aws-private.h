#pragma once
#include "xt-aws.h"

struct XtAws {
    XtAwsOptions options; /* their texts are in @texts */
    GStringChunk *texts;
    GHashTable *profiles; /* as they were at the start */
    XtHttp *http;
    XtCredentials *credentials;
};

/* Returns: NULL for a variable that is empty, too. */
static inline const char *xt_aws_env(const char *name)
{
    const char *value = g_getenv(name);

    return value && *value ? value : NULL;
}

/* Returns: (transfer full): the settings of ~/.aws/config and ~/.aws/credentials. Missing files are no error. */
GHashTable *xt_aws_profiles_load(GError **error);
/* Adds those of one file. A setting that is nested in another is "outer.inner". */
void xt_aws_profiles_parse(GHashTable *profiles, const char *text, gboolean is_config);
/* @kind is "profile" or "services". The key "" tells whether the section exists. */
const char *xt_aws_profiles_get(GHashTable *profiles, const char *kind, const char *name, const char *key);
/* Returns: the profile that the options or the environment name, or NULL. */
const char *xt_aws_named_profile(const XtAws *aws);

void xt_aws_sign_at(XtHttpRequest *request, const XtCredential *credential, const char *service, const char *region,
                    gint64 seconds);

/* An XtCredentialFunc for an XtAws. */
XtCredential *xt_aws_chain(gpointer aws, const XtHttpCaller *caller, GError **error);

typedef struct {
    const char *arn, *session_name, *external_id, *duration_seconds;
} XtAwsRole;

XtCredential *xt_aws_assume_role(XtAws *aws, const XtHttpCaller *caller, const XtAwsRole *role,
                                 const XtCredential *with, GError **error);
XtCredential *xt_aws_web_identity(XtAws *aws, const XtHttpCaller *caller, const XtAwsRole *role, const char *token_file,
                                  GError **error);
XtCredential *xt_aws_run_process(const XtHttpCaller *caller, const char *profile, const char *command, GError **error);
gboolean xt_aws_has_container_role(void);
XtCredential *xt_aws_container_role(XtAws *aws, const XtHttpCaller *caller, GError **error);
XtCredential *xt_aws_instance_role(XtAws *aws, const XtHttpCaller *caller, GError **error);
