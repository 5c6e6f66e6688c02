#include "xt-xtable-catalog.h"

#define XTABLE_HIVE "externalCatalog.hms."
#define EXTRACTOR_SUFFIX ".partition_extractor_class"
#define MAX_PROPERTIES 1000

typedef struct {
    const char *name;
    const char *uri_key; /* the property that holds its URI */
    const char *uri;     /* in place of one */
} Kind;

static const Kind iceberg_classes[] = {
    { "org.apache.iceberg.hive.HiveCatalog", "uri" },
    { "org.apache.iceberg.aws.glue.GlueCatalog", .uri = "glue://" },
    { "org.apache.iceberg.rest.RESTCatalog", "uri" },
    { "org.apache.iceberg.hadoop.HadoopCatalog", "warehouse" },
    { NULL },
};

static const Kind types[] = {
    { "STORAGE" }, { "HMS", XTABLE_HIVE "serverUrl" }, { "GLUE", .uri = "glue://" }, { "REST", "uri" }, { NULL },
};

static const Kind sync_classes[] = {
    { "org.apache.xtable.hms.HMSCatalogSyncClient", XTABLE_HIVE "serverUrl" },
    { "org.apache.xtable.glue.GlueCatalogSyncClient", .uri = "glue://" },
    { NULL },
};

static const Kind source_classes[] = {
    { "org.apache.xtable.hms.HMSCatalogConversionSource", XTABLE_HIVE "serverUrl" },
    { "org.apache.xtable.glue.GlueCatalogConversionSource", .uri = "glue://" },
    { NULL },
};

/* These take partition values from folder names as they stand, as we do. */
static const Kind extractors[] = {
    { "org.apache.hudi.hive.MultiPartKeysValueExtractor" },
    { "org.apache.hudi.hive.HiveStylePartitionValueExtractor" },
    { "org.apache.hudi.hive.NonPartitionedExtractor" },
    { NULL },
};

static const Kind *find_kind(const Kind *kinds, const char *key, const XtYamlNode *node, GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(node->text));
    g_autoptr(GString) known = g_string_new(NULL);

    for (const Kind *kind = kinds; kind->name; kind++) {
        if (g_ascii_strcasecmp(kind->name, name) == 0)
            return kind;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", kind->name);
    }
    xt_yaml_set_error(error, node->line, "%s: nothing here stands in for %s; use one of %s", key, name, known->str);
    return NULL;
}

/* Iceberg passes a catalog's options on to the table's files. */
static gboolean is_for_stores(const char *key)
{
    static const char *const prefixes[] = { "s3.", "gcs.", "adls.", "client." };

    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(key, prefixes[i]))
            return TRUE;
    return FALSE;
}

static gboolean read_property(const Kind *kind, const XtYamlItem *item, XtSettings *settings, GError **error)
{
    const char *key = item->key->text;
    g_autofree char *uri = NULL;

    if (!item->value->text)
        return xt_yaml_fail(error, item->value->line, "%s: expected text, but found %s", key,
                            xt_yaml_kind_name(item->value->kind));
    if (item->value->kind == XT_YAML_NULL)
        return TRUE;
    if (g_str_has_suffix(key, EXTRACTOR_SUFFIX))
        return find_kind(extractors, key, item->value, error) != NULL;
    xt_settings_add_pair(settings, XT_OPTION_CATALOG_OPTION, key, item->value->text);
    if (is_for_stores(key))
        xt_settings_add_pair(settings, XT_OPTION_STORAGE_OPTION, key, item->value->text);
    if (g_strcmp0(key, kind->uri_key) != 0)
        return TRUE;
    uri = g_strstrip(g_strdup(item->value->text));
    /* Anything without a scheme would pass for a warehouse folder. */
    if (strcmp(key, "warehouse") != 0 && !strstr(uri, "://"))
        return xt_yaml_fail(error, item->value->line, "%s: expected a URI, as in thrift://HOST:9083 or https://HOST",
                            key);
    if (xt_settings_set(settings, XT_OPTION_CATALOG, uri, error))
        return TRUE;
    g_prefix_error(error, "line %zu: %s: ", item->value->line, key);
    return FALSE;
}

static gboolean read_properties(const Kind *kind, gsize line, const XtYamlNode *map, XtSettings *settings,
                                GError **error)
{
    if (!kind->uri && !kind->uri_key)
        return TRUE;
    if (map && map->count > MAX_PROPERTIES)
        return xt_yaml_fail(error, map->line, "a catalog has at most %d properties", MAX_PROPERTIES);
    for (gsize i = 0; map && i < map->count; i++)
        if (!read_property(kind, &map->items[i], settings, error))
            return FALSE;
    if (kind->uri)
        return xt_settings_set(settings, XT_OPTION_CATALOG, kind->uri, error);
    return settings->values[XT_OPTION_CATALOG] ||
           xt_yaml_fail(error, line, "this catalog's properties lack %s, which says where it is", kind->uri_key);
}

