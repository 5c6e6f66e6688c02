#include "xt-delta-rows.h"

#include "xt-calendar.h"
#include "xt-cursor.h"
#include "xt-decimal.h"
#include "xt-utf8.h"

typedef struct {
    XtParquetColumn *column;
    gint64 next_row;
} Cursor;

struct XtDeltaRows {
    const XtDeltaParquet *parquet;
    guint row_group;
    const XtParquetField *action;
    /* The leaf that tells whether a row holds the action, and its cell in the current row. */
    const XtParquetField *probe;
    XtParquetValue probed;
    gint64 row, row_count;
    Cursor *cursors; /* by leaf */
    GError *error;
};

XtDeltaParquet *xt_delta_parquet_open(XtJob *job, const char *location, gint64 size, GError **error)
{
    g_autoptr(XtDeltaParquet) parquet = g_new0(XtDeltaParquet, 1);

    parquet->location = g_strdup(location);
    if (!(parquet->file = xt_input_open(job, location, size, error)) || !xt_input_verify(parquet->file, error))
        return NULL;
    parquet->input =
        (XtParquetInput){ .size = xt_input_size(parquet->file), .read = xt_input_read_func, .data = parquet->file };
    if (!(parquet->footer = xt_parquet_footer_read(&parquet->input, error))) {
        g_prefix_error(error, "%s: ", location);
        return NULL;
    }
    return g_steal_pointer(&parquet);
}

void xt_delta_parquet_free(XtDeltaParquet *parquet)
{
    if (!parquet)
        return;
    g_clear_pointer(&parquet->footer, xt_parquet_footer_free);
    g_clear_pointer(&parquet->file, xt_input_free);
    g_free(parquet->location);
    g_free(parquet);
}

static gboolean fail_shape(XtDeltaRows *rows, const XtParquetField *field)
{
    g_autofree char *path = xt_parquet_field_path(field);

    return !rows->error &&
           xt_fail(&rows->error, XT_ERROR_CORRUPT, "column %s does not have the type that Delta gives it", path);
}

static const XtParquetField *find_probe(const XtParquetField *action)
{
    static const char *const required[] = { "path", "id", "minReaderVersion" };

    for (gsize i = 0; i < G_N_ELEMENTS(required); i++) {
        const XtParquetField *leaf = xt_parquet_field_child(action, required[i]);

        if (leaf && leaf->type != XT_PARQUET_GROUP && leaf->max_repetition == 0)
            return leaf;
    }
    return NULL;
}

XtDeltaRows *xt_delta_rows_new(const XtDeltaParquet *parquet, guint row_group, const XtParquetField *action)
{
    const XtParquetRowGroup *group = &parquet->footer->row_groups[row_group];
    XtDeltaRows *rows = g_new(XtDeltaRows, 1);

    *rows = (XtDeltaRows){ .parquet = parquet,
                           .row_group = row_group,
                           .action = action,
                           .probe = find_probe(action),
                           .row = -1,
                           .cursors = g_new0(Cursor, parquet->footer->schema.n_leaves) };
    if (action && !rows->probe)
        fail_shape(rows, action);
    if (rows->probe && group->chunks[rows->probe->leaf].statistics.null_count != group->n_rows)
        rows->row_count = group->n_rows;
    return rows;
}

/* Returns: the reader of @leaf at the start of the current row, or NULL after an error. */
static XtParquetColumn *seek(XtDeltaRows *rows, const XtParquetField *leaf)
{
    Cursor *cursor = &rows->cursors[leaf->leaf];
    gint64 behind = rows->row - cursor->next_row;

    if (rows->error)
        return NULL;
    if (!cursor->column)
        cursor->column = xt_parquet_column_new(&rows->parquet->input, rows->parquet->footer, rows->row_group,
                                               leaf->leaf, &rows->error);
    if (!cursor->column || (behind > 0 && !xt_parquet_column_skip_rows(cursor->column, (guint64)behind, &rows->error)))
        return NULL;
    cursor->next_row = rows->row + 1;
    return cursor->column;
}

gboolean xt_delta_rows_next(XtDeltaRows *rows)
{
    while (++rows->row < rows->row_count) {
        XtParquetColumn *column = seek(rows, rows->probe);

        if (!column || !xt_parquet_column_next(column, &rows->probed, &rows->error))
            return FALSE;
        if (rows->probed.levels.definition >= rows->action->max_definition)
            return TRUE;
    }
    return FALSE;
}

