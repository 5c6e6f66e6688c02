#include "xt-partitions.h"

#include "xt-open.h"

typedef struct {
    XtArena arena;
    GHashTable
        *listed; /* the catalog's that the snapshot has not shown yet: from XtView of the values to a partition */
    GArray *to_add, *to_drop;
} Plan;

static void plan_clear(Plan *plan)
{
    g_hash_table_unref(plan->listed);
    g_array_unref(plan->to_add);
    g_array_unref(plan->to_drop);
    xt_arena_clear(&plan->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

static void put_key(const XtCatalogPartition *partition, XtBuffer *key)
{
    for (const char *const *value = partition->values; *value; value++)
        xt_buffer_put(key, *value, strlen(*value) + 1);
}

static XtCatalogPartition *copy_partition(XtArena *arena, const XtCatalogPartition *partition)
{
    guint count = g_strv_length((GStrv)partition->values);
    const char **values = xt_arena_new0(arena, const char *, count + 1);
    XtCatalogPartition *copy = xt_arena_new0(arena, XtCatalogPartition, 1);

    for (guint i = 0; i < count; i++)
        values[i] = xt_arena_copy(arena, xt_view_of(partition->values[i])).text;
    copy->values = values;
    copy->location = xt_arena_copy(arena, xt_view_of(partition->location ? partition->location : "")).text;
    return copy;
}

static gboolean note_listed(const XtCatalogPartition *partition, gpointer data, GError **error)
{
    Plan *plan = data;
    XtView *key = xt_arena_new0(&plan->arena, XtView, 1);
    g_auto(XtBuffer) values = { 0 };

    put_key(partition, &values);
    *key = xt_arena_copy(&plan->arena, xt_buffer_view(&values));
    g_hash_table_insert(plan->listed, key, copy_partition(&plan->arena, partition));
    return TRUE;
}

static gboolean is_same_place(const char *a, const char *b)
{
    g_autofree char *left = xt_location_new(NULL, a, NULL), *right = xt_location_new(NULL, b, NULL);

    return left && right && xt_location_equal(left, right);
}

static gboolean note_wanted(const XtCatalogPartition *partition, gpointer data, GError **error)
{
    Plan *plan = data;
    g_auto(XtBuffer) values = { 0 };
    const XtCatalogPartition *listed;
    XtView key;

    put_key(partition, &values);
    key = xt_buffer_view(&values);
    listed = g_hash_table_lookup(plan->listed, &key);
    /* One that has moved stays listed, to be dropped first. */
    if (listed && is_same_place(listed->location, partition->location))
        g_hash_table_remove(plan->listed, &key);
    else
        g_array_append_vals(plan->to_add, copy_partition(&plan->arena, partition), 1);
    return TRUE;
}

gboolean xt_partitions_reconcile(XtLink *link, const XtTableName *name, const XtCatalogEntry *entry,
                                 XtSnapshot *snapshot, XtRegistration *result, GError **error)
{
    g_auto(Plan) plan = {
        .listed = g_hash_table_new(xt_view_key_hash, xt_view_key_equal),
        .to_add = g_array_new(FALSE, FALSE, sizeof(XtCatalogPartition)),
        .to_drop = g_array_new(FALSE, FALSE, sizeof(XtCatalogPartition)),
    };
    GHashTableIter iter;
    gpointer partition;

    if (!link->ops->list_partitions(&link->catalog, name, entry, note_listed, &plan, error) ||
        !xt_source_format(snapshot->source)->cataloging.partitions(snapshot, note_wanted, &plan, error))
        return FALSE;
    g_hash_table_iter_init(&iter, plan.listed);
    while (g_hash_table_iter_next(&iter, NULL, &partition))
        g_array_append_vals(plan.to_drop, partition, 1);
    if (plan.to_drop->len > 0 && !link->ops->drop_partitions(&link->catalog, name, entry, (gpointer)plan.to_drop->data,
                                                             plan.to_drop->len, error))
        return FALSE;
    result->partitions_dropped += plan.to_drop->len;
    if (plan.to_add->len > 0 &&
        !link->ops->add_partitions(&link->catalog, name, entry, (gpointer)plan.to_add->data, plan.to_add->len, error))
        return FALSE;
    result->partitions_added += plan.to_add->len;
    return TRUE;
}
