#include "xt-paimon-manifest.h"

#define SMALL_MANIFEST_ENTRIES 10000
/* Blocks are decoded in tasks of about this many entries. */
#define CHUNK_ENTRIES 512

typedef struct {
    char *location;
    GBytes *content;
    XtAvroReader *reader;
} Container;

static void container_clear(Container *container)
{
    g_clear_pointer(&container->reader, xt_avro_reader_free);
    g_clear_pointer(&container->content, g_bytes_unref);
    g_free(container->location);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Container, container_clear)

static gboolean blame(const Container *container, GError **error)
{
    g_prefix_error(error, "%s: ", container->location);
    return FALSE;
}

static gboolean container_open(Container *container, XtJob *job, const char *root, const char *name, XtAvroCache *cache,
                               GError **error)
{
    XtView content;

    if (!*name || *name == '.' || strchr(name, '/'))
        return xt_fail(error, XT_ERROR_CORRUPT, "%s: \"%s\" is no name of a manifest", root, name);
    container->location = xt_location_join(root, "manifest/%s", name);
    container->content = xt_io_read(job, container->location, error);
    if (!container->content)
        return FALSE;
    content = xt_view_of_bytes(container->content);
    if (xt_view_has_prefix(content, "ORC") || xt_view_has_prefix(content, "PAR1"))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "%s is not Avro; copy the table to one with the default manifest.format", container->location);
    container->reader = xt_avro_reader_new(content, cache, error);
    return container->reader || blame(container, error);
}

gboolean xt_paimon_read_records(XtJob *job, const char *root, const char *name, XtAvroRecordFunc func, gpointer data,
                                GError **error)
{
    g_auto(Container) container = { 0 };

    return container_open(&container, job, root, name, NULL, error) &&
           (xt_avro_for_each(container.reader, func, data, error) || blame(&container, error));
}

static gboolean add_manifest(const XtAvroValue *record, gpointer data, GError **error)
{
    XtPaimonManifests *manifests = data;
    XtView name = xt_avro_as_view(xt_avro_get(record, "_FILE_NAME"));
    gint64 added = xt_avro_as_long(xt_avro_get(record, "_NUM_ADDED_FILES"), -1);
    gint64 deleted = xt_avro_as_long(xt_avro_get(record, "_NUM_DELETED_FILES"), -1);
    const XtAvroValue *stats = xt_avro_get(record, "_PARTITION_STATS");
    XtArena *arena = &manifests->arena;
    XtPaimonManifest *file = xt_arena_new0(arena, XtPaimonManifest, 1);

    if (!name.data || added < 0 || deleted < 0 || added > G_MAXINT32 || deleted > G_MAXINT32)
        return xt_fail(error, XT_ERROR_CORRUPT, "a manifest lacks its name or its counts");
    file->name = xt_arena_copy(arena, name).text;
    file->entries = added + deleted;
    file->has_deletes = deleted > 0;
    file->min_partition = xt_arena_copy(arena, xt_avro_as_view(xt_avro_get(stats, "_MIN_VALUES")));
    file->max_partition = xt_arena_copy(arena, xt_avro_as_view(xt_avro_get(stats, "_MAX_VALUES")));
    g_ptr_array_add(manifests->files, file);
    manifests->balance += added - deleted;
    return TRUE;
}

/* A file that was cut at the end of a block is valid Avro, so only what points to it can tell. */
static gboolean read_list(XtPaimonManifests *manifests, const XtPaimonList *list, GError **error)
{
    g_auto(Container) container = { 0 };
    const guint before = manifests->files->len;

    if (!list || !list->name)
        return TRUE;
    if (!container_open(&container, manifests->job, manifests->root, list->name, NULL, error))
        return FALSE;
    if ((gint64)g_bytes_get_size(container.content) < list->size)
        return xt_fail(error, XT_ERROR_CORRUPT,
                       "%s is cut short: its snapshot says it has %" G_GINT64_FORMAT " bytes; restore the file",
                       container.location, list->size);
    if (!xt_avro_for_each(container.reader, add_manifest, manifests, error))
        return blame(&container, error);
    return list->size >= 0 || !list->has_rows || manifests->files->len > before ||
           xt_job_risk(manifests->job, "summary-mismatch", error,
                       "%s seems cut short: it lists no manifest, and its snapshot counts rows in it",
                       container.location);
}

