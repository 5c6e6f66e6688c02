/* xt-hudi-head.h: a Hudi target as it stands: whose it is, whether it is whole, and whether a commit is under way. */
#pragma once
#include "xt-hudi-commit.h"
#include "xt-hudi-decision.h"
#include "xt-hudi-index.h"
#include "xt-hudi-notes.h"

/* Paths from `.hoodie`. */
#define XT_HUDI_PROPERTIES "hoodie.properties"
#define XT_HUDI_INDEX_DEFINITIONS ".index_defs/index.json"
#define XT_HUDI_METADATA "metadata"
#define XT_HUDI_METADATA_TIMELINE XT_HUDI_METADATA "/" XT_HUDI_FOLDER

#define XT_HUDI_BOTH_INDEXES XT_HUDI_STATS_INDEX "," XT_HUDI_FILES_INDEX

/* Marks a commit that only repeats the one before it, so that the timeline is never empty. Its value is the instant of
 * the commit that it makes way for. */
#define XT_HUDI_FILLER_KEY "xtkit.filler"

typedef struct {
    XtHudiConfig *config; /* NULL if it is missing or unreadable */
    XtHudiTimeline *timeline, *metadata_timeline;
    const XtHudiInstant *instant; /* of the newest commit, or NULL */
    XtHudiCommit *commit;         /* its summary; NULL if it is unreadable */
    XtHudiNotes *notes;           /* NULL unless we made that commit */
    XtHudiDecision *unfinished;   /* the next version, if it is decided */
    gint64 last_ms;               /* the latest time that any instant has taken */
} XtHudiHead;

/* Does what XtTargetOps.open must. Returns: (transfer full) */
XtHudiHead *xt_hudi_head_open(XtTarget *target, GError **error);
/* The size that the commits which @notes call earlier have now. */
gint64 xt_hudi_head_earlier_bytes(const XtHudiHead *head, const XtHudiNotes *notes);
void xt_hudi_head_free(XtHudiHead *head);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiHead, xt_hudi_head_free)

/* Returns: (transfer full): the listing of a folder below `.hoodie`. */
XtListing *xt_hudi_list_own(const XtTarget *target, const char *path, XtListFlags flags, GError **error);

typedef void (*XtHudiNameFunc)(const char *name, gpointer data);

/* Calls @func with the name of each file of each instant before @time, in an order in which they can be deleted: oldest
 * first, and an instant's completed file last, so that it never seems pending. */
void xt_hudi_for_each_instant_file(const XtHudiTimeline *timeline, const char *time, XtHudiNameFunc func,
                                   gpointer data);
