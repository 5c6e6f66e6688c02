#include "xt-hudi-emitter.h"

#include "xt-bitmap.h"
#include "xt-hudi-merge.h"

/* A task takes this much: a base file counts 1, and a log more, as it is read and merged. */
#define TASK_WEIGHT 256
#define LOG_WEIGHT 64
/* A batch goes out early once the rows from logs take this much. */
#define MAX_CONTENT_BYTES ((gsize)16 << 20)

typedef struct {
    XtView partition;
    XtHudiSlice before, after;
} Item;

typedef struct {
    XtHudiEmitter *emitter;
    Item items[TASK_WEIGHT];
    guint count, weight;
    XtArena arena;

    XtBatch *batch;
    gsize content_bytes;
    XtBuffer location;
} Task;

struct XtHudiEmitter {
    const XtHudiSnapshot *snapshot;
    const XtHudiRevision *previous;
    const XtHudiStats *stats;
    XtScan *scan;
    XtTasks *tasks;

    GMutex lock;
    Task *open; /* is being filled */
    guint64 logs_left_out;
};

static void task_free(gpointer data)
{
    Task *task = data;

    g_clear_pointer(&task->batch, xt_batch_free);
    xt_buffer_clear(&task->location);
    xt_arena_clear(&task->arena);
    g_free(task);
}

static XtFile *add_file(Task *task, XtView path, XtFileFlags flags, GError **error)
{
    const XtHudiEmitter *emitter = task->emitter;
    XtFile *file;

    if (task->content_bytes > MAX_CONTENT_BYTES) {
        task->content_bytes = 0;
        if (!xt_scan_emit(emitter->scan, &task->batch, error))
            return NULL;
    }
    if (!xt_scan_room(emitter->scan, emitter->snapshot->table, &task->batch, error))
        return NULL;
    file = xt_batch_add(task->batch, path);
    file->flags = flags;
    return file;
}

static gboolean add_partition(Task *task, XtView partition, XtFile *file, GError **error)
{
    const XtHudiEmitter *emitter = task->emitter;

    /* A target's entries must be removable whatever their folders. */
    return xt_hudi_partitioning_apply(emitter->snapshot->partitioning, partition,
                                      (emitter->scan->flags & XT_SCAN_NATIVE) != 0, task->batch, file, error);
}

/* A base file whose rows are all dead is no longer part of the table. */
static gboolean has_live_base(const XtHudiSlice *slice, const XtHudiMerged *merged)
{
    return slice->base.name.len > 0 &&
           (!merged->mask || (gint64)xt_bitmap_cardinality(merged->mask) < merged->base_rows);
}

static gboolean add_base(Task *task, XtView partition, const XtHudiSlice *slice, const XtHudiMerged *merged,
                         XtFileFlags flags, GError **error)
{
    const XtHudiEmitter *emitter = task->emitter;
    const XtHudiSliceFile *base = &slice->base;
    XtFile *file;

    if (!has_live_base(slice, merged))
        return TRUE;
    if (!xt_hudi_locate(&task->location, emitter->snapshot->source->root, partition, base->name, error) ||
        !(file = add_file(task, xt_buffer_view(&task->location), flags, error)))
        return FALSE;
    xt_hudi_snapshot_describe(emitter->snapshot, base->name, file);
    file->size = base->size;
    file->modified_ms = base->modified_ms;
    file->mask = merged->mask ? xt_bitmap_ref(merged->mask) : NULL;
    if (emitter->stats && !xt_hudi_stats_fill(emitter->stats, partition, task->batch, file, error))
        return FALSE;
    if (merged->mask)
        file->rows = merged->base_rows;
    else if (file->rows < 0 && base->write && base->write->rows > 0) /* XTable leaves some counts at 0 */
        file->rows = base->write->rows;
    return add_partition(task, partition, file, error);
}

static gboolean add_content(Task *task, XtView partition, const XtHudiMerged *merged, XtFileFlags flags, GError **error)
{
    XtFile *file;

    if (!merged->content)
        return TRUE;
    if (!(file = add_file(task, xt_view_of(merged->content_name), flags, error)))
        return FALSE;
    file->content = g_bytes_ref(merged->content);
    file->size = (gint64)g_bytes_get_size(merged->content);
    file->rows = merged->content_rows;
    task->content_bytes += (gsize)file->size;
    return add_partition(task, partition, file, error);
}

static gboolean equal_masks(const XtBitmap *a, const XtBitmap *b)
{
    return a && b ? xt_bitmap_equal(a, b) : a == b;
}

