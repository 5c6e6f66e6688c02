/* xt-hudi-publish.h: turns a planned commit into the steps of its decision. */
#pragma once
#include "xt-hudi-plan.h"

/* Returns: (transfer full): the decision, with its large files staged, and not made yet. */
XtHudiDecision *xt_hudi_publish_prepare(XtHudiPlan *plan, GError **error);
