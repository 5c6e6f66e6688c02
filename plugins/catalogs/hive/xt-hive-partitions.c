#include "xt-hive-partitions.h"

#include "xt-escape.h"
#include "xt-hive-lock.h"
#include "xt-hive-table.h"

/* From hive_metastore.thrift. */
enum {
    PARTITION_VALUES = 1,
    PARTITION_DATABASE = 2,
    PARTITION_STORAGE = 6,
    PARTITION_PARAMETERS = 7
};
enum {
    ADD_PARTITIONS = 3,
    ADD_IF_NOT_EXISTS = 4,
    ADD_NEED_RESULT = 5
};
enum {
    DROP_PARTITIONS = 3,
    DROP_DELETE_DATA = 4,
    DROP_IF_EXISTS = 5,
    DROP_NEED_RESULT = 8
};

static const XtHiveMethod get_names = { "get_partition_names" };
static const XtHiveMethod get_by_names = { "get_partitions_by_names" };
static const XtHiveMethod add_method = { "add_partitions_req", .refused = 1, .conflict = 2 };
static const XtHiveMethod drop_method = { "drop_partitions_req", .conflict = 1 };

static gboolean give_partition(const XtWire *partition, XtPartitionFunc func, gpointer data, GError **error)
{
    const XtWire *list = xt_wire_get(partition, PARTITION_VALUES, XT_WIRE_LIST);
    const XtWire *storage = xt_wire_get(partition, PARTITION_STORAGE, XT_WIRE_STRUCT);
    g_autofree const char **values = g_new0(const char *, xt_wire_count(list) + 1);

    for (guint i = 0; i < xt_wire_count(list); i++)
        values[i] = xt_wire_text_at(list, i);
    return func(&(XtCatalogPartition){ values, xt_wire_get_text(storage, XT_HIVE_STORAGE_LOCATION) }, data, error);
}

static gboolean give_batch(XtHiveClient *client, const XtTableName *name, const XtWire *names, guint first,
                           XtPartitionFunc func, gpointer data, GError **error)
{
    g_autoptr(XtWire) arguments = xt_wire_new();
    g_autoptr(XtWire) reply = NULL;
    XtWire *batch = xt_wire_put_list(arguments, 3, XT_WIRE_STRING);
    const XtWire *partitions;

    xt_hive_put_name(arguments, 1, name);
    for (guint i = first; i < MIN(first + client->batch, xt_wire_count(names)); i++)
        xt_wire_put_text(batch, 0, xt_wire_text_at(names, i));
    if (!(reply = xt_hive_call(client, &get_by_names, arguments, error)))
        return FALSE;
    partitions = xt_wire_get(reply, 0, XT_WIRE_LIST);
    for (guint i = 0; i < xt_wire_count(partitions); i++)
        if (!give_partition(xt_wire_at(partitions, i, XT_WIRE_STRUCT), func, data, error))
            return FALSE;
    return TRUE;
}

gboolean xt_hive_list_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                 XtPartitionFunc func, gpointer data, GError **error)
{
    XtHiveClient *client = catalog->data;
    g_autoptr(XtWire) arguments = xt_wire_new();
    g_autoptr(XtWire) reply = NULL;
    const XtWire *names;

    xt_hive_put_name(arguments, 1, name);
    xt_wire_put_integer(arguments, 3, XT_WIRE_I16, -1);
    if (!(reply = xt_hive_call(client, &get_names, arguments, error)))
        return FALSE;
    names = xt_wire_get(reply, 0, XT_WIRE_LIST);
    for (guint first = 0; first < xt_wire_count(names); first += (guint)client->batch)
        if (!give_batch(client, name, names, first, func, data, error))
            return FALSE;
    return TRUE;
}

/* Two calls at once for one partition fail in the metastore's database, whatever they say of one that exists. */
static gboolean run_locked(XtHiveClient *client, const XtTableName *name, const XtHiveMethod *method,
                           const XtWire *arguments, GError **error)
{
    g_auto(XtHiveLock) lock = { 0 };

    return xt_hive_lock_take(&lock, client, name, error) && xt_hive_run(client, method, arguments, error);
}

