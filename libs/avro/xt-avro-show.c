#include "xt-avro-show.h"

#include "xt-json-typed.h"

typedef struct {
    XtJsonWriter *json;
    XtAvroShowFunc show;
    gpointer data;
    XtJsonStream *stream; /* of a whole file */
} Showing;

static gboolean show_count(XtJsonWriter *json, const XtAvroValue *value, const char *logical_type)
{
    /* Iceberg has its own way to say that a timestamp is local. */
    gboolean zoned = xt_avro_attribute_boolean(value->type->attributes, "adjust-to-utc", TRUE);
    XtTicks unit = g_str_has_suffix(logical_type, "-millis")  ? XT_TICKS_MILLIS
                   : g_str_has_suffix(logical_type, "-nanos") ? XT_TICKS_NANOS
                                                              : XT_TICKS_MICROS;

    if (g_str_equal(logical_type, "date"))
        xt_json_write_date(json, value->integer);
    else if (g_str_has_prefix(logical_type, "time-"))
        xt_json_write_time(json, value->integer, unit);
    else if (g_str_has_prefix(logical_type, "timestamp-"))
        xt_json_write_timestamp(json, value->integer, unit, zoned);
    else if (g_str_has_prefix(logical_type, "local-timestamp-"))
        xt_json_write_timestamp(json, value->integer, unit, FALSE);
    else
        return FALSE;
    return TRUE;
}

gboolean xt_avro_show_as(XtJsonWriter *json, const XtAvroValue *value, const char *logical_type, gint32 scale)
{
    XtAvroKind kind = value && logical_type ? value->type->kind : XT_AVRO_NULL;

    if (kind == XT_AVRO_INT || kind == XT_AVRO_LONG)
        return show_count(json, value, logical_type);
    if ((kind == XT_AVRO_BYTES || kind == XT_AVRO_FIXED) && g_str_equal(logical_type, "decimal"))
        xt_json_write_decimal_bytes(json, value->bytes, scale);
    else if (kind == XT_AVRO_FIXED && g_str_equal(logical_type, "uuid"))
        xt_json_write_uuid(json, value->bytes);
    else
        return FALSE;
    return TRUE;
}

static void show_value(const Showing *showing, const XtAvroPlace *place);

static void show_children(const Showing *showing, const XtAvroPlace *place)
{
    for (gsize i = 0; i < place->value->count; i++) {
        XtAvroPlace child = { xt_avro_at(place->value, i), xt_avro_key_at(place->value, i), place };

        if (place->value->type->kind != XT_AVRO_ARRAY)
            xt_json_write_key_view(showing->json, child.name);
        show_value(showing, &child);
    }
}

/* The decoder has bounded the depth. */
static void show_value(const Showing *showing, const XtAvroPlace *place)
{
    const XtAvroValue *value = place->value;
    XtAvroKind kind = value ? value->type->kind : XT_AVRO_NULL;
    XtJsonWriter *json = showing->json;

    if (kind != XT_AVRO_NULL && ((showing->show && showing->show(json, place, showing->data)) ||
                                 xt_avro_show_as(json, value, value->type->logical_type, value->type->scale)))
        return;
    if (kind == XT_AVRO_BYTES || kind == XT_AVRO_FIXED) {
        xt_json_write_bytes(json, value->bytes);
    } else if (kind == XT_AVRO_RECORD || kind == XT_AVRO_MAP || kind == XT_AVRO_ARRAY) {
        (kind == XT_AVRO_ARRAY ? xt_json_begin_array : xt_json_begin_object)(json);
        show_children(showing, place);
        (kind == XT_AVRO_ARRAY ? xt_json_end_array : xt_json_end_object)(json);
    } else {
        xt_avro_put_json(xt_json_begin_number(json), value);
    }
}

void xt_avro_show(XtJsonWriter *json, const XtAvroValue *value, XtAvroShowFunc show, gpointer data)
{
    show_value(&(Showing){ json, show, data }, &(XtAvroPlace){ value });
}

static gboolean dump_record(const XtAvroValue *record, gpointer data, GError **error)
{
    const Showing *showing = data;
    XtAvroPlace place = { record };

    xt_json_stream_begin(showing->stream);
    if (record && record->type->kind == XT_AVRO_RECORD) {
        show_children(showing, &place);
    } else {
        xt_json_write_key(showing->json, "value");
        show_value(showing, &place);
    }
    return xt_json_stream_end(showing->stream, error);
}

gboolean xt_avro_dump(XtJsonStream *out, const char *kind, XtAvroReader *reader, XtAvroShowFunc show, gpointer data,
                      GError **error)
{
    Showing showing = { xt_json_stream_begin_header(out, kind), show, data, out };
    gsize count;
    const XtAvroMeta *meta = xt_avro_reader_all_meta(reader, &count);

    xt_json_member_object(showing.json, "metadata");
    for (gsize i = 0; i < count; i++) {
        xt_json_write_key_view(showing.json, meta[i].key);
        xt_json_write_embedded(showing.json, meta[i].value);
    }
    xt_json_end_object(showing.json);
    return xt_json_stream_end(out, error) && xt_avro_for_each(reader, dump_record, &showing, error);
}
