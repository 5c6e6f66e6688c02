#include "xt-delta-table.h"

#include "xt-number.h"

#define DEFAULT_DECIMAL_PRECISION 10

typedef struct {
    XtDeltaMode mode;
    GPtrArray *former_floats; /* of XtField */
} Parser;

static const struct {
    const char *name;
    XtType type;
} primitives[] = {
    { "boolean", { XT_TYPE_BOOLEAN } },
    { "byte", { XT_TYPE_BYTE } },
    { "short", { XT_TYPE_SHORT } },
    { "integer", { XT_TYPE_INT } },
    { "long", { XT_TYPE_LONG } },
    { "float", { XT_TYPE_FLOAT } },
    { "double", { XT_TYPE_DOUBLE } },
    { "date", { XT_TYPE_DATE } },
    { "timestamp", { XT_TYPE_TIMESTAMP, .zoned = TRUE } },
    { "timestamp_ntz", { XT_TYPE_TIMESTAMP } },
    { "string", { XT_TYPE_STRING } },
    { "binary", { XT_TYPE_BINARY } },
    { "decimal", { XT_TYPE_DECIMAL, .precision = DEFAULT_DECIMAL_PRECISION } },
};

const char *xt_delta_mode_name(XtDeltaMode mode)
{
    static const char *const names[] = { "none", "name", "id" };

    return names[mode];
}

char *xt_delta_type_name(const XtType *type)
{
    XtTypeKind kind = type->kind == XT_TYPE_FIXED || type->kind == XT_TYPE_UUID ? XT_TYPE_BINARY : type->kind;

    if (kind == XT_TYPE_DECIMAL)
        return g_strdup_printf("decimal(%d,%d)", type->precision, type->scale);
    for (gsize i = 0; type->unit != XT_UNIT_NANOS && i < G_N_ELEMENTS(primitives); i++) {
        if (primitives[i].type.kind == kind && !primitives[i].type.zoned == !type->zoned)
            return g_strdup(primitives[i].name);
    }
    return NULL;
}

static gboolean parse_decimal(const char *name, XtType *type)
{
    g_auto(GStrv) parts = g_strsplit_set(name, "(,)", 5);
    gint64 precision, scale;

    if (g_strv_length(parts) != 4 || !g_str_equal(parts[0], "decimal") ||
        !xt_number_parse_between(xt_view_of(g_strstrip(parts[1])), 1, XT_MAX_DECIMAL_DIGITS, &precision) ||
        !xt_number_parse_between(xt_view_of(g_strstrip(parts[2])), 0, precision, &scale))
        return FALSE;
    *type = (XtType){ XT_TYPE_DECIMAL, .precision = (gint32)precision, .scale = (gint32)scale };
    return TRUE;
}

static gboolean fail_type(const XtField *field, const char *name, GError **error)
{
    while (field->parent && field->parent->type.kind != XT_TYPE_STRUCT)
        field = field->parent;
    return xt_fail(error, XT_ERROR_REFUSED, "column %s has the type %s, which xtkit cannot translate; drop the column",
                   field->name ? field->name : "", name);
}

static gboolean parse_primitive(XtField *field, const char *name, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(primitives); i++) {
        if (g_str_equal(name, primitives[i].name)) {
            field->type = primitives[i].type;
            return TRUE;
        }
    }
    if (g_str_has_prefix(name, "char(") || g_str_has_prefix(name, "varchar(")) {
        field->type = (XtType){ XT_TYPE_STRING };
        return TRUE;
    }
    return parse_decimal(name, &field->type) || fail_type(field, name, error);
}

static gboolean parse_type(Parser *parser, XtField *field, JsonNode *node, guint depth, GError **error);

static gboolean parse_annotations(Parser *parser, XtField *field, JsonObject *annotations, GError **error)
{
    JsonArray *changes = xt_json_get_array(annotations, "delta.typeChanges");
    const char *physical_name;

    field->comment = g_strdup(xt_json_get_string(annotations, "comment", NULL));
    for (guint i = 0; i < xt_json_length(changes); i++) {
        if (g_str_equal(xt_json_get_string(xt_json_object_at(changes, i, NULL), "fromType", ""), "float"))
            g_ptr_array_add(parser->former_floats, field);
    }
    if (parser->mode == XT_DELTA_MODE_NONE)
        return TRUE;
    physical_name = xt_json_require_string(annotations, XT_DELTA_PHYSICAL_NAME_KEY, error);
    if (!physical_name || !xt_json_require_int32(annotations, XT_DELTA_ID_KEY, &field->id, error)) {
        g_prefix_error(error, "column %s: ", field->name);
        return FALSE;
    }
    if (!g_str_equal(physical_name, field->name))
        xt_names_add(field->stored_names, physical_name);
    return TRUE;
}

