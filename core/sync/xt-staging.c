#include "xt-staging.h"

#include "xt-job-private.h"

#define MARKERS "staging"

static char *marker_of(const XtTarget *target, const char *id)
{
    return xt_location_join(target->side_folder, MARKERS "/%" G_GINT64_FORMAT "_%s", target->version + 1, id);
}

char *xt_staging_memo(const XtTarget *target, const char *id)
{
    return xt_location_join(target->side_folder, "memo-%s", id);
}

gboolean xt_staging_mark(const XtTarget *target, const char *id, GError **error)
{
    g_autofree char *marker = marker_of(target, id);

    return xt_io_write(target->job, marker, xt_view_of(""), XT_WRITE_CREATE, error);
}

static gboolean delete_staged(const XtTarget *target, const char *id, GError **error)
{
    for (guint f = 0; f < target->staging_folders->len; f++) {
        const char *folder = target->staging_folders->pdata[f];
        g_autoptr(XtListing) listing = xt_io_list(target->job, folder, NULL, XT_LIST_NAMES, error);

        if (!listing)
            return FALSE;
        for (gsize i = 0; i < listing->count; i++) {
            const XtEntry *entry = &listing->entries[i];
            g_autofree char *file = strstr(entry->name, id) ? xt_location_join(folder, "%s", entry->name) : NULL;

            /* The id may come from a marker's name, and a source's file may have it too. */
            if (file && !entry->is_folder && xt_fence_covers(xt_job_fence(target->job), xt_view_of(file)) &&
                !xt_io_delete(target->job, file, error))
                return FALSE;
        }
    }
    return TRUE;
}

gboolean xt_staging_discard(const XtTarget *target, const char *id, GError **error)
{
    g_autofree char *marker = marker_of(target, id);

    return delete_staged(target, id, error) && xt_io_delete(target->job, marker, error);
}

static gboolean settle_commit(const XtTarget *target, const XtState *state, gint64 aim, const char *id, GError **error)
{
    g_autofree char *old_memo = NULL;

    if (!state || aim < state->since)
        return TRUE; /* nothing tells whether it happened, so its files stay */
    if (strcmp(id, state->commit) != 0)
        return delete_staged(target, id, error);
    old_memo = state->previous ? xt_staging_memo(target, state->previous) : NULL;
    return !old_memo || xt_io_delete(target->job, old_memo, error);
}

gboolean xt_staging_settle(const XtTarget *target, const XtState *state, GError **error)
{
    g_autofree char *folder = xt_location_join(target->side_folder, MARKERS);
    g_autoptr(XtListing) markers = xt_io_list(target->job, folder, NULL, XT_LIST_NAMES, error);

    for (gsize i = 0; markers && i < markers->count; i++) {
        const char *name = markers->entries[i].name;
        g_autofree char *marker = xt_location_join(folder, "%s", name);
        char *rest;
        gint64 aim = g_ascii_strtoll(name, &rest, 10);

        if (rest == name || *rest != '_' || !g_uuid_string_is_valid(rest + 1) || aim > target->version)
            continue;
        if (!settle_commit(target, state, aim, rest + 1, error) || !xt_io_delete(target->job, marker, error))
            return FALSE;
    }
    return markers != NULL;
}
