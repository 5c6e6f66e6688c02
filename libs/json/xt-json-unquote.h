/* xt-json-unquote.h: the inner loop for a string that holds a JSON document, as Delta's statistics do. There an escaped
 * quote comes every few bytes, so these functions decode a block at a time instead of stopping at each. */
#pragma once
#include <glib.h>

/* Both decode the start of the @len bytes within a string, while it has only plain bytes (xt-json-scan.h) and escaped
 * quotes. They may stop earlier, but never within an escape. @out has room for @len bytes, which may all be
 * overwritten, or is NULL. @written: (out): the decoded length. Returns: how many bytes were read. */
gsize xt_json_unquote_portable(const guint8 *bytes, gsize len, guint8 *out, gsize *written);
/* With the vector instructions of the processor that it runs on. */
gsize xt_json_unquote(const guint8 *bytes, gsize len, guint8 *out, gsize *written);
