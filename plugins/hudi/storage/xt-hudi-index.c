#include "xt-hudi-index.h"
#include "xt-hudi-commit.h"
#include "xt-hudi-log.h"
#include "xt-hudi-metadata.h"
#include "xt-hudi-name.h"
#include "xt-location.h"

#define EMPTY_DELETE_BLOCK_SIZE 9 /* the most that a version, a length and an empty list take */

/* A base file, or one block of a log file. */
typedef struct {
    const char *location;
    char *instant; /* of a block */
    XtHFile *hfile;
    XtAvroSchema *schema;
} Layer;

typedef struct {
    XtHudiName name;
    const XtEntry *entry;
} GroupFile;

struct XtHudiIndex {
    GPtrArray *layers; /* of Layer, oldest first within each file group */
    GPtrArray *inputs, *logs, *locations;
};

struct XtHudiIndexPlace {
    XtHFileCursor cursor;
    gboolean current; /* it stands at the merged cursor's key */
};

typedef struct {
    XtHudiIndex *index;
    XtJob *job;
    const char *folder;
    const XtHudiTimeline *timeline, *data_timeline;
    XtAvroCache *schemas;
    GHashTable *writers; /* the set of the instants that have a block in some log */
    XtView base_time;    /* of the newest base file */
    gboolean is_stats;   /* where a block that is passed over loses nothing but the chance to skip files */
} Opening;

gboolean xt_hudi_is_committed(const XtHudiTimeline *timeline, XtView time)
{
    const XtHudiInstant *instant = xt_hudi_timeline_find(timeline, time);
    const char *start;

    if (instant)
        return instant->state == XT_HUDI_COMPLETED;
    start = xt_hudi_timeline_start(timeline);
    return start && xt_view_compare(time, xt_view_of(start)) < 0;
}

static void layer_free(gpointer data)
{
    Layer *layer = data;

    xt_hfile_free(layer->hfile);
    g_clear_pointer(&layer->schema, xt_avro_schema_unref);
    g_free(layer->instant);
    g_free(layer);
}

static const char *locate(Opening *opening, const GroupFile *file)
{
    char *location = xt_location_join(opening->folder, "%s", file->entry->name);

    g_ptr_array_add(opening->index->locations, location);
    return location;
}

/* @block says where in @input the HFile is. */
static gboolean add_layer(Opening *opening, const char *location, XtInput *input, const XtHudiBlock *block,
                          GError **error)
{
    Layer *layer = g_new0(Layer, 1);
    XtView schema = block->header[XT_HUDI_HEADER_SCHEMA];

    g_ptr_array_add(opening->index->layers, layer);
    layer->location = location;
    layer->instant = g_strdup(block->header[XT_HUDI_HEADER_INSTANT].text);
    layer->hfile = xt_hfile_open(input, block->content_offset, block->content_size, error);
    if (layer->hfile)
        layer->schema =
            xt_avro_cache_parse(opening->schemas, schema.data ? schema : xt_hfile_schema(layer->hfile), error);
    if (!layer->schema)
        g_prefix_error(error, "%s: ", location);
    return layer->schema != NULL;
}

static gboolean add_base(Opening *opening, const GroupFile *file, GError **error)
{
    const char *location = locate(opening, file);
    XtInput *input = xt_input_open(opening->job, location, file->entry->size, error);

    if (!input)
        return FALSE;
    g_ptr_array_add(opening->index->inputs, input);
    return xt_input_verify(input, error) &&
           add_layer(opening, location, input, &(XtHudiBlock){ .content_size = xt_input_size(input) }, error);
}

static void roll_back(GPtrArray *layers, const char *instant)
{
    for (guint i = layers->len; instant && i-- > 0;) {
        if (g_strcmp0(((Layer *)layers->pdata[i])->instant, instant) == 0)
            g_ptr_array_remove_index(layers, i);
    }
}

static gboolean block_counts(const Opening *opening, const XtHudiBlock *block)
{
    XtView time = block->header[XT_HUDI_HEADER_INSTANT];
    const XtHudiInstant *of_data = time.data ? xt_hudi_timeline_find(opening->data_timeline, time) : NULL;

    if (block->type == XT_HUDI_BLOCK_DELETE && (opening->is_stats || block->content_size <= EMPTY_DELETE_BLOCK_SIZE))
        return FALSE;
    return time.data && xt_hudi_is_committed(opening->timeline, time) &&
           (!of_data || of_data->state == XT_HUDI_COMPLETED);
}

