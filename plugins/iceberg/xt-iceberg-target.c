#include "xt-iceberg-target.h"

#include "xt-iceberg-commit.h"

/* How far back to look for a version that can still be read. */
#define MAX_BROKEN_VERSIONS 20
/* How often to start again when another sync's upkeep removes what we were reading. */
#define MAX_OPEN_ATTEMPTS 5

static char *watermark_prefix(const char *watermark)
{
    return g_strdup_printf("%08x/", (guint32)xt_hash64(xt_view_of(watermark ? watermark : ""), 0));
}

char *xt_iceberg_target_mark(const char *watermark, gint64 snapshot_id, gint32 schema_id, gint32 spec_id)
{
    g_autofree char *prefix = watermark_prefix(watermark);

    return g_strdup_printf("%s%d/%d/%" G_GINT64_FORMAT, prefix, schema_id, spec_id, snapshot_id);
}

/* ---- Whose table it is ---- */

static gboolean only_moves_entries(const XtIcebergSnapshot *snapshot)
{
    static const char *const changes[] = { "added-data-files", "deleted-data-files", "added-delete-files",
                                           "removed-delete-files" };

    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++)
        if (xt_iceberg_snapshot_count(snapshot, changes[i]) > 0)
            return FALSE;
    return !xt_json_get(snapshot->summary, XT_WATERMARK_KEY) &&
           strcmp(xt_iceberg_snapshot_operation(snapshot), "replace") == 0;
}

/* Looks past snapshots that only rewrote manifests. @id: (out). Returns: NULL if it has expired, or there is none. */
static const XtIcebergSnapshot *last_change(const XtIcebergMetadata *metadata, gint64 *id)
{
    const XtIcebergSnapshot *snapshot = metadata->current;

    *id = snapshot ? snapshot->id : XT_ICEBERG_NO_SNAPSHOT;
    for (guint steps = 0; snapshot && only_moves_entries(snapshot) && steps < metadata->snapshot_count; steps++) {
        *id = snapshot->parent_id;
        snapshot = xt_iceberg_metadata_snapshot(metadata, *id);
    }
    return snapshot;
}

static void set_foreign(XtTarget *target, const char *what)
{
    target->owner = XT_OWNER_FOREIGN;
    target->foreigner = g_strdup_printf("version %" G_GINT64_FORMAT " (%s)", target->version, what);
}

/* XTable 0.1 and 0.2 leave no mark in their snapshots, but the engines that people write with do. */
static gboolean is_foreign(const XtIcebergMetadata *metadata, const XtIcebergSnapshot *snapshot)
{
    if (xt_json_get(snapshot->summary, XT_WATERMARK_KEY))
        return FALSE;
    for (guint i = 0; i < metadata->snapshot_count; i++)
        if (xt_json_get(metadata->snapshots[i].summary, XT_WATERMARK_KEY))
            return TRUE;
    return strstr(xt_json_get_string(metadata->properties, XT_WATERMARK_KEY, ""), "sourceIdentifier") ||
           xt_json_get(snapshot->summary, XT_ICEBERG_ENGINE_KEY) || xt_json_get(snapshot->summary, "spark.app.id");
}

/* Whether XTable has committed since our @mark. */
static gboolean is_inherited(const XtIcebergMetadata *metadata, const char *mark, const XtIcebergSnapshot *last)
{
    g_autofree char *prefix = watermark_prefix(xt_iceberg_metadata_property(metadata, XT_WATERMARK_KEY));

    return !mark || !g_str_has_prefix(mark, prefix) ||
           (last && !xt_json_get(last->summary, XT_ICEBERG_ENGINE_KEY) &&
            last->sequence == xt_json_get_int64(metadata->json, "last-sequence-number", 0));
}

static void find_owner(XtTarget *target, XtIcebergTarget *self)
{
    const XtIcebergMetadata *metadata = self->metadata;
    const char *mark = xt_iceberg_metadata_property(metadata, XT_ICEBERG_MARK_KEY);
    const char *watermark = xt_iceberg_metadata_property(metadata, XT_WATERMARK_KEY);
    gint64 id;
    const XtIcebergSnapshot *last = last_change(metadata, &id);
    g_autofree char *now = xt_iceberg_target_mark(watermark, id, metadata->schema_id, metadata->spec_id);

    target->owner = mark || xt_iceberg_metadata_is_synced(metadata) ? XT_OWNER_SYNC : XT_OWNER_NATIVE;
    if (target->owner == XT_OWNER_NATIVE)
        return;
    target->watermark = g_strdup(watermark);
    if (g_strcmp0(mark, now) == 0)
        target->state = g_strdup(xt_iceberg_metadata_property(metadata, XT_STATE_KEY));
    else if (last && is_foreign(metadata, last))
        set_foreign(target, xt_iceberg_snapshot_operation(last));
    else if (is_inherited(metadata, mark, last))
        self->inherited = TRUE;
    else if (g_str_has_suffix(mark, strrchr(now, '/')))
        set_foreign(target, "a change of schema or partitioning");
    else if (last || id == XT_ICEBERG_NO_SNAPSHOT)
        set_foreign(target, "a rollback");
    /* Otherwise the snapshots that would tell have expired. With no state, the core compares every entry. */
}

