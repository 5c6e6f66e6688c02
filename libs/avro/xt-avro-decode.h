/* xt-avro-decode.h: Avro's binary encoding, read value by value with no allocation. Views borrow from the cursor's
 * bytes, and strings are not checked for UTF-8. Bad input is XT_ERROR_CORRUPT, after which the cursor's position means
 * nothing. To read a record, go through `type->fields` in order, and read or skip each. */
#pragma once
#include "xt-avro-schema.h"
#include "xt-cursor.h"

/* In one block of values that take no bytes, such as nulls. Other counts are bounded by the bytes that follow. */
#define XT_AVRO_MAX_EMPTY_ITEMS 65536

/* Private: the failures of the inline functions. */
void xt_avro_report_range(const XtCursor *cursor, const char *what, gint64 value, GError **error);
void xt_avro_report_kind(const XtCursor *cursor, const XtAvroType *found, XtAvroKind wanted, GError **error);

/* Moves past one value of @type. */
XT_CHECKED gboolean xt_avro_skip(XtCursor *cursor, const XtAvroType *type, GError **error);

static inline XT_CHECKED gboolean xt_avro_read_long(XtCursor *cursor, gint64 *out, GError **error)
{
    if (G_LIKELY(cursor->pos < cursor->len && cursor->data[cursor->pos] < 0x80)) {
        gint64 byte = cursor->data[cursor->pos++];

        *out = (byte >> 1) ^ -(byte & 1);
        return TRUE;
    }
    return xt_cursor_read_zigzag(cursor, out, error);
}

/* A long from @min to @max. @what names it in the message. */
static inline XT_CHECKED gboolean xt_avro_read_between(XtCursor *cursor, gint64 min, gint64 max, const char *what,
                                                       gint64 *out, GError **error)
{
    if (!xt_avro_read_long(cursor, out, error))
        return FALSE;
    if (G_LIKELY(*out >= min && *out <= max))
        return TRUE;
    xt_avro_report_range(cursor, what, *out, error);
    return FALSE;
}

static inline XT_CHECKED gboolean xt_avro_read_boolean(XtCursor *cursor, gboolean *out, GError **error)
{
    guint64 byte;

    if (!xt_cursor_read_le(cursor, 1, &byte, error))
        return FALSE;
    *out = byte == 1;
    if (G_LIKELY(byte <= 1))
        return TRUE;
    xt_avro_report_range(cursor, "boolean", (gint64)byte, error);
    return FALSE;
}

static inline XT_CHECKED gboolean xt_avro_read_float(XtCursor *cursor, float *out, GError **error)
{
    guint64 wide;
    guint32 bits;

    if (!xt_cursor_read_le(cursor, sizeof bits, &wide, error))
        return FALSE;
    bits = (guint32)wide;
    memcpy(out, &bits, sizeof bits);
    return TRUE;
}

static inline XT_CHECKED gboolean xt_avro_read_double(XtCursor *cursor, double *out, GError **error)
{
    guint64 bits;

    if (!xt_cursor_read_le(cursor, sizeof bits, &bits, error))
        return FALSE;
    memcpy(out, &bits, sizeof bits);
    return TRUE;
}

/* Bytes, a string, or a map's key. */
static inline XT_CHECKED gboolean xt_avro_read_bytes(XtCursor *cursor, XtView *out, GError **error)
{
    gint64 len;

    return xt_avro_read_between(cursor, 0, G_MAXINT64, "length", &len, error) &&
           xt_cursor_take(cursor, (guint64)len, out, error);
}

static inline XT_CHECKED gboolean xt_avro_read_fixed(XtCursor *cursor, const XtAvroType *type, XtView *out,
                                                     GError **error)
{
    return xt_cursor_take(cursor, (guint64)type->width, out, error);
}

