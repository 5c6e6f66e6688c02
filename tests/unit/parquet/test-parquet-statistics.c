#include "forge.h"

#define ONE BYTES("\1\0\0\0")
#define TWO BYTES("\2\0\0\0")
#define MINUS_ONE BYTES("\xff\xff\xff\xff")
#define FLOAT_ONE BYTES("\0\0\x80\x3f")
#define FLOAT_NAN BYTES("\0\0\xc0\x7f")
#define ZERO BYTES("\0\0\0\0")
#define MINUS_ZERO BYTES("\0\0\0\x80")

#define INT XT_PARQUET_INT32
#define UNSIGNED XT_PARQUET_INT32, .converted = SET(13)
#define TEXT XT_PARQUET_BYTE_ARRAY, .converted = SET(0)
#define DECIMAL XT_PARQUET_BYTE_ARRAY, .converted = SET(5), .precision = 5
#define NEW(low, high) .min = low, .max = high
#define OLD(low, high) .old_min = low, .old_max = high
#define MR(version) .created_by = "parquet-mr version " version " (build 0)"

typedef struct {
    const char *name;
    Forgery file;
    XtView min, max; /* absent: no bounds */
    gboolean is_exact, saw_nan;
} BoundsCase;

static const BoundsCase bounds_cases[] = {
    { "signed", { INT, .order = 1, NEW(MINUS_ONE, ONE) }, MINUS_ONE, ONE, TRUE },
    { "signed, deprecated", { INT, OLD(MINUS_ONE, ONE) }, MINUS_ONE, ONE, TRUE },
    { "new bounds win", { INT, NEW(ONE, TWO), OLD(ZERO, ONE) }, ONE, TWO, TRUE },
    { "marked inexact", { INT, NEW(ONE, TWO), .is_truncated = TRUE }, ONE, TWO, FALSE },
    { "one bound alone", { INT, .min = ONE } },
    { "min above max", { INT, NEW(TWO, ONE) } },
    { "wrong width", { XT_PARQUET_INT64, NEW(ONE, TWO) } },
    { "unknown order", { INT, .order = 9, NEW(ONE, TWO) } },
    { "all null", { INT, .repetition = XT_PARQUET_OPTIONAL, .null_count = SET(10), NEW(ZERO, ZERO) } },
    { "encrypted", { INT, .is_encrypted = TRUE, NEW(ONE, TWO) } },
    { "unsigned", { UNSIGNED, .order = 1, NEW(ONE, MINUS_ONE) }, ONE, MINUS_ONE, TRUE },
    { "unsigned, deprecated", { UNSIGNED, OLD(ONE, TWO) } },
    { "boolean", { XT_PARQUET_BOOLEAN, OLD(BYTES("\0"), BYTES("\1")) }, BYTES("\0"), BYTES("\1"), TRUE },
    { "boolean out of range", { XT_PARQUET_BOOLEAN, OLD(BYTES("\0"), BYTES("\2")) } },
    { "text", { TEXT, .order = 1, NEW(BYTES(""), BYTES("é")) }, BYTES(""), BYTES("é") },
    { "text with no order", { TEXT, MR("1.12.3"), NEW(ONE, TWO) } },
    { "text with no order from DuckDB", { TEXT, .created_by = "DuckDB", NEW(ONE, TWO) }, ONE, TWO },
    { "text, deprecated", { TEXT, .order = 1, MR("1.8.1"), OLD(ONE, TWO) } },
    { "one text, deprecated", { TEXT, MR("1.10.0"), OLD(ONE, ONE) }, ONE, ONE },
    { "one text from parquet-mr 1.7", { TEXT, MR("1.7.0"), OLD(ONE, ONE) } },
    { "one text from parquet-mr with no version", { TEXT, .created_by = "parquet-mr", OLD(ONE, ONE) } },
    { "one text from nobody", { TEXT, OLD(ONE, ONE) } },
    { "decimals of two lengths",
      { DECIMAL, .order = 1, NEW(BYTES("\xff\0"), BYTES("\x80")) },
      BYTES("\xff\0"),
      BYTES("\x80"),
      TRUE },
    { "empty decimal", { DECIMAL, .order = 1, NEW(BYTES(""), ONE) } },
    { "decimal, deprecated", { DECIMAL, MR("1.8.1"), OLD(ONE, TWO) } },
    { "decimal from Arrow 3",
      { DECIMAL, .order = 1, .created_by = "parquet-cpp version 1.5.1-SNAPSHOT", NEW(ONE, TWO) } },
    { "decimal from Arrow 19",
      { DECIMAL, .order = 1, .created_by = "parquet-cpp-arrow version 19.0.1", NEW(ONE, TWO) },
      ONE,
      TWO,
      TRUE },
    { "INT96", { XT_PARQUET_INT96, .order = 1, NEW(BYTES("123456789012"), BYTES("123456789012")) } },
    { "unknown annotation", { INT, .logical = 99, .order = 1, NEW(ONE, TWO) } },
    { "zeroes get both signs", { XT_PARQUET_FLOAT, NEW(ZERO, MINUS_ZERO) }, MINUS_ZERO, ZERO, TRUE },
    { "NaN as max", { XT_PARQUET_FLOAT, NEW(FLOAT_ONE, FLOAT_NAN) }, .saw_nan = TRUE },
    { "NaN as min", { XT_PARQUET_FLOAT, OLD(FLOAT_NAN, FLOAT_ONE) }, .saw_nan = TRUE },
    { "NaN counted",
      { XT_PARQUET_FLOAT, .order = 2, .nan_count = SET(1), NEW(ONE, FLOAT_ONE) },
      ONE,
      FLOAT_ONE,
      TRUE,
      TRUE },
    { "float16 from -2 to infinity",
      { XT_PARQUET_FIXED, 2, .logical = 15, .order = 1, NEW(BYTES("\0\xc0"), BYTES("\0\x7c")) },
      BYTES("\0\xc0"),
      BYTES("\0\x7c"),
      TRUE },
    { "float16 NaN",
      { XT_PARQUET_FIXED, 2, .logical = 15, .order = 1, NEW(BYTES("\0\0"), BYTES("\1\x7c")) },
      .saw_nan = TRUE },
};

