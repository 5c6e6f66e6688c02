#include "forge.h"
#include "xt-thrift.h"

/* ---- The fixtures: these formulas are those of make_fixtures.py ---- */

enum {
    FLAG,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    TEXT,
    FIXED,
    TIME,
    LATE,
    LIST,
    N_LEAVES
};

#define ROWS 300
#define SCRAMBLE 0x9E3779B97F4A7C15

static const char *const fixtures[] = {
    "plain-v1-crc",    "plain-v2-gzip", "dictionary-v1-snappy", "dictionary-v2-zstd", "fallback-v1-lz4", "delta-v1",
    "delta-v2-snappy", "lengths-v2",    "split-v1-zstd",        "duckdb-v1",          "duckdb-v2",
};

static gint64 microseconds_of(const XtParquetField *leaf, const XtParquetValue *value)
{
    if (leaf->type == XT_PARQUET_INT64)
        return value->int64;
    assert_int_equal(xt_load_le(value->bytes.data + 8, 4), 2440588); /* the Julian day of 1970-01-01 */
    return (gint64)xt_load_le(value->bytes.data, 8) / 1000;
}

static gboolean is_as_written(const XtParquetField *leaf, guint i, const XtParquetValue *value)
{
    const guint8 fixed[] = { 1, (guint8)(i / 100), i % 10 };
    char text[16];

    g_snprintf(text, sizeof text, "part-%u", i / 3);
    switch (leaf->leaf) {
    case FLAG:
        return value->boolean == (i % 3 == 0 || i > 200);
    case INT:
        return (guint32)value->int32 == (guint32)(i % 40 * SCRAMBLE + (1U << 31));
    case LONG:
        return (guint64)value->int64 == i % 50 * SCRAMBLE + ((guint64)1 << 63);
    case FLOAT:
        return value->float32 == (float)(i % 16) / 4 - 1;
    case DOUBLE:
        return value->float64 == i / 8.0;
    case TEXT:
        return xt_view_is(value->bytes, i % 11 ? text : "");
    case FIXED:
        return xt_view_equal(value->bytes, xt_view(fixed, sizeof fixed));
    case TIME:
        return microseconds_of(leaf, value) == i % 20 * 1000000;
    default:
        return value->int64 == i;
    }
}

/* Views are compared only once the whole row has been read and the next one peeked at. */
static void check_list(XtParquetColumn *column, guint i)
{
    guint length = i % 7 == 6 ? 0 : i % 5, count = 0;
    XtParquetValue entries[4];
    XtParquetLevels ahead;

    do {
        assert_true(count < G_N_ELEMENTS(entries));
        entries[count++] = next_of(column);
        assert_true(xt_parquet_column_peek(column, &ahead, NULL));
    } while (ahead.repetition > 0);
    assert_int_equal(count, MAX(length, 1));
    if (length == 0)
        assert_int_equal(entries[0].levels.definition, i % 7 == 6 ? 0 : 1);
    for (guint j = 0; j < MIN(length, count); j++) {
        g_autofree char *item = g_strdup_printf("item-%u", i % 9 + j);

        assert_int_equal(entries[j].levels.definition, j == 2 ? 2 : 3);
        assert_view(entries[j].bytes, j == 2 ? "" : item);
    }
}

static void check_row(XtParquetColumn *column, const XtParquetField *leaf, guint i)
{
    XtParquetValue value;
    XtParquetLevels ahead;

    if (leaf->leaf == LIST) {
        check_list(column, i);
        return;
    }
    value = next_of(column);
    if (i % 2)
        assert_true(xt_parquet_column_peek(column, &ahead, NULL));
    assert_int_equal(value.is_null, leaf->leaf == LATE ? i < 280 : leaf->leaf != INT && i % 7 == 6);
    if (!value.is_null && !is_as_written(leaf, i, &value))
        fail_msg("row %u of leaf %u differs", i, leaf->leaf);
}

/* Checks a row, skips @gap rows, and so on. With a gap of 3, the first of them is started before the skip. */
static void check_chunk(XtParquetColumn *column, const XtParquetField *leaf, guint first, guint end, guint gap)
{
    g_autoptr(GError) error = NULL;

    for (guint i = first; i < end; i += gap + 1) {
        guint skipped = MIN(gap, end - i - 1);

        assert_false(xt_parquet_column_at_end(column));
        check_row(column, leaf, i);
        if (skipped == 3) {
            next_of(column);
            skipped--;
        }
        if (gap > 0)
            assert_ok(xt_parquet_column_skip_rows(column, skipped, &error), error);
    }
    assert_true(xt_parquet_column_at_end(column));
    assert_false(xt_parquet_column_skip_rows(column, 1, &error));
    assert_error(error, XT_ERROR_CORRUPT, "fewer rows");
}

