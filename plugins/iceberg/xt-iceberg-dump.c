/* Metadata files as JSON, and the manifests of a snapshot. */
#include "xt-avro-reader.h"
#include "xt-iceberg-head.h"
#include "xt-iceberg-insight.h"
#include "xt-iceberg-show.h"
#include "xt-iceberg-source.h"
#include "xt-roaring-show.h"
#include "xt-roaring.h"

#define PUFFIN_MAGIC_BYTES 4
#define PUFFIN_TAIL_BYTES 12 /* the footer's length, flags and the magic */
#define PUFFIN_COMPRESSED_FOOTER 1
#define HINT_NAME "/version-hint.text"

static gboolean mentions(XtView text, const char *word)
{
    return memmem(text.data, text.len, word, strlen(word)) != NULL;
}

gboolean xt_iceberg_knows_file(const char *location, XtView start)
{
    /* The table's schema may come first in a manifest's header, and be longer than @start. */
    if (xt_avro_is_container(start))
        return mentions(start, "\"manifest_path\"") || mentions(start, "\"manifest_entry\"") ||
               mentions(start, "{\"type\":\"struct\",") || mentions(start, "partition-spec");
    return xt_view_has_prefix(start, XT_ICEBERG_PUFFIN_MAGIC) || g_str_has_suffix(location, ".puffin") ||
           g_str_has_suffix(location, HINT_NAME) || xt_iceberg_head_is_metadata_name(xt_view_of(location));
}

/* ---- Puffin ---- */

static JsonObject *read_puffin_footer(XtInput *input, GError **error)
{
    guint64 size = xt_input_size(input), end = size - MIN(size, PUFFIN_TAIL_BYTES), len;
    g_autoptr(GBytes) tail = xt_input_read(input, end, (gsize)(size - end), error);
    g_autoptr(GBytes) footer = NULL;
    XtView bytes;

    if (!tail)
        return NULL;
    bytes = xt_view_of_bytes(tail);
    if (end == 0 || !xt_view_has_suffix(bytes, XT_ICEBERG_PUFFIN_MAGIC) || (len = xt_load_le(bytes.data, 4)) > end ||
        len > XT_MAX_BLOCK_BYTES) {
        xt_fail(error, XT_ERROR_CORRUPT, "it does not end as a Puffin file does, so it is cut short or damaged");
        return NULL;
    }
    if (bytes.data[4] & PUFFIN_COMPRESSED_FOOTER) {
        xt_fail(error, XT_ERROR_REFUSED, "a compressed Puffin footer is not supported");
        return NULL;
    }
    footer = xt_input_read(input, end - len, (gsize)len, error);
    return footer ? xt_json_parse_object(xt_view_of_bytes(footer), error) : NULL;
}

static void write_member(JsonObject *object, const char *name, JsonNode *value, gpointer json)
{
    if (g_str_equal(name, "blobs"))
        return;
    xt_json_write_key(json, name);
    xt_json_write_node(json, value);
}

/* Sketches are only described. */
static gboolean dump_blob(XtInput *input, JsonObject *blob, XtJsonStream *out, GError **error)
{
    gint64 offset = xt_json_get_int64(blob, "offset", -1), len = xt_json_get_int64(blob, "length", -1);
    g_autoptr(XtBitmap) vector = NULL;
    g_autoptr(GBytes) bytes = NULL;

    json_object_foreach_member(blob, write_member, xt_json_stream_begin(out));
    if (!g_str_equal(xt_json_get_string(blob, "type", ""), "deletion-vector-v1"))
        return xt_json_stream_end(out, error);
    if (offset < PUFFIN_MAGIC_BYTES || (guint64)len > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "a blob has no valid offset or length");
    return (bytes = xt_input_read(input, (guint64)offset, (gsize)len, error)) &&
           (vector = xt_roaring_read_blob(xt_view_of_bytes(bytes), NULL, error)) && xt_roaring_dump(out, vector, error);
}

static gboolean dump_puffin(XtInput *input, XtJsonStream *out, GError **error)
{
    g_autoptr(JsonObject) footer = read_puffin_footer(input, error);
    JsonArray *blobs = footer ? xt_json_require_array(footer, "blobs", error) : NULL;

    if (!blobs)
        return FALSE;
    json_object_foreach_member(footer, write_member, xt_json_stream_begin_header(out, "iceberg-puffin"));
    if (!xt_json_stream_end(out, error))
        return FALSE;
    for (guint i = 0; i < xt_json_length(blobs); i++) {
        JsonObject *blob = xt_json_object_at(blobs, i, error);

        if (!blob || !dump_blob(input, blob, out, error))
            return FALSE;
    }
    return TRUE;
}

