/* The name mapping of a target. Whoever claims a name first has it, so the claims come in order of their certainty.
 * A column that no live field stands for is mapped too, since some readers go astray at a name that is not. */
#include "xt-iceberg-ids.h"

typedef struct {
    XtIcebergIds *ids;
    XtIcebergMapping **of_field; /* by XtField.index */
    GHashTable *by_id;
} Names;

static gboolean is_live(const Names *names, const XtIcebergMapping *mapped)
{
    return mapped->id != XT_NO_ID && g_hash_table_lookup(names->ids->owners, GINT_TO_POINTER(mapped->id));
}

static void add_fields(Names *names, const XtField *parent, XtIcebergMapping *into)
{
    for (guint i = 0; i < parent->child_count; i++) {
        const XtField *field = parent->children[i];
        XtIcebergMapping *mapped = xt_iceberg_mapping_add(into, names->ids->of_field[field->index]);

        names->of_field[field->index] = mapped;
        g_hash_table_insert(names->by_id, GINT_TO_POINTER(mapped->id), mapped);
        add_fields(names, field, mapped);
    }
}

/* Readers find the parts of lists and maps under these names, or under the stored ones. */
static void claim_usual_name(XtIcebergMapping *parent, XtIcebergMapping *mapped, XtTypeKind kind, guint position)
{
    if (kind == XT_TYPE_LIST) {
        xt_iceberg_mapping_claim(parent, mapped, "element");
        xt_iceberg_mapping_claim(parent, mapped, "array");
    } else if (kind == XT_TYPE_MAP) {
        xt_iceberg_mapping_claim(parent, mapped, position == 0 ? "key" : "value");
    }
}

/* Returns: (transfer none): the child that has @name, or a new one with no id. */
static XtIcebergMapping *find_or_add(XtIcebergMapping *parent, XtTypeKind kind, guint position, const char *name)
{
    XtIcebergMapping *mapped = xt_iceberg_mapping_find(parent, name);

    if (!mapped && kind != XT_TYPE_STRUCT && position < parent->children->len)
        mapped = parent->children->pdata[position];
    return mapped ? mapped : xt_iceberg_mapping_add(parent, XT_NO_ID);
}

static gboolean claim_stored(const Names *names, const XtStoredField *stored_parent, XtIcebergMapping *parent,
                             const XtLayout *layout, GError **error)
{
    XtTypeKind kind = stored_parent == &layout->root ? XT_TYPE_STRUCT : stored_parent->kind;

    for (guint i = 0; i < stored_parent->child_count; i++) {
        const XtStoredField *stored = &stored_parent->children[i];
        XtIcebergMapping *mapped =
            stored->field ? names->of_field[stored->field->index] : find_or_add(parent, kind, i, stored->name);

        claim_usual_name(parent, mapped, kind, i);
        /* DuckDB knows an element by the name of the repeated field around it. */
        if (kind == XT_TYPE_LIST && (stored_parent->traits & XT_STORED_ODD_NAMES))
            xt_iceberg_mapping_claim(parent, mapped, stored_parent->repeated_name);
        if ((!xt_iceberg_mapping_claim(parent, mapped, stored->name) || (!stored->field && is_live(names, mapped))) &&
            kind == XT_TYPE_STRUCT)
            return xt_fail(error, XT_ERROR_REFUSED,
                           "the name %s stands for one column in %s and for another in other files, which have no "
                           "field ids to tell them apart; rewrite the table's files in the source",
                           stored->name, layout->example);
        if (!claim_stored(names, stored, mapped, layout, error))
            return FALSE;
    }
    return TRUE;
}

/* Returns: one of @list that another field has, or NULL. */
static const char *claim_all(XtIcebergMapping *parent, XtIcebergMapping *mapped, const GPtrArray *list)
{
    const char *lost = NULL;

    for (guint i = 0; i < list->len; i++)
        if (!xt_iceberg_mapping_claim(parent, mapped, list->pdata[i]))
            lost = list->pdata[i];
    return lost;
}

/* The names by which the source's reader would find @field in a file that we have not seen. */
static const char *claim_own(XtIcebergMapping *parent, XtIcebergMapping *mapped, const XtField *field)
{
    if (field->stored_names->len)
        return claim_all(parent, mapped, field->stored_names);
    return xt_iceberg_mapping_claim(parent, mapped, field->name) ? NULL : field->name;
}

static const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

static const char *claim_dropped(const Names *names, const XtField *field, XtIcebergMapping *parent, XtTypeKind kind,
                                 guint position)
{
    const char *name = field->stored_names->len ? field->stored_names->pdata[0] : field->name;
    XtIcebergMapping *mapped = find_or_add(parent, kind, position, name);
    const char *lost;

    if (is_live(names, mapped))
        return name;
    claim_usual_name(parent, mapped, kind, position);
    lost = claim_own(parent, mapped, field);
    for (guint i = 0; i < field->child_count; i++)
        claim_dropped(names, field->children[i], mapped, field->type.kind, i);
    return lost;
}

