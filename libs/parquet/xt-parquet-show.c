#include "xt-parquet-show.h"

#include "xt-calendar.h"
#include "xt-cursor.h"
#include "xt-json-typed.h"
#include "xt-limits.h"

/* ---- Values ---- */

static void show_integer(XtJsonWriter *json, const XtParquetField *leaf, gint64 value)
{
    static const XtTicks units[] = {
        [XT_PARQUET_MILLIS] = XT_TICKS_MILLIS,
        [XT_PARQUET_MICROS] = XT_TICKS_MICROS,
        [XT_PARQUET_NANOS] = XT_TICKS_NANOS,
    };
    const XtParquetLogical *logical = &leaf->logical;

    if (logical->kind == XT_PARQUET_LOGICAL_DATE)
        xt_json_write_date(json, value);
    else if (logical->kind == XT_PARQUET_LOGICAL_TIME)
        xt_json_write_time(json, value, units[logical->unit]);
    else if (logical->kind == XT_PARQUET_LOGICAL_TIMESTAMP)
        xt_json_write_timestamp(json, value, units[logical->unit], logical->is_utc);
    else if (logical->kind == XT_PARQUET_LOGICAL_DECIMAL)
        xt_json_write_decimal(json, value, logical->scale);
    else if (logical->kind == XT_PARQUET_LOGICAL_INTEGER && !logical->is_signed)
        xt_buffer_printf(xt_json_begin_number(json), "%" G_GUINT64_FORMAT,
                         leaf->type == XT_PARQUET_INT32 ? (guint32)value : (guint64)value);
    else
        xt_json_write_int64(json, value);
}

static gboolean is_text(const XtParquetField *leaf)
{
    XtParquetLogicalKind kind = leaf->logical.kind;

    return kind == XT_PARQUET_LOGICAL_STRING || kind == XT_PARQUET_LOGICAL_ENUM || kind == XT_PARQUET_LOGICAL_JSON;
}

static void show_bytes(XtJsonWriter *json, const XtParquetField *leaf, XtView bytes)
{
    if (leaf->type == XT_PARQUET_INT96) {
        XtInt128 days = (gint64)xt_load_le(bytes.data + 8, 4) - XT_PARQUET_JULIAN_DAY_OF_1970;

        xt_json_write_timestamp(json, days * XT_MICROS_PER_DAY * XT_NANOS_PER_MICRO + (gint64)xt_load_le(bytes.data, 8),
                                XT_TICKS_NANOS, TRUE);
    } else if (leaf->logical.kind == XT_PARQUET_LOGICAL_DECIMAL) {
        xt_json_write_decimal_bytes(json, bytes, leaf->logical.scale);
    } else if (leaf->logical.kind == XT_PARQUET_LOGICAL_UUID) {
        xt_json_write_uuid(json, bytes);
    } else {
        (is_text(leaf) ? xt_json_write_text : xt_json_write_bytes)(json, bytes);
    }
}

static void show_value(XtJsonWriter *json, const XtParquetField *leaf, const XtParquetValue *value)
{
    if (value->is_null)
        xt_json_write_null(json);
    else if (leaf->type == XT_PARQUET_BOOLEAN)
        xt_json_write_bool(json, value->boolean);
    else if (leaf->type == XT_PARQUET_INT32 || leaf->type == XT_PARQUET_INT64)
        show_integer(json, leaf, leaf->type == XT_PARQUET_INT32 ? value->int32 : value->int64);
    else if (leaf->type == XT_PARQUET_FLOAT)
        xt_json_write_float(json, value->float32);
    else if (leaf->type == XT_PARQUET_DOUBLE)
        xt_json_write_double(json, value->float64);
    else
        show_bytes(json, leaf, value->bytes);
}

void xt_parquet_show_plain(XtJsonWriter *json, const XtParquetField *leaf, XtView plain)
{
    XtParquetValue value = { .bytes = plain };

    if (leaf->type != XT_PARQUET_BYTE_ARRAY && plain.len != xt_parquet_field_width(leaf)) {
        xt_json_write_bytes(json, plain);
        return;
    }
    /* The union gives the same bits to a float of the same width. */
    if (leaf->type == XT_PARQUET_BOOLEAN)
        value.boolean = plain.data[0] != 0;
    else if (leaf->type == XT_PARQUET_INT32 || leaf->type == XT_PARQUET_FLOAT)
        value.int32 = (gint32)xt_load_le(plain.data, plain.len);
    else if (leaf->type == XT_PARQUET_INT64 || leaf->type == XT_PARQUET_DOUBLE)
        value.int64 = (gint64)xt_load_le(plain.data, plain.len);
    show_value(json, leaf, &value);
}

/* ---- Rows ---- */

typedef struct {
    const XtParquetInput *input;
    const XtParquetFooter *footer;
    XtParquetShowFunc show;
    XtParquetColumn **columns; /* by leaf, of the open row group */
} Rows;

