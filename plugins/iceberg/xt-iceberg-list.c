#include "xt-iceberg-list.h"

#include "xt-avro-value.h"
#include "xt-avro-writer.h"
#include "xt-iceberg-avro.h"
#include "xt-iceberg-value.h"

/* Far above real counts, and low enough to add up. */
#define MAX_ROWS ((gint64)1 << 48)

XtIcebergManifest *xt_iceberg_manifest_new(const char *location)
{
    XtIcebergManifest *manifest = g_atomic_rc_box_new0(XtIcebergManifest);

    manifest->location = xt_arena_copy(&manifest->arena, xt_view_of(location)).text;
    manifest->path = manifest->location;
    manifest->first_row_id = -1;
    return manifest;
}

XtIcebergManifest *xt_iceberg_manifest_ref(const XtIcebergManifest *manifest)
{
    return g_atomic_rc_box_acquire((XtIcebergManifest *)manifest);
}

static void manifest_clear(gpointer manifest)
{
    xt_arena_clear(&((XtIcebergManifest *)manifest)->arena);
}

void xt_iceberg_manifest_unref(XtIcebergManifest *manifest)
{
    if (manifest)
        g_atomic_rc_box_release_full(manifest, manifest_clear);
}

gint64 xt_iceberg_manifest_live_files(const XtIcebergManifest *manifest)
{
    gint64 added = manifest->files[XT_ICEBERG_ADDED], existing = manifest->files[XT_ICEBERG_EXISTING];

    return added < 0 || existing < 0 ? -1 : added + existing;
}

static gboolean summary_admits(const XtIcebergSummary *summary, const XtType *type, const XtNullable *value)
{
    XtValue lower, upper;

    if (value->is_null)
        return summary->has_null;
    /* Writers do not agree on the order of UUIDs and of zeros, nor on how to record NaN. */
    if (type->kind == XT_TYPE_UUID || xt_type_holds(type) == XT_HOLDS_REAL)
        return TRUE;
    if (!summary->lower.data || !summary->upper.data || !xt_iceberg_value_decode(type, summary->lower, &lower) ||
        !xt_iceberg_value_decode(type, summary->upper, &upper))
        return TRUE;
    return xt_value_compare(type, &lower, &value->value) <= 0 && xt_value_compare(type, &value->value, &upper) <= 0;
}

gboolean xt_iceberg_manifest_may_hold(const XtIcebergManifest *manifest, const XtIcebergSpec *spec,
                                      const XtNullable *partition)
{
    for (guint i = 0; manifest->summary_count == spec->count && i < spec->count; i++)
        if (spec->fields[i].source && !summary_admits(&manifest->summaries[i], &spec->fields[i].type, &partition[i]))
            return FALSE;
    return TRUE;
}

GPtrArray *xt_iceberg_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)xt_iceberg_manifest_unref);
}

/* Names have changed over time, and some writers leave out the ids. */
static const XtAvroValue *member(const XtAvroValue *record, gint32 id, const char *name)
{
    const XtAvroField *field = record ? xt_avro_find_field_by_id(record->type, id) : NULL;

    return field ? xt_avro_at(record, (gsize)(field - record->type->fields)) : xt_avro_get(record, name);
}

static gint64 count_of(const XtAvroValue *record, gint32 id, const char *name, gint64 limit)
{
    gint64 count = xt_avro_as_long(member(record, id, name), -1);

    return count >= 0 && count <= limit ? count : -1;
}

static XtView copy_bound(XtIcebergManifest *manifest, const XtAvroValue *bound)
{
    XtView bytes = xt_avro_as_view(bound);

    return bytes.data ? xt_arena_copy(&manifest->arena, bytes) : bytes;
}

static void read_summaries(XtIcebergManifest *manifest, const XtAvroValue *summaries)
{
    manifest->summary_count = (guint)xt_avro_count(summaries);
    manifest->summaries = xt_arena_new0(&manifest->arena, XtIcebergSummary, manifest->summary_count);
    for (guint i = 0; i < manifest->summary_count; i++) {
        const XtAvroValue *summary = xt_avro_at(summaries, i);

        manifest->summaries[i] = (XtIcebergSummary){
            .has_null = xt_avro_as_boolean(member(summary, 509, "contains_null"), TRUE),
            .has_nan = xt_avro_as_boolean(member(summary, 518, "contains_nan"), TRUE),
            .lower = copy_bound(manifest, member(summary, 510, "lower_bound")),
            .upper = copy_bound(manifest, member(summary, 511, "upper_bound")),
        };
    }
}

/* Returns: (transfer none): the new last manifest of @list. */
static XtIcebergManifest *add_manifest(GPtrArray *list, XtView path, GError **error)
{
    g_auto(XtBuffer) location = { 0 };
    XtIcebergManifest *manifest;

    if (!xt_location_resolve(&location, NULL, path, error))
        return NULL;
    manifest = xt_iceberg_manifest_new(xt_buffer_text(&location));
    manifest->path = xt_arena_copy(&manifest->arena, path).text;
    g_ptr_array_add(list, manifest);
    return manifest;
}

