#include "xt-iceberg-metrics.h"
#include "xt-iceberg-value.h"
#include "xt-test.h"

#define BYTES(text)                                                                                                    \
    {                                                                                                                  \
        .data = (const guint8 *)(text), .len = sizeof(text) - 1                                                        \
    }
#define KIND(name)                                                                                                     \
    {                                                                                                                  \
        .kind = XT_TYPE_##name                                                                                         \
    }
#define DECIMAL(digits, fraction)                                                                                      \
    {                                                                                                                  \
        .kind = XT_TYPE_DECIMAL, .precision = (digits), .scale = (fraction)                                            \
    }

/* ---- The binary form of one value ---- */

typedef struct {
    const char *name;
    XtType type;
    XtView bytes;
    const char *text;  /* NULL: no value of the type */
    gboolean promoted; /* so it is written differently */
} ValueCase;

static const ValueCase value_cases[] = {
    { "true", KIND(BOOLEAN), BYTES("\1"), "true" },
    { "int", KIND(INT), BYTES("\xfe\xff\xff\xff"), "-2" },
    { "long", KIND(LONG), BYTES("\0\1\0\0\0\0\0\0"), "256" },
    { "float", KIND(FLOAT), BYTES("\0\0\xc0\x3f"), "1.5" },
    { "date", KIND(DATE), BYTES("\xff\xff\xff\xff"), "1969-12-31" },
    { "decimal", DECIMAL(9, 2), BYTES("\x01\x59"), "3.45" },
    { "decimal with a sign byte", DECIMAL(9, 2), BYTES("\0\x80"), "1.28" },
    { "int under long", KIND(LONG), BYTES("\xfe\xff\xff\xff"), "-2", TRUE },
    { "float under double", KIND(DOUBLE), BYTES("\0\0\xc0\x3f"), "1.5", TRUE },
    { "date under timestamp", KIND(TIMESTAMP), BYTES("\1\0\0\0") },
    { "too short", KIND(INT), BYTES("\1\0") },
    { "too large for an int", KIND(INT), BYTES("\0\0\0\0\1\0\0\0") },
    { "too many digits", DECIMAL(2, 0), BYTES("\x64") },
    { "an empty decimal", DECIMAL(2, 0), BYTES("") },
};

static void test_value(void **state)
{
    const ValueCase *c = *state;
    guint8 room[XT_ICEBERG_VALUE_ROOM];
    g_auto(XtBuffer) text = { 0 };
    XtValue value = { 0 };

    assert_int_equal(xt_iceberg_value_decode(&c->type, c->bytes, &value), c->text != NULL);
    if (!c->text)
        return;
    xt_value_format(&c->type, &value, &text);
    assert_view(xt_buffer_view(&text), c->text);
    assert_int_equal(xt_view_equal(xt_iceberg_value_encode(&c->type, &value, room), c->bytes), !c->promoted);
}

/* ---- The bounds that a statistic gives ---- */

#define BOUNDS (XT_STAT_MIN | XT_STAT_MAX)
#define BOTH(member, value) .min.member = value, .max.member = value
#define LAST "\xf4\x8f\xbf\xbf"
#define FOUR(text) text text text text

typedef struct {
    const char *name;
    XtType type;
    XtStat stat;
    XtView lower, upper;
    gboolean misleads; /* Spark would answer min() or max() wrongly */
} StatCase;

static const StatCase stat_cases[] = {
    { "exact", KIND(INT), { BOTH(integer, 1), .known = BOUNDS }, BYTES("\1\0\0\0"), BYTES("\1\0\0\0") },
    { "loose", KIND(INT), { .known = XT_STAT_MAX | XT_STAT_LOOSE }, { .len = 0 }, BYTES("\0\0\0\0"), TRUE },
    { "unknown", KIND(INT), { .known = XT_STAT_NULLS } },
    { "no NaN", KIND(FLOAT), { .known = BOUNDS | XT_STAT_NANS }, BYTES("\0\0\0\0"), BYTES("\0\0\0\0") },
    { "perhaps NaN", KIND(FLOAT), { .known = BOUNDS }, BYTES("\0\0\0\0") },
    { "some NaN", KIND(FLOAT), { .nans = 1, .known = BOUNDS | XT_STAT_NANS }, BYTES("\0\0\0\0") },
    { "an empty string", KIND(STRING), { .known = BOUNDS }, BYTES(""), BYTES("") },
    { "a long string",
      KIND(STRING),
      { BOTH(bytes, BYTES("abcdefghijklmnopq")), .known = BOUNDS },
      BYTES("abcdefghijklmnop"),
      BYTES("abcdefghijklmnoq") },
    { "16 characters in 32 bytes",
      KIND(STRING),
      { BOTH(bytes, BYTES(FOUR("éééé"))), .known = BOUNDS },
      BYTES(FOUR("éééé")),
      BYTES(FOUR("éééé")) },
    { "a string that cannot be raised",
      KIND(STRING),
      { BOTH(bytes, BYTES(FOUR(FOUR(LAST)) "x")), .known = BOUNDS },
      BYTES(FOUR(FOUR(LAST))) },
    { "not UTF-8", KIND(STRING), { BOTH(bytes, BYTES("a\xc3")), .known = BOUNDS } },
    { "long bytes",
      KIND(BINARY),
      { BOTH(bytes, BYTES("abcdefghijklmno\xff!")), .known = BOUNDS },
      BYTES("abcdefghijklmno\xff"),
      BYTES("abcdefghijklmnp"),
      TRUE },
    { "uuid", KIND(UUID), { BOTH(bytes, BYTES("0123456789abcdef")), .known = BOUNDS } },
};

static void assert_bound(const XtIcebergEntry *entry, XtIcebergMetric metric, XtView want)
{
    XtView got = xt_iceberg_metrics_bound(entry, metric, 7);

    assert_int_equal(got.data != NULL, want.data != NULL);
    if (got.data && want.data)
        assert_true(xt_view_equal(got, want));
}

static void test_stat(void **state)
{
    const StatCase *c = *state;
    const XtField column = { .type = c->type, .id = 7 };
    g_auto(XtIcebergMetrics) metrics = { 0 };
    XtIcebergEntry entry = xt_iceberg_entry();

    xt_iceberg_metrics_begin(&metrics);
    assert_int_equal(xt_iceberg_metrics_put_stat(&metrics, &column, &c->stat, 5), !c->misleads);
    xt_iceberg_metrics_end(&metrics, &entry);
    assert_bound(&entry, XT_ICEBERG_LOWER, c->lower);
    assert_bound(&entry, XT_ICEBERG_UPPER, c->upper);
    assert_int_equal(xt_iceberg_metrics_count(&entry, XT_ICEBERG_NULLS, 7), c->stat.known & XT_STAT_NULLS ? 0 : -1);
}

int main(void)
{
    return xt_test_run_cases(value_cases, test_value) + xt_test_run_cases(stat_cases, test_stat);
}
