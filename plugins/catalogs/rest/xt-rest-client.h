/* xt-rest-client.h: calls to an Iceberg REST catalog, as its /v1/config wants them. */
#pragma once
#include "xt-rest-oauth.h"

/* XtCatalog.data. */
typedef struct {
    XtService service;
    XtRestOAuth *oauth;
    char *uri;
    GHashTable *properties; /* the server's defaults, the user's over them, and the server's overrides over both */
    gboolean cannot_vend;   /* the catalog has failed a request that asked for storage credentials */
} XtRestClient;

/* Asks for the configuration. */
XtRestClient *xt_rest_client_new(const XtCatalog *catalog, GError **error);
void xt_rest_client_free(XtRestClient *client);

/* A request to .../namespaces, and below it to @levels, @resource and @table, as far as they are not NULL. */
XtHttpRequest xt_rest_request(const XtRestClient *client, const char *method, const char *const *levels,
                              const char *resource, const char *table);
/* As xt_service_call(). 404 is XT_ERROR_NOT_FOUND, 409 XT_ERROR_CONFLICT, and an invalid or unsupported request
 * XT_ERROR_REFUSED. */
JsonObject *xt_rest_call(XtRestClient *client, XtHttpRequest *request, JsonObject *body, guint *status, GError **error);
