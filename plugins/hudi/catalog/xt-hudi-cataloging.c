/* Entries as Hudi's own sync to Hive writes them: Spark's data source table and Hive's partitioned table in one. */
#include "xt-hudi-cataloging.h"

#include "xt-describe.h"
#include "xt-escape.h"
#include "xt-hudi-layout.h"
#include "xt-hudi-scan.h"
#include "xt-hudi-snapshot.h"
#include "xt-hudi-spark-schema.h"
#include "xt-location.h"
#include "xt-properties.h"

#define PREFIX_ANALYSIS_KEY "hoodie.datasource.read.file.index.listing.partition-path-prefix.analysis.enabled"

static gboolean locate(const XtCatalogEntry *entry, XtCatalogPlace *place)
{
    if (!xt_catalog_entry_is_format(entry, "hudi") &&
        !(entry->input_format && g_str_has_prefix(entry->input_format, "org.apache.hudi.")))
        return FALSE;
    place->root = xt_catalog_entry_path(entry);
    return place->root != NULL;
}

static const XtHudiConfig *config_of(const XtSnapshot *snapshot)
{
    return ((const XtHudiSnapshot *)snapshot->data)->source->config;
}

static XtHudiLayout *read_layout(const XtSnapshot *snapshot)
{
    XtHudiLayout *layout = xt_hudi_layout_read(config_of(snapshot));

    /* A custom key generator adds a type to each name. */
    for (guint i = 0; i < layout->fields->len; i++)
        g_strdelimit(layout->fields->pdata[i], ":", '\0');
    return layout;
}

/* ---- The table ---- */

/* Returns: (transfer full): an unsealed schema with the types that Hudi's readers see, and the partition fields last.
 */
static XtSchema *declare_schema(const XtField *root, const XtHudiLayout *layout)
{
    XtSchema *schema = xt_schema_new();

    for (guint i = 0; i < root->child_count; i++)
        if (!xt_names_contain(layout->fields, root->children[i]->name))
            xt_field_add_copy(schema->root, root->children[i]);
    for (guint i = 0; i < layout->fields->len; i++) {
        const XtField *column = xt_field_child(root, xt_view_of(layout->fields->pdata[i]));
        XtField *key = column ? xt_field_add_copy(schema->root, column)
                              : xt_field_add(schema->root, layout->fields->pdata[i], (XtType){ XT_TYPE_STRING });

        if (column)
            key->type = xt_hudi_layout_type(layout, column);
        key->type.zoned = key->type.kind == XT_TYPE_TIMESTAMP;
    }
    return schema;
}

/* Spark passes the serde's parameters to Hudi, so those who read the table by name need no options. */
static void set_reader_options(XtJob *job, XtCatalogEntry *entry)
{
    const char *accepted = xt_job_option(job, "accept");

    xt_properties_set(entry->parameters, "hudi.metadata-listing-enabled", "TRUE");
    xt_properties_set(entry->serde_parameters, "hoodie.metadata.enable", "true");
    if (accepted && strstr(accepted, "folder-spelling"))
        xt_properties_set(entry->serde_parameters, PREFIX_ANALYSIS_KEY, "false");
}

static gboolean describe(XtSnapshot *snapshot, const XtTableName *name, const XtCatalogEntry *current,
                         XtCatalogEntry *entry, GError **error)
{
    g_autoptr(XtHudiLayout) layout = read_layout(snapshot);
    g_autoptr(XtSchema) schema = declare_schema(snapshot->table->schema->root, layout);
    const XtField *root = schema->root;

    if (config_of(snapshot)->merge_on_read ||
        strcmp(xt_hudi_config_get(config_of(snapshot), "hoodie.table.base.file.format", "PARQUET"), "PARQUET") != 0)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "only a copy-on-write table of Parquet files gets an entry; use Hudi's own sync for this one");
    entry->location = xt_catalog_location(snapshot->source->root);
    xt_properties_set(entry->parameters, XT_CATALOG_PROVIDER_KEY, "hudi");
    xt_hudi_spark_schema_set(entry->parameters, root, layout->fields->len, current);
    for (guint i = 0; i < root->child_count; i++)
        xt_catalog_add_field(i < root->child_count - layout->fields->len ? entry->columns : entry->partition_keys,
                             root->children[i]);
    entry->input_format = g_strdup("org.apache.hudi.hadoop.HoodieParquetInputFormat");
    entry->output_format = g_strdup("org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat");
    entry->serde = g_strdup("org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe");
    xt_properties_set(entry->serde_parameters, "serialization.format", "1");
    xt_properties_set(entry->serde_parameters, "path", entry->location);
    xt_properties_set(entry->serde_parameters, "hoodie.query.as.ro.table", "false");
    if (((const XtHudiSnapshot *)snapshot->data)->external)
        set_reader_options(snapshot->source->job, entry);
    return TRUE;
}