/* Returns: a name that the history gives to two fields, or NULL. */
static const char *claim_declared(const Names *names, const XtField *parent_field, XtIcebergMapping *parent)
{
    const char *lost = NULL;

    for (guint i = 0; i < parent_field->child_count; i++) {
        const XtField *field = parent_field->children[i];

        claim_usual_name(parent, names->of_field[field->index], parent_field->type.kind, i);
        lost = either(claim_own(parent, names->of_field[field->index], field), lost);
    }
    for (guint i = 0; i < parent_field->dropped->len; i++)
        lost = either(claim_dropped(names, parent_field->dropped->pdata[i], parent, XT_TYPE_STRUCT, 0), lost);
    for (guint i = 0; i < parent_field->child_count; i++) {
        const XtField *field = parent_field->children[i];
        XtIcebergMapping *mapped = names->of_field[field->index];

        xt_iceberg_mapping_claim(parent, mapped, field->name);
        if (field->stored_names->len == 0)
            lost = either(claim_all(parent, mapped, field->former_names), lost);
        lost = either(claim_declared(names, field, mapped), lost);
    }
    return lost;
}

/* Returns: (transfer none): what continues @past, or NULL if its id has moved elsewhere. */
static XtIcebergMapping *find_successor(const Names *names, const XtIcebergMapping *past, XtIcebergMapping *parent)
{
    XtIcebergMapping *mapped = g_hash_table_lookup(names->by_id, GINT_TO_POINTER(past->id));

    if (mapped || past->id == XT_NO_ID)
        return mapped && g_ptr_array_find(parent->children, mapped, NULL) ? mapped : NULL;
    for (guint i = 0; i < past->names->len && !mapped; i++)
        if ((mapped = xt_iceberg_mapping_find(parent, past->names->pdata[i])) && mapped->id != XT_NO_ID)
            mapped = NULL;
    mapped = mapped ? mapped : xt_iceberg_mapping_add(parent, XT_NO_ID);
    mapped->id = past->id;
    g_hash_table_insert(names->by_id, GINT_TO_POINTER(mapped->id), mapped);
    return mapped;
}

static void claim_past(const Names *names, const XtIcebergMapping *past_parent, XtIcebergMapping *parent)
{
    for (guint i = 0; i < past_parent->children->len; i++) {
        const XtIcebergMapping *past = past_parent->children->pdata[i];
        XtIcebergMapping *mapped = find_successor(names, past, parent);
        /* The first name is the one that files use. Those after it may be only the source's name for it. */
        gboolean kept =
            mapped && (past->names->len == 0 || xt_iceberg_mapping_claim(parent, mapped, past->names->pdata[0]));

        if (!kept && g_hash_table_contains(names->ids->past, GINT_TO_POINTER(past->id)))
            names->ids->displaced = TRUE;
        if (!mapped)
            continue;
        claim_all(parent, mapped, past->names);
        claim_past(names, past, mapped);
    }
}

static gboolean number_the_rest(XtIcebergIds *ids, XtIcebergMapping *parent, GError **error)
{
    for (guint i = 0; i < parent->children->len; i++) {
        XtIcebergMapping *mapped = parent->children->pdata[i];

        if ((mapped->id == XT_NO_ID && !xt_iceberg_ids_take_next(ids, &mapped->id, error)) ||
            !number_the_rest(ids, mapped, error))
            return FALSE;
    }
    return TRUE;
}

XtIcebergMapping *xt_iceberg_ids_map_names(XtIcebergIds *ids, gboolean keep_past, GError **error)
{
    const XtSchema *schema = ids->commit->table->schema;
    const XtSurvey *survey = ids->commit->survey;
    g_autoptr(XtIcebergMapping) root = xt_iceberg_mapping_new();
    g_autofree XtIcebergMapping **of_field = g_new0(XtIcebergMapping *, schema->field_count);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    Names names = { ids, of_field, by_id };
    const char *contested;

    add_fields(&names, schema->root, root);
    for (guint i = 0; i < survey->layout_count; i++) {
        const XtLayout *layout = survey->layouts[i];

        if (!layout->has_ids && !claim_stored(&names, &layout->root, root, layout, error))
            return NULL;
    }
    contested = claim_declared(&names, schema->root, root);
    /* Only Parquet files are surveyed. */
    if (contested && (survey->formats & ~(1U << XT_FORMAT_PARQUET))) {
        xt_fail(error, XT_ERROR_REFUSED,
                "the name %s has stood for two columns, which ORC and Avro files cannot tell apart; rewrite the "
                "table's files as Parquet in the source",
                contested);
        return NULL;
    }
    if (keep_past)
        claim_past(&names, ids->past_mapping, root);
    return number_the_rest(ids, root, error) ? g_steal_pointer(&root) : NULL;
}
