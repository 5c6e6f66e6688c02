#include "xt-iceberg-deletes.h"

#include "xt-iceberg-metrics.h"
#include "xt-roaring.h"

typedef struct Delete Delete;

/* It lives in the arena of its XtIcebergDeletes. */
struct Delete {
    Delete *next;         /* for the same data file or partition */
    XtIcebergEntry entry; /* with metrics only if it is about several data files */
    const XtIcebergSpec *spec;
    XtFile file;
    gboolean is_vector;
    XtIcebergKeys *keys; /* for equality deletes */
    /* For position deletes of several data files, which are read once and kept as bitmaps: */
    GMutex loading;
    GHashTable *masks;
};

struct XtIcebergDeletes {
    const XtIcebergView *view;
    const XtIcebergSnapshot *changed_by;
    GMutex lock; /* while the manifests are read */
    XtArena arena;
    GPtrArray *all;
    /* Chains of Delete: */
    GHashTable *by_file;      /* by the path as the manifests spell it */
    GHashTable *by_partition; /* by xt_iceberg_reader_put_partition() */
    Delete *global;
    XtIcebergEquality *equality;
    XtTable *positions; /* how to read a position delete file */
};

struct XtIcebergMatch {
    XtIcebergDeletes *deletes;
    char *path;
    gint64 sequence;
    GPtrArray *positions; /* of Delete */
    GPtrArray *keys;      /* of XtIcebergKeys */
};

/* ---- The index ---- */

static XtTable *new_position_table(GError **error)
{
    g_autoptr(XtSchema) schema = xt_schema_new();
    XtTable *table;

    xt_field_add(schema->root, "file_path", (XtType){ .kind = XT_TYPE_STRING })->id = XT_ICEBERG_PATH_ID;
    xt_field_add(schema->root, "pos", (XtType){ .kind = XT_TYPE_LONG })->id = XT_ICEBERG_POSITION_ID;
    if (!xt_schema_seal(schema, error))
        return NULL;
    table = xt_table_new(schema);
    table->match = XT_MATCH_ID;
    xt_table_add_spec(table);
    return table;
}

static void chain(XtIcebergDeletes *deletes, GHashTable *index, XtView name, Delete *item)
{
    Delete *first = g_hash_table_lookup(index, &name);
    XtView *key;

    if (first) {
        item->next = first->next;
        first->next = item;
        return;
    }
    key = xt_arena_new0(&deletes->arena, XtView, 1);
    *key = xt_arena_copy(&deletes->arena, name);
    g_hash_table_insert(index, key, item);
}

static XtIcebergEntry copy_entry(const XtIcebergEntry *entry, const XtIcebergSpec *spec, XtArena *arena)
{
    XtNullable *partition = xt_arena_new0(arena, XtNullable, spec->count);
    gboolean is_shared = !xt_iceberg_metrics_referenced(entry).data;
    XtIcebergEntry copy = {
        .content = entry->content,
        .sequence = entry->sequence,
        .path = xt_arena_copy(arena, entry->path),
        .partition = partition,
        .rows = entry->rows,
        .equality_ids = xt_arena_copy(arena, entry->equality_ids),
        .offset = entry->offset,
        .length = entry->length,
    };

    for (guint i = XT_ICEBERG_NULLS; is_shared && i < XT_ICEBERG_METRIC_COUNT; i++)
        copy.metrics[i] = xt_arena_copy(arena, entry->metrics[i]);
    for (guint i = 0; i < spec->count; i++) {
        partition[i].is_null = entry->partition[i].is_null || !spec->fields[i].source;
        if (!partition[i].is_null)
            partition[i].value = xt_value_copy(&spec->fields[i].type, &entry->partition[i].value, arena);
    }
    return copy;
}

/* An equality delete file may leave out a column that its partition gives. */
static void give_partition(Delete *item, const XtSpec *model, XtArena *arena)
{
    XtNullable *values = xt_arena_new0(arena, XtNullable, model->count);

    item->file.spec = model;
    item->file.partition = values;
    for (guint i = 0; i < item->spec->count; i++)
        if (item->spec->fields[i].source)
            *values++ = item->entry.partition[i];
}

