/* Files of one part are put; larger ones are uploaded, each part while the next one fills. */
#include "xt-location.h"
#include "xt-random.h"
#include "xt-remote-private.h"

#define PART_BYTES ((gsize)8 << 20)
/* Parts grow, so that S3's 10,000 hold 430 GiB. */
#define PARTS_OF_ONE_SIZE 1000

typedef struct {
    XtRemoteCall call;
    char *location;
    XtWriteMode mode;
    gboolean single_writer; /* the server cannot test for absence, so we do */
    XtBuffer filling, sending;
    gpointer upload;
    gboolean completed;
    XtRemotePart part; /* the one that was last sent */
    GThread *sender;
} Output;

gboolean xt_remote_check_absent(const XtRemoteCall *call, GError **error)
{
    GError *failure = NULL;
    XtEntry entry = { 0 };

    if (call->remote->ops->stat(call, &entry, &failure))
        return xt_fail(error, XT_ERROR_CONFLICT, "someone else created it first");
    return xt_remote_forgive_missing(failure, error);
}

/* Completes @upload, or puts @bytes if there is none. After a lost reply, a file that was to be created is looked up:
 * if it is there, the core compares its bytes. If not, the first request may still arrive, so the doubt stays. */
static gboolean publish(const XtRemoteCall *call, gpointer upload, XtView bytes, XtWriteMode mode, GError **error)
{
    const XtRemoteOps *ops = call->remote->ops;

    for (guint doubts = 0;;) {
        g_autoptr(GError) failure = NULL;

        if (upload ? ops->complete_upload(call, upload, mode, &failure) : ops->put(call, bytes, mode, &failure))
            return TRUE;
        if (xt_error_is(failure, XT_ERROR_OUTCOME_UNKNOWN) && ++doubts < xt_http_attempts(call->remote->http) &&
            xt_http_back_off(&call->caller, doubts, NULL) &&
            (mode == XT_WRITE_REPLACE || xt_remote_check_absent(call, NULL)))
            continue;
        if (doubts > 0)
            failure->code = XT_ERROR_OUTCOME_UNKNOWN;
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
}

/* Creates the file of @call, which exists, over again. */
static gboolean create_again(const XtRemoteCall *call, gboolean by_upload, GError **error)
{
    const XtRemoteOps *ops = call->remote->ops;
    const XtRemotePart part = { .bytes = xt_view_of("\n"), .is_last = TRUE };
    const XtRemoteCall tidying = xt_remote_tidying(call);
    gpointer upload;
    gboolean done;

    if (!by_upload)
        return ops->put(call, part.bytes, XT_WRITE_CREATE, error);
    if (!(upload = ops->begin_upload(call, XT_WRITE_CREATE, error)))
        return FALSE;
    done = ops->upload_part(call, upload, &part, error) && ops->complete_upload(call, upload, XT_WRITE_CREATE, error);
    ops->end_upload(&tidying, upload, done);
    return done;
}

static XtCondition try_condition(const XtRemoteCall *call, gboolean by_upload, GError **error)
{
    for (guint failures = 1;; failures++) {
        g_autoptr(GError) failure = NULL;

        if ((call->remote->ops->put(call, xt_view_of("\n"), XT_WRITE_REPLACE, &failure) &&
             create_again(call, by_upload, &failure)) ||
            xt_error_is(failure, XT_ERROR_REFUSED))
            return XT_CONDITION_IGNORED;
        if (xt_error_is(failure, XT_ERROR_CONFLICT))
            return XT_CONDITION_HONOURED;
        if (!xt_error_is(failure, XT_ERROR_OUTCOME_UNKNOWN) || failures >= xt_http_attempts(call->remote->http) ||
            !xt_http_back_off(&call->caller, failures, NULL)) {
            xt_fail(error, failure->code == XT_ERROR_OUTCOME_UNKNOWN ? XT_ERROR_IO : failure->code, "%s",
                    failure->message);
            return XT_CONDITION_UNTESTED;
        }
    }
}

/* Tests the server once, on a hidden file beside the first one to be created: there we surely may write. */
static XtCondition find_condition(const Output *output, gboolean by_upload, GError **error)
{
    XtRemote *remote = output->call.remote;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&remote->condition_lock);
    XtCondition *condition = &remote->conditions[by_upload];

    if (*condition == XT_CONDITION_UNTESTED) {
        g_autofree char *id = xt_random_uuid();
        g_autofree char *location =
            g_strdup_printf("%.*s/.xtkit-%s.tmp", XT_VIEW_ARGS(xt_location_folder(xt_view_of(output->location))), id);
        const XtRemoteCall call = xt_remote_call(remote, output->call.job, location, "write in its folder");
        const XtRemoteCall tidying = xt_remote_tidying(&call);

        *condition = try_condition(&call, by_upload, error);
        remote->ops->remove(&tidying, NULL);
    }
    return *condition;
}

