#include "xt-plain-snapshot.h"

#include "xt-plain-union.h"

/* Footers are read this many at a time, and then taken in the order of their paths, so that neither the schema nor
 * an error depends on the order of threads. */
#define WINDOW_FILES 4096
/* The core reads a footer for each file of a batch, so smaller ones spread better over threads. */
#define BATCH_FILES 128

typedef struct {
    XtPlainFile file;
    const char *location;
    const XtSchema *layout; /* NULL until its footer is read */
    GError *error;
} Slot;

typedef struct {
    XtPlainSnapshot *snapshot;
    const XtPlainMemo *previous;
    XtPlainUnion *merged;
    GHashTable *positions; /* from the digest of each of the memo's layouts to its position, plus 1 */
    GPtrArray *examples;   /* the locations that @merged borrows */
    GMutex lock;
    GHashTable *by_footer; /* under @lock: from a footer's digest to its schema */
    Slot *slots;
    guint count;
    XtArena arena;
} Loader;

static guint digest_hash(gconstpointer digest)
{
    return (guint)((const XtDigest *)digest)->low;
}

static gboolean digest_equal(gconstpointer a, gconstpointer b)
{
    return xt_digest_equal(*(const XtDigest *)a, *(const XtDigest *)b);
}

static Loader *loader_new(XtPlainSnapshot *snapshot, const XtPlainMemo *previous)
{
    Loader *loader = g_new0(Loader, 1);

    loader->snapshot = snapshot;
    loader->previous = previous;
    loader->merged = xt_plain_union_new();
    loader->positions = g_hash_table_new(digest_hash, digest_equal);
    loader->examples = g_ptr_array_new_with_free_func(g_free);
    loader->by_footer = g_hash_table_new_full(digest_hash, digest_equal, g_free, (GDestroyNotify)xt_schema_unref);
    loader->slots = g_new(Slot, WINDOW_FILES);
    g_mutex_init(&loader->lock);
    return loader;
}

static void loader_free(Loader *loader)
{
    for (guint i = 0; i < loader->count; i++)
        g_clear_error(&loader->slots[i].error);
    xt_plain_union_free(loader->merged);
    g_hash_table_unref(loader->positions);
    g_ptr_array_unref(loader->examples);
    g_hash_table_unref(loader->by_footer);
    g_free(loader->slots);
    g_mutex_clear(&loader->lock);
    xt_arena_clear(&loader->arena);
    g_free(loader);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loader, loader_free)

/* Returns: (transfer none) */
static const XtSchema *schema_of(Loader *loader, const XtFooter *footer, GError **error)
{
    XtDigest digest = xt_footer_digest(footer);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&loader->lock);
    XtSchema *schema = g_hash_table_lookup(loader->by_footer, &digest);

    if (!schema && (schema = xt_footer_schema(footer, error)))
        g_hash_table_insert(loader->by_footer, g_memdup2(&digest, sizeof digest), schema);
    return schema;
}

static gboolean read_footer(gsize index, gpointer data, GError **error)
{
    Loader *loader = data;
    Slot *slot = &loader->slots[index];
    g_autoptr(XtFooter) footer = NULL;

    if (slot->layout)
        return TRUE;
    footer = xt_footer_read(loader->snapshot->job, slot->location, slot->file.size, &slot->error);
    if (footer)
        slot->layout = schema_of(loader, footer, &slot->error);
    return TRUE;
}

static gboolean take_slot(Loader *loader, Slot *slot, GError **error)
{
    XtPlainMemo *memo = loader->snapshot->memo;
    guint position;

    if (xt_error_is(slot->error, XT_ERROR_CORRUPT))
        return xt_fail(error, XT_ERROR_CORRUPT,
                       "%s; if the file is still being written, sync again later, and otherwise move it away or start "
                       "its name with _",
                       slot->error->message);
    if (!slot->layout) {
        g_propagate_error(error, g_steal_pointer(&slot->error));
        return FALSE;
    }
    position = GPOINTER_TO_UINT(g_hash_table_lookup(loader->positions, &slot->layout->digest));
    if (position == 0) {
        char *example = g_strdup(slot->location);

        g_ptr_array_add(loader->examples, example);
        if (!xt_plain_union_add(loader->merged, slot->layout, example, error))
            return FALSE;
        g_ptr_array_add(memo->layouts, xt_schema_ref(slot->layout));
        position = memo->layouts->len;
        g_hash_table_insert(loader->positions, (gpointer)&slot->layout->digest, GUINT_TO_POINTER(position));
    }
    slot->file.layout = position - 1;
    return xt_plain_listing_add(memo->files, &slot->file, error);
}

