#include "xt-hudi-names.h"
#include "xt-numeral.h"

/* One task writes the statistics of this many files, which make about a block for each column. */
#define TASK_FILES 400
#define TASK_BYTES ((gsize)1 << 20)

typedef struct {
    XtHudiHash partition;
    XtHudiFacts facts;
} Holder;

/* The files of the change that have one name. */
typedef struct {
    XtHudiClashes *clashes;
    XtHudiIndexCursor *listed;
    XtHFileRun run;
    XtHudiNameKey key;
    XtBuffer name;
    GArray *holders; /* of Holder, by partition */
} Group;

static void group_clear(Group *group)
{
    xt_hudi_index_cursor_free(group->listed);
    xt_hfile_run_clear(&group->run);
    xt_buffer_clear(&group->name);
    g_array_unref(group->holders);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Group, group_clear)

static XtHudiHash name_column(void)
{
    return xt_hudi_hash(xt_view_of(XT_HUDI_NAME_COLUMN));
}

static int compare_partitions(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(XtHudiHash));
}

/* Marks as inherited the holders that are listed already, and counts the @others that have the name.
 * @in_the_way: (out): whether some records would be taken for those of an added file. */
static gboolean look_up(Group *group, guint64 *others, gboolean *in_the_way, GError **error)
{
    XtView prefix = xt_view(&group->key, offsetof(XtHudiNameKey, partition));
    XtHudiIndexCursor *cursor = group->listed;
    gboolean moved = xt_hudi_index_seek(cursor, prefix, error);

    for (; moved && xt_hudi_index_within(cursor, prefix); moved = xt_hudi_index_next(cursor, error)) {
        XtHudiStatRecord record;
        Holder *holder;

        if (cursor->key.len != sizeof(XtHudiNameKey))
            continue;
        if (!xt_hudi_record_read_stat(xt_hudi_index_newest(cursor), &record, error))
            return FALSE;
        holder = bsearch(cursor->key.data + prefix.len, group->holders->data, group->holders->len, sizeof(Holder),
                         compare_partitions);
        if (xt_hudi_name_records(&record) >=
            (holder && (holder->facts.fate & XT_HUDI_ADDED) ? XT_HUDI_RECORDS_HIDDEN : XT_HUDI_RECORDS_SHOWN))
            *in_the_way = TRUE;
        if (holder)
            holder->facts.fate |= XT_HUDI_INHERITED;
        else
            ++*others;
    }
    return moved;
}

static void mark(Group *group, XtDigest digest, XtHudiMark which, guint64 *count)
{
    xt_digest_set_add(group->clashes->marks, digest, which);
    ++*count;
}

static gboolean write_holder(Group *group, const Holder *holder, gboolean shared, GError **error)
{
    guint64 fate = holder->facts.fate;
    XtHudiRecords records = !shared && (fate & XT_HUDI_USABLE) ? XT_HUDI_RECORDS_SHOWN : XT_HUDI_RECORDS_HIDDEN;

    group->key.partition = holder->partition;
    if ((fate & (XT_HUDI_REMOVED | XT_HUDI_INHERITED)) == XT_HUDI_REMOVED)
        return xt_fail(error, XT_ERROR_REPLAN, "the target does not list %s", xt_buffer_text(&group->name));
    if ((fate & XT_HUDI_ADDED) && (fate & XT_HUDI_REMOVED))
        group->clashes->rewritten++;
    else if ((fate & XT_HUDI_ADDED) && (fate & XT_HUDI_INHERITED))
        mark(group, xt_hudi_file_digest((XtHudiFileKey){ holder->partition, group->key.name }), XT_HUDI_FILE_REVIVED,
             &group->clashes->revived);
    if (group->listed && !(fate & XT_HUDI_ADDED))
        return TRUE;
    xt_hudi_record_put_name(xt_hfile_run_begin(&group->run, XT_HUDI_KEY(group->key)), xt_buffer_view(&group->name),
                            holder->facts.rows, fate & XT_HUDI_MEASURED ? records : XT_HUDI_RECORDS_NONE);
    return xt_hfile_run_end(&group->run, error);
}

