#include "xt-difference.h"

#include "xt-entries.h"
#include "xt-job-private.h"

typedef struct {
    const XtStep *step;
    GPtrArray *lanes;
    GHashTable *entries; /* by lane */
    XtDigestSet *paths;  /* of the source's files */
} Difference;

static XtEntries *entries_of(const Difference *difference, const XtLane *lane)
{
    return g_hash_table_lookup(difference->entries, lane);
}

static gboolean go_on(const Difference *difference, GError **error)
{
    return xt_lanes_any_alive(difference->lanes) || xt_fail(error, XT_ERROR_CANCELLED, "every target has failed");
}

static gboolean survey_batch(XtBatch *taken, gpointer data, GError **error)
{
    g_autoptr(XtBatch) batch = taken;
    const Difference *difference = data;

    for (guint i = 0; i < batch->count; i++)
        if (xt_digest_set_add(difference->paths, xt_digest(xt_step_path_key(NULL, batch->files[i])), 1))
            return xt_fail(error, XT_ERROR_REFUSED,
                           "the source lists %s twice, which other formats cannot; have its engine rewrite that file",
                           batch->files[i]->path.text);
    xt_each_live_lane (lane, difference->lanes) {
        XtEntries *entries = entries_of(difference, lane);

        for (guint i = 0; i < batch->count; i++)
            xt_entries_match(entries, batch->files[i]);
        xt_step_observe(lane, batch);
    }
    return go_on(difference, error) && xt_inspection_sample(difference->step->inspection, batch, error);
}

static const XtSurvey *take_survey(Difference *difference, GError **error)
{
    const XtStep *step = difference->step;
    XtScanFlags flags = 0;

    xt_each_live_lane (lane, difference->lanes) {
        GError *failure = NULL;
        XtEntries *entries = xt_entries_read(step, lane, &failure);

        if (!entries) {
            xt_lane_fail(lane, failure);
            continue;
        }
        g_hash_table_insert(difference->entries, lane, entries);
        if (xt_entries_count(entries) > 0 || !lane->format->target.holds_masks)
            flags |= XT_SCAN_MASKS;
        if (lane->damage)
            xt_job_warn(step->job, "the %s target is damaged, and is rebuilt: %s", lane->format->format, lane->damage);
        xt_step_begin(step, lane, TRUE);
    }
    xt_inspection_restart(step->inspection);
    xt_job_begin_stage(step->job, "surveying");
    if (!go_on(difference, error) || !xt_snapshot_scan(step->snapshot, FALSE, flags, survey_batch, difference, error))
        return NULL;
    return xt_inspection_survey(step->inspection, error);
}

static gboolean add_batch(XtBatch *taken, gpointer data, GError **error)
{
    g_autoptr(XtBatch) batch = taken;
    const Difference *difference = data;
    const GPtrArray *lanes = difference->lanes;
    /* A row for each lane, and a last one for any lane. */
    g_autofree gboolean *chosen = g_new0(gboolean, ((gsize)lanes->len + 1) * batch->count);
    gboolean *by_any = chosen + (gsize)lanes->len * batch->count;

    for (guint l = 0; l < lanes->len; l++) {
        const XtLane *lane = lanes->pdata[l];
        const XtEntries *entries = entries_of(difference, lane);

        for (guint i = 0; xt_lane_is_alive(lane) && i < batch->count; i++)
            if (lane->commit->rewrite || !xt_entries_keep(entries, batch->files[i]))
                chosen[(gsize)l * batch->count + i] = by_any[i] = TRUE;
    }
    if (!xt_inspection_complete(difference->step->inspection, batch, by_any, error))
        return FALSE;
    for (guint l = 0; l < lanes->len; l++)
        xt_step_add(lanes->pdata[l], batch, chosen + (gsize)l * batch->count);
    return go_on(difference, error);
}

static gboolean has_nothing_to_record(const XtStep *step, const XtLane *lane)
{
    g_autofree char *options = xt_request_fingerprint(lane->request, lane->format->format);
    const XtState *state = lane->state;

    return !lane->commit->rewrite && xt_lane_follows(lane, step->snapshot->source) &&
           strcmp(state->token, step->snapshot->token) == 0 && strcmp(state->table, step->table_digest) == 0 &&
           strcmp(state->options, options) == 0;
}

/* Returns: whether the lane has a commit to make. */
static gboolean plan_and_remove(const Difference *difference, XtLane *lane, const XtSurvey *survey)
{
    XtEntries *entries = entries_of(difference, lane);
    GError *error = NULL;
    guint64 kept;

    xt_step_plan(difference->step, lane, survey);
    if (!xt_lane_is_alive(lane))
        return FALSE;
    kept = lane->commit->rewrite ? 0 : xt_entries_matched(entries);
    if (kept == xt_entries_count(entries) && kept == survey->file_count &&
        has_nothing_to_record(difference->step, lane))
        return FALSE;
    xt_step_stage(difference->step, lane, xt_entries_count(entries) - kept, survey->file_count - kept);
    if (xt_lane_is_alive(lane) && !xt_entries_send_removals(entries, difference->paths, &error))
        xt_lane_fail(lane, error);
    return xt_lane_is_alive(lane);
}

/* Returns: FALSE, with no error, if the files turned out to have a layout that the survey had missed. */
static gboolean attempt(Difference *difference, GPtrArray *committing, GError **error)
{
    const XtStep *step = difference->step;
    const XtSurvey *survey = take_survey(difference, error);
    gboolean any_additions = FALSE;

    if (!survey)
        return FALSE;
    xt_each_live_lane (lane, difference->lanes) {
        if (plan_and_remove(difference, lane, survey)) {
            g_ptr_array_add(committing, lane);
            any_additions |= lane->commit->additions > 0;
        }
    }
    g_clear_pointer(&difference->paths, xt_digest_set_free);
    difference->lanes = committing;
    xt_job_begin_stage(step->job, "adding files");
    if (any_additions &&
        !xt_snapshot_scan(step->snapshot, FALSE, XT_SCAN_STATS | XT_SCAN_MASKS, add_batch, difference, error))
        return FALSE;
    if (xt_inspection_layout_count(step->inspection) != survey->layout_count)
        return FALSE;
    xt_each_live_lane (lane, committing)
        xt_step_publish(lane);
    return TRUE;
}

void xt_difference(const XtStep *step, GPtrArray *lanes)
{
    gboolean done = FALSE;

    while (!done && xt_lanes_any_alive(lanes)) {
        g_autoptr(GHashTable) entries = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)xt_entries_free);
        g_autoptr(GPtrArray) committing = g_ptr_array_new();
        Difference difference = { step, lanes, entries, xt_digest_set_new() };
        GError *error = NULL;

        done = attempt(&difference, committing, &error) || error;
        if (error)
            xt_lanes_fail(difference.lanes, error);
        else if (!done)
            xt_job_detail(step->job, "some files store their columns unlike those of the sample; starting again");
        for (guint i = 0; i < lanes->len; i++)
            xt_step_end(lanes->pdata[i]);
        xt_digest_set_free(difference.paths);
    }
}
