/* Commits are replayed newest first, so the first action seen for a key decides, and only the keys of commits have to
 * be remembered. They go in waves: parse some chunks at once, decide in order, and hand them over at once. */
#include "xt-delta-replay.h"

#include "xt-delta-checkpoint.h"
#include "xt-delta-lines.h"
#include "xt-delta-totals.h"

#define WAVE_CHUNKS 128
#define WAVE_BYTES (24 * XT_DELTA_CHUNK_BYTES)
#define SEEN 1

typedef struct {
    const XtDeltaFile *file;
    gsize index;
    XtDeltaActions *actions;
} Chunk;

typedef struct {
    const XtDeltaLog *log;
    XtDeltaReadFlags flags;
    XtDeltaActionsFunc func;
    gpointer data;
    XtDigestSet *seen;       /* NULL while there is no commit to override anything */
    Chunk wave[WAVE_CHUNKS]; /* newest first */
    gsize wave_count;
    gint64 wave_bytes;
    const XtDeltaFile *file; /* the JSON file that is read as a whole */
    GArray *parts;           /* of XtDeltaFile: the Parquet files of the checkpoint */
    XtArena arena;
} Replay;

static void replay_clear(Replay *replay)
{
    for (gsize i = 0; i < WAVE_CHUNKS; i++)
        xt_delta_actions_free(replay->wave[i].actions);
    g_clear_pointer(&replay->seen, xt_digest_set_free);
    g_clear_pointer(&replay->parts, g_array_unref);
    xt_arena_clear(&replay->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)

static XtDeltaActions *parse_chunk(XtJob *job, const XtDeltaFile *file, gsize index, XtDeltaReadFlags flags,
                                   GError **error)
{
    g_autoptr(XtDeltaActions) actions = xt_delta_actions_new(file->location);
    g_auto(XtDeltaLines) lines = { 0 };
    g_auto(XtJsonReader) json = { 0 };
    XtView line;

    if (!xt_delta_lines_read(&lines, job, file, index, error))
        return NULL;
    while (xt_delta_lines_next(&lines, &line)) {
        if (!xt_delta_actions_parse(actions, &json, line, flags, error)) {
            xt_delta_lines_blame(&lines, error);
            return NULL;
        }
    }
    if (xt_delta_lines_chunk_count(file) == 1 &&
        !xt_delta_totals_check_commit(job, file, xt_view_of_bytes(lines.bytes), error))
        return NULL;
    return g_steal_pointer(&actions);
}

static gboolean parse_in_wave(gsize index, gpointer data, GError **error)
{
    Replay *replay = data;
    Chunk *chunk = &replay->wave[index];

    chunk->actions =
        parse_chunk(replay->log->job, chunk->file, chunk->index, replay->flags | XT_DELTA_READ_REMOVES, error);
    return chunk->actions && xt_delta_actions_locate(chunk->actions, replay->log->root, error);
}

/* As in Spark, a later line of a commit overrides an earlier one. */
static void keep_newest(Replay *replay, XtDeltaActions *actions)
{
    guint first_kept = actions->items->len;

    for (guint i = actions->items->len; i > 0; i--) {
        const XtDeltaAction *action = xt_delta_actions_at(actions, i - 1);

        if (!xt_digest_set_add(replay->seen, action->key, SEEN) &&
            (!action->is_remove || (replay->flags & XT_DELTA_READ_REMOVES)))
            *xt_delta_actions_at(actions, --first_kept) = *action;
    }
    if (first_kept)
        g_array_remove_range(actions->items, 0, first_kept);
}

static gboolean deliver_from_wave(gsize index, gpointer data, GError **error)
{
    Replay *replay = data;
    g_autoptr(XtDeltaActions) actions = g_steal_pointer(&replay->wave[replay->wave_count - 1 - index].actions);

    return actions->items->len == 0 || replay->func(actions, replay->data, error);
}

static gboolean run_wave(Replay *replay, GError **error)
{
    XtJob *job = replay->log->job;

    if (!xt_tasks_for_each(job, XT_WORK_IO, replay->wave_count, parse_in_wave, replay, error))
        return FALSE;
    for (gsize i = 0; i < replay->wave_count; i++)
        keep_newest(replay, replay->wave[i].actions);
    if (!xt_tasks_for_each(job, XT_WORK_CPU, replay->wave_count, deliver_from_wave, replay, error))
        return FALSE;
    replay->wave_count = 0;
    replay->wave_bytes = 0;
    return TRUE;
}

static gboolean replay_commits(Replay *replay, const XtDeltaSegment *segment, GError **error)
{
    if (segment->count == 0)
        return TRUE;
    replay->seen = xt_digest_set_new();
    for (gsize i = segment->count; i > 0; i--) {
        const XtDeltaFile *file = &segment->commits[i - 1];

        for (gsize chunk = xt_delta_lines_chunk_count(file); chunk > 0; chunk--) {
            if ((replay->wave_count == WAVE_CHUNKS || replay->wave_bytes >= WAVE_BYTES) && !run_wave(replay, error))
                return FALSE;
            replay->wave_bytes += MIN(file->size, XT_DELTA_CHUNK_BYTES);
            replay->wave[replay->wave_count++] = (Chunk){ .file = file, .index = chunk - 1 };
        }
    }
    return run_wave(replay, error);
}

static gboolean deliver_unseen(XtDeltaActions *actions, gpointer data, GError **error)
{
    Replay *replay = data;
    guint kept = 0;

    if (!xt_delta_actions_locate(actions, replay->log->root, error))
        return FALSE;
    for (guint i = 0; i < actions->items->len; i++) {
        const XtDeltaAction *action = xt_delta_actions_at(actions, i);

        if (!replay->seen || !xt_digest_set_mark(replay->seen, action->key, 0))
            *xt_delta_actions_at(actions, kept++) = *action;
    }
    g_array_set_size(actions->items, kept);
    return kept == 0 || replay->func(actions, replay->data, error);
}

static gboolean read_file_chunk(gsize index, gpointer data, GError **error)
{
    Replay *replay = data;
    g_autoptr(XtDeltaActions) actions = parse_chunk(replay->log->job, replay->file, index, replay->flags, error);

    return actions && deliver_unseen(actions, replay, error);
}

static gboolean read_json_file(Replay *replay, const XtDeltaFile *file, GError **error)
{
    replay->file = file;
    return xt_tasks_for_each(replay->log->job, XT_WORK_CPU, xt_delta_lines_chunk_count(file), read_file_chunk, replay,
                             error);
}

static gboolean read_part(gsize index, gpointer data, GError **error)
{
    Replay *replay = data;
    const XtDeltaFile *part = &g_array_index(replay->parts, XtDeltaFile, index);

    return xt_delta_checkpoint_read(replay->log->job, part->location, part->size, replay->flags, deliver_unseen, replay,
                                    error);
}

static gboolean replay_checkpoint(Replay *replay, const XtDeltaCheckpoint *checkpoint, GError **error)
{
    replay->parts = g_array_new(FALSE, FALSE, sizeof(XtDeltaFile));
    if (checkpoint->count == 1 &&
        !xt_delta_head_sidecars(replay->log, checkpoint->parts, &replay->arena, replay->parts, error))
        return FALSE;
    /* Only the store knows for sure where a sidecar ends. */
    for (guint i = 0; i < replay->parts->len; i++)
        g_array_index(replay->parts, XtDeltaFile, i).size = -1;
    for (guint i = 0; i < checkpoint->count; i++) {
        if (!g_str_has_suffix(checkpoint->parts[i].location, ".json"))
            g_array_append_val(replay->parts, checkpoint->parts[i]);
        else if (!read_json_file(replay, &checkpoint->parts[i], error))
            return FALSE;
    }
    return xt_tasks_for_each(replay->log->job, XT_WORK_CPU, replay->parts->len, read_part, replay, error);
}

gboolean xt_delta_replay(const XtDeltaSegment *segment, XtDeltaReadFlags flags, XtDeltaActionsFunc func, gpointer data,
                         GError **error)
{
    g_auto(Replay) replay = { .log = segment->log, .flags = flags, .func = func, .data = data };

    return replay_commits(&replay, segment, error) && replay_checkpoint(&replay, &segment->checkpoint, error);
}

gboolean xt_delta_replay_file(const XtDeltaLog *log, const XtDeltaFile *file, XtDeltaReadFlags flags,
                              XtDeltaActionsFunc func, gpointer data, GError **error)
{
    g_auto(Replay) replay = { .log = log, .flags = flags, .func = func, .data = data };

    return read_json_file(&replay, file, error);
}
