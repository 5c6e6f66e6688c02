/* The source for Apache Paimon tables. */
#include "xt-paimon-cataloging.h"
#include "xt-paimon-insight.h"
#include "xt-paimon-scan.h"

typedef struct {
    XtPaimonLog *log;
    XtPaimonMerger *merger;
    GHashTable *predecessors; /* from each token that history() gave to the one before it */
} Table;

static gboolean probe(XtJob *job, const char *location, XtPresence *presence, GError **error)
{
    gboolean exists;

    if (!xt_paimon_log_exists(job, location, &exists, error))
        return FALSE;
    *presence = exists ? XT_PRESENCE_NATIVE : XT_PRESENCE_NONE;
    return TRUE;
}

static gboolean open_table(XtSource *source, GError **error)
{
    Table *table = source->data = g_new0(Table, 1);
    gboolean at_data_path = FALSE; /* where XTable looks for it */
    const GPtrArray *schemas;

    table->merger = xt_paimon_merger_new();
    table->predecessors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (source->data_path && !xt_paimon_log_exists(source->job, source->data_path, &at_data_path, error))
        return FALSE;
    table->log = xt_paimon_log_open(source->job, at_data_path ? source->data_path : source->location, error);
    if (!table->log)
        return FALSE;
    schemas = table->log->schemas;
    source->root = g_strdup(table->log->root);
    /* Paimon gives a table no id, but its first schema holds the time of its making. */
    source->identity = xt_digest_text(((const XtPaimonSchema *)schemas->pdata[0])->digest);
    source->token = xt_paimon_token_text(table->log->newest, schemas->pdata[schemas->len - 1]);
    return TRUE;
}

static void close_table(XtSource *source)
{
    Table *table = g_steal_pointer(&source->data);

    if (!table)
        return;
    g_clear_pointer(&table->log, xt_paimon_log_free);
    xt_paimon_merger_free(table->merger);
    g_hash_table_unref(table->predecessors);
    g_free(table);
}

typedef struct {
    const XtPaimonVersion *version;
    gint hidden;
} Census;

static gboolean count_hidden(const XtPaimonEntry *entries, gsize count, gpointer data, GError **error)
{
    Census *census = data;
    gint hidden = 0;

    for (gsize i = 0; i < count; i++)
        hidden += !xt_paimon_version_shows(census->version, &entries[i]);
    g_atomic_int_add(&census->hidden, hidden);
    return TRUE;
}

static gboolean warn_of_hidden_files(const XtPaimonVersion *version, GError **error)
{
    const XtPaimonLog *log = version->log;
    g_autoptr(XtPaimonManifests) manifests = xt_paimon_manifests_read(
        log->job, log->root, &version->snapshot->base_list, &version->snapshot->delta_list, error);
    Census census = { version, 0 };

    if (!manifests || !xt_paimon_manifests_live(manifests, count_hidden, &census, error))
        return FALSE;
    if (census.hidden)
        xt_job_warn(log->job,
                    "--view read-optimized left out %d data file%s that no full compaction has reached, so the targets "
                    "lack the changes in %s",
                    census.hidden, census.hidden == 1 ? "" : "s", census.hidden == 1 ? "it" : "them");
    return TRUE;
}

static void warn_of_null_structs(XtJob *job, const XtSchema *schema)
{
    for (guint i = 0; i < schema->field_count; i++) {
        const XtField *field = schema->fields[i];
        gboolean may_be_hollow = field->type.kind == XT_TYPE_STRUCT && !field->required;

        for (guint child = 0; child < field->child_count; child++)
            may_be_hollow &= !field->children[child]->required;
        if (may_be_hollow) {
            xt_job_warn(
                job,
                "where all members of a struct such as %s are null, Paimon before 1.1 shows the struct as null; "
                "readers of the targets show what the files hold, which may be a struct of nulls",
                field->path);
            return;
        }
    }
}

/* Engines also commit deletes and updates of an append table as compactions. Their mark is a change in the number of
 * rows, or a deletion vector. */
