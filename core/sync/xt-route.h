/* xt-route.h: which way each target takes to the source's newest version: none, commit by commit, or one difference. */
#pragma once
#include "xt-lane.h"

/* @lanes are open, and were opened before @source was, so that none can be ahead of it. Afterwards each is at the
 * source's version, or has failed: with XT_ERROR_CONFLICT if another sync moved it meanwhile. */
void xt_route_lanes(XtSource *source, GPtrArray *lanes);
/* Whether the lane needs nothing if @token is the newest version of @source. */
gboolean xt_route_is_done(const XtLane *lane, const XtSource *source, const char *token);
