/* The AWS Glue Data Catalog. An update names the version of the entry that it follows, and fails if there is a later
 * one. */
#include "xt-glue-partitions.h"
#include "xt-glue-table.h"
#include "xt-plugin.h"

static gboolean open_catalog(XtCatalog *catalog, GError **error)
{
    return (catalog->data = xt_glue_client_new(catalog, error)) != NULL;
}

static void close_catalog(XtCatalog *catalog)
{
    xt_glue_client_free(g_steal_pointer(&catalog->data));
}

static gboolean check_levels(const char *const *levels, GError **error)
{
    return !levels[1] || xt_fail(error, XT_ERROR_REFUSED,
                                 "Glue has no nested databases; use a name like db.t, and put the catalog's id in the "
                                 "URI, as in glue://123456789012");
}

static gboolean add_name(JsonObject *table, gpointer tables, GError **error)
{
    const char *name = xt_json_require_string(table, "Name", error);

    if (name)
        g_ptr_array_add(tables, g_strdup(name));
    return name != NULL;
}

static gboolean list(XtCatalog *catalog, const char *const *levels, GPtrArray *tables, GError **error)
{
    g_autoptr(JsonObject) request = xt_glue_request(&(XtTableName){ levels }, NULL);

    return check_levels(levels, error) &&
           xt_glue_for_each(catalog->data, "GetTables", request, "TableList", add_name, tables, error);
}

static gboolean load(XtCatalog *catalog, const XtTableName *name, XtCatalogEntry **entry, GError **error)
{
    g_autoptr(JsonObject) request = xt_glue_request(name, "Name");
    g_autoptr(JsonObject) reply = NULL;
    g_autoptr(GError) failure = NULL;
    JsonObject *table = NULL;

    if (check_levels(name->levels, &failure) && (reply = xt_glue_call(catalog->data, "GetTable", request, &failure)))
        table = xt_json_require_object(reply, "Table", &failure);
    *entry = table ? xt_glue_table_to_entry(table) : NULL;
    if (table || xt_error_is(failure, XT_ERROR_NOT_FOUND))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean make_database(XtGlueClient *client, const char *name, GError **error)
{
    g_autoptr(JsonObject) request = json_object_new();
    g_autoptr(GError) failure = NULL;

    xt_glue_set_name(xt_json_open_object(request, "DatabaseInput"), "Name", name);
    if (xt_glue_run(client, "CreateDatabase", request, &failure) || xt_error_is(failure, XT_ERROR_CONFLICT))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

/* The table comes first, so that those who publish in a database that exists need no right to make one. */
static gboolean create(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry, GError **error)
{
    g_autoptr(JsonObject) request = xt_glue_request(name, NULL);
    g_autoptr(GError) failure = NULL;

    xt_glue_table_set_input(request, name, NULL, entry);
    if (xt_glue_run(catalog->data, "CreateTable", request, &failure))
        return TRUE;
    if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
        return make_database(catalog->data, name->levels[0], error) &&
               xt_glue_run(catalog->data, "CreateTable", request, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static const char *version_of(const XtCatalogEntry *entry)
{
    return xt_json_get_string(entry->native, "VersionId", NULL);
}

static gboolean change(XtCatalog *catalog, const char *action, JsonObject *request, GError **error)
{
    g_autoptr(GError) failure = NULL;

    return xt_glue_run(catalog->data, action, request, &failure) ||
           xt_fail(error, xt_error_is(failure, XT_ERROR_NOT_FOUND) ? XT_ERROR_CONFLICT : failure->code, "%s",
                   failure->message);
}

static gboolean update(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *loaded,
                       const XtCatalogEntry *wanted, GError **error)
{
    g_autoptr(JsonObject) request = xt_glue_request(name, NULL);

    xt_glue_table_set_input(request, name, loaded->native, wanted);
    xt_json_set_text(request, "VersionId", version_of(loaded));
    json_object_set_boolean_member(request, "SkipArchive", !((const XtGlueClient *)catalog->data)->archives);
    return change(catalog, "UpdateTable", request, error);
}

/* DeleteTable takes no version, so a last look is all that can be done. */
static gboolean drop(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *loaded, GError **error)
{
    g_autoptr(JsonObject) request = xt_glue_request(name, "Name");
    g_autoptr(XtCatalogEntry) now = NULL;

    if (!load(catalog, name, &now, error))
        return FALSE;
    if (!now || g_strcmp0(version_of(now), version_of(loaded)) != 0 || g_strcmp0(now->location, loaded->location) != 0)
        return xt_fail(error, XT_ERROR_CONFLICT, "the table has changed in Glue");
    return change(catalog, "DeleteTable", request, error);
}

static const XtCatalogOps ops = {
    .struct_size = sizeof(XtCatalogOps),
    .open = open_catalog,
    .close = close_catalog,
    .list = list,
    .load = load,
    .create = create,
    .update = update,
    .drop = drop,
    .list_partitions = xt_glue_list_partitions,
    .add_partitions = xt_glue_add_partitions,
    .drop_partitions = xt_glue_drop_partitions,
};

const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "GLUE",
    .catalog = &ops,
};