static gboolean read_record(const XtAvroValue *record, gpointer list, GError **error)
{
    XtView path = xt_avro_as_view(member(record, 500, "manifest_path"));
    gint64 content = xt_avro_as_long(member(record, 517, "content"), 0);
    XtIcebergManifest *manifest;

    if (!path.data || content < 0 || content > 1)
        return xt_fail(error, XT_ERROR_CORRUPT, "it is no manifest list");
    if (xt_avro_as_view(member(record, 519, "key_metadata")).len)
        return xt_fail(error, XT_ERROR_REFUSED, "the table is encrypted, which is not supported");
    if (!(manifest = add_manifest(list, path, error)))
        return FALSE;
    manifest->length = count_of(record, 501, "manifest_length", MAX_ROWS);
    manifest->spec_id = count_of(record, 502, "partition_spec_id", G_MAXINT32);
    manifest->holds_deletes = content == 1;
    manifest->sequence = xt_avro_as_long(member(record, 515, "sequence_number"), 0);
    manifest->min_sequence = xt_avro_as_long(member(record, 516, "min_sequence_number"), 0);
    manifest->snapshot_id = xt_avro_as_long(member(record, 503, "added_snapshot_id"), XT_ICEBERG_NO_SNAPSHOT);
    manifest->files[XT_ICEBERG_ADDED] = count_of(record, 504, "added_files_count", G_MAXINT32);
    manifest->files[XT_ICEBERG_EXISTING] = count_of(record, 505, "existing_files_count", G_MAXINT32);
    manifest->files[XT_ICEBERG_DELETED] = count_of(record, 506, "deleted_files_count", G_MAXINT32);
    manifest->rows[XT_ICEBERG_ADDED] = count_of(record, 512, "added_rows_count", MAX_ROWS);
    manifest->rows[XT_ICEBERG_EXISTING] = count_of(record, 513, "existing_rows_count", MAX_ROWS);
    manifest->rows[XT_ICEBERG_DELETED] = count_of(record, 514, "deleted_rows_count", MAX_ROWS);
    manifest->first_row_id = count_of(record, 520, "first_row_id", G_MAXINT64 / 2);
    read_summaries(manifest, member(record, 507, "partitions"));
    return TRUE;
}

static gboolean read_file(XtJob *job, XtAvroCache *cache, const char *path, GPtrArray *list, GError **error)
{
    g_autofree char *location = xt_location_new(NULL, path, error);
    g_autoptr(GBytes) content = location ? xt_io_read(job, location, error) : NULL;
    g_autoptr(XtAvroReader) reader = NULL;

    if (!content)
        return FALSE;
    reader = xt_avro_reader_new(xt_view_of_bytes(content), cache, error);
    if (reader && xt_avro_for_each(reader, read_record, list, error))
        return TRUE;
    g_prefix_error(error, "%s: ", location);
    return FALSE;
}

/* Format 1 may name the manifests in the snapshot itself. */
static gboolean read_inline(const XtIcebergSnapshot *snapshot, GPtrArray *list, GError **error)
{
    JsonArray *paths = xt_json_get_array(snapshot->json, "manifests");

    for (guint i = 0; i < xt_json_length(paths); i++) {
        const char *path = xt_json_string_at(paths, i, error);
        XtIcebergManifest *manifest = path ? add_manifest(list, xt_view_of(path), error) : NULL;

        if (!manifest)
            return FALSE;
        manifest->length = manifest->spec_id = manifest->snapshot_id = -1;
        for (guint status = 0; status < XT_ICEBERG_STATUS_COUNT; status++)
            manifest->files[status] = manifest->rows[status] = -1;
    }
    return paths ||
           xt_fail(error, XT_ERROR_CORRUPT, "snapshot %" G_GINT64_FORMAT " has no manifest list", snapshot->id);
}

GPtrArray *xt_iceberg_list_read(XtJob *job, XtAvroCache *cache, const XtIcebergSnapshot *snapshot, GError **error)
{
    g_autoptr(GPtrArray) list = xt_iceberg_list_new();
    const char *path = snapshot ? xt_json_get_string(snapshot->json, "manifest-list", NULL) : NULL;

    if (snapshot && xt_json_get(snapshot->json, "key-id")) {
        xt_fail(error, XT_ERROR_REFUSED, "the table is encrypted, which is not supported");
        return NULL;
    }
    if (snapshot && !(path ? read_file(job, cache, path, list, error) : read_inline(snapshot, list, error)))
        return NULL;
    return g_steal_pointer(&list);
}

static gint64 live_rows(const XtIcebergManifest *manifest)
{
    return MAX(manifest->rows[XT_ICEBERG_ADDED], 0) + MAX(manifest->rows[XT_ICEBERG_EXISTING], 0);
}

