#include "xt-hudi-commit.h"

#include "xt-avro-decode.h"
#include "xt-avro-value.h"
#include "xt-json-reader.h"
#include "xt-location.h"

#define WRITES_KEY "partitionToWriteStats"
#define REPLACED_KEY "partitionToReplaceFileIds"
#define EXTRA_KEY "extraMetadata"

/* @write borrows from the file, and has the whole path as its name. */
static void add_write(XtHudiCommit *commit, XtHudiWrite write)
{
    if (write.name.len == 0)
        return;
    write.name = xt_arena_copy(&commit->arena, xt_location_name(write.name));
    write.previous =
        xt_arena_copy(&commit->arena, xt_view_is(write.previous, "null") ? xt_view_of("") : write.previous);
    g_array_append_val(commit->writes, write);
}

static void add_replaced(XtHudiCommit *commit, XtView partition, XtView file_id)
{
    XtHudiGroupId group = { .partition = partition, .file_id = xt_arena_copy(&commit->arena, file_id) };

    g_array_append_val(commit->replaced, group);
}

static void add_extra(XtHudiCommit *commit, XtView key, XtView value)
{
    g_hash_table_insert(commit->extra, xt_view_dup(key), xt_view_dup(value));
}

/* ---- JSON, until table version 8 ---- */

static void read_json_write(XtJsonReader *json, XtHudiCommit *commit, XtView partition)
{
    XtHudiWrite write = { .partition = partition, .rows = -1, .size = -1 };
    XtView key;

    xt_json_enter_object(json);
    while (xt_json_next_nonnull_key(json, &key)) {
        if (xt_view_is(key, "path"))
            write.name = xt_json_read_string(json);
        else if (xt_view_is(key, "prevCommit"))
            write.previous = xt_json_read_string(json);
        else if (xt_view_is(key, "numWrites"))
            write.rows = xt_json_read_int64(json);
        else if (xt_view_is(key, "fileSizeInBytes"))
            write.size = xt_json_read_int64(json);
        else if (xt_view_is(key, "numInserts"))
            write.inserts = xt_json_read_int64(json);
        else if (xt_view_is(key, "numDeletes"))
            write.deletes = xt_json_read_int64(json);
    }
    add_write(commit, write);
}

static void read_json_replaced(XtJsonReader *json, XtHudiCommit *commit, XtView partition)
{
    add_replaced(commit, partition, xt_json_read_string(json));
}

static void read_json_partitions(XtJsonReader *json, XtHudiCommit *commit,
                                 void (*read_item)(XtJsonReader *, XtHudiCommit *, XtView))
{
    XtView partition;

    xt_json_enter_object(json);
    while (xt_json_next_nonnull_key(json, &partition)) {
        partition = xt_arena_copy(&commit->arena, partition);
        xt_json_enter_array(json);
        while (xt_json_next_element(json))
            read_item(json, commit, partition);
    }
}

static gboolean read_json(XtHudiCommit *commit, XtView content, XtHudiCommitParts parts, GError **error)
{
    g_auto(XtJsonReader) json = { 0 };
    XtView key;

    xt_json_reader_start(&json, content, XT_JSON_STRICT);
    xt_json_enter_object(&json);
    while (xt_json_next_nonnull_key(&json, &key)) {
        if (xt_view_is(key, WRITES_KEY) && parts == XT_HUDI_COMMIT_WHOLE) {
            read_json_partitions(&json, commit, read_json_write);
        } else if (xt_view_is(key, REPLACED_KEY) && parts == XT_HUDI_COMMIT_WHOLE) {
            read_json_partitions(&json, commit, read_json_replaced);
        } else if (xt_view_is(key, "operationType")) {
            commit->operation = xt_arena_copy(&commit->arena, xt_json_read_string(&json)).text;
        } else if (xt_view_is(key, "compacted")) {
            commit->compacted = xt_json_read_bool(&json);
        } else if (xt_view_is(key, EXTRA_KEY)) {
            xt_json_enter_object(&json);
            while (xt_json_next_nonnull_key(&json, &key))
                add_extra(commit, key, xt_json_read_string(&json));
        }
    }
    return xt_json_reader_finish(&json, error);
}

