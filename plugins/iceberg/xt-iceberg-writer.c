#include "xt-iceberg-writer.h"

#include "xt-iceberg-avro.h"
#include "xt-iceberg-value.h"
#include "xt-number.h"

#define CHUNK_BYTES ((gsize)512 << 10)
#define VERSION_MARK "-xt"

char *xt_iceberg_stage_name(XtIcebergStage *stage, const char *folder, const char *prefix, char kind,
                            const char *suffix)
{
    return xt_location_join(folder, "%s%s" VERSION_MARK "%" G_GINT64_FORMAT "-%c%d.%s", prefix, stage->id,
                            stage->version, kind, g_atomic_int_add(&stage->file_count, 1), suffix);
}

gint64 xt_iceberg_stage_version_of(const char *name)
{
    const gsize uuid_length = 36;
    const char *mark = strstr(name, VERSION_MARK);
    g_autofree char *id = NULL;
    gint64 version;

    if (!mark || (gsize)(mark - name) < uuid_length)
        return -1;
    id = g_strndup(mark - uuid_length, uuid_length);
    mark += strlen(VERSION_MARK);
    return g_uuid_string_is_valid(id) && xt_number_parse_int64(xt_view(mark, strcspn(mark, "-")), &version) ? version
                                                                                                            : -1;
}

/* ---- Manifests ---- */

/* A manifest that is being written. */
typedef struct {
    XtIcebergManifest *manifest;
    XtOutput *output;
    XtIcebergTally *tally;
} Open;

static void open_free(Open *open)
{
    g_clear_pointer(&open->output, xt_output_free);
    xt_iceberg_manifest_unref(open->manifest);
    xt_iceberg_tally_free(open->tally);
    g_free(open);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Open, open_free)

struct XtIcebergWriter {
    XtIcebergStage *stage;
    const XtIcebergSpec *spec;
    gboolean holds_deletes;
    gint64 limit;
    GMutex lock; /* of the rest */
    Open *open;
    GPtrArray *written;
};

XtIcebergWriter *xt_iceberg_writer_new(XtIcebergStage *stage, const XtIcebergSpec *spec, gboolean holds_deletes,
                                       gint64 limit)
{
    XtIcebergWriter *writer = g_new(XtIcebergWriter, 1);

    *writer = (XtIcebergWriter){ stage, spec, holds_deletes, limit, .written = xt_iceberg_list_new() };
    g_mutex_init(&writer->lock);
    return writer;
}

void xt_iceberg_writer_free(XtIcebergWriter *writer)
{
    if (!writer)
        return;
    g_clear_pointer(&writer->open, open_free);
    g_ptr_array_unref(writer->written);
    g_mutex_clear(&writer->lock);
    g_free(writer);
}

static gboolean write_header(const XtIcebergWriter *writer, XtOutput *output, GError **error)
{
    const XtIcebergStage *stage = writer->stage;
    g_autofree char *avro_schema = xt_iceberg_avro_manifest_schema(stage->format, writer->spec);
    g_autofree char *spec = xt_iceberg_spec_print_fields(writer->spec);
    g_autofree char *spec_id = g_strdup_printf("%d", writer->spec->id);
    g_autofree char *schema_id = g_strdup_printf("%d", stage->schema_id);
    g_auto(XtBuffer) header = { 0 };
    const XtAvroMeta meta[] = {
        { xt_view_of("schema"), xt_view_of(stage->schema) },
        { xt_view_of("schema-id"), xt_view_of(schema_id) },
        { xt_view_of("format-version"), xt_view_of(stage->format >= 3 ? "3" : "2") },
        { xt_view_of("partition-spec-id"), xt_view_of(spec_id) },
        { xt_view_of("partition-spec"), xt_view_of(spec) },
        { xt_view_of("content"), xt_view_of(writer->holds_deletes ? "deletes" : "data") },
    };

    xt_avro_put_header(&header, &stage->framing, xt_view_of(avro_schema), meta, G_N_ELEMENTS(meta));
    return xt_output_write(output, xt_buffer_view(&header), error);
}

static Open *open_manifest(const XtIcebergWriter *writer, GError **error)
{
    XtIcebergStage *stage = writer->stage;
    /* Beside their delete files, so that the loss of that folder shows. */
    const char *folder = writer->holds_deletes ? stage->side_folder : stage->folder;
    g_autofree char *location = xt_iceberg_stage_name(stage, folder, "", 'm', "avro");
    g_autoptr(Open) open = g_new0(Open, 1);

    open->tally = xt_iceberg_tally_new(writer->spec);
    open->manifest = xt_iceberg_manifest_new(location);
    open->manifest->spec_id = writer->spec->id;
    open->manifest->holds_deletes = writer->holds_deletes;
    open->manifest->sequence = stage->snapshot.sequence;
    open->manifest->snapshot_id = stage->snapshot.id;
    open->output = xt_output_new(stage->job, location, XT_WRITE_CREATE, error);
    return open->output && write_header(writer, open->output, error) ? g_steal_pointer(&open) : NULL;
}

/* Waits for the disk, so it runs outside the lock. */
static gboolean close_manifest(XtIcebergWriter *writer, Open *open, GError **error)
{
    open->manifest->length = (gint64)xt_output_size(open->output);
    xt_iceberg_tally_describe(open->tally, open->manifest);
    if (!xt_output_finish(open->output, error))
        return FALSE;
    g_mutex_lock(&writer->lock);
    g_ptr_array_add(writer->written, xt_iceberg_manifest_ref(open->manifest));
    g_mutex_unlock(&writer->lock);
    return TRUE;
}

