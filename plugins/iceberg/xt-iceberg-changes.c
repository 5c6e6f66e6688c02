/* What one snapshot changed, from the manifests that it wrote. */
#include "xt-iceberg-scan.h"

typedef struct {
    gint64 snapshot_id;
    XtIcebergDeletes *before, *after; /* NULL where no mask is needed */
    XtIcebergDeletes *changed;        /* those that the snapshot added or removed, or NULL if there are none */
} Changes;

static gboolean fail_unclear(gint64 snapshot_id, GError **error)
{
    return xt_fail(error, XT_ERROR_REPLAN, "snapshot %" G_GINT64_FORMAT " does not record all that it changed",
                   snapshot_id);
}

static gboolean has_changes(const XtIcebergManifest *manifest, gint64 snapshot_id)
{
    return manifest->snapshot_id == snapshot_id &&
           (manifest->files[XT_ICEBERG_ADDED] != 0 || manifest->files[XT_ICEBERG_DELETED] != 0);
}

typedef struct {
    gint64 added, removed;
} Counts;

/* A writer may drop a whole manifest, or take one over, without a word. The totals then do not add up. */
static gboolean count_changes(const GPtrArray *before, const GPtrArray *after, gint64 snapshot_id, gboolean of_deletes,
                              Counts *counts, GError **error)
{
    gint64 total_before = xt_iceberg_list_totals(before, of_deletes).files;
    gint64 total_after = xt_iceberg_list_totals(after, of_deletes).files;

    for (guint i = 0; i < after->len; i++) {
        const XtIcebergManifest *manifest = after->pdata[i];

        if (manifest->holds_deletes != of_deletes || !has_changes(manifest, snapshot_id))
            continue;
        if (manifest->files[XT_ICEBERG_DELETED] < 0)
            return fail_unclear(snapshot_id, error);
        counts->added += manifest->files[XT_ICEBERG_ADDED];
        counts->removed += manifest->files[XT_ICEBERG_DELETED];
    }
    if (total_before < 0 || total_after < 0 || total_before + counts->added - counts->removed != total_after)
        return fail_unclear(snapshot_id, error);
    return TRUE;
}

static gboolean visit(XtIcebergEmitter *emitter, const XtIcebergReader *reader, const XtIcebergEntry *entry,
                      gpointer data, GError **error)
{
    const Changes *changes = data;
    g_autoptr(XtIcebergMatch) touching = NULL;

    if (entry->status != XT_ICEBERG_EXISTING && reader->manifest->snapshot_id == changes->snapshot_id) {
        if (entry->snapshot_id != changes->snapshot_id)
            return fail_unclear(changes->snapshot_id, error);
        if (entry->status == XT_ICEBERG_ADDED)
            return xt_iceberg_emit(emitter, entry, changes->after, 0, error);
        return xt_iceberg_emit(emitter, entry, changes->before, XT_FILE_REMOVED, error);
    }
    if (entry->status != XT_ICEBERG_DELETED && changes->changed)
        touching = xt_iceberg_deletes_match(changes->changed, reader, entry);
    return !touching || xt_iceberg_emit_new_mask(emitter, entry, changes->before, changes->after, error);
}

static GPtrArray *choose_manifests(const GPtrArray *list, const Changes *changes)
{
    GPtrArray *chosen = g_ptr_array_new();

    for (guint i = 0; i < list->len; i++) {
        XtIcebergManifest *manifest = list->pdata[i];

        if (!manifest->holds_deletes &&
            (has_changes(manifest, changes->snapshot_id) ||
             (changes->changed && xt_iceberg_deletes_may_touch(changes->changed, manifest))))
            g_ptr_array_add(chosen, manifest);
    }
    return chosen;
}

static GPtrArray *read_parent(const XtIcebergVersion *version, GError **error)
{
    const XtIcebergView *view = &version->view;
    gint64 id = version->snapshot->parent_id;
    const XtIcebergSnapshot *parent = xt_iceberg_metadata_snapshot(view->metadata, id);
    g_autoptr(GError) failure = NULL;
    GPtrArray *list = NULL;

    if (parent || id == XT_ICEBERG_NO_SNAPSHOT)
        list = xt_iceberg_list_read(view->job, view->cache, parent, &failure);
    if (failure && !xt_error_is(failure, XT_ERROR_NOT_FOUND) && !xt_error_is(failure, XT_ERROR_CORRUPT))
        g_propagate_error(error, g_steal_pointer(&failure));
    else if (!list)
        xt_fail(error, XT_ERROR_REPLAN, "snapshot %" G_GINT64_FORMAT " can no longer be read", id);
    return list;
}

static gboolean emit_changes(XtIcebergVersion *version, XtScan *scan, GError **error)
{
    const GPtrArray *list = xt_iceberg_version_list(version, error);
    g_autoptr(GPtrArray) parent = list ? read_parent(version, error) : NULL;
    g_autoptr(GPtrArray) manifests = NULL;
    g_autoptr(XtIcebergDeletes) before = NULL;
    g_autoptr(XtIcebergDeletes) changed = NULL;
    Changes changes = { .snapshot_id = version->snapshot->id };
    Counts files = { 0 }, deletes = { 0 };

    if (!parent || !count_changes(parent, list, changes.snapshot_id, FALSE, &files, error) ||
        !count_changes(parent, list, changes.snapshot_id, TRUE, &deletes, error))
        return FALSE;
    if (deletes.added + deletes.removed > 0 &&
        !(changes.changed = changed = xt_iceberg_deletes_read(&version->view, list, version->snapshot, error)))
        return FALSE;
    if ((changed || files.removed > 0) &&
        !(changes.before = before = xt_iceberg_deletes_read(&version->view, parent, NULL, error)))
        return FALSE;
    /* Appended files are newer than every delete. */
    if ((before || strcmp(xt_iceberg_snapshot_operation(version->snapshot), "append") != 0) &&
        !(changes.after = xt_iceberg_version_deletes(version, error)))
        return FALSE;
    manifests = choose_manifests(list, &changes);
    return xt_iceberg_scan_manifests(version, scan, manifests, visit, &changes, error);
}

gboolean xt_iceberg_scan_changes(XtIcebergVersion *version, XtScan *scan, GError **error)
{
    g_autoptr(GError) failure = NULL;

    if (!version->snapshot || emit_changes(version, scan, &failure))
        return TRUE;
    if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
        return xt_fail(error, XT_ERROR_REPLAN, "a file of snapshot %" G_GINT64_FORMAT " is gone: %s",
                       version->snapshot->id, failure->message);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}
