#include "xt-utf8.h"

#include "xt-cursor.h"
#include "xt-numeral.h"

#define HIGH_BITS G_GUINT64_CONSTANT(0x8080808080808080)

gsize xt_utf8_decode(XtView text, gunichar *character)
{
    static const gunichar smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
    gunichar value;
    gsize len;

    if (text.len == 0)
        return 0;
    value = text.data[0];
    if (value < 0x80) {
        *character = value;
        return 1;
    }
    len = value >= 0xf0 ? 4 : value >= 0xe0 ? 3 : 2;
    if (value < 0xc0 || value >= 0xf8 || len > text.len)
        return 0;
    value &= 0x7fU >> len;
    for (gsize i = 1; i < len; i++) {
        if ((text.data[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (text.data[i] & 0x3f);
    }
    if (value < smallest[len] || value > XT_LAST_CHARACTER || xt_is_surrogate(value))
        return 0;
    *character = value;
    return len;
}

/* The last word may overlap the one before it. */
static inline gboolean is_ascii(XtView text)
{
    guint64 bits = 0;

    if (text.len < sizeof bits) {
        for (gsize i = 0; i < text.len; i++)
            bits |= text.data[i];
    } else {
        for (gsize i = 0; i < text.len; i += sizeof bits)
            bits |= xt_load_le(text.data + MIN(i, text.len - sizeof bits), sizeof bits);
    }
    return !(bits & HIGH_BITS);
}

gboolean xt_utf8_is_valid(XtView text)
{
    if (is_ascii(text))
        return TRUE;
    while (text.len) {
        gunichar character;
        gsize len = text.len >= 8 && !(xt_load_le(text.data, 8) & HIGH_BITS) ? 8 : xt_utf8_decode(text, &character);

        if (len == 0)
            return FALSE;
        xt_take(&text, len);
    }
    return TRUE;
}

void xt_utf8_put(XtBuffer *out, gunichar character)
{
    char bytes[6];

    xt_buffer_put(out, bytes, (gsize)g_unichar_to_utf8(character, bytes));
}
