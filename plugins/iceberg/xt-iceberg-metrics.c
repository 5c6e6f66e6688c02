#include "xt-iceberg-metrics.h"

#include "xt-avro-writer.h"
#include "xt-calendar.h"
#include "xt-iceberg-value.h"
#include "xt-truncate.h"
#include "xt-utf8.h"

#define BOUND_LENGTH 16
#define MAX_DENSE_ID 65535
/* An encoded map starts with its count, which is known last. */
#define COUNT_ROOM 10

gint64 xt_iceberg_metrics_count(const XtIcebergEntry *entry, XtIcebergMetric metric, gint32 id)
{
    XtIcebergItems items = xt_iceberg_items(entry->metrics[metric]);
    gint64 key, count;

    while (xt_iceberg_items_next_count(&items, &key, &count))
        if (key == id)
            return MAX(count, -1);
    return -1;
}

XtView xt_iceberg_metrics_bound(const XtIcebergEntry *entry, XtIcebergMetric metric, gint32 id)
{
    XtIcebergItems items = xt_iceberg_items(entry->metrics[metric]);
    gint64 key;
    XtView bound;

    while (xt_iceberg_items_next_bound(&items, &key, &bound))
        if (key == id)
            return bound;
    return (XtView){ 0 };
}

XtView xt_iceberg_metrics_referenced(const XtIcebergEntry *entry)
{
    XtView lower;

    if (entry->content != XT_ICEBERG_POSITION_DELETES)
        return (XtView){ 0 };
    if (entry->referenced.len)
        return entry->referenced;
    lower = xt_iceberg_metrics_bound(entry, XT_ICEBERG_LOWER, XT_ICEBERG_PATH_ID);
    if (lower.len && xt_view_equal(lower, xt_iceberg_metrics_bound(entry, XT_ICEBERG_UPPER, XT_ICEBERG_PATH_ID)))
        return lower;
    return (XtView){ 0 };
}

/* ---- Reading ---- */

struct XtIcebergColumns {
    const XtSchema *schema;
    const XtField **dense; /* by id */
    gint64 dense_count;
    guint32 *loose; /* by column: XT_STAT_LOOSE or 0 */
    gboolean has_nested;
};

XtIcebergColumns *xt_iceberg_columns_new(const XtSchema *schema, const XtIcebergMetadata *metadata)
{
    XtIcebergColumns *columns = g_new0(XtIcebergColumns, 1);

    columns->schema = schema;
    columns->loose = g_new0(guint32, schema->column_count);
    for (guint i = 0; i < schema->column_count; i++)
        if (schema->columns[i]->id <= MAX_DENSE_ID)
            columns->dense_count = MAX(columns->dense_count, schema->columns[i]->id + 1);
    columns->dense = g_new0(const XtField *, columns->dense_count);
    for (guint i = 0; i < schema->column_count; i++) {
        const XtField *column = schema->columns[i];

        if (column->id < columns->dense_count)
            columns->dense[column->id] = column;
        /* Nothing records to what length a bound was cut. */
        if (xt_type_holds(&column->type) == XT_HOLDS_BYTES || xt_iceberg_metadata_is_loose(metadata, column->path))
            columns->loose[i] = XT_STAT_LOOSE;
        columns->has_nested |= column->depth > 1;
    }
    return columns;
}

void xt_iceberg_columns_free(XtIcebergColumns *columns)
{
    g_free(columns->dense);
    g_free(columns->loose);
    g_free(columns);
}

static inline const XtField *find_column(const XtIcebergColumns *columns, gint64 id)
{
    const XtField *field;

    if (G_LIKELY(id >= 0 && id < columns->dense_count))
        return columns->dense[id];
    field = id > MAX_DENSE_ID && id <= G_MAXINT32 ? xt_schema_find_id(columns->schema, (gint32)id) : NULL;
    return field && field->column >= 0 ? field : NULL;
}

static inline void read_counts(const XtIcebergColumns *columns, XtView map, gint64 limit, XtStat *stats, gsize member,
                               XtStatFlags flag)
{
    XtIcebergItems items = xt_iceberg_items(map);
    gint64 id, count;

    while (xt_iceberg_items_next_count(&items, &id, &count)) {
        const XtField *column = find_column(columns, id);

        if (!column || count < 0 || count > limit)
            continue;
        G_STRUCT_MEMBER(gint64, &stats[column->column], member) = count;
        stats[column->column].known |= flag;
    }
}

/* Writers differ in whether the rows where a struct is null count as nulls of its members. Where they do not, they are
 * missing from the value count too. */
