/* xt-utf8.h: UTF-8 as RFC 3629 has it. NUL is a character like any other. */
#pragma once
#include "xt-buffer.h"

#define XT_REPLACEMENT_CHARACTER 0xfffd

gboolean xt_utf8_is_valid(XtView text);
/* Reads the first character. Returns: its length in bytes, or 0 if @text is empty or starts with invalid bytes. */
gsize xt_utf8_decode(XtView text, gunichar *character);
/* @character is at most U+10FFFF and not a surrogate. */
void xt_utf8_put(XtBuffer *out, gunichar character);
