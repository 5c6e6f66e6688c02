#include "xt-iceberg-table.h"

#include "xt-iceberg-mapping.h"
#include "xt-iceberg-schema.h"

/* A live field wins its id over a dropped one. */
static void index_fields(XtField *field, gboolean is_dropped, GHashTable *by_id)
{
    for (guint i = 0; i < field->dropped->len; i++)
        index_fields(field->dropped->pdata[i], TRUE, by_id);
    for (guint i = 0; i < field->child_count; i++)
        index_fields(field->children[i], is_dropped, by_id);
    if (field->parent && !(is_dropped && g_hash_table_contains(by_id, GINT_TO_POINTER(field->id))))
        g_hash_table_insert(by_id, GINT_TO_POINTER(field->id), field);
}

static gboolean note_history(XtSchema *schema, gint64 id, const XtIcebergMetadata *metadata, GError **error)
{
    for (guint i = xt_json_length(metadata->schemas); i-- > 0;) {
        JsonObject *json = xt_iceberg_object_at(metadata->schemas, i);
        gint64 other_id = xt_json_get_int64(json, "schema-id", 0);
        g_autoptr(XtSchema) past = NULL;

        /* A table goes back to an earlier id when a change undoes another, so the current one may be any. */
        if (other_id == id || (other_id > id && id != metadata->schema_id))
            continue;
        if (!(past = xt_iceberg_schema_parse(json, FALSE, error)))
            return FALSE;
        xt_field_recall(schema->root, past->root);
    }
    return TRUE;
}

static void note_mapping(const XtIcebergMapping *parent, GHashTable *known)
{
    for (guint i = 0; i < parent->children->len; i++) {
        const XtIcebergMapping *mapped = parent->children->pdata[i];
        XtField *field = g_hash_table_lookup(known, GINT_TO_POINTER(mapped->id));

        if (!field)
            continue;
        note_mapping(mapped, known);
        if ((field->parent && field->parent->type.kind != XT_TYPE_STRUCT) ||
            (mapped->names->len == 1 && strcmp(mapped->names->pdata[0], field->name) == 0))
            continue;
        for (guint n = 0; n < mapped->names->len; n++)
            xt_names_add(field->stored_names, mapped->names->pdata[n]);
    }
}

static XtSchema *build_schema(const XtIcebergMetadata *metadata, JsonObject *json, gint64 id, GError **error)
{
    g_autoptr(XtSchema) schema = xt_iceberg_schema_parse(json, TRUE, error);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(XtIcebergMapping) mapping = NULL;

    if (!schema)
        return NULL;
    if (!note_history(schema, id, metadata, error) ||
        !(mapping = xt_iceberg_mapping_parse(xt_iceberg_metadata_property(metadata, XT_ICEBERG_MAPPING_KEY), error)))
        return NULL;
    index_fields(schema->root, FALSE, known);
    note_mapping(mapping, known);
    return xt_schema_seal(schema, error) ? g_steal_pointer(&schema) : NULL;
}

static void add_keys(XtTable *table, JsonArray *ids)
{
    for (guint i = 0; i < xt_json_length(ids); i++) {
        XtField *field = NULL;
        gint64 id;

        if (xt_json_node_int64(xt_json_element(ids, i), &id) && id >= 0 && id <= G_MAXINT32)
            field = xt_schema_find_id(table->schema, (gint32)id);
        if (!field || field->column < 0) {
            g_ptr_array_set_size(table->keys, 0);
            return;
        }
        g_ptr_array_add(table->keys, field);
    }
}

XtTable *xt_iceberg_table_new(const XtIcebergMetadata *metadata, gint64 schema_id, GError **error)
{
    JsonObject *json = xt_iceberg_metadata_schema(metadata, schema_id);
    g_autoptr(XtSchema) schema = build_schema(metadata, json, schema_id, error);
    XtTable *table;

    if (!schema) {
        g_prefix_error(error, "%s: ", metadata->location);
        return NULL;
    }
    table = xt_table_new(schema);
    table->match = XT_MATCH_ID;
    table->comment = g_strdup(xt_iceberg_metadata_property(metadata, "comment"));
    add_keys(table, xt_json_get_array(json, "identifier-field-ids"));
    return table;
}

GPtrArray *xt_iceberg_table_add_specs(XtTable *table, const XtIcebergMetadata *metadata, gint64 default_id,
                                      GError **error)
{
    g_autoptr(GPtrArray) specs = xt_iceberg_specs_parse(metadata, table->schema, error);
    guint current;

    if (!specs)
        return NULL;
    if (!xt_iceberg_specs_find(specs, default_id, &current)) {
        xt_fail(error, XT_ERROR_CORRUPT, "%s: partition spec %" G_GINT64_FORMAT " is not listed", metadata->location,
                default_id);
        return NULL;
    }
    for (guint i = 0; i < specs->len; i++) {
        const XtIcebergSpec *spec = specs->pdata[i];
        XtSpec *model = xt_table_add_spec(table);

        for (guint f = 0; f < spec->count; f++) {
            const XtIcebergPartition *field = &spec->fields[f];

            if (field->source)
                xt_spec_add(model, field->source, field->transform, field->width)->name = g_strdup(field->name);
        }
    }
    table->spec = table->specs->pdata[current];
    return g_steal_pointer(&specs);
}
