/* xt-store.h: what a store implements. Everyone else goes through xt-io.h, whose contracts hold here too.
 * Every call may come from any thread. The core adds the location to errors. */
#pragma once
#include "xt-io.h"
#include "xtkit.h"

/* Grows only at the end. @store is XtStore.data, which serves many jobs at once. A call that waits looks at
 * xt_job_check() meanwhile, and @job outlives the inputs and outputs that it opens. */
typedef struct {
    gsize struct_size;
    guint parallel_requests; /* how many hide its latency; 0 if it has none to hide */

    /* For a plugin: makes the store of one @origin ("scheme://authority"). It keeps no pointer to the arguments, and
     * makes no request yet. @properties maps text to text, and case does not count in its keys: those of
     * --hadoopConfig, the user's storage options, and what a catalog handed out. */
    gpointer (*open)(const char *origin, GHashTable *properties, GError **error);
    void (*close)(gpointer store);

    gboolean (*stat)(gpointer store, XtJob *job, const char *location, XtEntry *entry, GError **error);
    /* Calls xt_listing_add() in any order. */
    gboolean (*list)(gpointer store, XtJob *job, const char *folder, const char *after, XtListFlags flags,
                     XtListing *listing, GError **error);
    GBytes *(*read)(gpointer store, XtJob *job, const char *location, gsize limit, GError **error);

    /* @size: (inout): a hint or -1, and then the size. */
    gpointer (*open_input)(gpointer store, XtJob *job, const char *location, gint64 *size, GError **error);
    gboolean (*read_input)(gpointer input, guint64 offset, guint8 *into, gsize len, GError **error);
    void (*close_input)(gpointer input);

    gpointer (*open_output)(gpointer store, XtJob *job, const char *location, XtWriteMode mode, GError **error);
    gboolean (*write_output)(gpointer output, XtView bytes, GError **error);
    /* Any failure after which the file may still be there must be XT_ERROR_OUTCOME_UNKNOWN. */
    gboolean (*finish_output)(gpointer output, GError **error);
    void (*close_output)(gpointer output);

    gboolean (*remove)(gpointer store, XtJob *job, const char *location, GError **error);
} XtStoreOps;

typedef struct {
    const XtStoreOps *ops;
    gpointer data;
} XtStore;

/* A remote store calls this for each request that it sends, with the bytes of both bodies. */
XT_API void xt_job_count_request(XtJob *job, guint64 sent, guint64 received);
/* A store raises this where it cannot create a file only if absent. `--accept` with it declares a single writer. */
#define XT_RISK_SINGLE_WRITER "single-writer"

/* Copies @entry and its name. */
XT_API void xt_listing_add(XtListing *listing, const XtEntry *entry);

/* Makes @store serve @scheme ("file" for local paths). Call it before the first sync; @store must outlive @context.
 * Returns: the store that served it so far, with NULL members if none did, so that the new one can wrap it. */
XT_API XtStore xt_context_set_store(XtContext *context, const char *scheme, XtStore store);