/* @full: (out) (transfer full): the manifest, if it is now to be closed. */
static gboolean append(XtIcebergWriter *writer, XtView blocks, const XtIcebergTally *tally, Open **full, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);

    (void)locker;
    if (!writer->open && !(writer->open = open_manifest(writer, error)))
        return FALSE;
    if (!xt_output_write(writer->open->output, blocks, error)) {
        g_clear_pointer(&writer->open, open_free);
        return FALSE;
    }
    xt_iceberg_tally_merge(writer->open->tally, tally);
    if ((gint64)xt_output_size(writer->open->output) >= writer->limit)
        *full = g_steal_pointer(&writer->open);
    return TRUE;
}

gboolean xt_iceberg_writer_write(XtIcebergWriter *writer, XtView blocks, const XtIcebergTally *tally, GError **error)
{
    g_autoptr(Open) open = open_manifest(writer, error);

    if (!open)
        return FALSE;
    xt_iceberg_tally_merge(open->tally, tally);
    return xt_output_write(open->output, blocks, error) && close_manifest(writer, open, error);
}

gboolean xt_iceberg_writer_finish(XtIcebergWriter *writer, GPtrArray *list, GError **error)
{
    g_autoptr(Open) last = g_steal_pointer(&writer->open);

    if (last && !close_manifest(writer, last, error))
        return FALSE;
    for (guint i = 0; i < writer->written->len; i++)
        g_ptr_array_add(list, xt_iceberg_manifest_ref(writer->written->pdata[i]));
    return TRUE;
}

/* ---- Entries ---- */

struct XtIcebergChunk {
    XtIcebergWriter *writer;
    XtBuffer records; /* of the open block */
    gsize count;
    XtBuffer blocks;
    XtIcebergTally *tally;
};

XtIcebergChunk *xt_iceberg_chunk_new(XtIcebergWriter *writer)
{
    XtIcebergChunk *chunk = g_new0(XtIcebergChunk, 1);

    chunk->writer = writer;
    chunk->tally = xt_iceberg_tally_new(writer->spec);
    return chunk;
}

void xt_iceberg_chunk_free(XtIcebergChunk *chunk)
{
    if (!chunk)
        return;
    xt_buffer_clear(&chunk->records);
    xt_buffer_clear(&chunk->blocks);
    xt_iceberg_tally_free(chunk->tally);
    g_free(chunk);
}

static void put_optional_number(XtBuffer *out, gint64 number)
{
    if (xt_avro_put_present(out, number != -1))
        xt_avro_put_long(out, number);
}

static void put_optional_items(XtBuffer *out, XtView encoded)
{
    if (xt_avro_put_present(out, encoded.data != NULL))
        xt_buffer_put_view(out, encoded);
}

void xt_iceberg_entry_put(XtBuffer *out, const XtIcebergEntry *entry, const XtIcebergSpec *spec, gint32 format)
{
    xt_avro_put_long(out, entry->status);
    put_optional_number(out, entry->snapshot_id);
    put_optional_number(out, entry->sequence);
    put_optional_number(out, entry->file_sequence);
    xt_avro_put_long(out, entry->content);
    xt_avro_put_bytes(out, entry->path);
    xt_avro_put_bytes(out, entry->format);
    for (guint i = 0; i < spec->count; i++)
        xt_iceberg_value_put_avro(out, &spec->fields[i].type, &entry->partition[i]);
    xt_avro_put_long(out, entry->rows);
    xt_avro_put_long(out, entry->size);
    for (guint i = 0; i < XT_ICEBERG_METRIC_COUNT; i++)
        put_optional_items(out, entry->metrics[i]);
    xt_avro_put_present(out, FALSE); /* key_metadata */
    put_optional_items(out, entry->split_offsets);
    put_optional_items(out, entry->equality_ids);
    put_optional_number(out, entry->sort_order);
    if (format >= 3)
        put_optional_number(out, entry->first_row_id);
    if (xt_avro_put_present(out, entry->referenced.data != NULL))
        xt_avro_put_bytes(out, entry->referenced);
    if (format >= 3) {
        put_optional_number(out, entry->offset);
        put_optional_number(out, entry->length);
    }
}

static void end_block(XtIcebergChunk *chunk)
{
    xt_avro_put_block(&chunk->blocks, &chunk->writer->stage->framing, chunk->count, xt_buffer_view(&chunk->records));
    chunk->count = chunk->records.len = 0;
}

gboolean xt_iceberg_chunk_add(XtIcebergChunk *chunk, const XtIcebergEntry *entry, GError **error)
{
    xt_iceberg_entry_put(&chunk->records, entry, chunk->writer->spec, chunk->writer->stage->format);
    xt_iceberg_tally_add(chunk->tally, entry);
    chunk->count++;
    if (chunk->records.len >= XT_AVRO_BLOCK_SIZE)
        end_block(chunk);
    return chunk->blocks.len < CHUNK_BYTES || xt_iceberg_chunk_flush(chunk, error);
}

gboolean xt_iceberg_chunk_flush(XtIcebergChunk *chunk, GError **error)
{
    g_autoptr(Open) full = NULL;

    end_block(chunk);
    if (chunk->blocks.len == 0)
        return TRUE;
    if (!append(chunk->writer, xt_buffer_view(&chunk->blocks), chunk->tally, &full, error))
        return FALSE;
    chunk->blocks.len = 0;
    xt_iceberg_tally_free(chunk->tally);
    chunk->tally = xt_iceberg_tally_new(chunk->writer->spec);
    return !full || close_manifest(chunk->writer, full, error);
}
