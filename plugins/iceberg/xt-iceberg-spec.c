#include "xt-iceberg-spec.h"

#include "xt-number.h"

XtIcebergSpec *xt_iceberg_spec_new(gint32 id)
{
    XtIcebergSpec *spec = g_new0(XtIcebergSpec, 1);

    spec->id = id;
    return spec;
}

void xt_iceberg_spec_free(XtIcebergSpec *spec)
{
    if (!spec)
        return;
    for (guint i = 0; i < spec->count; i++) {
        g_free(spec->fields[i].name);
        g_free(spec->fields[i].transform_text);
    }
    g_free(spec->fields);
    g_free(spec);
}

static gboolean takes_width(XtTransform transform)
{
    return transform == XT_TRANSFORM_BUCKET || transform == XT_TRANSFORM_TRUNCATE;
}

static void bind(XtIcebergPartition *field, const XtField *source, XtTransform transform, gint32 width)
{
    gboolean keeps_type = transform == XT_TRANSFORM_IDENTITY || transform == XT_TRANSFORM_TRUNCATE;

    field->source = source;
    field->transform = transform;
    field->width = takes_width(transform) ? width : 0;
    field->type = keeps_type ? source->type : (XtType){ .kind = XT_TYPE_INT };
}

XtIcebergPartition *xt_iceberg_spec_add(XtIcebergSpec *spec, const XtField *source, XtTransform transform, gint32 width)
{
    const char *name = xt_transform_name(transform);
    XtIcebergPartition *field;

    spec->fields = g_renew(XtIcebergPartition, spec->fields, spec->count + 1);
    field = &spec->fields[spec->count++];
    *field = (XtIcebergPartition){ .source_id = source->id };
    field->transform_text = takes_width(transform) ? g_strdup_printf("%s[%d]", name, width) : g_strdup(name);
    bind(field, source, transform, width);
    return field;
}

static gboolean suits(XtTransform transform, XtTypeKind kind)
{
    if (transform == XT_TRANSFORM_IDENTITY || takes_width(transform))
        return TRUE;
    return kind == XT_TYPE_TIMESTAMP || (kind == XT_TYPE_DATE && transform != XT_TRANSFORM_HOUR);
}

static gboolean parse_width(XtView text, gint64 *width)
{
    return xt_view_has_prefix(text, "[") && xt_view_has_suffix(text, "]") &&
           xt_number_parse_between(xt_view_slice(text, 1, text.len - 2), 1, G_MAXINT32, width);
}

/* Iceberg's readers ignore a transform that they do not know, and so do we. */
static void bind_by_text(XtIcebergPartition *field, const XtField *source)
{
    for (XtTransform transform = XT_TRANSFORM_IDENTITY; transform <= XT_TRANSFORM_TRUNCATE; transform++) {
        const char *name = xt_transform_name(transform);
        gint64 width = 0;
        XtView rest;

        if (g_ascii_strncasecmp(field->transform_text, name, strlen(name)) != 0 || !suits(transform, source->type.kind))
            continue;
        rest = xt_view_of(field->transform_text + strlen(name));
        if (takes_width(transform) ? parse_width(rest, &width) : rest.len == 0)
            bind(field, source, transform, (gint32)width);
    }
}

static gboolean parse_field(JsonObject *json, const XtSchema *schema, XtIcebergPartition *field, GError **error)
{
    JsonArray *sources = xt_json_get_array(json, "source-ids");
    const XtField *source;
    gint64 only;

    if (!(field->name = g_strdup(xt_json_require_string(json, "name", error))) ||
        !(field->transform_text = g_strdup(xt_json_require_string(json, "transform", error))) ||
        (xt_json_get(json, "field-id") && !xt_json_require_int32(json, "field-id", &field->id, error)))
        return FALSE;
    field->source_id = XT_NO_ID;
    if (xt_json_length(sources) == 1 && xt_json_node_int64(xt_json_element(sources, 0), &only))
        field->source_id = (gint32)CLAMP(only, XT_NO_ID, G_MAXINT32);
    if (!sources && !xt_json_require_int32(json, "source-id", &field->source_id, error))
        return FALSE;
    source = field->source_id >= 0 ? xt_schema_find_id(schema, field->source_id) : NULL;
    if (source && source->column >= 0)
        bind_by_text(field, source);
    return TRUE;
}

static gboolean parse_spec(JsonObject *json, const XtSchema *schema, XtIcebergSpec *spec, GError **error)
{
    JsonArray *fields = xt_json_require_array(json, "fields", error);

    if (!fields || !xt_json_require_int32(json, "spec-id", &spec->id, error))
        return FALSE;
    spec->count = xt_json_length(fields);
    spec->fields = g_new0(XtIcebergPartition, spec->count);
    for (guint i = 0; i < spec->count; i++) {
        JsonObject *field = xt_json_object_at(fields, i, error);

        spec->fields[i].id = XT_ICEBERG_FIRST_PARTITION_ID + (gint32)i;
        if (!field || !parse_field(field, schema, &spec->fields[i], error))
            return FALSE;
    }
    return TRUE;
}

GPtrArray *xt_iceberg_specs_parse(const XtIcebergMetadata *metadata, const XtSchema *schema, GError **error)
{
    g_autoptr(GPtrArray) specs = g_ptr_array_new_with_free_func((GDestroyNotify)xt_iceberg_spec_free);

    for (guint i = 0; metadata && i < xt_json_length(metadata->specs); i++) {
        XtIcebergSpec *spec = xt_iceberg_spec_new(0);

        g_ptr_array_add(specs, spec);
        if (!parse_spec(xt_iceberg_object_at(metadata->specs, i), schema, spec, error)) {
            g_prefix_error(error, "%s: a partition spec: ", metadata->location);
            return NULL;
        }
    }
    return g_steal_pointer(&specs);
}

const XtIcebergSpec *xt_iceberg_specs_find(const GPtrArray *specs, gint64 id, guint *index)
{
    for (guint i = 0; i < specs->len; i++) {
        const XtIcebergSpec *spec = specs->pdata[i];

        if (spec->id != id)
            continue;
        if (index)
            *index = i;
        return spec;
    }
    return NULL;
}

gboolean xt_iceberg_spec_is_unpartitioned(const XtIcebergSpec *spec)
{
    for (guint i = 0; i < spec->count; i++)
        if (g_ascii_strcasecmp(spec->fields[i].transform_text, "void") != 0)
            return FALSE;
    return TRUE;
}

gboolean xt_iceberg_spec_is_bound(const XtIcebergSpec *spec)
{
    for (guint i = 0; i < spec->count; i++)
        if (!spec->fields[i].source)
            return FALSE;
    return TRUE;
}

char *xt_iceberg_spec_print_fields(const XtIcebergSpec *spec)
{
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    xt_json_begin_array(&json);
    for (guint i = 0; i < spec->count; i++) {
        xt_json_begin_object(&json);
        xt_json_member_string(&json, "name", spec->fields[i].name);
        xt_json_member_string(&json, "transform", spec->fields[i].transform_text);
        xt_json_member_int64(&json, "source-id", spec->fields[i].source_id);
        xt_json_member_int64(&json, "field-id", spec->fields[i].id);
        xt_json_end_object(&json);
    }
    xt_json_end_array(&json);
    return xt_buffer_steal_text(&out);
}
