#include "xt-hudi-groups.h"
#include "xt-hudi-listing.h"
#include "xt-hudi-log.h"
#include "xt-hudi-name.h"

const XtHudiGroup xt_hudi_files_group = { XT_HUDI_METADATA "/" XT_HUDI_FILES_INDEX, "files-0000-0" };
const XtHudiGroup xt_hudi_stats_group = { XT_HUDI_METADATA "/" XT_HUDI_STATS_INDEX, "col-stats-0000-0" };

typedef struct {
    XtHudiDecision *decision;
    XtHudiNotes *notes;
} Sink;

static gboolean write_piece(XtView bytes, gpointer data, GError **error)
{
    const Sink *sink = data;

    sink->notes->bytes += (gint64)bytes.len;
    return xt_hudi_decision_write(sink->decision, bytes, error);
}

gboolean xt_hudi_group_add_base(XtHudiDecision *decision, XtHudiPlan *plan, const XtHudiGroup *group,
                                XtHFileWriter *writer, GError **error)
{
    Sink sink = { decision, plan->notes };
    guint64 size;

    xt_hudi_decision_add(decision, XT_HUDI_STEP_CREATE, (XtView){ 0 }, "%s/%s_0-0-0_%s.hfile", group->folder,
                         group->file_id, plan->notes->base);
    return xt_hfile_writer_finish(writer, &size, error) && xt_hfile_writer_emit(writer, write_piece, &sink, error) &&
           xt_hudi_decision_close(decision, error);
}

gboolean xt_hudi_group_add_log(XtHudiDecision *decision, XtHudiPlan *plan, const XtHudiGroup *group,
                               XtHFileWriter *writer, GError **error)
{
    const XtHudiNotes *notes = plan->notes;
    XtHudiBlock block = { .type = XT_HUDI_BLOCK_HFILE };
    g_auto(XtBuffer) head = { 0 };
    g_auto(XtBuffer) tail = { 0 };
    Sink sink = { decision, plan->notes };
    guint64 size;

    block.header[XT_HUDI_HEADER_INSTANT] = xt_view_of(plan->time);
    block.header[XT_HUDI_HEADER_SCHEMA] = xt_view_of(xt_hudi_record_schema);
    if (!xt_hfile_writer_finish(writer, &size, error))
        return FALSE;
    if (size > G_MAXINT32 / 2)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "the commit adds more files than one log block of Hudi holds; delete %s/" XT_HUDI_FOLDER
                       " and sync again",
                       plan->commit->target->root);
    xt_hudi_log_put_head(&head, &block, size);
    xt_hudi_log_put_tail(&tail, &block, size);
    xt_hudi_decision_add(decision, XT_HUDI_STEP_CREATE, (XtView){ 0 }, "%s/.%s_%s.log.%" G_GINT64_FORMAT "_0-0-0",
                         group->folder, group->file_id, notes->base, notes->logs);
    return write_piece(xt_buffer_view(&head), &sink, error) &&
           xt_hfile_writer_emit(writer, write_piece, &sink, error) &&
           write_piece(xt_buffer_view(&tail), &sink, error) && xt_hudi_decision_close(decision, error);
}

typedef struct {
    const char *time;
    XtHudiListing *listing;
    XtBuffer *name;
} Additions;

static gboolean list_path(const XtHudiPath *path, gpointer data, GError **error)
{
    const Additions *additions = data;

    if (!(path->facts.fate & XT_HUDI_ADDED))
        return TRUE;
    additions->name->len = 0;
    xt_hudi_name_put_external(additions->name, path->name, xt_view_of(additions->time));
    return xt_hudi_listing_add(additions->listing, path->partition, xt_buffer_view(additions->name), path->facts.size,
                               error);
}

gboolean xt_hudi_group_add_listing(XtHudiDecision *decision, XtHudiPlan *plan, GError **error)
{
    g_autoptr(XtHFileWriter) writer = xt_hfile_writer_new(plan->commit->target->job, xt_hudi_record_schema);
    g_auto(XtHudiListing) listing = xt_hudi_listing(writer);
    g_auto(XtBuffer) name = { 0 };
    Additions additions = { plan->time, &listing, &name };

    if (!xt_hudi_change_for_each(plan->change, list_path, &additions, error) ||
        !xt_hudi_listing_finish(&listing, error))
        return FALSE;
    return plan->course == XT_HUDI_ANEW ? xt_hudi_group_add_base(decision, plan, &xt_hudi_files_group, writer, error)
                                        : xt_hudi_group_add_log(decision, plan, &xt_hudi_files_group, writer, error);
}
