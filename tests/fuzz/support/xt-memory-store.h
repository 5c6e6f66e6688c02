/* xt-memory-store.h: files in memory, for one thread. */
#pragma once
#include "xt-plugin.h"

/* From locations to GBytes. */
typedef GTree XtMemoryStore;

/* Makes it serve the local paths of @context. */
XtMemoryStore *xt_memory_store_new(XtContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtMemoryStore, g_tree_unref)

/* Copies both. */
void xt_memory_store_put(XtMemoryStore *store, const char *location, XtView content);
void xt_memory_store_remove(XtMemoryStore *store, const char *location);
