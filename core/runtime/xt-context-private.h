/* xt-context-private.h: what the core's own files see of a context. */
#pragma once
#include "xt-plugin.h"
#include "xt-pool.h"
#include "xt-store-cache.h"

struct XtContext {
    guint threads;
    gint cancelled; /* atomic */
    XtPool *pool;
    GPtrArray *allowed; /* real names; empty if everything is */
    XtStore local_store;
    GHashTable *stores;          /* other schemes to XtStore */
    XtStoreCache *remote_stores; /* those of plugins, for any other scheme */

    GMutex lock;
    XtPool *io_pool; /* made when a store first asks for more requests than there are threads */
};

/* Fails with XT_ERROR_FORBIDDEN. */
gboolean xt_context_admits(const XtContext *context, const char *location, GError **error) XT_CHECKED;
XtPool *xt_context_io_pool(XtContext *context, guint width);