/* ---- Any file ---- */

static gboolean dump_file(XtJob *job, const char *location, XtJsonStream *out, GError **error)
{
    g_autoptr(XtInput) input = xt_input_open(job, location, -1, error);
    g_autoptr(GBytes) magic =
        input ? xt_input_read(input, 0, MIN(xt_input_size(input), PUFFIN_MAGIC_BYTES), error) : NULL;
    g_autoptr(GBytes) content = NULL;
    g_auto(XtBuffer) plain = { 0 };
    XtView text;

    if (!magic)
        return FALSE;
    if (xt_view_is(xt_view_of_bytes(magic), XT_ICEBERG_PUFFIN_MAGIC) || g_str_has_suffix(location, ".puffin"))
        return dump_puffin(input, out, error);
    if (!(content = xt_io_read(job, location, error)))
        return FALSE;
    text = xt_view_of_bytes(content);
    if (xt_avro_is_container(text))
        return xt_iceberg_show_avro(job, location, text, out, error);
    if (xt_view_has_prefix(text, "\x1f\x8b")) {
        if (!xt_decompress(XT_CODEC_GZIP, text, XT_MAX_DOCUMENT_BYTES, &plain, error))
            return FALSE;
        text = xt_buffer_view(&plain);
    }
    if (!g_str_has_suffix(location, HINT_NAME))
        return xt_json_stream_document(out, "iceberg-metadata", text, error);
    xt_json_write_key(xt_json_stream_begin_header(out, "iceberg-version-hint"), "text");
    xt_json_write_view(&out->json, text);
    return xt_json_stream_end(out, error);
}

gboolean xt_iceberg_dump(XtJob *job, const char *location, XtJsonFunc func, gpointer data, GError **error)
{
    g_auto(XtJsonStream) out = { func, data };

    return dump_file(job, location, &out, error) || xt_json_stream_blame(&out, location, error);
}

/* ---- The manifests of a snapshot ---- */

static gboolean list_manifest(XtJsonStream *out, const XtIcebergManifest *manifest, GError **error)
{
    XtJsonWriter *json = xt_json_stream_begin_file(out, manifest->location,
                                                   manifest->holds_deletes ? "deletes" : "data", manifest->length);

    xt_json_member_count(json, "spec", manifest->spec_id);
    xt_json_member_count(json, "sequence", manifest->sequence);
    xt_json_member_count(json, "filesAdded", manifest->files[XT_ICEBERG_ADDED]);
    xt_json_member_count(json, "filesKept", manifest->files[XT_ICEBERG_EXISTING]);
    xt_json_member_count(json, "filesRemoved", manifest->files[XT_ICEBERG_DELETED]);
    return xt_json_stream_end(out, error);
}

static gboolean list_list(XtJob *job, XtJsonStream *out, const char *path, GError **error)
{
    g_autofree char *location = xt_location_new(NULL, path, error);
    XtEntry entry;

    if (!location || !xt_io_stat(job, location, &entry, error))
        return FALSE;
    xt_json_stream_begin_file(out, location, "list", entry.size);
    return xt_json_stream_end(out, error);
}

gboolean xt_iceberg_manifests(XtSnapshot *snapshot, XtJsonFunc func, gpointer data, GError **error)
{
    XtIcebergVersion *version = snapshot->data;
    const char *path = version->snapshot ? xt_json_get_string(version->snapshot->json, "manifest-list", NULL) : NULL;
    g_auto(XtJsonStream) out = { func, data };
    const GPtrArray *list;

    if ((path && !list_list(version->view.job, &out, path, error)) || !(list = xt_iceberg_version_list(version, error)))
        return FALSE;
    for (guint i = 0; i < list->len; i++) {
        if (!list_manifest(&out, list->pdata[i], error))
            return FALSE;
    }
    return TRUE;
}

void xt_iceberg_native(const XtSnapshot *snapshot, char **path, char **schema)
{
    const XtIcebergMetadata *metadata = xt_iceberg_source_metadata(snapshot->source);
    g_auto(XtBuffer) text = { 0 };
    XtJsonWriter json = xt_json_writer(&text);

    xt_json_write_object(&json, xt_iceberg_metadata_schema(metadata, metadata->schema_id));
    *path = g_strdup(metadata->location);
    *schema = xt_buffer_steal_text(&text);
}