static void test_fixture(void **state)
{
    static const guint gaps[] = { 0, 1, 3, 36, 73, 140, 284 };
    g_autoptr(GBytes) file = read_fixture(*(const char **)*state);
    g_autoptr(XtParquetFooter) footer = footer_of(file);
    guint first = 0;

    for (guint group = 0; group < footer->n_row_groups; group++) {
        guint end = first + (guint)footer->row_groups[group].n_rows;

        for (guint run = 0; run < N_LEAVES * G_N_ELEMENTS(gaps); run++) {
            g_autoptr(XtParquetColumn) column = column_of(file, footer, group, run % N_LEAVES);

            check_chunk(column, footer->schema.leaves[run % N_LEAVES], first, end, gaps[run / N_LEAVES]);
        }
        first = end;
    }
    assert_int_equal(first, ROWS);
}

/* ---- Damage ---- */

/* Appends each entry of the chunk to @text, integers by their value and nulls as "-". */
static gboolean read_chunk(GBytes *file, const XtParquetFooter *footer, guint leaf, XtBuffer *text, GError **error)
{
    XtParquetInput input = xt_parquet_input_of_bytes(file);
    g_autoptr(XtParquetColumn) column = xt_parquet_column_new(&input, footer, 0, leaf, error);
    XtParquetType type = footer->schema.leaves[leaf]->type;
    XtParquetValue value;

    while (column && !xt_parquet_column_at_end(column)) {
        if (!xt_parquet_column_next(column, &value, error))
            return FALSE;
        if (value.is_null)
            xt_buffer_put_byte(text, '-');
        else if (type >= XT_PARQUET_BYTE_ARRAY || type == XT_PARQUET_INT96)
            xt_buffer_put_view(text, value.bytes);
        else
            xt_buffer_put_byte(text, (guint8)('0' + (guint32)value.int32));
    }
    return column != NULL;
}

static void test_mutations(void **state)
{
    g_autoptr(GBytes) original = read_fixture(*(const char **)*state);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    XtView bytes = xt_view_of_bytes(original);
    guint n_errors = 0;

    for (int round = 0; round < 100; round++) {
        guint8 *copy = g_memdup2(bytes.data, bytes.len);
        g_autoptr(GBytes) file = g_bytes_new_take(copy, bytes.len);
        XtParquetInput input = xt_parquet_input_of_bytes(file);
        g_autoptr(XtParquetFooter) footer = NULL;

        for (int i = 0; i < 4; i++)
            copy[g_rand_int_range(random, 0, (gint32)bytes.len)] = (guint8)g_rand_int(random);
        footer = xt_parquet_footer_read(&input, NULL);
        for (guint leaf = 0; footer && footer->n_row_groups > 0 && leaf < footer->schema.n_leaves; leaf++) {
            g_autoptr(GError) error = NULL;
            g_auto(XtBuffer) text = { 0 };
            gboolean ok = read_chunk(file, footer, leaf, &text, &error);

            assert_true(ok || xt_error_is(error, XT_ERROR_CORRUPT) || xt_error_is(error, XT_ERROR_REFUSED));
            n_errors += !ok;
        }
    }
    assert_true(n_errors > 0);
}

typedef struct {
    gint32 type, n_values, encoding;
    XtView content;
    gint32 level_encoding; /* 0 for RLE */
    gint32 size;           /* 0 for that of the content */
    gint32 crc;
    gsize padding; /* of the header, as long statistics would be */
} Page;

static void put_page(XtBuffer *out, const Page *page)
{
    g_autofree char *padding = g_malloc0(page->padding);
    XtThriftWriter header = { .out = out }, details;

    xt_thrift_put_i32(&header, 1, page->type);
    xt_thrift_put_i32(&header, 2, page->size ? page->size : (gint32)page->content.len);
    xt_thrift_put_i32(&header, 3, (gint32)page->content.len);
    if (page->crc)
        xt_thrift_put_i32(&header, 4, page->crc);
    details = xt_thrift_put_struct(&header, page->type == 2 ? 7 : 5);
    xt_thrift_put_i32(&details, 1, page->n_values);
    xt_thrift_put_i32(&details, 2, page->encoding);
    for (guint16 id = 3; id <= 4; id++)
        xt_thrift_put_i32(&details, id, page->level_encoding ? page->level_encoding : 3);
    xt_thrift_put_binary(&details, 99, xt_view(padding, page->padding));
    xt_thrift_end(&details);
    xt_thrift_end(&header);
    xt_buffer_put_view(out, page->content);
}