XtIcebergTotals xt_iceberg_list_totals(const GPtrArray *list, gboolean of_deletes)
{
    XtIcebergTotals totals = { 0 };

    for (guint i = 0; i < list->len; i++) {
        const XtIcebergManifest *manifest = list->pdata[i];

        if (manifest->holds_deletes != of_deletes)
            continue;
        if (xt_iceberg_manifest_live_files(manifest) < 0)
            return (XtIcebergTotals){ .files = -1 };
        totals.files += xt_iceberg_manifest_live_files(manifest);
        totals.rows = MIN(totals.rows + live_rows(manifest), G_MAXINT64 / 2);
    }
    return totals;
}

gboolean xt_iceberg_list_check(const GPtrArray *list, const XtIcebergSnapshot *snapshot, GError **error)
{
    for (gboolean deletes = FALSE; snapshot && deletes <= TRUE; deletes++) {
        gint64 listed = xt_iceberg_list_totals(list, deletes).files;
        gint64 counted = xt_iceberg_snapshot_count(snapshot, deletes ? "total-delete-files" : "total-data-files");

        if (listed >= 0 && listed < counted)
            return xt_fail(error, XT_ERROR_CORRUPT,
                           "%s seems cut short: it lists %" G_GINT64_FORMAT
                           " %s files, and its snapshot counts %" G_GINT64_FORMAT,
                           xt_json_get_string(snapshot->json, "manifest-list", "a manifest list"), listed,
                           deletes ? "delete" : "data", counted);
    }
    return TRUE;
}

static void put_summaries(XtBuffer *out, const XtIcebergManifest *manifest)
{
    xt_avro_put_present(out, TRUE);
    xt_avro_begin_items(out, manifest->summary_count);
    for (guint i = 0; i < manifest->summary_count; i++) {
        const XtIcebergSummary *summary = &manifest->summaries[i];

        xt_avro_put_boolean(out, summary->has_null);
        xt_avro_put_present(out, TRUE);
        xt_avro_put_boolean(out, summary->has_nan);
        if (xt_avro_put_present(out, summary->lower.data != NULL))
            xt_avro_put_bytes(out, summary->lower);
        if (xt_avro_put_present(out, summary->upper.data != NULL))
            xt_avro_put_bytes(out, summary->upper);
    }
    xt_avro_end_items(out);
}

static void put_manifest(XtBuffer *out, const XtIcebergManifest *manifest)
{
    static const XtIcebergStatus order[] = { XT_ICEBERG_ADDED, XT_ICEBERG_EXISTING, XT_ICEBERG_DELETED };

    xt_avro_put_text(out, manifest->path);
    xt_avro_put_long(out, manifest->length);
    xt_avro_put_long(out, manifest->spec_id);
    xt_avro_put_long(out, manifest->holds_deletes);
    xt_avro_put_long(out, manifest->sequence);
    xt_avro_put_long(out, manifest->min_sequence);
    xt_avro_put_long(out, manifest->snapshot_id);
    for (gsize i = 0; i < G_N_ELEMENTS(order); i++)
        xt_avro_put_long(out, manifest->files[order[i]]);
    for (gsize i = 0; i < G_N_ELEMENTS(order); i++)
        xt_avro_put_long(out, manifest->rows[order[i]]);
    put_summaries(out, manifest);
    xt_avro_put_present(out, FALSE); /* key_metadata */
}

static XtView number_text(XtArena *arena, gint64 number)
{
    char text[24];

    return xt_arena_copy(arena, xt_view(text, (gsize)g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT, number)));
}

GBytes *xt_iceberg_list_encode(const GPtrArray *list, gint32 format, const XtIcebergSnapshot *snapshot,
                               gint64 *next_row_id)
{
    g_autofree char *schema = xt_iceberg_avro_list_schema(format);
    g_auto(XtAvroWriter) writer = { 0 };
    g_auto(XtArena) arena = { 0 };
    gboolean is_first = snapshot->parent_id == XT_ICEBERG_NO_SNAPSHOT;
    const XtAvroMeta meta[] = {
        { xt_view_of("snapshot-id"), number_text(&arena, snapshot->id) },
        { xt_view_of("parent-snapshot-id"), is_first ? xt_view_of("null") : number_text(&arena, snapshot->parent_id) },
        { xt_view_of("sequence-number"), number_text(&arena, snapshot->sequence) },
        { xt_view_of("format-version"), number_text(&arena, format) },
        { xt_view_of("first-row-id"), number_text(&arena, *next_row_id) },
    };

    xt_avro_writer_start(&writer, XT_CODEC_DEFLATE, xt_view_of(schema), meta, G_N_ELEMENTS(meta) - (format < 3));
    for (guint i = 0; i < list->len; i++) {
        const XtIcebergManifest *manifest = list->pdata[i];

        put_manifest(&writer.records, manifest);
        if (format >= 3 && xt_avro_put_present(&writer.records, !manifest->holds_deletes)) {
            xt_avro_put_long(&writer.records, manifest->first_row_id >= 0 ? manifest->first_row_id : *next_row_id);
            *next_row_id += manifest->first_row_id >= 0 ? 0 : live_rows(manifest);
        }
        xt_avro_writer_end_record(&writer);
    }
    return xt_avro_writer_finish(&writer);
}
