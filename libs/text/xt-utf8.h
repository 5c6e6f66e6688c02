/* xt-utf8.h: UTF-8 as RFC 3629 has it. NUL is a character like any other. */
#pragma once
#include "xt-buffer.h"

#define XT_REPLACEMENT_CHARACTER 0xfffd
#define XT_LAST_CHARACTER 0x10ffff
#define XT_FIRST_SURROGATE 0xd800
#define XT_LAST_SURROGATE 0xdfff

static inline gboolean xt_is_surrogate(gunichar character)
{
    return character >= XT_FIRST_SURROGATE && character <= XT_LAST_SURROGATE;
}

gboolean xt_utf8_is_valid(XtView text);
/* Reads the first character. Returns: its length in bytes, or 0 if @text is empty or starts with invalid bytes. */
gsize xt_utf8_decode(XtView text, gunichar *character);
/* @character is at most U+10FFFF and not a surrogate. */
void xt_utf8_put(XtBuffer *out, gunichar character);