/* ---- Avro ---- */

typedef struct {
    XtHudiCommit *commit;
    XtCursor cursor;
    XtView key; /* of the map that is being read */
} AvroCommit;

typedef gboolean (*ItemFunc)(AvroCommit *avro, const XtAvroType *type, GError **error);

/* Calls @read_item for each item of an array or map, which may be null. */
static gboolean read_items(AvroCommit *avro, const XtAvroType *type, XtAvroKind kind, ItemFunc read_item,
                           GError **error)
{
    if (!xt_avro_read_branch(&avro->cursor, &type, error))
        return FALSE;
    if (type->kind == XT_AVRO_NULL)
        return TRUE;
    if (type->kind != kind)
        return xt_fail(error, XT_ERROR_CORRUPT, "expected %s, found %s", xt_avro_kind_name(kind),
                       xt_avro_kind_name(type->kind));
    for (gsize left = 0;;) {
        if (!xt_avro_next_item(&avro->cursor, type, &left, error))
            return FALSE;
        if (left == 0)
            return TRUE;
        if (kind == XT_AVRO_MAP) {
            if (!xt_avro_read_bytes(&avro->cursor, &avro->key, error))
                return FALSE;
            avro->key = xt_arena_copy(&avro->commit->arena, avro->key);
        }
        if (!read_item(avro, type->items, error))
            return FALSE;
    }
}

static gboolean read_write_field(XtCursor *cursor, const XtAvroField *field, XtHudiWrite *write, GError **error)
{
    if (g_str_equal(field->name, "path"))
        return xt_avro_read_optional_bytes(cursor, field->type, &write->name, error);
    if (g_str_equal(field->name, "prevCommit"))
        return xt_avro_read_optional_bytes(cursor, field->type, &write->previous, error);
    if (g_str_equal(field->name, "numWrites"))
        return xt_avro_read_optional_long(cursor, field->type, &write->rows, error);
    if (g_str_equal(field->name, "fileSizeInBytes"))
        return xt_avro_read_optional_long(cursor, field->type, &write->size, error);
    if (g_str_equal(field->name, "numInserts"))
        return xt_avro_read_optional_long(cursor, field->type, &write->inserts, error);
    if (g_str_equal(field->name, "numDeletes"))
        return xt_avro_read_optional_long(cursor, field->type, &write->deletes, error);
    return xt_avro_skip(cursor, field->type, error);
}

static gboolean read_avro_write(AvroCommit *avro, const XtAvroType *type, GError **error)
{
    XtHudiWrite write = { .partition = avro->key, .rows = -1, .size = -1 };

    if (!xt_avro_read_branch(&avro->cursor, &type, error))
        return FALSE;
    if (type->kind != XT_AVRO_RECORD)
        return xt_fail(error, XT_ERROR_CORRUPT, "a write stat is no record");
    for (guint i = 0; i < type->count; i++) {
        if (!read_write_field(&avro->cursor, &type->fields[i], &write, error))
            return FALSE;
    }
    add_write(avro->commit, write);
    return TRUE;
}

static gboolean read_avro_writes(AvroCommit *avro, const XtAvroType *type, GError **error)
{
    return read_items(avro, type, XT_AVRO_ARRAY, read_avro_write, error);
}

static gboolean read_avro_file_id(AvroCommit *avro, const XtAvroType *type, GError **error)
{
    XtView file_id = { 0 };

    if (!xt_avro_read_optional_bytes(&avro->cursor, type, &file_id, error))
        return FALSE;
    if (file_id.len == 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "a replaced file id is empty");
    add_replaced(avro->commit, avro->key, file_id);
    return TRUE;
}

static gboolean read_avro_replaced(AvroCommit *avro, const XtAvroType *type, GError **error)
{
    return read_items(avro, type, XT_AVRO_ARRAY, read_avro_file_id, error);
}

static gboolean read_avro_extra(AvroCommit *avro, const XtAvroType *type, GError **error)
{
    XtView value = { 0 };

    if (!xt_avro_read_optional_bytes(&avro->cursor, type, &value, error))
        return FALSE;
    add_extra(avro->commit, avro->key, value);
    return TRUE;
}

