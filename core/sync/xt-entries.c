#include "xt-entries.h"

#include "xt-bitmap.h"
#include "xt-job-private.h"

enum {
    HELD = 1 << 0,
    WRONG = 1 << 1,
    MATCHED = 1 << 2
};

/* An identity partition of both tables. Only these can be compared: a target may leave out any other. */
typedef struct {
    const XtField *in_source, *in_target;
} SharedPartition;

struct XtEntries {
    const XtStep *step;
    XtLane *lane;
    XtSource *table; /* the target, as a source */
    XtSnapshot *snapshot;
    XtInspection *audit;
    GArray *partitions;
    XtDigestSet *digests;
    XtDigestSet *source_paths;
    gsize count, matched; /* atomic */
};

void xt_entries_free(XtEntries *entries)
{
    if (!entries)
        return;
    g_clear_pointer(&entries->audit, xt_inspection_free);
    xt_snapshot_unload(entries->snapshot);
    xt_source_close(entries->table);
    xt_digest_set_free(entries->digests);
    g_array_unref(entries->partitions);
    g_free(entries);
}

static XtDigest digest_of(const XtEntries *entries, const XtFile *file, gboolean in_target)
{
    XtDigest digest = xt_digest(xt_step_path_key(in_target ? entries->lane->target : NULL, file));
    XtDigest mask = file->mask ? xt_bitmap_digest(file->mask) : (XtDigest){ 0 };
    const guint64 parts[] = { digest.high, digest.low, (guint64)file->size, mask.high, mask.low };
    g_auto(XtBuffer) text = { 0 };

    xt_buffer_put(&text, parts, sizeof parts);
    for (guint i = 0; i < entries->partitions->len; i++) {
        const SharedPartition *shared = &g_array_index(entries->partitions, SharedPartition, i);
        const XtField *column = in_target ? shared->in_target : shared->in_source;
        gint position = xt_spec_find_identity(file->spec, column);

        xt_buffer_put_byte(&text, position >= 0);
        if (position >= 0)
            xt_value_put_key(&column->type, &file->partition[position], &text);
    }
    return xt_digest(xt_buffer_view(&text));
}

static void find_shared_partitions(XtEntries *entries)
{
    const XtSpec *ours = entries->step->snapshot->table->spec, *theirs = entries->snapshot->table->spec;

    for (guint i = 0; i < ours->count; i++) {
        for (guint k = 0; k < theirs->count; k++) {
            SharedPartition shared = { ours->fields[i].source, theirs->fields[k].source };

            if (ours->fields[i].transform == XT_TRANSFORM_IDENTITY &&
                theirs->fields[k].transform == XT_TRANSFORM_IDENTITY &&
                strcmp(shared.in_source->path, shared.in_target->path) == 0)
                g_array_append_val(entries->partitions, shared);
        }
    }
}

static gboolean hold_batch(XtBatch *taken, gpointer data, GError **error)
{
    g_autoptr(XtBatch) batch = taken;
    XtEntries *entries = data;
    XtDigestSet *stale = entries->step->stale_paths;
    g_autofree gboolean *is_true = entries->audit ? g_new(gboolean, batch->count) : NULL;

    if (is_true && !xt_inspection_audit(entries->audit, batch, is_true, error))
        return FALSE;
    for (guint i = 0; i < batch->count; i++) {
        const XtFile *file = batch->files[i];
        XtDigest digest = digest_of(entries, file, TRUE);
        gboolean is_wrong = (is_true && !is_true[i]) ||
                            (stale && xt_digest_set_mark(stale, xt_digest(xt_step_path_key(NULL, file)), 0));

        if (xt_digest_set_add(entries->digests, digest, HELD) || is_wrong)
            xt_digest_set_add(entries->digests, digest, WRONG);
    }
    g_atomic_pointer_add(&entries->count, batch->count);
    return TRUE;
}

