#include "xt-iceberg-rewrite.h"

#include "xt-bitmap.h"
#include "xt-iceberg-metrics.h"
#include "xt-iceberg-source.h"

/* Small manifests are merged when this many have about the same number of entries. So an entry is copied a few times
 * in all, and a table has a few dozen small manifests at most. */
#define MERGE_WIDTH 10

enum {
    WANTED = 1,
    FOUND = 2
};

/* A manifest of the previous snapshot. */
typedef struct {
    const XtIcebergManifest *manifest;
    guint64 name;    /* xt_iceberg_native_manifest() */
    gint is_suspect; /* atomic: it may hold a path that is to go */
    XtBitmap *gone;  /* the positions of entries that go, or NULL */
} Old;

struct XtIcebergRewrite {
    XtIcebergStage *stage;
    const XtIcebergPlan *plan;
    XtAvroCache *cache;
    gboolean removes_all;
    Old *olds;
    guint count;
    GHashTable *by_name;
    XtDigestSet *paths; /* of the data files that go */
    GMutex lock;        /* of the rest, and of Old.gone until the entries are copied */
    gint64 missing;     /* removals whose entry has not been found yet */
    gint64 removed_bytes;
};

XtIcebergRewrite *xt_iceberg_rewrite_new(XtIcebergStage *stage, const XtIcebergPlan *plan, const GPtrArray *list,
                                         XtAvroCache *cache, gboolean removes_all)
{
    XtIcebergRewrite *rewrite = g_new(XtIcebergRewrite, 1);

    *rewrite = (XtIcebergRewrite){ stage, plan, cache, removes_all, g_new0(Old, list->len) };
    rewrite->by_name = g_hash_table_new(g_int64_hash, g_int64_equal);
    rewrite->paths = xt_digest_set_new();
    g_mutex_init(&rewrite->lock);
    for (guint i = 0; i < list->len && !plan->starts_over; i++) {
        Old *old = &rewrite->olds[rewrite->count];

        if (xt_iceberg_manifest_live_files(list->pdata[i]) == 0)
            continue;
        old->manifest = list->pdata[i];
        old->name = xt_iceberg_native_manifest(old->manifest);
        g_hash_table_insert(rewrite->by_name, &old->name, old);
        rewrite->count++;
    }
    return rewrite;
}

void xt_iceberg_rewrite_free(XtIcebergRewrite *rewrite)
{
    for (guint i = 0; i < rewrite->count; i++)
        xt_bitmap_unref(rewrite->olds[i].gone);
    g_mutex_clear(&rewrite->lock);
    xt_digest_set_free(rewrite->paths);
    g_hash_table_unref(rewrite->by_name);
    g_free(rewrite->olds);
    g_free(rewrite);
}

static gboolean fail_not_live(GError **error)
{
    return xt_fail(error, XT_ERROR_REPLAN, "a file that the source removed is not in the Iceberg table");
}

static void mark_gone(Old *old, guint64 position)
{
    if (!old->gone)
        old->gone = xt_bitmap_new();
    xt_bitmap_add(old->gone, position);
}

/* ---- Noting removals ---- */

/* @route is NULL if the partition is not known. */
static void suspect(XtIcebergRewrite *rewrite, const XtIcebergRoute *route, const XtFile *file, XtNullable *partition)
{
    const XtIcebergSpec *spec = route ? route->spec : NULL;

    for (guint i = 0; spec && i < spec->count; i++)
        partition[i] = file->partition[route->from[i]];
    for (Old *old = rewrite->olds; old < rewrite->olds + rewrite->count; old++)
        if (!g_atomic_int_get(&old->is_suspect) && (!spec || spec->id != old->manifest->spec_id ||
                                                    xt_iceberg_manifest_may_hold(old->manifest, spec, partition)))
            g_atomic_int_set(&old->is_suspect, TRUE);
}

