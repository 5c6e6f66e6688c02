#include "xt-paimon-cataloging.h"

#include "xt-describe.h"

static gboolean locate(const XtCatalogEntry *entry, XtCatalogPlace *place)
{
    /* With location-in-properties, which suits a metastore that cannot reach the store, the real one is here. */
    const char *location = g_hash_table_lookup(entry->parameters, "paimon_location");

    if (!xt_catalog_entry_is_format(entry, "paimon") &&
        g_strcmp0(entry->input_format, "org.apache.paimon.hive.mapred.PaimonInputFormat") != 0)
        return FALSE;
    place->root = g_strdup(location ? location : entry->location);
    return place->root != NULL;
}

const XtCatalogingOps xt_paimon_cataloging_ops = {
    .struct_size = sizeof(XtCatalogingOps),
    .locate = locate,
};
