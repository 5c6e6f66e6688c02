#include "xt-delta-target.h"

#include "xt-delta-plugin.h"
#include "xt-delta-protocol.h"
#include "xt-delta-rows.h"
#include "xt-delta-side.h"
#include "xt-delta-table.h"
#include "xt-delta-upkeep.h"

static const char *tag_of(const XtDeltaHead *commit, const char *name)
{
    return xt_json_get_string(xt_json_get_object(commit->info, "tags"), name, NULL);
}

/* Through Delta Kernel, XTable can leave no tag. */
gboolean xt_delta_target_is_by_sync(const XtDeltaHead *commit)
{
    JsonObject *parameters = xt_json_get_object(commit->info, "operationParameters");

    return tag_of(commit, XT_WATERMARK_KEY) || strstr(xt_json_get_string(commit->info, "engineInfo", ""), "XTable") ||
           strstr(xt_json_get_string(parameters, "predicate", ""), "xtable-delta-sync");
}

static char *describe_commit(gint64 version, const XtDeltaHead *commit)
{
    return g_strdup_printf("version %" G_GINT64_FORMAT " (%s)", version,
                           xt_json_get_string(commit->info, "operation", "unknown operation"));
}

/* Engines print the schema anew when they change a property, so the texts cannot be compared. */
static gboolean same_shape(JsonObject *metadata, JsonObject *other)
{
    g_autoptr(XtDeltaTable) a = metadata == other ? NULL : xt_delta_table_new(metadata, NULL);
    g_autoptr(XtDeltaTable) b = a ? xt_delta_table_new(other, NULL) : NULL;

    return metadata == other || (b && a->mode == b->mode && xt_digest_equal(a->schema->digest, b->schema->digest) &&
                                 xt_delta_table_same_partitioning(a, b));
}

char *xt_delta_target_log_tag(const XtDeltaSegment *segment, gsize count)
{
    return g_strdup_printf("%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT, segment->checkpoint.version,
                           xt_delta_files_size(segment->commits, count));
}

/* A commit that is cut between two lines still parses. Ours end with the protocol, and know the sizes before them. */
static gboolean check_own_commit(const XtDeltaTarget *self, const XtDeltaFile *file, const XtDeltaHead *commit,
                                 GError **error)
{
    const XtDeltaSegment *segment = &self->segment;
    const char *recorded = tag_of(commit, XT_DELTA_LOG_TAG);
    g_autofree char *actual = NULL;

    if (file->version <= segment->checkpoint.version)
        return TRUE;
    if (!commit->protocol)
        return xt_fail(error, XT_ERROR_CORRUPT, "%s is cut short", file->location);
    if (tag_of(commit, XT_DELTA_STANDALONE_TAG))
        return xt_fail(error, XT_ERROR_CORRUPT, "the checkpoint that belongs to %s is missing", file->location);
    actual = xt_delta_target_log_tag(segment, (gsize)(file->version - segment->checkpoint.version - 1));
    return strncmp(recorded, actual, strcspn(actual, ":") + 1) != 0 || g_str_equal(recorded, actual) ||
           xt_fail(error, XT_ERROR_CORRUPT, "a commit before %s has changed its size", file->location);
}

