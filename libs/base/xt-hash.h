/* xt-hash.h: fast hashes that are the same on every machine and in every release. Not for security. */
#pragma once
#include "xt-error.h"
#include "xt-view.h"

/* XXH64, as its specification defines it. */
XT_API guint64 xt_hash64(XtView bytes, guint64 seed);

/* 128 bits, which stand in for the bytes themselves even among billions of inputs. */
typedef struct {
    guint64 high, low;
} XtDigest;

XT_API XtDigest xt_digest(XtView bytes);
/* Returns: (transfer full): 32 hexadecimal digits. */
XT_API char *xt_digest_text(XtDigest digest);

static inline gboolean xt_digest_equal(XtDigest a, XtDigest b)
{
    return a.high == b.high && a.low == b.low;
}

/* For a GHashTable whose keys point to XtView. */
XT_API guint xt_view_key_hash(gconstpointer view);
XT_API gboolean xt_view_key_equal(gconstpointer a, gconstpointer b);
