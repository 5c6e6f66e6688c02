/* xt-avro-writer.h: Avro's binary encoding and container file. Nothing checks the values against the schema.
 * A record is its fields in order, a fixed is xt_buffer_put(), and a null is nothing at all. */
#pragma once
#include "xt-avro-reader.h"

/* Bytes of records after which a block is best ended. */
#define XT_AVRO_BLOCK_SIZE ((gsize)64 << 10)

/* Also an int, an enum's position, and the position of a union's branch, which goes before its value. */
static inline void xt_avro_put_long(XtBuffer *out, gint64 value)
{
    xt_buffer_put_zigzag(out, value);
}

static inline void xt_avro_put_boolean(XtBuffer *out, gboolean value)
{
    xt_buffer_put_byte(out, value != FALSE);
}

static inline void xt_avro_put_float(XtBuffer *out, float value)
{
    guint32 bits;

    memcpy(&bits, &value, sizeof bits);
    xt_buffer_put_le(out, bits, sizeof bits);
}

static inline void xt_avro_put_double(XtBuffer *out, double value)
{
    guint64 bits;

    memcpy(&bits, &value, sizeof bits);
    xt_buffer_put_le(out, bits, sizeof bits);
}

/* Bytes, a string, or a map's key. */
static inline void xt_avro_put_bytes(XtBuffer *out, XtView value)
{
    xt_avro_put_long(out, (gint64)value.len);
    xt_buffer_put_view(out, value);
}

static inline void xt_avro_put_text(XtBuffer *out, const char *text)
{
    xt_avro_put_bytes(out, xt_view_of(text));
}

/* The branch of a ["null", T]. Returns: @present, in which case the value must follow. */
static inline gboolean xt_avro_put_present(XtBuffer *out, gboolean present)
{
    xt_buffer_put_byte(out, present ? 2 : 0);
    return present;
}

/* An array or map is xt_avro_begin_items(), @count items (none is fine), then xt_avro_end_items(). */
static inline void xt_avro_begin_items(XtBuffer *out, gsize count)
{
    if (count)
        xt_avro_put_long(out, (gint64)count);
}

static inline void xt_avro_end_items(XtBuffer *out)
{
    xt_buffer_put_byte(out, 0);
}

/* What the blocks of one file share. */
typedef struct {
    XtCodec codec;
    guint8 sync[XT_AVRO_SYNC_SIZE];
} XtAvroFraming;

/* With a random sync marker. @codec is none, deflate, snappy or zstd. Files may share one framing, which lets a block
 * be compressed before its file is chosen. */
XtAvroFraming xt_avro_framing(XtCodec codec);
/* Appends a header that holds @schema verbatim, the codec's name and @meta. Alone, it is a file of no records. */
void xt_avro_put_header(XtBuffer *out, const XtAvroFraming *framing, XtView schema, const XtAvroMeta *meta,
                        gsize n_meta);
/* Appends @count encoded @records as one compressed block, or nothing if @count is 0. It keeps no state, so threads
 * may fill buffers of their own and append those to the file in any order. */
void xt_avro_put_block(XtBuffer *out, const XtAvroFraming *framing, gsize count, XtView records);

/* A whole file on one thread. Start from `g_auto(XtAvroWriter) writer = { 0 };` and xt_avro_writer_start(). Encode each
 * record into `&writer.records`, then call xt_avro_writer_end_record(). */
typedef struct {
    XtBuffer records; /* of the open block */
    gsize count;      /* of those records */
    XtBuffer file;    /* the header and the finished blocks */
    XtAvroFraming framing;
} XtAvroWriter;

void xt_avro_writer_start(XtAvroWriter *writer, XtCodec codec, XtView schema, const XtAvroMeta *meta, gsize n_meta);
void xt_avro_writer_end_record(XtAvroWriter *writer);
/* Returns: (transfer full): the file. The writer may then be started again. */
GBytes *xt_avro_writer_finish(XtAvroWriter *writer);
void xt_avro_writer_clear(XtAvroWriter *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtAvroWriter, xt_avro_writer_clear)
