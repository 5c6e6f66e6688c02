/* xt-target.h: what a plugin implements to write a format. The core reads a target's files through the same plugin's
 * XtSourceOps, at XtTarget.root. */
#pragma once
#include "xt-source.h"
#include "xt-survey.h"

/* Every commit stores both keys, where XTable keeps the first. Their values are opaque text. */
#define XT_WATERMARK_KEY "XTABLE_METADATA"
#define XT_STATE_KEY "xtkit.state"

typedef enum {
    XT_OWNER_NONE,    /* no table yet */
    XT_OWNER_SYNC,    /* we or XTable made its last change of data */
    XT_OWNER_FOREIGN, /* a sync made it, but someone else has since changed its rows, schema or partitioning */
    XT_OWNER_NATIVE,  /* no sync made it */
} XtOwner;

/* A target at its newest version. The core allocates it, frees its strings and arrays, and opens it anew after each
 * commit and each lost race. */
typedef struct {
    XtJob *job;
    const char *root;
    const char *side_folder;   /* ROOT/_xtkit/FORMAT, which this target alone owns */
    const char *source_format; /* in capitals */
    gint64 retention_ms;       /* how long upkeep keeps old versions */
    guint max_versions;        /* and how many at most, in formats where each slows every commit down */
    gint64 keep_from;          /* for upkeep: a catalog may point to this version or any later one; -1 if none does */

    /* Set by open(): */
    XtOwner owner;
    gint64 version;  /* -1 if there is no table. It grows with every commit, whoever makes it */
    char *foreigner; /* with XT_OWNER_FOREIGN: that commit, as in "version 7 (WRITE)" */
    char *watermark; /* the two keys' values at this version, or NULL */
    char *state;
    char *damage; /* for a sync's table that no longer reads whole: what is missing or broken. The core rebuilds it */
    GPtrArray *staging_folders; /* of strings; holds @side_folder at first. See XtCommit.id */
    gpointer data;              /* the plugin's */
} XtTarget;

/* One commit to a target. The core allocates it, and calls
 *
 *     begin, observe*, plan, remove*, add*, publish, end
 *
 * observe, remove and add are called on many threads at once, and should do their encoding outside any lock; all
 * removals are done before the first add. A dry run skips remove, add and publish, so the rest write nothing.
 * Any step may fail; end is called all the same. */
typedef struct {
    XtTarget *target;
    const XtSnapshot *snapshot; /* of the source */
    const XtTable *table;       /* the snapshot's */
    const char *table_name;     /* --tablename or its default */
    /* A fresh UUID. Put it in the name of every file that is written before the commit is decided, directly in one of
     * the staging folders. The core deletes those files if the commit does not happen, even after a crash. */
    const char *id;
    /* Whether observe will see every live file of the snapshot, and plan will get a survey. If not, the table and the
     * layouts of its files are as they were at the last commit, and every choice made then stands. If an added file
     * does not fit those choices, fail with XT_ERROR_REPLAN: the core then starts again with a survey. */
    gboolean surveying;
    gboolean source_recreated; /* it is another table than last time, so its ids and names have no past here */
    gboolean force;            /* --force */
    /* The target is damaged: its entries cannot be listed, so none is removed one by one. The commit must leave a
     * whole table with just the added files, under the same table id if that is still known. */
    gboolean rebuild;

    /* Set before plan: */
    const XtSurvey *survey; /* NULL unless surveying */
    const char *watermark;
    const char *state;
    /* Every entry is removed, and every file added again. With a survey, plan may set it, if the old entries do not
     * suit the new schema or partitioning. */
    gboolean rewrite;

    /* Set after plan: */
    XtOperation operation;
    guint64 removals, additions; /* how many files will come */

    gpointer data; /* the plugin's */
} XtCommit;

/* Grows only at the end; members beyond struct_size count as NULL. */
typedef struct {
    gsize struct_size;

    /* Writes nothing, and makes as few requests as it can. close() is called also after a failure. */
    gboolean (*open)(XtTarget *target, GError **error);
    void (*close)(XtTarget *target);
    /* Optional. Called on a sync's own target in every run but a dry one, before anything else: mends a stale version
     * hint, or finishes a commit that was decided. It writes nothing if all is well. Sets @changed to be opened anew.
     */
    gboolean (*repair)(XtTarget *target, gboolean *changed, GError **error);

    gboolean (*begin)(XtCommit *commit, GError **error);
    /* Optional. The files have no statistics, and perhaps no row counts or masks. */
    gboolean (*observe)(XtCommit *commit, const XtFileList *files, GError **error);
    /* Decides how to express the table, warns about readers, or fails with XT_ERROR_REFUSED. */
    gboolean (*plan)(XtCommit *commit, GError **error);
    /* The files come from the source's changes(), with the commit's table; or from a scan of the target, with the
     * target's own table and XtFile.native. If one turns out not to be live, fail with XT_ERROR_REPLAN. */
    gboolean (*remove)(XtCommit *commit, const XtFileList *files, GError **error);
    gboolean (*add)(XtCommit *commit, const XtFileList *files, GError **error);
    /* Makes files and state visible in one step, as the successor of XtTarget.version; otherwise XT_ERROR_CONFLICT.
     * Once that step has happened it returns TRUE, whatever else fails: repair() is for the rest.
     * If it meets damage before that step, it sets XtTarget.damage and fails with XT_ERROR_CORRUPT. */
    gboolean (*publish)(XtCommit *commit, GError **error);
    void (*end)(XtCommit *commit);

    /* Optional. Called on the target as opened after each commit: checkpoints, and deleting what has expired.
     * It deletes only files that a sync wrote, in the format's own folder or the side folder. A failure is a warning.
     */
    gboolean (*upkeep)(XtTarget *target, GError **error);

    gboolean holds_masks; /* if not, the core refuses files with dead rows */
    /* Optional. A dry run calls it in place of add, for the warnings that depend on the files themselves. */
    gboolean (*rehearse)(XtCommit *commit, const XtFileList *files, GError **error);

    /* The name of the format's folder in the root. A sync can write and delete only there and in the side folder. */
    const char *folder;
    /* Optional, for a folder that may hold others' files too: whether the one at this path from it can be a sync's. */
    gboolean (*owns)(const char *name);
} XtTargetOps;

/* A version file stays at least this long, whatever the retention, so that a slow racer cannot take its number again.
 * The core looks at the target once more before it publishes a commit that it planned half as long ago. */
#define XT_VERSION_GRACE_MS ((gint64)3600 * 1000)
