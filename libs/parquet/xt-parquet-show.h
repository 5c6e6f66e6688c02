/* xt-parquet-show.h: values and whole rows as JSON for people, with logical types applied. */
#pragma once
#include "xt-json-stream.h"
#include "xt-parquet-column.h"

/* For values that only the caller can decode. Returns: whether it has written @value, which is not null. */
typedef gboolean (*XtParquetShowFunc)(XtJsonWriter *json, const XtParquetField *leaf, const XtParquetValue *value);

/* Writes a plain-encoded value, such as a bound. */
void xt_parquet_show_plain(XtJsonWriter *json, const XtParquetField *leaf, XtView plain);
/* Streams a header with @kind, and then each row without its null members. Lists become arrays, maps with text for keys
 * objects, and other maps arrays of "key" and "value". @show may be NULL. */
XT_CHECKED gboolean xt_parquet_dump_rows(XtJsonStream *out, const char *kind, const XtParquetInput *input,
                                         XtParquetShowFunc show, GError **error);
