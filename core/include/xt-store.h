/* xt-store.h: what a store implements. Everyone else goes through xt-io.h, whose contracts hold here too.
 * Every call may come from any thread. The core adds the location to errors. */
#pragma once
#include "xt-io.h"
#include "xtkit.h"

/* Grows only at the end. @store is XtStore.data. */
typedef struct {
    gsize struct_size;
    guint parallel_requests; /* how many hide its latency; 0 if it has none to hide */

    gboolean (*stat)(gpointer store, const char *location, XtEntry *entry, GError **error);
    /* Calls xt_listing_add() in any order. */
    gboolean (*list)(gpointer store, const char *folder, const char *after, XtListFlags flags, XtListing *listing,
                     GError **error);
    GBytes *(*read)(gpointer store, const char *location, gsize limit, GError **error);

    /* @size: (inout): a hint or -1, and then the size. */
    gpointer (*open_input)(gpointer store, const char *location, gint64 *size, GError **error);
    gboolean (*read_input)(gpointer input, guint64 offset, guint8 *into, gsize len, GError **error);
    void (*close_input)(gpointer input);

    gpointer (*open_output)(gpointer store, const char *location, XtWriteMode mode, GError **error);
    gboolean (*write_output)(gpointer output, XtView bytes, GError **error);
    /* Any failure after which the file may still be there must be XT_ERROR_OUTCOME_UNKNOWN. */
    gboolean (*finish_output)(gpointer output, GError **error);
    void (*close_output)(gpointer output);

    gboolean (*remove)(gpointer store, const char *location, GError **error);
} XtStoreOps;

typedef struct {
    const XtStoreOps *ops;
    gpointer data;
} XtStore;

/* Copies @entry and its name. */
XT_API void xt_listing_add(XtListing *listing, const XtEntry *entry);

/* Makes @store serve @scheme ("file" for local paths). Call it before the first sync; @store must outlive @context.
 * Returns: the store that served it so far, with NULL members if none did, so that the new one can wrap it. */
XT_API XtStore xt_context_set_store(XtContext *context, const char *scheme, XtStore store);
