#include "xt-encoding.h"
#include "xt-roaring.h"
#include "xt-test.h"

#define BIT(n) ((guint64)1 << (n))

typedef XtBitmap *(*ReadFunc)(XtView bytes, gsize *consumed, GError **error);
typedef void (*WriteFunc)(XtBuffer *out, const XtBitmap *bitmap);

typedef struct {
    const char *name;
    const char *source; /* a file from make_fixtures.py, or hexadecimal digits */
    ReadFunc read;
    WriteFunc write; /* NULL if we would write other bytes */
    struct {
        guint64 start, end, step;
    } ranges[4];
} FormatCase;

/* What the 64-bit form holds after its count and its one key. */
static void write32(XtBuffer *out, const XtBitmap *bitmap)
{
    g_auto(XtBuffer) wide = { 0 };

    xt_roaring_write64(&wide, bitmap);
    xt_buffer_put(out, wide.data + 12, wide.len - 12);
}

static void add_range(XtBitmap *bitmap, guint64 start, guint64 end)
{
    for (; start < end; start++)
        xt_bitmap_add(bitmap, start);
}

/* The vectors in hexadecimal were written by RoaringBitmapArray of Delta 3.3.2. */
#define ROWS_3_4_7 "3a300000010000000000020010000000030004000700"
#define PORTABLE_VECTOR "d1d33964010000000000000000000000" ROWS_3_4_7

static const FormatCase formats[] = {
    { "empty", "empty.bin", xt_roaring_read32 },
    { "largest array, smallest bit set",
      "array-and-bitset.bin",
      xt_roaring_read32,
      write32,
      { { 0, 8192, 2 }, { 65536, 65536 + 8194, 2 } } },
    { "runs without offsets", "few-runs.bin", xt_roaring_read32, write32, { { 10, 70000, 1 } } },
    { "all kinds",
      "mixed.bin",
      xt_roaring_read32,
      write32,
      { { 5, 50, 7 }, { 65536, 600000, 1 }, { 700000, 720000, 3 }, { BIT(32) - 1, BIT(32), 1 } } },
    { "64 bits",
      "wide.bin",
      xt_roaring_read64,
      xt_roaring_write64,
      { { 3, 9, 2 }, { BIT(32) - 100, BIT(32) + 100, 1 }, { BIT(62), BIT(62) + 1, 1 } } },
    { "Paimon blob", "paimon.bin", xt_roaring_read_blob, NULL, { { 1, 100, 9 } } },
    { "portable vector",
      PORTABLE_VECTOR,
      xt_roaring_read_vector,
      xt_roaring_write_vector,
      { { 3, 5, 1 }, { 7, 8, 1 } } },
    { "portable blob",
      "00000026" PORTABLE_VECTOR "b8b7a609",
      xt_roaring_read_blob,
      xt_roaring_write_blob,
      { { 3, 5, 1 }, { 7, 8, 1 } } },
    { "portable vector with an empty part",
      "d1d339640300000000000000000000003a3000000100000000000000100000000300010000003a30000000000000"
      "020000003a3000000100000000000000100000000500",
      xt_roaring_read_vector,
      NULL,
      { { 3, 4, 1 }, { BIT(33) + 5, BIT(33) + 6, 1 } } },
    { "native vector",
      "d0d3396403000000120000003a3000000100000000000000100000000300080000003a30000000000000"
      "120000003a3000000100000000000000100000000500",
      xt_roaring_read_vector,
      NULL,
      { { 3, 4, 1 }, { BIT(33) + 5, BIT(33) + 6, 1 } } },
};

static GBytes *load(const char *source)
{
    g_autofree char *path = g_build_filename("unit/roaring/data", source, NULL);
    g_auto(XtBuffer) bytes = { 0 };

    if (g_str_has_suffix(source, ".bin"))
        return xt_test_read(path);
    assert_true(xt_hex_parse(&bytes, xt_view_of(source)));
    return g_bytes_new(bytes.data, bytes.len);
}