static gboolean drain_window(Loader *loader, GError **error)
{
    if (!xt_tasks_for_each(loader->snapshot->job, XT_WORK_IO, loader->count, read_footer, loader, error))
        return FALSE;
    for (guint i = 0; i < loader->count; i++) {
        if (!take_slot(loader, &loader->slots[i], error))
            return FALSE;
    }
    loader->count = 0;
    xt_arena_clear(&loader->arena);
    return TRUE;
}

/* Returns: @root, a slash and @path, followed by a NUL. */
static XtView locate(const char *root, XtView path, XtArena *arena)
{
    gsize root_len = g_str_equal(root, "/") ? 0 : strlen(root);
    gsize len = root_len + 1 + path.len;
    char *location = xt_arena_alloc(arena, len + 1);

    memcpy(location, root, root_len);
    location[root_len] = '/';
    memcpy(location + root_len + 1, path.text, path.len);
    location[len] = '\0';
    return xt_view(location, len);
}

static gboolean queue_file(const XtPlainFile *before, const XtPlainFile *file, gpointer data, GError **error)
{
    Loader *loader = data;
    XtView location;
    Slot *slot;

    if (!file)
        return TRUE;
    location = locate(loader->snapshot->root, file->path, &loader->arena);
    slot = &loader->slots[loader->count++];
    *slot = (Slot){ .file = *file, .location = location.text };
    slot->file.path = xt_view_slice(location, location.len - file->path.len, file->path.len);
    if (xt_plain_file_unchanged(before, file))
        slot->layout = loader->previous->layouts->pdata[before->layout];
    return loader->count < WINDOW_FILES || drain_window(loader, error);
}

static gboolean observe_file(const XtPlainFile *unused, const XtPlainFile *file, gpointer partitions, GError **error)
{
    return xt_plain_partitions_observe(partitions, file->path, error);
}

static gboolean build_schema(Loader *loader, const XtPlainListing *files, const char *partition_spec, GError **error)
{
    XtPlainSnapshot *snapshot = loader->snapshot;
    const XtPlainMemo *previous = loader->previous;
    gboolean emptied = previous && xt_spool_count(files->spool) == 0;
    XtSchema *schema = loader->merged->schema;

    if (!xt_plain_listing_join(previous ? previous->files : NULL, files, queue_file, loader, error) ||
        !drain_window(loader, error))
        return FALSE;
    if (emptied && !xt_plain_union_add(loader->merged, previous->schema, snapshot->root, error))
        return FALSE;
    snapshot->partitions = xt_plain_partitions_new(partition_spec, schema, error);
    if (!snapshot->partitions || !xt_plain_listing_join(NULL, files, observe_file, snapshot->partitions, error))
        return FALSE;
    if (emptied)
        xt_plain_partitions_assume(snapshot->partitions, previous->partition_names);
    xt_plain_partitions_add_columns(snapshot->partitions, schema);
    if (previous)
        xt_plain_union_follow(loader->merged, previous->schema);
    snapshot->memo->schema = xt_schema_ref(schema);
    return xt_schema_seal(schema, error);
}

XtPlainSnapshot *xt_plain_snapshot_new(XtJob *job, const char *root, const XtPlainListing *files,
                                       const XtPlainMemo *previous, const char *partition_spec, XtTable **table,
                                       GError **error)
{
    g_autoptr(XtPlainSnapshot) snapshot = g_new0(XtPlainSnapshot, 1);
    g_autoptr(Loader) loader = loader_new(snapshot, previous);
    g_autoptr(XtTable) made = NULL;
    const GPtrArray *names;

    *snapshot = (XtPlainSnapshot){ .job = job, .root = root, .memo = xt_plain_memo_new() };
    if (!build_schema(loader, files, partition_spec, error))
        return NULL;
    made = xt_table_new(snapshot->memo->schema);
    made->match = XT_MATCH_NAME;
    if (!xt_plain_partitions_add_spec(snapshot->partitions, made, error))
        return NULL;
    names = xt_plain_partitions_names(snapshot->partitions);
    for (guint i = 0; !partition_spec && i < names->len; i++)
        g_ptr_array_add(snapshot->memo->partition_names, g_strdup(names->pdata[i]));
    *table = g_steal_pointer(&made);
    return g_steal_pointer(&snapshot);
}

