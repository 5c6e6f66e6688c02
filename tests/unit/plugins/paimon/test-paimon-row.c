/* Binary rows, and the folders, statistics and partition bounds that come from them. */
#include "xt-paimon-folders.h"
#include "xt-paimon-reach.h"
#include "xt-paimon-row.h"
#include "xt-paimon-stats.h"
#include "xt-paimon-test.h"

typedef struct {
    const char *name, *type, *hex;
    const char *want; /* NULL: malformed */
} RowCase;

static const RowCase row_cases[] = {
    { "null", "INT", "0000000100010000000000000000000000000000", "(null)" },
    { "boolean", "BOOLEAN", ONE_FIELD "0100000000000000", "true" },
    { "byte", "TINYINT", ONE_FIELD "8000000000000000", "-128" },
    { "short", "SMALLINT", ONE_FIELD "feff000000000000", "-2" },
    { "int", "INT", ONE_FIELD "ffffffff00000000", "-1" },
    { "long", "BIGINT", ONE_FIELD "ffffffff00000000", "4294967295" },
    { "float", "FLOAT", ONE_FIELD "0000c03f00000000", "1.5" },
    { "double", "DOUBLE", ONE_FIELD "000000000000f8bf", "-1.5" },
    { "date", "DATE", ONE_FIELD "844d000000000000", "2024-05-01" },
    { "time", "TIME(3)", ONE_FIELD "e903000000000000", "00:00:01.001000" },
    { "short decimal", "DECIMAL(18, 2)", ONE_FIELD "e0fcffffffffffff", "-8.00" },
    { "long decimal", "DECIMAL(19, 2)", ONE_FIELD "0200000010000000fce00000000000000000000000000000", "-8.00" },
    { "milliseconds", "TIMESTAMP(3)", ONE_FIELD "ffffffffffffffff", "1969-12-31 23:59:59.999000" },
    { "microseconds", "TIMESTAMP(6)", ONE_FIELD "583e0f0010000000ffffffffffffffff", "1969-12-31 23:59:59.999999" },
    { "empty string", "STRING", ONE_FIELD "0000000000000080", "" },
    { "seven bytes inline", "STRING", ONE_FIELD "6162636465666787", "abcdefg" },
    { "eight bytes after the slots", "STRING", ONE_FIELD "08000000100000006162636465666768", "abcdefgh" },
    { "no count", "INT", "0000" },
    { "another count", "INT", "000000000000000000000000" },
    { "a count past the bytes", "INT", "ffffffff00000000000000000000000000000000" },
    { "a slot cut short", "INT", ONE_FIELD "01000000" },
    { "too long to be inline", "STRING", ONE_FIELD "6162636465666788" },
    { "a string past the end", "STRING", ONE_FIELD "09000000100000006162636465666768" },
    { "an offset that wraps", "STRING", ONE_FIELD "ffffffffffffff7f" },
    { "a string over the slots", "STRING", ONE_FIELD "0800000000000000" },
    { "not UTF-8", "STRING", ONE_FIELD "ff00000000000081" },
    { "too many digits", "DECIMAL(2, 0)", ONE_FIELD "6400000000000000" },
    { "a decimal of no bytes", "DECIMAL(19, 2)", ONE_FIELD "0000000010000000" },
    { "past the last timestamp", "TIMESTAMP(3)", ONE_FIELD "ffffffffffffff7f" },
    { "a whole millisecond of nanoseconds", "TIMESTAMP(6)", ONE_FIELD "40420f00100000000000000000000000" },
    { "before midnight", "TIME", ONE_FIELD "ffffffff00000000" },
};

static void test_row(void **state)
{
    const RowCase *c = *state;
    g_autoptr(GBytes) row = xt_paimon_test_bytes(c->hex);
    g_auto(XtBuffer) got = { 0 };
    XtPaimonType type;
    const XtPaimonType *types[] = { &type };
    XtNullable value;
    gboolean read;

    assert_true(xt_paimon_type_parse(c->type, &type));
    read = xt_paimon_row_read(xt_view_of_bytes(row), types, 1, &value);
    assert_int_equal(read, c->want != NULL);
    if (read && !value.is_null)
        xt_value_format(&type.type, &value.value, &got);
    if (read && c->want)
        assert_view(value.is_null ? xt_view_of("(null)") : xt_buffer_view(&got), c->want);
}

static void test_null_bits_take_a_second_word_from_57_fields(void **state)
{
    const XtPaimonType type = { .type.kind = XT_TYPE_LONG };
    g_auto(XtBuffer) bytes = { 0 };
    XtPaimonRow row;
    XtNullable value;

    xt_buffer_put_be(&bytes, 57, 4);
    xt_buffer_put_le(&bytes, 0, 8);
    xt_buffer_put_le(&bytes, 1, 8);
    for (guint64 i = 0; i < 57; i++)
        xt_buffer_put_le(&bytes, i, 8);
    assert_true(xt_paimon_row_open(xt_buffer_view(&bytes), &row));
    assert_true(xt_paimon_row_get(&row, 55, &type, &value) && !value.is_null && value.value.integer == 55);
    assert_true(xt_paimon_row_get(&row, 56, &type, &value) && value.is_null);
}

