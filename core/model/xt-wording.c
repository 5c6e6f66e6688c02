#include "xt-wording.h"

#include "xt-calendar.h"
#include "xt-encoding.h"

#define LONGEST_VALUE 80

static void put_value(XtBuffer *out, const XtType *type, const XtValue *value)
{
    if (type->kind != XT_TYPE_BINARY && type->kind != XT_TYPE_FIXED) {
        xt_value_format(type, value, out);
        return;
    }
    xt_buffer_put_text(out, "0x");
    xt_hex_put(out, value->bytes);
}

char *xt_wording_value(const XtType *type, const XtValue *value)
{
    const char *quote = type->kind == XT_TYPE_STRING ? "\"" : "";
    g_auto(XtBuffer) text = { 0 };
    gsize len;

    put_value(&text, type, value);
    for (len = MIN(text.len, LONGEST_VALUE); len > 0 && len < text.len && (text.data[len] & 0xc0) == 0x80;)
        len--;
    return g_strdup_printf("%s%.*s%s%s", quote, (int)len, xt_buffer_text(&text), len < text.len ? "..." : "", quote);
}

void xt_wording_put_partition_name(XtBuffer *out, const XtPartitionField *field)
{
    if (field->transform == XT_TRANSFORM_IDENTITY) {
        xt_buffer_put_text(out, field->source->path);
        return;
    }
    xt_buffer_put_text(out, xt_transform_name(field->transform));
    if (field->transform >= XT_TRANSFORM_BUCKET)
        xt_buffer_printf(out, "[%d]", field->width);
    xt_buffer_printf(out, "(%s)", field->source->path);
}

void xt_wording_put_partition_value(XtBuffer *out, const XtPartitionField *field, const XtValue *value)
{
    gint64 count = (gint32)value->integer;

    if (field->transform == XT_TRANSFORM_YEAR) {
        xt_buffer_printf(out, "%" G_GINT64_FORMAT, 1970 + count);
    } else if (field->transform == XT_TRANSFORM_MONTH) {
        xt_buffer_printf(out, "%" G_GINT64_FORMAT "-%02d", 1970 + xt_floor_div(count, 12),
                         (int)xt_floor_mod(count, 12) + 1);
    } else if (field->transform == XT_TRANSFORM_DAY) {
        xt_calendar_put_date(out, (gint32)count);
    } else if (field->transform == XT_TRANSFORM_HOUR) {
        xt_calendar_put_date(out, (gint32)xt_floor_div(count, 24));
        xt_buffer_printf(out, "-%02d", (int)xt_floor_mod(count, 24));
    } else {
        put_value(out, &field->type, value);
    }
}

static void put_partition_field(XtBuffer *out, const XtPartitionField *field, const XtNullable *value)
{
    xt_wording_put_partition_name(out, field);
    xt_buffer_put_byte(out, '=');
    if (value->is_null)
        xt_buffer_put_text(out, "null");
    else
        xt_wording_put_partition_value(out, field, &value->value);
}

char *xt_wording_partition_field(const XtPartitionField *field, const XtNullable *value)
{
    g_auto(XtBuffer) text = { 0 };

    put_partition_field(&text, field, value);
    return xt_buffer_steal_text(&text);
}

void xt_wording_put_partition(XtBuffer *out, const XtFile *file)
{
    for (guint i = 0; i < file->spec->count; i++) {
        if (i > 0)
            xt_buffer_put_byte(out, '/');
        put_partition_field(out, &file->spec->fields[i], &file->partition[i]);
    }
}