static gboolean remove_native(XtIcebergRewrite *rewrite, const XtFileList *files, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rewrite->lock);

    (void)locker;
    for (guint i = 0; i < files->count; i++) {
        XtIcebergNative native;
        Old *old;

        memcpy(&native, files->files[i]->native.data, sizeof native);
        if (!(old = g_hash_table_lookup(rewrite->by_name, &native.manifest)))
            return fail_not_live(error);
        mark_gone(old, native.position);
        xt_digest_set_add(rewrite->paths, xt_digest(files->files[i]->path), FOUND);
    }
    for (Old *old = rewrite->olds; old < rewrite->olds + rewrite->count; old++)
        if (old->manifest->holds_deletes)
            g_atomic_int_set(&old->is_suspect, TRUE);
    return TRUE;
}

gboolean xt_iceberg_rewrite_remove(XtIcebergRewrite *rewrite, const XtFileList *files, GError **error)
{
    g_autoptr(GArray) partition = g_array_new(FALSE, FALSE, sizeof(XtNullable));
    gint64 wanted = 0;

    if (rewrite->removes_all || files->count == 0)
        return TRUE;
    if (files->files[0]->native.len == sizeof(XtIcebergNative))
        return remove_native(rewrite, files, error);
    for (guint i = 0; i < files->count; i++) {
        const XtFile *file = files->files[i];

        g_array_set_size(partition, file->spec ? file->spec->count + 1 : 1);
        suspect(rewrite, file->spec ? &rewrite->plan->routes[file->spec->index] : NULL, file,
                &g_array_index(partition, XtNullable, 0));
        wanted += xt_digest_set_add(rewrite->paths, xt_digest(file->path), WANTED) == 0;
    }
    g_mutex_lock(&rewrite->lock);
    rewrite->missing += wanted;
    g_mutex_unlock(&rewrite->lock);
    return TRUE;
}

/* ---- Finding their entries ---- */

typedef struct {
    XtIcebergRewrite *rewrite;
    Old *old;
    XtBuffer path;
} Search;

static gboolean test_entry(const XtIcebergReader *reader, const XtIcebergEntry *entry, gpointer data, GError **error)
{
    Search *search = data;
    gboolean is_data = entry->content == XT_ICEBERG_DATA;
    XtView path = is_data ? entry->path : xt_iceberg_metrics_referenced(entry);
    guint8 marks;

    search->path.len = 0;
    if (entry->status == XT_ICEBERG_DELETED || !xt_location_resolve(&search->path, NULL, path, NULL))
        return TRUE;
    marks = xt_digest_set_mark(search->rewrite->paths, xt_digest(xt_buffer_view(&search->path)), is_data ? FOUND : 0);
    if (!marks)
        return TRUE;
    g_mutex_lock(&search->rewrite->lock);
    mark_gone(search->old, entry->position);
    search->rewrite->missing -= is_data && marks == WANTED;
    g_mutex_unlock(&search->rewrite->lock);
    return TRUE;
}

static gboolean is_worth_a_search(const Search *search)
{
    gboolean is_worth;

    g_mutex_lock(&search->rewrite->lock);
    is_worth = search->old->is_suspect && (search->rewrite->missing > 0 || search->old->manifest->holds_deletes);
    g_mutex_unlock(&search->rewrite->lock);
    return is_worth;
}

static gboolean search_slice(const XtIcebergSlice *slice, gpointer whole, GError **error)
{
    Search search = *(const Search *)whole;
    gboolean done = !is_worth_a_search(&search) ||
                    xt_iceberg_reader_read(slice->reader, slice->first, slice->end, test_entry, &search, error);

    xt_buffer_clear(&search.path);
    return done;
}

static gboolean search_manifest(gsize index, gpointer data, GError **error)
{
    XtIcebergRewrite *rewrite = data;
    Search search = { rewrite, &rewrite->olds[index] };

    return !is_worth_a_search(&search) ||
           xt_iceberg_reader_for_each_slice(rewrite->stage->job, rewrite->cache, search.old->manifest,
                                            rewrite->plan->specs, search_slice, &search, error);
}

