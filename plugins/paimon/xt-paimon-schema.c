#include "xt-paimon-schema.h"

#include "xt-json-tree.h"
#include "xt-limits.h"

/* Schemas give no ids to elements, keys and values. Writers derive those in data files from the nearest field's. */
#define NESTED_ID_BASE 536870911
#define NESTED_IDS_PER_FIELD 1024

typedef struct {
    XtPaimonSchema *schema;
    GHashTable *types; /* from each field to its XtPaimonType */
    GHashTable *nested_ids;
} Parser;

/* Where a type stands: in which field of a row, and how many lists and maps below it. */
typedef struct {
    gint32 field_id;
    guint nesting;
    guint depth;
} Place;

static gboolean parse_fields(Parser *parser, XtField *parent, JsonObject *row, guint depth, GError **error);
static XtField *parse_type(Parser *parser, XtField *parent, const char *name, JsonNode *node, Place place,
                           GError **error);

static gboolean parse_inner(Parser *parser, XtField *parent, const char *name, JsonNode *node, Place place,
                            GError **error)
{
    gboolean is_key = g_str_equal(name, "key");
    Place inner = { place.field_id, place.nesting + 1, place.depth + 1 };
    gint64 distance = (gint64)inner.field_id * NESTED_IDS_PER_FIELD + inner.nesting;
    gint64 id = NESTED_ID_BASE + (is_key ? -distance : distance);
    XtField *field = parse_type(parser, parent, name, node, inner, error);

    if (!field)
        return FALSE;
    field->required |= is_key;
    if (distance < NESTED_ID_BASE / 2 && g_hash_table_add(parser->nested_ids, GINT_TO_POINTER(id)))
        field->id = (gint32)id;
    return TRUE;
}

static gboolean parse_children(Parser *parser, XtField *field, JsonObject *object, Place place, GError **error)
{
    g_autoptr(JsonNode) count = NULL;

    if (field->type.kind == XT_TYPE_STRUCT)
        return parse_fields(parser, field, object, place.depth + 1, error);
    if (field->type.kind == XT_TYPE_LIST)
        return parse_inner(parser, field, "element", xt_json_get(object, "element"), place, error);
    if (field->type.kind != XT_TYPE_MAP)
        return TRUE;
    if (xt_json_get(object, "key"))
        return parse_inner(parser, field, "key", xt_json_get(object, "key"), place, error) &&
               parse_inner(parser, field, "value", xt_json_get(object, "value"), place, error);
    /* A multiset is stored as a map to counts. */
    count = json_node_init_string(json_node_alloc(), "INT NOT NULL");
    return parse_inner(parser, field, "key", xt_json_get(object, "element"), place, error) &&
           parse_inner(parser, field, "value", count, place, error);
}

static gboolean parse_container(const char *text, XtPaimonType *type)
{
    static const struct {
        const char *name;
        XtTypeKind kind;
    } containers[] = {
        { "ROW", XT_TYPE_STRUCT }, { "ARRAY", XT_TYPE_LIST }, { "MAP", XT_TYPE_MAP }, { "MULTISET", XT_TYPE_MAP }
    };

    for (gsize i = 0; i < G_N_ELEMENTS(containers); i++) {
        if (g_str_has_prefix(text, containers[i].name)) {
            *type = (XtPaimonType){ .type.kind = containers[i].kind, .required = g_str_has_suffix(text, "NOT NULL") };
            return TRUE;
        }
    }
    return FALSE;
}

static XtField *parse_type(Parser *parser, XtField *parent, const char *name, JsonNode *node, Place place,
                           GError **error)
{
    JsonObject *object = xt_json_node_object(node);
    const char *text = object ? xt_json_get_string(object, "type", NULL) : xt_json_node_string(node);
    XtPaimonType type;
    XtField *field;

    if (!text || place.depth > XT_MAX_SCHEMA_DEPTH || g_hash_table_size(parser->types) >= XT_MAX_FIELDS) {
        xt_fail(error, XT_ERROR_CORRUPT, "field %s %s", name,
                !text                               ? "has no type"
                : place.depth > XT_MAX_SCHEMA_DEPTH ? XT_PAST_SCHEMA_DEPTH
                                                    : XT_PAST_FIELDS);
        return NULL;
    }
    if (!(object && parse_container(text, &type)) && !xt_paimon_type_parse(text, &type)) {
        type = (XtPaimonType){ .type.kind = XT_TYPE_BINARY };
        if (!parser->schema->unsupported)
            parser->schema->unsupported = g_strdup_printf("%s has the type %s", name, text);
    }
    field = xt_field_add(parent, name, type.type);
    field->required = type.required;
    g_hash_table_insert(parser->types, field, g_memdup2(&type, sizeof type));
    return parse_children(parser, field, object, place, error) ? field : NULL;
}

static gboolean parse_fields(Parser *parser, XtField *parent, JsonObject *row, guint depth, GError **error)
{
    JsonArray *members = xt_json_require_array(row, "fields", error);

    for (guint i = 0; i < xt_json_length(members); i++) {
        JsonObject *member = xt_json_object_at(members, i, error);
        const char *name = member ? xt_json_require_string(member, "name", error) : NULL;
        Place place = { .depth = depth };
        XtField *field;

        if (!name || !xt_json_require_int32(member, "id", &place.field_id, error))
            return FALSE;
        if (place.field_id < 0)
            return xt_fail(error, XT_ERROR_CORRUPT, "field %s has a negative id", name);
        field = parse_type(parser, parent, name, xt_json_get(member, "type"), place, error);
        if (!field)
            return FALSE;
        field->id = place.field_id;
        field->comment = g_strdup(xt_json_get_string(member, "description", NULL));
    }
    return members != NULL;
}

