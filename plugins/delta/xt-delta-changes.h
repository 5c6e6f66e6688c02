/* xt-delta-changes.h: what one commit of a source did. */
#pragma once
#include "xt-delta-log.h"

/* Whether the commit has file actions, and none of them changes data. */
gboolean xt_delta_changes_only_compact(const XtDeltaLog *log, const XtDeltaFile *commit, gboolean *compacts,
                                       GError **error) XT_CHECKED;
/* Fails with XT_ERROR_REPLAN unless the actions of @commit are just its difference from the version before: the log
 * also lets a commit add a live file again, or remove one that is not there. */
gboolean xt_delta_changes_check(XtDeltaLog *log, const XtDeltaFile *commit, GError **error) XT_CHECKED;