static gboolean scan_target(XtEntries *entries, GError **error)
{
    const XtLane *lane = entries->lane;
    const XtSource settings = { .job = lane->job, .location = lane->target->root };

    if (!(entries->table = xt_source_open(lane->format, &settings, error)) ||
        !(entries->snapshot = xt_snapshot_load(entries->table, entries->table->token, error)))
        return FALSE;
    find_shared_partitions(entries);
    if (!lane->state)
        entries->audit = xt_inspection_new(lane->job, entries->snapshot->table, 0);
    xt_job_begin_stage(lane->job, "reading the target");
    return xt_snapshot_scan(entries->snapshot, FALSE,
                            XT_SCAN_MASKS | (entries->audit ? XT_SCAN_STATS | XT_SCAN_NATIVE : 0), hold_batch, entries,
                            error);
}

/* We can read all that we write. Yet what we refuse may be another writer's valid work, so only --force discards it. */
static gboolean is_damage(const XtLane *lane, const GError *failure)
{
    return xt_error_is(failure, XT_ERROR_CORRUPT) || xt_error_is(failure, XT_ERROR_NOT_FOUND) ||
           (xt_error_is(failure, XT_ERROR_REFUSED) && lane->state && xt_request_is(lane->request, "force", "true"));
}

XtEntries *xt_entries_read(const XtStep *step, XtLane *lane, GError **error)
{
    XtEntries *entries = g_new0(XtEntries, 1);
    g_autoptr(GError) failure = NULL;

    entries->step = step;
    entries->lane = lane;
    entries->partitions = g_array_new(FALSE, FALSE, sizeof(SharedPartition));
    entries->digests = xt_digest_set_new();
    if (lane->target->owner == XT_OWNER_NONE || lane->damage || scan_target(entries, &failure))
        return entries;
    xt_entries_free(entries);
    /* Another sync's upkeep can take files from under a scan. */
    if (!is_damage(lane, failure) || xt_lane_was_overtaken(lane)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    lane->damage = g_strdup(failure->message);
    return xt_entries_read(step, lane, error);
}

guint64 xt_entries_count(const XtEntries *entries)
{
    return entries->count;
}

guint64 xt_entries_matched(const XtEntries *entries)
{
    return entries->matched;
}

static gboolean is_kept(guint8 marks)
{
    return marks == (HELD | MATCHED);
}

void xt_entries_match(XtEntries *entries, const XtFile *file)
{
    if (entries->count > 0 && xt_digest_set_mark(entries->digests, digest_of(entries, file, FALSE), MATCHED) == HELD)
        g_atomic_pointer_add(&entries->matched, 1);
}

gboolean xt_entries_keep(const XtEntries *entries, const XtFile *file)
{
    return entries->matched > 0 && is_kept(xt_digest_set_mark(entries->digests, digest_of(entries, file, FALSE), 0));
}

static gboolean remove_from_batch(XtBatch *taken, gpointer data, GError **error)
{
    g_autoptr(XtBatch) batch = taken;
    const XtEntries *entries = data;
    XtLane *lane = entries->lane;
    g_autofree gboolean *chosen = g_new(gboolean, batch->count);

    for (guint i = 0; i < batch->count; i++) {
        XtFile *file = batch->files[i];

        chosen[i] =
            lane->commit->rewrite || !is_kept(xt_digest_set_mark(entries->digests, digest_of(entries, file, TRUE), 0));
        if (chosen[i] && xt_digest_set_mark(entries->source_paths, xt_digest(xt_step_path_key(lane->target, file)), 0))
            file->flags |= XT_FILE_REPLACED;
    }
    xt_step_remove(lane, batch, chosen);
    return xt_lane_is_alive(lane) || xt_fail(error, XT_ERROR_CANCELLED, "the target has failed");
}

gboolean xt_entries_send_removals(XtEntries *entries, XtDigestSet *source_paths, GError **error)
{
    const XtLane *lane = entries->lane;
    GError *failure = NULL;

    if (lane->commit->removals == 0)
        return TRUE;
    entries->source_paths = source_paths;
    xt_job_begin_stage(lane->job, "removing files");
    if (xt_snapshot_scan(entries->snapshot, FALSE, XT_SCAN_MASKS | XT_SCAN_NATIVE, remove_from_batch, entries,
                         &failure))
        return TRUE;
    /* This scan reads more of the target than the first did. */
    if (xt_error_is(failure, XT_ERROR_CORRUPT) && !lane->target->damage)
        lane->target->damage = g_strdup(failure->message);
    g_propagate_error(error, failure);
    return FALSE;
}
