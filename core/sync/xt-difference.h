/* xt-difference.h: the way to any version of the source, from whatever a target holds. It streams, in four passes:
 * the target's entries, a survey of the source that matches them, the entries to remove, and the files to add. */
#pragma once
#include "xt-step.h"

/* Makes one commit on each lane, unless that would change nothing at all. */
void xt_difference(const XtStep *step, GPtrArray *lanes);
