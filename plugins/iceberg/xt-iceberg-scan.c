#include "xt-iceberg-scan.h"

#include "xt-bitmap.h"

/* Manifests up to this size are fetched many at a time. */
#define SMALL_MANIFEST ((gint64)1 << 20)

typedef struct {
    const XtIcebergVersion *version;
    XtScan *scan;
    const GPtrArray *manifests;
    XtIcebergVisitFunc visit;
    gpointer data;
} Walk;

/* A file of the batch whose mask is still to be read. */
typedef struct {
    XtFile *file;
    XtIcebergMatch *match;
} Pending;

struct XtIcebergEmitter {
    const Walk *walk;
    const XtIcebergReader *reader;
    XtBatch *batch;
    XtBuffer path;
    GArray *pending;
    GArray *pairs; /* of guint: where the batch has a removal that is followed by the same file */
};

static gboolean read_mask(gsize index, gpointer pending, GError **error)
{
    const Pending *item = &g_array_index((GArray *)pending, Pending, index);

    return xt_iceberg_match_apply(item->match, item->file, error);
}

static void drop_equal_pairs(XtBatch *batch, const GArray *pairs)
{
    guint kept = 0;

    for (guint i = 0; i < pairs->len; i++) {
        XtFile **pair = &batch->files[g_array_index(pairs, guint, i)];
        XtBitmap *before = pair[0]->mask, *after = pair[1]->mask;

        if (before && after ? !xt_bitmap_equal(before, after) : before != after)
            continue;
        xt_bitmap_unref(before);
        xt_bitmap_unref(after);
        pair[0] = pair[1] = NULL;
    }
    for (guint i = 0; i < batch->count; i++)
        if (batch->files[i])
            batch->files[kept++] = batch->files[i];
    batch->count = kept;
}

static gboolean flush(XtIcebergEmitter *emitter, GError **error)
{
    GArray *pending = emitter->pending;

    if (pending->len &&
        !xt_tasks_for_each(emitter->walk->version->view.job, XT_WORK_IO, pending->len, read_mask, pending, error))
        return FALSE;
    if (emitter->batch && emitter->pairs->len)
        drop_equal_pairs(emitter->batch, emitter->pairs);
    g_array_set_size(pending, 0);
    g_array_set_size(emitter->pairs, 0);
    return xt_scan_emit(emitter->walk->scan, &emitter->batch, error);
}

static gboolean make_room(XtIcebergEmitter *emitter, GError **error)
{
    if (emitter->batch && xt_batch_is_full(emitter->batch) && !flush(emitter, error))
        return FALSE;
    if (!emitter->batch)
        emitter->batch = xt_batch_new(emitter->walk->version->view.table);
    return TRUE;
}

static void copy_partition(const XtIcebergEmitter *emitter, const XtIcebergEntry *entry, XtFile *file)
{
    const XtIcebergSpec *spec = emitter->reader->spec;
    XtBatch *batch = emitter->batch;
    XtNullable *value = xt_batch_add_partition(batch, file, batch->table->specs->pdata[emitter->reader->spec_index]);

    for (guint i = 0; i < spec->count; i++) {
        if (!spec->fields[i].source)
            continue;
        value->is_null = entry->partition[i].is_null;
        if (!value->is_null)
            value->value = xt_value_copy(&spec->fields[i].type, &entry->partition[i].value, &batch->arena);
        value++;
    }
}

static gboolean add_file(XtIcebergEmitter *emitter, const XtIcebergEntry *entry, XtIcebergDeletes *deletes,
                         guint32 flags, GError **error)
{
    const XtIcebergManifest *manifest = emitter->reader->manifest;
    XtScanFlags wanted = emitter->walk->scan->flags;
    XtFileFormat format;
    Pending pending;
    XtFile *file;

    emitter->path.len = 0;
    if (!xt_location_resolve(&emitter->path, NULL, entry->path, error) ||
        !xt_iceberg_entry_format(entry, &format, error)) {
        g_prefix_error(error, "%s: ", manifest->location);
        return FALSE;
    }
    file = xt_batch_add(emitter->batch, xt_buffer_view(&emitter->path));
    file->format = format;
    file->flags = flags;
    file->size = entry->size;
    file->rows = MAX(entry->rows, -1);
    copy_partition(emitter, entry, file);
    if ((wanted & XT_SCAN_STATS) && !(flags & XT_FILE_REMOVED))
        xt_iceberg_metrics_read(emitter->walk->version->columns, entry, emitter->batch, file);
    if (wanted & XT_SCAN_NATIVE) {
        XtIcebergNative native = { xt_iceberg_native_manifest(manifest), entry->position };

        file->native = xt_arena_copy(&emitter->batch->arena, xt_view(&native, sizeof native));
    }
    pending = (Pending){ file, deletes ? xt_iceberg_deletes_match(deletes, emitter->reader, entry) : NULL };
    if (pending.match)
        g_array_append_val(emitter->pending, pending);
    return TRUE;
}

