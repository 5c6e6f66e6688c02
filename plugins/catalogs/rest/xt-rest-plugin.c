/* The Iceberg REST catalog. It keeps a table's metadata itself, so a table is registered once, and from then on gets
 * the difference to each new metadata file as a commit. That way it keeps its identity, and the grants on it. */
#include "xt-describe.h"
#include "xt-json-build.h"
#include "xt-plugin.h"
#include "xt-properties.h"
#include "xt-rest-client.h"
#include "xt-rest-difference.h"
#include "xt-rest-shapes.h"

#define LOCATION_KEY "metadata_location"
#define DELEGATION_HEADER "x-iceberg-access-delegation"

static gboolean open_catalog(XtCatalog *catalog, GError **error)
{
    return (catalog->data = xt_rest_client_new(catalog, error)) != NULL;
}

static void close_catalog(XtCatalog *catalog)
{
    xt_rest_client_free(g_steal_pointer(&catalog->data));
}

static gboolean list(XtCatalog *catalog, const char *const *levels, GPtrArray *tables, GError **error)
{
    g_auto(XtPages) pages = { 0 };

    do {
        g_auto(XtHttpRequest) request = xt_rest_request(catalog->data, "GET", levels, "tables", NULL);
        g_autoptr(JsonObject) page = NULL;
        JsonArray *identifiers;

        xt_http_add_query(&request, "pageToken", pages.token);
        if (!(page = xt_rest_call(catalog->data, &request, NULL, NULL, error)) ||
            !xt_pages_turn(&pages, page, "next-page-token", error))
            return FALSE;
        identifiers = xt_json_get_array(page, "identifiers");
        for (guint i = 0; i < xt_json_length(identifiers); i++) {
            const char *name = xt_json_require_string(xt_rest_object_at(identifiers, i), "name", error);

            if (!name)
                return FALSE;
            g_ptr_array_add(tables, g_strdup(name));
        }
    } while (pages.token);
    return TRUE;
}

/* ---- Loading ---- */

/* These have a store's prefix, but pick one of the user's identities, so they count only in the user's own options. */
static const char *const identity_keys[] = { "s3.profile-name", "s3.role-arn" };

/* A catalog may say how to reach its stores, but not which of our files, proxies or roles to use. */
static gboolean is_not_for_stores(gpointer key, gpointer value, gpointer unused)
{
    static const char *const prefixes[] = { "s3.", "gcs.", "adls.", "client.region" };

    for (gsize i = 0; i < G_N_ELEMENTS(identity_keys); i++)
        if (g_ascii_strcasecmp(key, identity_keys[i]) == 0)
            return TRUE;
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(key, prefixes[i]))
            return FALSE;
    return TRUE;
}

static void read_storage(XtCatalogEntry *entry, const XtCatalog *catalog, JsonObject *reply)
{
    const XtRestClient *client = catalog->data;
    JsonArray *credentials = xt_json_get_array(reply, "storage-credentials");
    g_autofree char *folder = g_strconcat(entry->location, "/", NULL);
    JsonObject *best = NULL;

    for (guint i = 0; i < xt_json_length(credentials); i++) {
        const char *prefix = xt_json_get_string(xt_rest_object_at(credentials, i), "prefix", "");

        if (g_str_has_prefix(folder, prefix) && strlen(prefix) >= strlen(xt_json_get_string(best, "prefix", "")))
            best = xt_rest_object_at(credentials, i);
    }
    xt_properties_set_all(entry->storage, client->properties);
    xt_service_read_texts(entry->storage, xt_json_get_object(reply, "config"));
    xt_service_read_texts(entry->storage, xt_json_get_object(best, "config"));
    g_hash_table_foreach_remove(entry->storage, is_not_for_stores, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(identity_keys); i++) {
        const char *own = xt_properties_find(catalog->properties, identity_keys[i], NULL);

        if (own)
            xt_properties_set(entry->storage, identity_keys[i], own);
    }
}

