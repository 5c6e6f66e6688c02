#include <math.h>

#include "xt-avro-writer.h"
#include "xt-calendar.h"
#include "xt-decimal.h"
#include "xt-hudi-columns.h"
#include "xt-truncate.h"
#include "xt-utf8.h"

#define LONGEST_BOUND 64 /* code points or bytes */
#define BOUNDS (XT_STAT_MIN | XT_STAT_MAX)

#define TIMES_4(text) text text text text
#define LAST_STRING TIMES_4(TIMES_4("\xf4\x8f\xbf\xbf"))
#define LAST_BYTES TIMES_4(TIMES_4(TIMES_4("\xff"))) "\xff"

static void add_column(XtHudiColumns *columns, const char *name, const XtField *field, XtType type)
{
    columns->items[columns->count++] = (XtHudiColumn){ name, field, type, xt_hudi_hash(xt_view_of(name)) };
}

XtHudiColumns *xt_hudi_columns_new(const XtSchema *schema, const XtHudiLayout *layout)
{
    XtHudiColumns *columns = g_new0(XtHudiColumns, 1);

    columns->items = g_new0(XtHudiColumn, schema->field_count + layout->fields->len);
    for (guint i = 0; i < schema->field_count; i++) {
        if (schema->fields[i]->depth == 1 || schema->fields[i]->column >= 0)
            add_column(columns, schema->fields[i]->path, schema->fields[i],
                       xt_hudi_layout_type(layout, schema->fields[i]));
    }
    for (guint i = 0; i < layout->fields->len; i++) {
        if (xt_hudi_is_folder_column(layout->fields->pdata[i]))
            add_column(columns, layout->fields->pdata[i], NULL, (XtType){ .kind = XT_TYPE_STRING });
    }
    return columns;
}

void xt_hudi_columns_free(XtHudiColumns *columns)
{
    if (columns)
        g_free(columns->items);
    g_free(columns);
}

XtHudiBoundKind xt_hudi_bound_kind(const XtType *type)
{
    static const XtHudiBoundKind kinds[XT_TYPE_MAP + 1] = {
        [XT_TYPE_BOOLEAN] = XT_HUDI_BOUND_BOOLEAN, [XT_TYPE_BYTE] = XT_HUDI_BOUND_INT,
        [XT_TYPE_SHORT] = XT_HUDI_BOUND_INT,       [XT_TYPE_INT] = XT_HUDI_BOUND_INT,
        [XT_TYPE_LONG] = XT_HUDI_BOUND_LONG,       [XT_TYPE_FLOAT] = XT_HUDI_BOUND_FLOAT,
        [XT_TYPE_DOUBLE] = XT_HUDI_BOUND_DOUBLE,   [XT_TYPE_DECIMAL] = XT_HUDI_BOUND_DECIMAL,
        [XT_TYPE_DATE] = XT_HUDI_BOUND_INT,        [XT_TYPE_TIME] = XT_HUDI_BOUND_LONG,
        [XT_TYPE_TIMESTAMP] = XT_HUDI_BOUND_LONG,  [XT_TYPE_STRING] = XT_HUDI_BOUND_STRING,
        [XT_TYPE_BINARY] = XT_HUDI_BOUND_BYTES,    [XT_TYPE_FIXED] = XT_HUDI_BOUND_BYTES,
        [XT_TYPE_UUID] = XT_HUDI_BOUND_BYTES,
    };

    return kinds[type->kind];
}

/* Beyond the portable days, Hudi's filters on a date's text would fail. */
static XtValue widest(const XtType *type, gboolean upper)
{
    switch (type->kind) {
    case XT_TYPE_BOOLEAN:
        return (XtValue){ .integer = upper };
    case XT_TYPE_FLOAT:
    case XT_TYPE_DOUBLE:
        return (XtValue){ .real = upper ? INFINITY : -INFINITY }; /* not NaN, which Spark's cache of the bounds loses */
    case XT_TYPE_DECIMAL:
        return (XtValue){ .decimal = (xt_decimal_pow10((guint)type->precision) - 1) * (upper ? 1 : -1) };
    case XT_TYPE_DATE:
        return (XtValue){ .integer = upper ? XT_LAST_PORTABLE_DAY : XT_FIRST_PORTABLE_DAY };
    case XT_TYPE_TIMESTAMP:
        return (XtValue){ .integer = upper ? (XT_LAST_PORTABLE_DAY + 1) * XT_MICROS_PER_DAY - 1
                                           : XT_FIRST_PORTABLE_DAY * XT_MICROS_PER_DAY };
    case XT_TYPE_LONG:
    case XT_TYPE_TIME:
        return (XtValue){ .integer = upper ? G_MAXINT64 : G_MININT64 };
    default:
        break;
    }
    if (xt_type_holds(type) == XT_HOLDS_INTEGER)
        return (XtValue){ .integer = upper ? G_MAXINT32 : G_MININT32 };
    return (XtValue){ .bytes = xt_view_of(!upper ? "" : type->kind == XT_TYPE_STRING ? LAST_STRING : LAST_BYTES) };
}

