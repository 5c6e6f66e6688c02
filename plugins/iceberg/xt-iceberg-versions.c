/* The current snapshot and its ancestors as a list of versions. */
#include "xt-count.h"
#include "xt-iceberg-insight.h"
#include "xt-iceberg-source.h"
#include "xt-iceberg-target.h"

/* A summary leaves out counts of 0, so a missing one is unknown only if the summary counts nothing at all. */
static gint64 count_of(const XtIcebergSnapshot *snapshot, const char *key)
{
    gboolean counts = xt_json_get(snapshot->summary, "total-data-files") != NULL;

    return counts && !xt_json_get(snapshot->summary, key) ? 0 : xt_iceberg_snapshot_count(snapshot, key);
}

/* Rows are those that readers gain and lose. Equality deletes do not tell how many rows they match. */
static void count_changes(const XtIcebergSnapshot *snapshot, XtVersion *version)
{
    gint64 revived = count_of(snapshot, "removed-position-deletes");

    version->files_added = count_of(snapshot, "added-data-files");
    version->files_removed = count_of(snapshot, "deleted-data-files");
    version->rows_added = count_of(snapshot, "added-records");
    version->rows_removed = count_of(snapshot, "deleted-records");
    xt_count_add(&version->rows_removed, count_of(snapshot, "added-position-deletes"));
    if (count_of(snapshot, "added-equality-deletes") > 0)
        version->rows_removed = -1;
    else if (revived > 0 && version->rows_removed >= revived)
        version->rows_removed -= revived;
}

/* Whether the properties of @metadata are those that a sync wrote with @snapshot. */
static gboolean holds_state_of(const XtIcebergMetadata *metadata, const XtIcebergSnapshot *snapshot)
{
    const char *watermark = xt_json_get_string(snapshot->summary, XT_WATERMARK_KEY, NULL);
    const char *mark = xt_iceberg_metadata_property(metadata, XT_ICEBERG_MARK_KEY);
    g_autofree char *wanted =
        watermark ? xt_iceberg_target_mark(watermark, snapshot->id, metadata->schema_id, metadata->spec_id) : NULL;

    return mark && g_strcmp0(mark, wanted) == 0;
}

/* The state is a table property, so that of an older snapshot is in the metadata file of its time, if that is kept.
 * Returns: (transfer full): NULL if it is not to be had. */
static char *find_state(XtJob *job, const XtIcebergMetadata *metadata, const XtIcebergSnapshot *snapshot)
{
    JsonArray *log = xt_json_get_array(metadata->json, "metadata-log");

    if (holds_state_of(metadata, snapshot))
        return g_strdup(xt_iceberg_metadata_property(metadata, XT_STATE_KEY));
    if (!g_str_equal(xt_json_get_string(snapshot->summary, XT_ICEBERG_ENGINE_KEY, ""), XT_ICEBERG_ENGINE))
        return NULL;
    for (guint i = xt_json_length(log); i-- > 0;) {
        JsonObject *entry = xt_iceberg_object_at(log, i);
        g_autoptr(XtIcebergMetadata) older = NULL;
        g_autofree char *location = NULL;

        if (xt_json_get_int64(entry, "timestamp-ms", -1) == snapshot->time_ms &&
            (location = xt_location_new(NULL, xt_json_get_string(entry, "metadata-file", ""), NULL)) &&
            (older = xt_iceberg_metadata_read(job, location, NULL)) && holds_state_of(older, snapshot))
            return g_strdup(xt_iceberg_metadata_property(older, XT_STATE_KEY));
    }
    return NULL;
}

static gboolean give_snapshot(const XtSource *source, const XtIcebergSnapshot *snapshot, XtHistoryFlags flags,
                              XtVersionFunc func, gpointer data, GError **error)
{
    const XtIcebergMetadata *metadata = xt_iceberg_source_metadata(source);
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, snapshot->id);
    g_autofree char *token = xt_iceberg_source_token(source, snapshot);
    g_autofree char *state = NULL;
    XtVersion version = XT_VERSION_INIT;

    version.version = id;
    version.token = token;
    version.time_ms = snapshot->time_ms;
    version.operation = xt_json_get_string(snapshot->summary, "operation", NULL);
    if (flags & XT_HISTORY_DETAILS) {
        count_changes(snapshot, &version);
        state = find_state(source->job, metadata, snapshot);
        version.state = state;
        version.watermark = xt_json_get_string(snapshot->summary, XT_WATERMARK_KEY, NULL);
        /* XTable 0.1 and 0.2 keep it only as a property. */
        if (!version.watermark && snapshot == metadata->current && !xt_json_get(snapshot->summary, "spark.app.id") &&
            !xt_json_get(snapshot->summary, XT_ICEBERG_ENGINE_KEY) &&
            !xt_iceberg_metadata_property(metadata, XT_STATE_KEY))
            version.watermark = xt_iceberg_metadata_property(metadata, XT_WATERMARK_KEY);
    }
    return func(&version, data, error);
}

gboolean xt_iceberg_versions(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data, GError **error)
{
    const XtIcebergMetadata *metadata = xt_iceberg_source_metadata(source);
    const XtIcebergSnapshot *snapshot = metadata->current;

    for (guint given = 0; snapshot && given < metadata->snapshot_count; given++) {
        if (!give_snapshot(source, snapshot, flags, func, data, error))
            return FALSE;
        snapshot = xt_iceberg_metadata_snapshot(metadata, snapshot->parent_id);
    }
    return TRUE;
}
