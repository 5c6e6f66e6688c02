/* xt-local-store.h: the local disk. It has no state, so its XtStore.data is NULL. */
#pragma once
#include "xt-store.h"

extern const XtStoreOps xt_local_store_ops;

/* For what open_output returned. */
void xt_local_store_bypass_cache(gpointer output);

/* Creates @to durably, as a hard link to @from. Where that cannot be done, it only leaves @linked unset. */
gboolean xt_local_store_link(const char *from, const char *to, gboolean *linked, GError **error) XT_CHECKED;
