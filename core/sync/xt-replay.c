#include "xt-replay.h"

#include "xt-job-private.h"

/* A larger change is not held in memory: a difference streams it. */
#define MAX_CHANGE_BYTES ((gsize)32 << 20)

enum {
    ADDED = 1 << 0,
    REMOVED = 1 << 1
};

typedef struct {
    const XtStep *step;
    GPtrArray *lanes;
    gboolean must_see_all; /* only the change tells which files were rewritten under their names */
    XtDigestSet *paths;

    GMutex lock;
    GPtrArray *batches;
    gsize bytes;
    guint64 additions, removals;
} Change;

static XtDigest path_digest(const XtFile *file)
{
    return xt_digest(xt_step_path_key(NULL, file));
}

static gboolean fail_too_large(GError **error)
{
    return xt_fail(error, XT_ERROR_REPLAN, "the commit is too large to hold in memory");
}

static gboolean collect(XtBatch *taken, gpointer data, GError **error)
{
    g_autoptr(XtBatch) batch = taken;
    Change *change = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&change->lock);

    for (guint i = 0; i < batch->count; i++) {
        const XtFile *file = batch->files[i];
        guint8 mark = file->flags & XT_FILE_REMOVED ? REMOVED : ADDED;

        if (xt_digest_set_add(change->paths, path_digest(file), mark) & mark)
            return xt_fail(error, XT_ERROR_REPLAN, "the commit names %s twice", file->path.text);
        change->additions += mark == ADDED;
        change->removals += mark == REMOVED;
        change->bytes += file->content ? (gsize)file->size : 0;
        if (mark == ADDED && !file->stats)
            change->bytes += batch->table->schema->column_count * sizeof(XtStat);
    }
    change->bytes += batch->arena.size;
    if (change->bytes > MAX_CHANGE_BYTES)
        return change->must_see_all || fail_too_large(error);
    g_ptr_array_add(change->batches, g_steal_pointer(&batch));
    return TRUE;
}

static gboolean inspect_batch(gsize index, gpointer data, GError **error)
{
    const Change *change = data;
    XtBatch *batch = change->batches->pdata[index];

    for (guint i = 0; i < batch->count; i++)
        if (batch->files[i]->flags & XT_FILE_REMOVED &&
            xt_digest_set_mark(change->paths, path_digest(batch->files[i]), 0) & ADDED)
            batch->files[i]->flags |= XT_FILE_REPLACED;
    return xt_inspection_sample(change->step->inspection, batch, error) &&
           xt_inspection_complete(change->step->inspection, batch, NULL, error);
}

static void send_batch(const Change *change, const XtBatch *batch, gboolean adding)
{
    g_autofree gboolean *chosen = g_new(gboolean, batch->count);

    for (guint i = 0; i < batch->count; i++)
        chosen[i] = (batch->files[i]->flags & XT_FILE_REMOVED) ? !adding : adding;
    xt_each_live_lane (lane, change->lanes)
        (adding ? xt_step_add : xt_step_remove)(lane, batch, chosen);
}

static gboolean send_removals(gsize index, gpointer data, GError **error)
{
    send_batch(data, ((const Change *)data)->batches->pdata[index], FALSE);
    return TRUE;
}

static gboolean send_additions(gsize index, gpointer data, GError **error)
{
    send_batch(data, ((const Change *)data)->batches->pdata[index], TRUE);
    return TRUE;
}

static gboolean for_each_batch(Change *change, XtIndexFunc func, GError **error)
{
    return xt_tasks_for_each(change->step->job, XT_WORK_CPU, change->batches->len, func, change, error);
}

static gboolean knows_layouts(const XtState *state, const GArray *keys)
{
    for (guint i = 0; i < keys->len; i++) {
        gboolean known = FALSE;

        for (guint k = 0; k < state->layouts->len; k++)
            known |= g_array_index(state->layouts, guint64, k) == g_array_index(keys, guint64, i);
        if (!known)
            return FALSE;
    }
    return TRUE;
}

static void send_the_long_way(XtLane *lane, const char *why)
{
    xt_lane_fail(lane, g_error_new_literal(XT_ERROR, XT_ERROR_REPLAN, why));
}

static gboolean commit_change(Change *change, GError **error)
{
    const XtStep *step = change->step;
    g_autoptr(GArray) layouts = NULL;

    if (change->bytes > MAX_CHANGE_BYTES)
        return fail_too_large(error);
    if (!xt_lanes_any_alive(change->lanes) || !for_each_batch(change, inspect_batch, error))
        return FALSE;
    layouts = xt_inspection_layout_keys(step->inspection);
    xt_each_live_lane (lane, change->lanes) {
        if (!knows_layouts(lane->state, layouts))
            send_the_long_way(lane, "the new files store their columns in a new way");
        xt_step_begin(step, lane, FALSE);
        xt_step_plan(step, lane, NULL);
        xt_step_stage(step, lane, change->removals, change->additions);
    }
    if (!for_each_batch(change, send_removals, error) || !for_each_batch(change, send_additions, error))
        return FALSE;
    xt_each_live_lane (lane, change->lanes)
        xt_step_publish(lane);
    return TRUE;
}

void xt_replay(XtStep *step, GPtrArray *lanes)
{
    const XtSourceOps *ops = &xt_source_format(step->snapshot->source)->source;
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func((GDestroyNotify)xt_batch_free);
    g_autoptr(XtDigestSet) paths = xt_digest_set_new();
    Change change = { step, lanes, ops->write_memo != NULL, paths, .batches = batches };
    GError *error = NULL;
    gboolean collected;

    xt_each_live_lane (lane, lanes) {
        if (!ops->changes)
            send_the_long_way(lane, "the source does not list a commit's changes");
        else if (strcmp(lane->state->table, step->table_digest) != 0)
            send_the_long_way(lane, "the schema or partitioning has changed");
    }
    step->all_stale = change.must_see_all;
    if (!ops->changes || (!change.must_see_all && !xt_lanes_any_alive(lanes)))
        return;
    g_mutex_init(&change.lock);
    xt_job_begin_stage(step->job, "reading a commit");
    collected = xt_snapshot_scan(step->snapshot, TRUE, XT_SCAN_STATS | XT_SCAN_MASKS, collect, &change, &error);
    step->all_stale &= !collected;
    if (!collected || !commit_change(&change, &error))
        xt_lanes_fail(lanes, error);
    if (collected && change.must_see_all)
        step->stale_paths = g_steal_pointer(&paths);
    for (guint i = 0; i < lanes->len; i++)
        xt_step_end(lanes->pdata[i]);
    g_mutex_clear(&change.lock);
}
