/* xt-encoding.h: bytes as text: hexadecimal, Z85 and UUIDs. A parser that returns FALSE has appended nothing. */
#pragma once
#include "xt-buffer.h"

#define XT_UUID_BYTES 16

/* Returns: the byte that two hexadecimal digits spell, or -1 if they are not such digits. */
int xt_hex_byte(const char digits[2]);
/* Written in lower case, read in either. */
void xt_hex_put(XtBuffer *out, XtView bytes);
XT_CHECKED gboolean xt_hex_parse(XtBuffer *out, XtView text);

/* Pads @bytes with zeros to a multiple of four, as Delta does. */
void xt_z85_put(XtBuffer *out, XtView bytes);
/* Appends four bytes for every five characters, so the caller drops any padding. */
XT_CHECKED gboolean xt_z85_parse(XtBuffer *out, XtView text);

/* 8-4-4-4-12 hexadecimal digits, the first byte first. */
void xt_uuid_put(XtBuffer *out, const guint8 uuid[XT_UUID_BYTES]);
XT_CHECKED gboolean xt_uuid_parse(XtView text, guint8 uuid[XT_UUID_BYTES]);
