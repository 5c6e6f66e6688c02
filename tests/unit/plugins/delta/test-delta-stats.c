#include "xt-delta-stats.h"
#include "xt-delta-test.h"

#define BOUNDS(min, max) "{'numRecords':9,'minValues':{'c':" min "},'maxValues':{'c':" max "}}"
#define A31 "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
#define A30 "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"

typedef struct {
    XtDeltaTable *table;
    XtBatch *batch;
    XtFile *file;
} Column;

static void column_clear(Column *column)
{
    xt_batch_free(column->batch);
    xt_delta_table_free(column->table);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Column, column_clear)

static void column_init(Column *column, const char *type, const char *annotations)
{
    g_autofree char *text = g_strdup_printf(METADATA_OF(COLUMN_WITH("c", "`%s`", "%s"), "", ""), type, annotations);
    g_autofree char *json = xt_delta_test_json(text);
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonObject) metadata = xt_json_parse_object(xt_view_of(json), &error);

    assert_ok(metadata && (column->table = xt_delta_table_new(metadata, &error)), error);
    column->batch = xt_batch_new(column->table->table);
    column->file = xt_batch_add(column->batch, xt_view_of("/f"));
}

typedef struct {
    const char *name, *type, *stats;
    const char *want; /* rows: min..max, ~ if loose, and the null count */
    gboolean has_vector, at_face_value;
    const char *annotations;
} ReadCase;

static const ReadCase read_cases[] = {
    { "longs", "long", BOUNDS("-9007199254740993", "9223372036854775807"),
      "9: -9007199254740993..9223372036854775807" },
    { "too large for an int", "integer", BOUNDS("1", "4294967296"), "9: 1.." },
    { "the wrong way round", "integer", BOUNDS("2", "1"), "9: .." },
    { "another kind", "integer", BOUNDS("{}", "null"), "9: .." },
    { "malformed", "integer", "{'numRecords':9,'minValues':{'c':1}", "-1:" },
    { "an unknown count from XTable", "integer", "{'numRecords':0,'nullCount':{'c':0}}", "-1:" },
    { "the same in a target", "integer", "{'numRecords':0}", "0: ..", .at_face_value = TRUE },
    { "more nulls than rows", "integer", "{'numRecords':9,'nullCount':{'c':10}}", "9: .." },
    { "NaN", "double", BOUNDS("1.5", "'NaN'"), "9: 1.5.." },
    { "infinities", "float", BOUNDS("'-Infinity'", "Infinity"), "9: -Infinity..Infinity" },
    { "zeros", "double", BOUNDS("0.0", "-0.0"), "9: -0.0..0.0" },
    { "a widened float", "double", BOUNDS("0.1", "0.1"), "9: ..",
      .annotations = "`delta.typeChanges`:[{`fromType`:`float`}]" },
    { "decimals with exponents", "decimal(18,9)", BOUNDS("-1E-9", "0E-9"), "9: -0.000000001..0.000000000" },
    { "decimals through a double", "decimal(30,4)", BOUNDS("1.2345678901234567e+19", "1.234567890123457e+19"),
      "9: 12345678901234443543.2110..12345678901234693456.7890~" },
    { "a saturated decimal", "decimal(38,0)", BOUNDS("1", "9223372036854775807"), "9: 1.." },
    { "the largest decimal", "decimal(16,0)", BOUNDS("1", "9999999999999999"), "9: 1..9999999999999999~" },
    { "milliseconds", "timestamp", BOUNDS("'2024-01-01T05:30:00.001+05:30'", "'2024-01-01T00:00:00.002Z'"),
      "9: 2024-01-01 00:00:00.001000..2024-01-01 00:00:00.002999~" },
    { "microseconds", "timestamp", BOUNDS("'2024-01-01T00:00:00.000001Z'", "'2024-01-01T00:00:00.000002Z'"),
      "9: 2024-01-01 00:00:00.000001..2024-01-01 00:00:00.000002" },
    { "before 1970", "timestamp_ntz", BOUNDS("'1969-12-31T23:59:59.999'", "null"), "9: 1969-12-31 23:59:59.998001..~" },
    { "seconds", "timestamp_ntz", BOUNDS("null", "'2024-01-01 00:00:01'"), "9: ..2024-01-01 00:00:01.999999~" },
    { "an instant with no zone", "timestamp", BOUNDS("'2024-01-01 00:00:01'", "'2024-01-01 00:00:01'"), "9: .." },
    { "the same in a target", "timestamp", BOUNDS("'2024-01-01 00:00:01'", "null"), "9: 2024-01-01 14:00:01..~",
      .at_face_value = TRUE },
    { "short strings", "string", BOUNDS("''", "'b'"), "9: ..b" },
    { "a cut string", "string", BOUNDS("null", "'" A31 "z'"), "9: .." A30 "b~" },
    { "a tie-breaker below emoji", "string", BOUNDS("null", "'ab\\ufffd'"), "9: ..ac~" },
    { "half a surrogate pair", "string", BOUNDS("'a'", "'a\\ud83d'"), "9: a.." },
    { "tight with a vector", "long", BOUNDS("1", "2"), "9:", .has_vector = TRUE },
    { "wide", "long", "{'numRecords':9,'minValues':{'c':1},'nullCount':{'c':2},'tightBounds':false}", "9: 1..~", TRUE },
    { "wide with no nulls", "long", "{'numRecords':9,'nullCount':{'c':0},'tightBounds':false}", "9: .. 0", TRUE },
};

