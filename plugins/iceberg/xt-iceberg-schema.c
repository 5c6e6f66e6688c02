#include "xt-iceberg-schema.h"

static const struct {
    const char *name;
    XtType type;
} plain_types[] = {
    { "boolean", { .kind = XT_TYPE_BOOLEAN } },
    { "int", { .kind = XT_TYPE_INT } },
    { "long", { .kind = XT_TYPE_LONG } },
    { "float", { .kind = XT_TYPE_FLOAT } },
    { "double", { .kind = XT_TYPE_DOUBLE } },
    { "date", { .kind = XT_TYPE_DATE } },
    { "time", { .kind = XT_TYPE_TIME } },
    { "timestamp", { .kind = XT_TYPE_TIMESTAMP } },
    { "timestamptz", { .kind = XT_TYPE_TIMESTAMP, .zoned = TRUE } },
    { "string", { .kind = XT_TYPE_STRING } },
    { "uuid", { .kind = XT_TYPE_UUID } },
    { "binary", { .kind = XT_TYPE_BINARY } },
};

/* How JSON names the parts of one field. */
typedef struct {
    const char *id, *type, *required;
} Keys;

static const Keys member_keys = { "id", "type", "required" };
static const Keys element_keys = { "element-id", "element", "element-required" };
static const Keys key_keys = { "key-id", "key", NULL };
static const Keys value_keys = { "value-id", "value", "value-required" };

/* Reads a number and the character @end, with any spaces. Returns: what follows, or NULL. */
static const char *parse_argument(const char *text, char end, gint32 *out)
{
    char *rest;
    gint64 value = g_ascii_strtoll(text, &rest, 10);

    if (rest == text || value < 0 || value > G_MAXINT32)
        return NULL;
    *out = (gint32)value;
    rest += strspn(rest, " ");
    return *rest == end ? rest + 1 : NULL;
}

static gboolean parse_primitive(const char *name, XtType *type)
{
    const char *rest = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(plain_types); i++) {
        if (g_ascii_strcasecmp(name, plain_types[i].name) == 0) {
            *type = plain_types[i].type;
            return TRUE;
        }
    }
    if (g_str_has_prefix(name, "fixed[")) {
        type->kind = XT_TYPE_FIXED;
        rest = parse_argument(name + strlen("fixed["), ']', &type->length);
    } else if (g_str_has_prefix(name, "decimal(")) {
        type->kind = XT_TYPE_DECIMAL;
        rest = parse_argument(name + strlen("decimal("), ',', &type->precision);
        rest = rest ? parse_argument(rest, ')', &type->scale) : NULL;
    }
    return rest && !*rest;
}

static gboolean parse_field(XtField *parent, const char *name, JsonObject *json, const Keys *keys, gboolean strict,
                            guint depth, GError **error);

static gboolean parse_members(XtField *parent, JsonObject *json, gboolean strict, guint depth, GError **error)
{
    JsonArray *fields = xt_json_require_array(json, "fields", error);

    for (guint i = 0; i < xt_json_length(fields); i++) {
        JsonObject *member = xt_json_object_at(fields, i, error);
        const char *name = member ? xt_json_require_string(member, "name", error) : NULL;

        if (!name || !parse_field(parent, name, member, &member_keys, strict, depth, error))
            return FALSE;
    }
    return fields != NULL;
}

static gboolean parse_nested(XtField *field, JsonObject *json, gboolean strict, guint depth, GError **error)
{
    const char *kind = xt_json_get_string(json, "type", "");

    if (depth > XT_MAX_SCHEMA_DEPTH)
        return xt_fail(error, XT_ERROR_CORRUPT, "the schema " XT_PAST_SCHEMA_DEPTH);
    if (strcmp(kind, "struct") == 0) {
        field->type.kind = XT_TYPE_STRUCT;
        return parse_members(field, json, strict, depth, error);
    }
    if (strcmp(kind, "list") == 0) {
        field->type.kind = XT_TYPE_LIST;
        return parse_field(field, "element", json, &element_keys, strict, depth, error);
    }
    if (strcmp(kind, "map") != 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "column %s has no valid type", field->name);
    field->type.kind = XT_TYPE_MAP;
    return parse_field(field, "key", json, &key_keys, strict, depth, error) &&
           parse_field(field, "value", json, &value_keys, strict, depth, error);
}

static gboolean parse_field(XtField *parent, const char *name, JsonObject *json, const Keys *keys, gboolean strict,
                            guint depth, GError **error)
{
    XtField *field = xt_field_add(parent, name, (XtType){ 0 });
    const char *primitive = xt_json_get_string(json, keys->type, NULL);

    field->required = !keys->required || xt_json_get_bool(json, keys->required, FALSE);
    if (keys == &member_keys) {
        field->comment = g_strdup(xt_json_get_string(json, "doc", NULL));
        field->has_default = xt_json_get(json, "initial-default") != NULL;
    }
    if (!xt_json_require_int32(json, keys->id, &field->id, error))
        return FALSE;
    if (field->id < 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "column %s has a negative id", name);
    if (!primitive)
        return parse_nested(field, xt_json_get_object(json, keys->type), strict, depth + 1, error);
    if (parse_primitive(primitive, &field->type))
        return TRUE;
    field->type = (XtType){ .kind = XT_TYPE_BINARY };
    return !strict ||
           xt_fail(error, XT_ERROR_REFUSED,
                   "column %s has the type %s, which is not supported; drop it or change its type", name, primitive);
}

