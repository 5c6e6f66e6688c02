/* xt-iceberg-test.h: table metadata for tests, written with ' for ". */
#pragma once
#include "xt-iceberg-metadata.h"
#include "xt-test.h"

#define FIELD(id, name, type) "{'id':" #id ",'name':'" name "','required':false,'type':'" type "'}"
#define SCHEMA(id, fields) "{'type':'struct','schema-id':" #id ",'fields':[" fields "]}"
#define NO_PARTITIONS "'default-spec-id':0,'partition-specs':[{'spec-id':0,'fields':[]}]"
/* The last of @schemas has the id 9, and is current. */
#define TABLE(schemas, rest) "{'format-version':2,'current-schema-id':9,'schemas':[" schemas "]," rest "}"

/* Returns: (transfer full) */
static inline char *json_of(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

static inline XtIcebergMetadata *metadata_of(const char *text, GError **error)
{
    g_autofree char *json = json_of(text);

    return xt_iceberg_metadata_parse("/t/metadata/v1.metadata.json", xt_view_of(json), error);
}
