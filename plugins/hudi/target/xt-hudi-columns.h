/* xt-hudi-columns.h: the columns that have records in `column_stats`, and what those records say.
 *
 * Hudi's readers take a missing record or null bounds for a column of nothing but nulls. So a file has a record for
 * every column, or none under its name, and what is unknown is written as the widest value that is safe. */
#pragma once
#include "xt-hudi-layout.h"
#include "xt-hudi-record.h"

typedef struct {
    const char *name;
    const XtField *field; /* NULL for a made-up column */
    XtType type;          /* as the target declares it */
    XtHudiHash hash;
    gboolean added; /* by this commit, so that the files already listed have no record of it */
    gint guessed;   /* atomic: some file got the widest bounds, which a filter with arithmetic or NaN can get past */
} XtHudiColumn;

/* Every top-level field, the made-up ones too, and the primitive members of structs. */
typedef struct {
    XtHudiColumn *items;
    guint count;
} XtHudiColumns;

/* Borrows @schema and @layout. */
XtHudiColumns *xt_hudi_columns_new(const XtSchema *schema, const XtHudiLayout *layout);
void xt_hudi_columns_free(XtHudiColumns *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiColumns, xt_hudi_columns_free)

/* Both append, for each column, a 32-bit length and the part of its record between head and tail. A length of 0 stands
 * for no record. Thread-safe.
 * @file has statistics and a row count.
 * Returns: FALSE if Spark must not go by them: it has a NaN, or a decimal that is too large for Hudi. */
gboolean xt_hudi_columns_put_file(XtHudiColumns *columns, const XtFile *file, XtBuffer *out);
/* Says that the added columns are null in a file of so many @rows. */
void xt_hudi_columns_put_added(const XtHudiColumns *columns, gint64 rows, XtBuffer *out);

XtHudiBoundKind xt_hudi_bound_kind(const XtType *type);
