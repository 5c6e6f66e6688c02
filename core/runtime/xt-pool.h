/* xt-pool.h: the threads behind XtTasks. They start when first needed, so a small sync has none. */
#pragma once
#include <glib.h>

typedef struct XtPool XtPool;

XtPool *xt_pool_new(guint max_workers);
/* No group of tasks may be left. */
void xt_pool_free(XtPool *pool);
