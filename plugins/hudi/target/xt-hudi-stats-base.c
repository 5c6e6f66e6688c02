/* Keys start with the column and the partition, so a few commits touch few blocks of a large base file. The others go
 * into the new one as they are stored. */
#include "xt-hudi-stats-base.h"

/* A block that is stored in fewer bytes joins its neighbours, so that such rests do not pile up. */
#define SMALLEST_KEPT_BLOCK 4096

/* What follows the column in either kind of key. */
typedef struct {
    char text[sizeof(XtHudiFileKey)];
} KeyRest;

typedef struct {
    const XtHudiClashes *clashes;
    XtHudiHash name_column;
    XtHudiIndexCursor *all, *logs;
    XtHFileRun run;
    const char *base_location;
    guint64 decoded;                 /* entries of the base file */
    GArray *gone_stats, *gone_names; /* of KeyRest, in order */
} Rewrite;

static void rewrite_clear(Rewrite *rewrite)
{
    xt_hudi_index_cursor_free(rewrite->all);
    xt_hudi_index_cursor_free(rewrite->logs);
    xt_hfile_run_clear(&rewrite->run);
    g_clear_pointer(&rewrite->gone_stats, g_array_unref);
    g_clear_pointer(&rewrite->gone_names, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rewrite, rewrite_clear)

static gboolean copy_stat(const XtHudiIndexCursor *cursor, XtView name_column, const XtHudiClashes *clashes,
                          XtHFileRun *run, GError **error)
{
    const XtHudiNameKey *name_key = (const XtHudiNameKey *)cursor->key.data;
    gboolean is_name = xt_hudi_index_within(cursor, name_column), stale;
    XtHudiStatRecord record;
    XtHudiFileKey file;

    if (cursor->key.len != sizeof(XtHudiStatKey))
        return TRUE;
    file = is_name ? (XtHudiFileKey){ name_key->partition, name_key->name }
                   : ((const XtHudiStatKey *)cursor->key.data)->file;
    stale = clashes->stale && xt_hudi_name_has(clashes, file.name, XT_HUDI_NAME_STALE);
    if ((stale && !is_name) || xt_hudi_file_has(clashes, file, XT_HUDI_FILE_GONE))
        return TRUE;
    if (!stale)
        xt_buffer_put_view(xt_hfile_run_begin(run, cursor->key), xt_hudi_index_newest(cursor)->value);
    else if (xt_hudi_record_read_stat(xt_hudi_index_newest(cursor), &record, error))
        xt_hudi_record_put_name(xt_hfile_run_begin(run, cursor->key), record.file_name, record.values,
                                XT_HUDI_RECORDS_NONE);
    else
        return FALSE;
    return xt_hfile_run_end(run, error);
}

static gboolean is_before(const XtHudiIndexCursor *cursor, const XtView *end)
{
    return cursor->key.data && (!end || xt_view_compare(cursor->key, *end) < 0);
}

/* @end: NULL for all the rest. */
static gboolean copy_stats(Rewrite *rewrite, XtView start, const XtView *end, GError **error)
{
    XtHudiIndexCursor *cursor = rewrite->all;
    gboolean ok = xt_hudi_index_seek(cursor, start, error);

    while (ok && is_before(cursor, end)) {
        rewrite->decoded += cursor->versions[0].location == rewrite->base_location;
        ok = copy_stat(cursor, XT_HUDI_KEY(rewrite->name_column), rewrite->clashes, &rewrite->run, error) &&
             xt_hudi_index_next(cursor, error);
    }
    return ok;
}

static int compare_rests(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(KeyRest));
}

static void sort_gone(Rewrite *rewrite)
{
    const GArray *gone = rewrite->clashes->gone;

    rewrite->gone_stats = g_array_sized_new(FALSE, FALSE, sizeof(KeyRest), gone->len);
    rewrite->gone_names = g_array_sized_new(FALSE, FALSE, sizeof(KeyRest), gone->len);
    for (guint i = 0; i < gone->len; i++) {
        const XtHudiFileKey *file = &g_array_index(gone, XtHudiFileKey, i);
        XtHudiNameKey name = { .name = file->name, .partition = file->partition };

        g_array_append_vals(rewrite->gone_stats, file, 1);
        g_array_append_vals(rewrite->gone_names, (const char *)&name + sizeof name.column, 1);
    }
    g_array_sort(rewrite->gone_stats, compare_rests);
    g_array_sort(rewrite->gone_names, compare_rests);
}

