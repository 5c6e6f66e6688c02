#include "xt-iceberg-source.h"

#include "xt-iceberg-head.h"
#include "xt-iceberg-scan.h"
#include "xt-iceberg-table.h"
#include "xt-number.h"

/* How the tokens of history() got to the newest one. */
typedef enum {
    ARRIVES_BY_SNAPSHOT = 1 << 0,
    ARRIVES_BY_METADATA = 1 << 1, /* from the same snapshot under another schema or spec */
} Arrival;

typedef struct {
    XtIcebergMetadata *metadata;
    XtAvroCache *cache;
    guint arrivals;
} Source;

/* As text, it ends with a hash of the properties that bear on the table. */
typedef struct {
    gint64 snapshot_id, schema_id, spec_id;
} Token;

static char *token_print(const XtIcebergMetadata *metadata, Token token)
{
    static const char *const keys[] = { XT_ICEBERG_MAPPING_KEY, "comment" };
    guint64 hash = 0;

    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        hash = xt_hash64(xt_view_of(xt_json_get_string(metadata->properties, keys[i], "")), hash);
    return g_strdup_printf("%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT "/%08x", token.snapshot_id,
                           token.schema_id, token.spec_id, (guint32)hash);
}

static gboolean token_parse(const char *text, Token *token, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 4);

    if (g_strv_length(parts) == 4 && xt_number_parse_int64(xt_view_of(parts[0]), &token->snapshot_id) &&
        xt_number_parse_int64(xt_view_of(parts[1]), &token->schema_id) &&
        xt_number_parse_int64(xt_view_of(parts[2]), &token->spec_id))
        return TRUE;
    return xt_fail(error, XT_ERROR_REPLAN, "the last sync's position is not one in an Iceberg table");
}

/* ---- Opening ---- */

/* @file: (out) (transfer full): the current metadata file, or NULL if there is no table. */
static gboolean find_metadata(XtJob *job, const char *location, char **file, GError **error)
{
    g_auto(XtIcebergHead) head = { 0 };
    gboolean exists;

    if (xt_iceberg_head_is_metadata_name(xt_view_of(location))) {
        if (!xt_io_exists(job, location, &exists, error))
            return FALSE;
        *file = exists ? g_strdup(location) : NULL;
        return TRUE;
    }
    if (!xt_iceberg_head_find(job, location, &head, error))
        return FALSE;
    *file = g_steal_pointer(&head.file);
    return TRUE;
}

/* A file that we could not make sense of may still say who wrote it. */
static gboolean mentions_watermark(XtJob *job, const char *file)
{
    g_autoptr(GBytes) content = xt_io_read_unchecked(job, file, NULL);
    XtView text = content ? xt_view_of_bytes(content) : (XtView){ 0 };

    return text.len && memmem(text.data, text.len, "\"" XT_WATERMARK_KEY "\"", strlen(XT_WATERMARK_KEY) + 2);
}

