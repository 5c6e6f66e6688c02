/* The arithmetic starts each year in March, which puts the leap day last, and works in eras of 400 years. */
#include "xt-calendar.h"

#include "xt-decimal.h"
#include "xt-number.h"
#include "xt-numeral.h"

#define DAYS_PER_ERA 146097
#define EPOCH_DAY 719468 /* 1970-01-01, counted from 0000-03-01 */
#define NANO_DIGITS 9
#define MAX_YEAR_DIGITS 9
#define MAX_ZONE_OFFSET (18 * XT_MICROS_PER_HOUR)

static gint64 days_before_year(gint64 year_of_era)
{
    return 365 * year_of_era + year_of_era / 4 - year_of_era / 100;
}

/* From March on, every five months have 153 days. */
static gint64 days_before_month(gint64 months_since_march)
{
    return (153 * months_since_march + 2) / 5;
}

XtDate xt_calendar_date(gint32 days)
{
    gint64 era = xt_floor_div((gint64)days + EPOCH_DAY, DAYS_PER_ERA);
    gint64 day = (gint64)days + EPOCH_DAY - era * DAYS_PER_ERA;
    gint64 year = (day - day / 1460 + day / 36524 - day / (DAYS_PER_ERA - 1)) / 365;
    gint64 day_of_year = day - days_before_year(year);
    gint64 month = (5 * day_of_year + 2) / 153;

    return (XtDate){
        .year = (gint32)(era * 400 + year + (month >= 10)),
        .month = (gint32)((month + 2) % 12 + 1),
        .day = (gint32)(day_of_year - days_before_month(month) + 1),
    };
}

static gboolean date_exists(XtDate date)
{
    static const guint8 lengths[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    gboolean leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);

    return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= lengths[date.month - 1] + (date.month == 2 && leap);
}

gboolean xt_calendar_days(XtDate date, gint32 *days)
{
    gint64 year = (gint64)date.year - (date.month <= 2), count;

    if (!date_exists(date))
        return FALSE;
    count = xt_floor_div(year, 400) * DAYS_PER_ERA + days_before_year(xt_floor_mod(year, 400)) +
            days_before_month((date.month + 9) % 12) + date.day - 1 - EPOCH_DAY;
    if (count < G_MININT32 || count > G_MAXINT32)
        return FALSE;
    *days = (gint32)count;
    return TRUE;
}

static void put_pair(XtBuffer *out, gint64 value)
{
    char digits[] = { (char)('0' + value / 10), (char)('0' + value % 10) };

    xt_buffer_put(out, digits, sizeof digits);
}

void xt_calendar_put_date(XtBuffer *out, gint32 days)
{
    XtDate date = xt_calendar_date(days);

    if (date.year < 0 || date.year > 9999)
        xt_buffer_put_byte(out, date.year < 0 ? '-' : '+');
    xt_number_put_padded(out, (guint64)ABS(date.year), 4);
    xt_buffer_put_byte(out, '-');
    put_pair(out, date.month);
    xt_buffer_put_byte(out, '-');
    put_pair(out, date.day);
}

static void put_fraction(XtBuffer *out, gint64 micros, int digits)
{
    if (digits == 0 || (digits == XT_FRACTION_SHORTEST && micros == 0))
        return;
    xt_buffer_put_byte(out, '.');
    xt_number_put_padded(out, (guint64)micros * 1000, NANO_DIGITS);
    if (digits != XT_FRACTION_SHORTEST) {
        out->len -= (gsize)(NANO_DIGITS - CLAMP(digits, 1, NANO_DIGITS));
        return;
    }
    while (out->text[out->len - 1] == '0')
        out->len--;
}

void xt_calendar_put_time(XtBuffer *out, gint64 micros, int fraction_digits)
{
    put_pair(out, micros / XT_MICROS_PER_HOUR);
    xt_buffer_put_byte(out, ':');
    put_pair(out, micros / XT_MICROS_PER_MINUTE % 60);
    xt_buffer_put_byte(out, ':');
    put_pair(out, micros / XT_MICROS_PER_SECOND % 60);
    put_fraction(out, micros % XT_MICROS_PER_SECOND, fraction_digits);
}

void xt_calendar_put_timestamp(XtBuffer *out, gint64 micros, char separator, int fraction_digits, gboolean zulu)
{
    xt_calendar_put_date(out, (gint32)xt_floor_div(micros, XT_MICROS_PER_DAY));
    xt_buffer_put_byte(out, (guint8)separator);
    xt_calendar_put_time(out, xt_floor_mod(micros, XT_MICROS_PER_DAY), fraction_digits);
    if (zulu)
        xt_buffer_put_byte(out, 'Z');
}

