/* xt-escape.h: percent escapes in URIs and folder names, and escapes for a terminal.
 * Every function appends to @out, which must not hold the input. */
#pragma once
#include "xt-buffer.h"

/* Hive's folder name for a null or empty partition value. */
#define XT_HIVE_DEFAULT_PARTITION "__HIVE_DEFAULT_PARTITION__"

/* Decodes %XX, and never '+'. The result may be any bytes, NUL included.
 * Returns: FALSE, with @out as it was, if some '%' lacks its two hexadecimal digits. */
XT_CHECKED gboolean xt_escape_decode(XtBuffer *out, XtView text);
/* The same, but such a '%' stands for itself, as in Hive. */
void xt_escape_decode_lenient(XtBuffer *out, XtView text);

/* A path that java.net.URI accepts and decodes to @path. Keeps ASCII letters, digits and /=-_.~!$&'()*+,;@ and
 * escapes every other byte. That includes ':', so a relative path never reads as a scheme: append any
 * "scheme://authority" yourself. */
void xt_escape_uri_path(XtBuffer *out, XtView path);
/* Escapes all but ASCII letters, digits, -_.~ and the characters of @keep: "" for a query value, "/" for a key. */
void xt_escape_uri_component(XtBuffer *out, XtView text, const char *keep);
/* One side of a "name=value" folder: control characters and "#%'*:/=?\{[]^ become %XX. */
void xt_escape_hive(XtBuffer *out, XtView text);

/* Text that stays on one line and cannot steer a terminal: \n, \r, \t, \xNN for other ASCII controls and for bytes
 * that are not UTF-8, and \uNNNN for C1 controls, line separators and bidirectional overrides. */
void xt_escape_terminal(XtBuffer *out, XtView text);
/* DEL, C1 controls, line and paragraph separators, and the marks that reorder text. */
gboolean xt_escape_steers_terminal(gunichar character);
