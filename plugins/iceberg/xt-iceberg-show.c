#include "xt-iceberg-show.h"

#include "xt-avro-show.h"
#include "xt-iceberg-entry.h"
#include "xt-iceberg-head.h"
#include "xt-iceberg-schema.h"
#include "xt-iceberg-spec.h"
#include "xt-iceberg-value.h"
#include "xt-json-typed.h"

/* How far above a manifest its table's root may be: metadata/, or a sync's side folder. */
#define MAX_FOLDERS_UP 3

/* The columns of a position delete file, and those of row lineage. */
static const XtField *const reserved_fields[] = {
    &(const XtField){ .path = "file_path", .type.kind = XT_TYPE_STRING, .id = XT_ICEBERG_PATH_ID },
    &(const XtField){ .path = "pos", .type.kind = XT_TYPE_LONG, .id = XT_ICEBERG_POSITION_ID },
    &(const XtField){ .path = "_row_id", .type.kind = XT_TYPE_LONG, .id = G_MAXINT32 - 107 },
    &(const XtField){ .path = "_last_updated_sequence_number", .type.kind = XT_TYPE_LONG, .id = G_MAXINT32 - 108 },
};

typedef struct {
    XtJob *job;
    const char *location;
    GPtrArray *schemas; /* the header's, and then the table's, newest first */
    GPtrArray *specs;   /* for each of the table's schemas, its specs bound to that */
    gboolean looked_nearby;
} Types;

static void types_clear(Types *types)
{
    g_ptr_array_unref(types->specs);
    g_ptr_array_unref(types->schemas);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Types, types_clear)

static void add_header_schema(Types *types, XtView text)
{
    g_autoptr(JsonObject) json = text.data ? xt_json_parse_object(text, NULL) : NULL;
    g_autoptr(XtSchema) schema = json ? xt_iceberg_schema_parse(json, FALSE, NULL) : NULL;

    if (schema && xt_schema_seal(schema, NULL))
        g_ptr_array_add(types->schemas, g_steal_pointer(&schema));
}

static XtIcebergMetadata *find_table(XtJob *job, XtView location)
{
    for (guint up = 0; up < MAX_FOLDERS_UP && (location = xt_location_folder(location)).len > 1; up++) {
        g_autofree char *root = xt_view_dup(location);
        g_auto(XtIcebergHead) head = { 0 };

        if (xt_iceberg_head_find(job, root, &head, NULL) && head.file)
            return xt_iceberg_metadata_read(job, head.file, NULL);
    }
    return NULL;
}

static void look_nearby(Types *types)
{
    g_autoptr(XtIcebergMetadata) metadata = NULL;

    if (types->looked_nearby)
        return;
    types->looked_nearby = TRUE;
    if (!(metadata = find_table(types->job, xt_view_of(types->location)))) {
        xt_job_warn(types->job, "no readable table metadata lies near %s, so some bounds stay in hexadecimal",
                    types->location);
        return;
    }
    for (guint i = xt_json_length(metadata->schemas); i-- > 0;) {
        XtSchema *schema = xt_iceberg_schema_at(metadata, i, NULL);
        GPtrArray *specs = schema ? xt_iceberg_specs_parse(metadata, schema, NULL) : NULL;

        if (schema)
            g_ptr_array_add(types->schemas, schema);
        if (specs)
            g_ptr_array_add(types->specs, specs);
    }
}

static const XtField *find_column(Types *types, gint64 id)
{
    for (gsize i = 0; i < G_N_ELEMENTS(reserved_fields); i++) {
        if (reserved_fields[i]->id == id)
            return reserved_fields[i];
    }
    for (guint i = 0; id >= 0 && id <= XT_ICEBERG_MAX_FIELD_ID; i++) {
        const XtField *field;

        if (i == types->schemas->len)
            look_nearby(types);
        if (i == types->schemas->len)
            break;
        if ((field = xt_schema_find_id(types->schemas->pdata[i], (gint32)id)))
            return field;
    }
    return NULL;
}