static gboolean parse_struct(Parser *parser, XtField *parent, JsonObject *type, guint depth, GError **error)
{
    JsonArray *members = xt_json_require_array(type, "fields", error);

    for (guint i = 0; i < xt_json_length(members); i++) {
        JsonObject *member = xt_json_object_at(members, i, error);
        const char *name = member ? xt_json_require_string(member, "name", error) : NULL;
        XtField *field;

        if (!name)
            return FALSE;
        /* No file holds a void column, and Spark hides it. */
        if (g_str_equal(xt_json_get_string(member, "type", ""), "void"))
            continue;
        field = xt_field_add(parent, name, (XtType){ XT_TYPE_STRUCT });
        field->required = !xt_json_get_bool(member, "nullable", TRUE);
        if (!parse_type(parser, field, xt_json_get(member, "type"), depth + 1, error) ||
            !parse_annotations(parser, field, xt_json_get_object(member, "metadata"), error))
            return FALSE;
    }
    return members != NULL;
}

static gboolean parse_inner(Parser *parser, XtField *parent, const char *name, JsonNode *node, gboolean nullable,
                            guint depth, GError **error)
{
    XtField *field = xt_field_add(parent, name, (XtType){ XT_TYPE_STRUCT });

    field->required = !nullable;
    return parse_type(parser, field, node, depth + 1, error);
}

static gboolean parse_type(Parser *parser, XtField *field, JsonNode *node, guint depth, GError **error)
{
    JsonObject *type = xt_json_node_object(node);
    const char *name = type ? xt_json_get_string(type, "type", NULL) : xt_json_node_string(node);

    if (!name)
        return xt_fail(error, XT_ERROR_CORRUPT, "column %s has no type", field->name);
    if (depth > XT_MAX_SCHEMA_DEPTH)
        return xt_fail(error, XT_ERROR_CORRUPT, "it " XT_PAST_SCHEMA_DEPTH);
    if (!type)
        return parse_primitive(field, name, error);
    if (g_str_equal(name, "struct"))
        return parse_struct(parser, field, type, depth, error);
    if (g_str_equal(name, "udt"))
        return parse_type(parser, field, xt_json_get(type, "sqlType"), depth + 1, error);
    if (g_str_equal(name, "array")) {
        field->type.kind = XT_TYPE_LIST;
        return parse_inner(parser, field, "element", xt_json_get(type, "elementType"),
                           xt_json_get_bool(type, "containsNull", TRUE), depth, error);
    }
    if (!g_str_equal(name, "map"))
        return fail_type(field, name, error);
    field->type.kind = XT_TYPE_MAP;
    return parse_inner(parser, field, "key", xt_json_get(type, "keyType"), FALSE, depth, error) &&
           parse_inner(parser, field, "value", xt_json_get(type, "valueType"),
                       xt_json_get_bool(type, "valueContainsNull", TRUE), depth, error);
}

static gboolean index_fields(XtDeltaTable *table, const GPtrArray *former_floats, GError **error)
{
    table->root.field = table->schema->root;
    table->fields = g_new0(XtDeltaField, table->schema->field_count);
    for (guint i = 0; i < table->schema->field_count; i++) {
        const XtField *field = table->schema->fields[i];
        XtDeltaField *own = &table->fields[i];
        XtDeltaField *parent = field->depth == 1 ? &table->root : &table->fields[field->parent->index];

        own->field = field;
        own->physical_name = xt_view_of(field->stored_names->len ? field->stored_names->pdata[0] : field->name);
        if (!parent->members)
            parent->members = g_hash_table_new(xt_view_key_hash, xt_view_key_equal);
        if (!g_hash_table_insert(parent->members, &own->physical_name, own))
            return xt_fail(error, XT_ERROR_CORRUPT, "column %s has the physical name of another", field->path);
    }
    for (guint i = 0; i < former_floats->len; i++)
        table->fields[((const XtField *)former_floats->pdata[i])->index].was_float = TRUE;
    return TRUE;
}

