/* xt-plain-union.h: one schema for files that differ in their columns. */
#pragma once
#include "xt-schema.h"

typedef struct {
    XtSchema *schema;    /* not sealed */
    GHashTable *origins; /* from each field to the first file that has it */
} XtPlainUnion;

XtPlainUnion *xt_plain_union_new(void);
/* Adds the fields of @schema, which the file at @location has. @location is borrowed for the union's life.
 * Types that Spark does not merge are XT_ERROR_REFUSED, with the names of two files. */
XT_CHECKED gboolean xt_plain_union_add(XtPlainUnion *merged, const XtSchema *schema, const char *location,
                                       GError **error);
/* Moves the fields that @previous has to the front, in its order and at every depth. Only those that it requires
 * stay required. */
void xt_plain_union_follow(XtPlainUnion *merged, const XtSchema *previous);
void xt_plain_union_free(XtPlainUnion *merged);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPlainUnion, xt_plain_union_free)

/* Whether Spark takes two names for one column. */
gboolean xt_plain_same_name(const char *a, const char *b);
/* Returns: the child of @parent with this name, or else with it in another case, or NULL. */
XtField *xt_plain_find_child(const XtField *parent, const char *name);
