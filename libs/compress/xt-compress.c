#include "xt-compress.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#define ZSTD_STATIC_LINKING_ONLY /* for ZSTD_decompressBound(), which the shared library has exported since 1.4 */
#include <zstd.h>
#include <zstd_errors.h>

#include "xt-cursor.h"
#include "xt-limits.h"

#define FASTEST_LEVEL 1
/* For zstd: with a table that fits the L1 cache, statistics compress faster and come out only 3% larger. */
#define HASH_TABLE_LOG 12
#define SHORTEST_MATCH 7
/* No valid input expands further than this. */
#define SNAPPY_MAX_RATIO 22
#define LZ4_MAX_RATIO 255
/* Output of unknown size starts with this much room, and a size that the input states is believed up to a ratio. */
#define MIN_ROOM ((gsize)64 << 10)
#define BELIEVED_RATIO 64
#define ROOM_GROWTH 4

typedef struct {
    struct libdeflate_decompressor *inflater;
    struct libdeflate_compressor *deflater;
    ZSTD_DCtx *zstd_reader;
    ZSTD_CCtx *zstd_writer;
} ThreadState;

typedef struct {
    guint8 *data;
    gsize room;
    gsize len;
} Output;

typedef enum {
    OUTCOME_DONE,
    OUTCOME_NO_ROOM,
    OUTCOME_DAMAGED,
} Outcome;

static void thread_state_free(gpointer data)
{
    ThreadState *state = data;

    libdeflate_free_decompressor(state->inflater);
    libdeflate_free_compressor(state->deflater);
    ZSTD_freeDCtx(state->zstd_reader);
    ZSTD_freeCCtx(state->zstd_writer);
    g_free(state);
}

/* The destructor runs as a thread ends, so a module that holds this code must stay loaded until then. */
static ThreadState *thread_state(void)
{
    static GPrivate key = G_PRIVATE_INIT(thread_state_free);
    ThreadState *state = g_private_get(&key);

    if (!state) {
        state = g_new0(ThreadState, 1);
        g_private_set(&key, state);
    }
    return state;
}

/* As with g_malloc(), running out of memory is the end. */
static void require_memory(gboolean obtained)
{
    if (!obtained)
        g_error("out of memory in a compression library");
}

static gpointer allocated(gpointer state)
{
    require_memory(state != NULL);
    return state;
}

static Outcome read_plain(XtView input, Output *out)
{
    if (input.len > out->room)
        return OUTCOME_NO_ROOM;
    memcpy(out->data, input.data, input.len);
    out->len = input.len;
    return OUTCOME_DONE;
}

static struct libdeflate_decompressor *inflater(void)
{
    ThreadState *state = thread_state();

    if (!state->inflater)
        state->inflater = allocated(libdeflate_alloc_decompressor());
    return state->inflater;
}

static Outcome inflate_outcome(enum libdeflate_result result)
{
    if (result == LIBDEFLATE_SUCCESS)
        return OUTCOME_DONE;
    return result == LIBDEFLATE_INSUFFICIENT_SPACE ? OUTCOME_NO_ROOM : OUTCOME_DAMAGED;
}

static Outcome read_deflate(XtView input, Output *out)
{
    return inflate_outcome(
        libdeflate_deflate_decompress(inflater(), input.data, input.len, out->data, out->room, &out->len));
}

static Outcome read_gzip(XtView input, Output *out)
{
    for (gsize pos = 0, used, made; pos < input.len; pos += used, out->len += made) {
        enum libdeflate_result result = libdeflate_gzip_decompress_ex(
            inflater(), input.data + pos, input.len - pos, out->data + out->len, out->room - out->len, &used, &made);

        if (result != LIBDEFLATE_SUCCESS)
            return inflate_outcome(result);
    }
    return OUTCOME_DONE;
}

static Outcome read_snappy(XtView input, Output *out)
{
    gsize size;

    if (snappy_uncompressed_length(input.text, input.len, &size) != SNAPPY_OK || size / SNAPPY_MAX_RATIO > input.len)
        return OUTCOME_DAMAGED;
    if (size > out->room)
        return OUTCOME_NO_ROOM;
    out->len = size;
    return snappy_uncompress(input.text, input.len, (char *)out->data, &size) == SNAPPY_OK ? OUTCOME_DONE
                                                                                           : OUTCOME_DAMAGED;
}

/* Some damage is reported as a lack of room however much there is, so ask what the frames could hold at most. */
static gboolean zstd_lacks_room(gsize result, XtView input, gsize room)
{
    guint64 bound = ZSTD_decompressBound(input.data, input.len);

    return ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall && bound != ZSTD_CONTENTSIZE_ERROR && bound > room;
}

/* In one pass, which needs no window however large a one the frame asks for. */
static Outcome read_zstd(XtView input, Output *out)
{
    ThreadState *state = thread_state();
    gsize result;

    if (!state->zstd_reader)
        state->zstd_reader = allocated(ZSTD_createDCtx());
    result = ZSTD_decompressDCtx(state->zstd_reader, out->data, out->room, input.data, input.len);
    if (ZSTD_isError(result))
        return zstd_lacks_room(result, input, out->room) ? OUTCOME_NO_ROOM : OUTCOME_DAMAGED;
    out->len = result;
    return OUTCOME_DONE;
}