XtPaimonManifests *xt_paimon_manifests_read(XtJob *job, const char *root, const XtPaimonList *first,
                                            const XtPaimonList *second, GError **error)
{
    g_autoptr(XtPaimonManifests) manifests = g_new0(XtPaimonManifests, 1);

    *manifests = (XtPaimonManifests){ job, root, g_ptr_array_new() };
    if (!read_list(manifests, first, error) || !read_list(manifests, second, error))
        return NULL;
    return g_steal_pointer(&manifests);
}

void xt_paimon_manifests_free(XtPaimonManifests *manifests)
{
    g_ptr_array_unref(manifests->files);
    xt_arena_clear(&manifests->arena);
    g_free(manifests);
}

/* Gets entries that it may change. */
typedef gboolean (*ChunkFunc)(XtPaimonEntry *entries, gsize count, gpointer data, GError **error);

typedef struct {
    const XtPaimonManifests *manifests;
    const GPtrArray *files;
    XtAvroCache *cache;
    ChunkFunc func;
    gpointer data;
} Pass;

typedef struct {
    const Pass *pass;
    const Container *container;
    const XtPaimonEntryPlan *plan;
    GArray *blocks; /* of XtAvroBlock */
    GArray *starts; /* of guint: the first block of each chunk, and then the number of blocks */
} Manifest;

static gboolean read_chunk(gsize index, gpointer data, GError **error)
{
    const Manifest *manifest = data;
    const guint *starts = &g_array_index(manifest->starts, guint, index);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(XtPaimonEntry));
    g_auto(XtArena) arena = { 0 };

    for (guint i = starts[0]; i < starts[1]; i++) {
        if (!xt_paimon_entries_decode(manifest->plan, &g_array_index(manifest->blocks, XtAvroBlock, i), &arena, entries,
                                      error))
            return blame(manifest->container, error);
    }
    return manifest->pass->func((XtPaimonEntry *)(gpointer)entries->data, entries->len, manifest->pass->data, error);
}

static gboolean read_manifest(gsize index, gpointer data, GError **error)
{
    const Pass *pass = data;
    const XtPaimonManifest *file = pass->files->pdata[index];
    XtJob *job = pass->manifests->job;
    g_auto(Container) container = { 0 };
    g_auto(XtArena) arena = { 0 };
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(XtAvroBlock));
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(guint));
    Manifest manifest = { .pass = pass, .container = &container, .blocks = blocks, .starts = starts };

    if (!container_open(&container, job, pass->manifests->root, file->name, pass->cache, error))
        return FALSE;
    manifest.plan = xt_paimon_entry_plan(xt_avro_schema_root(xt_avro_reader_schema(container.reader)), &arena);
    for (gsize room = 0, entries = 0;;) {
        XtAvroBlock block;

        if (!xt_avro_reader_next(container.reader, &block, error))
            return blame(&container, error);
        if (room == 0 || block.count == 0) {
            g_array_append_val(starts, blocks->len);
            room = CHUNK_ENTRIES;
        }
        entries += block.count;
        if (block.count == 0 && (gint64)entries < file->entries)
            return xt_fail(error, XT_ERROR_CORRUPT,
                           "%s is cut short: it has %zu entries, and its list counts %" G_GINT64_FORMAT
                           "; restore the file",
                           container.location, entries, file->entries);
        if (block.count == 0)
            return xt_tasks_for_each(job, XT_WORK_CPU, starts->len - 1, read_chunk, &manifest, error);
        room -= MIN(room, block.count);
        g_array_append_val(blocks, block);
    }
}

