#include "xt-hudi-forge.h"

#include <glib/gstdio.h>
#include <utime.h>

#include "xt-avro-writer.h"
#include "xt-bitmap.h"
#include "xt-calendar.h"
#include "xt-hudi-content.h"
#include "xt-hudi-log.h"
#include "xt-hudi-name.h"
#include "xt-hudi-parquet-rows.h"
#include "xt-hudi-schema.h"
#include "xt-hudi-source.h"
#include "xt-json-writer.h"

#define RECORD_OF(fields)                                                                                              \
    "{\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"id\",\"type\":\"string\"}," fields "]}"
#define TS_FIELD "{\"name\":\"ts\",\"type\":[\"null\",\"long\"]}"
#define V_FIELD "{\"name\":\"v\",\"type\":[\"null\",\"string\"]}"
#define AT_FIELD "{\"name\":\"at\",\"type\":[\"null\",{\"type\":\"long\",\"logicalType\":\"timestamp-micros\"}]}"
#define SCHEMA RECORD_OF(TS_FIELD "," V_FIELD "," AT_FIELD)
#define LOG_SCHEMA RECORD_OF(TS_FIELD "," V_FIELD)
#define PARTIAL_SCHEMA RECORD_OF(V_FIELD)

/* ---- Files ---- */

static void put_file(XtForge *forge, const char *name, XtView content)
{
    g_autofree char *path = g_build_filename(forge->folder, name, NULL);

    xt_test_write(forge->folder, name, content);
    forge->clock++;
    assert_int_equal(g_utime(path, &(struct utimbuf){ forge->clock, forge->clock }), 0);
}

static XtHudiCell text_cell(const char *text)
{
    return (XtHudiCell){ g_str_equal(text, "~") ? XT_HUDI_CELL_NULL : XT_HUDI_CELL_SET,
                         .value.bytes = xt_view_of(text) };
}

static XtHudiCell number_cell(const char *text, gint64 factor)
{
    return (XtHudiCell){ text_cell(text).state, .value.integer = g_ascii_strtoll(text, NULL, 10) * factor };
}

static void put_parquet(XtForge *forge, const char *name, XtSchema *schema, const GPtrArray *rows)
{
    g_autoptr(GBytes) content = NULL;
    g_autoptr(GError) error = NULL;

    assert_ok(xt_schema_seal(schema, &error), error);
    content = xt_hudi_content_write(schema, (const char *[]){ NULL }, rows, &(XtDigest){ 0 }, &error);
    assert_ok(content, error);
    put_file(forge, name, xt_view_of_bytes(content));
}

static void put_base(XtForge *forge, const char *name, char **rows)
{
    g_autoptr(XtAvroSchema) avro = xt_avro_schema_parse(xt_view_of(SCHEMA), NULL);
    g_autoptr(XtSchema) schema = xt_hudi_schema_from_avro(xt_avro_schema_root(avro), NULL);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);

    for (; *rows; rows++) {
        char **parts = g_strsplit(*rows, ":", 3);
        const XtHudiCell row[] = { text_cell(parts[0]), number_cell(parts[1], 1), text_cell(parts[2]),
                                   number_cell(parts[1], XT_MICROS_PER_HOUR) };

        g_ptr_array_add(texts, parts);
        g_ptr_array_add(cells, g_memdup2(row, sizeof row));
    }
    put_parquet(forge, name, schema, cells);
}

static void put_history(XtForge *forge, char **words)
{
    g_autoptr(XtSchema) schema = xt_schema_new();
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    XtHudiCell row[] = { text_cell(words[2]), text_cell(words[3]) };

    xt_field_add(schema->root, "instantTime", (XtType){ .kind = XT_TYPE_STRING });
    xt_field_add(schema->root, "completionTime", (XtType){ .kind = XT_TYPE_STRING });
    g_ptr_array_add(rows, row);
    put_parquet(forge, words[1], schema, rows);
}

/* ---- Logs ---- */

