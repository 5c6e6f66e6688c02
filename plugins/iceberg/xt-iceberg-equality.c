#include "xt-iceberg-equality.h"

#include "xt-iceberg-metrics.h"
#include "xt-iceberg-table.h"
#include "xt-iceberg-value.h"

#define ROWS_PER_SET 1000000
#define ROWS_IN_MEMORY 2500000

typedef struct {
    const XtFile *file;
    gint64 sequence;
} Member;

struct XtIcebergKeys {
    XtIcebergEquality *owner;
    XtRowQuery query;
    GArray *members;
    gint64 rows;
    GMutex loading;
    XtKeyMerge *merge; /* of gint64: the highest sequence number that deletes the key */
    guint users;       /* these two under the owner's lock */
    GList *link;       /* in the owner's queue, or NULL */
};

struct XtIcebergEquality {
    const XtIcebergView *view;
    GPtrArray *sets;
    GHashTable *open_sets;   /* by partition and columns: the one that has room */
    GPtrArray *older_tables; /* for columns that have been dropped */
    GMutex lock;             /* of the rest */
    GQueue loaded;           /* the longest unused first */
    gint64 loaded_rows;
};

static void keys_free(gpointer data)
{
    XtIcebergKeys *keys = data;

    g_clear_pointer(&keys->merge, xt_key_merge_free);
    g_mutex_clear(&keys->loading);
    g_array_unref(keys->members);
    g_free((gpointer)keys->query.columns);
    g_free(keys);
}

XtIcebergEquality *xt_iceberg_equality_new(const XtIcebergView *view)
{
    XtIcebergEquality *equality = g_new0(XtIcebergEquality, 1);

    equality->view = view;
    equality->sets = g_ptr_array_new_with_free_func(keys_free);
    equality->open_sets = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    equality->older_tables = g_ptr_array_new_with_free_func((GDestroyNotify)xt_table_free);
    g_mutex_init(&equality->lock);
    return equality;
}

void xt_iceberg_equality_free(XtIcebergEquality *equality)
{
    g_queue_clear(&equality->loaded);
    g_mutex_clear(&equality->lock);
    g_hash_table_unref(equality->open_sets);
    g_ptr_array_unref(equality->sets);
    g_ptr_array_unref(equality->older_tables);
    g_free(equality);
}

/* Returns: whether @table has all the columns; then @query reads them. */
static gboolean bind_query(XtRowQuery *query, const XtTable *table, XtView encoded_ids)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    XtIcebergItems ids = xt_iceberg_items(encoded_ids);
    gint64 id;

    while (xt_iceberg_items_next(&ids, &id)) {
        XtField *column = id >= 0 && id <= G_MAXINT32 ? xt_schema_find_id(table->schema, (gint32)id) : NULL;

        if (!column || column->column < 0)
            return FALSE;
        g_ptr_array_add(columns, column);
    }
    if (columns->len == 0)
        return FALSE;
    *query = (XtRowQuery){ .table = table, .key_count = columns->len, .count = columns->len };
    query->columns = (const XtField *const *)g_ptr_array_free(g_steal_pointer(&columns), FALSE);
    return TRUE;
}

/* A delete still holds after its column is dropped, so the newest schema that has the columns is used. */
static gboolean find_query(XtIcebergEquality *equality, const XtIcebergEntry *entry, XtRowQuery *query, GError **error)
{
    const XtIcebergMetadata *metadata = equality->view->metadata;
    guint count = xt_json_length(metadata->schemas);

    if (bind_query(query, equality->view->table, entry->equality_ids))
        return TRUE;
    for (guint age = 0; age < count; age++) {
        if (age == equality->older_tables->len) {
            gint64 id = xt_json_get_int64(xt_iceberg_object_at(metadata->schemas, count - 1 - age), "schema-id", 0);
            XtTable *table = xt_iceberg_table_new(metadata, id, error);

            if (!table)
                return FALSE;
            xt_table_add_spec(table);
            g_ptr_array_add(equality->older_tables, table);
        }
        if (bind_query(query, equality->older_tables->pdata[age], entry->equality_ids))
            return TRUE;
    }
    return xt_fail(error, XT_ERROR_REFUSED,
                   "the delete file %.*s compares columns that are nested types, or in no schema of the table; run "
                   "rewrite_data_files on the source",
                   XT_VIEW_ARGS(entry->path));
}

XtIcebergKeys *xt_iceberg_equality_add(XtIcebergEquality *equality, XtView partition, const XtIcebergEntry *entry,
                                       const XtFile *file, GError **error)
{
    gint64 rows = CLAMP(entry->rows, 0, G_MAXINT32) + 1;
    Member member = { file, entry->sequence };
    g_auto(XtBuffer) buffer = { 0 };
    g_autoptr(GBytes) name = NULL;
    XtIcebergKeys *keys;

    xt_buffer_put_varint(&buffer, partition.len);
    xt_buffer_put_view(&buffer, partition);
    xt_buffer_put_view(&buffer, entry->equality_ids);
    name = xt_buffer_steal_bytes(&buffer);
    keys = g_hash_table_lookup(equality->open_sets, name);
    if (!keys || keys->rows + rows > ROWS_PER_SET) {
        XtRowQuery query;

        if (!find_query(equality, entry, &query, error))
            return NULL;
        keys = g_new(XtIcebergKeys, 1);
        *keys = (XtIcebergKeys){ equality, query, g_array_new(FALSE, FALSE, sizeof(Member)) };
        g_mutex_init(&keys->loading);
        g_ptr_array_add(equality->sets, keys);
        g_hash_table_insert(equality->open_sets, g_bytes_ref(name), keys);
    }
    keys->rows += rows;
    g_array_append_val(keys->members, member);
    return keys;
}

