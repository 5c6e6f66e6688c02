#include "xt-hudi-metadata.h"
#include "xt-hash.h"
#include "xt-hudi-record.h"
#include "xt-location.h"

struct XtHudiMetadata {
    XtJob *job;
    char *root;
    const XtHudiTimeline *data_timeline;
    XtHudiTimeline *timeline;
    XtHudiIndex *files;
    gboolean has_stats;
};

void xt_hudi_metadata_free(XtHudiMetadata *metadata)
{
    if (!metadata)
        return;
    g_clear_pointer(&metadata->files, xt_hudi_index_free);
    g_clear_pointer(&metadata->timeline, xt_hudi_timeline_free);
    g_free(metadata->root);
    g_free(metadata);
}

/* Commits before its own first instant went into the listing that it started with, or are archived there. */
static gboolean is_current(const XtHudiMetadata *metadata)
{
    const XtHudiTimeline *data = metadata->data_timeline;

    if (!xt_hudi_timeline_last_commit(metadata->timeline))
        return FALSE;
    for (gsize i = 0; i < data->count; i++) {
        if (xt_hudi_instant_is_commit(&data->instants[i]) &&
            !xt_hudi_is_committed(metadata->timeline, xt_view_of(data->instants[i].time)))
            return FALSE;
    }
    return TRUE;
}

/* Passes on @failure, unless it has the code @harmless. */
static gboolean tolerate(GError *failure, XtError harmless, GError **error)
{
    if (failure && !xt_error_is(failure, harmless)) {
        g_propagate_error(error, failure);
        return FALSE;
    }
    g_clear_error(&failure);
    return TRUE;
}

static gboolean open_index(XtHudiMetadata *metadata, const char *name, XtHudiIndex **index, GError **error)
{
    GError *failure = NULL;

    *index =
        xt_hudi_index_open(metadata->job, metadata->root, name, metadata->timeline, metadata->data_timeline, &failure);
    return tolerate(failure, XT_ERROR_REFUSED, error);
}

gboolean xt_hudi_metadata_open(XtJob *job, const char *root, const XtHudiConfig *config, const XtHudiTimeline *timeline,
                               XtHudiMetadata **metadata, GError **error)
{
    g_auto(GStrv) indexes = xt_hudi_config_list(config, "hoodie.table.metadata.partitions");
    g_autofree char *own_root = xt_location_join(root, XT_HUDI_METADATA_FOLDER);
    g_autoptr(XtHudiConfig) own_config = NULL;
    g_autoptr(XtHudiMetadata) opened = NULL;
    GError *failure = NULL;

    *metadata = NULL;
    if (!g_strv_contains((const char *const *)indexes, XT_HUDI_FILES_INDEX))
        return TRUE;
    if (!(own_config = xt_hudi_config_read(job, own_root, &failure)))
        return tolerate(failure, XT_ERROR_NOT_FOUND, error);
    opened = g_new0(XtHudiMetadata, 1);
    opened->job = job;
    opened->root = g_strdup(root);
    opened->data_timeline = timeline;
    opened->has_stats = g_strv_contains((const char *const *)indexes, XT_HUDI_STATS_INDEX);
    if (!(opened->timeline = xt_hudi_timeline_read(job, own_root, own_config, XT_LIST_NAMES, error)))
        return FALSE;
    if (!is_current(opened))
        return TRUE;
    if (!open_index(opened, XT_HUDI_FILES_INDEX, &opened->files, error))
        return FALSE;
    if (opened->files)
        *metadata = g_steal_pointer(&opened);
    return TRUE;
}

const XtHudiIndex *xt_hudi_metadata_files(const XtHudiMetadata *metadata)
{
    return metadata->files;
}

gboolean xt_hudi_metadata_open_stats(XtHudiMetadata *metadata, XtHudiIndex **index, GError **error)
{
    *index = NULL;
    return !metadata->has_stats || open_index(metadata, XT_HUDI_STATS_INDEX, index, error);
}

/* A deletion is an entry of negative size. */
static void collect_entry(XtView name, gint64 size, gboolean deleted, gpointer data)
{
    XtHudiListedFile file = { name, deleted ? -1 : MAX(size, 0) };

    g_array_append_val((GArray *)data, file);
}

