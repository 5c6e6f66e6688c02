#include "xt-cursor.h"

void xt_cursor_report_short(const XtCursor *cursor, guint64 wanted, GError **error)
{
    xt_fail(error, XT_ERROR_CORRUPT, "the value at byte %zu needs %" G_GUINT64_FORMAT " bytes, but only %zu follow",
            cursor->pos, wanted, xt_cursor_left(cursor));
}

void xt_cursor_report_varint(const XtCursor *cursor, GError **error)
{
    xt_fail(error, XT_ERROR_CORRUPT, "the number at byte %zu is cut short or too long", cursor->pos);
}
