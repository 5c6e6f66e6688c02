/* A checkpoint does not say who wrote an entry, so each bound is widened for the worst that any known writer does. */
#include <math.h>

#include "xt-calendar.h"
#include "xt-decimal.h"
#include "xt-delta-stats.h"
#include "xt-number.h"
#include "xt-truncate.h"

#define STRING_PREFIX_LENGTH 32 /* where writers cut strings, unless told otherwise */
#define EXACT_DOUBLE_DIGITS 15
#define LAST_ODD_ZONE_MICROS (1096 * XT_MICROS_PER_DAY) /* 1973: since then, every zone is whole minutes */
#define FARTHEST_ZONE_MICROS (14 * XT_MICROS_PER_HOUR)
#define BOTH_BOUNDS (XT_STAT_MIN | XT_STAT_MAX)

typedef enum {
    BOUND_NONE,
    BOUND_EXACT,
    BOUND_LOOSE,
} Bound;

static Bound parse_integer(const XtType *type, XtView text, gint64 *value)
{
    if (!xt_number_parse_int64(text, value))
        return BOUND_NONE;
    return type->kind == XT_TYPE_LONG || *value == (gint32)*value ? BOUND_EXACT : BOUND_NONE;
}

static Bound parse_real(const XtType *type, XtView text, gboolean is_max, double *value)
{
    float single;

    if (type->kind == XT_TYPE_FLOAT ? !xt_number_parse_float(text, &single) : !xt_number_parse_double(text, value))
        return BOUND_NONE;
    if (type->kind == XT_TYPE_FLOAT)
        *value = single;
    if (*value == 0) /* Spark takes the two zeros for equal, and keeps whichever came first */
        *value = is_max ? 0.0 : -0.0;
    return isnan(*value) ? BOUND_NONE : BOUND_EXACT;
}

/* delta-rs passes decimals through a double, and whole ones also through a saturating 64-bit integer. */
static Bound parse_decimal(const XtType *type, XtView text, gboolean is_max, XtInt128 *value)
{
    XtDecimalResult result = xt_decimal_parse(text, (guint)type->precision, (guint)type->scale,
                                              is_max ? XT_ROUND_CEILING : XT_ROUND_FLOOR, value);
    XtInt128 limit, margin;

    if (result != XT_DECIMAL_EXACT && result != XT_DECIMAL_ROUNDED)
        return BOUND_NONE;
    if (xt_decimal_fits(*value, EXACT_DOUBLE_DIGITS))
        return result == XT_DECIMAL_EXACT ? BOUND_EXACT : BOUND_LOOSE;
    if (*value == G_MAXINT64 || *value == G_MININT64)
        return BOUND_NONE;
    limit = xt_decimal_pow10((guint)type->precision) - 1;
    margin = ABS(*value) / xt_decimal_pow10(EXACT_DOUBLE_DIGITS - 1);
    *value = is_max ? MIN(*value + margin, limit) : MAX(*value - margin, -limit);
    return BOUND_LOOSE;
}

static Bound parse_timestamp(const XtDeltaStatsReader *reader, const XtType *type, XtView text, gboolean is_max,
                             gint64 *value)
{
    gboolean trusting = reader->at_face_value;
    XtTimestamp time;
    gint64 margin = 0;

    if (!xt_calendar_parse_timestamp(text, &time) || (type->zoned && !time.has_zone && !trusting))
        return BOUND_NONE;
    /* Writers cut to milliseconds, and before 1970 some cut upward. XTable cuts to seconds, and writes no T. */
    if (is_max && time.fraction_digits == 0 && !memchr(text.data, 'T', text.len) && !trusting)
        margin = XT_MICROS_PER_SECOND - 1;
    else if (time.micros % XT_MICROS_PER_MILLI == 0 && (is_max || time.micros <= 0))
        margin = XT_MICROS_PER_MILLI - 1;
    /* Spark drops the seconds of a zone's offset. */
    if (time.has_zone && time.micros < LAST_ODD_ZONE_MICROS && !xt_view_has_suffix(text, "Z"))
        margin += XT_MICROS_PER_MINUTE;
    if (is_max && time.nanos)
        margin++;
    /* Spark reads an instant without a zone in its session's, which may narrow the bound by this much. */
    if (type->zoned && !time.has_zone)
        margin -= FARTHEST_ZONE_MICROS;
    if (__builtin_add_overflow(time.micros, is_max ? margin : -margin, value))
        return BOUND_NONE;
    return margin || time.micros % XT_MICROS_PER_MILLI == 0 ? BOUND_LOOSE : BOUND_EXACT;
}

