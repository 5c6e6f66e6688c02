/* xt-iceberg-table.h: a table's metadata in the model's terms. */
#pragma once
#include "xt-iceberg-spec.h"

/* Returns: (transfer full): the table under one of its schemas, with what the others and the name mapping tell about
 * its fields. It has no specs yet. Errors name the metadata file. */
XtTable *xt_iceberg_table_new(const XtIcebergMetadata *metadata, gint64 schema_id, GError **error);
/* Gives @table a spec for each of the metadata's, without the fields that have no source.
 * Returns: (transfer full): of XtIcebergSpec, in the order of XtTable.specs. */
GPtrArray *xt_iceberg_table_add_specs(XtTable *table, const XtIcebergMetadata *metadata, gint64 default_id,
                                      GError **error);