static void put_partition(XtWire *list, const XtTableName *name, const XtWire *storage,
                          const XtCatalogPartition *partition)
{
    XtWire *out = xt_wire_put_struct(list, 0);
    XtWire *values = xt_wire_put_list(out, PARTITION_VALUES, XT_WIRE_STRING);

    for (const char *const *value = partition->values; *value; value++)
        xt_wire_put_text(values, 0, *value);
    xt_hive_put_name(out, PARTITION_DATABASE, name);
    xt_wire_put_text(xt_wire_put_copy(out, PARTITION_STORAGE, storage), XT_HIVE_STORAGE_LOCATION, partition->location);
    xt_wire_put_map(out, PARTITION_PARAMETERS);
}

gboolean xt_hive_add_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                const XtCatalogPartition *partitions, gsize count, GError **error)
{
    XtHiveClient *client = catalog->data;
    g_autoptr(XtWire) table = NULL;
    const XtWire *storage;

    if (!xt_hive_table_get(client, name, &table, error))
        return FALSE;
    if (!(storage = xt_wire_get(table, XT_HIVE_TABLE_STORAGE, XT_WIRE_STRUCT)))
        return xt_fail(error, XT_ERROR_CONFLICT, "the table was dropped");
    for (gsize first = 0; first < count; first += (gsize)client->batch) {
        g_autoptr(XtWire) arguments = xt_wire_new();
        XtWire *request = xt_wire_put_struct(arguments, 1);
        XtWire *list = xt_wire_put_list(request, ADD_PARTITIONS, XT_WIRE_STRUCT);

        xt_hive_put_name(request, 1, name);
        for (gsize i = first; i < MIN(first + (gsize)client->batch, count); i++)
            put_partition(list, name, storage, &partitions[i]);
        xt_wire_put_integer(request, ADD_IF_NOT_EXISTS, XT_WIRE_BOOL, TRUE);
        xt_wire_put_integer(request, ADD_NEED_RESULT, XT_WIRE_BOOL, FALSE);
        if (!run_locked(client, name, &add_method, arguments, error))
            return FALSE;
    }
    return TRUE;
}

static void put_partition_name(XtWire *names, const GPtrArray *keys, const XtCatalogPartition *partition)
{
    g_auto(XtBuffer) name = { 0 };

    for (guint i = 0; i < keys->len && partition->values[i]; i++) {
        xt_buffer_put_text(&name, i > 0 ? "/" : "");
        xt_escape_hive(&name, xt_view_of(((const XtCatalogColumn *)keys->pdata[i])->name));
        xt_buffer_put_byte(&name, '=');
        xt_escape_hive(&name, xt_view_of(*partition->values[i] ? partition->values[i] : XT_HIVE_DEFAULT_PARTITION));
    }
    xt_wire_put_text(names, 0, xt_buffer_text(&name));
}

gboolean xt_hive_drop_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                 const XtCatalogPartition *partitions, gsize count, GError **error)
{
    XtHiveClient *client = catalog->data;

    for (gsize first = 0; first < count; first += (gsize)client->batch) {
        g_autoptr(XtWire) arguments = xt_wire_new();
        XtWire *request = xt_wire_put_struct(arguments, 1);
        XtWire *names = xt_wire_put_list(xt_wire_put_struct(request, DROP_PARTITIONS), 1, XT_WIRE_STRING);

        xt_hive_put_name(request, 1, name);
        for (gsize i = first; i < MIN(first + (gsize)client->batch, count); i++)
            put_partition_name(names, entry->partition_keys, &partitions[i]);
        xt_wire_put_integer(request, DROP_DELETE_DATA, XT_WIRE_BOOL, FALSE);
        xt_wire_put_integer(request, DROP_IF_EXISTS, XT_WIRE_BOOL, TRUE);
        xt_wire_put_integer(request, DROP_NEED_RESULT, XT_WIRE_BOOL, FALSE);
        if (!run_locked(client, name, &drop_method, arguments, error))
            return FALSE;
    }
    return TRUE;
}
