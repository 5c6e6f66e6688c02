/* xt-iceberg-avro.h: the Avro schemas of manifests and their lists, with the record names and ids that the Java library
 * gives them, since some readers know no others. */
#pragma once
#include "xt-iceberg-spec.h"

/* Both return (transfer full) the schema for @format 2 or 3. Every field of @spec has a source. */
char *xt_iceberg_avro_manifest_schema(gint32 format, const XtIcebergSpec *spec);
char *xt_iceberg_avro_list_schema(gint32 format);
