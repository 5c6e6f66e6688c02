/* A footer, its statistics, and every value of every page. A reader that skips rows must see what one that reads does.
 */
#include "xt-fuzz.h"
#include "xt-parquet-show.h"

/* A few bytes can rightly hold billions of values. */
#define MAX_ENTRIES 5000

static void check_statistics(const XtParquetFooter *footer, guint index)
{
    const XtParquetField *leaf = footer->schema.leaves[index];
    XtParquetStatistics statistics = xt_parquet_footer_statistics(footer, index);
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    if (!statistics.has_bounds)
        return;
    require(xt_parquet_compare(leaf, statistics.min, statistics.max) <= 0);
    xt_parquet_show_plain(&json, leaf, statistics.min);
    xt_parquet_show_plain(&json, leaf, statistics.max);
}

static XtView bytes_of(const XtParquetField *leaf, const XtParquetValue *value)
{
    if (leaf->type == XT_PARQUET_BYTE_ARRAY || leaf->type == XT_PARQUET_FIXED || leaf->type == XT_PARQUET_INT96)
        return value->bytes;
    return xt_view(&value->int64, xt_parquet_field_width(leaf));
}

/* The @skipper reads the first entry of rows 0, 1, 2, 4, 8 and so on. */
static void read_column(const XtParquetField *leaf, XtParquetColumn *reader, XtParquetColumn *skipper, gsize *entries)
{
    g_autoptr(GError) error = NULL;
    XtParquetValue value, first = { 0 }, other;
    guint64 row = 0, skipped_to = 0;

    while (!xt_parquet_column_at_end(reader) && ++*entries < MAX_ENTRIES &&
           passed(xt_parquet_column_next(reader, &value, &error), &error)) {
        require(value.levels.definition <= leaf->max_definition && value.levels.repetition <= leaf->max_repetition);
        if (value.levels.repetition == 0)
            first = value;
        xt_fuzz_touch(bytes_of(leaf, &value));
        xt_fuzz_touch(bytes_of(leaf, &first)); /* valid for the whole row */
        if (value.levels.repetition > 0)
            continue;
        if ((row & (row - 1)) == 0) {
            require(xt_parquet_column_skip_rows(skipper, row - skipped_to, NULL));
            require(xt_parquet_column_next(skipper, &other, NULL));
            require(other.is_null == value.is_null && xt_view_equal(bytes_of(leaf, &other), bytes_of(leaf, &value)));
            skipped_to = row + 1;
        }
        row++;
    }
    /* Now through pages that the reader has not passed. */
    if (*entries < MAX_ENTRIES && leaf->max_repetition == 0)
        passed(xt_parquet_column_skip_rows(skipper, 300, &error), &error);
}

void xt_fuzz_run(XtView input)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(input.data, input.len);
    XtParquetInput file = xt_parquet_input_of_bytes(bytes);
    g_auto(XtJsonStream) stream = { xt_fuzz_take_json };
    g_autoptr(XtParquetFooter) footer = NULL;
    g_autoptr(GError) error = NULL;
    gsize entries = 0;

    file.tail_length = 512;
    if (!passed(footer = xt_parquet_footer_read(&file, &error), &error))
        return;
    for (guint leaf = 0; leaf < footer->schema.n_leaves; leaf++) {
        check_statistics(footer, leaf);
        for (guint group = 0; group < footer->n_row_groups; group++) {
            g_autoptr(XtParquetColumn) reader = xt_parquet_column_new(&file, footer, group, leaf, &error);
            g_autoptr(XtParquetColumn) skipper = xt_parquet_column_new(&file, footer, group, leaf, NULL);

            if (passed(reader, &error))
                read_column(footer->schema.leaves[leaf], reader, skipper, &entries);
        }
    }
    if (entries < MAX_ENTRIES)
        passed(xt_parquet_dump_rows(&stream, "file", &file, NULL, &error), &error);
}
