/* The source for a folder of Parquet files. Such a folder has no versions: its token is a digest of its listing, and
 * its history is the one step from the listing that the last sync stored. */
#include "xt-plain-cataloging.h"
#include "xt-plain-dump.h"
#include "xt-plain-snapshot.h"
#include "xt-plain-walk.h"

typedef struct {
    const char *root; /* of the data files */
    XtPlainListing *files;
    GPtrArray *tables; /* folders that hold a table format's metadata */
    char *previous_location;
    XtPlainMemo *previous;
} Folder;

static gboolean probe(XtJob *job, const char *location, XtPresence *presence, GError **error)
{
    g_autoptr(XtListing) listing = xt_io_list(job, location, NULL, XT_LIST_NAMES, error);

    if (!listing)
        return FALSE;
    *presence = XT_PRESENCE_NONE;
    for (gsize i = 0; i < listing->count; i++) {
        if (xt_plain_is_data(xt_view_of(""), &listing->entries[i]))
            *presence = XT_PRESENCE_FALLBACK;
    }
    return TRUE;
}

static gboolean open_folder(XtSource *source, GError **error)
{
    Folder *folder = source->data = g_new0(Folder, 1);

    folder->root = source->data_path ? source->data_path : source->location;
    folder->tables = g_ptr_array_new_with_free_func(g_free);
    folder->files = xt_plain_walk(source->job, folder->root, folder->tables, error);
    if (!folder->files)
        return FALSE;
    /* Only folder names hold the partition columns, so an empty spec cannot do without them. */
    if (source->partition_spec && !*source->partition_spec)
        source->partition_spec = NULL;
    source->root = g_strdup(source->location);
    source->identity = g_strdup("folder");
    source->token = xt_plain_listing_token(folder->files, source->partition_spec);
    return TRUE;
}

static void close_folder(XtSource *source)
{
    Folder *folder = g_steal_pointer(&source->data);

    if (!folder)
        return;
    g_clear_pointer(&folder->files, xt_plain_listing_free);
    g_clear_pointer(&folder->previous, xt_plain_memo_free);
    g_ptr_array_unref(folder->tables);
    g_free(folder->previous_location);
    g_free(folder);
}

/* Makes Folder.previous the source's memo, or NULL with an error. */
static gboolean recall(XtSource *source, GError **error)
{
    Folder *folder = source->data;

    if (folder->previous && g_strcmp0(folder->previous_location, source->memo) == 0)
        return TRUE;
    g_clear_pointer(&folder->previous, xt_plain_memo_free);
    if (!source->memo)
        return xt_fail(error, XT_ERROR_REPLAN, "the last sync left no listing of the folder");
    g_free(folder->previous_location);
    folder->previous_location = g_strdup(source->memo);
    folder->previous = xt_plain_memo_read(source->job, source->memo, error);
    return folder->previous != NULL;
}

static gboolean allow_empty(XtSource *source, GError **error)
{
    const Folder *folder = source->data;
    gboolean exists;

    if (folder->previous)
        return xt_job_risk(source->job, "empty-listing", error,
                           "%s holds no data files any more, so the targets would lose all their rows", folder->root);
    if (!xt_io_exists(source->job, folder->root, &exists, error))
        return FALSE;
    if (!exists)
        return xt_fail(error, XT_ERROR_NOT_FOUND, "there is no folder %s", folder->root);
    return xt_fail(error, XT_ERROR_REFUSED, "%s holds no data files, so it has no schema; sync it once it has one",
                   folder->root);
}

/* The folder of a table also holds files that its commits have replaced, or never added. */
static gboolean check_no_table(XtJob *job, const char *location, GError **error)
{
    g_autofree char *sink_log = xt_location_join(location, "_spark_metadata");
    const char *format;
    gboolean is_sink;

    if (!xt_io_exists(job, sink_log, &is_sink, error) || !xt_source_find_native(job, location, &format, error))
        return FALSE;
    if (format)
        return xt_job_risk(job, "native-table", error,
                           "%s holds a native %s table, whose folder also has files with deleted or uncommitted rows; "
                           "sync it with --sourceformat %s",
                           location, format, format);
    if (is_sink)
        xt_job_warn(job, "%s is written by Spark streaming; files of its failed batches count as data here", location);
    return TRUE;
}

