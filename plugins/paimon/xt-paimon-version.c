#include "xt-paimon-version.h"

XtPaimonVersion *xt_paimon_version_load(const XtPaimonLog *log, const char *token, gboolean read_optimized,
                                        GError **error)
{
    g_autoptr(XtPaimonVersion) version = g_new0(XtPaimonVersion, 1);
    XtPaimonToken wanted = { 0 };
    gint position = xt_paimon_token_parse(token, &wanted) ? xt_paimon_log_find_schema(log, wanted.schema_id) : -1;

    version->log = log;
    version->read_optimized = read_optimized;
    version->layouts = g_new0(XtPaimonLayout *, log->schemas->len);
    if (position >= 0 && !(version->snapshot = xt_paimon_log_read_snapshot(log, wanted.snapshot_id, error)))
        return NULL;
    if (position < 0 || version->snapshot->fingerprint != wanted.snapshot_fingerprint ||
        ((const XtPaimonSchema *)log->schemas->pdata[position])->digest.low != wanted.schema_fingerprint) {
        xt_fail(error, XT_ERROR_NOT_FOUND, "snapshot %" G_GINT64_FORMAT " of %s was rolled back; sync again",
                wanted.snapshot_id, log->root);
        return NULL;
    }
    version->schema = log->schemas->pdata[position];
    version->folders = xt_paimon_folders_new(log->job, log->root, version->schema);
    version->rules = xt_paimon_rules_new(version->schema, read_optimized, error);
    if (version->rules)
        version->fields = xt_paimon_schema_with_history((const XtPaimonSchema *const *)log->schemas->pdata,
                                                        (guint)position + 1, error);
    return version->fields ? g_steal_pointer(&version) : NULL;
}

void xt_paimon_version_free(XtPaimonVersion *version)
{
    for (guint i = 0; i < version->log->schemas->len; i++)
        g_clear_pointer(&version->layouts[i], xt_paimon_layout_free);
    g_free(version->layouts);
    g_clear_pointer(&version->folders, xt_paimon_folders_free);
    g_clear_pointer(&version->fields, xt_schema_unref);
    g_clear_pointer(&version->rules, xt_paimon_rules_free);
    g_clear_pointer(&version->snapshot, xt_paimon_snapshot_free);
    g_free(version);
}

XtTable *xt_paimon_version_table(const XtPaimonVersion *version)
{
    const XtPaimonSchema *schema = version->schema;
    XtTable *table = xt_table_new(version->fields);
    XtSpec *spec = xt_table_add_spec(table);

    table->match = XT_MATCH_ID;
    table->comment = schema->comment && *schema->comment ? g_strdup(schema->comment) : NULL;
    for (guint i = 0; i < schema->partition.count; i++)
        xt_spec_add(spec, version->fields->fields[schema->partition.fields[i]->index], XT_TRANSFORM_IDENTITY, 0);
    for (guint i = 0; i < schema->primary_key.count; i++)
        g_ptr_array_add(table->keys, version->fields->fields[schema->primary_key.fields[i]->index]);
    return table;
}

const XtPaimonLayout *xt_paimon_version_layout(const XtPaimonVersion *version, gint64 schema_id, GError **error)
{
    const XtPaimonLog *log = version->log;
    gint position = xt_paimon_log_find_schema(log, schema_id);
    XtPaimonLayout *layout;

    if (position < 0) {
        xt_fail(error, XT_ERROR_CORRUPT, "a file was written with %s/schema/schema-%" G_GINT64_FORMAT ", which is gone",
                log->root, schema_id);
        return NULL;
    }
    layout = g_atomic_pointer_get(&version->layouts[position]);
    if (layout)
        return layout;
    layout =
        xt_paimon_layout_new(log->schemas->pdata[position], version->schema, version->fields, version->rules, error);
    if (!layout || g_atomic_pointer_compare_and_exchange(&version->layouts[position], NULL, layout))
        return layout;
    xt_paimon_layout_free(layout);
    return g_atomic_pointer_get(&version->layouts[position]);
}

XtPaimonVectors *xt_paimon_version_vectors(const XtPaimonVersion *version, GError **error)
{
    const char *index_manifest = version->rules->has_vectors ? version->snapshot->index_manifest : NULL;

    return xt_paimon_vectors_read(version->log->job, version->log->root, index_manifest, error);
}

gboolean xt_paimon_version_shows(const XtPaimonVersion *version, const XtPaimonEntry *entry)
{
    const XtPaimonRules *rules = version->rules;

    if (entry->bucket < 0)
        return rules->reads_postponed;
    return entry->level >= rules->lowest_level && entry->level <= rules->highest_level;
}