static gboolean emit_item(Task *task, const Item *item, GError **error)
{
    const XtHudiSnapshot *snapshot = task->emitter->snapshot;
    g_auto(XtHudiMerged) before = { 0 };
    g_auto(XtHudiMerged) after = { 0 };

    if ((item->before.log_count > 0 &&
         !xt_hudi_merge(snapshot, task->emitter->previous, item->partition, &item->before, &before, error)) ||
        (item->after.log_count > 0 &&
         !xt_hudi_merge(snapshot, snapshot->version, item->partition, &item->after, &after, error)))
        return FALSE;
    if ((!xt_view_equal(item->before.base.name, item->after.base.name) || !equal_masks(before.mask, after.mask)) &&
        (!add_base(task, item->partition, &item->before, &before, XT_FILE_REMOVED, error) ||
         !add_base(task, item->partition, &item->after, &after, 0, error)))
        return FALSE;
    return g_strcmp0(before.content_name, after.content_name) == 0 ||
           (add_content(task, item->partition, &before, XT_FILE_REMOVED, error) &&
            add_content(task, item->partition, &after, 0, error));
}

static gboolean run_task(gpointer data, GError **error)
{
    Task *task = data;

    for (guint i = 0; i < task->count; i++) {
        if (!emit_item(task, &task->items[i], error))
            return FALSE;
    }
    return xt_scan_emit(task->emitter->scan, &task->batch, error);
}

XtHudiEmitter *xt_hudi_emitter_new(const XtHudiSnapshot *snapshot, const XtHudiRevision *previous,
                                   const XtHudiStats *stats, XtScan *scan)
{
    XtHudiEmitter *emitter = g_new(XtHudiEmitter, 1);

    *emitter = (XtHudiEmitter){ snapshot, previous, stats, scan, xt_tasks_new(snapshot->source->job, XT_WORK_CPU) };
    g_mutex_init(&emitter->lock);
    return emitter;
}

static XtHudiSlice copy_slice(Task *task, const XtHudiSlice *slice)
{
    gboolean with_logs = slice->log_count > 0 && !task->emitter->snapshot->source->source->read_optimized;
    XtHudiSlice copy = { .base = slice->base, .log_count = with_logs ? slice->log_count : 0 };

    if (copy.base.name.len)
        copy.base.name = xt_arena_copy(&task->arena, copy.base.name);
    if (with_logs)
        copy.logs = xt_arena_new0(&task->arena, XtHudiSliceFile, copy.log_count);
    for (guint i = 0; i < copy.log_count; i++) {
        copy.logs[i] = slice->logs[i];
        copy.logs[i].name = xt_arena_copy(&task->arena, copy.logs[i].name);
        task->weight += LOG_WEIGHT;
    }
    return copy;
}

gboolean xt_hudi_emitter_add(XtHudiEmitter *emitter, XtView partition, const XtHudiSlice *before,
                             const XtHudiSlice *after)
{
    Task *task, *full = NULL;
    Item *item;

    if (xt_hudi_slice_is_empty(before) && xt_hudi_slice_is_empty(after))
        return TRUE;
    g_mutex_lock(&emitter->lock);
    if (!emitter->open) {
        emitter->open = g_new0(Task, 1);
        emitter->open->emitter = emitter;
    }
    task = emitter->open;
    item = &task->items[task->count++];
    *item = (Item){ xt_arena_copy(&task->arena, partition), copy_slice(task, before), copy_slice(task, after) };
    emitter->logs_left_out += after->log_count - item->after.log_count;
    if (++task->weight >= TASK_WEIGHT)
        full = g_steal_pointer(&emitter->open);
    g_mutex_unlock(&emitter->lock);
    return !full || xt_tasks_add(emitter->tasks, run_task, full, task_free);
}

gboolean xt_hudi_emitter_finish(XtHudiEmitter *emitter, GError **error)
{
    if (emitter->open)
        xt_tasks_add(emitter->tasks, run_task, g_steal_pointer(&emitter->open), task_free);
    if (emitter->logs_left_out > 0)
        xt_job_warn(emitter->snapshot->source->job,
                    "the read-optimized view leaves out %" G_GUINT64_FORMAT
                    " log file%s%s, so rows may be old, missing or deleted until the source is compacted",
                    emitter->logs_left_out, emitter->logs_left_out == 1 ? "" : "s",
                    emitter->previous ? " of the file groups that a commit changed" : "");
    return xt_tasks_wait(emitter->tasks, error);
}

void xt_hudi_emitter_free(XtHudiEmitter *emitter)
{
    if (!emitter)
        return;
    xt_tasks_free(emitter->tasks);
    g_clear_pointer(&emitter->open, task_free);
    g_mutex_clear(&emitter->lock);
    g_free(emitter);
}
