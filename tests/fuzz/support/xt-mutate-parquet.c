/* Copies a file through our writer, and changes one entry on the way. */
#include "xt-mutate.h"
#include "xt-parquet-column.h"
#include "xt-parquet-writer.h"

#define MAX_ENTRIES 20000

static void put_value(XtParquetSink *sink, const XtParquetField *leaf, const XtParquetValue *value)
{
    guint repetition = value->levels.repetition;

    if (value->levels.definition < leaf->max_definition)
        xt_parquet_put_null(sink, repetition, value->levels.definition);
    else if (leaf->type == XT_PARQUET_BOOLEAN)
        xt_parquet_put_boolean(sink, repetition, value->boolean & 1);
    else if (leaf->type == XT_PARQUET_INT32)
        xt_parquet_put_int32(sink, repetition, value->int32);
    else if (leaf->type == XT_PARQUET_INT64)
        xt_parquet_put_int64(sink, repetition, value->int64);
    else if (leaf->type == XT_PARQUET_FLOAT)
        xt_parquet_put_float(sink, repetition, value->float32);
    else if (leaf->type == XT_PARQUET_DOUBLE)
        xt_parquet_put_double(sink, repetition, value->float64);
    else
        xt_parquet_put_bytes(sink, repetition, value->bytes);
}

static void change_value(const XtParquetField *leaf, XtParquetValue *value, XtBuffer *room)
{
    if (value->is_null || xt_dice(6) == 0)
        value->levels.definition = (guint)xt_dice(leaf->max_definition + 1);
    if (leaf->type == XT_PARQUET_BYTE_ARRAY || leaf->type == XT_PARQUET_FIXED || leaf->type == XT_PARQUET_INT96) {
        xt_mutate_text(room, value->bytes);
        value->bytes = xt_buffer_view(room);
    } else {
        value->int64 = xt_mutate_number(value->int64);
    }
}

/* @left: (inout): the entries that may still be copied. @wait: (inout): those that pass before the one to change,
 * where a null seldom counts. */
static gboolean copy_column(XtParquetColumn *column, const XtParquetField *leaf, XtParquetSink *sink, gsize *left,
                            gsize *wait)
{
    g_auto(XtBuffer) room = { 0 };
    XtParquetValue value;

    while (!xt_parquet_column_at_end(column)) {
        if (--*left == 0 || !xt_parquet_column_next(column, &value, NULL))
            return FALSE;
        if ((!value.is_null || *left % 16 == 0) && (*wait)-- == 0)
            change_value(leaf, &value, &room);
        put_value(sink, leaf, &value);
    }
    return TRUE;
}

static gboolean copy_file(XtBuffer *out, const XtParquetInput *input, const XtParquetFooter *footer, gsize *wait)
{
    g_autoptr(XtParquetWriter) writer = xt_parquet_writer_new_for_buffer(&footer->schema, out);
    gsize left = MAX_ENTRIES;

    for (guint group = 0; group < footer->n_row_groups; group++) {
        g_autoptr(XtParquetBatch) batch =
            xt_parquet_batch_new(&footer->schema, &(XtParquetOptions){ .statistics = TRUE });

        for (guint leaf = 0; leaf < footer->schema.n_leaves; leaf++) {
            g_autoptr(XtParquetColumn) column = xt_parquet_column_new(input, footer, group, leaf, NULL);

            if (!column ||
                !copy_column(column, footer->schema.leaves[leaf], xt_parquet_batch_sink(batch, leaf), &left, wait))
                return FALSE;
        }
        if (!xt_parquet_writer_append(writer, batch, NULL))
            return FALSE;
    }
    return xt_parquet_writer_finish(writer, NULL);
}

gboolean xt_mutate_parquet(XtBuffer *out, XtView file)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(file.data, file.len);
    XtParquetInput input = xt_parquet_input_of_bytes(bytes);
    g_autoptr(XtParquetFooter) footer = xt_parquet_footer_read(&input, NULL);
    g_auto(XtBuffer) copy = { 0 };
    gsize wait = G_MAXSIZE;

    /* The first copy only counts. */
    if (!footer || footer->schema.n_leaves == 0 || !copy_file(&copy, &input, footer, &wait))
        return FALSE;
    wait = xt_dice(G_MAXSIZE - wait);
    copy.len = 0;
    if (!copy_file(&copy, &input, footer, &wait))
        return FALSE;
    xt_buffer_put_view(out, xt_buffer_view(&copy));
    return TRUE;
}
