#include "xt-hudi-expiry.h"
#include "xt-hudi-base.h"

#define EXPIRED_TOGETHER 10 /* so that the new base files are worth writing */

static const XtHudiInstant *commit_at(const GPtrArray *commits, guint index)
{
    return commits->pdata[index];
}

/* A version is needed until its successor is older than the retention. */
static guint count_expired(const XtHudiPlan *plan, const GPtrArray *commits)
{
    const XtTarget *target = plan->commit->target;
    guint count = commits->len, most = MAX(target->max_versions, 1), old = 0;
    gint64 limit = plan->time_ms - target->retention_ms, ms;

    for (; old < count; old++) {
        const char *successor = old + 1 < count ? commit_at(commits, old + 1)->time : plan->time;

        if (!xt_hudi_time_parse(xt_view_of(successor), &ms) || ms > limit)
            break;
    }
    if (old < EXPIRED_TOGETHER && old * 4 < count)
        old = 0;
    return count < most ? old : MAX(old, count + 1 - (most - most / 4));
}

/* A file id stays hidden as long as the commit that replaced it is in the timeline. And a file that is listed anew has
 * statistics only for today's columns, which versions with other columns would misread. */
gboolean xt_hudi_expiry_choose(const XtHudiPlan *plan, const GPtrArray *commits, XtHudiClashes *clashes, guint *expired,
                               GError **error)
{
    XtJob *job = plan->commit->target->job;
    guint count = commits->len;
    guint8 had = 0;

    *expired = plan->course == XT_HUDI_RELAY ? count : count_expired(plan, commits);
    while (clashes->rewritten && *expired < count &&
           strcmp(commit_at(commits, *expired)->time, plan->notes->narrowed) < 0)
        ++*expired;
    for (guint i = count; clashes->revived && i > *expired; i--) {
        if (!xt_hudi_base_mark_replaced(job, plan->head->timeline, commit_at(commits, i - 1), clashes->marks, 0, NULL,
                                        &had, error))
            return FALSE;
        if (had & XT_HUDI_FILE_REVIVED)
            *expired = i;
    }
    for (guint i = 0; i < *expired; i++) {
        if (!xt_hudi_base_mark_replaced(job, plan->head->timeline, commit_at(commits, i), clashes->marks,
                                        XT_HUDI_FILE_GONE, clashes->gone, &had, error))
            return FALSE;
    }
    return TRUE;
}