static gboolean only_compacts(const XtPaimonVersion *version)
{
    const XtPaimonSnapshot *snapshot = version->snapshot;

    if (!snapshot->is_compaction || !version->rules->compaction_keeps_rows)
        return FALSE;
    return version->rules->engine != XT_PAIMON_KEEP_ALL ||
           (snapshot->rows_gained == 0 && !(version->rules->has_vectors && snapshot->index_manifest));
}

static gboolean load(XtSnapshot *snapshot, GError **error)
{
    const XtSource *source = snapshot->source;
    const Table *table = source->data;
    XtPaimonVersion *version;

    if (!xt_paimon_log_read_schemas(table->log, error))
        return FALSE;
    snapshot->data = version = xt_paimon_version_load(table->log, snapshot->token, source->read_optimized, error);
    if (!version || !xt_paimon_rules_check_defaults(source->job, version->schema, error))
        return FALSE;
    snapshot->table = xt_paimon_version_table(version);
    snapshot->version = g_strdup_printf("%" G_GINT64_FORMAT, version->snapshot->id);
    snapshot->watermark_id = g_strdup_printf("%" G_GINT64_FORMAT, version->snapshot->commit_identifier);
    snapshot->time_ms = version->snapshot->id ? version->snapshot->time_ms : version->schema->time_ms;
    if (only_compacts(version) && version->snapshot->schema_id == version->schema->id)
        snapshot->operation = XT_OPERATION_COMPACT;
    if (!g_str_equal(snapshot->token, source->token))
        return TRUE;
    if (version->snapshot->is_before_1_1)
        warn_of_null_structs(source->job, version->fields);
    return !source->read_optimized || version->rules->engine == XT_PAIMON_KEEP_ALL ||
           warn_of_hidden_files(version, error);
}

static void unload(XtSnapshot *snapshot)
{
    g_clear_pointer(&snapshot->data, xt_paimon_version_free);
}

static gboolean scan_files(XtSnapshot *snapshot, XtScan *scan, GError **error)
{
    const Table *table = snapshot->source->data;

    return xt_paimon_scan_all(&(XtPaimonScan){ snapshot->data, snapshot->table, table->merger, scan }, error);
}

static gboolean history(XtSource *source, const char *since, guint limit, GPtrArray *tokens, GError **error)
{
    const Table *table = source->data;

    if (!xt_paimon_log_history(table->log, since, limit, tokens, error))
        return FALSE;
    for (guint i = 0; i < tokens->len; i++)
        g_hash_table_insert(table->predecessors, g_strdup(tokens->pdata[i]),
                            g_strdup(i ? tokens->pdata[i - 1] : since));
    return TRUE;
}

static gboolean changes(XtSnapshot *snapshot, XtScan *scan, GError **error)
{
    const Table *table = snapshot->source->data;
    const char *token = g_hash_table_lookup(table->predecessors, snapshot->token);
    g_autoptr(XtPaimonVersion) previous =
        token ? xt_paimon_version_load(table->log, token, snapshot->source->read_optimized, NULL) : NULL;

    if (!previous)
        return xt_fail(error, XT_ERROR_REPLAN, "the version before snapshot %s cannot be read", snapshot->version);
    return xt_paimon_scan_changes(&(XtPaimonScan){ snapshot->data, snapshot->table, table->merger, scan }, previous,
                                  error);
}

static const XtSourceOps source_ops = {
    .struct_size = sizeof(XtSourceOps),
    .probe = probe,
    .open = open_table,
    .close = close_table,
    .load = load,
    .unload = unload,
    .scan = scan_files,
    .history = history,
    .changes = changes,
};

static gboolean versions(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data, GError **error)
{
    return xt_paimon_versions(((const Table *)source->data)->log, flags, func, data, error);
}

static const XtInsightOps insight_ops = {
    .struct_size = sizeof(XtInsightOps),
    .versions = versions,
    .manifests = xt_paimon_list_manifests,
    .knows_file = xt_paimon_knows_file,
    .dump = xt_paimon_dump,
};

const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "PAIMON",
    .source = &source_ops,
    .insight = &insight_ops,
    .cataloging = &xt_paimon_cataloging_ops,
};
