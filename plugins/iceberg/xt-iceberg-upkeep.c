/* Deletes the files that no version of a target needs any more. Commits expire the versions themselves. This marks and
 * sweeps, so it also finds what a crash or a rebuild left behind. */
#include "xt-iceberg-commit.h"

#include "xt-calendar.h"
#include "xt-iceberg-reader.h"

/* A sweep reads the list of each snapshot. With many it runs less often, so that a commit pays for about this many. */
#define LISTS_PER_COMMIT 8

typedef struct {
    XtTarget *target;
    const XtIcebergTarget *self;
    /* The oldest version that a catalog may point to, or NULL if that is the newest. What a later one needs is either
     * needed by this one too, or was written since. */
    const XtIcebergMetadata *pinned;
    GMutex lock;           /* of the next two */
    GHashTable *garbage;   /* of locations, by name: the files that nothing was seen to need so far */
    GHashTable *manifests; /* of XtIcebergManifest, by location: those of all snapshots */
    gboolean has_deletes;  /* some of the garbage is delete files */
    gboolean has_data;     /* or files of rows */
    GPtrArray *specs;
    GPtrArray *work; /* of the running step */
} Sweep;

static gboolean has_settled(const XtEntry *entry)
{
    return g_get_real_time() / 1000 - entry->modified_ns / XT_NANOS_PER_MILLI > XT_VERSION_GRACE_MS;
}

static void spare(Sweep *sweep, XtView path)
{
    g_autofree char *name = xt_view_dup(xt_location_name(path));

    g_mutex_lock(&sweep->lock);
    g_hash_table_remove(sweep->garbage, name);
    g_mutex_unlock(&sweep->lock);
}

/* A file that aims at a later version belongs to a commit that may yet happen. Outside the side folder, only
 * manifests and their lists are ours. */
static void suspect_staged(Sweep *sweep, const char *folder, const XtListing *listing)
{
    for (gsize i = 0; i < listing->count; i++) {
        const char *name = listing->entries[i].name;
        gint64 version = xt_iceberg_stage_version_of(name);

        if (version < 0 || version > (sweep->pinned ? sweep->target->keep_from : sweep->target->version) ||
            name[0] == '.' || (folder != sweep->target->side_folder && !g_str_has_suffix(name, ".avro")))
            continue;
        g_hash_table_insert(sweep->garbage, g_strdup(name), xt_location_join(folder, "%s", name));
        sweep->has_deletes |= !g_str_has_suffix(name, ".avro");
    }
}

/* The core writes rows that exist in no data file into the side folder, under names that carry no version. */
static gboolean suspect_rows(Sweep *sweep, const XtListing *listing, GError **error)
{
    const XtIcebergSnapshot *pinned = sweep->pinned ? sweep->pinned->current : NULL;

    /* A snapshot between the two may have come and gone, and only it would tell which of these it needs. */
    if (pinned && sweep->target->keep_from < sweep->target->version - 1 &&
        !xt_iceberg_metadata_snapshot(sweep->self->metadata, pinned->id))
        return TRUE;
    for (gsize i = 0; i < listing->count; i++) {
        const char *name = listing->entries[i].name;
        g_autofree char *location = NULL;
        XtEntry entry;

        if (!g_str_has_suffix(name, ".parquet") || xt_iceberg_stage_version_of(name) >= 0)
            continue;
        location = xt_location_join(sweep->target->side_folder, "%s", name);
        if (!xt_io_stat(sweep->target->job, location, &entry, error))
            return FALSE;
        if (!has_settled(&entry))
            continue;
        g_hash_table_insert(sweep->garbage, g_strdup(name), g_steal_pointer(&location));
        sweep->has_data = TRUE;
    }
    return TRUE;
}

