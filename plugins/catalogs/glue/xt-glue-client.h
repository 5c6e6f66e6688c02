/* xt-glue-client.h: calls to the AWS Glue Data Catalog. */
#pragma once
#include "xt-json-build.h"
#include "xt-service.h"

/* XtCatalog.data. */
typedef struct {
    XtService service;
    char *endpoint;
    const char *catalog_id; /* NULL for the account's own */
    gboolean archives;      /* Glue keeps the entry's earlier versions, of which an account may have only so many */
    gint64 batch;           /* the user's limit on partitions in one call */
} XtGlueClient;

XtGlueClient *xt_glue_client_new(const XtCatalog *catalog, GError **error);
void xt_glue_client_free(XtGlueClient *client);

/* Returns: (transfer full): a request that names the database, and the table under @table_key unless that is NULL. */
JsonObject *xt_glue_request(const XtTableName *name, const char *table_key);
/* Sets a member to the name of a database or table, in Glue's lower case. */
void xt_glue_set_name(JsonObject *json, const char *key, const char *name);

/* A missing entity is XT_ERROR_NOT_FOUND, and a taken name or a stale version XT_ERROR_CONFLICT. Only a change of a
 * table is never sent twice. Returns: (transfer full) */
JsonObject *xt_glue_call(XtGlueClient *client, const char *action, JsonObject *request, GError **error);
/* The same, for a caller that needs no reply. */
XT_CHECKED gboolean xt_glue_run(XtGlueClient *client, const char *action, JsonObject *request, GError **error);

typedef gboolean (*XtGlueItemFunc)(JsonObject *item, gpointer data, GError **error);

/* Calls @func for each object in the array @member of each page. */
XT_CHECKED gboolean xt_glue_for_each(XtGlueClient *client, const char *action, JsonObject *request, const char *member,
                                     XtGlueItemFunc func, gpointer data, GError **error);
