#include "xt-fence.h"

typedef struct Place Place;
struct Place {
    Place *next;
    char *folder;
    gsize length, root_length;
    XtOwnsFunc owns;
};

struct XtFence {
    Place *places; /* atomic. The list only grows, at its head, so that readers need no lock */
};

XtFence *xt_fence_new(void)
{
    return g_new0(XtFence, 1);
}

void xt_fence_add(XtFence *fence, const char *root, const char *folder, XtOwnsFunc owns)
{
    g_autofree char *location = xt_location_join(root, "%s", folder);
    Place *place;

    for (place = g_atomic_pointer_get(&fence->places); place; place = place->next) {
        if (g_str_equal(place->folder, location) && place->owns == owns)
            return;
    }
    place = g_new(Place, 1);
    *place = (Place){ .length = strlen(location), .root_length = strlen(root), .owns = owns };
    place->folder = g_steal_pointer(&location);
    do
        place->next = g_atomic_pointer_get(&fence->places);
    while (!g_atomic_pointer_compare_and_exchange(&fence->places, place->next, place));
}

static const Place *find_place(const XtFence *fence, XtView location, XtView *name)
{
    for (const Place *place = g_atomic_pointer_get((Place **)&fence->places); place; place = place->next) {
        if (xt_location_below(location, xt_view(place->folder, place->length), name) &&
            (!place->owns || place->owns(name->text)))
            return place;
    }
    return NULL;
}

gboolean xt_fence_covers(const XtFence *fence, XtView location)
{
    return find_place(fence, location, &(XtView){ 0 }) != NULL;
}

/* Some stores take a backslash for a slash. */
static gboolean is_plain(const char *path)
{
    g_autofree char *framed = g_strconcat("/", path, "/", NULL);

    return !strstr(framed, "/../") && !strstr(framed, "/./") && !strstr(framed, "//") && !strchr(path, '\\');
}

/* The file itself may be a link, since it is the link that gets replaced or deleted. */
static gboolean check_links(const char *location, gsize root_length, GError **error)
{
    g_autofree char *path = g_strdup(location);

    for (char *slash = path + root_length; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            return xt_fail(error, XT_ERROR_REFUSED,
                           "%s is a link, and a sync writes and deletes only in the target's own folders; put a real "
                           "folder in its place, or choose another with --targetpath",
                           path);
    }
    return TRUE;
}

gboolean xt_fence_check(const XtFence *fence, const char *location, GError **error)
{
    XtView name;
    const Place *place = find_place(fence, xt_view_of(location), &name);

    if (!place || !is_plain(name.text))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "%s is not among the target's own files, so a sync neither writes nor deletes it; move it away, "
                       "or delete the target and sync again",
                       location);
    return !xt_location_is_local(xt_view_of(location)) || check_links(location, place->root_length, error);
}

void xt_fence_free(XtFence *fence)
{
    for (Place *place = fence ? fence->places : NULL, *next; place; place = next) {
        next = place->next;
        g_free(place->folder);
        g_free(place);
    }
    g_free(fence);
}
