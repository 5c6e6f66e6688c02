#include <math.h>

#include "xt-calendar.h"
#include "xt-decimal.h"
#include "xt-delta-stats.h"
#include "xt-truncate.h"
#include "xt-utf8.h"

#define STRING_BOUND_LENGTH 64

typedef struct {
    const XtView *keys;
    const XtFile *file;
    XtJsonWriter *json;
    XtBuffer *scratch;
    XtStatFlags which;
} Writer;

gboolean xt_delta_time_is_portable(const XtType *type, gint64 value)
{
    gint64 day = type->kind == XT_TYPE_DATE ? value : xt_floor_div(value, XT_MICROS_PER_DAY);

    return day >= XT_FIRST_PORTABLE_DAY && day <= XT_LAST_PORTABLE_DAY;
}

static gboolean write_string(const Writer *writer, XtView text)
{
    if (!xt_utf8_is_valid(text))
        return FALSE;
    if (text.len > STRING_BOUND_LENGTH && writer->which == XT_STAT_MIN) {
        text = xt_truncate_utf8_lower(text, STRING_BOUND_LENGTH);
    } else if (text.len > STRING_BOUND_LENGTH) {
        writer->scratch->len = 0;
        if (!xt_truncate_utf8_upper(writer->scratch, text, STRING_BOUND_LENGTH))
            return FALSE;
        text = xt_buffer_view(writer->scratch);
    }
    xt_json_write_view(writer->json, text);
    return TRUE;
}

static gboolean write_time(const XtType *type, gint64 value, XtJsonWriter *json)
{
    if (!xt_delta_time_is_portable(type, value))
        return FALSE;
    if (type->kind == XT_TYPE_DATE)
        xt_calendar_put_date(xt_json_begin_plain_string(json), (gint32)value);
    else
        xt_calendar_put_timestamp(xt_json_begin_plain_string(json), value, 'T', value % XT_MICROS_PER_MILLI ? 6 : 3,
                                  type->zoned);
    xt_json_end_plain_string(json);
    return TRUE;
}

static gboolean write_bound(const Writer *writer, const XtType *type, const XtStat *stat)
{
    const XtValue *value = writer->which == XT_STAT_MAX ? &stat->max : &stat->min;

    /* Spark answers min() and max() of numbers and dates from the log, unless the file has a deletion vector. */
    if ((stat->known & XT_STAT_LOOSE) && !writer->file->mask &&
        (type->kind <= XT_TYPE_DOUBLE || type->kind == XT_TYPE_DATE))
        return FALSE;
    switch (type->kind) {
    case XT_TYPE_BYTE:
    case XT_TYPE_SHORT:
    case XT_TYPE_INT:
    case XT_TYPE_LONG:
        xt_json_write_int64(writer->json, value->integer);
        return TRUE;
    case XT_TYPE_FLOAT:
    case XT_TYPE_DOUBLE:
        /* Readers sort NaN above all. A float gets the digits of a double, which stay true if the column is widened. */
        xt_json_write_double(writer->json, value->real);
        return isfinite(value->real) && (writer->which == XT_STAT_MIN || ((stat->known & XT_STAT_NANS) && !stat->nans));
    case XT_TYPE_DECIMAL:
        xt_decimal_put(xt_json_begin_number(writer->json), value->decimal, (guint)type->scale);
        return xt_decimal_fits(value->decimal, (guint)type->precision);
    case XT_TYPE_DATE:
    case XT_TYPE_TIMESTAMP:
        return write_time(type, value->integer, writer->json);
    case XT_TYPE_STRING:
        return write_string(writer, value->bytes);
    default:
        return FALSE;
    }
}

static gboolean write_struct(const Writer *writer, const XtField *field);

/* Returns: FALSE if there is nothing to say about @field. What was written must then be taken back. */
static inline gboolean write_value(const Writer *writer, const XtField *field)
{
    if (field->type.kind == XT_TYPE_STRUCT)
        return write_struct(writer, field);
    if (writer->which != XT_STAT_NULLS)
        return write_bound(writer, &field->type, &writer->file->stats[field->column]);
    xt_json_write_int64(writer->json, writer->file->stats[field->column].nulls);
    return TRUE;
}

static gboolean write_struct(const Writer *writer, const XtField *field)
{
    XtJsonWriter *json = writer->json;
    gboolean any = FALSE;

    xt_json_begin_object(json);
    for (guint i = 0; i < field->child_count; i++) {
        const XtField *child = field->children[i];
        XtView key = writer->keys[child->index];
        XtJsonMark before = xt_json_mark(json);

        if (!key.data || (child->column >= 0 ? !(writer->file->stats[child->column].known & writer->which)
                                             : child->type.kind != XT_TYPE_STRUCT))
            continue;
        xt_json_write_encoded_key(json, key);
        if (write_value(writer, child))
            any = TRUE;
        else
            xt_json_take_back(json, before);
    }
    xt_json_end_object(json);
    return any;
}

void xt_delta_stats_write(const XtSchema *schema, const XtView *keys, const XtFile *file, XtJsonWriter *json,
                          XtBuffer *scratch)
{
    static const struct {
        const char *key;
        XtStatFlags which;
    } sections[] = { { "minValues", XT_STAT_MIN }, { "maxValues", XT_STAT_MAX }, { "nullCount", XT_STAT_NULLS } };

    xt_json_begin_object(json);
    xt_json_member_int64(json, "numRecords", file->rows);
    for (gsize i = 0; file->stats && i < G_N_ELEMENTS(sections); i++) {
        Writer writer = { keys, file, json, scratch, sections[i].which };
        XtJsonMark before = xt_json_mark(json);

        xt_json_write_key(json, sections[i].key);
        if (!write_struct(&writer, schema->root))
            xt_json_take_back(json, before);
    }
    if (file->mask)
        xt_json_member_bool(json, "tightBounds", FALSE);
    xt_json_end_object(json);
}
