/* xt-hudi-target.h: writes Hudi tables that list another format's data files. See docs/hudi-target.md. */
#pragma once
#include "xt-target.h"

extern const XtTargetOps xt_hudi_target_ops;
