/* xt-roaring-show.h: bitmaps as JSON. */
#pragma once
#include "xt-bitmap.h"
#include "xt-json-stream.h"

/* Ends the object that is open in @out with "cardinality" and "positions". A large bitmap is spread over several
 * objects, each of which repeats the other members. */
XT_CHECKED gboolean xt_roaring_dump(XtJsonStream *out, const XtBitmap *bitmap, GError **error);
/* Streams a header with @kind, and then the vectors of a file that holds a version byte and blobs. */
XT_CHECKED gboolean xt_roaring_dump_blobs(XtJsonStream *out, const char *kind, XtView file, GError **error);
