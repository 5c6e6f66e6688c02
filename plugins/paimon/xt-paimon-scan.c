/* The files of an append table stand alone, and go straight from its manifests into batches. Otherwise entries are
 * sorted into groups, within which files bear on each other: a bucket of a primary-key table, or one file's entries.
 * A commit's changes are then the difference between each group that it touches, before and after. */
#include "xt-paimon-scan.h"

#include "xt-paimon-reach.h"
#include "xt-paimon-stats.h"

/* A task takes whole groups until it has this many entries. */
#define TASK_ENTRIES 512

/* Stands for XtPaimonEntry.kind in the entries that were live before the commit. */
#define KIND_EARLIER 2

typedef struct {
    XtPaimonScan scan;
    const XtPaimonVectors *vectors;
    XtSpool *groups;

    /* For a commit: */
    const XtPaimonVectors *old_vectors;
    XtDigestSet *touched; /* the keys of groups */
    XtPaimonReach *reach;
    gboolean with_earlier; /* groups hold their earlier files too, not just the commit's entries */
} Run;

/* What one task needs to emit files. */
typedef struct {
    const Run *run;
    XtBatch *batch;
    XtArena arena;
    XtBuffer scratch;
} Worker;

static void worker_clear(Worker *worker)
{
    g_clear_pointer(&worker->batch, xt_batch_free);
    xt_arena_clear(&worker->arena);
    xt_buffer_clear(&worker->scratch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worker, worker_clear)

static gboolean emit_part(Worker *worker, const XtPaimonPart *part, guint32 flags, GError **error)
{
    const XtPaimonScan *scan = &worker->run->scan;
    XtBatch *batch = xt_scan_room(scan->scan, scan->table, &worker->batch, error);
    XtFile *file;

    if (!batch || (!(flags & XT_FILE_REMOVED) && !xt_paimon_part_check(scan->version->log->job, part, error)))
        return FALSE;
    file = xt_batch_add(batch, part->path);
    file->format = part->format;
    file->flags = flags;
    file->size = part->entry->size;
    file->rows = part->entry->rows;
    file->modified_ms = MAX(part->entry->created_ms, 0);
    file->partition = part->partition->values;
    file->mask = part->mask ? xt_bitmap_ref(part->mask) : NULL;
    file->written_schema = part->layout->written->fields;
    if ((scan->scan->flags & XT_SCAN_STATS) && !(flags & XT_FILE_REMOVED))
        xt_paimon_stats_read(part->entry, part->layout, batch, file);
    return TRUE;
}

static gboolean load_vector(const Run *run, XtPaimonPart *part, GError **error)
{
    gboolean wanted = run->old_vectors || (run->scan.scan->flags & XT_SCAN_MASKS);

    return !wanted || xt_paimon_part_load_vector(run->scan.version, part, error);
}

static gboolean emit_entries(const XtPaimonEntry *entries, gsize count, gpointer data, GError **error)
{
    const Run *run = data;
    const XtPaimonPartition *neighbour = NULL;
    g_auto(Worker) worker = { .run = run };

    for (gsize i = 0; i < count; i++) {
        g_auto(XtPaimonPart) part = { .entry = &entries[i], .partition = neighbour };

        if (!xt_paimon_version_shows(run->scan.version, part.entry))
            continue;
        part.vector = xt_paimon_vectors_find(run->vectors, part.entry, &worker.scratch);
        if (!xt_paimon_part_locate(run->scan.version, &part, &worker.arena, &worker.scratch, error) ||
            !load_vector(run, &part, error) || !emit_part(&worker, &part, 0, error))
            return FALSE;
        neighbour = part.partition;
    }
    return xt_scan_emit(run->scan.scan, &worker.batch, error);
}

/* A group's files at one time. */
typedef struct {
    GArray *parts;    /* of XtPaimonPart */
    GArray *sections; /* of XtPaimonSection */
    GHashTable *live; /* by name: the parts that have rows, of the sections that the other side lacks */
} Side;

static void side_init(Side *side)
{
    side->parts = g_array_new(FALSE, FALSE, sizeof(XtPaimonPart));
    g_array_set_clear_func(side->parts, (GDestroyNotify)xt_paimon_part_clear);
    side->live = g_hash_table_new(xt_view_key_hash, xt_view_key_equal);
}

static void side_clear(Side *side)
{
    g_clear_pointer(&side->live, g_hash_table_unref);
    g_clear_pointer(&side->sections, g_array_unref);
    g_clear_pointer(&side->parts, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static void side_add(Worker *worker, Side *side, const XtPaimonEntry *entry, const XtPaimonVectors *vectors)
{
    XtPaimonPart part = { .entry = entry, .vector = xt_paimon_vectors_find(vectors, entry, &worker->scratch) };

    g_array_append_val(side->parts, part);
}

static int compare_entries(gconstpointer a, gconstpointer b)
{
    const XtPaimonEntry *left = a, *right = b;
    int order = xt_view_compare(left->name, right->name);

    return order ? order : (left->level > right->level) - (left->level < right->level);
}

/* Sorts the entries of one group into the files before and after the commit. */
static gboolean split_group(Worker *worker, XtPaimonEntry *entries, guint count, Side *before, Side *after,
                            GError **error)
{
    const Run *run = worker->run;

    qsort(entries, count, sizeof *entries, compare_entries);
    for (guint start = 0, end = 0; start < count; start = end) {
        gint64 tally[KIND_EARLIER + 1] = { 0 }, gained, had;

        for (; end < count && compare_entries(&entries[start], &entries[end]) == 0; end++)
            tally[entries[end].kind]++;
        gained = tally[XT_PAIMON_ADD] - tally[XT_PAIMON_DELETE];
        had = run->with_earlier ? tally[KIND_EARLIER] : MAX(-gained, 0);
        if (had > 1 || had + gained < 0 || had + gained > 1)
            return xt_fail(error, XT_ERROR_CORRUPT, "the manifests of %s add %.*s twice, or delete it too often",
                           run->scan.version->log->root, XT_VIEW_ARGS(entries[start].name));
        if (had)
            side_add(worker, before, &entries[start], run->old_vectors);
        if (had + gained)
            side_add(worker, after, &entries[start], run->vectors);
    }
    return TRUE;
}

static int compare_sections(gconstpointer a, gconstpointer b)
{
    return memcmp(&((const XtPaimonSection *)a)->digest, &((const XtPaimonSection *)b)->digest, sizeof(XtDigest));
}

static void side_split(Side *side, const XtPaimonVersion *version)
{
    side->sections = xt_paimon_sections(version, (XtPaimonPart *)(gpointer)side->parts->data, side->parts->len);
    g_array_sort(side->sections, compare_sections);
}

static gboolean resolve_section(Worker *worker, const XtPaimonSection *section, GHashTable *live, GError **error)
{
    const XtPaimonScan *scan = &worker->run->scan;

    for (guint i = 0; i < section->count; i++) {
        if (!xt_paimon_part_locate(scan->version, &section->parts[i], &worker->arena, &worker->scratch, error))
            return FALSE;
    }
    if (section->needs_merge ? !xt_paimon_merger_mask(scan->merger, scan->version, section, error)
                             : !load_vector(worker->run, section->parts, error))
        return FALSE;
    for (guint i = 0; i < section->count; i++) {
        XtPaimonPart *part = &section->parts[i];

        /* Without the files that a merge empties, a target that has no masks can often still follow. */
        if (section->needs_merge && part->mask && xt_bitmap_cardinality(part->mask) == (guint64)part->entry->rows)
            continue;
        if (!g_hash_table_insert(live, (gpointer)&part->entry->name, part))
            return xt_fail(error, XT_ERROR_CORRUPT, "the manifests list %s at two levels", part->path.text);
    }
    return TRUE;
}

static gboolean side_resolve(Worker *worker, Side *side, const Side *other, GError **error)
{
    for (guint i = 0; i < side->sections->len; i++) {
        const XtPaimonSection *section = &g_array_index(side->sections, XtPaimonSection, i);

        if (!g_array_binary_search(other->sections, section, compare_sections, NULL) &&
            !resolve_section(worker, section, side->live, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean side_emit(Worker *worker, const Side *side, const Side *other, guint32 flags, GError **error)
{
    for (guint i = 0; i < side->parts->len; i++) {
        const XtPaimonPart *part = &g_array_index(side->parts, XtPaimonPart, i);
        const XtPaimonPart *twin = g_hash_table_lookup(other->live, &part->entry->name);

        if (g_hash_table_lookup(side->live, &part->entry->name) != part)
            continue;
        if (twin && (part->mask && twin->mask ? xt_bitmap_equal(part->mask, twin->mask) : part->mask == twin->mask))
            continue;
        if (!emit_part(worker, part, flags, error))
            return FALSE;
    }
    return TRUE;
}

/* The files of a past version may be gone, or may need a merge that the present one does not. */
static gboolean give_up_replay(GError **error)
{
    if (error && (xt_error_is(*error, XT_ERROR_NOT_FOUND) || xt_error_is(*error, XT_ERROR_REFUSED))) {
        (*error)->code = XT_ERROR_REPLAN;
        g_prefix_error(error, "a snapshot cannot be replayed: ");
    }
    return FALSE;
}

static gboolean emit_group(Worker *worker, XtPaimonEntry *entries, guint count, GError **error)
{
    g_auto(Side) before = { 0 };
    g_auto(Side) after = { 0 };

    side_init(&before);
    side_init(&after);
    if (!split_group(worker, entries, count, &before, &after, error))
        return FALSE;
    side_split(&before, worker->run->scan.version);
    side_split(&after, worker->run->scan.version);
    if (!side_resolve(worker, &before, &after, error) || !side_resolve(worker, &after, &before, error))
        return worker->run->old_vectors ? give_up_replay(error) : FALSE;
    return side_emit(worker, &before, &after, XT_FILE_REMOVED, error) && side_emit(worker, &after, &before, 0, error);
}

typedef struct {
    Worker worker;   /* its arena also holds what the entries point to */
    GArray *entries; /* of XtPaimonEntry */
    GArray *starts;  /* of guint: where each group starts */
} Task;

static Task *task_new(const Run *run)
{
    Task *task = g_new0(Task, 1);

    task->worker.run = run;
    task->entries = g_array_new(FALSE, FALSE, sizeof(XtPaimonEntry));
    task->starts = g_array_new(FALSE, FALSE, sizeof(guint));
    return task;
}

static void task_free(Task *task)
{
    worker_clear(&task->worker);
    g_array_unref(task->entries);
    g_array_unref(task->starts);
    g_free(task);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)

static gboolean run_task(gpointer data, GError **error)
{
    Task *task = data;

    g_array_append_val(task->starts, task->entries->len);
    for (guint i = 0; i + 1 < task->starts->len; i++) {
        const guint *starts = &g_array_index(task->starts, guint, i);

        if (!emit_group(&task->worker, &g_array_index(task->entries, XtPaimonEntry, starts[0]), starts[1] - starts[0],
                        error))
            return FALSE;
    }
    return xt_scan_emit(task->worker.run->scan.scan, &task->worker.batch, error);
}

static gboolean emit_groups(const Run *run, GError **error)
{
    g_autoptr(XtSpoolReader) reader = xt_spool_read(run->groups);
    g_autoptr(XtTasks) tasks = xt_tasks_new(run->scan.version->log->job, XT_WORK_CPU);
    g_autoptr(Task) task = task_new(run);
    g_auto(XtBuffer) group = { 0 };
    gboolean may_merge = FALSE; /* then the task has enough to do */
    XtView key, packed;

    while (xt_spool_reader_next(reader, &key, &packed)) {
        XtPaimonEntry entry;

        if (!xt_view_equal(key, xt_buffer_view(&group))) {
            if (may_merge || task->entries->len >= TASK_ENTRIES) {
                if (!xt_tasks_add(tasks, run_task, g_steal_pointer(&task), (GDestroyNotify)task_free))
                    return xt_tasks_wait(tasks, error);
                task = task_new(run);
                may_merge = FALSE;
            }
            g_array_append_val(task->starts, task->entries->len);
            group.len = 0;
            xt_buffer_put_view(&group, key);
        }
        entry = xt_paimon_entry_unpack(xt_arena_copy(&task->worker.arena, packed));
        may_merge |= entry.level == 0 && run->scan.version->rules->engine != XT_PAIMON_KEEP_ALL;
        g_array_append_val(task->entries, entry);
    }
    if (!xt_spool_reader_check(reader, error))
        return FALSE;
    xt_tasks_add(tasks, run_task, g_steal_pointer(&task), (GDestroyNotify)task_free);
    return xt_tasks_wait(tasks, error);
}

static XtView group_key(const Run *run, XtView partition, gint64 bucket, XtView name, XtBuffer *key)
{
    key->len = 0;
    xt_paimon_put_place(key, partition, bucket,
                        run->scan.version->rules->engine == XT_PAIMON_KEEP_ALL ? name : xt_view_of(""));
    return xt_buffer_view(key);
}

static void touch(const Run *run, XtView partition, XtView key)
{
    if (!xt_digest_set_add(run->touched, xt_digest(key), 1))
        xt_paimon_reach_add(run->reach, partition);
}

static gboolean sort_entries(const Run *run, const XtPaimonEntry *entries, gsize count, gboolean earlier,
                             GError **error)
{
    g_auto(XtBuffer) scratch = { 0 };
    g_auto(XtBuffer) packed = { 0 };

    for (gsize i = 0; i < count; i++) {
        XtPaimonEntry entry = entries[i];
        XtView key = group_key(run, entry.partition, entry.bucket, entry.name, &scratch);

        if (!xt_paimon_version_shows(run->scan.version, &entry))
            continue;
        if (earlier && !xt_digest_set_mark(run->touched, xt_digest(key), 0))
            continue;
        if (earlier)
            entry.kind = KIND_EARLIER;
        else if (run->touched)
            touch(run, entry.partition, key);
        packed.len = 0;
        xt_paimon_entry_pack(&entry, &packed);
        if (!xt_spool_add(run->groups, key, xt_buffer_view(&packed), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean sort_new_entries(const XtPaimonEntry *entries, gsize count, gpointer run, GError **error)
{
    return sort_entries(run, entries, count, FALSE, error);
}

static gboolean sort_earlier_entries(const XtPaimonEntry *entries, gsize count, gpointer run, GError **error)
{
    return sort_entries(run, entries, count, TRUE, error);
}

static XtPaimonManifests *read_lists(const XtPaimonVersion *version, const XtPaimonList *first,
                                     const XtPaimonList *second, GError **error)
{
    return xt_paimon_manifests_read(version->log->job, version->log->root, first, second, error);
}

gboolean xt_paimon_scan_all(const XtPaimonScan *scan, GError **error)
{
    const XtPaimonVersion *version = scan->version;
    g_autoptr(XtPaimonManifests) manifests =
        read_lists(version, &version->snapshot->base_list, &version->snapshot->delta_list, error);
    g_autoptr(XtPaimonVectors) vectors = manifests ? xt_paimon_version_vectors(version, error) : NULL;
    g_autoptr(XtSpool) groups = xt_spool_new(0);
    Run run = { .scan = *scan, .vectors = vectors, .groups = groups };

    if (!vectors)
        return FALSE;
    if (version->rules->engine == XT_PAIMON_KEEP_ALL)
        return xt_paimon_manifests_live(manifests, emit_entries, &run, error);
    return xt_paimon_manifests_live(manifests, sort_new_entries, &run, error) && emit_groups(&run, error);
}

/* Marks the group of each file whose vector in @ours is not the one in @theirs. */
static void touch_vectors(Run *run, const XtPaimonVectors *ours, const XtPaimonVectors *theirs)
{
    g_auto(XtBuffer) key = { 0 };
    GHashTableIter iter;
    gpointer value;

    g_hash_table_iter_init(&iter, ours->by_place);
    while (g_hash_table_iter_next(&iter, NULL, &value)) {
        const XtPaimonVector *vector = value;

        if (xt_paimon_vector_equal(vector, g_hash_table_lookup(theirs->by_place, &vector->place)))
            continue;
        touch(run, vector->partition, group_key(run, vector->partition, vector->bucket, vector->data_name, &key));
        run->with_earlier = TRUE;
    }
}

static gboolean sort_commit(Run *run, const XtPaimonVersion *previous, GError **error)
{
    const XtPaimonVersion *version = run->scan.version;
    const XtPaimonSnapshot *old = previous->snapshot;
    g_autoptr(XtPaimonManifests) earlier = read_lists(previous, &old->base_list, &old->delta_list, error);
    g_autoptr(XtPaimonManifests) base =
        earlier ? read_lists(version, &version->snapshot->base_list, NULL, error) : NULL;
    g_autoptr(XtPaimonManifests) delta = base ? read_lists(version, &version->snapshot->delta_list, NULL, error) : NULL;

    if (!delta)
        return FALSE;
    /* A repair can drop manifests from the base with no entry that says so. */
    if (earlier->balance != base->balance)
        return xt_fail(error, XT_ERROR_REPLAN, "snapshot %" G_GINT64_FORMAT " does not build on the one before it",
                       version->snapshot->id);
    if (!xt_paimon_manifests_each(delta, sort_new_entries, run, error))
        return FALSE;
    run->with_earlier = version->rules->engine != XT_PAIMON_KEEP_ALL && xt_spool_count(run->groups) > 0;
    touch_vectors(run, run->vectors, run->old_vectors);
    touch_vectors(run, run->old_vectors, run->vectors);
    xt_paimon_reach_prune(run->reach, base);
    return !run->with_earlier || xt_paimon_manifests_live(base, sort_earlier_entries, run, error);
}

static gboolean emit_commit(const XtPaimonScan *scan, const XtPaimonVersion *previous, GError **error)
{
    g_autoptr(XtPaimonVectors) vectors = xt_paimon_version_vectors(scan->version, error);
    g_autoptr(XtPaimonVectors) old_vectors = vectors ? xt_paimon_version_vectors(previous, error) : NULL;
    g_autoptr(XtDigestSet) touched = xt_digest_set_new();
    g_autoptr(XtSpool) groups = xt_spool_new(0);
    g_autoptr(XtPaimonReach) reach = xt_paimon_reach_new(&scan->version->schema->partition);
    Run run = { *scan, vectors, groups, old_vectors, touched, reach };

    if (!old_vectors || !sort_commit(&run, previous, error))
        return give_up_replay(error);
    return emit_groups(&run, error);
}

gboolean xt_paimon_scan_changes(const XtPaimonScan *scan, const XtPaimonVersion *previous, GError **error)
{
    const XtPaimonVersion *version = scan->version;
    const XtPaimonLayout *layout = xt_paimon_version_layout(version, previous->schema->id, error);

    if (!layout)
        return FALSE;
    if (layout->cast || !xt_digest_equal(version->rules->digest, previous->rules->digest))
        return xt_fail(error, XT_ERROR_REPLAN, "schema %" G_GINT64_FORMAT " changes how the table's files are read",
                       version->schema->id);
    return version->snapshot->id == previous->snapshot->id || emit_commit(scan, previous, error);
}