static gboolean run_pass(const XtPaimonManifests *manifests, const GPtrArray *files, ChunkFunc func, gpointer data,
                         GError **error)
{
    g_autoptr(XtAvroCache) cache = xt_avro_cache_new();
    const gboolean are_small = manifests->balance <= (gint64)files->len * SMALL_MANIFEST_ENTRIES;
    Pass pass = { manifests, files, cache, func, data };

    /* Many at once would fill the memory if they are large. */
    return xt_tasks_for_each(manifests->job, are_small ? XT_WORK_IO : XT_WORK_CPU, files->len, read_manifest, &pass,
                             error);
}

/* A file can be added, deleted and added again at one level, so each delete undoes one add. In the set, mark N says
 * that an entry has an Nth delete, and mark MAX_DELETES + N that an add has used that up. */
#define MAX_DELETES 4

typedef struct {
    XtDigestSet *deletes; /* NULL to pass every entry on */
    gboolean any;
    XtPaimonEntriesFunc func;
    gpointer data;
} Filter;

static XtDigest identify(const XtPaimonEntry *entry, XtBuffer *scratch)
{
    scratch->len = 0;
    xt_buffer_put_le(scratch, (guint64)entry->level, 8);
    xt_paimon_put_place(scratch, entry->partition, entry->bucket, entry->name);
    return xt_digest(xt_buffer_view(scratch));
}

static gboolean note_deletes(XtPaimonEntry *entries, gsize count, gpointer deletes, GError **error)
{
    g_auto(XtBuffer) scratch = { 0 };

    for (gsize i = 0; i < count; i++) {
        guint8 mark = 1;

        if (entries[i].kind != XT_PAIMON_DELETE)
            continue;
        for (XtDigest id = identify(&entries[i], &scratch); xt_digest_set_add(deletes, id, mark) & mark;) {
            mark <<= 1;
            if (mark == 1 << MAX_DELETES)
                return xt_fail(error, XT_ERROR_REFUSED,
                               "the manifests delete %.*s more than %d times; run sys.compact_manifest on the table",
                               XT_VIEW_ARGS(entries[i].name), MAX_DELETES);
        }
    }
    return TRUE;
}

static gboolean is_undone(XtDigestSet *deletes, XtDigest id)
{
    guint8 marks = xt_digest_set_mark(deletes, id, 0);

    for (guint i = 0; i < MAX_DELETES && (marks >> i & 1); i++) {
        guint8 used = (guint8)(1 << (MAX_DELETES + i));

        if (!(xt_digest_set_mark(deletes, id, used) & used))
            return TRUE;
    }
    return FALSE;
}

static gboolean pass_on(XtPaimonEntry *entries, gsize count, gpointer data, GError **error)
{
    const Filter *filter = data;
    g_auto(XtBuffer) scratch = { 0 };
    gsize kept = 0;

    if (!filter->deletes)
        return filter->func(entries, count, filter->data, error);
    for (gsize i = 0; i < count; i++) {
        if (entries[i].kind == XT_PAIMON_ADD &&
            !(filter->any && is_undone(filter->deletes, identify(&entries[i], &scratch))))
            entries[kept++] = entries[i];
    }
    return filter->func(entries, kept, filter->data, error);
}

gboolean xt_paimon_manifests_each(const XtPaimonManifests *manifests, XtPaimonEntriesFunc func, gpointer data,
                                  GError **error)
{
    Filter filter = { .func = func, .data = data };

    return run_pass(manifests, manifests->files, pass_on, &filter, error);
}

gboolean xt_paimon_manifests_live(const XtPaimonManifests *manifests, XtPaimonEntriesFunc func, gpointer data,
                                  GError **error)
{
    g_autoptr(XtDigestSet) deletes = xt_digest_set_new();
    g_autoptr(GPtrArray) with_deletes = g_ptr_array_new();
    Filter filter = { .deletes = deletes, .func = func, .data = data };

    for (guint i = 0; i < manifests->files->len; i++) {
        if (((const XtPaimonManifest *)manifests->files->pdata[i])->has_deletes)
            g_ptr_array_add(with_deletes, manifests->files->pdata[i]);
    }
    filter.any = with_deletes->len > 0;
    return run_pass(manifests, with_deletes, note_deletes, deletes, error) &&
           run_pass(manifests, manifests->files, pass_on, &filter, error);
}