static gboolean read_bound(const XtIcebergEntry *entry, XtIcebergMetric metric, const XtField *column, XtValue *value)
{
    XtView bound = xt_iceberg_metrics_bound(entry, metric, column->id);

    return bound.data && xt_iceberg_value_decode(&column->type, bound, value);
}

static gboolean lies_below(const XtIcebergEntry *low, const XtIcebergEntry *high, const XtField *column)
{
    XtValue upper, lower;

    return read_bound(low, XT_ICEBERG_UPPER, column, &upper) && read_bound(high, XT_ICEBERG_LOWER, column, &lower) &&
           xt_value_compare(&column->type, &upper, &lower) < 0;
}

gboolean xt_iceberg_keys_may_hit(const XtIcebergKeys *keys, const XtIcebergEntry *deletes, const XtIcebergEntry *data)
{
    for (guint i = 0; i < keys->query.count; i++) {
        const XtField *column = keys->query.columns[i];

        /* Bounds say nothing of null and NaN, and neither the order of UUIDs nor nested null counts are agreed on. */
        if (column->depth > 1 || column->type.kind == XT_TYPE_UUID || xt_type_holds(&column->type) == XT_HOLDS_REAL ||
            (xt_iceberg_metrics_count(deletes, XT_ICEBERG_NULLS, column->id) != 0 &&
             xt_iceberg_metrics_count(data, XT_ICEBERG_NULLS, column->id) != 0))
            continue;
        if (lies_below(deletes, data, column) || lies_below(data, deletes, column))
            return FALSE;
    }
    return TRUE;
}

typedef struct {
    XtKeyMerge *merge;
    gint64 sequence;
} Loading;

static gboolean add_key(const XtRow *row, gpointer data, GError **error)
{
    const Loading *loading = data;
    gint64 *sequence = xt_key_merge_add(loading->merge, row->key, NULL);

    *sequence = MAX(*sequence, loading->sequence);
    return TRUE;
}

/* Returns: @file, fit to be read with the query's table. */
static XtFile for_query(const XtIcebergKeys *keys, const XtFile *file)
{
    XtFile copy = *file;

    if (keys->query.table != keys->owner->view->table)
        copy.spec = keys->query.table->spec;
    return copy;
}

static gboolean load(XtIcebergKeys *keys, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keys->loading);
    g_autoptr(XtKeyMerge) merge = NULL;

    (void)locker;
    if (keys->merge)
        return TRUE;
    merge = xt_key_merge_new(sizeof(gint64));
    for (guint i = 0; i < keys->members->len; i++) {
        const Member *member = &g_array_index(keys->members, Member, i);
        XtFile file = for_query(keys, member->file);
        Loading loading = { merge, member->sequence };

        if (!xt_rows_read(keys->owner->view->job, &keys->query, &file, add_key, &loading, error))
            return FALSE;
    }
    keys->merge = g_steal_pointer(&merge);
    return TRUE;
}

/* Keeps @keys in memory, and makes room for it by dropping sets that nobody uses. */
static void hold(XtIcebergKeys *keys)
{
    XtIcebergEquality *equality = keys->owner;

    g_mutex_lock(&equality->lock);
    keys->users++;
    if (keys->link)
        g_queue_delete_link(&equality->loaded, keys->link);
    else
        equality->loaded_rows += keys->rows;
    g_queue_push_tail(&equality->loaded, keys);
    keys->link = equality->loaded.tail;
    for (GList *link = equality->loaded.head, *next; link && equality->loaded_rows > ROWS_IN_MEMORY; link = next) {
        XtIcebergKeys *other = link->data;

        next = link->next;
        if (other->users)
            continue;
        g_clear_pointer(&other->merge, xt_key_merge_free);
        equality->loaded_rows -= other->rows;
        other->link = NULL;
        g_queue_delete_link(&equality->loaded, link);
    }
    g_mutex_unlock(&equality->lock);
}

static gboolean is_newer(gpointer entry, const XtRow *row, gpointer sequence)
{
    return *(const gint64 *)entry > *(const gint64 *)sequence;
}

gboolean xt_iceberg_keys_mask(XtIcebergKeys *keys, gint64 sequence, XtFile *file, GError **error)
{
    XtFile copy = for_query(keys, file);
    gboolean done;

    hold(keys);
    done = load(keys, error) &&
           xt_key_merge_mask(keys->merge, keys->owner->view->job, &keys->query, &copy, is_newer, &sequence, error);
    file->mask = copy.mask;
    g_mutex_lock(&keys->owner->lock);
    keys->users--;
    g_mutex_unlock(&keys->owner->lock);
    return done;
}
