/* A commit is streamed: commitInfo, metaData, the files, and the protocol. That comes last because only the files tell
 * whether deletion vectors are needed, and it shows that the commit is whole. */
#include "xt-delta-encoder.h"
#include "xt-delta-partition.h"
#include "xt-delta-path.h"
#include "xt-delta-plan.h"
#include "xt-delta-protocol.h"
#include "xt-delta-replay.h"
#include "xt-delta-target.h"
#include "xt-delta-upkeep.h"

#define LINE_BYTES_GUESS 1024

enum {
    HELD = 1 << 0,
    ADDED_AGAIN = 1 << 1,
};

typedef struct {
    const XtDeltaTarget *target;
    gint64 now_ms;
    atomic_bool *spoiled;
    atomic_uint misled_readers; /* XtReaders that fail on the absolute paths so far */
    atomic_bool has_odd_entries, has_vectors;
    XtDeltaHead head;
    XtDeltaEncoder *encoder;

    /* A commit may not both remove and add one key. So the removal of a path that comes back is held until the end,
     * and dropped if the new entry has the same vector. */
    XtDigestSet *held_keys;
    XtSpool *held; /* from key to line */
    atomic_bool holds_any;
    gboolean keeps_rows; /* a key that comes back has the same rows: only its entry is repaired or partitioned anew */

    GMutex lock; /* for the output */
    XtOutput *output;
} Commit;

gboolean xt_delta_commit_begin(XtCommit *commit, GError **error)
{
    Commit *self = commit->data = g_new0(Commit, 1);

    self->target = commit->target->data;
    self->now_ms = g_get_real_time() / 1000;
    self->spoiled = g_new0(atomic_bool, commit->table->schema->column_count);
    self->held_keys = xt_digest_set_new();
    self->held = xt_spool_new(0);
    g_mutex_init(&self->lock);
    return TRUE;
}

static void note_place(const XtCommit *commit, const XtFile *file)
{
    XtView root = xt_view_of(commit->target->root);
    gboolean is_local = xt_location_is_local(file->path) && xt_location_is_local(root);
    guint readers = XT_READER_TRINO | (is_local ? 0 : XT_READER_DUCKDB);
    Commit *self = commit->data;

    if ((self->misled_readers & readers) != readers && !file->content && !xt_location_below(file->path, root, NULL))
        self->misled_readers |= readers;
}

static gboolean warn_about_places(const XtCommit *commit, GError **error)
{
    XtReaders readers = ((Commit *)commit->data)->misled_readers;

    return !readers || xt_job_reader_limit(commit->target->job, readers, error,
                                           "may fail on the Delta table, because data files lie outside its folder");
}

gboolean xt_delta_commit_observe(XtCommit *commit, const XtFileList *files, GError **error)
{
    for (guint i = 0; i < files->count; i++) {
        xt_delta_partitioning_observe(files->files[i], ((Commit *)commit->data)->spoiled);
        note_place(commit, files->files[i]);
    }
    return TRUE;
}

static gboolean is_spelled_as_ours(const XtCommit *commit, XtView path, XtView location, XtBuffer *scratch)
{
    scratch->len = 0;
    xt_delta_path_spell(scratch, commit->target->root, location);
    return xt_view_equal(path, xt_buffer_view(scratch));
}

static gboolean find_odd_entries(XtDeltaActions *actions, gpointer data, GError **error)
{
    XtCommit *commit = data;
    g_auto(XtBuffer) scratch = { 0 };

    for (guint i = 0; i < actions->items->len; i++) {
        const XtDeltaAction *action = xt_delta_actions_at(actions, i);

        if (action->vector.storage || !is_spelled_as_ours(commit, action->path, action->location, &scratch))
            ((Commit *)commit->data)->has_odd_entries = TRUE;
    }
    return TRUE;
}

gboolean xt_delta_commit_plan(XtCommit *commit, GError **error)
{
    Commit *self = commit->data;
    gboolean distrusts_entries = commit->rewrite;

    if (!xt_delta_plan(commit, self->spoiled, &self->head, error) || !warn_about_places(commit, error) ||
        !(self->encoder = xt_delta_encoder_new(commit, &self->head, error)))
        return FALSE;
    self->keeps_rows = !distrusts_entries && (commit->rewrite || self->target->is_xtables);
    if (self->target->is_ours || commit->rebuild)
        return TRUE;
    /* We remove an entry without looking it up, so none may stay that we would name differently. XTable's unescaped
     * paths are such entries, and Spark fails on them even as tombstones. */
    if (!xt_delta_replay(&self->target->segment, 0, find_odd_entries, commit, error))
        return FALSE;
    commit->rewrite |= self->has_odd_entries;
    return TRUE;
}

static gboolean stands_alone(const XtCommit *commit)
{
    return commit->rebuild || ((const Commit *)commit->data)->has_odd_entries;
}

