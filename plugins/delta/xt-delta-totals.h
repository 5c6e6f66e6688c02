/* xt-delta-totals.h: what a log says twice. A commit that is cut between two lines still parses, so only this tells. */
#pragma once
#include <stdatomic.h>

#include "xt-delta-action.h"
#include "xt-delta-head.h"

/* Of a version, from its N.crc file. What that does not tell is -1. */
typedef struct {
    gint64 version;
    gint64 files, bytes, deleted_rows;
    guint64 schema; /* a hash, or 0 */
} XtDeltaTotals;

/* What some actions add up to. Start from zeros. */
typedef struct {
    atomic_ullong files, bytes, deleted_rows; /* they wrap around, so that removals can be taken off */
    atomic_bool lacks_sizes;
} XtDeltaSums;

/* Like Spark, this passes over a file that it cannot read. */
gboolean xt_delta_totals_read(const XtDeltaLog *log, gint64 version, XtDeltaTotals *totals, GError **error) XT_CHECKED;
/* Thread-safe. */
void xt_delta_sums_add(XtDeltaSums *sums, const XtDeltaActions *actions);

/* Both fail with XT_ERROR_CORRUPT. @live: the sums of the version's files. */
gboolean xt_delta_totals_check(const XtDeltaLog *log, const XtDeltaTotals *totals, const XtDeltaSums *live,
                               GError **error) XT_CHECKED;
gboolean xt_delta_totals_check_schema(const XtDeltaLog *log, const XtDeltaTotals *totals, const XtDeltaHead *head,
                                      GError **error) XT_CHECKED;
/* Whether @change leads from @before to @after, as far as both tell. */
gboolean xt_delta_totals_follow(const XtDeltaTotals *before, const XtDeltaSums *change, const XtDeltaTotals *after);

/* delta-rs writes no N.crc, but starts a commit with a count of its files. @text: all of @commit. */
gboolean xt_delta_totals_check_commit(XtJob *job, const XtDeltaFile *commit, XtView text, GError **error) XT_CHECKED;
