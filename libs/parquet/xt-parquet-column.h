/* xt-parquet-column.h: the entries of one column chunk, in order. It holds about a megabyte of the file, the current
 * page and the dictionary. One thread at a time; readers share nothing, so each may run on a thread of its own.
 *
 * Every row has at least one entry in every column. A list or map is read like this:
 *
 *     do {
 *         if (!xt_parquet_column_next(column, &value, error) || !xt_parquet_column_peek(column, &ahead, error))
 *             return FALSE;
 *         if (value.levels.definition >= collection.repeated->max_definition)
 *             use(&value);
 *     } while (ahead.repetition > 0);
 *
 * After any failure the reader can only be freed. Errors name the column. */
#pragma once
#include "xt-parquet-footer.h"

typedef struct {
    guint definition; /* a field on the way to the leaf is present if this reaches its max_definition */
    guint repetition; /* 0 starts a row */
} XtParquetLevels;

typedef struct {
    XtParquetLevels levels;
    gboolean is_null; /* the definition level is below the leaf's; the value is then all zeroes */
    union {
        gboolean boolean;
        gint32 int32;
        gint64 int64;
        float float32;
        double float64;
        /* BYTE_ARRAY, FIXED and the 12 bytes of INT96; text is not checked to be UTF-8. Valid for the whole row: until
         * this reader yields the first entry of a later row, skips rows or is freed. Peeking does not end it. */
        XtView bytes;
    };
} XtParquetValue;

/* Where an INT96 counts its days from. */
#define XT_PARQUET_JULIAN_DAY_OF_1970 2440588

/* Drops the nanoseconds of an INT96's 12 @bytes. Returns: FALSE if it is out of range. */
XT_CHECKED gboolean xt_parquet_int96_micros(XtView bytes, gint64 *micros);

typedef struct XtParquetColumn XtParquetColumn;

/* Reads nothing yet. @input is copied; its data and @footer must outlive the reader.
 * Returns: (transfer full): NULL with XT_ERROR_REFUSED for an encrypted column or a codec that is not supported. */
XtParquetColumn *xt_parquet_column_new(const XtParquetInput *input, const XtParquetFooter *footer, guint row_group,
                                       guint leaf, GError **error);
/* Callers count rows by the row group's n_rows, so a read past the last entry is XT_ERROR_CORRUPT. */
XT_CHECKED gboolean xt_parquet_column_next(XtParquetColumn *column, XtParquetValue *value, GError **error);
/* The levels of the entry that comes next; both 0 at the end. */
XT_CHECKED gboolean xt_parquet_column_peek(XtParquetColumn *column, XtParquetLevels *levels, GError **error);
/* Skips what is left of a row that was partly read, then @n_rows rows. Whole pages of a column that does not repeat are
 * passed without being decompressed. */
XT_CHECKED gboolean xt_parquet_column_skip_rows(XtParquetColumn *column, guint64 n_rows, GError **error);
gboolean xt_parquet_column_at_end(const XtParquetColumn *column);
void xt_parquet_column_free(XtParquetColumn *column);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtParquetColumn, xt_parquet_column_free)
