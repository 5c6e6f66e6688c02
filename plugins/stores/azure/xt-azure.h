/* xt-azure.h: one container of Azure Storage, through the blob API, which hierarchical accounts have too. */
#pragma once
#include "xt-azure-settings.h"
#include "xt-remote.h"

typedef struct {
    XtArena texts;
    XtAzureAddress address;
    XtAzureSettings settings;
    char *url;
    XtHttp *http; /* for tokens */
    XtCredentials *credentials;
} XtAzureContainer;

gpointer xt_azure_open(const char *origin, GHashTable *properties, XtRemoteSetup *setup, GError **error);
void xt_azure_close(gpointer service);
/* A request for the blob @key, or for the container if that is "". */
XtHttpRequest xt_azure_request(const XtRemoteCall *call, const char *method, const char *key);
/* Fails if the key of @call is the container's. */
gboolean xt_azure_check_key(const XtRemoteCall *call, GError **error);

/* An XtCredentialFunc. A shared key is the credential's secret. A SAS is its token, and the signature its secret. */
XtCredential *xt_azure_fetch_credential(gpointer container, const XtHttpCaller *caller, GError **error);
void xt_azure_sign(XtHttpRequest *request, const XtCredential *credential, gpointer container);

gboolean xt_azure_put(const XtRemoteCall *call, XtView bytes, XtWriteMode mode, GError **error);
gboolean xt_azure_complete_upload(const XtRemoteCall *call, gpointer spool, XtWriteMode mode, GError **error);
