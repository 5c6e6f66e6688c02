/* A sample of the survey cuts the partitions into ranges, several to a manifest. Each range gathers its entries into
 * Avro blocks. Only these compressed blocks are sorted, by their range, and then cut into manifests. */
#include "xt-iceberg-clusters.h"

#include "xt-spool.h"

#define SAMPLE_ONE_IN 64
/* Files times columns. This many make about a megabyte of manifest. */
#define CELLS_PER_MEGABYTE 70000
#define MAX_RANGES 1024 /* of one spec. Each holds an open block */
#define MANIFESTS_AT_ONCE 4

/* Entries that are encoded, but not yet compressed. */
typedef struct {
    XtBuffer records;
    gsize count;
    XtIcebergTally *tally; /* NULL if there are none */
} Block;

typedef struct {
    const XtNullable *lowest;
    const XtIcebergSpec *spec;
    XtIcebergWriter *writer;
    GMutex lock; /* of the block */
    Block open;
} Range;

/* The files of one of the source's specs. */
typedef struct {
    GPtrArray *sample; /* of partitions */
    guint first_range, range_count;
} Spread;

/* A key of the spool, whose value is a compressed block. */
typedef struct {
    guint32 range_big_endian;
    guint32 tally;
} Label;

struct XtIcebergClusters {
    const XtTable *table;
    Spread *spreads; /* by XtSpec.index */
    GPtrArray *ranges;
    XtSpool *blocks;

    GMutex lock; /* of the rest, of the samples, and of reading the spool */
    XtArena arena;
    GPtrArray *tallies;
};

