/* forge.h: Parquet files for tests: the fixtures, and files of one column that no current writer would produce. */
#pragma once
#include "xt-parquet-column.h"
#include "xt-test.h"

/* A view of a literal that may hold NUL. */
#define BYTES(literal)                                                                                                 \
    {                                                                                                                  \
        .text = (literal), .len = sizeof(literal) - 1                                                                  \
    }
/* Marks a number as present, so that 0 can stand for absent. */
#define SET(number) ((number) + 1)

typedef struct {
    XtParquetType type;
    gint32 type_length;
    XtParquetRepetition repetition;
    gint32 converted; /* SET() */
    guint16 logical;  /* the id in the union, with no parameters */
    gint32 precision;
    const char *created_by;
    guint16 order; /* the id in the union; 0 for no column orders */
    XtParquetCodec codec;
    gboolean is_encrypted, is_external;
    guint n_rows;   /* 0 for as many as values */
    guint n_values; /* 0 for 10 */
    XtView pages;
    XtView min, max, old_min, old_max;
    gint64 null_count, nan_count; /* SET() */
    gboolean is_truncated;
} Forgery;

/* These three return: (transfer full) */
GBytes *forge_file(const Forgery *forgery);
GBytes *forge_around_footer(XtView pages, XtView footer);
GBytes *read_fixture(const char *name);

/* Returns: (transfer full): the footer of @file, which must be sound. */
XtParquetFooter *footer_of(GBytes *file);
/* Returns: (transfer full): a reader that borrows both. */
XtParquetColumn *column_of(GBytes *file, const XtParquetFooter *footer, guint row_group, guint leaf);
/* The next entry, which must be there. */
XtParquetValue next_of(XtParquetColumn *column);

/* Counts the reads of a file. */
typedef struct {
    GBytes *file;
    guint n_reads;
    gsize longest, total;
} ReadLog;

XtParquetInput logged_input(ReadLog *log);