/* Brings @value to Hudi's scale, rounding outward. Readers then cast it to the column's type, so it must fit both. */
static gboolean rescale(const XtType *type, gboolean upper, XtInt128 *value, guint32 *known)
{
    XtInt128 unit = xt_decimal_pow10((guint)ABS(XT_HUDI_DECIMAL_SCALE - type->scale)), rest;

    if (type->scale <= XT_HUDI_DECIMAL_SCALE)
        return !__builtin_mul_overflow(*value, unit, value) && xt_decimal_fits(*value, XT_HUDI_DECIMAL_DIGITS);
    rest = *value % unit;
    *value = *value / unit + (upper ? rest > 0 : -(rest < 0));
    *known |= rest ? XT_STAT_LOOSE : 0;
    return xt_decimal_fits(*value, (guint)MAX(type->precision - type->scale + XT_HUDI_DECIMAL_SCALE, 0)) &&
           xt_decimal_fits(*value, XT_HUDI_DECIMAL_DIGITS);
}

/* Returns: FALSE if @bytes gives no bound. Otherwise it is cut, perhaps into @room. */
static gboolean shorten(gboolean is_text, gboolean upper, XtView *bytes, XtBuffer *room, guint32 *known)
{
    XtView whole = *bytes;

    if (is_text && !xt_utf8_is_valid(whole))
        return FALSE;
    if (whole.len <= LONGEST_BOUND)
        return TRUE;
    if (upper && !(is_text ? xt_truncate_utf8_upper : xt_truncate_bytes_upper)(room, whole, LONGEST_BOUND))
        return FALSE;
    *bytes = upper ? xt_buffer_view(room)
                   : (is_text ? xt_truncate_utf8_lower : xt_truncate_bytes_lower)(whole, LONGEST_BOUND);
    *known |= xt_view_equal(*bytes, whole) ? 0 : XT_STAT_LOOSE;
    return TRUE;
}

/* Takes the bound's flag from @known if it writes a stand-in. Returns: FALSE if Hudi can hold neither. */
static gboolean put_bound(XtBuffer *out, const XtType *type, const XtStat *stat, gboolean upper, guint32 *known)
{
    XtHudiBoundKind kind = xt_hudi_bound_kind(type);
    guint32 flag = upper ? XT_STAT_MAX : XT_STAT_MIN;
    XtValue value = upper ? stat->max : stat->min;
    g_auto(XtBuffer) room = { 0 };
    guint8 digits[16];

    if ((*known & flag) && xt_type_holds(type) == XT_HOLDS_BYTES &&
        !shorten(kind == XT_HUDI_BOUND_STRING, upper, &value.bytes, &room, known))
        *known &= ~flag;
    if (!(*known & flag))
        value = widest(type, upper);
    xt_avro_put_long(out, kind);
    if (kind == XT_HUDI_BOUND_BOOLEAN)
        xt_avro_put_boolean(out, value.integer != 0);
    else if (kind == XT_HUDI_BOUND_INT || kind == XT_HUDI_BOUND_LONG)
        xt_avro_put_long(out, value.integer);
    else if (kind == XT_HUDI_BOUND_FLOAT)
        xt_avro_put_float(out, (float)value.real);
    else if (kind == XT_HUDI_BOUND_DOUBLE)
        xt_avro_put_double(out, value.real);
    else if (kind != XT_HUDI_BOUND_DECIMAL)
        xt_avro_put_bytes(out, value.bytes);
    else if (rescale(type, upper, &value.decimal, known))
        xt_avro_put_bytes(out, xt_int128_to_bytes(value.decimal, digits));
    else
        return FALSE;
    return TRUE;
}

static void put_no_bounds(XtBuffer *out)
{
    xt_avro_put_long(out, XT_HUDI_BOUND_NULL);
    xt_avro_put_long(out, XT_HUDI_BOUND_NULL);
}

