/* xt-limits.h: what we accept from a file. All are far above real use; past one, a reader says XT_ERROR_CORRUPT.
 * Its message says what is too large, and ends with the limit's XT_PAST_ text. */
#pragma once
#include <glib.h>

#define XT_PAST(limit, unit, way_out)                                                                                  \
    "is past the limit of " G_STRINGIFY(limit) " " unit "; restore the file if it is damaged, or else " way_out

/* Levels of a schema. */
#define XT_MAX_SCHEMA_DEPTH 100
#define XT_PAST_SCHEMA_DEPTH XT_PAST(XT_MAX_SCHEMA_DEPTH, "levels", "flatten the columns")
/* Levels of JSON, Avro or Thrift. A schema level takes up to four of these. */
#define XT_MAX_NESTING 512
#define XT_PAST_NESTING XT_PAST(XT_MAX_NESTING, "levels", "flatten what is nested")
/* Fields of one schema, nested ones included. */
#define XT_MAX_FIELDS 200000
#define XT_PAST_FIELDS XT_PAST(XT_MAX_FIELDS, "fields", "split the table")
/* One record, block, page or footer, before and after decompression. */
#define XT_MAX_BLOCK_MB 256
#define XT_MAX_BLOCK_BYTES ((gsize)XT_MAX_BLOCK_MB << 20)
#define XT_PAST_BLOCK XT_PAST(XT_MAX_BLOCK_MB, "MB", "have it written in smaller parts")
/* Row groups, column chunks and keys of a Parquet footer, where each takes up to thirty times its bytes. */
#define XT_MAX_FOOTER_ENTRIES 3000000
#define XT_PAST_FOOTER_ENTRIES                                                                                         \
    XT_PAST(XT_MAX_FOOTER_ENTRIES, "row groups, column chunks and keys", "have it written with fewer row groups")
/* One file that is read whole, before and after decompression. */
#define XT_MAX_DOCUMENT_MB 512
#define XT_MAX_DOCUMENT_BYTES ((gsize)XT_MAX_DOCUMENT_MB << 20)
#define XT_PAST_DOCUMENT XT_PAST(XT_MAX_DOCUMENT_MB, "MB", "expire old versions or commit less at a time")
/* Values of a JSON document that is held as a tree, where each takes up to a hundred times its text. */
#define XT_MAX_JSON_VALUES 10000000
#define XT_PAST_JSON_VALUES XT_PAST(XT_MAX_JSON_VALUES, "values", "expire old versions")