static gboolean take_pair(XtView *rest, gint32 highest, gint32 *value)
{
    if (rest->len < 2 || !xt_is_digit(rest->data[0]) || !xt_is_digit(rest->data[1]))
        return FALSE;
    *value = (gint32)xt_digits_value(0, xt_take(rest, 2));
    return *value <= highest;
}

static gboolean take_date(XtView *rest, gint32 *days)
{
    gboolean negative = xt_take_sign(rest);
    XtView year = xt_take_digits(rest);
    XtDate date;

    if (year.len < 4 || year.len > MAX_YEAR_DIGITS)
        return FALSE;
    date.year = (gint32)xt_digits_value(0, year) * (negative ? -1 : 1);
    return xt_take_char(rest, '-') && take_pair(rest, 12, &date.month) && xt_take_char(rest, '-') &&
           take_pair(rest, 31, &date.day) && xt_calendar_days(date, days);
}

static gint64 clock_micros(gint32 hours, gint32 minutes, gint32 seconds)
{
    return hours * XT_MICROS_PER_HOUR + minutes * XT_MICROS_PER_MINUTE + seconds * XT_MICROS_PER_SECOND;
}

static gboolean take_time(XtView *rest, XtTimestamp *time)
{
    gint32 hours, minutes, seconds = 0;
    XtView fraction = { 0 };
    gint64 nanos;

    if (!take_pair(rest, 23, &hours) || !xt_take_char(rest, ':') || !take_pair(rest, 59, &minutes))
        return FALSE;
    if (xt_take_char(rest, ':')) {
        if (!take_pair(rest, 59, &seconds))
            return FALSE;
        if (xt_take_char(rest, '.')) {
            fraction = xt_take_digits(rest);
            if (fraction.len == 0 || fraction.len > NANO_DIGITS)
                return FALSE;
        }
    }
    nanos = (gint64)xt_digits_value(0, fraction) * (gint64)xt_decimal_pow10(NANO_DIGITS - (guint)fraction.len);
    *time = (XtTimestamp){
        .micros = clock_micros(hours, minutes, seconds) + nanos / 1000,
        .nanos = (guint)(nanos % 1000),
        .fraction_digits = (guint)fraction.len,
    };
    return TRUE;
}

static gboolean parse_zone(XtView zone, gint64 *offset)
{
    gboolean negative = xt_take_char(&zone, '-'), colons;
    gint32 hours, minutes = 0, seconds = 0;

    if (!negative && !xt_take_char(&zone, '+'))
        return xt_view_is(zone, "Z");
    if (!take_pair(&zone, 23, &hours))
        return FALSE;
    colons = xt_take_char(&zone, ':');
    if ((colons || zone.len) && !take_pair(&zone, 59, &minutes))
        return FALSE;
    if (colons && xt_take_char(&zone, ':') && !take_pair(&zone, 59, &seconds))
        return FALSE;
    *offset = clock_micros(hours, minutes, seconds) * (negative ? -1 : 1);
    return zone.len == 0 && ABS(*offset) <= MAX_ZONE_OFFSET;
}

gboolean xt_calendar_parse_date(XtView text, gint32 *days)
{
    gint32 parsed;

    if (!take_date(&text, &parsed) || text.len)
        return FALSE;
    *days = parsed;
    return TRUE;
}

gboolean xt_calendar_parse_time(XtView text, XtTimestamp *out)
{
    XtTimestamp time;

    if (!take_time(&text, &time) || text.len)
        return FALSE;
    *out = time;
    return TRUE;
}

gboolean xt_calendar_parse_timestamp(XtView text, XtTimestamp *out)
{
    XtTimestamp parsed;
    XtInt128 micros;
    gint64 offset = 0;
    gint32 days;

    if (!take_date(&text, &days) || !(xt_take_char(&text, 'T') || xt_take_char(&text, ' ')) ||
        !take_time(&text, &parsed))
        return FALSE;
    parsed.has_zone = text.len > 0;
    if (parsed.has_zone && !parse_zone(text, &offset))
        return FALSE;
    micros = (XtInt128)days * XT_MICROS_PER_DAY + parsed.micros - offset;
    if (micros < G_MININT64 || micros > G_MAXINT64)
        return FALSE;
    parsed.micros = (gint64)micros;
    *out = parsed;
    return TRUE;
}
