#include "xt-table.h"

#include "xt-calendar.h"

static void spec_free(gpointer data)
{
    XtSpec *spec = data;

    for (guint i = 0; i < spec->count; i++)
        g_free(spec->fields[i].name);
    g_free(spec->fields);
    g_free(spec);
}

XtTable *xt_table_new(const XtSchema *schema)
{
    XtTable *table = g_new0(XtTable, 1);

    table->schema = xt_schema_ref(schema);
    table->specs = g_ptr_array_new_with_free_func(spec_free);
    table->keys = g_ptr_array_new();
    return table;
}

XtSpec *xt_table_add_spec(XtTable *table)
{
    XtSpec *spec = g_new0(XtSpec, 1);

    spec->index = table->specs->len;
    g_ptr_array_add(table->specs, spec);
    if (!table->spec)
        table->spec = spec;
    return spec;
}

XtPartitionField *xt_spec_add(XtSpec *spec, const XtField *source, XtTransform transform, gint32 width)
{
    gboolean keeps_type = transform == XT_TRANSFORM_IDENTITY || transform == XT_TRANSFORM_TRUNCATE;

    spec->fields = g_renew(XtPartitionField, spec->fields, spec->count + 1);
    spec->fields[spec->count] = (XtPartitionField){
        .source = source,
        .transform = transform,
        .width = width,
        .type = keeps_type ? source->type : (XtType){ .kind = XT_TYPE_INT },
    };
    return &spec->fields[spec->count++];
}

gint xt_spec_find_identity(const XtSpec *spec, const XtField *source)
{
    for (guint i = 0; i < spec->count; i++)
        if (spec->fields[i].source == source && spec->fields[i].transform == XT_TRANSFORM_IDENTITY)
            return (gint)i;
    return -1;
}

void xt_table_free(XtTable *table)
{
    if (!table)
        return;
    g_free(table->name);
    g_free(table->comment);
    g_ptr_array_unref(table->specs);
    g_ptr_array_unref(table->keys);
    xt_schema_unref(table->schema);
    g_free(table);
}

const char *xt_transform_name(XtTransform transform)
{
    static const char *const names[] = { "identity", "year", "month", "day", "hour", "bucket", "truncate" };

    return names[transform];
}

gint64 xt_transform_time(XtTransform transform, const XtType *type, gint64 value)
{
    gboolean is_date = type->kind == XT_TYPE_DATE;
    gint64 days = is_date ? value : xt_floor_div(value, XT_MICROS_PER_DAY);
    XtDate date;

    if (transform == XT_TRANSFORM_HOUR)
        return is_date ? days * 24 : xt_floor_div(value, XT_MICROS_PER_HOUR);
    if (transform == XT_TRANSFORM_DAY)
        return days;
    date = xt_calendar_date((gint32)days);
    return transform == XT_TRANSFORM_YEAR ? date.year - 1970 : ((gint64)date.year - 1970) * 12 + date.month - 1;
}
