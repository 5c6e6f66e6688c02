/* xt-bitmap.h: a compressed set of 64-bit row positions. One thread builds it; once nobody changes it, any number of
 * threads may read it and take or drop references. xt-roaring.h has its byte formats. */
#pragma once
#include "xt-hash.h"

typedef struct XtBitmap XtBitmap;

/* Returns: (transfer full): an empty set. */
XT_API XtBitmap *xt_bitmap_new(void);
/* Returns: (transfer full): an equal set that may be changed on its own. */
XT_API XtBitmap *xt_bitmap_copy(const XtBitmap *bitmap);
XT_API XtBitmap *xt_bitmap_ref(XtBitmap *bitmap);
/* Accepts NULL. */
XT_API void xt_bitmap_unref(XtBitmap *bitmap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtBitmap, xt_bitmap_unref)

/* In any order, and fastest when ascending. */
XT_API void xt_bitmap_add(XtBitmap *bitmap, guint64 position);
/* Union and difference, in place. */
XT_API void xt_bitmap_add_all(XtBitmap *bitmap, const XtBitmap *other);
void xt_bitmap_remove_all(XtBitmap *bitmap, const XtBitmap *other);

XT_API gboolean xt_bitmap_contains(const XtBitmap *bitmap, guint64 position);
XT_API guint64 xt_bitmap_cardinality(const XtBitmap *bitmap);
/* 0 for an empty set. */
XT_API guint64 xt_bitmap_maximum(const XtBitmap *bitmap);
XT_API gboolean xt_bitmap_equal(const XtBitmap *a, const XtBitmap *b);
/* Depends on the positions alone, not on how they were added or stored, and is the same in every release. */
XtDigest xt_bitmap_digest(const XtBitmap *bitmap);

/* Ascending positions: `XtBitmapIter iter = xt_bitmap_iter(bitmap); while (xt_bitmap_next(&iter, &position))`.
 * Borrows the bitmap, which must not change meanwhile. The members are private. */
typedef struct {
    const XtBitmap *bitmap;
    guint container, cursor;
    guint64 next, left; /* in the current run of positions */
} XtBitmapIter;

static inline XtBitmapIter xt_bitmap_iter(const XtBitmap *bitmap)
{
    return (XtBitmapIter){ .bitmap = bitmap };
}

XT_API gboolean xt_bitmap_next(XtBitmapIter *iter, guint64 *position);