static void check_nested_nulls(const XtIcebergColumns *columns, const XtIcebergEntry *entry, XtStat *stats)
{
    XtIcebergItems items = xt_iceberg_items(entry->metrics[XT_ICEBERG_VALUES]);
    const guint32 confirmed = 1U << 31;
    gint64 id, count;

    while (xt_iceberg_items_next_count(&items, &id, &count)) {
        const XtField *column = find_column(columns, id);

        if (column && column->depth > 1 && count == entry->rows)
            stats[column->column].known |= confirmed;
    }
    for (guint i = 0; i < columns->schema->column_count; i++)
        if (columns->schema->columns[i]->depth > 1)
            stats[i].known &= stats[i].known & confirmed ? ~confirmed : ~(guint32)XT_STAT_NULLS;
}

static void read_bounds(const XtIcebergColumns *columns, XtView map, XtStatFlags flag, XtBatch *batch, XtStat *stats)
{
    XtIcebergItems items = xt_iceberg_items(map);
    XtView bound;
    gint64 id;

    while (xt_iceberg_items_next_bound(&items, &id, &bound)) {
        const XtField *column = find_column(columns, id);
        XtStat *stat;
        XtValue value;

        /* The Java library orders UUIDs as signed numbers, and others as bytes. */
        if (!column || column->type.kind == XT_TYPE_UUID || !xt_iceberg_value_decode(&column->type, bound, &value) ||
            xt_iceberg_value_is_nan(&column->type, &value) ||
            (column->type.kind == XT_TYPE_STRING && !xt_utf8_is_valid(bound)))
            continue;
        if (xt_type_holds(&column->type) == XT_HOLDS_BYTES)
            value.bytes = xt_arena_copy(&batch->arena, bound);
        stat = &stats[column->column];
        *(flag == XT_STAT_MIN ? &stat->min : &stat->max) = value;
        stat->known |= flag | columns->loose[column->column];
    }
}

/* ORC keeps the bounds of timestamps in milliseconds. */
static void widen_timestamps(const XtSchema *schema, XtStat *stats)
{
    for (guint i = 0; i < schema->column_count; i++) {
        XtStat *stat = &stats[i];

        if (schema->columns[i]->type.kind != XT_TYPE_TIMESTAMP)
            continue;
        stat->min.integer = MAX(stat->min.integer, G_MININT64 + XT_MICROS_PER_MILLI) - XT_MICROS_PER_MILLI;
        stat->max.integer = MIN(stat->max.integer, G_MAXINT64 - XT_MICROS_PER_MILLI) + XT_MICROS_PER_MILLI;
        stat->known |= XT_STAT_LOOSE;
    }
}

void xt_iceberg_metrics_read(const XtIcebergColumns *columns, const XtIcebergEntry *entry, XtBatch *batch, XtFile *file)
{
    XtStat *stats = xt_batch_add_stats(batch, file);
    const XtView *maps = entry->metrics;

    read_counts(columns, maps[XT_ICEBERG_SIZES], G_MAXINT64, stats, offsetof(XtStat, bytes), XT_STAT_BYTES);
    read_counts(columns, maps[XT_ICEBERG_NULLS], entry->rows, stats, offsetof(XtStat, nulls), XT_STAT_NULLS);
    read_counts(columns, maps[XT_ICEBERG_NANS], entry->rows, stats, offsetof(XtStat, nans), XT_STAT_NANS);
    if (columns->has_nested)
        check_nested_nulls(columns, entry, stats);
    read_bounds(columns, maps[XT_ICEBERG_LOWER], XT_STAT_MIN, batch, stats);
    read_bounds(columns, maps[XT_ICEBERG_UPPER], XT_STAT_MAX, batch, stats);
    if (file->format == XT_FORMAT_ORC)
        widen_timestamps(columns->schema, stats);
}

/* ---- Writing ---- */

void xt_iceberg_metrics_begin(XtIcebergMetrics *metrics)
{
    for (guint i = 0; i < XT_ICEBERG_METRIC_COUNT; i++) {
        metrics->counts[i] = metrics->maps[i].len = 0;
        xt_buffer_reserve(&metrics->maps[i], COUNT_ROOM);
        metrics->maps[i].len = COUNT_ROOM;
    }
}

static inline void put_count(XtIcebergMetrics *metrics, XtIcebergMetric metric, gint32 id, gint64 count)
{
    xt_avro_put_long(&metrics->maps[metric], id);
    xt_avro_put_long(&metrics->maps[metric], count);
    metrics->counts[metric]++;
}

