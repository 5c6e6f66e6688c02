#include "xt-schema.h"

#include "xt-hash.h"
#include "xt-limits.h"

#define WIDE_CHILDREN 64

static void field_free(gpointer data)
{
    XtField *field = data;

    for (guint i = 0; i < field->child_count; i++)
        field_free(field->children[i]);
    g_ptr_array_unref(field->stored_names);
    g_ptr_array_unref(field->former_names);
    g_ptr_array_unref(field->dropped);
    g_clear_pointer(&field->places, g_hash_table_unref);
    g_free(field->children);
    g_free(field->name);
    g_free(field->comment);
    g_free(field->path);
    g_free(field);
}

static XtField *field_new(XtField *parent, const char *name, XtType type)
{
    XtField *field = g_new(XtField, 1);

    *field = (XtField){
        .name = g_strdup(name),
        .type = type,
        .id = XT_NO_ID,
        .stored_names = g_ptr_array_new_with_free_func(g_free),
        .former_names = g_ptr_array_new_with_free_func(g_free),
        .dropped = g_ptr_array_new_with_free_func(field_free),
        .parent = parent,
        .column = -1,
    };
    return field;
}

XtField *xt_field_add(XtField *parent, const char *name, XtType type)
{
    guint count = parent->child_count;

    if ((count & (count - 1)) == 0) /* full at each power of two */
        parent->children = g_renew(XtField *, parent->children, MAX(2 * count, 1));
    parent->child_count++;
    return parent->children[count] = field_new(parent, name, type);
}

static XtField *fill_copy(XtField *copy, const XtField *field)
{
    copy->required = field->required;
    copy->comment = g_strdup(field->comment);
    copy->id = field->id;
    copy->has_default = field->has_default;
    for (guint i = 0; i < field->stored_names->len; i++)
        xt_names_add(copy->stored_names, field->stored_names->pdata[i]);
    for (guint i = 0; i < field->former_names->len; i++)
        xt_names_add(copy->former_names, field->former_names->pdata[i]);
    for (guint i = 0; i < field->child_count; i++)
        xt_field_add_copy(copy, field->children[i]);
    for (guint i = 0; i < field->dropped->len; i++)
        xt_field_add_dropped(copy, field->dropped->pdata[i]);
    return copy;
}

XtField *xt_field_add_copy(XtField *parent, const XtField *field)
{
    return fill_copy(xt_field_add(parent, field->name, field->type), field);
}

XtField *xt_field_add_dropped(XtField *parent, const XtField *field)
{
    XtField *copy = field_new(parent, field->name, field->type);

    g_ptr_array_add(parent->dropped, copy);
    return fill_copy(copy, field);
}

/* Returns: the members of @parent by id, dropped ones too. */
static GHashTable *index_members(const XtField *parent)
{
    GHashTable *members = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < parent->child_count + parent->dropped->len; i++) {
        XtField *member =
            i < parent->child_count ? parent->children[i] : parent->dropped->pdata[i - parent->child_count];

        g_hash_table_insert(members, GINT_TO_POINTER(member->id), member);
    }
    return members;
}

void xt_field_recall(XtField *parent, const XtField *past)
{
    g_autoptr(GHashTable) members = NULL;

    if (parent->type.kind != past->type.kind)
        return;
    if (parent->type.kind == XT_TYPE_STRUCT)
        members = index_members(parent);
    for (guint i = 0; i < past->child_count && (members || i < parent->child_count); i++) {
        const XtField *then = past->children[i];
        XtField *now = members ? g_hash_table_lookup(members, GINT_TO_POINTER(then->id)) : parent->children[i];

        if (!now) {
            xt_field_add_dropped(parent, then);
            continue;
        }
        if (strcmp(now->name, then->name) != 0)
            xt_names_add(now->former_names, then->name);
        xt_field_recall(now, then);
    }
}

gboolean xt_names_contain(const GPtrArray *names, const char *name)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)names, name, g_str_equal, NULL);
}

