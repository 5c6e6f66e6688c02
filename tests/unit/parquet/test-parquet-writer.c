#include "forge.h"
#include "xt-parquet-writer.h"

#include <math.h>

static XtParquetField field_of(const char *name, XtParquetRepetition repetition, XtParquetType type)
{
    return (XtParquetField){ xt_view_of(name), repetition, type };
}

static XtParquetSchema *schema_of(XtParquetField field)
{
    XtParquetSchema *schema = xt_parquet_schema_new();

    xt_parquet_schema_add(schema, NULL, &field);
    assert_true(xt_parquet_schema_finish(schema, NULL));
    return schema;
}

static GBytes *file_of(const XtParquetSchema *schema, XtParquetBatch *const *batches, gsize count)
{
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) out = { 0 };
    g_autoptr(XtParquetWriter) writer = xt_parquet_writer_new_for_buffer(schema, &out);

    for (gsize i = 0; i < count; i++)
        assert_ok(xt_parquet_writer_append(writer, batches[i], &error), error);
    assert_ok(xt_parquet_writer_finish(writer, &error), error);
    return xt_buffer_steal_bytes(&out);
}

/* ---- Copies of a file that pyarrow wrote ---- */

static void put_value(XtParquetSink *sink, XtParquetType type, XtParquetValue value)
{
    guint repetition = value.levels.repetition;

    if (value.is_null)
        xt_parquet_put_null(sink, repetition, value.levels.definition);
    else if (type == XT_PARQUET_BOOLEAN)
        xt_parquet_put_boolean(sink, repetition, value.boolean);
    else if (type == XT_PARQUET_INT32)
        xt_parquet_put_int32(sink, repetition, value.int32);
    else if (type == XT_PARQUET_INT64)
        xt_parquet_put_int64(sink, repetition, value.int64);
    else if (type == XT_PARQUET_FLOAT)
        xt_parquet_put_float(sink, repetition, value.float32);
    else if (type == XT_PARQUET_DOUBLE)
        xt_parquet_put_double(sink, repetition, value.float64);
    else
        xt_parquet_put_bytes(sink, repetition, value.bytes);
}

static void assert_same_entries(XtParquetColumn *want, XtParquetColumn *got, XtParquetType type)
{
    while (!xt_parquet_column_at_end(want)) {
        XtParquetValue a = next_of(want), b = next_of(got);

        assert_memory_equal(&a.levels, &b.levels, sizeof a.levels);
        assert_true(type >= XT_PARQUET_BYTE_ARRAY ? xt_view_equal(a.bytes, b.bytes) : a.int64 == b.int64);
    }
    assert_true(xt_parquet_column_at_end(got));
}

typedef struct {
    const char *name;
    XtParquetOptions options;
} CopyCase;

static const CopyCase copy_cases[] = {
    { "uncompressed", { XT_PARQUET_UNCOMPRESSED, TRUE } },
    { "snappy, small pages", { XT_PARQUET_SNAPPY, TRUE, 100 } },
    { "gzip, no statistics", { XT_PARQUET_GZIP, FALSE } },
    { "zstd, a page a row", { XT_PARQUET_ZSTD, TRUE, 1 } },
};

static void test_copy(void **state)
{
    const CopyCase *c = *state;
    g_autoptr(GBytes) source = read_fixture("delta-v1");
    g_autoptr(XtParquetFooter) original = footer_of(source);
    const XtParquetSchema *schema = &original->schema;
    g_autoptr(XtParquetBatch) batch = xt_parquet_batch_new(schema, &c->options);
    g_autoptr(GBytes) file = NULL;
    g_autoptr(XtParquetFooter) copy = NULL;

    for (guint leaf = 0; leaf < schema->n_leaves; leaf++) {
        g_autoptr(XtParquetColumn) column = column_of(source, original, 0, leaf);

        while (!xt_parquet_column_at_end(column))
            put_value(xt_parquet_batch_sink(batch, leaf), schema->leaves[leaf]->type, next_of(column));
    }
    file = file_of(schema, &batch, 1);
    copy = footer_of(file);
    assert_true(copy->schema.n_fields == schema->n_fields && copy->schema.leaves[1]->id == 7);
    assert_int_equal(copy->row_groups[0].compressed_size, xt_parquet_batch_size(batch));
    for (guint leaf = 0; leaf < schema->n_leaves; leaf++) {
        g_autoptr(XtParquetColumn) want = column_of(source, original, 0, leaf);
        g_autoptr(XtParquetColumn) got = column_of(file, copy, 0, leaf);
        XtParquetStatistics a = xt_parquet_footer_statistics(original, leaf),
                            b = xt_parquet_footer_statistics(copy, leaf);

        assert_same_entries(want, got, schema->leaves[leaf]->type);
        assert_int_equal(b.has_bounds, c->options.statistics);
        if (b.has_bounds)
            assert_true(a.null_count == b.null_count && xt_view_equal(a.min, b.min) && xt_view_equal(a.max, b.max));
    }
}

