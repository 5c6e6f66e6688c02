/* The sync of one table: finds its source and targets, and goes round again for each target that loses a race. */
#include "xt-detect.h"
#include "xt-job-private.h"
#include "xt-result.h"
#include "xt-route.h"
#include "xt-step.h"

/* A lost race means that someone else made progress, so this is reached only if we keep losing. */
#define MAX_ROUNDS 200
#define LONGEST_PAUSE_US 100000

typedef struct {
    XtJob *job;
    const XtRequest *request;
    XtResult *result;
    const char *base_path;
    GStrv targets;
    const XtFormat *format;
    GPtrArray *lanes;
} Sync;

static gboolean find_source_format(Sync *sync, GError **error)
{
    const char *named = xt_request_get(sync->request, "sourceformat");

    sync->format = named ? xt_loader_load(named, error)
                         : xt_detect_source(sync->job, sync->base_path, (const char *const *)sync->targets, error);
    if (sync->format && !named)
        sync->result->source_format = g_strdup(sync->format->format);
    return sync->format != NULL;
}

static XtSource *open_source(const Sync *sync, GError **error)
{
    const XtSource settings = {
        .job = sync->job,
        .location = sync->base_path,
        .data_path = xt_request_get(sync->request, "datapath"),
        .partition_spec = xt_request_get(sync->request, "partitionspec"),
        .read_optimized = xt_request_is(sync->request, "view", "read-optimized"),
    };
    g_autoptr(GError) failure = NULL;
    XtSource *source = xt_source_open(sync->format, &settings, &failure);
    const XtFormat *found = NULL;

    if (source)
        return source;
    if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
        found = xt_detect_source(sync->job, sync->base_path, (const char *const *)sync->targets, NULL);
    if (found && found != sync->format)
        xt_fail(error, XT_ERROR_NOT_FOUND, "%s holds no %s table, but a %s one; pass --sourceformat %s",
                sync->base_path, sync->format->format, found->format, found->format);
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

/* Returns: (transfer full): the table's folder, which is the base path unless that names one of its files. */
static char *find_source_root(Sync *sync, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(XtSource) source = NULL;
    XtEntry entry;

    if (!xt_io_stat(sync->job, sync->base_path, &entry, &failure)) {
        if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
            xt_fail(error, XT_ERROR_NOT_FOUND, "%s does not exist; check the table's path", sync->base_path);
        else
            g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    if (!find_source_format(sync, error))
        return NULL;
    if (entry.is_folder)
        return g_strdup(sync->base_path);
    source = open_source(sync, error);
    return source ? g_strdup(source->root) : NULL;
}

static XtOwner owner_at(const XtLane *lane, const char *root)
{
    XtTarget settings = lane->settings;
    g_autoptr(XtTarget) target = NULL;

    settings.root = root;
    target = xt_target_open(lane->format, &settings, NULL);
    return target ? target->owner : XT_OWNER_NATIVE;
}

static const char *choose_root(const Sync *sync, const XtLane *lane, const char *source_root)
{
    const char *target_path = xt_request_get(sync->request, "targetpath");
    const char *data_path = xt_request_get(sync->request, "datapath");
    XtOwner at_source;

    if (target_path || !data_path || strcmp(data_path, source_root) == 0)
        return target_path ? target_path : source_root;
    /* Some of XTable's tools write to the base path although they are given a data path. */
    at_source = owner_at(lane, source_root);
    if ((at_source == XT_OWNER_SYNC || at_source == XT_OWNER_FOREIGN) && owner_at(lane, data_path) == XT_OWNER_NONE)
        return source_root;
    return data_path;
}

static gboolean add_lane(Sync *sync, XtTargetResult *result, const char *source_root, GError **error)
{
    g_autoptr(GError) missing = NULL;
    const XtFormat *format = xt_loader_load(result->format, &missing);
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
    lane = xt_lane_new(sync->job, sync->request, format, sync->format->format, result);
    result->root = g_strdup(choose_root(sync, lane, source_root));
    g_ptr_array_add(sync->lanes, lane);
    return TRUE;
}

static gboolean add_lanes(Sync *sync, const char *source_root, GError **error)
{
    GPtrArray *results = sync->result->targets;

    for (guint i = 0; i < results->len;) {
        XtTargetResult *result = results->pdata[i];

        if (strcmp(result->format, sync->format->format) == 0)
            g_ptr_array_remove_index(results, i);
        else if (add_lane(sync, result, source_root, error))
            i++;
        else
            return FALSE;
    }
    return results->len > 0 ||
           xt_fail(error, XT_ERROR_USAGE, "%s is the source's own format, and no other target is named",
                   sync->format->format);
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
    if (!(source = open_source(sync, &error))) {
        /* Without a source, what is wrong with a target is beside the point. */
        for (guint i = 0; i < lanes->len; i++)
            xt_lane_revive(lanes->pdata[i]);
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
            g_usleep((gulong)g_random_int_range(0, (gint32)MIN(round * 2000, LONGEST_PAUSE_US)));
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

static gboolean sync_table(Sync *sync, GError **error)
{
    g_autofree char *source_root = NULL;

    if (!xt_request_check(sync->request, error))
        return FALSE;
    sync->targets = g_strsplit(xt_request_get(sync->request, "targets"), ",", -1);
    for (char **format = sync->targets; *format; format++)
        if (g_strcmp0(*format, sync->result->source_format) != 0)
            xt_result_add_target(sync->result, *format);
    if (!(source_root = find_source_root(sync, error)))
        return FALSE;
    if (!xt_request_get(sync->request, "tablename")) {
        g_free(sync->result->name);
        if (!*(sync->result->name = xt_view_dup(xt_location_name(xt_view_of(source_root)))))
            return xt_fail(error, XT_ERROR_USAGE, "%s gives the table no name; pass --tablename", source_root);
    }
    if (!add_lanes(sync, source_root, error))
        return FALSE;
    run_rounds(sync);
    for (guint i = 0; i < sync->lanes->len; i++)
        report_lane(sync->result, sync->lanes->pdata[i]);
    return TRUE;
}

XtResult *xt_sync(XtContext *context, const XtRequest *request, XtEventFunc on_event, gpointer data)
{
    gint64 start = g_get_monotonic_time();
    g_autoptr(XtJob) job = xt_job_new(context, request, on_event, data);
    g_autoptr(GPtrArray) lanes = g_ptr_array_new_with_free_func((GDestroyNotify)xt_lane_free);
    g_autoptr(GError) error = NULL;
    XtResult *result = xt_result_new();
    Sync sync = { job, request, result, xt_request_get(request, "basepath"), .lanes = lanes };

    result->name = g_strdup(xt_request_get(request, "tablename"));
    if (!result->name && sync.base_path)
        result->name = xt_view_dup(xt_location_name(xt_view_of(sync.base_path)));
    result->base_path = g_strdup(sync.base_path);
    result->source_format = g_strdup(xt_request_get(request, "sourceformat"));
    result->dry_run = xt_request_is(request, "dry-run", "true");
    if (!sync_table(&sync, &error))
        xt_result_fail(result, error);
    g_strfreev(sync.targets);
    result->warnings = xt_job_warnings(job);
    xt_job_traffic(job, &result->requests, &result->bytes_sent, &result->bytes_received);
    result->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    xt_result_conclude(result, xt_request_is(request, "strict", "true"));
    return result;
}
