/* xt-detect.h: which format a table is in, when the user does not say. */
#pragma once
#include "xt-loader.h"

/* Chooses the native table at @location over those that a sync wrote, and those over a folder of plain files.
 * @targets: the formats to write, which are the last choice. Fails if there is no table, or no single best one. */
const XtFormat *xt_detect_source(XtJob *job, const char *location, const char *const *targets, GError **error);
