/* xt-delta-checkpoint.h: checkpoints in Parquet, read and written as streams. */
#pragma once
#include "xt-delta-action.h"
#include "xt-delta-head.h"

/* Hands the file actions of one part or sidecar to @func, from tasks. They are not located yet. */
gboolean xt_delta_checkpoint_read(XtJob *job, const char *location, gint64 size, XtDeltaReadFlags flags,
                                  XtDeltaActionsFunc func, gpointer data, GError **error) XT_CHECKED;
/* Writes the classic checkpoint of @segment, whose state is @head. Finding one already there is no error. */
gboolean xt_delta_checkpoint_write(const XtDeltaSegment *segment, const XtDeltaHead *head, GError **error) XT_CHECKED;