/* Goes back to the last commit of a sync, or to a later one that changed more than properties. */
static gboolean find_owner(XtTarget *target, XtDeltaTarget *self, XtDeltaHead *commit, GError **error)
{
    g_autofree char *last_metadata = NULL;

    target->owner = XT_OWNER_FOREIGN;
    for (gint64 version = target->version;; version--) {
        const XtDeltaFile *file;

        if (!xt_delta_log_reach(self->log, version, error))
            return FALSE;
        if (!(file = xt_delta_log_commit(self->log, version)))
            break;
        if (version < target->version && !xt_delta_head_read(commit, target->job, file, XT_DELTA_STATE, error))
            return FALSE;
        if (commit->metadata && !same_shape(commit->metadata, self->head.metadata)) {
            target->foreigner = last_metadata ? g_steal_pointer(&last_metadata) : describe_commit(version, commit);
            return TRUE;
        }
        if (xt_delta_target_is_by_sync(commit)) {
            target->owner = XT_OWNER_SYNC;
            self->is_ours = tag_of(commit, XT_DELTA_LOG_TAG) != NULL;
            self->is_xtables = !self->is_ours;
            return !self->is_ours || check_own_commit(self, file, commit, error);
        }
        if (!commit->has_files && !xt_delta_head_read(commit, target->job, file, XT_DELTA_ANY_FILE, error))
            return FALSE;
        if (commit->has_files) {
            target->foreigner = describe_commit(version, commit);
            return TRUE;
        }
        if (commit->metadata) {
            g_free(last_metadata);
            last_metadata = describe_commit(version, commit);
        }
        xt_delta_head_clear(commit);
    }
    /* Log clean-up never takes the newest commit, so that one was lost by accident. */
    if (!xt_delta_log_commit(self->log, target->version))
        return xt_fail(error, XT_ERROR_CORRUPT, "the commit of version %" G_GINT64_FORMAT " is missing",
                       target->version);
    target->foreigner = g_strdup("a version that its log no longer holds");
    return TRUE;
}

static gboolean check_checkpoint(XtJob *job, XtDeltaTarget *self, GError **error)
{
    const XtDeltaCheckpoint *checkpoint = &self->segment.checkpoint;

    if (self->log->empty_checkpoint > checkpoint->version)
        return xt_fail(error, XT_ERROR_CORRUPT, "the checkpoint of version %" G_GINT64_FORMAT " is empty",
                       self->log->empty_checkpoint);
    for (guint i = 0; i < checkpoint->count && g_str_has_suffix(checkpoint->parts[i].location, ".parquet"); i++) {
        const XtDeltaFile *part = &checkpoint->parts[i];
        g_autoptr(XtDeltaParquet) parquet = xt_delta_parquet_open(job, part->location, part->size, error);

        if (!parquet)
            return FALSE;
        self->checkpoint_rows += MIN(parquet->footer->n_rows, G_MAXINT32);
    }
    return TRUE;
}

static gboolean inspect(XtTarget *target, XtDeltaTarget *self, GError **error)
{
    const XtDeltaFile *file = xt_delta_log_commit(self->log, target->version);
    g_auto(XtDeltaHead) commit = { 0 };

    if (!xt_delta_log_segment(self->log, target->version, &self->segment, error) ||
        (file && !xt_delta_head_read(&commit, target->job, file, XT_DELTA_STATE, error)))
        return FALSE;
    xt_delta_head_inherit(&self->head, &commit);
    if (!xt_delta_head_load(&self->head, &self->segment, XT_DELTA_STATE, error))
        return FALSE;
    target->owner = XT_OWNER_NATIVE;
    if (!xt_delta_head_property(&self->head, XT_WATERMARK_KEY))
        return TRUE;
    if (!find_owner(target, self, &commit, error) || !check_checkpoint(target->job, self, error))
        return FALSE;
    return !xt_delta_protocol_has(self->head.protocol, XT_DELTA_DELETION_VECTORS) ||
           !xt_delta_segment_is_small(&self->segment) || xt_io_spares(target->job, self->log->folder) ||
           xt_delta_side_check(target, &self->segment, error);
}

static gboolean is_damage(const GError *error)
{
    return xt_error_is(error, XT_ERROR_CORRUPT) || xt_error_is(error, XT_ERROR_NOT_FOUND);
}

