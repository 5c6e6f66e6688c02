/* xt-delta-replay.h: the file actions of a version or of one commit. Both hand located actions to a function, from
 * tasks, in no promised order. */
#pragma once
#include "xt-delta-action.h"
#include "xt-delta-log.h"

/* The newest action of each key: the live files, and with XT_DELTA_READ_REMOVES the tombstones. */
gboolean xt_delta_replay(const XtDeltaSegment *segment, XtDeltaReadFlags flags, XtDeltaActionsFunc func, gpointer data,
                         GError **error) XT_CHECKED;
/* Every action of one JSON file. */
gboolean xt_delta_replay_file(const XtDeltaLog *log, const XtDeltaFile *file, XtDeltaReadFlags flags,
                              XtDeltaActionsFunc func, gpointer data, GError **error) XT_CHECKED;
