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

/* ---- What a list says of some entries ---- */

typedef struct {
    XtValue value;
    XtBuffer bytes; /* that the value points to */
} Extreme;

typedef struct {
    gboolean has_null, has_nan, has_bounds;
    Extreme lower, upper;
} Range;

typedef struct {
    const XtIcebergSpec *spec;
    gint64 files[XT_ICEBERG_STATUS_COUNT];
    gint64 rows[XT_ICEBERG_STATUS_COUNT];
    gint64 min_sequence;
    Range *ranges;
} Tally;

static Tally *tally_new(const XtIcebergSpec *spec)
{
    Tally *tally = g_new0(Tally, 1);

    tally->spec = spec;
    tally->min_sequence = G_MAXINT64;
    tally->ranges = g_new0(Range, spec->count);
    return tally;
}

static void tally_free(Tally *tally)
{
    for (guint i = 0; i < tally->spec->count; i++) {
        xt_buffer_clear(&tally->ranges[i].lower.bytes);
        xt_buffer_clear(&tally->ranges[i].upper.bytes);
    }
    g_free(tally->ranges);
    g_free(tally);
}

static void extreme_set(Extreme *extreme, const XtType *type, const XtValue *value)
{
    extreme->value = *value;
    if (xt_type_holds(type) != XT_HOLDS_BYTES)
        return;
    extreme->bytes.len = 0;
    xt_buffer_put_view(&extreme->bytes, value->bytes);
    extreme->value.bytes = xt_buffer_view(&extreme->bytes);
}

static void range_widen(Range *range, const XtType *type, const XtValue *value)
{
    if (!range->has_bounds || xt_value_compare(type, value, &range->lower.value) < 0)
        extreme_set(&range->lower, type, value);
    if (!range->has_bounds || xt_value_compare(type, value, &range->upper.value) > 0)
        extreme_set(&range->upper, type, value);
    range->has_bounds = TRUE;
}

static gint64 add_rows(gint64 sum, gint64 rows)
{
    return rows > G_MAXINT64 - sum ? G_MAXINT64 : sum + MAX(rows, 0);
}

static void tally_add(Tally *tally, const XtIcebergEntry *entry)
{
    tally->files[entry->status]++;
    tally->rows[entry->status] = add_rows(tally->rows[entry->status], entry->rows);
    if (entry->status != XT_ICEBERG_DELETED && entry->sequence >= 0)
        tally->min_sequence = MIN(tally->min_sequence, entry->sequence);
    for (guint i = 0; i < tally->spec->count; i++) {
        const XtType *type = &tally->spec->fields[i].type;

        if (entry->partition[i].is_null)
            tally->ranges[i].has_null = TRUE;
        else if (xt_iceberg_value_is_nan(type, &entry->partition[i].value))
            tally->ranges[i].has_nan = TRUE;
        else
            range_widen(&tally->ranges[i], type, &entry->partition[i].value);
    }
}

static void tally_merge(Tally *tally, const Tally *other)
{
    for (guint status = 0; status < XT_ICEBERG_STATUS_COUNT; status++) {
        tally->files[status] += other->files[status];
        tally->rows[status] = add_rows(tally->rows[status], other->rows[status]);
    }
    tally->min_sequence = MIN(tally->min_sequence, other->min_sequence);
    for (guint i = 0; i < tally->spec->count; i++) {
        const Range *range = &other->ranges[i];

        tally->ranges[i].has_null |= range->has_null;
        tally->ranges[i].has_nan |= range->has_nan;
        if (!range->has_bounds)
            continue;
        range_widen(&tally->ranges[i], &tally->spec->fields[i].type, &range->lower.value);
        range_widen(&tally->ranges[i], &tally->spec->fields[i].type, &range->upper.value);
    }
}

static void tally_describe(const Tally *tally, XtIcebergManifest *manifest)
{
    guint8 room[XT_ICEBERG_VALUE_ROOM];

    memcpy(manifest->files, tally->files, sizeof tally->files);
    memcpy(manifest->rows, tally->rows, sizeof tally->rows);
    manifest->min_sequence = MIN(manifest->sequence, tally->min_sequence);
    manifest->summary_count = tally->spec->count;
    manifest->summaries = xt_arena_new0(&manifest->arena, XtIcebergSummary, manifest->summary_count);
    for (guint i = 0; i < tally->spec->count; i++) {
        const XtType *type = &tally->spec->fields[i].type;
        const Range *range = &tally->ranges[i];
        XtIcebergSummary *summary = &manifest->summaries[i];

        summary->has_null = range->has_null;
        summary->has_nan = range->has_nan;
        if (!range->has_bounds)
            continue;
        summary->lower = xt_arena_copy(&manifest->arena, xt_iceberg_value_encode(type, &range->lower.value, room));
        summary->upper = xt_arena_copy(&manifest->arena, xt_iceberg_value_encode(type, &range->upper.value, room));
    }
}

/* ---- Manifests ---- */

/* A manifest that is being written. */
typedef struct {
    XtIcebergManifest *manifest;
    XtOutput *output;
    Tally *tally;
} Open;

static void open_free(Open *open)
{
    g_clear_pointer(&open->output, xt_output_free);
    xt_iceberg_manifest_unref(open->manifest);
    tally_free(open->tally);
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

    open->tally = tally_new(writer->spec);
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
    tally_describe(open->tally, open->manifest);
    if (!xt_output_finish(open->output, error))
        return FALSE;
    g_mutex_lock(&writer->lock);
    g_ptr_array_add(writer->written, xt_iceberg_manifest_ref(open->manifest));
    g_mutex_unlock(&writer->lock);
    return TRUE;
}

/* @full: (out) (transfer full): the manifest, if it is now to be closed. */
static gboolean append(XtIcebergWriter *writer, XtView blocks, const Tally *tally, Open **full, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);

    (void)locker;
    if (!writer->open && !(writer->open = open_manifest(writer, error)))
        return FALSE;
    if (!xt_output_write(writer->open->output, blocks, error)) {
        g_clear_pointer(&writer->open, open_free);
        return FALSE;
    }
    tally_merge(writer->open->tally, tally);
    if ((gint64)xt_output_size(writer->open->output) >= writer->limit)
        *full = g_steal_pointer(&writer->open);
    return TRUE;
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
    Tally *tally;
};

XtIcebergChunk *xt_iceberg_chunk_new(XtIcebergWriter *writer)
{
    XtIcebergChunk *chunk = g_new0(XtIcebergChunk, 1);

    chunk->writer = writer;
    chunk->tally = tally_new(writer->spec);
    return chunk;
}

void xt_iceberg_chunk_free(XtIcebergChunk *chunk)
{
    if (!chunk)
        return;
    xt_buffer_clear(&chunk->records);
    xt_buffer_clear(&chunk->blocks);
    tally_free(chunk->tally);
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

static void put_entry(XtBuffer *out, const XtIcebergEntry *entry, const XtIcebergSpec *spec, gint32 format)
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
    put_entry(&chunk->records, entry, chunk->writer->spec, chunk->writer->stage->format);
    tally_add(chunk->tally, entry);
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
    tally_free(chunk->tally);
    chunk->tally = tally_new(chunk->writer->spec);
    return !full || close_manifest(chunk->writer, full, error);
}
