#include "xt-hudi-documents.h"
#include "xt-avro-writer.h"
#include "xt-hudi-name.h"
#include "xt-json-writer.h"

#define KEY_GENERATOR_PREFIX "org.apache.hudi.keygen."
#define MOST_WRITE_STATS 1000 /* every reader parses every commit, and none needs them to read a version */
#define DRAIN_SIZE ((gsize)64 << 10)

typedef struct {
    const char *key, *value;
} Setting;

static const Setting common_settings[] = {
    { "hoodie.table.version", "6" },
    { "hoodie.timeline.layout.version", "1" },
    { "hoodie.archivelog.folder", "archived" },
    { "hoodie.populate.meta.fields", "false" },
    { "hoodie.datasource.write.drop.partition.columns", "false" },
};

static void set_all(GHashTable *values, const Setting *settings, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        if (settings[i].value)
            g_hash_table_insert(values, (gpointer)settings[i].key, (gpointer)settings[i].value);
        else
            g_hash_table_remove(values, settings[i].key);
    }
}

/* The instant in the comment shows that the file is this commit's; see XT_HUDI_STEP_RETIRE. */
static void put_settings(XtBuffer *out, const XtHudiPlan *plan, GHashTable *values)
{
    g_autofree char *checksum =
        g_strdup_printf("%u", xt_hudi_config_checksum(g_hash_table_lookup(values, "hoodie.database.name"),
                                                      g_hash_table_lookup(values, "hoodie.table.name")));
    g_autoptr(GList) keys = NULL;

    set_all(values, common_settings, G_N_ELEMENTS(common_settings));
    set_all(values, &(Setting){ "hoodie.table.checksum", checksum }, 1);
    keys = g_list_sort(g_hash_table_get_keys(values), (GCompareFunc)g_strcmp0);
    xt_buffer_printf(out, "#Written by xtkit for instant %s\n", plan->time);
    for (const GList *key = keys; key; key = key->next)
        xt_hudi_config_put(out, key->data, g_hash_table_lookup(values, key->data));
}

static const char *old_setting(const XtHudiPlan *plan, const char *key, const char *fallback)
{
    return plan->head->config ? xt_hudi_config_get(plan->head->config, key, fallback) : fallback;
}

static char *name_table(const XtHudiPlan *plan)
{
    return g_utf8_make_valid(old_setting(plan, "hoodie.table.name", plan->commit->table_name), -1);
}

static void keep_setting(gpointer key, gpointer value, gpointer values)
{
    g_hash_table_insert(values, key, value);
}

void xt_hudi_put_properties(XtBuffer *out, const XtHudiPlan *plan, const char *indexes)
{
    static const char *const generators[] = {
        KEY_GENERATOR_PREFIX "NonpartitionedKeyGenerator",
        KEY_GENERATOR_PREFIX "SimpleKeyGenerator",
        KEY_GENERATOR_PREFIX "ComplexKeyGenerator",
    };
    const XtHudiLayout *layout = plan->layout;
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *name = name_table(plan);
    g_autofree char *as_decimal = layout->as_decimal ? g_strdup_printf("%u", layout->as_decimal) : NULL;
    const char *keys = plan->course == XT_HUDI_ANEW ? "" : old_setting(plan, "hoodie.table.recordkey.fields", "");
    const Setting settings[] = {
        { "hoodie.table.name", name },
        { "hoodie.database.name", old_setting(plan, "hoodie.database.name", NULL) },
        { "hoodie.table.type", "COPY_ON_WRITE" },
        { "hoodie.table.timeline.timezone", "UTC" },
        { "hoodie.table.recordkey.fields", keys },
        { XT_HUDI_PARTITION_FIELDS_KEY, plan->notes->layout },
        { "hoodie.table.keygenerator.class", generators[strchr(keys, ',') ? 2 : MIN(layout->fields->len, 2)] },
        { "hoodie.datasource.write.hive_style_partitioning", layout->hive_style ? "true" : "false" },
        { "hoodie.datasource.write.partitionpath.urlencode", layout->url_encoded ? "true" : "false" },
        { XT_HUDI_AS_DECIMAL_KEY, as_decimal },
        { "hoodie.table.metadata.partitions", indexes },
        { "hoodie.table.metadata.partitions.inflight", "" },
        { "hoodie.table.index.defs.path", XT_HUDI_FOLDER "/" XT_HUDI_INDEX_DEFINITIONS },
    };

    if (plan->course != XT_HUDI_ANEW)
        g_hash_table_foreach(plan->head->config->values, keep_setting, values);
    set_all(values, settings, G_N_ELEMENTS(settings));
    put_settings(out, plan, values);
}

