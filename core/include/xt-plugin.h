/* xt-plugin.h: a plugin exports one symbol, `xt_plugin`. This includes all it needs but xt-bitmap.h, for masks.
 * A format's is libxt-NAME.so, a store's libxt-store-NAME.so, and a catalog's libxt-catalog-NAME.so. */
#pragma once
#include "xt-copy.h"
#include "xt-describe.h"
#include "xt-digest-set.h"
#include "xt-folders.h"
#include "xt-footer.h"
#include "xt-insight.h"
#include "xt-key-merge.h"
#include "xt-limits.h"
#include "xt-location.h"
#include "xt-spool.h"
#include "xt-store.h"
#include "xt-target.h"

#define XT_PLUGIN_ABI 1

/* Grows only at the end; members beyond struct_size count as NULL. */
typedef struct {
    guint32 abi_version; /* checked first; the loader refuses any other XT_PLUGIN_ABI */
    gsize struct_size;
    const char *name; /* in capitals */

    /* A format has the first, and any of the others: */
    const XtSourceOps *source;
    const XtTargetOps *target;
    const XtInsightOps *insight;
    const XtCatalogingOps *cataloging;

    const XtStoreOps *store;
    const XtCatalogOps *catalog;
} XtPlugin;

XT_API extern const XtPlugin xt_plugin;
