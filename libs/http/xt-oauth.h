/* xt-oauth.h: asks for OAuth 2 access tokens. The credentials have a token, and are named after @source. */
#pragma once
#include "xt-http.h"

/* For a reply with access_token, and expires_in or Azure's expires_on. Returns: (transfer full) */
XtCredential *xt_oauth_fetch(XtHttp *http, const XtHttpCaller *caller, const XtHttpRequest *request, const char *source,
                             GError **error);
/* Posts a form of @fields: name, value, ..., NULL. Those whose value is NULL are left out. Returns: (transfer full) */
XtCredential *xt_oauth_post(XtHttp *http, const XtHttpCaller *caller, const char *url, const char *const *fields,
                            const char *source, GError **error);
