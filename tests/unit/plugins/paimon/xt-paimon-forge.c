#include "xt-paimon-forge.h"

#include <glib/gstdio.h>

#include "xt-avro-writer.h"
#include "xt-paimon-test.h"
#include "xt-parquet-writer.h"
#include "xt-roaring.h"

#define MAX_SNAPSHOTS 16
#define NAMES 128
#define KIND_DELETE 3

#define MEMBER(name, type) "{\"name\":\"" name "\",\"type\":" type "}"
#define NUMBER(name) MEMBER(name, "\"long\"") ","
#define BYTES(name) MEMBER(name, "\"bytes\"") ","
#define RECORD(name, members) "{\"type\":\"record\",\"name\":\"" name "\",\"fields\":[" members "]}"
#define LAST(name) MEMBER(name, "\"long\"")
#define PLACE NUMBER("_KIND") BYTES("_PARTITION") NUMBER("_BUCKET")
#define COUNTS NUMBER("_FILE_SIZE") NUMBER("_ROW_COUNT") NUMBER("_DELETE_ROW_COUNT") NUMBER("_SCHEMA_ID")
#define FILE_RECORD RECORD("f", BYTES("_FILE_NAME") BYTES("_MIN_KEY") BYTES("_MAX_KEY") COUNTS LAST("_LEVEL"))
#define RANGES "{\"type\":\"array\",\"items\":" RECORD("v", BYTES("f0") NUMBER("f1") LAST("f2")) "}"

static const char list_schema[] =
    RECORD("r", BYTES("_FILE_NAME") NUMBER("_NUM_ADDED_FILES") LAST("_NUM_DELETED_FILES"));
static const char manifest_schema[] = RECORD("r", PLACE MEMBER("_FILE", FILE_RECORD));
static const char index_schema[] =
    RECORD("r", PLACE BYTES("_INDEX_TYPE") BYTES("_FILE_NAME") MEMBER("_DELETIONS_VECTORS_RANGES", RANGES));

typedef struct {
    gint64 size, rows, retractions, min_key, max_key;
    gint64 index_file, vector_length; /* 0 if it has no vector */
} File;

typedef struct {
    gint64 name, added, deleted;
} Manifest;

struct XtPaimonForge {
    XtTestFolder *root;
    const char *key;
    int schemas, snapshots;
    gint64 serial; /* for sequence numbers, and for names of files */
    File files[NAMES];
    Manifest manifests[MAX_SNAPSHOTS];
};

XtPaimonForge *xt_paimon_forge_new(const char *key, const char *options)
{
    XtPaimonForge *forge = g_new0(XtPaimonForge, 1);

    forge->root = xt_test_folder_new();
    forge->key = key;
    xt_paimon_forge_add_schema(forge, options);
    return forge;
}

const char *xt_paimon_forge_root(const XtPaimonForge *forge)
{
    return forge->root;
}

void xt_paimon_forge_free(XtPaimonForge *forge)
{
    xt_test_folder_free(forge->root);
    g_free(forge);
}

static void write_numbered(const XtPaimonForge *forge, const char *prefix, gint64 number, XtView content)
{
    g_autofree char *name = g_strdup_printf("%s-%" G_GINT64_FORMAT, prefix, number);

    xt_test_write(forge->root, name, content);
}

void xt_paimon_forge_add_schema(XtPaimonForge *forge, const char *options)
{
    g_autofree char *text = xt_paimon_test_schema(
        forge->schemas, "{'id':0,'name':'k','type':'INT'},{'id':1,'name':'s','type':'INT'}", "", forge->key, options);

    write_numbered(forge, "schema/schema", forge->schemas++, xt_view_of(text));
}

void xt_paimon_forge_delete(const XtPaimonForge *forge, const char *name)
{
    g_autofree char *path = g_build_filename(forge->root, name, NULL);

    assert_int_equal(g_unlink(path), 0);
}

void xt_paimon_forge_roll_back(XtPaimonForge *forge)
{
    g_autofree char *name = g_strdup_printf("snapshot/snapshot-%d", forge->snapshots--);

    xt_paimon_forge_delete(forge, name);
}