/* ---- Partitions ---- */

typedef struct {
    const char *root;
    GMutex lock;
    GHashTable *folders; /* paths from the root */
} Folders;

static gboolean collect_folders(XtBatch *taken, gpointer data, GError **error)
{
    g_autoptr(XtBatch) batch = taken;
    Folders *self = data;
    XtView previous = { 0 };

    for (guint i = 0; i < batch->count; i++) {
        XtView folder, name;

        if (!xt_hudi_split_path(self->root, batch->files[i], &folder, &name, error))
            return FALSE;
        if (xt_view_equal(folder, previous))
            continue;
        previous = folder;
        g_mutex_lock(&self->lock);
        g_hash_table_add(self->folders, xt_view_dup(folder));
        g_mutex_unlock(&self->lock);
    }
    return TRUE;
}

static char *read_value(const char *field, const char *segment)
{
    g_auto(XtBuffer) value = { 0 };
    gsize len = strlen(field);

    if (xt_hudi_is_folder_column(field))
        return g_strdup(segment);
    if (strncmp(segment, field, len) == 0 && segment[len] == '=')
        segment += len + 1;
    xt_escape_decode_lenient(&value, xt_view_of(segment));
    return value.len > 0 ? g_utf8_make_valid(value.text, (gssize)value.len) : g_strdup(XT_HIVE_DEFAULT_PARTITION);
}

/* The last field takes the rest of the path. Returns: (transfer full): NULL if @folder has too few levels. */
static GStrv read_values(const XtHudiLayout *layout, const char *folder)
{
    g_auto(GStrv) values = g_strsplit(folder, "/", (gint)layout->fields->len);

    if (g_strv_length(values) != layout->fields->len)
        return NULL;
    for (guint i = 0; values[i]; i++) {
        g_autofree char *segment = values[i];

        values[i] = read_value(layout->fields->pdata[i], segment);
    }
    return g_steal_pointer(&values);
}

static gboolean give_partitions(const XtSnapshot *snapshot, const GList *folders, XtPartitionFunc func, gpointer data,
                                GError **error)
{
    g_autoptr(XtHudiLayout) layout = read_layout(snapshot);
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *root = xt_catalog_location(snapshot->source->root);

    for (const GList *folder = folders; folder && layout->fields->len > 0; folder = folder->next) {
        g_auto(GStrv) values = read_values(layout, folder->data);
        g_autofree char *location = xt_location_join(root, "%s", (const char *)folder->data);

        /* No value holds this byte, as they are UTF-8. */
        if (!values || !g_hash_table_add(given, g_strjoinv("\xff", values)))
            xt_job_warn(snapshot->source->job,
                        "%s has no partition values of its own, so engines that go by the catalog's partitions miss "
                        "its rows; Spark does not",
                        location);
        else if (!func(&(XtCatalogPartition){ (const char *const *)values, location }, data, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean partitions(XtSnapshot *snapshot, XtPartitionFunc func, gpointer data, GError **error)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) sorted = NULL;
    Folders self = { .root = snapshot->source->root, .folders = folders };
    gboolean scanned;

    g_mutex_init(&self.lock);
    scanned = xt_hudi_scan(snapshot, &(XtScan){ XT_SCAN_NATIVE, collect_folders, &self }, error);
    g_mutex_clear(&self.lock);
    sorted = g_list_sort(g_hash_table_get_keys(folders), (GCompareFunc)g_strcmp0);
    return scanned && give_partitions(snapshot, sorted, func, data, error);
}

const XtCatalogingOps xt_hudi_cataloging_ops = {
    .struct_size = sizeof(XtCatalogingOps),
    .locate = locate,
    .describe = describe,
    .partitions = partitions,
};
