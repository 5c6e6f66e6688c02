#include "xt-statistics.h"

#include <math.h>

#include "xt-calendar.h"
#include "xt-utf8.h"

#define BOUNDS (XT_STAT_MIN | XT_STAT_MAX)
#define FIRST_GREGORIAN_DAY (-141427) /* 1582-10-15 */
#define FIRST_DAY_OF_1900 (-25567)

static gboolean is_all_null(const XtStat *stat, gint64 rows)
{
    return rows == 0 || (stat->known & XT_STAT_NULLS && stat->nulls == rows);
}

/* Delta keeps no bounds for these, and few filters need them, so they are not worth a footer for each file. */
static gboolean is_worth_bounds(const XtType *type)
{
    return type->kind != XT_TYPE_BOOLEAN && (xt_type_holds(type) != XT_HOLDS_BYTES || type->kind == XT_TYPE_STRING);
}

gboolean xt_statistics_are_partial(const XtTable *table, const XtFile *file)
{
    for (guint i = 0; i < table->schema->column_count; i++) {
        const XtField *column = table->schema->columns[i];
        const XtStat *stat = file->stats ? &file->stats[i] : NULL;

        if (stat && stat->known & XT_STAT_NULLS && ((stat->known & BOUNDS) == BOUNDS || is_all_null(stat, file->rows)))
            continue;
        if (is_worth_bounds(&column->type) && xt_spec_find_identity(file->spec, column) < 0)
            return TRUE;
    }
    return FALSE;
}

/* These releases sort NaN above all, so a maximum that is a number proves that there is none. */
static gboolean bounds_would_show_nan(XtView created_by)
{
    static const char prefix[] = "parquet-mr version 1.1";
    gsize at = sizeof prefix - 1;

    return xt_view_has_prefix(created_by, prefix) && created_by.len > at + 1 && created_by.text[at] >= '0' &&
           created_by.text[at] <= '5' && created_by.text[at + 1] == '.';
}

/* Spark can write dates in the Julian calendar, and shifts them back when it reads. Only early ones differ. */
static gboolean uses_old_calendar(const XtFooter *footer)
{
    XtView value;

    return xt_parquet_footer_lookup(footer->parquet, "org.apache.spark.legacyDateTime", &value) ||
           (xt_parquet_footer_lookup(footer->parquet, "org.apache.spark.version", &value) &&
            xt_view_has_prefix(value, "2."));
}

static gboolean is_early(const XtType *type, const XtValue *value)
{
    if (type->kind == XT_TYPE_DATE)
        return value->integer < FIRST_GREGORIAN_DAY;
    return type->kind == XT_TYPE_TIMESTAMP && type->zoned && value->integer < FIRST_DAY_OF_1900 * XT_MICROS_PER_DAY;
}

static gboolean read_bound(const XtStoredField *stored, XtView plain, gboolean is_upper, XtValue *bound)
{
    XtParquetValue raw = xt_stored_decode(stored, plain);

    return xt_stored_value(stored, &raw, is_upper, bound) &&
           (stored->field->type.kind != XT_TYPE_STRING || xt_utf8_is_valid(bound->bytes));
}

static void read_bounds(const XtFooter *footer, const XtStoredField *stored, const XtParquetStatistics *found,
                        XtArena *arena, XtStat *stat)
{
    const XtType *type = &stored->field->type;
    gboolean is_loose = !found->min_is_exact || !found->max_is_exact || stored->traits & XT_STORED_NANOS;
    XtValue min, max;

    if (!found->has_bounds || !read_bound(stored, found->min, FALSE, &min) ||
        !read_bound(stored, found->max, TRUE, &max))
        return;
    if (is_early(type, &min) && uses_old_calendar(footer))
        return;
    stat->min = xt_value_copy(type, &min, arena);
    stat->max = xt_value_copy(type, &max, arena);
    stat->known = (stat->known & ~XT_STAT_LOOSE) | BOUNDS | (is_loose ? XT_STAT_LOOSE : 0);
}

