/* The framing and the growing of output around each codec. The first byte chooses the codec. */
#include "xt-compress.h"
#include "xt-fuzz.h"

#define LIMIT ((gsize)1 << 20)

static gboolean decompress_exact(XtCodec codec, XtView input, gsize size, XtView expected)
{
    g_autofree guint8 *out = g_malloc(size);
    g_autoptr(GError) error = NULL;

    return passed(xt_decompress_exact(codec, input, out, size, &error), &error) &&
           xt_view_equal(xt_view(out, size), expected);
}

static void check_reading(XtCodec codec, XtView input)
{
    g_auto(XtBuffer) out = { 0 }, less = { 0 };
    g_autoptr(GError) error = NULL;

    if (!passed(xt_decompress(codec, input, LIMIT, &out, &error), &error)) {
        require(out.len == 0);
        decompress_exact(codec, input, input.len, input);
        return;
    }
    require(out.len <= LIMIT);
    /* LZ4 forbids some endings of a block, and sees them only where they meet the end of its room. */
    require(decompress_exact(codec, input, out.len, xt_buffer_view(&out)) || codec >= XT_CODEC_LZ4_RAW);
    if (out.len > 0 && passed(xt_decompress(codec, input, out.len - 1, &less, &error), &error))
        require(codec == XT_CODEC_LZ4_HADOOP && less.len < out.len);
}

void xt_fuzz_run(XtView input)
{
    g_auto(XtBuffer) packed = { 0 }, plain = { 0 };
    XtCodec codec;

    if (input.len == 0)
        return;
    codec = input.data[0] % (XT_CODEC_LZ4_HADOOP + 1);
    input = xt_view_slice(input, 1, input.len - 1);
    check_reading(codec, input);
    if (codec >= XT_CODEC_BZIP2)
        return;
    xt_compress(codec, input, &packed);
    require(xt_decompress(codec, xt_buffer_view(&packed), input.len, &plain, NULL));
    require(xt_view_equal(xt_buffer_view(&plain), input));
}
