/* xt-compress.h: whole-buffer compression. Any thread may call; each keeps and reuses its own codec state.
 * Bad input is XT_ERROR_CORRUPT; the caller adds the file's name with g_prefix_error(). */
#pragma once
#include "xt-buffer.h"

typedef enum {
    XT_CODEC_NONE,
    XT_CODEC_DEFLATE,    /* raw, with no header; bytes after the last block are ignored */
    XT_CODEC_GZIP,       /* one or more members */
    XT_CODEC_SNAPPY,     /* raw, with no framing */
    XT_CODEC_ZSTD,       /* one or more frames, which need not state their size */
    XT_CODEC_BZIP2,      /* one or more streams; read only */
    XT_CODEC_LZ4_RAW,    /* one block; read only */
    XT_CODEC_LZ4_HADOOP, /* blocks in Hadoop's framing, or else one raw block; read only */
} XtCodec;

/* Fills all @size bytes of @out. Input that holds more or fewer is an error. */
XT_CHECKED gboolean xt_decompress_exact(XtCodec codec, XtView input, guint8 *out, gsize size, GError **error);

/* Appends at most @limit bytes to @out; input that holds more is an error. Memory grows with what the input has been
 * seen to hold, not with what it claims. On failure the length of @out is as before. @input must not lie in @out. */
XT_CHECKED gboolean xt_decompress(XtCodec codec, XtView input, gsize limit, XtBuffer *out, GError **error);

/* Appends to @out, at the codec's fastest level. @codec is not a read-only one, @input does not lie in @out, and for
 * snappy it is under 4 GiB. */
void xt_compress(XtCodec codec, XtView input, XtBuffer *out);

/* The CRC-32 of gzip. @crc is 0, or the result for the bytes before these. */
guint32 xt_crc32(guint32 crc, XtView bytes);
