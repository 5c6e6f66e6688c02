/* xt-hudi-merge.h: merges the logs of one file slice, into a mask for its base file and a file of the other rows. */
#pragma once
#include "xt-hudi-slice.h"
#include "xt-hudi-snapshot.h"

/* Start from zeros. */
typedef struct {
    XtBitmap *mask;   /* NULL if no base row is dead */
    gint64 base_rows; /* if there is a mask */
    GBytes *content;  /* NULL if no row of the logs is live */
    gint64 content_rows;
    char *content_name; /* the same just for the same rows in the same file group */
} XtHudiMerged;

/* Merges what @version holds of @slice, in the columns of @snapshot. Thread-safe. Errors name the file. */
XT_CHECKED gboolean xt_hudi_merge(const XtHudiSnapshot *snapshot, const XtHudiRevision *version, XtView partition,
                                  const XtHudiSlice *slice, XtHudiMerged *merged, GError **error);
void xt_hudi_merged_clear(XtHudiMerged *merged);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtHudiMerged, xt_hudi_merged_clear)