static gboolean close_group(Group *group, GError **error)
{
    XtDigest name = xt_digest(XT_HUDI_KEY(group->key.name));
    gboolean adds = FALSE, in_the_way = FALSE;
    guint64 count = group->holders->len;

    if (count == 0)
        return TRUE;
    if (group->listed && !look_up(group, &count, &in_the_way, error))
        return FALSE;
    for (guint i = 0; i < group->holders->len; i++) {
        const Holder *holder = &g_array_index(group->holders, Holder, i);

        adds = adds || (holder->facts.fate & XT_HUDI_ADDED);
        if (!write_holder(group, holder, count > 1, error))
            return FALSE;
    }
    if (count > 1)
        mark(group, name, XT_HUDI_NAME_SHARED, &group->clashes->shared);
    if (adds && in_the_way)
        mark(group, name, XT_HUDI_NAME_STALE, &group->clashes->stale);
    g_array_set_size(group->holders, 0);
    return TRUE;
}

static void join_group(Group *group, const XtHudiNameKey *key, XtView value)
{
    Holder *last = group->holders->len ? &g_array_index(group->holders, Holder, group->holders->len - 1) : NULL;
    Holder holder = { .partition = key->partition };

    memcpy(&holder.facts, xt_take(&value, sizeof holder.facts).data, sizeof holder.facts);
    group->key.name = key->name;
    group->name.len = 0;
    xt_buffer_put_view(&group->name, value);
    if (!last || compare_partitions(&last->partition, &key->partition) != 0) {
        g_array_append_val(group->holders, holder);
        return;
    }
    if (holder.facts.fate & XT_HUDI_ADDED)
        last->facts.rows = holder.facts.rows;
    last->facts.fate |= holder.facts.fate;
}

gboolean xt_hudi_names_resolve(XtHudiChange *change, const XtHudiIndex *listed, XtHFileWriter *writer,
                               XtHudiClashes *clashes, GError **error)
{
    g_autoptr(XtSpool) names = g_steal_pointer(&change->names);
    g_autoptr(XtSpoolReader) reader = xt_spool_read(names);
    g_auto(Group) group = {
        .clashes = clashes,
        .listed = listed ? xt_hudi_index_cursor_new(listed) : NULL,
        .run = { .writer = writer },
        .key = { .column = name_column() },
        .holders = g_array_new(FALSE, FALSE, sizeof(Holder)),
    };
    XtView key, value;

    while (xt_spool_reader_next(reader, &key, &value)) {
        const XtHudiNameKey *name_key = (const XtHudiNameKey *)key.data;

        if (!xt_view_equal(XT_HUDI_KEY(name_key->name), XT_HUDI_KEY(group.key.name)) && !close_group(&group, error))
            return FALSE;
        join_group(&group, name_key, value);
    }
    return xt_spool_reader_check(reader, error) && close_group(&group, error) && xt_hfile_run_flush(&group.run, error);
}

gboolean xt_hudi_names_extend(XtHudiChange *change, const XtHudiIndex *listed, const XtHudiClashes *clashes,
                              GError **error)
{
    g_autoptr(XtHudiIndexCursor) cursor = xt_hudi_index_cursor_new(listed);
    XtHudiHash prefix = name_column();
    g_auto(XtBuffer) value = { 0 };
    gboolean moved = xt_hudi_index_seek(cursor, XT_HUDI_KEY(prefix), error);

    for (; moved && xt_hudi_index_within(cursor, XT_HUDI_KEY(prefix)); moved = xt_hudi_index_next(cursor, error)) {
        const XtHudiNameKey *key = (const XtHudiNameKey *)cursor->key.data;
        XtHudiStatRecord record;
        XtHudiFileKey file;

        if (!xt_hudi_record_read_stat(xt_hudi_index_newest(cursor), &record, error))
            return FALSE;
        if (cursor->key.len != sizeof *key || xt_hudi_name_records(&record) != XT_HUDI_RECORDS_SHOWN)
            continue;
        file = (XtHudiFileKey){ key->partition, key->name };
        if (xt_hudi_name_has(clashes, key->name, XT_HUDI_NAME_STALE) ||
            xt_hudi_file_has(clashes, file, XT_HUDI_FILE_GONE))
            continue;
        value.len = 0;
        xt_buffer_put_le(&value, record.file_name.len, 4);
        xt_buffer_put_view(&value, record.file_name);
        xt_hudi_columns_put_added(change->columns, record.values, &value);
        xt_buffer_put_byte(&value, TRUE);
        if (!xt_spool_add(change->stats, XT_HUDI_KEY(file), xt_buffer_view(&value), error))
            return FALSE;
    }
    return moved;
}

