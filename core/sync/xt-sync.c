/* The sync of one table: finds its source and targets, and goes round again for each target that loses a race. */
#include "xt-glance.h"
#include "xt-job-private.h"
#include "xt-random.h"
#include "xt-registry.h"
#include "xt-result.h"
#include "xt-route.h"
#include "xt-step.h"
#include "xt-verification.h"

/* A lost race means that someone else made progress, so this is reached only if we keep losing. */
#define MAX_ROUNDS 200
#define LONGEST_PAUSE_US 100000

typedef struct {
    XtJob *job;
    const XtRequest *request;
    XtResult *result;
    XtSite *site;
    GPtrArray *lanes;
    GHashTable *standings; /* from a glance that found nothing to do */
} Sync;

static gboolean add_lane(Sync *sync, XtTargetResult *result, GError **error)
{
    g_autoptr(GError) missing = NULL;
    const XtFormat *format = xt_loader_load(result->format, &missing);
    const XtStanding *standing = sync->standings ? g_hash_table_lookup(sync->standings, result->format) : NULL;
    XtLane *lane;

    if (!format) {
        xt_job_warn(sync->job, "%s is skipped: %s", result->format, missing->message);
        result->status = XT_STATUS_SKIPPED;
        result->error = g_strdup(missing->message);
        return TRUE;
    }
    if (!format->has_target)
        return xt_fail(error, XT_ERROR_USAGE, "%s can be read but not written; leave it out of the targets",
                       format->format);
    lane = xt_lane_new(sync->job, sync->request, format, sync->site->format->format, result);
    result->root = g_strdup(standing ? standing->root : xt_site_target_root(sync->site, format));
    if (standing) {
        result->version_before = result->version_after = standing->version;
        lane->source_version = g_strdup(standing->source_version);
    }
    g_ptr_array_add(sync->lanes, lane);
    return TRUE;
}

static gboolean add_lanes(Sync *sync, GError **error)
{
    GPtrArray *results = sync->result->targets;

    for (guint i = 0; i < results->len;) {
        XtTargetResult *result = results->pdata[i];

        if (strcmp(result->format, sync->site->format->format) == 0)
            g_ptr_array_remove_index(results, i);
        else if (add_lane(sync, result, error))
            i++;
        else
            return FALSE;
    }
    return results->len > 0 || xt_request_catalogs(sync->request)->len > 0 ||
           xt_fail(error, XT_ERROR_USAGE, "%s is the source's own format, and no other target is named",
                   sync->site->format->format);
}

/* @newest: (inout): the source's token in the round before, which is all that this sync has to reach. */
static void run_round(Sync *sync, GPtrArray *lanes, char **newest)
{
    g_autoptr(GPtrArray) behind = g_ptr_array_new();
    g_autoptr(XtSource) source = NULL;
    GError *error = NULL;

    xt_each_live_lane (lane, lanes) {
        if (!xt_lane_open(lane, &error))
            xt_lane_fail(lane, g_steal_pointer(&error));
        else if (lane->result->commits == 0)
            lane->result->version_before = lane->result->version_after = lane->target->version;
    }
    if (!xt_lanes_any_alive(lanes) && *newest)
        return;
    if (!(source = xt_site_open_source(sync->site, &error))) {
        /* Without a source, what is wrong with a target is beside the point. */
        for (guint i = 0; i < lanes->len; i++)
            xt_lane_revive(lanes->pdata[i]);
        sync->result->absent = xt_error_is(error, XT_ERROR_NOT_FOUND);
        xt_lanes_fail(lanes, error);
        return;
    }
    xt_each_live_lane (lane, lanes)
        if (!*newest || !xt_route_is_done(lane, source, *newest))
            g_ptr_array_add(behind, lane);
    xt_route_lanes(source, behind);
    g_free(*newest);
    *newest = g_strdup(source->token);
}

static gboolean lost_a_race(const XtLane *lane)
{
    return lane->error && !lane->dry_run && !xt_error_is(lane->error, XT_ERROR_CANCELLED) &&
           (xt_error_is(lane->error, XT_ERROR_CONFLICT) || xt_lane_was_overtaken(lane));
}

static void run_rounds(Sync *sync)
{
    g_autoptr(GPtrArray) lanes = g_ptr_array_copy(sync->lanes, NULL, NULL);
    g_autofree char *newest = NULL;

    g_ptr_array_set_free_func(lanes, NULL);
    for (guint round = 1; lanes->len > 0; round++) {
        run_round(sync, lanes, &newest);
        for (guint i = lanes->len; i-- > 0;) {
            XtLane *lane = lanes->pdata[i];

            if (round < MAX_ROUNDS && lost_a_race(lane)) {
                xt_job_detail(sync->job, "%s: planning again: %s", lane->format->format, lane->error->message);
                xt_lane_revive(lane);
            } else {
                g_ptr_array_remove_index(lanes, i);
            }
        }
        if (lanes->len > 0)
            g_usleep((gulong)(xt_random_fraction() * MIN(round * 2000, LONGEST_PAUSE_US)));
    }
}

