/* Bitmaps and deletion vectors in each form. What is read must be written and read back, and obey the laws of sets. */
#include "xt-compress.h"
#include "xt-fuzz.h"
#include "xt-roaring-show.h"
#include "xt-roaring.h"

#define MAX_POSITIONS 300

static void check_positions(const XtBitmap *bitmap, XtBitmap *some)
{
    XtBitmapIter iter = xt_bitmap_iter(bitmap);
    guint64 position, last = 0, count = 0;

    for (; count < MAX_POSITIONS && xt_bitmap_next(&iter, &position); count++, last = position) {
        require((count == 0 || position > last) && xt_bitmap_contains(bitmap, position));
        if (position % 3 == 0)
            xt_bitmap_add(some, position);
    }
    require(count == MIN(xt_bitmap_cardinality(bitmap), MAX_POSITIONS));
    require(count == MAX_POSITIONS || last == xt_bitmap_maximum(bitmap));
}

static void check_bitmap(const XtBitmap *bitmap)
{
    g_autoptr(XtBitmap) again = NULL, some = xt_bitmap_new();
    g_auto(XtBuffer) out = { 0 };

    check_positions(bitmap, some);
    xt_roaring_write_blob(&out, bitmap);
    require((again = xt_roaring_read_blob(xt_buffer_view(&out), NULL, NULL)));
    xt_bitmap_remove_all(again, some);
    require(xt_bitmap_cardinality(again) + xt_bitmap_cardinality(some) == xt_bitmap_cardinality(bitmap));
    xt_bitmap_add_all(again, some);
    require(xt_bitmap_equal(again, bitmap) && xt_digest_equal(xt_bitmap_digest(again), xt_bitmap_digest(bitmap)));
}

/* The input as the one vector of a file, with a true length and checksum. */
static void dump_as_file(XtView vector)
{
    g_auto(XtJsonStream) stream = { xt_fuzz_take_json };
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) file = { 0 };

    xt_buffer_put_byte(&file, 1);
    xt_buffer_put_be(&file, vector.len, 4);
    xt_buffer_put_view(&file, vector);
    xt_buffer_put_be(&file, xt_crc32(0, vector), 4);
    passed(xt_roaring_dump_blobs(&stream, "file", xt_buffer_view(&file), &error), &error);
}

void xt_fuzz_run(XtView input)
{
    static XtBitmap *(*const readers[])(XtView, gsize *, GError **) = { xt_roaring_read32, xt_roaring_read64,
                                                                        xt_roaring_read_vector, xt_roaring_read_blob };

    for (gsize i = 0; i < G_N_ELEMENTS(readers); i++) {
        g_autoptr(GError) error = NULL;
        gsize consumed;
        g_autoptr(XtBitmap) bitmap = readers[i](input, &consumed, &error);

        if (!passed(bitmap, &error))
            continue;
        require(consumed <= input.len);
        check_bitmap(bitmap);
        if (readers[i] == xt_roaring_read_vector && xt_bitmap_cardinality(bitmap) < MAX_POSITIONS)
            dump_as_file(input);
    }
}