static gboolean read_avro_field(AvroCommit *avro, const XtAvroField *field, XtHudiCommitParts parts, GError **error)
{
    XtHudiCommit *commit = avro->commit;
    gboolean is_operation = g_str_equal(field->name, "operationType");
    const XtAvroValue *value;

    if (g_str_equal(field->name, WRITES_KEY) && parts == XT_HUDI_COMMIT_WHOLE)
        return read_items(avro, field->type, XT_AVRO_MAP, read_avro_writes, error);
    if (g_str_equal(field->name, REPLACED_KEY) && parts == XT_HUDI_COMMIT_WHOLE)
        return read_items(avro, field->type, XT_AVRO_MAP, read_avro_replaced, error);
    if (g_str_equal(field->name, EXTRA_KEY))
        return read_items(avro, field->type, XT_AVRO_MAP, read_avro_extra, error);
    if (!is_operation && !g_str_equal(field->name, "compacted"))
        return xt_avro_skip(&avro->cursor, field->type, error);
    if (!(value = xt_avro_decode(&avro->cursor, field->type, &commit->arena, error)))
        return FALSE;
    if (is_operation)
        commit->operation = xt_arena_copy(&commit->arena, xt_avro_as_view(value)).text;
    else
        commit->compacted = xt_avro_as_boolean(value, FALSE);
    return TRUE;
}

static gboolean read_avro(XtHudiCommit *commit, XtView content, XtHudiCommitParts parts, GError **error)
{
    g_autoptr(XtAvroReader) reader = xt_avro_reader_new(content, NULL, error);
    g_auto(XtBuffer) scratch = { 0 };
    AvroCommit avro = { .commit = commit };
    const XtAvroType *record;
    XtAvroBlock block;

    if (!reader || !xt_avro_reader_next(reader, &block, error))
        return FALSE;
    record = xt_avro_schema_root(xt_avro_reader_schema(reader));
    if (block.count != 1 || !xt_avro_find_field(record, WRITES_KEY))
        return xt_fail(error, XT_ERROR_CORRUPT, "the file does not hold one record of commit metadata");
    if (!xt_avro_block_open(&block, &scratch, &avro.cursor, error))
        return FALSE;
    for (guint i = 0; i < record->count; i++) {
        if (!read_avro_field(&avro, &record->fields[i], parts, error))
            return FALSE;
    }
    return xt_avro_block_finish(&block, &avro.cursor, error);
}

XtHudiCommit *xt_hudi_commit_parse(XtView content, XtHudiCommitParts parts, GError **error)
{
    g_autoptr(XtHudiCommit) commit = g_new0(XtHudiCommit, 1);

    commit->writes = g_array_new(FALSE, FALSE, sizeof(XtHudiWrite));
    commit->replaced = g_array_new(FALSE, FALSE, sizeof(XtHudiGroupId));
    commit->extra = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    commit->operation = "";
    commit->is_blank = content.len == 0;
    if (!commit->is_blank && !(xt_avro_is_container(content) ? read_avro : read_json)(commit, content, parts, error))
        return NULL;
    return g_steal_pointer(&commit);
}

XtHudiCommit *xt_hudi_commit_read(XtJob *job, const XtHudiTimeline *timeline, const XtHudiInstant *instant,
                                  XtHudiCommitParts parts, GError **error)
{
    g_autofree char *location = xt_hudi_timeline_locate(timeline, instant);
    g_autoptr(GBytes) content = xt_io_read(job, location, error);
    XtHudiCommit *commit;

    if (!content)
        return NULL;
    if (!(commit = xt_hudi_commit_parse(xt_view_of_bytes(content), parts, error)))
        g_prefix_error(error, "%s: ", location);
    return commit;
}

void xt_hudi_commit_free(XtHudiCommit *commit)
{
    if (!commit)
        return;
    g_array_unref(commit->writes);
    g_array_unref(commit->replaced);
    g_hash_table_unref(commit->extra);
    xt_arena_clear(&commit->arena);
    g_free(commit);
}

const char *xt_hudi_commit_extra(const XtHudiCommit *commit, const char *key)
{
    const char *value = g_hash_table_lookup(commit->extra, key);

    return value && *value ? value : NULL;
}
