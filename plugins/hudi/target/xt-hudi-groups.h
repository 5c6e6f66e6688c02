/* xt-hudi-groups.h: the two file groups of a target's metadata table. Each function adds the step that creates one of
 * their files, and counts its bytes in the plan's notes. */
#pragma once
#include "xt-hfile-writer.h"
#include "xt-hudi-plan.h"

typedef struct {
    const char *folder; /* from `.hoodie` */
    const char *file_id;
} XtHudiGroup;

extern const XtHudiGroup xt_hudi_files_group, xt_hudi_stats_group;

/* Both finish @writer. */
XT_CHECKED gboolean xt_hudi_group_add_base(XtHudiDecision *decision, XtHudiPlan *plan, const XtHudiGroup *group,
                                           XtHFileWriter *writer, GError **error);
XT_CHECKED gboolean xt_hudi_group_add_log(XtHudiDecision *decision, XtHudiPlan *plan, const XtHudiGroup *group,
                                          XtHFileWriter *writer, GError **error);
/* The file of `files` with what the commit adds: a base file for a table that is written anew, and else a log. */
XT_CHECKED gboolean xt_hudi_group_add_listing(XtHudiDecision *decision, XtHudiPlan *plan, GError **error);