/* ---- Copying entries ---- */

/* Manifests of one spec and content that become one. */
typedef struct {
    XtIcebergRewrite *rewrite;
    GPtrArray *olds;
    gint64 length;
    GPtrArray *written;
} Group;

/* Entries of one old manifest on their way to a new one. */
typedef struct {
    XtIcebergRewrite *rewrite;
    XtIcebergWriter *writer;
    const Old *old;
    XtIcebergChunk *chunk;
    gint64 next_row_id;
    gint64 removed_bytes;
} Copying;

static void group_free(gpointer data)
{
    Group *group = data;

    g_ptr_array_unref(group->olds);
    g_ptr_array_unref(group->written);
    g_free(group);
}

static gboolean copy_entry(const XtIcebergReader *reader, const XtIcebergEntry *entry, gpointer data, GError **error)
{
    Copying *copying = data;
    XtIcebergEntry copy = *entry;

    if (entry->status == XT_ICEBERG_DELETED)
        return TRUE;
    if (copy.first_row_id < 0 && copying->next_row_id >= 0) {
        copy.first_row_id = copying->next_row_id;
        copying->next_row_id += CLAMP(entry->rows, 0, G_MAXINT64 - copying->next_row_id);
    }
    copy.status = XT_ICEBERG_EXISTING;
    if (copying->rewrite->removes_all ||
        (copying->old->gone && xt_bitmap_contains(copying->old->gone, entry->position))) {
        copy.status = XT_ICEBERG_DELETED;
        copy.snapshot_id = copying->rewrite->stage->snapshot.id;
        copying->removed_bytes += MIN(entry->length >= 0 ? entry->length : entry->size, G_MAXINT64 >> 24);
    }
    return xt_iceberg_chunk_add(copying->chunk, &copy, error);
}

static void count_removed(const Copying *copying)
{
    g_mutex_lock(&copying->rewrite->lock);
    copying->rewrite->removed_bytes += copying->removed_bytes;
    g_mutex_unlock(&copying->rewrite->lock);
}

static gboolean copy_slice(const XtIcebergSlice *slice, gpointer whole, GError **error)
{
    Copying copying = *(const Copying *)whole;
    g_autoptr(XtIcebergChunk) chunk = copying.chunk = xt_iceberg_chunk_new(copying.writer);

    if (!xt_iceberg_reader_read(slice->reader, slice->first, slice->end, copy_entry, &copying, error))
        return FALSE;
    count_removed(&copying);
    return xt_iceberg_chunk_flush(chunk, error);
}

/* Entries that inherit their row ids must be read in order. Those of small manifests share a block. */
static gboolean copy_manifest(Copying *copying, GError **error)
{
    const XtIcebergRewrite *rewrite = copying->rewrite;
    const XtIcebergManifest *manifest = copying->old->manifest;

    if (manifest->first_row_id < 0 && manifest->length > (gint64)XT_AVRO_BLOCK_SIZE)
        return xt_iceberg_reader_for_each_slice(rewrite->stage->job, rewrite->cache, manifest, rewrite->plan->specs,
                                                copy_slice, copying, error);
    if (!xt_iceberg_reader_for_each(rewrite->stage->job, rewrite->cache, manifest, rewrite->plan->specs, copy_entry,
                                    copying, error))
        return FALSE;
    count_removed(copying);
    return TRUE;
}