static const char *operation_name(const XtCommit *commit)
{
    const Commit *self = commit->data;

    if (commit->additions == 0 && commit->removals == 0 && !commit->rebuild) {
        const char *before = xt_json_get_string(self->target->head.metadata, "schemaString", NULL);

        if (!before)
            return "CREATE TABLE";
        return g_str_equal(before, xt_json_get_string(self->head.metadata, "schemaString", "")) ? "SET TBLPROPERTIES"
                                                                                                : "UPDATE SCHEMA";
    }
    if (commit->operation == XT_OPERATION_COMPACT)
        return "OPTIMIZE";
    return commit->operation == XT_OPERATION_DELETE ? "DELETE" : "WRITE";
}

static void write_info(const XtCommit *commit, XtJsonWriter *json)
{
    const Commit *self = commit->data;
    g_autofree char *log_tag = xt_delta_target_log_tag(&self->target->segment, self->target->segment.count);
    const char *operation = operation_name(commit);
    gboolean is_write = g_str_equal(operation, "WRITE");
    gboolean appends = commit->operation == XT_OPERATION_APPEND && !commit->rebuild;

    xt_json_begin_object(json);
    xt_json_member_object(json, "commitInfo");
    xt_json_member_int64(json, "timestamp", self->now_ms);
    xt_json_member_string(json, "operation", operation);
    xt_json_member_object(json, "operationParameters");
    if (is_write)
        xt_json_member_string(json, "mode", appends ? "Append" : "Overwrite");
    xt_json_end_object(json);
    xt_json_member_bool(json, "isBlindAppend", is_write && appends);
    xt_json_member_string(json, "engineInfo", "xtkit");
    xt_json_member_string(json, "txnId", commit->id);
    xt_json_member_object(json, "tags");
    xt_json_member_string(json, XT_WATERMARK_KEY, commit->watermark);
    xt_json_member_string(json, XT_DELTA_LOG_TAG, log_tag);
    if (stands_alone(commit))
        xt_json_member_string(json, XT_DELTA_STANDALONE_TAG, "true");
    xt_json_end_object(json);
    xt_json_end_object(json);
    xt_json_end_object(json);
    xt_json_end_line(json);
}

static void write_action(XtJsonWriter *json, const char *name, JsonObject *action)
{
    xt_json_begin_object(json);
    xt_json_write_key(json, name);
    xt_json_write_object(json, action);
    xt_json_end_object(json);
    xt_json_end_line(json);
}

static gboolean start_output(XtCommit *commit, GError **error)
{
    Commit *self = commit->data;
    g_autofree char *location =
        xt_location_join(self->target->log->folder, XT_DELTA_VERSION_FORMAT ".json", commit->target->version + 1);
    g_auto(XtBuffer) lines = { 0 };
    XtJsonWriter json = xt_json_writer(&lines);

    write_info(commit, &json);
    write_action(&json, "metaData", self->head.metadata);
    self->output = xt_output_new(commit->target->job, location, XT_WRITE_CREATE, error);
    return self->output && xt_output_write(self->output, xt_buffer_view(&lines), error);
}

static gboolean write_lines(XtCommit *commit, XtView lines, GError **error)
{
    Commit *self = commit->data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

    return (self->output || start_output(commit, error)) && xt_output_write(self->output, lines, error);
}

static gboolean changes_data(const XtCommit *commit)
{
    return commit->operation != XT_OPERATION_COMPACT;
}

static gboolean describe_removal(const XtCommit *commit, const XtFile *file, XtDeltaActions *parsed,
                                 XtDeltaScratch *scratch, XtDeltaAction *action, GError **error)
{
    const Commit *self = commit->data;
    g_auto(XtJsonReader) json = { 0 };

    if (file->native.len == 0) {
        if (!xt_delta_encoder_describe(self->encoder, file, TRUE, scratch, action, error))
            return FALSE;
    } else {
        if (!xt_delta_actions_parse(parsed, &json, file->native, 0, error))
            return FALSE;
        *action = *xt_delta_actions_at(parsed, parsed->items->len - 1);
    }
    action->is_remove = TRUE;
    action->time_ms = self->now_ms;
    action->data_change = changes_data(commit);
    return TRUE;
}

static gboolean hold(Commit *self, XtDigest key, XtView line, GError **error)
{
    self->holds_any = TRUE;
    xt_digest_set_add(self->held_keys, key, HELD);
    return xt_spool_add(self->held, xt_view(&key, sizeof key), line, error);
}

gboolean xt_delta_commit_remove(XtCommit *commit, const XtFileList *files, GError **error)
{
    g_autoptr(XtDeltaActions) parsed = xt_delta_actions_new(commit->target->root);
    g_auto(XtDeltaScratch) scratch = { 0 };
    g_auto(XtBuffer) lines = { 0 };
    XtJsonWriter json = xt_json_writer(&lines);

    for (guint i = 0; i < files->count; i++) {
        const XtFile *file = files->files[i];
        gsize start = lines.len;
        XtDeltaAction action;

        if (!describe_removal(commit, file, parsed, &scratch, &action, error))
            return FALSE;
        xt_delta_action_begin(&action, &json);
        xt_delta_action_end(&json);
        if (!((file->flags & XT_FILE_REPLACED) || commit->rewrite) ||
            !is_spelled_as_ours(commit, action.path, file->path, &scratch.text))
            continue;
        if (!hold(commit->data, xt_delta_key(file->path, &action.vector, &scratch.text),
                  xt_view(lines.data + start, lines.len - start), error))
            return FALSE;
        lines.len = start;
    }
    return write_lines(commit, xt_buffer_view(&lines), error);
}

