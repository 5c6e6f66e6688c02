#include "xt-hudi-cell.h"

#include "xt-calendar.h"

XtHudiMatch xt_hudi_match_root(const XtSchema *schema, const XtSchema *written)
{
    return (XtHudiMatch){ .now = schema->root, .then = written ? written->root : NULL };
}

XtHudiMatch xt_hudi_match_member(XtHudiMatch parent, XtView name)
{
    const XtField *then = parent.then ? xt_field_child(parent.then, name) : NULL;

    for (guint i = 0; i < parent.now->child_count; i++) {
        const XtField *now = parent.now->children[i];

        if (then ? then->id == now->id : xt_view_is(name, now->name))
            return (XtHudiMatch){ .now = now, .then = then, .position = i };
    }
    return (XtHudiMatch){ 0 };
}

XtHudiMatch xt_hudi_match_item(XtHudiMatch parent, guint position)
{
    gboolean known = parent.then && position < parent.then->child_count;

    return (XtHudiMatch){
        .now = parent.now->children[position],
        .then = known ? parent.then->children[position] : NULL,
        .position = position,
    };
}

gboolean xt_hudi_match_check_type(const XtField *field, const XtType *stored, GError **error)
{
    const XtType *type = &field->type;
    g_autofree char *from = NULL, *to = NULL;

    if (xt_type_equal(stored, type) || xt_type_widens(stored, type) ||
        (stored->kind == XT_TYPE_TIMESTAMP && type->kind == XT_TYPE_TIMESTAMP) ||
        (stored->kind == XT_TYPE_BINARY && type->kind == XT_TYPE_STRING) ||
        (stored->kind == XT_TYPE_STRING && type->kind == XT_TYPE_BINARY))
        return TRUE;
    from = xt_type_describe(stored);
    to = xt_type_describe(type);
    return xt_fail(error, XT_ERROR_REFUSED, "column \"%s\" is stored as %s, and is now %s", field->name, from, to);
}

XtHudiCell *xt_hudi_cell_append(XtHudiCell *cell, gsize extra, gsize *capacity, XtArena *arena)
{
    if (cell->count + extra > *capacity) {
        XtHudiCell *items;

        *capacity = cell->count * 2 + extra;
        items = xt_arena_new0(arena, XtHudiCell, *capacity);
        if (cell->count)
            memcpy(items, cell->items, cell->count * sizeof *items);
        cell->items = items;
    }
    cell->count += extra;
    return cell->items + cell->count - extra;
}

gboolean xt_hudi_cell_set_integer(XtHudiCell *cell, gint64 value, XtTimeUnit unit, GError **error)
{
    cell->state = XT_HUDI_CELL_SET;
    if (__builtin_mul_overflow(value, unit == XT_UNIT_MILLIS ? XT_MICROS_PER_MILLI : 1, &cell->value.integer))
        return xt_fail(error, XT_ERROR_CORRUPT, "a timestamp is out of range");
    return TRUE;
}

gboolean xt_hudi_cell_set_bytes(XtHudiCell *cell, const XtType *type, XtView bytes, XtArena *arena, GError **error)
{
    cell->state = XT_HUDI_CELL_SET;
    if (type->kind != XT_TYPE_DECIMAL)
        cell->value.bytes = xt_arena_copy(arena, bytes);
    else if (!xt_int128_from_bytes(bytes, &cell->value.decimal))
        return xt_fail(error, XT_ERROR_CORRUPT, "a decimal is empty or too long");
    return TRUE;
}

const XtHudiCell *xt_hudi_cell_find(const XtHudiCell *row, const XtField *column)
{
    const XtField *parent = column->parent;
    guint position = 0;

    if (parent->parent) {
        const XtHudiCell *around = xt_hudi_cell_find(row, parent);

        if (around->state != XT_HUDI_CELL_SET)
            return around;
        row = around->items;
    }
    while (parent->children[position] != column)
        position++;
    return &row[position];
}
