#include "xt-escape.h"

#include "xt-encoding.h"
#include "xt-numeral.h"
#include "xt-utf8.h"

/* Returns: whether every '%' began an escape. */
static gboolean decode(XtBuffer *out, XtView text)
{
    gboolean well_formed = TRUE;
    const guint8 *percent;

    while (text.len && (percent = memchr(text.data, '%', text.len))) {
        int byte;

        xt_buffer_put_view(out, xt_take(&text, (gsize)(percent - text.data)));
        byte = text.len >= 3 ? xt_hex_byte(text.text + 1) : -1;
        well_formed &= byte >= 0;
        xt_buffer_put_byte(out, byte >= 0 ? (guint8)byte : '%');
        xt_take(&text, byte >= 0 ? 3 : 1);
    }
    xt_buffer_put_view(out, text);
    return well_formed;
}

gboolean xt_escape_decode(XtBuffer *out, XtView text)
{
    gsize start = out->len;

    if (decode(out, text))
        return TRUE;
    out->len = start;
    return FALSE;
}

void xt_escape_decode_lenient(XtBuffer *out, XtView text)
{
    decode(out, text);
}

static void put_percent(XtBuffer *out, guint8 byte)
{
    static const char digits[] = "0123456789ABCDEF";
    char escape[] = { '%', digits[byte >> 4], digits[byte & 0xf] };

    xt_buffer_put(out, escape, sizeof escape);
}

static gboolean is_unreserved(guint8 byte)
{
    return g_ascii_isalnum(byte) || byte == '-' || byte == '_' || byte == '.' || byte == '~';
}

void xt_escape_uri_component(XtBuffer *out, XtView text, const char *keep)
{
    gsize copied = 0;

    for (gsize i = 0; i < text.len; i++) {
        guint8 byte = text.data[i];

        if (is_unreserved(byte) || (byte && strchr(keep, byte)))
            continue;
        xt_buffer_put(out, text.data + copied, i - copied);
        put_percent(out, byte);
        copied = i + 1;
    }
    xt_buffer_put_view(out, xt_view_slice(text, copied, text.len - copied));
}

void xt_escape_uri_path(XtBuffer *out, XtView path)
{
    xt_escape_uri_component(out, path, "/=!$&'()*+,;@");
}

static gboolean is_ascii_control(gunichar character)
{
    return character < 0x20 || character == 0x7f;
}

void xt_escape_hive(XtBuffer *out, XtView text)
{
    for (gsize i = 0; i < text.len; i++) {
        guint8 byte = text.data[i];

        if (is_ascii_control(byte) || strchr("\"#%'*/:=?\\{[]^", byte))
            put_percent(out, byte);
        else
            xt_buffer_put_byte(out, byte);
    }
}

gboolean xt_escape_steers_terminal(gunichar character)
{
    return (character >= 0x7f && character <= 0x9f) || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static void put_byte_escape(XtBuffer *out, guint8 byte)
{
    if (byte == '\n')
        xt_buffer_put_text(out, "\\n");
    else if (byte == '\r')
        xt_buffer_put_text(out, "\\r");
    else if (byte == '\t')
        xt_buffer_put_text(out, "\\t");
    else
        xt_buffer_printf(out, "\\x%02x", byte);
}

void xt_escape_terminal(XtBuffer *out, XtView text)
{
    while (text.len) {
        gunichar character;
        gsize len = xt_utf8_decode(text, &character);
        XtView bytes = xt_take(&text, MAX(len, 1));

        if (len == 0 || is_ascii_control(character))
            put_byte_escape(out, bytes.data[0]);
        else if (xt_escape_steers_terminal(character))
            xt_buffer_printf(out, "\\u%04x", character);
        else
            xt_buffer_put_view(out, bytes);
    }
}
