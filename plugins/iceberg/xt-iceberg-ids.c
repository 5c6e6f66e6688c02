#include "xt-iceberg-ids.h"

#include "xt-iceberg-plan.h"
#include "xt-iceberg-schema.h"

/* In a table whose source has ids, ours start here, where the source's later ones will not meet them. */
#define FIRST_OWN_ID 1000000
#define WAY_OUT "; rewrite the table's files in the source"

static gboolean read_past(XtIcebergIds *ids, GError **error)
{
    const XtIcebergMetadata *metadata = ids->metadata;

    for (guint i = 0; metadata && i < xt_json_length(metadata->schemas); i++) {
        XtSchema *schema = xt_iceberg_schema_at(metadata, i, error);

        if (!schema)
            return FALSE;
        g_ptr_array_add(ids->past_schemas, schema);
        if (xt_iceberg_object_at(metadata->schemas, i) == xt_iceberg_metadata_schema(metadata, metadata->schema_id))
            ids->previous = schema;
    }
    /* The current schema comes last, and so wins. */
    for (guint i = 0; ids->previous && i <= ids->past_schemas->len; i++) {
        const XtSchema *schema = i < ids->past_schemas->len ? ids->past_schemas->pdata[i] : ids->previous;

        for (guint n = 0; n < schema->field_count; n++) {
            g_hash_table_insert(ids->past, GINT_TO_POINTER(schema->fields[n]->id), schema->fields[n]);
            ids->last_id = MAX(ids->last_id, schema->fields[n]->id);
        }
    }
    if (metadata)
        ids->last_id = (gint32)CLAMP(xt_json_get_int64(metadata->json, "last-column-id", 0), ids->last_id, G_MAXINT32);
    /* A mapping that someone has broken is made anew. */
    ids->past_mapping = xt_iceberg_mapping_parse(xt_iceberg_metadata_property(metadata, XT_ICEBERG_MAPPING_KEY), NULL);
    if (!ids->past_mapping)
        ids->past_mapping = xt_iceberg_mapping_new();
    ids->past_names = xt_iceberg_mapping_index(ids->past_mapping);
    return TRUE;
}

static gboolean is_free(const XtIcebergIds *ids, gint32 id)
{
    return id >= 0 && id <= XT_ICEBERG_MAX_FIELD_ID && !g_hash_table_contains(ids->owners, GINT_TO_POINTER(id));
}

static void give(XtIcebergIds *ids, const XtField *field, gint32 id)
{
    ids->of_field[field->index] = id;
    ids->last_id = MAX(ids->last_id, id);
    g_hash_table_insert(ids->owners, GINT_TO_POINTER(id), (gpointer)field);
}

/* ---- Ids that are dictated ---- */

static gboolean take_stored_id(XtIcebergIds *ids, const XtStoredField *stored, const char *file, GError **error)
{
    const XtField *field = stored->field;
    gpointer owner;

    if (g_hash_table_lookup_extended(ids->owners, GINT_TO_POINTER(stored->id), NULL, &owner))
        return owner == field || xt_fail(error, XT_ERROR_REFUSED,
                                         "Iceberg finds columns by id, and the id %d of %s in %s stands for another "
                                         "column elsewhere" WAY_OUT,
                                         stored->id, stored->name, file);
    if (!field) {
        g_hash_table_insert(ids->owners, GINT_TO_POINTER(stored->id), NULL);
        return TRUE;
    }
    if (!is_free(ids, stored->id))
        return xt_fail(error, XT_ERROR_REFUSED, "column %s has the id %d in %s, which Iceberg does not allow" WAY_OUT,
                       field->path, stored->id, file);
    if (ids->of_field[field->index] != XT_NO_ID)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "Iceberg finds columns by id, and %s has the id %d in %s but %d in other files" WAY_OUT,
                       field->path, stored->id, file, ids->of_field[field->index]);
    give(ids, field, stored->id);
    return TRUE;
}

