#include "xt-hudi-schema.h"

#include "xt-encoding.h"
#include "xt-json-tree.h"

const char *const xt_hudi_meta_columns[XT_HUDI_META_COLUMN_COUNT] = {
    "_hoodie_commit_time",    "_hoodie_commit_seqno", XT_HUDI_RECORD_KEY_COLUMN,
    "_hoodie_partition_path", "_hoodie_file_name",
};

/* Any other logical type is read as its Avro type, as Spark does. */
static const struct {
    XtAvroKind kind;
    const char *name;
    XtType type;
} logical_types[] = {
    { XT_AVRO_INT, "date", { .kind = XT_TYPE_DATE } },
    { XT_AVRO_LONG, "timestamp-micros", { .kind = XT_TYPE_TIMESTAMP, .zoned = TRUE } },
    { XT_AVRO_LONG, "timestamp-millis", { .kind = XT_TYPE_TIMESTAMP, .zoned = TRUE, .unit = XT_UNIT_MILLIS } },
    { XT_AVRO_LONG, "local-timestamp-micros", { .kind = XT_TYPE_TIMESTAMP } },
    { XT_AVRO_LONG, "local-timestamp-millis", { .kind = XT_TYPE_TIMESTAMP, .unit = XT_UNIT_MILLIS } },
};

static const XtTypeKind plain_types[] = {
    [XT_AVRO_BOOLEAN] = XT_TYPE_BOOLEAN, [XT_AVRO_INT] = XT_TYPE_INT,       [XT_AVRO_LONG] = XT_TYPE_LONG,
    [XT_AVRO_FLOAT] = XT_TYPE_FLOAT,     [XT_AVRO_DOUBLE] = XT_TYPE_DOUBLE, [XT_AVRO_BYTES] = XT_TYPE_BINARY,
    [XT_AVRO_STRING] = XT_TYPE_STRING,   [XT_AVRO_RECORD] = XT_TYPE_STRUCT, [XT_AVRO_ENUM] = XT_TYPE_STRING,
    [XT_AVRO_ARRAY] = XT_TYPE_LIST,      [XT_AVRO_MAP] = XT_TYPE_MAP,       [XT_AVRO_FIXED] = XT_TYPE_FIXED,
};

static gboolean is_uuid(const XtAvroType *avro)
{
    return avro->width == XT_UUID_BYTES &&
           (g_strcmp0(avro->logical_type, "uuid") == 0 ||
            g_strcmp0(xt_avro_attribute_text(avro->attributes, "xtableLogicalType"), "uuid") == 0);
}

static void restore_true_type(const XtAvroType *avro, XtType *type)
{
    const char *name = xt_avro_attribute_text(avro->attributes, XT_HUDI_TRUE_TYPE_KEY);

    if (name && type->kind == XT_TYPE_DECIMAL)
        *type = (XtType){ .kind = g_str_equal(name, "long") ? XT_TYPE_LONG : XT_TYPE_INT };
    else if (name && type->kind == XT_TYPE_TIMESTAMP)
        type->zoned = FALSE;
}

gboolean xt_hudi_type_from_avro(const XtAvroType *avro, XtType *type, GError **error)
{
    if (avro->kind == XT_AVRO_NULL || avro->kind == XT_AVRO_UNION)
        return xt_fail(error, XT_ERROR_REFUSED, "no other format has %s; give the column one plain type",
                       avro->kind == XT_AVRO_NULL ? "a type that is only null" : "a union of several types");
    *type = (XtType){ .kind = plain_types[avro->kind] };
    for (gsize i = 0; avro->logical_type && i < G_N_ELEMENTS(logical_types); i++) {
        if (avro->kind == logical_types[i].kind && g_str_equal(avro->logical_type, logical_types[i].name))
            *type = logical_types[i].type;
    }
    if ((avro->kind == XT_AVRO_BYTES || avro->kind == XT_AVRO_FIXED) && g_strcmp0(avro->logical_type, "decimal") == 0) {
        if (avro->precision < 1 || avro->precision > XT_MAX_DECIMAL_DIGITS || avro->scale < 0 ||
            avro->scale > avro->precision)
            return xt_fail(error, XT_ERROR_REFUSED, "no other format has decimal(%d,%d)", avro->precision, avro->scale);
        *type = (XtType){ .kind = XT_TYPE_DECIMAL, .precision = avro->precision, .scale = avro->scale };
    } else if (avro->kind == XT_AVRO_FIXED) {
        *type = is_uuid(avro) ? (XtType){ .kind = XT_TYPE_UUID }
                              : (XtType){ .kind = XT_TYPE_FIXED, .length = (gint32)MIN(avro->width, G_MAXINT32) };
    }
    restore_true_type(avro, type);
    return TRUE;
}

