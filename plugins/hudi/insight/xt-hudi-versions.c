/* The timeline as a list of versions, in the order of the instants' times. */
#include "xt-count.h"
#include "xt-hudi-archived.h"
#include "xt-hudi-insight.h"
#include "xt-hudi-name.h"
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

static const char *copy_extra(const XtHudiCommit *commit, const char *key, XtArena *arena)
{
    const char *value = xt_hudi_commit_extra(commit, key);

    return value ? xt_arena_copy(arena, xt_view_of(value)).text : NULL;
}

/* The strings of the result lie in @arena. @commit may be NULL. */
static XtVersion describe(XtView time, XtView action, const XtHudiCommit *commit, XtArena *arena)
{
    gboolean is_named = commit && *commit->operation && !g_str_equal(commit->operation, "UNKNOWN");
    g_autofree char *operation =
        g_strdup_printf("%.*s%s%s", XT_VIEW_ARGS(action), is_named ? " " : "", is_named ? commit->operation : "");
    XtVersion version = XT_VERSION_INIT;

    version.version = xt_arena_copy(arena, time).text;
    version.operation = xt_arena_copy(arena, xt_view_of(operation)).text;
    if (!xt_hudi_time_parse(time, &version.time_ms))
        version.time_ms = 0;
    if (commit && !commit->is_blank) {
        version.watermark = copy_extra(commit, XT_WATERMARK_KEY, arena);
        version.state = copy_extra(commit, XT_STATE_KEY, arena);
        count_changes(commit, &version);
    }
    return version;
}

static gboolean give_instant(const XtHudiTable *table, const XtHudiInstant *instant, XtHistoryFlags flags,
                             XtVersionFunc func, gpointer data, GError **error)
{
    g_autoptr(XtHudiRevision) revision = NULL;
    g_autoptr(XtHudiCommit) commit = NULL;
    g_auto(XtArena) arena = { 0 };
    XtVersion version;

    if ((flags & XT_HISTORY_DETAILS) && xt_hudi_instant_is_commit(instant) &&
        !(commit = xt_hudi_commit_read(table->job, table->timeline, instant, XT_HUDI_COMMIT_WHOLE, error)))
        return FALSE;
    version = describe(xt_view_of(instant->time), xt_view_of(xt_hudi_action_name(instant->action)), commit, &arena);
    if (instant->state != XT_HUDI_COMPLETED)
        version.pending = instant->state == XT_HUDI_INFLIGHT ? "inflight" : "requested";
    else if (instant->action != XT_HUDI_SAVEPOINT && (revision = xt_hudi_revision_as_of(table->newest, instant)))
        version.token = revision->token;
    return func(&version, data, error);
}

/* Archive files are in no order that helps, so memory holds a line about each instant. */
typedef struct {
    const XtHudiTimeline *active;
    GArray *versions; /* of XtVersion */
    XtArena arena;
} Archive;

static void archive_clear(Archive *archive)
{
    g_array_unref(archive->versions);
    xt_arena_clear(&archive->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Archive, archive_clear)

static void note_archived(XtView time, XtView action, const XtHudiCommit *commit, gpointer data)
{
    Archive *archive = data;
    XtVersion version;

    /* An archiver writes an instant there before it deletes its files. */
    if (xt_hudi_timeline_find(archive->active, time))
        return;
    version = describe(time, action, commit, &archive->arena);
    g_array_append_val(archive->versions, version);
}

static gint compare_newest_first(gconstpointer first, gconstpointer second)
{
    const XtVersion *a = first, *b = second;
    int order = strcmp(b->version, a->version);

    return order ? order : strcmp(b->operation, a->operation);
}

/* Gives the active instants before position *@left, down to those at @time. */
static gboolean give_active(const XtHudiTable *table, gsize *left, const char *time, XtHistoryFlags flags,
                            XtVersionFunc func, gpointer data, GError **error)
{
    while (*left > 0 && strcmp(table->timeline->instants[*left - 1].time, time) >= 0) {
        if (!give_instant(table, &table->timeline->instants[--*left], flags, func, data, error))
            return FALSE;
    }
    return TRUE;
}

/* Writes are archived in order, but cleans on a schedule of their own: one may come later here than its time says. */
gboolean xt_hudi_versions(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data, GError **error)
{
    const XtHudiTable *table = source->data;
    g_auto(Archive) archive = { table->timeline, g_array_new(FALSE, FALSE, sizeof(XtVersion)) };
    gsize left = table->timeline->count;

    if (!give_active(table, &left, table->newest->start ? table->newest->start : "", flags, func, data, error) ||
        !xt_hudi_archived_for_each(table, (flags & XT_HISTORY_DETAILS) != 0, note_archived, &archive, error))
        return FALSE;
    g_array_sort(archive.versions, compare_newest_first);
    for (guint i = 0; i < archive.versions->len; i++) {
        const XtVersion *version = &g_array_index(archive.versions, XtVersion, i);

        if ((i == 0 || compare_newest_first(version - 1, version) != 0) &&
            !(give_active(table, &left, version->version, flags, func, data, error) && func(version, data, error)))
            return FALSE;
    }
    return give_active(table, &left, "", flags, func, data, error);
}
