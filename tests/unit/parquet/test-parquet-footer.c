#include "forge.h"
#include "xt-buffer.h"

/* Thrift for a root with one field, and for a required INT32 field. */
#define ROOT "\x48\1r\x15\2\0"
#define LEAF "\x15\2\x25\0\x18\1c\0"
#define SCHEMA "\x29\x2c" ROOT LEAF
#define ROWS(zigzag) "\x26" zigzag "\0"

typedef struct {
    const char *name;
    XtView file, footer; /* one of them */
    XtError code;
    const char *message;
} BadCase;

static const BadCase bad_cases[] = {
    { "empty", BYTES(""), .code = XT_ERROR_CORRUPT, "not a Parquet file: it is empty" },
    { "two bytes", BYTES("PA"), .code = XT_ERROR_CORRUPT, "not a Parquet file" },
    { "text", BYTES("id,name\n1,ada\n2,bob\n"), .code = XT_ERROR_CORRUPT, "not a Parquet file" },
    { "magic alone", BYTES("PAR1"), .code = XT_ERROR_CORRUPT, "cut short" },
    { "pages but no footer", BYTES("PAR1 and some pages"), .code = XT_ERROR_CORRUPT, "cut short" },
    { "footer longer than the file", BYTES("PAR1x\2\0\0\0PAR1"), .code = XT_ERROR_CORRUPT, "claims 2 of its 13" },
    { "encrypted footer", BYTES("PAREx\1\0\0\0PARE"), .code = XT_ERROR_REFUSED, "encrypted" },
    { "no schema", .footer = BYTES("\x49\x0c\0"), XT_ERROR_CORRUPT, "is missing" },
    { "no row groups", .footer = BYTES(SCHEMA "\0"), XT_ERROR_CORRUPT, "is missing" },
    { "two schemas", .footer = BYTES(SCHEMA "\x09\x04\x2c" ROOT LEAF "\0"), XT_ERROR_CORRUPT, "two schemas" },
    { "missing field", .footer = BYTES("\x29\x1c" ROOT "\0"), XT_ERROR_CORRUPT, "fewer fields" },
    { "stray field", .footer = BYTES("\x29\x3c" ROOT LEAF LEAF "\0"), XT_ERROR_CORRUPT, "outside its root" },
    { "unknown type", .footer = BYTES("\x29\x2c" ROOT "\x15\x10\x25\0\x18\1c\0\0"), XT_ERROR_CORRUPT, "physical type" },
    { "fixed without length", .footer = BYTES("\x29\x2c" ROOT "\x15\x0e\x25\0\x18\1c\0\0"), XT_ERROR_CORRUPT,
      "no length" },
    { "negative rows", .footer = BYTES(SCHEMA "\x29\x1c\x19\x0c" ROWS("\3") "\0\0\0"), XT_ERROR_CORRUPT, "row count" },
    { "missing chunk", .footer = BYTES(SCHEMA "\x29\x1c\x19\x0c" ROWS("\2") "\0\0\0"), XT_ERROR_CORRUPT,
      "has 0 columns" },
    { "chunk without an offset", .footer = BYTES(SCHEMA "\x29\x1c\x19\x1c\x3c\x56\2\x16\2\x16\2\0\0" ROWS("\2") "\0"),
      XT_ERROR_CORRUPT, "missing or negative size" },
    { "chunk past the end",
      .footer = BYTES(SCHEMA "\x29\x1c\x19\x1c\x3c\x56\2\x16\2\x16\xfe\x7f\x26\2\0\0" ROWS("\2") "\0"),
      XT_ERROR_CORRUPT, "past the end of the file" },
};

static void assert_refused(GBytes *file, XtError code, const char *message)
{
    g_autoptr(GError) error = NULL;
    XtParquetInput input = xt_parquet_input_of_bytes(file);

    assert_null(xt_parquet_footer_read(&input, &error));
    assert_error(error, code, message);
}

static void test_bad_file(void **state)
{
    const BadCase *c = *state;
    g_autoptr(GBytes) file =
        c->footer.data ? forge_around_footer(c->file, c->footer) : g_bytes_new(c->file.data, c->file.len);

    assert_refused(file, c->code, c->message);
}

static void test_deep_schema(void **state)
{
    g_auto(XtBuffer) footer = { 0 };
    g_autoptr(GBytes) file = NULL;

    xt_buffer_put_text(&footer, "\x29\xfc");
    xt_buffer_put_varint(&footer, 10000);
    for (int i = 0; i < 10000; i++)
        xt_buffer_put_view(&footer, (XtView)BYTES("\x35\2\x18\1g\x15\2\0"));
    file = forge_around_footer(xt_view_of(""), xt_buffer_view(&footer));
    assert_refused(file, XT_ERROR_CORRUPT, "limit of 100 levels");
}