static void test_format(void **state)
{
    const FormatCase *c = *state;
    g_autoptr(GBytes) bytes = load(c->source);
    g_autoptr(GError) error = NULL;
    g_autoptr(XtBitmap) read = c->read(xt_view_of_bytes(bytes), NULL, &error);
    g_autoptr(XtBitmap) built = xt_bitmap_new();
    g_auto(XtBuffer) out = { 0 };
    XtBitmapIter iter = xt_bitmap_iter(read);
    guint64 position = 0;

    assert_ok(read, error);
    for (gsize i = 0; i < G_N_ELEMENTS(c->ranges); i++) {
        for (guint64 want = c->ranges[i].start; want < c->ranges[i].end; want += c->ranges[i].step) {
            assert_true(xt_bitmap_next(&iter, &position) && position == want);
            xt_bitmap_add(built, want);
        }
    }
    assert_int_equal(xt_bitmap_maximum(read), position);
    assert_false(xt_bitmap_next(&iter, &position));
    assert_true(xt_digest_equal(xt_bitmap_digest(read), xt_bitmap_digest(built)));
    if (c->write) {
        c->write(&out, built);
        assert_true(xt_view_equal(xt_buffer_view(&out), xt_view_of_bytes(bytes)));
    }
}

static void test_bytes_that_follow(void **state)
{
    const FormatCase *c = *state;
    g_autoptr(GBytes) bytes = load(c->source);
    g_autoptr(XtBitmap) bitmap = NULL;
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) longer = { 0 };
    gsize consumed = 0;

    xt_buffer_put_view(&longer, xt_view_of_bytes(bytes));
    xt_buffer_put_byte(&longer, 0);
    bitmap = c->read(xt_buffer_view(&longer), &consumed, NULL);
    assert_true(bitmap && consumed == longer.len - 1);
    assert_null(c->read(xt_buffer_view(&longer), NULL, &error));
    assert_error(error, XT_ERROR_CORRUPT, "other bytes follow");
}

/* A cut is always refused. A changed byte is refused, or gives a set that is sound enough to copy. */
static void test_damage(void **state)
{
    const FormatCase *c = *state;
    g_autoptr(GBytes) bytes = load(c->source);
    XtView whole = xt_view_of_bytes(bytes);

    for (gsize i = 0; i < MIN(whole.len, 150); i++) {
        g_autofree guint8 *cut = g_memdup2(whole.data, i);
        g_autofree guint8 *changed = g_memdup2(whole.data, whole.len);
        g_autoptr(XtBitmap) bitmap = NULL;
        g_autoptr(XtBitmap) copy = NULL;

        assert_null(c->read(xt_view(cut, i), NULL, NULL));
        changed[i] ^= 0x81;
        bitmap = c->read(xt_view(changed, whole.len), NULL, NULL);
        if (bitmap) {
            copy = xt_bitmap_copy(bitmap);
            assert_true(xt_bitmap_equal(copy, bitmap) && xt_bitmap_cardinality(copy) == xt_bitmap_cardinality(bitmap));
        }
    }
}

typedef struct {
    const char *name, *hex;
    ReadFunc read;
    const char *problem;
} CorruptCase;

static const CorruptCase corruptions[] = {
    { "cookie", "3c30000000000000", xt_roaring_read32, "cookie" },
    { "container count", "3a300000ffffffff", xt_roaring_read32, "too many" },
    { "value twice", "3a30000001000000000001001000000003000300", xt_roaring_read32, "values are out of order" },
    { "offset", "3a3000000100000000000000110000000300", xt_roaring_read32, "offset" },
    { "key twice", "3b30010000000000000000000003000400", xt_roaring_read32, "containers are out of order" },
    { "run past the end", "3b30000001000001000100ffff0100", xt_roaring_read32, "leave their container" },
    { "overlapping runs", "3b300000010000030002000000010001000100", xt_roaring_read32, "overlap" },
    { "no runs", "3b30000001000000000000", xt_roaring_read32, "as many values" },
    { "high key twice", "020000000000000000000000" ROWS_3_4_7 "00000000", xt_roaring_read64, "out of order" },
    { "endless parts", "ffffffffffffffff", xt_roaring_read64, "damaged bitmap" },
    { "magic", "d2d339640000000000000000", xt_roaring_read_vector, "magic" },
    { "native size", "d0d339640100000017000000" ROWS_3_4_7, xt_roaring_read_vector, "as long as" },
    { "checksum", "00000026" PORTABLE_VECTOR "00000000", xt_roaring_read_blob, "checksum" },
};

static void test_corrupt(void **state)
{
    const CorruptCase *c = *state;
    g_autoptr(GBytes) bytes = load(c->hex);
    g_autoptr(GError) error = NULL;

    assert_null(c->read(xt_view_of_bytes(bytes), NULL, &error));
    assert_error(error, XT_ERROR_CORRUPT, c->problem);
}

