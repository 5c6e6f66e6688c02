/* xt-parquet-footer.h: a file's metadata. Immutable, so threads may share it. Every pointer and view in it is valid
 * until the footer is freed. */
#pragma once
#include "xt-parquet-input.h"
#include "xt-parquet-schema.h"

#define XT_PARQUET_UNKNOWN ((gint64)-1)

/* The format's own numbers. A footer may hold others. */
typedef enum {
    XT_PARQUET_UNCOMPRESSED,
    XT_PARQUET_SNAPPY,
    XT_PARQUET_GZIP,
    XT_PARQUET_LZO,
    XT_PARQUET_BROTLI,
    XT_PARQUET_LZ4,
    XT_PARQUET_ZSTD,
    XT_PARQUET_LZ4_RAW,
} XtParquetCodec;

/* Bounds are here only if they can be trusted, and then both are. They are plain-encoded: little-endian numbers of
 * exactly the type's width, one byte for a boolean, bytes with no length before them, big-endian decimals in byte
 * arrays. Their order is that of the logical type, so unsigned for text and unsigned integers, and min <= max.
 * Floating-point bounds are never NaN and say nothing about NaN values; a zero is -0 as min and +0 as max. */
typedef struct {
    gint64 null_count; /* or XT_PARQUET_UNKNOWN. Inside a list or map, writers differ on what they count */
    gint64 nan_count;  /* or XT_PARQUET_UNKNOWN, which is what most writers leave it at */
    gboolean saw_nan;  /* there is a NaN for certain: a bound was NaN, or nan_count is positive */
    gboolean has_bounds;
    gboolean min_is_exact, max_is_exact; /* FALSE: it may be truncated, even inside a UTF-8 sequence */
    XtView min, max;
    gboolean is_deprecated; /* private: the bounds are from the fields that were sorted as signed */
} XtParquetStatistics;

typedef struct {
    XtParquetCodec codec;
    gboolean is_encrypted; /* the column cannot be read, and has no statistics */
    gboolean is_external;  /* its pages are in another file, so it cannot be read */
    gint64 offset;         /* of the first page, be that a dictionary */
    gint64 compressed_size, uncompressed_size;
    gint64 n_values; /* entries, nulls included */
    XtParquetStatistics statistics;
} XtParquetChunk;

typedef struct {
    gint64 n_rows;
    gint64 offset; /* of its first page: a split offset */
    gint64 compressed_size, uncompressed_size;
    const XtParquetChunk *chunks; /* one per leaf */
    guint n_chunks;
} XtParquetRowGroup;

typedef struct {
    XtView key, value;
} XtParquetKeyValue;

typedef struct {
    XtParquetSchema schema;
    XtView schema_bytes; /* as serialised: equal bytes mean an equal schema */
    gint64 n_rows;       /* the sum over the row groups, which is what readers return */
    XtView created_by;   /* may be empty */
    const XtParquetKeyValue *key_values;
    guint n_key_values;
    const XtParquetRowGroup *row_groups;
    guint n_row_groups;
    gboolean is_encrypted; /* the footer is plain text, but some or all columns are encrypted */
    gsize tail_length;     /* an XtParquetInput.tail_length that would have fetched this footer in one read */
    GBytes *bytes;         /* private */
} XtParquetFooter;

/* Reads the file's tail, and once more if the footer is longer than that. The footer does not refer to @input.
 * Returns: (transfer full): NULL with XT_ERROR_CORRUPT if the file is not Parquet, cut short or damaged,
 *   XT_ERROR_REFUSED if the footer is encrypted, or the error of the read. */
XtParquetFooter *xt_parquet_footer_read(const XtParquetInput *input, GError **error);
/* The same, but what follows the schema is neither decoded nor checked. Use only the schema and tail_length. */
XtParquetFooter *xt_parquet_footer_read_schema(const XtParquetInput *input, GError **error);
/* Returns: whether the key-value metadata holds @key. */
gboolean xt_parquet_footer_lookup(const XtParquetFooter *footer, const char *key, XtView *value);
void xt_parquet_footer_free(XtParquetFooter *footer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtParquetFooter, xt_parquet_footer_free)

/* Orders two plain-encoded values of @leaf, such as the bounds of two row groups. Neither may be NaN; -0 is below +0.
 */
int xt_parquet_compare(const XtParquetField *leaf, XtView a, XtView b);
/* The statistics of one leaf over the whole file. Row groups that hold only nulls or only NaN do not spoil the bounds;
 * any other without bounds does. */
XtParquetStatistics xt_parquet_footer_statistics(const XtParquetFooter *footer, guint leaf);