void xt_hudi_put_metadata_properties(XtBuffer *out, const XtHudiPlan *plan)
{
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *table = name_table(plan);
    g_autofree char *name = g_strconcat(table, "_metadata", NULL);
    const Setting settings[] = {
        { "hoodie.table.name", name },
        { "hoodie.table.type", "MERGE_ON_READ" },
        { "hoodie.table.base.file.format", "HFILE" },
        { "hoodie.table.recordkey.fields", "key" },
        { "hoodie.table.keygenerator.class", "org.apache.hudi.metadata.HoodieTableMetadataKeyGenerator" },
        { "hoodie.compaction.payload.class", "org.apache.hudi.metadata.HoodieMetadataPayload" },
        { "hoodie.compaction.record.merger.strategy", "eeb8d96f-b1e4-49fd-bbf8-28ac514178e5" },
    };

    set_all(values, settings, G_N_ELEMENTS(settings));
    put_settings(out, plan, values);
}

void xt_hudi_put_partition_marker(XtBuffer *out, const char *time)
{
    xt_hudi_config_put(out, "commitTime", time);
    xt_hudi_config_put(out, "partitionDepth", "1");
}

void xt_hudi_put_index_definitions(XtBuffer *out, const XtHudiPlan *plan)
{
    XtJsonWriter json = xt_json_writer(out);

    xt_json_begin_object(&json);
    xt_json_member_object(&json, "indexDefinitions");
    xt_json_member_object(&json, XT_HUDI_STATS_INDEX);
    xt_json_member_string(&json, "indexName", XT_HUDI_STATS_INDEX);
    xt_json_member_string(&json, "indexType", XT_HUDI_STATS_INDEX);
    xt_json_member_string(&json, "indexFunction", XT_HUDI_STATS_INDEX);
    xt_json_member_array(&json, "sourceFields");
    for (guint i = 0; i < plan->columns->count; i++) {
        const XtField *field = plan->columns->items[i].field;

        if (field && field->depth == 1 && field->column >= 0 && !xt_names_contain(plan->notes->unindexed, field->name))
            xt_json_write_string(&json, field->name);
    }
    xt_json_end_array(&json);
    xt_json_member_raw(&json, "indexOptions", xt_view_of("{}"));
    xt_json_end_object(&json);
    xt_json_end_object(&json);
    xt_json_end_object(&json);
}

void xt_hudi_put_metadata_commit(XtBuffer *out, gboolean compaction)
{
    XtJsonWriter json = xt_json_writer(out);

    xt_json_begin_object(&json);
    xt_json_member_raw(&json, "partitionToWriteStats", xt_view_of("{}"));
    xt_json_member_bool(&json, "compacted", compaction);
    xt_json_member_object(&json, "extraMetadata");
    xt_json_member_string(&json, XT_HUDI_SCHEMA_KEY, xt_hudi_record_schema);
    xt_json_end_object(&json);
    xt_json_member_string(&json, "operationType", compaction ? "COMPACT" : "UPSERT_PREPPED");
    xt_json_end_object(&json);
}