static void put_row(XtPaimonForge *forge, XtParquetBatch *batch, File *file, const char *text)
{
    gint64 key = ABS(g_ascii_strtoll(text, NULL, 10));
    const char *slash = strchr(text, '/');

    xt_parquet_put_int64(xt_parquet_batch_sink(batch, 0), 0, ++forge->serial);
    xt_parquet_put_int32(xt_parquet_batch_sink(batch, 1), 0, *text == '-' ? KIND_DELETE : 0);
    xt_parquet_put_int32(xt_parquet_batch_sink(batch, 2), 0, (gint32)key);
    if (slash)
        xt_parquet_put_int32(xt_parquet_batch_sink(batch, 3), 0, (gint32)g_ascii_strtoll(slash + 1, NULL, 10));
    else
        xt_parquet_put_null(xt_parquet_batch_sink(batch, 3), 0, 0);
    file->retractions += *text == '-';
    file->min_key = file->rows++ ? file->min_key : key;
    file->max_key = key;
}

static void write_data(XtPaimonForge *forge, char name, GStrv rows)
{
    static const char *const columns[] = { "_SEQUENCE_NUMBER", "_VALUE_KIND", "k", "s" };
    g_autoptr(XtParquetSchema) schema = xt_parquet_schema_new();
    g_autofree char *path = g_strdup_printf("bucket-%d/%c.parquet", g_ascii_isupper(name), name);
    g_auto(XtBuffer) content = { 0 };
    g_autoptr(XtParquetBatch) batch = NULL;
    g_autoptr(XtParquetWriter) writer = NULL;
    File *file = &forge->files[(int)name];

    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        xt_parquet_schema_add(
            schema, NULL,
            &(XtParquetField){ xt_view_of(columns[i]), XT_PARQUET_OPTIONAL, i ? XT_PARQUET_INT32 : XT_PARQUET_INT64 });
    assert_true(xt_parquet_schema_finish(schema, NULL));
    batch = xt_parquet_batch_new(schema, &(XtParquetOptions){ 0 });
    for (char **row = rows; *row; row++)
        put_row(forge, batch, file, *row);
    writer = xt_parquet_writer_new_for_buffer(schema, &content);
    assert_true(xt_parquet_writer_append(writer, batch, NULL) && xt_parquet_writer_finish(writer, NULL));
    xt_test_write(forge->root, path, xt_buffer_view(&content));
    file->size = (gint64)content.len;
}

/* Paimon's magic number, and what the 64-bit form holds after its count and its one key. */
static void put_narrow_blob(XtBuffer *out, const XtBitmap *bitmap)
{
    g_auto(XtBuffer) wide = { 0 }, vector = { 0 };

    xt_roaring_write64(&wide, bitmap);
    assert_true(wide.len > 12);
    xt_buffer_put_be(&vector, 1581511376, 4);
    xt_buffer_put(&vector, wide.data + 12, wide.len - 12);
    xt_buffer_put_be(out, vector.len, 4);
    xt_buffer_put_view(out, xt_buffer_view(&vector));
    xt_buffer_put_be(out, xt_crc32(0, xt_buffer_view(&vector)), 4);
}

static void write_vector(XtPaimonForge *forge, char name, GStrv positions, gboolean is_wide)
{
    g_autoptr(XtBitmap) dead = xt_bitmap_new();
    g_auto(XtBuffer) content = { 0 };
    File *file = &forge->files[(int)name];

    for (char **position = positions; *position; position++)
        xt_bitmap_add(dead, g_ascii_strtoull(*position, NULL, 10));
    xt_buffer_put_byte(&content, 1);
    if (is_wide)
        xt_roaring_write_blob(&content, dead);
    else
        put_narrow_blob(&content, dead);
    file->index_file = ++forge->serial;
    file->vector_length = (gint64)content.len - 1 - (is_wide ? 0 : XT_ROARING_BLOB_OVERHEAD);
    write_numbered(forge, "index/index", file->index_file, xt_buffer_view(&content));
}

static void put_binary_row(XtBuffer *out, gsize count, gint64 value)
{
    xt_avro_put_long(out, 12 + 8 * (gint64)count);
    xt_buffer_put_be(out, count, 4);
    xt_buffer_put_le(out, 0, 8);
    if (count)
        xt_buffer_put_le(out, (guint64)value, 8);
}

static void put_place(XtBuffer *out, gboolean deletes, char name)
{
    xt_avro_put_long(out, deletes);
    put_binary_row(out, 0, 0);
    xt_avro_put_long(out, g_ascii_isupper(name));
}

static void put_data_name(XtBuffer *out, char name)
{
    g_autofree char *text = g_strdup_printf("%c.parquet", name);

    xt_avro_put_text(out, text);
}

static void put_numbered(XtBuffer *out, const char *prefix, gint64 number)
{
    g_autofree char *text = g_strdup_printf("%s-%" G_GINT64_FORMAT, prefix, number);

    xt_avro_put_text(out, text);
}

