#include "forge.h"
#include "xt-thrift.h"

static void put_schema(XtThriftWriter *footer, const Forgery *forgery)
{
    XtThriftWriter root = { .out = footer->out }, leaf = root;

    xt_thrift_put_list(footer, 2, XT_THRIFT_STRUCT, 2);
    xt_thrift_put_binary(&root, 4, xt_view_of("root"));
    xt_thrift_put_i32(&root, 5, 1);
    xt_thrift_end(&root);
    xt_thrift_put_i32(&leaf, 1, (gint32)forgery->type);
    xt_thrift_put_i32(&leaf, 2, forgery->type_length);
    xt_thrift_put_i32(&leaf, 3, (gint32)forgery->repetition);
    xt_thrift_put_binary(&leaf, 4, xt_view_of("c"));
    if (forgery->converted)
        xt_thrift_put_i32(&leaf, 6, forgery->converted - 1);
    xt_thrift_put_i32(&leaf, 8, forgery->precision);
    if (forgery->logical) {
        XtThriftWriter logical = xt_thrift_put_struct(&leaf, 10);

        xt_thrift_put_empty_struct(&logical, forgery->logical);
        xt_thrift_end(&logical);
    }
    xt_thrift_end(&leaf);
}

static void put_statistics(XtThriftWriter *metadata, const Forgery *forgery)
{
    const XtView bounds[] = { [1] = forgery->old_max, [2] = forgery->old_min, [5] = forgery->max, [6] = forgery->min };
    XtThriftWriter statistics = xt_thrift_put_struct(metadata, 12);

    for (guint16 id = 1; id < (guint16)G_N_ELEMENTS(bounds); id++) {
        if (bounds[id].data)
            xt_thrift_put_binary(&statistics, id, bounds[id]);
    }
    if (forgery->null_count)
        xt_thrift_put_i64(&statistics, 3, forgery->null_count - 1);
    if (forgery->is_truncated)
        xt_thrift_put_bool(&statistics, 7, FALSE);
    if (forgery->nan_count)
        xt_thrift_put_i64(&statistics, 9, forgery->nan_count - 1);
    xt_thrift_end(&statistics);
}

static void put_row_group(XtThriftWriter *footer, const Forgery *forgery)
{
    XtThriftWriter group = { .out = footer->out }, chunk = group, metadata;
    guint n_values = forgery->n_values ? forgery->n_values : 10;

    xt_thrift_put_list(footer, 4, XT_THRIFT_STRUCT, 1);
    xt_thrift_put_list(&group, 1, XT_THRIFT_STRUCT, 1);
    if (forgery->is_external)
        xt_thrift_put_binary(&chunk, 1, xt_view_of("other.parquet"));
    metadata = xt_thrift_put_struct(&chunk, 3);
    xt_thrift_put_i32(&metadata, 4, (gint32)forgery->codec);
    xt_thrift_put_i64(&metadata, 5, n_values);
    xt_thrift_put_i64(&metadata, 6, (gint64)forgery->pages.len);
    xt_thrift_put_i64(&metadata, 7, (gint64)forgery->pages.len);
    xt_thrift_put_i64(&metadata, 9, 4);
    put_statistics(&metadata, forgery);
    xt_thrift_end(&metadata);
    if (forgery->is_encrypted)
        xt_thrift_put_empty_struct(&chunk, 8);
    xt_thrift_end(&chunk);
    xt_thrift_put_i64(&group, 3, forgery->n_rows ? forgery->n_rows : n_values);
    xt_thrift_end(&group);
}

GBytes *forge_file(const Forgery *forgery)
{
    g_auto(XtBuffer) out = { 0 };
    XtThriftWriter footer = { .out = &out }, order = footer;

    put_schema(&footer, forgery);
    put_row_group(&footer, forgery);
    if (forgery->created_by)
        xt_thrift_put_binary(&footer, 6, xt_view_of(forgery->created_by));
    if (forgery->order) {
        xt_thrift_put_list(&footer, 7, XT_THRIFT_STRUCT, 1);
        xt_thrift_put_empty_struct(&order, forgery->order);
        xt_thrift_end(&order);
    }
    xt_thrift_end(&footer);
    return forge_around_footer(forgery->pages, xt_buffer_view(&out));
}

GBytes *forge_around_footer(XtView pages, XtView footer)
{
    g_auto(XtBuffer) file = { 0 };

    xt_buffer_put_text(&file, "PAR1");
    xt_buffer_put_view(&file, pages);
    xt_buffer_put_view(&file, footer);
    xt_buffer_put_le(&file, footer.len, 4);
    xt_buffer_put_text(&file, "PAR1");
    return g_bytes_new(file.data, file.len);
}

GBytes *read_fixture(const char *name)
{
    g_autofree char *path = g_strdup_printf("unit/parquet/fixtures/%s.parquet", name);

    return xt_test_read(path);
}

XtParquetFooter *footer_of(GBytes *file)
{
    g_autoptr(GError) error = NULL;
    XtParquetInput input = xt_parquet_input_of_bytes(file);
    XtParquetFooter *footer = xt_parquet_footer_read(&input, &error);

    assert_ok(footer, error);
    return footer;
}

XtParquetColumn *column_of(GBytes *file, const XtParquetFooter *footer, guint row_group, guint leaf)
{
    g_autoptr(GError) error = NULL;
    XtParquetInput input = xt_parquet_input_of_bytes(file);
    XtParquetColumn *column = xt_parquet_column_new(&input, footer, row_group, leaf, &error);

    assert_ok(column, error);
    return column;
}

XtParquetValue next_of(XtParquetColumn *column)
{
    g_autoptr(GError) error = NULL;
    XtParquetValue value;

    assert_ok(xt_parquet_column_next(column, &value, &error), error);
    return value;
}

static GBytes *read_logged(gpointer data, guint64 offset, gsize length, GError **error)
{
    ReadLog *log = data;

    log->n_reads++;
    log->longest = MAX(log->longest, length);
    log->total += length;
    return g_bytes_new_from_bytes(log->file, offset, length);
}

XtParquetInput logged_input(ReadLog *log)
{
    return (XtParquetInput){ .size = g_bytes_get_size(log->file), .read = read_logged, .data = log };
}
