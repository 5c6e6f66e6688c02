#include "xt-parquet-batch.h"
#include "xt-parquet-metadata.h"
#include "xt-parquet-page.h"
#include "xt-parquet-rle.h"

#define DEFAULT_PAGE_BYTES ((gsize)1 << 20)
/* Nulls take no room, but readers allocate by a page's entries. */
#define PAGE_ENTRIES ((gsize)1 << 17)
#define LONGEST_BOUND 4096

struct XtParquetSink {
    XtParquetBatch *batch;
    const XtParquetField *leaf;

    /* The open page. */
    XtParquetRleWriter repetitions, definitions;
    XtBuffer values;
    gsize page_entries;
    gsize page_booleans;

    /* The chunk. */
    XtBuffer pages;
    gint64 n_rows, n_entries, n_nulls, n_nans, uncompressed_size;
    gboolean wants_bounds, has_bounds;
    XtBuffer min, max;
};

struct XtParquetBatch {
    const XtParquetSchema *schema;
    XtParquetOptions options;
    XtCodec codec;
    XtBuffer page, compressed; /* scratch */
    GError *error;             /* the first mistake */
    gboolean is_finished;
    XtParquetSink sinks[];
};

static G_GNUC_NO_INLINE gboolean note_mistake(XtParquetSink *sink, XtError code, const char *problem)
{
    g_autofree char *path = NULL;

    if (sink->batch->error)
        return FALSE;
    path = xt_parquet_field_path(sink->leaf);
    return xt_fail(&sink->batch->error, code, "cannot write the Parquet column \"%s\": %s", path, problem);
}

/* ---- Pages ---- */

static inline gsize open_page_size(const XtParquetSink *sink)
{
    return sink->values.len + xt_parquet_rle_size(&sink->repetitions) + xt_parquet_rle_size(&sink->definitions);
}

static void append_page(XtParquetSink *sink, XtView page)
{
    XtParquetBatch *batch = sink->batch;
    gsize start = sink->pages.len;

    batch->compressed.len = 0;
    xt_compress(batch->codec, page, &batch->compressed);
    if (batch->compressed.len > XT_MAX_BLOCK_BYTES)
        note_mistake(sink, XT_ERROR_REFUSED, "a row is too large for a page");
    xt_parquet_page_put_header(&sink->pages, sink->page_entries, page.len, xt_buffer_view(&batch->compressed));
    sink->uncompressed_size += (gint64)(sink->pages.len - start + page.len);
    xt_buffer_put_view(&sink->pages, xt_buffer_view(&batch->compressed));
}

static void close_page(XtParquetSink *sink)
{
    XtBuffer *page = &sink->batch->page;

    if (sink->page_entries == 0)
        return;
    page->len = 0;
    xt_parquet_rle_flush(&sink->repetitions, page);
    xt_parquet_rle_flush(&sink->definitions, page);
    if (page->len + sink->values.len > XT_MAX_BLOCK_BYTES || sink->page_entries > G_MAXINT32) {
        note_mistake(sink, XT_ERROR_REFUSED, "a row is too large for a page");
    } else {
        xt_buffer_put_view(page, xt_buffer_view(&sink->values));
        append_page(sink, xt_buffer_view(page));
    }
    sink->n_entries += (gint64)sink->page_entries;
    sink->values.len = sink->page_entries = sink->page_booleans = 0;
}

/* ---- Entries ---- */

static inline gboolean put_levels(XtParquetSink *sink, guint repetition, guint definition, gsize count)
{
    if (G_UNLIKELY(sink->batch->is_finished))
        return note_mistake(sink, XT_ERROR_USAGE, "its row group is already finished");
    if (repetition == 0) {
        if (G_UNLIKELY(sink->page_entries >= PAGE_ENTRIES || open_page_size(sink) >= sink->batch->options.page_size))
            close_page(sink);
        sink->n_rows += (gint64)count;
    } else if (G_UNLIKELY(repetition > MIN(sink->leaf->max_repetition, definition) || sink->n_rows == 0)) {
        return note_mistake(sink, XT_ERROR_USAGE, "a repetition level is out of range");
    }
    xt_parquet_rle_put(&sink->repetitions, repetition, count);
    xt_parquet_rle_put(&sink->definitions, definition, count);
    sink->page_entries += count;
    return TRUE;
}

static inline void put_nulls(XtParquetSink *sink, guint repetition, guint definition, gsize count)
{
    if (G_UNLIKELY(definition >= sink->leaf->max_definition))
        note_mistake(sink, XT_ERROR_USAGE, "a null has the definition level of a value");
    else if (put_levels(sink, repetition, definition, count))
        sink->n_nulls += (gint64)count;
}