static void test_delta_protocol_example(void **state)
{
    g_auto(XtBuffer) bytes = { 0 };
    g_autoptr(XtBitmap) bitmap = NULL;

    assert_true(xt_z85_parse(&bytes, xt_view_of("wi5b=000010000siXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L")));
    bitmap = xt_roaring_read_vector(xt_buffer_view(&bytes), NULL, NULL);
    assert_true(bitmap && xt_bitmap_cardinality(bitmap) == 6 && xt_bitmap_maximum(bitmap) == 29);
}

#define MODEL_SIZE (3 * 65536)

/* Adds the same random positions to a bitmap and to @model, which has a byte for each position. */
static XtBitmap *random_bitmap(GRand *random, guint8 *model)
{
    XtBitmap *bitmap = xt_bitmap_new();
    gint32 singles = 1 << g_rand_int_range(random, 0, 15);

    for (gint32 i = 0; i < singles + 3; i++) {
        gint32 start = g_rand_int_range(random, 0, MODEL_SIZE);
        gint32 len = i % (singles / 2 + 2) ? 1 : g_rand_int_range(random, 0, 40000);

        len = MIN(len, MODEL_SIZE - start);
        add_range(bitmap, (guint64)start, (guint64)start + (guint64)len);
        memset(model + start, 1, (gsize)len);
    }
    return bitmap;
}

static void assert_matches(const XtBitmap *bitmap, const guint8 *model)
{
    g_autoptr(XtBitmap) want = xt_bitmap_new();
    guint64 count = 0, last = 0;

    for (guint64 i = 0; i < MODEL_SIZE; i++) {
        assert_int_equal(xt_bitmap_contains(bitmap, i), model[i]);
        if (model[i]) {
            xt_bitmap_add(want, last = i);
            count++;
        }
    }
    assert_int_equal(xt_bitmap_cardinality(bitmap), count);
    assert_int_equal(xt_bitmap_maximum(bitmap), last);
    assert_true(xt_bitmap_equal(bitmap, want) && xt_digest_equal(xt_bitmap_digest(bitmap), xt_bitmap_digest(want)));
    xt_bitmap_add(want, G_MAXUINT64);
    assert_false(xt_bitmap_equal(bitmap, want) || xt_bitmap_equal(want, bitmap));
    assert_false(xt_digest_equal(xt_bitmap_digest(bitmap), xt_bitmap_digest(want)));
}

static void test_against_a_model(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 24; round++) {
        g_autofree guint8 *model = g_malloc0(MODEL_SIZE);
        g_autofree guint8 *other_model = g_malloc0(MODEL_SIZE);
        g_autoptr(XtBitmap) bitmap = random_bitmap(random, model);
        g_autoptr(XtBitmap) other = random_bitmap(random, other_model);

        (round % 2 ? xt_bitmap_add_all : xt_bitmap_remove_all)(bitmap, other);
        for (gsize i = 0; i < MODEL_SIZE; i++)
            model[i] = round % 2 ? model[i] || other_model[i] : model[i] && !other_model[i];
        assert_matches(bitmap, model);
    }
}

static void test_with_itself(void **state)
{
    g_autoptr(XtBitmap) bitmap = xt_bitmap_new();
    g_autoptr(XtBitmap) same = xt_bitmap_ref(bitmap);

    add_range(bitmap, G_MAXUINT64 - 100000, G_MAXUINT64);
    xt_bitmap_add_all(bitmap, same);
    assert_int_equal(xt_bitmap_cardinality(bitmap), 100000);
    xt_bitmap_remove_all(bitmap, same);
    assert_true(xt_bitmap_cardinality(bitmap) == 0 && xt_bitmap_maximum(bitmap) == 0);
}

/* Sync state holds digests, so a later release must compute the same. */
static void test_digest_is_fixed(void **state)
{
    g_autoptr(XtBitmap) bitmap = xt_bitmap_new();
    g_autofree char *text = NULL;

    add_range(bitmap, 3, 70000);
    text = xt_digest_text(xt_bitmap_digest(bitmap));
    assert_string_equal(text, "748f9452b8075a40a7f8ef8b41d8c248");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_delta_protocol_example),
        cmocka_unit_test(test_against_a_model),
        cmocka_unit_test(test_with_itself),
        cmocka_unit_test(test_digest_is_fixed),
    };

    return xt_test_run_cases(formats, test_format) + xt_test_run_cases(formats, test_bytes_that_follow) +
           xt_test_run_cases(formats, test_damage) + xt_test_run_cases(corruptions, test_corrupt) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
