/* xt-calendar.h: the proleptic Gregorian calendar and ISO 8601 text. Days and microseconds count from 1970-01-01.
 * A parser takes the whole view, and leaves its output alone when it returns FALSE. */
#pragma once
#include "xt-buffer.h"

#define XT_NANOS_PER_MICRO G_GINT64_CONSTANT(1000)
#define XT_NANOS_PER_MILLI G_GINT64_CONSTANT(1000000)
#define XT_MICROS_PER_MILLI G_GINT64_CONSTANT(1000)
#define XT_MICROS_PER_SECOND G_GINT64_CONSTANT(1000000)
#define XT_MICROS_PER_MINUTE (60 * XT_MICROS_PER_SECOND)
#define XT_MICROS_PER_HOUR (60 * XT_MICROS_PER_MINUTE)
#define XT_MICROS_PER_DAY (24 * XT_MICROS_PER_HOUR)
/* 0001-01-01 and 9999-12-31: every engine can parse the days between them. */
#define XT_FIRST_PORTABLE_DAY (-719162)
#define XT_LAST_PORTABLE_DAY 2932896

/* In all three, @divisor is positive. */
static inline gint64 xt_floor_div(gint64 value, gint64 divisor)
{
    return value / divisor - (value % divisor < 0);
}

static inline gint64 xt_ceil_div(gint64 value, gint64 divisor)
{
    return value / divisor + (value % divisor > 0);
}

static inline gint64 xt_floor_mod(gint64 value, gint64 divisor)
{
    return value % divisor + (value % divisor < 0 ? divisor : 0);
}

typedef struct {
    gint32 year;  /* 0 is 1 BC */
    gint32 month; /* 1 to 12 */
    gint32 day;   /* from 1 */
} XtDate;

XtDate xt_calendar_date(gint32 days);
/* Returns: FALSE if there is no such date, or its number needs more than 32 bits. */
XT_CHECKED gboolean xt_calendar_days(XtDate date, gint32 *days);

/* "2024-02-29". Years outside 0000 to 9999 have a sign, as in Java: "-0001-01-01", "+10000-01-01". */
void xt_calendar_put_date(XtBuffer *out, gint32 days);
/* Also takes a year of more than four digits without its plus sign. */
XT_CHECKED gboolean xt_calendar_parse_date(XtView text, gint32 *days);

/* For a count of fraction digits: as few as hold the value, and no point for a whole second. */
#define XT_FRACTION_SHORTEST (-1)

/* "HH:MM:SS", then @fraction_digits (0 to 9) digits; what does not fit is dropped. @micros lies within one day. */
void xt_calendar_put_time(XtBuffer *out, gint64 micros, int fraction_digits);
/* The date, @separator ('T' or ' '), the time, and "Z" if @zulu. Dropped digits round toward the past. */
void xt_calendar_put_timestamp(XtBuffer *out, gint64 micros, char separator, int fraction_digits, gboolean zulu);

typedef struct {
    gint64 micros;         /* in UTC if the text had a zone, else as written; rounded toward the past */
    guint nanos;           /* what that rounding dropped, 0 to 999 */
    guint fraction_digits; /* as written, 0 to 9 */
    gboolean has_zone;
} XtTimestamp;

/* DATE[T ]HH:MM[:SS[.f{1,9}]][Z|+HH|+HHMM|+HH:MM|+HH:MM:SS]. Returns: FALSE for anything else, and on overflow. */
XT_CHECKED gboolean xt_calendar_parse_timestamp(XtView text, XtTimestamp *out);
/* HH:MM[:SS[.f{1,9}]], counted from midnight. */
XT_CHECKED gboolean xt_calendar_parse_time(XtView text, XtTimestamp *out);
