#include "xt-compress.h"
#include "xt-test.h"

/* TEXT as zlib, bzip2 and Arrow compress it, in hexadecimal. The ZEROS are one MiB, and do not state their size. */
#define TEXT "hello hello hello hello hello hello"
#define DEFLATE "cb48cdc9c957c8c0470200"
#define GZIP "1f8b0800000000000203cb48cdc9c957c8c04702005737628523000000"
#define SNAPPY "231468656c6c6f20720600"
#define ZSTD "28b52ffd20236500003068656c6c6f200100b94b11"
#define ZSTD_STREAM "28b52ffd00486400003068656c6c6f200100b94b11010000"
#define BZIP2 "425a6839314159265359daee3ac4000005910040000244a00030cd008a31520f7a41a0e177245385090daee3ac40"
#define LZ4 "6f68656c6c6f200600055068656c6c6f"
#define LZ4_BLOCK "00000010" LZ4
#define BZIP2_ZEROS "425a683931415926535938571ce50008084000c0040008200030cc0529a60806c4201e2ee48a70a12070ae39ca"
#define ZSTD_ZEROS                                                                                                     \
    "28b52ffd00485400001000000100fbff39c00202001000020010000200100002001000020010000200100002001000010000"
#define MIB ((gsize)1 << 20)

static GBytes *from_hex(const char *hex)
{
    gsize len = strlen(hex) / 2;
    guint8 *bytes = g_malloc(len);

    for (gsize i = 0; i < len; i++)
        bytes[i] = (guint8)(g_ascii_xdigit_value(hex[2 * i]) * 16 + g_ascii_xdigit_value(hex[2 * i + 1]));
    return g_bytes_new_take(bytes, len);
}

typedef struct {
    const char *name;
    XtCodec codec;
    const char *hex;
    const char *want;
} ReadCase;

static const ReadCase read_cases[] = {
    { "none", XT_CODEC_NONE, "6869", "hi" },
    { "deflate", XT_CODEC_DEFLATE, DEFLATE, TEXT },
    { "deflate with part of a zlib trailer", XT_CODEC_DEFLATE, DEFLATE "010203", TEXT },
    { "gzip", XT_CODEC_GZIP, GZIP, TEXT },
    { "two gzip members", XT_CODEC_GZIP, GZIP GZIP, TEXT TEXT },
    { "snappy", XT_CODEC_SNAPPY, SNAPPY, TEXT },
    { "zstd", XT_CODEC_ZSTD, ZSTD, TEXT },
    { "zstd of unknown size", XT_CODEC_ZSTD, ZSTD_STREAM, TEXT },
    { "zstd frames around a skippable one", XT_CODEC_ZSTD, ZSTD "502a4d180100000000" ZSTD_STREAM, TEXT TEXT },
    { "bzip2", XT_CODEC_BZIP2, BZIP2, TEXT },
    { "two bzip2 streams", XT_CODEC_BZIP2, BZIP2 BZIP2, TEXT TEXT },
    { "raw LZ4", XT_CODEC_LZ4_RAW, LZ4, TEXT },
    { "Hadoop LZ4", XT_CODEC_LZ4_HADOOP, "00000023" LZ4_BLOCK, TEXT },
    { "two Hadoop frames", XT_CODEC_LZ4_HADOOP, "00000023" LZ4_BLOCK "00000023" LZ4_BLOCK, TEXT TEXT },
    { "a Hadoop frame of two blocks", XT_CODEC_LZ4_HADOOP, "00000046" LZ4_BLOCK LZ4_BLOCK, TEXT TEXT },
    { "raw LZ4 under Hadoop's name", XT_CODEC_LZ4_HADOOP, LZ4, TEXT },
};

static void test_read(void **state)
{
    const ReadCase *c = *state;
    g_autoptr(GBytes) bytes = from_hex(c->hex);
    XtView input = xt_view_of_bytes(bytes);
    gsize size = strlen(c->want);
    g_autofree guint8 *exact = g_malloc(size + 1);
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) out = { 0 };

    assert_ok(xt_decompress_exact(c->codec, input, exact, size, &error), error);
    assert_view(xt_view(exact, size), c->want);
    assert_false(xt_decompress_exact(c->codec, input, exact, size - 1, NULL));
    assert_false(xt_decompress_exact(c->codec, input, exact, size + 1, NULL));
    assert_false(xt_decompress_exact(c->codec, xt_view_slice(input, 0, input.len / 2 - 1), exact, size, NULL));

    xt_buffer_put_text(&out, ">");
    assert_false(xt_decompress(c->codec, input, size - 1, &out, NULL));
    assert_ok(xt_decompress(c->codec, input, size, &out, &error), error);
    assert_int_equal(out.text[0], '>');
    assert_view(xt_view(out.data + 1, out.len - 1), c->want);
}

static const ReadCase bad_cases[] = {
    { "no bytes", XT_CODEC_ZSTD, "", "cut short" },
    { "deflate block of no known type", XT_CODEC_DEFLATE, "07000000", "damaged" },
    { "junk after gzip", XT_CODEC_GZIP, GZIP "01000000", "damaged" },
    { "junk after zstd", XT_CODEC_ZSTD, ZSTD "01", "damaged" },
    { "junk after bzip2", XT_CODEC_BZIP2, BZIP2 "01", "damaged" },
    { "snappy that claims 4 GiB", XT_CODEC_SNAPPY, "ffffffff0f0061", "past the limit" },
    { "snappy that claims 128 MiB", XT_CODEC_SNAPPY, "808080400061", "cut short" },
    { "zstd that claims 1 TiB", XT_CODEC_ZSTD, "28b52ffde0000000000001000009000061", "past the limit" },
    { "zstd that claims 128 MiB", XT_CODEC_ZSTD, "28b52ffda00000000809000061", "cut short" },
    { "LZ4 match before the start", XT_CODEC_LZ4_RAW, "1061ff00506161616161", "cut short" },
    { "Hadoop frame that claims 128 MiB", XT_CODEC_LZ4_HADOOP, "08000000" LZ4_BLOCK, "cut short" },
};

