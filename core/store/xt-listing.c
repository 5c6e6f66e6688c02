#include <stdlib.h>

#include "xt-job-private.h"
#include "xt-location.h"

/* Links can make a folder its own descendant. */
#define MAX_FOLDER_DEPTH 32

void xt_listing_add(XtListing *listing, const XtEntry *entry)
{
    if (listing->count == listing->capacity) {
        listing->capacity = MAX(2 * listing->capacity, 16);
        listing->entries = g_renew(XtEntry, listing->entries, listing->capacity);
    }
    listing->entries[listing->count] = *entry;
    listing->entries[listing->count++].name = xt_arena_copy(&listing->names, xt_view_of(entry->name)).text;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const XtEntry *)a)->name, ((const XtEntry *)b)->name);
}

XtListing *xt_io_list(XtJob *job, const char *folder, const char *after, XtListFlags flags, GError **error)
{
    g_autoptr(XtListing) listing = g_new0(XtListing, 1);
    XtStore store;

    if (!xt_job_find_store(job, folder, &store, error))
        return NULL;
    if (!xt_overview_list(xt_job_overview(job), folder, after, listing) &&
        !store.ops->list(store.data, job, folder, after, flags, listing, error)) {
        g_prefix_error(error, "%s: ", folder);
        return NULL;
    }
    if (listing->count > 1)
        qsort(listing->entries, listing->count, sizeof(XtEntry), compare_entries);
    return g_steal_pointer(&listing);
}

const XtEntry *xt_listing_find(const XtListing *listing, const char *name)
{
    XtEntry key = { .name = name };

    return listing->count ? bsearch(&key, listing->entries, listing->count, sizeof key, compare_entries) : NULL;
}

void xt_listing_free(XtListing *listing)
{
    if (!listing)
        return;
    xt_arena_clear(&listing->names);
    g_free(listing->entries);
    g_free(listing);
}

typedef struct {
    XtJob *job;
    const char *root;
    XtListFlags flags;
    XtWalkFunc func;
    gpointer data;
} Walk;

typedef struct {
    const Walk *walk;
    const char *path;
    guint depth;
    GPtrArray *descend;
} Visit;

static gboolean visit_folder(const Walk *walk, const char *path, guint depth, GError **error);

static gboolean visit_child(gsize index, gpointer data, GError **error)
{
    const Visit *parent = data;
    const XtEntry *entry = parent->descend->pdata[index];
    g_autofree char *path = g_strconcat(parent->path, *parent->path ? "/" : "", entry->name, NULL);

    return visit_folder(parent->walk, path, parent->depth + 1, error);
}

static gboolean visit_folder(const Walk *walk, const char *path, guint depth, GError **error)
{
    g_autofree char *folder = xt_location_join(walk->root, "%s", path);
    g_autoptr(GPtrArray) descend = g_ptr_array_new();
    g_autoptr(XtListing) listing = NULL;
    Visit visit = { walk, path, depth, descend };

    if (depth > MAX_FOLDER_DEPTH)
        return xt_fail(error, XT_ERROR_CORRUPT, "%s: it lies more than %d folders deep; does a link form a loop?",
                       folder, MAX_FOLDER_DEPTH);
    listing = xt_io_list(walk->job, folder, NULL, walk->flags, error);
    return listing && walk->func(path, listing, descend, walk->data, error) &&
           xt_tasks_for_each(walk->job, XT_WORK_IO, descend->len, visit_child, &visit, error);
}

gboolean xt_io_walk(XtJob *job, const char *root, XtListFlags flags, XtWalkFunc func, gpointer data, GError **error)
{
    const Walk walk = { job, root, flags, func, data };

    return visit_folder(&walk, "", 0, error);
}