static void describe(const XtType *type, const XtStat *stat, XtBuffer *out)
{
    xt_buffer_put_byte(out, ' ');
    if (stat->known & XT_STAT_MIN)
        xt_value_format(type, &stat->min, out);
    xt_buffer_put_text(out, "..");
    if (stat->known & XT_STAT_MAX)
        xt_value_format(type, &stat->max, out);
    if (stat->known & XT_STAT_LOOSE)
        xt_buffer_put_byte(out, '~');
    if (stat->known & XT_STAT_NULLS)
        xt_buffer_printf(out, " %" G_GINT64_FORMAT, stat->nulls);
}

static void test_read(void **state)
{
    const ReadCase *c = *state;
    g_autofree char *stats = xt_delta_test_json(c->stats);
    XtDeltaAction action = { .stats = xt_view_of(stats), .vector.storage = c->has_vector ? 'i' : 0 };
    g_auto(XtDeltaStatsReader) reader = { .at_face_value = c->at_face_value };
    g_auto(Column) column = { 0 };
    g_auto(XtBuffer) got = { 0 };

    column_init(&column, c->type, c->annotations ? c->annotations : "");
    reader.table = column.table;
    reader.batch = column.batch;
    xt_delta_stats_read(&reader, &action, column.file);
    xt_buffer_printf(&got, "%" G_GINT64_FORMAT ":", column.file->rows);
    if (column.file->stats)
        describe(&column.table->schema->columns[0]->type, column.file->stats, &got);
    assert_view(xt_buffer_view(&got), c->want);
}

#define NO_BOUNDS "{'numRecords':9}"
#define ONLY_MIN(min) "{'numRecords':9,'minValues':{'c':" min "}}"

typedef struct {
    const char *name, *type, *min, *max;
    const char *want;
    guint32 also_known;
} WriteCase;

static const WriteCase write_cases[] = {
    { "nulls", "boolean", "false", "true", "{'numRecords':9,'nullCount':{'c':0}}", XT_STAT_NULLS },
    { "loose numbers", "long", "1", "2", NO_BOUNDS, XT_STAT_LOOSE },
    { "perhaps NaN", "double", "1.5", "2.5", ONLY_MIN("1.5") },
    { "no NaN", "double", "1.5", "2.5", BOUNDS("1.5", "2.5"), XT_STAT_NANS },
    { "a float", "float", "0.1", "Infinity", ONLY_MIN("0.10000000149011612"), XT_STAT_NANS },
    { "decimals", "decimal(38,9)", "-1E-9", "12345678901234567890.5",
      BOUNDS("-0.000000001", "12345678901234567890.500000000") },
    { "instants", "timestamp", "2024-05-01 10:00:00", "2024-05-01 10:00:00.123456",
      BOUNDS("'2024-05-01T10:00:00.000Z'", "'2024-05-01T10:00:00.123456Z'") },
    { "far years", "timestamp_ntz", "0001-01-01 00:00:00", "+10000-01-01 00:00:00",
      ONLY_MIN("'0001-01-01T00:00:00.000'") },
    { "long strings", "string", A31 A31 "xyz", A31 A31 "xyz", BOUNDS("'" A31 A31 "xy'", "'" A31 A31 "xz'") },
    { "bytes", "binary", "a", "b", NO_BOUNDS },
};

static void test_write(void **state)
{
    const WriteCase *c = *state;
    g_autofree char *want = xt_delta_test_json(c->want);
    g_autoptr(GError) error = NULL;
    g_auto(Column) column = { 0 };
    g_auto(XtBuffer) got = { 0 }, scratch = { 0 };
    XtJsonWriter json = xt_json_writer(&got);
    XtView key = xt_view_of("\"c\":");
    const XtType *type;
    XtStat *stat;

    column_init(&column, c->type, "");
    type = &column.table->schema->columns[0]->type;
    stat = xt_batch_add_stats(column.batch, column.file);
    stat->known = XT_STAT_MIN | XT_STAT_MAX | c->also_known;
    column.file->rows = 9;
    assert_ok(xt_value_parse(type, xt_view_of(c->min), &column.batch->arena, &stat->min, &error), error);
    assert_ok(xt_value_parse(type, xt_view_of(c->max), &column.batch->arena, &stat->max, &error), error);
    xt_delta_stats_write(column.table->schema, &key, column.file, &json, &scratch);
    assert_view(xt_buffer_view(&got), want);
}

int main(void)
{
    return xt_test_run_cases(read_cases, test_read) + xt_test_run_cases(write_cases, test_write);
}
