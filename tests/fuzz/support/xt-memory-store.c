#include "xt-memory-store.h"

#include "xt-sandbox.h"

typedef struct {
    XtMemoryStore *store;
    char *location;
    XtWriteMode mode;
    XtBuffer content;
} Output;

static int compare_locations(gconstpointer a, gconstpointer b, gpointer unused)
{
    return strcmp(a, b);
}

void xt_memory_store_put(XtMemoryStore *store, const char *location, XtView content)
{
    g_tree_insert(store, g_strdup(location), g_bytes_new(content.data, content.len));
}

void xt_memory_store_remove(XtMemoryStore *store, const char *location)
{
    g_tree_remove(store, location);
}

static GBytes *find(gpointer store, const char *location, GError **error)
{
    GBytes *content = g_tree_lookup(store, location);

    if (!content)
        xt_fail(error, XT_ERROR_NOT_FOUND, "it does not exist");
    return content;
}

/* Returns: the rest of the node's location, or NULL if it does not start with @prefix. */
static const char *after_prefix(GTreeNode *node, const char *prefix)
{
    return node && g_str_has_prefix(g_tree_node_key(node), prefix) ? (char *)g_tree_node_key(node) + strlen(prefix)
                                                                   : NULL;
}

static XtEntry describe(GBytes *content)
{
    return (XtEntry){
        .size = (gint64)g_bytes_get_size(content),
        .modified_ns = XT_SANDBOX_EPOCH * 1000,
        .revision = xt_hash64(xt_view_of_bytes(content), 0),
    };
}

static gboolean memory_stat(gpointer store, XtJob *job, const char *location, XtEntry *entry, GError **error)
{
    g_autofree char *prefix = g_strconcat(location, "/", NULL);
    GBytes *content;

    if ((entry->is_folder = after_prefix(g_tree_lower_bound(store, prefix), prefix) != NULL))
        return TRUE;
    if ((content = find(store, location, error)))
        *entry = describe(content);
    return content != NULL;
}

static gboolean memory_list(gpointer store, XtJob *job, const char *folder, const char *after, XtListFlags flags,
                            XtListing *listing, GError **error)
{
    g_autofree char *prefix = g_strconcat(folder, "/", NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *rest;

    for (GTreeNode *node = g_tree_lower_bound(store, prefix); (rest = after_prefix(node, prefix));
         node = g_tree_node_next(node)) {
        XtEntry entry = { .is_folder = strchr(rest, '/') != NULL, .size = -1, .modified_ns = -1 };
        g_autofree char *name = g_strndup(rest, strcspn(rest, "/"));

        if ((flags & XT_LIST_DETAILS) && !entry.is_folder)
            entry = describe(g_tree_node_value(node));
        entry.name = name;
        if (g_hash_table_add(seen, g_strdup(name)) && (!after || strcmp(name, after) > 0))
            xt_listing_add(listing, &entry);
    }
    return TRUE;
}

static GBytes *memory_read(gpointer store, XtJob *job, const char *location, gsize limit, GError **error)
{
    GBytes *content = find(store, location, error);

    return content ? g_bytes_ref(content) : NULL;
}

static gpointer open_input(gpointer store, XtJob *job, const char *location, gint64 *size, GError **error)
{
    GBytes *content = memory_read(store, job, location, G_MAXSIZE, error);

    if (content)
        *size = (gint64)g_bytes_get_size(content);
    return content;
}

static gboolean read_input(gpointer input, guint64 offset, guint8 *into, gsize len, GError **error)
{
    memcpy(into, xt_view_of_bytes(input).data + offset, len);
    return TRUE;
}

static void close_input(gpointer input)
{
    g_bytes_unref(input);
}

static gpointer open_output(gpointer store, XtJob *job, const char *location, XtWriteMode mode, GError **error)
{
    return g_memdup2(&(Output){ store, g_strdup(location), mode }, sizeof(Output));
}

static gboolean write_output(gpointer output, XtView bytes, GError **error)
{
    xt_buffer_put_view(&((Output *)output)->content, bytes);
    return TRUE;
}

static gboolean finish_output(gpointer data, GError **error)
{
    Output *output = data;

    if (output->mode == XT_WRITE_CREATE && find(output->store, output->location, NULL))
        return xt_fail(error, XT_ERROR_CONFLICT, "it exists already");
    xt_memory_store_put(output->store, output->location, xt_buffer_view(&output->content));
    return TRUE;
}

static void close_output(gpointer data)
{
    Output *output = data;

    xt_buffer_clear(&output->content);
    g_free(output->location);
    g_free(output);
}

static gboolean memory_remove(gpointer store, XtJob *job, const char *location, GError **error)
{
    xt_memory_store_remove(store, location);
    return TRUE;
}

XtMemoryStore *xt_memory_store_new(XtContext *context)
{
    static const XtStoreOps ops = {
        .struct_size = sizeof ops,
        .stat = memory_stat,
        .list = memory_list,
        .read = memory_read,
        .open_input = open_input,
        .read_input = read_input,
        .close_input = close_input,
        .open_output = open_output,
        .write_output = write_output,
        .finish_output = finish_output,
        .close_output = close_output,
        .remove = memory_remove,
    };
    XtMemoryStore *store = g_tree_new_full(compare_locations, NULL, g_free, (GDestroyNotify)g_bytes_unref);

    xt_context_set_store(context, "file", (XtStore){ &ops, store });
    return store;
}
