/* xt-glue-partitions.h: the members of XtCatalogOps that are about partitions. */
#pragma once
#include "xt-catalog.h"

gboolean xt_glue_list_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                 XtPartitionFunc func, gpointer data, GError **error);
gboolean xt_glue_add_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                const XtCatalogPartition *partitions, gsize count, GError **error);
gboolean xt_glue_drop_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                 const XtCatalogPartition *partitions, gsize count, GError **error);