static Delete *new_delete(XtIcebergDeletes *deletes, const XtIcebergReader *reader, const XtIcebergEntry *entry,
                          GError **error)
{
    Delete *item = xt_arena_new0(&deletes->arena, Delete, 1);
    g_auto(XtBuffer) path = { 0 };

    g_mutex_init(&item->loading);
    g_ptr_array_add(deletes->all, item);
    item->spec = reader->spec;
    item->entry = copy_entry(entry, reader->spec, &deletes->arena);
    item->is_vector = xt_iceberg_entry_has_format(entry, XT_ICEBERG_PUFFIN);
    item->file = (XtFile){ .size = entry->size, .rows = entry->rows, .spec = deletes->positions->spec };
    if (!xt_location_resolve(&path, NULL, entry->path, error) ||
        (!item->is_vector && !xt_iceberg_entry_format(entry, &item->file.format, error)))
        return NULL;
    item->file.path = xt_arena_copy(&deletes->arena, xt_buffer_view(&path));
    if (entry->content == XT_ICEBERG_EQUALITY_DELETES)
        give_partition(item, deletes->view->table->specs->pdata[reader->spec_index], &deletes->arena);
    if (item->is_vector && (entry->content != XT_ICEBERG_POSITION_DELETES || !entry->referenced.len ||
                            entry->offset < 0 || entry->length < 0 || entry->length > (gint64)XT_MAX_BLOCK_BYTES)) {
        xt_fail(error, XT_ERROR_CORRUPT, "a deletion vector has no valid data file, offset or size");
        return NULL;
    }
    return item;
}

static gboolean add_delete(XtIcebergDeletes *deletes, const XtIcebergReader *reader, const XtIcebergEntry *entry,
                           GError **error)
{
    Delete *item = new_delete(deletes, reader, entry, error);
    XtView referenced = xt_iceberg_metrics_referenced(entry);
    g_auto(XtBuffer) partition = { 0 };

    if (!item)
        return FALSE;
    if (referenced.data) {
        chain(deletes, deletes->by_file, referenced, item);
        return TRUE;
    }
    xt_iceberg_reader_put_partition(reader, entry, &partition);
    if (entry->content == XT_ICEBERG_EQUALITY_DELETES &&
        !(item->keys =
              xt_iceberg_equality_add(deletes->equality, xt_buffer_view(&partition), &item->entry, &item->file, error)))
        return FALSE;
    if (item->keys && xt_iceberg_spec_is_unpartitioned(reader->spec)) {
        item->next = deletes->global;
        deletes->global = item;
    } else {
        chain(deletes, deletes->by_partition, xt_buffer_view(&partition), item);
    }
    return TRUE;
}

static gboolean take_entry(const XtIcebergReader *reader, const XtIcebergEntry *entry, gpointer data, GError **error)
{
    XtIcebergDeletes *deletes = data;
    gboolean done;

    if (entry->status == (deletes->changed_by ? XT_ICEBERG_EXISTING : XT_ICEBERG_DELETED))
        return TRUE;
    g_mutex_lock(&deletes->lock);
    done = add_delete(deletes, reader, entry, error);
    g_mutex_unlock(&deletes->lock);
    if (!done)
        g_prefix_error(error, "%s: ", reader->manifest->location);
    return done;
}

typedef struct {
    XtIcebergDeletes *deletes;
    const GPtrArray *list;
} Reading;

static gboolean read_manifest(gsize index, gpointer data, GError **error)
{
    const Reading *reading = data;
    const XtIcebergManifest *manifest = reading->list->pdata[index];
    const XtIcebergSnapshot *changed_by = reading->deletes->changed_by;
    const XtIcebergView *view = reading->deletes->view;

    if (!manifest->holds_deletes ||
        (changed_by ? manifest->snapshot_id != changed_by->id : xt_iceberg_manifest_live_files(manifest) == 0))
        return TRUE;
    return xt_iceberg_reader_for_each(view->job, view->cache, manifest, view->specs, take_entry, reading->deletes,
                                      error);
}

XtIcebergDeletes *xt_iceberg_deletes_read(const XtIcebergView *view, const GPtrArray *list,
                                          const XtIcebergSnapshot *changed_by, GError **error)
{
    g_autoptr(XtIcebergDeletes) deletes = g_new0(XtIcebergDeletes, 1);
    Reading reading = { deletes, list };

    g_mutex_init(&deletes->lock);
    deletes->view = view;
    deletes->changed_by = changed_by;
    deletes->all = g_ptr_array_new();
    deletes->by_file = g_hash_table_new(xt_view_key_hash, xt_view_key_equal);
    deletes->by_partition = g_hash_table_new(xt_view_key_hash, xt_view_key_equal);
    deletes->equality = xt_iceberg_equality_new(view);
    if (!(deletes->positions = new_position_table(error)) ||
        !xt_tasks_for_each(view->job, XT_WORK_IO, list->len, read_manifest, &reading, error))
        return NULL;
    return g_steal_pointer(&deletes);
}

