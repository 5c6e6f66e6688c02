/* xt-delta-plan.h: the protocol and metaData of a target's next commit. */
#pragma once
#include <stdatomic.h>

#include "xt-delta-head.h"

/* Table properties of ours, each "true" or absent. */
#define XT_DELTA_COMMENT_KEY "xtkit.sourceComment" /* the description is the source's */
#define XT_DELTA_PROBE_KEY "xtkit.probeColumns"    /* XtDeltaPartitioning.must_probe */
#define XT_DELTA_INHERITED_KEY "xtkit.fromXTable"

/* Fills @head, and sets XtCommit.rewrite if the old entries no longer fit. Without a survey only the sync's state
 * changes. @spoiled: from xt_delta_partitioning_observe(). */
gboolean xt_delta_plan(XtCommit *commit, const atomic_bool *spoiled, XtDeltaHead *head, GError **error) XT_CHECKED;
/* Raises the protocol of @head for a reader feature, and warns if that shuts XTable out of a table that it made. */
void xt_delta_plan_require(XtJob *job, XtDeltaHead *head, const char *feature);
