#include "xt-paimon-layout.h"

static gboolean claims_name(XtField *const *fields, guint count, const XtField *old)
{
    for (guint i = 0; i < count; i++) {
        if (fields[i]->id != old->id &&
            (g_str_equal(fields[i]->name, old->name) || xt_names_contain(fields[i]->former_names, old->name)))
            return TRUE;
    }
    return FALSE;
}

static gboolean has_history(const XtField *parent)
{
    for (guint i = 0; i < parent->child_count; i++) {
        if (parent->children[i]->former_names->len)
            return TRUE;
    }
    return parent->dropped->len > 0;
}

static void compare_children(XtPaimonLayout *layout, const XtPaimonSchema *current, const XtField *old_parent,
                             const XtField *parent)
{
    gboolean may_clash = has_history(parent);

    for (guint i = 0; i < old_parent->child_count; i++) {
        const XtField *old = old_parent->children[i];
        const XtField *field = xt_paimon_counterpart(parent, old, i);

        if (may_clash && !layout->clash && claims_name(parent->children, parent->child_count, old))
            layout->clash = g_strdup(old->path);
        if (!old_parent->parent)
            layout->now[i] = field;
        if (!field)
            continue;
        if (old->type.zoned)
            layout->instant = field->path;
        if (xt_paimon_type_keeps(xt_paimon_schema_type(layout->written, old), xt_paimon_schema_type(current, field)))
            compare_children(layout, current, old, field);
        else if (!layout->cast)
            layout->cast = g_strdup(field->path);
    }
}

/* Paimon finds a column by the name that it had when the file was written. */
static void add_query_field(XtSchema *schema, const XtPaimonSchema *written, const XtField *field, GPtrArray *columns)
{
    const XtField *old = xt_schema_find_id(written->fields, field->id);
    g_autofree char *name = old ? g_strdup(old->name) : g_strdup_printf("_ABSENT_FIELD_%d", field->id);
    XtField *column = xt_field_child(schema->root, xt_view_of(name));

    g_ptr_array_add(columns, column ? column : xt_field_add(schema->root, name, field->type));
}

static gboolean build_query(XtPaimonLayout *layout, const XtPaimonSchema *current, const XtPaimonRules *rules,
                            GError **error)
{
    g_autoptr(XtSchema) schema = xt_schema_new();
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    XtTable *table;

    for (guint i = 0; i < current->bucket_key.count; i++)
        add_query_field(schema, layout->written, current->bucket_key.fields[i], columns);
    g_ptr_array_add(columns, xt_field_add(schema->root, "_SEQUENCE_NUMBER", (XtType){ .kind = XT_TYPE_LONG }));
    g_ptr_array_add(columns, xt_field_add(schema->root, "_VALUE_KIND", (XtType){ .kind = XT_TYPE_INT }));
    for (guint i = 0; i < rules->sequence->len; i++)
        add_query_field(schema, layout->written, rules->sequence->pdata[i], columns);
    if (!xt_schema_seal(schema, error))
        return FALSE;
    table = xt_table_new(schema);
    table->match = XT_MATCH_NAME;
    xt_table_add_spec(table);
    layout->query = (XtRowQuery){ .table = table, .key_count = current->bucket_key.count, .count = columns->len };
    layout->query.columns = (const XtField *const *)g_ptr_array_steal(columns, NULL);
    return TRUE;
}

XtPaimonLayout *xt_paimon_layout_new(const XtPaimonSchema *written, const XtPaimonSchema *current,
                                     const XtSchema *fields, const XtPaimonRules *rules, GError **error)
{
    g_autoptr(XtPaimonLayout) layout = g_new0(XtPaimonLayout, 1);

    layout->written = written;
    layout->now = g_new0(const XtField *, written->fields->root->child_count);
    layout->absent = g_array_new(FALSE, FALSE, sizeof(gint));
    compare_children(layout, current, written->fields->root, fields->root);
    for (guint i = 0; i < fields->column_count; i++) {
        if (!xt_schema_find_id(written->fields, fields->columns[i]->id))
            g_array_append_val(layout->absent, fields->columns[i]->column);
    }
    if (rules->engine != XT_PAIMON_KEEP_ALL && !build_query(layout, current, rules, error))
        return NULL;
    return g_steal_pointer(&layout);
}

void xt_paimon_layout_free(XtPaimonLayout *layout)
{
    if (layout->query.table)
        xt_table_free((XtTable *)layout->query.table);
    g_free((gpointer)layout->query.columns);
    g_array_unref(layout->absent);
    g_free(layout->now);
    g_free(layout->cast);
    g_free(layout->clash);
    g_free(layout);
}
