/* xt-wording.h: values and partitions as text for people. */
#pragma once
#include "xt-file.h"

/* Returns: (transfer full): as xt_value_format(), for a message: bytes are in hexadecimal, a string is quoted, and a
 * long value is cut. */
char *xt_wording_value(const XtType *type, const XtValue *value);

/* "city", "day(ts)" or "bucket[8](id)". */
void xt_wording_put_partition_name(XtBuffer *out, const XtPartitionField *field);
/* A time is a date or its start, such as "2024-05". @value is not null. */
void xt_wording_put_partition_value(XtBuffer *out, const XtPartitionField *field, const XtValue *value);
/* Returns: (transfer full): "city=NYC". */
char *xt_wording_partition_field(const XtPartitionField *field, const XtNullable *value);
/* "city=NYC/day(ts)=2024-05-01", with "null" for a null. */
void xt_wording_put_partition(XtBuffer *out, const XtFile *file);
