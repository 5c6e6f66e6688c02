#include "xt-context-private.h"

#include "xt-config.h"
#include "xt-job-private.h"
#include "xt-local-store.h"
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

    return resolved ? xt_io_read(job, resolved, error) : NULL;
}

void xt_context_free(XtContext *context)
{
    if (!context)
        return;
    xt_pool_free(context->pool);
    xt_pool_free(context->io_pool);
    g_hash_table_unref(context->stores);
    xt_store_cache_free(context->remote_stores);
    g_mutex_clear(&context->lock);
    g_free(context);
}
