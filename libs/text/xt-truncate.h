/* xt-truncate.h: shorter bounds for strings and bytes that still hold, in unsigned byte order. */
#pragma once
#include "xt-buffer.h"

/* Returns: the first @count code points of @text, which is valid UTF-8, or all of it. */
XtView xt_truncate_utf8_lower(XtView text, gsize count);
/* Appends @text if it has at most @count code points. Otherwise appends the cut text up to the last code point that
 * can be raised, raised by one and past the surrogates.
 * Returns: FALSE, with nothing appended, if none can be raised or the cut text is not UTF-8. */
XT_CHECKED gboolean xt_truncate_utf8_upper(XtBuffer *out, XtView text, gsize count);

/* The same two, counting and raising bytes. */
XtView xt_truncate_bytes_lower(XtView bytes, gsize count);
XT_CHECKED gboolean xt_truncate_bytes_upper(XtBuffer *out, XtView bytes, gsize count);
