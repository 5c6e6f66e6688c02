#include "xt-roster.h"

#include <sys/stat.h>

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

/* Returns: (transfer full). Stores read only files, so a pipe, as in `-d <(envsubst <in.yaml)`, is read here: once. */
static GBytes *read_content(const XtRoster *roster, const char *path, GError **error)
{
    struct stat status;
    char *text = NULL;
    gsize len = 0;

    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return xt_read(roster->context, NULL, path, error);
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
