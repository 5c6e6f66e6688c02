/* Which tables of a namespace a request for all of them means. */
#include "xt-detect.h"
#include "xt-job-private.h"
#include "xt-link.h"
#include "xt-request.h"

static gboolean suits(const XtRequest *request, const XtFormat *format)
{
    const char *wanted = xt_request_get(request, "sourceformat");

    return !format ||
           ((!wanted || strcmp(wanted, format->format) == 0) && !xt_request_is(request, "targets", format->format));
}

/* Our own entries would otherwise become sources in the next run. */
static gboolean check_entry(XtLink *link, const XtRequest *request, const XtTableName *name, gboolean *is_source,
                            GError **error)
{
    g_autoptr(XtCatalogEntry) entry = NULL;
    g_auto(XtLocated) located = { 0 };

    if (!link->ops->load(&link->catalog, name, &entry, error))
        return FALSE;
    /* An entry that makes no sense is listed, so that it fails alone. */
    *is_source = entry && !g_hash_table_contains(entry->parameters, XT_CATALOG_ROOT_KEY) &&
                 (!xt_entry_locate(entry, &located, NULL) || (located.root && suits(request, located.format)));
    return TRUE;
}

static gboolean check_folder(XtLink *link, const XtRequest *request, const XtTableName *name, gboolean *is_source,
                             GError **error)
{
    g_autofree char *folder = xt_link_folder(link, name, error);
    const char *format = NULL;

    if (!folder || !xt_source_find_native(link->catalog.job, folder, &format, error))
        return FALSE;
    *is_source = format && suits(request, xt_loader_load(format, NULL));
    return TRUE;
}

static gboolean list_folders(XtLink *link, const char *const *levels, GPtrArray *tables, GError **error)
{
    g_autofree char *folder = xt_link_folder(link, &(XtTableName){ levels }, error);
    g_autoptr(XtListing) listing = folder ? xt_io_list(link->catalog.job, folder, NULL, XT_LIST_NAMES, error) : NULL;

    if (listing && listing->count == 0)
        return xt_fail(error, XT_ERROR_NOT_FOUND, "there is no such namespace; check its name");
    for (gsize i = 0; listing && i < listing->count; i++)
        if (listing->entries[i].is_folder)
            g_ptr_array_add(tables, g_strdup(listing->entries[i].name));
    return listing != NULL;
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static gboolean add_sources(XtLink *link, const XtRequest *request, const char *const *levels, GStrvBuilder *names,
                            GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(g_free);

    if (!xt_link_open(link, error) || !(link->ops ? link->ops->list(&link->catalog, levels, tables, error)
                                                  : list_folders(link, levels, tables, error)))
        return FALSE;
    g_ptr_array_sort(tables, compare_names);
    for (guint i = 0; i < tables->len; i++) {
        const XtTableName name = { levels, tables->pdata[i] };
        g_autofree char *text = xt_name_print(&name);
        gboolean is_source;

        if (!(link->ops ? check_entry : check_folder)(link, request, &name, &is_source, error))
            return FALSE;
        if (is_source)
            g_strv_builder_add(names, text);
    }
    return TRUE;
}

gboolean xt_request_has_wildcard(const XtRequest *request)
{
    const char *table = xt_request_get(request, "table");

    return table && (strcmp(table, "*") == 0 || g_str_has_suffix(table, ".*"));
}

GStrv xt_list_tables(XtContext *context, const XtRequest *request, GError **error)
{
    const char *pattern = xt_request_get(request, "table");
    g_autoptr(XtJob) job = xt_job_new(context, request, NULL, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(XtLink) link = NULL;
    g_auto(XtOwnedName) all = { 0 };

    if (!xt_request_has_wildcard(request) || !xt_request_get(request, "catalog")) {
        xt_fail(error, XT_ERROR_USAGE, "listing takes a catalog, and a table such as db.*");
        return NULL;
    }
    if (!xt_name_init(&all, pattern, xt_request_get(request, "namespace"), error) ||
        !(link = xt_link_new(job, request, error)))
        return NULL;
    if (add_sources(link, request, all.name.levels, names, error))
        return g_strv_builder_end(names);
    g_prefix_error(error, "%s in %s: ", pattern, link->catalog.uri);
    return NULL;
}
