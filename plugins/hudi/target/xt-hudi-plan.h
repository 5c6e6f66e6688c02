/* xt-hudi-plan.h: how one commit expresses the source's table. It is XtCommit.data. */
#pragma once
#include "xt-hudi-change.h"
#include "xt-hudi-head.h"

typedef enum {
    XT_HUDI_CONTINUE, /* adds to our own table */
    XT_HUDI_ADOPT,    /* adds to XTable's */
    XT_HUDI_RELAY,    /* gives another layout to a table that has no files, which ends its history */
    XT_HUDI_ANEW,     /* writes a whole table, in place of whatever is there */
} XtHudiCourse;

/* Each commit takes its own millisecond, and these before it. */
#define XT_HUDI_FILLER_OFFSET 2
#define XT_HUDI_CLEAN_OFFSET 1

typedef struct {
    const XtCommit *commit;
    const XtHudiHead *head;
    GMutex lock;
    XtHudiShape shape; /* of the live files, if the commit is surveying */

    /* Set by xt_hudi_plan_decide(): */
    XtHudiCourse course;
    XtHudiLayout *layout;
    gboolean adapted;   /* the table keeps its partition fields, but not its way to spell them */
    char *schema;       /* Avro's JSON */
    XtHudiNotes *notes; /* for the new commit; those of the last one, as far as nothing has changed them yet */
    gint64 time_ms;
    char *time;
    XtHudiColumns *columns;
    XtHudiChange *change;
} XtHudiPlan;

XtHudiPlan *xt_hudi_plan_new(const XtCommit *commit);
/* Does what XtTargetOps.plan must. */
XT_CHECKED gboolean xt_hudi_plan_decide(XtHudiPlan *plan, XtCommit *commit, GError **error);
void xt_hudi_plan_free(XtHudiPlan *plan);

/* Returns: (transfer full): the instant @offset milliseconds before the commit's. */
char *xt_hudi_plan_time_before(const XtHudiPlan *plan, gint64 offset);
