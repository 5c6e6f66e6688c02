#include "xt-delta-checkpoint.h"
#include "xt-delta-replay.h"
#include "xt-parquet-writer.h"

#define ROW_GROUP_BYTES ((gsize)4 << 20)
#define PAGE_BYTES ((gsize)256 << 10)
#define TOMBSTONE_RETENTION_MS ((gint64)7 * 24 * 3600 * 1000) /* Delta's default for VACUUM */

typedef enum {
    GROUP,
    TEXT,
    INT,
    LONG,
    FLAG,
    TEXT_LIST,
    TEXT_MAP,
} Kind;

typedef struct Member {
    const char *name; /* NULL ends a list */
    Kind kind;
    const struct Member *members;
} Member;

static const Member vector_members[] = {
    { "storageType", TEXT }, { "pathOrInlineDv", TEXT }, { "offset", INT },
    { "sizeInBytes", INT },  { "cardinality", LONG },    { NULL },
};
/* put_action() relies on the order of these two. */
static const Member add_members[] = {
    { "path", TEXT },
    { "partitionValues", TEXT_MAP },
    { "size", LONG },
    { "modificationTime", LONG },
    { "dataChange", FLAG },
    { "stats", TEXT },
    { "deletionVector", GROUP, vector_members },
    { NULL },
};
static const Member remove_members[] = {
    { "path", TEXT },
    { "partitionValues", TEXT_MAP },
    { "size", LONG },
    { "deletionTimestamp", LONG },
    { "dataChange", FLAG },
    { "extendedFileMetadata", FLAG },
    { "deletionVector", GROUP, vector_members },
    { NULL },
};
static const Member format_members[] = { { "provider", TEXT }, { "options", TEXT_MAP }, { NULL } };
static const Member metadata_members[] = {
    { "id", TEXT },
    { "name", TEXT },
    { "description", TEXT },
    { "format", GROUP, format_members },
    { "schemaString", TEXT },
    { "partitionColumns", TEXT_LIST },
    { "configuration", TEXT_MAP },
    { "createdTime", LONG },
    { NULL },
};
static const Member protocol_members[] = {
    { "minReaderVersion", INT },
    { "minWriterVersion", INT },
    { "readerFeatures", TEXT_LIST },
    { "writerFeatures", TEXT_LIST },
    { NULL },
};
static const Member txn_members[] = { { "appId", TEXT }, { "version", LONG }, { "lastUpdated", LONG }, { NULL } };
static const Member action_members[] = {
    { "txn", GROUP, txn_members },           { "add", GROUP, add_members },
    { "remove", GROUP, remove_members },     { "metaData", GROUP, metadata_members },
    { "protocol", GROUP, protocol_members }, { NULL },
};

typedef struct {
    XtParquetSchema *schema;
    XtOutput *output;
    XtParquetWriter *writer;
    GMutex lock;             /* for the writer */
    GAsyncQueue *row_groups; /* of XtParquetBatch: those that are not full, and that no thread is filling */
    gint64 oldest_tombstone_ms;
} Writing;

