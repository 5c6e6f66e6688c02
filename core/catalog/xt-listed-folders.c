#include "xt-listed-folders.h"

#define RISK "unlisted-folders"

typedef struct {
    XtJob *job;
    const char *root;
    GHashTable *listed; /* paths from the root */
} Check;

static gboolean note_partition(const XtCatalogPartition *partition, gpointer data, GError **error)
{
    const Check *check = data;
    const char *spelled = partition->location ? partition->location : "";
    g_autofree char *location = xt_location_new(NULL, spelled, NULL);
    XtView path;

    if (!location || !xt_location_below(xt_view_of(location), xt_view_of(check->root), &path))
        return xt_job_risk(
            check->job, RISK, error,
            "the partition in \"%s\" lies outside the table's folder, so the targets would lack its rows", spelled);
    g_hash_table_add(check->listed, xt_view_dup(path));
    return TRUE;
}

/* Hive's readers skip names that start with a dot or an underscore. */
static gboolean check_folder(const char *path, const XtListing *listing, GPtrArray *descend, gpointer data,
                             GError **error)
{
    const Check *check = data;
    gboolean has_files = FALSE;

    for (gsize i = 0; i < listing->count; i++) {
        XtEntry *entry = &listing->entries[i];
        g_autofree char *below = g_strconcat(path, *path ? "/" : "", entry->name, NULL);

        if (*entry->name == '.' || *entry->name == '_' || g_hash_table_contains(check->listed, below))
            continue;
        /* The other folders of the root are the targets' own. */
        if (entry->is_folder && (*path || strchr(entry->name, '=')))
            g_ptr_array_add(descend, entry);
        has_files |= !entry->is_folder && *path;
    }
    return !has_files || xt_job_risk(check->job, RISK, error,
                                     "%s/%s is no partition in the catalog, but the targets would hold its rows; add "
                                     "the partition, or move the folder away",
                                     check->root, path);
}

gboolean xt_listed_folders_check(XtLink *link, const XtTableName *name, const char *root, GError **error)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(XtCatalogEntry) entry = NULL;
    Check check = { link->catalog.job, root, listed };

    if (!link->ops || !link->ops->list_partitions)
        return TRUE;
    if (!link->ops->load(&link->catalog, name, &entry, error))
        return FALSE;
    if (!entry || entry->partition_keys->len == 0)
        return TRUE;
    /* With none listed, engines find them by the folders too, as with Athena's projection. */
    return link->ops->list_partitions(&link->catalog, name, entry, note_partition, &check, error) &&
           (g_hash_table_size(listed) == 0 || xt_io_walk(check.job, root, XT_LIST_NAMES, check_folder, &check, error));
}