static gboolean write_group(gsize index, gpointer groups, GError **error)
{
    Group *group = ((GPtrArray *)groups)->pdata[index];
    XtIcebergRewrite *rewrite = group->rewrite;
    const XtIcebergManifest *first = ((const Old *)group->olds->pdata[0])->manifest;
    const XtIcebergSpec *spec = xt_iceberg_specs_find(rewrite->plan->specs, first->spec_id, NULL);
    g_autoptr(XtIcebergWriter) writer = NULL;
    g_autoptr(XtIcebergChunk) chunk = NULL;

    if (!spec)
        return xt_fail(error, XT_ERROR_CORRUPT, "%s: the table does not list its partition spec", first->location);
    writer = xt_iceberg_writer_new(rewrite->stage, spec, first->holds_deletes, G_MAXINT64);
    chunk = xt_iceberg_chunk_new(writer);
    for (guint i = 0; i < group->olds->len; i++) {
        const Old *old = group->olds->pdata[i];

        if (!copy_manifest(&(Copying){ rewrite, writer, old, chunk, old->manifest->first_row_id }, error))
            return FALSE;
    }
    return xt_iceberg_chunk_flush(chunk, error) && xt_iceberg_writer_finish(writer, group->written, error);
}

/* ---- Choosing ---- */

/* Returns: equal numbers for manifests that may be merged, and -1 for a large one. */
static gint64 merge_class(const Old *old)
{
    gint64 tier = 0;

    if (old->manifest->length >= XT_ICEBERG_MANIFEST_BYTES / 2)
        return -1;
    for (gint64 files = xt_iceberg_manifest_live_files(old->manifest); files >= MERGE_WIDTH; files /= MERGE_WIDTH)
        tier++;
    return (old->manifest->spec_id * 2 + old->manifest->holds_deletes) * 64 + tier;
}

static Group *add_group(XtIcebergRewrite *rewrite, GPtrArray *groups)
{
    Group *group = g_new(Group, 1);

    *group = (Group){ rewrite, g_ptr_array_new(), 0, xt_iceberg_list_new() };
    g_ptr_array_add(groups, group);
    return group;
}

/* Adds each manifest to one of @groups, or to @kept. */
static void sort_out(XtIcebergRewrite *rewrite, GPtrArray *groups, GPtrArray *kept)
{
    g_autofree gint64 *classes = g_new(gint64, rewrite->count);
    g_autoptr(GHashTable) sizes = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) open = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (guint i = 0; i < rewrite->count; i++) {
        classes[i] = merge_class(&rewrite->olds[i]);
        g_hash_table_insert(sizes, &classes[i],
                            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(sizes, &classes[i])) + 1));
    }
    for (guint i = 0; i < rewrite->count; i++) {
        Old *old = &rewrite->olds[i];
        gboolean merges = classes[i] >= 0 && GPOINTER_TO_UINT(g_hash_table_lookup(sizes, &classes[i])) >= MERGE_WIDTH;
        Group *group = merges ? g_hash_table_lookup(open, &classes[i]) : NULL;

        if (!merges && !old->gone && !rewrite->removes_all) {
            g_ptr_array_add(kept, xt_iceberg_manifest_ref(old->manifest));
            continue;
        }
        if (!group || group->length + old->manifest->length > XT_ICEBERG_MANIFEST_BYTES)
            group = add_group(rewrite, groups);
        g_hash_table_insert(open, &classes[i], group);
        g_ptr_array_add(group->olds, old);
        group->length += old->manifest->length;
    }
}

gboolean xt_iceberg_rewrite_finish(XtIcebergRewrite *rewrite, GPtrArray *list, gint64 *removed_bytes, GError **error)
{
    XtJob *job = rewrite->stage->job;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GPtrArray) kept = xt_iceberg_list_new();

    if (!xt_tasks_for_each(job, XT_WORK_CPU, rewrite->count, search_manifest, rewrite, error))
        return FALSE;
    if (rewrite->missing > 0)
        return fail_not_live(error);
    sort_out(rewrite, groups, kept);
    if (!xt_tasks_for_each(job, XT_WORK_CPU, groups->len, write_group, groups, error))
        return FALSE;
    *removed_bytes = rewrite->removed_bytes;
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];

        for (guint n = 0; n < group->written->len; n++)
            g_ptr_array_add(list, xt_iceberg_manifest_ref(group->written->pdata[n]));
    }
    g_ptr_array_extend_and_steal(list, g_steal_pointer(&kept));
    return TRUE;
}
