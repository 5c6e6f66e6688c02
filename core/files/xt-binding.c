#include "xt-binding.h"

typedef struct {
    const XtTable *table;
    XtLayout *layout;
} Binder;

static char *fold_case(const char *name)
{
    return g_utf8_validate(name, -1, NULL) ? g_utf8_strdown(name, -1) : g_strdup(name);
}

static void index_name(GHashTable *index, const char *name, gboolean folded, const XtField *field)
{
    g_autofree char *key = folded ? fold_case(name) : g_strdup(name);

    if (!g_hash_table_contains(index, key))
        g_hash_table_insert(index, g_steal_pointer(&key), (gpointer)field);
}

/* Returns: the members of @parent, by each name that a reader looks for them under. */
static GHashTable *index_members(const XtField *parent, gboolean folded)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < parent->child_count; i++) {
        const XtField *member = parent->children[i];

        if (member->stored_names->len == 0)
            index_name(index, member->name, folded, member);
        for (guint n = 0; n < member->stored_names->len; n++)
            index_name(index, member->stored_names->pdata[n], folded, member);
    }
    return index;
}

static gboolean bind_children(Binder *binder, XtStoredField *stored, const XtField *written, GError **error);

/* @written: the same field in the schema that the file was written with, if there is one. */
static gboolean bind_field(Binder *binder, XtStoredField *stored, const XtField *field, const XtField *written,
                           GError **error)
{
    stored->field = field;
    binder->layout->of_field[field->index] = stored;
    if (!xt_stored_reads_as(stored, &field->type, &stored->traits)) {
        g_autofree char *own = stored->column->supported ? xt_type_describe(&stored->column->type) : NULL;
        g_autofree char *wanted = xt_type_describe(&field->type);

        return xt_fail(error, XT_ERROR_REFUSED,
                       "it stores column %s as %s, which other formats cannot read as the table's %s; rewrite the "
                       "file with the source's engine",
                       field->path, own ? own : "an unknown type", wanted);
    }
    if (stored->id != XT_NO_ID && field->id != XT_NO_ID && stored->id != field->id)
        stored->traits |= XT_STORED_OTHER_ID;
    if (field->required && !stored->column->required)
        stored->traits |= XT_STORED_OPTIONAL;
    return bind_children(binder, stored, written && written->type.kind == field->type.kind ? written : NULL, error);
}

static const XtField *member_by_id(const Binder *binder, const XtField *parent, gint32 id)
{
    const XtField *field = xt_schema_find_id(binder->table->schema, id);

    return field && field->parent == parent ? field : NULL;
}

static gboolean bind_members(Binder *binder, XtStoredField *group, const XtField *written, gboolean folded,
                             GError **error)
{
    gboolean by_id = binder->table->match == XT_MATCH_ID && binder->layout->has_ids;
    g_autoptr(GHashTable) members = index_members(group->field, folded);
    g_autoptr(GHashTable) written_members = written ? index_members(written, folded) : NULL;

    for (guint i = 0; i < group->child_count; i++) {
        XtStoredField *stored = &group->children[i];
        g_autofree char *name = folded ? fold_case(stored->name) : g_strdup(stored->name);
        const XtField *then = written ? g_hash_table_lookup(written_members, name) : NULL;
        const XtField *field;

        if (stored->field || (written && !then))
            continue;
        if (then && then->id != XT_NO_ID)
            field = member_by_id(binder, group->field, then->id);
        else if (by_id)
            field = member_by_id(binder, group->field, stored->id);
        else
            field = g_hash_table_lookup(members, name);
        if (field && !binder->layout->of_field[field->index] && !bind_field(binder, stored, field, then, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean bind_children(Binder *binder, XtStoredField *stored, const XtField *written, GError **error)
{
    if (stored->kind == XT_TYPE_STRUCT)
        return bind_members(binder, stored, written, FALSE, error) &&
               (binder->table->match != XT_MATCH_NAME || bind_members(binder, stored, written, TRUE, error));
    for (guint i = 0; i < stored->child_count; i++)
        if (!bind_field(binder, &stored->children[i], stored->field->children[i], written ? written->children[i] : NULL,
                        error))
            return FALSE;
    return TRUE;
}

static guint64 binding_key(const XtFooter *footer, const XtSchema *written_schema)
{
    return xt_hash64(footer->parquet->schema_bytes, written_schema ? written_schema->digest.low : 0);
}

XtBinding *xt_binding_new(const XtFooter *footer, const XtTable *table, const XtSchema *written_schema, GError **error)
{
    g_autoptr(XtBinding) binding = g_new0(XtBinding, 1);
    XtLayout *layout = &binding->layout;
    Binder binder = { table, layout };

    binding->key = binding_key(footer, written_schema);
    layout->example = xt_arena_copy(&binding->arena, xt_view_of(footer->location)).text;
    layout->of_field = xt_arena_new0(&binding->arena, const XtStoredField *, table->schema->field_count);
    if (xt_stored_tree(&footer->parquet->schema, &binding->arena, &layout->root, &layout->has_ids, error)) {
        layout->root.field = table->schema->root;
        if (bind_children(&binder, &layout->root, written_schema ? written_schema->root : NULL, error))
            return g_steal_pointer(&binding);
    }
    xt_footer_blame(footer, error);
    return NULL;
}

void xt_binding_free(XtBinding *binding)
{
    if (binding)
        xt_arena_clear(&binding->arena);
    g_free(binding);
}

GHashTable *xt_bindings_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)xt_binding_free);
}

const XtBinding *xt_bindings_find(GHashTable *bindings, const XtFooter *footer, const XtTable *table,
                                  const XtSchema *written_schema, GError **error)
{
    guint64 key = binding_key(footer, written_schema);
    XtBinding *binding = g_hash_table_lookup(bindings, &key);

    if (!binding && (binding = xt_binding_new(footer, table, written_schema, error)))
        g_hash_table_insert(bindings, &binding->key, binding);
    return binding;
}
