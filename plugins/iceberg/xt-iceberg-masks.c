#include "xt-iceberg-masks.h"

#include "xt-iceberg-metrics.h"
#include "xt-parquet-writer.h"
#include "xt-roaring.h"

#define ROWS_PER_GROUP 1000000

/* Where one mask was written. */
typedef struct {
    char *location;
    gint64 size;
    gint64 offset, length; /* -1 unless it is a vector */
} Written;

typedef struct {
    XtIcebergStage *stage;
    const XtIcebergMasked *masked;
    Written *written;
    guint count;
} Masks;

/* ---- Position deletes ---- */

static XtParquetSchema *new_position_schema(GError **error)
{
    g_autoptr(XtParquetSchema) schema = xt_parquet_schema_new();
    const XtParquetField fields[] = {
        { .name = xt_view_of("file_path"),
          .type = XT_PARQUET_BYTE_ARRAY,
          .logical.kind = XT_PARQUET_LOGICAL_STRING,
          .has_id = TRUE,
          .id = XT_ICEBERG_PATH_ID },
        { .name = xt_view_of("pos"), .type = XT_PARQUET_INT64, .has_id = TRUE, .id = XT_ICEBERG_POSITION_ID },
    };

    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        xt_parquet_schema_add(schema, NULL, &fields[i]);
    return xt_parquet_schema_finish(schema, error) ? g_steal_pointer(&schema) : NULL;
}

static gboolean write_bytes(gpointer output, XtView bytes, GError **error)
{
    return xt_output_write(output, bytes, error);
}

static gboolean write_rows(const XtParquetSchema *schema, const XtFile *file, XtOutput *output, GError **error)
{
    const XtParquetOptions options = { .codec = XT_PARQUET_ZSTD, .statistics = TRUE };
    g_autoptr(XtParquetWriter) writer = xt_parquet_writer_new(schema, write_bytes, output);
    XtBitmapIter positions = xt_bitmap_iter(file->mask);
    guint64 position;
    gboolean more = xt_bitmap_next(&positions, &position);

    while (more) {
        g_autoptr(XtParquetBatch) batch = xt_parquet_batch_new(schema, &options);

        for (guint rows = 0; more && rows < ROWS_PER_GROUP; rows++) {
            xt_parquet_put_bytes(xt_parquet_batch_sink(batch, 0), 0, file->path);
            xt_parquet_put_int64(xt_parquet_batch_sink(batch, 1), 0, (gint64)position);
            more = xt_bitmap_next(&positions, &position);
        }
        if (!xt_parquet_writer_append(writer, batch, error))
            return FALSE;
    }
    return xt_parquet_writer_finish(writer, error);
}

static gboolean write_positions(gsize index, gpointer data, GError **error)
{
    const Masks *masks = data;
    Written *written = &masks->written[index];
    g_autoptr(XtParquetSchema) schema = new_position_schema(error);
    g_autoptr(XtOutput) output = NULL;

    written->location = xt_iceberg_stage_name(masks->stage, masks->stage->side_folder, "", 'd', "parquet");
    written->offset = written->length = -1;
    if (!schema || !(output = xt_output_new(masks->stage->job, written->location, XT_WRITE_CREATE, error)) ||
        !write_rows(schema, masks->masked[index].file, output, error))
        return FALSE;
    written->size = (gint64)xt_output_size(output);
    return xt_output_finish(output, error);
}

/* ---- Vectors ---- */

static void describe_blob(XtJsonWriter *json, const XtFile *file, const Written *written)
{
    g_autofree char *cardinality = g_strdup_printf("%" G_GUINT64_FORMAT, xt_bitmap_cardinality(file->mask));

    xt_json_begin_object(json);
    xt_json_member_string(json, "type", "deletion-vector-v1");
    xt_json_member_array(json, "fields");
    xt_json_write_int64(json, G_MAXINT32 - 2); /* the row position */
    xt_json_end_array(json);
    xt_json_member_int64(json, "snapshot-id", -1);
    xt_json_member_int64(json, "sequence-number", -1);
    xt_json_member_int64(json, "offset", written->offset);
    xt_json_member_int64(json, "length", written->length);
    xt_json_member_object(json, "properties");
    xt_json_member_view(json, "referenced-data-file", file->path);
    xt_json_member_string(json, "cardinality", cardinality);
    xt_json_end_object(json);
    xt_json_end_object(json);
}

