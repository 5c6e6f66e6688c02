/* xt-lane.h: one target on its way through a sync. A lane that fails drops out alone, and keeps the first error. */
#pragma once
#include "xt-open.h"
#include "xt-request.h"
#include "xt-state.h"

typedef struct {
    gint64 files, rows; /* rows: -1 if unknown */
} XtTally;

typedef struct {
    XtJob *job;
    const XtRequest *request;
    const XtFormat *format;
    XtTargetResult *result;
    XtTarget settings;
    gboolean dry_run;

    XtTarget *target;     /* NULL while it is not open */
    XtState *state;       /* NULL unless it has one that can be trusted */
    char *damage;         /* what the plugin or a scan found */
    char *source_version; /* that it mirrors, or after a dry run would */

    /* From xt_lane_begin() to xt_lane_end(): */
    XtCommit *commit;
    gint64 begun_at;
    gboolean staged, may_be_published;
    XtTally added, removed;

    GMutex lock;   /* of the tallies and the error */
    GError *error; /* read it only when no task runs; they use xt_lane_is_alive() */
    gint failed;   /* atomic */
} XtLane;

/* Borrows all arguments. The target's root is XtTargetResult.root, which must be set before it is opened. */
XtLane *xt_lane_new(XtJob *job, const XtRequest *request, const XtFormat *format, const char *source_format,
                    XtTargetResult *result);
void xt_lane_free(XtLane *lane);

/* Takes @error. Thread-safe. Returns: FALSE. */
gboolean xt_lane_fail(XtLane *lane, GError *error);
gboolean xt_lane_is_alive(const XtLane *lane);
/* Forgets the error, to try another way. */
void xt_lane_revive(XtLane *lane);

/* Opens the target at its newest version, refuses it if it is not ours, and tidies up after interrupted syncs. */
gboolean xt_lane_open(XtLane *lane, GError **error) XT_CHECKED;
/* Whether someone has committed to the target since it was opened. FALSE if that cannot be told. */
gboolean xt_lane_was_overtaken(const XtLane *lane);
/* Whether the state is that of this very table, as it was or is now. */
gboolean xt_lane_follows(const XtLane *lane, const XtSource *source);
