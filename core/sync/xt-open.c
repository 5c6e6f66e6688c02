#include "xt-open.h"

#include "xt-bitmap.h"
#include "xt-job-private.h"

typedef struct {
    XtSource source;
    const XtFormat *format;
} OpenSource;

XtSource *xt_source_open(const XtFormat *format, const XtSource *settings, GError **error)
{
    OpenSource *open = g_new(OpenSource, 1);
    g_autoptr(XtSource) source = &open->source;

    *open = (OpenSource){ *settings, format };
    if (!format->source.open(source, error))
        return NULL;
    if (!source->root)
        source->root = g_strdup(source->location);
    if (!source->identity)
        source->identity = g_strdup("");
    return g_steal_pointer(&source);
}

const XtFormat *xt_source_format(const XtSource *source)
{
    return ((const OpenSource *)source)->format;
}

void xt_source_close(XtSource *source)
{
    if (!source)
        return;
    xt_source_format(source)->source.close(source);
    g_free(source->root);
    g_free(source->identity);
    g_free(source->token);
    g_free(source);
}

XtSnapshot *xt_snapshot_load(XtSource *source, const char *token, GError **error)
{
    g_autoptr(XtSnapshot) snapshot = g_new0(XtSnapshot, 1);

    snapshot->source = source;
    snapshot->token = g_strdup(token);
    snapshot->pending_ms = g_array_new(FALSE, FALSE, sizeof(gint64));
    return xt_source_format(source)->source.load(snapshot, error) ? g_steal_pointer(&snapshot) : NULL;
}

void xt_snapshot_unload(XtSnapshot *snapshot)
{
    const XtSourceOps *ops = snapshot ? &xt_source_format(snapshot->source)->source : NULL;

    if (!ops)
        return;
    if (ops->unload)
        ops->unload(snapshot);
    xt_table_free(snapshot->table);
    g_array_unref(snapshot->pending_ms);
    g_free((char *)snapshot->token);
    g_free(snapshot->version);
    g_free(snapshot->watermark_id);
    g_free(snapshot);
}

typedef struct {
    XtJob *job;
    XtBatchFunc receive;
    gpointer data;
} Intake;

/* What every receiver may rely on. */
static gboolean admit_file(XtFile *file, GError **error)
{
    if (file->content)
        file->size = (gint64)g_bytes_get_size(file->content);
    if (file->mask && xt_bitmap_cardinality(file->mask) == 0)
        g_clear_pointer(&file->mask, xt_bitmap_unref);
    if (file->flags & XT_FILE_REMOVED) {
        if (file->spec && file->spec->count > 0 && !file->partition)
            file->spec = NULL;
        return TRUE;
    }
    if (file->size < 0 || !file->spec || (file->spec->count > 0 && !file->partition))
        return xt_fail(error, XT_ERROR_CORRUPT, "%s: the table gives no size or no partition for it", file->path.text);
    return TRUE;
}

static gboolean admit_batch(XtBatch *taken, gpointer data, GError **error)
{
    g_autoptr(XtBatch) batch = taken;
    const Intake *intake = data;

    for (guint i = 0; i < batch->count; i++)
        if (!admit_file(batch->files[i], error))
            return FALSE;
    xt_job_count_files(intake->job, batch->count);
    return xt_job_check(intake->job, error) && intake->receive(g_steal_pointer(&batch), intake->data, error);
}

gboolean xt_snapshot_scan(XtSnapshot *snapshot, gboolean changes, XtScanFlags flags, XtBatchFunc receive, gpointer data,
                          GError **error)
{
    const XtSourceOps *ops = &xt_source_format(snapshot->source)->source;
    Intake intake = { snapshot->source->job, receive, data };
    XtScan scan = { flags, admit_batch, &intake };

    return (changes ? ops->changes : ops->scan)(snapshot, &scan, error);
}

typedef struct {
    XtTarget target;
    const XtFormat *format;
} OpenTarget;

XtTarget *xt_target_open(const XtFormat *format, const XtTarget *settings, GError **error)
{
    OpenTarget *open = g_new(OpenTarget, 1);
    g_autoptr(XtTarget) target = &open->target;
    g_autofree char *lower = g_ascii_strdown(format->format, -1);

    *open = (OpenTarget){ *settings, format };
    target->version = target->keep_from = -1;
    target->side_folder = xt_location_join(target->root, XT_SIDE_FOLDER "/%s", lower);
    target->staging_folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(target->staging_folders, g_strdup(target->side_folder));
    xt_io_expect(target->job, target->side_folder);
    return format->target.open(target, error) ? g_steal_pointer(&target) : NULL;
}

void xt_target_claim(const XtTarget *target)
{
    const XtTargetOps *ops = &((const OpenTarget *)target)->format->target;
    XtFence *fence = xt_job_fence(target->job);

    xt_fence_add(fence, target->root, g_strrstr(target->side_folder, XT_SIDE_FOLDER), NULL);
    if (ops->folder)
        xt_fence_add(fence, target->root, ops->folder, ops->owns);
}

void xt_target_close(XtTarget *target)
{
    if (!target)
        return;
    ((OpenTarget *)target)->format->target.close(target);
    g_ptr_array_unref(target->staging_folders);
    g_free((char *)target->side_folder);
    g_free(target->foreigner);
    g_free(target->watermark);
    g_free(target->state);
    g_free(target->damage);
    g_free(target);
}
