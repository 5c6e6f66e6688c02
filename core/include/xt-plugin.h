/* xt-plugin.h: a format's plugin is libxt-FORMAT.so, and exports one symbol, `xt_plugin`. This includes all it needs.
 */
#pragma once
#include "xt-digest-set.h"
#include "xt-folders.h"
#include "xt-footer.h"
#include "xt-key-merge.h"
#include "xt-limits.h"
#include "xt-location.h"
#include "xt-spool.h"
#include "xt-target.h"

#define XT_PLUGIN_ABI 1

/* Grows only at the end. */
typedef struct {
    guint32 abi_version; /* checked first; the loader refuses any other XT_PLUGIN_ABI */
    gsize struct_size;
    const char *format; /* in capitals */
    const XtSourceOps *source;
    const XtTargetOps *target; /* NULL for a format that we only read */
} XtPlugin;

XT_API extern const XtPlugin xt_plugin;
