#include "xt-credential.h"

#include <errno.h>
#include <stdio.h>

#define RENEW_AHEAD_US (5 * G_TIME_SPAN_MINUTE)
#define RENEW_AGAIN_US (10 * G_TIME_SPAN_SECOND)
#define CHECK_EVERY_US (100 * G_TIME_SPAN_MILLISECOND)
#define MAX_FILE_BYTES ((gsize)1 << 20)

XtCredential *xt_credential_new(const char *source, const char *id, const char *secret, const char *token)
{
    XtCredential *credential = g_atomic_rc_box_new(XtCredential);

    *credential = (XtCredential){ g_strdup(source), g_strdup(id), g_strdup(secret), g_strdup(token) };
    return credential;
}

static void credential_clear(gpointer data)
{
    XtCredential *credential = data;

    g_free(credential->source);
    g_free(credential->id);
    g_free(credential->secret);
    g_free(credential->token);
}

void xt_credential_unref(XtCredential *credential)
{
    if (credential)
        g_atomic_rc_box_release_full(credential, credential_clear);
}

char *xt_credential_read_file(const char *path, GError **error)
{
    g_autofree char *text = g_malloc(MAX_FILE_BYTES + 1);
    FILE *file = fopen(path, "re");
    gsize len = file ? fread(text, 1, MAX_FILE_BYTES + 1, file) : 0;
    int cause = !file || ferror(file) ? errno : len > MAX_FILE_BYTES ? EFBIG : 0;

    if (file)
        fclose(file);
    if (cause) {
        xt_fail(error, XT_ERROR_IO, "%s: cannot read it: %s", path, g_strerror(cause));
        return NULL;
    }
    return g_strstrip(g_strndup(text, len));
}

struct XtCredentials {
    XtCredentialFunc fetch;
    gpointer data;

    GMutex lock; /* of the rest */
    GCond fetched;
    gboolean fetching;
    guint64 fetches;
    GError *failure; /* of the last fetch, for the threads that waited for it */
    XtCredential *current;
    gint64 renew_us;
};

XtCredentials *xt_credentials_new(XtCredentialFunc fetch, gpointer data)
{
    XtCredentials *credentials = g_new0(XtCredentials, 1);

    credentials->fetch = fetch;
    credentials->data = data;
    g_mutex_init(&credentials->lock);
    g_cond_init(&credentials->fetched);
    return credentials;
}

static gboolean is_valid(const XtCredential *credential)
{
    return credential && (!credential->expires_us || g_get_real_time() < credential->expires_us);
}

/* Called with the lock held, which it gives up meanwhile. */
static void renew(XtCredentials *credentials, const XtHttpCaller *caller)
{
    GError *failure = NULL;
    XtCredential *fresh;
    gint64 now;

    credentials->fetching = TRUE;
    g_mutex_unlock(&credentials->lock);
    fresh = credentials->fetch(credentials->data, caller, &failure);
    now = g_get_real_time();
    g_mutex_lock(&credentials->lock);
    if (fresh) {
        xt_credential_unref(credentials->current);
        credentials->current = fresh;
        credentials->renew_us = fresh->expires_us
                                    ? fresh->expires_us - CLAMP((fresh->expires_us - now) / 2, 0, RENEW_AHEAD_US)
                                    : G_MAXINT64;
    } else {
        credentials->renew_us = now + RENEW_AGAIN_US;
        if (!xt_error_is(failure, XT_ERROR_CANCELLED) && !xt_error_is(failure, XT_ERROR_USAGE)) {
            failure->domain = XT_ERROR;
            failure->code = XT_ERROR_IO;
        }
    }
    g_clear_error(&credentials->failure);
    credentials->failure = failure;
    credentials->fetching = FALSE;
    credentials->fetches++;
    g_cond_broadcast(&credentials->fetched);
}

XtCredential *xt_credentials_get(XtCredentials *credentials, const XtHttpCaller *caller, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&credentials->lock);
    const guint64 fetches = credentials->fetches;
    gboolean has_answer;

    while (credentials->fetching && !is_valid(credentials->current)) {
        g_cond_wait_until(&credentials->fetched, &credentials->lock, g_get_monotonic_time() + CHECK_EVERY_US);
        if (!xt_http_caller_check(caller, error))
            return NULL;
    }
    /* The outcome of a fetch that we waited for is ours too, unless its own caller gave up. */
    has_answer =
        credentials->fetches != fetches &&
        (credentials->failure ? !xt_error_is(credentials->failure, XT_ERROR_CANCELLED) : !!credentials->current);
    if (!has_answer && !credentials->fetching &&
        (!is_valid(credentials->current) || g_get_real_time() >= credentials->renew_us))
        renew(credentials, caller);
    /* A fresh one that our clock takes for expired is left for the server to judge. */
    if (credentials->current && (!credentials->failure || is_valid(credentials->current)))
        return g_atomic_rc_box_acquire(credentials->current);
    g_propagate_error(error, g_error_copy(credentials->failure));
    return NULL;
}

void xt_credentials_reject(XtCredentials *credentials, const XtCredential *credential)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&credentials->lock);

    if (credentials->current == credential)
        g_clear_pointer(&credentials->current, xt_credential_unref);
}

void xt_credentials_free(XtCredentials *credentials)
{
    if (!credentials)
        return;
    xt_credential_unref(credentials->current);
    g_clear_error(&credentials->failure);
    g_cond_clear(&credentials->fetched);
    g_mutex_clear(&credentials->lock);
    g_free(credentials);
}