/* Returns: whether the cell holds a value. */
static gboolean read_cell(XtDeltaRows *rows, const XtParquetField *leaf, XtParquetValue *value)
{
    XtParquetColumn *column;

    if (!leaf)
        return FALSE;
    if (leaf == rows->probe) {
        *value = rows->probed;
        return !value->is_null;
    }
    if (leaf->type == XT_PARQUET_GROUP || leaf->max_repetition > 0) {
        fail_shape(rows, leaf);
        return FALSE;
    }
    column = seek(rows, leaf);
    return column && xt_parquet_column_next(column, value, &rows->error) && !value->is_null;
}

XtView xt_delta_rows_text(XtDeltaRows *rows, const XtParquetField *leaf)
{
    XtParquetValue value;

    if (read_cell(rows, leaf, &value) && (leaf->type == XT_PARQUET_BYTE_ARRAY || fail_shape(rows, leaf)))
        return value.bytes;
    return xt_view_of("");
}

gint64 xt_delta_rows_integer(XtDeltaRows *rows, const XtParquetField *leaf, gint64 fallback)
{
    XtParquetValue value;

    if (!read_cell(rows, leaf, &value))
        return fallback;
    if (leaf->type == XT_PARQUET_INT64)
        return value.int64;
    if (leaf->type == XT_PARQUET_INT32)
        return value.int32;
    if (leaf->type == XT_PARQUET_BOOLEAN)
        return value.boolean;
    fail_shape(rows, leaf);
    return fallback;
}

static gboolean is_text_entry(const XtParquetField *leaf)
{
    return leaf->type == XT_PARQUET_BYTE_ARRAY && leaf->max_repetition == 1;
}

gboolean xt_delta_rows_entries(XtDeltaRows *rows, const XtParquetField *field, XtDeltaEntryFunc func, gpointer data)
{
    XtParquetValue key, value = { .is_null = TRUE };
    XtParquetColumn *keys, *values;
    XtParquetCollection shape;
    XtParquetLevels ahead;
    const XtParquetField *first;

    if (!field || rows->error || !xt_parquet_field_collection(field, &shape, &rows->error))
        return FALSE;
    first = shape.element ? shape.element : shape.key;
    if (!is_text_entry(first) || (shape.value && !is_text_entry(shape.value)))
        return fail_shape(rows, field);
    keys = seek(rows, first);
    values = shape.value ? seek(rows, shape.value) : NULL;
    do {
        if (rows->error || !xt_parquet_column_next(keys, &key, &rows->error) ||
            (values && !xt_parquet_column_next(values, &value, &rows->error)) ||
            !xt_parquet_column_peek(keys, &ahead, &rows->error))
            return FALSE;
        if (!key.is_null)
            func(&key, &value, data);
    } while (ahead.repetition > 0);
    return key.levels.definition >= field->max_definition;
}

static gboolean to_micros(const XtParquetField *leaf, const XtParquetValue *value, gint64 *micros)
{
    if (leaf->type == XT_PARQUET_INT96)
        return xt_parquet_int96_micros(value->bytes, micros);
    if (leaf->logical.unit == XT_PARQUET_MILLIS)
        return !__builtin_mul_overflow(value->int64, XT_MICROS_PER_MILLI, micros);
    *micros = leaf->logical.unit == XT_PARQUET_NANOS ? xt_floor_div(value->int64, XT_NANOS_PER_MICRO) : value->int64;
    return TRUE;
}

static void write_decimal(const XtParquetField *leaf, const XtParquetValue *value, XtJsonWriter *json)
{
    gboolean in_bytes = leaf->type != XT_PARQUET_INT32 && leaf->type != XT_PARQUET_INT64;
    XtInt128 unscaled = leaf->type == XT_PARQUET_INT32 ? value->int32 : value->int64;

    if ((in_bytes && !xt_int128_from_bytes(value->bytes, &unscaled)) ||
        (guint)leaf->logical.scale > XT_MAX_DECIMAL_DIGITS)
        xt_json_write_null(json);
    else
        xt_decimal_put(xt_json_begin_number(json), unscaled, (guint)leaf->logical.scale);
}

