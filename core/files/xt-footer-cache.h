/* xt-footer-cache.h: the footers of remote files, from the pass that needs their schemas to the one that needs their
 * statistics. They wait in a temporary file; without room for that, they are fetched again. Thread-safe. */
#pragma once
#include "xt-view.h"

typedef struct XtFooterCache XtFooterCache;

XtFooterCache *xt_footer_cache_new(void);
void xt_footer_cache_free(XtFooterCache *cache);
/* Forgets all, since a file may have been overwritten by the time that its folder is listed again. */
void xt_footer_cache_clear(XtFooterCache *cache);

/* @tail: the end of the file of @size bytes, from where its footer starts. */
void xt_footer_cache_add(XtFooterCache *cache, const char *location, guint64 size, XtView tail);
/* Returns: (transfer full): that tail, or NULL. */
GBytes *xt_footer_cache_find(XtFooterCache *cache, const char *location, guint64 size);
