#include "xt-delta-upkeep.h"

#include "xt-delta-checkpoint.h"
#include "xt-delta-rows.h"
#include "xt-delta-side.h"
#include "xt-delta-target.h"

/* A checkpoint costs as much as the table is large, so a large table gets them less often. */
#define MIN_INTERVAL 10
#define MAX_INTERVAL 500
#define ROWS_PER_COMMIT 2000
/* Commits of this size are followed by one in any case, if they are about a tenth of the table. */
#define LARGE_COMMITS_BYTES (16 << 20)
#define LARGE_COMMITS_BYTES_PER_ROW 100
#define MAX_HINT_ATTEMPTS 8

static const XtDeltaCheckpoint *newest_checkpoint(const XtDeltaLog *log)
{
    return log->checkpoint_count ? &log->checkpoints[log->checkpoint_count - 1] : NULL;
}

/* Another engine's checkpoint may need a hint that only it can write. An older hint does no harm, and none is valid. */
static gboolean is_classic(const XtDeltaCheckpoint *checkpoint)
{
    return checkpoint && g_str_has_suffix(checkpoint->parts->location, ".checkpoint.parquet");
}

static gboolean hint_is_right(const XtDeltaLog *log)
{
    const XtDeltaCheckpoint *newest = newest_checkpoint(log);

    if (newest && log->hint == newest->version)
        return TRUE;
    return !is_classic(newest) && (!log->has_hint || (newest && log->hint == log->checkpoints->version));
}

static gboolean write_hint(const XtDeltaLog *log, GError **error)
{
    g_autofree char *location = xt_location_join(log->folder, XT_DELTA_HINT_NAME);
    const XtDeltaCheckpoint *newest = newest_checkpoint(log);
    g_autoptr(XtDeltaParquet) parquet = NULL;
    g_auto(XtBuffer) text = { 0 };
    XtJsonWriter json = xt_json_writer(&text);

    if (!is_classic(newest))
        return xt_io_delete(log->job, location, error);
    if (!(parquet = xt_delta_parquet_open(log->job, newest->parts->location, newest->parts->size, error)))
        return FALSE;
    xt_json_begin_object(&json);
    xt_json_member_int64(&json, "version", newest->version);
    xt_json_member_int64(&json, "size", parquet->footer->n_rows);
    xt_json_member_int64(&json, "sizeInBytes", newest->parts->size);
    xt_json_end_object(&json);
    xt_json_end_line(&json);
    return xt_io_write(log->job, location, xt_buffer_view(&text), XT_WRITE_REPLACE, error);
}

gboolean xt_delta_upkeep_mend_hint(const XtDeltaLog *log, GError **error)
{
    g_autoptr(XtDeltaLog) latest = NULL;

    /* Ours may have replaced the hint of a newer checkpoint, so look again after each write. */
    for (guint attempt = 0; attempt < MAX_HINT_ATTEMPTS && !hint_is_right(log); attempt++) {
        XtDeltaLog *next = write_hint(log, error) ? xt_delta_log_open(log->job, log->root, error) : NULL;

        if (!next)
            return FALSE;
        xt_delta_log_free(latest);
        log = latest = next;
    }
    return TRUE;
}

/* Returns: (transfer full): the log with the new checkpoint. */
static XtDeltaLog *checkpoint(const XtDeltaSegment *segment, const XtDeltaHead *head, GError **error)
{
    g_autoptr(XtDeltaLog) log = NULL;

    if (!xt_delta_checkpoint_write(segment, head, error) ||
        !(log = xt_delta_log_open(segment->log->job, segment->log->root, error)) ||
        !xt_delta_upkeep_mend_hint(log, error))
        return NULL;
    return g_steal_pointer(&log);
}

gboolean xt_delta_upkeep_restart(const XtTarget *target, gint64 version, const XtDeltaHead *head, GError **error)
{
    g_autoptr(XtDeltaLog) log = xt_delta_log_open(target->job, target->root, error);
    g_autoptr(XtDeltaLog) after = NULL;
    XtDeltaSegment segment = { .log = log, .version = version, .checkpoint.version = XT_DELTA_NO_VERSION, .count = 1 };

    if (!log)
        return FALSE;
    /* If it is not listed, a newer checkpoint has already taken its place. */
    segment.commits = xt_delta_log_commit(log, version);
    if (!segment.commits)
        return TRUE;
    after = checkpoint(&segment, head, error);
    return after != NULL;
}

static gboolean delete_files(XtJob *job, const XtDeltaFile *files, gsize count, gint64 before, GError **error)
{
    for (gsize i = 0; i < count && files[i].version < before; i++) {
        if (!xt_io_delete(job, files[i].location, error))
            return FALSE;
    }
    return TRUE;
}

/* Keeps the newest checkpoint from before the retention period, which the versions within it build on. */
static gboolean clean_up(const XtTarget *target, XtDeltaLog *log, GError **error)
{
    gint64 cutoff_ms = g_get_real_time() / 1000 - MAX(target->retention_ms, XT_VERSION_GRACE_MS);
    XtDeltaSegment oldest = { .log = log, .version = XT_DELTA_NO_VERSION };

    if (!xt_delta_log_reach(log, 0, error))
        return FALSE;
    for (gsize i = 0; i < log->checkpoint_count && log->checkpoints[i].parts->modified_ms < cutoff_ms; i++) {
        oldest.checkpoint = log->checkpoints[i];
        oldest.version = oldest.checkpoint.version;
    }
    if (oldest.version == XT_DELTA_NO_VERSION)
        return TRUE;
    if (!delete_files(log->job, log->commits, log->commit_count, oldest.version, error))
        return FALSE;
    for (gsize i = 0; i < log->checkpoint_count; i++) {
        if (!delete_files(log->job, log->checkpoints[i].parts, log->checkpoints[i].count, oldest.version, error))
            return FALSE;
    }
    return xt_delta_side_sweep(target, &oldest, cutoff_ms, error);
}

static gboolean checkpoint_is_due(const XtDeltaTarget *self)
{
    const XtDeltaSegment *segment = &self->segment;
    gint64 interval = CLAMP(self->checkpoint_rows / ROWS_PER_COMMIT, MIN_INTERVAL, MAX_INTERVAL);

    return segment->version - MAX(segment->checkpoint.version, 0) >= interval ||
           xt_delta_files_size(segment->commits, segment->count) >=
               MAX(LARGE_COMMITS_BYTES, self->checkpoint_rows * LARGE_COMMITS_BYTES_PER_ROW);
}

gboolean xt_delta_upkeep(XtTarget *target, GError **error)
{
    const XtDeltaTarget *self = target->data;
    g_autoptr(XtDeltaLog) log = NULL;

    if (!self->is_ours)
        return TRUE;
    if (!checkpoint_is_due(self))
        return xt_delta_upkeep_mend_hint(self->log, error);
    log = checkpoint(&self->segment, &self->head, error);
    return log && clean_up(target, log, error);
}
