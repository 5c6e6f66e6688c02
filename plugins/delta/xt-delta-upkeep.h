/* xt-delta-upkeep.h: checkpoints, their hint, and deleting what has expired. */
#pragma once
#include "xt-delta-head.h"

/* XtTargetOps.upkeep. */
gboolean xt_delta_upkeep(XtTarget *target, GError **error);
/* Makes _last_checkpoint name the newest checkpoint. It writes nothing if @log shows that it does. */
gboolean xt_delta_upkeep_mend_hint(const XtDeltaLog *log, GError **error) XT_CHECKED;
/* Writes a checkpoint of just the files that the commit of @version adds, which hides all earlier history. */
gboolean xt_delta_upkeep_restart(const XtTarget *target, gint64 version, const XtDeltaHead *head,
                                 GError **error) XT_CHECKED;
