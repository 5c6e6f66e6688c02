#include "xt-hudi-source.h"

#include "xt-hudi-history.h"
#include "xt-hudi-scan.h"
#include "xt-hudi-snapshot.h"
#include "xt-target.h"

/* A sync's table has no meta columns, and each of its commits has the watermark. */
static gboolean is_synced(XtJob *job, const char *root, const XtHudiConfig *config)
{
    g_autoptr(XtHudiTimeline) timeline = NULL;
    g_autoptr(XtHudiCommit) commit = NULL;
    const XtHudiInstant *last;

    if (config->meta_fields || !(timeline = xt_hudi_timeline_read(job, root, config, XT_LIST_NAMES, NULL)))
        return FALSE;
    if (!(last = xt_hudi_timeline_last_commit(timeline)))
        return !xt_hudi_config_get(config, "hoodie.table.create.schema", NULL);
    commit = xt_hudi_commit_read(job, timeline, last, XT_HUDI_COMMIT_SUMMARY, NULL);
    return commit && xt_hudi_commit_extra(commit, XT_WATERMARK_KEY);
}

static gboolean probe(XtJob *job, const char *location, XtPresence *presence, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(XtHudiConfig) config = xt_hudi_config_read(job, location, &failure);

    if (xt_error_is(failure, XT_ERROR_IO) || xt_error_is(failure, XT_ERROR_CANCELLED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
        *presence = XT_PRESENCE_NONE;
    else
        *presence = config && is_synced(job, location, config) ? XT_PRESENCE_SYNCED : XT_PRESENCE_NATIVE;
    return TRUE;
}

/* Hudi keeps nothing that tells a table from an earlier one in its place, so the identity stays empty. The history of
 * a table that was made again does not continue the old token, which leads to a full sync. */
static gboolean open_source(XtSource *source, GError **error)
{
    g_autoptr(GError) failure = NULL;
    XtHudiTable *table = source->data = xt_hudi_table_open(source, &failure);

    if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
        return xt_fail(error, XT_ERROR_NOT_FOUND, "%s is no Hudi table: it has no " XT_HUDI_CONFIG_FILE,
                       source->location);
    if (!table) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    source->root = g_strdup(table->root);
    source->token = g_strdup(table->newest->token);
    return TRUE;
}

static void close_source(XtSource *source)
{
    xt_hudi_table_free(g_steal_pointer(&source->data));
}

/* An older version may have been cleaned. With the newest, that means that the table changed meanwhile. */
static gboolean scan_files(XtSnapshot *snapshot, XtScan *scan, GError **error)
{
    if (xt_hudi_scan(snapshot, scan, error))
        return TRUE;
    return !g_str_equal(snapshot->token, snapshot->source->token) &&
           xt_error_recode(error, XT_ERROR_REPLAN, XT_ERROR_NOT_FOUND);
}

static gboolean history(XtSource *source, const char *since, guint limit, GPtrArray *tokens, GError **error)
{
    return xt_hudi_history(source->data, since, limit, tokens, error);
}

const XtSourceOps xt_hudi_source_ops = {
    .struct_size = sizeof(XtSourceOps),
    .probe = probe,
    .open = open_source,
    .close = close_source,
    .load = xt_hudi_snapshot_load,
    .unload = xt_hudi_snapshot_unload,
    .scan = scan_files,
    .history = history,
    .changes = xt_hudi_changes,
};