static gboolean find_format(XtView name, XtFileFormat *format)
{
    static const char *const suffixes[] = {
        [XT_FORMAT_PARQUET] = ".parquet", [XT_FORMAT_ORC] = ".orc", [XT_FORMAT_AVRO] = ".avro"
    };

    for (gsize i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (xt_view_has_suffix(name, suffixes[i])) {
            *format = (XtFileFormat)i;
            return TRUE;
        }
    }
    return FALSE;
}

gboolean xt_paimon_part_locate(const XtPaimonVersion *version, XtPaimonPart *part, XtArena *arena, XtBuffer *scratch,
                               GError **error)
{
    const XtPaimonEntry *entry = part->entry;

    if (entry->bucket < 0)
        return xt_fail(
            error, XT_ERROR_REFUSED,
            "%.*s still waits for its bucket, and postpone.merge-on-read shows it; " XT_PAIMON_COMPACT_ADVICE,
            XT_VIEW_ARGS(entry->name));
    if (!find_format(entry->name, &part->format))
        return xt_fail(
            error, XT_ERROR_REFUSED,
            "the data file %.*s is not Parquet, ORC or Avro; set file.format to parquet and rewrite the table",
            XT_VIEW_ARGS(entry->name));
    if (!part->partition || !xt_view_equal(part->partition->row, entry->partition))
        part->partition = xt_paimon_folders_partition(version->folders, entry->partition, error);
    if (!part->partition || !(part->layout = xt_paimon_version_layout(version, entry->schema_id, error)))
        return FALSE;
    scratch->len = 0;
    if (entry->external_path.len
            ? !xt_location_resolve(scratch, version->log->root, entry->external_path, error)
            : !xt_paimon_folders_locate(version->folders, part->partition, entry->bucket, entry->name, scratch, error))
        return FALSE;
    part->path = xt_arena_copy(arena, xt_buffer_view(scratch));
    return TRUE;
}

static gboolean locate_index(const XtPaimonVersion *version, const XtPaimonPart *part, XtBuffer *location,
                             GError **error)
{
    const XtPaimonVector *vector = part->vector;
    g_autofree char *folder = xt_location_join(version->log->root, "index");

    if (vector->external_path.len)
        return xt_location_resolve(location, version->log->root, vector->external_path, error);
    if (xt_paimon_schema_flag(version->schema, "index-file-in-data-file-dir"))
        return xt_paimon_folders_locate(version->folders, part->partition, vector->bucket, vector->index_name, location,
                                        error);
    return xt_location_resolve(location, folder, vector->index_name, error);
}

gboolean xt_paimon_part_load_vector(const XtPaimonVersion *version, XtPaimonPart *part, GError **error)
{
    g_auto(XtBuffer) location = { 0 };

    if (!part->vector)
        return TRUE;
    if (!locate_index(version, part, &location, error))
        return FALSE;
    part->mask =
        xt_paimon_vector_load(version->log->job, xt_buffer_text(&location), part->vector, part->entry->rows, error);
    if (!part->mask)
        return FALSE;
    if (xt_bitmap_cardinality(part->mask) == 0)
        g_clear_pointer(&part->mask, xt_bitmap_unref);
    return TRUE;
}

static gboolean check_instants(XtJob *job, const XtPaimonPart *part, GError **error)
{
    const XtPaimonLayout *layout = part->layout;
    const char *legacy = xt_paimon_schema_option(layout->written, "orc.timestamp-ltz.legacy.type", "true");

    if (part->format == XT_FORMAT_AVRO)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "%s holds the column %s as Avro's local-timestamp, which Iceberg's readers reject; set "
                       "file.format to parquet and rewrite the table with INSERT OVERWRITE",
                       part->path.text, layout->instant);
    if (g_ascii_strcasecmp(legacy, "false") != 0)
        xt_job_warn(job,
                    "in ORC files, Paimon shifts the column %s by its writer's time zone, so other formats read it "
                    "right only if that was UTC; orc.timestamp-ltz.legacy.type=false stops that for new tables",
                    layout->instant);
    return TRUE;
}

gboolean xt_paimon_part_check(XtJob *job, const XtPaimonPart *part, GError **error)
{
    if (part->layout->cast)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "the column %s has changed its type since %s was written, and only Paimon converts the old "
                       "values; rewrite the table with INSERT OVERWRITE",
                       part->layout->cast, part->path.text);
    if (part->layout->clash && part->format != XT_FORMAT_PARQUET)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "two columns have had the name %s, and other formats find columns in %s by name; set "
                       "file.format to parquet and rewrite the table with INSERT OVERWRITE",
                       part->layout->clash, part->path.text);
    return part->format == XT_FORMAT_PARQUET || !part->layout->instant || check_instants(job, part, error);
}

void xt_paimon_part_clear(XtPaimonPart *part)
{
    g_clear_pointer(&part->mask, xt_bitmap_unref);
}
