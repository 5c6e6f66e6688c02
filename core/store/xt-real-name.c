#include "xt-real-name.h"

#include <stdlib.h>

#include "xt-location.h"

static char *real_local_name(const char *path)
{
    char *missing = NULL, *real;
    g_autofree char *found = g_strdup(path);

    while (!(real = realpath(found, NULL))) {
        const XtView name = xt_location_name(xt_view_of(found));
        g_autofree char *below = missing;

        if (name.len == 0 || xt_view_is(name, "..") || g_file_test(found, G_FILE_TEST_IS_SYMLINK))
            return NULL;
        missing = g_strconcat(name.text, below ? "/" : NULL, below, NULL);
        found[xt_location_folder(xt_view_of(found)).len] = '\0';
    }
    g_free(found);
    found = xt_location_join(real, "%s", missing ? missing : "");
    g_free(missing);
    free(real);
    return g_steal_pointer(&found);
}

char *xt_real_name(const char *location)
{
    g_autofree char *normal = NULL;
    XtView store, rest;

    if (xt_location_is_local(xt_view_of(location)))
        return real_local_name(location);
    /* Whether a server resolves ".." is its own affair. */
    if (!(normal = xt_location_new(NULL, location, NULL)) || strcmp(normal, location) != 0)
        return NULL;
    rest = xt_location_split_store(xt_view_of(location), &store);
    return g_strdup_printf("%.*s%.*s", XT_VIEW_ARGS(store), XT_VIEW_ARGS(rest));
}

static gboolean leads_into(const char *location, const GPtrArray *folders)
{
    g_autofree char *real = xt_real_name(location);

    for (guint i = 0; real && i < folders->len; i++) {
        const char *folder = folders->pdata[i];

        if (strcmp(real, folder) == 0 || xt_location_below(xt_view_of(real), xt_view_of(folder), NULL))
            return TRUE;
    }
    return FALSE;
}

gboolean xt_really_within(const char *location, const GPtrArray *folders)
{
    const XtView path = xt_view_of(location);
    g_autofree char *folder = NULL;

    if (!leads_into(location, folders))
        return FALSE;
    if (!xt_location_is_local(path) || !g_file_test(location, G_FILE_TEST_IS_SYMLINK) ||
        g_file_test(location, G_FILE_TEST_IS_DIR))
        return TRUE;
    folder = xt_view_dup(xt_location_folder(path));
    return leads_into(folder, folders);
}