XtSchema *xt_iceberg_schema_parse(JsonObject *json, gboolean strict, GError **error)
{
    g_autoptr(XtSchema) schema = xt_schema_new();

    return parse_members(schema->root, json, strict, 1, error) ? g_steal_pointer(&schema) : NULL;
}

XtSchema *xt_iceberg_schema_at(const XtIcebergMetadata *metadata, guint index, GError **error)
{
    g_autoptr(XtSchema) schema = xt_iceberg_schema_parse(xt_iceberg_object_at(metadata->schemas, index), FALSE, error);

    if (schema && xt_schema_seal(schema, error))
        return g_steal_pointer(&schema);
    g_prefix_error(error, "%s: ", metadata->location);
    return NULL;
}

XtType xt_iceberg_type_of(const XtType *type)
{
    XtType result = *type;

    if (type->kind == XT_TYPE_BYTE || type->kind == XT_TYPE_SHORT)
        result.kind = XT_TYPE_INT;
    result.unit = XT_UNIT_MICROS;
    return result;
}

gboolean xt_iceberg_type_evolves(const XtType *from, const XtType *to)
{
    return xt_type_equal(from, to) || xt_type_widens(from, to);
}

gboolean xt_iceberg_field_is_always_there(const XtField *field)
{
    while (field->parent && field->required)
        field = field->parent;
    return !field->parent;
}

static void write_primitive(XtJsonWriter *json, const XtType *type)
{
    XtBuffer *out = xt_json_begin_plain_string(json);

    if (type->kind == XT_TYPE_DECIMAL)
        xt_buffer_printf(out, "decimal(%d, %d)", type->precision, type->scale);
    if (type->kind == XT_TYPE_FIXED)
        xt_buffer_printf(out, "fixed[%d]", type->length);
    for (gsize i = 0; i < G_N_ELEMENTS(plain_types); i++)
        if (xt_type_equal(type, &plain_types[i].type))
            xt_buffer_put_text(out, plain_types[i].name);
    xt_json_end_plain_string(json);
}

static void write_type(XtJsonWriter *json, const char *key, const XtField *field);

static void write_members(XtJsonWriter *json, const XtField *parent)
{
    xt_json_member_array(json, "fields");
    for (guint i = 0; i < parent->child_count; i++) {
        const XtField *field = parent->children[i];

        xt_json_begin_object(json);
        xt_json_member_int64(json, "id", field->id);
        xt_json_member_string(json, "name", field->name);
        xt_json_member_bool(json, "required", field->required);
        write_type(json, "type", field);
        if (field->comment)
            xt_json_member_string(json, "doc", field->comment);
        xt_json_end_object(json);
    }
    xt_json_end_array(json);
}

static void write_inner(XtJsonWriter *json, const XtField *field, const Keys *keys)
{
    xt_json_member_int64(json, keys->id, field->id);
    write_type(json, keys->type, field);
    if (keys->required)
        xt_json_member_bool(json, keys->required, field->required);
}

static void write_type(XtJsonWriter *json, const char *key, const XtField *field)
{
    xt_json_write_key(json, key);
    if (xt_type_holds(&field->type) != XT_HOLDS_CHILDREN) {
        write_primitive(json, &field->type);
        return;
    }
    xt_json_begin_object(json);
    if (field->type.kind == XT_TYPE_STRUCT) {
        xt_json_member_string(json, "type", "struct");
        write_members(json, field);
    } else if (field->type.kind == XT_TYPE_LIST) {
        xt_json_member_string(json, "type", "list");
        write_inner(json, field->children[0], &element_keys);
    } else {
        xt_json_member_string(json, "type", "map");
        write_inner(json, field->children[0], &key_keys);
        write_inner(json, field->children[1], &value_keys);
    }
    xt_json_end_object(json);
}

char *xt_iceberg_schema_print(const XtSchema *schema, gint32 id, const GArray *keys)
{
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    xt_json_begin_object(&json);
    xt_json_member_string(&json, "type", "struct");
    xt_json_member_int64(&json, "schema-id", id);
    if (keys->len) {
        xt_json_member_array(&json, "identifier-field-ids");
        for (guint i = 0; i < keys->len; i++)
            xt_json_write_int64(&json, g_array_index(keys, gint32, i));
        xt_json_end_array(&json);
    }
    write_members(&json, schema->root);
    xt_json_end_object(&json);
    return xt_buffer_steal_text(&out);
}
