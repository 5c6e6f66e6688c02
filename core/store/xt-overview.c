#include "xt-overview.h"

#include "xt-location.h"
#include "xt-store.h"

#define MOST_KEPT_BYTES ((gsize)4 << 20)

struct XtOverview {
    GMutex lock;
    GHashTable *listings; /* by folder */
    GHashTable *contents; /* by location */
    gsize kept_bytes;
};

XtOverview *xt_overview_new(void)
{
    XtOverview *overview = g_new0(XtOverview, 1);

    g_mutex_init(&overview->lock);
    overview->listings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)xt_listing_free);
    overview->contents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return overview;
}

void xt_overview_free(XtOverview *overview)
{
    g_hash_table_unref(overview->listings);
    g_hash_table_unref(overview->contents);
    g_mutex_clear(&overview->lock);
    g_free(overview);
}

void xt_overview_add(XtOverview *overview, const char *folder, XtListing *listing)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&overview->lock);

    if (g_hash_table_contains(overview->listings, folder))
        xt_listing_free(listing);
    else
        g_hash_table_insert(overview->listings, g_strdup(folder), listing);
}

gboolean xt_overview_has(XtOverview *overview, const char *folder)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&overview->lock);

    return g_hash_table_contains(overview->listings, folder);
}

void xt_overview_keep(XtOverview *overview, const char *location, GBytes *content)
{
    g_autoptr(GMutexLocker) locker = overview ? g_mutex_locker_new(&overview->lock) : NULL;

    if (!locker || g_bytes_get_size(content) > MOST_KEPT_BYTES - overview->kept_bytes)
        return;
    overview->kept_bytes += g_bytes_get_size(content);
    g_hash_table_insert(overview->contents, g_strdup(location), g_bytes_ref(content));
}

GBytes *xt_overview_content(XtOverview *overview, const char *location)
{
    g_autoptr(GMutexLocker) locker = overview ? g_mutex_locker_new(&overview->lock) : NULL;
    GBytes *content = locker ? g_hash_table_lookup(overview->contents, location) : NULL;

    return content ? g_bytes_ref(content) : NULL;
}

/* A subfolder that has an entry of its own was not looked into. */
static gboolean reaches(const XtListing *listing, const char *prefix)
{
    g_autofree char *top = g_strndup(prefix, strcspn(prefix, "/"));
    const XtEntry *entry = listing ? xt_listing_find(listing, top) : NULL;

    return listing && !(entry && entry->is_folder);
}

/* Returns: the listing that has all of @folder, or NULL. @prefix: (out): what the names in it start with there. */
static const XtListing *find_listing(XtOverview *overview, XtView folder, char **prefix)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&overview->lock);
    GHashTableIter iter;
    gpointer root, listing;

    g_hash_table_iter_init(&iter, overview->listings);
    while (g_hash_table_iter_next(&iter, &root, &listing)) {
        XtView rest = { 0 };

        if (!xt_view_is(folder, root) && !xt_location_below(folder, xt_view_of(root), &rest))
            continue;
        *prefix = g_strdup_printf("%.*s%s", XT_VIEW_ARGS(rest), rest.len ? "/" : "");
        if (reaches(listing, *prefix))
            return listing;
        g_clear_pointer(prefix, g_free);
    }
    return NULL;
}

XtKnown xt_overview_stat(XtOverview *overview, const char *location, XtEntry *entry)
{
    const XtView whole = xt_view_of(location);
    g_autofree char *prefix = NULL, *path = NULL, *below = NULL;
    const XtListing *listing = overview ? find_listing(overview, xt_location_folder(whole), &prefix) : NULL;
    const XtEntry *found;

    if (!listing)
        return XT_KNOWN_NOT;
    path = g_strconcat(prefix, xt_location_name(whole).text, NULL);
    if ((found = xt_listing_find(listing, path))) {
        *entry = *found;
        entry->name = NULL;
        return XT_KNOWN_PRESENT;
    }
    below = g_strconcat(path, "/", NULL);
    *entry = (XtEntry){ .is_folder = TRUE };
    for (gsize i = 0; i < listing->count; i++)
        if (g_str_has_prefix(listing->entries[i].name, below))
            return XT_KNOWN_PRESENT;
    return XT_KNOWN_MISSING;
}

gboolean xt_overview_list(XtOverview *overview, const char *folder, const char *after, XtListing *listing)
{
    g_autofree char *prefix = NULL, *previous = NULL;
    const XtListing *all = overview ? find_listing(overview, xt_view_of(folder), &prefix) : NULL;

    for (gsize i = 0; all && i < all->count; i++) {
        XtEntry entry = all->entries[i];
        const char *rest = g_str_has_prefix(entry.name, prefix) ? entry.name + strlen(prefix) : NULL;
        g_autofree char *name = rest ? g_strndup(rest, strcspn(rest, "/")) : NULL;

        if (!rest || g_strcmp0(name, previous) == 0 || (after && strcmp(name, after) <= 0))
            continue;
        if (strchr(rest, '/'))
            entry = (XtEntry){ NULL, TRUE, -1, -1 };
        entry.name = name;
        xt_listing_add(listing, &entry);
        g_free(previous);
        previous = g_steal_pointer(&name);
    }
    return all != NULL;
}
