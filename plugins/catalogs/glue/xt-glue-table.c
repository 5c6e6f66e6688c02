#include "xt-glue-table.h"

static void read_columns(GPtrArray *out, JsonArray *columns)
{
    for (guint i = 0; i < xt_json_length(columns); i++) {
        JsonObject *column = xt_json_node_object(xt_json_element(columns, i));

        xt_catalog_entry_add_column(out, xt_json_get_string(column, "Name", ""), xt_json_get_string(column, "Type", ""),
                                    xt_json_get_string(column, "Comment", NULL));
    }
}

XtCatalogEntry *xt_glue_table_to_entry(JsonObject *table)
{
    XtCatalogEntry *entry = xt_catalog_entry_new();
    JsonObject *storage = xt_json_get_object(table, XT_GLUE_STORAGE);
    JsonObject *serde = xt_json_get_object(storage, "SerdeInfo");

    entry->location = g_strdup(xt_json_get_string(storage, "Location", NULL));
    entry->input_format = g_strdup(xt_json_get_string(storage, "InputFormat", NULL));
    entry->output_format = g_strdup(xt_json_get_string(storage, "OutputFormat", NULL));
    entry->serde = g_strdup(xt_json_get_string(serde, "SerializationLibrary", NULL));
    xt_service_read_texts(entry->parameters, xt_json_get_object(table, "Parameters"));
    xt_service_read_texts(entry->serde_parameters, xt_json_get_object(serde, "Parameters"));
    read_columns(entry->columns, xt_json_get_array(storage, "Columns"));
    read_columns(entry->partition_keys, xt_json_get_array(table, "PartitionKeys"));
    entry->native = json_object_ref(table);
    entry->free_native = (GDestroyNotify)json_object_unref;
    return entry;
}

static void change_parameter(gpointer key, gpointer value, gpointer parameters)
{
    xt_json_set_text(parameters, key, value);
}

static JsonObject *change_parameters(JsonObject *parent, GHashTable *changes)
{
    JsonObject *parameters = xt_json_open_object(parent, "Parameters");

    g_hash_table_foreach(changes, change_parameter, parameters);
    return parameters;
}

/* A column keeps the parameters that others gave it. */
static void set_columns(JsonObject *parent, const char *name, const GPtrArray *columns)
{
    g_autoptr(JsonObject) before = xt_json_copy_object(parent);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    JsonArray *old = xt_json_get_array(before, name), *out = xt_json_set_array(parent, name);

    for (guint i = 0; i < xt_json_length(old); i++) {
        JsonObject *column = xt_json_node_object(xt_json_element(old, i));

        g_hash_table_insert(by_name, (gpointer)xt_json_get_string(column, "Name", ""), column);
    }
    for (guint i = 0; i < columns->len; i++) {
        const XtCatalogColumn *column = columns->pdata[i];
        JsonObject *json = xt_json_copy_object(g_hash_table_lookup(by_name, column->name));

        json_array_add_object_element(out, json);
        xt_json_set_text(json, "Name", column->name);
        xt_json_set_text(json, "Type", column->type);
        xt_json_set_text(json, "Comment", column->comment);
        if (column->parameters)
            change_parameters(json, column->parameters);
    }
}

void xt_glue_table_set_input(JsonObject *request, const XtTableName *name, JsonObject *old,
                             const XtCatalogEntry *wanted)
{
    /* An update erases those of these that it leaves out, and fails on the members that only a Table has. */
    static const char *const kept[] = { "Description",      "Owner",      "Retention",     "LastAccessTime",
                                        "LastAnalyzedTime", "Parameters", "PartitionKeys", XT_GLUE_STORAGE };
    JsonObject *input = xt_json_open_object(request, "TableInput");
    JsonObject *storage, *serde;

    for (gsize i = 0; i < G_N_ELEMENTS(kept); i++)
        if (xt_json_get(old, kept[i]))
            json_object_set_member(input, kept[i], json_object_dup_member(old, kept[i]));
    xt_glue_set_name(input, "Name", name->table);
    xt_json_set_text(input, "TableType", "EXTERNAL_TABLE");
    xt_json_set_text(change_parameters(input, wanted->parameters), "EXTERNAL", "TRUE");
    set_columns(input, "PartitionKeys", wanted->partition_keys);
    storage = xt_json_open_object(input, XT_GLUE_STORAGE);
    set_columns(storage, "Columns", wanted->columns);
    xt_json_set_text(storage, "Location", wanted->location);
    xt_json_set_text(storage, "InputFormat", wanted->input_format);
    xt_json_set_text(storage, "OutputFormat", wanted->output_format);
    serde = xt_json_open_object(storage, "SerdeInfo");
    xt_json_set_text(serde, "SerializationLibrary", wanted->serde);
    change_parameters(serde, wanted->serde_parameters);
}
