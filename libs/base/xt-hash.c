#include "xt-hash.h"

#include "xt-cursor.h"

#define PRIME_1 G_GUINT64_CONSTANT(0x9E3779B185EBCA87)
#define PRIME_2 G_GUINT64_CONSTANT(0xC2B2AE3D27D4EB4F)
#define PRIME_3 G_GUINT64_CONSTANT(0x165667B19E3779F9)
#define PRIME_4 G_GUINT64_CONSTANT(0x85EBCA77C2B2AE63)
#define PRIME_5 G_GUINT64_CONSTANT(0x27D4EB2F165667C5)
#define STRIPE 32

static inline guint64 rotate(guint64 value, guint bits)
{
    return (value << bits) | (value >> (64 - bits));
}

static inline guint64 absorb(guint64 lane, guint64 word)
{
    return rotate(lane + word * PRIME_2, 31) * PRIME_1;
}

static guint64 hash_stripes(const guint8 *data, gsize len, guint64 seed)
{
    guint64 lanes[4] = { seed + PRIME_1 + PRIME_2, seed + PRIME_2, seed, seed - PRIME_1 };
    guint64 hash;

    for (gsize pos = 0; pos < len; pos += STRIPE)
        for (gsize i = 0; i < 4; i++)
            lanes[i] = absorb(lanes[i], xt_load_le(data + pos + 8 * i, 8));
    hash = rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
    for (gsize i = 0; i < 4; i++)
        hash = (hash ^ absorb(0, lanes[i])) * PRIME_1 + PRIME_4;
    return hash;
}

guint64 xt_hash64(XtView bytes, guint64 seed)
{
    gsize pos = bytes.len - bytes.len % STRIPE;
    guint64 hash = (pos ? hash_stripes(bytes.data, pos, seed) : seed + PRIME_5) + bytes.len;

    for (; bytes.len - pos >= 8; pos += 8)
        hash = rotate(hash ^ absorb(0, xt_load_le(bytes.data + pos, 8)), 27) * PRIME_1 + PRIME_4;
    for (; bytes.len - pos >= 4; pos += 4)
        hash = rotate(hash ^ (xt_load_le(bytes.data + pos, 4) * PRIME_1), 23) * PRIME_2 + PRIME_3;
    for (; pos < bytes.len; pos++)
        hash = rotate(hash ^ (bytes.data[pos] * PRIME_5), 11) * PRIME_1;
    hash = (hash ^ (hash >> 33)) * PRIME_2;
    hash = (hash ^ (hash >> 29)) * PRIME_3;
    return hash ^ (hash >> 32);
}

XtDigest xt_digest(XtView bytes)
{
    return (XtDigest){ xt_hash64(bytes, 0), xt_hash64(bytes, PRIME_3) };
}

char *xt_digest_text(XtDigest digest)
{
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", digest.high, digest.low);
}

guint xt_view_key_hash(gconstpointer view)
{
    return (guint)xt_hash64(*(const XtView *)view, 0);
}

gboolean xt_view_key_equal(gconstpointer a, gconstpointer b)
{
    return xt_view_equal(*(const XtView *)a, *(const XtView *)b);
}