void xt_names_add(GPtrArray *names, const char *name)
{
    if (!xt_names_contain(names, name))
        g_ptr_array_add(names, g_strdup(name));
}

XtSchema *xt_schema_new(void)
{
    XtSchema *schema = g_atomic_rc_box_new0(XtSchema);

    schema->root = field_new(NULL, "", (XtType){ .kind = XT_TYPE_STRUCT });
    schema->root->required = TRUE;
    schema->by_id = g_hash_table_new(NULL, NULL);
    return schema;
}

XtSchema *xt_schema_ref(const XtSchema *schema)
{
    return g_atomic_rc_box_acquire((XtSchema *)schema);
}

static void schema_clear(gpointer data)
{
    XtSchema *schema = data;

    field_free(schema->root);
    g_free(schema->fields);
    g_free(schema->columns);
    g_hash_table_unref(schema->by_id);
}

void xt_schema_unref(XtSchema *schema)
{
    if (schema)
        g_atomic_rc_box_release_full(schema, schema_clear);
}

static gboolean is_well_formed(const XtField *field)
{
    const XtType *type = &field->type;

    switch (type->kind) {
    case XT_TYPE_STRUCT:
        return TRUE;
    case XT_TYPE_LIST:
        return field->child_count == 1;
    case XT_TYPE_MAP:
        return field->child_count == 2;
    case XT_TYPE_DECIMAL:
        return type->precision >= 1 && type->precision <= XT_MAX_DECIMAL_DIGITS && type->scale >= 0 &&
               type->scale <= XT_MAX_DECIMAL_DIGITS;
    default:
        return field->child_count == 0 && type->length >= 0;
    }
}

typedef struct {
    XtSchema *schema;
    GPtrArray *fields, *columns;
} Sealing;

static gboolean register_field(Sealing *sealing, XtField *field, GError **error)
{
    XtField *parent = field->parent;
    const XtField *twin = xt_schema_find_id(sealing->schema, field->id);

    g_free(field->path);
    field->path = parent->parent ? g_strconcat(parent->path, ".", field->name, NULL) : g_strdup(field->name);
    field->depth = parent->depth + 1;
    field->index = sealing->fields->len;
    if (field->depth > XT_MAX_SCHEMA_DEPTH)
        return xt_fail(error, XT_ERROR_CORRUPT, "the schema " XT_PAST_SCHEMA_DEPTH);
    if (field->index >= XT_MAX_FIELDS)
        return xt_fail(error, XT_ERROR_CORRUPT, "the schema " XT_PAST_FIELDS);
    if (!is_well_formed(field)) {
        g_autofree char *type = xt_type_describe(&field->type);

        return xt_fail(error, XT_ERROR_CORRUPT, "column %s has the malformed type %s", field->path, type);
    }
    if (twin)
        return xt_fail(error, XT_ERROR_CORRUPT, "columns %s and %s both have the id %d", twin->path, field->path,
                       field->id);
    if (field->id != XT_NO_ID)
        g_hash_table_insert(sealing->schema->by_id, GINT_TO_POINTER(field->id), field);
    g_ptr_array_add(sealing->fields, field);
    return TRUE;
}

static gpointer key_of(XtView name)
{
    return GSIZE_TO_POINTER(xt_hash64(name, 0));
}

static void index_children(XtField *parent)
{
    g_clear_pointer(&parent->places, g_hash_table_unref);
    if (parent->child_count >= WIDE_CHILDREN)
        parent->places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; parent->places && i < parent->child_count; i++)
        g_hash_table_insert(parent->places, key_of(xt_view_of(parent->children[i]->name)), GUINT_TO_POINTER(i));
}

