/* xt-parquet-input.h: where a Parquet file's bytes come from. Errors of this library never name the file: the caller
 * adds that with g_prefix_error(). */
#pragma once
#include "xt-error.h"

/* May be called from several threads at once, always for a range within the file's size.
 * Returns: (transfer full): the bytes, or NULL with @error set. Fewer than @length count as a file cut short. */
typedef GBytes *(*XtParquetReadFunc)(gpointer data, guint64 offset, gsize length, GError **error);

typedef struct {
    guint64 size;
    XtParquetReadFunc read;
    gpointer data;
    gsize tail_length; /* how much the first read for the footer takes; 0 for XT_PARQUET_TAIL_LENGTH */
} XtParquetInput;

#define XT_PARQUET_TAIL_LENGTH ((gsize)32 << 10)

/* Borrows @bytes, which must outlive every use of the input. */
XtParquetInput xt_parquet_input_of_bytes(GBytes *bytes);
/* Returns: (transfer full): exactly @length bytes, or NULL with @error set. */
GBytes *xt_parquet_input_read(const XtParquetInput *input, guint64 offset, gsize length, GError **error);