static void rows_clear(Rows *rows)
{
    for (guint leaf = 0; rows->columns && leaf < rows->footer->schema.n_leaves; leaf++)
        g_clear_pointer(&rows->columns[leaf], xt_parquet_column_free);
    g_clear_pointer(&rows->columns, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

/* The levels of a field's first leaf tell whether it is there, and whether it goes on. */
static gboolean peek(Rows *rows, const XtParquetField *field, XtParquetLevels *levels, GError **error)
{
    *levels = (XtParquetLevels){ 0 };
    return field->n_leaves == 0 || xt_parquet_column_peek(rows->columns[field->leaf], levels, error);
}

/* A field that is null or empty has one entry in each of its leaves. */
static gboolean pass_over(Rows *rows, const XtParquetField *field, GError **error)
{
    XtParquetValue value;

    for (guint i = 0; i < field->n_leaves; i++) {
        if (!xt_parquet_column_next(rows->columns[field->leaf + i], &value, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean show_member(Rows *rows, const XtParquetField *field, gboolean is_named, gboolean is_item,
                            XtJsonWriter *json, GError **error);

static gboolean show_members(Rows *rows, const XtParquetField *group, XtJsonWriter *json, GError **error)
{
    for (const XtParquetField *field = group->first_child; field; field = field->next) {
        if (!show_member(rows, field, TRUE, FALSE, json, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean show_group(Rows *rows, const XtParquetField *group, XtJsonWriter *json, GError **error)
{
    xt_json_begin_object(json);
    if (!show_members(rows, group, json, error))
        return FALSE;
    xt_json_end_object(json);
    return TRUE;
}

static gboolean has_text_keys(const XtParquetCollection *shape)
{
    return shape->value && shape->key->type == XT_PARQUET_BYTE_ARRAY && is_text(shape->key) &&
           shape->key->repetition != XT_PARQUET_REPEATED;
}

static gboolean show_entry(Rows *rows, const XtParquetCollection *shape, XtJsonWriter *json, GError **error)
{
    XtParquetValue key;

    if (shape->element)
        return show_member(rows, shape->element, FALSE, shape->element == shape->repeated, json, error);
    if (!has_text_keys(shape))
        return show_group(rows, shape->repeated, json, error);
    if (!xt_parquet_column_next(rows->columns[shape->key->leaf], &key, error))
        return FALSE;
    xt_json_write_key_view(json, key.bytes);
    return show_member(rows, shape->value, FALSE, FALSE, json, error);
}

static gboolean show_collection(Rows *rows, const XtParquetField *field, gboolean is_bare, XtParquetLevels levels,
                                XtJsonWriter *json, GError **error)
{
    XtParquetCollection shape = { .repeated = field, .element = field };
    gboolean is_empty;

    if (!is_bare && !xt_parquet_field_collection(field, &shape, error))
        return FALSE;
    is_empty = levels.definition < shape.repeated->max_definition;
    (has_text_keys(&shape) ? xt_json_begin_object : xt_json_begin_array)(json);
    if (is_empty && !pass_over(rows, field, error))
        return FALSE;
    for (gboolean more = !is_empty; more; more = levels.repetition >= shape.repeated->max_repetition) {
        if (json->out->len > XT_MAX_DOCUMENT_BYTES)
            return xt_fail(error, XT_ERROR_CORRUPT, "a row takes more than %zu bytes", XT_MAX_DOCUMENT_BYTES);
        if (!show_entry(rows, &shape, json, error) || !peek(rows, field, &levels, error))
            return FALSE;
    }
    (has_text_keys(&shape) ? xt_json_end_object : xt_json_end_array)(json);
    return TRUE;
}

/* @is_item: one occurrence of a repeated field, and not the list of them. The schema's reader bounds the depth. */
static gboolean show_member(Rows *rows, const XtParquetField *field, gboolean is_named, gboolean is_item,
                            XtJsonWriter *json, GError **error)
{
    gboolean is_bare = field->repetition == XT_PARQUET_REPEATED && !is_item, is_null;
    XtParquetLevels levels;
    XtParquetValue value;

    if (!peek(rows, field, &levels, error))
        return FALSE;
    is_null = !is_bare && levels.definition < field->max_definition;
    if (is_null && is_named)
        return pass_over(rows, field, error);
    if (is_named)
        xt_json_write_key_view(json, field->name);
    if (is_null) {
        xt_json_write_null(json);
        return pass_over(rows, field, error);
    }
    if (is_bare || field->logical.kind == XT_PARQUET_LOGICAL_LIST || field->logical.kind == XT_PARQUET_LOGICAL_MAP)
        return show_collection(rows, field, is_bare, levels, json, error);
    if (field->type == XT_PARQUET_GROUP)
        return show_group(rows, field, json, error);
    if (!xt_parquet_column_next(rows->columns[field->leaf], &value, error))
        return FALSE;
    if (value.is_null || !rows->show || !rows->show(json, field, &value))
        show_value(json, field, &value);
    return TRUE;
}

static gboolean open_group(Rows *rows, guint group, GError **error)
{
    rows_clear(rows);
    rows->columns = g_new0(XtParquetColumn *, rows->footer->schema.n_leaves);
    for (guint leaf = 0; leaf < rows->footer->schema.n_leaves; leaf++) {
        if (!(rows->columns[leaf] = xt_parquet_column_new(rows->input, rows->footer, group, leaf, error)))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_parquet_dump_rows(XtJsonStream *out, const char *kind, const XtParquetInput *input, XtParquetShowFunc show,
                              GError **error)
{
    g_autoptr(XtParquetFooter) footer = xt_parquet_footer_read(input, error);
    g_auto(Rows) rows = { input, footer, show };

    if (!footer)
        return FALSE;
    xt_json_member_int64(xt_json_stream_begin_header(out, kind), "rows", footer->n_rows);
    xt_json_member_view(&out->json, "created_by", footer->created_by);
    if (!xt_json_stream_end(out, error))
        return FALSE;
    for (guint group = 0; group < footer->n_row_groups && footer->schema.n_leaves; group++) {
        if (footer->row_groups[group].n_rows > 0 && !open_group(&rows, group, error))
            return FALSE;
        for (gint64 row = 0; row < footer->row_groups[group].n_rows; row++) {
            if (!show_members(&rows, footer->schema.root, xt_json_stream_begin(out), error) ||
                !xt_json_stream_end(out, error))
                return FALSE;
        }
    }
    return TRUE;
}
