#include "xt-iceberg-mapping.h"

XtIcebergMapping *xt_iceberg_mapping_new(void)
{
    XtIcebergMapping *mapping = g_new0(XtIcebergMapping, 1);

    mapping->id = XT_NO_ID;
    mapping->names = g_ptr_array_new_with_free_func(g_free);
    mapping->children = g_ptr_array_new_with_free_func((GDestroyNotify)xt_iceberg_mapping_free);
    return mapping;
}

void xt_iceberg_mapping_free(XtIcebergMapping *mapping)
{
    if (!mapping)
        return;
    g_clear_pointer(&mapping->by_name, g_hash_table_unref);
    g_ptr_array_unref(mapping->children);
    g_ptr_array_unref(mapping->names);
    g_free(mapping);
}

XtIcebergMapping *xt_iceberg_mapping_add(XtIcebergMapping *parent, gint32 id)
{
    XtIcebergMapping *child = xt_iceberg_mapping_new();

    child->id = id;
    g_ptr_array_add(parent->children, child);
    return child;
}

XtIcebergMapping *xt_iceberg_mapping_find(const XtIcebergMapping *parent, const char *name)
{
    return parent->by_name ? g_hash_table_lookup(parent->by_name, name) : NULL;
}

gboolean xt_iceberg_mapping_claim(XtIcebergMapping *parent, XtIcebergMapping *child, const char *name)
{
    const XtIcebergMapping *holder = xt_iceberg_mapping_find(parent, name);
    char *copy;

    if (holder)
        return holder == child;
    if (!parent->by_name)
        parent->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    copy = g_strdup(name);
    g_ptr_array_add(child->names, copy);
    g_hash_table_insert(parent->by_name, copy, child);
    return TRUE;
}

/* The JSON parser has bounded the depth. */
static gboolean parse_children(XtIcebergMapping *parent, JsonArray *fields, GError **error)
{
    for (guint i = 0; i < xt_json_length(fields); i++) {
        JsonObject *json = xt_json_object_at(fields, i, error);
        JsonArray *names = xt_json_get_array(json, "names");
        XtIcebergMapping *child = xt_iceberg_mapping_add(parent, XT_NO_ID);

        if (!json || (xt_json_get(json, "field-id") && !xt_json_require_int32(json, "field-id", &child->id, error)))
            return FALSE;
        for (guint n = 0; n < xt_json_length(names); n++) {
            const char *name = xt_json_string_at(names, n, error);

            if (!name)
                return FALSE;
            if (!xt_iceberg_mapping_claim(parent, child, name))
                return xt_fail(error, XT_ERROR_CORRUPT, "two fields have the name %s", name);
        }
        if (!parse_children(child, xt_json_get_array(json, "fields"), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean parse_text(XtIcebergMapping *root, const char *text, GError **error)
{
    g_autoptr(JsonNode) json = xt_json_parse(xt_view_of(text), error);

    if (json && !xt_json_node_array(json))
        return xt_fail(error, XT_ERROR_CORRUPT, "it is not a list");
    return json && parse_children(root, xt_json_node_array(json), error);
}

XtIcebergMapping *xt_iceberg_mapping_parse(const char *text, GError **error)
{
    g_autoptr(XtIcebergMapping) root = xt_iceberg_mapping_new();

    if (!text || parse_text(root, text, error))
        return g_steal_pointer(&root);
    g_prefix_error(error, "the property " XT_ICEBERG_MAPPING_KEY ": ");
    return NULL;
}

static void index_children(const XtIcebergMapping *parent, GHashTable *index)
{
    for (guint i = 0; i < parent->children->len; i++) {
        XtIcebergMapping *child = parent->children->pdata[i];

        if (child->id != XT_NO_ID)
            g_hash_table_insert(index, GINT_TO_POINTER(child->id), child);
        index_children(child, index);
    }
}

GHashTable *xt_iceberg_mapping_index(const XtIcebergMapping *root)
{
    GHashTable *index = g_hash_table_new(NULL, NULL);

    index_children(root, index);
    return index;
}

static void write_children(XtJsonWriter *json, const XtIcebergMapping *parent)
{
    xt_json_begin_array(json);
    for (guint i = 0; i < parent->children->len; i++) {
        const XtIcebergMapping *child = parent->children->pdata[i];

        if (child->names->len == 0)
            continue;
        xt_json_begin_object(json);
        xt_json_member_int64(json, "field-id", child->id);
        xt_json_member_array(json, "names");
        for (guint n = 0; n < child->names->len; n++)
            xt_json_write_string(json, child->names->pdata[n]);
        xt_json_end_array(json);
        if (child->by_name) {
            xt_json_write_key(json, "fields");
            write_children(json, child);
        }
        xt_json_end_object(json);
    }
    xt_json_end_array(json);
}

char *xt_iceberg_mapping_print(const XtIcebergMapping *root)
{
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    write_children(&json, root);
    return xt_buffer_steal_text(&out);
}
