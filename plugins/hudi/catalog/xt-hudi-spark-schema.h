/* xt-hudi-spark-schema.h: the table parameters from which Spark takes the schema of a table in a metastore. */
#pragma once
#include "xt-catalog.h"

/* The last @key_count children of @root are the partition columns. Those of the @current entry's parameters that a
 * longer schema left behind are removed; it may be NULL. */
void xt_hudi_spark_schema_set(GHashTable *parameters, const XtField *root, guint key_count,
                              const XtCatalogEntry *current);
