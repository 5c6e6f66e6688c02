/* xt-iceberg-mapping.h: a name mapping, which gives ids to the columns of files that have none. */
#pragma once
#include "xt-iceberg-metadata.h"

typedef struct {
    gint32 id;           /* or XT_NO_ID */
    GPtrArray *names;    /* of char * */
    GPtrArray *children; /* of XtIcebergMapping */
    GHashTable *by_name; /* of the children */
} XtIcebergMapping;

/* Returns: (transfer full): a root with no children. */
XtIcebergMapping *xt_iceberg_mapping_new(void);
/* @text may be NULL for an empty mapping. Returns: (transfer full) */
XtIcebergMapping *xt_iceberg_mapping_parse(const char *text, GError **error);
void xt_iceberg_mapping_free(XtIcebergMapping *mapping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtIcebergMapping, xt_iceberg_mapping_free)

/* Returns: (transfer none): a new child with no names. */
XtIcebergMapping *xt_iceberg_mapping_add(XtIcebergMapping *parent, gint32 id);
/* Returns: the child that has @name, or NULL. */
XtIcebergMapping *xt_iceberg_mapping_find(const XtIcebergMapping *parent, const char *name);
/* Gives @name to @child. Returns: FALSE if another child has it. */
gboolean xt_iceberg_mapping_claim(XtIcebergMapping *parent, XtIcebergMapping *child, const char *name);
/* Returns: (transfer full): all that lies below @root, by GINT_TO_POINTER(id). */
GHashTable *xt_iceberg_mapping_index(const XtIcebergMapping *root);

/* Leaves out the fields that have no name. Returns: (transfer full) */
char *xt_iceberg_mapping_print(const XtIcebergMapping *root);
