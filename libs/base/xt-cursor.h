/* xt-cursor.h: bounds-checked reads from a view. Bad input is XT_ERROR_CORRUPT, and the cursor has then not moved.
 * The caller adds the file's name with g_prefix_error(). */
#pragma once
#include "xt-error.h"
#include "xt-view.h"

typedef struct {
    const guint8 *data;
    gsize len;
    gsize pos;
} XtCursor;

void xt_cursor_report_short(const XtCursor *cursor, guint64 wanted, GError **error) G_GNUC_NO_INLINE;
void xt_cursor_report_varint(const XtCursor *cursor, GError **error) G_GNUC_NO_INLINE;

static inline XtCursor xt_cursor(XtView view)
{
    return (XtCursor){ .data = view.data ? view.data : (const guint8 *)"", .len = view.len };
}

static inline gsize xt_cursor_left(const XtCursor *cursor)
{
    return cursor->len - cursor->pos;
}

/* @out borrows from the cursor's bytes. A negative length from a file, cast to guint64, fails as too long. */
static inline XT_CHECKED gboolean xt_cursor_take(XtCursor *cursor, guint64 len, XtView *out, GError **error)
{
    if (G_UNLIKELY(len > xt_cursor_left(cursor))) {
        xt_cursor_report_short(cursor, len, error);
        return FALSE;
    }
    *out = xt_view(cursor->data + cursor->pos, (gsize)len);
    cursor->pos += (gsize)len;
    return TRUE;
}

static inline XT_CHECKED gboolean xt_cursor_skip(XtCursor *cursor, guint64 len, GError **error)
{
    XtView skipped;

    return xt_cursor_take(cursor, len, &skipped, error);
}

/* Unchecked loads of @width bytes, 1 to 8, without sign extension. */
static inline guint64 xt_load_le(const guint8 *data, gsize width)
{
    guint64 value = 0;

    memcpy(&value, data, width);
    return GUINT64_FROM_LE(value);
}

static inline guint64 xt_load_be(const guint8 *data, gsize width)
{
    guint64 value = 0;

    memcpy((guint8 *)&value + sizeof value - width, data, width);
    return GUINT64_FROM_BE(value);
}

static inline XT_CHECKED gboolean xt_cursor_read_le(XtCursor *cursor, gsize width, guint64 *out, GError **error)
{
    XtView bytes;

    if (!xt_cursor_take(cursor, width, &bytes, error))
        return FALSE;
    *out = xt_load_le(bytes.data, width);
    return TRUE;
}

static inline XT_CHECKED gboolean xt_cursor_read_be(XtCursor *cursor, gsize width, guint64 *out, GError **error)
{
    XtView bytes;

    if (!xt_cursor_take(cursor, width, &bytes, error))
        return FALSE;
    *out = xt_load_be(bytes.data, width);
    return TRUE;
}

static inline XT_CHECKED gboolean xt_cursor_read_varint(XtCursor *cursor, guint64 *out, GError **error)
{
    guint64 value = 0;
    gsize pos = cursor->pos;

    for (guint shift = 0; shift < 64 && pos < cursor->len; shift += 7) {
        guint8 byte = cursor->data[pos++];

        value |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            cursor->pos = pos;
            *out = value;
            return TRUE;
        }
    }
    xt_cursor_report_varint(cursor, error);
    return FALSE;
}

static inline XT_CHECKED gboolean xt_cursor_read_zigzag(XtCursor *cursor, gint64 *out, GError **error)
{
    guint64 value;

    if (!xt_cursor_read_varint(cursor, &value, error))
        return FALSE;
    *out = (gint64)((value >> 1) ^ (0 - (value & 1)));
    return TRUE;
}