gboolean xt_xtable_read_iceberg_catalog(XtView text, XtSettings *settings, GError **error)
{
    g_auto(XtArena) arena = { 0 };
    const XtYamlNode *root = xt_yaml_parse(text, &arena, error), *class, *options;
    const XtYamlKey keys[] = {
        { "catalogName", NULL, XT_YAML_SCALAR },
        { "catalogImpl", &class, XT_YAML_SCALAR, .is_required = TRUE },
        { "catalogOptions", &options, XT_YAML_MAPPING },
        { NULL },
    };
    const Kind *kind;

    return root && xt_yaml_read_keys(root, keys, error) &&
           (kind = find_kind(iceberg_classes, "catalogImpl", class, error)) &&
           read_properties(kind, class->line, options, settings, error);
}

static gboolean names_iceberg(const char *formats)
{
    return formats && strcasestr(formats, "ICEBERG");
}

static gboolean find_source_by_name(XtSettings *table, GError **error)
{
    char **values = table->values;
    g_autofree char *path = g_steal_pointer(&values[XT_OPTION_BASEPATH]);
    g_autofree char *name =
        values[XT_OPTION_TABLENAME] ? g_strdup(values[XT_OPTION_TABLENAME]) : g_path_get_basename(path);
    g_autoptr(GString) quoted = g_string_new(name);

    g_string_replace(quoted, "`", "``", 0);
    g_string_append_c(g_string_prepend_c(quoted, '`'), '`');
    if (!values[XT_OPTION_DATAPATH] && !values[XT_OPTION_TARGETPATH])
        values[XT_OPTION_TARGETPATH] = g_steal_pointer(&path);
    return xt_settings_set(table, XT_OPTION_TABLE, strpbrk(name, ".`*") ? quoted->str : name, error);
}

gboolean xt_xtable_use_iceberg_catalog(XtSettings *table, XtSettings *entry, GError **error)
{
    char **values = table->values;
    gboolean is_source = names_iceberg(values[XT_OPTION_SOURCEFORMAT]);

    /* A dataset that names its own entries needs no help. */
    if (values[XT_OPTION_TABLE] || values[XT_OPTION_REGISTER_AS] ||
        (!is_source && !names_iceberg(values[XT_OPTION_TARGETS])))
        return TRUE;
    if (!values[XT_OPTION_NAMESPACE])
        return xt_fail(error, XT_ERROR_USAGE, "with --icebergCatalogConfig, the table needs a namespace");
    if (is_source)
        return find_source_by_name(table, error);
    entry->values[XT_OPTION_CATALOG] = g_strdup(values[XT_OPTION_CATALOG]);
    entry->values[XT_OPTION_CATALOG_OPTION] = g_strdup(values[XT_OPTION_CATALOG_OPTION]);
    return xt_settings_set(entry, XT_OPTION_TARGETS, "ICEBERG", error) &&
           xt_settings_set(entry, XT_OPTION_REGISTER_AS, "{namespace}.{table}", error);
}

gboolean xt_xtable_read_catalog(const XtYamlNode *node, XtSettings *settings, const char **id, GError **error)
{
    const XtYamlNode *name, *type, *sync_class, *source_class, *properties;
    const XtYamlKey keys[] = {
        { "catalogId", &name, XT_YAML_SCALAR },
        { "catalogType", &type, XT_YAML_SCALAR },
        { "catalogSyncClientImpl", &sync_class, XT_YAML_SCALAR },
        { "catalogConversionSourceImpl", &source_class, XT_YAML_SCALAR },
        { "catalogProperties", &properties, XT_YAML_MAPPING },
        { NULL },
    };
    const Kind *kind = NULL;

    /* As in XTable, the type wins over the classes. */
    if (!xt_yaml_read_keys(node, keys, error) ||
        (source_class && !(kind = find_kind(source_classes, keys[3].name, source_class, error))) ||
        (sync_class && !(kind = find_kind(sync_classes, keys[2].name, sync_class, error))) ||
        (type && !(kind = find_kind(types, keys[1].name, type, error))))
        return FALSE;
    *id = name ? name->text : NULL;
    return kind ? read_properties(kind, node->line, properties, settings, error)
                : xt_yaml_fail(error, node->line, "this catalog has no catalogType");
}
