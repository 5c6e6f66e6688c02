#include "xt-hudi-avro-rows.h"

#include "xt-avro-decode.h"
#include "xt-hudi-schema.h"

/* One stored value. */
struct XtHudiAvroRows {
    const XtAvroType *stored;
    XtHudiMatch match;        /* without a field, the value is skipped */
    XtTimeUnit unit;          /* as stored */
    XtHudiAvroRows *children; /* one for each field of a record, or one for the items */
};

static gboolean plan_value(XtHudiAvroRows *plan, const XtAvroType *stored, XtHudiMatch match, XtArena *arena,
                           GError **error)
{
    const XtAvroType *avro = xt_avro_non_null(stored);
    XtType type;

    *plan = (XtHudiAvroRows){ .stored = stored, .match = match };
    if (!match.now || avro->kind == XT_AVRO_NULL)
        return TRUE;
    if (!xt_hudi_type_from_avro(avro, &type, error) || !xt_hudi_match_check_type(match.now, &type, error))
        return FALSE;
    plan->unit = type.unit;
    if (avro->kind == XT_AVRO_ARRAY || avro->kind == XT_AVRO_MAP) {
        plan->children = xt_arena_new0(arena, XtHudiAvroRows, 1);
        return plan_value(plan->children, avro->items, xt_hudi_match_item(match, avro->kind == XT_AVRO_MAP), arena,
                          error);
    }
    if (avro->kind != XT_AVRO_RECORD)
        return TRUE;
    plan->children = xt_arena_new0(arena, XtHudiAvroRows, avro->count);
    for (guint i = 0; i < avro->count; i++) {
        const XtAvroField *field = &avro->fields[i];

        if (!plan_value(&plan->children[i], field->type, xt_hudi_match_member(match, xt_view_of(field->name)), arena,
                        error))
            return FALSE;
    }
    return TRUE;
}

const XtHudiAvroRows *xt_hudi_avro_rows_plan(const XtAvroType *stored, const XtSchema *schema, const XtSchema *written,
                                             XtArena *arena, GError **error)
{
    XtHudiAvroRows *plan = xt_arena_new0(arena, XtHudiAvroRows, 1);

    if (stored->kind != XT_AVRO_RECORD) {
        xt_fail(error, XT_ERROR_CORRUPT, "the schema is no record");
        return NULL;
    }
    return plan_value(plan, stored, xt_hudi_match_root(schema, written), arena, error) ? plan : NULL;
}

static gboolean read_value(const XtHudiAvroRows *plan, XtCursor *cursor, XtHudiCell *cell, XtArena *arena,
                           GError **error);

static gboolean read_record(const XtHudiAvroRows *plan, const XtAvroType *type, XtCursor *cursor, XtHudiCell *cell,
                            XtArena *arena, GError **error)
{
    cell->count = plan->match.now->child_count;
    cell->items = xt_arena_new0(arena, XtHudiCell, cell->count);
    for (guint i = 0; i < type->count; i++) {
        const XtHudiAvroRows *member = &plan->children[i];

        if (!(member->match.now ? read_value(member, cursor, &cell->items[member->match.position], arena, error)
                                : xt_avro_skip(cursor, member->stored, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_items(const XtHudiAvroRows *plan, const XtAvroType *type, XtCursor *cursor, XtHudiCell *cell,
                           XtArena *arena, GError **error)
{
    gboolean is_map = type->kind == XT_AVRO_MAP;
    gsize capacity = 0;

    if (type->items->width == 0)
        return xt_fail(error, XT_ERROR_REFUSED, "the items of \"%s\" hold nothing", plan->match.now->name);
    for (gsize left = 0;;) {
        XtHudiCell *item;
        XtView key;

        if (!xt_avro_next_item(cursor, type, &left, error))
            return FALSE;
        if (left == 0)
            return TRUE;
        item = xt_hudi_cell_append(cell, is_map ? 2 : 1, &capacity, arena);
        if (is_map && (!xt_avro_read_bytes(cursor, &key, error) ||
                       !xt_hudi_cell_set_bytes(item++, &plan->match.now->children[0]->type, key, arena, error)))
            return FALSE;
        if (!read_value(plan->children, cursor, item, arena, error))
            return FALSE;
    }
}

static gboolean read_primitive(const XtHudiAvroRows *plan, const XtAvroType *type, XtCursor *cursor, XtHudiCell *cell,
                               XtArena *arena, GError **error)
{
    const XtType *wanted = &plan->match.now->type;
    XtView bytes = { 0 };
    gint64 integer = 0;
    gboolean truth;
    float real;
    guint index;

    switch (type->kind) {
    case XT_AVRO_BOOLEAN:
        return xt_avro_read_boolean(cursor, &truth, error) && xt_hudi_cell_set_integer(cell, truth, plan->unit, error);
    case XT_AVRO_INT:
    case XT_AVRO_LONG:
        return xt_avro_read_optional_long(cursor, type, &integer, error) &&
               xt_hudi_cell_set_integer(cell, integer, plan->unit, error);
    case XT_AVRO_FLOAT:
        if (!xt_avro_read_float(cursor, &real, error))
            return FALSE;
        cell->value.real = real;
        return TRUE;
    case XT_AVRO_DOUBLE:
        return xt_avro_read_double(cursor, &cell->value.real, error);
    case XT_AVRO_ENUM:
        return xt_avro_read_index(cursor, type, &index, error) &&
               xt_hudi_cell_set_bytes(cell, wanted, xt_view_of(type->symbols[index]), arena, error);
    default:
        return xt_avro_read_optional_bytes(cursor, type, &bytes, error) &&
               xt_hudi_cell_set_bytes(cell, wanted, bytes, arena, error);
    }
}

static gboolean read_value(const XtHudiAvroRows *plan, XtCursor *cursor, XtHudiCell *cell, XtArena *arena,
                           GError **error)
{
    const XtAvroType *type = plan->stored;

    if (!xt_avro_read_branch(cursor, &type, error))
        return FALSE;
    *cell = (XtHudiCell){ .state = type->kind == XT_AVRO_NULL ? XT_HUDI_CELL_NULL : XT_HUDI_CELL_SET };
    if (type->kind == XT_AVRO_NULL)
        return TRUE;
    if (type->kind == XT_AVRO_RECORD)
        return read_record(plan, type, cursor, cell, arena, error);
    if (type->kind == XT_AVRO_ARRAY || type->kind == XT_AVRO_MAP)
        return read_items(plan, type, cursor, cell, arena, error);
    return read_primitive(plan, type, cursor, cell, arena, error);
}

XtHudiCell *xt_hudi_avro_rows_read(const XtHudiAvroRows *plan, XtCursor *cursor, XtArena *arena, GError **error)
{
    XtHudiCell row;

    return read_record(plan, plan->stored, cursor, &row, arena, error) ? row.items : NULL;
}
