#include "xt-hudi-target.h"
#include "xt-hudi-check.h"
#include "xt-hudi-publish.h"
#include "xt-location.h"

#define EXPIRY_INTERVAL 16 /* versions between looks at the old decisions, which take a listing */

static gboolean open_target(XtTarget *target, GError **error)
{
    g_autofree char *folder = xt_location_join(target->root, XT_HUDI_FOLDER);

    xt_io_expect(target->job, folder);
    target->data = xt_hudi_head_open(target, error);
    return target->data != NULL;
}

static void close_target(XtTarget *target)
{
    xt_hudi_head_free(g_steal_pointer(&target->data));
}

static void collect_name(const char *name, gpointer names)
{
    g_ptr_array_add(names, (gpointer)name);
}

/* Instants before the start are a filler, or were written again by a slow finisher after they had expired. */
static gboolean delete_strays(const XtTarget *target, gboolean *changed, GError **error)
{
    const XtHudiHead *head = target->data;
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    xt_hudi_for_each_instant_file(head->timeline, head->notes->start, collect_name, names);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *location = xt_location_join(head->timeline->folder, "%s", (const char *)names->pdata[i]);

        if (g_str_has_suffix(location, ".clean"))
            continue;
        if (!xt_io_delete(target->job, location, error))
            return FALSE;
        *changed = TRUE;
    }
    return TRUE;
}

static gboolean repair(XtTarget *target, gboolean *changed, GError **error)
{
    const XtHudiHead *head = target->data;

    if (head->unfinished) {
        *changed = TRUE;
        return xt_hudi_decision_finish(head->unfinished, error);
    }
    if (target->owner != XT_OWNER_SYNC || target->damage || !head->notes)
        return TRUE;
    return delete_strays(target, changed, error) && xt_hudi_decision_clear_staged(target, error);
}

static gboolean begin(XtCommit *commit, GError **error)
{
    commit->data = xt_hudi_plan_new(commit);
    return TRUE;
}

static gboolean observe(XtCommit *commit, const XtFileList *files, GError **error)
{
    XtHudiPlan *plan = commit->data;
    XtHudiShape shape;

    if (!xt_hudi_shape_read(&shape, commit->target->root, files, error))
        return FALSE;
    g_mutex_lock(&plan->lock);
    xt_hudi_shape_merge(&plan->shape, &shape);
    g_mutex_unlock(&plan->lock);
    return TRUE;
}

static gboolean plan_commit(XtCommit *commit, GError **error)
{
    return xt_hudi_plan_decide(commit->data, commit, error);
}

static gboolean remove_files(XtCommit *commit, const XtFileList *files, GError **error)
{
    XtHudiPlan *plan = commit->data;

    return plan->course == XT_HUDI_ANEW || xt_hudi_change_add(plan->change, files, XT_HUDI_REMOVED, error);
}

static gboolean check_fit(const XtHudiPlan *plan, const XtFileList *files, GError **error)
{
    XtHudiLayout trial = *plan->layout;
    XtHudiShape shape;

    if (!xt_hudi_shape_read(&shape, plan->commit->target->root, files, error))
        return FALSE;
    if (!xt_hudi_layout_fits(plan->layout, &shape, NULL) || xt_hudi_layout_adapt(&trial, &shape))
        return xt_fail(error, XT_ERROR_REPLAN, "the folders of new files do not fit the Hudi target's layout");
    return xt_hudi_check_layout(plan->commit, plan->layout, &shape, error);
}

static gboolean add_files(XtCommit *commit, const XtFileList *files, GError **error)
{
    XtHudiPlan *plan = commit->data;

    return (commit->surveying || check_fit(plan, files, error)) &&
           xt_hudi_change_add(plan->change, files, XT_HUDI_ADDED, error);
}

/* Another sync's commit may have taken files from under us. That is a lost race, whatever went wrong. */
static gboolean fail_or_lose(XtTarget *target, GError *failure, GError **error)
{
    gboolean lost = FALSE;

    if (!xt_error_is(failure, XT_ERROR_CANCELLED) &&
        xt_hudi_decision_exists(target, target->version + 1, &lost, NULL) && lost) {
        g_error_free(failure);
        return xt_fail(error, XT_ERROR_CONFLICT, "another sync committed to %s first", target->root);
    }
    if (xt_error_is(failure, XT_ERROR_CORRUPT) && !target->damage)
        target->damage = g_strdup(failure->message);
    g_propagate_error(error, failure);
    return FALSE;
}

static void advise(const XtHudiPlan *plan)
{
    XtJob *job = plan->commit->target->job;

    xt_job_advise(job,
                  "read the Hudi table with Hudi 0.14 or later and hoodie.metadata.enable=true, without which it seems "
                  "empty; Hudi 0.x skips files with hoodie.enable.data.skipping=true");
    if (plan->course != XT_HUDI_CONTINUE && xt_names_contain(plan->layout->fields, XT_HUDI_FOLDER_COLUMN))
        xt_job_advise(job, "the Hudi table has the extra column " XT_HUDI_FOLDER_COLUMN
                           ", as its folders are not plain partitions; XTable cannot continue such a table");
}

static gboolean publish(XtCommit *commit, GError **error)
{
    GError *failure = NULL;
    g_autoptr(XtHudiDecision) decision = xt_hudi_publish_prepare(commit->data, &failure);

    if (!decision)
        return fail_or_lose(commit->target, failure, error);
    if (!xt_hudi_decision_make(decision, error))
        return FALSE;
    if (!xt_hudi_decision_finish(decision, &failure)) {
        xt_job_detail(commit->target->job, "HUDI: the commit is decided, but not finished: %s", failure->message);
        g_error_free(failure);
    }
    advise(commit->data);
    return TRUE;
}

static void end(XtCommit *commit)
{
    xt_hudi_plan_free(g_steal_pointer(&commit->data));
}

/* Expired versions go with the commit that follows them, so only our own files are left to do. */
static gboolean upkeep(XtTarget *target, GError **error)
{
    return target->version % EXPIRY_INTERVAL != EXPIRY_INTERVAL - 1 || xt_hudi_decision_expire(target, error);
}

const XtTargetOps xt_hudi_target_ops = {
    .struct_size = sizeof(XtTargetOps),
    .open = open_target,
    .close = close_target,
    .repair = repair,
    .begin = begin,
    .observe = observe,
    .plan = plan_commit,
    .remove = remove_files,
    .add = add_files,
    .publish = publish,
    .end = end,
    .upkeep = upkeep,
    .folder = XT_HUDI_FOLDER,
};