static const XtIcebergPartition *find_partition(Types *types, gint64 spec_id, gsize position)
{
    look_nearby(types);
    for (guint i = 0; i < types->specs->len; i++) {
        const XtIcebergSpec *spec = xt_iceberg_specs_find(types->specs->pdata[i], spec_id, NULL);

        if (spec && position < spec->count && spec->fields[position].source)
            return &spec->fields[position];
    }
    return NULL;
}

/* @type may be NULL. */
static void show_bound(XtJsonWriter *json, const XtType *type, XtView bytes)
{
    XtValue value;

    if (type && xt_type_holds(type) != XT_HOLDS_CHILDREN && xt_iceberg_value_decode(type, bytes, &value))
        xt_value_put_json(type, &value, xt_json_begin_number(json));
    else
        xt_json_write_bytes(json, bytes);
}

/* Avro has no maps with numbers for keys, so those by column id are arrays of pairs. */
static gboolean show_by_column(XtJsonWriter *json, const XtAvroValue *pairs, Types *types)
{
    const XtAvroType *pair = xt_avro_non_null(pairs->type->items);

    if (!xt_avro_find_field(pair, "key") || !xt_avro_find_field(pair, "value"))
        return FALSE;
    xt_json_begin_object(json);
    for (gsize i = 0; i < pairs->count; i++) {
        gint64 id = xt_avro_as_long(xt_avro_get(xt_avro_at(pairs, i), "key"), -1);
        const XtAvroValue *value = xt_avro_get(xt_avro_at(pairs, i), "value");
        const XtField *column = find_column(types, id);
        g_autofree char *number = column ? NULL : g_strdup_printf("%" G_GINT64_FORMAT, id);

        xt_json_write_key(json, column ? column->path : number);
        if (value && value->type->kind == XT_AVRO_BYTES)
            show_bound(json, column ? &column->type : NULL, value->bytes);
        else
            xt_avro_show(json, value, NULL, NULL);
    }
    xt_json_end_object(json);
    return TRUE;
}

/* @place is a bound in an item of a manifest's "partitions". */
static void show_summary_bound(XtJsonWriter *json, const XtAvroPlace *place, Types *types)
{
    static const XtType date = { .kind = XT_TYPE_DATE };
    const XtAvroPlace *summaries = place->up->up;
    const XtIcebergPartition *field =
        find_partition(types, xt_avro_as_long(xt_avro_get(summaries->up->value, "partition_spec_id"), -1),
                       (gsize)(place->up->value - summaries->value->children));

    show_bound(json, !field ? NULL : field->transform == XT_TRANSFORM_DAY ? &date : &field->type, place->value->bytes);
}

static gboolean show(XtJsonWriter *json, const XtAvroPlace *place, gpointer types)
{
    const XtAvroPlace *outer = place->up ? place->up->up : NULL;

    if (place->value->type->kind == XT_AVRO_ARRAY)
        return show_by_column(json, place->value, types);
    if (place->value->type->kind != XT_AVRO_BYTES || !outer || !outer->up || !xt_view_is(outer->name, "partitions") ||
        outer->value->type->kind != XT_AVRO_ARRAY)
        return FALSE;
    show_summary_bound(json, place, types);
    return TRUE;
}

gboolean xt_iceberg_show_avro(XtJob *job, const char *location, XtView content, XtJsonStream *out, GError **error)
{
    g_autoptr(XtAvroReader) reader = xt_avro_reader_new(content, NULL, error);
    g_auto(Types) types = { job, location, g_ptr_array_new_with_free_func((GDestroyNotify)xt_schema_unref),
                            g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref) };
    gboolean is_list;

    if (!reader)
        return FALSE;
    is_list = xt_avro_find_field(xt_avro_schema_root(xt_avro_reader_schema(reader)), "manifest_path") != NULL;
    add_header_schema(&types, xt_avro_reader_meta(reader, "schema"));
    return xt_avro_dump(out, is_list ? "iceberg-manifest-list" : "iceberg-manifest", reader, show, &types, error);
}
