/* xt-rest-oauth.h: bearer tokens, given or fetched with OAuth2 client credentials. */
#pragma once
#include "xt-service.h"

typedef struct XtRestOAuth XtRestOAuth;

/* Borrows @service and @properties. @oauth: (out): NULL if they have neither a token nor a credential. */
XT_CHECKED gboolean xt_rest_oauth_new(const XtService *service, const char *uri, GHashTable *properties,
                                      XtRestOAuth **oauth, GError **error);
XtCredentials *xt_rest_oauth_credentials(const XtRestOAuth *oauth);
void xt_rest_oauth_free(XtRestOAuth *oauth);
