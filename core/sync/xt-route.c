#include "xt-route.h"

#include "xt-difference.h"
#include "xt-location.h"
#include "xt-replay.h"
#include "xt-staging.h"

#define DEFAULT_MAX_REPLAY 100

/* Returns: (transfer full): why the lane cannot go on from its token, or NULL if it can. */
static char *find_break(const XtLane *lane, const XtSource *source)
{
    g_autofree char *options = xt_request_fingerprint(lane->request, lane->format->format);

    if (lane->target->owner == XT_OWNER_NONE)
        return g_strdup("this is the first sync");
    if (lane->damage)
        return g_strdup_printf("the target is damaged: %s", lane->damage);
    if (lane->target->owner == XT_OWNER_FOREIGN)
        return g_strdup("--force overrides someone else's commit");
    if (!lane->state && lane->target->state)
        return g_strdup("the target's sync state is damaged, or XTable has synced since");
    if (!lane->state)
        return g_strdup("the target is taken over from XTable");
    if (!xt_lane_follows(lane, source))
        return g_strdup("the source table was recreated");
    if (!xt_location_equal(lane->state->source_root, source->root))
        return g_strdup("the source table has moved");
    if (strcmp(lane->state->options, options) != 0)
        return g_strdup("the options have changed");
    return NULL;
}

gboolean xt_route_is_done(const XtLane *lane, const XtSource *source, const char *token)
{
    g_autofree char *broken = find_break(lane, source);

    return !broken && strcmp(lane->state->token, token) == 0;
}

/* Two tables that share a --targetpath would otherwise overwrite each other in turn. */
static gboolean check_source(const XtLane *lane, const XtSource *source, GError **error)
{
    if (!lane->state || xt_lane_follows(lane, source) || xt_location_equal(lane->state->source_root, source->root) ||
        xt_request_is(lane->request, "force", "true"))
        return TRUE;
    return xt_fail(
        error, XT_ERROR_REFUSED,
        "the %s table in %s is the target of another table, %s; choose another --targetpath, or pass --force "
        "to replace it",
        lane->format->format, lane->target->root, lane->state->source_root);
}

static void set_full(XtLane *lane, const char *reason)
{
    g_free(lane->result->reason);
    lane->result->reason = g_strdup(reason);
    lane->result->mode = "full";
    xt_job_detail(lane->job, "%s: a full sync, because %s", lane->format->format, reason);
}

/* Lanes that stand at one token, and go on together. */
typedef struct {
    XtSource *source;
    GPtrArray *lanes;
    const XtLane *leader;
} Group;

/* A commit may read parts of its target that the first scan does not, and so be the first to find damage. */
static void commit_difference(const XtStep *step, GPtrArray *lanes)
{
    g_autoptr(GPtrArray) damaged = g_ptr_array_new();

    xt_difference(step, lanes);
    for (guint i = 0; i < lanes->len; i++) {
        XtLane *lane = lanes->pdata[i];

        if (xt_error_is(lane->error, XT_ERROR_CORRUPT) && lane->target && lane->target->damage && !lane->damage) {
            lane->damage = g_strdup(lane->target->damage);
            xt_lane_revive(lane);
            g_ptr_array_add(damaged, lane);
        }
    }
    xt_difference(step, damaged);
}

static void take_step(const Group *group, GPtrArray *lanes, const char *token, gboolean is_next_commit)
{
    XtSource *source = group->source;
    const XtLane *leader = group->leader;
    XtInspectFlags flags = (xt_request_is(leader->request, "stats", "source") ? 0 : XT_INSPECT_FOR_STATISTICS) |
                           (strcmp(token, source->token) == 0 ? 0 : XT_INSPECT_NEEDS_FILES);
    GError *error = NULL;
    g_autoptr(XtSnapshot) snapshot = xt_snapshot_load(source, token, &error);
    g_autoptr(XtInspection) inspection = snapshot ? xt_inspection_new(source->job, snapshot->table, flags) : NULL;
    g_autofree char *table_digest = snapshot ? xt_state_describe_table(snapshot->table) : NULL;
    g_autoptr(GPtrArray) remaining = g_ptr_array_new();
    XtStep step = { source->job, snapshot, inspection, table_digest, is_next_commit };

    if (!snapshot) {
        xt_lanes_fail(lanes, error);
        return;
    }
    if (!is_next_commit) {
        step.all_stale =
            xt_source_format(source)->source.write_memo && leader->state && strcmp(leader->state->token, token) != 0;
        commit_difference(&step, lanes);
        return;
    }
    xt_replay(&step, lanes);
    for (guint i = 0; i < lanes->len; i++) {
        XtLane *lane = lanes->pdata[i];

        /* The long way also finds out whether it is the target that is missing a file, and then rebuilds it. */
        if (xt_error_is(lane->error, XT_ERROR_REPLAN) ||
            ((xt_error_is(lane->error, XT_ERROR_NOT_FOUND) || xt_error_is(lane->error, XT_ERROR_CORRUPT)) &&
             !lane->may_be_published && lane->state)) {
            xt_job_detail(lane->job, "%s: comparing all files: %s", lane->format->format, lane->error->message);
            xt_lane_revive(lane);
            g_ptr_array_add(remaining, lane);
        }
    }
    commit_difference(&step, remaining);
    xt_digest_set_free(step.stale_paths);
}

static gboolean blocks_only_this_version(const GError *error)
{
    return xt_error_is(error, XT_ERROR_REPLAN) || xt_error_is(error, XT_ERROR_REFUSED) ||
           xt_error_is(error, XT_ERROR_NOT_FOUND) || xt_error_is(error, XT_ERROR_CORRUPT) ||
           xt_error_is(error, XT_ERROR_USAGE);
}

