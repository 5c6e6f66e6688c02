/* The snapshots that have not expired, as a list of versions. */
#include "xt-count.h"
#include "xt-paimon-insight.h"
#include "xt-paimon-manifest.h"

typedef struct {
    GMutex lock;
    XtVersion *version;
} Tally;

static gboolean tally_entries(const XtPaimonEntry *entries, gsize count, gpointer data, GError **error)
{
    Tally *tally = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tally->lock);

    for (gsize i = 0; i < count; i++) {
        gboolean adds = entries[i].kind == XT_PAIMON_ADD;

        xt_count_add(adds ? &tally->version->files_added : &tally->version->files_removed, 1);
        xt_count_add(adds ? &tally->version->rows_added : &tally->version->rows_removed, entries[i].rows);
    }
    return TRUE;
}

static gboolean count_changes(const XtPaimonLog *log, const XtPaimonSnapshot *snapshot, XtVersion *version,
                              GError **error)
{
    g_autoptr(XtPaimonManifests) manifests =
        xt_paimon_manifests_read(log->job, log->root, &snapshot->delta_list, NULL, error);
    Tally tally = { .version = version };
    gboolean counted;

    version->files_added = version->files_removed = version->rows_added = version->rows_removed = 0;
    g_mutex_init(&tally.lock);
    counted = manifests && xt_paimon_manifests_each(manifests, tally_entries, &tally, error);
    g_mutex_clear(&tally.lock);
    return counted;
}

static gboolean give_snapshot(const XtPaimonLog *log, const XtPaimonSnapshot *snapshot, XtHistoryFlags flags,
                              XtVersionFunc func, gpointer data, GError **error)
{
    gint schema =
        snapshot == log->newest ? (gint)log->schemas->len - 1 : xt_paimon_log_find_schema(log, snapshot->schema_id);
    g_autofree char *token = schema < 0 ? NULL : xt_paimon_token_text(snapshot, log->schemas->pdata[schema]);
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, snapshot->id);
    g_autofree char *identifier = g_strdup_printf("%" G_GINT64_FORMAT, snapshot->commit_identifier);
    XtVersion version = XT_VERSION_INIT;

    version.version = id;
    version.token = token;
    version.watermark_id = identifier;
    version.time_ms = snapshot->time_ms;
    version.operation = snapshot->kind;
    return (!(flags & XT_HISTORY_DETAILS) || count_changes(log, snapshot, &version, error)) &&
           func(&version, data, error);
}

gboolean xt_paimon_versions(XtPaimonLog *log, XtHistoryFlags flags, XtVersionFunc func, gpointer data, GError **error)
{
    if (log->newest->id == 0)
        return TRUE;
    if (!xt_paimon_log_read_schemas(log, error) || !give_snapshot(log, log->newest, flags, func, data, error))
        return FALSE;
    for (gint64 id = log->newest->id - 1; id > 0; id--) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(XtPaimonSnapshot) snapshot = xt_paimon_log_read_snapshot(log, id, &failure);

        if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
            break;
        if (!snapshot) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        if (!give_snapshot(log, snapshot, flags, func, data, error))
            return FALSE;
    }
    return TRUE;
}
