/* xt-s3.h: one bucket of S3 or a compatible server. */
#pragma once
#include "xt-aws.h"
#include "xt-remote.h"

typedef struct {
    XtAws *aws;
    char *name;
    char *endpoint; /* NULL for AWS's own, which follows the region */
    gboolean path_style;
    const char *region; /* atomic and interned: a reply may correct it */

    /* Headers, as properties: for every request, for those that move a file's bytes, and for those that make a file. */
    GHashTable *always, *with_content, *with_creation;
} XtS3Bucket;

gpointer xt_s3_open(const char *origin, GHashTable *properties, XtRemoteSetup *setup, GError **error);
void xt_s3_close(gpointer service);

/* A request for @key, or for the bucket if that is "". The bucket's address is added when it is signed. */
XtHttpRequest xt_s3_request(const char *method, const char *key);
void xt_s3_add_headers(XtHttpRequest *request, GHashTable *headers);

gboolean xt_s3_put(const XtRemoteCall *call, XtView bytes, XtWriteMode mode, GError **error);
gpointer xt_s3_begin_upload(const XtRemoteCall *call, XtWriteMode mode, GError **error);
gboolean xt_s3_upload_part(const XtRemoteCall *call, gpointer data, const XtRemotePart *part, GError **error);
gboolean xt_s3_complete_upload(const XtRemoteCall *call, gpointer data, XtWriteMode mode, GError **error);
void xt_s3_end_upload(const XtRemoteCall *call, gpointer data, gboolean completed);