static void test_bounds(void **state)
{
    const BoundsCase *c = *state;
    g_autoptr(GBytes) file = forge_file(&c->file);
    g_autoptr(XtParquetFooter) footer = footer_of(file);
    XtParquetStatistics got = xt_parquet_footer_statistics(footer, 0);

    assert_int_equal(got.has_bounds, c->max.len > 0);
    assert_true(xt_view_equal(got.min, c->min) && xt_view_equal(got.max, c->max));
    assert_int_equal(got.max_is_exact, c->is_exact);
    assert_int_equal(got.saw_nan, c->saw_nan);
}

typedef struct {
    const char *name;
    XtParquetRepetition repetition;
    gint64 stored, want;
} NullCase;

static const NullCase null_cases[] = {
    { "stated", XT_PARQUET_OPTIONAL, SET(3), 3 },
    { "not stated", XT_PARQUET_OPTIONAL, 0, XT_PARQUET_UNKNOWN },
    { "negative", XT_PARQUET_OPTIONAL, SET(-5), XT_PARQUET_UNKNOWN },
    { "more than the values", XT_PARQUET_OPTIONAL, SET(11), XT_PARQUET_UNKNOWN },
    { "required", XT_PARQUET_REQUIRED, 0, 0 },
};

static void test_null_count(void **state)
{
    const NullCase *c = *state;
    g_autoptr(GBytes) file = forge_file(&(Forgery){ INT, .repetition = c->repetition, .null_count = c->stored });
    g_autoptr(XtParquetFooter) footer = footer_of(file);

    assert_int_equal(footer->row_groups[0].chunks[0].statistics.null_count, c->want);
}

static void test_row_groups_are_merged(void **state)
{
    g_autoptr(GBytes) file = read_fixture("dictionary-v2-zstd");
    g_autoptr(XtParquetFooter) footer = footer_of(file);
    XtParquetStatistics fixed = xt_parquet_footer_statistics(footer, 6);
    XtParquetStatistics late = xt_parquet_footer_statistics(footer, 8); /* its first row group is all null */

    assert_int_equal(fixed.null_count, 42);
    assert_true(xt_view_equal(fixed.min, (XtView)BYTES("\1\0\0")) && xt_view_equal(fixed.max, xt_view_of("\1\2\11")));
    assert_int_equal(late.null_count, 280);
    assert_true(xt_view_equal(late.min, (XtView)BYTES("\x18\1\0\0\0\0\0\0")));
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_row_groups_are_merged) };

    return xt_test_run_cases(bounds_cases, test_bounds) + xt_test_run_cases(null_cases, test_null_count) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
