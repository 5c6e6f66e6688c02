/* xt-roaring.h: an XtBitmap in the portable Roaring formats, and in the deletion vectors built on them.
 *
 * Readers check everything, and use memory in proportion to their input. Each returns (transfer full) a new bitmap, or
 * NULL with XT_ERROR_CORRUPT; the caller adds the file's name. With @consumed, other bytes may follow and it tells
 * how many were read. With NULL, the input must end where the bitmap does.
 * A few bytes can hold billions of positions, so compare xt_bitmap_maximum() with the row count before iterating.
 * Writers append to @out. Equal sets give equal bytes, with the smallest kind of container for each. */
#pragma once
#include "xt-bitmap.h"
#include "xt-buffer.h"

XtBitmap *xt_roaring_read32(XtView bytes, gsize *consumed, GError **error);

/* A 64-bit count, then that many pairs of a high 32-bit key and a 32-bit bitmap. */
XtBitmap *xt_roaring_read64(XtView bytes, gsize *consumed, GError **error);
void xt_roaring_write64(XtBuffer *out, const XtBitmap *bitmap);

/* A vector is a magic number and a bitmap: what Delta counts in `sizeInBytes`, and holds inline as Z85.
 * The reader goes by the magic number. It knows the portable form of Delta, Iceberg and Paimon's 64-bit vectors,
 * Delta's older native form, and Paimon's 32-bit form. The writer writes the portable form. */
XtBitmap *xt_roaring_read_vector(XtView bytes, gsize *consumed, GError **error);
void xt_roaring_write_vector(XtBuffer *out, const XtBitmap *bitmap);

/* A blob is a vector between its big-endian length and its big-endian CRC-32. It is what lies at an offset of a Delta
 * or Paimon deletion vector file, and what Iceberg counts in `content_size_in_bytes`. */
#define XT_ROARING_BLOB_OVERHEAD 8

XtBitmap *xt_roaring_read_blob(XtView bytes, gsize *consumed, GError **error);
void xt_roaring_write_blob(XtBuffer *out, const XtBitmap *bitmap);
