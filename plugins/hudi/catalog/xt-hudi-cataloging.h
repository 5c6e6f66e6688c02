/* xt-hudi-cataloging.h: Hudi tables in catalogs. */
#pragma once
#include "xt-catalog.h"

extern const XtCatalogingOps xt_hudi_cataloging_ops;