/* ---- Files built here ---- */

#define MAP_ROWS 300000

/* Only the last row has a map, and that has two entries. */
static gpointer fill_maps(gpointer schema)
{
    XtParquetBatch *batch = xt_parquet_batch_new(schema, &(XtParquetOptions){ XT_PARQUET_ZSTD });
    XtParquetSink *keys = xt_parquet_batch_sink(batch, 0), *values = xt_parquet_batch_sink(batch, 1);

    xt_parquet_put_null_rows(keys, 0, MAP_ROWS - 1);
    xt_parquet_put_null_rows(values, 0, MAP_ROWS - 1);
    xt_parquet_put_int32(keys, 0, 1);
    xt_parquet_put_int32(keys, 1, 2);
    xt_parquet_put_null(values, 0, 2);
    xt_parquet_put_int32(values, 1, 20);
    return batch;
}

static void test_row_groups_from_threads(void **state)
{
    XtParquetField map = field_of("map", XT_PARQUET_OPTIONAL, XT_PARQUET_GROUP);
    XtParquetField key = field_of("key", XT_PARQUET_REQUIRED, XT_PARQUET_INT32);
    XtParquetField value = field_of("value", XT_PARQUET_OPTIONAL, XT_PARQUET_INT32);
    g_autoptr(XtParquetSchema) schema = xt_parquet_schema_new();
    const XtParquetField *entries = xt_parquet_schema_add_map(schema, NULL, &map);
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func((GDestroyNotify)xt_parquet_batch_free);
    g_autoptr(GBytes) file = NULL;
    g_autoptr(XtParquetFooter) footer = NULL;
    g_autoptr(XtParquetColumn) column = NULL;
    GThread *thread;

    xt_parquet_schema_add(schema, entries, &key);
    xt_parquet_schema_add(schema, entries, &value);
    assert_true(xt_parquet_schema_finish(schema, NULL));
    thread = g_thread_new("fill", fill_maps, schema);
    g_ptr_array_add(batches, fill_maps(schema));
    g_ptr_array_add(batches, xt_parquet_batch_new(schema, &(XtParquetOptions){ 0 }));
    g_ptr_array_add(batches, g_thread_join(thread));
    file = file_of(schema, (XtParquetBatch **)batches->pdata, batches->len);
    footer = footer_of(file);
    assert_true(footer->n_row_groups == 2 && footer->n_rows == 2 * MAP_ROWS && g_bytes_get_size(file) < 2000);
    column = column_of(file, footer, 1, 1);
    assert_true(xt_parquet_column_skip_rows(column, MAP_ROWS - 1, NULL));
    assert_int_equal(next_of(column).levels.definition, 2);
    assert_int_equal(next_of(column).int32, 20);
    assert_true(xt_parquet_column_at_end(column));
}

static void test_large_chunk_is_streamed(void **state)
{
    enum {
        N_ROWS = 1200,
        LENGTH = 5000
    };
    g_autoptr(XtParquetSchema) schema = schema_of(field_of("stats", XT_PARQUET_REQUIRED, XT_PARQUET_BYTE_ARRAY));
    g_autoptr(XtParquetBatch) batch = xt_parquet_batch_new(schema, &(XtParquetOptions){ .statistics = TRUE });
    g_autoptr(GBytes) file = NULL;
    g_autoptr(XtParquetFooter) footer = NULL;
    g_autoptr(XtParquetColumn) column = NULL;
    ReadLog log = { 0 };
    XtParquetInput input;
    guint8 text[LENGTH];

    for (int i = 0; i < N_ROWS; i++)
        xt_parquet_put_bytes(xt_parquet_batch_sink(batch, 0), 0, xt_view(memset(text, i, LENGTH), LENGTH));
    log.file = file = file_of(schema, &batch, 1);
    footer = footer_of(file);
    assert_false(footer->row_groups[0].chunks[0].statistics.has_bounds);
    input = logged_input(&log);
    column = xt_parquet_column_new(&input, footer, 0, 0, NULL);
    for (int i = 0; i < N_ROWS; i++)
        assert_true(xt_view_equal(next_of(column).bytes, xt_view(memset(text, i, LENGTH), LENGTH)));
    assert_in_range(log.longest, 1 << 20, (1 << 20) + 2 * LENGTH);
    assert_int_equal(log.total, footer->row_groups[0].compressed_size);
}