static guint count_below(const GArray *rests, XtView key)
{
    guint low = 0, high = rests->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (compare_rests(&g_array_index(rests, KeyRest, middle), key.data + sizeof(XtHudiHash)) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static gboolean may_hold_gone(const Rewrite *rewrite, XtView start, XtView end)
{
    const GArray *gone;

    if (start.len != sizeof(XtHudiStatKey) || end.len != start.len ||
        memcmp(start.data, end.data, sizeof(XtHudiHash)) != 0)
        return TRUE;
    gone =
        memcmp(start.data, &rewrite->name_column, sizeof(XtHudiHash)) == 0 ? rewrite->gone_names : rewrite->gone_stats;
    return count_below(gone, start) != count_below(gone, end);
}

/* @end is the first key of the next block. */
static gboolean keep_or_copy(Rewrite *rewrite, const XtHFileBlock *block, XtView end, GError **error)
{
    if (!xt_hudi_index_seek(rewrite->logs, block->first_key, error))
        return FALSE;
    if (block->size < SMALLEST_KEPT_BLOCK || is_before(rewrite->logs, &end) ||
        may_hold_gone(rewrite, block->first_key, end))
        return copy_stats(rewrite, block->first_key, &end, error);
    xt_hfile_writer_keep_block(rewrite->run.writer, block);
    return xt_hfile_run_flush(&rewrite->run, error);
}

/* The first and the last block are always decoded: the logs may have keys beyond them. */
static gboolean revise_base(Rewrite *rewrite, const XtHudiIndex *listed, const XtHFile *base, GError **error)
{
    XtHFileBlock block = xt_hfile_block(base, 1);

    rewrite->logs = xt_hudi_index_log_cursor_new(listed);
    sort_gone(rewrite);
    if (!copy_stats(rewrite, xt_view_of(""), &block.first_key, error))
        return FALSE;
    for (guint i = 2; i < xt_hfile_block_count(base); i++) {
        XtHFileBlock next = xt_hfile_block(base, i);

        if (!keep_or_copy(rewrite, &block, next.first_key, error))
            return FALSE;
        block = next;
    }
    if (!copy_stats(rewrite, block.first_key, NULL, error))
        return FALSE;
    xt_hfile_writer_count_kept(rewrite->run.writer, xt_hfile_entry_count(base) - rewrite->decoded);
    return TRUE;
}

static gboolean copy_index(const XtHudiIndex *listed, const XtHudiClashes *clashes, XtHFileWriter *writer,
                           GError **error)
{
    g_auto(Rewrite) rewrite = {
        .clashes = clashes,
        .name_column = xt_hudi_hash(xt_view_of(XT_HUDI_NAME_COLUMN)),
        .all = xt_hudi_index_cursor_new(listed),
        .run = { .writer = writer },
    };
    const XtHFile *base = xt_hudi_index_base(listed, xt_hudi_record_schema, &rewrite.base_location);
    gboolean keeps_blocks =
        base && xt_hfile_block_count(base) > 2 && !clashes->stale && clashes->gone->len < XT_HUDI_MOST_GONE;

    return (keeps_blocks ? revise_base(&rewrite, listed, base, error)
                         : copy_stats(&rewrite, xt_view_of(""), NULL, error)) &&
           xt_hfile_run_flush(&rewrite.run, error);
}

gboolean xt_hudi_stats_base_write(const XtHudiIndex *listed, const XtHudiClashes *clashes, XtHFileWriter *writer,
                                  GError **error)
{
    return (!listed || copy_index(listed, clashes, writer, error)) && xt_hudi_names_pad(writer, error);
}