/* Adds to @detoured the lanes that could not take some commit on the way. */
static void replay_commits(const Group *group, const GPtrArray *tokens, GPtrArray *detoured)
{
    g_autoptr(GPtrArray) lanes = g_ptr_array_copy(group->lanes, NULL, NULL);

    for (guint t = 0; t < tokens->len && lanes->len > 0; t++) {
        take_step(group, lanes, tokens->pdata[t], TRUE);
        for (guint i = lanes->len; t + 1 < tokens->len && i-- > 0;) {
            XtLane *lane = lanes->pdata[i];

            if (lane->error && lane->target && !lane->may_be_published && blocks_only_this_version(lane->error)) {
                g_autofree char *reason =
                    g_strconcat("a commit on the way cannot be replayed: ", lane->error->message, NULL);

                set_full(lane, reason);
                xt_lane_revive(lane);
                g_ptr_array_add(detoured, lane);
            } else if (!lane->error && xt_route_is_done(lane, group->source, tokens->pdata[t])) {
                lane->may_be_published = FALSE;
                continue;
            } else if (!lane->error) {
                xt_lane_fail(
                    lane, g_error_new(XT_ERROR, XT_ERROR_CONFLICT, "another sync has moved %s on", lane->target->root));
            }
            g_ptr_array_remove_index(lanes, i);
        }
    }
}

/* Returns: the commits to replay; or NULL with XT_ERROR_REPLAN and the reason for a full sync, or another error. */
static GPtrArray *find_commits(const Group *group, GError **error)
{
    const XtLane *leader = group->leader;
    const XtSourceOps *ops = &xt_source_format(group->source)->source;
    guint limit = (guint)xt_request_number(leader->request, "max-replay", DEFAULT_MAX_REPLAY);
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func(g_free);

    if (xt_request_is(leader->request, "mode", "full"))
        xt_fail(error, XT_ERROR_REPLAN, "--mode full asks for one");
    else if (!ops->history)
        xt_fail(error, XT_ERROR_REPLAN, "the source keeps no history");
    else if (!ops->history(group->source, leader->state->token, limit, tokens, error))
        return NULL;
    else if (tokens->len > limit)
        xt_fail(error, XT_ERROR_REPLAN, "more than %u commits are waiting (--max-replay)", limit);
    else if (tokens->len == 0 || strcmp(tokens->pdata[tokens->len - 1], group->source->token) != 0)
        xt_fail(error, XT_ERROR_REPLAN, "the source's history does not lead to its newest version");
    else
        return g_steal_pointer(&tokens);
    return NULL;
}

static void follow_history(const Group *group)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) tokens = find_commits(group, &error);
    g_autoptr(GPtrArray) detoured = g_ptr_array_new();

    if (!tokens && !xt_error_is(error, XT_ERROR_REPLAN)) {
        xt_lanes_fail(group->lanes, g_steal_pointer(&error));
        return;
    }
    xt_each_live_lane (lane, group->lanes) {
        if (!tokens)
            set_full(lane, error->message);
        else if (!lane->result->reason)
            lane->result->mode = "incremental";
    }
    /* A dry run cannot build on commits that it has not made, so it counts their net change. */
    if (!tokens || (group->leader->dry_run && tokens->len > 1)) {
        take_step(group, group->lanes, group->source->token, FALSE);
        xt_each_live_lane (lane, group->lanes)
            lane->result->commits = tokens ? tokens->len : lane->result->commits;
        return;
    }
    replay_commits(group, tokens, detoured);
    if (detoured->len > 0)
        take_step(group, detoured, group->source->token, FALSE);
}

static gboolean stand_together(const XtLane *a, const XtLane *b, const XtSource *source)
{
    g_autofree char *a_break = find_break(a, source), *b_break = find_break(b, source);

    return !a_break == !b_break && g_strcmp0(a->state ? a->state->token : NULL, b->state ? b->state->token : NULL) == 0;
}

static void advance(XtSource *source, GPtrArray *lanes)
{
    const Group group = { source, lanes, lanes->pdata[0] };
    const XtLane *leader = group.leader;
    g_autofree char *broken = find_break(leader, source);
    g_autofree char *memo =
        xt_lane_follows(leader, source) ? xt_staging_memo(leader->target, leader->state->commit) : NULL;
    gint64 start = g_get_monotonic_time();

    source->memo = memo;
    xt_each_live_lane (lane, lanes) {
        g_autofree char *reason = find_break(lane, source);

        lane->may_be_published = FALSE;
        if (reason)
            set_full(lane, reason);
    }
    if (broken)
        take_step(&group, lanes, source->token, FALSE);
    else
        follow_history(&group);
    source->memo = NULL;
    for (guint i = 0; i < lanes->len; i++)
        ((XtLane *)lanes->pdata[i])->result->seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

void xt_route_lanes(XtSource *source, GPtrArray *lanes)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();

    xt_each_live_lane (lane, lanes) {
        GError *error = NULL;

        if (!check_source(lane, source, &error))
            xt_lane_fail(lane, error);
        else if (!xt_route_is_done(lane, source, source->token) || xt_request_is(lane->request, "mode", "full"))
            g_ptr_array_add(waiting, lane);
    }
    while (waiting->len > 0) {
        g_autoptr(GPtrArray) together = g_ptr_array_new();

        g_ptr_array_add(together, g_ptr_array_remove_index(waiting, 0));
        for (guint i = 0; i < waiting->len;) {
            if (stand_together(together->pdata[0], waiting->pdata[i], source))
                g_ptr_array_add(together, g_ptr_array_remove_index(waiting, i));
            else
                i++;
        }
        advance(source, together);
    }
}
