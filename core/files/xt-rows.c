#include "xt-binding.h"
#include "xt-key-merge.h"

typedef struct {
    const XtRowQuery *query;
    const XtFooter *footer;
    const XtStoredField **stored; /* for each column of the query; NULL where its value is the same in every row */
    XtNullable *values;
    XtRowFunc func;
    gpointer data;
    guint64 position;
} Reading;

static gboolean read_value(Reading *reading, guint index, XtParquetColumn *column, GError **error)
{
    XtNullable *value = &reading->values[index];
    XtParquetValue raw;

    if (!xt_parquet_column_next(column, &raw, error))
        return FALSE;
    value->is_null = raw.is_null;
    return raw.is_null || xt_stored_value(reading->stored[index], &raw, FALSE, &value->value) ||
           xt_fail(error, XT_ERROR_CORRUPT, "column %s holds a value outside its type's range",
                   reading->query->columns[index]->path);
}

static void free_column(gpointer column)
{
    if (column)
        xt_parquet_column_free(column);
}

static gboolean read_row_group(Reading *reading, guint group, GError **error)
{
    const XtRowQuery *query = reading->query;
    const XtFooter *footer = reading->footer;
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(free_column);
    g_auto(XtBuffer) key = { 0 };

    g_ptr_array_set_size(columns, (gint)query->count);
    for (guint i = 0; i < query->count; i++)
        if (reading->stored[i] && !(columns->pdata[i] = xt_parquet_column_new(&footer->reader, footer->parquet, group,
                                                                              reading->stored[i]->column->leaf, error)))
            return xt_footer_blame(footer, error);
    for (gint64 n = 0; n < footer->parquet->row_groups[group].n_rows; n++) {
        key.len = 0;
        for (guint i = 0; i < query->count; i++) {
            if (columns->pdata[i] && !read_value(reading, i, columns->pdata[i], error))
                return xt_footer_blame(footer, error);
            if (i < query->key_count)
                xt_value_put_key(&query->columns[i]->type, &reading->values[i], &key);
        }
        if (!reading->func(&(XtRow){ reading->position++, xt_buffer_view(&key), reading->values }, reading->data,
                           error))
            return FALSE;
    }
    return TRUE;
}

/* The query's table need not be the file's, so the partition column is found by its id or path. */
static XtNullable value_if_absent(const XtFile *file, const XtField *column)
{
    for (guint i = 0; file->spec && i < file->spec->count; i++) {
        const XtField *source = file->spec->fields[i].source;

        if (file->spec->fields[i].transform == XT_TRANSFORM_IDENTITY &&
            (column->id != XT_NO_ID ? source->id == column->id : strcmp(source->path, column->path) == 0))
            return file->partition[i];
    }
    return (XtNullable){ .is_null = TRUE };
}

gboolean xt_rows_read(XtJob *job, const XtRowQuery *query, const XtFile *file, XtRowFunc func, gpointer data,
                      GError **error)
{
    g_autofree const XtStoredField **stored = g_new0(const XtStoredField *, query->count);
    g_autofree XtNullable *values = g_new0(XtNullable, query->count);
    g_autoptr(XtFooter) footer = NULL;
    g_autoptr(XtBinding) binding = NULL;
    Reading reading = { query, NULL, stored, values, func, data };

    if (file->format != XT_FORMAT_PARQUET)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "%s: its rows decide what is deleted, but only Parquet can be read; compact the source first",
                       file->path.text);
    if (!(reading.footer = footer = xt_footer_open(job, file, error)) ||
        (footer->input && !xt_input_verify(footer->input, error)) ||
        !(binding = xt_binding_new(footer, query->table, file->written_schema, error)))
        return FALSE;
    for (guint i = 0; i < query->count; i++) {
        const XtField *column = query->columns[i];

        if (column->column < 0)
            return xt_fail(error, XT_ERROR_REFUSED,
                           "column %s decides what is deleted, but is not a plain column; compact the source first",
                           column->path);
        if (!(stored[i] = binding->layout.of_field[column->index]))
            values[i] = value_if_absent(file, column);
    }
    for (guint group = 0; group < footer->parquet->n_row_groups; group++)
        if (!read_row_group(&reading, group, error))
            return FALSE;
    return TRUE;
}