char *xt_iceberg_target_foreign_change(XtIcebergMetadata *metadata)
{
    XtTarget target = { .version = xt_iceberg_head_version_of(xt_location_name(xt_view_of(metadata->location)).text) };

    find_owner(&target, &(XtIcebergTarget){ .metadata = metadata });
    g_free(target.watermark);
    g_free(target.state);
    return target.owner == XT_OWNER_NATIVE ? g_strdup("a table that no sync wrote") : target.foreigner;
}

/* ---- Damage ---- */

/* Turns a missing or broken file into XtTarget.damage, and passes other errors on. */
static gboolean note_damage(XtTarget *target, GError **failure, GError **error)
{
    if (!xt_error_is(*failure, XT_ERROR_NOT_FOUND) && !xt_error_is(*failure, XT_ERROR_CORRUPT)) {
        g_propagate_error(error, g_steal_pointer(failure));
        return FALSE;
    }
    if (!target->damage)
        target->damage = g_strdup((*failure)->message);
    return TRUE;
}

typedef struct {
    XtJob *job;
    const GPtrArray *list;
} Checking;

static gboolean check_manifest(gsize index, gpointer data, GError **error)
{
    const Checking *checking = data;
    const XtIcebergManifest *manifest = checking->list->pdata[index];
    XtEntry entry;

    if (xt_io_spares(checking->job, manifest->location))
        return TRUE;
    if (!xt_io_stat(checking->job, manifest->location, &entry, error))
        return FALSE;
    return entry.size == manifest->length ||
           xt_fail(error, XT_ERROR_CORRUPT, "%s has %" G_GINT64_FORMAT " bytes instead of %" G_GINT64_FORMAT,
                   manifest->location, entry.size, manifest->length);
}

/* A copy of a table still points to the files of the original. */
static gboolean check_location(const XtIcebergMetadata *metadata, GError **error)
{
    const char *recorded = xt_json_get_string(metadata->json, "location", "");
    g_autofree char *root = xt_location_new(NULL, recorded, NULL);
    g_autofree char *folder = root ? xt_location_join(root, "metadata") : NULL;

    return (folder && xt_location_below(xt_view_of(metadata->location), xt_view_of(folder), NULL)) ||
           xt_fail(error, XT_ERROR_CORRUPT, "%s was written for a table at %s", metadata->location, recorded);
}

static gboolean read_list(XtTarget *target, XtIcebergTarget *self, GError **error)
{
    const XtIcebergSnapshot *current = self->metadata->current;
    g_autoptr(GPtrArray) list = NULL;
    g_autoptr(GError) failure = NULL;

    if (check_location(self->metadata, &failure))
        list = xt_iceberg_list_read(target->job, self->cache, current, &failure);
    if (!list || !xt_iceberg_list_check(list, current, &failure) ||
        !xt_tasks_for_each(target->job, XT_WORK_IO, list->len, check_manifest, &(Checking){ target->job, list },
                           &failure))
        return note_damage(target, &failure, error);
    g_ptr_array_extend_and_steal(self->list, g_steal_pointer(&list));
    return TRUE;
}

static gboolean find_staged_file(XtJob *job, const char *folder, gboolean *found, GError **error)
{
    g_autoptr(XtListing) listing = xt_io_list(job, folder, NULL, XT_LIST_NAMES, error);

    for (gsize i = 0; listing && i < listing->count; i++)
        *found |= xt_iceberg_stage_version_of(listing->entries[i].name) >= 0;
    return listing != NULL;
}

/* The current metadata file is broken. An earlier one, or the names of the manifests, tell whose table it was. */
static gboolean read_earlier(XtTarget *target, XtIcebergTarget *self, GError **error)
{
    gboolean ours = FALSE;

    for (gint64 back = 1; !self->metadata && back <= MIN(MAX_BROKEN_VERSIONS, target->version); back++) {
        g_autofree char *file = NULL;
        g_autoptr(GError) failure = NULL;

        if (!xt_iceberg_head_look(target->job, target->root, target->version - back, &file, error))
            return FALSE;
        if (file && !(self->metadata = xt_iceberg_metadata_read(target->job, file, &failure)) &&
            !note_damage(target, &failure, error))
            return FALSE;
    }
    if (self->metadata)
        ours = xt_iceberg_metadata_is_synced(self->metadata);
    else if (!find_staged_file(target->job, self->metadata_folder, &ours, error) ||
             !find_staged_file(target->job, target->side_folder, &ours, error))
        return FALSE;
    target->owner = XT_OWNER_SYNC;
    return ours || xt_fail(error, XT_ERROR_CORRUPT, "%s; restore that file, or move the table away", target->damage);
}

