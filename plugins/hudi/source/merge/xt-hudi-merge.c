#include "xt-hudi-merge.h"

#include "xt-bitmap.h"
#include "xt-hudi-block.h"
#include "xt-hudi-content.h"
#include "xt-hudi-parquet-rows.h"
#include "xt-key-merge.h"

#define WAY_OUT "run a compaction on the source, or pass --view read-optimized to leave the logs out"

typedef struct {
    guint log; /* its position in the slice */
    XtHudiBlock block;
} Block;

/* All writes of the logs to one key, folded. */
typedef struct {
    XtHudiRecord record;
    gboolean met_base;
} Entry;

/* An entry that takes cells from its base row. */
typedef struct {
    Entry *entry;
    guint64 position;
    gboolean wins;
} Mix;

typedef struct {
    const XtHudiSnapshot *snapshot;
    const XtHudiRevision *version;
    const XtHudiRules *rules;
    XtJob *job;
    XtView partition;
    const XtHudiSlice *slice;
    XtHudiMerged *merged;

    XtBuffer location; /* of the file that is being read */
    XtBuffer scratch;
    XtArena arena;
    GArray *blocks; /* of Block: those that count, in order */
    XtKeyMerge *keys;
    GPtrArray *entries; /* in the order of their first writes */
    GArray *mixes;      /* by position */
    XtHudiCell *base_ordering;
} Merge;

