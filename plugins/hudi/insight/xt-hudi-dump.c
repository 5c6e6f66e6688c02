/* Metadata files as JSON, and which of them make up a version. */
#include "xt-hudi-insight.h"
#include "xt-hudi-name.h"
#include "xt-hudi-show.h"
#include "xt-hudi-snapshot.h"
#include "xt-json-typed.h"
#include "xt-location.h"
#include "xt-parquet-show.h"

#define DIGITS "0123456789"
#define SHORTEST_TIME 14

typedef enum {
    KIND_NONE,
    KIND_PROPERTIES,
    KIND_INSTANT,
    KIND_HISTORY, /* archived instants, since table version 8 */
    KIND_DOCUMENT,
    KIND_LOG,
    KIND_HFILE,
} Kind;

static gboolean is_instant_name(const char *name)
{
    const char *suffix = name + strspn(name, DIGITS "_");

    if (strspn(name, DIGITS) < SHORTEST_TIME || *suffix++ != '.')
        return FALSE;
    for (XtHudiAction action = XT_HUDI_COMMIT; action <= XT_HUDI_INDEXING; action++) {
        if (g_str_has_prefix(suffix, xt_hudi_action_name(action)))
            return TRUE;
    }
    return g_str_equal(suffix, "inflight") || g_str_has_prefix(suffix, "schemacommit");
}

static Kind kind_of(const char *location)
{
    XtView name = xt_location_name(xt_view_of(location));
    XtView folder = xt_location_name(xt_location_folder(xt_view_of(location)));
    XtHudiName parts = xt_hudi_name_parse(name);

    if (xt_view_has_suffix(name, ".crc"))
        return KIND_NONE;
    if (xt_view_has_prefix(name, "hoodie.properties") || xt_view_is(name, XT_HUDI_PARTITION_MARKER))
        return KIND_PROPERTIES;
    if (is_instant_name(name.text))
        return KIND_INSTANT;
    if (parts.kind == XT_HUDI_NAME_LOG || parts.kind == XT_HUDI_NAME_CHANGE_LOG ||
        xt_view_has_prefix(name, ".commits_.archive."))
        return KIND_LOG;
    if (xt_view_has_suffix(name, ".hfile"))
        return KIND_HFILE;
    if (xt_view_is(folder, "history") && g_str_equal(name.text + strspn(name.text, DIGITS "_"), ".parquet"))
        return KIND_HISTORY;
    if (strstr(location, "/" XT_HUDI_FOLDER "/") &&
        (xt_view_has_suffix(name, ".json") || xt_view_has_suffix(name, ".hashing_meta") ||
         xt_view_has_prefix(name, "manifest_") || xt_view_is(name, "_version_")))
        return KIND_DOCUMENT;
    return KIND_NONE;
}

gboolean xt_hudi_knows_file(const char *location, XtView start)
{
    return kind_of(location) != KIND_NONE || xt_view_has_prefix(start, "#HUDI#");
}

static gboolean dump_properties(XtView content, XtJsonStream *out, GError **error)
{
    g_autoptr(GHashTable) values = xt_hudi_properties_parse(content, error);
    g_autoptr(GList) keys = values ? g_list_sort(g_hash_table_get_keys(values), (GCompareFunc)g_strcmp0) : NULL;

    xt_json_stream_begin_header(out, "hudi-properties");
    if (!values || !xt_json_stream_end(out, error))
        return FALSE;
    xt_json_stream_begin(out);
    for (const GList *key = keys; key; key = key->next)
        xt_json_member_string(&out->json, key->data, g_hash_table_lookup(values, key->data));
    return xt_json_stream_end(out, error);
}

/* The files of pending instants are often empty. */
static gboolean dump_instant(XtView content, XtJsonStream *out, GError **error)
{
    g_autoptr(XtAvroReader) reader = NULL;

    if (xt_avro_is_container(content))
        return (reader = xt_avro_reader_new(content, NULL, error)) &&
               xt_avro_dump(out, "hudi-instant", reader, NULL, NULL, error);
    if (content.len)
        return xt_json_stream_document(out, "hudi-instant", content, error);
    xt_json_stream_begin_header(out, "hudi-instant");
    return xt_json_stream_end(out, error);
}

static gboolean show_first_record(const XtAvroValue *record, gpointer data, GError **error)
{
    XtBuffer *text = data;
    XtJsonWriter json = xt_json_writer(text);

    if (text->len == 0)
        xt_avro_show(&json, record, NULL, NULL);
    return TRUE;
}

