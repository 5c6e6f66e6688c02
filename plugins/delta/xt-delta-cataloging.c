/* A Delta table's entry only says where its log is. Spark and Trino look for the provider and the serde's path, and
 * Athena for the table type and the location. */
#include "xt-delta-plugin.h"
#include "xt-describe.h"
#include "xt-properties.h"

static gboolean locate(const XtCatalogEntry *entry, XtCatalogPlace *place)
{
    const char *handler = g_hash_table_lookup(entry->parameters, "storage_handler");

    if (!xt_catalog_entry_is_format(entry, "delta") && g_strcmp0(handler, "io.delta.hive.DeltaStorageHandler") != 0)
        return FALSE;
    place->root = xt_catalog_entry_path(entry);
    return place->root != NULL;
}

static gboolean describe(XtSnapshot *snapshot, const XtTableName *name, const XtCatalogEntry *current,
                         XtCatalogEntry *entry, GError **error)
{
    const XtField *root = snapshot->table->schema->root;

    entry->location = xt_catalog_location(snapshot->source->root);
    xt_properties_set(entry->parameters, XT_CATALOG_TYPE_KEY, "DELTA");
    xt_properties_set(entry->parameters, XT_CATALOG_PROVIDER_KEY, "delta");
    /* With no schema here, Spark takes the log's, which is never behind. */
    xt_properties_set(entry->parameters, "spark.sql.sources.schema.numParts", "1");
    xt_properties_set(entry->parameters, "spark.sql.sources.schema.part.0", "{\"type\":\"struct\",\"fields\":[]}");
    xt_properties_set(entry->parameters, "spark.sql.partitionProvider", "catalog");
    for (guint i = 0; i < root->child_count; i++)
        xt_catalog_add_field(entry->columns, root->children[i]);

    /* An engine that knows no Delta fails on these, where Parquet's would make it return removed rows. */
    entry->input_format = g_strdup("org.apache.hadoop.mapred.SequenceFileInputFormat");
    entry->output_format = g_strdup("org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat");
    entry->serde = g_strdup("org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe");
    xt_properties_set(entry->serde_parameters, "serialization.format", "1");
    xt_properties_set(entry->serde_parameters, "path", entry->location);
    return TRUE;
}

const XtCatalogingOps xt_delta_cataloging_ops = {
    .struct_size = sizeof(XtCatalogingOps),
    .locate = locate,
    .describe = describe,
};
