/* xt-glue-table.h: Glue's Table and TableInput, to and from an entry. */
#pragma once
#include "xt-glue-client.h"

#define XT_GLUE_STORAGE "StorageDescriptor"

/* XtCatalogEntry.native is a reference to @table. */
XtCatalogEntry *xt_glue_table_to_entry(JsonObject *table);
/* Sets the TableInput of @request: @wanted, with whatever else the @old table (nullable) has. */
void xt_glue_table_set_input(JsonObject *request, const XtTableName *name, JsonObject *old,
                             const XtCatalogEntry *wanted);
