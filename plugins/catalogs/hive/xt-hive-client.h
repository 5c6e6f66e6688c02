/* xt-hive-client.h: calls to a Hive Metastore, at the first of its URIs that answers. */
#pragma once
#include "xt-catalog.h"
#include "xt-hive-socket.h"
#include "xt-thrift-binary.h"

/* XtCatalog.data. */
typedef struct {
    XtJob *job;
    const char *user;
    gint64 timeout_s;
    gint64 lock_wait_s, lock_lease_s;
    gint64 batch; /* partitions in one call */
    gboolean locks;

    /* Private: */
    GPtrArray *uris; /* of GUri */
    guint current;
    XtHiveSocket *socket; /* NULL between connections */
    gint32 sequence;
} XtHiveClient;

/* Reads the settings, and connects. */
XtHiveClient *xt_hive_client_new(const XtCatalog *catalog, GError **error);
void xt_hive_client_free(XtHiveClient *client);

typedef enum {
    XT_HIVE_ONCE = 1 << 0,     /* a failed connection is XT_ERROR_OUTCOME_UNKNOWN, and no cause to send it again */
    XT_HIVE_PERSISTS = 1 << 1, /* it gets a few seconds even if the job is cancelled */
} XtHiveManner;

/* A method. The exceptions that it declares are numbered; any but these three is XT_ERROR_IO. */
typedef struct {
    const char *name;
    XtHiveManner manner;
    gint16 not_found, conflict, refused; /* 0 if none stands for that XtError */
} XtHiveMethod;

/* Returns: (transfer full): a struct, whose field 0 is the method's result. */
XtWire *xt_hive_call(XtHiveClient *client, const XtHiveMethod *method, const XtWire *arguments, GError **error);
/* The same, for a caller that needs no result. */
XT_CHECKED gboolean xt_hive_run(XtHiveClient *client, const XtHiveMethod *method, const XtWire *arguments,
                                GError **error);

/* Sets @first_id and the next field of @parent to the database and the table of @name, in Hive's lower case. */
void xt_hive_put_name(XtWire *parent, gint16 first_id, const XtTableName *name);
