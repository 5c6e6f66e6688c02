/* xt-hdfs.h: one file system of HDFS, through WebHDFS. */
#pragma once
#include "xt-remote.h"

#define XT_HDFS_API_PATH "/webhdfs/v1"
/* Files that are being written have these around a UUID as their names. */
#define XT_HDFS_TEMPORARY_PREFIX ".xtkit-"
#define XT_HDFS_TEMPORARY_SUFFIX ".tmp"

typedef struct {
    GHashTable *site;
    char *authority;
    GStrv namenodes;     /* their URLs */
    gint active;         /* atomic: the index of the one to ask */
    char permission[8];  /* of new files, in octal */
    gint needs_kerberos; /* atomic: a reply may show it */
    char *own_token;     /* the last that we got by Kerberos, to be cancelled */
    XtHttp *http;        /* for those */
    XtCredentials *credentials;

    GMutex lock;           /* of the rest */
    gint64 loyal_until_us; /* until then, the active one is left only for a good reason */
    GHashTable *swept;     /* the folders that were searched for forgotten temporary files */
    gint64 swept_us;       /* since when */
    XtBuffer datanode;     /* the URL of the last redirected read, without its file and range */
    guint reads;           /* that could have gone there */
} XtHdfs;

gpointer xt_hdfs_open(const char *origin, GHashTable *properties, XtRemoteSetup *setup, GError **error);
void xt_hdfs_close(gpointer service);
/* A namenode's address is added when it is signed. */
XtHttpRequest xt_hdfs_request(const char *method, const char *key, const char *operation);
/* Requests of this service go to the active namenode. With no @credentials, they use SPNEGO. */
XtHttpService xt_hdfs_service(XtHdfs *hdfs, XtCredentials *credentials);

/* An XtCredentialFunc. The credential has a delegation token, or a user name as its id, or neither for SPNEGO. */
XtCredential *xt_hdfs_fetch_credential(gpointer data, const XtHttpCaller *caller, GError **error);
void xt_hdfs_identify(const XtHdfs *hdfs, XtHttpRequest *request, const XtCredential *credential);
void xt_hdfs_cancel_token(XtHdfs *hdfs);

/* Gets each entry of a page, by its name. The size of a folder is the number of its entries, or -1. */
typedef void (*XtHdfsEntryFunc)(const XtEntry *entry, gpointer data);
/* One page of the folder @key. @last: (out) (transfer full) (optional): where the next starts, or NULL at the end. */
gboolean xt_hdfs_list_page(const XtRemoteCall *call, const char *key, const char *after, XtHdfsEntryFunc func,
                           gpointer data, char **last, GError **error);
gboolean xt_hdfs_is_temporary(const char *name);

gboolean xt_hdfs_get(const XtRemoteCall *call, XtRemoteRange *range, GError **error);
gboolean xt_hdfs_put(const XtRemoteCall *call, XtView bytes, XtWriteMode mode, GError **error);
gboolean xt_hdfs_complete_upload(const XtRemoteCall *call, gpointer spool, XtWriteMode mode, GError **error);