static void put_all_null(XtBuffer *out, gint64 values)
{
    put_no_bounds(out);
    xt_hudi_record_put_stat_counts(out, values, values, 0, XT_STAT_NULLS);
}

static XtStat stat_of(const XtHudiColumn *column, const XtFile *file)
{
    gint partition = column->field && file->spec ? xt_spec_find_identity(file->spec, column->field) : -1;
    const XtNullable *value = partition >= 0 ? &file->partition[partition] : NULL;

    if (value && value->is_null)
        return (XtStat){ .nulls = file->rows, .known = XT_STAT_NULLS };
    if (value && !(xt_type_holds(&column->type) == XT_HOLDS_REAL && isnan(value->value.real))) {
        XtValue only =
            column->type.kind == column->field->type.kind ? value->value : (XtValue){ .decimal = value->value.integer };

        return (XtStat){ .min = only, .max = only, .known = BOUNDS | XT_STAT_NULLS | XT_STAT_NANS };
    }
    if (column->field && column->type.kind != column->field->type.kind)
        return (XtStat){ 0 };
    return column->field && column->field->column >= 0 ? file->stats[column->field->column] : (XtStat){ 0 };
}

/* Returns: whether Spark may go by the record, which is left out if Hudi cannot hold it. */
static gboolean put_column(XtHudiColumn *column, const XtFile *file, gint64 values, XtBuffer *out)
{
    const XtType *type = &column->type;
    XtHolds holds = xt_type_holds(type);
    XtStat stat = stat_of(column, file);
    guint32 known = stat.known;
    gboolean has_nan = holds == XT_HOLDS_REAL && (known & XT_STAT_NANS) && stat.nans > 0;
    gsize start = out->len;

    if (file->rows == 0 || ((known & XT_STAT_NULLS) && stat.nulls >= file->rows)) {
        put_all_null(out, values);
        return TRUE;
    }
    if (holds != XT_HOLDS_REAL)
        known &= ~(guint32)XT_STAT_NANS;
    else if (!(known & XT_STAT_NANS) || has_nan)
        known &= ~(guint32)(XT_STAT_NANS | XT_STAT_MAX);
    if (holds == XT_HOLDS_CHILDREN) {
        put_no_bounds(out);
    } else if (!put_bound(out, type, &stat, FALSE, &known) || !put_bound(out, type, &stat, TRUE, &known)) {
        out->len = start;
        return FALSE;
    }
    if ((known & BOUNDS) != BOUNDS && type->kind != XT_TYPE_STRING && !has_nan)
        g_atomic_int_set(&column->guessed, TRUE);
    xt_hudi_record_put_stat_counts(out, values, known & XT_STAT_NULLS ? stat.nulls : 1,
                                   known & XT_STAT_BYTES ? stat.bytes : 0, known);
    return !has_nan;
}

/* One null in two values is how we say that a column may or may not be null. Readers take the count of values from any
 * one of the file's records, so all must have it. */
static gint64 count_values(const XtHudiColumns *columns, const XtFile *file)
{
    for (guint i = 0; file->rows == 1 && i < columns->count; i++) {
        if (!(stat_of(&columns->items[i], file).known & XT_STAT_NULLS))
            return 2;
    }
    return file->rows;
}

static gsize begin_part(XtBuffer *out)
{
    xt_buffer_put_le(out, 0, 4);
    return out->len;
}

static void end_part(XtBuffer *out, gsize start)
{
    guint32 len = GUINT32_TO_LE((guint32)(out->len - start));

    memcpy(out->data + start - sizeof len, &len, sizeof len);
}

gboolean xt_hudi_columns_put_file(XtHudiColumns *columns, const XtFile *file, XtBuffer *out)
{
    gint64 values = count_values(columns, file);
    gboolean usable = TRUE;

    for (guint i = 0; i < columns->count; i++) {
        gsize start = begin_part(out);

        /* Spark never asks about a nested column. */
        if (!put_column(&columns->items[i], file, values, out) && columns->items[i].field->depth == 1)
            usable = FALSE;
        end_part(out, start);
    }
    return usable;
}

void xt_hudi_columns_put_added(const XtHudiColumns *columns, gint64 rows, XtBuffer *out)
{
    for (guint i = 0; i < columns->count; i++) {
        gsize start = begin_part(out);

        if (columns->items[i].added)
            put_all_null(out, MAX(rows, 2));
        end_part(out, start);
    }
}
