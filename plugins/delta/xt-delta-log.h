/* xt-delta-log.h: the files in _delta_log, and which of them make up a version. One thread at a time. */
#pragma once
#include "xt-plugin.h"

#define XT_DELTA_LOG_FOLDER "_delta_log"
#define XT_DELTA_HINT_NAME "_last_checkpoint"
#define XT_DELTA_SIDECAR_FOLDER "_sidecars"
#define XT_DELTA_VERSION_DIGITS 20
#define XT_DELTA_VERSION_FORMAT "%020" G_GINT64_FORMAT
#define XT_DELTA_NO_VERSION ((gint64)-1)

typedef struct {
    gint64 version;
    const char *location;
    gint64 size;
    gint64 modified_ms;
    gboolean has_totals; /* of a commit: there is an N.crc beside it */
} XtDeltaFile;

/* One that has all its parts. */
typedef struct {
    gint64 version;
    const XtDeltaFile *parts;
    guint count;
} XtDeltaCheckpoint;

/* Files and checkpoints stay valid until it is freed, also when it is listed again. */
typedef struct {
    XtJob *job;
    char *root, *folder;
    gint64 version; /* the newest when it was opened, or XT_DELTA_NO_VERSION */
    gboolean has_hint;
    gint64 hint;             /* the version in _last_checkpoint, if that could be read */
    gint64 empty_checkpoint; /* the newest version with a checkpoint file of no bytes */

    /* Both ascend. They start at the hint until something older is asked for. */
    XtDeltaFile *commits;
    gsize commit_count;
    XtDeltaCheckpoint *checkpoints;
    gsize checkpoint_count;

    gint64 listed_from;
    XtArena arena;
} XtDeltaLog;

/* What a reader replays for one version. It borrows from its log. */
typedef struct {
    const XtDeltaLog *log;
    gint64 version;
    XtDeltaCheckpoint checkpoint; /* with no parts and XT_DELTA_NO_VERSION if the commits start at 0 */
    const XtDeltaFile *commits;   /* those after the checkpoint, oldest first */
    gsize count;
} XtDeltaSegment;

/* Returns: (transfer full): also for a folder with no log. */
XtDeltaLog *xt_delta_log_open(XtJob *job, const char *root, GError **error);
/* Lists the log again from @version on, unless it has been listed that far back. */
gboolean xt_delta_log_reach(XtDeltaLog *log, gint64 version, GError **error) XT_CHECKED;
/* Returns: NULL if that commit is not among the listed files. */
const XtDeltaFile *xt_delta_log_commit(const XtDeltaLog *log, gint64 version);
/* Fails with XT_ERROR_CORRUPT if a commit that @version needs is missing. */
gboolean xt_delta_log_segment(XtDeltaLog *log, gint64 version, XtDeltaSegment *segment, GError **error) XT_CHECKED;
void xt_delta_log_free(XtDeltaLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtDeltaLog, xt_delta_log_free)

gint64 xt_delta_files_size(const XtDeltaFile *files, gsize count);
/* Whether replaying @segment takes only milliseconds. */
gboolean xt_delta_segment_is_small(const XtDeltaSegment *segment);
