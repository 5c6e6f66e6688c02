/* xt-hudi-timeline.h: the active instants of a table, in either layout, from one listing. Immutable once read. */
#pragma once
#include "xt-hudi-config.h"

typedef enum {
    XT_HUDI_COMMIT, /* a completed compaction too */
    XT_HUDI_DELTA_COMMIT,
    XT_HUDI_REPLACE_COMMIT, /* a completed clustering too */
    XT_HUDI_COMPACTION,
    XT_HUDI_LOG_COMPACTION,
    XT_HUDI_CLUSTERING,
    XT_HUDI_CLEAN,
    XT_HUDI_ROLLBACK,
    XT_HUDI_RESTORE,
    XT_HUDI_SAVEPOINT,
    XT_HUDI_INDEXING,
} XtHudiAction;

typedef enum {
    XT_HUDI_REQUESTED,
    XT_HUDI_INFLIGHT,
    XT_HUDI_COMPLETED,
} XtHudiState;

/* One action, in the furthest state that it has reached. Times are digits, and compare as strings. */
typedef struct {
    const char *time;
    const char *completion_time; /* if it is completed and the layout is 2; otherwise NULL */
    XtHudiAction action;         /* as its furthest state names it */
    XtHudiAction planned_action; /* as its first state names it, such as the compaction behind a commit */
    XtHudiState state;
    const XtEntry *file;         /* of its furthest state */
    const XtEntry *planned_file; /* of its first */
} XtHudiInstant;

typedef struct {
    char *folder;            /* a location */
    XtHudiInstant *instants; /* by time. A savepoint has the time of the commit that it keeps */
    gsize count;
    XtListing *listing; /* all of the folder */
} XtHudiTimeline;

/* Returns: (transfer full): the timeline of the table at @root. @flags decide whether its files have details. */
XtHudiTimeline *xt_hudi_timeline_read(XtJob *job, const char *root, const XtHudiConfig *config, XtListFlags flags,
                                      GError **error);
void xt_hudi_timeline_free(XtHudiTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiTimeline, xt_hudi_timeline_free)

/* Returns: (transfer none): the instant at @time that is no savepoint, or NULL. */
const XtHudiInstant *xt_hudi_timeline_find(const XtHudiTimeline *timeline, XtView time);
/* Returns: (transfer none): the completed write with the latest time, or NULL. */
const XtHudiInstant *xt_hudi_timeline_last_commit(const XtHudiTimeline *timeline);
/* Returns: (transfer none): the time of the first write, pending or not, that no savepoint holds back from archiving;
 * NULL if there is no write. What was written before it, and is not in the timeline, is committed and archived. */
const char *xt_hudi_timeline_start(const XtHudiTimeline *timeline);
/* Returns: (transfer full): the location of the file of @instant. */
char *xt_hudi_timeline_locate(const XtHudiTimeline *timeline, const XtHudiInstant *instant);

/* Whether its action writes data files, in any state. */
static inline gboolean xt_hudi_instant_writes(const XtHudiInstant *instant)
{
    return instant->action <= XT_HUDI_CLUSTERING;
}

/* Whether it is a completed write, whose file xt-hudi-commit.h reads. */
static inline gboolean xt_hudi_instant_is_commit(const XtHudiInstant *instant)
{
    return instant->state == XT_HUDI_COMPLETED && xt_hudi_instant_writes(instant);
}

/* As in file names, such as "deltacommit". */
const char *xt_hudi_action_name(XtHudiAction action);

/* Reads yyyyMMddHHmmssSSS as UTC. Further digits are ignored, and a time without milliseconds gets 999, as in Hudi.
 * Returns: FALSE if it is no such time. */
XT_CHECKED gboolean xt_hudi_time_parse(XtView time, gint64 *ms);
/* Appends those 17 digits. @ms lies in the years 0 to 9999. */
void xt_hudi_time_put(XtBuffer *out, gint64 ms);
