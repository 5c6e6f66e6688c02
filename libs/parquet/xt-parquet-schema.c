#include "xt-parquet-metadata.h"

const XtParquetField *xt_parquet_field_child(const XtParquetField *group, const char *name)
{
    XtView wanted = xt_view_of(name);
    const XtParquetField *child = group ? group->first_child : NULL;

    while (child && !xt_view_equal(child->name, wanted))
        child = child->next;
    return child;
}

const XtParquetField *xt_parquet_field_following(const XtParquetField *field)
{
    if (field->first_child)
        return field->first_child;
    while (field && !field->next)
        field = field->parent;
    return field ? field->next : NULL;
}

char *xt_parquet_field_path(const XtParquetField *field)
{
    g_autoptr(GString) path = g_string_new(NULL);

    for (; field->parent; field = field->parent) {
        g_string_prepend_len(path, field->name.text, (gssize)field->name.len);
        if (field->parent->parent)
            g_string_prepend_c(path, '.');
    }
    return g_utf8_make_valid(path->str, (gssize)path->len);
}

gsize xt_parquet_field_width(const XtParquetField *field)
{
    static const guint8 widths[XT_PARQUET_GROUP + 1] = { 1, 4, 8, 12, 4, 8 };

    return field->type == XT_PARQUET_FIXED ? (gsize)field->type_length : widths[field->type];
}

const char *xt_parquet_type_name(XtParquetType type)
{
    static const char *const names[] = {
        "BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY", "group",
    };

    return names[type];
}

static gboolean fail_field(const XtParquetField *field, XtError code, const char *problem, GError **error)
{
    g_autofree char *path = xt_parquet_field_path(field);

    return xt_fail(error, code, "the Parquet field \"%s\" %s", path, problem);
}

/* ---- Lists and maps ---- */

static gboolean is_named_as_element(const XtParquetField *repeated)
{
    XtView name = repeated->name;

    if (xt_view_has_suffix(name, "_tuple"))
        return xt_view_equal(xt_view_slice(name, 0, name.len - strlen("_tuple")), repeated->parent->name);
    return xt_view_is(name, "array");
}

static XtParquetCollection interpret_list(const XtParquetField *repeated)
{
    const XtParquetField *inner = repeated->first_child;
    gboolean is_standard;

    if (repeated->n_children != 1 || inner->repetition == XT_PARQUET_REPEATED || is_named_as_element(repeated))
        return (XtParquetCollection){ XT_PARQUET_LIST_TWO_LEVEL, repeated, .element = repeated };
    is_standard = xt_view_is(repeated->name, "list") && xt_view_is(inner->name, "element");
    return (XtParquetCollection){ is_standard ? XT_PARQUET_LIST_STANDARD : XT_PARQUET_LIST_THREE_LEVEL, repeated,
                                  .element = inner };
}

static XtParquetCollection interpret_map(const XtParquetField *repeated)
{
    const XtParquetField *key = repeated->first_child;
    gboolean is_standard = xt_view_is(repeated->name, "key_value") && xt_view_is(key->name, "key") &&
                           (!key->next || xt_view_is(key->next->name, "value"));

    return (XtParquetCollection){ is_standard ? XT_PARQUET_MAP_STANDARD : XT_PARQUET_MAP_LEGACY, repeated, .key = key,
                                  .value = key->next };
}

gboolean xt_parquet_field_collection(const XtParquetField *field, XtParquetCollection *out, GError **error)
{
    const XtParquetField *repeated = field->first_child;
    XtParquetLogicalKind kind = field->logical.kind;

    if (kind != XT_PARQUET_LOGICAL_LIST && kind != XT_PARQUET_LOGICAL_MAP) {
        if (field->repetition != XT_PARQUET_REPEATED)
            return fail_field(field, XT_ERROR_CORRUPT, "is neither a list nor a map", error);
        *out = (XtParquetCollection){ XT_PARQUET_LIST_BARE, field, .element = field };
        return TRUE;
    }
    if (field->n_children != 1 || repeated->repetition != XT_PARQUET_REPEATED)
        return fail_field(field, XT_ERROR_CORRUPT, "is a list or map, but does not hold exactly one repeated field",
                          error);
    if (kind == XT_PARQUET_LOGICAL_MAP && repeated->n_children != 1 && repeated->n_children != 2)
        return fail_field(field, XT_ERROR_CORRUPT, "is a map, but its entries are not a key and a value", error);
    *out = kind == XT_PARQUET_LOGICAL_MAP ? interpret_map(repeated) : interpret_list(repeated);
    return TRUE;
}

/* ---- Building ---- */

/* Fields are handed out as const, but all live in the arena of the schema that is being built. */
static XtParquetField *writable(const XtParquetField *field)
{
    return (XtParquetField *)field;
}

