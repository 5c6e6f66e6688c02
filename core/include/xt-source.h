/* xt-source.h: what a plugin implements to read a format. A source never writes. */
#pragma once
#include "xt-file.h"
#include "xt-io.h"

/* The folder, in a table's root, of all files that a target adds outside its format's own metadata folder. */
#define XT_SIDE_FOLDER "_xtkit"

/* A table being read. The core allocates it, and frees its strings. */
typedef struct {
    XtJob *job;
    const char *location;       /* --basepath: a folder, or a file if the format can start from one */
    const char *data_path;      /* --datapath, or NULL */
    const char *partition_spec; /* --partitionspec, or NULL */
    gboolean read_optimized;    /* --view read-optimized */
    /* Where the output of write_memo() for the target's last token is, or NULL. It may be gone or damaged. The core
     * sets it after open(), and may change it before each call of history(). */
    const char *memo;

    /* Set by open(): */
    char *root;     /* the table's folder */
    char *identity; /* changes when the table is dropped and made again, and only then */
    char *token;    /* names its newest version. Short text, which changes whenever rows, schema or partitioning may */
    gpointer data;  /* the plugin's */
} XtSource;

typedef enum {
    XT_OPERATION_OVERWRITE, /* any change. The core narrows it to the next two by the files that it sees */
    XT_OPERATION_APPEND,
    XT_OPERATION_DELETE,
    XT_OPERATION_COMPACT, /* other files, but the same rows */
} XtOperation;

/* One version of a source. The core allocates it, and frees its members but for @data. */
typedef struct {
    XtSource *source;
    const char *token;

    /* Set by load(): */
    XtTable *table;
    char *version;         /* as the format's users call it: a number, an instant or a snapshot id */
    XtOperation operation; /* of the commit that made it. Only XT_OPERATION_COMPACT needs saying */
    /* For XTABLE_METADATA, each as XTable would give it: */
    gint64 time_ms;     /* lastInstantSynced */
    char *watermark_id; /* sourceIdentifier; NULL for @version */
    GArray *pending_ms; /* of gint64, empty at first: instantsToConsiderForNextSync */
    gpointer data;      /* the plugin's */
} XtSnapshot;

typedef enum {
    XT_SCAN_STATS = 1 << 0, /* give the statistics that the metadata holds. The core reads footers for the rest */
    XT_SCAN_MASKS = 1 << 1, /* without it, masks may be left out; the set of files must be the same */
    /* The table is a target: fill in XtFile.native, and give even doubtful values as its readers take them. */
    XT_SCAN_NATIVE = 1 << 2,
} XtScanFlags;

/* Takes the batch. Called on any thread, several at once. */
typedef gboolean (*XtBatchFunc)(XtBatch *batch, gpointer data, GError **error);

/* Where a source sends files, in no promised order, though neighbours should stay together. The receiver does all
 * further work on a batch within the call, so a source gets the whole sync onto all cores by emitting from tasks. */
typedef struct {
    XtScanFlags flags;
    XtBatchFunc receive;
    gpointer data;
} XtScan;

/* Hands over *@batch, unless it is NULL or empty, and sets it to NULL. Hold no lock. Pass its error on unchanged. */
XT_API gboolean xt_scan_emit(XtScan *scan, XtBatch **batch, GError **error) XT_CHECKED;
/* Returns: (transfer none): *@batch, with room for a file: a new one if it was NULL, or was full and is now emitted. */
XT_API XtBatch *xt_scan_room(XtScan *scan, const XtTable *table, XtBatch **batch, GError **error);

typedef enum {
    XT_PRESENCE_NONE,
    XT_PRESENCE_FALLBACK, /* it could be read this way if no other format claims it */
    XT_PRESENCE_SYNCED,   /* a table that a sync wrote, ours or XTable's */
    XT_PRESENCE_NATIVE,
} XtPresence;

/* Asks every installed plugin. @format: (out) (transfer none): that of a native table at @location, or NULL. */
XT_API gboolean xt_source_find_native(XtJob *job, const char *location, const char **format, GError **error) XT_CHECKED;

/* Grows only at the end; members beyond struct_size count as NULL. The core calls them from one thread at a time. */
typedef struct {
    gsize struct_size;

    /* Whether such a table is at @location. One that is there but unreadable is native: open() will say what is wrong.
     */
    gboolean (*probe)(XtJob *job, const char *location, XtPresence *presence, GError **error);
    /* Finds the newest version with as few requests as it can: a sync with nothing new does no more than this.
     * No such table is XT_ERROR_NOT_FOUND. close() is called also after a failure. */
    gboolean (*open)(XtSource *source, GError **error);
    void (*close)(XtSource *source);

    /* Loads XtSnapshot.token: the source's own, one from history() or XtInsightOps.versions, or one that this table had
     * earlier. A version that is gone or was rolled back is XT_ERROR_NOT_FOUND, here or in scan(). Several snapshots
     * may be loaded at once. unload() is called also after a failure, and may be NULL. */
    gboolean (*load)(XtSnapshot *snapshot, GError **error);
    void (*unload)(XtSnapshot *snapshot);
    /* Emits each live file once. It is called several times for one snapshot, and must give the same files. */
    gboolean (*scan)(XtSnapshot *snapshot, XtScan *scan, GError **error);

    /* Optional. Adds to @tokens (strings that it frees) one for each commit after @since, oldest first, ending with
     * the source's own. It may stop once it has more than @limit. If @since is no ancestor, or the way from it is gone,
     * it fails with XT_ERROR_REPLAN and a message that completes "a full sync, because ...". */
    gboolean (*history)(XtSource *source, const char *since, guint limit, GPtrArray *tokens, GError **error);
    /* Optional. Emits what this snapshot's commit changed since the token before it in history(): added files, and
     * removed ones with XT_FILE_REMOVED and the mask that they had. A file whose mask changes is both. It never adds a
     * live path without removing it. XT_ERROR_REPLAN makes the core compare the whole snapshot with the target. */
    gboolean (*changes)(XtSnapshot *snapshot, XtScan *scan, GError **error);
    /* Optional, for a source that keeps no history itself and may rewrite a file under its name: writes what it needs
     * to know of this snapshot later. Without that history, the core adds every file again. */
    gboolean (*write_memo)(XtSnapshot *snapshot, XtOutput *output, GError **error);
} XtSourceOps;
