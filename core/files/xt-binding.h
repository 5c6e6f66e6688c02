/* xt-binding.h: which column of a Parquet file holds which field of a table, as the source's own reader decides it. */
#pragma once
#include "xt-footer-private.h"
#include "xt-stored.h"

/* Immutable, and valid for every file with the same key. */
typedef struct {
    XtLayout layout;
    guint64 key;
    XtArena arena;
} XtBinding;

/* A column that cannot be read as its field's type is XT_ERROR_REFUSED. Borrows @table. */
XtBinding *xt_binding_new(const XtFooter *footer, const XtTable *table, const XtSchema *written_schema, GError **error);
void xt_binding_free(XtBinding *binding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtBinding, xt_binding_free)

/* Returns: (transfer full): an empty table of the bindings of one XtTable, by key. */
GHashTable *xt_bindings_new(void);
/* Returns: (transfer none): the file's binding, which is added if it is new. */
const XtBinding *xt_bindings_find(GHashTable *bindings, const XtFooter *footer, const XtTable *table,
                                  const XtSchema *written_schema, GError **error);
