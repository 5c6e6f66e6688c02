#include "xt-json-stream.h"

#include "xt-json-reader.h"
#include "xt-json-typed.h"

XtJsonWriter *xt_json_stream_begin(XtJsonStream *stream)
{
    stream->text.len = 0;
    stream->json = xt_json_writer(&stream->text);
    xt_json_begin_object(&stream->json);
    return &stream->json;
}

XtJsonWriter *xt_json_stream_begin_header(XtJsonStream *stream, const char *kind)
{
    xt_json_member_string(xt_json_stream_begin(stream), "kind", kind);
    return &stream->json;
}

void xt_json_member_count(XtJsonWriter *writer, const char *key, gint64 count)
{
    if (count < 0)
        xt_json_member_null(writer, key);
    else
        xt_json_member_int64(writer, key, count);
}

XtJsonWriter *xt_json_stream_begin_file(XtJsonStream *stream, const char *path, const char *kind, gint64 bytes)
{
    xt_json_member_string(xt_json_stream_begin(stream), "path", path);
    xt_json_member_string(&stream->json, "kind", kind);
    xt_json_member_count(&stream->json, "bytes", bytes);
    return &stream->json;
}

gboolean xt_json_stream_end(XtJsonStream *stream, GError **error)
{
    xt_json_end_object(&stream->json);
    stream->stopped = !stream->func(xt_buffer_view(&stream->text), stream->data, error);
    return !stream->stopped;
}

static gboolean is_among(XtView key, const char *const *keys)
{
    while (keys && *keys && !xt_view_is(key, *keys))
        keys++;
    return keys && *keys;
}

static void copy_value(XtJsonReader *reader, XtJsonWriter *writer, const char *const *embedded);

static void copy_members(XtJsonReader *reader, XtJsonWriter *writer, const char *const *embedded)
{
    XtView key;

    xt_json_enter_object(reader);
    while (xt_json_next_key(reader, &key)) {
        xt_json_write_key_view(writer, key);
        if (is_among(key, embedded) && xt_json_peek(reader) == XT_JSON_STRING)
            xt_json_write_embedded(writer, xt_json_read_string(reader));
        else
            copy_value(reader, writer, embedded);
    }
}

/* The reader bounds the depth. */
static void copy_value(XtJsonReader *reader, XtJsonWriter *writer, const char *const *embedded)
{
    XtJsonKind kind = xt_json_peek(reader);
    XtView raw;

    if (kind == XT_JSON_OBJECT) {
        xt_json_begin_object(writer);
        copy_members(reader, writer, embedded);
        xt_json_end_object(writer);
    } else if (kind == XT_JSON_ARRAY) {
        xt_json_begin_array(writer);
        xt_json_enter_array(reader);
        while (xt_json_next_element(reader))
            copy_value(reader, writer, embedded);
        xt_json_end_array(writer);
    } else {
        raw = xt_json_read_raw(reader);
        if (kind == XT_JSON_NUMBER && raw.len && !g_ascii_isdigit(raw.text[raw.len - 1]))
            xt_json_write_view(writer, raw); /* NaN or an infinity */
        else
            xt_json_write_raw(writer, raw);
    }
}

void xt_json_write_embedded(XtJsonWriter *writer, XtView text)
{
    g_auto(XtJsonReader) reader = { 0 };
    const XtJsonMark before = xt_json_mark(writer);

    if (xt_view_has_prefix(text, "{") || xt_view_has_prefix(text, "[")) {
        xt_json_reader_start(&reader, text, XT_JSON_ALLOW_NON_FINITE);
        copy_value(&reader, writer, NULL);
        if (xt_json_reader_finish(&reader, NULL))
            return;
        xt_json_take_back(writer, before);
    }
    xt_json_write_text(writer, text);
}

gboolean xt_json_stream_copy(XtJsonStream *stream, XtView text, const char *const *embedded, GError **error)
{
    XtJsonWriter *writer = xt_json_stream_begin(stream);
    g_auto(XtJsonReader) reader = { 0 };

    xt_json_reader_start(&reader, text, XT_JSON_ALLOW_NON_FINITE);
    if (xt_json_peek(&reader) == XT_JSON_OBJECT) {
        copy_members(&reader, writer, embedded);
    } else {
        xt_json_write_key(writer, "value");
        copy_value(&reader, writer, embedded);
    }
    return xt_json_reader_finish(&reader, error) && xt_json_stream_end(stream, error);
}

gboolean xt_json_stream_document(XtJsonStream *stream, const char *kind, XtView text, GError **error)
{
    xt_json_stream_begin_header(stream, kind);
    return xt_json_stream_end(stream, error) && xt_json_stream_copy(stream, text, NULL, error);
}

gboolean xt_json_stream_blame(const XtJsonStream *stream, const char *file, GError **error)
{
    if (!stream->stopped && error && *error && !strstr((*error)->message, file))
        g_prefix_error(error, "%s: ", file);
    return FALSE;
}

void xt_json_stream_clear(XtJsonStream *stream)
{
    xt_buffer_clear(&stream->text);
}
