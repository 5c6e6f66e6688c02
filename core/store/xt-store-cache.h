/* xt-store-cache.h: the open stores of plugins. Jobs with the same settings share one, and so its connections and
 * credentials. Thread-safe. */
#pragma once
#include "xt-store.h"

typedef struct XtStoreCache XtStoreCache;

XtStoreCache *xt_store_cache_new(void);
/* No store may be lent out. */
void xt_store_cache_free(XtStoreCache *cache);

/* Returns: the store for @origin ("scheme://authority"), valid until it is returned. */
const XtStore *xt_store_cache_lend(XtStoreCache *cache, const char *origin, GHashTable *properties, GError **error);
void xt_store_cache_return(XtStoreCache *cache, const XtStore *store);
