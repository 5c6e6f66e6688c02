#include "xt-hudi-scan.h"

#include "xt-calendar.h"
#include "xt-hudi-emitter.h"
#include "xt-hudi-history.h"
#include "xt-location.h"

/* A larger folder is gone through several times, for a share of its file groups each. */
#define FILES_PER_SHARE 150000
#define MAX_SHARES 16

/* One pass over the partitions of a version, or over those that a commit touched. */
typedef struct {
    const XtHudiSnapshot *snapshot;
    XtHudiTable *table;
    XtHudiMetadata *metadata; /* NULL: folders are listed */
    XtHudiLedger *ledger;
    XtHudiStats *stats;
    XtHudiEmitter *emitter;
    GPtrArray *partitions; /* of XtView: those that are listed one by one */

    /* For a commit: */
    const XtHudiInstant *commit;
    XtHudiRevision *previous;
    gboolean compacts;

    GMutex lock;
    GHashTable *seen; /* the set of the partitions that were listed and that the ledger knows */
} Pass;

static void pass_clear(Pass *pass)
{
    xt_hudi_emitter_free(pass->emitter);
    g_clear_pointer(&pass->stats, xt_hudi_stats_free);
    xt_hudi_ledger_free(pass->ledger);
    xt_hudi_revision_free(pass->previous);
    g_clear_pointer(&pass->partitions, g_ptr_array_unref);
    g_clear_pointer(&pass->seen, g_hash_table_unref);
    g_mutex_clear(&pass->lock);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

static gboolean pass_start(Pass *pass, const XtHudiSnapshot *snapshot, GError **error)
{
    pass->snapshot = snapshot;
    pass->table = snapshot->source;
    pass->partitions = g_ptr_array_new();
    pass->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&pass->lock);
    if (!xt_hudi_table_metadata(pass->table, snapshot->external, &pass->metadata, error))
        return FALSE;
    if (snapshot->external && !pass->metadata)
        return xt_fail(error, XT_ERROR_CORRUPT,
                       "only %s/" XT_HUDI_METADATA_FOLDER " lists the table's files, and it is missing or behind",
                       pass->table->root);
    return TRUE;
}

/* ---- File groups ---- */

/* The cleaner may have taken the slice that the commit supersedes, and then the listing does not tell what goes. */
static gboolean check_predecessor(const Pass *pass, XtHudiEffect effect, const XtHudiSlice *before, GError **error)
{
    if (before->is_guess)
        return xt_fail(error, XT_ERROR_REPLAN, "several attempts wrote %.*s", XT_VIEW_ARGS(before->base.name));
    if (((effect.replaced || pass->compacts) && xt_hudi_slice_is_empty(before)) ||
        (effect.previous.len && !xt_view_is(effect.previous, pass->commit->time) &&
         !xt_view_equal(effect.previous, xt_hudi_name_parse(before->base.name).time)))
        return xt_fail(error, XT_ERROR_REPLAN, "files that commit %s superseded have been cleaned", pass->commit->time);
    return TRUE;
}

/* The metadata table does not notice a file that was deleted behind its back. Looking costs little on a local disk. */
static gboolean check_present(const Pass *pass, XtView partition, const XtHudiSliceFile *base, GError **error)
{
    g_auto(XtBuffer) location = { 0 };
    gboolean exists;

    if (!pass->metadata || pass->snapshot->external || !base->writer ||
        !xt_location_is_local(xt_view_of(pass->table->root)))
        return TRUE;
    if (!xt_hudi_locate(&location, pass->table->root, partition, base->name, error) ||
        !xt_io_exists(pass->table->job, location.text, &exists, error))
        return FALSE;
    return exists || xt_hudi_fail_missing(pass->table->root, partition, base, error);
}

