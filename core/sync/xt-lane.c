#include "xt-lane.h"

#include "xt-staging.h"

#define DEFAULT_RETENTION_HOURS 168
#define DEFAULT_MAX_VERSIONS 100
#define MS_PER_HOUR ((gint64)3600 * 1000)
/* A repair finishes one commit, and meanwhile others may decide more. */
#define MAX_REPAIRS 100

XtLane *xt_lane_new(XtJob *job, const XtRequest *request, const XtFormat *format, const char *source_format,
                    XtTargetResult *result)
{
    XtLane *lane = g_new0(XtLane, 1);

    lane->job = job;
    lane->request = request;
    lane->format = format;
    lane->result = result;
    lane->dry_run = xt_request_is(request, "dry-run", "true");
    lane->settings = (XtTarget){
        .job = job,
        .source_format = source_format,
        .retention_ms = (gint64)xt_request_number(request, "retention", DEFAULT_RETENTION_HOURS) * MS_PER_HOUR,
        .max_versions = (guint)xt_request_number(request, "max-versions", DEFAULT_MAX_VERSIONS),
    };
    g_mutex_init(&lane->lock);
    return lane;
}

static void close_target(XtLane *lane)
{
    g_clear_pointer(&lane->target, xt_target_close);
    g_clear_pointer(&lane->state, xt_state_free);
    g_clear_pointer(&lane->damage, g_free);
}

void xt_lane_free(XtLane *lane)
{
    close_target(lane);
    g_free(lane->source_version);
    g_clear_error(&lane->error);
    g_mutex_clear(&lane->lock);
    g_free(lane);
}

gboolean xt_lane_fail(XtLane *lane, GError *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lane->lock);

    if (!error)
        error = g_error_new(XT_ERROR, XT_ERROR_IO, "the %s plugin failed without saying why", lane->format->format);
    if (lane->error)
        g_error_free(error);
    else
        lane->error = error;
    g_atomic_int_set(&lane->failed, TRUE);
    return FALSE;
}

gboolean xt_lane_is_alive(const XtLane *lane)
{
    return !g_atomic_int_get(&lane->failed);
}

void xt_lane_revive(XtLane *lane)
{
    g_clear_error(&lane->error);
    g_atomic_int_set(&lane->failed, FALSE);
}

static gboolean check_owner(const XtLane *lane, GError **error)
{
    const XtTarget *target = lane->target;

    if (target->owner == XT_OWNER_NATIVE)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "%s holds a native %s table, which no sync wrote and none will overwrite; check --sourceformat "
                       "and --targets, or choose another place with --targetpath",
                       target->root, lane->format->format);
    if (target->owner == XT_OWNER_FOREIGN && !xt_request_is(lane->request, "force", "true"))
        return xt_fail(
            error, XT_ERROR_REFUSED,
            "someone else has written to the %s table in %s: %s; repeat that change on the source, then pass "
            "--force to make the target match the source again",
            lane->format->format, target->root, target->foreigner ? target->foreigner : "a commit");
    return TRUE;
}

static gboolean open_repaired(XtLane *lane, GError **error)
{
    const XtTargetOps *ops = &lane->format->target;
    gboolean changed = TRUE;

    lane->settings.root = lane->result->root;
    for (guint repairs = 0; changed; repairs++) {
        close_target(lane);
        if (repairs == MAX_REPAIRS)
            return xt_fail(error, XT_ERROR_IO, "%s keeps changing under other syncs; try again", lane->result->root);
        if (!(lane->target = xt_target_open(lane->format, &lane->settings, error)) || !check_owner(lane, error))
            return FALSE;
        xt_target_claim(lane->target);
        changed = FALSE;
        if (ops->repair && !lane->dry_run && lane->target->owner != XT_OWNER_NONE &&
            !ops->repair(lane->target, &changed, error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_lane_open(XtLane *lane, GError **error)
{
    const XtTarget *target;

    if (!open_repaired(lane, error))
        return FALSE;
    target = lane->target;
    lane->damage = g_strdup(target->damage);
    if (!xt_state_parse(target->state, target->watermark, &lane->state, error)) {
        g_prefix_error(error, "%s: ", target->root);
        return FALSE;
    }
    if (lane->state) {
        g_free(lane->source_version);
        lane->source_version = g_strdup(lane->state->source_version);
    }
    /* After damage or a foreign commit, the state may not be that of our last commit. */
    return lane->dry_run || target->owner == XT_OWNER_NONE ||
           xt_staging_settle(target, target->owner == XT_OWNER_SYNC && !target->damage ? lane->state : NULL, error);
}

gboolean xt_lane_was_overtaken(const XtLane *lane)
{
    g_autoptr(XtTarget) now = lane->target ? xt_target_open(lane->format, &lane->settings, NULL) : NULL;

    return now && now->version != lane->target->version;
}

gboolean xt_lane_follows(const XtLane *lane, const XtSource *source)
{
    return xt_state_follows(lane->state, xt_source_format(source)->format, source->identity);
}
