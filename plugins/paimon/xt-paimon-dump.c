/* Metadata files as JSON, and the manifests of a snapshot. */
#include "xt-avro-show.h"
#include "xt-paimon-insight.h"
#include "xt-paimon-row.h"
#include "xt-paimon-version.h"
#include "xt-roaring-show.h"

#define VECTORS_KIND "paimon-deletion-vectors"

/* Returns: NULL for a file that is not Paimon's. */
static const char *kind_of(const char *location)
{
    static const struct {
        const char *prefix, *kind;
    } kinds[] = {
        { "snapshot-", "paimon-snapshot" },
        { "changelog-", "paimon-snapshot" },
        { "tag-", "paimon-tag" },
        { "schema-", "paimon-schema" },
        { "LATEST", "paimon-hint" },
        { "EARLIEST", "paimon-hint" },
        { "manifest-list-", "paimon-manifest-list" },
        { "manifest-", "paimon-manifest" },
        { "index-manifest-", "paimon-index-manifest" },
        { "index-", VECTORS_KIND },
    };
    XtView name = xt_location_name(xt_view_of(location));

    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (xt_view_has_prefix(name, kinds[i].prefix) && (!strchr(name.text, '.') || xt_view_has_prefix(name, "tag-")))
            return kinds[i].kind;
    }
    return NULL;
}

gboolean xt_paimon_knows_file(const char *location, XtView start)
{
    const char *kind = kind_of(location);

    /* Other index files hold hashes of keys. And Parquet's plugin can at least show a manifest's footer. */
    if (g_strcmp0(kind, VECTORS_KIND) == 0)
        return xt_view_has_prefix(start, "\1");
    return kind && !xt_view_has_prefix(start, "PAR1");
}

/* ---- Binary rows ---- */

/* The value of @name in the nearest record around @place that has one. */
static const XtAvroValue *find_above(const XtAvroPlace *place, const char *name)
{
    while (place && !xt_avro_get(place->value, name))
        place = place->up;
    return place ? xt_avro_get(place->value, name) : NULL;
}

static gboolean is_within(const XtAvroPlace *place, const char *name)
{
    return place->up && xt_view_is(place->up->name, name);
}

static void add_columns(GPtrArray *fields, const XtPaimonColumns *columns)
{
    for (guint i = 0; i < columns->count; i++)
        g_ptr_array_add(fields, (gpointer)columns->fields[i]);
}

/* A name that the schema lacks is a system column, and gives NULL. */
static void add_value_columns(GPtrArray *fields, const XtPaimonSchema *schema, const XtAvroPlace *place)
{
    const XtField *root = schema->fields->root;
    const XtAvroValue *names = find_above(place, "_VALUE_STATS_COLS");

    if (!names)
        names = find_above(place, "_WRITE_COLS");
    for (gsize i = 0; i < (names ? xt_avro_count(names) : root->child_count); i++)
        g_ptr_array_add(fields,
                        names ? xt_field_child(root, xt_avro_as_view(xt_avro_at(names, i))) : root->children[i]);
}

/* Adds the @fields of the row at @place. Returns: the schema that they are in; NULL if it is no row that we know. */
static const XtPaimonSchema *describe_row(const XtPaimonLog *log, const XtAvroPlace *place, GPtrArray *fields)
{
    gint position = xt_paimon_log_find_schema(log, xt_avro_as_long(find_above(place, "_SCHEMA_ID"), -1));
    const XtPaimonSchema *schema = log->schemas->pdata[position < 0 ? (gint)log->schemas->len - 1 : position];

    if (xt_view_is(place->name, "_PARTITION") || is_within(place, "_PARTITION_STATS"))
        add_columns(fields, &schema->partition);
    else if (position >= 0 && (xt_view_has_suffix(place->name, "_KEY") || is_within(place, "_KEY_STATS")))
        add_columns(fields, &schema->bucket_key);
    else if (position >= 0 && is_within(place, "_VALUE_STATS"))
        add_value_columns(fields, schema, place);
    else
        return NULL;
    return schema;
}

static gboolean write_row(XtJsonWriter *json, const XtPaimonRow *row, const XtPaimonSchema *schema,
                          const GPtrArray *fields)
{
    xt_json_begin_object(json);
    for (guint i = 0; i < row->count; i++) {
        const XtField *field = fields->pdata[i];
        const XtPaimonType *type = field ? xt_paimon_schema_type(schema, field) : NULL;
        XtNullable value;

        if (!field)
            continue;
        if (!xt_paimon_row_get(row, i, type, &value))
            return FALSE;
        xt_json_write_key(json, field->name);
        if (value.is_null)
            xt_json_write_null(json);
        else
            xt_value_put_json(&type->type, &value.value, xt_json_begin_number(json));
    }
    xt_json_end_object(json);
    return TRUE;
}

