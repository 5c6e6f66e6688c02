/* xt-paimon-row.h: Paimon's binary rows, in which manifests hold partitions, keys and bounds.
 * A row is a big-endian field count, a kind byte and null bits in 8-byte words, an 8-byte slot per field, and then
 * the values that do not fit in their slots. */
#pragma once
#include "xt-paimon-type.h"

typedef struct {
    XtView bytes; /* after the count */
    guint count;
    gsize slots; /* where the first one starts */
} XtPaimonRow;

/* Returns: FALSE if @bytes cannot hold the fields that they claim. @row borrows from them. */
XT_CHECKED gboolean xt_paimon_row_open(XtView bytes, XtPaimonRow *row);
/* Reads the field at @index, which is below the count. Bytes borrow from the row, and nanoseconds are dropped.
 * Returns: FALSE if the field is no value of @type. */
XT_CHECKED gboolean xt_paimon_row_get(const XtPaimonRow *row, guint index, const XtPaimonType *type, XtNullable *out);
/* Both at once, for a row that must have just these @count fields. */
XT_CHECKED gboolean xt_paimon_row_read(XtView bytes, const XtPaimonType *const *types, guint count, XtNullable *values);