static gboolean mark_snapshot(gsize index, gpointer data, GError **error)
{
    Sweep *sweep = data;
    const XtIcebergMetadata *newest = sweep->self->metadata;
    gboolean is_pinned = index >= newest->snapshot_count;
    const XtIcebergSnapshot *snapshot =
        is_pinned ? &sweep->pinned->snapshots[index - newest->snapshot_count] : &newest->snapshots[index];
    g_autoptr(GPtrArray) list = NULL;

    if (is_pinned && xt_iceberg_metadata_snapshot(newest, snapshot->id))
        return TRUE;
    if (!(list = xt_iceberg_list_read(sweep->target->job, sweep->self->cache, snapshot, error)))
        return FALSE;
    spare(sweep, xt_view_of(xt_json_get_string(snapshot->json, "manifest-list", "")));
    g_mutex_lock(&sweep->lock);
    for (guint i = 0; i < list->len; i++) {
        XtIcebergManifest *manifest = list->pdata[i];

        if (!g_hash_table_contains(sweep->manifests, manifest->location))
            g_hash_table_insert(sweep->manifests, (gpointer)manifest->location, xt_iceberg_manifest_ref(manifest));
    }
    g_mutex_unlock(&sweep->lock);
    return TRUE;
}

static gboolean mark_entry(const XtIcebergReader *reader, const XtIcebergEntry *entry, gpointer sweep, GError **error)
{
    if (entry->status != XT_ICEBERG_DELETED)
        spare(sweep, entry->path);
    return TRUE;
}

static gboolean mark_manifest(gsize index, gpointer data, GError **error)
{
    Sweep *sweep = data;
    const XtIcebergManifest *manifest = sweep->work->pdata[index];

    spare(sweep, xt_view_of(manifest->location));
    if (!(manifest->holds_deletes ? sweep->has_deletes : sweep->has_data))
        return TRUE;
    return xt_iceberg_reader_for_each(sweep->target->job, sweep->self->cache, manifest, sweep->specs, mark_entry, sweep,
                                      error);
}

static gboolean delete_file(gsize index, gpointer data, GError **error)
{
    const Sweep *sweep = data;

    return xt_io_delete(sweep->target->job, sweep->work->pdata[index], error);
}

static gboolean for_each_value(Sweep *sweep, GHashTable *table, XtWork work, XtIndexFunc func, GError **error)
{
    g_autoptr(GPtrArray) values = sweep->work = g_ptr_array_new();
    GHashTableIter iter;
    gpointer value;

    for (g_hash_table_iter_init(&iter, table); g_hash_table_iter_next(&iter, NULL, &value);)
        g_ptr_array_add(values, value);
    return xt_tasks_for_each(sweep->target->job, work, values->len, func, sweep, error);
}

static gboolean sweep_files(XtTarget *target, const XtIcebergMetadata *pinned, const XtListing *own, GError **error)
{
    const XtIcebergTarget *self = target->data;
    g_autoptr(XtListing) side = xt_io_list(target->job, target->side_folder, NULL, XT_LIST_NAMES, error);
    g_autoptr(GHashTable) garbage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) manifests =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)xt_iceberg_manifest_unref);
    g_autoptr(XtSchema) no_columns = xt_schema_new();
    g_autoptr(GPtrArray) specs = NULL;
    Sweep sweep = { .target = target, .self = self, .pinned = pinned, .garbage = garbage, .manifests = manifests };
    gsize snapshots = self->metadata->snapshot_count + (pinned ? pinned->snapshot_count : 0);
    gboolean done;

    /* Only paths are read, so the specs need no columns. */
    xt_field_add(no_columns->root, "none", (XtType){ .kind = XT_TYPE_INT });
    if (!side || !xt_schema_seal(no_columns, error) ||
        !(specs = xt_iceberg_specs_parse(self->metadata, no_columns, error)) || !suspect_rows(&sweep, side, error))
        return FALSE;
    sweep.specs = specs;
    suspect_staged(&sweep, self->metadata_folder, own);
    suspect_staged(&sweep, target->side_folder, side);
    g_mutex_init(&sweep.lock);
    done = xt_tasks_for_each(target->job, XT_WORK_IO, snapshots, mark_snapshot, &sweep, error) &&
           for_each_value(&sweep, manifests, XT_WORK_CPU, mark_manifest, error) &&
           for_each_value(&sweep, garbage, XT_WORK_IO, delete_file, error);
    g_mutex_clear(&sweep.lock);
    return done;
}

