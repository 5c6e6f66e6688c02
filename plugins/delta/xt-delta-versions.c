/* The log as a list of versions. */
#include "xt-count.h"
#include "xt-delta-insight.h"
#include "xt-delta-replay.h"
#include "xt-delta-source.h"
#include "xt-delta-target.h"

/* A version of which the log has a commit or a checkpoint. */
typedef struct {
    const XtDeltaFile *commit; /* or NULL */
    const XtDeltaFile *file;   /* the commit, or else the checkpoint */
    gboolean is_readable;
} Entry;

/* Returns: (transfer full): the listed versions up to @newest, ascending. */
static GArray *list_entries(const XtDeltaLog *log, gint64 newest)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    gint64 readable = -1;

    for (gsize commit = 0, checkpoint = 0;;) {
        gint64 version = MIN(commit < log->commit_count ? log->commits[commit].version : G_MAXINT64,
                             checkpoint < log->checkpoint_count ? log->checkpoints[checkpoint].version : G_MAXINT64);
        Entry entry = { 0 };

        if (version > newest)
            return entries;
        while (checkpoint < log->checkpoint_count && log->checkpoints[checkpoint].version == version)
            entry.file = log->checkpoints[checkpoint++].parts;
        entry.is_readable = entry.file || version == readable + 1;
        if (commit < log->commit_count && log->commits[commit].version == version)
            entry.file = entry.commit = &log->commits[commit++];
        if (entry.is_readable)
            readable = version;
        g_array_append_val(entries, entry);
    }
}

typedef struct {
    GMutex lock;
    XtVersion *version;
} Tally;

/* Returns: the rows that @action's entry shows, or -1 if it has no statistics. */
static gint64 live_rows(XtJsonReader *json, const XtDeltaAction *action)
{
    gint64 rows = -1, dead = action->vector.storage ? action->vector.cardinality : 0;
    XtView key;

    xt_json_reader_start(json, action->stats, XT_JSON_ALLOW_NON_FINITE);
    xt_json_enter_object(json);
    while (rows < 0 && xt_json_next_nonnull_key(json, &key)) {
        if (xt_view_is(key, "numRecords"))
            rows = xt_json_read_int64(json);
    }
    return xt_json_reader_check(json, NULL) && dead >= 0 && rows >= dead ? rows - dead : -1;
}

static gboolean tally_actions(XtDeltaActions *actions, gpointer data, GError **error)
{
    Tally *tally = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tally->lock);
    g_auto(XtJsonReader) json = { 0 };

    for (guint i = 0; i < actions->items->len; i++) {
        const XtDeltaAction *action = xt_delta_actions_at(actions, i);

        xt_count_add(action->is_remove ? &tally->version->files_removed : &tally->version->files_added, 1);
        xt_count_add(action->is_remove ? &tally->version->rows_removed : &tally->version->rows_added,
                     live_rows(&json, action));
    }
    return TRUE;
}

/* The strings of @version borrow from @head. */
static gboolean read_details(const XtDeltaLog *log, const XtDeltaFile *commit, XtDeltaHead *head, XtVersion *version,
                             GError **error)
{
    Tally tally = { .version = version };
    gboolean counted;

    version->operation = xt_json_get_string(head->info, "operation", NULL);
    /* Someone else's change of a property repeats the keys of the last sync. */
    if (xt_delta_target_is_by_sync(head)) {
        if (!head->metadata && !xt_delta_head_read(head, log->job, commit, XT_DELTA_METADATA, error))
            return FALSE;
        version->state = xt_delta_head_property(head, XT_STATE_KEY);
        version->watermark = xt_json_get_string(xt_json_get_object(head->info, "tags"), XT_WATERMARK_KEY,
                                                xt_delta_head_property(head, XT_WATERMARK_KEY));
    }
    version->files_added = version->files_removed = version->rows_added = version->rows_removed = 0;
    g_mutex_init(&tally.lock);
    counted =
        xt_delta_replay_file(log, commit, XT_DELTA_READ_STATS | XT_DELTA_READ_REMOVES, tally_actions, &tally, error);
    g_mutex_clear(&tally.lock);
    return counted;
}

static gboolean give_entry(const XtDeltaLog *log, const Entry *entry, XtHistoryFlags flags, XtVersionFunc func,
                           gpointer data, GError **error)
{
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, entry->file->version);
    g_autofree char *token = NULL;
    g_auto(XtDeltaHead) head = { 0 };
    XtVersion version = XT_VERSION_INIT;

    if (entry->is_readable && !(token = xt_delta_token_of(log, entry->file->version, error)))
        return FALSE;
    if (entry->commit && flags != XT_HISTORY_NAMES && !xt_delta_head_read(&head, log->job, entry->commit, 0, error))
        return FALSE;
    version.version = number;
    version.token = token;
    /* The time that Delta's own time travel goes by. */
    version.time_ms = xt_json_get_int64(head.info, "inCommitTimestamp", entry->file->modified_ms);
    if (entry->commit && (flags & XT_HISTORY_DETAILS) && !read_details(log, entry->commit, &head, &version, error))
        return FALSE;
    return func(&version, data, error);
}

gboolean xt_delta_versions(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data, GError **error)
{
    XtDeltaLog *log = xt_delta_source_log(source);

    /* The listing starts at the last checkpoint, which is as far as most callers go. */
    for (gint64 next = log->version;;) {
        gboolean is_whole = log->listed_from == 0;
        g_autoptr(GArray) entries = list_entries(log, next);

        for (guint i = entries->len; i-- > 0;) {
            const Entry *entry = &g_array_index(entries, Entry, i);

            if (!entry->is_readable && !is_whole)
                break;
            if (!give_entry(log, entry, flags, func, data, error))
                return FALSE;
            next = entry->file->version - 1;
        }
        if (is_whole)
            return TRUE;
        if (!xt_delta_log_reach(log, 0, error))
            return FALSE;
    }
}
