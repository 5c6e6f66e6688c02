/* xt-iceberg-schema.h: Iceberg's JSON for types and schemas. */
#pragma once
#include "xt-iceberg-metadata.h"

/* Higher ids are reserved for metadata columns. */
#define XT_ICEBERG_MAX_FIELD_ID (G_MAXINT32 - 200)

/* A type that the model lacks is XT_ERROR_REFUSED if @strict, and otherwise binary.
 * Returns: (transfer full): a schema that is not sealed yet. */
XtSchema *xt_iceberg_schema_parse(JsonObject *json, gboolean strict, GError **error);
/* Returns: (transfer full): the sealed schema at @index of the metadata's list, read leniently. */
XtSchema *xt_iceberg_schema_at(const XtIcebergMetadata *metadata, guint index, GError **error);

/* Returns: the Iceberg type that holds values of @type. */
XtType xt_iceberg_type_of(const XtType *type);
/* Whether a field of type @from may become one of @to. Both are Iceberg types. */
gboolean xt_iceberg_type_evolves(const XtType *from, const XtType *to);

/* Whether @field and all around it are required. */
gboolean xt_iceberg_field_is_always_there(const XtField *field);

/* @keys: of gint32, the identifier fields. Returns: (transfer full) */
char *xt_iceberg_schema_print(const XtSchema *schema, gint32 id, const GArray *keys);