static gint by_version(gconstpointer a, gconstpointer b)
{
    gint64 first = xt_iceberg_head_version_of(*(char *const *)a),
           second = xt_iceberg_head_version_of(*(char *const *)b);

    return (first > second) - (first < second);
}

/* Oldest first, so that those that remain have no gap in which a stale hint could stop. */
static gboolean delete_versions(XtTarget *target, const XtListing *listing, GError **error)
{
    const XtIcebergTarget *self = target->data;
    gint64 oldest_kept = target->version - xt_json_length(xt_json_get_array(self->metadata->json, "metadata-log"));
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    if (target->keep_from >= 0)
        oldest_kept = MIN(oldest_kept, target->keep_from);
    for (gsize i = 0; i < listing->count; i++) {
        const char *name = listing->entries[i].name;

        if (name[0] == 'v' && xt_iceberg_head_version_of(name) >= 0 && xt_iceberg_head_version_of(name) < oldest_kept)
            g_ptr_array_add(names, (gpointer)name);
    }
    g_ptr_array_sort(names, by_version);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *location = xt_location_join(self->metadata_folder, "%s", (const char *)names->pdata[i]);
        XtEntry entry;

        if (!xt_io_stat(target->job, location, &entry, error))
            return FALSE;
        if (!has_settled(&entry))
            break;
        if (!xt_io_delete(target->job, location, error))
            return FALSE;
    }
    return TRUE;
}

/* While a catalog may point to a version that can no longer be read, nothing tells what it needs, so all stays. */
static gboolean sweep_unpinned(XtTarget *target, const XtListing *listing, GError **error)
{
    const XtIcebergTarget *self = target->data;
    g_autoptr(XtIcebergMetadata) pinned = NULL;
    g_autofree char *file = NULL;

    if (target->keep_from < 0 || target->keep_from >= target->version)
        return sweep_files(target, NULL, listing, error);
    if (!xt_iceberg_head_look(target->job, target->root, target->keep_from, &file, error) ||
        (file && !(pinned = xt_iceberg_metadata_read(target->job, file, error))))
        return FALSE;
    /* The newest version's specs could not read the manifests of a table that has started over. */
    for (guint i = 0; pinned && i < xt_json_length(pinned->specs); i++)
        if (!xt_iceberg_metadata_has_spec(self->metadata,
                                          xt_json_get_int64(xt_iceberg_object_at(pinned->specs, i), "spec-id", -1)))
            return TRUE;
    return !pinned || sweep_files(target, pinned, listing, error);
}

gboolean xt_iceberg_upkeep(XtTarget *target, GError **error)
{
    const XtIcebergTarget *self = target->data;
    const XtIcebergMetadata *metadata = self->metadata;
    g_autoptr(XtListing) listing = NULL;
    g_autoptr(GError) failure = NULL;
    g_autofree char *next = NULL;

    if (!metadata || target->damage || target->owner != XT_OWNER_SYNC)
        return TRUE;
    /* Nothing has expired yet, or it is not this version's turn. */
    if ((target->version <= xt_json_length(xt_json_get_array(metadata->json, "metadata-log")) + 1 &&
         xt_json_get_int64(metadata->json, "last-sequence-number", 0) <= metadata->snapshot_count) ||
        target->version % (1 + metadata->snapshot_count / LISTS_PER_COMMIT) != 0)
        return TRUE;
    listing = xt_io_list(target->job, self->metadata_folder, NULL, XT_LIST_NAMES, &failure);
    if (listing && delete_versions(target, listing, &failure) && sweep_unpinned(target, listing, &failure))
        return TRUE;
    /* Another sync got ahead, and is doing the same. */
    if (xt_error_is(failure, XT_ERROR_NOT_FOUND) &&
        xt_iceberg_head_look(target->job, target->root, target->version + 1, &next, NULL) && next)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}
