#include "xt-delta-side.h"

#include "xt-calendar.h"
#include "xt-delta-replay.h"
#include "xt-delta-vector.h"

#define USED 1

typedef struct {
    const XtTarget *target;
    const XtListing *listing; /* with it, a file that is used must be there */
    XtDigestSet *used;        /* otherwise its name is noted here */
} Visit;

static gboolean visit_file(const Visit *visit, XtView location, GError **error)
{
    XtView name;

    if (!xt_location_below(location, xt_view_of(visit->target->side_folder), &name))
        return TRUE;
    if (visit->listing)
        return xt_listing_find(visit->listing, name.text) ||
               xt_fail(error, XT_ERROR_NOT_FOUND, "%s is missing", location.text);
    xt_digest_set_add(visit->used, xt_digest(name), USED);
    return TRUE;
}

static gboolean visit_actions(XtDeltaActions *actions, gpointer data, GError **error)
{
    const Visit *visit = data;
    g_auto(XtBuffer) location = { 0 };

    for (guint i = 0; i < actions->items->len; i++) {
        const XtDeltaAction *action = xt_delta_actions_at(actions, i);

        if (!visit_file(visit, action->location, error))
            return FALSE;
        location.len = 0;
        if (action->vector.storage && action->vector.storage != 'i' &&
            (!xt_delta_vector_locate(&action->vector, visit->target->root, &location, error) ||
             !visit_file(visit, xt_view_of(xt_buffer_text(&location)), error)))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_delta_side_check(const XtTarget *target, const XtDeltaSegment *segment, GError **error)
{
    g_autoptr(XtListing) listing = xt_io_list(target->job, target->side_folder, NULL, XT_LIST_NAMES, error);
    Visit visit = { target, listing };

    return listing && xt_delta_replay(segment, 0, visit_actions, &visit, error);
}

/* The core keeps files of its own in the folder too. */
static gboolean has_expired(const XtEntry *entry, gint64 cutoff_ms)
{
    return !entry->is_folder && entry->modified_ns / XT_NANOS_PER_MILLI < cutoff_ms &&
           (g_str_has_prefix(entry->name, "deletion_vector_") || g_str_has_suffix(entry->name, ".parquet"));
}

static gboolean note_used(Visit *visit, const XtDeltaSegment *oldest, GError **error)
{
    const XtDeltaLog *log = oldest->log;

    for (gsize i = 0; i < log->commit_count; i++) {
        if (log->commits[i].version > oldest->version &&
            !xt_delta_replay_file(log, &log->commits[i], 0, visit_actions, visit, error))
            return FALSE;
    }
    return xt_delta_replay(oldest, 0, visit_actions, visit, error);
}

gboolean xt_delta_side_sweep(const XtTarget *target, const XtDeltaSegment *oldest, gint64 cutoff_ms, GError **error)
{
    g_autoptr(XtListing) listing = xt_io_list(target->job, target->side_folder, NULL, XT_LIST_DETAILS, error);
    g_autoptr(XtDigestSet) used = NULL;

    for (gsize i = 0; listing && i < listing->count; i++) {
        const XtEntry *entry = &listing->entries[i];
        g_autofree char *location = NULL;
        XtEntry fresh;

        if (!has_expired(entry, cutoff_ms))
            continue;
        if (!used) {
            Visit visit = { target, NULL, used = xt_digest_set_new() };

            if (!note_used(&visit, oldest, error))
                return FALSE;
        }
        if (xt_digest_set_mark(used, xt_digest(xt_view_of(entry->name)), 0))
            continue;
        /* Another sync may have written it again since the listing. */
        location = xt_location_join(target->side_folder, "%s", entry->name);
        if (xt_io_stat(target->job, location, &fresh, NULL) && fresh.modified_ns == entry->modified_ns &&
            !xt_io_delete(target->job, location, error))
            return FALSE;
    }
    return listing != NULL;
}