static gboolean emit_folder(Pass *pass, XtView path, XtHudiFolder *folder, GError **error)
{
    if (xt_hudi_ledger_knows(pass->ledger, path)) {
        g_mutex_lock(&pass->lock);
        g_hash_table_add(pass->seen, xt_view_dup(path));
        g_mutex_unlock(&pass->lock);
    }
    while (xt_hudi_folder_next(folder)) {
        XtHudiSlice before = { 0 }, after;

        if (pass->commit) {
            XtHudiEffect effect = xt_hudi_folder_effect(folder, pass->commit);

            if (!effect.wrote && !effect.replaced)
                continue;
            if (!xt_hudi_folder_slice(folder, pass->previous, &before, error) ||
                !check_predecessor(pass, effect, &before, error))
                return FALSE;
        }
        if (!xt_hudi_folder_slice(folder, pass->snapshot->version, &after, error) ||
            !check_present(pass, path, &after.base, error))
            return FALSE;
        if (!xt_hudi_emitter_add(pass->emitter, path, &before, &after))
            return xt_fail(error, XT_ERROR_CANCELLED, "a batch has failed");
    }
    return TRUE;
}

/* ---- Listings ---- */

static guint count_shares(gsize files)
{
    return (guint)MIN(1 + files / FILES_PER_SHARE, MAX_SHARES);
}

