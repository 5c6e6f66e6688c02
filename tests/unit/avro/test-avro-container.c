#include "xt-avro-decode.h"
#include "xt-avro-value.h"
#include "xt-avro-writer.h"
#include "xt-test.h"

#define FIXTURE_SYNC "0123456789abcdef"

static GBytes *read_fixture(const char *name, const char *suffix)
{
    g_autofree char *path = g_strconcat("unit/avro/fixtures/", name, suffix, NULL);

    return xt_test_read(path);
}

static gboolean put_line(const XtAvroValue *record, gpointer out, GError **error)
{
    xt_avro_put_json(out, record);
    xt_buffer_put_byte(out, '\n');
    return TRUE;
}

/* Returns: (transfer full): a line of JSON for each record, or NULL. */
static char *dump(XtView file, XtAvroCache *cache, GError **error)
{
    g_autofree guint8 *copy = g_memdup2(file.data, file.len); /* the exact size, so that ASan sees an overread */
    g_autoptr(XtAvroReader) reader = xt_avro_reader_new(xt_view(copy, file.len), cache, error);
    g_auto(XtBuffer) out = { 0 };

    return reader && xt_avro_for_each(reader, put_line, &out, error) ? xt_buffer_steal_text(&out) : NULL;
}

typedef struct {
    const char *name;
    XtCodec codec;
} CodecCase;

static const CodecCase fixtures[] = { { "null" }, { "deflate" }, { "snappy" }, { "zstandard" }, { "bzip2" } };

static void test_reads_fastavro(void **state)
{
    const CodecCase *c = *state;
    g_autoptr(GBytes) file = read_fixture(c->name, ".avro");
    g_autoptr(GBytes) want = read_fixture("rows", ".jsonl");
    g_autoptr(GError) error = NULL;
    g_autofree char *got = dump(xt_view_of_bytes(file), NULL, &error);

    assert_ok(got, error);
    assert_view(xt_view_of_bytes(want), got);
}

/* A file may end after any sync marker, and nowhere else. */
static void test_every_truncation(void **state)
{
    const CodecCase *c = *state;
    g_autoptr(GBytes) file = read_fixture(c->name, ".avro");
    g_autoptr(XtAvroCache) cache = xt_avro_cache_new();

    for (gsize len = 0; len < g_bytes_get_size(file); len++) {
        XtView start = xt_view_slice(xt_view_of_bytes(file), 0, len);
        g_autoptr(GError) error = NULL;
        g_autofree char *got = dump(start, cache, &error);

        assert_int_equal(got != NULL, xt_view_has_suffix(start, FIXTURE_SYNC));
        assert_true(got || xt_error_is(error, XT_ERROR_CORRUPT));
    }
}

static void test_damage_gives_records_or_an_error(void **state)
{
    const CodecCase *c = *state;
    g_autoptr(GBytes) file = read_fixture(c->name, ".avro");
    g_autoptr(XtAvroCache) cache = xt_avro_cache_new();
    gsize len = g_bytes_get_size(file);
    g_autofree guint8 *bytes = g_memdup2(g_bytes_get_data(file, NULL), len);

    for (gsize i = 0; i < len; i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *got = NULL;

        bytes[i] ^= 1U << (i % 8);
        got = dump(xt_view(bytes, len), cache, &error);
        bytes[i] ^= 1U << (i % 8);
        assert_true((got == NULL) != (error == NULL));
    }
}

static void test_unknown_codec(void **state)
{
    g_autoptr(GBytes) file = read_fixture("xz", ".avro");
    g_autoptr(GError) error = NULL;

    assert_null(xt_avro_reader_new(xt_view_of_bytes(file), NULL, &error));
    assert_error(error, XT_ERROR_REFUSED, "\"xz\"");
}

/* Checks the fifth row and stops there. */
static gboolean check_accessors(const XtAvroValue *row, gpointer seen, GError **error)
{
    const XtAvroValue *sizes = xt_avro_get(row, "sizes"), *next = xt_avro_get(row, "next");

    if (++*(guint *)seen < 5)
        return TRUE;
    assert_int_equal(xt_avro_as_long(xt_avro_get(row, "large"), 0), G_MAXINT64);
    assert_true(xt_avro_get(row, "single")->real == 4.5);
    assert_true(xt_avro_as_boolean(xt_avro_get(next, "flag"), FALSE));
    assert_view(xt_avro_as_view(xt_avro_at(xt_avro_get(row, "suits"), 3)), "HEARTS");
    assert_int_equal(xt_avro_count(sizes), 4);
    assert_view(xt_avro_key_at(sizes, 3), "k3");
    assert_int_equal(xt_avro_as_long(xt_avro_get(sizes, "k2"), -1), 2);
    assert_null(xt_avro_get(sizes, "k0"));
    assert_null(xt_avro_at(sizes, 4));
    assert_null(xt_avro_as_view(xt_avro_get(xt_avro_get(next, "next"), "text")).data);
    assert_int_equal(xt_avro_as_long(xt_avro_get(row, "text"), -1), -1);
    assert_int_equal(xt_avro_count(xt_avro_get(row, "text")), 0);
    return xt_fail(error, XT_ERROR_CANCELLED, "enough");
}

