/* xt-delta-side.h: the files in a target's side folder that its entries use: vectors, and rows of no data file. */
#pragma once
#include "xt-delta-log.h"

/* Fails with XT_ERROR_NOT_FOUND if one that is live in @segment is missing. */
gboolean xt_delta_side_check(const XtTarget *target, const XtDeltaSegment *segment, GError **error) XT_CHECKED;
/* Deletes those from before @cutoff_ms that no version from @oldest on uses. */
gboolean xt_delta_side_sweep(const XtTarget *target, const XtDeltaSegment *oldest, gint64 cutoff_ms,
                             GError **error) XT_CHECKED;
