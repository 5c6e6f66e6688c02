#include "xt-plain-cataloging.h"

#include "xt-describe.h"

/* The folder of a table format whose plugin is missing, or of one of Hive's transactional tables, also holds files
 * that are not live. */
static gboolean locate(const XtCatalogEntry *entry, XtCatalogPlace *place)
{
    const char *transactional = g_hash_table_lookup(entry->parameters, "transactional");
    gboolean is_parquet =
        xt_catalog_entry_format(entry)
            ? xt_catalog_entry_is_format(entry, "parquet")
            : g_strcmp0(entry->input_format, "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat") == 0;

    if (!is_parquet || (transactional && g_ascii_strcasecmp(transactional, "true") == 0))
        return FALSE;
    place->root = xt_catalog_entry_path(entry);
    return place->root != NULL;
}

const XtCatalogingOps xt_plain_cataloging_ops = {
    .struct_size = sizeof(XtCatalogingOps),
    .is_fallback = TRUE,
    .locate = locate,
};
