#include "xt-registry.h"

#include "xt-publish.h"
#include "xt-request.h"
#include "xt-result.h"

typedef struct {
    const char *uri;
    XtLink *link;
    GError *down; /* why it cannot be used; it is not tried again for each target */
} Catalog;

typedef struct {
    Catalog *catalog;
    const XtTargetResult *target;
    XtOwnedName name;
    char *text;
} Wish;

struct XtRegistry {
    XtSite *site;
    XtResult *result;
    GPtrArray *catalogs, *wishes;
    XtTargetResult source; /* stands for it, where it is published itself; borrows its strings */
};

static void catalog_free(gpointer data)
{
    Catalog *catalog = data;

    xt_link_free(catalog->link);
    g_clear_error(&catalog->down);
    g_free(catalog);
}

static void wish_free(gpointer data)
{
    Wish *wish = data;

    xt_name_clear(&wish->name);
    g_free(wish->text);
    g_free(wish);
}

void xt_registry_free(XtRegistry *registry)
{
    g_ptr_array_unref(registry->wishes);
    g_ptr_array_unref(registry->catalogs);
    g_free(registry);
}

static gboolean takes(const Catalog *catalog, const XtRequest *settings, const char *format)
{
    const char *only = catalog->link && catalog->link->ops ? catalog->link->ops->only_format : NULL;

    return (!xt_request_get(settings, "targets") || xt_request_has_target(settings, format)) &&
           (!only || strcmp(only, format) == 0);
}

static gboolean add_wish(XtRegistry *registry, Catalog *catalog, const char *pattern, const XtTargetResult *target,
                         GError **error)
{
    const XtSite *site = registry->site;
    const char *namespace = xt_request_get(site->request, "namespace");
    const char *const *source_levels = site->name.name.levels;
    g_auto(GStrv) levels = NULL;
    Wish *wish = g_new0(Wish, 1);

    *wish = (Wish){ catalog, target };
    g_ptr_array_add(registry->wishes, wish);
    if ((!source_levels && namespace && !(levels = xt_name_parse(namespace, error))) ||
        !xt_name_init_from_pattern(&wish->name, pattern, source_levels ? source_levels : (const char *const *)levels,
                                   source_levels ? site->name.name.table : registry->result->name, target->format,
                                   error))
        return FALSE;
    wish->text = xt_name_print(&wish->name.name);
    for (guint i = 0; catalog->link && catalog->link->ops && i + 1 < registry->wishes->len; i++) {
        const Wish *other = registry->wishes->pdata[i];

        if (other->catalog == catalog && strcmp(other->text, wish->text) == 0)
            return xt_fail(error, XT_ERROR_USAGE, "%s and %s would both be %s; put {format} in the name",
                           other->target->format, target->format, wish->text);
    }
    return TRUE;
}

static gboolean add_catalog(XtRegistry *registry, const XtRequest *settings, GError **error)
{
    const GPtrArray *targets = registry->result->targets;
    const char *pattern = xt_request_get(settings, "register-as");
    Catalog *catalog = g_new0(Catalog, 1);
    guint before = registry->wishes->len;

    g_ptr_array_add(registry->catalogs, catalog);
    if (!pattern || !(catalog->uri = xt_request_get(settings, "catalog")))
        return xt_fail(error, XT_ERROR_USAGE, "publishing takes both a catalog and a name (register-as)");
    catalog->link = xt_link_new(registry->site->job, settings, &catalog->down);
    for (guint i = 0; i < targets->len; i++) {
        const XtTargetResult *target = targets->pdata[i];

        if (takes(catalog, settings, target->format) && !add_wish(registry, catalog, pattern, target, error)) {
            g_prefix_error(error, "--register-as: ");
            return FALSE;
        }
    }
    /* XTable's files publish a source by naming its format for a catalog. */
    if (settings != registry->site->request && xt_request_has_target(settings, registry->source.format) &&
        takes(catalog, settings, registry->source.format) &&
        !add_wish(registry, catalog, pattern, &registry->source, error))
        return FALSE;
    if (registry->wishes->len == before)
        xt_job_warn(registry->site->job, "nothing is published in %s, which takes none of this table's targets",
                    catalog->uri);
    return TRUE;
}

XtRegistry *xt_registry_new(XtSite *site, XtResult *result, GError **error)
{
    const GPtrArray *more = xt_request_catalogs(site->request);
    g_autoptr(XtRegistry) registry = g_new(XtRegistry, 1);

    *registry = (XtRegistry){ site, result, g_ptr_array_new_with_free_func(catalog_free),
                              g_ptr_array_new_with_free_func(wish_free) };
    registry->source =
        (XtTargetResult){ .format = (char *)site->format->format, .status = XT_STATUS_UP_TO_DATE, .root = site->root };
    if (xt_request_get(site->request, "register-as") && !add_catalog(registry, site->request, error))
        return NULL;
    for (guint i = 0; i < more->len; i++)
        if (!add_catalog(registry, more->pdata[i], error))
            return NULL;
    return g_steal_pointer(&registry);
}

static gboolean fulfil(const XtRegistry *registry, const Wish *wish, XtRegistration *result, GError **error)
{
    XtSite *site = registry->site;
    Catalog *catalog = wish->catalog;
    const XtPublication publication = {
        .link = catalog->link,
        .name = wish->name.name,
        .format = xt_loader_load(wish->target->format, NULL),
        .root = wish->target->root,
        .source_format = site->format,
        .source_root = site->root,
        .source_site = wish->target == &registry->source ? site : NULL,
        .force = xt_request_is(site->request, "force", "true"),
        .dry_run = registry->result->dry_run,
        .result = result,
    };

    if (catalog->down || !xt_link_open(catalog->link, &catalog->down)) {
        g_propagate_error(error, g_error_copy(catalog->down));
        return FALSE;
    }
    if (!publication.format->cataloging.describe)
        return xt_fail(error, XT_ERROR_REFUSED, "the %s plugin makes no catalog entries", wish->target->format);
    if (publication.dry_run && wish->target->status == XT_STATUS_SYNCED) {
        result->status = XT_STATUS_SYNCED;
        if (wish->target->version_before < 0)
            return TRUE; /* there is no table to describe yet */
    }
    return xt_publish(&publication, error);
}

void xt_registry_publish(XtRegistry *registry)
{
    for (guint i = 0; i < registry->wishes->len; i++) {
        const Wish *wish = registry->wishes->pdata[i];
        g_autoptr(GError) error = NULL;
        XtRegistration *result;

        if (wish->target->status > XT_STATUS_UP_TO_DATE)
            continue;
        result = xt_result_add_registration(registry->result, wish->catalog->uri, wish->text, wish->target->format);
        if (!fulfil(registry, wish, result, &error)) {
            result->status = xt_status_of(error);
            result->error = g_strdup(error->message);
        }
    }
}