void xt_iceberg_deletes_free(XtIcebergDeletes *deletes)
{
    if (!deletes)
        return;
    for (guint i = 0; i < deletes->all->len; i++) {
        Delete *item = deletes->all->pdata[i];

        g_clear_pointer(&item->masks, g_hash_table_unref);
        g_mutex_clear(&item->loading);
    }
    g_clear_pointer(&deletes->positions, xt_table_free);
    xt_iceberg_equality_free(deletes->equality);
    g_hash_table_unref(deletes->by_partition);
    g_hash_table_unref(deletes->by_file);
    g_ptr_array_unref(deletes->all);
    xt_arena_clear(&deletes->arena);
    g_mutex_clear(&deletes->lock);
    g_free(deletes);
}

/* ---- Which apply ---- */

gboolean xt_iceberg_deletes_may_touch(const XtIcebergDeletes *deletes, const XtIcebergManifest *manifest)
{
    if (deletes->global)
        return TRUE;
    for (guint i = 0; i < deletes->all->len; i++) {
        const Delete *item = deletes->all->pdata[i];

        /* One that names its data file applies to it under any spec. */
        if (item->spec->id != manifest->spec_id
                ? !item->keys
                : xt_iceberg_manifest_may_hold(manifest, item->spec, item->entry.partition))
            return TRUE;
    }
    return FALSE;
}

static gboolean may_name(const Delete *item, XtView path)
{
    XtView lower = xt_iceberg_metrics_bound(&item->entry, XT_ICEBERG_LOWER, XT_ICEBERG_PATH_ID);
    XtView upper = xt_iceberg_metrics_bound(&item->entry, XT_ICEBERG_UPPER, XT_ICEBERG_PATH_ID);

    return xt_view_compare(lower, path) <= 0 && (!upper.data || xt_view_compare(path, upper) <= 0);
}

static void match_chain(XtIcebergMatch *match, Delete *first, const XtIcebergEntry *entry)
{
    for (Delete *item = first; item; item = item->next) {
        if (!item->keys && item->entry.sequence >= entry->sequence && may_name(item, entry->path))
            g_ptr_array_add(match->positions, item);
        if (item->keys && item->entry.sequence > entry->sequence && !g_ptr_array_find(match->keys, item->keys, NULL) &&
            xt_iceberg_keys_may_hit(item->keys, &item->entry, entry))
            g_ptr_array_add(match->keys, item->keys);
    }
}

/* A vector replaces all position deletes of its file. */
static void prefer_vectors(GPtrArray *positions)
{
    guint vectors = 0;

    for (guint i = 0; i < positions->len; i++)
        if (((const Delete *)positions->pdata[i])->is_vector)
            positions->pdata[vectors++] = positions->pdata[i];
    if (vectors)
        g_ptr_array_set_size(positions, (gint)vectors);
}

XtIcebergMatch *xt_iceberg_deletes_match(XtIcebergDeletes *deletes, const XtIcebergReader *reader,
                                         const XtIcebergEntry *entry)
{
    Delete *of_file, *of_partition = NULL;
    g_autoptr(XtIcebergMatch) match = NULL;

    if (deletes->all->len == 0)
        return NULL;
    of_file = g_hash_table_lookup(deletes->by_file, &entry->path);
    if (g_hash_table_size(deletes->by_partition)) {
        g_auto(XtBuffer) partition = { 0 };
        XtView key;

        xt_iceberg_reader_put_partition(reader, entry, &partition);
        key = xt_buffer_view(&partition);
        of_partition = g_hash_table_lookup(deletes->by_partition, &key);
    }
    if (!of_file && !of_partition && !deletes->global)
        return NULL;
    match = g_new(XtIcebergMatch, 1);
    *match =
        (XtIcebergMatch){ deletes, xt_view_dup(entry->path), entry->sequence, g_ptr_array_new(), g_ptr_array_new() };
    match_chain(match, of_file, entry);
    match_chain(match, of_partition, entry);
    match_chain(match, deletes->global, entry);
    prefer_vectors(match->positions);
    return match->positions->len + match->keys->len > 0 ? g_steal_pointer(&match) : NULL;
}

