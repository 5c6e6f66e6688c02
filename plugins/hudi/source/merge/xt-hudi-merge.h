/* xt-hudi-merge.h: merges the logs of one file slice, into a mask for its base file and a file of the other rows. */
#pragma once
#include "xt-hudi-merged.h"
#include "xt-hudi-slice.h"
#include "xt-hudi-snapshot.h"

/* Merges what @version holds of @slice, in the columns of @snapshot. Thread-safe. Errors name the file. */
XT_CHECKED gboolean xt_hudi_merge(const XtHudiSnapshot *snapshot, const XtHudiRevision *version, XtView partition,
                                  const XtHudiSlice *slice, XtHudiMerged *merged, GError **error);
