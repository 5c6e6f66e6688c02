#include "xt-json-unquote.h"

#include "xt-json-scan.h"

gsize xt_json_unquote_portable(const guint8 *bytes, gsize len, guint8 *out, gsize *written)
{
    gsize done = 0;

    for (*written = 0;; done += 2, ++*written) {
        gsize plain = xt_json_scan(bytes + done, len - done, out ? out + *written : NULL);

        done += plain;
        *written += plain;
        if (len - done < 2 || bytes[done] != '\\' || bytes[done + 1] != '"')
            return done;
        if (out)
            out[*written] = '"';
    }
}

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_SHUFFLES __attribute__((target("ssse3,popcnt")))
#define BLOCK sizeof(__m128i)
#define HALF (BLOCK / 2)

/* For each set of bytes to drop from a word: the positions of the others. */
static const guint64 *shuffles(void)
{
    static guint64 table[256];
    static gsize filled;

    if (g_once_init_enter(&filled)) {
        for (guint dropped = 0; dropped < G_N_ELEMENTS(table); dropped++)
            for (guint position = HALF; position-- > 0;)
                if (!(dropped >> position & 1))
                    table[dropped] = table[dropped] << 8 | position;
        g_once_init_leave(&filled, 1);
    }
    return table;
}

/* Returns: how many of the low eight bytes of @block are kept. */
static inline WITH_SHUFFLES gsize put_half(guint8 *out, gsize at, __m128i block, const guint64 *table, guint dropped)
{
    if (out)
        _mm_storel_epi64((__m128i *)(out + at),
                         _mm_shuffle_epi8(block, _mm_loadl_epi64((const __m128i *)&table[dropped])));
    return HALF - (gsize)__builtin_popcount(dropped);
}

static WITH_SHUFFLES gsize unquote_blocks(const guint8 *bytes, gsize len, guint8 *out, gsize *written)
{
    const guint64 *table = shuffles();
    guint open = 0; /* the block before ended with a backslash */
    gsize done = 0, kept = 0;

    for (; len - done >= BLOCK; done += BLOCK) {
        __m128i block = _mm_loadu_si128((const __m128i *)(bytes + done));
        guint backslashes = (guint)_mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_set1_epi8('\\')));
        guint quotes = (guint)_mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_set1_epi8('"')));

        if (quotes != (guint16)(backslashes << 1 | open) ||
            _mm_movemask_epi8(_mm_cmplt_epi8(block, _mm_set1_epi8(' '))))
            break;
        open = backslashes >> (BLOCK - 1);
        kept += put_half(out, kept, block, table, backslashes & 0xff);
        kept += put_half(out, kept, _mm_srli_si128(block, HALF), table, backslashes >> HALF);
    }
    *written = kept;
    return done - open;
}
#endif

gsize xt_json_unquote(const guint8 *bytes, gsize len, guint8 *out, gsize *written)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("ssse3") && __builtin_cpu_supports("popcnt"))
        return unquote_blocks(bytes, len, out, written);
#endif
    return xt_json_unquote_portable(bytes, len, out, written);
}
