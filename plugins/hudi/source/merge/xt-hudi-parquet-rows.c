#include "xt-hudi-parquet-rows.h"

#include "xt-calendar.h"
#include "xt-cursor.h"
#include "xt-limits.h"
#include "xt-parquet-column.h"

/* One stored field. */
typedef struct Node Node;
struct Node {
    const XtParquetField *stored;
    XtHudiMatch match;              /* without a field, its entries are skipped */
    const XtParquetField *repeated; /* of a list or map */
    XtTimeUnit unit;
    Node *children;
    guint count;
};

struct XtHudiParquetRows {
    XtInput *input;
    guint64 offset;
    XtParquetInput parquet;
    XtParquetFooter *footer;
    XtArena plan;
    Node root;

    XtParquetColumn **columns; /* by leaf, of the open row group; NULL for those that are not read */
    guint next_group;
    guint64 next_row, group_end;
    gsize row_limit; /* the size of the arena at which the current row is too large */
};

static GBytes *read_range(gpointer data, guint64 offset, gsize length, GError **error)
{
    const XtHudiParquetRows *file = data;

    return xt_input_read(file->input, file->offset + offset, length, error);
}

/* ---- The plan ---- */

static XtType stored_type(const XtParquetField *field, const XtType *wanted)
{
    static const XtTypeKind kinds[] = {
        [XT_PARQUET_BOOLEAN] = XT_TYPE_BOOLEAN,   [XT_PARQUET_INT32] = XT_TYPE_INT,
        [XT_PARQUET_INT64] = XT_TYPE_LONG,        [XT_PARQUET_INT96] = XT_TYPE_TIMESTAMP,
        [XT_PARQUET_FLOAT] = XT_TYPE_FLOAT,       [XT_PARQUET_DOUBLE] = XT_TYPE_DOUBLE,
        [XT_PARQUET_BYTE_ARRAY] = XT_TYPE_BINARY, [XT_PARQUET_FIXED] = XT_TYPE_FIXED,
        [XT_PARQUET_GROUP] = XT_TYPE_STRUCT,
    };
    const XtParquetLogical *logical = &field->logical;

    if (logical->kind == XT_PARQUET_LOGICAL_LIST || logical->kind == XT_PARQUET_LOGICAL_MAP)
        return (XtType){ .kind = logical->kind == XT_PARQUET_LOGICAL_LIST ? XT_TYPE_LIST : XT_TYPE_MAP };
    if (logical->kind == XT_PARQUET_LOGICAL_DECIMAL)
        return (XtType){ .kind = XT_TYPE_DECIMAL, .precision = logical->precision, .scale = logical->scale };
    if (logical->kind == XT_PARQUET_LOGICAL_DATE)
        return (XtType){ .kind = XT_TYPE_DATE };
    if (logical->kind == XT_PARQUET_LOGICAL_TIMESTAMP && logical->unit != XT_PARQUET_NANOS)
        return (XtType){ .kind = XT_TYPE_TIMESTAMP,
                         .unit = logical->unit == XT_PARQUET_MILLIS ? XT_UNIT_MILLIS : XT_UNIT_MICROS };
    /* Old Avro writers do not annotate a local timestamp. */
    if (field->type == XT_PARQUET_INT64 && logical->kind == XT_PARQUET_LOGICAL_NONE &&
        wanted->kind == XT_TYPE_TIMESTAMP)
        return *wanted;
    if (field->type == XT_PARQUET_FIXED)
        return wanted->kind == XT_TYPE_UUID ? *wanted : (XtType){ .kind = XT_TYPE_FIXED, .length = field->type_length };
    return (XtType){ .kind = kinds[field->type] };
}

static gboolean plan_field(Node *node, const XtParquetField *stored, XtHudiMatch match, XtArena *arena, GError **error);