/* A row that does not fit its schema stays in hexadecimal. */
static gboolean show_row(XtJsonWriter *json, const XtAvroPlace *place, gpointer log)
{
    g_autoptr(GPtrArray) fields = NULL;
    g_auto(XtBuffer) text = { 0 };
    XtJsonWriter draft = xt_json_writer(&text);
    const XtPaimonSchema *schema;
    XtPaimonRow row;

    if (place->value->type->kind != XT_AVRO_BYTES || !xt_paimon_row_open(place->value->bytes, &row))
        return FALSE;
    fields = g_ptr_array_new();
    if (!(schema = describe_row(log, place, fields)) || (row.count && row.count != fields->len) ||
        !write_row(&draft, &row, schema, fields))
        return FALSE;
    xt_json_write_raw(json, xt_buffer_view(&text));
    return TRUE;
}

static gboolean dump_manifest(XtJob *job, const char *location, XtView content, XtJsonStream *out, GError **error)
{
    g_autofree char *root = xt_view_dup(xt_location_folder(xt_location_folder(xt_view_of(location))));
    g_autoptr(XtAvroReader) reader = xt_avro_reader_new(content, NULL, error);
    g_autoptr(XtPaimonLog) log = NULL;
    g_autoptr(GError) failure = NULL;

    if (!reader)
        return FALSE;
    if (!(log = xt_paimon_log_open(job, *root ? root : "/", &failure)) || !xt_paimon_log_read_schemas(log, &failure))
        xt_job_warn(job, "binary rows stay in hexadecimal: %s", failure->message);
    return xt_avro_dump(out, kind_of(location), reader, failure ? NULL : show_row, log, error);
}

gboolean xt_paimon_dump(XtJob *job, const char *location, XtJsonFunc func, gpointer data, GError **error)
{
    g_autoptr(GBytes) content = xt_io_read(job, location, error);
    g_auto(XtJsonStream) out = { func, data };
    const char *kind = kind_of(location);
    gboolean dumped;

    if (!content)
        return FALSE;
    if (strstr(kind, "manifest"))
        dumped = dump_manifest(job, location, xt_view_of_bytes(content), &out, error);
    else if (g_str_equal(kind, VECTORS_KIND))
        dumped = xt_roaring_dump_blobs(&out, kind, xt_view_of_bytes(content), error);
    else
        dumped = xt_json_stream_document(&out, kind, xt_view_of_bytes(content), error);
    return dumped || xt_json_stream_blame(&out, location, error);
}

/* ---- The manifests of a snapshot ---- */

typedef struct {
    const XtPaimonLog *log;
    XtJsonStream *out;
    const char *kind;
} Lister;

static gboolean list_manifest(const XtAvroValue *record, gpointer data, GError **error)
{
    const Lister *lister = data;
    g_autofree char *location = g_strdup_printf("%s/manifest/%.*s", lister->log->root,
                                                XT_VIEW_ARGS(xt_avro_as_view(xt_avro_get(record, "_FILE_NAME"))));
    XtJsonWriter *json = xt_json_stream_begin_file(lister->out, location, lister->kind,
                                                   xt_avro_as_long(xt_avro_get(record, "_FILE_SIZE"), -1));

    xt_json_member_count(json, "schema", xt_avro_as_long(xt_avro_get(record, "_SCHEMA_ID"), -1));
    xt_json_member_count(json, "filesAdded", xt_avro_as_long(xt_avro_get(record, "_NUM_ADDED_FILES"), -1));
    xt_json_member_count(json, "filesRemoved", xt_avro_as_long(xt_avro_get(record, "_NUM_DELETED_FILES"), -1));
    return xt_json_stream_end(lister->out, error);
}

/* Gives the file @name, which may be NULL, and with an @entry_kind the manifests that it lists. */
static gboolean list_file(const XtPaimonLog *log, XtJsonStream *out, const char *name, const char *kind,
                          const char *entry_kind, GError **error)
{
    g_autofree char *folder = xt_location_join(log->root, "manifest");
    g_autofree char *location = NULL;
    XtEntry entry;

    if (!name)
        return TRUE;
    if (!(location = xt_location_new(folder, name, error)) || !xt_io_stat(log->job, location, &entry, error))
        return FALSE;
    xt_json_stream_begin_file(out, location, kind, entry.size);
    return xt_json_stream_end(out, error) &&
           (!entry_kind ||
            xt_paimon_read_records(log->job, log->root, name, list_manifest, &(Lister){ log, out, entry_kind }, error));
}

gboolean xt_paimon_list_manifests(XtSnapshot *snapshot, XtJsonFunc func, gpointer data, GError **error)
{
    const XtPaimonVersion *version = snapshot->data;
    g_auto(XtJsonStream) out = { func, data };

    return list_file(version->log, &out, version->snapshot->base_list.name, "base list", "base", error) &&
           list_file(version->log, &out, version->snapshot->delta_list.name, "delta list", "delta", error) &&
           list_file(version->log, &out, version->snapshot->index_manifest, "index", NULL, error);
}