static void read_column(const XtFooter *footer, const XtStoredField *stored, XtArena *arena, XtStat *stat)
{
    const XtParquetFooter *parquet = footer->parquet;
    guint leaf = stored->column->leaf;
    XtParquetStatistics found = xt_parquet_footer_statistics(parquet, leaf);
    guint64 bytes = 0;

    read_bounds(footer, stored, &found, arena, stat);
    if (parquet->schema.leaves[leaf]->max_definition == 0)
        found.null_count = 0;
    if (found.null_count >= 0 && found.null_count <= parquet->n_rows) {
        stat->nulls = found.null_count;
        stat->known |= XT_STAT_NULLS;
    }
    for (guint i = 0; i < parquet->n_row_groups; i++)
        bytes += (guint64)parquet->row_groups[i].chunks[leaf].compressed_size;
    stat->bytes = (gint64)MIN(bytes, footer->reader.size);
    stat->known |= XT_STAT_BYTES;
    if (xt_type_holds(&stored->field->type) != XT_HOLDS_REAL)
        return;
    if (found.nan_count < 0 && !found.saw_nan &&
        (is_all_null(stat, parquet->n_rows) || (found.has_bounds && bounds_would_show_nan(parquet->created_by))))
        found.nan_count = 0;
    if (found.nan_count >= 0) {
        stat->nans = found.nan_count;
        stat->known |= XT_STAT_NANS;
    } else if (found.saw_nan && stat->nans == 0) {
        stat->known &= ~XT_STAT_NANS;
    }
}

static gboolean reads_as_null_if_absent(const XtField *column, const XtFile *file)
{
    for (const XtField *field = column; field; field = field->parent)
        if (field->has_default)
            return FALSE;
    return !file->spec || xt_spec_find_identity(file->spec, column) < 0;
}

static XtStat all_null(const XtType *type, gint64 rows)
{
    return (XtStat){ .nulls = rows,
                     .known = XT_STAT_NULLS | (xt_type_holds(type) == XT_HOLDS_REAL ? XT_STAT_NANS : 0) };
}

void xt_statistics_read(const XtFooter *footer, const XtBinding *binding, const XtSchema *schema, XtFile *file,
                        XtArena *arena)
{
    file->rows = footer->parquet->n_rows;
    file->flags |= XT_FILE_FOOTER_READ;
    for (guint i = 0; i < schema->column_count; i++) {
        const XtField *column = schema->columns[i];
        const XtStoredField *stored = binding->layout.of_field[column->index];

        if (stored)
            read_column(footer, stored, arena, &file->stats[i]);
        else if (reads_as_null_if_absent(column, file))
            file->stats[i] = all_null(&column->type, file->rows);
    }
}

gboolean xt_statistics_check_calendar(XtJob *job, const XtFooter *footer, const XtBinding *binding,
                                      const XtSchema *schema, GError **error)
{
    if (!uses_old_calendar(footer))
        return TRUE;
    for (guint i = 0; i < schema->column_count; i++) {
        const XtField *column = schema->columns[i];
        const XtStoredField *stored = binding->layout.of_field[column->index];
        XtParquetStatistics found = { 0 };
        XtValue min;

        if (stored)
            found = xt_parquet_footer_statistics(footer->parquet, stored->column->leaf);
        if (found.has_bounds && read_bound(stored, found.min, FALSE, &min) && is_early(&column->type, &min))
            return xt_job_risk(job, "legacy-calendar", error,
                               "column %s holds early dates in Spark's legacy calendar, which other readers show some "
                               "days off; rewrite the files with spark.sql.parquet.datetimeRebaseModeInWrite=CORRECTED",
                               column->path);
    }
    return TRUE;
}

