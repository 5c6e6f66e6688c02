/* xt-thrift.h: Thrift's compact protocol.
 *
 * A reader's first failure sticks: later reads give zeroes and every struct ends at once, so a caller decodes a whole
 * message and then asks xt_thrift_check(). A field with an unexpected type is skipped like an unknown one:
 *
 *     for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
 *         if (field.key == XT_THRIFT_KEY(1, I64))
 *             size = xt_thrift_read_i64(reader);
 *         else
 *             xt_thrift_skip_field(reader, &field);
 *     }
 */
#pragma once
#include "xt-buffer.h"
#include "xt-cursor.h"

typedef enum {
    XT_THRIFT_STOP,
    XT_THRIFT_BOOL, /* on the wire, also the value true */
    XT_THRIFT_FALSE,
    XT_THRIFT_I8,
    XT_THRIFT_I16,
    XT_THRIFT_I32,
    XT_THRIFT_I64,
    XT_THRIFT_DOUBLE,
    XT_THRIFT_BINARY,
    XT_THRIFT_LIST,
    XT_THRIFT_SET,
    XT_THRIFT_MAP,
    XT_THRIFT_STRUCT,
    XT_THRIFT_UUID,
} XtThriftType;

/* ---- Reading ---- */

/* Start from `{ .cursor = xt_cursor(bytes) }`. */
typedef struct {
    XtCursor cursor;
    const char *problem; /* NULL until something fails */
    gsize problem_pos;
    gboolean is_short; /* the failure might not happen with more bytes */
} XtThriftReader;

#define XT_THRIFT_KEY(id, type) ((guint)(id) << 4 | XT_THRIFT_##type)

typedef struct {
    guint16 id;
    XtThriftType type; /* never XT_THRIFT_FALSE */
    guint key;         /* XT_THRIFT_KEY() of both */
    gboolean boolean;  /* the value of a BOOL field, which has nothing more to read */
} XtThriftField;

/* Fails the reader; also for a caller that finds a value wrong. @problem is a static string. */
void xt_thrift_fail(XtThriftReader *reader, const char *problem);
void xt_thrift_fail_short(XtThriftReader *reader);
/* Returns: FALSE with XT_ERROR_CORRUPT if the reader has failed. @what names the message, such as "the footer". */
XT_CHECKED gboolean xt_thrift_check(const XtThriftReader *reader, const char *what, GError **error);
/* Skips a list's element, or a whole message as XT_THRIFT_STRUCT, to a depth of XT_MAX_NESTING. */
void xt_thrift_skip(XtThriftReader *reader, XtThriftType type);
/* Reads the header of a list of @type whose elements each take at least @least_bytes, which is not 0.
 * Returns: their number, for which the remaining bytes suffice. */
gsize xt_thrift_read_list(XtThriftReader *reader, XtThriftType type, gsize least_bytes);
/* Reads a union and skips its value. Returns: the id of the field that is set, or 0. */
guint16 xt_thrift_read_choice(XtThriftReader *reader);

static inline guint8 xt_thrift_read_byte(XtThriftReader *reader)
{
    if (G_LIKELY(reader->cursor.pos < reader->cursor.len))
        return reader->cursor.data[reader->cursor.pos++];
    xt_thrift_fail_short(reader);
    return 0;
}

static inline guint64 xt_thrift_read_varint(XtThriftReader *reader)
{
    guint64 value;

    if (G_LIKELY(xt_cursor_read_varint(&reader->cursor, &value, NULL)))
        return value;
    if (xt_cursor_left(&reader->cursor) < 10)
        xt_thrift_fail_short(reader);
    else
        xt_thrift_fail(reader, "a number is too long");
    return 0;
}

static inline gint64 xt_thrift_read_i64(XtThriftReader *reader)
{
    guint64 value = xt_thrift_read_varint(reader);

    return (gint64)((value >> 1) ^ (0 - (value & 1)));
}

/* Also for I16. */
static inline gint32 xt_thrift_read_i32(XtThriftReader *reader)
{
    gint64 value = xt_thrift_read_i64(reader);

    if (G_LIKELY(value >= G_MININT32 && value <= G_MAXINT32))
        return (gint32)value;
    xt_thrift_fail(reader, "a number does not fit 32 bits");
    return 0;
}

/* Borrows from the reader's bytes. The pointer is not NULL, even for an empty value. */
static inline XtView xt_thrift_read_binary(XtThriftReader *reader)
{
    guint64 len = xt_thrift_read_varint(reader);
    XtView value;

    if (G_LIKELY(xt_cursor_take(&reader->cursor, len, &value, NULL)))
        return value;
    xt_thrift_fail_short(reader);
    return xt_view_of("");
}

/* @field starts zeroed and is kept between calls, since ids are stored as differences.
 * Returns: FALSE at the end of the struct, or after a failure. */
static inline gboolean xt_thrift_next_field(XtThriftReader *reader, XtThriftField *field)
{
    guint8 header = xt_thrift_read_byte(reader);
    XtThriftType type = header & 15;

    if (type == XT_THRIFT_STOP)
        return FALSE;
    field->id = (guint16)(header >> 4 ? field->id + (header >> 4) : xt_thrift_read_i32(reader));
    field->boolean = type == XT_THRIFT_BOOL;
    field->type = type == XT_THRIFT_FALSE ? XT_THRIFT_BOOL : type;
    field->key = (guint)field->id << 4 | field->type;
    return TRUE;
}

static inline void xt_thrift_skip_field(XtThriftReader *reader, const XtThriftField *field)
{
    if (field->type >= XT_THRIFT_I16 && field->type <= XT_THRIFT_I64)
        xt_thrift_read_varint(reader);
    else if (field->type != XT_THRIFT_BOOL)
        xt_thrift_skip(reader, field->type);
}

/* ---- Writing ---- */

/* One open struct. A message, or a struct in a list, starts from `{ .out = buffer }`. */
typedef struct {
    XtBuffer *out;
    guint16 last_id;
} XtThriftWriter;

void xt_thrift_put_bool(XtThriftWriter *writer, guint16 id, gboolean value);
void xt_thrift_put_i8(XtThriftWriter *writer, guint16 id, gint8 value);
void xt_thrift_put_i32(XtThriftWriter *writer, guint16 id, gint32 value);
void xt_thrift_put_i64(XtThriftWriter *writer, guint16 id, gint64 value);
void xt_thrift_put_binary(XtThriftWriter *writer, guint16 id, XtView value);
/* Returns: the inner struct, which is ended before @writer goes on. */
XtThriftWriter xt_thrift_put_struct(XtThriftWriter *writer, guint16 id);
void xt_thrift_put_empty_struct(XtThriftWriter *writer, guint16 id);
/* @count elements follow: structs, xt_buffer_put_zigzag() for integers, or xt_thrift_put_binary_element(). */
void xt_thrift_put_list(XtThriftWriter *writer, guint16 id, XtThriftType type, gsize count);
void xt_thrift_put_binary_element(XtBuffer *out, XtView value);
void xt_thrift_end(XtThriftWriter *writer);