typedef struct {
    const char *name;
    Forgery file;
    Page pages[2];
    const char *want; /* the entries, or part of the error */
    XtError code;     /* 0: no error */
} PageCase;

#define COLUMN(count) XT_PARQUET_INT32, .n_values = (count)
#define OPTIONAL(count) COLUMN(count), .repetition = XT_PARQUET_OPTIONAL
#define REPEATED(count, rows) COLUMN(count), .repetition = XT_PARQUET_REPEATED, .n_rows = (rows)
#define SEVEN "\7\0\0\0"
#define ONE_VALUE                                                                                                      \
    {                                                                                                                  \
        0, 1, 0, BYTES(SEVEN)                                                                                          \
    }
#define DICTIONARY                                                                                                     \
    {                                                                                                                  \
        2, 1, 0, BYTES(SEVEN)                                                                                          \
    }
/* Blocks of 128 values in 4 miniblocks. */
#define DELTAS "\x80\1\4"
#define CORRUPT XT_ERROR_CORRUPT
#define REFUSED XT_ERROR_REFUSED

static const PageCase page_cases[] = {
    { "BIT_PACKED levels", { OPTIONAL(4) }, { { 0, 4, 0, BYTES("\x40" SEVEN), 4 } }, "-7--" },
    { "LZ4 in Hadoop's frames",
      { COLUMN(1), .codec = XT_PARQUET_LZ4 },
      { { 0, 1, 0, BYTES("\0\0\0\4\0\0\0\5\x40" SEVEN), .size = 4 } },
      "7" },
    { "index page", { COLUMN(1) }, { { 1, 0, 0, BYTES("skipped") }, ONE_VALUE }, "7" },
    { "empty page", { COLUMN(1) }, { { 0, 0, 0, BYTES("") }, ONE_VALUE }, "7" },
    { "header longer than a read", { COLUMN(1) }, { { 0, 1, 0, BYTES(SEVEN), .padding = 3 << 20 } }, "7" },
    { "indexes of no width", { COLUMN(3) }, { DICTIONARY, { 0, 3, 8, BYTES("\0\3") } }, "777" },
    { "nulls with no delta header", { OPTIONAL(2) }, { { 0, 2, 5, BYTES("\2\0\0\0\4\0") } }, "--" },
    { "deltas with no padding", { COLUMN(3) }, { { 0, 3, 5, BYTES(DELTAS "\3\2\2\2\xff\xff\xff\x08") } }, "125" },
    { "deltas cut short", { COLUMN(3) }, { { 0, 3, 5, BYTES(DELTAS "\3\2\2\5\0\0\0\x08") } }, "damaged", CORRUPT },
    { "prefix with nothing before it",
      { XT_PARQUET_BYTE_ARRAY, .n_values = 1 },
      { { 0, 1, 7, BYTES(DELTAS "\1\2" DELTAS "\1\2x") } },
      "damaged",
      CORRUPT },
    { "index past the dictionary", { COLUMN(1) }, { DICTIONARY, { 0, 1, 8, BYTES("\1\2\1") } }, "damaged", CORRUPT },
    { "no dictionary", { COLUMN(1) }, { { 0, 1, 8, BYTES("\1\2\0") } }, "damaged", CORRUPT },
    { "two dictionaries", { COLUMN(1) }, { DICTIONARY, DICTIONARY }, "two dictionary", CORRUPT },
    { "dictionary that claims too much", { COLUMN(1) }, { { 2, G_MAXINT32, 0, BYTES(SEVEN) } }, "fewer than", CORRUPT },
    { "wrong checksum",
      { COLUMN(1) },
      { { 0, 1, 0, BYTES(SEVEN), .crc = 1 } },
      "\"c\" of row group 0: a page fails its checksum",
      CORRUPT },
    { "page that claims 2 GB", { COLUMN(1) }, { { 0, 1, 0, BYTES(SEVEN), .size = G_MAXINT32 } }, "limit", CORRUPT },
    { "page that claims 200 MB",
      { COLUMN(1) },
      { { 0, 1, 0, BYTES(SEVEN), .size = 200 << 20 } },
      "holds 4 bytes",
      CORRUPT },
    { "too few values", { COLUMN(2) }, { ONE_VALUE }, "fewer values", CORRUPT },
    { "too many values", { COLUMN(1) }, { { 0, 2, 0, BYTES(SEVEN SEVEN) } }, "more values", CORRUPT },
    { "values for other rows", { COLUMN(1), .n_rows = 2 }, { ONE_VALUE }, "1 values for 2 rows", CORRUPT },
    { "level out of range", { OPTIONAL(1) }, { { 0, 1, 0, BYTES("\2\0\0\0\2\2" SEVEN) } }, "out of range", CORRUPT },
    { "starts inside a row",
      { REPEATED(1, 1) },
      { { 0, 1, 0, BYTES("\2\0\0\0\2\1\2\0\0\0\2\1" SEVEN) } },
      "do not match",
      CORRUPT },
    { "too many rows",
      { REPEATED(2, 1) },
      { { 0, 2, 0, BYTES("\2\0\0\0\4\0\2\0\0\0\4\0") } },
      "do not match",
      CORRUPT },
    { "too few rows",
      { REPEATED(2, 2) },
      { { 0, 2, 0, BYTES("\2\0\0\0\3\2\2\0\0\0\4\1" SEVEN SEVEN) } },
      "do not match",
      CORRUPT },
    { "unknown encoding", { COLUMN(1) }, { { 0, 1, 77, BYTES(SEVEN) } }, "encoding 77", REFUSED },
    { "Brotli", { COLUMN(1), .codec = XT_PARQUET_BROTLI }, { ONE_VALUE }, "Brotli", REFUSED },
    { "unknown codec", { COLUMN(1), .codec = 8 }, { ONE_VALUE }, "codec 8", REFUSED },
    { "encrypted", { COLUMN(1), .is_encrypted = TRUE }, { ONE_VALUE }, "encrypted", REFUSED },
    { "in another file", { COLUMN(1), .is_external = TRUE }, { ONE_VALUE }, "another file", REFUSED },
};

