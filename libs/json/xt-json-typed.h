/* xt-json-typed.h: values for which JSON has no type, as strings that people can read and programs can parse exactly.
 * One that is out of range for its type is written as the plain number or bytes. */
#pragma once
#include "xt-int128.h"
#include "xt-json-writer.h"

/* How many digits of a second a count of time resolves. */
typedef enum {
    XT_TICKS_MILLIS = 3,
    XT_TICKS_MICROS = 6,
    XT_TICKS_NANOS = 9,
} XtTicks;

/* In hexadecimal. */
void xt_json_write_bytes(XtJsonWriter *writer, XtView bytes);
/* As a string if it is UTF-8, and otherwise in hexadecimal. */
void xt_json_write_text(XtJsonWriter *writer, XtView text);
void xt_json_write_uuid(XtJsonWriter *writer, XtView bytes);
/* "-1.50" */
void xt_json_write_decimal(XtJsonWriter *writer, XtInt128 unscaled, gint32 scale);
/* The same from big-endian two's complement. */
void xt_json_write_decimal_bytes(XtJsonWriter *writer, XtView unscaled, gint32 scale);
/* "2024-05-01" */
void xt_json_write_date(XtJsonWriter *writer, gint64 days);
/* "10:00:00", and all digits of @unit unless that is a whole second. */
void xt_json_write_time(XtJsonWriter *writer, gint64 ticks, XtTicks unit);
/* "2024-05-01T10:00:00", the same digits, and "Z" if @zoned. */
void xt_json_write_timestamp(XtJsonWriter *writer, XtInt128 ticks, XtTicks unit, gboolean zoned);