/* A cut maximum ends in a character that is meant to be above all, though U+FFFD is not, or is simply cut. */
static Bound parse_string(XtDeltaStatsReader *reader, XtView text, gboolean is_max, XtView *value)
{
    gboolean is_cut = is_max && (xt_view_has_suffix(text, "\x7f") || xt_view_has_suffix(text, "\xef\xbf\xbd") ||
                                 xt_view_has_suffix(text, "\xf4\x8f\xbf\xbf"));
    gsize length = 0;

    if (reader->json.lone_surrogate)
        return BOUND_NONE;
    if (is_cut || text.len >= STRING_PREFIX_LENGTH) {
        for (gsize i = 0; i < text.len; i++)
            length += (text.data[i] & 0xc0) != 0x80;
        is_cut |= length >= STRING_PREFIX_LENGTH;
    }
    if (is_cut && is_max && !reader->at_face_value) {
        reader->scratch.len = 0;
        if (!xt_truncate_utf8_upper(&reader->scratch, text, length - 1))
            return BOUND_NONE;
        text = xt_buffer_view(&reader->scratch);
    }
    *value = xt_arena_copy(&reader->batch->arena, text);
    return is_cut ? BOUND_LOOSE : BOUND_EXACT;
}

static Bound parse_bound(XtDeltaStatsReader *reader, const XtType *type, gboolean is_max, XtValue *value)
{
    XtJsonKind kind = xt_json_peek(&reader->json);
    XtView text;
    gint32 days;

    if (kind == XT_JSON_BOOL && type->kind == XT_TYPE_BOOLEAN) {
        value->integer = xt_json_read_bool(&reader->json);
        return BOUND_EXACT;
    }
    if (kind != XT_JSON_STRING && kind != XT_JSON_NUMBER)
        return BOUND_NONE;
    text = kind == XT_JSON_STRING ? xt_json_read_string(&reader->json) : xt_json_read_number(&reader->json);
    switch (type->kind) {
    case XT_TYPE_BYTE:
    case XT_TYPE_SHORT:
    case XT_TYPE_INT:
    case XT_TYPE_LONG:
        return parse_integer(type, text, &value->integer);
    case XT_TYPE_FLOAT:
    case XT_TYPE_DOUBLE:
        return parse_real(type, text, is_max, &value->real);
    case XT_TYPE_DECIMAL:
        return parse_decimal(type, text, is_max, &value->decimal);
    case XT_TYPE_DATE:
        if (!xt_calendar_parse_date(text, &days))
            return BOUND_NONE;
        value->integer = days;
        return BOUND_EXACT;
    case XT_TYPE_TIMESTAMP:
        return parse_timestamp(reader, type, text, is_max, &value->integer);
    case XT_TYPE_STRING:
        return kind == XT_JSON_STRING ? parse_string(reader, text, is_max, &value->bytes) : BOUND_NONE;
    default:
        return BOUND_NONE;
    }
}

static gboolean parse_count(XtJsonReader *json, gint64 *count)
{
    return xt_json_peek(json) == XT_JSON_NUMBER &&
           xt_number_parse_between(xt_json_read_number(json), 0, G_MAXINT64, count);
}

static void read_column(XtDeltaStatsReader *reader, const XtDeltaField *column, XtStatFlags which, XtStat *stat)
{
    gboolean is_max = which == XT_STAT_MAX;
    Bound bound;

    if (which == XT_STAT_NULLS)
        bound = parse_count(&reader->json, &stat->nulls) ? BOUND_EXACT : BOUND_NONE;
    else if (column->was_float)
        bound = BOUND_NONE;
    else
        bound = parse_bound(reader, &column->field->type, is_max, is_max ? &stat->max : &stat->min);
    if (bound == BOUND_NONE)
        stat->known &= ~(guint32)which;
    else
        stat->known |= which | (bound == BOUND_LOOSE ? XT_STAT_LOOSE : 0);
}

