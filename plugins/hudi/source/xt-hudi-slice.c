#include "xt-hudi-slice.h"

#include "xt-escape.h"
#include "xt-location.h"

/* Neighbouring writes or replacements of one commit, all in one partition. */
typedef struct {
    const XtHudiInstant *commit;
    const XtHudiWrite *writes;
    const XtHudiGroupId *replaced;
    guint count;
} Run;

struct XtHudiLedger {
    XtHudiTable *table;
    GHashTable *runs;    /* GArray of Run by partition */
    GHashTable *writers; /* the set of the commits that list their writes */
};

/* A listed file, a write (with @writer and @write), or a replacement (with @writer alone). */
typedef struct {
    XtView group;
    XtHudiName parts;
    XtHudiSliceFile file;
} Entry;

struct XtHudiFolder {
    const XtHudiLedger *ledger;
    XtView path;
    guint share, shares;
    GArray *entries;
    gboolean sorted;
    const Entry *group, *group_end;
    XtArena arena;
};

/* ---- The ledger ---- */

static void add_to_run(XtHudiLedger *ledger, const XtView *partition, Run item)
{
    GArray *runs = g_hash_table_lookup(ledger->runs, partition);
    Run *last = runs ? &g_array_index(runs, Run, runs->len - 1) : NULL;

    if (last &&
        (item.writes ? last->writes && last->writes + last->count == item.writes
                     : last->replaced && last->replaced + last->count == item.replaced) &&
        last->commit == item.commit) {
        last->count++;
        return;
    }
    if (!runs) {
        runs = g_array_new(FALSE, FALSE, sizeof(Run));
        g_hash_table_insert(ledger->runs, (gpointer)partition, runs);
    }
    g_array_append_val(runs, item);
}

static void add_commit(XtHudiLedger *ledger, const XtHudiInstant *instant, const XtHudiCommit *commit)
{
    /* Archived commits may have undone the writes of one that a savepoint holds back. */
    gboolean is_held_back = strcmp(instant->time, ledger->table->newest->start) < 0;

    for (guint i = 0; !is_held_back && i < commit->writes->len; i++) {
        const XtHudiWrite *write = &g_array_index(commit->writes, XtHudiWrite, i);

        add_to_run(ledger, &write->partition, (Run){ .commit = instant, .writes = write, .count = 1 });
    }
    if (!is_held_back && commit->writes->len > 0)
        g_hash_table_add(ledger->writers, (gpointer)instant);
    for (guint i = 0; i < commit->replaced->len; i++) {
        const XtHudiGroupId *group = &g_array_index(commit->replaced, XtHudiGroupId, i);

        add_to_run(ledger, &group->partition, (Run){ .commit = instant, .replaced = group, .count = 1 });
    }
}

XtHudiLedger *xt_hudi_ledger_new(XtHudiTable *table, const GPtrArray *commits, GError **error)
{
    XtHudiLedger *ledger;

    if (!xt_hudi_table_read_commits(table, commits, error))
        return NULL;
    ledger = g_new0(XtHudiLedger, 1);
    ledger->table = table;
    ledger->runs = g_hash_table_new_full(xt_view_key_hash, xt_view_key_equal, NULL, (GDestroyNotify)g_array_unref);
    ledger->writers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < commits->len; i++)
        add_commit(ledger, commits->pdata[i], xt_hudi_table_commit(table, commits->pdata[i], NULL));
    return ledger;
}

gboolean xt_hudi_ledger_knows(const XtHudiLedger *ledger, XtView partition)
{
    return g_hash_table_contains(ledger->runs, &partition);
}

GList *xt_hudi_ledger_partitions(const XtHudiLedger *ledger)
{
    return g_hash_table_get_keys(ledger->runs);
}

void xt_hudi_ledger_free(XtHudiLedger *ledger)
{
    if (!ledger)
        return;
    g_hash_table_unref(ledger->runs);
    g_hash_table_unref(ledger->writers);
    g_free(ledger);
}

/* ---- Folders ---- */

