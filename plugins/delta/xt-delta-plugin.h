/* xt-delta-plugin.h: the parts of the plugin. */
#pragma once
#include "xt-plugin.h"

extern const XtSourceOps xt_delta_source_ops;
extern const XtTargetOps xt_delta_target_ops;
extern const XtCatalogingOps xt_delta_cataloging_ops;