static void put_entry(const XtPaimonForge *forge, XtAvroWriter *manifest, const char *word)
{
    const File *file = &forge->files[(int)word[1]];
    const gint64 numbers[] = { file->size, file->rows, file->retractions, 0, word[2] - '0' };

    put_place(&manifest->records, word[0] == '-', word[1]);
    put_data_name(&manifest->records, word[1]);
    put_binary_row(&manifest->records, 1, file->min_key);
    put_binary_row(&manifest->records, 1, file->max_key);
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        xt_avro_put_long(&manifest->records, numbers[i]);
    xt_avro_writer_end_record(manifest);
}

/* Returns: the number in its name. */
static gint64 finish_manifest(XtPaimonForge *forge, XtAvroWriter *writer)
{
    g_autoptr(GBytes) content = xt_avro_writer_finish(writer);

    write_numbered(forge, "manifest/manifest", ++forge->serial, xt_view_of_bytes(content));
    return forge->serial;
}

static gint64 write_list(XtPaimonForge *forge, int start, int end)
{
    g_auto(XtAvroWriter) writer = { 0 };

    xt_avro_writer_start(&writer, XT_CODEC_NONE, xt_view_of(list_schema), NULL, 0);
    for (int i = start; i < end; i++) {
        put_numbered(&writer.records, "manifest", forge->manifests[i].name);
        xt_avro_put_long(&writer.records, forge->manifests[i].added);
        xt_avro_put_long(&writer.records, forge->manifests[i].deleted);
        xt_avro_writer_end_record(&writer);
    }
    return finish_manifest(forge, &writer);
}

static gint64 write_index(XtPaimonForge *forge)
{
    g_auto(XtAvroWriter) writer = { 0 };

    xt_avro_writer_start(&writer, XT_CODEC_NONE, xt_view_of(index_schema), NULL, 0);
    for (int name = 0; name < NAMES; name++) {
        if (!forge->files[name].index_file)
            continue;
        put_place(&writer.records, FALSE, (char)name);
        xt_avro_put_text(&writer.records, "DELETION_VECTORS");
        put_numbered(&writer.records, "index", forge->files[name].index_file);
        xt_avro_begin_items(&writer.records, 1);
        put_data_name(&writer.records, (char)name);
        xt_avro_put_long(&writer.records, 1);
        xt_avro_put_long(&writer.records, forge->files[name].vector_length);
        xt_avro_end_items(&writer.records);
        xt_avro_writer_end_record(&writer);
    }
    return finish_manifest(forge, &writer);
}

static void write_snapshot(XtPaimonForge *forge, gboolean compacts, gint64 rows_gained)
{
    int id = ++forge->snapshots;
    int base = (int)write_list(forge, 0, id - 1), delta = (int)write_list(forge, id - 1, id);
    g_autofree char *text =
        g_strdup_printf("{'id':%d,'schemaId':%d,'baseManifestList':'manifest-%d','deltaManifestList':'manifest-%d',"
                        "'indexManifest':'manifest-%d','commitKind':'%s','deltaRecordCount':%d}",
                        id, forge->schemas - 1, base, delta, (int)write_index(forge), compacts ? "COMPACT" : "APPEND",
                        (int)rows_gained);

    write_numbered(forge, "snapshot/snapshot", id, xt_view_of(g_strdelimit(text, "'", '"')));
}

void xt_paimon_forge_commit(XtPaimonForge *forge, const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_auto(XtAvroWriter) writer = { 0 };
    Manifest manifest = { 0 };
    gint64 rows_gained = 0;

    assert_true(forge->snapshots < MAX_SNAPSHOTS);
    xt_avro_writer_start(&writer, XT_CODEC_NONE, xt_view_of(manifest_schema), NULL, 0);
    for (char **next = words; *next; next++) {
        const char *word = *next, *colon = strchr(word, ':');
        g_auto(GStrv) items = g_strsplit(colon ? colon + 1 : "", ",", -1);

        if (word[0] == '!' || word[0] == '#')
            write_vector(forge, word[1], items, word[0] == '#');
        if (word[0] != '+' && word[0] != '-')
            continue;
        if (colon)
            write_data(forge, word[1], items);
        put_entry(forge, &writer, word);
        ++*(word[0] == '+' ? &manifest.added : &manifest.deleted);
        rows_gained += forge->files[(int)word[1]].rows * (word[0] == '+' ? 1 : -1);
    }
    manifest.name = finish_manifest(forge, &writer);
    forge->manifests[forge->snapshots] = manifest;
    write_snapshot(forge, strstr(line, "compact") != NULL, rows_gained);
}
