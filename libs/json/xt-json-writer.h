/* xt-json-writer.h: compact JSON appended to a buffer. The writer adds the commas; the caller balances the brackets.
 *
 *     XtJsonWriter json = xt_json_writer(&out);
 *
 *     xt_json_begin_object(&json);
 *     xt_json_member_view(&json, "path", path);
 *     xt_json_write_key(&json, "stats");
 *     xt_json_begin_embedded(&json);
 *     xt_json_begin_object(&json);
 *     xt_json_member_int64(&json, "numRecords", 3);
 *     xt_json_end_object(&json);
 *     xt_json_end_embedded(&json);
 *     xt_json_end_object(&json);
 *     xt_json_end_line(&json);        gives {"path":"a","stats":"{\"numRecords\":3}"}
 *
 * Bytes that are not UTF-8 become U+FFFD, except for XT_JSON_NUL. */
#pragma once
#include "xt-buffer.h"

/* How a C string from xt-json-tree.h holds NUL. It is written as \u0000. */
#define XT_JSON_NUL "\xc0\x80"

/* Owns nothing. */
typedef struct {
    XtBuffer *out;
    gboolean lossy; /* some key or string was not UTF-8, so it reads back differently */

    /* The rest is private. */
    gboolean comma_due;
    gboolean embedded;
} XtJsonWriter;

static inline XtJsonWriter xt_json_writer(XtBuffer *out)
{
    return (XtJsonWriter){ .out = out };
}

/* A place in the output. */
typedef struct {
    gsize len;
    gboolean lossy, comma_due;
} XtJsonMark;

static inline XtJsonMark xt_json_mark(const XtJsonWriter *writer)
{
    return (XtJsonMark){ writer->out->len, writer->lossy, writer->comma_due };
}

/* Drops what was written since @mark. */
static inline void xt_json_take_back(XtJsonWriter *writer, XtJsonMark mark)
{
    writer->out->len = mark.len;
    writer->lossy = mark.lossy;
    writer->comma_due = mark.comma_due;
}

/* Appends one quoted string, with no writer. */
void xt_json_quote(XtBuffer *out, XtView text);

void xt_json_begin_object(XtJsonWriter *writer);
void xt_json_end_object(XtJsonWriter *writer);
void xt_json_begin_array(XtJsonWriter *writer);
void xt_json_end_array(XtJsonWriter *writer);
/* Ends a document with a newline. Another may follow. */
void xt_json_end_line(XtJsonWriter *writer);

/* One string value that holds the document written between the two calls, escaped as it goes. They do not nest. */
void xt_json_begin_embedded(XtJsonWriter *writer);
void xt_json_end_embedded(XtJsonWriter *writer);

void xt_json_write_key(XtJsonWriter *writer, const char *key);
void xt_json_write_key_view(XtJsonWriter *writer, XtView key);

/* For a key that is written many times: @encoded is what xt_json_write_key_view() gave at the start of an object, with
 * a writer that was embedded if this one is. */
static inline void xt_json_write_encoded_key(XtJsonWriter *writer, XtView encoded)
{
    XtBuffer *out = writer->out;
    guint8 *room = xt_buffer_reserve(out, encoded.len + 1);
    gsize comma = writer->comma_due != FALSE;

    out->len += comma + encoded.len;
    writer->comma_due = FALSE;
    *room = ',';
    memcpy(room + comma, encoded.data, encoded.len);
}

/* NULL is written as null. */
void xt_json_write_string(XtJsonWriter *writer, const char *text);
void xt_json_write_view(XtJsonWriter *writer, XtView text);
void xt_json_write_int64(XtJsonWriter *writer, gint64 value);
/* JSON has no number for "NaN", "Infinity" and "-Infinity", so they are strings, as Spark writes them. */
void xt_json_write_double(XtJsonWriter *writer, double value);
void xt_json_write_float(XtJsonWriter *writer, float value);
void xt_json_write_bool(XtJsonWriter *writer, gboolean value);
void xt_json_write_null(XtJsonWriter *writer);
/* @json is one valid value. It is not checked. */
void xt_json_write_raw(XtJsonWriter *writer, XtView json);

/* Returns: the buffer, ready for the caller to append one number: `xt_decimal_put(xt_json_begin_number(w), ...)`. */
XtBuffer *xt_json_begin_number(XtJsonWriter *writer);
/* The same for a string that needs no escapes, such as a date. */
XtBuffer *xt_json_begin_plain_string(XtJsonWriter *writer);
void xt_json_end_plain_string(XtJsonWriter *writer);

/* A key and its value. */
void xt_json_member_string(XtJsonWriter *writer, const char *key, const char *text);
void xt_json_member_view(XtJsonWriter *writer, const char *key, XtView text);
void xt_json_member_int64(XtJsonWriter *writer, const char *key, gint64 value);
void xt_json_member_double(XtJsonWriter *writer, const char *key, double value);
void xt_json_member_bool(XtJsonWriter *writer, const char *key, gboolean value);
void xt_json_member_null(XtJsonWriter *writer, const char *key);
void xt_json_member_raw(XtJsonWriter *writer, const char *key, XtView json);
/* A key and the start of a container, which the caller ends. */
void xt_json_member_object(XtJsonWriter *writer, const char *key);
void xt_json_member_array(XtJsonWriter *writer, const char *key);
