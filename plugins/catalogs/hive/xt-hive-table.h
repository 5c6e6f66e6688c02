/* xt-hive-table.h: the metastore's Table struct, to and from an entry. */
#pragma once
#include "xt-hive-client.h"

/* From hive_metastore.thrift. */
enum {
    XT_HIVE_TABLE_NAME = 1,
    XT_HIVE_TABLE_DATABASE = 2,
    XT_HIVE_TABLE_OWNER = 3,
    XT_HIVE_TABLE_STORAGE = 7,
    XT_HIVE_TABLE_PARTITION_KEYS = 8,
    XT_HIVE_TABLE_PARAMETERS = 9,
    XT_HIVE_TABLE_TYPE = 12,
};
enum {
    XT_HIVE_STORAGE_COLUMNS = 1,
    XT_HIVE_STORAGE_LOCATION = 2
};

/* Without it, the metastore lists all files below a table at each change, and gives engines their sum as its size. */
#define XT_HIVE_NO_STATISTICS_KEY "DO_NOT_UPDATE_STATS"

/* @table: (out) (transfer full): NULL if there is none. */
XT_CHECKED gboolean xt_hive_table_get(XtHiveClient *client, const XtTableName *name, XtWire **table, GError **error);
XtCatalogEntry *xt_hive_table_to_entry(const XtWire *table);

/* Fills in a new @table. */
void xt_hive_table_init(XtWire *table, const XtTableName *name, const char *owner, const XtCatalogEntry *entry);
/* Changes what @wanted speaks of, but for the partition keys, which cannot change. */
void xt_hive_table_change(XtWire *table, const XtCatalogEntry *wanted);
/* Leaves @table its first @count columns. */
void xt_hive_table_cut_columns(XtWire *table, guint count);
