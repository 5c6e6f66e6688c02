#include "xt-step.h"

#include "xt-count.h"
#include "xt-job-private.h"
#include "xt-pin.h"
#include "xt-random.h"
#include "xt-staging.h"

gboolean xt_lanes_any_alive(const GPtrArray *lanes)
{
    for (guint i = 0; i < lanes->len; i++)
        if (xt_lane_is_alive(lanes->pdata[i]))
            return TRUE;
    return FALSE;
}

void xt_lanes_fail(GPtrArray *lanes, GError *error)
{
    xt_each_live_lane (lane, lanes)
        xt_lane_fail(lane, error ? g_error_copy(error) : NULL);
    g_clear_error(&error);
}

XtView xt_step_path_key(const XtTarget *target, const XtFile *file)
{
    const char *authority = xt_location_is_local(file->path) ? NULL : strstr(file->path.text, "://");
    XtView name;

    if (target && xt_location_below(file->path, xt_view_of(target->side_folder), &name))
        return name;
    return authority ? xt_view_of(authority) : file->path; /* one store has several schemes */
}

static char *name_table(const XtLane *lane, const XtSource *source)
{
    const char *given = xt_request_get(lane->request, "tablename");

    return given ? g_strdup(given) : xt_view_dup(xt_location_name(xt_view_of(source->root)));
}

void xt_step_begin(const XtStep *step, XtLane *lane, gboolean surveying)
{
    const XtSource *source = step->snapshot->source;
    GError *error = NULL;

    if (!xt_lane_is_alive(lane))
        return;
    lane->commit = g_new(XtCommit, 1);
    *lane->commit = (XtCommit){
        .target = lane->target,
        .snapshot = step->snapshot,
        .table = step->snapshot->table,
        .table_name = name_table(lane, source),
        .id = xt_random_uuid(),
        .surveying = surveying,
        .source_recreated = lane->state && !xt_lane_follows(lane, source),
        .force = xt_request_is(lane->request, "force", "true"),
        .rebuild = lane->damage != NULL,
    };
    lane->begun_at = g_get_real_time();
    lane->staged = lane->may_be_published = FALSE;
    lane->added = lane->removed = (XtTally){ 0 };
    if (!lane->format->target.begin(lane->commit, &error))
        xt_lane_fail(lane, error);
}

static char *print_next_state(const XtStep *step, const XtLane *lane)
{
    const XtCommit *commit = lane->commit;
    const XtSource *source = step->snapshot->source;
    const XtState *last = lane->state;
    gboolean continues = last && lane->target->owner == XT_OWNER_SYNC && !lane->damage;
    g_autofree char *options = xt_request_fingerprint(lane->request, lane->format->format);
    g_autoptr(GArray) layouts =
        commit->surveying || !last ? xt_inspection_layout_keys(step->inspection) : g_array_ref(last->layouts);
    const XtState next = {
        .source_format = xt_source_format(source)->format,
        .source_root = source->root,
        .source_identity = source->identity,
        .token = (char *)step->snapshot->token,
        .source_version = step->snapshot->version,
        .options = options,
        .table = step->table_digest,
        .layouts = layouts,
        .commit = (char *)commit->id,
        .previous = last ? last->commit : NULL,
        .since = continues ? last->since : lane->target->version + 1,
    };

    return xt_state_print(&next, commit->watermark);
}

void xt_step_plan(const XtStep *step, XtLane *lane, const XtSurvey *survey)
{
    XtCommit *commit = lane->commit;
    GError *error = NULL;

    if (!xt_lane_is_alive(lane))
        return;
    commit->survey = survey;
    commit->watermark = xt_watermark_print(step->snapshot, lane->settings.source_format);
    commit->state = print_next_state(step, lane);
    /* What someone else committed may have changed any entry, and a forced full sync trusts none. */
    commit->rewrite = commit->rebuild || commit->source_recreated || step->all_stale ||
                      lane->target->owner == XT_OWNER_FOREIGN ||
                      (commit->force && xt_request_is(lane->request, "mode", "full"));
    if (!lane->format->target.plan(commit, &error))
        xt_lane_fail(lane, error);
}

static XtOperation classify(const XtStep *step, const XtCommit *commit)
{
    if (commit->removals == 0)
        return commit->rebuild ? XT_OPERATION_OVERWRITE : XT_OPERATION_APPEND;
    if (step->is_next_commit && !commit->rewrite && step->snapshot->operation == XT_OPERATION_COMPACT)
        return XT_OPERATION_COMPACT;
    return commit->additions == 0 ? XT_OPERATION_DELETE : XT_OPERATION_OVERWRITE;
}