static void test_accessors(void **state)
{
    g_autoptr(GBytes) file = read_fixture("null", ".avro");
    g_autoptr(XtAvroReader) reader = xt_avro_reader_new(xt_view_of_bytes(file), NULL, NULL);
    g_autoptr(GError) error = NULL;
    guint seen = 0;

    assert_view(xt_avro_reader_meta(reader, "owner"), "me");
    assert_null(xt_avro_reader_meta(reader, "other").data);
    assert_false(xt_avro_for_each(reader, check_accessors, &seen, &error));
    assert_error(error, XT_ERROR_CANCELLED, "enough");
    assert_int_equal(seen, 5);
}

/* A file of one block that holds the ints 1 and 2, and is then changed. */
typedef struct {
    const char *name;
    XtCodec codec;
    guint8 count;
    gsize flipped; /* counted from the end; 0 for none */
    const char *want;
} BlockCase;

static const BlockCase bad_blocks[] = {
    { "count of none", XT_CODEC_DEFLATE, 0, 0, "2 bytes are left after its 0 records" },
    { "count too low", XT_CODEC_NONE, 1, 0, "1 bytes are left" },
    { "count too high", XT_CODEC_ZSTD, 3, 0, "claims 3 records in 2 bytes" },
    { "other sync marker", XT_CODEC_NONE, 2, 1, "sync marker" },
    { "wrong checksum", XT_CODEC_SNAPPY, 2, XT_AVRO_SYNC_SIZE + 1, "checksum" },
};

static void test_bad_block(void **state)
{
    const BlockCase *c = *state;
    XtAvroFraming framing = xt_avro_framing(c->codec);
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) file = { 0 };
    gsize start;

    xt_avro_put_header(&file, &framing, xt_view_of("\"int\""), NULL, 0);
    start = file.len;
    xt_avro_put_block(&file, &framing, 2, xt_view_of("\2\4"));
    file.data[start] = c->count * 2;
    if (c->flipped)
        file.data[file.len - c->flipped] ^= 1;
    assert_null(dump(xt_buffer_view(&file), NULL, &error));
    assert_error(error, XT_ERROR_CORRUPT, c->want);
}

static const CodecCase written[] = {
    { "null", XT_CODEC_NONE },
    { "deflate", XT_CODEC_DEFLATE },
    { "snappy", XT_CODEC_SNAPPY },
    { "zstandard", XT_CODEC_ZSTD },
};

/* Returns: the number of blocks, which together hold the longs from 0 to below @total. */
static guint check_longs(XtAvroReader *reader, gint64 total)
{
    g_auto(XtBuffer) scratch = { 0 };
    XtAvroBlock block;
    XtCursor records;
    gint64 next = 0, value;

    for (guint n_blocks = 0;; n_blocks++) {
        assert_true(xt_avro_reader_next(reader, &block, NULL));
        if (block.count == 0) {
            assert_int_equal(next, total);
            return n_blocks;
        }
        assert_true(xt_avro_block_open(&block, &scratch, &records, NULL));
        for (gsize i = 0; i < block.count; i++, next++)
            assert_true(xt_avro_read_long(&records, &value, NULL) && value == next);
        assert_true(xt_avro_block_finish(&block, &records, NULL));
    }
}

static void test_writer(void **state)
{
    const CodecCase *c = *state;
    const char *schema = "{ \"type\": \"long\", \"field-id\": 1 }";
    XtAvroMeta meta = { xt_view_of("format-version"), xt_view_of("2") };
    g_auto(XtAvroWriter) writer = { 0 };

    for (gint64 total = 0; total <= 60000; total += 60000) {
        g_autoptr(GBytes) file = NULL;
        g_autoptr(XtAvroReader) reader = NULL;
        XtAvroFraming before = writer.framing;
        gsize n_meta;

        xt_avro_writer_start(&writer, c->codec, xt_view_of(schema), &meta, 1);
        assert_memory_not_equal(before.sync, writer.framing.sync, XT_AVRO_SYNC_SIZE);
        for (gint64 i = 0; i < total; i++) {
            xt_avro_put_long(&writer.records, i);
            xt_avro_writer_end_record(&writer);
        }
        file = xt_avro_writer_finish(&writer);
        reader = xt_avro_reader_new(xt_view_of_bytes(file), NULL, NULL);
        assert_non_null(reader);
        assert_view(xt_avro_reader_meta(reader, "avro.schema"), schema);
        assert_view(xt_avro_reader_meta(reader, "avro.codec"), c->name);
        assert_view(xt_avro_reader_all_meta(reader, &n_meta)[2].key, "format-version");
        assert_int_equal(n_meta, 3);
        assert_int_equal(check_longs(reader, total), total ? 3 : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_unknown_codec),
        cmocka_unit_test(test_accessors),
    };

    return xt_test_run_cases(fixtures, test_reads_fastavro) + xt_test_run_cases(fixtures, test_every_truncation) +
           xt_test_run_cases(fixtures, test_damage_gives_records_or_an_error) +
           xt_test_run_cases(bad_blocks, test_bad_block) + xt_test_run_cases(written, test_writer) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
