#include "xt-roster.h"

#include "xt-dataset-file.h"

static gboolean load_flags(XtRoster *roster, GError **error)
{
    XtDataset *dataset = xt_dataset_new(roster->flags, error);

    if (!dataset)
        return FALSE;
    roster->datasets = xt_dataset_array_new();
    g_ptr_array_add(roster->datasets, dataset);
    return TRUE;
}

static gboolean load_file(XtRoster *roster, const char *path, GError **error)
{
    g_autoptr(GBytes) content = xt_context_read(roster->context, path, error);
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
    roster->datasets = datasets;
    roster->content = g_steal_pointer(&content);
    return TRUE;
}

gboolean xt_roster_load(XtRoster *roster, GError **error)
{
    const char *path = roster->flags->values[XT_OPTION_DATASETCONFIG];

    if (path)
        return load_file(roster, path, error);
    return roster->datasets || load_flags(roster, error);
}

void xt_roster_clear(XtRoster *roster)
{
    g_clear_pointer(&roster->datasets, g_ptr_array_unref);
    g_clear_pointer(&roster->content, g_bytes_unref);
}
