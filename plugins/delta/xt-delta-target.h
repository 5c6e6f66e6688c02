/* xt-delta-target.h: a Delta table as a target: what open() learns, and the steps of XtTargetOps. */
#pragma once
#include "xt-delta-head.h"

/* Tags in the commitInfo of our commits. */
/* The size of the log that it was written on top of, from xt_delta_target_log_tag(). */
#define XT_DELTA_LOG_TAG "xtkit.log"
/* The commit lists every live file, and the table is whole only once a checkpoint hides what came before. */
#define XT_DELTA_STANDALONE_TAG "xtkit.standalone"

/* XtTarget.data. */
typedef struct {
    XtDeltaLog *log;
    XtDeltaSegment segment; /* of the newest version; empty if there is no table, or it is damaged */
    XtDeltaHead head;       /* of a damaged table, whatever could be saved */
    gint64 checkpoint_rows;
    gboolean is_ours; /* we made its last change of data, so every entry is spelled as we would spell it */
    gboolean is_xtables;
} XtDeltaTarget;

/* Returns: (transfer full): the checkpoint of @segment, and the size of its first @count commits. */
char *xt_delta_target_log_tag(const XtDeltaSegment *segment, gsize count);

/* Whether we or XTable wrote @commit. */
gboolean xt_delta_target_is_by_sync(const XtDeltaHead *commit);

gboolean xt_delta_commit_begin(XtCommit *commit, GError **error);
gboolean xt_delta_commit_observe(XtCommit *commit, const XtFileList *files, GError **error);
gboolean xt_delta_commit_plan(XtCommit *commit, GError **error);
gboolean xt_delta_commit_remove(XtCommit *commit, const XtFileList *files, GError **error);
gboolean xt_delta_commit_add(XtCommit *commit, const XtFileList *files, GError **error);
gboolean xt_delta_commit_rehearse(XtCommit *commit, const XtFileList *files, GError **error);
gboolean xt_delta_commit_publish(XtCommit *commit, GError **error);
void xt_delta_commit_end(XtCommit *commit);