typedef struct {
    const char *name, *type, *value, *options;
    const char *want[XT_PAIMON_SPELLINGS]; /* NULL: as the one before */
} FolderCase;

static const FolderCase folder_cases[] = {
    { "null", "INT", NULL, "", { "k=__DEFAULT_PARTITION__/" } },
    { "blank", "STRING", " \t\u3000", "'partition.default-name':'no/ne'", { "k=no%2Fne/", NULL, "k=no/ne/" } },
    { "a space that does not break", "STRING", "\u00a0", "", { "k=\u00a0/" } },
    { "escapes", "STRING", "a b+{/}=é", "", { "k=a b+%7B%2F%7D%3Dé/", NULL, "k=a b+{/}=é/" } },
    { "date", "DATE", "1969-12-31", "", { "k=-1/", "k=1969-12-31/" } },
    { "boolean", "BOOLEAN", "true", "", { "k=true/", NULL, "k=True/" } },
    { "decimal", "DECIMAL(5, 2)", "-1.50", "", { "k=-1.50/" } },
    { "time", "TIME(3)", "00:00:01.500", "", { "k=1500/", "k=00%3A00%3A01.5/", "k=00:00:01.500000/" } },
    { "a whole minute",
      "TIMESTAMP(3)",
      "2024-05-01 10:00:00",
      "",
      { "k=2024-05-01T10%3A00/", "k=2024-05-01 10%3A00%3A00.000/", "k=2024-05-01 10:00:00/" } },
    { "milliseconds",
      "TIMESTAMP(6)",
      "2024-05-01 10:00:00.12",
      "",
      { "k=2024-05-01T10%3A00%3A00.120/", "k=2024-05-01 10%3A00%3A00.120000/", "k=2024-05-01 10:00:00.120000/" } },
};

static XtPaimonSchema *one_column(const char *type, const char *partition, const char *options)
{
    g_autofree char *field = g_strdup_printf("{'id':0,'name':'k','type':'%s'}", type);
    XtPaimonSchema *schema = xt_paimon_test_parse(field, partition, "", options, NULL);

    assert_non_null(schema);
    return schema;
}

static void test_folder(void **state)
{
    const FolderCase *c = *state;
    g_autoptr(XtPaimonSchema) schema = one_column(c->type, "'k'", c->options);
    g_auto(XtArena) arena = { 0 };
    XtNullable value = { .is_null = !c->value };
    const char *want = "";

    if (c->value)
        assert_true(
            xt_value_parse(&schema->partition.types[0]->type, xt_view_of(c->value), &arena, &value.value, NULL));
    for (XtPaimonSpelling spelling = 0; spelling < XT_PAIMON_SPELLINGS; spelling++) {
        g_auto(XtBuffer) got = { 0 };

        want = c->want[spelling] ? c->want[spelling] : want;
        xt_paimon_put_folder(&got, schema, &value, spelling);
        assert_view(xt_buffer_view(&got), want);
    }
}

#define BOUNDS (XT_STAT_MIN | XT_STAT_MAX)
#define ZERO ONE_FIELD "0000000000000000"
#define ONE ONE_FIELD "0100000000000000"

typedef struct {
    const char *name, *type, *min, *max;
    gint64 nulls;
    guint32 known;
    XtFileFormat format;
    const char *column; /* the one that _VALUE_STATS_COLS names */
} StatsCase;

static const StatsCase stats_cases[] = {
    { "exact", "INT", ZERO, ONE, 2, BOUNDS | XT_STAT_NULLS },
    { "no null count", "INT", ZERO, ONE, -1, BOUNDS },
    { "more nulls than rows", "INT", ZERO, ONE, 11, BOUNDS },
    { "bounds out of order", "INT", ONE, ZERO, 0, XT_STAT_NULLS },
    { "another number of fields", "INT", "000000000000000000000000", ONE, 0, 0 },
    { "by name", "INT", ZERO, ONE, 0, BOUNDS | XT_STAT_NULLS, .column = "k" },
    { "of another column", "INT", ZERO, ONE, 0, 0, .column = "_ROW_ID" },
    { "strings may be cut", "STRING", ONE_FIELD "6100000000000081", ONE_FIELD "6200000000000081", -1,
      BOUNDS | XT_STAT_LOOSE },
    { "a maximum raised into a surrogate", "STRING", ONE_FIELD "2100000000000081", ONE_FIELD "613f000000000082", -1,
      0 },
    { "NaN as the maximum", "DOUBLE", ONE, ONE_FIELD "000000000000f87f", 0, XT_STAT_NULLS },
    { "either zero", "DOUBLE", ZERO, ONE_FIELD "0000000000000080", -1, BOUNDS | XT_STAT_LOOSE },
    { "timestamps of Parquet", "TIMESTAMP(3)", ZERO, ONE, -1, BOUNDS },
    { "timestamps of ORC", "TIMESTAMP(3)", ZERO, ONE, -1, 0, XT_FORMAT_ORC },
};

