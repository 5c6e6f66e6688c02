/* xt-delta-plugin.h: the two halves of the plugin. */
#pragma once
#include "xt-plugin.h"

extern const XtSourceOps xt_delta_source_ops;
extern const XtTargetOps xt_delta_target_ops;
