#include "xt-roster.h"

#include <sys/stat.h>

#include "xt-dataset-file.h"

static gboolean load_flags(XtRoster *roster, GError **error)
{
    XtDataset *dataset = xt_dataset_new(roster->flags, error);

    if (!dataset)
        return FALSE;
    roster->declared = xt_dataset_array_new();
    g_ptr_array_add(roster->declared, dataset);
    return TRUE;
}

/* Returns: (transfer full). Stores read only files, so a pipe, as in `-d <(envsubst <in.yaml)`, is read here: once. */
static GBytes *read_content(const XtRoster *roster, const char *path, GError **error)
{
    g_autoptr(XtRequest) settings = xt_settings_to_request(roster->flags, error);
    struct stat status;
    char *text = NULL;
    gsize len = 0;

    if (!settings)
        return NULL;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return xt_read(roster->context, settings, path, error);
    if (roster->content)
        return g_bytes_ref(roster->content);
    return g_file_get_contents(path, &text, &len, error) ? g_bytes_new_take(text, len) : NULL;
}

static gboolean load_file(XtRoster *roster, const char *path, GError **error)
{
    g_autoptr(GBytes) content = read_content(roster, path, error);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *datasets;

    if (!content) {
        g_prefix_error(error, "--datasetconfig: ");
        return FALSE;
    }
    if (roster->content && g_bytes_equal(content, roster->content))
        return TRUE;
    datasets = xt_dataset_file_parse(xt_view_of_bytes(content), roster->flags, warnings, error);
    if (!datasets) {
        g_prefix_error(error, "%s, ", path);
        return FALSE;
    }
    for (guint i = 0; i < warnings->len; i++)
        xt_console_say(roster->console, XT_LEVEL_WARNING, NULL, "%s, %s", path, (const char *)warnings->pdata[i]);
    xt_roster_clear(roster);
    roster->declared = datasets;
    roster->content = g_steal_pointer(&content);
    return TRUE;
}

static gboolean add_namespace(XtRoster *roster, const XtDataset *all, GError **error)
{
    g_auto(GStrv) tables = xt_list_tables(roster->context, all->request, error);

    if (tables && !*tables)
        xt_console_say(roster->console,
                       xt_settings_is_on(roster->flags, XT_OPTION_CONTINUOUS) ? XT_LEVEL_DETAIL : XT_LEVEL_WARNING,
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
    const char *path = roster->flags->values[XT_OPTION_DATASETCONFIG];

    if (!(path ? load_file(roster, path, error) : roster->declared || load_flags(roster, error)))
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
}