static Outcome read_bzip2(XtView input, Output *out)
{
    bz_stream stream = { .next_in = (char *)input.data,
                         .avail_in = (guint)input.len,
                         .next_out = (char *)out->data,
                         .avail_out = (guint)MIN(out->room, G_MAXUINT) };

    if (input.len > G_MAXUINT)
        return OUTCOME_DAMAGED;
    while (stream.avail_in) {
        int result;

        require_memory(BZ2_bzDecompressInit(&stream, 0, 0) == BZ_OK);
        result = BZ2_bzDecompress(&stream);
        BZ2_bzDecompressEnd(&stream);
        if (result != BZ_STREAM_END)
            return result == BZ_OK && stream.avail_out == 0 ? OUTCOME_NO_ROOM : OUTCOME_DAMAGED;
    }
    out->len = (gsize)((guint8 *)stream.next_out - out->data);
    return OUTCOME_DONE;
}

/* Appends one block, which must not reach past @end. */
static gboolean append_lz4(XtView block, Output *out, gsize end)
{
    int made = block.len > G_MAXINT ? -1
                                    : LZ4_decompress_safe(block.text, (char *)out->data + out->len, (int)block.len,
                                                          (int)MIN(end - out->len, G_MAXINT));

    out->len += (gsize)MAX(made, 0);
    return made >= 0;
}

static Outcome read_lz4_raw(XtView input, Output *out)
{
    if (append_lz4(input, out, out->room))
        return OUTCOME_DONE;
    /* liblz4 does not say which of the two it was. */
    return out->room / LZ4_MAX_RATIO < input.len ? OUTCOME_NO_ROOM : OUTCOME_DAMAGED;
}

/* A frame is its plain size, then blocks that add up to that, each after its stored size. */
static gboolean append_hadoop_frame(XtCursor *cursor, Output *out)
{
    guint64 size;
    gsize end;

    if (!xt_cursor_read_be(cursor, 4, &size, NULL) || size > out->room - out->len)
        return FALSE;
    end = out->len + size;
    while (out->len < end) {
        XtView block;

        if (!xt_cursor_read_be(cursor, 4, &size, NULL) || !xt_cursor_take(cursor, size, &block, NULL) ||
            !append_lz4(block, out, end))
            return FALSE;
    }
    return TRUE;
}

static Outcome read_lz4_hadoop(XtView input, Output *out)
{
    /* Hadoop gives an empty frame no block, while Arrow gives it an empty one. */
    static const guint8 arrow_empty[] = { 0, 0, 0, 0, 0, 0, 0, 1, 0 };
    XtCursor cursor = xt_cursor(input);

    if (xt_view_equal(input, xt_view(arrow_empty, sizeof arrow_empty)))
        return OUTCOME_DONE;
    while (xt_cursor_left(&cursor)) {
        if (!append_hadoop_frame(&cursor, out)) {
            out->len = 0;
            return read_lz4_raw(input, out);
        }
    }
    return OUTCOME_DONE;
}

static const struct {
    const char *name;
    Outcome (*read)(XtView input, Output *out); /* @input is not empty */
} codecs[] = {
    [XT_CODEC_NONE] = { "uncompressed", read_plain }, [XT_CODEC_DEFLATE] = { "deflate", read_deflate },
    [XT_CODEC_GZIP] = { "gzip", read_gzip },          [XT_CODEC_SNAPPY] = { "snappy", read_snappy },
    [XT_CODEC_ZSTD] = { "zstd", read_zstd },          [XT_CODEC_BZIP2] = { "bzip2", read_bzip2 },
    [XT_CODEC_LZ4_RAW] = { "LZ4", read_lz4_raw },     [XT_CODEC_LZ4_HADOOP] = { "Hadoop LZ4", read_lz4_hadoop },
};

static const char *codec_name(XtCodec codec)
{
    return codecs[codec].name;
}

static gboolean fail_reading(XtCodec codec, Outcome outcome, gsize limit, GError **error)
{
    if (outcome == OUTCOME_DAMAGED)
        return xt_fail(error, XT_ERROR_CORRUPT, "the %s data is damaged or cut short", codec_name(codec));
    if (limit == XT_MAX_BLOCK_BYTES || limit == XT_MAX_DOCUMENT_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "what the %s data holds %s", codec_name(codec),
                       limit == XT_MAX_BLOCK_BYTES ? XT_PAST_BLOCK : XT_PAST_DOCUMENT);
    return xt_fail(error, XT_ERROR_CORRUPT, "the %s data is damaged, or holds more than %zu bytes", codec_name(codec),
                   limit);
}

gboolean xt_decompress_exact(XtCodec codec, XtView input, guint8 *out, gsize size, GError **error)
{
    guint8 nowhere;
    Output output = { .data = size ? out : &nowhere, .room = size };
    /* Some Parquet writers store nothing at all for a page of no values. */
    Outcome outcome = input.len ? codecs[codec].read(input, &output) : OUTCOME_DONE;

    if (outcome != OUTCOME_DONE)
        return fail_reading(codec, outcome, size, error);
    if (output.len != size)
        return xt_fail(error, XT_ERROR_CORRUPT, "the %s data holds %zu bytes, not %zu", codec_name(codec), output.len,
                       size);
    return TRUE;
}

