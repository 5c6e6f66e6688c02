/* xt-inspection.h: all that one sync learns from the data files of one table version. The calls that take a batch may
 * run on many threads at once. */
#pragma once
#include "xt-job.h"
#include "xt-survey.h"

typedef enum {
    XT_INSPECT_FOR_STATISTICS = 1 << 0, /* read footers for missing statistics, not only for missing row counts */
    XT_INSPECT_NEEDS_FILES = 1 << 1,    /* a missing file is an error even if we could do without its footer */
} XtInspectFlags;

typedef struct XtInspection XtInspection;

/* Borrows both. */
XtInspection *xt_inspection_new(XtJob *job, const XtTable *table, XtInspectFlags flags);
void xt_inspection_free(XtInspection *inspection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtInspection, xt_inspection_free)

/* Forgets the counts of an earlier pass over the files, and keeps the layouts. */
void xt_inspection_restart(XtInspection *inspection);
/* Counts the files that are not removals, and learns the layouts of a sample of them. */
gboolean xt_inspection_sample(XtInspection *inspection, XtBatch *batch, GError **error) XT_CHECKED;
/* Makes the files for which @wanted is TRUE (all if it is NULL; never a removal) fit for a target: with a row count,
 * statistics, a mask within the file and a partition that is not contradicted. It may learn more layouts. */
gboolean xt_inspection_complete(XtInspection *inspection, XtBatch *batch, const gboolean *wanted,
                                GError **error) XT_CHECKED;
/* Sets @is_true for each file: whether its row count and statistics follow from its footer, as far as it has one. */
gboolean xt_inspection_audit(XtInspection *inspection, XtBatch *batch, gboolean *is_true, GError **error) XT_CHECKED;

/* Returns: (transfer full): of guint64, ascending: a key for each layout so far. */
GArray *xt_inspection_layout_keys(XtInspection *inspection);
guint xt_inspection_layout_count(XtInspection *inspection);
/* Returns: (transfer none): what is known so far, valid until the next call. Refuses what no target could express. */
const XtSurvey *xt_inspection_survey(XtInspection *inspection, GError **error);
