#include "xt-glue-partitions.h"

#include "xt-glue-table.h"

#define MOST_PER_PAGE 1000

typedef struct {
    XtPartitionFunc func;
    gpointer data;
} Receiver;

static gboolean give_partition(JsonObject *partition, gpointer data, GError **error)
{
    const Receiver *receiver = data;
    JsonArray *list = xt_json_get_array(partition, "Values");
    const char *location = xt_json_get_string(xt_json_get_object(partition, XT_GLUE_STORAGE), "Location", NULL);
    g_autofree const char **values = g_new0(const char *, xt_json_length(list) + 1);

    for (guint i = 0; i < xt_json_length(list); i++)
        if (!(values[i] = xt_json_string_at(list, i, error)))
            return FALSE;
    return receiver->func(&(XtCatalogPartition){ values, location }, receiver->data, error);
}

gboolean xt_glue_list_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                 XtPartitionFunc func, gpointer data, GError **error)
{
    g_autoptr(JsonObject) request = xt_glue_request(name, "TableName");

    json_object_set_int_member(request, "MaxResults", MOST_PER_PAGE);
    json_object_set_boolean_member(request, "ExcludeColumnSchema", TRUE);
    return xt_glue_for_each(catalog->data, "GetPartitions", request, "Partitions", give_partition,
                            &(Receiver){ func, data }, error);
}

typedef struct {
    const char *action, *member;
    gint64 limit;         /* Glue's, on the partitions of one call */
    const char *harmless; /* the error of a partition that is as it should be */
    JsonObject *storage;  /* the table's, for partitions that take one */
} Batches;

/* The call succeeds even if each of its partitions fails. */
static gboolean check_errors(const Batches *batches, JsonObject *reply, GError **error)
{
    JsonArray *errors = xt_json_get_array(reply, "Errors");

    for (guint i = 0; i < xt_json_length(errors); i++) {
        JsonObject *failure = xt_json_node_object(xt_json_element(errors, i));
        JsonObject *detail = xt_json_get_object(failure, "ErrorDetail");
        const char *code = xt_json_get_string(detail, "ErrorCode", batches->harmless);
        g_autofree char *values = NULL;

        if (strcmp(code, batches->harmless) == 0)
            continue;
        values = xt_json_print(xt_json_get(failure, "PartitionValues"));
        return xt_fail(error, XT_ERROR_IO, "%s failed for %s with %s: %s", batches->action, values, code,
                       xt_json_get_string(detail, "ErrorMessage", "it gives no cause"));
    }
    return TRUE;
}

static gboolean send_batches(XtGlueClient *client, const XtTableName *name, const Batches *batches,
                             const XtCatalogPartition *partitions, gsize count, GError **error)
{
    gsize size = (gsize)MIN(batches->limit, client->batch);

    for (gsize first = 0; first < count; first += size) {
        g_autoptr(JsonObject) request = xt_glue_request(name, "TableName");
        g_autoptr(JsonObject) reply = NULL;
        JsonArray *list = xt_json_set_array(request, batches->member);

        for (gsize i = first; i < MIN(first + size, count); i++) {
            JsonObject *partition = xt_json_add_object(list);

            xt_json_set_texts(partition, "Values", partitions[i].values);
            if (!batches->storage)
                continue;
            json_object_set_object_member(partition, XT_GLUE_STORAGE, xt_json_copy_object(batches->storage));
            xt_json_set_text(xt_json_get_object(partition, XT_GLUE_STORAGE), "Location", partitions[i].location);
        }
        if (!(reply = xt_glue_call(client, batches->action, request, error)) || !check_errors(batches, reply, error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_glue_add_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                const XtCatalogPartition *partitions, gsize count, GError **error)
{
    const Batches batches = { "BatchCreatePartition", "PartitionInputList", 100, "AlreadyExistsException",
                              xt_json_get_object(entry->native, XT_GLUE_STORAGE) };

    return send_batches(catalog->data, name, &batches, partitions, count, error);
}

gboolean xt_glue_drop_partitions(XtCatalog *catalog, const XtTableName *name, const XtCatalogEntry *entry,
                                 const XtCatalogPartition *partitions, gsize count, GError **error)
{
    const Batches batches = { "BatchDeletePartition", "PartitionsToDelete", 25, "EntityNotFoundException" };

    return send_batches(catalog->data, name, &batches, partitions, count, error);
}
