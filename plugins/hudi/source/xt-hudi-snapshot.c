#include "xt-hudi-snapshot.h"

#include "xt-footer.h"
#include "xt-hudi-schema.h"
#include "xt-hudi-slice.h"

/* Where the schema comes from. */
typedef struct {
    const XtHudiInstant *instant; /* NULL for hoodie.properties */
    const char *avro;
    const char *internal;
    const XtHudiWrite *file; /* the last resort: a base file of the latest commit that wrote one */
} Origin;

/* A compaction or clustering may complete with the schema of the time when it began. */
static gboolean can_change_schema(const XtHudiCommit *commit)
{
    static const char *const services[] = { "CLUSTER", "COMPACT", "INDEX", "LOG_COMPACT", NULL };

    return !g_strv_contains(services, commit->operation);
}

static const XtHudiWrite *find_base_file(const XtHudiCommit *commit)
{
    for (guint i = 0; i < commit->writes->len; i++) {
        const XtHudiWrite *write = &g_array_index(commit->writes, XtHudiWrite, i);

        if (xt_view_is(xt_hudi_name_parse(write->name).extension, ".parquet"))
            return write;
    }
    return NULL;
}

static gboolean find_origin(XtHudiTable *source, const GPtrArray *instants, Origin *origin, GError **error)
{
    for (guint i = instants->len; i-- > 0;) {
        const XtHudiCommit *commit = xt_hudi_table_commit(source, instants->pdata[i], error);
        const char *avro = commit ? xt_hudi_commit_extra(commit, XT_HUDI_SCHEMA_KEY) : NULL;

        if (!commit)
            return FALSE;
        if (!origin->file)
            origin->file = find_base_file(commit);
        if (!avro || g_str_equal(avro, "\"null\"") || (origin->avro && !can_change_schema(commit)))
            continue;
        *origin = (Origin){ instants->pdata[i], avro, xt_hudi_commit_extra(commit, XT_HUDI_INTERNAL_SCHEMA_KEY) };
        if (can_change_schema(commit))
            return TRUE;
    }
    if (!origin->avro)
        origin->avro = xt_hudi_config_get(source->config, "hoodie.table.create.schema", NULL);
    return TRUE;
}

static XtSchema *read_file_schema(const XtHudiTable *source, const XtHudiWrite *file, GError **error)
{
    g_auto(XtBuffer) location = { 0 };
    g_autoptr(XtFooter) footer = NULL;

    if (!file) {
        xt_fail(error, XT_ERROR_REFUSED, "the Hudi table in %s has no schema yet; sync it after its first commit",
                source->root);
        return NULL;
    }
    if (!xt_hudi_locate(&location, source->root, file->partition, file->name, error) ||
        !(footer = xt_footer_read(source->job, location.text, -1, error)))
        return NULL;
    return xt_footer_schema(footer, error);
}

static gboolean is_folder_column(const XtHudiSnapshot *snapshot, const XtField *field)
{
    return snapshot->external && g_str_has_prefix(field->name, XT_HUDI_FOLDER_COLUMN);
}

/* Returns: (transfer full): @stored, sealed, as readers show it. They take a dropped partition column for a string. */
static XtSchema *show_schema(const XtHudiSnapshot *snapshot, const XtSchema *stored, GError **error)
{
    g_autoptr(XtSchema) schema = xt_schema_new();

    for (guint i = 0; i < stored->root->child_count; i++) {
        if (!is_folder_column(snapshot, stored->root->children[i]))
            xt_field_add_copy(schema->root, stored->root->children[i]);
    }
    for (guint i = 0; i < stored->root->dropped->len; i++)
        xt_field_add_dropped(schema->root, stored->root->dropped->pdata[i]);
    for (gsize i = 0; snapshot->unstored[i]; i++) {
        if (!xt_schema_find_path(schema, snapshot->unstored[i]))
            xt_field_add(schema->root, snapshot->unstored[i], (XtType){ .kind = XT_TYPE_STRING });
    }
    return xt_schema_seal(schema, error) ? g_steal_pointer(&schema) : NULL;
}

static XtSchema *read_schema(XtHudiSnapshot *snapshot, const Origin *origin, XtAvroSchema **avro, GError **error)
{
    XtHudiTable *source = snapshot->source;
    g_autoptr(XtSchema) stored = NULL;

    if (!origin->avro)
        stored = read_file_schema(source, origin->file, error);
    else if ((*avro = xt_avro_schema_parse(xt_view_of(origin->avro), error)))
        stored = (source->config->meta_fields ? xt_hudi_schema_with_meta_columns
                                              : xt_hudi_schema_from_avro)(xt_avro_schema_root(*avro), error);
    if (stored && origin->internal &&
        !(snapshot->evolution = xt_hudi_evolution_read(source, snapshot->version, origin->internal, stored, error)))
        return NULL;
    return stored ? show_schema(snapshot, stored, error) : NULL;
}

static void blame_origin(const XtHudiTable *source, const Origin *origin, GError **error)
{
    if (origin->instant)
        g_prefix_error(error, "the schema in %s/%s: ", source->timeline->folder, origin->instant->file->name);
    else if (origin->avro)
        g_prefix_error(error, "the schema in %s/" XT_HUDI_CONFIG_FILE ": ", source->root);
}

