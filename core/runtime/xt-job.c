#include "xt-job-private.h"

#include "xt-readers.h"
#include "xt-request.h"

struct XtJob {
    XtContext *context;
    const XtRequest *request;
    gint parallel_requests; /* atomic: the most that any store in use has asked for */
    gint holds;             /* atomic: while there is one, a cancellation waits */

    GMutex lock; /* of the rest, and of the calls to @on_event */
    XtEventFunc on_event;
    gpointer event_data;
    GHashTable *said;
    GPtrArray *warnings;
    XtEvent progress;
};

XtJob *xt_job_new(XtContext *context, const XtRequest *request, XtEventFunc on_event, gpointer data)
{
    XtJob *job = g_new0(XtJob, 1);

    job->context = context;
    job->request = request;
    job->on_event = on_event;
    job->event_data = data;
    job->said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    job->warnings = g_ptr_array_new_with_free_func(g_free);
    g_mutex_init(&job->lock);
    return job;
}

void xt_job_free(XtJob *job)
{
    g_hash_table_unref(job->said);
    g_ptr_array_unref(job->warnings);
    g_mutex_clear(&job->lock);
    g_free(job);
}

const char *xt_job_option(const XtJob *job, const char *option)
{
    return job->request ? xt_request_get(job->request, option) : NULL;
}

/* Takes @text. */
static void say(XtJob *job, XtEventKind kind, char *text)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    g_autofree char *owned = text;
    const XtEvent event = { kind, text };

    if (kind != XT_EVENT_DETAIL && !g_hash_table_add(job->said, g_strdup(text)))
        return;
    if (job->on_event)
        job->on_event(&event, job->event_data);
    if (kind == XT_EVENT_WARNING)
        g_ptr_array_add(job->warnings, g_steal_pointer(&owned));
}

#define FORMAT_ARGUMENTS(text, format)                                                                                 \
    do {                                                                                                               \
        va_list args;                                                                                                  \
        va_start(args, format);                                                                                        \
        (text) = g_strdup_vprintf(format, args);                                                                       \
        va_end(args);                                                                                                  \
    } while (0)

void xt_job_warn(XtJob *job, const char *format, ...)
{
    char *text;

    FORMAT_ARGUMENTS(text, format);
    say(job, XT_EVENT_WARNING, text);
}

void xt_job_advise(XtJob *job, const char *format, ...)
{
    char *text;

    FORMAT_ARGUMENTS(text, format);
    say(job, XT_EVENT_ADVICE, text);
}

void xt_job_detail(XtJob *job, const char *format, ...)
{
    char *text;

    FORMAT_ARGUMENTS(text, format);
    say(job, XT_EVENT_DETAIL, text);
}

gboolean xt_job_risk(XtJob *job, const char *risk, GError **error, const char *format, ...)
{
    const char *accepted = xt_job_option(job, "accept");
    g_auto(GStrv) risks = g_strsplit(accepted ? accepted : "", ",", -1);
    g_autofree char *text = NULL;

    FORMAT_ARGUMENTS(text, format);
    if (!g_strv_contains((const char *const *)risks, risk))
        return xt_fail(error, XT_ERROR_REFUSED, "%s; to sync all the same, pass --accept %s", text, risk);
    xt_job_warn(job, "%s (accepted as %s)", text, risk);
    return TRUE;
}

XtReaders xt_job_readers(const XtJob *job)
{
    const char *names = xt_job_option(job, "readers");
    XtReaders readers = 0;

    return names && xt_readers_parse(names, &readers, NULL) ? readers : 0;
}

gboolean xt_job_reader_limit(XtJob *job, XtReaders readers, GError **error, const char *format, ...)
{
    XtReaders needed = readers & xt_job_readers(job);
    g_autofree char *names = xt_readers_describe(needed ? needed : readers);
    g_autofree char *text = NULL;

    FORMAT_ARGUMENTS(text, format);
    if (needed)
        return xt_fail(error, XT_ERROR_REFUSED, "%s: %s; to sync all the same, leave it out of --readers", names, text);
    xt_job_warn(job, "%s: %s", names, text);
    return TRUE;
}

GPtrArray *xt_job_warnings(XtJob *job)
{
    return g_ptr_array_ref(job->warnings);
}

void xt_job_begin_stage(XtJob *job, const char *stage)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);

    job->progress = (XtEvent){ XT_EVENT_PROGRESS, stage };
}

void xt_job_count_files(XtJob *job, guint files)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);

    job->progress.files += files;
    if (job->on_event && job->progress.text)
        job->on_event(&job->progress, job->event_data);
}

gboolean xt_job_check(XtJob *job, GError **error)
{
    return !g_atomic_int_get(&job->context->cancelled) || g_atomic_int_get(&job->holds) ||
           xt_fail(error, XT_ERROR_CANCELLED, "the sync was cancelled");
}

void xt_job_hold_cancel(XtJob *job, gboolean hold)
{
    g_atomic_int_add(&job->holds, hold ? 1 : -1);
}

gboolean xt_job_find_store(XtJob *job, const char *location, XtStore *store, GError **error)
{
    const XtStore *found = &job->context->local_store;

    if (location[0] != '/') {
        g_autofree char *scheme = g_strndup(location, strcspn(location, ":"));

        if (!(found = g_hash_table_lookup(job->context->stores, scheme)))
            return xt_fail(error, XT_ERROR_NO_PLUGIN, "%s: no store serves the scheme \"%s\"; use a local path",
                           location, scheme);
    }
    if (found->ops->parallel_requests > (guint)g_atomic_int_get(&job->parallel_requests))
        g_atomic_int_set(&job->parallel_requests, (gint)found->ops->parallel_requests);
    *store = *found;
    return xt_job_check(job, error);
}

XtPool *xt_job_pool(XtJob *job, XtWork kind)
{
    guint width = kind == XT_WORK_IO ? (guint)g_atomic_int_get(&job->parallel_requests) : 0;

    return width > job->context->threads ? xt_context_io_pool(job->context, width) : job->context->pool;
}