void xt_hudi_put_clean(XtBuffer *out, const char *time, const char *first, const char *last)
{
    static const char schema[] = "{\"type\":\"record\",\"name\":\"HoodieCleanMetadata\",\"namespace\":\"org.apache."
                                 "hudi.avro.model\",\"fields\":["
                                 "{\"name\":\"startCleanTime\",\"type\":\"string\"},"
                                 "{\"name\":\"timeTakenInMillis\",\"type\":\"long\"},"
                                 "{\"name\":\"totalFilesDeleted\",\"type\":\"int\"},"
                                 "{\"name\":\"earliestCommitToRetain\",\"type\":\"string\"},"
                                 "{\"name\":\"lastCompletedCommitTimestamp\",\"type\":\"string\"},"
                                 "{\"name\":\"partitionMetadata\",\"type\":{\"type\":\"map\",\"values\":"
                                 "{\"type\":\"record\",\"name\":\"HoodieCleanPartitionMetadata\",\"fields\":[]}}},"
                                 "{\"name\":\"version\",\"type\":\"int\"}]}";
    XtAvroFraming framing = xt_avro_framing(XT_CODEC_NONE);
    g_auto(XtBuffer) record = { 0 };

    xt_avro_put_text(&record, time);
    xt_avro_put_long(&record, 0);
    xt_avro_put_long(&record, 0);
    xt_avro_put_text(&record, first);
    xt_avro_put_text(&record, last);
    xt_avro_end_items(&record);
    xt_avro_put_long(&record, 2);
    xt_avro_put_header(out, &framing, xt_view_of(schema), NULL, 0);
    xt_avro_put_block(out, &framing, 1, xt_buffer_view(&record));
}

void xt_hudi_put_filler(XtBuffer *out, const XtHudiPlan *plan)
{
    static const char *const kept[] = { XT_WATERMARK_KEY, XT_STATE_KEY, XT_HUDI_NOTES_KEY };
    const XtHudiCommit *last = plan->head->commit;
    XtJsonWriter json = xt_json_writer(out);

    xt_json_begin_object(&json);
    xt_json_member_object(&json, "extraMetadata");
    xt_json_member_string(&json, XT_HUDI_SCHEMA_KEY,
                          plan->course == XT_HUDI_RELAY ? plan->schema
                                                        : xt_hudi_commit_extra(last, XT_HUDI_SCHEMA_KEY));
    for (gsize i = 0; i < G_N_ELEMENTS(kept); i++) {
        if (xt_hudi_commit_extra(last, kept[i]))
            xt_json_member_string(&json, kept[i], xt_hudi_commit_extra(last, kept[i]));
    }
    xt_json_member_string(&json, XT_HUDI_FILLER_KEY, plan->time);
    xt_json_end_object(&json);
    xt_json_member_string(&json, "operationType", "UNKNOWN");
    xt_json_member_raw(&json, "partitionToWriteStats", xt_view_of("{}"));
    xt_json_member_raw(&json, "partitionToReplaceFileIds", xt_view_of("{}"));
    xt_json_end_object(&json);
}

/* Writes an object of arrays, by partition. */
typedef struct {
    XtHudiDecision *decision;
    const char *time;
    XtBuffer out;
    XtJsonWriter json;
    XtBuffer partition; /* the key of the open array; empty if there is none */
} CommitWriter;

static void commit_writer_clear(CommitWriter *writer)
{
    xt_buffer_clear(&writer->out);
    xt_buffer_clear(&writer->partition);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommitWriter, commit_writer_clear)

static gboolean drain(CommitWriter *writer, gsize above, GError **error)
{
    XtView bytes = xt_buffer_view(&writer->out);

    if (bytes.len <= above)
        return TRUE;
    writer->out.len = 0;
    return xt_hudi_decision_write(writer->decision, bytes, error);
}

static void leave_partition(CommitWriter *writer)
{
    if (writer->partition.len)
        xt_json_end_array(&writer->json);
    writer->partition.len = 0;
}