static gboolean source_probe(XtJob *job, const char *location, XtPresence *presence, GError **error)
{
    g_autoptr(XtIcebergMetadata) metadata = NULL;
    g_autoptr(GError) failure = NULL;
    g_autofree char *file = NULL;

    if (find_metadata(job, location, &file, &failure) && file)
        metadata = xt_iceberg_metadata_read(job, file, &failure);
    if (failure && !xt_error_is(failure, XT_ERROR_CORRUPT) && !xt_error_is(failure, XT_ERROR_REFUSED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    if (metadata ? xt_iceberg_metadata_is_synced(metadata) : file && mentions_watermark(job, file))
        *presence = XT_PRESENCE_SYNCED;
    else
        *presence = metadata || failure ? XT_PRESENCE_NATIVE : XT_PRESENCE_NONE;
    return TRUE;
}

static char *find_root(const XtSource *source, const XtIcebergMetadata *metadata, GError **error)
{
    XtView folder = xt_location_folder(xt_view_of(metadata->location));
    const char *recorded = xt_json_get_string(metadata->json, "location", NULL);

    if (strcmp(source->location, metadata->location) != 0)
        return g_strdup(source->location);
    if (recorded && !xt_view_is(xt_location_name(folder), "metadata"))
        return xt_location_new(NULL, recorded, error);
    return xt_view_dup(xt_location_folder(folder));
}

static gboolean source_open(XtSource *source, GError **error)
{
    Source *self = source->data = g_new0(Source, 1);
    const XtIcebergMetadata *metadata;
    g_autofree char *file = NULL;

    self->cache = xt_avro_cache_new();
    if (!find_metadata(source->job, source->location, &file, error))
        return FALSE;
    if (!file)
        return xt_fail(error, XT_ERROR_NOT_FOUND, "%s is no Iceberg table: it has no metadata/*.metadata.json file",
                       source->location);
    metadata = self->metadata = xt_iceberg_metadata_read(source->job, file, error);
    if (!metadata || !(source->root = find_root(source, metadata, error)))
        return FALSE;
    source->identity = g_strdup(xt_json_get_string(metadata->json, "table-uuid", source->root));
    source->token = token_print(metadata, (Token){ metadata->current ? metadata->current->id : XT_ICEBERG_NO_SNAPSHOT,
                                                   metadata->schema_id, metadata->spec_id });
    return TRUE;
}

static void source_close(XtSource *source)
{
    Source *self = source->data;

    if (!self)
        return;
    xt_iceberg_metadata_free(self->metadata);
    xt_avro_cache_free(self->cache);
    g_clear_pointer(&source->data, g_free);
}

/* ---- Versions ---- */

const XtIcebergMetadata *xt_iceberg_source_metadata(const XtSource *source)
{
    return ((const Source *)source->data)->metadata;
}

static gint64 schema_of(const XtIcebergMetadata *metadata, const XtIcebergSnapshot *snapshot)
{
    return xt_iceberg_metadata_schema(metadata, snapshot->schema_id) ? snapshot->schema_id : metadata->schema_id;
}

char *xt_iceberg_source_token(const XtSource *source, const XtIcebergSnapshot *snapshot)
{
    const XtIcebergMetadata *metadata = xt_iceberg_source_metadata(source);

    if (snapshot == metadata->current)
        return g_strdup(source->token);
    return token_print(metadata, (Token){ snapshot->id, schema_of(metadata, snapshot), metadata->spec_id });
}

/* Where the line of ancestors has expired, one that is older than its end may still belong to it. */
static gboolean was_rolled_back(const XtIcebergMetadata *metadata, const XtIcebergSnapshot *wanted)
{
    const XtIcebergSnapshot *snapshot = metadata->current;

    for (guint steps = 0; snapshot && snapshot != wanted && steps < metadata->snapshot_count; steps++) {
        const XtIcebergSnapshot *parent = xt_iceberg_metadata_snapshot(metadata, snapshot->parent_id);

        if (!parent && snapshot->parent_id != XT_ICEBERG_NO_SNAPSHOT)
            return wanted->sequence > snapshot->sequence || wanted->time_ms > snapshot->time_ms;
        snapshot = parent;
    }
    return snapshot != wanted;
}

static gboolean check_token(const XtIcebergMetadata *metadata, Token token, GError **error)
{
    const XtIcebergSnapshot *snapshot = xt_iceberg_metadata_snapshot(metadata, token.snapshot_id);

    if (!snapshot && token.snapshot_id != XT_ICEBERG_NO_SNAPSHOT)
        return xt_fail(error, XT_ERROR_NOT_FOUND, "snapshot %" G_GINT64_FORMAT " has expired", token.snapshot_id);
    if (snapshot && was_rolled_back(metadata, snapshot))
        return xt_fail(error, XT_ERROR_NOT_FOUND, "snapshot %" G_GINT64_FORMAT " was rolled back", token.snapshot_id);
    if (!xt_iceberg_metadata_schema(metadata, token.schema_id) ||
        (token.spec_id != metadata->spec_id && !xt_iceberg_metadata_has_spec(metadata, token.spec_id)))
        return xt_fail(error, XT_ERROR_NOT_FOUND, "the schema or spec of snapshot %" G_GINT64_FORMAT " has expired",
                       token.snapshot_id);
    return TRUE;
}

static gboolean has_no_new_files(const XtSnapshot *snapshot)
{
    const Source *self = snapshot->source->data;

    return (self->arrivals & ARRIVES_BY_METADATA) && strcmp(snapshot->token, snapshot->source->token) == 0;
}

static gboolean source_load(XtSnapshot *snapshot, GError **error)
{
    const Source *self = snapshot->source->data;
    const XtIcebergMetadata *metadata = self->metadata;
    XtIcebergVersion *version = snapshot->data = g_new0(XtIcebergVersion, 1);
    Token token;

    if (!token_parse(snapshot->token, &token, error))
        return xt_error_recode(error, XT_ERROR_REPLAN, XT_ERROR_NOT_FOUND);
    if (!check_token(metadata, token, error) ||
        !(snapshot->table = xt_iceberg_table_new(metadata, token.schema_id, error)))
        return FALSE;
    version->view = (XtIcebergView){ snapshot->source->job, self->cache, metadata, snapshot->table };
    version->view.specs = xt_iceberg_table_add_specs(snapshot->table, metadata, token.spec_id, error);
    if (!version->view.specs)
        return FALSE;
    version->snapshot = xt_iceberg_metadata_snapshot(metadata, token.snapshot_id);
    version->columns = xt_iceberg_columns_new(snapshot->table->schema, metadata);
    snapshot->version = g_strdup_printf("%" G_GINT64_FORMAT, version->snapshot ? version->snapshot->id : 0);
    snapshot->time_ms = version->snapshot ? version->snapshot->time_ms : metadata->updated_ms;
    if (version->snapshot && strcmp(xt_iceberg_snapshot_operation(version->snapshot), "replace") == 0)
        snapshot->operation = XT_OPERATION_COMPACT;
    return TRUE;
}

static void source_unload(XtSnapshot *snapshot)
{
    XtIcebergVersion *version = snapshot->data;

    if (!version)
        return;
    g_clear_pointer(&version->deletes, xt_iceberg_deletes_free);
    g_clear_pointer(&version->list, g_ptr_array_unref);
    g_clear_pointer(&version->columns, xt_iceberg_columns_free);
    g_clear_pointer(&version->view.specs, g_ptr_array_unref);
    g_clear_pointer(&snapshot->data, g_free);
}

const GPtrArray *xt_iceberg_version_list(XtIcebergVersion *version, GError **error)
{
    XtJob *job = version->view.job;
    g_autoptr(GPtrArray) list = NULL;
    g_autoptr(GError) doubt = NULL;

    if (version->list)
        return version->list;
    if (!(list = xt_iceberg_list_read(job, version->view.cache, version->snapshot, error)))
        return NULL;
    if (!xt_iceberg_list_check(list, version->snapshot, &doubt)) {
        if (list->len == 0) {
            g_propagate_error(error, g_steal_pointer(&doubt));
            return NULL;
        }
        /* No reader uses the summary, so a writer may have got it wrong unnoticed. */
        if (!xt_job_risk(job, "summary-mismatch", error, "%s", doubt->message))
            return NULL;
    }
    return version->list = g_steal_pointer(&list);
}

XtIcebergDeletes *xt_iceberg_version_deletes(XtIcebergVersion *version, GError **error)
{
    if (!version->deletes && xt_iceberg_version_list(version, error))
        version->deletes = xt_iceberg_deletes_read(&version->view, version->list, NULL, error);
    return version->deletes;
}

static gboolean source_scan(XtSnapshot *snapshot, XtScan *scan, GError **error)
{
    return xt_iceberg_scan_live(snapshot->data, scan, error);
}

/* ---- History ---- */

/* Adds the snapshots after @since to @path, newest first. */
static gboolean walk_back(const XtIcebergMetadata *metadata, gint64 since, GPtrArray *path, GError **error)
{
    const XtIcebergSnapshot *snapshot = metadata->current;
    gint64 id = snapshot ? snapshot->id : XT_ICEBERG_NO_SNAPSHOT;

    if (since != XT_ICEBERG_NO_SNAPSHOT && !xt_iceberg_metadata_snapshot(metadata, since))
        return xt_fail(error, XT_ERROR_REPLAN, "the last synced snapshot, %" G_GINT64_FORMAT ", has expired", since);
    while (id != since && snapshot && path->len < metadata->snapshot_count) {
        g_ptr_array_add(path, (gpointer)snapshot);
        id = snapshot->parent_id;
        snapshot = xt_iceberg_metadata_snapshot(metadata, id);
    }
    if (id == since)
        return TRUE;
    if (id != XT_ICEBERG_NO_SNAPSHOT)
        return xt_fail(error, XT_ERROR_REPLAN,
                       "the source was rolled back, or snapshots since the last sync have expired");
    return xt_fail(error, XT_ERROR_REPLAN,
                   "the source was rolled back or replaced: snapshot %" G_GINT64_FORMAT
                   " is no ancestor of its current one",
                   since);
}

static gboolean source_history(XtSource *source, const char *since, guint limit, GPtrArray *tokens, GError **error)
{
    Source *self = source->data;
    const XtIcebergMetadata *metadata = self->metadata;
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    Token token;

    if (strcmp(since, source->token) == 0)
        return TRUE;
    if (!token_parse(since, &token, error) || !walk_back(metadata, token.snapshot_id, path, error))
        return FALSE;
    /* A snapshot does not record which spec was the default, so a new one comes with the last commit. */
    if (!xt_iceberg_metadata_has_spec(metadata, token.spec_id))
        token.spec_id = metadata->spec_id;
    for (guint i = path->len; i > 1 && tokens->len <= limit; i--) {
        const XtIcebergSnapshot *snapshot = path->pdata[i - 1];

        token.snapshot_id = snapshot->id;
        token.schema_id = schema_of(metadata, snapshot);
        g_ptr_array_add(tokens, token_print(metadata, token));
    }
    g_ptr_array_add(tokens, g_strdup(source->token));
    self->arrivals |= path->len ? ARRIVES_BY_SNAPSHOT : ARRIVES_BY_METADATA;
    return TRUE;
}

static gboolean source_changes(XtSnapshot *snapshot, XtScan *scan, GError **error)
{
    const Source *self = snapshot->source->data;

    if (!has_no_new_files(snapshot))
        return xt_iceberg_scan_changes(snapshot->data, scan, error);
    return !(self->arrivals & ARRIVES_BY_SNAPSHOT) ||
           xt_fail(error, XT_ERROR_REPLAN, "the targets stand at different snapshots of a changed schema");
}

const XtSourceOps xt_iceberg_source_ops = {
    .struct_size = sizeof(XtSourceOps),
    .probe = source_probe,
    .open = source_open,
    .close = source_close,
    .load = source_load,
    .unload = source_unload,
    .scan = source_scan,
    .history = source_history,
    .changes = source_changes,
};
