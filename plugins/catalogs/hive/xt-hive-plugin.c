/* The Hive Metastore, from version 2.3 on. Every change of a table happens under its lock, after a look at it. */
#include "xt-hive-lock.h"
#include "xt-hive-partitions.h"
#include "xt-hive-table.h"
#include "xt-plugin.h"
#include "xt-properties.h"

/* Without locks, version 4 can compare this parameter, as it does for Iceberg's clients. On Derby, which
 * keeps it as a CLOB, version 4.0 fails to, so it is not asked while a lock does the job. */
#define COMPARED_KEY "metadata_location"
#define COMPARISON_FAILED "The table has been modified"

enum {
    DATABASE_NAME = 1,
    DATABASE_PARAMETERS = 4,
    DATABASE_OWNER = 6,
    DATABASE_OWNER_TYPE = 7,
    OWNER_IS_USER = 1
};

static const XtHiveMethod get_database = { "get_database", .not_found = 1 };
static const XtHiveMethod create_database = { "create_database", .conflict = 1, .refused = 2 };
static const XtHiveMethod get_all_tables = { "get_all_tables" };
static const XtHiveMethod create_table = { "create_table", XT_HIVE_ONCE, .conflict = 1, .refused = 2 };
static const XtHiveMethod alter_table = { "alter_table_with_environment_context", XT_HIVE_ONCE };
static const XtHiveMethod drop_table = { "drop_table", XT_HIVE_ONCE, .conflict = 1 };

static gboolean open_catalog(XtCatalog *catalog, GError **error)
{
    return (catalog->data = xt_hive_client_new(catalog, error)) != NULL;
}

static void close_catalog(XtCatalog *catalog)
{
    xt_hive_client_free(g_steal_pointer(&catalog->data));
}

static gboolean check_levels(const char *const *levels, GError **error)
{
    return !levels[1] || xt_fail(error, XT_ERROR_REFUSED, "a metastore has no nested databases; use a name like db.t");
}

static gboolean find_database(XtHiveClient *client, const char *database, GError **error)
{
    g_autoptr(XtWire) arguments = xt_wire_new();

    xt_wire_put_text(arguments, 1, database);
    return xt_hive_run(client, &get_database, arguments, error);
}

static gboolean list(XtCatalog *catalog, const char *const *levels, GPtrArray *tables, GError **error)
{
    g_autoptr(XtWire) arguments = xt_wire_new();
    g_autoptr(XtWire) reply = NULL;
    g_autoptr(GError) failure = NULL;
    const XtWire *names;

    if (!check_levels(levels, error))
        return FALSE;
    if (!find_database(catalog->data, levels[0], &failure))
        return xt_fail(error, failure->code, "%s",
                       xt_error_is(failure, XT_ERROR_NOT_FOUND) ? "there is no such database; check its name"
                                                                : failure->message);
    xt_wire_put_text(arguments, 1, levels[0]);
    if (!(reply = xt_hive_call(catalog->data, &get_all_tables, arguments, error)))
        return FALSE;
    names = xt_wire_get(reply, 0, XT_WIRE_LIST);
    for (guint i = 0; xt_wire_text_at(names, i); i++)
        g_ptr_array_add(tables, g_strdup(xt_wire_text_at(names, i)));
    return TRUE;
}

static gboolean load(XtCatalog *catalog, const XtTableName *name, XtCatalogEntry **entry, GError **error)
{
    g_autoptr(XtWire) table = NULL;

    if (!check_levels(name->levels, error) || !xt_hive_table_get(catalog->data, name, &table, error))
        return FALSE;
    *entry = table ? xt_hive_table_to_entry(table) : NULL;
    return TRUE;
}

