/* xt-step.h: bringing some targets to one version of the source, with one commit each. They share every batch.
 * A failure goes to the lane that it concerns, or to all. */
#pragma once
#include "xt-inspection.h"
#include "xt-lane.h"

typedef struct {
    XtJob *job;
    XtSnapshot *snapshot;
    XtInspection *inspection;
    char *table_digest;       /* xt_state_describe_table() */
    gboolean is_next_commit;  /* the lanes stand at the source's commit just before this one */
    XtDigestSet *stale_paths; /* files that were rewritten under their names, or NULL */
    gboolean all_stale;       /* any file may have been */
} XtStep;

/* A loop over the lanes of a GPtrArray that have not failed. */
#define xt_each_live_lane(lane, lanes)                                                                                 \
    for (XtLane * lane, **next_ = (XtLane **)(lanes)->pdata, **end_ = next_ ? next_ + (lanes)->len : NULL;             \
         next_ != end_ && (lane = *next_++);)                                                                          \
        if (xt_lane_is_alive(lane))

gboolean xt_lanes_any_alive(const GPtrArray *lanes);
/* Gives each live lane a copy of @error, which it takes. */
void xt_lanes_fail(GPtrArray *lanes, GError *error);

/* The calls of XtTargetOps, with the core's share of each. They do nothing on a lane that has failed. */
void xt_step_begin(const XtStep *step, XtLane *lane, gboolean surveying);
/* @survey: NULL unless surveying. */
void xt_step_plan(const XtStep *step, XtLane *lane, const XtSurvey *survey);
/* The first that writes. */
void xt_step_stage(const XtStep *step, XtLane *lane, guint64 removals, guint64 additions);
/* These three are thread-safe. They take the files of @batch for which @chosen is TRUE, or else all. */
void xt_step_observe(XtLane *lane, const XtBatch *batch);
void xt_step_remove(XtLane *lane, const XtBatch *batch, const gboolean *chosen);
void xt_step_add(XtLane *lane, const XtBatch *batch, const gboolean *chosen);
/* Then the lane is open at its new version, or has failed. */
void xt_step_publish(XtLane *lane);
/* Also for a lane that has failed, or has not begun. */
void xt_step_end(XtLane *lane);

/* What identifies a file's place, whichever side names it. @target may be NULL for a source's file. */
XtView xt_step_path_key(const XtTarget *target, const XtFile *file);
