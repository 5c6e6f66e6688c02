#include "xt-plain-walk.h"

#include "xt-calendar.h"

typedef struct {
    const char *root;
    GMutex lock;
    XtPlainListing *files;
    GPtrArray *tables;
} Walk;

/* A partition may be called "metadata" too, so that folder is told apart file by file. */
static gboolean is_iceberg_metadata(XtView folder, XtView name)
{
    static const char *const suffixes[] = {
        ".json", ".json.gz", ".avro", ".stats", ".puffin", "version-hint.text", "version-hint.temp"
    };

    if (!xt_view_is(xt_location_name(folder), "metadata"))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (xt_view_has_suffix(name, suffixes[i]))
            return TRUE;
    }
    return xt_view_has_prefix(name, "partition-stats-");
}

gboolean xt_plain_is_data(XtView folder, const XtEntry *entry)
{
    XtView name = xt_view_of(entry->name);

    if (entry->name[0] == '.' || xt_view_has_suffix(name, "._COPYING_") || xt_view_has_suffix(name, "_$folder$"))
        return FALSE;
    if (entry->name[0] == '_')
        return entry->is_folder && strchr(entry->name, '=');
    return entry->is_folder || !is_iceberg_metadata(folder, name);
}

static gboolean marks_a_table(const XtEntry *entry)
{
    static const char *const names[] = { "_delta_log", ".hoodie", "metadata", "schema", "_spark_metadata", NULL };

    return entry->is_folder && g_strv_contains(names, entry->name);
}

static gboolean visit(const char *path, const XtListing *listing, GPtrArray *descend, gpointer data, GError **error)
{
    Walk *walk = data;
    XtView folder = xt_view_of(path);
    g_auto(XtBuffer) name = { 0 };
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&walk->lock);
    gboolean is_table = FALSE;

    for (gsize i = 0; i < listing->count; i++) {
        const XtEntry *entry = &listing->entries[i];
        XtPlainFile file = { .size = entry->size, .revision = entry->revision };

        is_table |= marks_a_table(entry);
        if (!xt_plain_is_data(folder, entry))
            continue;
        if (entry->is_folder) {
            g_ptr_array_add(descend, (gpointer)entry);
            continue;
        }
        name.len = 0;
        xt_buffer_put_view(&name, folder);
        if (folder.len)
            xt_buffer_put_byte(&name, '/');
        xt_buffer_put_text(&name, entry->name);
        file.path = xt_buffer_view(&name);
        file.modified_ms = xt_floor_div(entry->modified_ns, XT_NANOS_PER_MILLI);
        if (!xt_plain_listing_add(walk->files, &file, error))
            return FALSE;
    }
    if (is_table)
        g_ptr_array_add(walk->tables, folder.len ? xt_location_join(walk->root, "%s", path) : g_strdup(walk->root));
    return TRUE;
}

XtPlainListing *xt_plain_walk(XtJob *job, const char *root, GPtrArray *tables, GError **error)
{
    g_autoptr(XtPlainListing) files = xt_plain_listing_new();
    Walk walk = { .root = root, .files = files, .tables = tables };
    gboolean walked;

    g_mutex_init(&walk.lock);
    walked = xt_io_walk(job, root, XT_LIST_DETAILS, visit, &walk, error);
    g_mutex_clear(&walk.lock);
    return walked ? g_steal_pointer(&files) : NULL;
}