static void warn_of_iceberg_folder(XtJob *job, const char *root)
{
    const char *targets = xt_job_option(job, "targets");
    const char *target_path = xt_job_option(job, "targetpath");
    g_auto(GStrv) formats = g_strsplit(targets ? targets : "", ",", -1);

    if (g_strv_contains((const char *const *)formats, "ICEBERG") && (!target_path || g_str_equal(target_path, root)))
        xt_job_warn(job,
                    "Iceberg's metadata/ folder in %s can trip engines that read it as plain Parquet; --targetpath "
                    "keeps the targets in another folder",
                    root);
}

/* Makes Folder.previous the listing that @token names. */
static gboolean recall_token(XtSource *source, const char *token, GError **error)
{
    const Folder *folder = source->data;
    g_autofree char *recalled = NULL;

    if (!recall(source, error))
        return FALSE;
    recalled = xt_plain_listing_token(folder->previous->files, source->partition_spec);
    return g_str_equal(recalled, token) ||
           xt_fail(error, XT_ERROR_REPLAN, "the last sync had another --partitionspec, or another listing than %s",
                   source->memo);
}

/* The memo has each file's schema, so no file is read, and none needs to be there any more. It has no times. */
static gboolean load_earlier(XtSnapshot *snapshot, GError **error)
{
    XtSource *source = snapshot->source;
    const Folder *folder = source->data;

    if (!recall_token(source, snapshot->token, error))
        return xt_error_recode(error, XT_ERROR_REPLAN, XT_ERROR_NOT_FOUND);
    snapshot->version = g_strdup(snapshot->token);
    snapshot->data = xt_plain_snapshot_new(source->job, folder->root, folder->previous->files, folder->previous,
                                           source->partition_spec, &snapshot->table, error);
    return snapshot->data != NULL;
}

static gboolean load(XtSnapshot *snapshot, GError **error)
{
    XtSource *source = snapshot->source;
    const Folder *folder = source->data;
    g_autoptr(GError) cause = NULL;

    if (!g_str_equal(snapshot->token, source->token))
        return load_earlier(snapshot, error);
    if (!recall(source, &cause) && !xt_error_is(cause, XT_ERROR_REPLAN)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    for (guint i = 0; i < folder->tables->len; i++) {
        if (!check_no_table(source->job, folder->tables->pdata[i], error))
            return FALSE;
    }
    if (xt_spool_count(folder->files->spool) == 0 && !allow_empty(source, error))
        return FALSE;
    snapshot->data = xt_plain_snapshot_new(source->job, folder->root, folder->files, folder->previous,
                                           source->partition_spec, &snapshot->table, error);
    if (!snapshot->data)
        return FALSE;
    if (!source->memo)
        warn_of_iceberg_folder(source->job, folder->root);
    snapshot->time_ms = folder->files->newest_ms;
    snapshot->version = g_strdup_printf("%" G_GINT64_FORMAT, snapshot->time_ms);
    return TRUE;
}

static void unload(XtSnapshot *snapshot)
{
    g_clear_pointer(&snapshot->data, xt_plain_snapshot_free);
}

static gboolean scan_files(XtSnapshot *snapshot, XtScan *scan, GError **error)
{
    return xt_plain_snapshot_emit(snapshot->data, snapshot->table, NULL, scan, error);
}

static gboolean history(XtSource *source, const char *since, guint limit, GPtrArray *tokens, GError **error)
{
    if (!recall_token(source, since, error))
        return FALSE;
    g_ptr_array_add(tokens, g_strdup(source->token));
    return TRUE;
}

static gboolean changes(XtSnapshot *snapshot, XtScan *scan, GError **error)
{
    const Folder *folder = snapshot->source->data;

    return recall(snapshot->source, error) &&
           xt_plain_snapshot_emit(snapshot->data, snapshot->table, folder->previous->files, scan, error);
}

static gboolean write_memo(XtSnapshot *snapshot, XtOutput *output, GError **error)
{
    const XtPlainSnapshot *plain = snapshot->data;

    return xt_plain_memo_write(plain->memo, output, error);
}

static const XtSourceOps source_ops = {
    .struct_size = sizeof(XtSourceOps),
    .probe = probe,
    .open = open_folder,
    .close = close_folder,
    .load = load,
    .unload = unload,
    .scan = scan_files,
    .history = history,
    .changes = changes,
    .write_memo = write_memo,
};

static const XtInsightOps insight_ops = {
    .struct_size = sizeof(XtInsightOps),
    .knows_file = xt_plain_knows_file,
    .dump = xt_plain_dump,
};

const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "PARQUET",
    .source = &source_ops,
    .cataloging = &xt_plain_cataloging_ops,
    .insight = &insight_ops,
};
