#include "xt-delta-changes.h"

#include <stdatomic.h>

#include "xt-delta-lines.h"
#include "xt-delta-replay.h"

enum {
    ADDED = 1 << 0,
    REMOVED = 1 << 1,
    OLD = 1 << 2, /* the file was written before the previous commit */
};

typedef struct {
    gint64 version;
    gint64 previous_ms; /* the time of the commit before */
    XtDigestSet *keys, *locations;
    atomic_size_t removals, live_removals;
    atomic_long suspects; /* old files that are added, and not also removed as when their vector changes */
} Check;

static void check_clear(Check *check)
{
    xt_digest_set_free(check->keys);
    xt_digest_set_free(check->locations);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

gboolean xt_delta_changes_only_compact(const XtDeltaLog *log, const XtDeltaFile *commit, gboolean *compacts,
                                       GError **error)
{
    g_auto(XtJsonReader) json = { 0 };

    *compacts = FALSE;
    for (gsize chunk = 0; chunk < xt_delta_lines_chunk_count(commit); chunk++) {
        g_autoptr(XtDeltaActions) actions = xt_delta_actions_new(commit->location);
        g_auto(XtDeltaLines) lines = { 0 };
        XtView line;

        if (!xt_delta_lines_read(&lines, log->job, commit, chunk, error))
            return FALSE;
        while (xt_delta_lines_next(&lines, &line)) {
            if (!xt_delta_actions_parse(actions, &json, line, XT_DELTA_READ_REMOVES, error))
                return xt_delta_lines_blame(&lines, error);
            if (actions->items->len == 0)
                continue;
            *compacts = !xt_delta_actions_at(actions, actions->items->len - 1)->data_change;
            if (!*compacts)
                return TRUE;
        }
    }
    return TRUE;
}

static gboolean fail_replan(const Check *check, const char *what, GError **error)
{
    return xt_fail(error, XT_ERROR_REPLAN, "version %" G_GINT64_FORMAT " of the source %s", check->version, what);
}

static gboolean note_actions(XtDeltaActions *actions, gpointer data, GError **error)
{
    Check *check = data;

    for (guint i = 0; i < actions->items->len; i++) {
        const XtDeltaAction *action = xt_delta_actions_at(actions, i);
        guint8 mark = action->is_remove ? REMOVED : ADDED;
        guint8 age = !action->is_remove && action->time_ms < check->previous_ms ? OLD : 0;
        guint8 before = xt_digest_set_add(check->locations, xt_digest(action->location), mark | age);

        if (xt_digest_set_add(check->keys, action->key, mark) || (before & mark))
            return fail_replan(check, "names one file twice", error);
        if (action->is_remove)
            check->removals++;
        if (age && !before)
            check->suspects++;
        else if (before & OLD)
            check->suspects--;
    }
    return TRUE;
}

static gboolean compare_live(XtDeltaActions *actions, gpointer data, GError **error)
{
    Check *check = data;

    for (guint i = 0; i < actions->items->len; i++) {
        const XtDeltaAction *action = xt_delta_actions_at(actions, i);

        if (xt_digest_set_mark(check->keys, action->key, 0) & REMOVED)
            check->live_removals++;
        else if (xt_digest_set_mark(check->locations, xt_digest(action->location), 0))
            return fail_replan(check, "lists a live file again", error);
    }
    return TRUE;
}

gboolean xt_delta_changes_check(XtDeltaLog *log, const XtDeltaFile *commit, GError **error)
{
    const XtDeltaFile *previous = xt_delta_log_commit(log, commit->version - 1);
    g_auto(Check) check = { .version = commit->version,
                            .previous_ms = previous ? previous->modified_ms : G_MAXINT64,
                            .keys = xt_digest_set_new(),
                            .locations = xt_digest_set_new() };
    XtDeltaSegment before;

    if (!xt_delta_replay_file(log, commit, XT_DELTA_READ_REMOVES, note_actions, &check, error) ||
        !xt_delta_log_segment(log, commit->version - 1, &before, error))
        return FALSE;
    /* A file written after the commit before cannot have been live in it. That spares a large table the listing. */
    if (check.suspects == 0 && !xt_delta_segment_is_small(&before))
        return TRUE;
    return xt_delta_replay(&before, 0, compare_live, &check, error) &&
           (check.live_removals == check.removals || fail_replan(&check, "removes a file that is not live", error));
}