void xt_iceberg_metrics_put_bound(XtIcebergMetrics *metrics, XtIcebergMetric metric, gint32 id, XtView bound)
{
    put_count(metrics, metric, id, (gint64)bound.len);
    xt_buffer_put_view(&metrics->maps[metric], bound);
}

/* Returns: @bound cut to a safe shorter one, with no `.data` if there is none. */
static XtView cut_bound(XtIcebergMetrics *metrics, XtIcebergMetric metric, gboolean is_text, XtView bound)
{
    XtBuffer *out = &metrics->bound;

    if (is_text && !xt_utf8_is_valid(bound))
        return (XtView){ 0 };
    if (bound.len <= BOUND_LENGTH)
        return bound.len ? bound : xt_view_of("");
    if (metric == XT_ICEBERG_LOWER)
        return is_text ? xt_truncate_utf8_lower(bound, BOUND_LENGTH) : xt_truncate_bytes_lower(bound, BOUND_LENGTH);
    out->len = 0;
    if (is_text ? xt_truncate_utf8_upper(out, bound, BOUND_LENGTH) : xt_truncate_bytes_upper(out, bound, BOUND_LENGTH))
        return xt_buffer_view(out);
    return (XtView){ 0 };
}

/* Returns: whether the bound is written whole. */
static gboolean put_value(XtIcebergMetrics *metrics, XtIcebergMetric metric, const XtField *column,
                          const XtValue *value)
{
    XtTypeKind kind = column->type.kind;
    guint8 room[XT_ICEBERG_VALUE_ROOM];
    XtView whole = xt_iceberg_value_encode(&column->type, value, room), bound = whole;

    if (kind == XT_TYPE_STRING || kind == XT_TYPE_BINARY)
        bound = cut_bound(metrics, metric, kind == XT_TYPE_STRING, whole);
    /* Readers disagree on the order of UUIDs, and some want a fixed at its full length. */
    if (!bound.data || kind == XT_TYPE_UUID || (kind == XT_TYPE_FIXED && bound.len != (gsize)column->type.length))
        return TRUE;
    xt_iceberg_metrics_put_bound(metrics, metric, column->id, bound);
    return bound.len == whole.len;
}

gboolean xt_iceberg_metrics_put_stat(XtIcebergMetrics *metrics, const XtField *column, const XtStat *stat, gint64 rows)
{
    gboolean is_real = xt_type_holds(&column->type) == XT_HOLDS_REAL;
    gboolean may_hold_nan = is_real && (!(stat->known & XT_STAT_NANS) || stat->nans > 0);
    gboolean exact = !(stat->known & XT_STAT_LOOSE) || !(stat->known & (XT_STAT_MIN | XT_STAT_MAX));

    if (stat->known & XT_STAT_BYTES)
        put_count(metrics, XT_ICEBERG_SIZES, column->id, stat->bytes);
    if (stat->known & XT_STAT_NULLS) {
        put_count(metrics, XT_ICEBERG_VALUES, column->id, rows);
        put_count(metrics, XT_ICEBERG_NULLS, column->id, stat->nulls);
    }
    if (is_real && (stat->known & XT_STAT_NANS))
        put_count(metrics, XT_ICEBERG_NANS, column->id, stat->nans);
    if (stat->known & XT_STAT_MIN)
        exact &= put_value(metrics, XT_ICEBERG_LOWER, column, &stat->min);
    /* Spark and DuckDB sort NaN above all, and would skip its file by the highest number. */
    if ((stat->known & XT_STAT_MAX) && !may_hold_nan)
        exact &= put_value(metrics, XT_ICEBERG_UPPER, column, &stat->max);
    return exact || column->type.kind == XT_TYPE_STRING; /* no reader trusts those */
}

void xt_iceberg_metrics_end(XtIcebergMetrics *metrics, XtIcebergEntry *entry)
{
    for (guint i = 0; i < XT_ICEBERG_METRIC_COUNT; i++) {
        XtBuffer *map = &metrics->maps[i], *count = &metrics->bound;
        gsize start;

        count->len = 0;
        xt_avro_put_long(count, (gint64)metrics->counts[i]);
        if (metrics->counts[i])
            xt_avro_end_items(map);
        start = COUNT_ROOM - count->len;
        entry->metrics[i] = xt_view(memcpy(map->data + start, count->data, count->len), map->len - start);
    }
}

void xt_iceberg_metrics_clear(XtIcebergMetrics *metrics)
{
    for (guint i = 0; i < XT_ICEBERG_METRIC_COUNT; i++)
        xt_buffer_clear(&metrics->maps[i]);
    xt_buffer_clear(&metrics->bound);
}
