/* xt-hudi-revision.h: one version of a table, as a set of completed commits. Writers may complete out of order, so its
 * token names the last of them and the earlier writes that it leaves out. The token also holds a fingerprint of the
 * set, which shows later whether a commit was undone or has slipped in, even after the oldest ones were archived. */
#pragma once
#include "xt-hudi-timeline.h"

/* Immutable. It borrows its timeline. */
typedef struct {
    const XtHudiTimeline *timeline;
    const char *start;  /* xt_hudi_timeline_start() */
    char *last_commit;  /* the latest time of its commits; "" if it has none */
    char *last_instant; /* the same with cleans, rollbacks and the like */
    GStrv left_out;     /* the writes before @last_commit that had not completed */
    char *token;
} XtHudiRevision;

/* Returns: (transfer full): all that has completed. @salt tells apart tables that have no commit. */
XtHudiRevision *xt_hudi_revision_newest(const XtHudiTimeline *timeline, const char *salt);
/* Returns: (transfer full): @version and the completed @commit, which it lacks. */
XtHudiRevision *xt_hudi_revision_add(const XtHudiRevision *version, const XtHudiInstant *commit);
/* Returns: (transfer full): what a query as of the completed @instant sees of @newest; NULL if that is no active
 * commit. */
XtHudiRevision *xt_hudi_revision_as_of(const XtHudiRevision *newest, const XtHudiInstant *instant);
/* Fails with XT_ERROR_REPLAN if @timeline does not continue that version. Returns: (transfer full) */
XtHudiRevision *xt_hudi_revision_parse(const XtHudiTimeline *timeline, const char *token, GError **error);
/* The same, and also two versions that can be read but not continued: the one before the first commit, and one that a
 * savepoint holds back from the archive. */
XtHudiRevision *xt_hudi_revision_recall(const XtHudiTimeline *timeline, const char *token, const char *salt,
                                        GError **error);
void xt_hudi_revision_free(XtHudiRevision *version);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiRevision, xt_hudi_revision_free)

/* Whether @instant, which may be of a later listing of the timeline, is one of its commits. */
gboolean xt_hudi_revision_has(const XtHudiRevision *version, const XtHudiInstant *instant);
/* Whether what was written at @time counts: it is one of its commits, or was archived. */
gboolean xt_hudi_revision_counts(const XtHudiRevision *version, XtView time);