void xt_iceberg_match_free(XtIcebergMatch *match)
{
    if (!match)
        return;
    g_ptr_array_unref(match->positions);
    g_ptr_array_unref(match->keys);
    g_free(match->path);
    g_free(match);
}

/* ---- Masks ---- */

static gboolean add_vector(XtJob *job, const Delete *item, XtBitmap *mask, GError **error)
{
    const XtIcebergEntry *entry = &item->entry;
    g_autoptr(XtInput) input = xt_input_open(job, item->file.path.text, item->file.size, error);
    g_autoptr(GBytes) blob = input ? xt_input_read(input, (guint64)entry->offset, (gsize)entry->length, error) : NULL;
    g_autoptr(XtBitmap) vector = NULL;

    if (!blob)
        return FALSE;
    if (!(vector = xt_roaring_read_blob(xt_view_of_bytes(blob), NULL, error))) {
        g_prefix_error(error, "%s: ", item->file.path.text);
        return FALSE;
    }
    if (xt_bitmap_cardinality(vector) != (guint64)entry->rows)
        return xt_fail(error, XT_ERROR_CORRUPT,
                       "%s: the vector at byte %" G_GINT64_FORMAT " has another size than its manifest says",
                       item->file.path.text, entry->offset);
    xt_bitmap_add_all(mask, vector);
    return TRUE;
}

typedef struct {
    const Delete *item;
    GHashTable *masks;
    XtView path; /* of the previous row, since they are sorted by it */
    XtBitmap *mask;
} Positions;

static gboolean add_position(const XtRow *row, gpointer data, GError **error)
{
    Positions *positions = data;
    const XtNullable *path = &row->values[0], *position = &row->values[1];

    if (path->is_null || position->is_null || position->value.integer < 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "%s: row %" G_GUINT64_FORMAT " has no path or no position",
                       positions->item->file.path.text, row->position);
    if (!positions->mask || !xt_view_equal(positions->path, path->value.bytes)) {
        g_autofree char *text = xt_view_dup(path->value.bytes);
        gpointer key = text;

        if (!g_hash_table_lookup_extended(positions->masks, text, &key, (gpointer *)&positions->mask)) {
            positions->mask = xt_bitmap_new();
            key = g_steal_pointer(&text);
            g_hash_table_insert(positions->masks, key, positions->mask);
        }
        positions->path = xt_view_of(key);
    }
    xt_bitmap_add(positions->mask, (guint64)position->value.integer);
    return TRUE;
}

/* Returns: (transfer full): of XtBitmap, by path. */
static GHashTable *read_positions(const XtIcebergDeletes *deletes, const Delete *item, GError **error)
{
    g_autoptr(GHashTable) masks =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)xt_bitmap_unref);
    const XtSchema *schema = deletes->positions->schema;
    XtRowQuery query = { deletes->positions, (const XtField *const *)schema->columns, 0, schema->column_count };
    Positions positions = { .item = item, .masks = masks };

    if (!xt_rows_read(deletes->view->job, &query, &item->file, add_position, &positions, error))
        return NULL;
    return g_steal_pointer(&masks);
}

static gboolean add_positions(const XtIcebergMatch *match, Delete *item, XtBitmap *mask, GError **error)
{
    g_autoptr(GHashTable) masks = NULL;
    const XtBitmap *positions;

    g_mutex_lock(&item->loading);
    masks = item->masks ? g_hash_table_ref(item->masks) : read_positions(match->deletes, item, error);
    if (masks && !item->masks && g_hash_table_size(masks) > 1)
        item->masks = g_hash_table_ref(masks);
    g_mutex_unlock(&item->loading);
    if (masks && (positions = g_hash_table_lookup(masks, match->path)))
        xt_bitmap_add_all(mask, positions);
    return masks != NULL;
}

gboolean xt_iceberg_match_apply(const XtIcebergMatch *match, XtFile *file, GError **error)
{
    g_autoptr(XtBitmap) mask = xt_bitmap_new();

    for (guint i = 0; i < match->positions->len; i++) {
        Delete *item = match->positions->pdata[i];

        if (item->is_vector ? !add_vector(match->deletes->view->job, item, mask, error)
                            : !add_positions(match, item, mask, error))
            return FALSE;
    }
    if (xt_bitmap_cardinality(mask) > 0)
        file->mask = g_steal_pointer(&mask);
    for (guint i = 0; i < match->keys->len; i++)
        if (!xt_iceberg_keys_mask(match->keys->pdata[i], match->sequence, file, error))
            return FALSE;
    return TRUE;
}
