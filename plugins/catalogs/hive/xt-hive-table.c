#include "xt-hive-table.h"

#include "xt-properties.h"

enum {
    STORAGE_INPUT = 3,
    STORAGE_OUTPUT = 4,
    STORAGE_BUCKETS = 6,
    STORAGE_SERDE = 7
};
enum {
    STORAGE_BUCKET_COLUMNS = 8,
    STORAGE_SORT_COLUMNS = 9,
    STORAGE_PARAMETERS = 10
};
enum {
    SERDE_CLASS = 2,
    SERDE_PARAMETERS = 3
};
enum {
    COLUMN_NAME = 1,
    COLUMN_TYPE = 2,
    COLUMN_COMMENT = 3
};
enum {
    REQUEST_CAPABILITIES = 3,
    CAPABILITY_INSERT_ONLY_TABLES = 2
};

/* Version 4 has no get_table, and 2.3 is the first that has this. */
static const XtHiveMethod get_table = { "get_table_req", .not_found = 2 };

gboolean xt_hive_table_get(XtHiveClient *client, const XtTableName *name, XtWire **table, GError **error)
{
    g_autoptr(XtWire) arguments = xt_wire_new();
    g_autoptr(XtWire) reply = NULL;
    g_autoptr(GError) failure = NULL;
    XtWire *request = xt_wire_put_struct(arguments, 1);
    XtWire *result;
    guint index;

    xt_hive_put_name(request, 1, name);
    /* Otherwise one such table fails the listing of its whole database. */
    xt_wire_put_integer(xt_wire_put_list(xt_wire_put_struct(request, REQUEST_CAPABILITIES), 1, XT_WIRE_I32), 0,
                        XT_WIRE_I32, CAPABILITY_INSERT_ONLY_TABLES);
    *table = NULL;
    if (!(reply = xt_hive_call(client, &get_table, arguments, &failure))) {
        if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
            return TRUE;
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    result = xt_wire_get(reply, 0, XT_WIRE_STRUCT);
    if (!result || !g_ptr_array_find(result->children, xt_wire_get(result, 1, XT_WIRE_STRUCT), &index))
        return xt_fail(error, XT_ERROR_CORRUPT, "the metastore's reply holds no table");
    *table = g_ptr_array_steal_index(result->children, index);
    return TRUE;
}

/* ---- To an entry ---- */

static void read_map(GHashTable *out, const XtWire *map)
{
    for (guint i = 0; i < xt_wire_count(map); i += 2)
        if (xt_wire_text_at(map, i) && xt_wire_text_at(map, i + 1))
            xt_properties_set(out, xt_wire_text_at(map, i), xt_wire_text_at(map, i + 1));
}

static void read_columns(GPtrArray *out, const XtWire *list)
{
    for (guint i = 0; i < xt_wire_count(list); i++) {
        const XtWire *column = xt_wire_at(list, i, XT_WIRE_STRUCT);
        const char *name = xt_wire_get_text(column, COLUMN_NAME), *type = xt_wire_get_text(column, COLUMN_TYPE);

        xt_catalog_entry_add_column(out, name ? name : "", type ? type : "", xt_wire_get_text(column, COLUMN_COMMENT));
    }
}

XtCatalogEntry *xt_hive_table_to_entry(const XtWire *table)
{
    XtCatalogEntry *entry = xt_catalog_entry_new();
    const XtWire *storage = xt_wire_get(table, XT_HIVE_TABLE_STORAGE, XT_WIRE_STRUCT);
    const XtWire *serde = xt_wire_get(storage, STORAGE_SERDE, XT_WIRE_STRUCT);

    entry->location = g_strdup(xt_wire_get_text(storage, XT_HIVE_STORAGE_LOCATION));
    entry->input_format = g_strdup(xt_wire_get_text(storage, STORAGE_INPUT));
    entry->output_format = g_strdup(xt_wire_get_text(storage, STORAGE_OUTPUT));
    entry->serde = g_strdup(xt_wire_get_text(serde, SERDE_CLASS));
    read_map(entry->parameters, xt_wire_get(table, XT_HIVE_TABLE_PARAMETERS, XT_WIRE_MAP));
    read_map(entry->serde_parameters, xt_wire_get(serde, SERDE_PARAMETERS, XT_WIRE_MAP));
    read_columns(entry->columns, xt_wire_get(storage, XT_HIVE_STORAGE_COLUMNS, XT_WIRE_LIST));
    read_columns(entry->partition_keys, xt_wire_get(table, XT_HIVE_TABLE_PARTITION_KEYS, XT_WIRE_LIST));
    return entry;
}

/* ---- From an entry ---- */

static XtWire *open_struct(XtWire *parent, gint16 id)
{
    XtWire *child = xt_wire_get(parent, id, XT_WIRE_STRUCT);

    return child ? child : xt_wire_put_struct(parent, id);
}

static XtWire *change_map(XtWire *parent, gint16 id, GHashTable *changes)
{
    XtWire *map = xt_wire_get(parent, id, XT_WIRE_MAP);
    GHashTableIter iter;
    gpointer key, value;

    if (xt_wire_count(map) == 0)
        map = xt_wire_put_map(parent, id);
    for (g_hash_table_iter_init(&iter, changes); g_hash_table_iter_next(&iter, &key, &value);)
        xt_wire_map_set(map, key, value);
    return map;
}

static void put_columns(XtWire *parent, gint16 id, const GPtrArray *columns)
{
    XtWire *list = xt_wire_put_list(parent, id, XT_WIRE_STRUCT);

    for (guint i = 0; i < columns->len; i++) {
        const XtCatalogColumn *column = columns->pdata[i];
        XtWire *field = xt_wire_put_struct(list, 0);

        xt_wire_put_text(field, COLUMN_NAME, column->name);
        xt_wire_put_text(field, COLUMN_TYPE, column->type);
        xt_wire_put_text(field, COLUMN_COMMENT, column->comment);
    }
}

void xt_hive_table_change(XtWire *table, const XtCatalogEntry *wanted)
{
    XtWire *storage = open_struct(table, XT_HIVE_TABLE_STORAGE);
    XtWire *serde = open_struct(storage, STORAGE_SERDE);
    XtWire *parameters = change_map(table, XT_HIVE_TABLE_PARAMETERS, wanted->parameters);

    /* It takes both, or dropping the table deletes its folder. */
    xt_wire_put_text(table, XT_HIVE_TABLE_TYPE, "EXTERNAL_TABLE");
    xt_wire_map_set(parameters, "EXTERNAL", "TRUE");
    /* The metastore then sets it, and Spark's caches go by it. */
    xt_wire_map_set(parameters, "transient_lastDdlTime", NULL);
    put_columns(storage, XT_HIVE_STORAGE_COLUMNS, wanted->columns);
    xt_wire_put_text(storage, XT_HIVE_STORAGE_LOCATION, wanted->location);
    xt_wire_put_text(storage, STORAGE_INPUT, wanted->input_format);
    xt_wire_put_text(storage, STORAGE_OUTPUT, wanted->output_format);
    xt_wire_put_text(serde, SERDE_CLASS, wanted->serde);
    change_map(serde, SERDE_PARAMETERS, wanted->serde_parameters);
}

void xt_hive_table_init(XtWire *table, const XtTableName *name, const char *owner, const XtCatalogEntry *entry)
{
    XtWire *storage = xt_wire_put_struct(table, XT_HIVE_TABLE_STORAGE);

    xt_wire_put_text(table, XT_HIVE_TABLE_NAME, name->table);
    xt_wire_put_text(table, XT_HIVE_TABLE_DATABASE, name->levels[0]);
    xt_wire_put_text(table, XT_HIVE_TABLE_OWNER, owner);
    put_columns(table, XT_HIVE_TABLE_PARTITION_KEYS, entry->partition_keys);
    xt_wire_put_integer(storage, STORAGE_BUCKETS, XT_WIRE_I32, -1);
    xt_wire_put_list(storage, STORAGE_BUCKET_COLUMNS, XT_WIRE_STRING);
    xt_wire_put_list(storage, STORAGE_SORT_COLUMNS, XT_WIRE_STRUCT);
    xt_wire_put_map(storage, STORAGE_PARAMETERS);
    xt_hive_table_change(table, entry);
    xt_wire_map_set(xt_wire_get(table, XT_HIVE_TABLE_PARAMETERS, XT_WIRE_MAP), XT_HIVE_NO_STATISTICS_KEY, "true");
}

void xt_hive_table_cut_columns(XtWire *table, guint count)
{
    XtWire *columns = xt_wire_get(open_struct(table, XT_HIVE_TABLE_STORAGE), XT_HIVE_STORAGE_COLUMNS, XT_WIRE_LIST);

    if (xt_wire_count(columns) > count)
        g_ptr_array_set_size(columns->children, (gint)count);
}
