#include "xt-encoding.h"

#include "xt-cursor.h"
#include "xt-numeral.h"

#define Z85_BASE 85
#define Z85_GROUP_BYTES 4
#define Z85_GROUP_CHARS 5
#define UUID_CHARS 36

static const char z85_alphabet[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                   ".-:+=^!/*?&<>()[]{}@%$#";

int xt_hex_byte(const char digits[2])
{
    int high = g_ascii_xdigit_value(digits[0]), low = g_ascii_xdigit_value(digits[1]);

    return high < 0 || low < 0 ? -1 : high << 4 | low;
}

void xt_hex_put(XtBuffer *out, XtView bytes)
{
    static const guint8 digits[] = "0123456789abcdef";

    for (gsize i = 0; i < bytes.len; i++) {
        xt_buffer_put_byte(out, digits[bytes.data[i] >> 4]);
        xt_buffer_put_byte(out, digits[bytes.data[i] & 0xf]);
    }
}

gboolean xt_hex_parse(XtBuffer *out, XtView text)
{
    guint8 *bytes = xt_buffer_reserve(out, text.len / 2);

    if (text.len % 2)
        return FALSE;
    for (gsize i = 0; i < text.len / 2; i++) {
        int byte = xt_hex_byte(text.text + 2 * i);

        if (byte < 0)
            return FALSE;
        bytes[i] = (guint8)byte;
    }
    out->len += text.len / 2;
    return TRUE;
}

void xt_z85_put(XtBuffer *out, XtView bytes)
{
    while (bytes.len) {
        XtView group = xt_take(&bytes, MIN(bytes.len, Z85_GROUP_BYTES));
        guint64 value = xt_load_be(group.data, group.len) << 8 * (Z85_GROUP_BYTES - group.len);
        char text[Z85_GROUP_CHARS];

        for (gsize i = sizeof text; i-- > 0; value /= Z85_BASE)
            text[i] = z85_alphabet[value % Z85_BASE];
        xt_buffer_put(out, text, sizeof text);
    }
}

static gboolean parse_z85_group(XtView group, guint64 *value)
{
    *value = 0;
    for (gsize i = 0; i < group.len; i++) {
        const char *digit = group.data[i] ? strchr(z85_alphabet, group.data[i]) : NULL;

        if (!digit)
            return FALSE;
        *value = *value * Z85_BASE + (guint64)(digit - z85_alphabet);
    }
    return *value <= G_MAXUINT32;
}

gboolean xt_z85_parse(XtBuffer *out, XtView text)
{
    gsize start = out->len;

    while (text.len) {
        guint64 value;

        if (text.len < Z85_GROUP_CHARS || !parse_z85_group(xt_take(&text, Z85_GROUP_CHARS), &value)) {
            out->len = start;
            return FALSE;
        }
        xt_buffer_put_be(out, value, Z85_GROUP_BYTES);
    }
    return TRUE;
}

static gboolean follows_dash(gsize uuid_byte)
{
    return uuid_byte == 4 || uuid_byte == 6 || uuid_byte == 8 || uuid_byte == 10;
}

void xt_uuid_put(XtBuffer *out, const guint8 uuid[XT_UUID_BYTES])
{
    for (gsize i = 0; i < XT_UUID_BYTES; i++) {
        if (follows_dash(i))
            xt_buffer_put_byte(out, '-');
        xt_hex_put(out, xt_view(uuid + i, 1));
    }
}

gboolean xt_uuid_parse(XtView text, guint8 uuid[XT_UUID_BYTES])
{
    guint8 parsed[XT_UUID_BYTES];

    if (text.len != UUID_CHARS)
        return FALSE;
    for (gsize i = 0; i < XT_UUID_BYTES; i++) {
        int byte = follows_dash(i) && !xt_take_char(&text, '-') ? -1 : xt_hex_byte(xt_take(&text, 2).text);

        if (byte < 0)
            return FALSE;
        parsed[i] = (guint8)byte;
    }
    memcpy(uuid, parsed, sizeof parsed);
    return TRUE;
}