static XtView take_part(XtView *rest)
{
    return xt_take(rest, xt_load_le(xt_take(rest, 4).data, 4));
}

/* A file's statistics, with the columns that are still to be written. */
typedef struct {
    XtHudiFileKey key;
    XtView name, parts;
} Measured;

/* Files that follow each other in the order of keys. */
typedef struct {
    const XtHudiColumns *columns;
    XtHFileWriter *writer;
    Measured files[TASK_FILES];
    guint count;
    XtArena arena;
} Stretch;

static void stretch_free(gpointer data)
{
    xt_arena_clear(&((Stretch *)data)->arena);
    g_free(data);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stretch, stretch_free)

static gboolean write_column(const XtHudiColumn *column, Measured *files, guint count, XtHFileRun *run, GError **error)
{
    XtView column_name = xt_view_of(column->name);

    for (Measured *file = files; file < files + count; file++) {
        XtHudiStatKey key = { column->hash, file->key };
        XtView part = take_part(&file->parts);
        XtBuffer *out;

        if (part.len == 0)
            continue;
        out = xt_hfile_run_begin(run, XT_HUDI_KEY(key));
        xt_hudi_record_put_stat_head(out, file->name, column_name);
        xt_buffer_put_view(out, part);
        xt_hudi_record_put_stat_tail(out);
        if (!xt_hfile_run_end(run, error))
            return FALSE;
    }
    return xt_hfile_run_flush(run, error);
}

/* Keys start with the column, so each column of a stretch is a run. */
static gboolean write_stretch(gpointer data, GError **error)
{
    Stretch *stretch = data;
    g_auto(XtHFileRun) run = { .writer = stretch->writer, .block_size = TASK_BYTES, .is_parallel = TRUE };

    for (guint i = 0; i < stretch->columns->count; i++) {
        if (!write_column(&stretch->columns->items[i], stretch->files, stretch->count, &run, error))
            return FALSE;
    }
    return TRUE;
}

static void extend_stretch(Stretch *stretch, const XtHudiClashes *clashes, XtView key, XtView value)
{
    Measured *file = &stretch->files[stretch->count++];

    memcpy(&file->key, key.data, sizeof file->key);
    file->parts = xt_arena_copy(&stretch->arena, value);
    file->name = take_part(&file->parts);
    if (!value.data[value.len - 1] ||
        (clashes->shared && xt_hudi_name_has(clashes, file->key.name, XT_HUDI_NAME_SHARED)))
        file->name = xt_view_of(XT_HUDI_HIDDEN_NAME);
}

gboolean xt_hudi_names_write_stats(XtJob *job, XtHudiChange *change, const XtHudiClashes *clashes,
                                   XtHFileWriter *writer, GError **error)
{
    g_autoptr(XtSpool) stats = g_steal_pointer(&change->stats);
    g_autoptr(XtSpoolReader) reader = xt_spool_read(stats);
    g_autoptr(XtTasks) tasks = xt_tasks_new(job, XT_WORK_CPU);
    g_autoptr(Stretch) stretch = NULL;
    XtView key, value;

    while (xt_spool_reader_next(reader, &key, &value)) {
        if (!stretch)
            stretch = g_memdup2(&(Stretch){ change->columns, writer }, sizeof *stretch);
        extend_stretch(stretch, clashes, key, value);
        if ((stretch->count == TASK_FILES || stretch->arena.size >= TASK_BYTES) &&
            !xt_tasks_add(tasks, write_stretch, g_steal_pointer(&stretch), stretch_free))
            break;
    }
    return xt_spool_reader_check(reader, error) && (!stretch || write_stretch(stretch, error)) &&
           xt_tasks_wait(tasks, error);
}

gboolean xt_hudi_names_pad(XtHFileWriter *writer, GError **error)
{
    g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
    XtHudiFileKey file = xt_hudi_file_key(md5, xt_view_of(""), xt_view_of(""));
    XtHudiNameKey key = { name_column(), file.name, file.partition };
    g_auto(XtHFileRun) run = { .writer = writer };

    if (!xt_hfile_writer_is_empty(writer))
        return TRUE;
    xt_hudi_record_put_name(xt_hfile_run_begin(&run, XT_HUDI_KEY(key)), xt_view_of(""), 0, XT_HUDI_RECORDS_NONE);
    return xt_hfile_run_end(&run, error) && xt_hfile_run_flush(&run, error);
}