static int compare_entries(gconstpointer a, gconstpointer b)
{
    return xt_view_compare(((const XtHudiListedFile *)a)->name, ((const XtHudiListedFile *)b)->name);
}

static gboolean is_ascending(const GArray *entries)
{
    const XtHudiListedFile *files = (const XtHudiListedFile *)(gconstpointer)entries->data;

    for (guint i = 1; i < entries->len; i++) {
        if (compare_entries(&files[i - 1], &files[i]) > 0)
            return FALSE;
    }
    return TRUE;
}

/* Fills @entries with what the records at @cursor add up to. They borrow from the cursor. */
static gboolean merge_entries(const XtHudiIndexCursor *cursor, GArray *entries, GError **error)
{
    XtHudiListedFile *files;
    guint kept = 0;

    g_array_set_size(entries, 0);
    for (guint i = 0; i < cursor->count; i++) {
        if (!xt_hudi_record_read_list(&cursor->versions[i], collect_entry, entries, error))
            return FALSE;
    }
    if (!is_ascending(entries))
        g_array_sort(entries, compare_entries); /* which is stable */
    files = (XtHudiListedFile *)(gpointer)entries->data;
    for (guint i = 0; i < entries->len; i++) {
        gboolean repeated = kept > 0 && xt_view_equal(files[kept - 1].name, files[i].name);

        if (files[i].size < 0)
            kept -= repeated;
        else if (repeated)
            files[kept - 1].size = MAX(files[kept - 1].size, files[i].size); /* a log file that grew */
        else
            files[kept++] = files[i];
    }
    g_array_set_size(entries, kept);
    return TRUE;
}

typedef struct {
    XtHudiIndexCursor *cursor;
    GArray *entries; /* of XtHudiListedFile */
} Lookup;

static Lookup lookup_new(const XtHudiMetadata *metadata)
{
    return (Lookup){ xt_hudi_index_cursor_new(metadata->files), g_array_new(FALSE, FALSE, sizeof(XtHudiListedFile)) };
}

static void lookup_clear(Lookup *lookup)
{
    xt_hudi_index_cursor_free(lookup->cursor);
    g_array_unref(lookup->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lookup, lookup_clear)

/* Keys come in ascending order. */
static gboolean look_up(Lookup *lookup, XtView key, gboolean *found, GError **error)
{
    g_array_set_size(lookup->entries, 0);
    if (!xt_hudi_index_seek(lookup->cursor, key, error))
        return FALSE;
    *found = lookup->cursor->key.data && xt_view_equal(lookup->cursor->key, key);
    return !*found || merge_entries(lookup->cursor, lookup->entries, error);
}

static gboolean list_partition(Lookup *lookup, XtView path, XtHudiPartitionFunc func, gpointer data, GError **error)
{
    g_autofree char *text = xt_view_dup(path);
    XtHudiPartition partition = { .path = xt_view_of(text) };
    gboolean found;

    if (!look_up(lookup, xt_hudi_partition_key(path), &found, error))
        return FALSE;
    partition.files = (XtHudiListedFile *)(gpointer)lookup->entries->data;
    partition.count = lookup->entries->len;
    return partition.count == 0 || func(&partition, data, error);
}

gboolean xt_hudi_metadata_list(XtHudiMetadata *metadata, XtHudiPartitionFunc func, gpointer data, GError **error)
{
    g_auto(Lookup) partitions = lookup_new(metadata);
    g_auto(Lookup) files = lookup_new(metadata);
    gboolean found;

    if (!look_up(&partitions, xt_view_of(XT_HUDI_PARTITIONS_KEY), &found, error))
        return FALSE;
    for (guint i = 0; i < partitions.entries->len; i++) {
        XtView key = g_array_index(partitions.entries, XtHudiListedFile, i).name;

        if (key.len && !list_partition(&files, xt_hudi_partition_path(key), func, data, error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_hudi_metadata_list_one(XtHudiMetadata *metadata, XtView path, XtHudiPartitionFunc func, gpointer data,
                                   GError **error)
{
    g_auto(Lookup) files = lookup_new(metadata);

    return list_partition(&files, path, func, data, error);
}
