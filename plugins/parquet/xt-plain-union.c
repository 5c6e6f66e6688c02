#include "xt-plain-union.h"

XtPlainUnion *xt_plain_union_new(void)
{
    XtPlainUnion *merged = g_new0(XtPlainUnion, 1);

    merged->schema = xt_schema_new();
    merged->origins = g_hash_table_new(NULL, NULL);
    return merged;
}

void xt_plain_union_free(XtPlainUnion *merged)
{
    xt_schema_unref(merged->schema);
    g_hash_table_unref(merged->origins);
    g_free(merged);
}

gboolean xt_plain_same_name(const char *a, const char *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

XtField *xt_plain_find_child(const XtField *parent, const char *name)
{
    XtField *found = xt_field_child(parent, xt_view_of(name));

    for (guint i = 0; !found && i < parent->child_count; i++) {
        if (xt_plain_same_name(parent->children[i]->name, name))
            found = parent->children[i];
    }
    return found;
}

/* Which child of @into stands for the child of @from at @index. Files mostly agree on the order. */
static XtField *counterpart(const XtField *into, const XtField *from, guint index)
{
    const char *name = from->children[index]->name;
    XtField *found;

    if (index < into->child_count && g_str_equal(into->children[index]->name, name))
        return into->children[index];
    found = xt_plain_find_child(into, name);
    if (found && !g_str_equal(found->name, name) && xt_field_child(from, xt_view_of(found->name)))
        return NULL; /* the file has both spellings */
    return found;
}

static gboolean is_raw_bytes(const XtType *type)
{
    return type->kind == XT_TYPE_BINARY || type->kind == XT_TYPE_FIXED;
}

static gboolean merge_types(XtType *into, const XtType *from)
{
    if (xt_type_equal(into, from))
        return TRUE;
    if (is_raw_bytes(into) && is_raw_bytes(from)) {
        *into = (XtType){ .kind = XT_TYPE_BINARY };
        return TRUE;
    }
    if (into->kind != from->kind || into->scale != from->scale || into->zoned != from->zoned)
        return FALSE;
    into->precision = MAX(into->precision, from->precision);
    if (into->unit != from->unit)
        into->unit = into->unit == XT_UNIT_NANOS || from->unit == XT_UNIT_NANOS ? XT_UNIT_NANOS : XT_UNIT_MICROS;
    return TRUE;
}

static gboolean report_conflict(const XtPlainUnion *merged, const XtField *ours, const XtField *theirs,
                                const char *location, GError **error)
{
    g_autofree char *our_type = xt_type_describe(&ours->type);
    g_autofree char *their_type = xt_type_describe(&theirs->type);

    return xt_fail(error, XT_ERROR_REFUSED,
                   "column %s is %s in %s but %s in %s; rewrite one of them with the other's type, or move it away",
                   theirs->path, our_type, (const char *)g_hash_table_lookup(merged->origins, ours), their_type,
                   location);
}

static gboolean merge_children(XtPlainUnion *merged, XtField *into, const XtField *from, const char *location,
                               GError **error)
{
    gboolean first = into->child_count == 0;
    g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < from->child_count; i++) {
        const XtField *theirs = from->children[i];
        XtField *ours = first ? NULL : counterpart(into, from, i);

        if (!ours) {
            ours = xt_field_add(into, theirs->name, theirs->type);
            ours->required = first;
            g_hash_table_insert(merged->origins, ours, (gpointer)location);
        }
        if (!merge_types(&ours->type, &theirs->type))
            return report_conflict(merged, ours, theirs, location, error);
        ours->required = ours->required && theirs->required;
        g_hash_table_add(present, ours);
        if (theirs->child_count && !merge_children(merged, ours, theirs, location, error))
            return FALSE;
    }
    for (guint i = 0; i < into->child_count; i++) {
        if (!g_hash_table_contains(present, into->children[i]))
            into->children[i]->required = FALSE;
    }
    return TRUE;
}

gboolean xt_plain_union_add(XtPlainUnion *merged, const XtSchema *schema, const char *location, GError **error)
{
    return merge_children(merged, merged->schema->root, schema->root, location, error);
}

static void follow(XtField *parent, const XtField *previous)
{
    XtField **children = parent->children;
    guint placed = 0;

    for (guint i = 0; i < previous->child_count; i++) {
        const XtField *old = previous->children[i];
        guint at = placed;
        XtField *field;

        while (at < parent->child_count && !g_str_equal(children[at]->name, old->name))
            at++;
        if (at == parent->child_count)
            continue;
        field = children[at];
        memmove(children + placed + 1, children + placed, (at - placed) * sizeof *children);
        children[placed++] = field;
        field->required = field->required && old->required;
        if (field->type.kind == old->type.kind)
            follow(field, old);
    }
    for (; placed < parent->child_count; placed++)
        children[placed]->required = FALSE;
}

void xt_plain_union_follow(XtPlainUnion *merged, const XtSchema *previous)
{
    follow(merged->schema->root, previous->root);
}
