#include "xt-context-private.h"

#include "xt-config.h"
#include "xt-job-private.h"
#include "xt-local-store.h"
#include "xt-real-name.h"
#include "xt-request.h"

const char *xt_version(void)
{
    return XT_VERSION;
}

XtContext *xt_context_new(guint threads)
{
    XtContext *context = g_new0(XtContext, 1);

    context->threads = threads ? threads : g_get_num_processors();
    context->pool = xt_pool_new(context->threads - 1);
    context->allowed = g_ptr_array_new_with_free_func(g_free);
    context->local_store.ops = &xt_local_store_ops;
    context->stores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    context->remote_stores = xt_store_cache_new();
    g_mutex_init(&context->lock);
    return context;
}

guint xt_context_threads(const XtContext *context)
{
    return context->threads;
}

void xt_context_cancel(XtContext *context)
{
    g_atomic_int_set(&context->cancelled, TRUE);
}

gboolean xt_context_allow(XtContext *context, const char *prefix, GError **error)
{
    g_autofree char *location = xt_request_resolve_path(prefix, error);
    char *real = location ? xt_real_name(location) : NULL;

    if (!real)
        return location && xt_fail(error, XT_ERROR_USAGE, "%s has a link that leads nowhere", location);
    g_ptr_array_add(context->allowed, real);
    return TRUE;
}

gboolean xt_context_admits(const XtContext *context, const char *location, GError **error)
{
    return context->allowed->len == 0 || xt_really_within(location, context->allowed) ||
           xt_fail(error, XT_ERROR_FORBIDDEN, "%s leads outside the allowed locations; add its place with --allow",
                   location);
}

char *xt_context_resolve(XtContext *context, const char *path, GError **error)
{
    g_autofree char *location = xt_request_resolve_path(path, error);
    char *real;

    if (!location || !xt_context_admits(context, location, error))
        return NULL;
    real = xt_real_name(location);
    return real ? real : g_steal_pointer(&location);
}

XtPool *xt_context_io_pool(XtContext *context, guint width)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);

    if (!context->io_pool)
        context->io_pool = xt_pool_new(width);
    return context->io_pool;
}

XtStore xt_context_set_store(XtContext *context, const char *scheme, XtStore store)
{
    XtStore *slot = &context->local_store, previous;

    if (strcmp(scheme, "file") != 0 && !(slot = g_hash_table_lookup(context->stores, scheme)))
        g_hash_table_insert(context->stores, g_strdup(scheme), slot = g_new0(XtStore, 1));
    previous = *slot;
    *slot = store;
    return previous;
}

GBytes *xt_read(XtContext *context, const XtRequest *request, const char *location, GError **error)
{
    g_autoptr(XtJob) job = xt_job_new(context, request, NULL, NULL);
    g_autofree char *resolved = xt_request_resolve_path(location, error);

    return resolved ? xt_io_read_unchecked(job, resolved, error) : NULL;
}

void xt_context_free(XtContext *context)
{
    if (!context)
        return;
    xt_pool_free(context->pool);
    xt_pool_free(context->io_pool);
    g_ptr_array_unref(context->allowed);
    g_hash_table_unref(context->stores);
    xt_store_cache_free(context->remote_stores);
    g_mutex_clear(&context->lock);
    g_free(context);
}
