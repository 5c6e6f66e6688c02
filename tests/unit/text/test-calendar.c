#include "xt-calendar.h"
#include "xt-test.h"

typedef struct {
    const char *name, *text;
    gint32 days;
    gboolean refused;
} DateCase;

static const DateCase dates[] = {
    { "epoch", "1970-01-01", 0 },
    { "the day before", "1969-12-31", -1 },
    { "leap day of a 400th year", "2000-02-29", 11016 },
    { "a day that the Julian switch left out", "1582-10-10", -141432 },
    { "year zero", "0000-01-01", -719528 },
    { "before year zero", "-0001-12-31", -719529 },
    { "five digits", "+10000-01-01", 2932897 },
    { "largest", "+5881580-07-11", G_MAXINT32 },
    { "smallest", "-5877641-06-23", G_MININT32 },
    { "past the largest", "+5881580-07-12", .refused = TRUE },
    { "no leap day in a 100th year", "1900-02-29", .refused = TRUE },
    { "month zero", "2020-00-01", .refused = TRUE },
    { "day 31 of a short month", "2020-04-31", .refused = TRUE },
    { "short month", "2020-1-01", .refused = TRUE },
    { "short year", "20-01-01", .refused = TRUE },
    { "endless year", "18446744073709553636-01-01", .refused = TRUE },
    { "text follows", "2020-01-01 ", .refused = TRUE },
};

static void test_date(void **state)
{
    const DateCase *c = *state;
    g_auto(XtBuffer) out = { 0 };
    gint32 days = 0;

    assert_int_equal(xt_calendar_parse_date(xt_view_of(c->text), &days), !c->refused);
    assert_int_equal(days, c->days);
    xt_calendar_put_date(&out, days);
    assert_view(xt_buffer_view(&out), c->refused ? "1970-01-01" : c->text);
}

static void test_an_era_against_glib(void **state)
{
    const gint32 glib_epoch = 719163;

    for (gint32 days = -80000; days < 80000; days++) {
        XtDate date = xt_calendar_date(days);
        GDate want = { 0 };
        gint32 back = 0;

        g_date_set_dmy(&want, (GDateDay)date.day, (GDateMonth)date.month, (GDateYear)date.year);
        assert_int_equal(g_date_get_julian(&want), days + glib_epoch);
        assert_true(xt_calendar_days(date, &back) && back == days);
    }
}

typedef struct {
    const char *name, *text;
    XtTimestamp want;
    gboolean refused;
} ParseCase;

static const ParseCase timestamps[] = {
    { "minutes only", "1970-01-01T00:01", { 60000000 } },
    { "space and milliseconds", "2024-02-29 12:00:00.123", { 1709208000123000, 0, 3 } },
    { "nanoseconds before the epoch", "1969-12-31T23:59:59.999999001Z", { -1, 1, 9, TRUE } },
    { "zone with a colon", "1970-01-01T05:30:00+05:30", { 0, .has_zone = TRUE } },
    { "zone without one", "1969-12-31T20:30-0330", { 0, .has_zone = TRUE } },
    { "zone in hours", "1970-01-01 01:00:00+01", { 0, .has_zone = TRUE } },
    { "zone with seconds", "1969-12-31T16:07:02-07:52:58", { 0, .has_zone = TRUE } },
    { "largest", "+294247-01-10T04:00:54.775807", { G_MAXINT64, 0, 6 } },
    { "smallest", "-290308-12-21T19:59:05.224192", { G_MININT64, 0, 6 } },
    { "past the largest", "+294247-01-10T04:00:54.775808", .refused = TRUE },
    { "date alone", "2020-01-01", .refused = TRUE },
    { "hour 24", "2020-01-01T24:00", .refused = TRUE },
    { "leap second", "2016-12-31T23:59:60", .refused = TRUE },
    { "point without digits", "2020-01-01T00:00:00.", .refused = TRUE },
    { "ten fraction digits", "2020-01-01T00:00:00.0123456789", .refused = TRUE },
    { "zone cut short", "2020-01-01T00:00+01:", .refused = TRUE },
    { "zone too far", "2020-01-01T00:00+18:01", .refused = TRUE },
    { "named zone", "2020-01-01T00:00 UTC", .refused = TRUE },
};

static void test_parse_timestamp(void **state)
{
    const ParseCase *c = *state;
    XtTimestamp got = { 0 };

    assert_int_equal(xt_calendar_parse_timestamp(xt_view_of(c->text), &got), !c->refused);
    assert_int_equal(got.micros, c->want.micros);
    assert_int_equal(got.nanos, c->want.nanos);
    assert_int_equal(got.fraction_digits, c->want.fraction_digits);
    assert_int_equal(got.has_zone, c->want.has_zone);
}

typedef struct {
    const char *name;
    gint64 micros;
    char separator;
    int digits;
    gboolean zulu;
    const char *want;
} FormatCase;

static const FormatCase formats[] = {
    { "seconds", 1709208000999999, ' ', 0, FALSE, "2024-02-29 12:00:00" },
    { "milliseconds round toward the past", -1, 'T', 3, TRUE, "1969-12-31T23:59:59.999Z" },
    { "nanoseconds", 1, 'T', 9, FALSE, "1970-01-01T00:00:00.000001000" },
    { "shortest", 10050000, ' ', XT_FRACTION_SHORTEST, FALSE, "1970-01-01 00:00:10.05" },
    { "shortest of a whole second", 10000000, ' ', XT_FRACTION_SHORTEST, FALSE, "1970-01-01 00:00:10" },
    { "smallest", G_MININT64, 'T', 6, TRUE, "-290308-12-21T19:59:05.224192Z" },
};

static void test_put_timestamp(void **state)
{
    const FormatCase *c = *state;
    g_auto(XtBuffer) out = { 0 };

    xt_calendar_put_timestamp(&out, c->micros, c->separator, c->digits, c->zulu);
    assert_view(xt_buffer_view(&out), c->want);
}

static void test_time_of_day(void **state)
{
    XtTimestamp time = { 0 };

    assert_true(xt_calendar_parse_time(xt_view_of("23:59:59.999999"), &time));
    assert_false(xt_calendar_parse_time(xt_view_of("00:00Z"), &time));
    assert_int_equal(time.micros, XT_MICROS_PER_DAY - 1);
}

static void test_division(void **state)
{
    assert_true(xt_floor_div(-1, 10) == -1 && xt_floor_div(-10, 10) == -1 && xt_floor_div(9, 10) == 0);
    assert_true(xt_ceil_div(-9, 10) == 0 && xt_ceil_div(10, 10) == 1 && xt_ceil_div(11, 10) == 2);
    assert_true(xt_floor_mod(-1, 10) == 9 && xt_floor_mod(-10, 10) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_era_against_glib),
        cmocka_unit_test(test_time_of_day),
        cmocka_unit_test(test_division),
    };

    return xt_test_run_cases(dates, test_date) + xt_test_run_cases(timestamps, test_parse_timestamp) +
           xt_test_run_cases(formats, test_put_timestamp) + cmocka_run_group_tests(tests, NULL, NULL);
}
