#include "xt-paimon-log.h"

#include "xt-json-tree.h"
#include "xt-number.h"

#define NEWEST_SNAPSHOT_VERSION 3

void xt_paimon_snapshot_free(XtPaimonSnapshot *snapshot)
{
    g_free(snapshot->kind);
    g_free(snapshot->base_list.name);
    g_free(snapshot->delta_list.name);
    g_free(snapshot->index_manifest);
    g_free(snapshot);
}

char *xt_paimon_token_text(const XtPaimonSnapshot *snapshot, const XtPaimonSchema *schema)
{
    return g_strdup_printf("%" G_GINT64_FORMAT ":%" G_GINT64_MODIFIER "x:%" G_GINT64_FORMAT ":%" G_GINT64_MODIFIER "x",
                           snapshot->id, snapshot->fingerprint, schema->id, schema->digest.low);
}

gboolean xt_paimon_token_parse(const char *text, XtPaimonToken *token)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);

    return g_strv_length(parts) == 4 &&
           xt_number_parse_between(xt_view_of(parts[0]), 0, G_MAXINT64 - 1, &token->snapshot_id) &&
           xt_number_parse_unsigned(xt_view_of(parts[1]), 16, 0, G_MAXUINT64, &token->snapshot_fingerprint) &&
           xt_number_parse_between(xt_view_of(parts[2]), 0, G_MAXINT64, &token->schema_id) &&
           xt_number_parse_unsigned(xt_view_of(parts[3]), 16, 0, G_MAXUINT64, &token->schema_fingerprint);
}