gboolean xt_file_read_footer(XtJob *job, XtBatch *batch, XtFile *file, GError **error)
{
    g_autoptr(XtFooter) footer = xt_footer_open(job, file, error);
    g_autoptr(XtBinding) binding = footer ? xt_binding_new(footer, batch->table, file->written_schema, error) : NULL;

    if (!binding)
        return FALSE;
    xt_batch_add_stats(batch, file);
    xt_statistics_read(footer, binding, batch->table->schema, file, &batch->arena);
    return TRUE;
}

void xt_statistics_add_partition(XtFile *file)
{
    for (guint i = 0; file->stats && file->rows > 0 && i < file->spec->count; i++) {
        const XtPartitionField *field = &file->spec->fields[i];
        const XtNullable *value = &file->partition[i];
        XtStat *stat = &file->stats[field->source->column];
        gboolean is_real = xt_type_holds(&field->type) == XT_HOLDS_REAL;

        if (field->transform != XT_TRANSFORM_IDENTITY || stat->known & (BOUNDS | XT_STAT_NULLS))
            continue;
        if (value->is_null)
            *stat = all_null(&field->type, file->rows);
        else if (!is_real || !isnan(value->value.real))
            *stat =
                (XtStat){ value->value, value->value, .known = BOUNDS | XT_STAT_NULLS | (is_real ? XT_STAT_NANS : 0) };
    }
}

int xt_statistics_compare_bounds(const XtType *type, const XtValue *a, const XtValue *b)
{
    return xt_type_holds(type) == XT_HOLDS_REAL && a->real == b->real ? 0 : xt_value_compare(type, a, b);
}

static gboolean contradicts(const XtPartitionField *field, const XtNullable *value, const XtStat *stat, gint64 rows)
{
    const XtType *type = &field->source->type;
    gboolean is_loose = (stat->known & XT_STAT_LOOSE) != 0;
    XtValue min = stat->min, max = stat->max;
    int min_order, max_order;

    if (stat->known & XT_STAT_NULLS && stat->nulls != (value->is_null ? rows : 0))
        return TRUE;
    if (value->is_null || (stat->known & BOUNDS) != BOUNDS)
        return FALSE;
    if (field->transform != XT_TRANSFORM_IDENTITY) {
        min.integer = xt_transform_time(field->transform, type, min.integer);
        max.integer = xt_transform_time(field->transform, type, max.integer);
    }
    min_order = xt_statistics_compare_bounds(&field->type, &min, &value->value);
    max_order = xt_statistics_compare_bounds(&field->type, &max, &value->value);
    return is_loose ? min_order > 0 || max_order < 0 : min_order != 0 || max_order != 0;
}

gint xt_statistics_find_contradiction(const XtFile *file)
{
    for (guint i = 0; file->stats && file->rows > 0 && i < file->spec->count; i++) {
        const XtPartitionField *field = &file->spec->fields[i];

        if (field->transform <= XT_TRANSFORM_HOUR &&
            contradicts(field, &file->partition[i], &file->stats[field->source->column], file->rows))
            return (gint)i;
    }
    return -1;
}

gboolean xt_statistics_check_partition(const XtFile *file, GError **error)
{
    gint position = xt_statistics_find_contradiction(file);

    return position < 0 ||
           xt_fail(error, XT_ERROR_REFUSED,
                   "%s: it holds values of column %s that its folder does not stand for (times are read in UTC), so "
                   "filters would lose rows; correct --partitionspec, or rewrite the file",
                   file->path.text, file->spec->fields[position].source->path);
}

gboolean xt_statistics_follow(const XtType *type, const XtStat *claimed, const XtStat *actual, gint64 rows)
{
    guint32 needed = claimed->known & (XT_STAT_NULLS | (is_all_null(actual, rows) ? 0 : BOUNDS));

    return (actual->known & needed) == needed && (!(needed & XT_STAT_NULLS) || claimed->nulls == actual->nulls) &&
           (!(needed & XT_STAT_MIN) || xt_statistics_compare_bounds(type, &claimed->min, &actual->min) <= 0) &&
           (!(needed & XT_STAT_MAX) || xt_statistics_compare_bounds(type, &claimed->max, &actual->max) >= 0);
}
