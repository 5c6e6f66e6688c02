/* xt-hudi-expiry.h: which earlier versions one commit ends. */
#pragma once
#include "xt-hudi-names.h"
#include "xt-hudi-plan.h"

/* @commits: of const XtHudiInstant, oldest first. Sets @expired to how many of them go, and marks the files that
 * those replaced as gone. */
XT_CHECKED gboolean xt_hudi_expiry_choose(const XtHudiPlan *plan, const GPtrArray *commits, XtHudiClashes *clashes,
                                          guint *expired, GError **error);
