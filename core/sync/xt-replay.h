/* xt-replay.h: the short way to the source's next commit, whose cost follows the change and not the table. */
#pragma once
#include "xt-step.h"

/* Commits the change that the source reports to each lane that can take it as it is. The other lanes fail with
 * XT_ERROR_REPLAN, and need a difference; for that, it sets what XtStep says of stale files. */
void xt_replay(XtStep *step, GPtrArray *lanes);