/* Whoever loses a race for the name gets some error of the metastore's database, so only a second look tells. */
static gboolean make_database(XtHiveClient *client, const char *name, GError **error)
{
    g_autoptr(XtWire) arguments = xt_wire_new();
    g_autoptr(GError) failure = NULL;
    XtWire *database = xt_wire_put_struct(arguments, 1);

    xt_wire_put_text(database, DATABASE_NAME, name);
    xt_wire_put_map(database, DATABASE_PARAMETERS);
    xt_wire_put_text(database, DATABASE_OWNER, client->user);
    xt_wire_put_integer(database, DATABASE_OWNER_TYPE, XT_WIRE_I32, OWNER_IS_USER);
    if (find_database(client, name, NULL) || xt_hive_run(client, &create_database, arguments, &failure) ||
        find_database(client, name, NULL))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean create(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry, GError **error)
{
    XtHiveClient *client = catalog->data;
    g_autoptr(XtWire) arguments = xt_wire_new();
    g_auto(XtHiveLock) lock = { 0 };

    xt_hive_table_init(xt_wire_put_struct(arguments, 1), name, client->user, entry);
    return xt_hive_lock_take(&lock, client, name, error) && make_database(client, name->levels[0], error) &&
           xt_hive_run(client, &create_table, arguments, error);
}

/* Returns: (transfer full): the table, locked, if it is still @loaded. Its parameters tell, as they hold a digest of
 * what we wrote, and the time of anyone's last change. */
static XtWire *lock_unchanged(XtHiveLock *lock, XtHiveClient *client, const XtTableName *name,
                              const XtCatalogEntry *loaded, GError **error)
{
    g_autoptr(XtWire) table = NULL;
    g_autoptr(XtCatalogEntry) now = NULL;

    if (!xt_hive_lock_take(lock, client, name, error) || !xt_hive_table_get(client, name, &table, error))
        return NULL;
    now = table ? xt_hive_table_to_entry(table) : NULL;
    if (now && g_strcmp0(now->location, loaded->location) == 0 &&
        xt_digest_equal(xt_properties_digest(now->parameters), xt_properties_digest(loaded->parameters)))
        return g_steal_pointer(&table);
    xt_fail(error, XT_ERROR_CONFLICT, "the table has changed in the metastore");
    return NULL;
}

typedef struct {
    XtHiveClient *client;
    const XtHiveLock *lock;
    const XtTableName *name;
    const char *expected; /* the value of COMPARED_KEY, or NULL */
    gboolean cascades;    /* partitions get the new columns too */
} Alteration;

static gboolean alter(const Alteration *alteration, const XtWire *table, GError **error)
{
    g_autoptr(XtWire) arguments = xt_wire_new();
    g_autoptr(GError) failure = NULL;
    XtWire *context = xt_wire_put_map(xt_wire_put_struct(arguments, 4), 1);

    xt_hive_put_name(arguments, 1, alteration->name);
    xt_wire_put_copy(arguments, 3, table);
    xt_wire_map_set(context, XT_HIVE_NO_STATISTICS_KEY, "true");
    xt_wire_map_set(context, "CASCADE", alteration->cascades ? "true" : NULL);
    xt_wire_map_set(context, "expected_parameter_key", alteration->expected ? COMPARED_KEY : NULL);
    xt_wire_map_set(context, "expected_parameter_value", alteration->expected);
    if (xt_hive_lock_renew(alteration->lock, &failure) &&
        xt_hive_run(alteration->client, &alter_table, arguments, &failure))
        return TRUE;
    if (strstr(failure->message, COMPARISON_FAILED))
        failure->code = XT_ERROR_CONFLICT;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

/* Returns: how many columns at the start have the same types in both, and with @by_name the same names too. */
static guint count_alike(const GPtrArray *old, const GPtrArray *new, gboolean by_name)
{
    guint count = 0;

    for (; count < MIN(old->len, new->len); count++) {
        const XtCatalogColumn *before = old->pdata[count], *after = new->pdata[count];

        if (g_ascii_strcasecmp(before->type, after->type) != 0 ||
            (by_name && g_ascii_strcasecmp(before->name, after->name) != 0))
            break;
    }
    return count;
}

/* A metastore compares columns by position, and rejects most changes of type, but lets columns go and come at the end.
 * So those from the first such change on go in one step, and come back in the next. If the run ends between the two,
 * the entry still names the old version, and the next run sees that columns are missing. */
static gboolean alter_in_two_steps(const Alteration *alteration, XtWire *old, guint alike, const XtWire *table,
                                   GError **error)
{
    xt_hive_table_cut_columns(old, alike);
    return alter(alteration, old, error) && alter(alteration, table, error);
}

static gboolean update(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *loaded,
                       const XtCatalogEntry *wanted, GError **error)
{
    g_auto(XtHiveLock) lock = { 0 };
    g_autoptr(XtWire) old = lock_unchanged(&lock, catalog->data, name, loaded, error);
    g_autoptr(XtWire) holder = xt_wire_new();
    g_autoptr(GError) failure = NULL;
    guint most = MAX(loaded->columns->len, wanted->columns->len);
    const Alteration alteration = {
        .client = catalog->data,
        .lock = &lock,
        .name = name,
        .expected = lock.client ? NULL : g_hash_table_lookup(loaded->parameters, COMPARED_KEY),
        .cascades = loaded->partition_keys->len > 0 && count_alike(loaded->columns, wanted->columns, TRUE) < most,
    };
    XtWire *table;

    if (!old)
        return FALSE;
    table = xt_wire_put_copy(holder, 1, old);
    xt_hive_table_change(table, wanted);
    if (alter(&alteration, table, &failure))
        return TRUE;
    if (strstr(failure->message, "types incompatible"))
        return alter_in_two_steps(&alteration, old, count_alike(loaded->columns, wanted->columns, FALSE), table, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean drop(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *loaded, GError **error)
{
    g_auto(XtHiveLock) lock = { 0 };
    g_autoptr(XtWire) table = lock_unchanged(&lock, catalog->data, name, loaded, error);
    g_autoptr(XtWire) arguments = xt_wire_new();

    xt_hive_put_name(arguments, 1, name);
    xt_wire_put_integer(arguments, 3, XT_WIRE_BOOL, FALSE); /* deleteData */
    return table && xt_hive_lock_renew(&lock, error) && xt_hive_run(catalog->data, &drop_table, arguments, error);
}

static const XtCatalogOps ops = {
    .struct_size = sizeof(XtCatalogOps),
    .open = open_catalog,
    .close = close_catalog,
    .list = list,
    .load = load,
    .create = create,
    .update = update,
    .drop = drop,
    .list_partitions = xt_hive_list_partitions,
    .add_partitions = xt_hive_add_partitions,
    .drop_partitions = xt_hive_drop_partitions,
};

const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "HIVE",
    .catalog = &ops,
};