/* ---- Opening ---- */

static gboolean read_head(XtTarget *target, XtIcebergTarget *self, GError **error)
{
    g_autoptr(GError) failure = NULL;

    self->list = xt_iceberg_list_new();
    target->owner = XT_OWNER_NONE;
    target->version = -1;
    if (!xt_iceberg_head_find(target->job, target->root, &self->head, error))
        return FALSE;
    if (!self->head.file)
        return TRUE;
    target->version = self->head.version;
    if (!(self->metadata = xt_iceberg_metadata_read(target->job, self->head.file, &failure)))
        return note_damage(target, &failure, error) && read_earlier(target, self, error);
    find_owner(target, self);
    return target->owner == XT_OWNER_NATIVE || read_list(target, self, error);
}

static void forget_head(XtIcebergTarget *self)
{
    xt_iceberg_head_clear(&self->head);
    g_clear_pointer(&self->metadata, xt_iceberg_metadata_free);
    g_clear_pointer(&self->list, g_ptr_array_unref);
    self->inherited = FALSE;
}

static gboolean target_open(XtTarget *target, GError **error)
{
    XtIcebergTarget *self = target->data = g_new0(XtIcebergTarget, 1);

    self->cache = xt_avro_cache_new();
    self->metadata_folder = xt_location_join(target->root, "metadata");
    g_ptr_array_add(target->staging_folders, g_strdup(self->metadata_folder));
    for (guint attempt = 1;; attempt++) {
        g_autofree char *next = NULL;

        if (!read_head(target, self, error) ||
            (target->damage && !xt_iceberg_head_look(target->job, target->root, target->version + 1, &next, error)))
            return FALSE;
        if (!next || attempt == MAX_OPEN_ATTEMPTS)
            return TRUE;
        forget_head(self);
        g_clear_pointer(&target->damage, g_free);
        g_clear_pointer(&target->watermark, g_free);
        g_clear_pointer(&target->state, g_free);
        g_clear_pointer(&target->foreigner, g_free);
    }
}

static void target_close(XtTarget *target)
{
    XtIcebergTarget *self = target->data;

    if (!self)
        return;
    forget_head(self);
    xt_avro_cache_free(self->cache);
    g_free(self->metadata_folder);
    g_clear_pointer(&target->data, g_free);
}

/* Delta's VACUUM deletes old files in metadata/, so the current one is written again, unchanged, before it gets old. */
static gboolean renew_head(const XtTarget *target, const XtIcebergHead *head, gboolean *renewed, GError **error)
{
    g_autoptr(GBytes) content = NULL;
    XtEntry entry;

    if (target->damage || strcmp(target->source_format, "DELTA") != 0)
        return TRUE;
    if (!xt_io_stat(target->job, head->file, &entry, error))
        return FALSE;
    *renewed = g_get_real_time() - entry.modified_ns / 1000 > G_TIME_SPAN_DAY;
    return !*renewed || ((content = xt_io_read(target->job, head->file, error)) &&
                         xt_io_write(target->job, head->file, xt_view_of_bytes(content), XT_WRITE_REPLACE, error));
}

static gboolean target_repair(XtTarget *target, gboolean *changed, GError **error)
{
    const XtIcebergHead *head = &((const XtIcebergTarget *)target->data)->head;
    gboolean renewed = FALSE;

    if (!head->file || head->of_catalog)
        return TRUE;
    return renew_head(target, head, &renewed, error) &&
           ((head->hint_is_right && !renewed) ||
            xt_iceberg_head_write_hint(target->job, target->root, head->version, error));
}

/* A source may keep data in a folder of that name too. */
static gboolean owns(const char *name)
{
    return !strchr(name, '/') && (g_str_equal(name, "version-hint.text") || xt_iceberg_head_version_of(name) >= 0 ||
                                  (g_str_has_suffix(name, ".avro") && xt_iceberg_stage_version_of(name) >= 0));
}

const XtTargetOps xt_iceberg_target_ops = {
    .struct_size = sizeof(XtTargetOps),
    .open = target_open,
    .close = target_close,
    .repair = target_repair,
    .begin = xt_iceberg_commit_begin,
    .observe = xt_iceberg_commit_observe,
    .plan = xt_iceberg_commit_plan,
    .remove = xt_iceberg_commit_remove,
    .add = xt_iceberg_commit_add,
    .publish = xt_iceberg_commit_publish,
    .end = xt_iceberg_commit_end,
    .upkeep = xt_iceberg_upkeep,
    .holds_masks = TRUE,
    .folder = "metadata",
    .owns = owns,
};
