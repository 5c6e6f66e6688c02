/* The format LINES: the smallest target, built outside the tree by test_c_api.py.
 * Version N is the file _lines/N, with the core's two texts and then the path of each live file, one on each line. */
#include <xt-plugin.h>

enum {
    WATERMARK_LINE,
    STATE_LINE,
    FIRST_PATH_LINE
};

typedef struct {
    GMutex lock;
    GHashTable *paths;
} Draft;

static char *version_location(const char *root, gint64 version)
{
    return xt_location_join(root, "_lines/%010" G_GINT64_FORMAT, version);
}

/* @version is -1 if there is no table. */
static gboolean find_newest(XtJob *job, const char *root, gint64 *version, GError **error)
{
    g_autofree char *folder = xt_location_join(root, "_lines");
    g_autoptr(XtListing) listing = xt_io_list(job, folder, NULL, XT_LIST_NAMES, error);

    *version = listing && listing->count ? g_ascii_strtoll(listing->entries[listing->count - 1].name, NULL, 10) : -1;
    return listing != NULL;
}

static GStrv read_lines(XtJob *job, const char *root, gint64 version, GError **error)
{
    g_autofree char *location = version_location(root, version);
    g_autoptr(GBytes) content = xt_io_read(job, location, error);
    g_autofree char *text = content ? xt_view_dup(xt_view_of_bytes(content)) : NULL;
    g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1) : NULL;

    if (lines && g_strv_length(lines) > FIRST_PATH_LINE)
        return g_steal_pointer(&lines);
    if (lines)
        xt_fail(error, XT_ERROR_CORRUPT, "%s names no file", location);
    return NULL;
}

static gboolean probe(XtJob *job, const char *location, XtPresence *presence, GError **error)
{
    gint64 version;
    gboolean is_listed = find_newest(job, location, &version, error);

    *presence = version < 0 ? XT_PRESENCE_NONE : XT_PRESENCE_SYNCED;
    return is_listed;
}

static gboolean open_source(XtSource *source, GError **error)
{
    gint64 version;

    if (!find_newest(source->job, source->location, &version, error))
        return FALSE;
    source->token = g_strdup_printf("%" G_GINT64_FORMAT, version);
    return version >= 0 || xt_fail(error, XT_ERROR_NOT_FOUND, "%s holds no LINES table", source->location);
}

static void close_source(XtSource *source)
{
}

static gboolean load(XtSnapshot *snapshot, GError **error)
{
    const XtSource *source = snapshot->source;
    GStrv lines = read_lines(source->job, source->root, g_ascii_strtoll(snapshot->token, NULL, 10), error);
    g_autoptr(XtFooter) footer = lines ? xt_footer_read(source->job, lines[FIRST_PATH_LINE], -1, error) : NULL;
    g_autoptr(XtSchema) schema = footer ? xt_footer_schema(footer, error) : NULL;

    snapshot->data = lines;
    if (!schema)
        return FALSE;
    snapshot->table = xt_table_new(schema);
    xt_table_add_spec(snapshot->table);
    snapshot->version = g_strdup(snapshot->token);
    return TRUE;
}

static void unload(XtSnapshot *snapshot)
{
    g_strfreev(snapshot->data);
}

static gboolean scan_files(XtSnapshot *snapshot, XtScan *scan, GError **error)
{
    g_autoptr(XtBatch) batch = NULL;

    for (char **path = (char **)snapshot->data + FIRST_PATH_LINE; *path; path++) {
        XtEntry entry;

        if (!xt_io_stat(snapshot->source->job, *path, &entry, error) ||
            !xt_scan_room(scan, snapshot->table, &batch, error))
            return FALSE;
        xt_batch_add(batch, xt_view_of(*path))->size = entry.size;
    }
    return xt_scan_emit(scan, &batch, error);
}

static gboolean open_target(XtTarget *target, GError **error)
{
    GStrv lines;

    if (!find_newest(target->job, target->root, &target->version, error))
        return FALSE;
    if (target->version < 0)
        return TRUE;
    if (!(target->data = lines = read_lines(target->job, target->root, target->version, error)))
        return FALSE;
    target->owner = XT_OWNER_SYNC;
    target->watermark = g_strdup(lines[WATERMARK_LINE]);
    target->state = g_strdup(lines[STATE_LINE]);
    return TRUE;
}

static void close_target(XtTarget *target)
{
    g_strfreev(target->data);
}

static gboolean begin(XtCommit *commit, GError **error)
{
    Draft *draft = commit->data = g_new0(Draft, 1);
    GStrv lines = commit->target->data;

    g_mutex_init(&draft->lock);
    draft->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (gsize i = FIRST_PATH_LINE; lines && !commit->rebuild && lines[i]; i++)
        g_hash_table_add(draft->paths, g_strdup(lines[i]));
    return TRUE;
}

static gboolean plan(XtCommit *commit, GError **error)
{
    return (commit->table->spec->count == 0 && (!commit->survey || commit->survey->layout_count == 1)) ||
           xt_fail(error, XT_ERROR_REFUSED, "LINES holds only files with one schema, and no partitions");
}

static gboolean remove_files(XtCommit *commit, const XtFileList *files, GError **error)
{
    Draft *draft = commit->data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&draft->lock);

    for (guint i = 0; i < files->count; i++)
        if (!g_hash_table_remove(draft->paths, files->files[i]->path.text))
            return xt_fail(error, XT_ERROR_REPLAN, "%s is not live", files->files[i]->path.text);
    return TRUE;
}

static gboolean add_files(XtCommit *commit, const XtFileList *files, GError **error)
{
    Draft *draft = commit->data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&draft->lock);

    for (guint i = 0; i < files->count; i++)
        g_hash_table_add(draft->paths, xt_view_dup(files->files[i]->path));
    return TRUE;
}

static gboolean publish(XtCommit *commit, GError **error)
{
    const Draft *draft = commit->data;
    g_autofree char *location = version_location(commit->target->root, commit->target->version + 1);
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(draft->paths, NULL);
    g_autofree char *listed = g_strjoinv("\n", paths);
    g_autofree char *text = g_strjoin("\n", commit->watermark, commit->state, listed, NULL);

    return xt_io_write(commit->target->job, location, xt_view_of(text), XT_WRITE_CREATE, error);
}

static void end(XtCommit *commit)
{
    Draft *draft = commit->data;

    g_hash_table_unref(draft->paths);
    g_mutex_clear(&draft->lock);
    g_free(draft);
}

static const XtSourceOps source_ops = {
    .struct_size = sizeof(XtSourceOps),
    .probe = probe,
    .open = open_source,
    .close = close_source,
    .load = load,
    .unload = unload,
    .scan = scan_files,
};

static const XtTargetOps target_ops = {
    .struct_size = sizeof(XtTargetOps),
    .open = open_target,
    .close = close_target,
    .begin = begin,
    .plan = plan,
    .remove = remove_files,
    .add = add_files,
    .publish = publish,
    .end = end,
    .folder = "_lines",
};

const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "LINES",
    .source = &source_ops,
    .target = &target_ops,
};