static void test_key_values(void **state)
{
    static const XtView bytes = BYTES(SCHEMA "\x29\x0c\x19\x1c\x18\5owner\x18\2me\0\0");
    g_autoptr(GBytes) file = forge_around_footer(xt_view_of(""), bytes);
    g_autoptr(XtParquetFooter) footer = footer_of(file);
    XtView value = { 0 };

    assert_false(xt_parquet_footer_lookup(footer, "own", &value));
    assert_true(xt_parquet_footer_lookup(footer, "owner", &value));
    assert_view(value, "me");
}

static void test_content(void **state)
{
    g_autoptr(GBytes) file = read_fixture("dictionary-v2-zstd");
    g_autoptr(XtParquetFooter) footer = footer_of(file);
    const XtParquetRowGroup *groups = footer->row_groups;
    const XtParquetField *element = footer->schema.leaves[9];
    g_autofree char *path = xt_parquet_field_path(element);

    assert_true(xt_view_has_prefix(footer->created_by, "parquet-cpp-arrow version "));
    assert_int_equal(footer->n_rows, 300);
    assert_int_equal(footer->n_row_groups, 2);
    assert_true(groups[0].n_rows == 170 && groups[0].offset == 4 && groups[1].n_rows == 130);
    assert_true(groups[1].offset >= 4 + groups[0].compressed_size);
    assert_int_equal(groups[1].chunks[3].codec, XT_PARQUET_ZSTD);
    assert_int_equal(footer->schema.n_leaves, 10);
    assert_true(!footer->schema.leaves[0]->has_id && footer->schema.leaves[1]->has_id);
    assert_int_equal(footer->schema.leaves[1]->id, 7);
    assert_string_equal(path, "list.list.element");
    assert_true(element->leaf == 9 && element->max_definition == 3 && element->max_repetition == 1);
}

static void test_schema_bytes_identify_the_schema(void **state)
{
    const char *names[] = { "delta-v1", "split-v1-zstd", "dictionary-v1-snappy" };
    XtParquetFooter *footers[3];

    for (gsize i = 0; i < 3; i++) {
        g_autoptr(GBytes) file = read_fixture(names[i]);

        footers[i] = footer_of(file);
    }
    assert_true(xt_view_equal(footers[0]->schema_bytes, footers[1]->schema_bytes));
    assert_false(xt_view_equal(footers[0]->schema_bytes, footers[2]->schema_bytes));
    for (gsize i = 0; i < 3; i++)
        xt_parquet_footer_free(footers[i]);
}

static void test_schema_alone(void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = read_fixture("delta-v1");
    XtParquetInput input = xt_parquet_input_of_bytes(file);
    g_autoptr(XtParquetFooter) whole = footer_of(file);
    g_autoptr(XtParquetFooter) start = xt_parquet_footer_read_schema(&input, &error);

    assert_ok(start, error);
    assert_true(xt_view_equal(start->schema_bytes, whole->schema_bytes));
    assert_int_equal(start->schema.n_leaves, whole->schema.n_leaves);
    assert_int_equal(start->tail_length, whole->tail_length);
    assert_int_equal(start->n_row_groups, 0);
}

static void test_second_read_only_if_needed(void **state)
{
    g_autoptr(GBytes) file = read_fixture("delta-v1");
    g_autoptr(XtParquetFooter) first = footer_of(file);
    const gsize tails[][2] = { { 0, 1 }, { first->tail_length, 1 }, { first->tail_length - 1, 2 }, { 1, 2 } };

    for (gsize i = 0; i < G_N_ELEMENTS(tails); i++) {
        ReadLog log = { file };
        XtParquetInput input = logged_input(&log);
        g_autoptr(XtParquetFooter) footer = NULL;

        input.tail_length = tails[i][0];
        footer = xt_parquet_footer_read(&input, NULL);
        assert_true(footer && footer->n_rows == 300);
        assert_int_equal(log.n_reads, tails[i][1]);
    }
}

static GBytes *read_too_little(gpointer data, guint64 offset, gsize length, GError **error)
{
    return g_bytes_new_static("PAR1", 4);
}

static void test_file_shorter_than_its_stated_size(void **state)
{
    g_autoptr(GError) error = NULL;

    assert_null(xt_parquet_footer_read(&(XtParquetInput){ 100, read_too_little }, &error));
    assert_error(error, XT_ERROR_CORRUPT, "cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_deep_schema),
        cmocka_unit_test(test_key_values),
        cmocka_unit_test(test_content),
        cmocka_unit_test(test_schema_bytes_identify_the_schema),
        cmocka_unit_test(test_schema_alone),
        cmocka_unit_test(test_second_read_only_if_needed),
        cmocka_unit_test(test_file_shorter_than_its_stated_size),
    };

    return xt_test_run_cases(bad_cases, test_bad_file) + cmocka_run_group_tests(tests, NULL, NULL);
}