/* The position of a union's branch or of an enum's symbol. */
static inline XT_CHECKED gboolean xt_avro_read_index(XtCursor *cursor, const XtAvroType *type, guint *out,
                                                     GError **error)
{
    gint64 index;

    if (!xt_avro_read_between(cursor, 0, (gint64)type->count - 1, "branch or symbol", &index, error))
        return FALSE;
    *out = (guint)index;
    return TRUE;
}

/* If *@type is a union, reads its branch and sets *@type to that; otherwise does nothing. Afterwards the value is
 * null if `(*type)->kind == XT_AVRO_NULL`, and else comes next. */
static inline XT_CHECKED gboolean xt_avro_read_branch(XtCursor *cursor, const XtAvroType **type, GError **error)
{
    guint index;

    if ((*type)->kind != XT_AVRO_UNION)
        return TRUE;
    if (!xt_avro_read_index(cursor, *type, &index, error))
        return FALSE;
    *type = (*type)->branches[index];
    return TRUE;
}

/* An int or a long, bare or in any union. A null leaves @out as it is; any other type is an error. */
static inline XT_CHECKED gboolean xt_avro_read_optional_long(XtCursor *cursor, const XtAvroType *type, gint64 *out,
                                                             GError **error)
{
    if (!xt_avro_read_branch(cursor, &type, error))
        return FALSE;
    if (type->kind == XT_AVRO_LONG)
        return xt_avro_read_long(cursor, out, error);
    if (type->kind == XT_AVRO_INT)
        return xt_avro_read_between(cursor, G_MININT32, G_MAXINT32, "int", out, error);
    if (type->kind != XT_AVRO_NULL)
        xt_avro_report_kind(cursor, type, XT_AVRO_LONG, error);
    return type->kind == XT_AVRO_NULL;
}

/* The same for a string, bytes or a fixed. `out->data` of a value is never NULL, even when it is empty. */
static inline XT_CHECKED gboolean xt_avro_read_optional_bytes(XtCursor *cursor, const XtAvroType *type, XtView *out,
                                                              GError **error)
{
    if (!xt_avro_read_branch(cursor, &type, error))
        return FALSE;
    if (type->kind == XT_AVRO_STRING || type->kind == XT_AVRO_BYTES)
        return xt_avro_read_bytes(cursor, out, error);
    if (type->kind == XT_AVRO_FIXED)
        return xt_avro_read_fixed(cursor, type, out, error);
    if (type->kind != XT_AVRO_NULL)
        xt_avro_report_kind(cursor, type, XT_AVRO_BYTES, error);
    return type->kind == XT_AVRO_NULL;
}

/* The number of items in the next block of the array or map @type; 0 ends it. */
static inline XT_CHECKED gboolean xt_avro_read_count(XtCursor *cursor, const XtAvroType *type, gsize *out,
                                                     GError **error)
{
    gboolean empty = type->kind == XT_AVRO_ARRAY && type->items->width == 0;
    gint64 max = empty ? XT_AVRO_MAX_EMPTY_ITEMS : (gint64)xt_cursor_left(cursor);
    gint64 count, size;

    if (!xt_avro_read_between(cursor, -max, max, "item count", &count, error))
        return FALSE;
    *out = (gsize)ABS(count);
    return count >= 0 || xt_avro_read_between(cursor, 0, (gint64)xt_cursor_left(cursor), "block size", &size, error);
}

/* Steps through the array or map @type, across its blocks. A map's item is a key, then a value.
 *
 *     for (gsize left = 0;;) {
 *         if (!xt_avro_next_item(cursor, type, &left, error))
 *             return FALSE;
 *         if (left == 0)
 *             return TRUE;
 *         ... read or skip one item ...
 *     }
 */
static inline XT_CHECKED gboolean xt_avro_next_item(XtCursor *cursor, const XtAvroType *type, gsize *left,
                                                    GError **error)
{
    if (*left <= 1)
        return xt_avro_read_count(cursor, type, left, error);
    --*left;
    return TRUE;
}