/* Most writers keep the schema's order, so the member at @next is tried before the hash table. */
static const XtDeltaField *find_member(const XtDeltaTable *table, const XtDeltaField *parent, XtView key, guint *next)
{
    for (guint i = *next; i < MIN(*next + 2, parent->field->child_count); i++) {
        const XtDeltaField *guess = &table->fields[parent->field->children[i]->index];

        if (xt_view_equal(guess->physical_name, key)) {
            *next = i + 1;
            return guess;
        }
    }
    ++*next;
    return parent->members ? g_hash_table_lookup(parent->members, &key) : NULL;
}

static void read_struct(XtDeltaStatsReader *reader, const XtDeltaField *parent, XtStatFlags which, XtStat *stats)
{
    guint next = 0;
    XtView key;

    if (xt_json_peek(&reader->json) != XT_JSON_OBJECT)
        return;
    xt_json_enter_object(&reader->json);
    while (xt_json_next_key(&reader->json, &key)) {
        const XtDeltaField *member = find_member(reader->table, parent, key, &next);

        if (member && member->field->column >= 0)
            read_column(reader, member, which, &stats[member->field->column]);
        else if (member && member->field->type.kind == XT_TYPE_STRUCT)
            read_struct(reader, member, which, stats);
    }
}

/* @is_wide: the statistics may count rows that are deleted. Then only a null count of none or all means anything. */
static void drop_doubtful(const XtSchema *schema, const XtFile *file, gboolean is_wide)
{
    for (guint i = 0; i < schema->column_count; i++) {
        XtStat *stat = &file->stats[i];

        if ((stat->known & BOTH_BOUNDS) == BOTH_BOUNDS &&
            xt_value_compare(&schema->columns[i]->type, &stat->min, &stat->max) > 0)
            stat->known &= ~(guint32)BOTH_BOUNDS;
        if ((file->rows >= 0 && stat->nulls > file->rows) || (is_wide && stat->nulls && stat->nulls != file->rows))
            stat->known &= ~(guint32)XT_STAT_NULLS;
        if (is_wide && (stat->known & BOTH_BOUNDS))
            stat->known |= XT_STAT_LOOSE;
    }
}

void xt_delta_stats_read(XtDeltaStatsReader *reader, const XtDeltaAction *action, XtFile *file)
{
    const XtDeltaField *root = &reader->table->root;
    XtJsonReader *json = &reader->json;
    gboolean is_wide = FALSE;
    XtStat *stats;
    XtView key;

    if (action->stats.len == 0)
        return;
    stats = xt_batch_add_stats(reader->batch, file);
    xt_json_reader_start(json, action->stats, XT_JSON_ALLOW_NON_FINITE);
    xt_json_enter_object(json);
    while (xt_json_next_key(json, &key)) {
        if (xt_view_is(key, "numRecords"))
            parse_count(json, &file->rows);
        else if (xt_view_is(key, "minValues"))
            read_struct(reader, root, XT_STAT_MIN, stats);
        else if (xt_view_is(key, "maxValues"))
            read_struct(reader, root, XT_STAT_MAX, stats);
        else if (xt_view_is(key, "nullCount"))
            read_struct(reader, root, XT_STAT_NULLS, stats);
        else if (xt_view_is(key, "tightBounds") && xt_json_peek(json) == XT_JSON_BOOL)
            is_wide = !xt_json_read_bool(json);
    }
    if (!reader->at_face_value)
        drop_doubtful(reader->table->schema, file, is_wide);
    /* XTable writes 0 for a row count that it does not know. */
    if (!xt_json_reader_finish(json, NULL) || (file->rows == 0 && !reader->at_face_value)) {
        file->rows = -1;
        file->stats = NULL;
    }
    /* Tight statistics leave out the deleted rows, which the model counts. */
    if (action->vector.storage && !is_wide)
        file->stats = NULL;
}

void xt_delta_stats_reader_clear(XtDeltaStatsReader *reader)
{
    xt_json_reader_clear(&reader->json);
    xt_buffer_clear(&reader->scratch);
}