/* Returns: a size that valid @input has at least, or 0 if it states none. */
static guint64 stated_size(XtCodec codec, XtView input)
{
    gsize snappy_size;
    guint64 zstd_size;

    switch (codec) {
    case XT_CODEC_NONE:
        return input.len;
    case XT_CODEC_GZIP:
        return input.len >= 4 ? xt_load_le(input.data + input.len - 4, 4) : 0;
    case XT_CODEC_SNAPPY:
        return snappy_uncompressed_length(input.text, input.len, &snappy_size) == SNAPPY_OK ? snappy_size : 0;
    case XT_CODEC_ZSTD:
        zstd_size = ZSTD_getFrameContentSize(input.data, input.len);
        return zstd_size == ZSTD_CONTENTSIZE_UNKNOWN || zstd_size == ZSTD_CONTENTSIZE_ERROR ? 0 : zstd_size;
    default:
        return 0;
    }
}

/* libdeflate and liblz4 cannot resume, so a try that runs out of room starts again. That is rare once a caller's
 * reused buffer has grown, and all the tries together cost little more than two. */
gboolean xt_decompress(XtCodec codec, XtView input, gsize limit, XtBuffer *out, GError **error)
{
    guint64 stated;
    gsize room;

    if (input.len == 0)
        return codec == XT_CODEC_NONE || fail_reading(codec, OUTCOME_DAMAGED, limit, error);
    stated = stated_size(codec, input);
    if (stated > limit)
        return fail_reading(codec, OUTCOME_NO_ROOM, limit, error);
    room = stated ? MIN(stated, MIN_ROOM + input.len * BELIEVED_RATIO) : MIN_ROOM + input.len * ROOM_GROWTH;
    for (;;) {
        Output output = { .data = xt_buffer_reserve(out, MIN(room, limit)) };
        Outcome outcome;

        output.room = MIN(out->capacity - out->len, limit);
        outcome = codecs[codec].read(input, &output);
        if (outcome == OUTCOME_DONE) {
            out->len += output.len;
            return TRUE;
        }
        if (outcome == OUTCOME_DAMAGED || output.room == limit)
            return fail_reading(codec, outcome, limit, error);
        room = output.room * ROOM_GROWTH;
    }
}

static void write_deflate(XtView input, gboolean gzip, XtBuffer *out)
{
    ThreadState *state = thread_state();
    gsize room;

    if (!state->deflater)
        state->deflater = allocated(libdeflate_alloc_compressor(FASTEST_LEVEL));
    room = libdeflate_gzip_compress_bound(state->deflater, input.len);
    out->len += (gzip ? libdeflate_gzip_compress : libdeflate_deflate_compress)(state->deflater, input.data, input.len,
                                                                                xt_buffer_reserve(out, room), room);
}

static void write_snappy(XtView input, XtBuffer *out)
{
    gsize size = snappy_max_compressed_length(input.len);

    g_assert(input.len <= G_MAXUINT32);
    require_memory(snappy_compress(input.text, input.len, (char *)xt_buffer_reserve(out, size), &size) == SNAPPY_OK);
    out->len += size;
}

static ZSTD_CCtx *new_zstd_writer(void)
{
    ZSTD_CCtx *writer = allocated(ZSTD_createCCtx());

    ZSTD_CCtx_setParameter(writer, ZSTD_c_compressionLevel, FASTEST_LEVEL);
    ZSTD_CCtx_setParameter(writer, ZSTD_c_hashLog, HASH_TABLE_LOG);
    ZSTD_CCtx_setParameter(writer, ZSTD_c_minMatch, SHORTEST_MATCH);
    return writer;
}

static void write_zstd(XtView input, XtBuffer *out)
{
    ThreadState *state = thread_state();
    gsize size = ZSTD_compressBound(input.len);

    if (!state->zstd_writer)
        state->zstd_writer = new_zstd_writer();
    size = ZSTD_compress2(state->zstd_writer, xt_buffer_reserve(out, size), size, input.data, input.len);
    require_memory(!ZSTD_isError(size));
    out->len += size;
}

void xt_compress(XtCodec codec, XtView input, XtBuffer *out)
{
    if (input.len == 0)
        input = xt_view_of("");
    switch (codec) {
    case XT_CODEC_NONE:
        xt_buffer_put_view(out, input);
        break;
    case XT_CODEC_DEFLATE:
    case XT_CODEC_GZIP:
        write_deflate(input, codec == XT_CODEC_GZIP, out);
        break;
    case XT_CODEC_SNAPPY:
        write_snappy(input, out);
        break;
    case XT_CODEC_ZSTD:
        write_zstd(input, out);
        break;
    default:
        g_assert_not_reached();
    }
}

guint32 xt_crc32(guint32 crc, XtView bytes)
{
    return bytes.len ? libdeflate_crc32(crc, bytes.data, bytes.len) : crc;
}