static gboolean plan_members(Node *node, XtArena *arena, GError **error)
{
    node->children = xt_arena_new0(arena, Node, node->stored->n_children);
    for (const XtParquetField *member = node->stored->first_child; member; member = member->next) {
        XtHudiMatch match = xt_hudi_match_member(node->match, member->name);

        if (member->n_leaves == 0 || (match.now && member->repetition == XT_PARQUET_REPEATED))
            return xt_fail(error, XT_ERROR_REFUSED, "column \"%.*s\" has a layout that Hudi does not write",
                           XT_VIEW_ARGS(member->name));
        if (!plan_field(&node->children[node->count++], member, match, arena, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean plan_items(Node *node, XtArena *arena, GError **error)
{
    gboolean is_map = node->match.now->type.kind == XT_TYPE_MAP;
    XtParquetCollection collection;

    if (!xt_parquet_field_collection(node->stored, &collection, error))
        return FALSE;
    node->repeated = collection.repeated;
    node->count = is_map ? 2 : 1;
    node->children = xt_arena_new0(arena, Node, node->count);
    for (guint i = 0; i < node->count; i++) {
        const XtParquetField *item = !is_map ? collection.element : i == 0 ? collection.key : collection.value;

        if (!item || item->n_leaves == 0)
            return xt_fail(error, XT_ERROR_REFUSED, "the items of \"%s\" hold nothing", node->match.now->name);
        if (!plan_field(&node->children[i], item, xt_hudi_match_item(node->match, i), arena, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean plan_field(Node *node, const XtParquetField *stored, XtHudiMatch match, XtArena *arena, GError **error)
{
    XtType type;

    *node = (Node){ .stored = stored, .match = match };
    if (!match.now)
        return TRUE;
    type = stored_type(stored, &match.now->type);
    node->unit = type.unit;
    if (!xt_hudi_match_check_type(match.now, &type, error))
        return FALSE;
    if (type.kind == XT_TYPE_STRUCT)
        return plan_members(node, arena, error);
    return stored->type != XT_PARQUET_GROUP || plan_items(node, arena, error);
}

XtHudiParquetRows *xt_hudi_parquet_rows_open(XtInput *input, guint64 offset, guint64 size, const XtSchema *schema,
                                             const XtSchema *written, GError **error)
{
    g_autoptr(XtHudiParquetRows) file = g_new0(XtHudiParquetRows, 1);

    file->input = input;
    file->offset = offset;
    file->parquet = (XtParquetInput){ .size = size, .read = read_range, .data = file };
    if (!(file->footer = xt_parquet_footer_read(&file->parquet, error)))
        return NULL;
    file->columns = g_new0(XtParquetColumn *, file->footer->schema.n_leaves + 1);
    file->root = (Node){ .stored = file->footer->schema.root, .match = xt_hudi_match_root(schema, written) };
    return plan_members(&file->root, &file->plan, error) ? g_steal_pointer(&file) : NULL;
}

guint64 xt_hudi_parquet_rows_count(const XtHudiParquetRows *file)
{
    return (guint64)file->footer->n_rows;
}

static void close_columns(XtHudiParquetRows *file)
{
    for (guint leaf = 0; file->columns && leaf < file->footer->schema.n_leaves; leaf++)
        g_clear_pointer(&file->columns[leaf], xt_parquet_column_free);
}

void xt_hudi_parquet_rows_free(XtHudiParquetRows *file)
{
    if (!file)
        return;
    close_columns(file);
    g_free(file->columns);
    g_clear_pointer(&file->footer, xt_parquet_footer_free);
    xt_arena_clear(&file->plan);
    g_free(file);
}

/* ---- Rows ---- */

/* Moves each leaf below @stored past one value of it. */
static gboolean skip_value(XtHudiParquetRows *file, const XtParquetField *stored, guint repetition, GError **error)
{
    for (guint leaf = stored->leaf; leaf < stored->leaf + stored->n_leaves; leaf++) {
        XtParquetColumn *column = file->columns[leaf];
        XtParquetLevels ahead = { .repetition = G_MAXUINT };
        XtParquetValue value;

        while (column && ahead.repetition > repetition) {
            if (!xt_parquet_column_next(column, &value, error) || !xt_parquet_column_peek(column, &ahead, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean read_leaf(XtHudiParquetRows *file, const Node *node, XtHudiCell *cell, XtArena *arena, GError **error)
{
    const XtType *type = &node->match.now->type;
    XtParquetValue value;
    gint64 integer;

    if (!xt_parquet_column_next(file->columns[node->stored->leaf], &value, error))
        return FALSE;
    cell->state = value.is_null ? XT_HUDI_CELL_NULL : XT_HUDI_CELL_SET;
    if (value.is_null)
        return TRUE;
    switch (node->stored->type) {
    case XT_PARQUET_FLOAT:
    case XT_PARQUET_DOUBLE:
        cell->value.real = node->stored->type == XT_PARQUET_FLOAT ? value.float32 : value.float64;
        return TRUE;
    case XT_PARQUET_BYTE_ARRAY:
    case XT_PARQUET_FIXED:
        return xt_hudi_cell_set_bytes(cell, type, value.bytes, arena, error);
    case XT_PARQUET_INT96:
        if (!xt_parquet_int96_micros(value.bytes, &integer))
            return xt_fail(error, XT_ERROR_CORRUPT, "a timestamp is out of range");
        break;
    case XT_PARQUET_BOOLEAN:
        integer = value.boolean;
        break;
    default:
        integer = node->stored->type == XT_PARQUET_INT32 ? value.int32 : value.int64;
    }
    if (type->kind != XT_TYPE_DECIMAL)
        return xt_hudi_cell_set_integer(cell, integer, node->unit, error);
    cell->value.decimal = integer;
    return TRUE;
}

static gboolean read_field(XtHudiParquetRows *file, const Node *node, XtHudiCell *cell, XtArena *arena, GError **error);

static gboolean read_members(XtHudiParquetRows *file, const Node *node, XtHudiCell *cell, XtArena *arena,
                             GError **error)
{
    cell->count = node->match.now->child_count;
    cell->items = xt_arena_new0(arena, XtHudiCell, cell->count);
    for (guint i = 0; i < node->count; i++) {
        const Node *member = &node->children[i];

        if (!(member->match.now ? read_field(file, member, &cell->items[member->match.position], arena, error)
                                : skip_value(file, member->stored, node->stored->max_repetition, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_items(XtHudiParquetRows *file, const Node *node, XtHudiCell *cell, XtArena *arena, GError **error)
{
    XtParquetLevels ahead;
    gsize capacity = 0;

    do {
        XtHudiCell *items = xt_hudi_cell_append(cell, node->count, &capacity, arena);

        if (arena->size > file->row_limit)
            return xt_fail(error, XT_ERROR_CORRUPT, "a row is too large");
        for (guint i = 0; i < node->count; i++) {
            if (!read_field(file, &node->children[i], &items[i], arena, error))
                return FALSE;
        }
        if (!xt_parquet_column_peek(file->columns[node->stored->leaf], &ahead, error))
            return FALSE;
    } while (ahead.repetition >= node->repeated->max_repetition);
    return TRUE;
}

static gboolean read_field(XtHudiParquetRows *file, const Node *node, XtHudiCell *cell, XtArena *arena, GError **error)
{
    const XtParquetField *stored = node->stored;
    XtParquetLevels ahead;

    *cell = (XtHudiCell){ .state = XT_HUDI_CELL_SET };
    if (stored->type != XT_PARQUET_GROUP)
        return read_leaf(file, node, cell, arena, error);
    if (!xt_parquet_column_peek(file->columns[stored->leaf], &ahead, error))
        return FALSE;
    if (ahead.definition < stored->max_definition)
        cell->state = XT_HUDI_CELL_NULL;
    if (ahead.definition < (node->repeated ? node->repeated : stored)->max_definition)
        return skip_value(file, stored, stored->max_repetition, error);
    return (node->repeated ? read_items : read_members)(file, node, cell, arena, error);
}

static gboolean open_group_of(XtHudiParquetRows *file, guint64 position, GError **error)
{
    close_columns(file);
    while (position >= file->group_end) {
        if (file->next_group == file->footer->n_row_groups)
            return xt_fail(error, XT_ERROR_CORRUPT, "there is no row %" G_GUINT64_FORMAT, position);
        file->next_row = file->group_end;
        file->group_end += (guint64)file->footer->row_groups[file->next_group++].n_rows;
    }
    for (guint i = 0; i < file->root.count; i++) {
        const Node *node = &file->root.children[i];

        for (guint leaf = node->stored->leaf; node->match.now && leaf < node->stored->leaf + node->stored->n_leaves;
             leaf++) {
            if (!(file->columns[leaf] =
                      xt_parquet_column_new(&file->parquet, file->footer, file->next_group - 1, leaf, error)))
                return FALSE;
        }
    }
    return TRUE;
}

XtHudiCell *xt_hudi_parquet_rows_read(XtHudiParquetRows *file, guint64 position, XtArena *arena, GError **error)
{
    XtHudiCell row;

    if (position >= file->group_end && !open_group_of(file, position, error))
        return NULL;
    for (guint leaf = 0; position > file->next_row && leaf < file->footer->schema.n_leaves; leaf++) {
        if (file->columns[leaf] && !xt_parquet_column_skip_rows(file->columns[leaf], position - file->next_row, error))
            return NULL;
    }
    file->next_row = position + 1;
    file->row_limit = arena->size + XT_MAX_DOCUMENT_BYTES;
    return read_members(file, &file->root, &row, arena, error) ? row.items : NULL;
}
