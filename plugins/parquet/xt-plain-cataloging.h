/* xt-plain-cataloging.h: Hive's and Spark's own Parquet tables in catalogs. */
#pragma once
#include "xt-catalog.h"

extern const XtCatalogingOps xt_plain_cataloging_ops;
