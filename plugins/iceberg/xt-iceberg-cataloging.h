/* xt-iceberg-cataloging.h: Iceberg tables in catalogs. */
#pragma once
#include "xt-catalog.h"

extern const XtCatalogingOps xt_iceberg_cataloging_ops;