static gboolean take_stored_ids(XtIcebergIds *ids, const XtStoredField *parent, const char *file, GError **error)
{
    for (guint i = 0; i < parent->child_count; i++) {
        const XtStoredField *stored = &parent->children[i];

        if ((stored->id != XT_NO_ID && !take_stored_id(ids, stored, file, error)) ||
            !take_stored_ids(ids, stored, file, error))
            return FALSE;
    }
    return TRUE;
}

/* Returns: whether the source has any. */
static gboolean take_source_ids(XtIcebergIds *ids)
{
    const XtSchema *schema = ids->commit->table->schema;
    gboolean any = FALSE, all = TRUE;

    for (guint i = 0; i < schema->field_count; i++) {
        const XtField *field = schema->fields[i];

        if (field->id == XT_NO_ID)
            continue;
        if (ids->of_field[i] == XT_NO_ID && is_free(ids, field->id))
            give(ids, field, field->id);
        any = TRUE;
        all = all && ids->of_field[i] == field->id;
    }
    ids->has_source_ids = any && all;
    return any;
}

/* ---- Ids that are ours to choose ---- */

static gboolean may_become(const XtField *past, const XtField *field)
{
    XtType type = xt_iceberg_type_of(&field->type);

    return xt_iceberg_type_evolves(&past->type, &type);
}

static void keep_by_name(XtIcebergIds *ids, const XtField *parent, const XtField *past_parent)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < past_parent->child_count; i++)
        g_hash_table_insert(by_name, past_parent->children[i]->name, past_parent->children[i]);
    for (guint i = 0; i < parent->child_count; i++) {
        const XtField *field = parent->children[i];
        const XtField *past = g_hash_table_lookup(by_name, field->name);

        if (ids->of_field[field->index] == XT_NO_ID && past && is_free(ids, past->id) && may_become(past, field))
            give(ids, field, past->id);
        past = g_hash_table_lookup(ids->past, GINT_TO_POINTER(ids->of_field[field->index]));
        if (past && field->child_count)
            keep_by_name(ids, field, past);
    }
}

gboolean xt_iceberg_ids_take_next(XtIcebergIds *ids, gint32 *id, GError **error)
{
    ids->last_id = MAX(ids->last_id, ids->floor);
    do {
        if (ids->last_id >= XT_ICEBERG_MAX_FIELD_ID)
            return xt_fail(error, XT_ERROR_REFUSED, "the table's field ids leave none for further columns");
        *id = ++ids->last_id;
    } while (!is_free(ids, *id) || g_hash_table_contains(ids->past_names, GINT_TO_POINTER(*id)));
    return TRUE;
}

/* In XTable's order: all members of a struct, and then what lies within each. */
static gboolean give_new(XtIcebergIds *ids, const XtField *parent, GError **error)
{
    for (guint i = 0; i < parent->child_count; i++) {
        gint32 id;

        if (ids->of_field[parent->children[i]->index] != XT_NO_ID)
            continue;
        if (!xt_iceberg_ids_take_next(ids, &id, error))
            return FALSE;
        give(ids, parent->children[i], id);
    }
    for (guint i = 0; i < parent->child_count; i++)
        if (!give_new(ids, parent->children[i], error))
            return FALSE;
    return TRUE;
}

/* ---- The past ---- */

static gboolean is_known_as(const XtField *field, const char *name)
{
    return xt_names_contain(field->former_names, name) ||
           (field->stored_names->len ? xt_names_contain(field->stored_names, name) : strcmp(field->name, name) == 0);
}

static gboolean is_same_field(const XtIcebergIds *ids, const XtField *field, const XtField *past)
{
    const XtIcebergMapping *mapped = g_hash_table_lookup(ids->past_names, GINT_TO_POINTER(past->id));
    gint32 parent_id = field->depth > 1 ? ids->of_field[field->parent->index] : XT_NO_ID;

    if (!may_become(past, field) || parent_id != (past->depth > 1 ? past->parent->id : XT_NO_ID))
        return FALSE;
    if (field->id == past->id && !ids->commit->source_recreated &&
        xt_iceberg_metadata_property(ids->metadata, XT_ICEBERG_SOURCE_IDS_KEY))
        return TRUE;
    for (guint i = 0; mapped && i < mapped->names->len; i++)
        if (is_known_as(field, mapped->names->pdata[i]))
            return TRUE;
    return is_known_as(field, past->name);
}

