/* xt-hudi-schema.h: Hudi's Avro schemas in the model's terms. */
#pragma once
#include "xt-avro-schema.h"
#include "xt-schema.h"

/* The key of the Avro schema in a commit's extraMetadata. */
#define XT_HUDI_SCHEMA_KEY "schema"
#define XT_HUDI_RECORD_KEY_COLUMN "_hoodie_record_key"
/* The partition field of a target whose folders stand for no column. No file holds it. */
#define XT_HUDI_FOLDER_COLUMN "_hoodie_folder"
/* On the type of a target's partition column that Hudi reads right only as another type. */
#define XT_HUDI_TRUE_TYPE_KEY "xtkit.type"

#define XT_HUDI_META_COLUMN_COUNT 5
/* In the order in which they lead every row. */
extern const char *const xt_hudi_meta_columns[XT_HUDI_META_COLUMN_COUNT];

/* Returns: (transfer full): the fields of the record @avro, not sealed yet. They have ids if it has XTable's property
 * hudi_id_tracking. A type that the model lacks, such as a union of several, is XT_ERROR_REFUSED. */
XtSchema *xt_hudi_schema_from_avro(const XtAvroType *avro, GError **error);
/* The same, led by the meta columns if @avro lacks them. */
XtSchema *xt_hudi_schema_with_meta_columns(const XtAvroType *avro, GError **error);
/* The type of one value. @avro is no union. Fails as above. */
XT_CHECKED gboolean xt_hudi_type_from_avro(const XtAvroType *avro, XtType *type, GError **error);