static void add_keys(XtTable *table, const XtHudiConfig *config)
{
    g_auto(GStrv) names = xt_hudi_config_list(config, "hoodie.table.recordkey.fields");

    for (gsize i = 0; names[i]; i++) {
        XtField *key = xt_schema_find_path(table->schema, names[i]);

        if (!key || key->column < 0 || g_ptr_array_find(table->keys, key, NULL)) {
            g_ptr_array_set_size(table->keys, 0);
            return;
        }
        g_ptr_array_add(table->keys, key);
    }
}

static gboolean load_table(XtHudiSnapshot *snapshot, XtSnapshot *loaded, GError **error)
{
    XtHudiTable *source = snapshot->source;
    const XtHudiConfig *config = source->config;
    g_autoptr(GPtrArray) instants = xt_hudi_table_list_commits(source, snapshot->version);
    g_autoptr(XtAvroSchema) avro = NULL;
    g_autoptr(XtSchema) schema = NULL;
    Origin origin = { 0 };

    snapshot->unstored = config->drops_partition_columns ? xt_hudi_partition_fields(config) : g_new0(char *, 1);
    if (!xt_hudi_table_is_external(source, &snapshot->external, error) ||
        !find_origin(source, instants, &origin, error))
        return FALSE;
    if (!(schema = read_schema(snapshot, &origin, &avro, error))) {
        blame_origin(source, &origin, error);
        return FALSE;
    }
    snapshot->avro = origin.avro;
    snapshot->table = loaded->table = xt_table_new(schema);
    loaded->table->name = g_strdup(xt_hudi_config_get(config, "hoodie.table.name", NULL));
    add_keys(loaded->table, config);
    snapshot->rules = xt_hudi_rules_new(config, schema, avro ? xt_avro_schema_root(avro) : NULL, &snapshot->no_rules);
    snapshot->partitioning = xt_hudi_partitioning_new(loaded->source, config, snapshot->external, loaded->table, error);
    return snapshot->partitioning != NULL;
}

static void set_watermark(XtSnapshot *loaded, const XtHudiRevision *version)
{
    loaded->version = g_strdup(*version->last_instant ? version->last_instant : "0");
    if (!xt_hudi_time_parse(xt_view_of(version->last_instant), &loaded->time_ms))
        loaded->time_ms = 0;
    for (gsize i = 0; i < version->timeline->count; i++) {
        const XtHudiInstant *instant = &version->timeline->instants[i];
        gboolean is_done = xt_hudi_instant_writes(instant) ? xt_hudi_revision_has(version, instant)
                                                           : instant->state == XT_HUDI_COMPLETED;
        gint64 ms;

        if (!is_done && strcmp(instant->time, version->last_instant) < 0 &&
            xt_hudi_time_parse(xt_view_of(instant->time), &ms))
            g_array_append_val(loaded->pending_ms, ms);
    }
}

gboolean xt_hudi_snapshot_load(XtSnapshot *loaded, GError **error)
{
    XtHudiSnapshot *snapshot = loaded->data = g_new0(XtHudiSnapshot, 1);
    XtHudiTable *source = snapshot->source = loaded->source->data;
    const char *salt = xt_hudi_config_get(source->config, "hoodie.table.create.schema", "");

    snapshot->avro_cache = xt_avro_cache_new();
    snapshot->merges = xt_hudi_merge_cache_new();
    snapshot->version = source->newest;
    if (!g_str_equal(loaded->token, source->newest->token) &&
        !(snapshot->version = snapshot->older = xt_hudi_revision_recall(source->timeline, loaded->token, salt, error)))
        return xt_error_recode(error, XT_ERROR_REPLAN, XT_ERROR_NOT_FOUND);
    set_watermark(loaded, snapshot->version);
    return load_table(snapshot, loaded, error);
}

void xt_hudi_snapshot_unload(XtSnapshot *loaded)
{
    XtHudiSnapshot *snapshot = g_steal_pointer(&loaded->data);

    if (!snapshot)
        return;
    xt_hudi_rules_free(snapshot->rules);
    g_clear_error(&snapshot->no_rules);
    xt_hudi_partitioning_free(snapshot->partitioning);
    xt_hudi_evolution_free(snapshot->evolution);
    xt_hudi_revision_free(snapshot->older);
    xt_hudi_merge_cache_free(snapshot->merges);
    xt_avro_cache_free(snapshot->avro_cache);
    g_strfreev(snapshot->unstored);
    g_free(snapshot);
}

void xt_hudi_snapshot_describe(const XtHudiSnapshot *snapshot, XtView name, XtFile *file)
{
    XtHudiName parts = xt_hudi_name_parse(name);

    if (xt_view_has_suffix(parts.kind == XT_HUDI_NAME_EXTERNAL ? parts.file_id : name, ".orc"))
        file->format = XT_FORMAT_ORC;
    file->written_schema = xt_hudi_evolution_at(snapshot->evolution, parts.time);
}