static void writing_clear(Writing *writing)
{
    g_async_queue_unref(writing->row_groups);
    g_clear_pointer(&writing->writer, xt_parquet_writer_free);
    g_clear_pointer(&writing->output, xt_output_free);
    xt_parquet_schema_free(writing->schema);
    g_mutex_clear(&writing->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writing, writing_clear)

static XtParquetField field_of(const char *name, Kind kind, XtParquetRepetition repetition)
{
    static const XtParquetType types[] = {
        [GROUP] = XT_PARQUET_GROUP,    [TEXT] = XT_PARQUET_BYTE_ARRAY, [INT] = XT_PARQUET_INT32,
        [LONG] = XT_PARQUET_INT64,     [FLAG] = XT_PARQUET_BOOLEAN,    [TEXT_LIST] = XT_PARQUET_GROUP,
        [TEXT_MAP] = XT_PARQUET_GROUP,
    };

    return (XtParquetField){ .name = xt_view_of(name),
                             .repetition = repetition,
                             .type = types[kind],
                             .logical.kind = kind == TEXT ? XT_PARQUET_LOGICAL_STRING : XT_PARQUET_LOGICAL_NONE };
}

static void add_fields(XtParquetSchema *schema, const XtParquetField *parent, const Member *members)
{
    XtParquetField element = field_of("element", TEXT, XT_PARQUET_OPTIONAL);
    XtParquetField key = field_of("key", TEXT, XT_PARQUET_REQUIRED);
    XtParquetField value = field_of("value", TEXT, XT_PARQUET_OPTIONAL);

    for (const Member *member = members; member && member->name; member++) {
        XtParquetField field = field_of(member->name, member->kind, XT_PARQUET_OPTIONAL);

        if (member->kind == TEXT_LIST) {
            xt_parquet_schema_add(schema, xt_parquet_schema_add_list(schema, parent, &field), &element);
        } else if (member->kind == TEXT_MAP) {
            const XtParquetField *entry = xt_parquet_schema_add_map(schema, parent, &field);

            xt_parquet_schema_add(schema, entry, &key);
            xt_parquet_schema_add(schema, entry, &value);
        } else {
            add_fields(schema, xt_parquet_schema_add(schema, parent, &field), member->members);
        }
    }
}

static XtParquetSink *sink_of(XtParquetBatch *batch, const XtParquetField *field)
{
    return xt_parquet_batch_sink(batch, field->leaf);
}

static void put_levels(XtParquetBatch *batch, const XtParquetField *field, guint definition, guint rows)
{
    for (guint i = 0; rows && i < field->n_leaves; i++)
        xt_parquet_put_null_rows(xt_parquet_batch_sink(batch, field->leaf + i), definition, rows);
}

static void put_absent(XtParquetBatch *batch, const XtParquetField *field)
{
    put_levels(batch, field, field->max_definition - 1, 1);
}

static void put_empty(XtParquetBatch *batch, const XtParquetField *collection)
{
    put_levels(batch, collection, collection->max_definition, 1);
}

/* A negative @value is null. */
static void put_count(XtParquetBatch *batch, const XtParquetField *leaf, gint64 value)
{
    if (value < 0)
        put_absent(batch, leaf);
    else if (leaf->type == XT_PARQUET_INT32)
        xt_parquet_put_int32(sink_of(batch, leaf), 0, (gint32)value);
    else
        xt_parquet_put_int64(sink_of(batch, leaf), 0, value);
}

/* @value: NULL for null. */
static void put_entry(XtParquetBatch *batch, const XtParquetField *map, guint index, XtView key, const XtView *value)
{
    XtParquetSink *values = xt_parquet_batch_sink(batch, map->leaf + 1);

    xt_parquet_put_bytes(sink_of(batch, map), index > 0, key);
    if (value)
        xt_parquet_put_bytes(values, index > 0, *value);
    else
        xt_parquet_put_null(values, index > 0, map->first_child->max_definition);
}

static XtView text_of(JsonNode *node, XtBuffer *scratch)
{
    scratch->len = 0;
    xt_json_node_put_text(scratch, node);
    return xt_buffer_view(scratch);
}

static void put_json_map(XtParquetBatch *batch, const XtParquetField *map, JsonObject *object)
{
    g_auto(XtBuffer) scratch = { 0 };
    JsonObjectIter iter;
    const char *key;
    JsonNode *node;
    guint count = 0;

    json_object_iter_init_ordered(&iter, object);
    while (json_object_iter_next_ordered(&iter, &key, &node)) {
        XtView value = text_of(node, &scratch);

        if (xt_json_node_kind(node) != XT_JSON_NULL)
            put_entry(batch, map, count++, xt_view_of(key), &value);
    }
    if (count == 0)
        put_empty(batch, map);
}

static void put_json_group(XtParquetBatch *batch, const XtParquetField *group, JsonObject *object);

static void put_json(XtParquetBatch *batch, const XtParquetField *field, JsonNode *node)
{
    JsonObject *object = xt_json_node_object(node);
    JsonArray *array = xt_json_node_array(node);
    g_auto(XtBuffer) scratch = { 0 };
    gint64 number;

    if (field->logical.kind == XT_PARQUET_LOGICAL_MAP && object) {
        put_json_map(batch, field, object);
    } else if (field->logical.kind == XT_PARQUET_LOGICAL_LIST && array) {
        for (guint i = 0; i < xt_json_length(array); i++)
            xt_parquet_put_bytes(sink_of(batch, field), i > 0, text_of(xt_json_element(array, i), &scratch));
        if (xt_json_length(array) == 0)
            put_empty(batch, field);
    } else if (field->type == XT_PARQUET_GROUP && field->logical.kind == XT_PARQUET_LOGICAL_NONE && object) {
        put_json_group(batch, field, object);
    } else if (field->type == XT_PARQUET_BYTE_ARRAY && xt_json_node_string(node)) {
        xt_parquet_put_bytes(sink_of(batch, field), 0, text_of(node, &scratch));
    } else if ((field->type == XT_PARQUET_INT32 || field->type == XT_PARQUET_INT64) &&
               xt_json_node_int64(node, &number)) {
        put_count(batch, field, number);
    } else {
        put_absent(batch, field);
    }
}

static void put_json_group(XtParquetBatch *batch, const XtParquetField *group, JsonObject *object)
{
    for (const XtParquetField *field = group->first_child; field; field = field->next) {
        g_autofree char *name = xt_view_dup(field->name);

        put_json(batch, field, xt_json_get(object, name));
    }
}

/* Completes @rows rows that hold @action. */
static void put_other_actions(XtParquetBatch *batch, const XtParquetField *action, guint rows)
{
    for (const XtParquetField *other = action->parent->first_child; other; other = other->next) {
        if (other != action)
            put_levels(batch, other, 0, rows);
    }
}

static void put_vector(XtParquetBatch *batch, const XtParquetField *group, const XtDeltaVector *vector)
{
    const XtParquetField *field = group->first_child;

    if (!vector->storage) {
        put_absent(batch, group);
        return;
    }
    xt_parquet_put_bytes(sink_of(batch, field), 0, xt_view(&vector->storage, 1));
    xt_parquet_put_bytes(sink_of(batch, field = field->next), 0, vector->text);
    put_count(batch, field = field->next, vector->offset);
    put_count(batch, field = field->next, vector->size);
    put_count(batch, field->next, vector->cardinality);
}

static void put_partition(XtParquetBatch *batch, const XtParquetField *map, const XtDeltaAction *action)
{
    for (guint i = 0; i < action->partition_count; i++) {
        const XtDeltaPair *pair = &action->partition[i];

        put_entry(batch, map, i, pair->key, pair->value.len ? &pair->value : NULL);
    }
    if (action->is_remove && !action->has_partition)
        put_absent(batch, map);
    else if (action->partition_count == 0)
        put_empty(batch, map);
}

static void put_action(XtParquetBatch *batch, const XtParquetField *group, const XtDeltaAction *action)
{
    const XtParquetField *field = group->first_child;

    xt_parquet_put_bytes(sink_of(batch, field), 0, action->path);
    put_partition(batch, field = field->next, action);
    put_count(batch, field = field->next, action->size);
    put_count(batch, field = field->next, MAX(action->time_ms, 0));
    xt_parquet_put_boolean(sink_of(batch, field = field->next), 0, FALSE);
    field = field->next;
    if (action->is_remove)
        xt_parquet_put_boolean(sink_of(batch, field), 0, action->has_partition && action->size >= 0);
    else if (action->stats.len)
        xt_parquet_put_bytes(sink_of(batch, field), 0, action->stats);
    else
        put_absent(batch, field);
    put_vector(batch, field->next, &action->vector);
}

static void put_actions(const Writing *writing, XtParquetBatch *batch, const XtDeltaActions *actions, gboolean removes)
{
    const XtParquetField *group = xt_parquet_field_child(writing->schema->root, removes ? "remove" : "add");
    guint rows = 0;

    for (guint i = 0; i < actions->items->len; i++) {
        const XtDeltaAction *action = xt_delta_actions_at(actions, i);

        if (action->is_remove == removes && (!removes || action->time_ms >= writing->oldest_tombstone_ms)) {
            put_action(batch, group, action);
            rows++;
        }
    }
    put_other_actions(batch, group, rows);
}

static XtParquetBatch *new_row_group(const Writing *writing)
{
    static const XtParquetOptions options = { .codec = XT_PARQUET_ZSTD, .page_size = PAGE_BYTES };

    return xt_parquet_batch_new(writing->schema, &options);
}

static gboolean append(Writing *writing, XtParquetBatch *batch, GError **error)
{
    gboolean done;

    if (!xt_parquet_batch_finish(batch, error))
        return FALSE;
    g_mutex_lock(&writing->lock);
    done = xt_parquet_writer_append(writing->writer, batch, error);
    g_mutex_unlock(&writing->lock);
    return done;
}

static gboolean write_actions(XtDeltaActions *actions, gpointer data, GError **error)
{
    Writing *writing = data;
    g_autoptr(XtParquetBatch) batch = g_async_queue_try_pop(writing->row_groups);

    if (!batch)
        batch = new_row_group(writing);
    put_actions(writing, batch, actions, FALSE);
    put_actions(writing, batch, actions, TRUE);
    if (xt_parquet_batch_size(batch) >= ROW_GROUP_BYTES)
        return append(writing, batch, error);
    g_async_queue_push(writing->row_groups, g_steal_pointer(&batch));
    return TRUE;
}

static void put_head_action(const Writing *writing, XtParquetBatch *batch, const char *name, JsonObject *object)
{
    const XtParquetField *group = xt_parquet_field_child(writing->schema->root, name);

    put_json_group(batch, group, object);
    put_other_actions(batch, group, 1);
}

/* A row group of its own, at the start, where a reader that wants no more finds it at once. */
static gboolean write_head(Writing *writing, const XtDeltaHead *head, GError **error)
{
    g_autoptr(XtParquetBatch) batch = new_row_group(writing);

    put_head_action(writing, batch, "protocol", head->protocol);
    put_head_action(writing, batch, "metaData", head->metadata);
    return append(writing, batch, error);
}

static gboolean finish(Writing *writing, GError **error)
{
    g_autoptr(GError) failure = NULL;

    while (g_async_queue_length(writing->row_groups) > 0) {
        g_autoptr(XtParquetBatch) batch = g_async_queue_pop(writing->row_groups);

        if (!append(writing, batch, error))
            return FALSE;
    }
    if (!xt_parquet_writer_finish(writing->writer, error))
        return FALSE;
    if (xt_output_finish(writing->output, &failure) || xt_error_is(failure, XT_ERROR_CONFLICT))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean write_bytes(gpointer output, XtView bytes, GError **error)
{
    return xt_output_write(output, bytes, error);
}

gboolean xt_delta_checkpoint_write(const XtDeltaSegment *segment, const XtDeltaHead *head, GError **error)
{
    g_autofree char *location =
        xt_location_join(segment->log->folder, XT_DELTA_VERSION_FORMAT ".checkpoint.parquet", segment->version);
    g_auto(Writing) writing = {
        .schema = xt_parquet_schema_new(),
        .row_groups = g_async_queue_new_full((GDestroyNotify)xt_parquet_batch_free),
        .oldest_tombstone_ms = g_get_real_time() / 1000 - TOMBSTONE_RETENTION_MS,
    };

    g_mutex_init(&writing.lock);
    add_fields(writing.schema, NULL, action_members);
    if (!xt_parquet_schema_finish(writing.schema, error) ||
        !(writing.output = xt_output_new(segment->log->job, location, XT_WRITE_CREATE, error)))
        return FALSE;
    writing.writer = xt_parquet_writer_new(writing.schema, write_bytes, writing.output);
    return write_head(&writing, head, error) &&
           xt_delta_replay(segment, XT_DELTA_READ_STATS | XT_DELTA_READ_REMOVES, write_actions, &writing, error) &&
           finish(&writing, error);
}