static gboolean add_log(Opening *opening, const GroupFile *file, GError **error)
{
    const char *location = locate(opening, file);
    XtHudiLog *log = xt_hudi_log_open(opening->job, location, file->entry->size, error);
    XtHudiBlock block;

    if (!log)
        return FALSE;
    g_ptr_array_add(opening->index->logs, log);
    while (xt_hudi_log_next(log, &block, error)) {
        if (block.type == XT_HUDI_BLOCK_END)
            return TRUE;
        /* A torn block is harmless if its writer failed, but nothing in it says whose it is. */
        if (block.type == XT_HUDI_BLOCK_CORRUPT && !opening->is_stats)
            return xt_fail(error, XT_ERROR_CORRUPT, "%s: the block at byte %" G_GUINT64_FORMAT " is torn", location,
                           block.offset);
        if (block.type == XT_HUDI_BLOCK_COMMAND) {
            roll_back(opening->index->layers, block.header[XT_HUDI_HEADER_TARGET_INSTANT].text);
            continue;
        }
        if (block.header[XT_HUDI_HEADER_INSTANT].data)
            g_hash_table_add(opening->writers, g_strdup(block.header[XT_HUDI_HEADER_INSTANT].text));
        if (!block_counts(opening, &block))
            continue;
        if (block.type != XT_HUDI_BLOCK_HFILE || block.header[XT_HUDI_HEADER_COMPACTED_TIMES].data)
            return xt_fail(error, XT_ERROR_REFUSED, "%s: the block at byte %" G_GUINT64_FORMAT " is no plain HFile",
                           location, block.offset);
        /* Only now is it known that its writer has finished, and with that its checksums. */
        if (!xt_input_verify(xt_hudi_log_input(log), error) ||
            !add_layer(opening, location, xt_hudi_log_input(log), &block, error))
            return FALSE;
    }
    return FALSE;
}

/* Since table version 8, a log belongs to the base file that was planned last before its writer completed. */
static gboolean log_follows(const Opening *opening, const GroupFile *log, const GroupFile *base)
{
    const XtHudiInstant *writer = xt_hudi_timeline_find(opening->timeline, log->name.time);
    XtView time = writer && writer->completion_time ? xt_view_of(writer->completion_time) : log->name.time;

    return !base || xt_view_compare(time, base->name.time) >= 0;
}

static gboolean add_group(Opening *opening, const GroupFile *files, guint count, GError **error)
{
    const GroupFile *base = NULL;

    for (guint i = 0; i < count; i++) {
        if (files[i].name.kind == XT_HUDI_NAME_BASE && xt_hudi_is_committed(opening->timeline, files[i].name.time))
            base = &files[i];
    }
    if (base && xt_view_compare(base->name.time, opening->base_time) > 0)
        opening->base_time = base->name.time;
    if (base && !add_base(opening, base, error))
        return FALSE;
    for (guint i = 0; i < count; i++) {
        if (files[i].name.kind == XT_HUDI_NAME_LOG && log_follows(opening, &files[i], base) &&
            !add_log(opening, &files[i], error))
            return FALSE;
    }
    return TRUE;
}

static int compare_files(gconstpointer left, gconstpointer right)
{
    const XtHudiName *a = &((const GroupFile *)left)->name, *b = &((const GroupFile *)right)->name;
    int order = xt_view_compare(a->file_id, b->file_id);

    return order ? order : xt_hudi_name_compare_logs(a, b);
}