static void put_records(XtBuffer *out, char **rows, gboolean partial)
{
    xt_buffer_put_be(out, 3, 4);
    xt_buffer_put_be(out, g_strv_length(rows), 4);
    for (; *rows; rows++) {
        g_auto(GStrv) parts = g_strsplit(*rows, ":", 3);
        g_auto(XtBuffer) record = { 0 };

        xt_avro_put_text(&record, parts[0]);
        if (!partial && xt_avro_put_present(&record, !g_str_equal(parts[1], "~")))
            xt_avro_put_long(&record, g_ascii_strtoll(parts[1], NULL, 10));
        if (xt_avro_put_present(&record, !g_str_equal(parts[2], "~")))
            xt_avro_put_text(&record, parts[2]);
        xt_buffer_put_be(out, record.len, 4);
        xt_buffer_put_view(out, xt_buffer_view(&record));
    }
}

static void put_deletes(XtBuffer *out, char **keys)
{
    enum {
        INT_WRAPPER = 2,
        LONG_WRAPPER
    };
    g_auto(XtBuffer) list = { 0 };

    xt_avro_begin_items(&list, g_strv_length(keys));
    for (; *keys; keys++) {
        g_auto(GStrv) parts = g_strsplit(*keys, ":", 2);

        xt_avro_put_present(&list, TRUE);
        xt_avro_put_text(&list, parts[0]);
        xt_avro_put_present(&list, FALSE);
        xt_avro_put_long(&list, parts[1] ? LONG_WRAPPER : INT_WRAPPER);
        xt_avro_put_long(&list, parts[1] ? g_ascii_strtoll(parts[1], NULL, 10) : 0);
    }
    xt_avro_end_items(&list);
    xt_buffer_put_be(out, 3, 4);
    xt_buffer_put_be(out, list.len, 4);
    xt_buffer_put_view(out, xt_buffer_view(&list));
}

static void append_block(XtForge *forge, char **words)
{
    g_autofree char *path = g_build_filename(forge->folder, words[1], NULL), *old = NULL;
    gboolean partial = g_str_equal(words[0], "partial");
    g_auto(GStrv) times = g_strsplit(words[2], "<", 2);
    XtHudiBlock block = { .type = XT_HUDI_BLOCK_AVRO, .header[XT_HUDI_HEADER_INSTANT] = xt_view_of(times[0]) };
    g_auto(XtBuffer) content = { 0 };
    g_auto(XtBuffer) file = { 0 };
    gsize size;

    if (times[1])
        block.header[XT_HUDI_HEADER_COMPACTED_TIMES] = xt_view_of(times[1]);
    if (g_str_equal(words[0], "rollback")) {
        block.type = XT_HUDI_BLOCK_COMMAND;
        block.header[XT_HUDI_HEADER_TARGET_INSTANT] = xt_view_of(words[2]);
    } else if (g_str_equal(words[0], "delete")) {
        block.type = XT_HUDI_BLOCK_DELETE;
        put_deletes(&content, words + 3);
    } else {
        block.header[XT_HUDI_HEADER_SCHEMA] = xt_view_of(partial ? PARTIAL_SCHEMA : LOG_SCHEMA);
        block.header[XT_HUDI_HEADER_IS_PARTIAL] = xt_view_of(partial ? "true" : "false");
        put_records(&content, words + 3, partial);
    }
    if (g_file_get_contents(path, &old, &size, NULL))
        xt_buffer_put(&file, old, size);
    xt_hudi_log_put_head(&file, &block, content.len);
    xt_buffer_put_view(&file, xt_buffer_view(&content));
    xt_hudi_log_put_tail(&file, &block, content.len);
    put_file(forge, words[1], xt_buffer_view(&file));
}

/* ---- Commits ---- */

static void put_write(XtForge *forge, XtJsonWriter *json, const char *word)
{
    g_auto(GStrv) parts = g_strsplit(word, "<", 2);
    g_autofree char *path = g_build_filename(forge->folder, parts[0], NULL);
    g_autofree char *folder = g_path_get_dirname(parts[0]);
    g_autofree char *marker = g_build_filename(folder, XT_HUDI_PARTITION_MARKER, NULL);

    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        put_file(forge, parts[0], xt_view_of("rows"));
    put_file(forge, marker, xt_view_of(""));
    xt_json_begin_object(json);
    xt_json_member_string(json, "path", parts[0]);
    xt_json_member_string(json, "prevCommit", parts[1] ? parts[1] : "null");
    xt_json_member_int64(json, "fileSizeInBytes", 1);
    xt_json_end_object(json);
}

