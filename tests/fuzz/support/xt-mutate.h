/* xt-mutate.h: changes that keep a file whole enough to get past its framing, compression and checksums.
 * Each function appends the changed form of its input to @out. */
#pragma once
#include <stdint.h>

#include "xt-buffer.h"

/* libFuzzer's own. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);

/* Returns: from 0 to @count - 1. */
gsize xt_dice(gsize count);
#define xt_dice_pick(array) ((array)[xt_dice(G_N_ELEMENTS(array))])

/* A neighbour of @number, or one at the edge of some type. */
gint64 xt_mutate_number(gint64 number);
/* libFuzzer's changes, which may make it a little longer. */
void xt_mutate_bytes(XtBuffer *out, XtView bytes);
/* A value if it is JSON, or else a word. Binary data keeps its length. */
void xt_mutate_text(XtBuffer *out, XtView text);

/* These return FALSE, with nothing appended, if they cannot read their input. They write it without compression. */
gboolean xt_mutate_avro(XtBuffer *out, XtView bytes);
gboolean xt_mutate_parquet(XtBuffer *out, XtView file);
/* Changes each long that is @from to @to. Returns: FALSE too if there is none. */
gboolean xt_replace_avro_longs(XtBuffer *out, XtView bytes, gint64 from, gint64 to);

/* Appends @whole, with @with in place of @piece, which lies in it. */
static inline void xt_splice(XtBuffer *out, XtView whole, XtView piece, XtView with)
{
    gsize start = (gsize)(piece.data - whole.data);

    xt_buffer_put(out, whole.data, start);
    xt_buffer_put_view(out, with);
    xt_buffer_put_view(out, xt_view_slice(whole, start + piece.len, whole.len - start - piece.len));
}
