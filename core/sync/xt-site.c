#include "xt-site.h"

#include "xt-detect.h"
#include "xt-job-private.h"
#include "xt-listed-folders.h"
#include "xt-request.h"

static gboolean ask_catalog(XtSite *site, GError **error)
{
    const char *named = xt_request_get(site->request, "sourceformat");
    g_auto(XtLocated) located = { 0 };

    if (!xt_link_locate(site->link, &site->name.name, &located, error))
        return FALSE;
    if (named && located.format && !located.format->cataloging.is_fallback &&
        strcmp(named, located.format->format) != 0)
        return xt_fail(error, XT_ERROR_USAGE, "%s is a %s table in its catalog; leave --sourceformat %s out",
                       xt_request_get(site->request, "table"), located.format->format, named);
    /* Engines register tables of any format as plain files, so then the folder decides. */
    if (!site->format && located.format && !located.format->cataloging.is_fallback)
        site->format = located.format;
    g_free(site->location);
    site->location = g_strdup(located.start ? located.start : located.root);
    return TRUE;
}

static gboolean find_location(XtSite *site, GError **error)
{
    const XtRequest *request = site->request;
    const char *table = xt_request_get(request, "table");

    if (!table) {
        site->location = g_strdup(xt_request_get(request, "basepath"));
        return TRUE;
    }
    if (xt_request_has_wildcard(request))
        return xt_fail(error, XT_ERROR_USAGE, "%s stands for many tables; name one", table);
    return xt_name_init(&site->name, table, xt_request_get(request, "namespace"), error) &&
           (site->link = xt_link_new(site->job, request, error)) && ask_catalog(site, error);
}

static const XtFormat *detect(const XtSite *site, GError **error)
{
    return xt_detect_source(site->job, site->location, (const char *const *)site->targets, error);
}

XtSource xt_site_source_settings(const XtSite *site)
{
    return (XtSource){
        .job = site->job,
        .location = site->location,
        .data_path = xt_request_get(site->request, "datapath"),
        .partition_spec = xt_request_get(site->request, "partitionspec"),
        .read_optimized = xt_request_is(site->request, "view", "read-optimized"),
    };
}

static XtSource *open_at_location(const XtSite *site, GError **error)
{
    const XtSource settings = xt_site_source_settings(site);
    g_autoptr(GError) failure = NULL;
    XtSource *source = xt_source_open(site->format, &settings, &failure);
    const XtFormat *found = NULL;

    if (source)
        return source;
    if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
        found = detect(site, NULL);
    if (found && found != site->format)
        xt_fail(error, XT_ERROR_NOT_FOUND, "%s holds no %s table, but a %s one; pass --sourceformat %s", site->location,
                site->format->format, found->format, found->format);
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

XtSource *xt_site_open_source(XtSite *site, GError **error)
{
    /* An entry that names one version may have moved on since it was asked. */
    if (site->link && strcmp(site->location, site->root) != 0 && !ask_catalog(site, error))
        return NULL;
    xt_footer_cache_clear(xt_job_footers(site->job));
    return open_at_location(site, error);
}

gboolean xt_site_locate(XtSite *site, GError **error)
{
    const char *targets = xt_request_get(site->request, "targets");

    site->targets = g_strsplit(targets ? targets : "", ",", -1);
    return xt_request_check(site->request, error) && find_location(site, error);
}

gboolean xt_site_identify(XtSite *site, GError **error)
{
    const char *named = xt_request_get(site->request, "sourceformat");
    g_autoptr(GError) failure = NULL;
    g_autoptr(XtSource) source = NULL;
    XtEntry entry;

    if (!xt_io_stat(site->job, site->location, &entry, &failure)) {
        if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
            return xt_fail(error, XT_ERROR_NOT_FOUND, "%s does not exist; check the table's path", site->location);
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    if (!site->format && !(site->format = named ? xt_loader_load(named, error) : detect(site, error)))
        return FALSE;
    if (!entry.is_folder && !(source = open_at_location(site, error)))
        return FALSE;
    site->root = g_strdup(source ? source->root : site->location);
    site->earlier_root = site->link ? xt_location_join(site->root, "data") : NULL;
    return !site->link || !site->format->cataloging.is_fallback ||
           xt_listed_folders_check(site->link, &site->name.name, site->root, error);
}

gboolean xt_site_find(XtSite *site, GError **error)
{
    return xt_site_locate(site, error) && xt_site_identify(site, error);
}

static XtOwner owner_at(const XtSite *site, const XtFormat *format, const char *root)
{
    const XtTarget settings = { .job = site->job, .root = root, .source_format = site->format->format };
    g_autoptr(XtTarget) target = xt_target_open(format, &settings, NULL);

    return target ? target->owner : XT_OWNER_NATIVE;
}

const char *xt_site_target_root(const XtSite *site, const XtFormat *format)
{
    const char *target_path = xt_request_get(site->request, "targetpath");
    const char *data_path = xt_request_get(site->request, "datapath");
    XtOwner at_source;

    if (!target_path && !data_path && site->earlier_root && format && format->has_target &&
        owner_at(site, format, site->earlier_root) == XT_OWNER_SYNC &&
        owner_at(site, format, site->root) == XT_OWNER_NONE)
        return site->earlier_root;
    if (target_path || !data_path || strcmp(data_path, site->root) == 0)
        return target_path ? target_path : site->root;
    if (!format || !format->has_target)
        return data_path;
    /* Some of XTable's tools write to the base path although they are given a data path. */
    at_source = owner_at(site, format, site->root);
    if ((at_source == XT_OWNER_SYNC || at_source == XT_OWNER_FOREIGN) &&
        owner_at(site, format, data_path) == XT_OWNER_NONE)
        return site->root;
    return data_path;
}

void xt_site_clear(XtSite *site)
{
    g_strfreev(site->targets);
    xt_name_clear(&site->name);
    xt_link_free(site->link);
    g_free(site->location);
    g_free(site->root);
    g_free(site->earlier_root);
}
