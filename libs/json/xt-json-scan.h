/* xt-json-scan.h: the inner loop of the reader and the writer. A plain byte is ASCII that stands for itself in a
 * string: neither a control character, nor a quote, nor a backslash. */
#pragma once
#include "xt-cursor.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Both scanners return how many of @len bytes are plain before the first that is not. Unless @copy is NULL they copy
 * those bytes to it. It has room for @len bytes, and what lies past the plain ones may be overwritten. */
static inline gsize xt_json_scan_portable(const guint8 *bytes, gsize len, guint8 *copy)
{
    const guint64 ones = G_GUINT64_CONSTANT(0x0101010101010101);
    gsize done = 0;

    for (; len - done >= sizeof ones; done += sizeof ones) {
        guint64 word = xt_load_le(bytes + done, sizeof ones);
        /* A borrow sets the top bit of a byte that stops us. It may set later ones too, but never an earlier one. */
        guint64 stops = word | (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);

        if (copy)
            memcpy(copy + done, bytes + done, sizeof ones);
        if (stops & ones * 0x80)
            return done + (gsize)__builtin_ctzll(stops & ones * 0x80) / 8;
    }
    for (; done < len && bytes[done] >= ' ' && bytes[done] < 0x80 && bytes[done] != '"' && bytes[done] != '\\';
         done++) {
        if (copy)
            copy[done] = bytes[done];
    }
    return done;
}

static inline gsize xt_json_scan(const guint8 *bytes, gsize len, guint8 *copy)
{
    gsize done = 0;

#ifdef __SSE2__
    for (; len - done >= sizeof(__m128i); done += sizeof(__m128i)) {
        __m128i block = _mm_loadu_si128((const __m128i *)(bytes + done));
        __m128i marks =
            _mm_or_si128(_mm_cmpeq_epi8(block, _mm_set1_epi8('"')), _mm_cmpeq_epi8(block, _mm_set1_epi8('\\')));
        /* The comparison is signed, so bytes from 0x80 up are below the space too. */
        int stops = _mm_movemask_epi8(_mm_or_si128(marks, _mm_cmplt_epi8(block, _mm_set1_epi8(' '))));

        if (copy)
            _mm_storeu_si128((__m128i *)(copy + done), block);
        if (stops)
            return done + (gsize)__builtin_ctz((guint)stops);
    }
#endif
    return done + xt_json_scan_portable(bytes + done, len - done, copy ? copy + done : NULL);
}