/* An entry that is only written anew brings no rows that a streaming reader has not seen. */
static gboolean restates_entry(const XtCommit *commit, const XtDeltaAction *action, XtBuffer *scratch)
{
    Commit *self = commit->data;

    return self->holds_any &&
           xt_digest_set_mark(self->held_keys, xt_delta_key(action->location, &action->vector, scratch), ADDED_AGAIN) &&
           self->keeps_rows;
}

gboolean xt_delta_commit_add(XtCommit *commit, const XtFileList *files, GError **error)
{
    Commit *self = commit->data;
    g_auto(XtDeltaScratch) scratch = { 0 };
    g_auto(XtBuffer) lines = { 0 };
    XtJsonWriter json = xt_json_writer(&lines);

    xt_buffer_reserve(&lines, (gsize)files->count * LINE_BYTES_GUESS);
    for (guint i = 0; i < files->count; i++) {
        const XtFile *file = files->files[i];
        XtDeltaAction action;

        if (!xt_delta_encoder_describe(self->encoder, file, FALSE, &scratch, &action, error))
            return FALSE;
        note_place(commit, file);
        if (file->mask)
            self->has_vectors = TRUE;
        action.time_ms = file->modified_ms ? file->modified_ms : commit->snapshot->time_ms;
        action.data_change = !restates_entry(commit, &action, &scratch.text) && changes_data(commit);
        xt_delta_action_begin(&action, &json);
        xt_delta_encoder_write_stats(self->encoder, file, &scratch, &json);
        xt_delta_action_end(&json);
    }
    return write_lines(commit, xt_buffer_view(&lines), error);
}

static gboolean write_held(XtCommit *commit, GError **error)
{
    Commit *self = commit->data;
    g_autoptr(XtSpoolReader) reader = xt_spool_read(self->held);
    XtView key, line;

    while (xt_spool_reader_next(reader, &key, &line)) {
        XtDigest digest;

        memcpy(&digest, key.data, sizeof digest);
        if (!(xt_digest_set_mark(self->held_keys, digest, 0) & ADDED_AGAIN) && !write_lines(commit, line, error))
            return FALSE;
    }
    return xt_spool_reader_check(reader, error);
}

static void require_vectors(XtCommit *commit)
{
    Commit *self = commit->data;
    XtJob *job = commit->target->job;

    if (self->has_vectors && !xt_delta_protocol_has(self->head.protocol, XT_DELTA_DELETION_VECTORS)) {
        xt_job_warn(job, "the Delta table now has deletion vectors, which need reader version 3: Delta Lake before "
                         "2.3 and the pyarrow engine of delta-rs can no longer read it");
        xt_delta_plan_require(job, &self->head, XT_DELTA_DELETION_VECTORS);
    }
}

gboolean xt_delta_commit_rehearse(XtCommit *commit, const XtFileList *files, GError **error)
{
    Commit *self = commit->data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

    for (guint i = 0; i < files->count; i++) {
        note_place(commit, files->files[i]);
        if (files->files[i]->mask)
            self->has_vectors = TRUE;
    }
    require_vectors(commit);
    return warn_about_places(commit, error);
}

static gboolean write_protocol(XtCommit *commit, GError **error)
{
    Commit *self = commit->data;
    g_auto(XtBuffer) line = { 0 };
    XtJsonWriter json = xt_json_writer(&line);

    require_vectors(commit);
    write_action(&json, "protocol", self->head.protocol);
    return write_lines(commit, xt_buffer_view(&line), error);
}

gboolean xt_delta_commit_publish(XtCommit *commit, GError **error)
{
    Commit *self = commit->data;
    const XtTarget *target = commit->target;
    g_autoptr(GError) failure = NULL;

    if (!warn_about_places(commit, error) || !write_held(commit, error) || !write_protocol(commit, error) ||
        !xt_output_finish(self->output, error))
        return FALSE;
    if (stands_alone(commit) && !xt_delta_upkeep_restart(target, target->version + 1, &self->head, &failure))
        xt_job_warn(target->job, "the Delta table lacks a checkpoint that it needs, and will be rebuilt: %s",
                    failure->message);
    return TRUE;
}

void xt_delta_commit_end(XtCommit *commit)
{
    Commit *self = commit->data;

    if (!self)
        return;
    g_clear_pointer(&self->output, xt_output_free);
    xt_delta_encoder_free(self->encoder);
    xt_delta_head_clear(&self->head);
    xt_spool_free(self->held);
    xt_digest_set_free(self->held_keys);
    g_mutex_clear(&self->lock);
    g_free(self->spoiled);
    g_free(self);
}