/* Keeps whatever comes before any damage in @file. */
static gboolean read_damaged(XtDeltaHead *head, XtJob *job, const XtDeltaFile *file, GError **error)
{
    g_autoptr(GError) failure = NULL;

    if (xt_delta_head_read(head, job, file, XT_DELTA_STATE, &failure) || is_damage(failure))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

/* Finds the owner, the table's id and its properties in what is left of the log. */
static gboolean salvage(XtTarget *target, XtDeltaTarget *self, GError **error)
{
    XtDeltaLog *log = self->log;
    gboolean found_sync = FALSE;

    self->segment = (XtDeltaSegment){ .log = log, .checkpoint.version = XT_DELTA_NO_VERSION };
    self->is_ours = FALSE;
    if (!xt_delta_log_reach(log, 0, error))
        return FALSE;
    for (gsize i = log->commit_count; i > 0 && !(found_sync && self->head.metadata && self->head.protocol); i--) {
        g_auto(XtDeltaHead) commit = { 0 };

        if (!read_damaged(&commit, target->job, &log->commits[i - 1], error))
            return FALSE;
        found_sync |= xt_delta_target_is_by_sync(&commit);
        if (!found_sync && commit.has_files && !target->foreigner)
            target->foreigner = describe_commit(log->commits[i - 1].version, &commit);
        xt_delta_head_inherit(&self->head, &commit);
    }
    for (gsize i = log->checkpoint_count; i > 0 && !self->head.metadata; i--) {
        if (!read_damaged(&self->head, target->job, log->checkpoints[i - 1].parts, error))
            return FALSE;
    }
    if (found_sync || xt_delta_head_property(&self->head, XT_WATERMARK_KEY))
        target->owner = target->foreigner ? XT_OWNER_FOREIGN : XT_OWNER_SYNC;
    else
        target->owner = XT_OWNER_NATIVE;
    return TRUE;
}

static gboolean open_target(XtTarget *target, GError **error)
{
    XtDeltaTarget *self = target->data = g_new0(XtDeltaTarget, 1);
    g_autoptr(GError) failure = NULL;

    if (!(self->log = xt_delta_log_open(target->job, target->root, error)))
        return FALSE;
    self->segment = (XtDeltaSegment){ .log = self->log, .checkpoint.version = XT_DELTA_NO_VERSION };
    target->version = self->log->version;
    target->owner = XT_OWNER_NONE;
    if (target->version == XT_DELTA_NO_VERSION)
        return TRUE;
    if (!inspect(target, self, &failure)) {
        if (is_damage(failure) && !salvage(target, self, error))
            return FALSE;
        if (!is_damage(failure) || (target->owner == XT_OWNER_NATIVE && !self->head.metadata)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        target->damage = g_strdup(failure->message);
    }
    target->watermark = g_strdup(xt_delta_head_property(&self->head, XT_WATERMARK_KEY));
    target->state = g_strdup(xt_delta_head_property(&self->head, XT_STATE_KEY));
    return TRUE;
}

static void close_target(XtTarget *target)
{
    XtDeltaTarget *self = target->data;

    if (!self)
        return;
    xt_delta_head_clear(&self->head);
    xt_delta_log_free(self->log);
    g_free(self);
}

static gboolean repair(XtTarget *target, gboolean *changed, GError **error)
{
    const XtDeltaTarget *self = target->data;

    return target->damage || xt_delta_upkeep_mend_hint(self->log, error);
}

const XtTargetOps xt_delta_target_ops = {
    .struct_size = sizeof(XtTargetOps),
    .open = open_target,
    .close = close_target,
    .repair = repair,
    .begin = xt_delta_commit_begin,
    .observe = xt_delta_commit_observe,
    .plan = xt_delta_commit_plan,
    .remove = xt_delta_commit_remove,
    .add = xt_delta_commit_add,
    .rehearse = xt_delta_commit_rehearse,
    .publish = xt_delta_commit_publish,
    .end = xt_delta_commit_end,
    .upkeep = xt_delta_upkeep,
    .holds_masks = TRUE,
    .folder = XT_DELTA_LOG_FOLDER,
};
