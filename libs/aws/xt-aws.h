/* xt-aws.h: what all AWS services share: the region, endpoints, credentials and signatures. Thread-safe.
 *
 * Credentials are the first of: the options' keys, the environment's keys, a web identity, the profile (a role, keys or
 * a credential_process), the container's role, and the instance's role. With them, the options' role is assumed. */
#pragma once
#include "xt-http.h"

/* What a plugin found under its own keys. All are borrowed and nullable, and win over the environment. */
typedef struct {
    const char *access_key, *secret_key, *session_token;
    const char *profile, *region;
    const char *role_arn, *role_session_name, *external_id, *web_identity_token_file;
    const char *sts_endpoint;
    gboolean anonymous; /* requests go unsigned */
} XtAwsOptions;

/* Fills what is still unset from properties that are spelt as the environment's variables are, with or without
 * "AWS_", or as Iceberg's "client.*" keys. */
void xt_aws_options_read(XtAwsOptions *options, GHashTable *properties);

typedef struct XtAws XtAws;

/* Reads the configuration files, but makes no request. @settings serve the requests for credentials; if they have no
 * ca_file, they get AWS_CA_BUNDLE or the profile's, which lives as long as the result. Fails with XT_ERROR_USAGE. */
XtAws *xt_aws_new(const XtAwsOptions *options, XtHttpSettings *settings, GError **error);
void xt_aws_free(XtAws *aws);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtAws, xt_aws_free)

/* Returns: NULL if none is configured. */
const char *xt_aws_region(const XtAws *aws);
/* Whether @text is fit to be part of a host name. */
gboolean xt_aws_is_region(const char *text);
/* Returns: what AWS_ENDPOINT_URL_SERVICE, AWS_ENDPOINT_URL or the profile give for @service ("s3"), or NULL. */
const char *xt_aws_custom_endpoint(const XtAws *aws, const char *service);
/* Returns: (transfer full): "https://SERVICE.REGION.amazonaws.com", or its like in another partition. */
char *xt_aws_public_endpoint(const char *service, const char *region);
/* Returns: a key of the profile, such as "s3.addressing_style", or NULL. */
const char *xt_aws_profile_setting(const XtAws *aws, const char *key);

/* The three parts of an XtHttpService. */
XtCredentials *xt_aws_credentials(XtAws *aws);
/* Signature Version 4, over every header that is set. A credential without an id signs nothing. */
void xt_aws_sign(XtHttpRequest *request, const XtCredential *credential, const char *service, const char *region);
/* Knows the codes for throttling and for expired tokens. Ignores @unused. */
XtHttpVerdict xt_aws_judge(const XtHttpReply *reply, gpointer unused);
