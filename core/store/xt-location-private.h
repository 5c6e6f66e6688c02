/* xt-location-private.h: what the core's own files see of a location. */
#pragma once
#include "xt-location.h"

/* Returns: @location from its "://" on, and in @store one name for all the schemes of its store. */
XtView xt_location_split_store(XtView location, XtView *store);