static XtCatalogEntry *read_entry(const XtCatalog *catalog, JsonObject *reply, GError **error)
{
    JsonObject *metadata = xt_json_require_object(reply, "metadata", error);
    const char *file = metadata ? xt_json_require_string(reply, "metadata-location", error) : NULL;
    const char *location = file ? xt_json_require_string(metadata, "location", error) : NULL;
    XtCatalogEntry *entry;

    if (!location) {
        g_prefix_error(error, "the catalog's reply: ");
        return NULL;
    }
    entry = xt_catalog_entry_new();
    entry->location = g_strdup(location);
    entry->native = json_object_ref(metadata);
    entry->free_native = (GDestroyNotify)json_object_unref;
    xt_service_read_texts(entry->parameters, xt_json_get_object(metadata, "properties"));
    xt_properties_set(entry->parameters, XT_CATALOG_TYPE_KEY, "ICEBERG");
    xt_properties_set(entry->parameters, LOCATION_KEY, file);
    read_storage(entry, catalog, reply);
    return entry;
}

static gboolean load(XtCatalog *catalog, const XtTableName *name, XtCatalogEntry **entry, GError **error)
{
    XtRestClient *client = catalog->data;
    g_auto(XtHttpRequest) request = xt_rest_request(client, "GET", name->levels, "tables", name->table);
    g_autoptr(JsonObject) reply = NULL;
    g_autoptr(GError) failure = NULL;
    guint status = 0;

    *entry = NULL;
    xt_http_set_header(&request, DELEGATION_HEADER, client->cannot_vend ? NULL : "vended-credentials");
    if ((reply = xt_rest_call(client, &request, NULL, &status, &failure)))
        return (*entry = read_entry(catalog, reply, error)) != NULL;
    if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
        return TRUE;
    /* Some catalogs answer so if they have no credentials to hand out, or none for us. */
    if (!client->cannot_vend && (status == 400 || status == 403)) {
        client->cannot_vend = TRUE;
        return load(catalog, name, entry, error);
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

/* ---- Publishing ---- */

/* Returns: (transfer full): the request that makes the table of @loaded that of the metadata file of @wanted. */
static JsonObject *plan_commit(XtJob *job, const XtCatalogEntry *loaded, const XtCatalogEntry *wanted, GError **error)
{
    g_autofree char *file = xt_location_new(NULL, g_hash_table_lookup(wanted->parameters, LOCATION_KEY), error);
    g_autoptr(GBytes) content = NULL;
    g_autoptr(JsonObject) metadata = NULL;

    if (!file || !(content = xt_io_read(job, file, error)))
        return NULL;
    if (!(metadata = xt_json_parse_object(xt_view_of_bytes(content), error))) {
        g_prefix_error(error, "%s: ", file);
        return NULL;
    }
    return xt_rest_difference(loaded->native, metadata, wanted->parameters, error);
}

static gboolean is_current(XtCatalog *catalog, const XtCatalogEntry *loaded, const XtCatalogEntry *wanted,
                           gboolean *current, GError **error)
{
    g_autoptr(JsonObject) commit = plan_commit(catalog->job, loaded, wanted, error);

    *current = xt_json_length(xt_json_get_array(commit, "updates")) == 0;
    return commit != NULL;
}

/* For a change of a table that was loaded, and may have been dropped since. */
static gboolean change(XtCatalog *catalog, XtHttpRequest *request, JsonObject *body, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(JsonObject) reply = NULL;

    request->once = TRUE;
    reply = xt_rest_call(catalog->data, request, body, NULL, &failure);
    return reply || xt_fail(error, xt_error_is(failure, XT_ERROR_NOT_FOUND) ? XT_ERROR_CONFLICT : failure->code, "%s",
                            failure->message);
}

static gboolean update(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *loaded,
                       const XtCatalogEntry *wanted, GError **error)
{
    g_auto(XtHttpRequest) request = xt_rest_request(catalog->data, "POST", name->levels, "tables", name->table);
    g_autoptr(JsonObject) commit = plan_commit(catalog->job, loaded, wanted, error);
    JsonObject *identifier;

    if (!commit)
        return FALSE;
    identifier = xt_json_open_object(commit, "identifier");
    xt_json_set_texts(identifier, "namespace", name->levels);
    xt_json_set_text(identifier, "name", name->table);
    return change(catalog, &request, commit, error);
}

/* From the outermost on. One that we may not make may well exist, so only the last one's failure counts. */
static gboolean make_namespace(XtRestClient *client, const char *const *levels, GError **error)
{
    g_autofree const char **part = g_new0(const char *, g_strv_length((GStrv)levels) + 1);

    for (guint i = 0; levels[i]; i++) {
        g_auto(XtHttpRequest) request = xt_rest_request(client, "POST", NULL, NULL, NULL);
        g_autoptr(JsonObject) body = json_object_new();
        g_autoptr(JsonObject) reply = NULL;
        g_autoptr(GError) failure = NULL;

        part[i] = levels[i];
        xt_json_set_texts(body, "namespace", part);
        xt_json_open_object(body, "properties");
        reply = xt_rest_call(client, &request, body, NULL, &failure);
        if (!reply && !levels[i + 1] && !xt_error_is(failure, XT_ERROR_CONFLICT)) {
            g_propagate_prefixed_error(error, g_steal_pointer(&failure), "cannot make its namespace: ");
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean ensure_namespace(XtRestClient *client, const char *const *levels, GError **error)
{
    g_auto(XtHttpRequest) request = xt_rest_request(client, "GET", levels, NULL, NULL);
    g_autoptr(GError) failure = NULL;
    g_autoptr(JsonObject) reply = xt_rest_call(client, &request, NULL, NULL, &failure);

    return !xt_error_is(failure, XT_ERROR_NOT_FOUND) || make_namespace(client, levels, error);
}

static gboolean create(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry, GError **error)
{
    g_auto(XtHttpRequest) request = xt_rest_request(catalog->data, "POST", name->levels, "register", NULL);
    g_autoptr(JsonObject) body = json_object_new();
    g_autoptr(JsonObject) reply = NULL;
    g_autoptr(XtCatalogEntry) registered = NULL;
    g_autofree char *snapshot = NULL;

    xt_json_set_text(body, "name", name->table);
    xt_json_set_text(body, "metadata-location", g_hash_table_lookup(entry->parameters, LOCATION_KEY));
    request.once = TRUE;
    if (!ensure_namespace(catalog->data, name->levels, error))
        return FALSE;
    if (!(reply = xt_rest_call(catalog->data, &request, body, NULL, error))) {
        g_prefix_error(error, "cannot register the metadata file: ");
        return FALSE;
    }
    if (!(registered = read_entry(catalog, reply, error)))
        return FALSE;
    /* The reply may already show a racer's later commit, which an update from here would undo. */
    snapshot = xt_json_print(xt_json_get(registered->native, "current-snapshot-id"));
    if (g_strcmp0(snapshot, g_hash_table_lookup(entry->parameters, "current-snapshot-id")) != 0)
        return xt_fail(error, XT_ERROR_CONFLICT, "the table has changed in the catalog");
    return update(catalog, name, registered, entry, error);
}

/* The protocol has no conditional drop, so a last look is all that can be done. */
static gboolean drop(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *loaded, GError **error)
{
    g_auto(XtHttpRequest) request = xt_rest_request(catalog->data, "DELETE", name->levels, "tables", name->table);
    g_autoptr(XtCatalogEntry) now = NULL;

    if (!load(catalog, name, &now, error))
        return FALSE;
    if (!now || g_strcmp0(g_hash_table_lookup(now->parameters, LOCATION_KEY),
                          g_hash_table_lookup(loaded->parameters, LOCATION_KEY)) != 0)
        return xt_fail(error, XT_ERROR_CONFLICT, "the table has changed in the catalog");
    xt_http_add_query(&request, "purgeRequested", "false");
    return change(catalog, &request, NULL, error);
}

static const XtCatalogOps ops = {
    .struct_size = sizeof(XtCatalogOps),
    .only_format = "ICEBERG",
    .open = open_catalog,
    .close = close_catalog,
    .list = list,
    .load = load,
    .create = create,
    .update = update,
    .drop = drop,
    .is_current = is_current,
};

const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "REST",
    .catalog = &ops,
};