static gboolean choose_mode(Output *output, gboolean by_upload, GError **error)
{
    XtCondition condition =
        output->mode == XT_WRITE_CREATE ? find_condition(output, by_upload, error) : XT_CONDITION_HONOURED;

    if (condition != XT_CONDITION_IGNORED)
        return condition == XT_CONDITION_HONOURED;
    output->single_writer = TRUE;
    output->mode = XT_WRITE_REPLACE;
    return xt_job_risk(output->call.job, XT_RISK_SINGLE_WRITER, error,
                       "the server of %.*s cannot create a file only if it is absent, so two syncs at once could "
                       "overwrite each other's commits",
                       XT_VIEW_ARGS(xt_location_origin(xt_view_of(output->location))));
}

gpointer xt_remote_open_output(gpointer store, XtJob *job, const char *location, XtWriteMode mode, GError **error)
{
    Output *output = g_new(Output, 1);

    *output = (Output){ .location = g_strdup(location), .mode = mode };
    output->call = xt_remote_call(store, job, output->location, "write it");
    return output;
}

/* Returns: (transfer full): the GError, if any. */
static gpointer send_part(gpointer data)
{
    Output *output = data;
    GError *failure = NULL;

    output->call.remote->ops->upload_part(&output->call, output->upload, &output->part, &failure);
    return failure;
}

/* A missing upload or folder is no "not found" for a caller to act on. Takes @failure, which may be NULL. */
static gboolean pass_on(GError *failure, GError **error)
{
    if (!failure)
        return TRUE;
    if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
        failure->code = XT_ERROR_IO;
    g_propagate_error(error, failure);
    return FALSE;
}

static gboolean wait_for_sender(Output *output, GError **error)
{
    return !output->sender || pass_on(g_thread_join(g_steal_pointer(&output->sender)), error);
}

static gboolean start_part(Output *output, gboolean is_last, GError **error)
{
    const XtBuffer full = output->filling;
    const XtRemotePart before = output->part;
    GError *failure = NULL;

    if (!wait_for_sender(output, error))
        return FALSE;
    if (!output->upload &&
        (!choose_mode(output, TRUE, &failure) ||
         !(output->upload = output->call.remote->ops->begin_upload(&output->call, output->mode, &failure))))
        return pass_on(failure, error);
    output->filling = output->sending;
    output->filling.len = 0;
    output->sending = full;
    output->part = (XtRemotePart){ before.index + (before.bytes.len > 0), before.offset + before.bytes.len,
                                   xt_buffer_view(&full), is_last };
    return (!is_last && (output->sender = g_thread_try_new("xt-upload", send_part, output, NULL))) ||
           pass_on(send_part(output), error);
}

gboolean xt_remote_write_output(gpointer data, XtView bytes, GError **error)
{
    Output *output = data;

    while (bytes.len > 0) {
        gsize room = PART_BYTES * (1 + output->part.index / PARTS_OF_ONE_SIZE) - output->filling.len;
        gsize taken = MIN(room, bytes.len);

        if (room == 0 && !start_part(output, FALSE, error))
            return FALSE;
        xt_buffer_put(&output->filling, bytes.data, taken);
        bytes = xt_view_slice(bytes, taken, bytes.len - taken);
    }
    return TRUE;
}

gboolean xt_remote_finish_output(gpointer data, GError **error)
{
    Output *output = data;
    GError *failure = NULL;

    output->completed =
        (output->upload ? start_part(output, TRUE, &failure) : choose_mode(output, FALSE, &failure)) &&
        (!output->single_writer || xt_remote_check_absent(&output->call, &failure)) &&
        publish(&output->call, output->upload, xt_buffer_view(&output->filling), output->mode, &failure);
    return pass_on(failure, error);
}

void xt_remote_close_output(gpointer data)
{
    Output *output = data;
    const XtRemoteCall tidying = xt_remote_tidying(&output->call);

    wait_for_sender(output, NULL);
    if (output->upload)
        output->call.remote->ops->end_upload(&tidying, output->upload, output->completed);
    xt_buffer_clear(&output->filling);
    xt_buffer_clear(&output->sending);
    g_free(output->location);
    g_free(output);
}