static void report_lane(XtResult *table, const XtLane *lane)
{
    XtTargetResult *result = lane->result;

    if (lane->error) {
        xt_result_fail_target(result, lane->error);
        return;
    }
    if (result->commits > 0) {
        result->status = XT_STATUS_SYNCED;
    } else {
        result->mode = "none";
        g_clear_pointer(&result->reason, g_free);
    }
    if (!table->source_version)
        table->source_version = g_strdup(lane->source_version);
}

static gboolean find_table(Sync *sync, GError **error)
{
    XtResult *result = sync->result;
    XtSite *site = sync->site;
    gboolean found =
        xt_site_locate(site, error) && ((sync->standings = xt_glance(site)) || xt_site_identify(site, error));

    for (char **format = site->targets; *format; format++)
        if (g_strcmp0(*format, result->source_format) != 0)
            xt_result_add_target(result, *format);
    if (site->format && !result->source_format)
        result->source_format = g_strdup(site->format->format);
    result->absent = !found && xt_error_is(*error, XT_ERROR_NOT_FOUND);
    if (!found)
        return FALSE;
    if (!result->base_path)
        result->base_path = g_strdup(site->root);
    if (xt_request_get(sync->request, "tablename"))
        return TRUE;
    g_free(result->name);
    result->name = xt_view_dup(xt_location_name(xt_view_of(site->root)));
    return *result->name || xt_fail(error, XT_ERROR_USAGE, "%s gives the table no name; pass --tablename", site->root);
}

/* Those that failed or were skipped have been reported as that. */
static void verify_targets(Sync *sync)
{
    g_autoptr(GStrvBuilder) done = g_strv_builder_new();

    xt_each_live_lane (lane, sync->lanes)
        g_strv_builder_add(done, lane->format->format);
    g_strfreev(sync->site->targets);
    sync->site->targets = g_strv_builder_end(done);
    if (*sync->site->targets)
        sync->result->verification = xt_verify_site(sync->site);
}

static gboolean sync_table(Sync *sync, GError **error)
{
    g_autoptr(XtRegistry) registry = NULL;

    if (!xt_request_get(sync->request, "targets"))
        return xt_fail(error, XT_ERROR_USAGE, "the formats to write (targets) are missing");
    if (!find_table(sync, error) || !add_lanes(sync, error) ||
        !(registry = xt_registry_new(sync->site, sync->result, error)))
        return FALSE;
    if (!sync->standings)
        run_rounds(sync);
    for (guint i = 0; i < sync->lanes->len; i++)
        report_lane(sync->result, sync->lanes->pdata[i]);
    if (xt_request_is(sync->request, "verify", "true") && !sync->result->dry_run)
        verify_targets(sync);
    xt_registry_publish(registry);
    return TRUE;
}

XtResult *xt_sync(XtContext *context, const XtRequest *request, XtEventFunc on_event, gpointer data)
{
    gint64 start = g_get_monotonic_time();
    const char *base_path = xt_request_get(request, "basepath");
    g_autoptr(XtJob) job = xt_job_new(context, request, on_event, data);
    g_auto(XtSite) site = { .job = job, .request = request };
    g_autoptr(GPtrArray) lanes = g_ptr_array_new_with_free_func((GDestroyNotify)xt_lane_free);
    g_autoptr(GError) error = NULL;
    XtResult *result = xt_result_new();
    Sync sync = { job, request, result, &site, lanes };

    result->name = g_strdup(xt_request_get(request, "tablename"));
    if (!result->name)
        result->name = base_path ? xt_view_dup(xt_location_name(xt_view_of(base_path)))
                                 : g_strdup(xt_request_get(request, "table"));
    result->base_path = g_strdup(base_path);
    result->source_format = g_strdup(xt_request_get(request, "sourceformat"));
    result->dry_run = xt_request_is(request, "dry-run", "true");
    if (!sync_table(&sync, &error))
        xt_result_fail(result, error);
    g_clear_pointer(&sync.standings, g_hash_table_unref);
    result->warnings = xt_job_warnings(job);
    xt_job_traffic(job, &result->requests, &result->bytes_sent, &result->bytes_received);
    result->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    xt_result_conclude(result, xt_request_is(request, "strict", "true"));
    result->forbidden = result->status > XT_STATUS_UP_TO_DATE && xt_job_has_trespassed(job);
    return result;
}