static void block_clear(Block *block)
{
    xt_buffer_clear(&block->records);
    g_clear_pointer(&block->tally, xt_iceberg_tally_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Block, block_clear)

static void range_free(gpointer data)
{
    Range *range = data;

    block_clear(&range->open);
    g_mutex_clear(&range->lock);
    g_free(range);
}

XtIcebergClusters *xt_iceberg_clusters_new(const XtTable *table)
{
    XtIcebergClusters *clusters = g_new0(XtIcebergClusters, 1);

    clusters->table = table;
    clusters->spreads = g_new0(Spread, table->specs->len);
    for (guint i = 0; i < table->specs->len; i++)
        clusters->spreads[i].sample = g_ptr_array_new();
    clusters->ranges = g_ptr_array_new_with_free_func(range_free);
    clusters->blocks = xt_spool_new(0);
    clusters->tallies = g_ptr_array_new_with_free_func((GDestroyNotify)xt_iceberg_tally_free);
    g_mutex_init(&clusters->lock);
    return clusters;
}

void xt_iceberg_clusters_free(XtIcebergClusters *clusters)
{
    for (guint i = 0; i < clusters->table->specs->len; i++)
        g_ptr_array_unref(clusters->spreads[i].sample);
    g_free(clusters->spreads);
    g_ptr_array_unref(clusters->ranges);
    xt_spool_free(clusters->blocks);
    g_ptr_array_unref(clusters->tallies);
    xt_arena_clear(&clusters->arena);
    g_mutex_clear(&clusters->lock);
    g_free(clusters);
}

/* ---- Choosing the ranges ---- */

void xt_iceberg_clusters_observe(XtIcebergClusters *clusters, const XtFileList *files)
{
    g_mutex_lock(&clusters->lock);
    for (guint i = 0; i < files->count; i += SAMPLE_ONE_IN) {
        const XtFile *file = files->files[i];
        XtNullable *copy = xt_arena_new0(&clusters->arena, XtNullable, file->spec->count);

        for (guint n = 0; n < file->spec->count; n++)
            if (!(copy[n].is_null = file->partition[n].is_null))
                copy[n].value = xt_value_copy(&file->spec->fields[n].type, &file->partition[n].value, &clusters->arena);
        g_ptr_array_add(clusters->spreads[file->spec->index].sample, copy);
    }
    g_mutex_unlock(&clusters->lock);
}

static int compare_partitions(const XtSpec *spec, const XtNullable *a, const XtNullable *b)
{
    int order = 0;

    for (guint i = 0; order == 0 && i < spec->count; i++)
        order = a[i].is_null || b[i].is_null ? !a[i].is_null - !b[i].is_null
                                             : xt_value_compare(&spec->fields[i].type, &a[i].value, &b[i].value);
    return order;
}

static int compare_sampled(gconstpointer a, gconstpointer b, gpointer spec)
{
    return compare_partitions(spec, *(const XtNullable *const *)a, *(const XtNullable *const *)b);
}

static guint64 count_megabytes(const XtIcebergClusters *clusters, guint64 files)
{
    return files * clusters->table->schema->column_count / CELLS_PER_MEGABYTE;
}

void xt_iceberg_clusters_route(XtIcebergClusters *clusters, const XtSpec *spec, const XtIcebergSpec *written,
                               XtIcebergWriter *writer)
{
    Spread *spread = &clusters->spreads[spec->index];
    GPtrArray *sample = spread->sample;
    guint64 wanted = MIN(count_megabytes(clusters, (guint64)sample->len * SAMPLE_ONE_IN), MAX_RANGES);
    Range *last = NULL;

    g_ptr_array_sort_with_data(sample, compare_sampled, (gpointer)spec);
    spread->first_range = clusters->ranges->len;
    for (guint64 i = 0; i < wanted; i++) {
        const XtNullable *lowest = sample->pdata[i * sample->len / wanted];

        if (last && compare_partitions(spec, last->lowest, lowest) == 0)
            continue;
        last = g_new(Range, 1);
        *last = (Range){ lowest, written, writer };
        g_mutex_init(&last->lock);
        g_ptr_array_add(clusters->ranges, last);
        spread->range_count++;
    }
}

gboolean xt_iceberg_clusters_want(const XtIcebergClusters *clusters, const XtFile *file, guint64 additions)
{
    return clusters->spreads[file->spec->index].range_count > 1 &&
           count_megabytes(clusters, additions) >= XT_ICEBERG_MANIFEST_BYTES >> 20;
}

/* ---- Gathering entries ---- */

static guint find_range(const XtIcebergClusters *clusters, const XtFile *file)
{
    const Spread *spread = &clusters->spreads[file->spec->index];
    guint low = spread->first_range, high = low + spread->range_count;

    while (high - low > 1) {
        guint middle = low + (high - low) / 2;

        if (compare_partitions(file->spec, ((const Range *)clusters->ranges->pdata[middle])->lowest, file->partition) <=
            0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static gboolean spool_block(XtIcebergClusters *clusters, const XtIcebergStage *stage, guint range, Block *block,
                            GError **error)
{
    Label label = { GUINT32_TO_BE(range) };
    g_auto(XtBuffer) compressed = { 0 };

    xt_avro_put_block(&compressed, &stage->framing, block->count, xt_buffer_view(&block->records));
    g_mutex_lock(&clusters->lock);
    label.tally = clusters->tallies->len;
    g_ptr_array_add(clusters->tallies, g_steal_pointer(&block->tally));
    g_mutex_unlock(&clusters->lock);
    return xt_spool_add(clusters->blocks, xt_view(&label, sizeof label), xt_buffer_view(&compressed), error);
}

gboolean xt_iceberg_clusters_add(XtIcebergClusters *clusters, const XtIcebergStage *stage, const XtFile *file,
                                 const XtIcebergEntry *entry, GError **error)
{
    guint index = find_range(clusters, file);
    Range *range = clusters->ranges->pdata[index];
    Block *open = &range->open;
    g_auto(Block) full = { 0 };

    g_mutex_lock(&range->lock);
    if (!open->tally) {
        open->tally = xt_iceberg_tally_new(range->spec);
        xt_buffer_reserve(&open->records, XT_AVRO_BLOCK_SIZE + XT_AVRO_BLOCK_SIZE / 8);
    }
    xt_iceberg_entry_put(&open->records, entry, range->spec, stage->format);
    xt_iceberg_tally_add(open->tally, entry);
    open->count++;
    if (open->records.len >= XT_AVRO_BLOCK_SIZE) {
        full = *open;
        *open = (Block){ 0 };
    }
    g_mutex_unlock(&range->lock);
    return !full.tally || spool_block(clusters, stage, index, &full, error);
}

/* ---- Cutting manifests ---- */

typedef struct {
    XtIcebergClusters *clusters;
    const XtIcebergStage *stage;
    XtSpoolReader *reader;
    const Range *range; /* of the next block; NULL at the end */
    const XtIcebergTally *tally;
    XtView block;
} Cutting;

static gboolean spool_rest(gsize index, gpointer data, GError **error)
{
    const Cutting *cutting = data;
    Block *block = &((Range *)cutting->clusters->ranges->pdata[index])->open;
    gboolean done = !block->tally || spool_block(cutting->clusters, cutting->stage, (guint)index, block, error);

    block_clear(block);
    return done;
}

static void advance(Cutting *cutting)
{
    XtView key;
    Label label;

    cutting->range = NULL;
    if (!xt_spool_reader_next(cutting->reader, &key, &cutting->block))
        return;
    memcpy(&label, key.data, sizeof label);
    cutting->range = cutting->clusters->ranges->pdata[GUINT32_FROM_BE(label.range_big_endian)];
    cutting->tally = cutting->clusters->tallies->pdata[label.tally];
}

/* A manifest that is nearly full ends with a range, so that few ranges lie in two.
 * Returns: its last range, or NULL if no block is left. @tally: (out) (transfer full) */
static const Range *take_manifest(Cutting *cutting, XtBuffer *blocks, XtIcebergTally **tally)
{
    const gsize full = XT_ICEBERG_MANIFEST_BYTES;
    const Range *last;

    g_mutex_lock(&cutting->clusters->lock);
    last = cutting->range;
    *tally = last ? xt_iceberg_tally_new(last->spec) : NULL;
    while (cutting->range && cutting->range->writer == last->writer &&
           blocks->len < (cutting->range == last ? full : full - full / 8)) {
        xt_buffer_put_view(blocks, cutting->block);
        xt_iceberg_tally_merge(*tally, cutting->tally);
        last = cutting->range;
        advance(cutting);
    }
    g_mutex_unlock(&cutting->clusters->lock);
    return last;
}

static gboolean write_manifests(gsize unused, gpointer cutting, GError **error)
{
    for (g_auto(XtBuffer) blocks = { 0 };; blocks.len = 0) {
        g_autoptr(XtIcebergTally) tally = NULL;
        const Range *range = take_manifest(cutting, &blocks, &tally);

        if (!range)
            return TRUE;
        if (!xt_iceberg_writer_write(range->writer, xt_buffer_view(&blocks), tally, error))
            return FALSE;
    }
}

gboolean xt_iceberg_clusters_finish(XtIcebergClusters *clusters, const XtIcebergStage *stage, GError **error)
{
    g_autoptr(XtSpoolReader) reader = NULL;
    Cutting cutting = { clusters, stage };

    if (!xt_tasks_for_each(stage->job, XT_WORK_CPU, clusters->ranges->len, spool_rest, &cutting, error))
        return FALSE;
    cutting.reader = reader = xt_spool_read(clusters->blocks);
    advance(&cutting);
    return (!cutting.range ||
            xt_tasks_for_each(stage->job, XT_WORK_IO, MANIFESTS_AT_ONCE, write_manifests, &cutting, error)) &&
           xt_spool_reader_check(reader, error);
}
