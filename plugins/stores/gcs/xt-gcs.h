/* xt-gcs.h: one bucket of Google Cloud Storage, through the JSON API. */
#pragma once
#include "xt-gcs-identity.h"
#include "xt-remote.h"

typedef struct {
    char *name, *endpoint;
    char *payer;                    /* nullable: the project that a Requester Pays bucket bills */
    char *encryption_key, *key_sum; /* nullable, in base64 */
    XtGcsIdentity identity;
    XtCredentials *credentials;
} XtGcsBucket;

gpointer xt_gcs_open(const char *origin, GHashTable *properties, XtRemoteSetup *setup, GError **error);
void xt_gcs_close(gpointer service);

/* A request for the bucket's collection of objects, in the @api "storage/v1" or "upload/storage/v1". */
XtHttpRequest xt_gcs_request(const XtRemoteCall *call, const char *method, const char *api);
/* For the requests that move a file's bytes. */
void xt_gcs_add_encryption_key(const XtRemoteCall *call, XtHttpRequest *request);
/* Fails if the key of @call is the bucket's. */
gboolean xt_gcs_check_key(const XtRemoteCall *call, GError **error);

gboolean xt_gcs_put(const XtRemoteCall *call, XtView bytes, XtWriteMode mode, GError **error);
gboolean xt_gcs_complete_upload(const XtRemoteCall *call, gpointer spool, XtWriteMode mode, GError **error);