static void test_bad_input_takes_little_memory(void **state)
{
    const ReadCase *c = *state;
    g_autoptr(GBytes) bytes = from_hex(c->hex);
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) out = { 0 };

    assert_false(xt_decompress(c->codec, xt_view_of_bytes(bytes), 256 * MIB, &out, &error));
    assert_error(error, XT_ERROR_CORRUPT, c->want);
    assert_int_equal(out.len, 0);
    assert_true(out.capacity < MIB);
}

static void test_no_flipped_bit_takes_much_memory(void **state)
{
    const ReadCase *c = *state;
    gsize len;
    g_autofree guint8 *input = g_bytes_unref_to_data(from_hex(c->hex), &len);

    for (gsize bit = 0; bit < 8 * len; bit++) {
        g_auto(XtBuffer) out = { 0 };

        input[bit / 8] ^= 1U << (bit % 8);
        assert_true(xt_decompress(c->codec, xt_view(input, len), 256 * MIB, &out, NULL) || out.len == 0);
        assert_true(out.capacity < MIB);
        input[bit / 8] ^= 1U << (bit % 8);
    }
}

/* With no hex, we compress the zeros ourselves. */
static const ReadCase zeros_cases[] = {
    { "none", XT_CODEC_NONE },
    { "deflate", XT_CODEC_DEFLATE },
    { "gzip", XT_CODEC_GZIP },
    { "snappy", XT_CODEC_SNAPPY },
    { "zstd", XT_CODEC_ZSTD },
    { "zstd of unknown size", XT_CODEC_ZSTD, ZSTD_ZEROS },
    { "bzip2", XT_CODEC_BZIP2, BZIP2_ZEROS },
};

static void test_growth_stops_at_the_limit(void **state)
{
    const ReadCase *c = *state;
    g_autofree guint8 *zeros = g_malloc0(MIB);
    g_autoptr(GBytes) bytes = from_hex(c->hex ? c->hex : "");
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) packed = { 0 };
    g_auto(XtBuffer) out = { 0 };

    xt_buffer_put_view(&packed, xt_view_of_bytes(bytes));
    if (!c->hex)
        xt_compress(c->codec, xt_view(zeros, MIB), &packed);
    assert_false(xt_decompress(c->codec, xt_buffer_view(&packed), MIB / 8, &out, &error));
    assert_error(error, XT_ERROR_CORRUPT, "more than 131072 bytes");
    assert_true(out.capacity < MIB / 2);
    g_clear_error(&error);
    assert_ok(xt_decompress(c->codec, xt_buffer_view(&packed), MIB, &out, &error), error);
    assert_true(xt_view_equal(xt_buffer_view(&out), xt_view(zeros, MIB)));
}

/* Returns: @success, or NULL. Sizes start at nothing. */
static gpointer round_trips(gpointer success)
{
    for (XtCodec codec = XT_CODEC_NONE; codec <= XT_CODEC_ZSTD; codec++) {
        g_auto(XtBuffer) plain = { 0 };

        for (guint i = 0; i < 100; i++) {
            g_auto(XtBuffer) packed = { 0 };
            g_auto(XtBuffer) out = { 0 };

            xt_compress(codec, xt_buffer_view(&plain), &packed);
            if (!xt_decompress(codec, xt_buffer_view(&packed), plain.len, &out, NULL) ||
                !xt_view_equal(xt_buffer_view(&out), xt_buffer_view(&plain)))
                return NULL;
            xt_buffer_printf(&plain, "line %u", i * i);
        }
    }
    return success;
}

static void test_threads(void **state)
{
    GThread *threads[4];

    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("codec", round_trips, threads);
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        assert_non_null(g_thread_join(threads[i]));
}

static void test_empty_pages(void **state)
{
    assert_true(xt_decompress_exact(XT_CODEC_SNAPPY, xt_view(NULL, 0), NULL, 0, NULL));
    assert_true(xt_decompress_exact(XT_CODEC_SNAPPY, xt_view("", 1), NULL, 0, NULL));
    assert_true(xt_decompress_exact(XT_CODEC_LZ4_RAW, xt_view("", 1), NULL, 0, NULL));
    assert_true(xt_decompress_exact(XT_CODEC_LZ4_HADOOP, xt_view("\0\0\0\0", 4), NULL, 0, NULL));
    assert_true(xt_decompress_exact(XT_CODEC_LZ4_HADOOP, xt_view("\0\0\0\0\0\0\0\1\0", 9), NULL, 0, NULL));
}

static void test_crc32(void **state)
{
    guint32 start = xt_crc32(0, xt_view_of("1234"));

    assert_int_equal(xt_crc32(start, xt_view_of("56789")), 0xcbf43926);
    assert_int_equal(xt_crc32(start, xt_view(NULL, 0)), start);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_threads),
        cmocka_unit_test(test_empty_pages),
        cmocka_unit_test(test_crc32),
    };

    return xt_test_run_cases(read_cases, test_read) +
           xt_test_run_cases(read_cases, test_no_flipped_bit_takes_much_memory) +
           xt_test_run_cases(bad_cases, test_bad_input_takes_little_memory) +
           xt_test_run_cases(zeros_cases, test_growth_stops_at_the_limit) + cmocka_run_group_tests(tests, NULL, NULL);
}