static void test_nan_leaves_no_bounds(void **state)
{
    g_autoptr(XtParquetSchema) schema = schema_of(field_of("x", XT_PARQUET_REQUIRED, XT_PARQUET_DOUBLE));
    g_autoptr(XtParquetBatch) clean = xt_parquet_batch_new(schema, &(XtParquetOptions){ .statistics = TRUE });
    g_autoptr(XtParquetBatch) mixed = xt_parquet_batch_new(schema, &(XtParquetOptions){ .statistics = TRUE });
    g_autoptr(GBytes) file = NULL;
    g_autoptr(XtParquetFooter) footer = NULL;
    XtParquetStatistics whole;

    xt_parquet_put_double(xt_parquet_batch_sink(clean, 0), 0, 1);
    xt_parquet_put_double(xt_parquet_batch_sink(mixed, 0), 0, 2);
    xt_parquet_put_double(xt_parquet_batch_sink(mixed, 0), 0, NAN);
    file = file_of(schema, (XtParquetBatch *[]){ clean, mixed }, 2);
    footer = footer_of(file);
    whole = xt_parquet_footer_statistics(footer, 0);
    assert_true(footer->row_groups[0].chunks[0].statistics.has_bounds);
    assert_true(!whole.has_bounds && whole.saw_nan && whole.nan_count == 1);
}

/* ---- Failures ---- */

typedef struct {
    const char *name;
    XtParquetType type;
    XtParquetValue value; /* for the first of two columns, a repeated FIXED of one byte */
    const char *message;
} MistakeCase;

static const MistakeCase mistake_cases[] = {
    { "wrong type", XT_PARQUET_INT32, { .int32 = 1 }, "\"a\": a value has the wrong type" },
    { "wrong length", XT_PARQUET_FIXED, { .bytes = BYTES("xy") }, "wrong type or length" },
    { "null at a value's level", XT_PARQUET_FIXED, { { 1, 0 }, TRUE }, "definition level" },
    { "starts inside a row", XT_PARQUET_FIXED, { { 1, 1 }, .bytes = BYTES("x") }, "repetition level" },
    { "column left behind", XT_PARQUET_FIXED, { .bytes = BYTES("x") }, "\"b\": its number of rows" },
};

static void test_mistake(void **state)
{
    const MistakeCase *c = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(XtParquetSchema) schema = xt_parquet_schema_new();
    g_autoptr(XtParquetBatch) batch = NULL;

    xt_parquet_schema_add(schema, NULL, &(XtParquetField){ xt_view_of("a"), XT_PARQUET_REPEATED, XT_PARQUET_FIXED, 1 });
    xt_parquet_schema_add(schema, NULL, &(XtParquetField){ xt_view_of("b") });
    assert_true(xt_parquet_schema_finish(schema, NULL));
    batch = xt_parquet_batch_new(schema, &(XtParquetOptions){ 0 });
    put_value(xt_parquet_batch_sink(batch, 0), c->type, c->value);
    assert_false(xt_parquet_batch_finish(batch, &error));
    assert_error(error, XT_ERROR_USAGE, c->message);
}

static gboolean write_until_full(gpointer room, XtView bytes, GError **error)
{
    return (*(int *)room)-- > 0 || xt_fail(error, XT_ERROR_IO, "the disk is full");
}

static void test_every_write_may_fail(void **state)
{
    g_autoptr(XtParquetSchema) schema = schema_of(field_of("x", XT_PARQUET_OPTIONAL, XT_PARQUET_INT32));
    g_autoptr(XtParquetBatch) batch = xt_parquet_batch_new(schema, &(XtParquetOptions){ 0 });

    xt_parquet_put_null(xt_parquet_batch_sink(batch, 0), 0, 0);
    for (int n_writes = 0; n_writes < 3; n_writes++) {
        int room = n_writes;
        g_autoptr(GError) error = NULL;
        g_autoptr(XtParquetWriter) writer = xt_parquet_writer_new(schema, write_until_full, &room);

        assert_false(xt_parquet_writer_append(writer, batch, &error) && xt_parquet_writer_finish(writer, &error));
        assert_error(error, XT_ERROR_IO, "full");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_row_groups_from_threads),
        cmocka_unit_test(test_large_chunk_is_streamed),
        cmocka_unit_test(test_nan_leaves_no_bounds),
        cmocka_unit_test(test_every_write_may_fail),
    };

    return xt_test_run_cases(copy_cases, test_copy) + xt_test_run_cases(mistake_cases, test_mistake) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