gboolean xt_iceberg_emit(XtIcebergEmitter *emitter, const XtIcebergEntry *entry, XtIcebergDeletes *deletes,
                         guint32 flags, GError **error)
{
    return make_room(emitter, error) && add_file(emitter, entry, deletes, flags, error);
}

gboolean xt_iceberg_emit_new_mask(XtIcebergEmitter *emitter, const XtIcebergEntry *entry, XtIcebergDeletes *before,
                                  XtIcebergDeletes *after, GError **error)
{
    if (!make_room(emitter, error))
        return FALSE;
    g_array_append_val(emitter->pairs, emitter->batch->count);
    return add_file(emitter, entry, before, XT_FILE_REMOVED, error) && add_file(emitter, entry, after, 0, error);
}

/* ---- Tasks ---- */

static gboolean visit_entry(const XtIcebergReader *reader, const XtIcebergEntry *entry, gpointer data, GError **error)
{
    XtIcebergEmitter *emitter = data;

    return emitter->walk->visit(emitter, reader, entry, emitter->walk->data, error);
}

static void pending_clear(gpointer pending)
{
    xt_iceberg_match_free(((Pending *)pending)->match);
}

static gboolean read_slice(const XtIcebergSlice *slice, gpointer walk, GError **error)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(guint));
    XtIcebergEmitter emitter = { .walk = walk, .reader = slice->reader, .pending = pending, .pairs = pairs };
    gboolean done;

    g_array_set_clear_func(pending, pending_clear);
    done = xt_iceberg_reader_read(slice->reader, slice->first, slice->end, visit_entry, &emitter, error) &&
           flush(&emitter, error);
    g_clear_pointer(&emitter.batch, xt_batch_free);
    xt_buffer_clear(&emitter.path);
    return done;
}

static gboolean read_manifest(gsize index, gpointer data, GError **error)
{
    const Walk *walk = data;
    const XtIcebergView *view = &walk->version->view;

    return xt_iceberg_reader_for_each_slice(view->job, view->cache, walk->manifests->pdata[index], view->specs,
                                            read_slice, data, error);
}

gboolean xt_iceberg_scan_manifests(const XtIcebergVersion *version, XtScan *scan, const GPtrArray *manifests,
                                   XtIcebergVisitFunc visit, gpointer data, GError **error)
{
    g_autoptr(GPtrArray) small = g_ptr_array_new();
    g_autoptr(GPtrArray) large = g_ptr_array_new();
    Walk small_walk = { version, scan, small, visit, data }, large_walk = { version, scan, large, visit, data };

    /* A list has its newest manifests first. Going backwards keeps the files in the order of their writing. */
    for (guint i = manifests->len; i-- > 0;) {
        XtIcebergManifest *manifest = manifests->pdata[i];

        g_ptr_array_add(manifest->length >= 0 && manifest->length <= SMALL_MANIFEST ? small : large, manifest);
    }
    return xt_tasks_for_each(version->view.job, XT_WORK_CPU, large->len, read_manifest, &large_walk, error) &&
           xt_tasks_for_each(version->view.job, XT_WORK_IO, small->len, read_manifest, &small_walk, error);
}

static gboolean emit_live(XtIcebergEmitter *emitter, const XtIcebergReader *reader, const XtIcebergEntry *entry,
                          gpointer deletes, GError **error)
{
    return entry->status == XT_ICEBERG_DELETED || xt_iceberg_emit(emitter, entry, deletes, 0, error);
}

gboolean xt_iceberg_scan_live(XtIcebergVersion *version, XtScan *scan, GError **error)
{
    const GPtrArray *list = xt_iceberg_version_list(version, error);
    g_autoptr(GPtrArray) manifests = g_ptr_array_new();
    XtIcebergDeletes *deletes = NULL;

    if (!list || ((scan->flags & XT_SCAN_MASKS) && !(deletes = xt_iceberg_version_deletes(version, error))))
        return FALSE;
    for (guint i = 0; i < list->len; i++) {
        XtIcebergManifest *manifest = list->pdata[i];

        if (!manifest->holds_deletes && xt_iceberg_manifest_live_files(manifest) != 0)
            g_ptr_array_add(manifests, manifest);
    }
    return xt_iceberg_scan_manifests(version, scan, manifests, emit_live, deletes, error);
}