void xt_parquet_schema_link(XtParquetSchema *schema, const XtParquetField *parent, XtParquetField *field)
{
    schema->n_fields++;
    if (!parent) {
        schema->root = field;
        return;
    }
    schema->n_leaves += field->type != XT_PARQUET_GROUP;
    field->parent = parent;
    field->max_definition = parent->max_definition + (field->repetition != XT_PARQUET_REQUIRED);
    field->max_repetition = parent->max_repetition + (field->repetition == XT_PARQUET_REPEATED);
    if (parent->last_child)
        writable(parent->last_child)->next = field;
    else
        writable(parent)->first_child = field;
    writable(parent)->last_child = field;
    writable(parent)->n_children++;
}

static guint number_leaves(XtParquetSchema *schema, const XtParquetField *field, guint next)
{
    writable(field)->leaf = next;
    if (field->type != XT_PARQUET_GROUP)
        schema->leaves[next++] = field;
    for (const XtParquetField *child = field->first_child; child; child = child->next)
        next = number_leaves(schema, child, next);
    writable(field)->n_leaves = next - field->leaf;
    return next;
}

void xt_parquet_schema_number_leaves(XtParquetSchema *schema)
{
    schema->leaves = xt_arena_new0(&schema->arena, const XtParquetField *, schema->n_leaves);
    number_leaves(schema, schema->root, 0);
}

XtParquetSchema *xt_parquet_schema_new(void)
{
    XtParquetSchema *schema = g_new0(XtParquetSchema, 1);

    xt_parquet_schema_add(schema, NULL, &(XtParquetField){ .name = xt_view_of("schema"), .type = XT_PARQUET_GROUP });
    return schema;
}

const XtParquetField *xt_parquet_schema_add(XtParquetSchema *schema, const XtParquetField *parent,
                                            const XtParquetField *field)
{
    XtParquetField *copy = xt_arena_new0(&schema->arena, XtParquetField, 1);

    memcpy(copy, field, offsetof(XtParquetField, max_definition));
    copy->name = xt_arena_copy(&schema->arena, field->name);
    xt_parquet_schema_link(schema, parent ? parent : schema->root, copy);
    return copy;
}

static const XtParquetField *add_collection(XtParquetSchema *schema, const XtParquetField *parent, XtParquetField outer,
                                            XtParquetLogicalKind kind, const char *name)
{
    XtParquetField inner = { .name = xt_view_of(name), .repetition = XT_PARQUET_REPEATED, .type = XT_PARQUET_GROUP };

    outer.type = XT_PARQUET_GROUP;
    outer.logical = (XtParquetLogical){ .kind = kind };
    return xt_parquet_schema_add(schema, xt_parquet_schema_add(schema, parent, &outer), &inner);
}

const XtParquetField *xt_parquet_schema_add_list(XtParquetSchema *schema, const XtParquetField *parent,
                                                 const XtParquetField *field)
{
    return add_collection(schema, parent, *field, XT_PARQUET_LOGICAL_LIST, "list");
}

const XtParquetField *xt_parquet_schema_add_map(XtParquetSchema *schema, const XtParquetField *parent,
                                                const XtParquetField *field)
{
    return add_collection(schema, parent, *field, XT_PARQUET_LOGICAL_MAP, "key_value");
}

static gboolean check_field(const XtParquetField *field, guint depth, GError **error)
{
    if (depth > XT_PARQUET_MAX_DEPTH)
        return fail_field(field, XT_ERROR_REFUSED, "is nested too deeply", error);
    if ((field->type == XT_PARQUET_GROUP) != (field->n_children > 0))
        return fail_field(field, XT_ERROR_REFUSED, "must have either a physical type or fields of its own", error);
    if (field->type == XT_PARQUET_FIXED && field->type_length <= 0)
        return fail_field(field, XT_ERROR_REFUSED, "has no length", error);
    if (field->logical.kind == XT_PARQUET_LOGICAL_OTHER || !xt_parquet_logical_fits(field))
        return fail_field(field, XT_ERROR_REFUSED, "has an annotation that does not fit its physical type", error);
    for (const XtParquetField *child = field->first_child; child; child = child->next) {
        if (!check_field(child, depth + 1, error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_parquet_schema_finish(XtParquetSchema *schema, GError **error)
{
    if (schema->n_fields < 2 || schema->n_fields > XT_MAX_FIELDS)
        return xt_fail(error, XT_ERROR_REFUSED, "a Parquet schema cannot have %u fields", schema->n_fields - 1);
    if (!check_field(schema->root, 0, error))
        return FALSE;
    xt_parquet_schema_number_leaves(schema);
    return TRUE;
}

void xt_parquet_schema_free(XtParquetSchema *schema)
{
    if (!schema)
        return;
    xt_arena_clear(&schema->arena);
    g_free(schema);
}
