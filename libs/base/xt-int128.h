/* xt-int128.h: the unscaled value of a decimal of up to 38 digits. */
#pragma once
#include "xt-view.h"

/* Aligned like a pointer, so that it fits in an arena. */
__extension__ typedef __int128 XtInt128 __attribute__((aligned(8)));
__extension__ typedef unsigned __int128 XtUInt128 __attribute__((aligned(8)));

#define XT_MAX_DECIMAL_DIGITS 38

/* Reads big-endian two's complement. Returns: FALSE if @bytes is empty or the value needs more than 128 bits. */
static inline gboolean xt_int128_from_bytes(XtView bytes, XtInt128 *out)
{
    guint8 sign = bytes.len && bytes.data[0] >= 0x80 ? 0xff : 0;
    XtUInt128 value = sign ? ~(XtUInt128)0 : 0;

    for (gsize i = 0; i < bytes.len; i++) {
        if (bytes.len - i > 16 && bytes.data[i] != sign)
            return FALSE;
        value = value << 8 | bytes.data[i];
    }
    *out = (XtInt128)value;
    return bytes.len > 0 && (*out < 0) == (sign != 0);
}

/* Fills @room with big-endian two's complement. Returns: its shortest tail that still holds the value. */
static inline XtView xt_int128_to_bytes(XtInt128 value, guint8 room[16])
{
    guint8 sign = value < 0 ? 0xff : 0;
    gsize start = 0;

    for (gsize i = 0; i < 16; i++)
        room[i] = (guint8)((XtUInt128)value >> (120 - 8 * i));
    while (start < 15 && room[start] == sign && (room[start + 1] & 0x80) == (sign & 0x80))
        start++;
    return xt_view(room + start, 16 - start);
}
