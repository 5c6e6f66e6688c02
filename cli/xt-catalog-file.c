#include "xt-catalog-file.h"

#include "xt-xtable-catalog.h"

typedef struct {
    const XtSettings *flags;
    XtSettings source;   /* its catalog */
    GHashTable *targets; /* of XtSettings, by catalogId */
    GPtrArray *datasets;
    gsize expanded;
} Reader;

static void settings_free(gpointer settings)
{
    xt_settings_clear(settings);
    g_free(settings);
}

/* @node is nullable. */
static gboolean set(XtSettings *settings, XtOptionId id, const char *key, const XtYamlNode *node, GError **error)
{
    if (!node || xt_settings_set(settings, id, node->text, error))
        return TRUE;
    g_prefix_error(error, "line %zu: %s: ", node->line, key);
    return FALSE;
}

/* Of "catalog.db.t", XTable ignores the first part. @spec: (out) (optional) */
static gboolean read_identifier(const XtYamlNode *node, XtSettings *settings, XtOptionId id, const XtYamlNode **spec,
                                GError **error)
{
    const XtYamlNode *name;
    const XtYamlKey keys[] = {
        { "hierarchicalId", &name, XT_YAML_SCALAR, .is_required = TRUE },
        { "partitionSpec", spec, XT_YAML_SCALAR },
        { NULL },
    };
    g_auto(GStrv) parts = NULL;
    XtYamlNode two_parts;

    if (!xt_yaml_read_keys(node, keys, error))
        return FALSE;
    parts = g_strsplit(name->text, ".", -1);
    if (g_strv_length(parts) != 2 && g_strv_length(parts) != 3)
        return xt_yaml_fail(error, name->line, "hierarchicalId: '%s' is neither db.table nor catalog.db.table",
                            name->text);
    two_parts = (XtYamlNode){ .line = name->line, .text = parts[2] ? strchr(name->text, '.') + 1 : name->text };
    return set(settings, id, keys[0].name, &two_parts, error);
}

static gboolean read_storage_identifier(const XtYamlNode *node, XtSettings *settings, GError **error)
{
    static const XtOptionId ids[] = { XT_OPTION_SOURCEFORMAT, XT_OPTION_BASEPATH,      XT_OPTION_DATAPATH,
                                      XT_OPTION_TABLENAME,    XT_OPTION_PARTITIONSPEC, XT_OPTION_NAMESPACE };
    const XtYamlNode *values[G_N_ELEMENTS(ids)];
    XtYamlKey keys[G_N_ELEMENTS(ids) + 1] = { 0 };

    for (gsize i = 0; i < G_N_ELEMENTS(ids); i++)
        keys[i] = (XtYamlKey){ ids[i] == XT_OPTION_SOURCEFORMAT ? "tableFormat" : xt_options[ids[i]].key, &values[i],
                               XT_YAML_SCALAR, ids[i] == XT_OPTION_BASEPATH };
    if (!xt_yaml_read_keys(node, keys, error))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(ids); i++)
        if (!set(settings, ids[i], keys[i].name, values[i], error))
            return FALSE;
    return TRUE;
}

static gboolean read_source(const Reader *reader, const XtYamlNode *node, XtSettings *settings, GError **error)
{
    const XtYamlNode *by_name, *by_path, *spec;
    const XtYamlKey keys[] = {
        { "tableIdentifier", &by_name, XT_YAML_MAPPING },
        { "storageIdentifier", &by_path, XT_YAML_MAPPING },
        { NULL },
    };

    if (!xt_yaml_read_keys(node, keys, error))
        return FALSE;
    if (by_path)
        return read_storage_identifier(by_path, settings, error);
    if (!by_name)
        return xt_yaml_fail(error, node->line, "the source needs a tableIdentifier or a storageIdentifier");
    if (!reader->source.values[XT_OPTION_CATALOG])
        return xt_yaml_fail(error, by_name->line,
                            "a tableIdentifier needs a sourceCatalog other than STORAGE; or use a storageIdentifier");
    xt_settings_inherit(settings, &reader->source);
    return read_identifier(by_name, settings, XT_OPTION_TABLE, &spec, error) &&
           set(settings, XT_OPTION_PARTITIONSPEC, "partitionSpec", spec, error);
}

