#include "xt-json-typed.h"

#include "xt-calendar.h"
#include "xt-decimal.h"
#include "xt-encoding.h"
#include "xt-number.h"
#include "xt-utf8.h"

void xt_json_write_bytes(XtJsonWriter *writer, XtView bytes)
{
    xt_hex_put(xt_json_begin_plain_string(writer), bytes);
    xt_json_end_plain_string(writer);
}

void xt_json_write_text(XtJsonWriter *writer, XtView text)
{
    (xt_utf8_is_valid(text) ? xt_json_write_view : xt_json_write_bytes)(writer, text);
}

void xt_json_write_uuid(XtJsonWriter *writer, XtView bytes)
{
    if (bytes.len != XT_UUID_BYTES) {
        xt_json_write_bytes(writer, bytes);
        return;
    }
    xt_uuid_put(xt_json_begin_plain_string(writer), bytes.data);
    xt_json_end_plain_string(writer);
}

void xt_json_write_decimal(XtJsonWriter *writer, XtInt128 unscaled, gint32 scale)
{
    if (scale < 0 || scale > XT_MAX_DECIMAL_DIGITS) {
        xt_decimal_put(xt_json_begin_number(writer), unscaled, 0);
        return;
    }
    xt_decimal_put(xt_json_begin_plain_string(writer), unscaled, (guint)scale);
    xt_json_end_plain_string(writer);
}

void xt_json_write_decimal_bytes(XtJsonWriter *writer, XtView unscaled, gint32 scale)
{
    XtInt128 value;

    if (xt_int128_from_bytes(unscaled, &value))
        xt_json_write_decimal(writer, value, scale);
    else
        xt_json_write_bytes(writer, unscaled);
}

void xt_json_write_date(XtJsonWriter *writer, gint64 days)
{
    if (days < G_MININT32 || days > G_MAXINT32) {
        xt_json_write_int64(writer, days);
        return;
    }
    xt_calendar_put_date(xt_json_begin_plain_string(writer), (gint32)days);
    xt_json_end_plain_string(writer);
}

static gint64 ticks_per_second(XtTicks unit)
{
    return (gint64)xt_decimal_pow10(unit);
}

static gint64 ticks_per_day(XtTicks unit)
{
    return XT_MICROS_PER_DAY / XT_MICROS_PER_SECOND * ticks_per_second(unit);
}

static void put_time(XtBuffer *out, gint64 ticks, XtTicks unit)
{
    gint64 fraction = ticks % ticks_per_second(unit);

    xt_calendar_put_time(out, ticks / ticks_per_second(unit) * XT_MICROS_PER_SECOND, 0);
    if (fraction == 0)
        return;
    xt_buffer_put_byte(out, '.');
    xt_number_put_padded(out, (guint64)fraction, unit);
}

void xt_json_write_time(XtJsonWriter *writer, gint64 ticks, XtTicks unit)
{
    if (ticks < 0 || ticks >= ticks_per_day(unit)) {
        xt_json_write_int64(writer, ticks);
        return;
    }
    put_time(xt_json_begin_plain_string(writer), ticks, unit);
    xt_json_end_plain_string(writer);
}

void xt_json_write_timestamp(XtJsonWriter *writer, XtInt128 ticks, XtTicks unit, gboolean zoned)
{
    gint64 day = ticks_per_day(unit);
    XtInt128 days = ticks / day - (ticks % day < 0);
    XtBuffer *out;

    if (days < G_MININT32 || days > G_MAXINT32) {
        xt_decimal_put(xt_json_begin_number(writer), ticks, 0);
        return;
    }
    out = xt_json_begin_plain_string(writer);
    xt_calendar_put_date(out, (gint32)days);
    xt_buffer_put_byte(out, 'T');
    put_time(out, (gint64)(ticks - days * day), unit);
    xt_buffer_put_text(out, zoned ? "Z" : "");
    xt_json_end_plain_string(writer);
}
