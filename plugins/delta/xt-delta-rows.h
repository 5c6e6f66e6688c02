/* xt-delta-rows.h: the cells of a Parquet file of the log. A column is opened when its first cell is asked for, so
 * those that nobody needs cost nothing. */
#pragma once
#include "xt-delta-log.h"
#include "xt-json-writer.h"
#include "xt-parquet-column.h"

/* An open file, which threads may share. */
typedef struct {
    char *location;
    XtInput *file;
    XtParquetInput input;
    XtParquetFooter *footer;
} XtDeltaParquet;

/* @size: as for xt_input_open(). Errors name the file. */
XtDeltaParquet *xt_delta_parquet_open(XtJob *job, const char *location, gint64 size, GError **error);
void xt_delta_parquet_free(XtDeltaParquet *parquet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtDeltaParquet, xt_delta_parquet_free)

/* One row group, read forward by one thread. Each cell can be read once. The first error sticks: from then on there
 * are no more rows, and every cell is null. */
typedef struct XtDeltaRows XtDeltaRows;

/* Gets each entry of a map, or each element of a list as @key. Both are valid during the call. */
typedef void (*XtDeltaEntryFunc)(const XtParquetValue *key, const XtParquetValue *value, gpointer data);

/* The rows that hold @action, a top-level group; none if that is NULL. */
XtDeltaRows *xt_delta_rows_new(const XtDeltaParquet *parquet, guint row_group, const XtParquetField *action);
gboolean xt_delta_rows_next(XtDeltaRows *rows);
/* Cells of the current row. A NULL @leaf is a null cell, and one of another type is an error. */
XtView xt_delta_rows_text(XtDeltaRows *rows, const XtParquetField *leaf);
gint64 xt_delta_rows_integer(XtDeltaRows *rows, const XtParquetField *leaf, gint64 fallback);
/* Reads a map or list of text. Returns: FALSE if it is null. */
gboolean xt_delta_rows_entries(XtDeltaRows *rows, const XtParquetField *field, XtDeltaEntryFunc func, gpointer data);
/* Writes the members of @group that are not null, as the JSON of a commit has them. */
void xt_delta_rows_write_json(XtDeltaRows *rows, const XtParquetField *group, XtJsonWriter *json);
/* Reports the first error, with the file's name. */
gboolean xt_delta_rows_check(XtDeltaRows *rows, GError **error) XT_CHECKED;
void xt_delta_rows_free(XtDeltaRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtDeltaRows, xt_delta_rows_free)