static void write_value(const XtParquetField *leaf, const XtParquetValue *value, XtJsonWriter *json)
{
    gboolean is_time = leaf->type == XT_PARQUET_INT96 || leaf->logical.kind == XT_PARQUET_LOGICAL_TIMESTAMP;
    gint64 micros;

    if (is_time && to_micros(leaf, value, &micros)) {
        xt_calendar_put_timestamp(xt_json_begin_plain_string(json), micros, 'T', 6, TRUE);
        xt_json_end_plain_string(json);
    } else if (leaf->logical.kind == XT_PARQUET_LOGICAL_DATE) {
        xt_calendar_put_date(xt_json_begin_plain_string(json), value->int32);
        xt_json_end_plain_string(json);
    } else if (leaf->logical.kind == XT_PARQUET_LOGICAL_DECIMAL) {
        write_decimal(leaf, value, json);
    } else if (leaf->type == XT_PARQUET_BOOLEAN) {
        xt_json_write_bool(json, value->boolean);
    } else if (!is_time && (leaf->type == XT_PARQUET_INT32 || leaf->type == XT_PARQUET_INT64)) {
        xt_json_write_int64(json, leaf->type == XT_PARQUET_INT32 ? value->int32 : value->int64);
    } else if (leaf->type == XT_PARQUET_FLOAT || leaf->type == XT_PARQUET_DOUBLE) {
        xt_json_write_double(json, leaf->type == XT_PARQUET_FLOAT ? value->float32 : value->float64);
    } else if (leaf->type == XT_PARQUET_BYTE_ARRAY && xt_utf8_is_valid(value->bytes)) {
        xt_json_write_view(json, value->bytes);
    } else {
        xt_json_write_null(json);
    }
}

static void write_element(const XtParquetValue *element, const XtParquetValue *unused, gpointer json)
{
    xt_json_write_view(json, element->bytes);
}

static void write_entry(const XtParquetValue *key, const XtParquetValue *value, gpointer json)
{
    xt_json_write_key_view(json, key->bytes);
    if (value->is_null)
        xt_json_write_null(json);
    else
        xt_json_write_view(json, value->bytes);
}

/* Returns: FALSE if the member is null, and what was written must be taken back. */
static gboolean write_member(XtDeltaRows *rows, const XtParquetField *field, XtJsonWriter *json)
{
    gboolean present = TRUE;
    XtParquetValue value;

    xt_json_write_key_view(json, field->name);
    if (field->logical.kind == XT_PARQUET_LOGICAL_MAP) {
        xt_json_begin_object(json);
        present = xt_delta_rows_entries(rows, field, write_entry, json);
        xt_json_end_object(json);
    } else if (field->logical.kind == XT_PARQUET_LOGICAL_LIST || field->repetition == XT_PARQUET_REPEATED) {
        xt_json_begin_array(json);
        present = xt_delta_rows_entries(rows, field, write_element, json);
        xt_json_end_array(json);
    } else if (field->type == XT_PARQUET_GROUP) {
        xt_delta_rows_write_json(rows, field, json);
    } else if ((present = read_cell(rows, field, &value))) {
        write_value(field, &value, json);
    }
    return present;
}

void xt_delta_rows_write_json(XtDeltaRows *rows, const XtParquetField *group, XtJsonWriter *json)
{
    xt_json_begin_object(json);
    for (const XtParquetField *field = group->first_child; field; field = field->next) {
        XtJsonMark before = xt_json_mark(json);

        if (!write_member(rows, field, json))
            xt_json_take_back(json, before);
    }
    xt_json_end_object(json);
}

gboolean xt_delta_rows_check(XtDeltaRows *rows, GError **error)
{
    if (!rows->error)
        return TRUE;
    g_propagate_prefixed_error(error, g_error_copy(rows->error), "%s: ", rows->parquet->location);
    return FALSE;
}

void xt_delta_rows_free(XtDeltaRows *rows)
{
    if (!rows)
        return;
    for (guint i = 0; i < rows->parquet->footer->schema.n_leaves; i++)
        g_clear_pointer(&rows->cursors[i].column, xt_parquet_column_free);
    g_free(rows->cursors);
    g_clear_error(&rows->error);
    g_free(rows);
}
