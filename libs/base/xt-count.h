/* xt-count.h: counts that may be unknown, which is -1. */
#pragma once
#include <glib.h>

/* A sum is unknown if one of its terms is, or if it overflows. */
static inline void xt_count_add(gint64 *sum, gint64 term)
{
    if (*sum < 0 || term < 0 || __builtin_add_overflow(*sum, term, sum))
        *sum = -1;
}