/* Adds its format to @formats, and its entry to @entries unless its catalog is STORAGE. */
static gboolean read_target(Reader *reader, const XtYamlNode *node, GString *formats, GPtrArray *entries,
                            GError **error)
{
    const XtYamlNode *id, *format, *identifier;
    const XtYamlKey keys[] = {
        { "catalogId", &id, XT_YAML_SCALAR, .is_required = TRUE },
        { "tableFormat", &format, XT_YAML_SCALAR, .is_required = TRUE },
        { "tableIdentifier", &identifier, XT_YAML_MAPPING, .is_required = TRUE },
        { NULL },
    };
    g_auto(XtSettings) entry = { 0 };
    g_autofree char *upper = NULL, *item = NULL;
    const XtSettings *catalog;

    if (!xt_yaml_read_keys(node, keys, error) || !set(&entry, XT_OPTION_TARGETS, keys[1].name, format, error) ||
        !read_identifier(identifier, &entry, XT_OPTION_REGISTER_AS, NULL, error))
        return FALSE;
    if (!(catalog = g_hash_table_lookup(reader->targets, id->text)))
        return xt_yaml_fail(error, id->line, "targetCatalogs has no catalogId '%s'", id->text);
    upper = g_strstrip(g_ascii_strup(format->text, -1));
    item = g_strconcat(",", upper, ",", NULL);
    if (!strstr(formats->str, item))
        g_string_append(formats, item);
    if (!catalog->values[XT_OPTION_CATALOG])
        return TRUE;
    entry.values[XT_OPTION_CATALOG_OPTION] = g_strdup(reader->flags->values[XT_OPTION_CATALOG_OPTION]);
    xt_settings_inherit(&entry, catalog);
    g_ptr_array_add(entries, g_new0(XtSettings, 1));
    xt_settings_inherit(entries->pdata[entries->len - 1], &entry);
    return xt_yaml_expand(&reader->expanded, xt_settings_size(&entry), node->line, error);
}

static gboolean add_dataset(Reader *reader, const XtSettings *own, const GPtrArray *entries, gsize line, GError **error)
{
    g_auto(XtSettings) settings = { 0 };
    XtDataset *dataset;

    xt_settings_inherit(&settings, reader->flags);
    xt_settings_inherit(&settings, own);
    if (!(dataset = xt_dataset_new_with_catalogs(&settings, entries, error))) {
        g_prefix_error(error, "line %zu: ", line);
        return FALSE;
    }
    g_ptr_array_add(reader->datasets, dataset);
    return xt_yaml_expand(&reader->expanded, xt_settings_size(&settings), line, error);
}

static gboolean read_dataset(Reader *reader, const XtYamlNode *node, GError **error)
{
    const XtYamlNode *source, *targets;
    const XtYamlKey keys[] = {
        { "sourceCatalogTableIdentifier", &source, XT_YAML_MAPPING, .is_required = TRUE },
        { "targetCatalogTableIdentifiers", &targets, XT_YAML_LIST, .is_required = TRUE },
        { NULL },
    };
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(settings_free);
    g_autoptr(GString) formats = g_string_new(NULL);
    g_auto(XtSettings) own = { 0 };

    if (!xt_yaml_read_keys(node, keys, error) || !read_source(reader, source, &own, error))
        return FALSE;
    for (gsize i = 0; i < targets->count; i++)
        if (!read_target(reader, targets->items[i].value, formats, entries, error))
            return FALSE;
    return set(&own, XT_OPTION_TARGETS, keys[1].name, &(XtYamlNode){ .line = targets->line, .text = formats->str },
               error) &&
           add_dataset(reader, &own, entries, node->line, error);
}

static gboolean read_target_catalog(Reader *reader, const XtYamlNode *node, GError **error)
{
    g_auto(XtSettings) settings = { 0 };
    XtSettings *kept;
    const char *id;

    if (!xt_xtable_read_catalog(node, &settings, &id, error))
        return FALSE;
    if (!id || g_hash_table_contains(reader->targets, id))
        return xt_yaml_fail(error, node->line, "each of targetCatalogs needs a catalogId of its own");
    kept = g_new0(XtSettings, 1);
    xt_settings_inherit(kept, &settings);
    g_hash_table_insert(reader->targets, (gpointer)id, kept);
    return xt_yaml_expand(&reader->expanded, xt_settings_size(kept), node->line, error);
}

static gboolean read_root(Reader *reader, const XtYamlNode *root, GError **error)
{
    const XtYamlNode *source, *targets, *datasets;
    const XtYamlKey keys[] = {
        { "sourceCatalog", &source, XT_YAML_MAPPING },
        { "targetCatalogs", &targets, XT_YAML_LIST, .is_required = TRUE },
        { "datasets", &datasets, XT_YAML_LIST, .is_required = TRUE },
        { "catalogConfig", NULL, XT_YAML_MAPPING }, /* XTable takes it, and does nothing with it */
        { NULL },
    };
    const char *id;

    if (!xt_yaml_read_keys(root, keys, error) ||
        (source && !xt_xtable_read_catalog(source, &reader->source, &id, error)))
        return FALSE;
    for (gsize i = 0; i < targets->count; i++)
        if (!read_target_catalog(reader, targets->items[i].value, error))
            return FALSE;
    for (gsize i = 0; i < datasets->count; i++)
        if (!read_dataset(reader, datasets->items[i].value, error))
            return FALSE;
    return datasets->count > 0 || xt_yaml_fail(error, datasets->line, "'datasets' is empty; add a table");
}

GPtrArray *xt_catalog_file_parse(XtView text, const XtSettings *flags, GError **error)
{
    g_auto(XtArena) arena = { 0 };
    g_autoptr(GPtrArray) datasets = xt_dataset_array_new();
    g_autoptr(GHashTable) targets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, settings_free);
    Reader reader = { .flags = flags, .targets = targets, .datasets = datasets };
    const XtYamlNode *root = xt_yaml_parse(text, &arena, error);
    gboolean valid = root && read_root(&reader, root, error);

    xt_settings_clear(&reader.source);
    return valid ? g_steal_pointer(&datasets) : NULL;
}
