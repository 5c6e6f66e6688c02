/* xt-gcs-identity.h: Google's credentials. */
#pragma once
#include "xt-http.h"
#include "xt-json-tree.h"

/* The first of the four that is set counts. With none, application default credentials are looked for. */
typedef struct {
    gboolean anonymous;
    char *token;
    JsonObject *document; /* as in a credentials file */
    char *file;           /* read anew for each token, since keys are rotated */

    gboolean only_metadata; /* of the default places */
    char *token_url;        /* nullable: in place of the document's */
    char *impersonated;     /* nullable: the service account to act as */
    XtHttp *http;
} XtGcsIdentity;

/* An XtCredentialFunc of an XtGcsIdentity. The credential's id is the project whose quota is used, if any. */
XtCredential *xt_gcs_fetch_credential(gpointer data, const XtHttpCaller *caller, GError **error);
void xt_gcs_identity_clear(XtGcsIdentity *identity);

/* Returns: (transfer full): a JWT of the JSON @claims, signed with RS256 by the key in @pem. @key_id is nullable. */
char *xt_gcs_sign_jwt(XtView claims, const char *pem, const char *key_id, GError **error);