static gboolean any_reused(const XtIcebergIds *ids)
{
    const XtSchema *schema = ids->commit->table->schema;

    for (guint i = 0; i < schema->field_count; i++) {
        const XtField *past = g_hash_table_lookup(ids->past, GINT_TO_POINTER(ids->of_field[i]));

        if (past && !is_same_field(ids, schema->fields[i], past))
            return TRUE;
    }
    return FALSE;
}

/* ---- The schema ---- */

static gboolean lies_in_collection(const XtField *field)
{
    while (field->parent && field->parent->type.kind == XT_TYPE_STRUCT)
        field = field->parent;
    return field->parent != NULL;
}

/* @parent is the target's. */
static gboolean is_required(const XtIcebergIds *ids, const XtField *field, const XtField *parent)
{
    const XtField *past = g_hash_table_lookup(ids->past, GINT_TO_POINTER(ids->of_field[field->index]));

    if (field->parent->type.kind == XT_TYPE_MAP && field == field->parent->children[0])
        return TRUE;
    /* Readers take `IS NULL` for false on a required column, even where the struct around it is null. */
    if (!lies_in_collection(field) && !xt_iceberg_field_is_always_there(parent))
        return FALSE;
    /* Iceberg lets a field become optional, but not required again. */
    return field->required && (!past || past->required || ids->reused) &&
           !(ids->commit->survey->fields[field->index].traits & (XT_STORED_ABSENT | XT_STORED_OPTIONAL));
}

static void copy_children(const XtIcebergIds *ids, const XtField *parent, XtField *copy)
{
    for (guint i = 0; i < parent->child_count; i++) {
        const XtField *field = parent->children[i];
        XtField *child = xt_field_add(copy, field->name, xt_iceberg_type_of(&field->type));

        child->id = ids->of_field[field->index];
        child->required = is_required(ids, field, copy);
        child->comment = parent->type.kind == XT_TYPE_STRUCT ? g_strdup(field->comment) : NULL;
        copy_children(ids, field, child);
    }
}

gboolean xt_iceberg_ids_assign(XtIcebergIds *ids, const XtCommit *commit, const XtIcebergMetadata *metadata,
                               GError **error)
{
    const XtSchema *source = commit->table->schema;
    const XtSurvey *survey = commit->survey;

    ids->commit = commit;
    ids->metadata = metadata;
    ids->past_schemas = g_ptr_array_new_with_free_func((GDestroyNotify)xt_schema_unref);
    ids->past = g_hash_table_new(NULL, NULL);
    ids->owners = g_hash_table_new(NULL, NULL);
    ids->of_field = g_new(gint32, source->field_count);
    for (guint i = 0; i < source->field_count; i++)
        ids->of_field[i] = XT_NO_ID;
    if (!read_past(ids, error))
        return FALSE;
    for (guint i = 0; i < survey->layout_count; i++)
        if (!take_stored_ids(ids, &survey->layouts[i]->root, survey->layouts[i]->example, error))
            return FALSE;
    if (take_source_ids(ids) || g_hash_table_size(ids->owners) > 0)
        ids->floor = FIRST_OWN_ID;
    if (ids->previous)
        keep_by_name(ids, source->root, ids->previous->root);
    if (!give_new(ids, source->root, error))
        return FALSE;
    ids->reused = any_reused(ids);
    ids->schema = xt_schema_new();
    copy_children(ids, source->root, ids->schema->root);
    return xt_schema_seal(ids->schema, error);
}

void xt_iceberg_ids_clear(XtIcebergIds *ids)
{
    g_clear_pointer(&ids->schema, xt_schema_unref);
    g_clear_pointer(&ids->past_schemas, g_ptr_array_unref);
    g_clear_pointer(&ids->past, g_hash_table_unref);
    g_clear_pointer(&ids->past_mapping, xt_iceberg_mapping_free);
    g_clear_pointer(&ids->past_names, g_hash_table_unref);
    g_clear_pointer(&ids->owners, g_hash_table_unref);
    g_clear_pointer(&ids->of_field, g_free);
}
