#include "xt-roster.h"

#include <sys/stat.h>

#include "xt-catalog-file.h"
#include "xt-dataset-file.h"
#include "xt-xtable-catalog.h"

/* Reads the file of the flag @id, if that is given. Stores read only files, so a pipe, as in `-d <(envsubst <in.yaml)`,
 * is read here: once, and then its @earlier content stays. */
static gboolean read_content(const XtRoster *roster, XtOptionId id, GBytes *earlier, GBytes **content, GError **error)
{
    const char *path = roster->flags->values[id];
    g_autoptr(XtRequest) settings = NULL;
    struct stat status;
    char *text = NULL;
    gsize len = 0;

    if (!path)
        return TRUE;
    if (!(settings = xt_settings_to_request(roster->flags, error)))
        return FALSE;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        *content = xt_read(roster->file_context ? roster->file_context : roster->context, settings, path, error);
    else if (earlier)
        *content = g_bytes_ref(earlier);
    else if (g_file_get_contents(path, &text, &len, error))
        *content = g_bytes_new_take(text, len);
    if (!*content)
        g_prefix_error(error, "--%s: ", xt_options[id].flag);
    return *content != NULL;
}

static gboolean is_unchanged(GBytes *content, GBytes *earlier)
{
    return !content || g_bytes_equal(content, earlier);
}

static GPtrArray *parse_flags(const XtSettings *flags, GError **error)
{
    g_autoptr(GPtrArray) datasets = xt_dataset_array_new();
    XtDataset *dataset;

    if (flags->program == XT_PROGRAM_SERVE) /* its flags name no table */
        return g_steal_pointer(&datasets);
    if (!(dataset = xt_dataset_new(flags, error)))
        return NULL;
    g_ptr_array_add(datasets, dataset);
    return g_steal_pointer(&datasets);
}

static GPtrArray *parse_file(const XtRoster *roster, XtOptionId id, GBytes *content, const XtSettings *flags,
                             GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *datasets = id == XT_OPTION_DATASETCONFIG
                              ? xt_dataset_file_parse(xt_view_of_bytes(content), flags, warnings, error)
                              : xt_catalog_file_parse(xt_view_of_bytes(content), flags, error);

    if (!datasets)
        g_prefix_error(error, "%s, ", flags->values[id]);
    for (guint i = 0; datasets && i < warnings->len; i++)
        xt_console_say(roster->console, XT_LEVEL_WARNING, NULL, "%s, %s", flags->values[id],
                       (const char *)warnings->pdata[i]);
    return datasets;
}

static gboolean add_iceberg_catalog(XtSettings *flags, GBytes *content, GError **error)
{
    g_auto(XtSettings) catalog = { 0 };

    if (content && !xt_xtable_read_iceberg_catalog(xt_view_of_bytes(content), &catalog, error)) {
        g_prefix_error(error, "%s, ", flags->values[XT_OPTION_ICEBERG_CATALOG_CONFIG]);
        return FALSE;
    }
    xt_settings_inherit(flags, &catalog);
    return TRUE;
}

gboolean xt_roster_read(XtRoster *roster, GError **error)
{
    XtOptionId id =
        roster->flags->values[XT_OPTION_CATALOG_SYNC_CONFIG] ? XT_OPTION_CATALOG_SYNC_CONFIG : XT_OPTION_DATASETCONFIG;
    g_auto(XtSettings) flags = { .program = roster->flags->program };
    g_autoptr(GBytes) content = NULL;
    g_autoptr(GBytes) catalog_content = NULL;
    GPtrArray *datasets;

    if (!read_content(roster, id, roster->content, &content, error) ||
        !read_content(roster, XT_OPTION_ICEBERG_CATALOG_CONFIG, roster->catalog_content, &catalog_content, error))
        return FALSE;
    if (roster->declared && is_unchanged(content, roster->content) &&
        is_unchanged(catalog_content, roster->catalog_content))
        return TRUE;
    xt_settings_inherit(&flags, roster->flags);
    if (!add_iceberg_catalog(&flags, catalog_content, error) ||
        !(datasets = content ? parse_file(roster, id, content, &flags, error) : parse_flags(&flags, error)))
        return FALSE;
    xt_roster_clear(roster);
    roster->declared = datasets;
    roster->content = g_steal_pointer(&content);
    roster->catalog_content = g_steal_pointer(&catalog_content);
    return TRUE;
}

static gboolean add_namespace(XtRoster *roster, const XtDataset *all, GError **error)
{
    g_auto(GStrv) tables = xt_list_tables(roster->context, all->request, error);

    if (tables && !*tables)
        xt_console_say(roster->console, xt_settings_keep_syncing(roster->flags) ? XT_LEVEL_DETAIL : XT_LEVEL_WARNING,
                       NULL, "%s has no table to take as a source", all->label);
    for (char **table = tables; tables && *table; table++) {
        XtDataset *dataset = xt_dataset_new_for_table(all, *table, error);

        if (!dataset)
            return FALSE;
        g_ptr_array_add(roster->datasets, dataset);
    }
    return tables != NULL;
}

/* A catalog that is down must not stop the tables that do not need it. */
static void list_tables(XtRoster *roster)
{
    g_autoptr(GString) failures = g_string_new(NULL);

    g_clear_pointer(&roster->datasets, g_ptr_array_unref);
    roster->datasets = xt_dataset_array_new();
    for (guint i = 0; i < roster->declared->len; i++) {
        XtDataset *dataset = roster->declared->pdata[i];
        g_autoptr(GError) error = NULL;

        if (!xt_request_has_wildcard(dataset->request))
            g_ptr_array_add(roster->datasets, xt_dataset_ref(dataset));
        else if (!add_namespace(roster, dataset, &error))
            g_string_append_printf(failures, "%s%s", failures->len ? "; " : "", error->message);
    }
    g_free(roster->unlisted);
    roster->unlisted = failures->len ? g_strdup(failures->str) : NULL;
}

gboolean xt_roster_load(XtRoster *roster, GError **error)
{
    if (!xt_roster_read(roster, error))
        return FALSE;
    list_tables(roster);
    return TRUE;
}

void xt_roster_clear(XtRoster *roster)
{
    g_clear_pointer(&roster->datasets, g_ptr_array_unref);
    g_clear_pointer(&roster->declared, g_ptr_array_unref);
    g_clear_pointer(&roster->unlisted, g_free);
    g_clear_pointer(&roster->content, g_bytes_unref);
    g_clear_pointer(&roster->catalog_content, g_bytes_unref);
}
