/* xt-azure-settings.h: how to reach one storage account, out of the four places that may say so. */
#pragma once
#include "xt-arena.h"
#include "xt-error.h"

/* Of abfss://CONTAINER@ACCOUNT.dfs.core.windows.net. */
typedef struct {
    const char *container, *account;
    const char *host;                 /* as it was written */
    const char *blob_host, *dfs_host; /* those of the account's two APIs */
} XtAzureAddress;

typedef enum {
    XT_AZURE_UNSET,
    XT_AZURE_ANONYMOUS,
    XT_AZURE_SHARED_KEY,
    XT_AZURE_SAS,
    XT_AZURE_TOKEN,
    XT_AZURE_CLIENT_SECRET,
    XT_AZURE_WORKLOAD,
    XT_AZURE_MANAGED,
} XtAzureMethod;

/* Any text may be NULL. */
typedef struct {
    XtAzureMethod method;
    const char *place; /* for messages: "the environment" */
    const char *endpoint;
    const char *key, *sas, *token;
    const char *client_id, *client_secret, *token_file;
    const char *tenant, *authority, *token_url;
    const char *object_id, *resource_id, *identity_url;
} XtAzureSettings;

/* For a location without a host. Returns: NULL if no setting names an account. */
const char *xt_azure_default_account(GHashTable *properties);
/* Sets a method, which is the managed identity if nothing says otherwise. The texts live in @arena. */
gboolean xt_azure_settings_read(XtAzureSettings *settings, XtArena *arena, const XtAzureAddress *address,
                                GHashTable *properties, GError **error) XT_CHECKED;
