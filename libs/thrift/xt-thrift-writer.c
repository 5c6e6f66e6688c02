#include "xt-thrift.h"

static void put_header(XtThriftWriter *writer, guint16 id, XtThriftType type)
{
    if (id > writer->last_id && id - writer->last_id <= 15) {
        xt_buffer_put_byte(writer->out, (guint8)((guint)(id - writer->last_id) << 4 | type));
    } else {
        xt_buffer_put_byte(writer->out, (guint8)type);
        xt_buffer_put_zigzag(writer->out, (gint16)id);
    }
    writer->last_id = id;
}

void xt_thrift_put_bool(XtThriftWriter *writer, guint16 id, gboolean value)
{
    put_header(writer, id, value ? XT_THRIFT_BOOL : XT_THRIFT_FALSE);
}

void xt_thrift_put_i8(XtThriftWriter *writer, guint16 id, gint8 value)
{
    put_header(writer, id, XT_THRIFT_I8);
    xt_buffer_put_byte(writer->out, (guint8)value);
}

void xt_thrift_put_i32(XtThriftWriter *writer, guint16 id, gint32 value)
{
    put_header(writer, id, XT_THRIFT_I32);
    xt_buffer_put_zigzag(writer->out, value);
}

void xt_thrift_put_i64(XtThriftWriter *writer, guint16 id, gint64 value)
{
    put_header(writer, id, XT_THRIFT_I64);
    xt_buffer_put_zigzag(writer->out, value);
}

void xt_thrift_put_binary(XtThriftWriter *writer, guint16 id, XtView value)
{
    put_header(writer, id, XT_THRIFT_BINARY);
    xt_thrift_put_binary_element(writer->out, value);
}

XtThriftWriter xt_thrift_put_struct(XtThriftWriter *writer, guint16 id)
{
    put_header(writer, id, XT_THRIFT_STRUCT);
    return (XtThriftWriter){ .out = writer->out };
}

void xt_thrift_put_empty_struct(XtThriftWriter *writer, guint16 id)
{
    XtThriftWriter inner = xt_thrift_put_struct(writer, id);

    xt_thrift_end(&inner);
}

void xt_thrift_put_list(XtThriftWriter *writer, guint16 id, XtThriftType type, gsize count)
{
    put_header(writer, id, XT_THRIFT_LIST);
    xt_buffer_put_byte(writer->out, (guint8)(MIN(count, 15) << 4 | type));
    if (count >= 15)
        xt_buffer_put_varint(writer->out, count);
}

void xt_thrift_put_binary_element(XtBuffer *out, XtView value)
{
    xt_buffer_put_varint(out, value.len);
    xt_buffer_put_view(out, value);
}

void xt_thrift_end(XtThriftWriter *writer)
{
    xt_buffer_put_byte(writer->out, XT_THRIFT_STOP);
}
