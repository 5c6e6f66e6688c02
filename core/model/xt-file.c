#include "xt-file.h"

#include "xt-bitmap.h"
#include "xt-source.h"

/* Small enough to stay in a core's cache from decoding to encoding. */
#define BATCH_FILES 2048
#define BATCH_BYTES ((gsize)768 << 10)

XtBatch *xt_batch_new(const XtTable *table)
{
    XtBatch *batch = g_new0(XtBatch, 1);

    batch->table = table;
    return batch;
}

XtFile *xt_batch_add(XtBatch *batch, XtView path)
{
    XtFile *file = xt_arena_alloc(&batch->arena, sizeof *file);

    *file = (XtFile){ .path = xt_arena_copy(&batch->arena, path), .size = -1, .rows = -1, .spec = batch->table->spec };
    if (batch->count == batch->capacity) {
        batch->capacity = MAX(2 * batch->capacity, 64);
        batch->files = g_renew(XtFile *, batch->files, batch->capacity);
    }
    return batch->files[batch->count++] = file;
}

XtNullable *xt_batch_add_partition(XtBatch *batch, XtFile *file, const XtSpec *spec)
{
    XtNullable *values = xt_arena_alloc(&batch->arena, spec->count * sizeof *values);

    for (guint i = 0; i < spec->count; i++)
        values[i] = (XtNullable){ .is_null = TRUE };
    file->spec = spec;
    file->partition = values;
    return values;
}

XtStat *xt_batch_add_stats(XtBatch *batch, XtFile *file)
{
    if (!file->stats)
        file->stats = xt_arena_new0(&batch->arena, XtStat, batch->table->schema->column_count);
    return file->stats;
}

gboolean xt_batch_is_full(const XtBatch *batch)
{
    const XtFile *last = batch->count ? batch->files[batch->count - 1] : NULL;
    gsize stats_to_come = 0;

    if (last && last->content)
        return TRUE;
    /* Statistics from footers arrive later, and count all the same. */
    if (last && !last->stats)
        stats_to_come = (gsize)batch->count * batch->table->schema->column_count * sizeof(XtStat);
    return batch->count >= BATCH_FILES || batch->arena.size + stats_to_come >= BATCH_BYTES;
}

void xt_batch_free(XtBatch *batch)
{
    if (!batch)
        return;
    for (guint i = 0; i < batch->count; i++) {
        g_clear_pointer(&batch->files[i]->mask, xt_bitmap_unref);
        g_clear_pointer(&batch->files[i]->content, g_bytes_unref);
    }
    xt_arena_clear(&batch->arena);
    g_free(batch->files);
    g_free(batch);
}

gint64 xt_file_live_rows(const XtFile *file)
{
    if (file->rows < 0 || !file->mask)
        return file->rows;
    return file->rows - (gint64)MIN(xt_bitmap_cardinality(file->mask), (guint64)file->rows);
}

gboolean xt_scan_emit(XtScan *scan, XtBatch **batch, GError **error)
{
    XtBatch *taken = g_steal_pointer(batch);

    if (taken && taken->count)
        return scan->receive(taken, scan->data, error);
    xt_batch_free(taken);
    return TRUE;
}

XtBatch *xt_scan_room(XtScan *scan, const XtTable *table, XtBatch **batch, GError **error)
{
    if (*batch && xt_batch_is_full(*batch) && !xt_scan_emit(scan, batch, error))
        return NULL;
    if (!*batch)
        *batch = xt_batch_new(table);
    return *batch;
}
