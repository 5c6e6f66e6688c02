/* xt-wording.h: values and partitions as text for people. */
#pragma once
#include "xt-file.h"

/* As xt_value_format(), but bytes are in hexadecimal. */
void xt_wording_put_value(XtBuffer *out, const XtType *type, const XtValue *value);
/* Returns: (transfer full): the same for a message: a string is quoted, and a long one is cut. */
char *xt_wording_value(const XtType *type, const XtValue *value);

/* "city", "day(ts)" or "bucket[8](id)". */
void xt_wording_put_partition_name(XtBuffer *out, const XtPartitionField *field);
/* A time is a date or its start, such as "2024-05". @value is not null. */
void xt_wording_put_partition_value(XtBuffer *out, const XtPartitionField *field, const XtValue *value);
/* Returns: (transfer full): "city=NYC". */
char *xt_wording_partition_field(const XtPartitionField *field, const XtNullable *value);
/* "city=NYC/day(ts)=2024-05-01", with "null" for a null. */
void xt_wording_put_partition(XtBuffer *out, const XtFile *file);