static void put_partitions(XtForge *forge, XtJsonWriter *json, char **words, gboolean replaced)
{
    xt_json_member_object(json, replaced ? "partitionToReplaceFileIds" : "partitionToWriteStats");
    for (; *words; words++) {
        XtView path = xt_view_of(*words + replaced);

        if ((**words == '-') != replaced)
            continue;
        xt_json_write_key_view(json, xt_location_folder(path));
        xt_json_begin_array(json);
        if (replaced)
            xt_json_write_view(json, xt_location_name(path));
        else
            put_write(forge, json, *words);
        xt_json_end_array(json);
    }
    xt_json_end_object(json);
}

static void put_instant(XtForge *forge, char **words)
{
    g_autofree char *name = g_strconcat(forge->has_layout_2 ? ".hoodie/timeline/" : ".hoodie/", words[0], NULL);
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);
    GHashTableIter iter;
    gpointer key, value;

    xt_json_begin_object(&json);
    put_partitions(forge, &json, words + 1, FALSE);
    put_partitions(forge, &json, words + 1, TRUE);
    xt_json_member_string(&json, "operationType", g_hash_table_lookup(forge->extra, "operation"));
    xt_json_member_object(&json, "extraMetadata");
    for (g_hash_table_iter_init(&iter, forge->extra); g_hash_table_iter_next(&iter, &key, &value);)
        xt_json_member_string(&json, key, value);
    xt_json_end_object(&json);
    xt_json_end_object(&json);
    put_file(forge, name, xt_buffer_view(&out));
}

static void run_step(XtForge *forge, char **words)
{
    g_autofree char *path = g_build_filename(forge->folder, words[1], NULL);

    if (g_ascii_isdigit(*words[0])) {
        put_instant(forge, words);
    } else if (g_str_equal(words[0], "set")) {
        forge->has_layout_2 |= g_str_equal(words[1], "hoodie.table.version=9");
        g_string_append_printf(forge->properties, "%s\n", words[1]);
        put_file(forge, ".hoodie/hoodie.properties", xt_view_of(forge->properties->str));
    } else if (g_str_equal(words[0], "extra")) {
        gsize len = strcspn(words[1], "=");

        g_hash_table_insert(forge->extra, g_strndup(words[1], len), g_strdup(words[1] + len + 1));
    } else if (g_str_equal(words[0], "put")) {
        put_file(forge, words[1], xt_view_of(words[2] ? words[2] : ""));
    } else if (g_str_equal(words[0], "rm")) {
        assert_int_equal(g_remove(path), 0);
    } else if (g_str_equal(words[0], "base")) {
        put_base(forge, words[1], words + 2);
    } else if (g_str_equal(words[0], "history")) {
        put_history(forge, words);
    } else {
        append_block(forge, words);
    }
}

void xt_forge_run(XtForge *forge, const char *script)
{
    g_auto(GStrv) steps = g_strsplit(script, "; ", -1);

    for (gsize i = 0; steps[i]; i++) {
        g_auto(GStrv) words = g_strsplit(g_strdelimit(steps[i], "'", '"'), " ", -1);

        if (words[0])
            run_step(forge, words);
    }
}

XtForge *xt_forge_new(const char *script)
{
    XtForge *forge = g_new0(XtForge, 1);

    forge->folder = xt_test_folder_new();
    forge->context = xt_context_new(2);
    forge->job = xt_job_new(forge->context, NULL, NULL, NULL);
    forge->settings = (XtSource){ .job = forge->job, .location = forge->folder };
    forge->properties = g_string_new("hoodie.table.name=t\nhoodie.table.version=6\nhoodie.table.recordkey.fields=id\n");
    forge->extra = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    xt_forge_run(forge, "set hoodie.populate.meta.fields=false; extra schema=" SCHEMA);
    xt_forge_run(forge, script);
    return forge;
}

void xt_forge_free(XtForge *forge)
{
    xt_source_close(forge->source);
    xt_job_free(forge->job);
    xt_context_free(forge->context);
    xt_test_folder_free(forge->folder);
    g_string_free(forge->properties, TRUE);
    g_hash_table_unref(forge->extra);
    g_free(forge);
}

/* ---- Reading ---- */

gboolean xt_forge_open(XtForge *forge, GError **error)
{
    static XtFormat format = { .format = "HUDI" };

    format.source = xt_hudi_source_ops;
    xt_source_close(forge->source);
    return (forge->source = xt_source_open(&format, &forge->settings, error)) != NULL;
}