static gboolean parse_tree(XtPaimonSchema *schema, JsonObject *document, GError **error)
{
    g_autoptr(GHashTable) types = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) nested_ids = g_hash_table_new(NULL, NULL);
    Parser parser = { schema, types, nested_ids };
    XtSchema *fields = schema->fields;

    if (!parse_fields(&parser, fields->root, document, 1, error) || !xt_schema_seal(fields, error))
        return FALSE;
    for (guint i = 0; i < fields->field_count; i++)
        g_array_append_vals(schema->types, g_hash_table_lookup(types, fields->fields[i]), 1);
    for (guint i = 0; i < fields->root->child_count; i++)
        g_hash_table_insert(schema->by_name, fields->root->children[i]->name, fields->root->children[i]);
    return TRUE;
}

static gboolean columns_contain(const XtPaimonColumns *columns, const XtField *field)
{
    for (guint i = 0; i < columns->count; i++) {
        if (columns->fields[i] == field)
            return TRUE;
    }
    return FALSE;
}

/* @except may be NULL. */
static gboolean parse_columns(const XtPaimonSchema *schema, JsonObject *document, const char *member,
                              const XtPaimonColumns *except, XtPaimonColumns *columns, GError **error)
{
    JsonArray *names = xt_json_require_array(document, member, error);

    columns->fields = g_new0(const XtField *, xt_json_length(names));
    columns->types = g_new0(const XtPaimonType *, xt_json_length(names));
    for (guint i = 0; i < xt_json_length(names); i++) {
        const char *name = xt_json_string_at(names, i, error);
        const XtField *field = name ? g_hash_table_lookup(schema->by_name, name) : NULL;

        if (!name)
            return FALSE;
        if (!field || field->column < 0 || columns_contain(columns, field))
            return xt_fail(error, XT_ERROR_CORRUPT, "%s names %s, which is no primitive column or comes twice", member,
                           name);
        if (except && columns_contain(except, field))
            continue;
        columns->fields[columns->count] = field;
        columns->types[columns->count++] = xt_paimon_schema_type(schema, field);
    }
    return names != NULL;
}

static void add_option(JsonObject *options, const char *key, JsonNode *value, gpointer table)
{
    g_auto(XtBuffer) text = { 0 };

    xt_json_node_put_text(&text, value);
    g_hash_table_insert(table, g_strdup(key), xt_buffer_steal_text(&text));
}

XtPaimonSchema *xt_paimon_schema_parse(XtView text, GError **error)
{
    g_autoptr(JsonObject) document = xt_json_parse_object(text, error);
    g_autoptr(XtPaimonSchema) schema = g_new0(XtPaimonSchema, 1);
    JsonObject *options = xt_json_get_object(document, "options");

    schema->digest = xt_digest(text);
    schema->time_ms = xt_json_get_int64(document, "timeMillis", 0);
    schema->comment = g_strdup(xt_json_get_string(document, "comment", NULL));
    schema->fields = xt_schema_new();
    schema->types = g_array_new(FALSE, FALSE, sizeof(XtPaimonType));
    schema->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    schema->options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (options)
        json_object_foreach_member(options, add_option, schema->options);
    if (!document || !xt_json_require_int64(document, "id", &schema->id, error) ||
        !parse_tree(schema, document, error) ||
        !parse_columns(schema, document, "partitionKeys", NULL, &schema->partition, error) ||
        !parse_columns(schema, document, "primaryKeys", NULL, &schema->primary_key, error) ||
        !parse_columns(schema, document, "primaryKeys", &schema->partition, &schema->bucket_key, error))
        return NULL;
    return g_steal_pointer(&schema);
}

static void columns_clear(XtPaimonColumns *columns)
{
    g_free(columns->fields);
    g_free(columns->types);
}

void xt_paimon_schema_free(XtPaimonSchema *schema)
{
    if (!schema)
        return;
    columns_clear(&schema->partition);
    columns_clear(&schema->primary_key);
    columns_clear(&schema->bucket_key);
    g_hash_table_unref(schema->options);
    g_hash_table_unref(schema->by_name);
    g_array_unref(schema->types);
    xt_schema_unref(schema->fields);
    g_free(schema->unsupported);
    g_free(schema->comment);
    g_free(schema);
}

const char *xt_paimon_schema_option(const XtPaimonSchema *schema, const char *key, const char *fallback)
{
    const char *value = g_hash_table_lookup(schema->options, key);

    return value ? value : fallback;
}

gboolean xt_paimon_schema_flag(const XtPaimonSchema *schema, const char *key)
{
    return g_ascii_strcasecmp(xt_paimon_schema_option(schema, key, ""), "true") == 0;
}

XtField *xt_paimon_counterpart(const XtField *parent, const XtField *field, guint position)
{
    if (parent->type.kind != field->parent->type.kind)
        return NULL;
    if (parent->type.kind != XT_TYPE_STRUCT)
        return parent->children[position];
    for (guint i = 0; i < parent->child_count; i++) {
        XtField *member = parent->children[(position + i) % parent->child_count];

        if (member->id == field->id)
            return member;
    }
    return NULL;
}

XtSchema *xt_paimon_schema_with_history(const XtPaimonSchema *const *schemas, guint count, GError **error)
{
    g_autoptr(XtSchema) merged = xt_schema_new();
    const XtField *newest = schemas[count - 1]->fields->root;

    for (guint i = 0; i < newest->child_count; i++)
        xt_field_add_copy(merged->root, newest->children[i]);
    for (guint i = count - 1; i > 0; i--) {
        if (!xt_digest_equal(schemas[i - 1]->fields->digest, schemas[i]->fields->digest))
            xt_field_recall(merged->root, schemas[i - 1]->fields->root);
    }
    return xt_schema_seal(merged, error) ? g_steal_pointer(&merged) : NULL;
}