/* A named type may be used many times, or inside itself, so the tree can be far larger than its text. */
typedef struct {
    guint depth;
    guint fields;
} Extent;

static gboolean add_children(XtField *parent, const XtAvroType *avro, Extent *extent, GError **error);

static XtField *add_field(XtField *parent, const char *name, const XtAvroType *avro, Extent *extent, GError **error)
{
    XtField *field;
    XtType type;

    if (!xt_hudi_type_from_avro(xt_avro_non_null(avro), &type, error)) {
        g_prefix_error(error, "column \"%s\": ", name);
        return NULL;
    }
    if (++extent->depth > XT_MAX_SCHEMA_DEPTH || ++extent->fields > XT_MAX_FIELDS) {
        xt_fail(error, XT_ERROR_REFUSED, "column \"%s\": the schema %s", name,
                extent->fields > XT_MAX_FIELDS ? XT_PAST_FIELDS : "contains itself, or " XT_PAST_SCHEMA_DEPTH);
        return NULL;
    }
    field = xt_field_add(parent, name, type);
    field->required = !xt_avro_is_nullable(avro);
    if (!add_children(field, xt_avro_non_null(avro), extent, error))
        return NULL;
    extent->depth--;
    return field;
}

static gboolean add_children(XtField *parent, const XtAvroType *avro, Extent *extent, GError **error)
{
    if (avro->kind == XT_AVRO_ARRAY)
        return add_field(parent, "element", avro->items, extent, error) != NULL;
    if (avro->kind == XT_AVRO_MAP) {
        xt_field_add(parent, "key", (XtType){ .kind = XT_TYPE_STRING })->required = TRUE;
        return add_field(parent, "value", avro->items, extent, error) != NULL;
    }
    for (guint i = 0; avro->kind == XT_AVRO_RECORD && i < avro->count; i++) {
        const XtAvroField *member = &avro->fields[i];
        XtField *field = add_field(parent, member->name, member->type, extent, error);

        if (!field)
            return FALSE;
        field->comment = member->doc && *member->doc ? g_strdup(member->doc) : NULL;
    }
    return TRUE;
}

static void assign_ids(XtField *parent, JsonArray *mappings)
{
    for (guint i = 0; i < xt_json_length(mappings); i++) {
        JsonObject *mapping = xt_json_node_object(xt_json_element(mappings, i));
        XtField *field = xt_field_child(parent, xt_view_of(xt_json_get_string(mapping, "name", "")));
        gint64 id = xt_json_get_int64(mapping, "id", XT_NO_ID);

        if (!field || id < 0 || id > G_MAXINT32)
            continue;
        field->id = (gint32)id;
        assign_ids(field, xt_json_get_array(mapping, "fields"));
    }
}

static gboolean track_ids(XtSchema *schema, const XtAvroType *avro, GError **error)
{
    const XtAvroAttribute *property = xt_avro_attribute(avro->attributes, "hudi_id_tracking");
    g_autoptr(JsonObject) tracking = NULL;

    if (!property)
        return TRUE;
    if (!(tracking = xt_json_parse_object(property->string.text ? property->string : property->json, error))) {
        g_prefix_error(error, "hudi_id_tracking: ");
        return FALSE;
    }
    assign_ids(schema->root, xt_json_get_array(tracking, "idMappings"));
    return TRUE;
}

static XtSchema *convert(const XtAvroType *avro, gboolean meta_columns, GError **error)
{
    g_autoptr(XtSchema) schema = xt_schema_new();
    Extent extent = { 0 };

    avro = xt_avro_non_null(avro);
    if (avro->kind != XT_AVRO_RECORD) {
        xt_fail(error, XT_ERROR_CORRUPT, "the schema is no record");
        return NULL;
    }
    for (gsize i = 0; meta_columns && i < XT_HUDI_META_COLUMN_COUNT; i++) {
        if (!xt_avro_find_field(avro, xt_hudi_meta_columns[i]))
            xt_field_add(schema->root, xt_hudi_meta_columns[i], (XtType){ .kind = XT_TYPE_STRING });
    }
    if (!add_children(schema->root, avro, &extent, error) || !track_ids(schema, avro, error))
        return NULL;
    return g_steal_pointer(&schema);
}

XtSchema *xt_hudi_schema_from_avro(const XtAvroType *avro, GError **error)
{
    return convert(avro, FALSE, error);
}

XtSchema *xt_hudi_schema_with_meta_columns(const XtAvroType *avro, GError **error)
{
    return convert(avro, TRUE, error);
}
