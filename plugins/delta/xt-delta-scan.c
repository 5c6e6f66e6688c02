#include "xt-delta-scan.h"

#include "xt-calendar.h"
#include "xt-delta-stats.h"
#include "xt-delta-vector.h"
#include "xt-escape.h"

/* The deletion vectors of so many actions are fetched at once. */
#define WINDOW_ACTIONS 128

/* The work on one batch of actions. */
typedef struct {
    const XtDeltaScan *scan;
    XtBatch *batch;
    XtDeltaStatsReader stats;
    XtBuffer scratch;
    gboolean has_warned;
    XtDeltaActions *actions;
    guint first;                       /* of the window */
    XtBitmap *vectors[WINDOW_ACTIONS]; /* until they are handed to their files */
} Converter;

static void converter_clear(Converter *converter)
{
    g_clear_pointer(&converter->batch, xt_batch_free);
    xt_delta_stats_reader_clear(&converter->stats);
    xt_buffer_clear(&converter->scratch);
    for (guint i = 0; i < WINDOW_ACTIONS; i++)
        g_clear_pointer(&converter->vectors[i], xt_bitmap_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Converter, converter_clear)

static gboolean is_target(const XtDeltaScan *scan)
{
    return (scan->scan->flags & XT_SCAN_NATIVE) != 0;
}

XtDeltaReadFlags xt_delta_scan_read_flags(const XtDeltaScan *scan)
{
    return (scan->scan->flags & XT_SCAN_STATS) && (is_target(scan) || !scan->ignores_stats) ? XT_DELTA_READ_STATS : 0;
}

static XtView find_value(const XtDeltaAction *action, XtView key)
{
    XtView value = { 0 };

    for (guint i = 0; i < action->partition_count; i++) {
        const XtDeltaPair *pair = &action->partition[i];

        if (xt_view_equal(pair->key, key))
            return pair->value;
        if (pair->key.len == key.len && g_ascii_strncasecmp(pair->key.text, key.text, key.len) == 0)
            value = pair->value;
    }
    return value;
}

static void warn_if_zoneless(Converter *converter, const XtField *column, XtView text)
{
    XtTimestamp time;

    if (converter->has_warned || is_target(converter->scan) ||
        (xt_calendar_parse_timestamp(text, &time) && time.has_zone))
        return;
    converter->has_warned = TRUE;
    xt_job_warn(converter->scan->log->job,
                "the Delta log gives values of the partition column %s without a time zone; they are read as UTC, "
                "which is right only if their writer ran in UTC",
                column->path);
}

static gboolean read_partition(Converter *converter, const XtDeltaAction *action, XtFile *file, GError **error)
{
    const XtDeltaTable *table = converter->scan->table;
    XtNullable *values = xt_batch_add_partition(converter->batch, file, table->spec);

    for (guint i = 0; i < table->spec->count; i++) {
        const XtField *column = table->spec->fields[i].source;
        XtView text = find_value(action, xt_delta_table_partition_key(table, i));
        /* Spark reads a malformed value as null. A target's entry is then wrong, and gets replaced. */
        gboolean is_lenient = is_target(converter->scan) || xt_view_is(text, XT_HIVE_DEFAULT_PARTITION);

        if (text.len == 0)
            continue;
        values[i].is_null =
            !xt_value_parse(&column->type, text, &converter->batch->arena, &values[i].value, is_lenient ? NULL : error);
        if (values[i].is_null && !is_lenient) {
            g_prefix_error(error, "partition column %s: ", column->path);
            return FALSE;
        }
        if (column->type.zoned && !values[i].is_null)
            warn_if_zoneless(converter, column, text);
    }
    return TRUE;
}

static gboolean blame(const XtDeltaActions *actions, const XtDeltaAction *action, const char *part, GError **error)
{
    g_prefix_error(error, "%s: the entry of %.*s: %s", actions->origin, XT_VIEW_ARGS(action->path), part);
    return FALSE;
}

static gboolean read_vector(gsize index, gpointer data, GError **error)
{
    Converter *converter = data;
    const XtDeltaLog *log = converter->scan->log;
    const XtDeltaAction *action = xt_delta_actions_at(converter->actions, converter->first + (guint)index);

    return !action->vector.storage ||
           (converter->vectors[index] = xt_delta_vector_read(log->job, log->root, &action->vector, error)) ||
           blame(converter->actions, action, "its deletion vector: ", error);
}

static gboolean read_window(Converter *converter, guint first, GError **error)
{
    const XtDeltaScan *scan = converter->scan;
    const guint count = MIN(WINDOW_ACTIONS, converter->actions->items->len - first);

    converter->first = first;
    for (guint i = 0; i < count && scan->scan->flags & XT_SCAN_MASKS; i++)
        if (xt_delta_actions_at(converter->actions, first + i)->vector.storage)
            return xt_tasks_for_each(scan->log->job, XT_WORK_IO, count, read_vector, converter, error);
    return TRUE;
}

static gboolean take_mask(XtBitmap **vector, const XtDeltaAction *action, XtFile *file, GError **error)
{
    g_autoptr(XtBitmap) mask = g_steal_pointer(vector);

    if (!mask || action->vector.cardinality == 0)
        return TRUE;
    if (file->rows >= 0 && xt_bitmap_maximum(mask) >= (guint64)file->rows)
        return xt_fail(error, XT_ERROR_CORRUPT,
                       "its deletion vector names row %" G_GUINT64_FORMAT ", but it has %" G_GINT64_FORMAT " rows",
                       xt_bitmap_maximum(mask), file->rows);
    file->mask = g_steal_pointer(&mask);
    return TRUE;
}

static XtView copy_native(Converter *converter, const XtDeltaAction *action)
{
    XtJsonWriter json = xt_json_writer(&converter->scratch);

    converter->scratch.len = 0;
    xt_delta_action_begin(action, &json);
    xt_delta_action_end(&json);
    return xt_arena_copy(&converter->batch->arena, xt_buffer_view(&converter->scratch));
}

static gboolean convert(Converter *converter, const XtDeltaAction *action, XtBitmap **vector, GError **error)
{
    const XtDeltaScan *scan = converter->scan;
    XtFile *file = xt_batch_add(converter->batch, action->location);

    file->size = action->size;
    converter->stats.batch = converter->batch;
    xt_delta_stats_read(&converter->stats, action, file);
    if (action->is_remove) {
        file->flags |= XT_FILE_REMOVED;
        if (action->partition_count < scan->table->spec->count || !read_partition(converter, action, file, NULL)) {
            file->spec = NULL;
            file->partition = NULL;
        }
    } else {
        file->modified_ms = MAX(action->time_ms, 0);
        if (!read_partition(converter, action, file, error))
            return FALSE;
    }
    if (is_target(scan))
        file->native = copy_native(converter, action);
    return take_mask(vector, action, file, error);
}

gboolean xt_delta_scan_emit(XtDeltaActions *actions, gpointer data, GError **error)
{
    const XtDeltaScan *scan = data;
    g_auto(Converter) converter = { .scan = scan,
                                    .stats = { .table = scan->table, .at_face_value = is_target(scan) },
                                    .actions = actions };

    for (guint i = 0; i < actions->items->len; i++) {
        const XtDeltaAction *action = xt_delta_actions_at(actions, i);

        if ((i % WINDOW_ACTIONS == 0 && !read_window(&converter, i, error)) ||
            !xt_scan_room(scan->scan, scan->model, &converter.batch, error))
            return FALSE;
        if (!convert(&converter, action, &converter.vectors[i % WINDOW_ACTIONS], error))
            return blame(actions, action, "", error);
    }
    return xt_scan_emit(scan->scan, &converter.batch, error);
}