static gboolean write_memo(const XtStep *step, const XtLane *lane, GError **error)
{
    const XtSourceOps *ops = &xt_source_format(step->snapshot->source)->source;
    g_autofree char *location = xt_staging_memo(lane->target, lane->commit->id);
    g_autoptr(XtOutput) output = NULL;

    return !ops->write_memo || ((output = xt_output_new(lane->job, location, XT_WRITE_CREATE, error)) &&
                                ops->write_memo(step->snapshot, output, error) && xt_output_finish(output, error));
}

void xt_step_stage(const XtStep *step, XtLane *lane, guint64 removals, guint64 additions)
{
    GError *error = NULL;

    if (!xt_lane_is_alive(lane))
        return;
    lane->commit->removals = removals;
    lane->commit->additions = additions;
    lane->commit->operation = classify(step, lane->commit);
    lane->staged = !lane->dry_run;
    if (lane->staged && !(xt_staging_mark(lane->target, lane->commit->id, &error) && write_memo(step, lane, &error)))
        xt_lane_fail(lane, error);
}

static gboolean check_masks(const XtLane *lane, const XtFileList *list, GError **error)
{
    for (guint i = 0; !lane->format->target.holds_masks && i < list->count; i++)
        if (list->files[i]->mask)
            return xt_fail(error, XT_ERROR_REFUSED,
                           "some rows of %s are deleted or replaced, which a %s target cannot express; have the "
                           "source's engine rewrite such files (REORG ... APPLY (PURGE), rewrite_data_files, or a full "
                           "compaction), then sync again",
                           list->files[i]->path.text, lane->format->format);
    return TRUE;
}

/* Upkeep deletes what it finds in the targets' own folders. */
static gboolean check_apart(const XtLane *lane, const XtFile *file, GError **error)
{
    return file->content || !xt_fence_covers(xt_job_fence(lane->job), file->path) ||
           xt_fail(error, XT_ERROR_REFUSED,
                   "the source's file %s lies among a target's own files, where a sync could delete it; choose another "
                   "place for the targets with --targetpath",
                   file->path.text);
}

void xt_step_observe(XtLane *lane, const XtBatch *batch)
{
    const XtFileList list = { batch->table, (const XtFile *const *)batch->files, batch->count };
    const XtTargetOps *ops = &lane->format->target;
    GError *error = NULL;

    if (xt_lane_is_alive(lane) &&
        (!check_masks(lane, &list, &error) || (ops->observe && !ops->observe(lane->commit, &list, &error))))
        xt_lane_fail(lane, error);
}