static void test_stats(void **state)
{
    const StatsCase *c = *state;
    g_autoptr(XtPaimonSchema) schema = one_column(c->type, "", "");
    g_autoptr(XtPaimonRules) rules = xt_paimon_rules_new(schema, FALSE, NULL);
    g_autoptr(XtPaimonLayout) layout = xt_paimon_layout_new(schema, schema, schema->fields, rules, NULL);
    g_autoptr(GBytes) min = xt_paimon_test_bytes(c->min);
    g_autoptr(GBytes) max = xt_paimon_test_bytes(c->max);
    g_autoptr(XtTable) table = xt_table_new(schema->fields);
    g_autoptr(XtBatch) batch = xt_table_add_spec(table) ? xt_batch_new(table) : NULL;
    XtFile *file = xt_batch_add(batch, xt_view_of("/f"));
    XtPaimonEntry entry = { .rows = 10 };

    entry.min_values = xt_view_of_bytes(min);
    entry.max_values = xt_view_of_bytes(max);
    entry.null_counts = xt_view(&c->nulls, sizeof c->nulls);
    entry.stats_columns = xt_view(c->column, c->column ? strlen(c->column) + 1 : 0);
    file->format = c->format;
    xt_paimon_stats_read(&entry, layout, batch, file);
    assert_int_equal(file->stats[0].known, c->known);
    if (c->known & XT_STAT_NULLS)
        assert_int_equal(file->stats[0].nulls, c->nulls);
    if (c->known & XT_STAT_MIN)
        assert_true(xt_value_compare(&schema->fields->columns[0]->type, &file->stats[0].min, &file->stats[0].max) < 0);
}

#define TWO ONE_FIELD "0200000000000000"
#define NULL_ROW "0000000100010000000000000000000000000000"

typedef struct {
    const char *name, *type, *first, *second; /* the partitions of a commit */
    const char *min, *max;                    /* of a manifest */
    gboolean kept;
} ReachCase;

static const ReachCase reach_cases[] = {
    { "below", "INT", ZERO, ZERO, ONE, TWO, FALSE },
    { "above", "INT", TWO, TWO, ZERO, ONE, FALSE },
    { "at the minimum", "INT", ZERO, ONE, ONE, TWO, TRUE },
    { "at the maximum", "INT", TWO, ONE, ZERO, ONE, TRUE },
    { "a null partition", "INT", ZERO, NULL_ROW, ONE, TWO, TRUE },
    { "a partition that is malformed", "INT", ZERO, "00", ONE, TWO, TRUE },
    { "null bounds", "INT", ONE, ONE, NULL_ROW, NULL_ROW, TRUE },
    { "no bounds", "INT", ONE, ONE, "", "", TRUE },
    { "bounds that may leave NaN out", "DOUBLE", ZERO, ZERO, ONE, TWO, TRUE },
};

static void test_reach(void **state)
{
    const ReachCase *c = *state;
    g_autoptr(XtPaimonSchema) schema = one_column(c->type, "'k'", "");
    g_autoptr(XtPaimonReach) reach = xt_paimon_reach_new(&schema->partition);
    g_autoptr(XtPaimonManifests) manifests = xt_paimon_manifests_read(NULL, "/", NULL, NULL, NULL);
    g_autoptr(GBytes) first = xt_paimon_test_bytes(c->first);
    g_autoptr(GBytes) second = xt_paimon_test_bytes(c->second);
    g_autoptr(GBytes) min = xt_paimon_test_bytes(c->min);
    g_autoptr(GBytes) max = xt_paimon_test_bytes(c->max);
    XtPaimonManifest manifest = { "m", FALSE, xt_view_of_bytes(min), xt_view_of_bytes(max) };

    g_ptr_array_add(manifests->files, &manifest);
    xt_paimon_reach_add(reach, xt_view_of_bytes(first));
    xt_paimon_reach_add(reach, xt_view_of_bytes(second));
    xt_paimon_reach_prune(reach, manifests);
    assert_int_equal(manifests->files->len, c->kept);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_null_bits_take_a_second_word_from_57_fields) };

    return xt_test_run_cases(row_cases, test_row) + xt_test_run_cases(folder_cases, test_folder) +
           xt_test_run_cases(stats_cases, test_stats) + xt_test_run_cases(reach_cases, test_reach) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