static gboolean add_groups(Opening *opening, const XtListing *listing, GError **error)
{
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(GroupFile));
    const GroupFile *files;

    for (gsize i = 0; i < listing->count; i++) {
        GroupFile file = { xt_hudi_name_parse(xt_view_of(listing->entries[i].name)), &listing->entries[i] };

        if (file.name.kind == XT_HUDI_NAME_LOG || xt_view_is(file.name.extension, ".hfile"))
            g_array_append_val(array, file);
    }
    g_array_sort(array, compare_files);
    files = (const GroupFile *)(gconstpointer)array->data;
    for (guint start = 0, end = 0; start < array->len; start = end) {
        while (end < array->len && xt_view_equal(files[end].name.file_id, files[start].name.file_id))
            end++;
        if (!add_group(opening, files + start, end - start, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_wrote_nothing(const Opening *opening, const XtHudiInstant *instant, GError **error)
{
    g_autoptr(XtHudiCommit) commit =
        xt_hudi_commit_read(opening->job, opening->timeline, instant, XT_HUDI_COMMIT_WHOLE, error);

    for (guint i = 0; commit && i < commit->writes->len; i++) {
        const XtHudiWrite *write = &g_array_index(commit->writes, XtHudiWrite, i);

        if (xt_view_is(write->partition, XT_HUDI_FILES_INDEX) && write->size > 0)
            return xt_fail(error, XT_ERROR_CORRUPT,
                           "%s/%s lacks what commit %s wrote to it: it is missing or cut short", opening->folder,
                           write->name.text, instant->time);
    }
    return commit != NULL;
}

/* A log that is cut between two blocks still parses, and a listing without a commit's files is a wrong one. */
static gboolean check_whole(const Opening *opening, GError **error)
{
    for (gsize i = 0; !opening->is_stats && i < opening->timeline->count; i++) {
        const XtHudiInstant *instant = &opening->timeline->instants[i];
        const XtView time = xt_view_of(instant->time);

        if (xt_hudi_instant_is_commit(instant) && xt_view_compare(time, opening->base_time) > 0 &&
            !g_hash_table_contains(opening->writers, instant->time) &&
            xt_hudi_timeline_find(opening->data_timeline, time) && !check_wrote_nothing(opening, instant, error))
            return FALSE;
    }
    return TRUE;
}

XtHudiIndex *xt_hudi_index_open(XtJob *job, const char *root, const char *name, const XtHudiTimeline *timeline,
                                const XtHudiTimeline *data_timeline, GError **error)
{
    g_autofree char *folder = xt_location_join(root, XT_HUDI_METADATA_FOLDER "/%s", name);
    g_autoptr(XtListing) listing = xt_io_list(job, folder, NULL, XT_LIST_DETAILS, error);
    g_autoptr(XtAvroCache) schemas = xt_avro_cache_new();
    g_autoptr(XtHudiIndex) index = g_new0(XtHudiIndex, 1);
    g_autoptr(GHashTable) writers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Opening opening = { index,         job,     folder,  timeline,
                        data_timeline, schemas, writers, .is_stats = g_str_equal(name, XT_HUDI_STATS_INDEX) };

    index->layers = g_ptr_array_new_with_free_func(layer_free);
    index->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)xt_input_free);
    index->logs = g_ptr_array_new_with_free_func((GDestroyNotify)xt_hudi_log_free);
    index->locations = g_ptr_array_new_with_free_func(g_free);
    return listing && add_groups(&opening, listing, error) && check_whole(&opening, error) ? g_steal_pointer(&index)
                                                                                           : NULL;
}

const GPtrArray *xt_hudi_index_locations(const XtHudiIndex *index)
{
    return index->locations;
}

void xt_hudi_index_free(XtHudiIndex *index)
{
    if (!index)
        return;
    g_ptr_array_unref(index->layers);
    g_ptr_array_unref(index->inputs);
    g_ptr_array_unref(index->logs);
    g_ptr_array_unref(index->locations);
    g_free(index);
}

const XtHFile *xt_hudi_index_base(const XtHudiIndex *index, const char *schema, const char **location)
{
    const Layer *first = index->layers->len ? index->layers->pdata[0] : NULL;

    if (!first || first->instant || index->inputs->len != 1 || !xt_view_is(xt_hfile_schema(first->hfile), schema))
        return NULL;
    *location = first->location;
    return first->hfile;
}

XtHudiIndexCursor *xt_hudi_index_cursor_new(const XtHudiIndex *index)
{
    XtHudiIndexCursor *cursor = g_new0(XtHudiIndexCursor, 1);

    cursor->index = index;
    cursor->versions = g_new0(XtHudiVersion, index->layers->len);
    cursor->places = g_new0(struct XtHudiIndexPlace, index->layers->len);
    for (guint i = 0; i < index->layers->len; i++)
        cursor->places[i].cursor.file = ((const Layer *)index->layers->pdata[i])->hfile;
    return cursor;
}

XtHudiIndexCursor *xt_hudi_index_log_cursor_new(const XtHudiIndex *index)
{
    XtHudiIndexCursor *cursor = xt_hudi_index_cursor_new(index);

    cursor->first_layer = 1;
    return cursor;
}

void xt_hudi_index_cursor_free(XtHudiIndexCursor *cursor)
{
    if (!cursor)
        return;
    for (guint i = 0; i < cursor->index->layers->len; i++)
        xt_hfile_cursor_clear(&cursor->places[i].cursor);
    g_free(cursor->places);
    g_free(cursor->versions);
    g_free(cursor);
}

/* Seeks @key in every layer, or with NULL steps past the current key, and then gathers the lowest key's records. */
static gboolean move(XtHudiIndexCursor *cursor, const XtView *key, GError **error)
{
    const GPtrArray *layers = cursor->index->layers;

    cursor->key = (XtView){ 0 };
    cursor->count = 0;
    for (guint i = cursor->first_layer; i < layers->len; i++) {
        struct XtHudiIndexPlace *place = &cursor->places[i];
        const Layer *layer = layers->pdata[i];
        int order;

        if (key ? !xt_hfile_seek(&place->cursor, *key, error)
                : place->current && !xt_hfile_next(&place->cursor, error)) {
            g_prefix_error(error, "%s: ", layer->location);
            return FALSE;
        }
        place->current = FALSE;
        if (!place->cursor.key.data)
            continue;
        order = cursor->count ? xt_view_compare(place->cursor.key, cursor->key) : -1;
        if (order > 0)
            continue;
        for (guint before = 0; order < 0 && cursor->count && before < i; before++)
            cursor->places[before].current = FALSE;
        if (order < 0)
            cursor->count = 0;
        place->current = TRUE;
        cursor->key = place->cursor.key;
        cursor->versions[cursor->count++] =
            (XtHudiVersion){ place->cursor.value, xt_avro_schema_root(layer->schema), layer->location };
    }
    return TRUE;
}

gboolean xt_hudi_index_seek(XtHudiIndexCursor *cursor, XtView key, GError **error)
{
    return move(cursor, &key, error);
}

gboolean xt_hudi_index_next(XtHudiIndexCursor *cursor, GError **error)
{
    return move(cursor, NULL, error);
}