void xt_parquet_put_null(XtParquetSink *sink, guint repetition, guint definition)
{
    put_nulls(sink, repetition, definition, 1);
}

void xt_parquet_put_null_rows(XtParquetSink *sink, guint definition, guint64 n_rows)
{
    while (n_rows > 0) {
        gsize count = (gsize)MIN(n_rows, PAGE_ENTRIES - sink->page_entries % PAGE_ENTRIES);

        put_nulls(sink, 0, definition, count);
        n_rows -= count;
    }
}

static void set_bound(XtBuffer *bound, XtView value)
{
    bound->len = 0;
    xt_buffer_put_view(bound, value);
}

static void widen_bounds(XtParquetSink *sink, XtView value)
{
    if (xt_parquet_is_nan(sink->leaf, value)) {
        sink->n_nans++;
    } else if (!sink->has_bounds) {
        set_bound(&sink->min, value);
        set_bound(&sink->max, value);
        sink->has_bounds = TRUE;
    } else if (xt_parquet_compare(sink->leaf, value, xt_buffer_view(&sink->max)) > 0) {
        set_bound(&sink->max, value);
    } else if (xt_parquet_compare(sink->leaf, value, xt_buffer_view(&sink->min)) < 0) {
        set_bound(&sink->min, value);
    }
}

/* Records all about a plain-encoded value but the value itself. */
static inline gboolean admit(XtParquetSink *sink, guint repetition, gboolean fits, XtView value)
{
    if (G_UNLIKELY(!fits))
        return note_mistake(sink, XT_ERROR_USAGE, "a value has the wrong type or length");
    if (!put_levels(sink, repetition, sink->leaf->max_definition, 1))
        return FALSE;
    if (sink->wants_bounds)
        widen_bounds(sink, value);
    return TRUE;
}

void xt_parquet_put_boolean(XtParquetSink *sink, guint repetition, gboolean value)
{
    guint8 bit = value != FALSE;

    if (!admit(sink, repetition, sink->leaf->type == XT_PARQUET_BOOLEAN, xt_view(&bit, 1)))
        return;
    if (sink->page_booleans % 8 == 0)
        xt_buffer_put_byte(&sink->values, 0);
    sink->values.data[sink->values.len - 1] |= (guint8)(bit << sink->page_booleans++ % 8);
}

static inline void put_number(XtParquetSink *sink, guint repetition, XtParquetType type, guint64 bits, gsize width)
{
    guint64 plain = GUINT64_TO_LE(bits);

    if (admit(sink, repetition, sink->leaf->type == type, xt_view(&plain, width)))
        xt_buffer_put(&sink->values, &plain, width);
}

void xt_parquet_put_int32(XtParquetSink *sink, guint repetition, gint32 value)
{
    put_number(sink, repetition, XT_PARQUET_INT32, (guint32)value, sizeof value);
}

void xt_parquet_put_int64(XtParquetSink *sink, guint repetition, gint64 value)
{
    put_number(sink, repetition, XT_PARQUET_INT64, (guint64)value, sizeof value);
}

void xt_parquet_put_float(XtParquetSink *sink, guint repetition, float value)
{
    guint32 bits;

    memcpy(&bits, &value, sizeof bits);
    put_number(sink, repetition, XT_PARQUET_FLOAT, bits, sizeof bits);
}

void xt_parquet_put_double(XtParquetSink *sink, guint repetition, double value)
{
    guint64 bits;

    memcpy(&bits, &value, sizeof bits);
    put_number(sink, repetition, XT_PARQUET_DOUBLE, bits, sizeof bits);
}

void xt_parquet_put_bytes(XtParquetSink *sink, guint repetition, XtView value)
{
    XtParquetType type = sink->leaf->type;
    gboolean is_sized = type == XT_PARQUET_BYTE_ARRAY;
    gboolean is_fixed = type == XT_PARQUET_FIXED || type == XT_PARQUET_INT96;

    if (!admit(sink, repetition, is_sized || (is_fixed && value.len == xt_parquet_field_width(sink->leaf)), value))
        return;
    if (is_sized)
        xt_buffer_put_le(&sink->values, value.len, 4);
    xt_buffer_put_view(&sink->values, value);
}

/* ---- Batches ---- */

