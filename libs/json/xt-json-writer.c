#include "xt-json-writer.h"

#include <math.h>

#include "xt-encoding.h"
#include "xt-json-scan.h"
#include "xt-number.h"
#include "xt-numeral.h"
#include "xt-utf8.h"

/* In an embedded document, every quote and backslash gets one more backslash. */
static inline void put_mark(XtJsonWriter *writer, guint8 mark)
{
    if (writer->embedded)
        xt_buffer_put_byte(writer->out, '\\');
    xt_buffer_put_byte(writer->out, mark);
}

static void put_escape(XtJsonWriter *writer, guint8 byte)
{
    static const guint8 letters[' '] = { ['\b'] = 'b', ['\f'] = 'f', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't' };

    put_mark(writer, '\\');
    if (byte >= ' ') {
        put_mark(writer, byte);
    } else if (letters[byte]) {
        xt_buffer_put_byte(writer->out, letters[byte]);
    } else {
        xt_buffer_put_text(writer->out, "u00");
        xt_hex_put(writer->out, xt_view(&byte, 1));
    }
}

/* Writes the first character of @text, which is not plain. Returns: its length. */
static gsize put_special(XtJsonWriter *writer, XtView text)
{
    gunichar character;
    gsize len;

    if (text.data[0] < 0x80) {
        put_escape(writer, text.data[0]);
        return 1;
    }
    len = xt_utf8_decode(text, &character);
    if (len) {
        xt_buffer_put(writer->out, text.data, len);
        return len;
    }
    if (xt_view_has_prefix(text, XT_JSON_NUL)) {
        put_escape(writer, 0);
        return strlen(XT_JSON_NUL);
    }
    writer->lossy = TRUE;
    xt_utf8_put(writer->out, XT_REPLACEMENT_CHARACTER);
    return 1;
}

static void put_escaped(XtJsonWriter *writer, XtView text)
{
    while (text.len) {
        gsize plain = xt_json_scan(text.data, text.len, xt_buffer_reserve(writer->out, text.len));

        writer->out->len += plain;
        xt_take(&text, plain);
        if (text.len)
            xt_take(&text, put_special(writer, text));
    }
}

static inline XtBuffer *begin_value(XtJsonWriter *writer)
{
    if (writer->comma_due)
        xt_buffer_put_byte(writer->out, ',');
    writer->comma_due = TRUE;
    return writer->out;
}

static inline void put_opener(XtJsonWriter *writer, guint8 opener)
{
    xt_buffer_put_byte(begin_value(writer), opener);
    writer->comma_due = FALSE;
}

static inline void put_closer(XtJsonWriter *writer, guint8 closer)
{
    xt_buffer_put_byte(writer->out, closer);
    writer->comma_due = TRUE;
}

void xt_json_quote(XtBuffer *out, XtView text)
{
    XtJsonWriter writer = xt_json_writer(out);

    xt_json_write_view(&writer, text);
}

void xt_json_begin_object(XtJsonWriter *writer)
{
    put_opener(writer, '{');
}

void xt_json_end_object(XtJsonWriter *writer)
{
    put_closer(writer, '}');
}

void xt_json_begin_array(XtJsonWriter *writer)
{
    put_opener(writer, '[');
}

void xt_json_end_array(XtJsonWriter *writer)
{
    put_closer(writer, ']');
}

void xt_json_end_line(XtJsonWriter *writer)
{
    xt_buffer_put_byte(writer->out, '\n');
    writer->comma_due = FALSE;
}

void xt_json_begin_embedded(XtJsonWriter *writer)
{
    put_opener(writer, '"');
    writer->embedded = TRUE;
}

void xt_json_end_embedded(XtJsonWriter *writer)
{
    put_closer(writer, '"');
    writer->embedded = FALSE;
}

XtBuffer *xt_json_begin_number(XtJsonWriter *writer)
{
    return begin_value(writer);
}

XtBuffer *xt_json_begin_plain_string(XtJsonWriter *writer)
{
    begin_value(writer);
    put_mark(writer, '"');
    return writer->out;
}

void xt_json_end_plain_string(XtJsonWriter *writer)
{
    put_mark(writer, '"');
}

void xt_json_write_view(XtJsonWriter *writer, XtView text)
{
    xt_json_begin_plain_string(writer);
    put_escaped(writer, text);
    xt_json_end_plain_string(writer);
}

void xt_json_write_string(XtJsonWriter *writer, const char *text)
{
    if (text)
        xt_json_write_view(writer, xt_view_of(text));
    else
        xt_json_write_null(writer);
}

void xt_json_write_key_view(XtJsonWriter *writer, XtView key)
{
    xt_json_write_view(writer, key);
    xt_buffer_put_byte(writer->out, ':');
    writer->comma_due = FALSE;
}

void xt_json_write_key(XtJsonWriter *writer, const char *key)
{
    xt_json_write_key_view(writer, xt_view_of(key));
}

void xt_json_write_int64(XtJsonWriter *writer, gint64 value)
{
    xt_number_put_int64(begin_value(writer), value);
}

void xt_json_write_double(XtJsonWriter *writer, double value)
{
    if (isfinite(value)) {
        xt_number_put_double(begin_value(writer), value);
        return;
    }
    xt_number_put_double(xt_json_begin_plain_string(writer), value);
    xt_json_end_plain_string(writer);
}

void xt_json_write_float(XtJsonWriter *writer, float value)
{
    if (isfinite(value))
        xt_number_put_float(begin_value(writer), value);
    else
        xt_json_write_double(writer, value);
}

void xt_json_write_bool(XtJsonWriter *writer, gboolean value)
{
    xt_buffer_put_text(begin_value(writer), value ? "true" : "false");
}

void xt_json_write_null(XtJsonWriter *writer)
{
    xt_buffer_put_text(begin_value(writer), "null");
}

void xt_json_write_raw(XtJsonWriter *writer, XtView json)
{
    XtJsonWriter outer = xt_json_writer(begin_value(writer));

    if (writer->embedded)
        put_escaped(&outer, json);
    else
        xt_buffer_put_view(writer->out, json);
}

void xt_json_member_string(XtJsonWriter *writer, const char *key, const char *text)
{
    xt_json_write_key(writer, key);
    xt_json_write_string(writer, text);
}

void xt_json_member_view(XtJsonWriter *writer, const char *key, XtView text)
{
    xt_json_write_key(writer, key);
    xt_json_write_view(writer, text);
}

void xt_json_member_int64(XtJsonWriter *writer, const char *key, gint64 value)
{
    xt_json_write_key(writer, key);
    xt_json_write_int64(writer, value);
}

void xt_json_member_double(XtJsonWriter *writer, const char *key, double value)
{
    xt_json_write_key(writer, key);
    xt_json_write_double(writer, value);
}

void xt_json_member_bool(XtJsonWriter *writer, const char *key, gboolean value)
{
    xt_json_write_key(writer, key);
    xt_json_write_bool(writer, value);
}

void xt_json_member_null(XtJsonWriter *writer, const char *key)
{
    xt_json_write_key(writer, key);
    xt_json_write_null(writer);
}

void xt_json_member_raw(XtJsonWriter *writer, const char *key, XtView json)
{
    xt_json_write_key(writer, key);
    xt_json_write_raw(writer, json);
}

void xt_json_member_object(XtJsonWriter *writer, const char *key)
{
    xt_json_write_key(writer, key);
    xt_json_begin_object(writer);
}

void xt_json_member_array(XtJsonWriter *writer, const char *key)
{
    xt_json_write_key(writer, key);
    xt_json_begin_array(writer);
}
