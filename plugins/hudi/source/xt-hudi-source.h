/* xt-hudi-source.h: reads Hudi tables. */
#pragma once
#include "xt-source.h"

extern const XtSourceOps xt_hudi_source_ops;