/* Appends the path of a file from its partition's folder. */
static void put_real_path(XtBuffer *out, XtView name, const XtHudiName *parts)
{
    if (parts->subfolder.len) {
        xt_escape_decode_lenient(out, parts->subfolder);
        xt_buffer_put_byte(out, '/');
    }
    xt_buffer_put_view(out, parts->kind == XT_HUDI_NAME_EXTERNAL ? parts->file_id : name);
}

static gboolean is_data(const XtHudiFolder *folder, const XtHudiName *parts)
{
    if (parts->kind == XT_HUDI_NAME_BASE)
        return xt_view_is(parts->extension, ".parquet") || xt_view_is(parts->extension, ".orc");
    if (parts->kind == XT_HUDI_NAME_LOG)
        return folder->ledger->table->config->merge_on_read;
    return parts->kind == XT_HUDI_NAME_EXTERNAL;
}

static void add_entry(XtHudiFolder *folder, const Entry *entry)
{
    if (folder->shares == 1 || xt_hash64(entry->group, 0) % folder->shares == folder->share)
        g_array_append_vals(folder->entries, entry, 1);
}

static void add_file(XtHudiFolder *folder, XtHudiSliceFile file)
{
    Entry entry = { .parts = xt_hudi_name_parse(file.name), .file = file };

    if (!is_data(folder, &entry.parts))
        return;
    entry.group = entry.parts.file_id;
    if (entry.parts.subfolder.len) {
        g_auto(XtBuffer) id = { 0 };

        put_real_path(&id, file.name, &entry.parts);
        entry.group = xt_arena_copy(&folder->arena, xt_buffer_view(&id));
    }
    add_entry(folder, &entry);
}

static void add_run(XtHudiFolder *folder, const Run *run)
{
    for (guint i = 0; i < run->count; i++) {
        XtHudiSliceFile file = { .writer = run->commit };

        if (run->writes) {
            file.write = &run->writes[i];
            file.name = file.write->name;
            add_file(folder, file);
        } else {
            add_entry(folder, &(Entry){ .group = run->replaced[i].file_id, .file = file });
        }
    }
}

XtHudiFolder *xt_hudi_folder_new(const XtHudiLedger *ledger, XtView path, guint share, guint shares)
{
    XtHudiFolder *folder = g_new0(XtHudiFolder, 1);
    const GArray *runs = g_hash_table_lookup(ledger->runs, &path);

    folder->ledger = ledger;
    folder->path = path;
    folder->share = share;
    folder->shares = shares;
    folder->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (guint i = 0; runs && i < runs->len; i++)
        add_run(folder, &g_array_index(runs, Run, i));
    return folder;
}

void xt_hudi_folder_add(XtHudiFolder *folder, XtView name, gint64 size, gint64 modified_ms)
{
    add_file(folder, (XtHudiSliceFile){ .name = name, .size = size, .modified_ms = modified_ms });
}

/* Within a group: replacements, then files from old to new. The sort is stable, so the writes of one name keep the
 * order of their commits. */
static gint compare_entries(gconstpointer first, gconstpointer second)
{
    const Entry *a = first, *b = second;
    int order = xt_view_compare(a->group, b->group);

    if (order == 0)
        order = xt_hudi_name_compare_logs(&a->parts, &b->parts);
    return order ? order : xt_view_compare(a->file.name, b->file.name);
}

gboolean xt_hudi_folder_next(XtHudiFolder *folder)
{
    const Entry *end;

    if (folder->entries->len == 0)
        return FALSE;
    if (!folder->sorted) {
        g_array_sort(folder->entries, compare_entries);
        folder->group_end = &g_array_index(folder->entries, Entry, 0);
        folder->sorted = TRUE;
    }
    end = &g_array_index(folder->entries, Entry, folder->entries->len);
    folder->group = folder->group_end;
    while (folder->group_end < end && xt_view_equal(folder->group_end->group, folder->group->group))
        folder->group_end++;
    return folder->group < end;
}

void xt_hudi_folder_free(XtHudiFolder *folder)
{
    if (!folder)
        return;
    g_array_unref(folder->entries);
    xt_arena_clear(&folder->arena);
    g_free(folder);
}

