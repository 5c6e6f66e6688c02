/* xt-hive-partitions.h: the members of XtCatalogOps that are about partitions. */
#pragma once
#include "xt-catalog.h"

gboolean xt_hive_list_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                 XtPartitionFunc func, gpointer data, GError **error);
gboolean xt_hive_add_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                const XtCatalogPartition *partitions, gsize count, GError **error);
gboolean xt_hive_drop_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                 const XtCatalogPartition *partitions, gsize count, GError **error);
