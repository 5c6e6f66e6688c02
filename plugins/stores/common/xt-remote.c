#include "xt-hash.h"
#include "xt-location.h"
#include "xt-number.h"
#include "xt-remote-private.h"

#define TIDYING_ATTEMPTS 4

gpointer xt_remote_open(const XtRemoteOps *ops, const char *origin, GHashTable *properties, GError **error)
{
    XtRemoteSetup setup = { 0 };
    XtRemote *remote;
    gpointer service;

    if (!xt_http_settings_read(&setup.settings, properties, error) ||
        !(service = ops->open(origin, properties, &setup, error)))
        return NULL;
    remote = g_new(XtRemote, 1);
    *remote = (XtRemote){ ops, service, xt_http_new(&setup.settings), setup.service };
    g_mutex_init(&remote->condition_lock);
    if (setup.honours_condition)
        remote->conditions[0] = remote->conditions[1] = XT_CONDITION_HONOURED;
    return remote;
}

void xt_remote_close(gpointer store)
{
    XtRemote *remote = store;

    remote->ops->close(remote->service);
    xt_http_free(remote->http);
    g_mutex_clear(&remote->condition_lock);
    g_free(remote);
}

static gboolean check_job(gpointer job, GError **error)
{
    return xt_job_check(job, error);
}

static void count_request(gpointer job, guint64 sent, guint64 received)
{
    xt_job_count_request(job, sent, received);
}

XtRemoteCall xt_remote_call(XtRemote *remote, XtJob *job, const char *location, const char *action)
{
    const char *path = location + xt_location_origin(xt_view_of(location)).len;

    return (
        XtRemoteCall){ remote, remote->service, path + (*path == '/'), action, job, { check_job, count_request, job } };
}

XtRemoteCall xt_remote_tidying(const XtRemoteCall *call)
{
    XtRemoteCall tidying = *call;

    tidying.caller.check = NULL;
    tidying.attempts = MIN(TIDYING_ATTEMPTS, xt_http_attempts(call->remote->http));
    return tidying;
}

static XtError meaning_of(const XtRemoteOps *ops, const XtHttpReply *reply)
{
    XtError usual = reply->status == 404   ? XT_ERROR_NOT_FOUND
                    : reply->status == 412 ? XT_ERROR_CONFLICT
                    : reply->status == 501 ? XT_ERROR_REFUSED
                                           : XT_ERROR_IO;

    return ops->classify ? ops->classify(reply, usual) : usual;
}

gboolean xt_remote_send(const XtRemoteCall *call, XtHttpRequest *request, XtHttpReply *reply, GError **error)
{
    XtError code;

    if (!request->service)
        request->service = &call->remote->http_service;
    if (call->attempts) {
        request->attempts = call->attempts;
        request->timeout_ms = 10000;
    }
    if (!xt_http_send(call->remote->http, &call->caller, request, reply, error)) {
        g_prefix_error(error, "cannot %s: ", call->action);
        return FALSE;
    }
    if (xt_http_succeeded(reply))
        return TRUE;
    code = request->once && reply->in_doubt ? XT_ERROR_OUTCOME_UNKNOWN : meaning_of(call->remote->ops, reply);
    if (code == XT_ERROR_CONFLICT)
        return xt_fail(error, code, "someone else created it first");
    if (code == XT_ERROR_NOT_FOUND || !reply->credential || reply->status >= 500)
        return xt_fail(error, code, "cannot %s: %s", call->action,
                       code == XT_ERROR_NOT_FOUND && !*reply->code ? "it does not exist" : reply->reason);
    return xt_fail(error, code, "cannot %s: %s (credentials: %s)", call->action, reply->reason,
                   reply->credential->source);
}

gboolean xt_remote_try(const XtRemoteCall *call, XtHttpRequest *request)
{
    const XtRemoteCall tidying = xt_remote_tidying(call);
    g_auto(XtHttpReply) reply = { 0 };
    g_autoptr(GError) failure = NULL;

    return xt_remote_send(&tidying, request, &reply, &failure);
}

gboolean xt_remote_fail_reply(const XtRemoteCall *call, const char *what, GError **error)
{
    return xt_fail(error, XT_ERROR_IO, "cannot %s: the server's reply %s; is the endpoint right?", call->action, what);
}

guint64 xt_remote_revision(const char *etag)
{
    if (!etag)
        return 0;
    etag += *etag == '"';
    return xt_hash64(xt_view(etag, strcspn(etag, "\"")), 0);
}

char *xt_remote_checksum(GChecksumType type, XtView bytes)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(type);
    guint8 sum[64];
    gsize len = sizeof sum;

    g_checksum_update(checksum, bytes.len ? bytes.data : sum, (gssize)bytes.len);
    g_checksum_get_digest(checksum, sum, &len);
    return g_base64_encode(sum, len);
}

gboolean xt_remote_parse_entry(const char *length, const char *date, const char *etag, XtEntry *entry)
{
    const gint64 seconds = xt_http_parse_date(date);

    if (!length || !xt_number_parse_between(xt_view_of(length), 0, G_MAXINT64, &entry->size) || seconds < 0 ||
        seconds > G_MAXINT64 / 1000000000)
        return FALSE;
    entry->modified_ns = seconds * 1000000000;
    entry->revision = xt_remote_revision(etag);
    return TRUE;
}

gboolean xt_remote_describe(const XtRemoteCall *call, const XtHttpReply *reply, XtEntry *entry, GError **error)
{
    return xt_remote_parse_entry(xt_http_reply_header(reply, "content-length"),
                                 xt_http_reply_header(reply, "last-modified"), xt_http_reply_header(reply, "etag"),
                                 entry) ||
           xt_remote_fail_reply(call, "gives no size or no time", error);
}

gboolean xt_remote_forgive_missing(GError *failure, GError **error)
{
    if (!failure || xt_error_is(failure, XT_ERROR_NOT_FOUND)) {
        g_clear_error(&failure);
        return TRUE;
    }
    g_propagate_error(error, failure);
    return FALSE;
}

/* Credentials that are limited to a folder's content may not ask whether a file has that folder's name. */
static gboolean is_listable(const XtRemoteCall *call)
{
    XtRemoteCall brief = *call;
    gboolean found;

    brief.attempts = MIN(2, xt_http_attempts(call->remote->http));
    return xt_remote_has_children(&brief, &found, NULL) && found;
}

gboolean xt_remote_stat(gpointer store, XtJob *job, const char *location, XtEntry *entry, GError **error)
{
    const XtRemoteCall call = xt_remote_call(store, job, location, "look it up");
    const XtRemoteOps *ops = call.remote->ops;
    GError *failure = NULL;
    gboolean found;

    if (ops->has_folders)
        return ops->stat(&call, entry, error);
    if (*call.key && ops->stat(&call, entry, &failure))
        return TRUE;
    *entry = (XtEntry){ .is_folder = TRUE };
    if (xt_error_is(failure, XT_ERROR_IO) && is_listable(&call)) {
        g_error_free(failure);
        return TRUE;
    }
    if (!xt_remote_forgive_missing(failure, error) || !xt_remote_has_children(&call, &found, error))
        return FALSE;
    return found || !*call.key || xt_fail(error, XT_ERROR_NOT_FOUND, "cannot look it up: it does not exist");
}

gboolean xt_remote_remove(gpointer store, XtJob *job, const char *location, GError **error)
{
    const XtRemoteCall call = xt_remote_call(store, job, location, "delete it");
    GError *failure = NULL;

    return call.remote->ops->remove(&call, &failure) || xt_remote_forgive_missing(failure, error);
}
