#include "xt-compress.h"
#include "xt-roaring-format.h"
#include "xt-roaring.h"

/* How a container is written. */
typedef struct {
    guint run_count; /* 0 unless runs are smallest */
    guint size;
} Layout;

static Layout choose_layout(const XtContainer *container)
{
    guint plain_size = MIN(2 * container->cardinality, XT_ROARING_BITSET_BYTES), run_count = 0;
    XtRun run;

    for (guint cursor = 0; xt_container_next_run(container, &cursor, &run);) {
        if (2 + 4 * ++run_count >= plain_size)
            return (Layout){ .size = plain_size };
    }
    return (Layout){ .run_count = run_count, .size = 2 + 4 * run_count };
}

static void write_runs(XtBuffer *out, const XtContainer *container, guint run_count)
{
    XtRun run;

    xt_buffer_put_le(out, run_count, 2);
    for (guint cursor = 0; xt_container_next_run(container, &cursor, &run);) {
        xt_buffer_put_le(out, run.first, 2);
        xt_buffer_put_le(out, xt_run_length(run) - 1, 2);
    }
}

static void write_array(XtBuffer *out, const XtContainer *container)
{
    XtRun run;

    for (guint cursor = 0; xt_container_next_run(container, &cursor, &run);) {
        for (guint value = run.first; value <= run.last; value++)
            xt_buffer_put_le(out, value, 2);
    }
}

static void write_bitset(XtBuffer *out, const XtContainer *container)
{
    guint64 from_runs[XT_CONTAINER_WORDS] = { 0 };
    const guint64 *words = container->words ? container->words : from_runs;

    for (guint i = 0; i < container->run_count; i++)
        xt_run_set_bits(container->runs[i], from_runs);
    for (guint i = 0; i < XT_CONTAINER_WORDS; i++)
        xt_buffer_put_le(out, words[i], 8);
}

static void write_run_flags(XtBuffer *out, const Layout *layouts, guint count)
{
    for (guint i = 0; i < count; i++) {
        if (i % 8 == 0)
            xt_buffer_put_byte(out, 0);
        out->data[out->len - 1] |= (layouts[i].run_count > 0) << i % 8;
    }
}

static void write_header(XtBuffer *out, const XtContainer *containers, const Layout *layouts, guint count)
{
    gsize start = out->len, offset;
    gboolean has_runs = FALSE;

    for (guint i = 0; i < count; i++)
        has_runs |= layouts[i].run_count > 0;
    if (has_runs) {
        xt_buffer_put_le(out, XT_ROARING_COOKIE_RUNS, 2);
        xt_buffer_put_le(out, count - 1, 2);
        write_run_flags(out, layouts, count);
    } else {
        xt_buffer_put_le(out, XT_ROARING_COOKIE_NO_RUNS, 4);
        xt_buffer_put_le(out, count, 4);
    }
    for (guint i = 0; i < count; i++) {
        xt_buffer_put_le(out, containers[i].key, 2);
        xt_buffer_put_le(out, containers[i].cardinality - 1, 2);
    }
    if (!xt_roaring_has_offsets(has_runs, count))
        return;
    offset = out->len - start + 4 * count;
    for (guint i = 0; i < count; i++) {
        xt_buffer_put_le(out, offset, 4);
        offset += layouts[i].size;
    }
}

/* One 32-bit bitmap, of containers that share their high 32 bits. */
static void write_part(XtBuffer *out, const XtContainer *containers, guint count)
{
    g_autofree Layout *layouts = g_new(Layout, count);

    for (guint i = 0; i < count; i++)
        layouts[i] = choose_layout(&containers[i]);
    write_header(out, containers, layouts, count);
    for (guint i = 0; i < count; i++) {
        if (layouts[i].run_count)
            write_runs(out, &containers[i], layouts[i].run_count);
        else if (containers[i].cardinality <= XT_ROARING_MAX_ARRAY)
            write_array(out, &containers[i]);
        else
            write_bitset(out, &containers[i]);
    }
}

static guint64 high_key(const XtBitmap *bitmap, guint index)
{
    return xt_bitmap_container(bitmap, index)->key >> 16;
}

/* Returns: the index after the last container that shares its high 32 bits with the one at @start. */
static guint part_end(const XtBitmap *bitmap, guint start)
{
    guint end = start + 1;

    while (end < bitmap->containers->len && high_key(bitmap, end) == high_key(bitmap, start))
        end++;
    return end;
}

void xt_roaring_write64(XtBuffer *out, const XtBitmap *bitmap)
{
    guint parts = 0;

    for (guint start = 0; start < bitmap->containers->len; start = part_end(bitmap, start))
        parts++;
    xt_buffer_put_le(out, parts, 8);
    for (guint start = 0; start < bitmap->containers->len; start = part_end(bitmap, start)) {
        xt_buffer_put_le(out, high_key(bitmap, start), 4);
        write_part(out, xt_bitmap_container(bitmap, start), part_end(bitmap, start) - start);
    }
}

void xt_roaring_write_vector(XtBuffer *out, const XtBitmap *bitmap)
{
    xt_buffer_put_le(out, XT_VECTOR_MAGIC_PORTABLE, 4);
    xt_roaring_write64(out, bitmap);
}

void xt_roaring_write_blob(XtBuffer *out, const XtBitmap *bitmap)
{
    g_auto(XtBuffer) vector = { 0 };

    xt_roaring_write_vector(&vector, bitmap);
    xt_buffer_put_be(out, vector.len, 4);
    xt_buffer_put_view(out, xt_buffer_view(&vector));
    xt_buffer_put_be(out, xt_crc32(0, xt_buffer_view(&vector)), 4);
}
