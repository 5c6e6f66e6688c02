#include "xt-job-private.h"

#include "xt-describe.h"
#include "xt-properties.h"
#include "xt-readers.h"
#include "xt-request.h"

#define MAX_PARALLEL_REQUESTS 1024

struct XtJob {
    XtContext *context;
    const XtRequest *request;
    gint parallel_requests;                     /* atomic: the most that any store in use has asked for */
    gint holds;                                 /* atomic: while there is one, a cancellation waits */
    gsize requests, bytes_sent, bytes_received; /* atomic */
    GError *trespass;                           /* atomic: the first. It stays, since some callers overlook a failure */
    XtOverview *overview;
    XtFence *fence;
    XtFooterCache *footers;

    GMutex store_lock;      /* of the next three */
    GHashTable *handed_out; /* by origin: the properties that a catalog gave for it */
    GHashTable *stores;     /* by origin: the XtStore that serves it now */
    GPtrArray *leases;      /* each XtStore that ever did */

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
    job->handed_out = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    job->stores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    job->leases = g_ptr_array_new();
    job->footers = xt_footer_cache_new();
    job->fence = request ? xt_fence_new() : NULL;
    g_mutex_init(&job->store_lock);
    g_mutex_init(&job->lock);
    return job;
}

void xt_job_free(XtJob *job)
{
    for (guint i = 0; i < job->leases->len; i++)
        xt_store_cache_return(job->context->remote_stores, job->leases->pdata[i]);
    g_ptr_array_unref(job->leases);
    g_clear_error(&job->trespass);
    xt_footer_cache_free(job->footers);
    xt_fence_free(job->fence);
    g_hash_table_unref(job->stores);
    g_hash_table_unref(job->handed_out);
    g_mutex_clear(&job->store_lock);
    g_hash_table_unref(job->said);
    g_ptr_array_unref(job->warnings);
    g_mutex_clear(&job->lock);
    g_free(job);
}

const char *xt_job_option(const XtJob *job, const char *option)
{
    return job->request ? xt_request_get(job->request, option) : NULL;
}

gboolean xt_job_publishes(const XtJob *job, const char *format)
{
    const GPtrArray *catalogs = job->request ? xt_request_catalogs(job->request) : NULL;

    for (guint i = 0; catalogs && i < catalogs->len; i++)
        if (!xt_request_get(catalogs->pdata[i], "targets") || xt_request_has_target(catalogs->pdata[i], format))
            return TRUE;
    return xt_job_option(job, "register-as") != NULL;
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
    gboolean cancelled =
        g_atomic_int_get(&job->context->cancelled) || (job->request && xt_request_is_cancelled(job->request));
    const GError *trespass = g_atomic_pointer_get(&job->trespass);

    if ((!cancelled && !trespass) || g_atomic_int_get(&job->holds))
        return TRUE;
    return trespass ? xt_fail(error, XT_ERROR_FORBIDDEN, "%s", trespass->message)
                    : xt_fail(error, XT_ERROR_CANCELLED, "the sync was cancelled");
}

gboolean xt_job_has_trespassed(const XtJob *job)
{
    return g_atomic_pointer_get((GError **)&job->trespass) != NULL;
}

static gboolean admit(XtJob *job, const char *location, GError **error)
{
    GError *trespass = NULL;

    if (xt_context_admits(job->context, location, &trespass))
        return TRUE;
    g_propagate_error(error, g_error_copy(trespass));
    if (!g_atomic_pointer_compare_and_exchange(&job->trespass, NULL, trespass))
        g_error_free(trespass);
    return FALSE;
}

XtFence *xt_job_fence(const XtJob *job)
{
    return job->fence;
}

gboolean xt_job_may_write(XtJob *job, const char *location, GError **error)
{
    if (job->overview)
        return xt_fail(error, XT_ERROR_REPLAN, "%s: a glance does not write", location);
    return admit(job, location, error) && (!job->fence || xt_fence_check(job->fence, location, error));
}