static void merge_clear(Merge *merge)
{
    xt_buffer_clear(&merge->location);
    xt_buffer_clear(&merge->scratch);
    xt_arena_clear(&merge->arena);
    g_array_unref(merge->blocks);
    xt_key_merge_free(merge->keys);
    g_ptr_array_unref(merge->entries);
    g_array_unref(merge->mixes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Merge, merge_clear)

static gboolean locate(Merge *merge, const XtHudiSliceFile *file, GError **error)
{
    return xt_hudi_locate(&merge->location, merge->snapshot->source->root, merge->partition, file->name, error);
}

static XtHudiLog *open_log(Merge *merge, guint index, GError **error)
{
    const XtHudiSliceFile *file = &merge->slice->logs[index];
    /* A writer may have appended since it was listed, and the metadata table's size can lag behind. */
    g_autoptr(XtHudiLog) log =
        locate(merge, file, error) ? xt_hudi_log_open(merge->job, merge->location.text, -1, error) : NULL;

    /* One that no commit lists may be a running or a crashed writer's, whose checksums lag behind. */
    return log && (!file->write || xt_input_verify(xt_hudi_log_input(log), error)) ? g_steal_pointer(&log) : NULL;
}

/* ---- Which blocks count ---- */

static XtView time_of(const Merge *merge, guint index)
{
    return g_array_index(merge->blocks, Block, index).block.header[XT_HUDI_HEADER_INSTANT];
}

static void roll_back(Merge *merge, XtView time)
{
    for (guint i = merge->blocks->len; i-- > 0;) {
        if (xt_view_equal(time_of(merge, i), time))
            g_array_remove_index(merge->blocks, i);
    }
}

/* The blocks of a log compaction take the place of those that it merged. Returns: where @block goes. */
static guint make_place(Merge *merge, const XtHudiBlock *block)
{
    XtView merged_times = block->header[XT_HUDI_HEADER_COMPACTED_TIMES];
    g_auto(GStrv) times = merged_times.data ? g_strsplit(merged_times.text, ",", -1) : NULL;
    guint place = G_MAXUINT;

    for (guint i = 0; times && i < merge->blocks->len;) {
        if (g_strv_contains((const char *const *)times, time_of(merge, i).text)) {
            g_array_remove_index(merge->blocks, i);
            place = i;
        } else if (xt_view_equal(time_of(merge, i++), block->header[XT_HUDI_HEADER_INSTANT])) {
            place = i;
        }
    }
    return MIN(place, merge->blocks->len);
}

static void note_block(Merge *merge, guint log, XtHudiBlock block)
{
    guint place;

    if (block.type == XT_HUDI_BLOCK_COMMAND)
        roll_back(merge, block.header[XT_HUDI_HEADER_TARGET_INSTANT]);
    if (block.type == XT_HUDI_BLOCK_COMMAND || block.type == XT_HUDI_BLOCK_CORRUPT || block.type == XT_HUDI_BLOCK_CDC ||
        !xt_hudi_revision_counts(merge->version, block.header[XT_HUDI_HEADER_INSTANT]))
        return;
    place = make_place(merge, &block);
    for (gsize i = 0; i < XT_HUDI_HEADER_COUNT; i++) {
        gboolean is_used = i == XT_HUDI_HEADER_INSTANT || i == XT_HUDI_HEADER_SCHEMA || i == XT_HUDI_HEADER_IS_PARTIAL;

        block.header[i] = xt_arena_copy(&merge->arena, is_used ? block.header[i] : xt_view_of(""));
    }
    g_array_insert_vals(merge->blocks, place, &(Block){ log, block }, 1);
}

static gboolean find_blocks(Merge *merge, guint index, GError **error)
{
    const XtHudiSliceFile *file = &merge->slice->logs[index];
    g_autoptr(XtHudiLog) log = open_log(merge, index, error);
    gboolean lacks_write = file->write && file->write->size > 0;
    XtHudiBlock block;

    if (!log)
        return FALSE;
    for (;;) {
        if (!xt_hudi_log_next(log, &block, error))
            return FALSE;
        if (block.type == XT_HUDI_BLOCK_END)
            break;
        if (lacks_write && xt_view_is(block.header[XT_HUDI_HEADER_INSTANT], file->writer->time))
            lacks_write = FALSE;
        note_block(merge, index, block);
    }
    if (lacks_write || (file->write && file->write->size > (gint64)xt_input_size(xt_hudi_log_input(log))))
        return xt_fail(error, XT_ERROR_CORRUPT, "%s lacks what commit %s wrote to it: it is cut short or damaged",
                       merge->location.text, file->writer->time);
    return TRUE;
}

/* ---- The logs ---- */

static gboolean fold_record(XtView key, const XtHudiRecord *record, gpointer data, GError **error)
{
    Merge *merge = data;
    const XtHudiStage *stage = &merge->rules->logs;
    gboolean is_new, wins;
    Entry *entry = xt_key_merge_add(merge->keys, key, &is_new);

    if (is_new) {
        entry->record = *record;
        g_ptr_array_add(merge->entries, entry);
        return TRUE;
    }
    if (!xt_hudi_rules_decide(merge->rules, stage, &entry->record, record, &wins, error))
        return FALSE;
    entry->record = xt_hudi_rules_combine(merge->rules, stage, &entry->record, record, wins);
    return TRUE;
}

static gboolean fold_blocks(Merge *merge, GError **error)
{
    XtHudiBlockReader reader = {
        .rules = merge->rules,
        .schemas = merge->snapshot->avro_cache,
        .arena = &merge->arena,
        .func = fold_record,
        .data = merge,
    };
    g_autoptr(XtHudiLog) log = NULL;

    for (guint i = 0; i < merge->blocks->len; i++) {
        const Block *next = &g_array_index(merge->blocks, Block, i);

        if (i == 0 || next->log != next[-1].log) {
            g_clear_pointer(&log, xt_hudi_log_free);
            if (!(log = open_log(merge, next->log, error)))
                return FALSE;
        }
        reader.written = xt_hudi_evolution_at(merge->snapshot->evolution, next->block.header[XT_HUDI_HEADER_INSTANT]);
        if (!xt_hudi_block_read(&reader, log, &next->block, error)) {
            g_prefix_error(error, "%s: block at byte %" G_GUINT64_FORMAT ": ", merge->location.text,
                           next->block.offset);
            return FALSE;
        }
    }
    return TRUE;
}

/* ---- The base file ---- */

static gboolean meet_base_row(const XtRow *row, gpointer data, GError **error)
{
    Merge *merge = data;
    const XtHudiRules *rules = merge->rules;
    const XtHudiRecord base = { .ordering = merge->base_ordering };
    Mix mix = { .position = row->position };

    merge->merged->base_rows++;
    if (row->values[0].is_null)
        return xt_fail(error, XT_ERROR_REFUSED, "%s has a row with no key", merge->location.text);
    if (!(mix.entry = xt_key_merge_find(merge->keys, xt_hudi_rules_key(rules, &row->values[0].value, &merge->scratch))))
        return TRUE;
    /* By key, Hudi applies the logs to the first of several such rows. */
    if (mix.entry->met_base)
        return !rules->by_position ||
               xt_fail(error, XT_ERROR_REFUSED, "%s has several rows with a key that a log changes",
                       merge->location.text);
    mix.entry->met_base = TRUE;
    for (guint i = 0; i < xt_hudi_rules_ordering_count(rules); i++) {
        merge->base_ordering[i].state = row->values[i + 1].is_null ? XT_HUDI_CELL_NULL : XT_HUDI_CELL_SET;
        merge->base_ordering[i].value = row->values[i + 1].value;
    }
    if (!xt_hudi_rules_decide(rules, &rules->base, &base, &mix.entry->record, &mix.wins, error))
        return FALSE;
    if (xt_hudi_rules_mix(&rules->base, &base, &mix.entry->record, mix.wins)) {
        g_array_append_val(merge->mixes, mix);
    } else if (!mix.wins) {
        mix.entry->record.deleted = TRUE;
        return TRUE;
    }
    if (!merge->merged->mask)
        merge->merged->mask = xt_bitmap_new();
    xt_bitmap_add(merge->merged->mask, row->position);
    return TRUE;
}

static gboolean mix_rows(Merge *merge, XtInput *input, const XtSchema *written, GError **error)
{
    const XtHudiRules *rules = merge->rules;
    g_autoptr(XtHudiParquetRows) file =
        xt_hudi_parquet_rows_open(input, 0, xt_input_size(input), rules->schema, written, error);

    for (guint i = 0; file && i < merge->mixes->len; i++) {
        const Mix *mix = &g_array_index(merge->mixes, Mix, i);
        XtHudiRecord base = { .cells = xt_hudi_parquet_rows_read(file, mix->position, &merge->arena, error) };

        if (!base.cells)
            return FALSE;
        mix->entry->record = xt_hudi_rules_combine(rules, &rules->base, &base, &mix->entry->record, mix->wins);
    }
    return file != NULL;
}

static gboolean meet_base(Merge *merge, GError **error)
{
    static const XtSpec no_partition = { 0 };
    const GPtrArray *columns = merge->rules->columns;
    XtRowQuery query = { merge->snapshot->table, (const XtField *const *)columns->pdata, 1, columns->len };
    XtFile file = { .size = merge->slice->base.size, .rows = -1, .spec = &no_partition };
    g_autoptr(XtInput) input = NULL;

    if (!locate(merge, &merge->slice->base, error))
        return FALSE;
    file.path = xt_buffer_view(&merge->location);
    xt_hudi_snapshot_describe(merge->snapshot, merge->slice->base.name, &file);
    merge->base_ordering = xt_arena_new0(&merge->arena, XtHudiCell, columns->len);
    if (!xt_rows_read(merge->job, &query, &file, meet_base_row, merge, error))
        return FALSE;
    if (merge->mixes->len == 0)
        return TRUE;
    if (!(input = xt_input_open(merge->job, file.path.text, file.size, error)))
        return FALSE;
    if (mix_rows(merge, input, file.written_schema, error))
        return TRUE;
    g_prefix_error(error, "%s: ", file.path.text);
    return FALSE;
}

/* ---- The outcome ---- */

static gboolean write_content(Merge *merge, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    XtHudiMerged *merged = merge->merged;
    g_autofree char *text = NULL;
    XtDigest digest;

    for (guint i = 0; i < merge->entries->len; i++) {
        const Entry *entry = merge->entries->pdata[i];

        if (!entry->record.deleted)
            g_ptr_array_add(rows, entry->record.cells);
    }
    if (rows->len == 0)
        return TRUE;
    merge->scratch.len = 0;
    xt_buffer_printf(&merge->scratch, "%.*s/%.*s", XT_VIEW_ARGS(merge->partition),
                     XT_VIEW_ARGS(xt_hudi_name_parse(merge->slice->logs[0].name).file_id));
    digest = xt_digest(xt_buffer_view(&merge->scratch));
    if (!(merged->content = xt_hudi_content_write(merge->rules->schema, (const char *const *)merge->snapshot->unstored,
                                                  rows, &digest, error))) {
        g_prefix_error(error, "the logs of %s/%s: ", merge->snapshot->source->root, merge->scratch.text);
        return FALSE;
    }
    text = xt_digest_text(digest);
    merged->content_name = g_strconcat("hudi-log-", text, ".parquet", NULL);
    merged->content_rows = rows->len;
    return TRUE;
}

static gboolean run(Merge *merge, GError **error)
{
    for (guint i = 0; i < merge->slice->log_count; i++) {
        if (!find_blocks(merge, i, error))
            return FALSE;
    }
    if (merge->blocks->len == 0)
        return TRUE;
    if (!merge->rules)
        return xt_fail(error, XT_ERROR_REFUSED, "%s", merge->snapshot->no_rules->message);
    return fold_blocks(merge, error) && (merge->slice->base.name.len == 0 || meet_base(merge, error)) &&
           write_content(merge, error);
}

static gboolean merge_anew(const XtHudiSnapshot *snapshot, const XtHudiRevision *version, XtView partition,
                           const XtHudiSlice *slice, XtHudiMerged *merged, GError **error)
{
    g_auto(Merge) merge = {
        .snapshot = snapshot,
        .version = version,
        .rules = snapshot->rules,
        .job = snapshot->source->job,
        .partition = partition,
        .slice = slice,
        .merged = merged,
        .blocks = g_array_new(FALSE, FALSE, sizeof(Block)),
        .keys = xt_key_merge_new(sizeof(Entry)),
        .entries = g_ptr_array_new(),
        .mixes = g_array_new(FALSE, FALSE, sizeof(Mix)),
    };
    g_autoptr(GError) failure = NULL;

    if (run(&merge, &failure))
        return TRUE;
    if (xt_error_is(failure, XT_ERROR_REFUSED))
        return xt_fail(error, XT_ERROR_REFUSED, "%s; " WAY_OUT, failure->message);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

gboolean xt_hudi_merge(const XtHudiSnapshot *snapshot, const XtHudiRevision *version, XtView partition,
                       const XtHudiSlice *slice, XtHudiMerged *merged, GError **error)
{
    g_autofree char *key =
        g_strdup_printf("%s %.*s/%.*s", version->token, XT_VIEW_ARGS(partition), XT_VIEW_ARGS(slice->logs[0].name));

    if (xt_hudi_merge_cache_get(snapshot->merges, key, merged))
        return TRUE;
    if (!merge_anew(snapshot, version, partition, slice, merged, error))
        return FALSE;
    xt_hudi_merge_cache_put(snapshot->merges, key, merged);
    return TRUE;
}
