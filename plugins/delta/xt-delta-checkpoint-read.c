#include "xt-delta-checkpoint.h"
#include "xt-delta-rows.h"

#define BATCH_ACTIONS 512
#define BATCH_BYTES ((gsize)2 << 20)

/* Any of them may be NULL. */
typedef struct {
    gboolean is_remove;
    const XtParquetField *action, *path, *partition, *size, *time, *stats, *parsed_stats;
    const XtParquetField *storage, *vector_text, *offset, *vector_size, *cardinality;
} Columns;

typedef struct {
    XtJob *job;
    const XtDeltaParquet *parquet;
    XtDeltaReadFlags flags;
    XtDeltaActionsFunc func;
    gpointer data;
} Reading;

typedef struct {
    const Reading *reading;
    XtDeltaActions *actions;
} Delivery;

static Columns find_columns(const Reading *reading, gboolean is_remove)
{
    const XtParquetField *action =
        xt_parquet_field_child(reading->parquet->footer->schema.root, is_remove ? "remove" : "add");
    const XtParquetField *vector = xt_parquet_field_child(action, "deletionVector");
    const XtParquetField *with_stats = (reading->flags & XT_DELTA_READ_STATS) && !is_remove ? action : NULL;

    return (Columns){
        .is_remove = is_remove,
        .action = action,
        .path = xt_parquet_field_child(action, "path"),
        .partition = xt_parquet_field_child(action, "partitionValues"),
        .size = xt_parquet_field_child(action, "size"),
        .time = xt_parquet_field_child(action, is_remove ? "deletionTimestamp" : "modificationTime"),
        .stats = xt_parquet_field_child(with_stats, "stats"),
        .parsed_stats = xt_parquet_field_child(with_stats, "stats_parsed"),
        .storage = xt_parquet_field_child(vector, "storageType"),
        .vector_text = xt_parquet_field_child(vector, "pathOrInlineDv"),
        .offset = xt_parquet_field_child(vector, "offset"),
        .vector_size = xt_parquet_field_child(vector, "sizeInBytes"),
        .cardinality = xt_parquet_field_child(vector, "cardinality"),
    };
}

static void add_pair(const XtParquetValue *key, const XtParquetValue *value, gpointer actions)
{
    xt_delta_actions_add_pair(actions, key->bytes, value->bytes);
}

static XtDeltaVector read_vector(XtDeltaRows *rows, const Columns *columns, XtArena *arena)
{
    XtView storage = xt_delta_rows_text(rows, columns->storage);
    XtDeltaVector vector = { 0 };

    if (storage.len == 0)
        return vector;
    vector.storage = xt_delta_vector_storage(storage);
    vector.text = xt_arena_copy(arena, xt_delta_rows_text(rows, columns->vector_text));
    vector.offset = xt_delta_rows_integer(rows, columns->offset, -1);
    vector.size = xt_delta_rows_integer(rows, columns->vector_size, -1);
    vector.cardinality = xt_delta_rows_integer(rows, columns->cardinality, -1);
    return vector;
}

/* Statistics that exist only as a struct become JSON, so that one parser decides what they prove. */
static XtView read_stats(XtDeltaRows *rows, const Columns *columns, XtBuffer *scratch)
{
    XtView text = xt_delta_rows_text(rows, columns->stats);
    XtJsonWriter json = xt_json_writer(scratch);

    if (text.len || !columns->parsed_stats)
        return text;
    scratch->len = 0;
    xt_delta_rows_write_json(rows, columns->parsed_stats, &json);
    return xt_buffer_view(scratch);
}

static gboolean read_action(XtDeltaRows *rows, const Columns *columns, XtDeltaActions *actions, XtBuffer *scratch,
                            GError **error)
{
    XtDeltaAction action = { .is_remove = columns->is_remove };

    action.path = xt_arena_copy(&actions->arena, xt_delta_rows_text(rows, columns->path));
    action.has_partition = xt_delta_rows_entries(rows, columns->partition, add_pair, actions);
    action.size = xt_delta_rows_integer(rows, columns->size, -1);
    action.time_ms = xt_delta_rows_integer(rows, columns->time, 0);
    action.vector = read_vector(rows, columns, &actions->arena);
    action.stats = xt_arena_copy(&actions->arena, read_stats(rows, columns, scratch));
    if (!xt_delta_rows_check(rows, error))
        return FALSE;
    if (xt_delta_actions_add(actions, &action, error))
        return TRUE;
    g_prefix_error(error, "%s: ", actions->origin);
    return FALSE;
}

static gboolean run_delivery(gpointer data, GError **error)
{
    Delivery *delivery = data;

    return delivery->reading->func(delivery->actions, delivery->reading->data, error);
}

static void free_delivery(gpointer data)
{
    Delivery *delivery = data;

    xt_delta_actions_free(delivery->actions);
    g_free(delivery);
}

static gboolean deliver(const Reading *reading, XtTasks *tasks, XtDeltaActions *actions)
{
    Delivery *delivery = g_new(Delivery, 1);

    *delivery = (Delivery){ reading, actions };
    return xt_tasks_add(tasks, run_delivery, delivery, free_delivery);
}

/* This thread only decodes pages. All further work is in tasks, so that one row group keeps every core busy. */
static gboolean read_actions(const Reading *reading, guint row_group, gboolean is_remove, GError **error)
{
    Columns columns = find_columns(reading, is_remove);
    g_autoptr(XtDeltaRows) rows = xt_delta_rows_new(reading->parquet, row_group, columns.action);
    g_autoptr(XtTasks) tasks = xt_tasks_new(reading->job, XT_WORK_CPU);
    g_autoptr(XtDeltaActions) actions = NULL;
    g_auto(XtBuffer) scratch = { 0 };

    while (xt_delta_rows_next(rows)) {
        if (!actions)
            actions = xt_delta_actions_new(reading->parquet->location);
        if (!read_action(rows, &columns, actions, &scratch, error))
            return FALSE;
        if ((actions->items->len == BATCH_ACTIONS || actions->arena.size > BATCH_BYTES) &&
            !deliver(reading, tasks, g_steal_pointer(&actions)))
            break;
    }
    if (actions)
        deliver(reading, tasks, g_steal_pointer(&actions));
    return xt_delta_rows_check(rows, error) && xt_tasks_wait(tasks, error);
}

static gboolean read_row_group(gsize index, gpointer data, GError **error)
{
    const Reading *reading = data;

    return read_actions(reading, (guint)index, FALSE, error) &&
           (!(reading->flags & XT_DELTA_READ_REMOVES) || read_actions(reading, (guint)index, TRUE, error));
}

gboolean xt_delta_checkpoint_read(XtJob *job, const char *location, gint64 size, XtDeltaReadFlags flags,
                                  XtDeltaActionsFunc func, gpointer data, GError **error)
{
    g_autoptr(XtDeltaParquet) parquet = xt_delta_parquet_open(job, location, size, error);
    Reading reading = { job, parquet, flags, func, data };

    return parquet &&
           xt_tasks_for_each(job, XT_WORK_CPU, parquet->footer->n_row_groups, read_row_group, &reading, error);
}
