/* The timeline as a list of versions, in the order of the instants' times. */
#include "xt-count.h"
#include "xt-hudi-insight.h"
#include "xt-hudi-name.h"
#include "xt-hudi-table.h"
#include "xt-target.h"

/* Rows are those inserted and deleted: an update counts as neither. A base file supersedes the one that it follows. */
static void count_changes(const XtHudiCommit *commit, XtVersion *version)
{
    gboolean rearranges = commit->compacted || g_str_equal(commit->operation, "COMPACT");

    version->files_added = commit->writes->len;
    version->files_removed = commit->replaced->len;
    version->rows_added = 0;
    version->rows_removed = commit->replaced->len ? -1 : 0;
    for (guint i = 0; i < commit->writes->len; i++) {
        const XtHudiWrite *write = &g_array_index(commit->writes, XtHudiWrite, i);
        gboolean is_log = xt_hudi_name_parse(write->name).kind == XT_HUDI_NAME_LOG;

        version->files_removed += !is_log && write->previous.len;
        if (rearranges)
            continue;
        xt_count_add(&version->rows_added, is_log || write->previous.len ? write->inserts : write->rows);
        xt_count_add(&version->rows_removed, write->deletes);
    }
    /* A sync leaves out the write statistics of a large commit. */
    if (version->state && commit->writes->len == 0 && !g_str_equal(commit->operation, "DELETE"))
        version->files_added = version->rows_added = -1;
}

/* Completes @version from the instant's @action and its @commit, which may be NULL. */
static gboolean give_version(XtVersion version, const char *action, const XtHudiCommit *commit, XtVersionFunc func,
                             gpointer data, GError **error)
{
    gboolean is_named = commit && *commit->operation && !g_str_equal(commit->operation, "UNKNOWN");
    g_autofree char *operation = is_named ? g_strdup_printf("%s %s", action, commit->operation) : g_strdup(action);

    version.operation = operation;
    if (!xt_hudi_time_parse(xt_view_of(version.version), &version.time_ms))
        version.time_ms = 0;
    if (commit && !commit->is_blank) {
        version.watermark = xt_hudi_commit_extra(commit, XT_WATERMARK_KEY);
        version.state = xt_hudi_commit_extra(commit, XT_STATE_KEY);
        count_changes(commit, &version);
    }
    return func(&version, data, error);
}

static gboolean give_instant(const XtHudiTable *table, const XtHudiInstant *instant, XtHistoryFlags flags,
                             XtVersionFunc func, gpointer data, GError **error)
{
    g_autoptr(XtHudiRevision) revision = NULL;
    g_autoptr(XtHudiCommit) commit = NULL;
    XtVersion version = XT_VERSION_INIT;

    version.version = instant->time;
    if (instant->state != XT_HUDI_COMPLETED)
        version.pending = instant->state == XT_HUDI_INFLIGHT ? "inflight" : "requested";
    else if (instant->action != XT_HUDI_SAVEPOINT && (revision = xt_hudi_revision_as_of(table->newest, instant)))
        version.token = revision->token;
    if ((flags & XT_HISTORY_DETAILS) && xt_hudi_instant_is_commit(instant) &&
        !(commit = xt_hudi_commit_read(table->job, table->timeline, instant, XT_HUDI_COMMIT_WHOLE, error)))
        return FALSE;
    return give_version(version, xt_hudi_action_name(instant->action), commit, func, data, error);
}

gboolean xt_hudi_versions(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data, GError **error)
{
    const XtHudiTable *table = source->data;

    for (gsize i = table->timeline->count; i-- > 0;) {
        if (!give_instant(table, &table->timeline->instants[i], flags, func, data, error))
            return FALSE;
    }
    return TRUE;
}
