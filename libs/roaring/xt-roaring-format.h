/* xt-roaring-format.h: what the reader and the writer share. Private to this library.
 *
 * A 32-bit bitmap is little-endian: a cookie with the count of containers, a bit for each that holds runs, a key and
 * a cardinality less one for each, an offset for each, and then the containers. */
#pragma once
#include "xt-container.h"

#define XT_ROARING_COOKIE_NO_RUNS 12346 /* 32 bits; the count follows, and no run flags */
#define XT_ROARING_COOKIE_RUNS 12347    /* 16 bits; the count less one follows in 16 more */
#define XT_ROARING_MAX_ARRAY 4096       /* a fuller container without runs is a bit set */
#define XT_ROARING_BITSET_BYTES (XT_CONTAINER_SPAN / 8)

#define XT_VECTOR_MAGIC_PORTABLE 1681511377 /* little-endian */
#define XT_VECTOR_MAGIC_NATIVE 1681511376   /* in the byte order of the sizes that follow */
#define XT_VECTOR_MAGIC_PAIMON 1581511376   /* big-endian */

static inline gboolean xt_roaring_has_offsets(gboolean has_runs, guint count)
{
    return !has_runs || count >= 4;
}
