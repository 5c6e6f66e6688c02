#include "xt-avro-value.h"
#include "xt-json-writer.h"

static void write_value(XtJsonWriter *json, const XtAvroValue *value);

static void write_bytes(XtJsonWriter *json, XtView bytes)
{
    g_auto(XtBuffer) text = { 0 };

    for (gsize i = 0; i < bytes.len; i++)
        text.len += (gsize)g_unichar_to_utf8(bytes.data[i], (char *)xt_buffer_reserve(&text, 2));
    xt_json_write_view(json, xt_view(xt_buffer_text(&text), text.len));
}

static void write_children(XtJsonWriter *json, const XtAvroValue *value)
{
    gboolean is_array = value->type->kind == XT_AVRO_ARRAY;

    (is_array ? xt_json_begin_array : xt_json_begin_object)(json);
    for (gsize i = 0; i < value->count; i++) {
        if (!is_array)
            xt_json_write_key_view(json, xt_avro_key_at(value, i));
        write_value(json, xt_avro_at(value, i));
    }
    (is_array ? xt_json_end_array : xt_json_end_object)(json);
}

static void write_value(XtJsonWriter *json, const XtAvroValue *value)
{
    switch (value ? value->type->kind : XT_AVRO_NULL) {
    case XT_AVRO_NULL:
        xt_json_write_null(json);
        break;
    case XT_AVRO_BOOLEAN:
        xt_json_write_bool(json, value->integer != 0);
        break;
    case XT_AVRO_INT:
    case XT_AVRO_LONG:
        xt_json_write_int64(json, value->integer);
        break;
    case XT_AVRO_FLOAT:
        xt_json_write_float(json, (float)value->real);
        break;
    case XT_AVRO_DOUBLE:
        xt_json_write_double(json, value->real);
        break;
    case XT_AVRO_BYTES:
    case XT_AVRO_FIXED:
        write_bytes(json, value->bytes);
        break;
    case XT_AVRO_STRING:
    case XT_AVRO_ENUM:
        xt_json_write_view(json, xt_avro_as_view(value));
        break;
    default:
        write_children(json, value);
    }
}

void xt_avro_put_json(XtBuffer *out, const XtAvroValue *value)
{
    XtJsonWriter json = xt_json_writer(out);

    write_value(&json, value);
}
