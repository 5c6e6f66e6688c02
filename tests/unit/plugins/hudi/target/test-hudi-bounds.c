#include "xt-decimal.h"
#include "xt-hudi-columns.h"
#include "xt-number.h"
#include "xt-test.h"

#define UNKNOWN (-1)
#define DECIMAL(digits, fraction)                                                                                      \
    {                                                                                                                  \
        .kind = XT_TYPE_DECIMAL, .precision = (digits), .scale = (fraction)                                            \
    }
#define TEN "0123456789"
#define SIXTY TEN TEN TEN TEN TEN TEN

typedef struct {
    const char *name;
    XtType type;
    gint64 rows, nulls, nans;
    const char *min, *max; /* NULL: unknown */
    const char *want;      /* "min..max nulls/values", with "?" if Hudi 1.x is not to skip by it; NULL: hidden */
} BoundsCase;

static const BoundsCase bounds_cases[] = {
    { "all known", { XT_TYPE_LONG }, 5, 2, 0, "-3", "4", "-3..4 2/5" },
    { "all null", { XT_TYPE_LONG }, 5, 5, 0, NULL, NULL, ".. 5/5" },
    { "no rows", { XT_TYPE_LONG }, 0, UNKNOWN, 0, NULL, NULL, ".. 0/0" },
    { "no maximum", { XT_TYPE_INT }, 5, 0, 0, "1", NULL, "1..2147483647 0/5?" },
    { "no dates", { XT_TYPE_DATE }, 5, 0, 0, NULL, NULL, "-719162..2932896 0/5?" },
    { "nulls unknown", { XT_TYPE_INT }, 5, UNKNOWN, 0, "1", "2", "1..2 1/5" },
    { "nulls unknown in one row", { XT_TYPE_INT }, 1, UNKNOWN, 0, "1", "1", "1..1 1/2" },
    { "no NaN", { XT_TYPE_DOUBLE }, 5, 0, 0, "1.5", "2.5", "1.5..2.5 0/5" },
    { "some NaN", { XT_TYPE_FLOAT }, 5, 0, 1, "1.5", "2.5", NULL },
    { "perhaps NaN", { XT_TYPE_DOUBLE }, 5, 0, UNKNOWN, NULL, "2.5", "-Infinity..Infinity 0/5?" },
    { "long strings", { XT_TYPE_STRING }, 5, 0, 0, SIXTY TEN, SIXTY TEN, SIXTY "0123.." SIXTY "0124 0/5" },
    { "a small scale", DECIMAL(9, 2), 5, 0, 0, "-1.25", "3.00", "-1.250000000000000..3.000000000000000 0/5" },
    { "a large scale", DECIMAL(38, 18), 5, 0, 0, "-0.000000000000000001", "0.000000000000000001",
      "-0.000000000000001..0.000000000000001 0/5" },
    { "rounded out of its type", DECIMAL(16, 16), 5, 0, 0, "0", "0.9999999999999999", NULL },
    { "sixteen whole digits", DECIMAL(38, 0), 5, 0, 0, "0", "1000000000000000", NULL },
    { "a wide decimal without bounds", DECIMAL(38, 0), 5, 0, 0, NULL, NULL, NULL },
    { "a narrow decimal without bounds", DECIMAL(2, 1), 5, 0, 0, NULL, NULL,
      "-9.900000000000000..9.900000000000000 0/5?" },
};

static void put_bound(XtBuffer *out, const XtHudiBound *bound)
{
    XtInt128 unscaled;

    if (bound->kind == XT_HUDI_BOUND_DECIMAL && xt_int128_from_bytes(bound->bytes, &unscaled))
        xt_decimal_put(out, unscaled, XT_HUDI_DECIMAL_SCALE);
    else if (bound->kind == XT_HUDI_BOUND_FLOAT || bound->kind == XT_HUDI_BOUND_DOUBLE)
        xt_number_put_double(out, bound->real);
    else if (bound->kind == XT_HUDI_BOUND_INT || bound->kind == XT_HUDI_BOUND_LONG)
        xt_number_put_int64(out, bound->integer);
    else
        xt_buffer_put_view(out, bound->bytes);
}

static char *describe(XtView part, gboolean guessed)
{
    g_autoptr(XtAvroSchema) schema = xt_avro_schema_parse(xt_view_of(xt_hudi_record_schema), NULL);
    g_auto(XtBuffer) record = { 0 };
    g_autoptr(GError) error = NULL;
    XtBuffer out = { 0 };
    XtHudiStatRecord stat;

    xt_hudi_record_put_stat_head(&record, xt_view_of("f.parquet"), xt_view_of("c"));
    xt_buffer_put_view(&record, part);
    xt_hudi_record_put_stat_tail(&record);
    assert_ok(xt_hudi_record_read_stat(&(XtHudiVersion){ xt_buffer_view(&record), xt_avro_schema_root(schema), "" },
                                       &stat, &error),
              error);
    put_bound(&out, &stat.min);
    xt_buffer_put_text(&out, "..");
    put_bound(&out, &stat.max);
    xt_buffer_printf(&out, " %d/%d%s", (int)stat.nulls, (int)stat.values, guessed ? "?" : "");
    return xt_buffer_steal_text(&out);
}

static void test_bounds(void **state)
{
    const BoundsCase *c = *state;
    g_autoptr(XtSchema) schema = xt_schema_new();
    g_autoptr(GPtrArray) no_fields = g_ptr_array_new();
    XtStat stat = { .nulls = c->nulls, .nans = c->nans };
    g_autoptr(XtHudiColumns) columns = NULL;
    g_auto(XtArena) arena = { 0 };
    g_auto(XtBuffer) parts = { 0 };
    g_autofree char *got = NULL;

    xt_field_add(schema->root, "c", c->type);
    assert_true(xt_schema_seal(schema, NULL));
    assert_true(!c->min || xt_value_parse(&c->type, xt_view_of(c->min), &arena, &stat.min, NULL));
    assert_true(!c->max || xt_value_parse(&c->type, xt_view_of(c->max), &arena, &stat.max, NULL));
    stat.known = (c->min ? XT_STAT_MIN : 0) | (c->max ? XT_STAT_MAX : 0) | (c->nulls < 0 ? 0 : XT_STAT_NULLS) |
                 (c->nans < 0 ? 0 : XT_STAT_NANS);
    columns = xt_hudi_columns_new(schema, &(XtHudiLayout){ no_fields });
    assert_int_equal(xt_hudi_columns_put_file(columns, &(XtFile){ .rows = c->rows, .stats = &stat }, &parts),
                     !!c->want);
    if (!c->want)
        return;
    got = describe(xt_view_slice(xt_buffer_view(&parts), 4, parts.len - 4), columns->items[0].guessed);
    assert_string_equal(got, c->want);
}

int main(void)
{
    return xt_test_run_cases(bounds_cases, test_bounds);
}