void xt_job_hold_cancel(XtJob *job, gboolean hold)
{
    g_atomic_int_add(&job->holds, hold ? 1 : -1);
}

void xt_job_count_request(XtJob *job, guint64 sent, guint64 received)
{
    g_atomic_pointer_add(&job->requests, 1);
    g_atomic_pointer_add(&job->bytes_sent, (gssize)sent);
    g_atomic_pointer_add(&job->bytes_received, (gssize)received);
}

void xt_job_traffic(const XtJob *job, guint64 *requests, guint64 *sent, guint64 *received)
{
    *requests = job->requests;
    *sent = job->bytes_sent;
    *received = job->bytes_received;
}

GHashTable *xt_job_storage_properties(XtJob *job, GError **error)
{
    return job->request ? xt_request_properties(job->request, XT_PROPERTIES_STORAGE, error) : xt_properties_new();
}

void xt_job_add_storage_properties(XtJob *job, const char *location, GHashTable *properties)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->store_lock);
    char *origin = xt_view_dup(xt_location_origin(xt_view_of(location)));

    g_hash_table_remove(job->stores, origin);
    g_hash_table_insert(job->handed_out, origin, g_hash_table_ref(properties));
}

static void widen(XtJob *job, guint parallel_requests)
{
    if (parallel_requests > (guint)g_atomic_int_get(&job->parallel_requests))
        g_atomic_int_set(&job->parallel_requests, (gint)parallel_requests);
}

static const XtStore *find_remote_store(XtJob *job, const char *location, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->store_lock);
    g_autofree char *origin = xt_view_dup(xt_location_origin(xt_view_of(location)));
    const XtStore *store = g_hash_table_lookup(job->stores, origin);
    g_autoptr(GHashTable) properties = NULL;
    const char *width;

    if (store || !(properties = xt_job_storage_properties(job, error)))
        return store;
    if (g_hash_table_contains(job->handed_out, origin))
        xt_properties_set_all(properties, g_hash_table_lookup(job->handed_out, origin));
    if (!(store = xt_store_cache_lend(job->context->remote_stores, origin, properties, error))) {
        g_prefix_error(error, "%s: ", location);
        return NULL;
    }
    /* The store keeps to this limit by itself, but one above its default needs more threads. */
    if ((width = xt_properties_find(properties, "parallel_requests", NULL)))
        widen(job, (guint)MIN(g_ascii_strtoull(width, NULL, 10), MAX_PARALLEL_REQUESTS));
    g_ptr_array_add(job->leases, (gpointer)store);
    g_hash_table_insert(job->stores, g_steal_pointer(&origin), (gpointer)store);
    return store;
}

gboolean xt_job_find_store(XtJob *job, const char *location, XtStore *store, GError **error)
{
    const XtStore *found = &job->context->local_store;

    if (!admit(job, location, error))
        return FALSE;
    if (location[0] != '/') {
        g_autofree char *scheme = g_strndup(location, strcspn(location, ":"));

        if (!(found = g_hash_table_lookup(job->context->stores, scheme)) &&
            !(found = find_remote_store(job, location, error)))
            return FALSE;
    }
    widen(job, found->ops->parallel_requests);
    *store = *found;
    return xt_job_check(job, error);
}

void xt_job_set_overview(XtJob *job, XtOverview *overview)
{
    job->overview = overview;
}

XtOverview *xt_job_overview(const XtJob *job)
{
    return job->overview;
}

XtFooterCache *xt_job_footers(const XtJob *job)
{
    return job->footers;
}

XtPool *xt_job_pool(XtJob *job, XtWork kind)
{
    guint width = kind == XT_WORK_IO ? (guint)g_atomic_int_get(&job->parallel_requests) : 0;

    return width > job->context->threads ? xt_context_io_pool(job->context, width) : job->context->pool;
}
