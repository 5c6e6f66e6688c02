/* xt-paimon-cataloging.h: Paimon tables in catalogs. */
#pragma once
#include "xt-catalog.h"

extern const XtCatalogingOps xt_paimon_cataloging_ops;