static GBytes *forge_pages(Forgery forgery, const Page *pages, gsize count)
{
    g_auto(XtBuffer) bytes = { 0 };

    for (gsize i = 0; i < count && pages[i].content.data; i++)
        put_page(&bytes, &pages[i]);
    forgery.pages = xt_buffer_view(&bytes);
    return forge_file(&forgery);
}

static void test_pages(void **state)
{
    const PageCase *c = *state;
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) text = { 0 };
    g_autoptr(GBytes) file = forge_pages(c->file, c->pages, G_N_ELEMENTS(c->pages));
    g_autoptr(XtParquetFooter) footer = footer_of(file);
    gboolean ok = read_chunk(file, footer, 0, &text, &error);

    if (c->code) {
        assert_error(error, c->code, c->want);
        return;
    }
    assert_ok(ok, error);
    assert_view(xt_buffer_view(&text), c->want);
}

static void test_views_outlive_the_pages_of_their_row(void **state)
{
    const Page pages[] = {
        { 0, 1, 0, BYTES("\2\0\0\0\2\0\2\0\0\0\2\1one") },
        { 0, 1, 9, BYTES("\2\0\0\0\2\1\2\0\0\0\2\1two") },
        { 0, 1, 0, BYTES("\2\0\0\0\2\1\2\0\0\0\2\1six") },
    };
    Forgery forgery = { XT_PARQUET_FIXED, 3, XT_PARQUET_REPEATED, .n_rows = 1, .n_values = 3 };
    g_autoptr(GBytes) file = forge_pages(forgery, pages, G_N_ELEMENTS(pages));
    g_autoptr(XtParquetFooter) footer = footer_of(file);
    g_autoptr(XtParquetColumn) column = column_of(file, footer, 0, 0);
    XtView first = next_of(column).bytes;
    XtView second = next_of(column).bytes;

    assert_view(next_of(column).bytes, "six");
    assert_view(first, "one");
    assert_view(second, "two");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_views_outlive_the_pages_of_their_row) };

    return xt_test_run_cases(fixtures, test_fixture) + xt_test_run_cases(fixtures, test_mutations) +
           xt_test_run_cases(page_cases, test_pages) + cmocka_run_group_tests(tests, NULL, NULL);
}