/* An archived instant keeps the content of its files in binary columns. */
static gboolean show_archived(XtJsonWriter *json, const XtParquetField *leaf, const XtParquetValue *value)
{
    g_autoptr(XtAvroReader) reader = NULL;
    g_auto(XtBuffer) text = { 0 };

    if (leaf->type != XT_PARQUET_BYTE_ARRAY || leaf->logical.kind != XT_PARQUET_LOGICAL_NONE)
        return FALSE;
    if ((reader = xt_avro_reader_new(value->bytes, NULL, NULL)) &&
        xt_avro_for_each(reader, show_first_record, &text, NULL) && text.len)
        xt_json_write_raw(json, xt_buffer_view(&text));
    else
        xt_json_write_embedded(json, value->bytes);
    return TRUE;
}

static gboolean dump_file(XtJob *job, const char *location, XtJsonStream *out, GError **error)
{
    Kind kind = kind_of(location);
    g_autoptr(XtHudiLog) log = NULL;
    g_autoptr(XtInput) input = NULL;
    g_autoptr(GBytes) content = NULL;

    if (kind == KIND_LOG || kind == KIND_NONE)
        return (log = xt_hudi_log_open(job, location, -1, error)) && xt_hudi_show_log(log, out, error);
    if (kind == KIND_HFILE)
        return (input = xt_input_open(job, location, -1, error)) && xt_hudi_show_hfile(input, out, error);
    if (kind == KIND_HISTORY)
        return (input = xt_input_open(job, location, -1, error)) &&
               xt_parquet_dump_rows(out, "hudi-history",
                                    &(XtParquetInput){ xt_input_size(input), xt_input_read_func, input }, show_archived,
                                    error);
    if (!(content = xt_io_read(job, location, error)))
        return FALSE;
    if (kind == KIND_DOCUMENT)
        return xt_json_stream_document(out, "hudi-document", xt_view_of_bytes(content), error);
    return (kind == KIND_INSTANT ? dump_instant : dump_properties)(xt_view_of_bytes(content), out, error);
}

gboolean xt_hudi_dump(XtJob *job, const char *location, XtJsonFunc func, gpointer data, GError **error)
{
    g_auto(XtJsonStream) out = { func, data };

    return dump_file(job, location, &out, error) || xt_json_stream_blame(&out, location, error);
}

/* ---- The files of a version ---- */

static gboolean list_file(XtJob *job, XtJsonStream *out, const char *location, const char *kind, XtView time,
                          GError **error)
{
    XtEntry entry;

    if (!xt_io_stat(job, location, &entry, error))
        return FALSE;
    xt_json_member_view(xt_json_stream_begin_file(out, location, kind, entry.size), "instant", time);
    return xt_json_stream_end(out, error);
}

/* @index may be NULL. */
static gboolean list_index(XtJob *job, XtJsonStream *out, const XtHudiIndex *index, const char *name, GError **error)
{
    const GPtrArray *locations = index ? xt_hudi_index_locations(index) : NULL;

    for (guint i = 0; locations && i < locations->len; i++) {
        XtHudiName parts = xt_hudi_name_parse(xt_location_name(xt_view_of(locations->pdata[i])));
        g_autofree char *kind = g_strconcat(name, parts.kind == XT_HUDI_NAME_LOG ? " log" : " base", NULL);

        if (!list_file(job, out, locations->pdata[i], kind, parts.time, error))
            return FALSE;
    }
    return TRUE;
}

/* The metadata table lists the files of all versions, so each version is read from its newest state. */
gboolean xt_hudi_manifests(XtSnapshot *loaded, XtJsonFunc func, gpointer data, GError **error)
{
    const XtHudiSnapshot *snapshot = loaded->data;
    XtHudiTable *table = snapshot->source;
    g_autoptr(GPtrArray) commits = xt_hudi_table_list_commits(table, snapshot->version);
    g_auto(XtJsonStream) out = { func, data };
    g_autoptr(XtHudiIndex) stats = NULL;
    XtHudiMetadata *metadata;

    for (guint i = 0; i < commits->len; i++) {
        const XtHudiInstant *commit = commits->pdata[i];
        g_autofree char *location = xt_hudi_timeline_locate(table->timeline, commit);

        if (!list_file(table->job, &out, location, xt_hudi_action_name(commit->action), xt_view_of(commit->time),
                       error))
            return FALSE;
    }
    if (!xt_hudi_table_metadata(table, snapshot->external, &metadata, error))
        return FALSE;
    return !metadata || (list_index(table->job, &out, xt_hudi_metadata_files(metadata), XT_HUDI_FILES_INDEX, error) &&
                         xt_hudi_metadata_open_stats(metadata, &stats, error) &&
                         list_index(table->job, &out, stats, XT_HUDI_STATS_INDEX, error));
}

void xt_hudi_native(const XtSnapshot *loaded, char **path, char **schema)
{
    *path = xt_location_join(loaded->source->root, XT_HUDI_FOLDER);
    *schema = g_strdup(((const XtHudiSnapshot *)loaded->data)->avro);
}