static gboolean seal_children(Sealing *sealing, XtField *parent, gboolean repeats, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

    index_children(parent);
    repeats |= parent->type.kind != XT_TYPE_STRUCT;
    for (guint i = 0; i < parent->child_count; i++) {
        XtField *field = parent->children[i];

        if (!register_field(sealing, field, error))
            return FALSE;
        if (!g_hash_table_add(names, field->name))
            return xt_fail(error, XT_ERROR_CORRUPT, "the schema has two columns named %s", field->path);
        field->column = -1;
        if (xt_type_holds(&field->type) == XT_HOLDS_CHILDREN) {
            if (!seal_children(sealing, field, repeats, error))
                return FALSE;
        } else if (!repeats) {
            field->column = (gint)sealing->columns->len;
            g_ptr_array_add(sealing->columns, field);
        }
    }
    return TRUE;
}

static void put_text(XtBuffer *out, const char *text)
{
    xt_buffer_put(out, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void describe_field(const XtField *field, XtBuffer *out)
{
    const XtType *type = &field->type;
    const gint64 numbers[] = {
        field->id,
        type->kind,
        type->precision,
        type->scale,
        type->length,
        type->unit,
        type->zoned != 0,
        field->required != 0,
        field->child_count,
        field->dropped->len,
        field->stored_names->len,
        field->former_names->len,
        field->has_default != 0,
    };

    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        xt_buffer_put_zigzag(out, numbers[i]);
    put_text(out, field->name);
    put_text(out, field->comment);
    for (guint i = 0; i < field->stored_names->len; i++)
        put_text(out, field->stored_names->pdata[i]);
    for (guint i = 0; i < field->former_names->len; i++)
        put_text(out, field->former_names->pdata[i]);
    for (guint i = 0; i < field->child_count; i++)
        describe_field(field->children[i], out);
    for (guint i = 0; i < field->dropped->len; i++)
        describe_field(field->dropped->pdata[i], out);
}

gboolean xt_schema_seal(XtSchema *schema, GError **error)
{
    Sealing sealing = { schema, g_ptr_array_new(), g_ptr_array_new() };
    g_auto(XtBuffer) description = { 0 };
    gboolean sealed;

    g_hash_table_remove_all(schema->by_id);
    g_free(schema->fields);
    g_free(schema->columns);
    if (!schema->root->path)
        schema->root->path = g_strdup("");
    sealed = seal_children(&sealing, schema->root, FALSE, error);
    schema->field_count = sealing.fields->len;
    schema->column_count = sealing.columns->len;
    schema->fields = (XtField **)g_ptr_array_free(sealing.fields, FALSE);
    schema->columns = (XtField **)g_ptr_array_free(sealing.columns, FALSE);
    if (!sealed)
        return FALSE;
    describe_field(schema->root, &description);
    schema->digest = xt_digest(xt_buffer_view(&description));
    return TRUE;
}

XtField *xt_field_child(const XtField *parent, XtView name)
{
    /* Only a hint, since children may have changed after sealing. */
    const guint place = parent->places ? GPOINTER_TO_UINT(g_hash_table_lookup(parent->places, key_of(name))) : 0;

    if (place < parent->child_count && xt_view_is(name, parent->children[place]->name))
        return parent->children[place];
    for (guint i = 0; i < parent->child_count; i++)
        if (xt_view_is(name, parent->children[i]->name))
            return parent->children[i];
    return NULL;
}

XtField *xt_schema_find_id(const XtSchema *schema, gint32 id)
{
    return g_hash_table_lookup(schema->by_id, GINT_TO_POINTER(id));
}

/* A name may itself hold dots, so each child is tried as a prefix. */
static XtField *find_path(const XtField *parent, const char *path, int (*compare)(const char *, const char *, gsize))
{
    for (guint i = 0; i < parent->child_count; i++) {
        XtField *child = parent->children[i];
        gsize len = strlen(child->name);
        XtField *found;

        if (compare(path, child->name, len) != 0)
            continue;
        if (path[len] == '\0')
            return child;
        if (path[len] == '.' && (found = find_path(child, path + len + 1, compare)))
            return found;
    }
    return NULL;
}

XtField *xt_schema_find_path(const XtSchema *schema, const char *path)
{
    XtField *exact = find_path(schema->root, path, strncmp);

    return exact ? exact : find_path(schema->root, path, g_ascii_strncasecmp);
}