/* Returns: a stand-in for a file of rows that exist nowhere else, at its place in this target's side folder. */
static const XtFile *place_in_side_folder(const XtLane *lane, const XtFile *file, XtArena *arena, GError **error)
{
    g_autofree char *location = xt_location_join(lane->target->side_folder, "%s", file->path.text);
    XtFile *placed = xt_arena_new0(arena, XtFile, 1);
    g_autoptr(GError) failure = NULL;

    *placed = *file;
    placed->path = xt_arena_copy(arena, xt_view_of(location));
    placed->content = NULL;
    /* Its name depends only on its rows, so one that is there already will do. */
    if (!file->content || file->flags & XT_FILE_REMOVED || lane->dry_run ||
        xt_io_write(lane->job, location, xt_view_of_bytes(file->content), XT_WRITE_CREATE, &failure) ||
        xt_error_is(failure, XT_ERROR_CONFLICT))
        return placed;
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

static void count(XtTally *tally, XtTally more)
{
    tally->files += more.files;
    xt_count_add(&tally->rows, more.rows);
}

static gboolean send(XtLane *lane, const XtBatch *batch, const gboolean *chosen, gboolean adding, GError **error)
{
    const XtTargetOps *ops = &lane->format->target;
    g_autofree const XtFile **files = g_new(const XtFile *, batch->count);
    XtFileList list = { batch->table, files };
    g_auto(XtArena) arena = { 0 };
    XtTally tally = { 0 };

    for (guint i = 0; i < batch->count; i++) {
        const XtFile *file = batch->files[i];

        if (chosen && !chosen[i])
            continue;
        if (adding && !check_apart(lane, file, error))
            return FALSE;
        if (!memchr(file->path.text, '/', file->path.len) && !(file = place_in_side_folder(lane, file, &arena, error)))
            return FALSE;
        files[list.count++] = file;
        count(&tally, (XtTally){ 1, xt_file_live_rows(file) });
    }
    g_mutex_lock(&lane->lock);
    count(adding ? &lane->added : &lane->removed, tally);
    g_mutex_unlock(&lane->lock);
    if (adding && !check_masks(lane, &list, error))
        return FALSE;
    if (lane->dry_run)
        return !adding || !ops->rehearse || ops->rehearse(lane->commit, &list, error);
    return list.count == 0 || (adding ? ops->add : ops->remove)(lane->commit, &list, error);
}

void xt_step_remove(XtLane *lane, const XtBatch *batch, const gboolean *chosen)
{
    GError *error = NULL;

    if (xt_lane_is_alive(lane) && !send(lane, batch, chosen, FALSE, &error))
        xt_lane_fail(lane, error);
}

void xt_step_add(XtLane *lane, const XtBatch *batch, const gboolean *chosen)
{
    GError *error = NULL;

    if (xt_lane_is_alive(lane) && !send(lane, batch, chosen, TRUE, &error))
        xt_lane_fail(lane, error);
}

static gboolean publish(XtLane *lane, GError **error)
{
    const XtCommit *commit = lane->commit;
    gboolean published;

    if ((guint64)lane->added.files != commit->additions || (guint64)lane->removed.files != commit->removals)
        return xt_fail(error, XT_ERROR_IO, "the table's files changed while they were being read; sync again");
    if (lane->dry_run)
        return TRUE;
    if (g_get_real_time() - lane->begun_at > XT_VERSION_GRACE_MS * 1000 / 2 && xt_lane_was_overtaken(lane))
        return xt_fail(error, XT_ERROR_CONFLICT, "another sync committed to %s first", lane->target->root);
    if (!xt_job_check(lane->job, error))
        return FALSE;
    lane->may_be_published = TRUE;
    /* A commit may take several files, such as a version and its hint. A cancellation must not come between them. */
    xt_job_hold_cancel(lane->job, TRUE);
    published = lane->format->target.publish(lane->commit, error);
    xt_job_hold_cancel(lane->job, FALSE);
    if (published)
        return TRUE;
    lane->may_be_published = xt_error_is(*error, XT_ERROR_OUTCOME_UNKNOWN) || xt_error_is(*error, XT_ERROR_IO) ||
                             xt_error_is(*error, XT_ERROR_CANCELLED);
    return FALSE;
}

static void record_commit(XtLane *lane)
{
    XtTargetResult *result = lane->result;
    XtTally added = { result->files_added, result->rows_added };
    XtTally removed = { result->files_removed, result->rows_removed };

    count(&added, lane->added);
    count(&removed, lane->removed);
    result->files_added = added.files;
    result->rows_added = added.rows;
    result->files_removed = removed.files;
    result->rows_removed = removed.rows;
    result->commits++;
    result->source_time_ms = lane->commit->snapshot->time_ms;
    g_free(lane->source_version);
    lane->source_version = g_strdup(lane->commit->snapshot->version);
    result->version_after = lane->dry_run ? result->version_before : lane->target->version + 1;
    xt_job_detail(lane->job, "%s: source version %s adds %" G_GINT64_FORMAT " files and removes %" G_GINT64_FORMAT,
                  lane->format->format, lane->commit->snapshot->version, lane->added.files, lane->removed.files);
}

void xt_step_publish(XtLane *lane)
{
    const XtTargetOps *ops = &lane->format->target;
    g_autoptr(GError) error = NULL;

    if (!xt_lane_is_alive(lane))
        return;
    if (!publish(lane, &error)) {
        xt_lane_fail(lane, g_steal_pointer(&error));
        return;
    }
    record_commit(lane);
    xt_step_end(lane);
    if (lane->dry_run)
        return;
    if (!xt_lane_open(lane, &error)) {
        g_prefix_error(&error, "the commit was made, but then: ");
        xt_lane_fail(lane, g_steal_pointer(&error));
        return;
    }
    lane->result->version_after = lane->target->version;
    if (ops->upkeep && lane->target->owner == XT_OWNER_SYNC && !lane->damage &&
        ((lane->format->cataloging.pins_version && !xt_pins_read(lane->target, &error)) ||
         !ops->upkeep(lane->target, &error)))
        xt_job_warn(lane->job, "%s is synced, but its upkeep failed: %s", lane->format->format, error->message);
}

void xt_step_end(XtLane *lane)
{
    g_autofree XtCommit *commit = g_steal_pointer(&lane->commit);
    g_autoptr(GError) error = NULL;

    if (!commit)
        return;
    lane->format->target.end(commit);
    if (lane->staged && !lane->may_be_published && !xt_staging_discard(lane->target, commit->id, &error))
        xt_job_detail(lane->job, "%s: staged files stay until the next commit: %s", lane->format->format,
                      error->message);
    g_free((char *)commit->table_name);
    g_free((char *)commit->id);
    g_free((char *)commit->watermark);
    g_free((char *)commit->state);
}
