#include <glib/gstdio.h>

#include "xt-iceberg-reader.h"
#include "xt-iceberg-test.h"
#include "xt-iceberg-writer.h"
#include "xt-job-private.h"

#define ID "12345678-aaaa-4aaa-8aaa-aaaaaaaaaaaa"
#define SNAPSHOT 77
#define SEQUENCE 5

/* A manifest of three blocks, each with one entry, in the partitions 10, null and 30. */
typedef struct {
    XtTestFolder *folder;
    XtContext *context;
    XtJob *job;
    XtSchema *schema;
    GPtrArray *specs, *list;
    XtIcebergManifest *manifest;
    GBytes *content;
} Written;

static void written_clear(Written *written)
{
    g_bytes_unref(written->content);
    g_ptr_array_unref(written->list);
    g_ptr_array_unref(written->specs);
    xt_schema_unref(written->schema);
    xt_job_free(written->job);
    xt_context_free(written->context);
    xt_test_folder_free(written->folder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Written, written_clear)

static void write_entries(Written *written, const XtIcebergSpec *spec)
{
    XtIcebergStage stage = { .job = written->job,
                             .folder = written->folder,
                             .id = ID,
                             .version = 3,
                             .format = 2,
                             .schema = "{}",
                             .snapshot = { .id = SNAPSHOT, .sequence = SEQUENCE },
                             .framing = xt_avro_framing(XT_CODEC_NONE) };
    g_autoptr(XtIcebergWriter) writer = xt_iceberg_writer_new(&stage, spec, FALSE, G_MAXINT64);
    g_autoptr(XtIcebergChunk) chunk = xt_iceberg_chunk_new(writer);
    g_autoptr(GError) error = NULL;

    for (gint64 i = 1; i <= 3; i++) {
        XtNullable partition = { .value.integer = 10 * i, .is_null = i == 2 };
        XtIcebergEntry entry = xt_iceberg_entry();

        entry.status = i == 3 ? XT_ICEBERG_EXISTING : XT_ICEBERG_ADDED;
        entry.sequence = i == 3 ? 2 : -1;
        entry.path = xt_view_of("/t/a.parquet");
        entry.format = xt_view_of("PARQUET");
        entry.partition = &partition;
        entry.rows = entry.size = i;
        entry.metrics[XT_ICEBERG_LOWER] = xt_view("\2\2\2x", 5);
        assert_ok(xt_iceberg_chunk_add(chunk, &entry, &error) && xt_iceberg_chunk_flush(chunk, &error), error);
    }
    assert_ok(xt_iceberg_writer_finish(writer, written->list, &error), error);
}

static Written write_manifest(void)
{
    Written written = { .folder = xt_test_folder_new(), .context = xt_context_new(1), .schema = xt_schema_new() };
    XtField *column = xt_field_add(written.schema->root, "unit price", (XtType){ .kind = XT_TYPE_LONG });
    XtIcebergSpec *spec = xt_iceberg_spec_new(0);
    XtIcebergPartition *field = xt_iceberg_spec_add(spec, column, XT_TRANSFORM_IDENTITY, 0);
    g_autoptr(GError) error = NULL;

    field->id = XT_ICEBERG_FIRST_PARTITION_ID;
    field->name = g_strdup(column->name);
    written.job = xt_job_new(written.context, NULL, NULL, NULL);
    written.specs = g_ptr_array_new_with_free_func((GDestroyNotify)xt_iceberg_spec_free);
    g_ptr_array_add(written.specs, spec);
    written.list = xt_iceberg_list_new();
    write_entries(&written, spec);
    written.manifest = written.list->pdata[0];
    assert_ok(written.content = xt_io_read(written.job, written.manifest->location, &error), error);
    return written;
}

static gboolean describe(const XtIcebergReader *reader, const XtIcebergEntry *entry, gpointer out, GError **error)
{
    xt_buffer_printf(out, "%d:%d:%d ", (int)entry->snapshot_id, (int)entry->sequence,
                     entry->partition[0].is_null ? -1 : (int)entry->partition[0].value.integer);
    return TRUE;
}

/* Returns: (transfer full): the entries of @content as text, or NULL. */
static char *read_as(const Written *written, XtView content, GError **error)
{
    g_auto(XtBuffer) out = { 0 };

    assert_int_equal(g_unlink(written->manifest->location), 0);
    assert_true(g_file_set_contents_full(written->manifest->location, content.text, (gssize)content.len,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    if (!xt_iceberg_reader_for_each(written->job, NULL, written->manifest, written->specs, describe, &out, error))
        return NULL;
    return xt_buffer_steal_text(&out);
}

/* Returns: where the block at @index starts. */
static gsize block_offset(const Written *written, guint index)
{
    g_autoptr(XtIcebergReader) reader =
        xt_iceberg_reader_open(written->job, NULL, written->manifest, written->specs, NULL);

    assert_non_null(reader);
    return g_array_index(reader->blocks, XtAvroBlock, index).offset;
}

static void test_inheritance(void **state)
{
    g_auto(Written) written = write_manifest();
    g_autoptr(GError) error = NULL;
    g_autofree char *entries = read_as(&written, xt_view_of_bytes(written.content), &error);

    assert_ok(entries, error);
    assert_string_equal(entries, "77:5:10 77:5:-1 77:2:30 ");
    assert_int_equal(written.manifest->min_sequence, 2);
    assert_int_equal(xt_iceberg_stage_version_of(xt_location_name(xt_view_of(written.manifest->location)).text), 3);
    assert_int_equal(xt_iceberg_stage_version_of(ID "-m0.avro"), -1);
}

static void test_summary_prunes(void **state)
{
    g_auto(Written) written = write_manifest();
    const XtIcebergSpec *spec = written.specs->pdata[0];

    assert_true(xt_iceberg_manifest_may_hold(written.manifest, spec, &(XtNullable){ .is_null = TRUE }));
    for (gint64 value = 9; value <= 31; value++)
        assert_int_equal(xt_iceberg_manifest_may_hold(written.manifest, spec, &(XtNullable){ .value.integer = value }),
                         value >= 10 && value <= 30);
}

static void test_every_cut_is_caught(void **state)
{
    g_auto(Written) written = write_manifest();
    XtView whole = xt_view_of_bytes(written.content);

    for (gsize len = block_offset(&written, 0) - 20; len < whole.len; len++) {
        g_autoptr(GError) error = NULL;

        assert_null(read_as(&written, xt_view_slice(whole, 0, len), &error));
        assert_error(error, XT_ERROR_CORRUPT, written.manifest->location);
    }
}

static void test_changed_bytes_fail_cleanly(void **state)
{
    g_auto(Written) written = write_manifest();
    XtView whole = xt_view_of_bytes(written.content);
    guint failures = 0;

    for (gsize at = block_offset(&written, 0); at < whole.len; at++) {
        g_autofree guint8 *changed = g_memdup2(whole.data, whole.len);
        g_autoptr(GError) error = NULL;
        g_autofree char *entries = NULL;

        changed[at] ^= at % 2 ? 0x80 : 0x05;
        entries = read_as(&written, xt_view(changed, whole.len), &error);
        assert_true(entries || strstr(error->message, written.manifest->location));
        failures += !entries;
    }
    assert_true(failures > 50);
}

static void test_list_that_lost_a_manifest(void **state)
{
    g_auto(Written) written = write_manifest();
    g_autoptr(GError) error = NULL;
    g_autoptr(XtIcebergMetadata) metadata =
        metadata_of(TABLE(SCHEMA(9, ""), NO_PARTITIONS ",'snapshots':["
                                                       "{'snapshot-id':1,'summary':{'total-data-files':'3'}},"
                                                       "{'snapshot-id':2,'summary':{'total-data-files':'4'}}]"),
                    &error);

    assert_ok(metadata && xt_iceberg_list_check(written.list, &metadata->snapshots[0], &error), error);
    assert_false(xt_iceberg_list_check(written.list, &metadata->snapshots[1], &error));
    assert_error(error, XT_ERROR_CORRUPT, "lists 3 data files, and its snapshot counts 4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_inheritance),
        cmocka_unit_test(test_summary_prunes),
        cmocka_unit_test(test_every_cut_is_caught),
        cmocka_unit_test(test_changed_bytes_fail_cleanly),
        cmocka_unit_test(test_list_that_lost_a_manifest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