static void put_footer(XtBuffer *out, const Masks *masks)
{
    XtJsonWriter json = xt_json_writer(out);
    gsize start;

    xt_buffer_put_text(out, XT_ICEBERG_PUFFIN_MAGIC);
    start = out->len;
    xt_json_begin_object(&json);
    xt_json_member_array(&json, "blobs");
    for (guint i = 0; i < masks->count; i++)
        describe_blob(&json, masks->masked[i].file, &masks->written[i]);
    xt_json_end_array(&json);
    xt_json_end_object(&json);
    xt_buffer_put_le(out, out->len - start, 4);
    xt_buffer_put_le(out, 0, 4); /* flags: not compressed */
    xt_buffer_put_text(out, XT_ICEBERG_PUFFIN_MAGIC);
}

static gboolean write_vectors(const Masks *masks, GError **error)
{
    g_autofree char *location = xt_iceberg_stage_name(masks->stage, masks->stage->side_folder, "", 'd', "puffin");
    g_auto(XtBuffer) out = { 0 };

    xt_buffer_put_text(&out, XT_ICEBERG_PUFFIN_MAGIC);
    for (guint i = 0; i < masks->count; i++) {
        Written *written = &masks->written[i];

        written->location = g_strdup(location);
        written->offset = (gint64)out.len;
        xt_roaring_write_blob(&out, masks->masked[i].file->mask);
        written->length = (gint64)out.len - written->offset;
    }
    put_footer(&out, masks);
    for (guint i = 0; i < masks->count; i++)
        masks->written[i].size = (gint64)out.len;
    return xt_io_write(masks->stage->job, location, xt_buffer_view(&out), XT_WRITE_CREATE, error);
}

/* ---- Entries ---- */

static gboolean add_entry(const Masks *masks, guint index, XtIcebergChunk *chunk, GError **error)
{
    const XtFile *file = masks->masked[index].file;
    const Written *written = &masks->written[index];
    g_auto(XtIcebergMetrics) metrics = { 0 };
    XtIcebergEntry entry = xt_iceberg_entry();

    entry.status = XT_ICEBERG_ADDED;
    entry.snapshot_id = masks->stage->snapshot.id;
    entry.content = XT_ICEBERG_POSITION_DELETES;
    entry.path = xt_view_of(written->location);
    entry.format = xt_view_of(written->offset < 0 ? xt_iceberg_format_name(XT_FORMAT_PARQUET) : XT_ICEBERG_PUFFIN);
    entry.partition = masks->masked[index].partition;
    entry.rows = (gint64)xt_bitmap_cardinality(file->mask);
    entry.size = written->size;
    entry.referenced = file->path;
    entry.offset = written->offset;
    entry.length = written->length;
    /* Readers that are older than `referenced_data_file` go by the bounds. */
    if (written->offset < 0) {
        xt_iceberg_metrics_begin(&metrics);
        xt_iceberg_metrics_put_bound(&metrics, XT_ICEBERG_LOWER, XT_ICEBERG_PATH_ID, file->path);
        xt_iceberg_metrics_put_bound(&metrics, XT_ICEBERG_UPPER, XT_ICEBERG_PATH_ID, file->path);
        xt_iceberg_metrics_end(&metrics, &entry);
    }
    return xt_iceberg_chunk_add(chunk, &entry, error);
}

static gboolean add_entries(const Masks *masks, GError **error)
{
    for (guint i = 0; i < masks->count;) {
        XtIcebergWriter *writer = masks->masked[i].writer;
        g_autoptr(XtIcebergChunk) chunk = xt_iceberg_chunk_new(writer);

        for (; i < masks->count && masks->masked[i].writer == writer; i++)
            if (!add_entry(masks, i, chunk, error))
                return FALSE;
        if (!xt_iceberg_chunk_flush(chunk, error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_iceberg_masks_write(XtIcebergStage *stage, const XtIcebergMasked *masked, guint count, gint64 *bytes,
                                GError **error)
{
    g_autofree Written *written = g_new0(Written, count);
    Masks masks = { stage, masked, written, count };
    gboolean done = stage->format >= 3
                        ? write_vectors(&masks, error)
                        : xt_tasks_for_each(stage->job, XT_WORK_IO, count, write_positions, &masks, error);

    done = done && add_entries(&masks, error);
    for (guint i = 0; i < count; i++) {
        *bytes += written[i].length >= 0 ? written[i].length : written[i].size;
        g_free(written[i].location);
    }
    return done;
}
