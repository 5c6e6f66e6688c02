/* xt-iceberg-value.h: single values, as bounds and as the Avro of a partition tuple. */
#pragma once
#include "xt-avro-decode.h"
#include "xt-plugin.h"

#define XT_ICEBERG_VALUE_ROOM 16

/* @type is an Iceberg type. Returns: the binary form of @value, in @room or borrowed from @value. */
XtView xt_iceberg_value_encode(const XtType *type, const XtValue *value, guint8 room[XT_ICEBERG_VALUE_ROOM]);
/* Also reads what was written before the type was promoted. Bytes are borrowed.
 * Returns: FALSE if @bytes are no value of the type. */
XT_CHECKED gboolean xt_iceberg_value_decode(const XtType *type, XtView bytes, XtValue *value);
gboolean xt_iceberg_value_is_nan(const XtType *type, const XtValue *value);

/* Appends @value as a ["null", T]. */
void xt_iceberg_value_put_avro(XtBuffer *out, const XtType *type, const XtNullable *value);
/* Reads a value of the Avro type @stored. Bytes are borrowed from the cursor, or lie in @room. */
XT_CHECKED gboolean xt_iceberg_value_read_avro(XtCursor *cursor, const XtAvroType *stored, const XtType *type,
                                               XtNullable *value, guint8 room[XT_ICEBERG_VALUE_ROOM], GError **error);
/* Returns: a type that holds values of @stored, for a partition field whose own type is not known. */
XtType xt_iceberg_type_of_avro(const XtAvroType *stored);
