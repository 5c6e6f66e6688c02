/* xt-stored.h: a Parquet file's schema and values in the model's terms, before any table gives them a meaning. */
#pragma once
#include "xt-parquet-column.h"
#include "xt-survey.h"

typedef struct XtStoredColumn {
    XtType type;
    gboolean supported; /* the model has such a type */
    gboolean required;
    XtParquetType physical;
    guint leaf;
} XtStoredColumn;

/* Fills in @root from @arena, with the traits that do not depend on a field. */
gboolean xt_stored_tree(const XtParquetSchema *schema, XtArena *arena, XtStoredField *root, gboolean *has_ids,
                        GError **error) XT_CHECKED;
/* Returns: (transfer full): as xt_footer_schema(). */
XtSchema *xt_stored_schema(const XtStoredField *root, GError **error);

/* Whether the column can be read as @type with every value kept. Adds to @traits how the two differ. */
gboolean xt_stored_reads_as(const XtStoredField *stored, const XtType *type, guint32 *traits);

/* Decodes a plain-encoded value, such as a bound. */
XtParquetValue xt_stored_decode(const XtStoredField *stored, XtView plain);
/* Converts a value for the column's field; bytes stay borrowed. Nanoseconds are rounded down, or up if @round_up.
 * Returns: FALSE if the model cannot hold it. */
gboolean xt_stored_value(const XtStoredField *stored, const XtParquetValue *raw, gboolean round_up,
                         XtValue *value) XT_CHECKED;
