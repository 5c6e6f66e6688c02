#include "xt-hudi-base.h"
#include "xt-footer.h"
#include "xt-hudi-listing.h"
#include "xt-hudi-name.h"
#include "xt-location.h"

#define FOOTERS_PER_TASK 32

gboolean xt_hudi_base_mark_replaced(XtJob *job, const XtHudiTimeline *timeline, const XtHudiInstant *commit,
                                    XtDigestSet *files, guint8 marks, GArray *keys, guint8 *had, GError **error)
{
    g_autoptr(XtHudiCommit) content = xt_hudi_commit_read(job, timeline, commit, XT_HUDI_COMMIT_WHOLE, error);
    g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);

    *had = 0;
    for (guint i = 0; content && i < content->replaced->len; i++) {
        const XtHudiGroupId *group = &g_array_index(content->replaced, XtHudiGroupId, i);
        XtHudiFileKey key = xt_hudi_file_key(md5, group->partition, group->file_id);
        XtDigest digest = xt_hudi_file_digest(key);

        if (keys && keys->len < XT_HUDI_MOST_GONE)
            g_array_append_val(keys, key);
        *had |= marks ? xt_digest_set_add(files, digest, marks) : xt_digest_set_mark(files, digest, 0);
    }
    return content != NULL;
}

/* Returns: the parts of the name, with no kind if it is not that of a committed external file. */
static XtHudiName parse_committed(const XtHudiTimeline *timeline, XtView listed)
{
    XtHudiName name = xt_hudi_name_parse(listed);

    return name.kind == XT_HUDI_NAME_EXTERNAL && xt_hudi_is_committed(timeline, name.time) ? name : (XtHudiName){ 0 };
}

/* Whether the file after the one at @index is a later version of it, from the commit @time or before. */
static gboolean is_superseded(const XtHudiTimeline *timeline, const XtHudiPartition *partition, gsize index,
                              XtView file_id, const char *time)
{
    XtHudiName next;

    if (index + 1 == partition->count)
        return FALSE;
    next = parse_committed(timeline, partition->files[index + 1].name);
    return xt_view_equal(next.file_id, file_id) && xt_view_compare(next.time, xt_view_of(time)) <= 0;
}

typedef struct {
    const XtHudiTimeline *timeline;
    const char *first;
    const XtHudiClashes *clashes;
    XtHudiListing *listing;
    GChecksum *md5;
} Copy;

