/* xt-limits.h: what we accept from a file. All are far above real use; past one, a reader says XT_ERROR_CORRUPT. */
#pragma once

/* Levels of a schema. */
#define XT_MAX_SCHEMA_DEPTH 100
/* Levels of JSON, Avro or Thrift. A schema level takes up to four of these. */
#define XT_MAX_NESTING 512
/* Fields of one schema, nested ones included. */
#define XT_MAX_FIELDS 200000
/* One record, block, page or footer, before and after decompression. */
#define XT_MAX_BLOCK_BYTES ((gsize)256 << 20)
/* One file that is read whole, before and after decompression. */
#define XT_MAX_DOCUMENT_BYTES ((gsize)512 << 20)
