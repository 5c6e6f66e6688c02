#include "xt-link.h"

#include "xt-job-private.h"
#include "xt-request.h"

/* Returns: (transfer full): the plugin that serves @uri, or NULL for a folder. Any other scheme may be a plugin's name.
 */
static char *plugin_of(const char *uri)
{
    static const char *const plugins[][2] = { { "THRIFT", "HIVE" }, { "HTTP", "REST" }, { "HTTPS", "REST" } };
    const char *end = strstr(uri, "://");
    g_autofree char *scheme = end ? g_ascii_strup(uri, end - uri) : NULL;
    g_auto(GStrv) known = scheme ? xt_loader_names(XT_PLUGIN_CATALOG) : NULL;

    for (gsize i = 0; scheme && i < G_N_ELEMENTS(plugins); i++)
        if (strcmp(scheme, plugins[i][0]) == 0)
            return g_strdup(plugins[i][1]);
    return scheme && g_strv_contains((const char *const *)known, scheme) ? g_steal_pointer(&scheme) : NULL;
}

char *xt_link_check_uri(const char *uri, GError **error)
{
    g_autofree char *plugin = plugin_of(uri);
    const gboolean is_url = strstr(uri, "://") != NULL;

    /* As "jdbc:postgresql://…", which would pass for a relative path. */
    if (is_url && *uri != '/' && xt_location_origin(xt_view_of(uri)).len == 0) {
        xt_fail(error, XT_ERROR_USAGE,
                "no catalog has such a URI; use thrift://HOST:PORT, glue://, https://HOST or a warehouse folder");
        return NULL;
    }
    if (!plugin && !(is_url && strchr(uri, '?')))
        return xt_request_resolve_path(uri, error);
    if (!strpbrk(uri, "@?") && g_utf8_validate(uri, -1, NULL))
        return g_strdup(uri);
    xt_fail(error, XT_ERROR_USAGE, "a catalog's URI holds no user, password or query; give those as catalog options");
    return NULL;
}

XtLink *xt_link_new(XtJob *job, const XtRequest *settings, GError **error)
{
    const char *uri = xt_request_get(settings, "catalog");
    g_autofree char *plugin = plugin_of(uri);
    g_autoptr(XtLink) link = g_new0(XtLink, 1);

    link->catalog = (XtCatalog){ job, uri };
    link->warehouse = plugin ? NULL : g_strdup(uri);
    if ((plugin && !(link->ops = xt_loader_load_catalog(plugin, error))) ||
        !(link->catalog.properties = xt_request_properties(settings, XT_PROPERTIES_CATALOG, error)) ||
        !(link->catalog.storage = xt_job_storage_properties(job, error)))
        return NULL;
    return g_steal_pointer(&link);
}

gboolean xt_link_open(XtLink *link, GError **error)
{
    if (!link->ops || link->is_open || (link->is_open = link->ops->open(&link->catalog, error)))
        return TRUE;
    link->ops->close(&link->catalog);
    link->catalog.data = NULL;
    return FALSE;
}

void xt_link_free(XtLink *link)
{
    if (!link)
        return;
    if (link->is_open)
        link->ops->close(&link->catalog);
    g_clear_pointer(&link->catalog.properties, g_hash_table_unref);
    g_clear_pointer(&link->catalog.storage, g_hash_table_unref);
    g_free(link->warehouse);
    g_free(link);
}

static gboolean add_segment(GString *path, const char *part, GError **error)
{
    if (strchr(part, '/') || strcmp(part, ".") == 0 || strcmp(part, "..") == 0)
        return xt_fail(error, XT_ERROR_USAGE, "\"%s\" cannot be the name of a folder in a warehouse", part);
    g_string_append_printf(path, "%s%s", path->len ? "/" : "", part);
    return TRUE;
}

char *xt_link_folder(const XtLink *link, const XtTableName *name, GError **error)
{
    g_autoptr(GString) path = g_string_new(NULL);

    for (const char *const *level = name->levels; *level; level++)
        if (!add_segment(path, *level, error))
            return NULL;
    if (name->table && !add_segment(path, name->table, error))
        return NULL;
    return xt_location_join(link->warehouse, "%s", path->str);
}

static gboolean claim(const XtFormat *format, const XtCatalogEntry *entry, XtLocated *located, GError **error)
{
    XtCatalogPlace place = { 0 };
    gboolean valid = TRUE;

    if (format->cataloging.locate(entry, &place) && place.root) {
        located->format = format;
        valid = (located->root = xt_location_new(NULL, place.root, error)) &&
                (!place.start || (located->start = xt_location_new(NULL, place.start, error)));
    }
    g_free(place.root);
    g_free(place.start);
    return valid;
}

gboolean xt_entry_locate(const XtCatalogEntry *entry, XtLocated *located, GError **error)
{
    g_auto(GStrv) names = xt_loader_names(XT_PLUGIN_FORMAT);
    g_autoptr(GError) unloadable = NULL;
    const XtFormat *fallback = NULL;

    for (char **name = names; *name && !located->format; name++) {
        const XtFormat *format = xt_loader_load(*name, unloadable ? NULL : &unloadable);

        if (format && format->cataloging.is_fallback)
            fallback = format;
        else if (format && format->cataloging.locate && !claim(format, entry, located, error))
            return FALSE;
    }
    if (located->format || !fallback)
        return TRUE;
    if (!claim(fallback, entry, located, error))
        return FALSE;
    /* The entry may be of the format that could not be asked, whose plain files include dead ones. */
    if (unloadable)
        located->format = NULL;
    return TRUE;
}

static gboolean locate_entry(XtLink *link, const XtTableName *name, XtLocated *located, GError **error)
{
    g_autoptr(XtCatalogEntry) entry = NULL;

    if (!xt_link_open(link, error) || !link->ops->load(&link->catalog, name, &entry, error))
        return FALSE;
    if (!entry)
        return xt_fail(error, XT_ERROR_NOT_FOUND, "there is no such table; check its name");
    if (!xt_entry_locate(entry, located, error))
        return FALSE;
    if (!located->root)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "it is a view, or a table of no format that an installed plugin reads; name another");
    if (g_hash_table_size(entry->storage) > 0)
        xt_job_add_storage_properties(link->catalog.job, located->root, entry->storage);
    return TRUE;
}

gboolean xt_link_locate(XtLink *link, const XtTableName *name, XtLocated *located, GError **error)
{
    g_autofree char *text = xt_name_print(name);

    if (link->ops ? locate_entry(link, name, located, error) : !!(located->root = xt_link_folder(link, name, error)))
        return TRUE;
    g_prefix_error(error, "%s in %s: ", text, link->catalog.uri);
    return FALSE;
}

void xt_located_clear(XtLocated *located)
{
    g_free(located->root);
    g_free(located->start);
    *located = (XtLocated){ 0 };
}