XtParquetBatch *xt_parquet_batch_new(const XtParquetSchema *schema, const XtParquetOptions *options)
{
    XtParquetBatch *batch = g_malloc0(sizeof *batch + schema->n_leaves * sizeof(XtParquetSink));

    g_assert(schema->leaves && schema->n_leaves > 0);
    batch->schema = schema;
    batch->options = *options;
    if (options->page_size == 0)
        batch->options.page_size = DEFAULT_PAGE_BYTES;
    if (options->codec == XT_PARQUET_LZ4 || options->codec == XT_PARQUET_LZ4_RAW ||
        !xt_parquet_codec_resolve(options->codec, &batch->codec, NULL))
        xt_fail(&batch->error, XT_ERROR_USAGE, "cannot write Parquet with codec %d; use snappy, zstd, gzip or none",
                (int)options->codec);
    for (guint i = 0; i < schema->n_leaves; i++) {
        const XtParquetField *leaf = schema->leaves[i];

        batch->sinks[i] = (XtParquetSink){
            .batch = batch,
            .leaf = leaf,
            .repetitions.width = xt_parquet_bit_width(leaf->max_repetition),
            .definitions.width = xt_parquet_bit_width(leaf->max_definition),
            .wants_bounds = options->statistics && xt_parquet_has_order(leaf),
        };
    }
    return batch;
}

XtParquetSink *xt_parquet_batch_sink(XtParquetBatch *batch, guint leaf)
{
    g_assert(leaf < batch->schema->n_leaves);
    return &batch->sinks[leaf];
}

gsize xt_parquet_batch_size(const XtParquetBatch *batch)
{
    gsize size = 0;

    for (guint i = 0; i < batch->schema->n_leaves; i++)
        size += batch->sinks[i].pages.len + open_page_size(&batch->sinks[i]);
    return size;
}

/* A finished batch may wait for its turn, so it keeps only its pages and bounds. */
static void free_scratch(XtParquetBatch *batch)
{
    for (guint i = 0; i < batch->schema->n_leaves; i++) {
        xt_parquet_rle_writer_clear(&batch->sinks[i].repetitions);
        xt_parquet_rle_writer_clear(&batch->sinks[i].definitions);
        xt_buffer_clear(&batch->sinks[i].values);
    }
    xt_buffer_clear(&batch->page);
    xt_buffer_clear(&batch->compressed);
}

gboolean xt_parquet_batch_finish(XtParquetBatch *batch, GError **error)
{
    for (guint i = 0; i < batch->schema->n_leaves; i++) {
        close_page(&batch->sinks[i]);
        if (batch->sinks[i].n_rows != batch->sinks[0].n_rows)
            note_mistake(&batch->sinks[i], XT_ERROR_USAGE, "its number of rows differs from the first column's");
    }
    batch->is_finished = TRUE;
    free_scratch(batch);
    if (batch->error)
        g_propagate_error(error, g_error_copy(batch->error));
    return batch->error == NULL;
}

const XtParquetSchema *xt_parquet_batch_schema(const XtParquetBatch *batch)
{
    return batch->schema;
}

gint64 xt_parquet_batch_n_rows(const XtParquetBatch *batch)
{
    return batch->sinks[0].n_rows;
}

XtView xt_parquet_batch_chunk(const XtParquetBatch *batch, guint leaf, XtParquetChunk *chunk)
{
    const XtParquetSink *sink = &batch->sinks[leaf];

    *chunk = (XtParquetChunk){
        .codec = batch->options.codec,
        .compressed_size = (gint64)sink->pages.len,
        .uncompressed_size = sink->uncompressed_size,
        .n_values = sink->n_entries,
    };
    chunk->statistics = (XtParquetStatistics){
        .null_count = batch->options.statistics ? sink->n_nulls : XT_PARQUET_UNKNOWN,
        .nan_count = sink->n_nans,
        .has_bounds = sink->has_bounds && sink->n_nans == 0 && MAX(sink->min.len, sink->max.len) <= LONGEST_BOUND,
        .min_is_exact = TRUE,
        .max_is_exact = TRUE,
        .min = xt_buffer_view(&sink->min),
        .max = xt_buffer_view(&sink->max),
    };
    return xt_buffer_view(&sink->pages);
}

void xt_parquet_batch_free(XtParquetBatch *batch)
{
    if (!batch)
        return;
    free_scratch(batch);
    for (guint i = 0; i < batch->schema->n_leaves; i++) {
        xt_buffer_clear(&batch->sinks[i].pages);
        xt_buffer_clear(&batch->sinks[i].min);
        xt_buffer_clear(&batch->sinks[i].max);
    }
    g_clear_error(&batch->error);
    g_free(batch);
}