static gboolean parse_schema(XtDeltaTable *table, JsonObject *metadata, GError **error)
{
    const char *text = xt_json_require_string(metadata, "schemaString", error);
    g_autoptr(JsonObject) root = text ? xt_json_parse_object(xt_view_of(text), error) : NULL;
    g_autoptr(GPtrArray) former_floats = g_ptr_array_new();
    Parser parser = { table->mode, former_floats };

    table->schema = xt_schema_new();
    if (root && parse_struct(&parser, table->schema->root, root, 0, error) && xt_schema_seal(table->schema, error) &&
        index_fields(table, former_floats, error))
        return TRUE;
    g_prefix_error(error, "the schema: ");
    return FALSE;
}

static gboolean parse_mode(XtDeltaTable *table, JsonObject *metadata, GError **error)
{
    const char *name = xt_json_get_string(xt_json_get_object(metadata, "configuration"), XT_DELTA_MODE_KEY, "none");

    for (table->mode = XT_DELTA_MODE_NONE; table->mode <= XT_DELTA_MODE_ID; table->mode++) {
        if (g_ascii_strcasecmp(name, xt_delta_mode_name(table->mode)) == 0)
            return TRUE;
    }
    return xt_fail(error, XT_ERROR_REFUSED, "xtkit does not know the column mapping mode %s", name);
}

static gboolean parse_partitioning(XtDeltaTable *table, JsonObject *metadata, GError **error)
{
    XtSpec *spec = xt_table_add_spec(table->table);
    JsonArray *names = NULL;

    table->spec = spec;
    if (xt_json_get(metadata, "partitionColumns") &&
        !(names = xt_json_require_array(metadata, "partitionColumns", error)))
        return FALSE;
    for (guint i = 0; i < xt_json_length(names); i++) {
        const char *name = xt_json_string_at(names, i, error);
        const XtField *field;

        if (!name)
            return FALSE;
        if (!(field = xt_field_child(table->schema->root, xt_view_of(name))))
            field = xt_schema_find_path(table->schema, name);
        if (!field || field->depth != 1 || field->column < 0 || xt_spec_find_identity(spec, field) >= 0)
            return xt_fail(error, XT_ERROR_CORRUPT, "the partition column %s is repeated, or is no primitive column",
                           name);
        xt_spec_add(spec, field, XT_TRANSFORM_IDENTITY, 0);
    }
    return TRUE;
}

static char *dup_unless_empty(const char *text)
{
    return *text ? g_strdup(text) : NULL;
}

XtDeltaTable *xt_delta_table_new(JsonObject *metadata, GError **error)
{
    const char *provider = xt_json_get_string(xt_json_get_object(metadata, "format"), "provider", "parquet");
    g_autoptr(XtDeltaTable) table = g_new0(XtDeltaTable, 1);

    if (g_ascii_strcasecmp(provider, "parquet") != 0) {
        xt_fail(error, XT_ERROR_REFUSED, "its data files are %s, and Delta defines only Parquet", provider);
        return NULL;
    }
    if (!parse_mode(table, metadata, error) || !parse_schema(table, metadata, error))
        return NULL;
    table->table = xt_table_new(table->schema);
    table->table->name = dup_unless_empty(xt_json_get_string(metadata, "name", ""));
    table->table->comment = dup_unless_empty(xt_json_get_string(metadata, "description", ""));
    table->table->match = table->mode == XT_DELTA_MODE_ID ? XT_MATCH_ID : XT_MATCH_NAME;
    return parse_partitioning(table, metadata, error) ? g_steal_pointer(&table) : NULL;
}

gboolean xt_delta_table_same_partitioning(const XtDeltaTable *a, const XtDeltaTable *b)
{
    if (a->spec->count != b->spec->count)
        return FALSE;
    for (guint i = 0; i < a->spec->count; i++) {
        const XtType *from = &a->spec->fields[i].type, *to = &b->spec->fields[i].type;

        if (!xt_view_equal(xt_delta_table_partition_key(a, i), xt_delta_table_partition_key(b, i)) ||
            !(xt_type_equal(from, to) || (xt_type_widens(from, to) && from->kind != XT_TYPE_FLOAT)))
            return FALSE;
    }
    return TRUE;
}

void xt_delta_table_free(XtDeltaTable *table)
{
    if (!table)
        return;
    for (guint i = 0; table->fields && i < table->schema->field_count; i++)
        g_clear_pointer(&table->fields[i].members, g_hash_table_unref);
    g_clear_pointer(&table->root.members, g_hash_table_unref);
    g_clear_pointer(&table->table, xt_table_free);
    g_clear_pointer(&table->schema, xt_schema_unref);
    g_free(table->fields);
    g_free(table);
}
