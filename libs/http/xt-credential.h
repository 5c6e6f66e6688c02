/* xt-credential.h: credentials that may expire, and a thread-safe holder that renews them in time. */
#pragma once
#include "xt-error.h"

/* On whose behalf a request is made. Either function may be NULL, and so may a pointer to the whole. */
typedef struct {
    gboolean (*check)(gpointer data, GError **error); /* asked about once a second; FALSE ends the wait */
    void (*count)(gpointer data, guint64 sent, guint64 received);
    gpointer data;
} XtHttpCaller;

static inline gboolean xt_http_caller_check(const XtHttpCaller *caller, GError **error)
{
    return !caller || !caller->check || caller->check(caller->data, error);
}

/* Immutable once shared. The three values are nullable, and never appear in a message. */
typedef struct {
    char *source; /* for messages: "the environment", "the profile \"etl\"" */
    char *id, *secret, *token;
    gint64 expires_us; /* as g_get_real_time(); 0 for never */
} XtCredential;

/* Copies its arguments. */
XtCredential *xt_credential_new(const char *source, const char *id, const char *secret, const char *token);
void xt_credential_unref(XtCredential *credential);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtCredential, xt_credential_unref)

/* Returns: (transfer full): the trimmed text of a small file, such as a mounted token. Fails with XT_ERROR_IO. */
char *xt_credential_read_file(const char *path, GError **error);

typedef struct XtCredentials XtCredentials;
/* Called by one thread at a time. Returns: (transfer full) */
typedef XtCredential *(*XtCredentialFunc)(gpointer data, const XtHttpCaller *caller, GError **error);

/* Fetches nothing yet. @data must outlive the holder. */
XtCredentials *xt_credentials_new(XtCredentialFunc fetch, gpointer data);
/* Renews five minutes before the end, or halfway if that is later. While the old one is valid, other threads do not
 * wait, and a failure to renew is no error. Never fails with a code that speaks of a file, such as
 * XT_ERROR_NOT_FOUND. Returns: (transfer full) */
XtCredential *xt_credentials_get(XtCredentials *credentials, const XtHttpCaller *caller, GError **error);
/* A server took @credential for expired, so the next call fetches another unless that has happened already. */
void xt_credentials_reject(XtCredentials *credentials, const XtCredential *credential);
void xt_credentials_free(XtCredentials *credentials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtCredentials, xt_credentials_free)
