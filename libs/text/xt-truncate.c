#include "xt-truncate.h"

#include "xt-utf8.h"

static gboolean starts_character(guint8 byte)
{
    return (byte & 0xc0) != 0x80;
}

XtView xt_truncate_utf8_lower(XtView text, gsize count)
{
    if (text.len <= count)
        return text;
    for (gsize i = 0; i < text.len; i++) {
        if (starts_character(text.data[i]) && count-- == 0)
            return xt_view_slice(text, 0, i);
    }
    return text;
}

gboolean xt_truncate_utf8_upper(XtBuffer *out, XtView text, gsize count)
{
    XtView cut = xt_truncate_utf8_lower(text, count);

    if (!xt_utf8_is_valid(cut))
        return FALSE;
    if (cut.len == text.len) {
        xt_buffer_put_view(out, text);
        return TRUE;
    }
    for (gsize i = cut.len; i-- > 0;) {
        gunichar last;

        if (xt_utf8_decode(xt_view_slice(cut, i, cut.len - i), &last) && last < XT_LAST_CHARACTER) {
            xt_buffer_put(out, cut.data, i);
            xt_utf8_put(out, xt_is_surrogate(last + 1) ? XT_LAST_SURROGATE + 1 : last + 1);
            return TRUE;
        }
    }
    return FALSE;
}

XtView xt_truncate_bytes_lower(XtView bytes, gsize count)
{
    return xt_view_slice(bytes, 0, MIN(bytes.len, count));
}

gboolean xt_truncate_bytes_upper(XtBuffer *out, XtView bytes, gsize count)
{
    if (bytes.len <= count) {
        xt_buffer_put_view(out, bytes);
        return TRUE;
    }
    for (gsize i = count; i-- > 0;) {
        if (bytes.data[i] < 0xff) {
            xt_buffer_put(out, bytes.data, i);
            xt_buffer_put_byte(out, bytes.data[i] + 1);
            return TRUE;
        }
    }
    return FALSE;
}