/* ---- Slices ---- */

/* All that the listing and a version's commits say of one name. */
typedef struct {
    const XtHudiName *parts;
    XtHudiSliceFile file;
    gboolean listed;
} Candidate;

/* Takes the entries of the next name from *@at. Returns: FALSE at the group's end. */
static gboolean next_candidate(const XtHudiFolder *folder, const XtHudiRevision *version, const Entry **at,
                               Candidate *candidate)
{
    while (*at < folder->group_end) {
        *candidate = (Candidate){ .parts = &(*at)->parts, .file.name = (*at)->file.name };
        for (; *at < folder->group_end && xt_view_equal((*at)->file.name, candidate->file.name); ++*at) {
            const XtHudiSliceFile *file = &(*at)->file;

            if (!file->writer) {
                candidate->listed = TRUE;
                candidate->file.size = file->size;
                candidate->file.modified_ms = file->modified_ms;
            } else if (file->write && xt_hudi_revision_has(version, file->writer)) {
                candidate->file.writer = file->writer;
                candidate->file.write = file->write;
            }
        }
        /* An external file is removed by taking it out of the listing. */
        if (candidate->listed || (candidate->file.write && candidate->parts->kind != XT_HUDI_NAME_EXTERNAL))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_replaced(const XtHudiFolder *folder, const XtHudiRevision *version)
{
    for (const Entry *entry = folder->group; entry < folder->group_end && entry->file.name.len == 0; entry++) {
        if (xt_hudi_revision_has(version, entry->file.writer))
            return TRUE;
    }
    return FALSE;
}

/* A failed or repeated task leaves a file that its commit does not list. */
static gboolean is_stray(const XtHudiFolder *folder, const Candidate *base)
{
    const XtHudiTable *table = folder->ledger->table;

    if (base->parts->kind != XT_HUDI_NAME_BASE || base->file.write ||
        !g_hash_table_contains(folder->ledger->writers, xt_hudi_timeline_find(table->timeline, base->parts->time)))
        return FALSE;
    xt_job_detail(table->job, "leaving out %.*s, which its commit does not list", XT_VIEW_ARGS(base->file.name));
    return TRUE;
}

/* Finds the time at which the newest slice begins, and its base file if it has one. */
static XtView find_base(const XtHudiFolder *folder, const XtHudiRevision *version, Candidate *base, gboolean *is_guess)
{
    gboolean logs_name_slices = folder->ledger->table->config->layout < 2;
    const Entry *at = folder->group;
    XtView time = { 0 };
    Candidate next;

    while (next_candidate(folder, version, &at, &next)) {
        gboolean is_log = next.parts->kind == XT_HUDI_NAME_LOG;

        if ((is_log && !logs_name_slices) || !xt_hudi_revision_counts(version, next.parts->time) ||
            is_stray(folder, &next))
            continue;
        if (!xt_view_equal(time, next.parts->time)) {
            time = next.parts->time;
            *base = (Candidate){ 0 };
            *is_guess = FALSE;
        }
        if (is_log)
            continue;
        /* Attempts that finished hold the same rows, and one that did not is shorter. */
        *is_guess = base->parts != NULL;
        if (!base->parts || next.file.size > base->file.size)
            *base = next;
    }
    return time;
}

static gboolean completed_since(const XtHudiTable *table, XtView time, XtView since, gboolean *answer, GError **error)
{
    const XtHudiInstant *instant = xt_hudi_timeline_find(table->timeline, time);
    const char *completion = instant ? instant->completion_time : NULL;

    if (!instant && !xt_hudi_archive_completion(table->archive, time, &completion, error))
        return FALSE;
    *answer = completion && xt_view_compare(xt_view_of(completion), since) >= 0;
    return TRUE;
}

/* Before table version 8 a log is named after its slice, which may be that of a pending compaction. Since then it is
 * named after its commit, and belongs to the last slice that began before that completed. */
static gboolean is_live_log(const XtHudiTable *table, const XtHudiRevision *version, XtView time, XtView slice_time,
                            gboolean *live, GError **error)
{
    gboolean is_recent = xt_view_compare(time, slice_time) >= 0, counts = xt_hudi_revision_counts(version, time);

    if (table->config->layout < 2) {
        const XtHudiInstant *instant = xt_hudi_timeline_find(table->timeline, time);
        gboolean compacts = instant && (instant->action == XT_HUDI_COMPACTION || instant->action == XT_HUDI_COMMIT);

        *live = is_recent && (counts || compacts);
        return TRUE;
    }
    *live = counts;
    return !counts || is_recent || completed_since(table, time, slice_time, live, error);
}

gboolean xt_hudi_fail_missing(const char *root, XtView partition, const XtHudiSliceFile *file, GError **error)
{
    return xt_fail(error, XT_ERROR_NOT_FOUND,
                   "%s/%.*s%s%.*s is missing, though commit %s wrote it and it is live; put it back, or restore the "
                   "table to a version without it",
                   root, XT_VIEW_ARGS(partition), partition.len ? "/" : "", XT_VIEW_ARGS(file->name),
                   file->writer->time);
}

static gboolean check_listed(const XtHudiFolder *folder, const Candidate *candidate, GError **error)
{
    return candidate->listed || !candidate->file.writer ||
           xt_hudi_fail_missing(folder->ledger->table->root, folder->path, &candidate->file, error);
}

gboolean xt_hudi_folder_slice(XtHudiFolder *folder, const XtHudiRevision *version, XtHudiSlice *slice, GError **error)
{
    const Entry *at = folder->group;
    Candidate base = { 0 }, log;
    XtView time;

    *slice = (XtHudiSlice){ 0 };
    if (is_replaced(folder, version))
        return TRUE;
    time = find_base(folder, version, &base, &slice->is_guess);
    slice->base = base.file;
    if (!check_listed(folder, &base, error))
        return FALSE;
    while (folder->ledger->table->config->merge_on_read && next_candidate(folder, version, &at, &log)) {
        gboolean live = FALSE;

        if (log.parts->kind == XT_HUDI_NAME_LOG &&
            !is_live_log(folder->ledger->table, version, log.parts->time, time, &live, error))
            return FALSE;
        if (!live)
            continue;
        if (!check_listed(folder, &log, error))
            return FALSE;
        if (!slice->logs)
            slice->logs = xt_arena_new0(&folder->arena, XtHudiSliceFile, (gsize)(folder->group_end - folder->group));
        slice->logs[slice->log_count++] = log.file;
    }
    return TRUE;
}

XtHudiEffect xt_hudi_folder_effect(const XtHudiFolder *folder, const XtHudiInstant *commit)
{
    XtHudiEffect effect = { 0 };

    for (const Entry *entry = folder->group; entry < folder->group_end; entry++) {
        if (entry->file.writer != commit)
            continue;
        effect.wrote |= entry->file.write != NULL;
        effect.replaced |= entry->file.write == NULL;
        if (entry->file.write && entry->parts.kind == XT_HUDI_NAME_BASE)
            effect.previous = entry->file.write->previous;
    }
    return effect;
}

gboolean xt_hudi_locate(XtBuffer *out, const char *root, XtView partition, XtView name, GError **error)
{
    XtHudiName parts = xt_hudi_name_parse(name);
    const char *path;
    gsize start;

    out->len = 0;
    xt_buffer_put_text(out, g_str_equal(root, "/") ? "" : root);
    start = out->len;
    xt_buffer_put_byte(out, '/');
    xt_buffer_put_view(out, partition);
    if (partition.len)
        xt_buffer_put_byte(out, '/');
    put_real_path(out, name, &parts);
    path = xt_buffer_text(out) + start;
    if (strlen(path) != out->len - start || strstr(path, "/../") || strstr(path, "/./") || strstr(path, "//"))
        return xt_fail(error, XT_ERROR_CORRUPT, "the table lists %s, which is no plain path below its folder",
                       out->text);
    return TRUE;
}