static void describe_value(XtBuffer *out, const XtType *type, gboolean is_null, const XtValue *value)
{
    if (is_null)
        xt_buffer_put_byte(out, '~');
    else
        xt_value_format(type, value, out);
}

static void describe_content(XtForge *forge, XtBuffer *out, const XtSchema *schema, const XtFile *file)
{
    g_autoptr(XtTestFolder) folder = xt_test_folder_new();
    g_autofree char *path = g_build_filename(folder, file->path.text, NULL);
    g_autoptr(XtInput) input = NULL;
    g_autoptr(XtHudiParquetRows) rows = NULL;
    g_auto(XtArena) arena = { 0 };

    xt_test_write(folder, file->path.text, xt_view_of_bytes(file->content));
    input = xt_input_open(forge->job, path, -1, NULL);
    assert_non_null(rows = xt_hudi_parquet_rows_open(input, 0, (guint64)file->size, schema, NULL, NULL));
    assert_int_equal(xt_hudi_parquet_rows_count(rows), file->rows);
    for (guint64 row = 0; row < xt_hudi_parquet_rows_count(rows); row++) {
        const XtHudiCell *cells = xt_hudi_parquet_rows_read(rows, row, &arena, NULL);

        for (guint i = 0; i < 3; i++) {
            xt_buffer_put_byte(out, i > 0 ? ':' : row > 0 ? ',' : '(');
            describe_value(out, &schema->fields[i]->type, cells[i].state != XT_HUDI_CELL_SET, &cells[i].value);
        }
    }
    xt_buffer_put_byte(out, ')');
}

static char *describe_file(XtForge *forge, const XtSchema *schema, const XtFile *file)
{
    g_auto(XtBuffer) out = { 0 };
    guint64 position;

    xt_buffer_put_text(&out, file->flags & XT_FILE_REMOVED ? "-" : "");
    if (file->content)
        describe_content(forge, &out, schema, file);
    else
        xt_buffer_put_text(&out, file->path.text + strlen(forge->folder) + 1);
    for (XtBitmapIter iter = xt_bitmap_iter(file->mask); file->mask && xt_bitmap_next(&iter, &position);)
        xt_buffer_printf(&out, "x%" G_GUINT64_FORMAT, position);
    for (guint i = 0; file->spec && i < file->spec->count; i++) {
        const XtPartitionField *field = &file->spec->fields[i];

        xt_buffer_printf(&out, "{%s(%s)=", xt_transform_name(field->transform), field->source->path);
        describe_value(&out, &field->type, file->partition[i].is_null, &file->partition[i].value);
        xt_buffer_put_byte(&out, '}');
    }
    return xt_buffer_steal_text(&out);
}

static gboolean collect(XtBatch *batch, gpointer data, GError **error)
{
    g_async_queue_push(data, batch);
    return TRUE;
}

static gint compare_texts(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *xt_forge_describe(XtForge *forge, const char *token, gboolean changes, GError **error)
{
    g_autoptr(XtSnapshot) snapshot = xt_snapshot_load(forge->source, token, error);
    g_autoptr(GAsyncQueue) batches = g_async_queue_new_full((GDestroyNotify)xt_batch_free);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);

    if (!snapshot || !xt_snapshot_scan(snapshot, changes, XT_SCAN_STATS | XT_SCAN_MASKS, collect, batches, error))
        return NULL;
    for (XtBatch *batch; (batch = g_async_queue_try_pop(batches)); xt_batch_free(batch)) {
        for (guint i = 0; i < batch->count; i++)
            g_ptr_array_add(texts, describe_file(forge, snapshot->table->schema, batch->files[i]));
    }
    g_ptr_array_sort(texts, compare_texts);
    if (snapshot->operation == XT_OPERATION_COMPACT)
        g_ptr_array_add(texts, g_strdup("compact"));
    g_ptr_array_add(texts, NULL);
    return g_strjoinv(" ", (GStrv)texts->pdata);
}

void xt_forge_expect(XtForge *forge, const char *want, gint code)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *got =
        xt_forge_open(forge, &error) ? xt_forge_describe(forge, forge->source->token, FALSE, &error) : NULL;

    if (code != XT_FORGE_OK) {
        assert_error(error, (XtError)code, want);
        return;
    }
    assert_ok(got, error);
    assert_string_equal(got, want);
}