void xt_plain_snapshot_free(XtPlainSnapshot *snapshot)
{
    g_clear_pointer(&snapshot->memo, xt_plain_memo_free);
    g_clear_pointer(&snapshot->partitions, xt_plain_partitions_free);
    g_free(snapshot);
}

typedef struct {
    const XtPlainSnapshot *snapshot;
    const XtTable *table;
    XtScan *scan;
    XtTasks *tasks;
    XtBatch *batch;
} Emitter;

typedef struct {
    XtScan *scan;
    XtBatch *batch;
} Delivery;

static gboolean deliver(gpointer data, GError **error)
{
    Delivery *delivery = data;

    return xt_scan_emit(delivery->scan, &delivery->batch, error);
}

static void delivery_free(gpointer data)
{
    Delivery *delivery = data;

    g_clear_pointer(&delivery->batch, xt_batch_free);
    g_free(delivery);
}

static gboolean send_batch(Emitter *emitter, GError **error)
{
    Delivery *delivery = g_new(Delivery, 1);

    *delivery = (Delivery){ emitter->scan, g_steal_pointer(&emitter->batch) };
    return xt_tasks_add(emitter->tasks, deliver, delivery, delivery_free) || xt_tasks_wait(emitter->tasks, error);
}

static gboolean read_partition(Emitter *emitter, XtFile *file, XtView path, GError **error)
{
    XtBatch *batch = emitter->batch;
    const XtFile *neighbour = batch->count > 1 ? batch->files[batch->count - 2] : NULL;
    g_autoptr(GError) cause = NULL;

    if (neighbour && xt_view_equal(xt_location_folder(neighbour->path), xt_location_folder(file->path))) {
        file->partition = neighbour->partition;
        return TRUE;
    }
    if (xt_plain_partitions_read(emitter->snapshot->partitions, file->spec, xt_location_folder(path), &batch->arena,
                                 xt_batch_add_partition(batch, file, file->spec), &cause))
        return TRUE;
    if (file->flags & XT_FILE_REMOVED)
        return xt_fail(error, XT_ERROR_REPLAN, "the partition columns have changed");
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

static gboolean emit_file(Emitter *emitter, const XtPlainFile *listed, guint32 flags, GError **error)
{
    XtFile *file;

    if (!emitter->batch)
        emitter->batch = xt_batch_new(emitter->table);
    file = xt_batch_add(emitter->batch, xt_view_of(""));
    file->path = locate(emitter->snapshot->root, listed->path, &emitter->batch->arena);
    file->flags = flags;
    file->size = listed->size;
    file->modified_ms = listed->modified_ms;
    if (!read_partition(emitter, file, listed->path, error))
        return FALSE;
    if (emitter->batch->count < BATCH_FILES && !xt_batch_is_full(emitter->batch))
        return TRUE;
    return send_batch(emitter, error);
}

static gboolean emit_pair(const XtPlainFile *before, const XtPlainFile *after, gpointer emitter, GError **error)
{
    if (xt_plain_file_unchanged(before, after))
        return TRUE;
    return (!before || emit_file(emitter, before, XT_FILE_REMOVED, error)) &&
           (!after || emit_file(emitter, after, 0, error));
}

gboolean xt_plain_snapshot_emit(const XtPlainSnapshot *snapshot, const XtTable *table, const XtPlainListing *before,
                                XtScan *scan, GError **error)
{
    g_autoptr(XtTasks) tasks = xt_tasks_new(snapshot->job, XT_WORK_CPU);
    Emitter emitter = { .snapshot = snapshot, .table = table, .scan = scan, .tasks = tasks };
    gboolean emitted = xt_plain_listing_join(before, snapshot->memo->files, emit_pair, &emitter, error) &&
                       send_batch(&emitter, error) && xt_tasks_wait(tasks, error);

    g_clear_pointer(&emitter.batch, xt_batch_free);
    return emitted;
}
