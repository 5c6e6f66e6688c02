/* xt-hudi-history.h: the way from one version to the newest, and whether the cleaner has spared a version. */
#pragma once
#include "xt-hudi-table.h"

/* How a version came about. One allocation. */
typedef struct {
    const XtHudiInstant *commit; /* NULL if only a clean or the like has completed */
    char previous[];             /* the token before it */
} XtHudiStep;

/* XtSourceOps.history. It notes each step in @table. */
XT_CHECKED gboolean xt_hudi_history(XtHudiTable *table, const char *since, guint limit, GPtrArray *tokens,
                                    GError **error);

/* Fails with XT_ERROR_REPLAN if a clean of @timeline, which may be a later listing than the table's, can have deleted
 * files of @version. */
XT_CHECKED gboolean xt_hudi_history_check_kept(const XtHudiTable *table, const XtHudiTimeline *timeline,
                                               const XtHudiRevision *version, GError **error);