static int compare_ids(gconstpointer a, gconstpointer b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

/* Returns: (transfer full): each N for which there is a file ROOT/KIND/KIND-N, ascending. */
static GArray *list_ids(XtJob *job, const char *root, const char *kind, GError **error)
{
    g_autofree char *folder = xt_location_join(root, "%s", kind);
    g_autoptr(XtListing) listing = xt_io_list(job, folder, NULL, XT_LIST_NAMES, error);
    gsize len = strlen(kind);
    GArray *ids;

    if (!listing)
        return NULL;
    ids = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (gsize i = 0; i < listing->count; i++) {
        const char *name = listing->entries[i].name;
        gint64 id;

        if (!listing->entries[i].is_folder && g_str_has_prefix(name, kind) && name[len] == '-' &&
            xt_number_parse_between(xt_view_of(name + len + 1), 0, G_MAXINT64 - 1, &id))
            g_array_append_val(ids, id);
    }
    g_array_sort(ids, compare_ids);
    return ids;
}

gboolean xt_paimon_log_exists(XtJob *job, const char *root, gboolean *exists, GError **error)
{
    g_autoptr(GArray) ids = list_ids(job, root, "schema", error);

    *exists = ids && ids->len > 0;
    return ids != NULL;
}

static gboolean parse_snapshot(XtView text, XtPaimonSnapshot *snapshot, GError **error)
{
    g_autoptr(JsonObject) document = xt_json_parse_object(text, error);
    gint64 version = xt_json_get_int64(document, "version", 1), id;

    if (!document)
        return FALSE;
    if (version > NEWEST_SNAPSHOT_VERSION)
        return xt_fail(error, XT_ERROR_REFUSED, "snapshots of version %" G_GINT64_FORMAT " need a newer xtkit",
                       version);
    if (!xt_json_require_int64(document, "id", &id, error) ||
        !xt_json_require_int64(document, "schemaId", &snapshot->schema_id, error) ||
        !(snapshot->base_list.name = g_strdup(xt_json_require_string(document, "baseManifestList", error))) ||
        !(snapshot->delta_list.name = g_strdup(xt_json_require_string(document, "deltaManifestList", error))))
        return FALSE;
    if (xt_json_get(document, "indexManifest") &&
        !(snapshot->index_manifest = g_strdup(xt_json_require_string(document, "indexManifest", error))))
        return FALSE;
    if (id != snapshot->id)
        return xt_fail(error, XT_ERROR_CORRUPT, "it holds snapshot %" G_GINT64_FORMAT, id);
    snapshot->fingerprint = xt_hash64(text, 0);
    snapshot->time_ms = xt_json_get_int64(document, "timeMillis", 0);
    snapshot->commit_identifier = xt_json_get_int64(document, "commitIdentifier", id);
    snapshot->kind = g_strdup(xt_json_get_string(document, "commitKind", NULL));
    snapshot->is_compaction = g_strcmp0(snapshot->kind, "COMPACT") == 0;
    snapshot->is_before_1_1 = !xt_json_get(document, "baseManifestListSize");
    snapshot->rows_gained = xt_json_get_int64(document, "deltaRecordCount", G_MAXINT64);
    snapshot->base_list.size = xt_json_get_int64(document, "baseManifestListSize", -1);
    snapshot->base_list.has_rows = xt_json_get_int64(document, "totalRecordCount", G_MININT64) > snapshot->rows_gained;
    snapshot->delta_list.size = xt_json_get_int64(document, "deltaManifestListSize", -1);
    snapshot->delta_list.has_rows = snapshot->rows_gained != 0 && snapshot->rows_gained != G_MAXINT64;
    return TRUE;
}

XtPaimonSnapshot *xt_paimon_log_read_snapshot(const XtPaimonLog *log, gint64 id, GError **error)
{
    g_autofree char *location = xt_location_join(log->root, "snapshot/snapshot-%" G_GINT64_FORMAT, id);
    g_autoptr(XtPaimonSnapshot) snapshot = g_new0(XtPaimonSnapshot, 1);
    g_autoptr(GBytes) text = NULL;

    snapshot->id = id;
    if (id == 0)
        return g_steal_pointer(&snapshot);
    text = xt_io_read(log->job, location, error);
    if (!text)
        return NULL;
    if (parse_snapshot(xt_view_of_bytes(text), snapshot, error))
        return g_steal_pointer(&snapshot);
    g_prefix_error(error, "%s: ", location);
    return NULL;
}

static gboolean read_schema(gsize position, gpointer data, GError **error)
{
    XtPaimonLog *log = data;
    gint64 id = g_array_index(log->schema_ids, gint64, position);
    g_autofree char *location = NULL;
    g_autoptr(GBytes) text = NULL;
    XtPaimonSchema *schema;

    if (log->schemas->pdata[position])
        return TRUE;
    location = xt_location_join(log->root, "schema/schema-%" G_GINT64_FORMAT, id);
    text = xt_io_read(log->job, location, error);
    if (!text)
        return FALSE;
    log->schemas->pdata[position] = schema = xt_paimon_schema_parse(xt_view_of_bytes(text), error);
    if (schema && (schema->id == id || xt_fail(error, XT_ERROR_CORRUPT, "it holds another schema than its name says")))
        return TRUE;
    g_prefix_error(error, "%s: ", location);
    return FALSE;
}

gboolean xt_paimon_log_read_schemas(XtPaimonLog *log, GError **error)
{
    return xt_tasks_for_each(log->job, XT_WORK_IO, log->schemas->len, read_schema, log, error);
}

gint xt_paimon_log_find_schema(const XtPaimonLog *log, gint64 id)
{
    guint position;

    return g_array_binary_search(log->schema_ids, &id, compare_ids, &position) ? (gint)position : -1;
}

/* One listing finds the newest snapshot, in fewer requests than the LATEST hint, which may be stale and so must be
 * checked. The schemas are listed second, so that the snapshot's is among them. */
XtPaimonLog *xt_paimon_log_open(XtJob *job, const char *root, GError **error)
{
    g_autoptr(XtPaimonLog) log = g_new0(XtPaimonLog, 1);
    g_autoptr(GArray) snapshot_ids = list_ids(job, root, "snapshot", error);

    log->job = job;
    log->root = g_strdup(root);
    log->schemas = g_ptr_array_new_with_free_func((GDestroyNotify)xt_paimon_schema_free);
    if (!snapshot_ids || !(log->schema_ids = list_ids(job, root, "schema", error)))
        return NULL;
    if (log->schema_ids->len == 0) {
        xt_fail(error, XT_ERROR_NOT_FOUND, "%s is no Paimon table: it has no schema/schema-0", root);
        return NULL;
    }
    g_ptr_array_set_size(log->schemas, (gint)log->schema_ids->len);
    log->newest = xt_paimon_log_read_snapshot(
        log, snapshot_ids->len ? g_array_index(snapshot_ids, gint64, snapshot_ids->len - 1) : 0, error);
    if (!log->newest || !read_schema(0, log, error) || !read_schema(log->schemas->len - 1, log, error))
        return NULL;
    return g_steal_pointer(&log);
}

void xt_paimon_log_free(XtPaimonLog *log)
{
    g_clear_pointer(&log->newest, xt_paimon_snapshot_free);
    g_clear_pointer(&log->schema_ids, g_array_unref);
    g_ptr_array_unref(log->schemas);
    g_free(log->root);
    g_free(log);
}

static XtPaimonSnapshot *read_on_the_way(const XtPaimonLog *log, gint64 id, GError **error)
{
    g_autoptr(GError) cause = NULL;
    XtPaimonSnapshot *snapshot = xt_paimon_log_read_snapshot(log, id, &cause);

    if (xt_error_is(cause, XT_ERROR_NOT_FOUND))
        xt_fail(error, XT_ERROR_REPLAN, "snapshot %" G_GINT64_FORMAT " has expired", id);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return snapshot;
}

gboolean xt_paimon_log_history(XtPaimonLog *log, const char *since, guint limit, GPtrArray *tokens, GError **error)
{
    g_autoptr(XtPaimonSnapshot) snapshot = NULL;
    gint position, newest = (gint)log->schemas->len - 1;
    XtPaimonToken start;

    if (!xt_paimon_token_parse(since, &start))
        return xt_fail(error, XT_ERROR_REPLAN, "the last sync's version is none of a Paimon table");
    if (!xt_paimon_log_read_schemas(log, error))
        return FALSE;
    position = xt_paimon_log_find_schema(log, start.schema_id);
    if (position < 0 || ((const XtPaimonSchema *)log->schemas->pdata[position])->digest.low != start.schema_fingerprint)
        return xt_fail(error, XT_ERROR_REPLAN, "schema %" G_GINT64_FORMAT " was rolled back", start.schema_id);
    if (start.snapshot_id <= log->newest->id && !(snapshot = read_on_the_way(log, start.snapshot_id, error)))
        return FALSE;
    if (!snapshot || snapshot->fingerprint != start.snapshot_fingerprint)
        return xt_fail(error, XT_ERROR_REPLAN, "snapshot %" G_GINT64_FORMAT " was rolled back", start.snapshot_id);

    for (gint64 id = start.snapshot_id + 1; id <= log->newest->id && tokens->len <= limit; id++) {
        xt_paimon_snapshot_free(snapshot);
        snapshot = read_on_the_way(log, id, error);
        if (!snapshot)
            return FALSE;
        if (id == log->newest->id && snapshot->fingerprint != log->newest->fingerprint)
            return xt_fail(error, XT_ERROR_REPLAN, "snapshot %" G_GINT64_FORMAT " was rolled back", id);
        /* A slow writer may commit under an older schema, which readers do not go back to. */
        position = MAX(position, xt_paimon_log_find_schema(log, snapshot->schema_id));
        g_ptr_array_add(tokens, xt_paimon_token_text(snapshot, log->schemas->pdata[position]));
    }
    if (position < newest && tokens->len <= limit)
        g_ptr_array_add(tokens, xt_paimon_token_text(log->newest, log->schemas->pdata[newest]));
    return TRUE;
}