static gboolean copy_partition(const XtHudiPartition *partition, gpointer data, GError **error)
{
    const Copy *copy = data;

    for (gsize i = 0; i < partition->count; i++) {
        const XtHudiListedFile *file = &partition->files[i];
        XtHudiName name = parse_committed(copy->timeline, file->name);

        if (name.kind == XT_HUDI_NAME_OTHER || is_superseded(copy->timeline, partition, i, name.file_id, copy->first) ||
            xt_hudi_file_has(copy->clashes, xt_hudi_file_key(copy->md5, partition->path, name.file_id),
                             XT_HUDI_FILE_GONE))
            continue;
        if (!xt_hudi_listing_add(copy->listing, xt_hudi_partition_key(partition->path), file->name, file->size, error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_hudi_base_write_files(XtHudiMetadata *metadata, const XtHudiTimeline *timeline, const char *first,
                                  const XtHudiClashes *clashes, XtHFileWriter *writer, GError **error)
{
    g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
    g_auto(XtHudiListing) listing = xt_hudi_listing(writer);
    Copy copy = { timeline, first, clashes, &listing, md5 };

    return xt_hudi_metadata_list(metadata, copy_partition, &copy, error) && xt_hudi_listing_finish(&listing, error);
}

typedef struct {
    const XtCommit *commit;
    const XtHudiTimeline *timeline;
    XtHudiChange *change;
    XtDigestSet *unread; /* the files that are replaced, or that the commit adds or removes */
    GChecksum *md5;
    XtTasks *tasks;
} Inheritance;

typedef struct {
    const Inheritance *inheritance;
    XtBatch *batch;
} Footers;

static void footers_free(gpointer data)
{
    xt_batch_free(((Footers *)data)->batch);
    g_free(data);
}

/* A footer says that a column which its file lacks is null, but a partition column's value is elsewhere. */
static void forget_absent_partitions(const XtTable *table, XtFile *file)
{
    for (guint i = 0; i < table->spec->count; i++) {
        XtStat *stat = &file->stats[table->spec->fields[i].source->column];

        if (table->spec->fields[i].transform == XT_TRANSFORM_IDENTITY && !(stat->known & XT_STAT_MIN))
            *stat = (XtStat){ 0 };
    }
}

/* A file that cannot be read gets no statistics, and so is never skipped. */
static gboolean read_footers(gpointer data, GError **error)
{
    const Footers *footers = data;
    XtJob *job = footers->inheritance->commit->target->job;
    XtBatch *batch = footers->batch;
    const XtFileList list = { batch->table, (const XtFile *const *)batch->files, batch->count };

    for (guint i = 0; i < batch->count; i++) {
        XtFile *file = batch->files[i];

        if ((file->flags & XT_FILE_REMOVED) || !xt_file_read_footer(job, batch, file, NULL))
            file->stats = NULL;
        else
            forget_absent_partitions(batch->table, file);
    }
    return xt_job_check(job, error) &&
           xt_hudi_change_add(footers->inheritance->change, &list, XT_HUDI_INHERITED, error);
}

static gboolean queue_footers(const Inheritance *inheritance, XtBatch **batch, GError **error)
{
    Footers *footers = g_new(Footers, 1);

    *footers = (Footers){ inheritance, g_steal_pointer(batch) };
    return xt_tasks_add(inheritance->tasks, read_footers, footers, footers_free) ||
           xt_tasks_wait(inheritance->tasks, error);
}

static gboolean inherit_partition(const XtHudiPartition *partition, gpointer data, GError **error)
{
    const Inheritance *inheritance = data;
    g_autoptr(XtBatch) batch = NULL;

    for (gsize i = 0; i < partition->count; i++) {
        XtHudiName name = parse_committed(inheritance->timeline, partition->files[i].name);
        g_autofree char *path = NULL;
        XtDigest digest;
        XtFile *file;

        if (name.kind == XT_HUDI_NAME_OTHER)
            continue;
        path = xt_location_join(inheritance->change->root, "%s%s%.*s", partition->path.text,
                                partition->path.len ? "/" : "", XT_VIEW_ARGS(name.file_id));
        batch = batch ? batch : xt_batch_new(inheritance->commit->table);
        file = xt_batch_add(batch, xt_view_of(path));
        digest = xt_hudi_file_digest(xt_hudi_file_key(inheritance->md5, partition->path, name.file_id));
        file->spec = NULL;
        file->flags = xt_digest_set_add(inheritance->unread, digest, 1) ? XT_FILE_REMOVED : 0;
        if (batch->count == FOOTERS_PER_TASK && !queue_footers(inheritance, &batch, error))
            return FALSE;
    }
    return !batch || queue_footers(inheritance, &batch, error);
}

static gboolean note_path(const XtHudiPath *path, gpointer data, GError **error)
{
    const Inheritance *inheritance = data;

    xt_digest_set_add(inheritance->unread,
                      xt_hudi_file_digest(xt_hudi_file_key(inheritance->md5, path->partition, path->name)), 1);
    return TRUE;
}

gboolean xt_hudi_base_inherit(const XtCommit *commit, const XtHudiTimeline *timeline, XtHudiMetadata *metadata,
                              XtHudiChange *change, GError **error)
{
    g_autoptr(XtDigestSet) unread = xt_digest_set_new();
    g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
    Inheritance inheritance = { commit, timeline, change, unread, md5 };
    g_autoptr(XtTasks) tasks = inheritance.tasks = xt_tasks_new(commit->target->job, XT_WORK_IO);
    guint8 had;

    for (gsize i = 0; i < timeline->count; i++) {
        if (xt_hudi_instant_is_commit(&timeline->instants[i]) &&
            !xt_hudi_base_mark_replaced(commit->target->job, timeline, &timeline->instants[i], unread, 1, NULL, &had,
                                        error))
            return FALSE;
    }
    return xt_hudi_change_for_each(change, note_path, &inheritance, error) &&
           xt_hudi_metadata_list(metadata, inherit_partition, &inheritance, error) && xt_tasks_wait(tasks, error);
}
