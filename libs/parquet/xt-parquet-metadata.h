/* xt-parquet-metadata.h: private. The parts of a footer that the reader and the writer share. */
#pragma once
#include "xt-limits.h"
#include "xt-parquet-footer.h"
#include "xt-thrift.h"

#define XT_PARQUET_MAGIC "PAR1"
#define XT_PARQUET_MAGIC_BYTES 4
/* A list or map takes two levels of a Parquet schema. Definition and repetition levels thus fit a byte. */
#define XT_PARQUET_MAX_DEPTH (2 * XT_MAX_SCHEMA_DEPTH)

/* ---- xt-parquet-schema.c ---- */

/* Makes @field, which lives in the schema's arena, the last child of @parent, or the root if that is NULL. */
void xt_parquet_schema_link(XtParquetSchema *schema, const XtParquetField *parent, XtParquetField *field);
void xt_parquet_schema_number_leaves(XtParquetSchema *schema);
/* Returns: the field after @field, depth first, or NULL. */
const XtParquetField *xt_parquet_field_following(const XtParquetField *field);

/* ---- xt-parquet-element.c ---- */

gboolean xt_parquet_logical_fits(const XtParquetField *field);
/* Reads the list of schema elements into the empty @schema. */
void xt_parquet_schema_decode(XtThriftReader *reader, XtParquetSchema *schema);
void xt_parquet_schema_encode(XtThriftWriter *writer, guint16 id, const XtParquetSchema *schema);

/* ---- xt-parquet-statistics.c ---- */

/* How a footer says that a column's bounds are sorted. */
typedef enum {
    XT_PARQUET_ORDER_UNSTATED,
    XT_PARQUET_ORDER_TYPE,
    XT_PARQUET_ORDER_IEEE_754,
    XT_PARQUET_ORDER_UNKNOWN,
} XtParquetOrder;

/* What is known about the program that wrote a file. */
typedef struct {
    gboolean reuses_byte_bounds; /* its bounds of byte arrays may have been overwritten (PARQUET-251) */
    gboolean misorders_decimals; /* it compared decimals in byte arrays wrongly (PARQUET-1655) */
    gboolean implies_type_order; /* it sorts by type without saying so */
} XtParquetQuirks;

XtParquetQuirks xt_parquet_quirks_of(XtView created_by);
/* Reads statistics as they are stored. */
void xt_parquet_statistics_decode(XtThriftReader *reader, XtParquetStatistics *statistics);
void xt_parquet_statistics_encode(XtThriftWriter *writer, guint16 id, const XtParquetField *leaf,
                                  const XtParquetStatistics *statistics);
/* Drops from the statistics of @chunk what cannot be trusted, and widens zero bounds to both signs. */
void xt_parquet_statistics_vet(XtParquetChunk *chunk, const XtParquetField *leaf, XtParquetOrder order,
                               const XtParquetQuirks *quirks);
gboolean xt_parquet_has_order(const XtParquetField *leaf);
gboolean xt_parquet_is_nan(const XtParquetField *leaf, XtView value);
