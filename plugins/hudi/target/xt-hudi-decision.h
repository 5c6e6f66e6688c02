/* xt-hudi-decision.h: the file that decides a commit.
 *
 * A Hudi commit takes several files, and racers would choose different instants, so none of Hudi's own files can
 * decide. Whoever creates SIDE_FOLDER/versions/N has made version N. That file lists the steps which turn the table
 * into it: files to create, replace and delete, with their content or the name of a staged file that holds it. Readers
 * see the old table until the last step. Every step may be repeated, so anyone can finish the commit. */
#pragma once
#include "xt-target.h"

typedef enum {
    XT_HUDI_STEP_CREATE,
    XT_HUDI_STEP_REPLACE,
    XT_HUDI_STEP_DELETE,
    XT_HUDI_STEP_RETIRE, /* deletes a file unless it holds the commit's instant, as it does once it is written anew */
} XtHudiStepKind;

typedef struct {
    const XtTarget *target;
    gint64 version;
    char *time;    /* the commit's instant */
    char *follows; /* that of the commit before it, or "" */
    gboolean anew; /* it writes the whole table, with hoodie.properties last */

    /* The rest is private. */
    char *id;
    GArray *steps;
    XtBuffer contents;
    XtOutput *staging; /* of the open step */
} XtHudiDecision;

/* Starts the decision of the version after the target's. */
XtHudiDecision *xt_hudi_decision_new(const XtCommit *commit, const char *time, const char *follows, gboolean anew);
void xt_hudi_decision_free(XtHudiDecision *decision);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiDecision, xt_hudi_decision_free)

/* Adds a step. The formatted path leads from `.hoodie` to its file. */
void xt_hudi_decision_add(XtHudiDecision *decision, XtHudiStepKind kind, XtView content, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Appends to the content of the last step, and stages it if it grows large. xt_hudi_decision_close() must follow. */
XT_CHECKED gboolean xt_hudi_decision_write(XtHudiDecision *decision, XtView bytes, GError **error);
XT_CHECKED gboolean xt_hudi_decision_close(XtHudiDecision *decision, GError **error);

/* Creates its file, or fails with XT_ERROR_CONFLICT. */
XT_CHECKED gboolean xt_hudi_decision_make(XtHudiDecision *decision, GError **error);
/* Takes the steps. */
XT_CHECKED gboolean xt_hudi_decision_finish(const XtHudiDecision *decision, GError **error);

XT_CHECKED gboolean xt_hudi_decision_exists(const XtTarget *target, gint64 version, gboolean *exists, GError **error);
/* Whether that question would cost a glance a request. */
gboolean xt_hudi_decision_is_spared(const XtTarget *target, gint64 version);
/* Sets @version to the highest that is decided, or to -1. */
XT_CHECKED gboolean xt_hudi_decision_find_last(const XtTarget *target, gint64 *version, GError **error);
XtHudiDecision *xt_hudi_decision_read(const XtTarget *target, gint64 version, GError **error);
/* Whether each file that it staged is still there, or in its place. */
XT_CHECKED gboolean xt_hudi_decision_can_finish(const XtHudiDecision *decision, gboolean *can, GError **error);

/* Deletes what was staged for the target's version or an earlier one. That version must be finished. */
XT_CHECKED gboolean xt_hudi_decision_clear_staged(const XtTarget *target, GError **error);
/* Deletes the decisions that precede the target's version by more than XT_VERSION_GRACE_MS. */
XT_CHECKED gboolean xt_hudi_decision_expire(const XtTarget *target, GError **error);