static gboolean emit_listed(const XtHudiPartition *partition, gpointer data, GError **error)
{
    Pass *pass = data;

    for (guint share = 0, shares = count_shares(partition->count); share < shares; share++) {
        g_autoptr(XtHudiFolder) folder = xt_hudi_folder_new(pass->ledger, partition->path, share, shares);

        for (gsize i = 0; i < partition->count; i++)
            xt_hudi_folder_add(folder, partition->files[i].name, partition->files[i].size, 0);
        if (!emit_folder(pass, partition->path, folder, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean emit_entries(Pass *pass, XtView path, const XtListing *listing, GError **error)
{
    for (guint share = 0, shares = count_shares(listing->count); share < shares; share++) {
        g_autoptr(XtHudiFolder) folder = xt_hudi_folder_new(pass->ledger, path, share, shares);

        for (gsize i = 0; i < listing->count; i++) {
            const XtEntry *entry = &listing->entries[i];

            if (!entry->is_folder)
                xt_hudi_folder_add(folder, xt_view_of(entry->name), entry->size,
                                   entry->modified_ns / XT_NANOS_PER_MILLI);
        }
        if (!emit_folder(pass, path, folder, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_marked(const XtListing *listing)
{
    return xt_listing_find(listing, XT_HUDI_PARTITION_MARKER) ||
           xt_listing_find(listing, XT_HUDI_PARTITION_MARKER ".parquet") ||
           xt_listing_find(listing, XT_HUDI_PARTITION_MARKER ".orc");
}

static gboolean visit_folder(const char *path, const XtListing *listing, GPtrArray *descend, gpointer data,
                             GError **error)
{
    static const char *const never_data[] = { XT_HUDI_FOLDER, XT_SIDE_FOLDER, "_delta_log", NULL };
    Pass *pass = data;
    gboolean is_root = *path == '\0', marked = is_marked(listing);
    gboolean is_flat =
        is_root && marked && !xt_hudi_config_get(pass->table->config, XT_HUDI_PARTITION_FIELDS_KEY, NULL);

    if (!is_root && xt_listing_find(listing, XT_HUDI_FOLDER))
        return TRUE; /* another table */
    for (gsize i = 0; !is_flat && i < listing->count; i++) {
        if (listing->entries[i].is_folder && !(is_root && g_strv_contains(never_data, listing->entries[i].name)))
            g_ptr_array_add(descend, &listing->entries[i]);
    }
    if (!marked && !xt_hudi_ledger_knows(pass->ledger, xt_view_of(path)))
        return TRUE;
    return emit_entries(pass, xt_view_of(path), listing, error);
}

static gboolean was_seen(Pass *pass, XtView path)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pass->lock);

    return g_hash_table_contains(pass->seen, path.text);
}

static gboolean list_partition(gsize index, gpointer data, GError **error)
{
    Pass *pass = data;
    XtView path = *(const XtView *)pass->partitions->pdata[index];
    g_autoptr(XtListing) listing = NULL;
    g_auto(XtBuffer) marker = { 0 };
    g_autofree char *location = NULL;

    if (pass->metadata) {
        if (pass->commit && !xt_hudi_metadata_list_one(pass->metadata, path, emit_listed, pass, error))
            return FALSE;
        return was_seen(pass, path) || emit_listed(&(XtHudiPartition){ .path = path }, pass, error);
    }
    if (!xt_hudi_locate(&marker, pass->table->root, path, xt_view_of(XT_HUDI_PARTITION_MARKER), error))
        return FALSE;
    location = xt_view_dup(xt_location_folder(xt_buffer_view(&marker)));
    return (listing = xt_io_list(pass->table->job, location, NULL, XT_LIST_DETAILS, error)) &&
           emit_entries(pass, path, listing, error);
}

static gboolean list_partitions(Pass *pass, GError **error)
{
    return xt_tasks_for_each(pass->table->job, XT_WORK_IO, pass->partitions->len, list_partition, pass, error);
}

/* A batch's error comes before @failure, which may only say that there was one. */
static gboolean finish(Pass *pass, GError *failure, GError **error)
{
    if ((!failure || xt_error_is(failure, XT_ERROR_CANCELLED)) && !xt_hudi_emitter_finish(pass->emitter, error)) {
        g_clear_error(&failure);
        return FALSE;
    }
    if (failure)
        g_propagate_error(error, failure);
    return failure == NULL;
}

/* ---- A whole version ---- */

static gboolean list_all(Pass *pass, GError **error)
{
    g_autoptr(GList) known = xt_hudi_ledger_partitions(pass->ledger);

    if (!(pass->metadata ? xt_hudi_metadata_list(pass->metadata, emit_listed, pass, error)
                         : xt_io_walk(pass->table->job, pass->table->root, XT_LIST_DETAILS, visit_folder, pass, error)))
        return FALSE;
    /* A partition that is gone altogether must not have had live files. */
    for (const GList *link = known; link; link = link->next) {
        if (!was_seen(pass, *(const XtView *)link->data))
            g_ptr_array_add(pass->partitions, link->data);
    }
    return list_partitions(pass, error);
}

/* A writer and its cleaner may have been at work while the folders were listed. */
static gboolean check_still_kept(const XtHudiTable *table, const XtHudiRevision *version, GError **error)
{
    g_autoptr(XtHudiTimeline) now = xt_hudi_timeline_read(table->job, table->root, table->config, XT_LIST_NAMES, error);

    if (!now)
        return FALSE;
    if (xt_hudi_history_check_kept(table, now, version, error))
        return TRUE;
    g_prefix_error(error, "sync again, as the table changed while it was being listed: ");
    return FALSE;
}

gboolean xt_hudi_scan(XtSnapshot *loaded, XtScan *scan, GError **error)
{
    const XtHudiSnapshot *snapshot = loaded->data;
    XtHudiTable *table = snapshot->source;
    g_autoptr(GPtrArray) commits = xt_hudi_table_list_commits(table, snapshot->version);
    /* The metadata table keeps statistics by name, and under schema on read a name may have stood for another column.
     */
    gboolean wants_stats = scan->flags & XT_SCAN_STATS && !snapshot->evolution;
    g_auto(Pass) pass = { 0 };
    GError *failure = NULL;

    if (!pass_start(&pass, snapshot, error) ||
        !xt_hudi_history_check_kept(table, table->timeline, snapshot->version, error) ||
        !(pass.ledger = xt_hudi_ledger_new(table, commits, error)))
        return FALSE;
    if (pass.metadata && (wants_stats || (snapshot->external && scan->flags & XT_SCAN_NATIVE)) &&
        !(pass.stats = xt_hudi_stats_load(pass.metadata, wants_stats ? snapshot->table->schema : NULL, error)))
        return FALSE;
    pass.emitter = xt_hudi_emitter_new(snapshot, NULL, pass.stats, scan);
    list_all(&pass, &failure);
    return finish(&pass, failure, error) && check_still_kept(table, snapshot->version, error);
}

/* ---- One commit ---- */

/* Where a savepoint keeps an older slice, or a clean is under way, a cleaned slice does not simply go missing. */
static gboolean may_hide_cleaning(const XtHudiTimeline *timeline)
{
    for (gsize i = 0; i < timeline->count; i++) {
        const XtHudiInstant *instant = &timeline->instants[i];

        if (instant->action == XT_HUDI_SAVEPOINT ||
            (instant->action == XT_HUDI_CLEAN && instant->state != XT_HUDI_COMPLETED))
            return TRUE;
    }
    return FALSE;
}

static gboolean keeps_rows(const XtHudiTable *table, const XtHudiCommit *commit)
{
    if (table->config->merge_on_read && table->source->read_optimized)
        return FALSE;
    return commit->compacted || g_str_equal(commit->operation, "COMPACT") || g_str_equal(commit->operation, "CLUSTER");
}

static void add_touched(Pass *pass, GHashTable *touched, const XtView *partition)
{
    if (g_hash_table_add(touched, (gpointer)partition))
        g_ptr_array_add(pass->partitions, (gpointer)partition);
}

static gboolean plan_changes(Pass *pass, const XtHudiCommit *commit, GError **error)
{
    g_autoptr(GPtrArray) commits = xt_hudi_table_list_commits(pass->table, pass->snapshot->version);
    g_autoptr(GHashTable) touched = g_hash_table_new(xt_view_key_hash, xt_view_key_equal);

    if (commit->is_blank)
        return xt_fail(error, XT_ERROR_REPLAN, "the file of commit %s is empty", pass->commit->time);
    for (guint i = 0; i < commit->writes->len; i++)
        add_touched(pass, touched, &g_array_index(commit->writes, XtHudiWrite, i).partition);
    for (guint i = 0; i < commit->replaced->len; i++)
        add_touched(pass, touched, &g_array_index(commit->replaced, XtHudiGroupId, i).partition);
    /* Without logs, the other commits matter only for the groups that they replaced. */
    for (guint i = commits->len; !pass->table->config->merge_on_read && i-- > 0;) {
        const XtHudiInstant *other = commits->pdata[i];

        if (other != pass->commit && other->action != XT_HUDI_REPLACE_COMMIT)
            g_ptr_array_remove_index(commits, i);
    }
    pass->compacts = commit->compacted;
    return (pass->ledger = xt_hudi_ledger_new(pass->table, commits, error)) != NULL;
}

gboolean xt_hudi_changes(XtSnapshot *loaded, XtScan *scan, GError **error)
{
    const XtHudiSnapshot *snapshot = loaded->data;
    XtHudiTable *table = snapshot->source;
    const XtHudiStep *step = g_hash_table_lookup(table->steps, loaded->token);
    g_auto(Pass) pass = { 0 };
    const XtHudiCommit *commit;
    GError *failure = NULL;

    if (!step)
        return xt_fail(error, XT_ERROR_REPLAN, "instant %s is not on the way from the last sync", loaded->version);
    if (!(pass.commit = step->commit))
        return TRUE;
    if (!pass_start(&pass, snapshot, error) || !(commit = xt_hudi_table_commit(table, pass.commit, error)) ||
        !(pass.previous = xt_hudi_revision_parse(table->timeline, step->previous, error)) ||
        (may_hide_cleaning(table->timeline) &&
         !xt_hudi_history_check_kept(table, table->timeline, pass.previous, error)) ||
        !plan_changes(&pass, commit, error))
        return FALSE;
    if (keeps_rows(table, commit))
        loaded->operation = XT_OPERATION_COMPACT;
    pass.emitter = xt_hudi_emitter_new(snapshot, pass.previous, NULL, scan);
    list_partitions(&pass, &failure);
    if (finish(&pass, failure, error))
        return TRUE;
    if (error && xt_error_is(*error, XT_ERROR_NOT_FOUND))
        (*error)->code = XT_ERROR_REPLAN;
    return FALSE;
}
