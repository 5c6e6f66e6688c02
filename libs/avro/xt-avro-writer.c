#include "xt-avro-writer.h"

#include "xt-random.h"

XtAvroFraming xt_avro_framing(XtCodec codec)
{
    XtAvroFraming framing = { .codec = codec };

    g_assert(xt_avro_codec_name(codec) && codec != XT_CODEC_BZIP2);
    xt_random_fill(framing.sync, sizeof framing.sync);
    return framing;
}

static void put_meta(XtBuffer *out, XtView key, XtView value)
{
    xt_avro_put_bytes(out, key);
    xt_avro_put_bytes(out, value);
}

void xt_avro_put_header(XtBuffer *out, const XtAvroFraming *framing, XtView schema, const XtAvroMeta *meta,
                        gsize n_meta)
{
    xt_buffer_put_text(out, XT_AVRO_MAGIC);
    xt_avro_begin_items(out, n_meta + 2);
    put_meta(out, xt_view_of("avro.schema"), schema);
    put_meta(out, xt_view_of("avro.codec"), xt_view_of(xt_avro_codec_name(framing->codec)));
    for (gsize i = 0; i < n_meta; i++)
        put_meta(out, meta[i].key, meta[i].value);
    xt_avro_end_items(out);
    xt_buffer_put(out, framing->sync, sizeof framing->sync);
}

void xt_avro_put_block(XtBuffer *out, const XtAvroFraming *framing, gsize count, XtView records)
{
    g_auto(XtBuffer) packed = { 0 };

    if (count == 0)
        return;
    if (framing->codec != XT_CODEC_NONE)
        xt_compress(framing->codec, records, &packed);
    if (framing->codec == XT_CODEC_SNAPPY)
        xt_buffer_put_be(&packed, xt_crc32(0, records), sizeof(guint32));
    xt_avro_put_long(out, (gint64)count);
    xt_avro_put_bytes(out, framing->codec == XT_CODEC_NONE ? records : xt_buffer_view(&packed));
    xt_buffer_put(out, framing->sync, sizeof framing->sync);
}

void xt_avro_writer_start(XtAvroWriter *writer, XtCodec codec, XtView schema, const XtAvroMeta *meta, gsize n_meta)
{
    writer->records.len = writer->file.len = writer->count = 0;
    writer->framing = xt_avro_framing(codec);
    xt_avro_put_header(&writer->file, &writer->framing, schema, meta, n_meta);
}

static void end_block(XtAvroWriter *writer)
{
    xt_avro_put_block(&writer->file, &writer->framing, writer->count, xt_buffer_view(&writer->records));
    writer->records.len = writer->count = 0;
}

void xt_avro_writer_end_record(XtAvroWriter *writer)
{
    writer->count++;
    if (writer->records.len >= XT_AVRO_BLOCK_SIZE)
        end_block(writer);
}

GBytes *xt_avro_writer_finish(XtAvroWriter *writer)
{
    end_block(writer);
    return xt_buffer_steal_bytes(&writer->file);
}

void xt_avro_writer_clear(XtAvroWriter *writer)
{
    xt_buffer_clear(&writer->records);
    xt_buffer_clear(&writer->file);
}