static void enter_partition(CommitWriter *writer, XtView key)
{
    if (xt_view_equal(key, xt_buffer_view(&writer->partition)))
        return;
    leave_partition(writer);
    xt_buffer_put_view(&writer->partition, key);
    xt_json_write_key_view(&writer->json, xt_hudi_partition_path(key));
    xt_json_begin_array(&writer->json);
}

static gboolean write_added(const XtHudiPath *path, gpointer data, GError **error)
{
    CommitWriter *writer = data;
    XtView folder = xt_hudi_partition_path(path->partition);
    XtJsonWriter *json = &writer->json;
    g_auto(XtBuffer) external = { 0 };

    if (!(path->facts.fate & XT_HUDI_ADDED))
        return TRUE;
    xt_buffer_printf(&external, "%.*s%s", XT_VIEW_ARGS(folder), folder.len ? "/" : "");
    xt_hudi_name_put_external(&external, path->name, xt_view_of(writer->time));
    enter_partition(writer, path->partition);
    xt_json_begin_object(json);
    xt_json_member_view(json, "fileId", path->name);
    xt_json_member_view(json, "path", xt_buffer_view(&external));
    xt_json_member_view(json, "partitionPath", folder);
    xt_json_member_int64(json, "numWrites", path->facts.rows);
    xt_json_member_int64(json, "numInserts", path->facts.rows);
    xt_json_member_int64(json, "totalWriteBytes", path->facts.size);
    xt_json_member_int64(json, "fileSizeInBytes", path->facts.size);
    xt_json_end_object(json);
    return drain(writer, DRAIN_SIZE, error);
}

/* A path that is added again is not replaced, which would hide it. Its new entry supersedes the old. */
static gboolean write_replaced(const XtHudiPath *path, gpointer data, GError **error)
{
    CommitWriter *writer = data;

    if (path->facts.fate & XT_HUDI_ADDED)
        return TRUE;
    enter_partition(writer, path->partition);
    xt_json_write_view(&writer->json, path->name);
    return drain(writer, DRAIN_SIZE, error);
}

/* @func may be NULL, for no paths. */
static gboolean write_paths(CommitWriter *writer, const XtHudiPlan *plan, const char *key, XtHudiPathFunc func,
                            GError **error)
{
    xt_json_member_object(&writer->json, key);
    if (func && !xt_hudi_change_for_each(plan->change, func, writer, error))
        return FALSE;
    leave_partition(writer);
    xt_json_end_object(&writer->json);
    return TRUE;
}

gboolean xt_hudi_write_commit(XtHudiDecision *decision, const XtHudiPlan *plan, const char *operation, GError **error)
{
    gboolean describes_writes = plan->commit->additions <= MOST_WRITE_STATS;
    g_autofree char *notes = xt_hudi_notes_print(plan->notes);
    g_auto(CommitWriter) writer = { decision, plan->time };
    XtJsonWriter *json = &writer.json;

    *json = xt_json_writer(&writer.out);
    xt_json_begin_object(json);
    xt_json_member_object(json, "extraMetadata");
    xt_json_member_string(json, XT_HUDI_SCHEMA_KEY, plan->schema);
    xt_json_member_string(json, XT_WATERMARK_KEY, plan->commit->watermark);
    xt_json_member_string(json, XT_STATE_KEY, plan->commit->state);
    xt_json_member_string(json, XT_HUDI_NOTES_KEY, notes);
    xt_json_end_object(json);
    xt_json_member_string(json, "operationType", operation);
    xt_json_member_bool(json, "compacted", FALSE);
    if (!write_paths(&writer, plan, "partitionToWriteStats", describes_writes ? write_added : NULL, error) ||
        !write_paths(&writer, plan, "partitionToReplaceFileIds", plan->commit->removals ? write_replaced : NULL, error))
        return FALSE;
    xt_json_end_object(json);
    return drain(&writer, 0, error) && xt_hudi_decision_close(decision, error);
}
